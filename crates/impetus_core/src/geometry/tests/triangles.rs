use super::distance::posed_with_gap;
use super::impacts::{checked, moving, still};
use super::manifolds::{MARGIN, check};
use super::oracle::{Plain, gap_along, widest_gap};
use super::*;
use crate::geometry::contact::ManifoldPoint;
use crate::geometry::distance::signed_distance;
use crate::geometry::query::cast_ray;
use crate::geometry::shapes::triangle;

/// A triangle and any shape, in either order.
fn pair(random: &mut Dice, size: f32) -> (Convex, Convex) {
    let (triangle, other) = (random.triangle(size), random.shape(size));
    match random.below(2) {
        0 => (triangle, other),
        _ => (other, triangle),
    }
}

#[test]
fn the_distance_to_a_triangle_is_the_widest_gap() {
    let mut random = Dice(31);
    for case in 0..4000 {
        let size = [1e-3, 1.0, 300.0][case % 3];
        let (a, b) = match case % 10 {
            0 => (random.triangle(size), random.triangle(size)),
            _ => pair(&mut random, size),
        };
        let pose = match random.below(4) {
            0 => posed_with_gap(&mut random, &a, &b, 0.0),
            1 => posed_with_gap(&mut random, &a, &b, -1e-2 * size),
            _ => Pose::new(random.vector(size), random.awkward_rotation()),
        };
        let found = signed_distance(&a, &b, pose, &mut PairCache::default());
        let (plain_a, plain_b) = (Plain::new(&a), Plain::new(&b));
        let story = format!("case {case}: {a:?} {b:?} {pose:?} {found:?}");
        assert_near(found.normal.length(), 1.0, 1e-5);
        let gap = gap_along(&plain_a, &plain_b, pose, found.normal);
        assert!(
            (found.separation - gap).abs() <= 2e-5 * size,
            "{gap} {story}"
        );

        // A cylinder gets the allowances that it has against any other shape.
        let is_curved = [&a, &b].iter().any(|shape| shape.has_curved_core());
        let slack = if is_curved {
            // GJK's error follows the distance between the cores.
            let rounded = [&a, &b].into_iter().filter(|it| it.has_curved_core());
            (found.separation + rounded.map(Convex::convex_radius).sum::<f32>())
                .abs()
                .max(found.separation.abs())
        } else {
            0.0
        };
        let widest = widest_gap(&plain_a, &plain_b, pose);
        assert!(
            found.separation >= widest - 2e-5 * size - 2e-3 * slack,
            "{widest} {story}"
        );
        let on_b = pose.to_local_point(found.on_a + found.normal * found.separation);
        let off = plain_a
            .level(found.on_a)
            .abs()
            .max(plain_b.level(on_b).abs());
        assert!(
            off <= if is_curved {
                2e-4 * size + 0.01 * slack
            } else {
                5e-5 * size
            },
            "{off} {story}"
        );
    }
}

#[test]
fn manifolds_on_a_triangle_lie_on_both_shapes_and_include_the_deepest() {
    let mut random = Dice(32);
    for case in 0..6000 {
        let (a, b) = pair(&mut random, 1.0);
        let gap = [0.0, -0.002, 0.01, 0.03, -0.05][case % 5];
        let pose = posed_with_gap(&mut random, &a, &b, gap);
        for method in METHODS {
            check(&a, &b, pose, &collide_afresh(&a, &b, pose, MARGIN, method));
        }
    }
}

#[test]
fn the_closed_form_for_a_capsule_agrees_with_the_general_search() {
    let (mut random, mut different, mut touching) = (Dice(33), 0, 0);
    for case in 0..6000 {
        let size = [0.02, 1.0, 30.0][case % 3];
        let (radius, half_length) = (
            random.between(0.05, 0.5) * size,
            random.between(0.01, 1.0) * size,
        );
        let (a, b) = (
            Convex::Capsule {
                radius,
                half_length,
            },
            random.triangle(size),
        );
        let gap = random.between(-0.02, 0.03) * size;
        let pose = posed_with_gap(&mut random, &a, &b, gap);
        let [fast, general] =
            METHODS.map(|method| collide_afresh(&a, &b, pose, MARGIN * size, method));
        if fast.count > 0 && general.count > 0 {
            touching += 1;
            assert_near(fast.separation, general.separation, 1e-3 * size);
            let is_shared = |own: &ManifoldPoint| {
                general.points[..general.count]
                    .iter()
                    .any(|it| it.on_a.distance(own.on_a) < 1e-2 * size)
            };
            different += usize::from(
                fast.count != general.count || !fast.points[..fast.count].iter().all(is_shared),
            );
        } else {
            assert!(
                gap > (MARGIN - 1e-3) * size && fast.separation <= gap + 1e-3 * size,
                "{case}"
            );
        }
    }
    assert!(
        touching > 4000 && different < 30,
        "{different} of {touching} differ"
    );
}

#[test]
fn nothing_is_borne_beyond_the_tip_of_a_long_thin_face() {
    let spike = [(-10.0, 0.005), (0.0, 0.0), (-10.0, -0.005)].map(|(x, z)| Vec3::new(x, 0.0, z));
    let foot = box_corners(Vec3::new(12.0, 0.5, 3.0)).into_iter();
    let ridge = Vec::from_iter(foot.map(|corner| corner - Vec3::Y * 2.0).chain(spike));
    let drum = Convex::Cylinder {
        radius: 0.5,
        half_height: 0.5,
    };
    // Each has a corner half a metre along the line on which the tip points.
    for (load, z) in [(CUBE, 0.5), (drum, 0.0)] {
        for ground in [Convex::Triangle(spike), hull(&ridge)] {
            for method in METHODS {
                let manifold = collide_afresh(&ground, &load, at(0.0, 0.5, z), MARGIN, method);
                let points = manifold.points[..manifold.count].iter();
                let farthest = points.map(|point| point.on_a.x).fold(f32::MIN, f32::max);
                assert_near(farthest, 0.0, 3e-3);
            }
        }
    }
}

#[test]
fn a_capsule_sunk_into_a_vast_triangle_is_pushed_straight_out() {
    let corners = [0.0, 2.0, 1.0].map(|third| on_circle(third * TAU / 3.0) * 84.0 / 3.0_f32.sqrt());
    let (ground, mut random) = (Convex::Triangle(corners), Dice(33));
    let capsule = Convex::Capsule {
        radius: 0.3,
        half_length: 0.6,
    };
    for _ in 0..1000 {
        let weights = random.vector(0.49) + 0.51;
        let spot = crate::math::Mat3::from_cols(corners[0], corners[1], corners[2]) * weights
            / weights.element_sum();
        let pose = at(spot.x, 0.85, spot.z);
        for method in METHODS {
            let manifold = collide_afresh(&ground, &capsule, pose, MARGIN, method);
            assert_eq!(manifold.count, 1);
            assert_near(manifold.points[0].separation, -0.05, 1e-4);
            assert_near(manifold.normal.distance(Vec3::Y), 0.0, 1e-5);
            assert_near(manifold.points[0].on_a.distance(spot), 0.0, 1e-3);
        }
    }
}

#[test]
fn a_cube_lies_on_a_triangle_with_four_corners() {
    let ground = Convex::Triangle([
        Vec3::X * -9.0,
        Vec3::new(5.0, 0.0, 7.0),
        Vec3::new(5.0, 0.0, -7.0),
    ]);
    for (side, method) in [1.0, -1.0]
        .into_iter()
        .flat_map(|side| METHODS.map(|it| (side, it)))
    {
        let manifold = collide_afresh(&ground, &CUBE, at(1.0, 0.499 * side, 0.0), MARGIN, method);
        assert_eq!((manifold.count, manifold.normal), (4, Vec3::Y * side));
        for point in manifold.points {
            assert_near(
                (point.on_a - Vec3::X)
                    .abs()
                    .distance(Vec3::new(0.5, 0.0, 0.5)),
                0.0,
                1e-5,
            );
        }
    }
}

#[test]
fn tumbling_shapes_never_pass_through_a_triangle() {
    let (mut random, mut hits) = (Dice(34), 0);
    for case in 0..1500 {
        let (wall, shape) = (
            random.triangle([1.0, 3.0, 40.0][case % 3]),
            random.shape(0.3),
        );
        let start = Pose::new(random.direction() * 2.0, random.rotation());
        let (target, spin) = (wall.inner_ball().0, [0.0, 3.0, 60.0][random.below(3)]);
        let sweep = moving(
            Pose::new(start.position + target, start.rotation),
            random.vector(30.0) - start.position * 120.0,
            random.vector(spin),
        );
        let found = checked(
            &wall,
            still(Pose::IDENTITY),
            &shape,
            sweep,
            [0.0, 0.01, -0.01][case % 7 % 3],
        );
        hits += usize::from(found.is_some_and(|time| time > 0.0));
    }
    assert!(hits > 800, "{hits}");
}

#[test]
fn a_ray_hits_a_triangle_from_either_side_just_where_it_crosses_the_inside() {
    let mut random = Dice(35);
    for _ in 0..3000 {
        let shape = random.triangle(5.0);
        let Convex::Triangle(corners @ [a, b, c]) = shape else {
            unreachable!()
        };
        let (u, v) = (random.between(-0.3, 1.0), random.between(-0.3, 1.0));
        let (direction, distance) = (random.direction(), random.between(0.1, 9.0));
        let (climb, inset) = (
            direction.dot(triangle::normal(&corners)),
            u.min(v).min(1.0 - u - v),
        );
        if climb.abs() < 0.05 || inset.abs() < 0.01 {
            continue;
        }
        let origin = a + (b - a) * u + (c - a) * v - direction * distance;
        let hit = cast_ray(&shape, origin, direction, 10.0);
        assert_eq!(hit.is_some(), inset > 0.0);
        if let Some(hit) = hit {
            assert_near(hit.distance, distance, 1e-4);
            assert_near(hit.normal.dot(direction), -climb.abs(), 1e-5);
        }
    }
}
