//! Fluids in scene files.

use bevy_impetus::scene::SavedScene;

use super::*;
use crate::support::assert_near;

#[test]
fn a_saved_sea_goes_on_from_where_its_waves_were() {
    let fluid = "fluid: (density: 1025, drag: 2, current: (0.2, 0, 0), waves: [
        (amplitude: 0.3, wavelength: 9, direction: (1, 0, 1), phase_degrees: 40)])";
    let shape = "shape: Cuboid(size: (50, 8, 50)), position: (0, -4, 0)";
    let seas = [
        format!("{shape}, {fluid}"),
        format!("colliders: [({shape}, {fluid})]"),
        format!("colliders: [({shape})], {fluid}"),
    ];
    for sea in seas {
        let raft = "shape: Cuboid(size: (2, 0.5, 2)), density: 400";
        let (mut rig, bodies) = load(&format!("(bodies: [(kind: Static, {sea}), ({raft})])"));
        rig.step(100);
        let saved = SavedScene::capture(rig.world_mut()).unwrap();
        let (mut copy, copies) = load(&saved.text);
        rig.step(100);
        copy.step(100);
        assert!(rig.get::<Immersion>(bodies[1]).is_wet());
        assert_near(copy.position(copies[1]), rig.position(bodies[1]), 1e-4);
    }
}

#[test]
fn a_bad_fluid_is_refused_with_its_line() {
    let cases = [
        ("density: -1", "density"),
        ("densty: 1", "did you mean `density`"),
        ("viscosity: NaN", "viscosity"),
        (
            "waves: [(amplitude: 3, wavelength: 2, direction: (1, 0, 0))]",
            "amplitude",
        ),
        ("waves: [(amplitude: 0.1, wavelength: 2)]", "direction"),
    ];
    for (fields, word) in cases {
        let text = format!("(bodies: [\n(shape: Sphere(radius: 1), fluid: (\n{fields}))])");
        let error = text.parse::<PhysicsScene>().unwrap_err().to_string();
        assert!(error.contains("3:") && error.contains(word), "{error}");
    }
}

#[test]
fn a_fluid_on_a_flat_shape_is_refused_with_its_line() {
    let shapes = [
        "TriangleMesh(vertices: [(-9, 0, -9), (9, 1, -9), (9, 1, 9), (-9, 0, 9)], triangles: [(0, 2, 1), (0, 3, 2)])",
        "HeightField(heights: [[0, 0], [0, 0]], scale: (50, 1, 50))",
    ];
    for shape in shapes {
        for sea in [
            format!("shape: {shape},\nfluid: ()"),
            format!("colliders: [(shape: {shape},\nfluid: ())]"),
            format!("colliders: [(shape: {shape})],\nfluid: ()"),
        ] {
            let text = format!("(bodies: [\n(kind: Static, {sea})])");
            let error = text.parse::<PhysicsScene>().unwrap_err().to_string();
            assert!(error.contains("3:") && error.contains("volume"), "{error}");
        }
    }
}

#[test]
fn the_bundled_scene_stays_afloat() {
    let (mut rig, bodies) = load(include_str!("../../../assets/water.physics.ron"));
    pass(&mut rig, 10.0);
    assert_eq!(rig.errors(), []);
    let named = |name: &str| {
        let is_named = |it: &&Entity| {
            rig.world()
                .get::<Name>(**it)
                .is_some_and(|it| it.as_str() == name)
        };
        *bodies.iter().find(is_named).unwrap()
    };
    assert!(heel(&rig, named("boat")) < 25.0 && heel(&rig, named("top-heavy boat")) > 90.0);
    assert!(rig.position(named("cargo")).y > 0.1 && rig.position(named("stone")).y < -2.0);
}
