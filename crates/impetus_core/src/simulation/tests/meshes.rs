//! Meshes, half-spaces, and floors that are made of pieces.

use super::*;
use crate::common::{Dice, box_triangles};

/// A square of ground `size` across, in `cells` by `cells`.
pub fn ground(cells: usize, size: f32, height: impl Fn(f32, f32) -> f32) -> Thing {
    let along = |i: usize| (i as f32 / cells as f32 - 0.5) * size;
    let row = |x| (0..=cells).map(|z| height(along(x), along(z))).collect();
    thing(ColliderShape::HeightField {
        heights: (0..=cells).map(row).collect(),
        scale: Vec3::new(size, 1.0, size),
    })
    .fixed()
}

fn half_space() -> Thing {
    thing(ColliderShape::HalfSpace {
        outward_normal: Vec3::Y,
    })
    .fixed()
}

/// A cube of triangles, without its lid if `is_open`.
fn mesh_cube(size: f32, is_open: bool) -> Thing {
    let (vertices, mut triangles) = box_triangles(Vec3::splat(size));
    triangles.drain(..2 * usize::from(is_open));
    thing(ColliderShape::TriangleMesh {
        vertices,
        triangles,
    })
}

/// Floors with their top at zero, eight metres each way from the origin.
fn pieced_floors() -> [Vec<Thing>; 5] {
    let tiles = |size: f32, count: i32| {
        let places = (0..count * count).map(move |i| [i / count, i % count]);
        places.map(move |[x, z]| {
            let [x, z] = [x, z].map(|i| (i as f32 + 0.5) * size - 8.0);
            block(size, 0.3, size).at(x, -0.15, z).fixed()
        })
    };
    let quarter = |x: f32, z: f32| ground(3, 8.0, |_, _| 0.0).at(x, 0.0, z);
    [
        vec![ground(16, 16.0, |_, _| 0.0)],
        vec![ground(64, 16.0, |_, _| 0.0)],
        vec![
            quarter(-4.0, -4.0),
            quarter(4.0, -4.0),
            quarter(-4.0, 4.0),
            quarter(4.0, 4.0),
        ],
        tiles(2.0, 8).collect(),
        tiles(0.5, 32).collect(),
    ]
}

/// Each stands 0.4 m above the floor.
fn gliders() -> [Thing; 5] {
    let capsule = |radius, length| thing(ColliderShape::Capsule { radius, length });
    [
        block(0.8, 0.8, 0.8).turned(Vec3::Y * 0.3),
        ball(0.4),
        capsule(0.2, 0.4),
        capsule(0.4, 1.0).turned(Vec3::X * std::f32::consts::FRAC_PI_2),
        thing(ColliderShape::Cylinder {
            radius: 0.4,
            height: 0.8,
        }),
    ]
}

#[test]
fn nothing_trips_on_the_seams_of_a_flat_floor() {
    let mut bumps = Vec::new();
    for (floor, pieces) in pieced_floors().into_iter().enumerate() {
        let mut empty = Rig::new();
        pieces
            .into_iter()
            .for_each(|piece| _ = empty.add(piece.rough(0.0)));
        for (shape, glider) in gliders().into_iter().enumerate() {
            for (speed, degrees) in [(1.0, 0.0), (8.0, 33.0), (30.0, 225.0)] {
                let (mut rig, velocity) = (empty.copy(), heading(degrees) * speed);
                let start = heading(degrees) * -6.1 + Vec3::Y * 0.4;
                let body = rig.add(glider.clone().placed(start).moving(velocity).rough(0.0));
                let bump = rig.most((12.0 / speed).min(2.5), |rig| {
                    rig[body].linear_velocity.distance(velocity)
                });
                if bump > 0.05 {
                    bumps.push((floor, shape, speed, bump));
                }
            }
        }
    }
    assert_eq!(bumps, []);
}

#[test]
fn a_ball_that_lands_fast_and_flat_keeps_its_speed_along_the_floor() {
    for pieces in pieced_floors() {
        let mut rig = Rig::new();
        pieces
            .into_iter()
            .for_each(|piece| _ = rig.add(piece.rough(0.0)));
        let along = heading(20.0) * 60.0;
        let body = rig.add(
            ball(0.2)
                .at(-7.0, 0.45, -3.0)
                .moving(along - Vec3::Y * 6.0)
                .rough(0.0),
        );
        rig.run(0.2);
        assert_near(rig[body].linear_velocity, along, 0.05);
    }
}

#[test]
fn a_row_of_cubes_is_as_smooth_as_a_slab() {
    let rolling = ball(0.5).at(0.0, 0.5, 0.0).spinning(Vec3::Z * -20.0);
    for (body, friction) in [
        (rolling, 0.5),
        (block(0.8, 0.8, 0.8).at(0.0, 0.4, 0.0), 0.0),
    ] {
        let mut rig = Rig::new();
        (0..100).for_each(|x| _ = rig.add(cube().at(x as f32, -0.5, 0.0).fixed().rough(friction)));
        let body = rig.add(body.moving(Vec3::X * 10.0).rough(friction));
        assert_close(
            rig.most(8.0, |rig| rig[body].linear_velocity.y.abs()),
            0.0,
            0.01,
        );
        assert_close(rig[body].linear_velocity.x, 10.0, 0.05);
    }
}

#[test]
fn a_step_of_a_centimetre_is_no_seam() {
    let mut rig = Rig::new();
    rig.add(floor().rough(0.0));
    rig.add(block(2.0, 1.0, 4.0).at(3.0, -0.49, 0.0).fixed().rough(0.0));
    let body = rig.add(cube().at(0.0, 0.5, 0.0).moving(Vec3::X).rough(0.0));
    rig.run(3.0);
    assert!(rig.position(body).x < 1.51);
}

#[test]
fn the_wall_and_the_ramp_of_a_mesh_are_felt() {
    for glider in gliders() {
        let mut rig = Rig::new();
        rig.add(mesh_cube(8.0, true).at(0.0, 4.0, 0.0).fixed().rough(0.0));
        let body = rig.add(glider.at(0.0, 0.4, 0.3).moving(Vec3::X * 4.0).rough(0.0));
        assert!(rig.most(2.0, |rig| rig.position(body).x) < 3.81);
    }
    // Up a smooth bowl, a ball climbs until its speed is spent.
    let mut rig = Rig::new();
    rig.add(ground(80, 20.0, |x, _| 0.03 * x.max(0.0) * x.max(0.0)).rough(0.0));
    let body = rig.add(
        ball(0.3)
            .at(-2.0, 0.3, 0.1)
            .moving(Vec3::X * 5.0)
            .rough(0.0),
    );
    let height = rig.most(4.0, |rig| rig.position(body).y) - 0.3;
    assert_close(height, 25.0 / (2.0 * G), 0.04);
}

#[test]
fn every_shape_comes_to_rest_on_hills_and_on_a_half_space() {
    let hills = |x: f32, z: f32| 0.3 * libm::sinf(x) * libm::cosf(0.8 * z) + 0.02 * (x * x + z * z);
    let surfaces: [(Thing, &dyn Fn(f32, f32) -> f32); 2] = [
        (ground(40, 20.0, hills), &hills),
        (half_space(), &|_, _| 0.0),
    ];
    for (surface, height) in surfaces {
        let (mut rig, mut dice) = (Rig::sleepy(), Dice(3));
        rig.add(surface);
        let things = shapes(0.4).into_iter().chain([mesh_cube(0.7, false)]);
        let bodies = Vec::from_iter(things.zip(0..).map(|(mut thing, i)| {
            thing.material.rolling_resistance = 0.1;
            rig.add(
                thing
                    .placed(heading(50.0 * i as f32) * 4.0 + Vec3::Y * 3.0)
                    .turned(dice.vector(2.0)),
            )
        }));
        rig.run(12.0);
        for body in bodies {
            let at = rig.position(body);
            assert!(rig.state().is_asleep(body), "{body:?} is awake");
            assert_close(at.y - height(at.x, at.z), 0.3, 0.2);
        }
    }
}

#[test]
fn no_bullet_passes_a_mesh_from_either_side() {
    let (mut rig, mut dice) = (Rig::weightless(), Dice(9));
    rig.add(ground(60, 300.0, |_, _| 0.0));
    let bullets = Vec::from_iter((0..120).map(|i| {
        let side = if i % 2 == 0 { 1.0 } else { -1.0 };
        let place = Vec3::new(
            (i / 10) as f32 * 5.0 - 30.0,
            side * dice.between(1.0, 4.0),
            (i % 10) as f32 * 5.0 - 25.0,
        );
        let bullet = shapes(0.05)[i / 2 % 6]
            .clone()
            .placed(place)
            .turned(dice.vector(3.0));
        (
            rig.add(bullet.moving(Vec3::Y * -side * dice.between(20.0, 400.0) + dice.vector(3.0))),
            side,
        )
    }));
    rig.run(0.5);
    for (bullet, side) in bullets {
        assert!(rig.position(bullet).y * side > 0.0, "{bullet:?} passed");
    }
}

#[test]
fn a_dynamic_mesh_rests_on_a_mesh_and_holds_what_is_put_in_it() {
    let mut rig = Rig::sleepy();
    rig.add(ground(8, 8.0, |_, _| 0.0));
    let crate_ = rig.add(mesh_cube(2.0, true).at(0.0, 1.2, 0.0).weighing(5.0));
    let load = rig.add(cube().at(0.2, 2.5, 0.1).weighing(1.0));
    rig.run(4.0);
    assert_close(rig.position(crate_).y, 1.0, 0.01);
    assert_close(rig.position(load).y, 0.5, 0.02);
    assert!(rig.state().is_asleep(load));
}

#[test]
fn a_kinematic_mesh_carries_its_load() {
    let mut rig = Rig::sleepy();
    let velocity = Vec3::new(1.0, 0.5, 0.0);
    rig.add(ground(4, 4.0, |_, _| 0.0).kinematic().moving(velocity));
    let load = rig.add(cube().at(0.0, 0.5, 0.0).moving(velocity));
    rig.run(3.0);
    assert_near(rig.position(load), velocity * 3.0 + Vec3::Y * 0.5, 0.01);
}

#[test]
fn a_hard_flat_landing_on_many_pieces_neither_spins_nor_bounces() {
    let dumbbell = shapes(0.8)[5].clone();
    for pieces in pieced_floors() {
        for (dropped, speed) in [(cube(), 40.0), (cube(), 300.0), (dumbbell.clone(), 60.0)] {
            let mut rig = Rig::new();
            pieces.iter().for_each(|piece| _ = rig.add(piece.clone()));
            let body = rig.add(dropped.at(0.1, 2.0, 0.2).moving(Vec3::Y * -speed));
            rig.run(0.1);
            assert_near(rig[body].linear_velocity, Vec3::ZERO, 0.05);
            assert_near(rig[body].angular_velocity, Vec3::ZERO, 0.1);
        }
    }
}

#[test]
fn a_muted_edge_is_felt_as_soon_as_its_neighbour_is_gone() {
    // The lowest point is 5 cm from the seam, so the next tile's edge is an internal edge.
    let mut rig = Rig::new();
    let [bearer, _] = [-1.0, 1.0].map(|x| rig.add(block(2.0, 1.0, 2.0).at(x, -0.5, 0.0).fixed()));
    let capsule = thing(ColliderShape::Capsule {
        radius: 0.5,
        length: 0.2,
    });
    let id = rig.add(capsule.at(-0.05, 0.6, 0.0));
    rig.run(0.25);
    let is_internal_edge = |rig: &Rig| {
        rig.state()
            .pairs
            .slots()
            .iter()
            .any(|pair| pair.is_internal_edge)
    };
    assert!(is_internal_edge(&rig));

    rig.apply(Command::RemoveCollider(ColliderId(bearer.0)));
    let depth = |rig: &Rig| {
        let lower_end = rig.pose(id) * (Vec3::NEG_Y * 0.1);
        0.5 - lower_end.truncate().length()
    };
    // It may fall freely for one step.
    let step = rig.state().settings.time_step;
    assert!(rig.most(0.2, depth) < 9.81 * step * step);
    assert!(rig[id].linear_velocity.x < -0.05 && !is_internal_edge(&rig));
}
