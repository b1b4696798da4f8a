//! Bodies that fixed shapes press from several sides.

use super::meshes::ground;
use super::things::{for_seeds, require, rig_for};
use super::*;
use crate::common::Dice;
use crate::simulation::tuning::MAX_PUSH_OUT_SPEED;

/// A level sheet with a square hole.
fn sheet_with_a_hole(half_width: f32) -> Thing {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
    let square = |half: f32| corners.map(|(x, z)| Vec3::new(x, 0.0, z) * half);
    let sides = (0..4).map(|i| (i, (i + 1) % 4));
    let sheet = ColliderShape::TriangleMesh {
        vertices: [square(16.0), square(half_width)].concat(),
        triangles: (sides.flat_map(|(i, j)| [[i, j, j + 4], [i, j + 4, i + 4]])).collect(),
    };
    thing(sheet).fixed()
}

/// The rims push it opposite ways until one of them lets go.
#[test]
fn a_box_that_is_wedged_in_a_hole_is_not_flung() {
    for_seeds(20, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        rig.add(sheet_with_a_hole(0.526));
        let place = Vec3::new(0.39, 0.1, -0.37) + dice.vector(0.02);
        let wedged = block(2.0, 1.6, 1.4).turned(Vec3::new(-1.268, -0.551, -0.999));
        let id = rig.add(wedged.placed(place));
        // It may be pushed out, and fall by its own size.
        let limit = MAX_PUSH_OUT_SPEED + (2.0 * G * 2.0).sqrt();
        let speed = rig.most(2.0, |rig| rig[id].linear_velocity.length());
        require(speed < limit, || format!("it left at {speed} m/s"))
    });
}

/// It may be lifted clear, and two faces that pinch it may each add their push-out speed. A body that
/// snaps free from rest still has its whole warm start, so a rare one goes higher.
#[test]
fn under_one_in_a_hundred_bodies_that_are_spawned_through_a_mesh_is_flung() {
    let is_flung = |&seed: &u64| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        rig.add(match seed % 3 {
            0 => sheet_with_a_hole(dice.between(0.15, 0.5)),
            1 => ground(16, 8.0, |x, _| 0.3 * x.floor()),
            _ => ground(16, 8.0, |x, z| 0.1 * (37.0 * x + 23.0 * z * z).fract()),
        });
        let cylinder = |radius, height| thing(ColliderShape::Cylinder { radius, height });
        let (radius, height) = (0.3, 1.6);
        let shape = match dice.below(4) {
            0 => block(2.5, 0.12, 0.5),
            1 => cylinder(0.7, 0.15),
            2 => cylinder(radius, height),
            _ => thing(ColliderShape::Cone { radius, height }),
        };
        let id = rig.add(shape.turned(dice.vector(3.0)).placed(dice.vector(0.3)));
        let speed = 2.0 * MAX_PUSH_OUT_SPEED;
        let limit = 0.3 + rig[id].extent.bounding_radius + speed * speed / (2.0 * G);
        let height = rig.most(1.0, |rig| {
            rig.position(id).y + rig[id].linear_velocity.length_squared() / (2.0 * G)
        });
        height > limit
    };
    let flung = Vec::from_iter((0..300).filter(is_flung));
    assert!(flung.len() < 3, "{flung:?}");
}

/// Each side of a smooth groove bears `load / (2 sin angle)`. Those forces cancel too, but they are real.
#[test]
fn a_narrow_groove_holds_a_loaded_ball() {
    for angle in [0.04_f32, 0.08, 0.4] {
        let (mut rig, (sin, cos)) = (Rig::new(), libm::sincosf(angle));
        for side in [-1.0, 1.0] {
            let wall = block(1.0, 4.0, 4.0).turned(Vec3::Z * -side * angle);
            rig.add(wall.at(side * cos, -sin, 0.0).rough(0.0).fixed());
        }
        let id = rig.add(ball(0.5).weighing(1.0).rough(0.0));
        let mut load = ball(0.3).at(0.0, 0.8, 0.0).weighing(1000.0).rough(0.0);
        load.def.locks.translation = [true, false, true];
        let load = rig.add(load);
        rig.run(3.0);
        let depth = -rig.position(id).y * sin;
        assert!(depth < 0.005, "{angle}: {depth} m into each side");
        assert_close(rig.position(load).y - rig.position(id).y, 0.8, 0.005);
    }
}

/// Friction alone carries the weight, and the rod's is at the end of a lever.
#[test]
fn what_jaws_squeeze_deeply_stays_put_and_sleeps() {
    for (held, half_width) in [
        (ball(0.5), 0.5),
        (cube(), 0.5),
        (block(0.4, 0.4, 2.0).at(0.0, 0.0, 0.8), 0.2),
    ] {
        let mut rig = Rig::sleepy();
        for side in [-1.0, 1.0] {
            rig.add(
                block(1.0, 0.4, 0.4)
                    .at(side * (0.47 + half_width), 0.0, 0.0)
                    .rough(0.8)
                    .kinematic(),
            );
        }
        let id = rig.add(held.rough(0.8));
        rig.run(10.0);
        assert_close(rig.position(id).y, 0.0, 0.005);
        assert!(rig.state().is_asleep(id));
    }
}
