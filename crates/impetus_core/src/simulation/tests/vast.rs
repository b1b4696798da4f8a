//! Scenes far out in the world, and on shapes of a planet's size, against geometry.

use super::*;
use crate::common::Dice;
use crate::geometry::{Cast, Convex};
use crate::math::MAX_COORDINATE;
use crate::simulation::query::{Nearest, Ray, Touch};

const EARTH: f32 = 6.371e6;
const WIDE: f32 = 4e5;
const FAR: DVec3 = DVec3::new(1e9, -1e9, 1e9);

/// One place on a vast ground, with gravity straight into it.
struct Spot {
    rig: Rig,
    /// It is on the surface, and its Y axis is the normal.
    site: WorldPose,
    name: String,
}

/// Each kind of vast ground, turned at random and placed far out, at a random place on it.
fn spots(seed: u64, kind: BodyKind) -> impl Iterator<Item = Spot> {
    let half = 0.5 * WIDE;
    let corners =
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
    let sheet = |half: f32, middle: Vec3| ColliderShape::TriangleMesh {
        vertices: corners.map(|it| it * half + middle).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    };
    let prism = corners
        .iter()
        .flat_map(|&it| [it * half, it * half - Vec3::Y * 65536.0]);
    let mut dice = Dice(seed);
    let flat = dice.vector(0.6 * half).with_y(0.0).round();
    // Small triangles, far from the middle of their mesh, and a small pad far from its body.
    let patch = ColliderShape::TriangleMesh {
        vertices: [(flat, 40.0), (-flat, 1.0)]
            .iter()
            .flat_map(|&(at, half)| corners.map(|it| at + it * half))
            .collect(),
        triangles: vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]],
    };
    let pad = |at: Vec3| (at, glam::Quat::IDENTITY, block(80.0, 2.0, 80.0).shape);
    let round = |radius: f32, up: Vec3| {
        let up = up.as_dvec3().normalize();
        (up * f64::from(radius), up.as_vec3())
    };
    let level = |height: f32| (flat.with_y(height).as_dvec3(), Vec3::Y);
    let grounds = [
        ("planet", ball(EARTH).shape, round(EARTH, dice.vector(1.0))),
        ("moonlet", ball(1e5).shape, round(1e5, dice.vector(1.0))),
        ("slab", block(WIDE, 2.0, WIDE).shape, level(1.0)),
        ("sheet", sheet(half, Vec3::ZERO), level(0.0)),
        (
            "diagonal",
            sheet(half, Vec3::ZERO),
            (DVec3::new(9e4, 0.0, 9e4), Vec3::Y),
        ),
        ("patch", patch, level(0.0)),
        (
            "pad",
            ColliderShape::Compound {
                parts: vec![pad(flat), pad(-flat)],
            },
            level(1.0),
        ),
        (
            "disc",
            ColliderShape::Cylinder {
                radius: half,
                height: 2.0,
            },
            level(1.0),
        ),
        (
            "drum",
            ColliderShape::Cylinder {
                radius: half,
                height: WIDE,
            },
            round(half, flat),
        ),
        (
            "hull",
            ColliderShape::ConvexHull {
                points: prism.collect(),
            },
            level(0.0),
        ),
        (
            "half-space",
            ColliderShape::HalfSpace {
                outward_normal: Vec3::Y,
            },
            (DVec3::new(3e8, 0.0, -1e8), Vec3::Y),
        ),
    ];
    grounds.into_iter().map(move |(name, shape, (point, up))| {
        let mut ground = thing(shape).turned(dice.vector(2.0));
        ground.def.kind = kind;
        let turn = ground.pose.rotation;
        let site = WorldPose::new(
            FAR + turn * point,
            (turn * Rot::from_arc(Vec3::Y, up)).normalize(),
        );
        let mut rig = Rig::new().with(|it| it.gravity = site.rotation * Vec3::NEG_Y * G);
        rig.add_near(FAR, ground);
        Spot {
            rig,
            site,
            name: format!("{name}, seed {seed}"),
        }
    })
}

fn all_spots() -> impl Iterator<Item = Spot> {
    (0..6).flat_map(|seed| {
        spots(
            seed,
            [BodyKind::Static, BodyKind::Kinematic][seed as usize % 2],
        )
    })
}

impl Spot {
    /// The same scene on an ordinary floor.
    fn flat() -> Self {
        let mut rig = Rig::new();
        rig.add(floor());
        Self {
            rig,
            site: WorldPose::IDENTITY,
            name: "flat".into(),
        }
    }

    /// The thing is given in the site's frame.
    fn add(&mut self, mut thing: Thing) -> BodyId {
        let turn = self.site.rotation;
        thing.pose = Pose::turned(turn) * thing.pose;
        (thing.velocity, thing.spin) = (turn * thing.velocity, turn * thing.spin);
        self.rig.add_near(self.site.position, thing)
    }

    fn position(&self, id: BodyId) -> Vec3 {
        self.site.to_local_point(self.rig[id].pose().position)
    }

    #[track_caller]
    fn assert_near(&self, actual: Vec3, expected: Vec3, tolerance: f32) {
        assert!(
            actual.distance(expected) <= tolerance,
            "{}: {actual} is not {expected}",
            self.name
        );
    }
}

/// Plays a scene on every vast ground, and compares where its bodies end with where they do on a floor.
fn plays_as_on_a_floor(seconds: f32, tolerance: f32, things: &[Thing]) {
    let play = |spot: &mut Spot| {
        let ids = Vec::from_iter(things.iter().map(|it| spot.add(it.clone())));
        spot.rig.run(seconds);
        Vec::from_iter(ids.iter().map(|&id| spot.position(id)))
    };
    let expected = play(&mut Spot::flat());
    let misses = all_spots().filter_map(|mut spot| {
        let ends = play(&mut spot);
        let miss = ends
            .iter()
            .zip(&expected)
            .map(|(a, b)| a.distance(*b))
            .fold(0.0, f32::max);
        (miss > tolerance).then(|| format!("{}: {miss}", spot.name))
    });
    assert_eq!(Vec::from_iter(misses), [""; 0]);
}

#[test]
fn a_slow_body_drifts_as_far_at_any_distance() {
    for distance in [0.0, 8e3, 16e3, 1e6, 1e9] {
        let (mut rig, site) = (Rig::weightless(), DVec3::splat(distance));
        let id = rig.add_near(site, ball(0.5).moving(Vec3::X * 0.02));
        rig.run(10.0);
        assert_near(
            rig[id].pose().relative_to(site).position,
            Vec3::X * 0.2,
            1e-4,
        );
    }
}

#[test]
fn a_scene_plays_alike_a_million_kilometres_out() {
    let [here, there] = [DVec3::ZERO, FAR].map(|site| {
        let mut rig = Rig::sleepy();
        rig.add_near(site, floor());
        let mut ids =
            Vec::from_iter((0..8).map(|i| rig.add_near(site, cube().at(0.0, 0.5 + i as f32, 0.0))));
        let post = rig.add_near(site, ball(0.01).at(5.0, 3.0, 0.0).fixed());
        let bob = rig.add_near(site, ball(0.1).at(6.0, 3.0, 0.0));
        rig.join_at(
            [post, bob],
            [Pose::IDENTITY; 2],
            JointKind::Distance(limited(1.0, 1.0)),
        );
        ids.extend([
            bob,
            rig.add_near(
                site,
                ball(0.005).at(-5.0, 7.0, 0.0).moving(Vec3::NEG_Y * 300.0),
            ),
        ]);
        rig.run(3.0);
        assert!(rig.state().is_asleep(ids[7]));
        Vec::from_iter(
            ids.iter()
                .map(|&id| rig[id].pose().relative_to(site).position),
        )
    });
    here.into_iter()
        .zip(there)
        .for_each(|(here, there)| assert_near(there, here, 1e-4));
}

#[test]
fn the_world_ends_at_its_greatest_coordinate() {
    let (mut rig, edge) = (Rig::weightless(), DVec3::X * MAX_COORDINATE);
    let id = rig.add_near(edge, ball(0.5).at(-1.0, 0.0, 0.0).moving(Vec3::X * 100.0));
    rig.step();
    assert_eq!(rig.simulation.diverged_bodies(), [id]);
    assert_eq!(rig[id].pose().position, edge - DVec3::X);
    let teleport = |x| Command::Teleport(id, WorldPose::new(edge * x, Rot::IDENTITY));
    assert!(rig.state().check_command(&teleport(-1.0)).is_ok());
    assert!(rig.state().check_command(&teleport(1.01)).is_err());
}

#[test]
fn stacks_stand_on_vast_ground() {
    let mut things = Vec::from_iter((0..5).map(|i| cube().at(0.0, 0.5 + i as f32, 0.0)));
    // The heavy crate takes its stack to the direct solver.
    things.extend([
        cube().at(-2.0, 0.5, 0.0),
        cube().at(-2.0, 1.5, 0.0).weighing(1e3),
    ]);
    things.push(
        thing(ColliderShape::Cylinder {
            radius: 0.3,
            height: 0.5,
        })
        .at(2.0, 0.3, 0.0),
    );
    let (vertices, triangles) = crate::common::box_triangles(Vec3::ONE);
    things.push(
        thing(ColliderShape::TriangleMesh {
            vertices,
            triangles,
        })
        .at(0.0, 0.55, 2.0),
    );
    plays_as_on_a_floor(2.0, 1e-3, &things);
}

#[test]
fn a_marble_rolls_and_a_crate_slides_on_vast_ground() {
    let marble = ball(0.008).at(-0.3, 0.008, 0.0).moving(Vec3::X * 0.3);
    plays_as_on_a_floor(
        2.0,
        1e-3,
        &[
            marble,
            block(0.4, 0.2, 0.4)
                .at(-1.0, 0.1, 1.0)
                .moving(Vec3::X * 4.0),
        ],
    );
}

#[test]
fn fast_things_hit_vast_ground() {
    let bullet = ball(0.005).at(0.1, 9.0, 0.0).moving(Vec3::NEG_Y * 400.0);
    let bouncer = ball(0.1).at(1.0, 2.0, 0.0).bouncy(1.0);
    plays_as_on_a_floor(
        1.0,
        1e-3,
        &[
            bullet,
            bouncer,
            cube().at(-2.0, 3.0, 0.0).moving(Vec3::NEG_Y * 60.0),
        ],
    );
}

#[test]
fn queries_find_vast_ground() {
    let shapes = [
        Convex::Sphere { radius: 0.01 },
        Convex::Capsule {
            radius: 0.3,
            half_length: 0.6,
        },
        Convex::Cylinder {
            radius: 0.35,
            half_height: 0.1,
        },
        Convex::Cuboid {
            half_size: Vec3::splat(0.5),
        },
    ];
    let mut dice = Dice(1);
    for spot in all_spots() {
        let (
            simulation,
            WorldPose {
                position: base,
                rotation,
            },
        ) = (&spot.rig.simulation, spot.site);
        let up = rotation * Vec3::Y;
        for height in [0.002, 1.5, 300.0] {
            // Each is aimed at the site.
            let slant = rotation * dice.vector(0.7).with_y(1.0);
            let (origin, direction) = (slant * height, -slant.normalize());
            let ray = Ray {
                origin,
                direction,
                solid: true,
            };
            let (_, hit) = simulation
                .first_hit(base, &ray, f32::MAX, |_| true)
                .expect(&spot.name);
            spot.assert_near(hit.point, Vec3::ZERO, 1e-3);
            spot.assert_near(hit.normal, up, 1e-4);
            for side in [1.0, -0.25 / height.max(1.0)] {
                let nearest = Nearest {
                    point: up * height * side,
                    solid: false,
                };
                let (_, hit) = simulation
                    .first_hit(base, &nearest, 1e3, |_| true)
                    .expect(&spot.name);
                spot.assert_near(hit.point, Vec3::ZERO, 1e-3);
            }
            for shape in &shapes {
                let turn = Rot::from_scaled_axis(dice.vector(2.0));
                let landed = up * shape.support_distance(turn.inverse() * -up);
                let start = Pose::new(landed + origin, turn);
                let cast = Cast {
                    shape,
                    start,
                    direction,
                    clearance: 0.0,
                    may_leave: false,
                };
                let (_, hit) = simulation
                    .first_hit(base, &cast, f32::MAX, |_| true)
                    .expect(&spot.name);
                spot.assert_near(start.position + direction * hit.distance, landed, 1e-3);
                spot.assert_near(hit.normal, up, 0.01);
                let away = Cast {
                    direction: -direction,
                    ..cast
                };
                assert!(
                    simulation
                        .first_hit(base, &away, f32::MAX, |_| true)
                        .is_none(),
                    "{}",
                    spot.name
                );
                let pose = Pose::new(landed - up * 0.004, turn);
                let touch = Touch {
                    shape,
                    pose,
                    finds_penetrations: true,
                };
                let (_, hit) = simulation
                    .first_hit(base, &touch, 0.0, |_| true)
                    .expect(&spot.name);
                spot.assert_near(hit.normal * hit.gap, up * -0.004, 3e-4);
            }
        }
    }
}

#[test]
fn what_flies_level_clears_the_horizon_or_hits_below_it() {
    const RADIUS: f32 = 2000.0;
    let shape = Convex::Sphere { radius: 0.1 };
    for clearance in [0.01, -0.01] {
        // It starts 50 m before its lowest point, where the surface is 0.6 m lower.
        let start = Vec3::new(-50.0, 0.1 + clearance, 0.0);
        let mut rig = Rig::weightless();
        rig.add(ball(RADIUS).at(0.0, -RADIUS, 0.0).fixed());
        let cast = Cast {
            shape: &shape,
            start: Pose::new(start, Rot::IDENTITY),
            direction: Vec3::X,
            clearance: 0.0,
            may_leave: false,
        };
        let hit = rig.simulation.first_hit(DVec3::ZERO, &cast, 1e4, |_| true);
        let id = rig.add(ball(0.1).placed(start).moving(Vec3::X * 6000.0));
        rig.run(2.0 * STEP);
        assert_eq!(
            [hit.is_some(), rig[id].linear_velocity.y > 0.0],
            [clearance < 0.0; 2]
        );
        if let Some((_, hit)) = hit {
            assert_close(
                hit.distance,
                50.0 - (2.0 * RADIUS * -clearance).sqrt(),
                0.02,
            );
        }
    }
}

#[test]
fn the_edge_of_a_vast_slab_is_where_it_should_be() {
    for (overhang, falls) in [(-0.005, false), (0.005, true)] {
        let (mut rig, edge) = (Rig::new(), DVec3::new(0.5 * f64::from(WIDE), 1.0, 7e4));
        rig.add(block(WIDE, 2.0, WIDE).fixed());
        let id = rig.add_near(edge, cube().at(overhang, 0.5, 0.0));
        rig.run(4.0);
        assert_eq!(rig[id].pose().position.y < 1.4, falls);
    }
}

#[test]
fn a_stack_rides_on_vast_ground_that_turns() {
    for mut spot in (0..3)
        .flat_map(|seed| spots(seed, BodyKind::Kinematic))
        .filter(|it| !it.name.starts_with("half"))
    {
        let (ground, rate) = (BodyId(0), 7.3e-5);
        let spin = Vec3::new(0.6, 0.0, 0.8) * rate;
        spot.rig.apply(Command::SetAngularVelocity(ground, spin));
        let (center, site) = (spot.rig[ground].frame.position, spot.site);
        let stack = [0.5, 1.5, 2.5].map(|height| {
            let arm = (site * (Vec3::Y * height) - center).as_vec3();
            let back = site.rotation.inverse();
            spot.add(
                cube()
                    .at(0.0, height, 0.0)
                    .moving(back * spin.cross(arm))
                    .spinning(back * spin),
            )
        });
        spot.rig.run(1.0);
        let seconds = 4.0;
        let before = stack.map(|id| spot.rig[id].frame.position - center);
        spot.rig.run(seconds);
        let turn = glam::DQuat::from_scaled_axis(spin.as_dvec3() * f64::from(STEP) * 240.0);
        for (id, before) in stack.into_iter().zip(before) {
            let slip = spot.rig[id].frame.position - center - turn * before;
            spot.assert_near(slip.as_vec3(), Vec3::ZERO, 1e-3);
        }
    }
}

#[test]
fn a_chunk_of_terrain_is_exact_at_a_planets_radius_from_its_body() {
    let (place, mut rig) = (Vec3::new(3e6, 5e6, -2e6), Rig::new());
    let chunk = super::meshes::ground(4, 40.0, |_, _| 0.13).shape;
    let solid = Arc::new(Solid::new(&chunk).unwrap());
    let planet = rig.add(ball(1.0).fixed());
    let pose = Pose::new(place, Rot::IDENTITY);
    rig.apply(Command::SetCollider(
        ColliderId(0),
        ColliderDef {
            pose,
            ..ColliderDef::new(planet, solid)
        },
    ));
    let id = rig.add_near(place.into(), cube().at(0.2, 1.0, 0.1));
    rig.run(1.0);
    assert_near(
        rig[id].pose().relative_to(place.into()).position,
        Vec3::new(0.2, 0.63, 0.1),
        1e-3,
    );
}
