//! Finds one pair's points, and carries their forces over from the old ones.

use std::borrow::Cow;

use super::World;
use super::block::Block;
use super::travel::{closing, is_hard_hit, is_rocking, is_turning, margins_of, reuse_within};
use crate::geometry::{Convex, Manifold, Margins, Obstacle, PairCache, collide};
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::state::{Contact, ContactPoint, Part, State, carry_over};
use crate::simulation::tuning::{MAX_DEPTH_PER_INNER_RADIUS, PERSISTENT_DRIFT_PER_MARGIN};
use crate::simulation::{PartId, Settings};

impl Block<'_> {
    /// Renews a pair's points, and tells whether it is fast.
    #[inline(always)]
    pub(super) fn find_points(&mut self, slot: usize, world: &World) -> bool {
        let (pair, cache) = (&mut self.pairs[slot], &mut self.caches[slot]);
        let (forces, settings) = (&mut self.forces[slot], world.settings);
        let (a, b) = (&world.bodies[pair.bodies[0]], &world.bodies[pair.bodies[1]]);
        let shapes = pair.couple().shapes(world.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let a_in_b = b.frame.to_local(a.frame);
        let margins = margins_of(pair, &a.predicted, &b.predicted);
        // The cache leads to the side by which a part came into a piece, but at a seam the way out is up.
        let may_be_seam = pair.point_count == 0 && pair.mover.is_some();
        if may_be_seam && cache.overlapped() {
            *cache = PairCache::default();
        }
        let is_guided = !cache.is_empty();
        let mut manifold = measure(parts, a_in_b, margins, settings, cache);
        if may_be_seam && is_guided && manifold.separation < 0.0 {
            *cache = PairCache::default();
            manifold = measure(parts, a_in_b, margins, settings, cache);
        }
        pair.axis = parts[0].pose_in(a.frame).rotation * manifold.normal;
        let travels = [&a.predicted, &b.predicted];
        pair.is_turning = is_turning(pair, parts, travels)
            || manifold.count > 0 && is_rocking(pair, manifold.headroom, travels);
        if manifold.count > 0 {
            let contact = self.contacts.claim(slot);
            let old = &{ contact.points }[..pair.point_count.into()];
            contact.record(parts, a_in_b, &manifold);
            if manifold.headroom.is_finite() {
                let drift = PERSISTENT_DRIFT_PER_MARGIN * pair.margin;
                manifold.count = contact.keep_supports(manifold.count, old, forces, drift);
            }
            let features = contact.points[..manifold.count].iter().map(|it| it.feature);
            let [first, second, third, fourth, ..] = forces.0.0;
            let loads = carry_over([first, second, third, fourth], old, features);
            forces.normal_mut().copy_from_slice(&loads);

            contact.reuse_within = if pair.is_turning {
                0.0
            } else {
                reuse_within(pair.margin, manifold.headroom, parts)
            };
        } else {
            self.contacts.remove(slot);
        }
        (pair.point_count, pair.clearance) = (manifold.count as u8, manifold.separation);
        pair.is_internal_edge = false;
        if pair.is_sensor {
            (pair.point_count, pair.overlaps) =
                (0, manifold.count > 0 && manifold.separation <= 0.0);
        }

        if !settings.ccd || pair.overlaps || (manifold.count > 0 && forces.bears_load()) {
            return false;
        }
        let closing = closing(pair, &a.predicted, &b.predicted);
        is_hard_hit(parts, closing, manifold.separation, settings)
    }
}

/// The manifold of two parts in the first one's frame, given the first body's frame in the second's.
#[inline(always)]
pub fn measure(
    [a, b]: [&Part; 2],
    a_in_b: Pose,
    margins: Margins,
    settings: &Settings,
    cache: &mut PairCache,
) -> Manifold {
    let (shape, b_in_a) = match b.shape {
        // Its corners may be far from the mesh's origin. Turning them there would lose their last digits.
        Convex::Triangle(corners) => {
            let a_in_mesh = b.local.to_local(a.pose_in(a_in_b));
            let near = Convex::Triangle(corners.map(|corner| corner - a_in_mesh.position));
            (
                Cow::Owned(near),
                Pose::new(Vec3::ZERO, a_in_mesh.rotation.inverse()),
            )
        }
        _ => (
            Cow::Borrowed(&b.shape),
            b.pose_in(a.pose_in(a_in_b).inverse()),
        ),
    };
    let manifold = collide(
        &a.shape,
        &shape,
        b_in_a,
        margins,
        settings.narrow_phase,
        cache,
    );
    match *shape {
        Convex::Triangle(corners)
            if manifold.separation < -MAX_DEPTH_PER_INNER_RADIUS * a.extent.inner_radius =>
        {
            let corners = corners.map(|corner| b_in_a * corner);
            unthreaded(a, corners, &manifold, margins, settings).unwrap_or(manifold)
        }
        _ => manifold,
    }
}

/// The shortest way out of a triangle that a part has pierced may be right through it. If the part's
/// middle is over the triangle, this gives the manifold that sends it back to that side instead.
#[inline(never)]
fn unthreaded(
    part: &Part,
    [a, b, c]: [Vec3; 3],
    found: &Manifold,
    margins: Margins,
    settings: &Settings,
) -> Option<Manifold> {
    let (middle, face) = (part.shape.inner_ball().0, (b - a).cross(c - a));
    let up = face * face.dot(middle - a).signum();
    let is_over = |(from, to): (Vec3, Vec3)| (to - from).cross(middle - from).dot(face) >= 0.0;
    (found.normal.dot(up) > 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_over))
        .then_some(())?;
    let up = up.try_normalize()?;
    let plane = Pose::new(middle - up * up.dot(middle - a), Rot::from_arc(Vec3::Y, up));
    let cache = &mut PairCache::default();
    Some(collide(
        &part.shape,
        &Convex::HalfSpace,
        plane,
        margins,
        settings.narrow_phase,
        cache,
    ))
}

/// The distance between two parts where they are now; negative if they overlap.
pub fn gap_between(state: &State, ids: [PartId; 2]) -> f32 {
    let [a, b] = state
        .in_pair_order(ids[0], ids[1])
        .map(|id| &state.parts[id]);
    let pose_of = |part: &Part| part.pose_in(state.bodies[part.body].frame);
    let (shape, pose) = (a.solid_shape(), pose_of(b).to_local(pose_of(a)));
    let mut gap = f32::MAX;
    Obstacle::new(&b.shape, b.mesh.as_deref()).each_near(&shape, pose, 1e15, |nearest| {
        gap = gap.min(nearest.separation);
    });
    gap
}

impl Contact {
    /// Takes the points of a manifold from [`measure`].
    #[inline(always)]
    pub fn record(&mut self, [a, b]: [&Part; 2], a_in_b: Pose, manifold: &Manifold) {
        let part_in_b = a.pose_in(a_in_b);
        self.normal = part_in_b.rotation * manifold.normal;
        for (point, found) in self
            .points
            .iter_mut()
            .zip(&manifold.points[..manifold.count])
        {
            let on_a = if a.centered {
                found.on_a
            } else {
                a.local * found.on_a
            };
            let on_b = part_in_b * found.on_a + self.normal * found.separation;
            *point = ContactPoint {
                anchors: [on_a, on_b],
                extra_gap: 0.0,
                feature: found.feature,
            };
        }
        (self.found_at, self.reach, self.time_of_impact) = (a_in_b, a.extent.bounding_radius, None);
        self.grip = a.grip_with(b);
    }
}
