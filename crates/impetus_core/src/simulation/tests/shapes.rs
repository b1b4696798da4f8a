//! Cones, rounded shapes, segments and triangles move as their geometry says.

use super::meshes::ground;
use super::things::{add_floor, for_seeds, require};
use super::*;
use crate::common::Dice;

const RADIUS: f32 = 0.4;
const HEIGHT: f32 = 1.2;

fn cone() -> Thing {
    thing(ColliderShape::Cone {
        radius: RADIUS,
        height: HEIGHT,
    })
}

fn floors() -> [Vec<Thing>; 4] {
    let tile = |i: i32| block(1.0, 0.2, 1.0).at((i / 12 - 6) as f32, -0.1, (i % 12 - 6) as f32);
    [
        vec![floor()],
        vec![super::voxels::terrain()],
        vec![ground(30, 12.0, |_, _| 0.0)],
        Vec::from_iter((0..144).map(|i| tile(i).fixed())),
    ]
}

#[test]
fn a_cone_stands_on_its_base_and_lies_on_its_side() {
    let lying = 0.5 * HEIGHT * RADIUS / libm::hypotf(RADIUS, HEIGHT);
    for pieces in floors() {
        for (degrees, height) in [(10.0_f32, 0.5 * HEIGHT), (100.0, lying)] {
            let mut rig = Rig::sleepy();
            let id = rig.add(
                cone()
                    .at(0.1, 0.7, 0.2)
                    .turned(Vec3::Z * degrees.to_radians()),
            );
            pieces.iter().for_each(|piece| _ = rig.add(piece.clone()));
            rig.run(6.0);
            assert_close(rig.position(id).y, height, 1e-3);
            assert!(rig.state().is_asleep(id), "{degrees}");
        }
    }
}

#[test]
fn a_cone_rolls_in_a_circle_about_its_apex() {
    let slant = libm::hypotf(RADIUS, HEIGHT);
    let tilt = std::f32::consts::FRAC_PI_2 + libm::atanf(RADIUS / HEIGHT);
    let axis = Rot::from_scaled_axis(Vec3::Z * tilt) * Vec3::Y;
    for pieces in floors() {
        let mut rig = Rig::new();
        // With its apex at the origin, it turns about the line on which it lies, which is X.
        let spin = Vec3::X * 3.0;
        let lying = cone().placed(axis * (-0.5 * HEIGHT)).turned(Vec3::Z * tilt);
        let id = rig.add(
            lying
                .spinning(spin)
                .moving(spin.cross(axis * (-0.75 * HEIGHT))),
        );
        pieces.into_iter().for_each(|piece| _ = rig.add(piece));
        let (energy, apex) = (rig.kinetic_energy(id), Vec3::Y * (0.5 * HEIGHT));
        // The rim covers the circle of the slant height once.
        let rate = spin.x * RADIUS / HEIGHT;
        let strayed = rig.most(std::f32::consts::TAU / rate, |rig| {
            (rig.pose(id) * apex).length()
        });
        assert!(strayed < 0.02 * slant, "{strayed}");
        // Contacts keep their directions for a step, so each step loses the square of its turn.
        let lost = 1.0 - rig.kinetic_energy(id) / energy;
        assert!(
            (0.0..std::f32::consts::TAU * rate * STEP).contains(&lost),
            "{lost}"
        );
        assert_near(rig.position(id), axis * (-0.5 * HEIGHT), 0.1);
    }
}

#[test]
fn a_rounded_box_slides_over_seams_as_over_a_slab() {
    for pieces in floors() {
        let mut rig = Rig::new();
        let shape = ColliderShape::RoundCuboid {
            size: Vec3::splat(0.4),
            border_radius: 0.1,
        };
        let velocity = heading(20.0) * 8.0;
        let id = rig.add(thing(shape).at(-4.0, 0.3, -2.0).rough(0.0).moving(velocity));
        pieces
            .into_iter()
            .for_each(|piece| _ = rig.add(piece.rough(0.0)));
        let bump = rig.most(1.0, |rig| rig[id].linear_velocity.y);
        assert!(bump < 0.01, "{bump}");
        assert_near(rig[id].linear_velocity, velocity, 0.01);
    }
}

#[test]
fn a_dynamic_mesh_stands_on_all_its_triangles() {
    let (vertices, triangles) = crate::common::box_triangles(Vec3::ONE);
    for pieces in floors() {
        let mut rig = Rig::sleepy();
        let (vertices, triangles) = (vertices.clone(), triangles.clone());
        let id = rig.add(
            thing(ColliderShape::TriangleMesh {
                vertices,
                triangles,
            })
            .at(0.1, 1.0, 0.2)
            .turned(Vec3::X * 0.2),
        );
        pieces.into_iter().for_each(|piece| _ = rig.add(piece));
        rig.run(3.0);
        assert_close(rig.position(id).y, 0.5, 2e-3);
    }
}

#[test]
fn segments_and_triangles_land_and_lie_flat() {
    for_seeds(60, |seed| {
        let (mut dice, mut rig) = (Dice(seed), Rig::sleepy());
        let size = super::laws::log_between(&mut dice, 0.1, 5.0);
        let floor = add_floor(&mut rig, &mut dice, 40.0 * size.max(1.0));
        let [a, b, c] = Vec3::AXES.map(|axis| axis * size + dice.vector(0.3 * size));
        let (shape, corners) = match seed % 2 {
            0 => (ColliderShape::Segment { a, b }, vec![a, b]),
            _ => (ColliderShape::Triangle { a, b, c }, vec![a, b, c]),
        };
        let name = format!("{shape:?} on {floor}");
        let thrown = thing(shape).at(0.0, 2.0 * size + dice.between(0.0, 2.0), 0.0);
        let id = rig.add(thrown.turned(dice.vector(3.0)).moving(dice.vector(2.0)));
        rig.run(10.0);
        let heights = Vec::from_iter(corners.iter().map(|&at| (rig.pose(id) * at).y));
        let lies = heights.iter().all(|height| (-1e-3..6e-3).contains(height));
        require(lies, || format!("{name}: its corners are at {heights:?}"))?;
        require(rig.state().is_asleep(id), || {
            format!("{name}: it does not come to rest")
        })
    });
}
