//! Queries on meshes, height fields and flush compounds, against the same on a box.

use std::f32::consts::TAU;

use super::*;
use crate::common::{Dice, box_triangles};
use crate::geometry::{Cast, Convex};
use crate::simulation::query::{Hit, Touch};

const CASES: usize = 10_000;
/// The box reaches this far each way from its middle.
const HALF: Vec3 = Vec3::new(8.0, 4.0, 8.0);

/// A box, and then others of the same extent. The last has only its top.
fn slabs(pose: Pose) -> Vec<Rig> {
    let (vertices, triangles) = box_triangles(2.0 * HALF);
    let tile = block(2.0, 2.0 * HALF.y, 2.0).shape;
    let tiles = (0..64).map(|i| {
        let place = Vec3::new((i % 8) as f32 - 3.5, 0.0, (i / 8) as f32 - 3.5) * 2.0;
        (place, glam::Quat::IDENTITY, tile.clone())
    });
    let shapes = [
        ColliderShape::Cuboid { size: 2.0 * HALF },
        ColliderShape::TriangleMesh {
            vertices,
            triangles,
        },
        ColliderShape::Compound {
            parts: tiles.collect(),
        },
        ColliderShape::HeightField {
            heights: vec![vec![HALF.y; 41]; 41],
            scale: (2.0 * HALF).with_y(1.0),
        },
    ];
    let rigs = shapes.map(|shape| {
        alone(Thing {
            pose,
            ..thing(shape)
        })
    });
    rigs.into()
}

fn alone(thing: Thing) -> Rig {
    let mut rig = Rig::new();
    rig.add(thing.fixed());
    rig
}

fn any_shape(dice: &mut Dice) -> (Convex, Rot) {
    let thing = &shapes(dice.between(0.1, 1.0))[dice.below(5)];
    let turn = match dice.below(3) {
        0 => Vec3::ZERO,
        1 => Vec3::Y * dice.between(0.0, TAU),
        _ => dice.vector(2.0),
    };
    let shape = Solid::new(&thing.shape).unwrap().parts.remove(0).shape;
    (shape, Rot::from_scaled_axis(turn))
}

fn first(rig: &Rig, cast: &Cast, max_distance: f32) -> Option<Hit> {
    let hit = rig
        .simulation
        .first_hit(Rig::SITE, cast, max_distance, |_| true);
    hit.map(|(_, hit)| hit)
}

fn agree(hit: Option<Hit>, expected: Option<Hit>) -> bool {
    let are_near = |(a, b): (Hit, Hit)| {
        (a.distance - b.distance).abs() < 2e-3
            && (a.gap - b.gap).abs() < 1e-3
            && a.normal.distance(b.normal) < 0.02
    };
    hit.is_some() == expected.is_some() && hit.zip(expected).is_none_or(are_near)
}

#[test]
fn a_cast_from_on_in_or_above_the_top_answers_as_on_a_box() {
    let (mut dice, mut hits) = (Dice(14), 0);
    for pose in [
        Pose::IDENTITY,
        Pose::new(
            Vec3::new(30.0, -7.0, 11.0),
            Rot::from_scaled_axis(Vec3::new(0.3, 1.0, -0.2)),
        ),
    ] {
        let rigs = slabs(pose);
        for case in 0..CASES {
            let (shape, rotation) = any_shape(&mut dice);
            let clearance = [0.0, 0.0, 0.05][dice.below(3)];
            let below = shape.support_distance(rotation.inverse() * Vec3::NEG_Y);
            let gap = match dice.below(5) {
                0 => clearance - 3e-4,
                1 => clearance + dice.between(0.01, 1.0),
                2 => clearance - 0.04,
                _ => -dice.between(0.0, 0.8) * shape.inner_ball().1,
            };
            let mut place = dice.vector(3.0);
            if dice.below(3) == 0 {
                place = place.round();
            }
            let place = place.with_y(HALF.y + below + gap);
            let level = heading([45.0 * dice.below(8) as f32, dice.between(0.0, 360.0)][case % 2]);
            let rise = [0.0, 0.0, 0.05, -0.1, -1.0, -1e4][dice.below(6)];
            let cast = Cast {
                shape: &shape,
                start: pose * Pose::new(place, rotation),
                direction: pose.rotation * level.with_y(rise).normalize(),
                clearance,
                may_leave: dice.below(2) == 0,
            };
            let expected = first(&rigs[0], &cast, 3.0);
            hits += usize::from(expected.is_some());
            for (kind, rig) in rigs.iter().enumerate().skip(1) {
                let hit = first(rig, &cast, 3.0);
                assert!(
                    agree(hit, expected),
                    "case {case} on {kind}: {hit:?}, not {expected:?}"
                );
                let touch = Touch {
                    shape: &shape,
                    pose: cast.start,
                    finds_penetrations: true,
                };
                for (_, contact) in rig.simulation.all_hits(Rig::SITE, &touch, 0.0, |_| true) {
                    assert_close(contact.gap, gap, 1e-3);
                    assert_near(contact.normal, pose.rotation * Vec3::Y, 0.02);
                }
            }
        }
    }
    assert!(hits > CASES, "{hits}");
}

#[test]
fn a_cast_at_an_edge_or_a_corner_answers_as_on_a_box() {
    let (mut dice, rigs) = (Dice(15), slabs(Pose::IDENTITY));
    for case in 0..CASES {
        let (shape, rotation) = any_shape(&mut dice);
        let aim = HALF * Vec3::new(1.0, 1.0, [1.0, dice.between(-0.9, 0.9)][case % 2]);
        let outward = (dice.vector(1.0).abs() + 0.05).normalize();
        let mut cast = Cast {
            shape: &shape,
            start: Pose::new(aim + dice.vector(0.3) + outward * 4.0, rotation),
            direction: -outward,
            clearance: 0.0,
            may_leave: false,
        };
        let Some(touch) = first(&rigs[0], &cast, 5.0) else {
            continue;
        };
        // From afar, and then from a little past where that ends.
        let sunk = touch.distance + dice.between(0.01, 0.3) * shape.inner_ball().1;
        for way in [0.0, sunk] {
            cast.start.position -= outward * way;
            let expected = first(&rigs[0], &cast, 5.0);
            for (kind, rig) in rigs.iter().enumerate().take(3).skip(1) {
                let hit = first(rig, &cast, 5.0);
                assert!(
                    agree(hit, expected),
                    "case {case} on {kind}: {hit:?}, not {expected:?}"
                );
            }
        }
    }
}

/// A floor that meets a ramp of this slope at x = 2, as one mesh.
fn floor_and_ramp(degrees: f32) -> (Rig, Vec3) {
    let up_the_ramp = Rot::from_scaled_axis(Vec3::Z * degrees.to_radians()) * Vec3::X;
    let profile = [
        Vec3::X * -4.0,
        Vec3::ZERO,
        Vec3::X * 2.0,
        Vec3::X * 2.0 + up_the_ramp * 5.0,
    ];
    let sides = profile.map(|point| [point.with_z(-5.0), point.with_z(5.0)]);
    let triangles = [0, 2, 4].map(|i| [[i, i + 1, i + 2], [i + 1, i + 3, i + 2]]);
    let mesh = ColliderShape::TriangleMesh {
        vertices: sides.concat(),
        triangles: triangles.concat(),
    };
    (alone(thing(mesh)), Vec3::Z.cross(up_the_ramp))
}

#[test]
fn a_cube_that_slides_along_a_floor_hits_the_wall_or_ramp_of_the_same_mesh() {
    for degrees in [5.0, 30.0, 90.0] {
        for sunk in [0.0, 3e-4, 0.1] {
            let (rig, normal) = floor_and_ramp(degrees);
            let cast = Cast {
                shape: &Convex::Cuboid {
                    half_size: Vec3::splat(0.5),
                },
                start: Pose::new(Vec3::new(-2.0, 0.5 - sunk, 0.3), Rot::IDENTITY),
                direction: Vec3::X,
                clearance: 0.0,
                may_leave: true,
            };
            let hit = first(&rig, &cast, 10.0).unwrap();
            assert_close(hit.distance, 3.5, 1e-3);
            assert_near(hit.normal, normal, 1e-3);
        }
    }
}

#[test]
fn a_shape_in_the_corner_of_a_room_is_stopped_by_the_deepest_surface_that_it_moves_into() {
    let (rig, _) = floor_and_ramp(90.0);
    let cases = [
        (Vec3::X, false, Some((Vec3::Y, -0.1))),
        (Vec3::X, true, Some((Vec3::NEG_X, -0.04))),
        (Vec3::NEG_Y, true, Some((Vec3::Y, -0.1))),
        (Vec3::Z, true, None),
        (Vec3::NEG_X, true, None),
    ];
    let half_size = Vec3::splat(0.5);
    for shape in [Convex::Sphere { radius: 0.5 }, Convex::Cuboid { half_size }] {
        for (direction, may_leave, expected) in cases {
            let cast = Cast {
                shape: &shape,
                start: Pose::new(Vec3::new(1.54, 0.4, 0.0), Rot::IDENTITY),
                direction,
                clearance: 0.0,
                may_leave,
            };
            let hit = first(&rig, &cast, 10.0);
            assert_eq!(hit.is_some(), expected.is_some());
            if let Some((hit, (normal, gap))) = hit.zip(expected) {
                assert_near(hit.normal, normal, 1e-4);
                assert_close(hit.gap, gap, 1e-4);
            }
        }
    }
}
