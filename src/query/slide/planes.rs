//! Finds the point of a convex region that is nearest to a desired motion, by adding the region's planes one at a time
//! (Seidel 1991, "Small-dimensional linear programming and convex hulls made easy").

use bevy::prelude::*;

/// If the sine of the angle between two planes is below this, they intersect too far away to matter.
const LEAST_SINE: f32 = 0.01;

/// A constraint that allows only motions with `normal · motion >= least`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    /// The plane's unit normal.
    pub normal: Vec3,
    /// The minimum motion along the normal: metres for a displacement, or metres per second for a velocity.
    pub min_motion: f32,
}

impl Plane {
    /// How far a motion violates the constraint. It is negative if there is room to spare.
    pub fn shortfall(&self, motion: Vec3) -> f32 {
        self.min_motion - self.normal.dot(motion)
    }
}

/// The motion nearest to `wish` that violates no plane by more than `tolerance`. A plane that conflicts with earlier
/// ones is ignored.
///
/// The result is exact, so a character neither shakes in a corner nor creeps along a crease. It relies on one fact: if
/// the best motion so far violates the next plane, the new best lies on that plane (Seidel, 1991).
pub fn nearest(wish: Vec3, planes: &[Plane], tolerance: f32) -> Vec3 {
    let (mut kept, mut best) = (Vec::with_capacity(planes.len()), wish);
    for plane in planes {
        if plane.shortfall(best) > tolerance {
            match nearest_on(plane, wish, &kept, tolerance) {
                Some(motion) => best = motion,
                None => continue,
            }
        }
        kept.push(*plane);
    }
    best
}

fn nearest_on(plane: &Plane, wish: Vec3, others: &[Plane], tolerance: f32) -> Option<Vec3> {
    let on_plane = wish + plane.normal * plane.shortfall(wish);
    let mut best = on_plane;
    for (index, other) in others.iter().enumerate() {
        if other.shortfall(best) > tolerance {
            let crease = plane.normal.cross(other.normal).try_normalize()?;
            best = slide_onto(other, on_plane, crease.cross(plane.normal))?;
            best = nearest_along(crease, best, &others[..index], tolerance)?;
        }
    }
    Some(best)
}

fn nearest_along(line: Vec3, mut best: Vec3, planes: &[Plane], tolerance: f32) -> Option<Vec3> {
    for plane in planes {
        if plane.shortfall(best) > tolerance {
            best = slide_onto(plane, best, line)?;
        }
    }
    let is_allowed = planes
        .iter()
        .all(|plane| plane.shortfall(best) <= tolerance);
    is_allowed.then_some(best)
}

fn slide_onto(plane: &Plane, from: Vec3, along: Vec3) -> Option<Vec3> {
    let sine = plane.normal.dot(along);
    (sine.abs() > LEAST_SINE).then(|| from + along * (plane.shortfall(from) / sine))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn vector() -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(-1f32..1.0).prop_map(Vec3::from)
    }

    /// Dykstra's projections, which are slow but sure.
    fn oracle(wish: Vec3, planes: &[Plane]) -> Vec3 {
        let (mut motion, mut pushes) = (wish, vec![0f32; planes.len()]);
        for _ in 0..5000 {
            for (plane, push) in planes.iter().zip(&mut pushes) {
                let change = plane.shortfall(motion).max(-*push);
                (motion, *push) = (motion + plane.normal * change, *push + change);
            }
        }
        motion
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..default() })]

        #[test]
        fn the_nearest_motion_is_the_one_that_iteration_tends_to(
            wish in vector(),
            limits in prop::collection::vec((vector(), -0.3f32..-0.05), 0..7),
        ) {
            let plane = |&(normal, min_motion): &(Vec3, f32)| Plane { normal: normal.normalize(), min_motion };
            let planes: Vec<_> = limits.iter().map(plane).collect();
            prop_assert!(nearest(wish, &planes, 1e-6).distance(oracle(wish, &planes)) < 1e-3);
        }
    }

    #[test]
    fn of_two_planes_that_squeeze_the_first_wins() {
        let planes = [Vec3::Y, Vec3::NEG_Y].map(|normal| Plane {
            normal,
            min_motion: 0.5,
        });
        assert_eq!(nearest(Vec3::X, &planes, 1e-6), vec3(1.0, 0.5, 0.0));
    }
}
