//! A flat floor of many pieces bears a body as one slab does.

use super::meshes::ground;
use super::*;

fn wheel(radius: f32, way: Vec3, speed: f32) -> Thing {
    let (height, axle) = (0.7 * radius, Vec3::Y.cross(way));
    thing(ColliderShape::Cylinder { radius, height })
        .turned(way * std::f32::consts::FRAC_PI_2)
        .moving(way * speed)
        .spinning(axle * speed / radius)
}

fn touching_pairs(rig: &Rig) -> usize {
    rig.state().touching_pairs.len()
}

#[test]
fn a_wheel_rolls_straight_over_triangles_and_tiles() {
    let tile = |i: i32| [i / 30, i % 30].map(|it| it as f32 - 14.5);
    let tiles = (0..900).map(tile);
    let floors = [
        vec![ground(15, 30.0, |_, _| 0.0)],
        vec![ground(150, 30.0, |_, _| 0.0)],
        Vec::from_iter(tiles.map(|[x, z]| block(1.0, 0.2, 1.0).at(x, -0.1, z).fixed())),
    ];
    let mut faults = Vec::new();
    for (floor, pieces) in floors.into_iter().enumerate() {
        let mut empty = Rig::new();
        pieces.into_iter().for_each(|piece| _ = empty.add(piece));
        for (radius, speed, degrees) in [
            (0.35, 30.0, 0.0),
            (0.35, 3.0, 20.0),
            (0.05, 5.0, 135.0),
            (1.0, 12.0, 250.0),
        ] {
            let (mut rig, way) = (empty.copy(), heading(degrees));
            let start = way * -12.0 + Vec3::new(0.0, radius, 0.03);
            let id = rig.add(wheel(radius, way, speed).placed(start));
            let astray = rig.most((24.0 / speed).min(3.0), |rig| {
                (rig.position(id) - start).reject_from(way).length()
            });
            let lost = 1.0 - rig[id].linear_velocity.dot(way) / speed;
            if astray > 0.005 || lost.abs() > 0.005 {
                faults.push((floor, radius, speed, astray, lost));
            }
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn a_crate_slides_on_one_contact_however_fine_the_mesh() {
    for cells in [4, 40, 200] {
        let mut rig = Rig::new();
        rig.add(ground(cells, 10.0, |_, _| 0.0).rough(0.3));
        let slider = cube().at(-3.0, 0.5, -1.0).turned(Vec3::Y * 0.4).rough(0.3);
        let id = rig.add(slider.moving(heading(25.0) * 5.0));
        let start = rig.position(id);
        rig.run(0.1);
        let contacts = rig.watch(2.5, touching_pairs);
        assert!(contacts.iter().all(|&count| count == 1), "{contacts:?}");
        let way = 25.0 / (2.0 * 0.3 * G);
        assert_near(rig.position(id), start + heading(25.0) * way, 0.01 * way);
    }
}

#[test]
fn a_crate_tips_over_a_ledge_when_its_middle_passes_it() {
    for (overhang, falls) in [(-0.03, false), (0.03, true)] {
        let mut rig = Rig::new();
        rig.add(ground(20, 4.0, |_, _| 0.0).rough(0.5));
        let speed = (2.0 * 0.5 * G * (2.0 + overhang)).sqrt();
        let slider = block(1.0, 0.05, 1.0).at(0.0, 0.025, 0.0).rough(0.5);
        let id = rig.add(slider.moving(Vec3::X * speed));
        rig.run(4.0);
        assert_eq!(rig.position(id).y < 0.0, falls, "{}", rig.position(id));
    }
}

#[test]
fn a_bump_under_the_middle_of_a_plank_is_felt() {
    let mut rig = Rig::sleepy();
    let bump = |x: f32, z: f32| {
        if x.abs().max(z.abs()) < 0.15 {
            0.01
        } else {
            0.0
        }
    };
    rig.add(ground(40, 4.0, bump));
    let id = rig.add(block(2.0, 0.1, 1.0).at(0.0, 0.3, 0.0));
    rig.run(2.0);
    assert_close(rig.position(id).y, 0.06, 0.001);
}

#[test]
fn a_crate_falls_when_its_floor_is_taken_away() {
    let mut rig = Rig::sleepy();
    let mesh = rig.add(ground(40, 4.0, |_, _| 0.0));
    let id = rig.add(cube().at(0.0, 0.5, 0.0));
    rig.run(1.0);
    assert_eq!(touching_pairs(&rig), 1);
    rig.apply(Command::RemoveCollider(ColliderId(mesh.0)));
    rig.run(0.5);
    assert_close(rig[id].linear_velocity.y, -0.5 * G, 0.01);
}
