//! Each triangle and cell has its own material, and contacts say which they are on.

use glam::{Quat, UVec2, ivec3};

use super::meshes::ground;
use super::*;
use crate::geometry::{SubShape, SurfaceMaterial};

/// Flat and 20 m square, in cells of half a metre. Material 1 lies where X is positive.
fn halves(materials: [SurfaceMaterial; 2]) -> Thing {
    let mut field = ground(40, 20.0, |_, _| 0.0);
    let indices = (0..40 * 40).map(|cell| u32::from(cell / 40 >= 20));
    field.shape = field
        .shape
        .with_materials(materials.into(), indices.collect());
    field
}

fn with_friction(friction: f32) -> SurfaceMaterial {
    SurfaceMaterial::default()
        .with_friction(friction)
        .with_friction_combine(CombineRule::Min)
}

/// Each contact point of a body, with its place on the other collider.
fn touched(rig: &Rig, id: BodyId) -> Vec<(Vec3, SubShape)> {
    let views = rig
        .simulation
        .manifolds_of(id)
        .filter_map(|key| rig.simulation.manifold(key));
    let points = views.flat_map(|view| {
        let other = usize::from(view.bodies[0] == id);
        view.points
            .into_iter()
            .map(move |point| (point.position.as_vec3(), point.sub_shapes[other]))
    });
    points.collect()
}

#[test]
fn a_crate_feels_the_material_that_it_slides_on() {
    for (from, to) in [(0.02, 0.6), (0.6, 0.02)] {
        let mut rig = Rig::new();
        rig.add(halves([from, to].map(with_friction)));
        let id = rig.add(
            block(1.0, 0.1, 1.0)
                .at(-3.0, 0.05, 0.2)
                .rough(1.0)
                .moving(Vec3::X * 9.0),
        );
        let track = rig.watch(0.7, |rig| (rig.position(id).x, rig[id].linear_velocity.x));
        for pair in track.windows(2).skip(3) {
            let (x, slowing) = (pair[0].0, (pair[0].1 - pair[1].1) / (STEP * G));
            match x.abs() {
                0.7.. => assert_close(slowing, if x < 0.0 { from } else { to }, 0.005),
                ..0.2 => assert_close(slowing, 0.5 * (from + to), 0.05),
                _ => {}
            }
        }
        assert!(rig.position(id).x > 1.0);
    }
}

#[test]
fn a_ball_bounces_and_rolls_by_the_material_under_it() {
    let rubber = SurfaceMaterial::default()
        .with_restitution(0.8)
        .with_restitution_combine(CombineRule::Max);
    let mut rig = Rig::new();
    rig.add(halves([
        SurfaceMaterial::default().with_rolling_resistance(0.1),
        rubber,
    ]));
    let [dull, lively] = [-5.1, 5.1].map(|x| rig.add(ball(0.1).at(x, 2.1, 0.3)));
    let rolling = ball(0.2)
        .at(-2.1, 0.2, -5.0)
        .moving(Vec3::Z * 3.0)
        .spinning(Vec3::X * 15.0);
    let rolling = rig.add(rolling);
    rig.run(0.8);
    assert_close(
        rig.most(0.8, |rig| rig.position(lively).y),
        0.1 + 2.0 * 0.64,
        0.03,
    );
    assert_close(rig.position(dull).y, 0.1, 1e-3);
    // Its spin is two sevenths of a ball's inertia.
    assert_close(
        rig[rolling].linear_velocity.z,
        3.0 - 1.6 * 0.1 * G / 1.4,
        0.05,
    );
}

#[test]
fn a_ball_falls_through_a_hole_and_rests_beside_it() {
    let (mut rig, mut field) = (Rig::new(), ground(4, 8.0, |_, _| 0.0));
    field.shape = field.shape.with_holes(vec![UVec2::new(3, 1)]);
    rig.add(field);
    let [over, beside] = [(3.0, -1.0), (-1.0, 3.0)].map(|(x, z)| rig.add(ball(0.5).at(x, 1.0, z)));
    rig.run(1.0);
    assert_close(rig[over].linear_velocity.y, -G, 1e-3);
    assert_eq!(touched(&rig, beside)[0].1.cell, Some(UVec2::new(1, 3)));
}

#[test]
fn each_point_of_a_merged_manifold_names_what_is_under_it() {
    let tile = |x: f32| {
        (
            Vec3::new(x, -0.5, 0.0),
            Quat::IDENTITY,
            block(2.0, 1.0, 4.0).shape,
        )
    };
    let tiles = thing(ColliderShape::Compound {
        parts: vec![tile(-1.0), tile(1.0)],
    });
    for (index, under) in [
        halves([0.1, 0.9].map(with_friction)),
        tiles.fixed(),
        super::voxels::terrain(),
    ]
    .into_iter()
    .enumerate()
    {
        let mut rig = Rig::new();
        rig.add(under);
        let id = rig.add(block(1.2, 0.4, 1.2).at(0.0, 0.2, 0.0));
        rig.run(0.5);
        let points = touched(&rig, id);
        assert_eq!(points.len(), 4);
        for (Vec3 { x, z, .. }, found) in points {
            let (mut expected, side) = (SubShape::WHOLE, Some(u32::from(x > 0.0)));
            match index {
                0 => {
                    (expected.cell, expected.material) =
                        (Some((glam::vec2(x, z) * 2.0 + 20.0).as_uvec2()), side)
                }
                1 => expected.part = side,
                _ => {
                    expected.voxel = Some(ivec3(
                        (x * 4.0).floor() as i32,
                        -1,
                        (z * 4.0).floor() as i32,
                    ))
                }
            }
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn an_impact_names_its_cell() {
    let mut rig = Rig::weightless();
    rig.add(halves([0.1, 0.9].map(with_friction)));
    let id = rig.add(
        ball(0.05)
            .at(3.3, 1.0, -1.2)
            .bouncy(1.0)
            .moving(Vec3::NEG_Y * 200.0),
    );
    rig.step();
    let (_, found) = touched(&rig, id)[0];
    assert_eq!(
        (found.cell, found.material),
        (Some(UVec2::new(26, 17)), Some(1))
    );
}
