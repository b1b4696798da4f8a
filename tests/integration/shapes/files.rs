use bevy_impetus::scene::SavedScene;

use super::*;
use crate::scene_errors::assert_refused;
use crate::scene_format::{load, load_at};

const SCENE: &str = "(bodies: [
    (shape: Cone(radius: 0.4, height: 1.2), position: (0, 2, 0), rotation: Degrees(0, 0, 100)),
    (shape: RoundCuboid(size: (1, 0.5, 1), border_radius: 0.1), position: (2, 2, 0)),
    (shape: RoundCylinder(radius: 0.4, height: 0.5, border_radius: 0.1), position: (4, 2, 0)),
    (shape: CapsuleEndpoints(radius: 0.2, a: (0, 0, 0), b: (1, 0.5, 0)), position: (-3, 2, 0)),
    (shape: Segment(a: (0, 0, 0), b: (1, 0.5, 0)), position: (0, 2, 3)),
    (shape: Triangle(a: (0, 0, 0), b: (1, 0.5, 0), c: (0, 0, 1)), position: (3, 2, 3)),
    (shape: Voxels(voxel_size: (0.25, 0.25, 0.25), cells: [(0, 1, 0)], boxes: [((-2, 0, -1), (2, 0, 1))]), position: (-3, 2, 3)),
    (kind: Static, shape: Voxels(voxel_size: (1, 1, 1))),
    (kind: Static, position: (0, 0, -12), shape: TriangleMesh(vertices: [(0, 0, 0), (0, 0, 1), (1, 0, 0)],
        triangles: [(0, 1, 2)], materials: [(restitution: 0.5, restitution_combine: Max)], material_indices: [0])),
    (kind: Static, shape: HeightField(heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]], scale: (20, 1, 20), holes: [(0, 0)],
        materials: [(), (friction: 0.1, static_friction: 0.2, rolling_resistance: 0.05)], material_indices: [0, 1, 0, 1])),
])";

fn colliders(rig: &mut Rig) -> Vec<String> {
    let world = rig.world_mut();
    let mut query = world.query::<&Collider>();
    let mut all = Vec::from_iter(query.iter(world).map(|it| format!("{:?}", it.shape())));
    all.sort();
    all
}

#[test]
fn every_shape_survives_a_scene_file_and_a_snapshot() {
    let (mut rig, _) = load(SCENE);
    let (mut copy, _) = load(&SavedScene::capture(rig.world_mut()).unwrap().text);
    assert_eq!(colliders(&mut copy), colliders(&mut rig));
    rig.step(40);
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(copy.world_mut())
        .unwrap();
    let hashes = [&mut rig, &mut copy].map(|rig| {
        rig.step(60);
        assert_eq!(rig.errors(), []);
        PhysicsSnapshot::save(rig.world_mut()).unwrap().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_mirrored_scene_is_saved_as_it_stands() {
    let (mut rig, _) = load_at(SCENE, Transform::from_scale(vec3(-2.0, 2.0, 2.0)));
    let (mut copy, _) = load(&SavedScene::capture(rig.world_mut()).unwrap().text);
    let mut dice = Dice(3);
    for _ in 0..400 {
        let Vec3 { x, z, .. } = dice.vector(9.0);
        let [old, new] = [&mut rig, &mut copy]
            .map(|rig| from_above(rig, x, z).map(|hit| (hit.point.y, hit.sub_shape.material)));
        assert_eq!(old.map(|it| it.1), new.map(|it| it.1));
        assert_close(old.unwrap_or_default().0, new.unwrap_or_default().0, 1e-3);
    }
}

#[test]
fn a_bad_shape_is_placed_in_its_file() {
    let field = "HeightField(heights: [[0, 0], [0, 0]], scale: (1, 1, 1)";
    for (shape, cause) in [
        ("^Cone(radius: 1, height: 0)".into(), "cone's height"),
        (
            "^Voxels(voxel_size: (1, 1, 1), cells: [(0, 200000, 0)])".into(),
            "100000",
        ),
        (
            "^Voxels(voxel_size: (1, 1, 1), boxes: [((0, 0, 0), (9000, 9000, 9000))])".into(),
            "chunks",
        ),
        (
            format!("{field}, holes: [(0, 0), ^(1, 0)])"),
            "no such cell",
        ),
        (
            format!("{field}, materials: [(), ^(restitution: 2)], material_indices: [0])"),
            "restitution",
        ),
        (
            format!("{field}, materials: [()], material_indices: [^1])"),
            "material 1",
        ),
        (format!("^{field}, materials: [()])"), "0 material indices"),
    ] {
        assert_refused(&format!("(bodies: [\n(shape: {shape})])"), cause);
    }
}
