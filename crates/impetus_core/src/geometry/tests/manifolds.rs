use super::distance::{nearest, posed_with_gap};
use super::oracle::{Plain, gap_along};
use super::*;
use crate::geometry::{ContactFeatures, contact_face};

pub const MARGIN: f32 = 0.02;

/// Holds for any manifold of shapes about a metre across.
pub fn check(a: &Convex, b: &Convex, pose: Pose, manifold: &Manifold) {
    let (plain_a, plain_b, truth) = (Plain::new(a), Plain::new(b), nearest(a, b, pose).separation);
    let story = || format!("{truth} {a:?} {b:?} {pose:?} {manifold:?}");
    let points = &manifold.points[..manifold.count];
    assert_near(manifold.normal.length(), 1.0, 1e-5);
    assert_near(
        manifold.separation,
        gap_along(&plain_a, &plain_b, pose, manifold.normal),
        1e-4,
    );
    if points.is_empty() {
        assert!(
            truth > MARGIN - 1e-4 && manifold.separation > MARGIN,
            "{}",
            story()
        );
        return;
    }
    let deepest = points
        .iter()
        .map(|point| point.separation)
        .fold(f32::MAX, f32::min);
    assert!((deepest - truth).abs() <= 2.5e-3, "{}", story());
    for (index, point) in points.iter().enumerate() {
        let on_b = pose.to_local_point(point.on_a + manifold.normal * point.separation);
        // A capsule's points are those of its end balls, which a tilt carries into its shaft. So
        // it is with the corners of a rounded shape.
        let on_surface = |shape: &Convex, level: f32| {
            level < 3e-3 + 0.02 * -truth.min(0.0)
                && (level > -3e-3 + 0.02 * truth.min(0.0)
                    || shape.convex_radius() > 0.0 && !shape.is_spherical())
        };
        assert!(
            on_surface(a, plain_a.level(point.on_a)),
            "{index} a {} {}",
            plain_a.level(point.on_a),
            story()
        );
        assert!(
            on_surface(b, plain_b.level(on_b)),
            "{index} b {} {}",
            plain_b.level(on_b),
            story()
        );
        assert!(point.separation <= MARGIN);
        assert!(
            points[..index]
                .iter()
                .all(|other| other.feature != point.feature),
            "{}",
            story()
        );
    }
}

#[test]
fn points_lie_on_both_shapes_and_include_the_deepest() {
    let mut random = Dice(4);
    for case in 0..8000 {
        let (a, b) = (random.shape(1.0), random.shape(1.0));
        let gap = [0.0, -0.002, 0.01, 0.03, -0.05, -0.4][case % 6];
        let pose = posed_with_gap(&mut random, &a, &b, gap);
        for method in METHODS {
            check(&a, &b, pose, &collide_afresh(&a, &b, pose, MARGIN, method));
        }
    }
}

#[test]
fn manifolds_stay_right_as_a_pair_drifts_in_and_out_of_contact() {
    let mut random = Dice(5);
    for _ in 0..400 {
        let (a, b) = (random.shape(1.0), random.shape(1.0));
        let (mut pose, mut cache) = (
            posed_with_gap(&mut random, &a, &b, 0.04),
            PairCache::default(),
        );
        for step in 0..30 {
            let found = nearest(&a, &b, pose);
            let gap = if step % 15 < 2 {
                0.03
            } else {
                random.between(-2e-3, 5e-4)
            };
            pose.position += found.normal * (gap - found.separation) + random.vector(3e-4);
            pose.rotation =
                (Rot::from_scaled_axis(random.vector(2e-3)) * pose.rotation).normalize();
            check(
                &a,
                &b,
                pose,
                &collide(&a, &b, pose, MARGIN, NarrowPhaseMethod::Fastest, &mut cache),
            );
        }
    }
}

#[test]
fn both_methods_give_the_same_manifold() {
    let (mut random, mut different) = (Dice(6), 0);
    for _ in 0..4000 {
        let (a, b) = (random.shape(1.0), random.shape(1.0));
        let gap = random.between(-0.02, 0.015);
        let pose = posed_with_gap(&mut random, &a, &b, gap);
        let [fast, general] = METHODS.map(|method| collide_afresh(&a, &b, pose, MARGIN, method));
        assert_near(fast.separation, general.separation, 2e-3);
        let features = |manifold: &Manifold| manifold.points.map(|point| point.feature);
        different += usize::from(
            fast.normal.distance(general.normal) > 5e-3 || features(&fast) != features(&general),
        );
    }
    // Two axes that part a pair equally well are both right.
    assert!(different < 40, "{different} of 4000 differ");
}

#[test]
fn cubes_side_by_side_meet_on_their_common_face() {
    for cube in [CUBE, hull(&box_corners(Vec3::splat(0.5)))] {
        for gap in [0.0, 1e-7, -1e-7, 1e-4, -1e-4] {
            for method in METHODS {
                let manifold =
                    collide_afresh(&cube, &cube, at(1.0 + gap, 0.0, 0.0), MARGIN, method);
                assert_eq!((manifold.normal, manifold.count), (Vec3::X, 4));
                for point in manifold.points {
                    assert_near(point.separation, gap, 2e-7);
                    assert!(
                        point.on_a.abs().abs_diff_eq(Vec3::splat(0.5), 1e-6) && point.on_a.x > 0.0
                    );
                }
            }
        }
    }
}

#[test]
fn shapes_in_the_same_place_are_given_the_shortest_way_out() {
    let cases = [
        (CUBE, 1.0, 4),
        (hull(&box_corners(Vec3::splat(0.5))), 1.0, 4),
        (Convex::Sphere { radius: 0.5 }, 1.0, 1),
        (
            Convex::Capsule {
                radius: 0.2,
                half_length: 0.5,
            },
            0.4,
            2,
        ),
        (
            Convex::Capsule {
                radius: 0.2,
                half_length: 0.0,
            },
            0.4,
            1,
        ),
        (
            Convex::Cylinder {
                radius: 0.5,
                half_height: 0.2,
            },
            0.4,
            4,
        ),
        (
            Convex::Cylinder {
                radius: 0.2,
                half_height: 0.5,
            },
            0.4,
            2,
        ),
    ];
    for (shape, depth, count) in cases {
        for method in METHODS {
            let manifold = collide_afresh(&shape, &shape, Pose::IDENTITY, MARGIN, method);
            assert_eq!(manifold.count, count, "{shape:?}");
            assert_near(manifold.normal.length(), 1.0, 1e-6);
            manifold.points[..count]
                .iter()
                .for_each(|point| assert_near(point.separation, -depth, 1e-5));
        }
    }
}

#[test]
fn a_hovering_box_keeps_its_normal_and_gap_however_the_pair_is_turned() {
    let (mut random, below) = (Dice(7), hull(&box_corners(Vec3::splat(0.5))));
    for _ in 0..10_000 {
        let frame = random.pose(2.0);
        let pose = frame.to_local(frame * at(0.0, 1.0005, 0.0));
        let manifold = collide_afresh(&below, &CUBE, pose, 1e-3, NarrowPhaseMethod::Fastest);
        assert_eq!((manifold.normal, manifold.count), (Vec3::Y, 4));
        manifold
            .points
            .iter()
            .for_each(|point| assert_near(point.separation, 5e-4, 5e-6));
    }
}

#[test]
fn a_small_body_on_huge_ground_is_exact_whichever_comes_first() {
    let mut random = Dice(8);
    for case in 0..3000 {
        let half_size = [Vec3::new(200.0, 0.01, 200.0), Vec3::new(600.0, 0.5, 600.0)][case % 2];
        let ground = if case % 3 == 0 {
            hull(&box_corners(half_size))
        } else {
            Convex::Cuboid { half_size }
        };
        let (body, rotation, gap) = (
            random.shape(0.03),
            random.awkward_rotation(),
            random.between(-2e-3, 2e-3),
        );
        let height = Plain::new(&body).height((rotation.inverse() * Vec3::NEG_Y).as_dvec3()) as f32;
        let pose = Pose::new(
            random.vector(190.0).with_y(half_size.y + height + gap),
            rotation,
        );
        for method in METHODS {
            let ground_first = collide_afresh(&ground, &body, pose, 5e-3, method);
            let body_first = collide_afresh(&body, &ground, pose.inverse(), 5e-3, method);
            assert!(
                ground_first.normal.distance(Vec3::Y) < 1e-6,
                "{body:?} {pose:?} {ground_first:?}"
            );
            assert!(
                (rotation * body_first.normal).distance(Vec3::NEG_Y) < 1e-5,
                "{case} {method:?} {body:?} {pose:?} {body_first:?}"
            );
            // Turned into the body's frame, a position 200 m away is itself rounded by 0.1 mm.
            for (manifold, tolerance) in [(ground_first, 1e-5), (body_first, 2e-4)] {
                let deepest = manifold.points[..manifold.count]
                    .iter()
                    .map(|point| point.separation);
                assert_near(deepest.fold(f32::MAX, f32::min), gap, tolerance);
            }
        }
    }
}

#[test]
fn a_capsule_sunk_into_a_wide_triangle_is_pushed_straight_out() {
    let (mut random, ground) = (Dice(9), prism(3, 48.5, 0.5));
    let capsule = Convex::Capsule {
        radius: 0.3,
        half_length: 0.6,
    };
    for _ in 0..1000 {
        let position = random.vector(16.0).with_y(0.5 + 0.9 - 0.05);
        let manifold = collide_afresh(
            &ground,
            &capsule,
            Pose::new(position, Rot::IDENTITY),
            MARGIN,
            METHODS[0],
        );
        assert_eq!((manifold.normal, manifold.count), (Vec3::Y, 1));
        assert_near(manifold.points[0].separation, -0.05, 1e-5);
        assert!(
            manifold.points[0]
                .on_a
                .abs_diff_eq(position.with_y(0.5), 1e-5)
        );
    }
}

#[test]
fn a_pose_that_is_not_finite_ends_the_query() {
    let mut random = Dice(10);
    for case in 0..600 {
        let (a, b) = (random.shape(1.0), random.shape(1.0));
        let broken = Rot {
            xyz: Vec3::NAN,
            w: 1.0,
        };
        let pose = [
            at(f32::NAN, 0.0, 0.0),
            at(0.0, f32::INFINITY, 0.0),
            Pose::new(Vec3::X, broken),
        ][case % 3];
        for method in METHODS {
            assert!(collide_afresh(&a, &b, pose, MARGIN, method).count <= 4);
        }
    }
}

#[test]
fn the_debugger_is_shown_the_clipped_face_and_its_features() {
    let top = contact_face(&CUBE, Vec3::new(0.1, 0.99, 0.1));
    assert!(top.len() == 4 && top.iter().all(|corner| corner.y == 0.5));
    let side = contact_face(
        &Convex::Capsule {
            radius: 0.25,
            half_length: 1.0,
        },
        Vec3::X,
    );
    assert_eq!(
        side,
        [Vec3::new(0.25, -1.0, 0.0), Vec3::new(0.25, 1.0, 0.0)]
    );
    let manifold = collide_afresh(&CUBE, &CUBE, at(0.5, 1.0, 0.5), MARGIN, METHODS[0]);
    let mut names = manifold
        .points
        .map(|point| ContactFeatures(point.feature).to_string());
    names.sort();
    assert_eq!(
        names,
        [
            "edge 11 / edge 0",
            "edge 3 / edge 8",
            "face 3 / vertex 0",
            "vertex 7 / face 2"
        ]
    );
}
