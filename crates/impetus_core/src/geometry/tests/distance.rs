use super::oracle::{Plain, gap_along, widest_gap};
use super::*;
use crate::geometry::distance::{Proximity, gjk_epa, track_penetration};
use crate::geometry::posed_shapes::PosedShapes;

pub fn nearest(a: &Convex, b: &Convex, b_in_a: Pose) -> Proximity {
    gjk_epa(
        &PosedShapes::new(a, b, b_in_a),
        f32::INFINITY,
        &mut PairCache::default(),
    )
}

/// A pose in which the shapes are about `gap` apart.
pub fn posed_with_gap(random: &mut Dice, a: &Convex, b: &Convex, gap: f32) -> Pose {
    let reach = a.bounding_radius_about(Vec3::ZERO) + b.bounding_radius_about(Vec3::ZERO);
    let side = if random.below(2) == 0 {
        random.direction()
    } else {
        (Vec3::Y + random.vector(0.2)).normalize()
    };
    let mut pose = Pose::new(side * reach * 1.01, random.awkward_rotation());
    let found = nearest(a, b, pose);
    pose.position -= found.normal * (found.separation - gap);
    pose
}

#[test]
fn the_cache_fits_in_32_bytes() {
    assert!(size_of::<PairCache>() <= 32);
}

#[test]
fn gjk_and_epa_find_the_widest_gap_at_every_size() {
    let mut random = Dice(1);
    for case in 0..3000 {
        let size = [1e-3, 1.0, 300.0][case % 3];
        let (a, b) = (random.shape(size), random.shape(size));
        let pose = match random.below(8) {
            0 => Pose::new(Vec3::ZERO, random.awkward_rotation()),
            1 => posed_with_gap(&mut random, &a, &b, 0.0),
            2 => posed_with_gap(&mut random, &a, &b, -1e-3 * size),
            _ => Pose::new(random.vector(1.2 * size), random.awkward_rotation()),
        };
        let found = nearest(&a, &b, pose);
        let (plain_a, plain_b) = (Plain::new(&a), Plain::new(&b));
        let story = || format!("case {case}: {a:?} {b:?} {pose:?} {found:?}");
        assert_near(found.normal.length(), 1.0, 1e-5);
        assert_near(
            found.separation,
            gap_along(&plain_a, &plain_b, pose, found.normal),
            2e-5 * size,
        );
        // Around the axis of a cylinder nearly every way out is as good, and EPA runs out of room.
        let curved = [&a, &b].iter().any(|shape| shape.has_curved_core());
        let tolerance = 2e-5 * size
            + if curved {
                -2e-3 * found.separation.min(0.0)
            } else {
                0.0
            };
        let widest = widest_gap(&plain_a, &plain_b, pose);
        assert!(
            found.separation >= widest - tolerance,
            "{widest} {}",
            story()
        );
        // Two points on the surfaces, that far apart, prove a distance to be no greater.
        let on_b = pose.to_local_point(found.on_a + found.normal * found.separation);
        let tolerance = if curved {
            2e-4 * size + 0.01 * found.separation.abs()
        } else {
            5e-5 * size
        };
        assert!(
            plain_a.level(found.on_a).abs() <= tolerance,
            "{} {}",
            plain_a.level(found.on_a),
            story()
        );
        assert!(
            plain_b.level(on_b).abs() <= tolerance,
            "{} {}",
            plain_b.level(on_b),
            story()
        );
    }
}

#[test]
fn a_cache_from_other_shapes_changes_no_answer() {
    let (mut random, mut cache) = (Dice(2), PairCache::default());
    for _ in 0..2000 {
        let (a, b) = (random.shape(1.0), random.shape(1.0));
        let pose = random.pose(1.2);
        let warm = gjk_epa(&PosedShapes::new(&a, &b, pose), f32::INFINITY, &mut cache).separation;
        assert_near(
            warm,
            nearest(&a, &b, pose).separation,
            1e-5 + 2e-3 * -warm.min(0.0),
        );
    }
}

#[test]
fn a_followed_overlap_has_no_shorter_way_out_nearby() {
    let (mut random, mut followed) = (Dice(3), 0);
    for case in 0..300 {
        let on_a_wide_face = case % 2 == 0;
        let (a, b) = (
            prism(5, if on_a_wide_face { 10.0 } else { 0.5 }, 0.4),
            random.shape(1.0),
        );
        let mut pose = posed_with_gap(&mut random, &a, &b, -b.convex_radius() - 2e-3);
        if on_a_wide_face {
            pose.position = Vec3::Y * 3.0;
            pose.position.y -= nearest(&a, &b, pose).separation + b.convex_radius() + 2e-3;
        }
        let (plain_a, plain_b, mut cache) = (Plain::new(&a), Plain::new(&b), PairCache::default());
        gjk_epa(&PosedShapes::new(&a, &b, pose), 1.0, &mut cache);
        for _ in 0..5 {
            pose = Pose::new(
                pose.position + random.vector(2e-4),
                Rot::from_scaled_axis(random.vector(5e-4)) * pose.rotation,
            );
            let Some(found) = track_penetration(&PosedShapes::new(&a, &b, pose), &mut cache) else {
                continue;
            };
            let gap = |axis| gap_along(&plain_a, &plain_b, pose, axis);
            assert_near(found.separation, gap(found.normal), 1e-5);
            assert!(
                (0..20).all(|_| gap(found.normal + random.vector(0.01)) < found.separation + 1e-5)
            );
            followed += 1;
            // Only near an edge can a way out in quite another direction have become the shorter.
            if on_a_wide_face {
                assert_near(found.separation, nearest(&a, &b, pose).separation, 1e-5);
            }
        }
    }
    assert!(
        followed > 1200,
        "only {followed} of 1500 overlaps were followed"
    );
}

#[test]
fn closed_forms_for_a_ball_agree_with_gjk_and_epa() {
    let (mut random, ball) = (Dice(51), Convex::Sphere { radius: 0.3 });
    for _ in 0..3000 {
        let (shape, pose) = (random.shape(1.0), random.pose(1.2));
        let Some(found) = crate::geometry::distance::with_sphere(&shape, &ball, pose) else {
            continue;
        };
        let (plain, general) = (Plain::new(&shape), nearest(&shape, &ball, pose).separation);
        assert_near(found.separation, general, 1e-5 - 2e-3 * general.min(0.0));
        assert_near(plain.level(found.on_a), 0.0, 1e-5);
        let gap = gap_along(&plain, &Plain::new(&ball), pose, found.normal);
        assert_near(found.separation, gap, 1e-5);
    }
}
