//! What a solver needs of the manifolds of things that stand, stack and roll.

use super::*;

const MARGIN: f32 = 0.02;
const DRUM: Convex = Convex::Cylinder {
    radius: 0.5,
    half_height: 0.5,
};
const SLAB: Convex = Convex::Cuboid {
    half_size: Vec3::new(50.0, 0.5, 50.0),
};

fn lying(x: f32, y: f32, z: f32) -> Pose {
    Pose::new(
        Vec3::new(x, y, z),
        Rot::from_scaled_axis(Vec3::X * TAU / 4.0),
    )
}

fn features(manifold: &Manifold) -> Vec<u32> {
    let mut features: Vec<_> = manifold.points[..manifold.count]
        .iter()
        .map(|point| point.feature)
        .collect();
    features.sort();
    features
}

/// The area of the convex hull of four points: half of what its four triangles add up to.
fn area(manifold: &Manifold) -> f32 {
    let [a, b, c, d] = manifold.points.map(|point| point.on_a);
    [(a, b, c), (a, b, d), (a, c, d), (b, c, d)]
        .iter()
        .map(|&(p, q, r)| (q - p).cross(r - p).length() / 4.0)
        .sum()
}

#[test]
fn resting_pairs_keep_their_features_through_jitter() {
    let cube_hull = hull(&box_corners(Vec3::splat(0.5)));
    let capsule = Convex::Capsule {
        radius: 0.5,
        half_length: 0.5,
    };
    let twisted = Pose::new(Vec3::Y, Rot::from_scaled_axis(Vec3::Y * TAU / 8.0));
    let cases = [
        (&CUBE, &CUBE, at(0.0, 1.0, 0.0), 4),
        (&CUBE, &CUBE, at(0.5, 1.0, 0.0), 4),
        (&CUBE, &CUBE, at(-0.5, 1.0, 0.5), 4),
        (&CUBE, &CUBE, twisted, 4),
        (&cube_hull, &cube_hull, at(0.0, 1.0, 0.0), 4),
        (&cube_hull, &CUBE, at(0.5, 1.0, 0.0), 4),
        (&CUBE, &SLAB, at(3.0, -1.0, 2.0), 4),
        (&DRUM, &DRUM, at(0.0, 1.0, 0.0), 4),
        (&DRUM, &DRUM, at(0.2, 1.0, 0.1), 4),
        (&DRUM, &DRUM, at(1.0, 0.0, 0.0), 2),
        (&CUBE, &DRUM, at(0.0, 1.0, 0.0), 4),
        (&SLAB, &DRUM, at(3.0, 1.0, 2.0), 4),
        (&SLAB, &DRUM, lying(3.0, 1.0, 2.0), 2),
        (&CUBE, &capsule, lying(0.0, 1.0, 0.0), 2),
        (&capsule, &capsule, at(1.0, 0.0, 0.0), 2),
    ];
    let mut random = Dice(11);
    for (case, (a, b, pose, count)) in cases.into_iter().enumerate() {
        let first = collide_afresh(a, b, pose, MARGIN, METHODS[0]);
        assert_eq!(first.count, count, "case {case}");
        for method in METHODS {
            let mut cache = PairCache::default();
            for _ in 0..200 {
                let turn = Rot::from_scaled_axis(random.vector(5e-5));
                let shaken = Pose::new(pose.position + random.vector(2e-4), turn * pose.rotation);
                let manifold = collide(a, b, shaken, MARGIN, method, &mut cache);
                assert_eq!(
                    features(&manifold),
                    features(&first),
                    "case {case}, {method:?}"
                );
            }
        }
    }
}

#[test]
fn four_points_cover_most_of_a_many_sided_patch() {
    let twisted = Pose::new(Vec3::Y, Rot::from_scaled_axis(Vec3::Y * TAU / 8.0));
    // The largest squares inside a regular octagon 1 across the flats, and a circle 1 across.
    assert_near(
        area(&collide_afresh(&CUBE, &CUBE, twisted, MARGIN, METHODS[0])),
        0.5858,
        1e-3,
    );
    for standing in [DRUM, prism(16, 0.5, 0.5), prism(500, 0.5, 0.5)] {
        assert_near(
            area(&collide_afresh(
                &SLAB, &standing, twisted, MARGIN, METHODS[0],
            )),
            0.5,
            0.03,
        );
    }
}

#[test]
fn a_rolling_cylinder_is_held_straight_under_its_axis() {
    for method in METHODS {
        let mut cache = PairCache::default();
        for step in 0..500 {
            let angle = step as f32 * 0.03;
            let mut pose = lying(-0.5 * angle, 0.999, 0.0);
            pose.rotation = Rot::from_scaled_axis(Vec3::Z * angle) * pose.rotation;
            let manifold = collide(&DRUM, &SLAB, pose.inverse(), MARGIN, method, &mut cache);
            assert_eq!(manifold.count, 2);
            assert!((pose.rotation * manifold.normal).distance(Vec3::NEG_Y) < 1e-6);
            for point in &manifold.points[..2] {
                let arm = pose.rotation * point.on_a;
                assert!(
                    arm.with_z(arm.z.abs())
                        .abs_diff_eq(Vec3::new(0.0, -0.5, 0.5), 1e-5),
                    "{arm}"
                );
                assert_near(point.separation, -0.001, 1e-5);
            }
        }
    }
}

#[test]
fn a_small_box_stands_on_all_corners_anywhere_near_a_wide_rim() {
    let table = Convex::Cylinder {
        radius: 20.0,
        half_height: 0.5,
    };
    for step in 0..100 {
        let pose = Pose::new(
            (on_circle(step as f32 * 0.1) * 19.2).with_y(0.999),
            Rot::IDENTITY,
        );
        let manifold = collide_afresh(&table, &CUBE, pose, MARGIN, METHODS[0]);
        assert_eq!(manifold.normal, Vec3::Y);
        assert_near(area(&manifold), 1.0, 1e-4);
    }
}

#[test]
fn a_tilted_box_gets_speculative_points_at_its_raised_edge() {
    let pose = Pose::new(Vec3::Y * 1.005, Rot::from_scaled_axis(Vec3::Z * 0.01));
    for method in METHODS {
        let manifold = collide_afresh(&SLAB, &CUBE, pose, MARGIN, method);
        assert_eq!(manifold.count, 4);
        for point in manifold.points {
            assert_near(
                point.separation,
                if point.on_a.x > 0.0 { 0.01 } else { 0.0 },
                1e-4,
            );
        }
        assert_eq!(collide_afresh(&SLAB, &CUBE, pose, 0.005, method).count, 2);
    }
}

#[test]
fn a_hull_that_slides_down_past_a_ledge_is_not_caught_by_it() {
    let (cube, mut cache) = (hull(&box_corners(Vec3::splat(0.5))), PairCache::default());
    assert_eq!(
        collide(
            &cube,
            &cube,
            at(0.9, 1.0, 0.0),
            MARGIN,
            METHODS[0],
            &mut cache
        )
        .normal,
        Vec3::Y
    );
    for step in 1..20 {
        let manifold = collide(
            &cube,
            &cube,
            at(1.0005, 1.0 - 1e-3 * step as f32, 0.0),
            MARGIN,
            METHODS[0],
            &mut cache,
        );
        assert_eq!(manifold.normal, Vec3::X);
    }
}
