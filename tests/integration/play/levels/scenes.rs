use bevy_impetus::ColliderShape;

use super::meshes::assert_complains;
use super::*;

pub fn spawn_scene(rig: &mut Rig, file: &str, others: impl Bundle) -> Entity {
    let path = GltfAssetLabel::Scene(0).from_asset(file.to_owned());
    let scene = rig.world().resource::<AssetServer>().load(path);
    rig.spawn((WorldAssetRoot(scene), others))
}

fn constructor(rig: &Rig, entity: Entity) -> Option<ColliderConstructor> {
    let shape = rig.world().get::<Collider>(entity)?.shape();
    Some(if matches!(shape, ColliderShape::ConvexHull { .. }) {
        HULL
    } else {
        TRIMESH
    })
}

#[test]
fn the_nearest_name_and_the_last_rule_count_and_own_colliders_are_kept() {
    let mut rig = rig();
    let cube = rig.add_mesh(Cuboid::default());
    let rules = ColliderConstructorHierarchy::new(TRIMESH)
        .with_constructor_for_name("Rock*", HULL)
        .without_constructor_for_name("Rock dust")
        .without_constructor_for_name("Plants")
        .with_density_for_name("Rock*", 3.0)
        .with_layers_for_name("Wall", CollisionLayers::NONE);
    let root = rig.spawn(rules);
    let plants = rig.spawn((Name::new("Plants"), Transform::IDENTITY, ChildOf(root)));
    let cases = [
        ("Wall", root, Some(TRIMESH)),
        ("Plantsman", root, Some(TRIMESH)),
        ("Rock.001", root, Some(HULL)),
        ("Rock dust", root, None),
        ("Fern", plants, None),
        ("Rockery", plants, Some(HULL)),
    ];
    let meshes =
        cases.map(|(name, parent, _)| rig.spawn((Name::new(name), cube.clone(), ChildOf(parent))));
    let ball = rig.spawn((cube.clone(), Collider::sphere(0.1), ChildOf(root)));
    let outsider = rig.spawn(cube.clone());
    rig.wait_for_hierarchy();
    assert_eq!(
        meshes.map(|it| constructor(&rig, it)),
        cases.map(|case| case.2)
    );
    assert_eq!(constructor(&rig, outsider), None);
    let [wall, _, rock, ..] = meshes;
    assert_eq!(*rig.get::<ColliderDensity>(rock), ColliderDensity(3.0));
    assert_eq!(*rig.get::<CollisionLayers>(wall), CollisionLayers::NONE);
    assert!(rig.world().get::<ColliderDensity>(wall).is_none());

    rig.insert(
        root,
        ColliderConstructorHierarchy::new(None).with_constructor_for_name("Plants", HULL),
    );
    rig.wait_for_hierarchy();
    assert_eq!(
        meshes.map(|it| constructor(&rig, it)),
        [None, None, None, None, Some(HULL), Some(HULL)]
    );
    assert_eq!(
        rig.get::<Collider>(ball).shape(),
        Collider::sphere(0.1).shape()
    );
    assert!(rig.world().get::<ColliderDensity>(rock).is_none());
    let late = rig.spawn((cube, ChildOf(plants)));
    rig.wait_for_hierarchy();
    assert_eq!(constructor(&rig, late), Some(HULL));
}

#[test]
fn a_crate_is_not_let_go_before_the_floor_under_it() {
    let mut rig = rig();
    let floor = Mesh3d(rig.world().resource::<Assets<Mesh>>().reserve_handle());
    let cube = rig.add_mesh(Cuboid::default());
    let root = rig.spawn((
        ColliderConstructorHierarchy::new(HULL),
        children![floor.clone()],
    ));
    let load = rig.spawn((
        RigidBody::Dynamic,
        cube.clone(),
        at(0.0, 1.0, 0.0),
        ChildOf(root),
    ));
    let twin = rig.spawn((cube, HULL, at(9.0, 0.0, 0.0)));
    rig.wait_for_collider(twin);
    rig.step(10);
    assert_eq!(rig.position(load).y, 1.0);
    let mut meshes = rig.world_mut().resource_mut::<Assets<Mesh>>();
    meshes
        .insert(&floor, Cuboid::new(5.0, 1.0, 5.0).into())
        .unwrap();
    rig.wait_for_hierarchy();
    rig.run_for(1.0);
    assert_close(rig.position(load).y, 1.0, 2e-3);
}

#[test]
fn a_gltf_scene_is_solid_where_it_is_drawn_when_moved_scaled_and_mirrored() {
    let mut rig = rig();
    let place = at(100.0, 1.0, 0.0).with_scale(vec3(-2.0, 0.5, 1.0));
    let rules = ColliderConstructorHierarchy::new(TRIMESH).without_constructor_for_name("Gem*");
    spawn_scene(&mut rig, "playground.glb", (rules, place));
    rig.wait_for_hierarchy();
    // The lawn, the tower under its gem, the third stair and the middle of the ramp.
    for spot in [
        vec3(0.0, 0.0, 9.0),
        vec3(10.0, 6.0, -10.4),
        vec3(-7.0, 0.6, -1.4),
        vec3(7.5, 1.0, -1.0),
    ] {
        let spot = place * spot;
        assert_close(rig.height_at(spot.x, spot.z).unwrap(), spot.y, 1e-4);
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_body_waits_for_its_scene_and_a_missing_file_is_reported() {
    let mut rig = rig();
    let body = (
        Name::new("chunk"),
        RigidBody::Dynamic,
        ColliderConstructorHierarchy::new(HULL),
    );
    let body = spawn_scene(&mut rig, "absent.glb", body);
    rig.wait_until(|rig| !rig.world().resource::<Messages<PhysicsError>>().is_empty());
    rig.step(20);
    assert_complains(&mut rig, "scene failed to load");
    assert_eq!(rig.position(body), Vec3::ZERO);
    assert_eq!(rig.world().resource::<Readiness>().0, 0);
}

#[test]
fn a_reloaded_file_gives_new_colliders() {
    let folder = tempfile::tempdir().unwrap();
    let save = |height| {
        let mut model = level::glb::Model::default();
        let slab = level::solids::block([-1.0, 0.0, -1.0], [1.0, height, 1.0]);
        model.place(
            "Slab",
            Vec3::ZERO,
            &[(level::glb::Paint::matt("Grey", 0x808080), slab)],
        );
        std::fs::write(folder.path().join("slab.glb"), model.into_glb()).unwrap();
    };
    save(1.0);
    let mut rig = rig_on(folder.path().display(), |_| {});
    spawn_scene(
        &mut rig,
        "slab.glb",
        ColliderConstructorHierarchy::new(TRIMESH),
    );
    rig.wait_for_hierarchy();
    assert_close(rig.height_at(0.0, 0.0).unwrap(), 1.0, 1e-4);
    // Unless it watches files, Bevy reloads only those that it has handles to.
    let file: Handle<Gltf> = rig.world().resource::<AssetServer>().load("slab.glb");
    rig.wait_until(|rig| rig.world().resource::<Assets<Gltf>>().contains(&file));
    rig.step(10);
    save(3.0);
    rig.world().resource::<AssetServer>().reload("slab.glb");
    rig.wait_until(|rig| rig.height_at(0.0, 0.0).is_some_and(|height| height > 2.99));
    let colliders = rig
        .world_mut()
        .query::<&Collider>()
        .iter(rig.world())
        .count();
    assert_eq!((colliders, rig.errors()), (1, vec![]));
}

#[test]
fn a_mesh_of_several_materials_gets_one_hull() {
    const NAMES: [&str; 6] = ["One", "Two", "Three", "Four", "Five", "Six"];

    for materials in [6, 2] {
        let folder = tempfile::tempdir().unwrap();
        let faces = level::solids::block([-0.5; 3], [0.5; 3]);
        let parts = faces.chunks(6 / materials).zip(NAMES);
        let parts =
            parts.map(|(faces, name)| (level::glb::Paint::matt(name, 0x808080), faces.to_vec()));
        let mut model = level::glb::Model::default();
        model.place("Die", Vec3::ZERO, &Vec::from_iter(parts));
        std::fs::write(folder.path().join("die.glb"), model.into_glb()).unwrap();

        let mut rig = rig_on(folder.path().display(), |_| {});
        rig.floor();
        let body = (
            RigidBody::Dynamic,
            ColliderConstructorHierarchy::new(HULL),
            at(0.0, 1.0, 0.0),
        );
        let die = spawn_scene(&mut rig, "die.glb", body);
        rig.wait_for_hierarchy();
        rig.run_for(2.0);
        assert_close(rig.get::<ComputedMass>(die).value(), 1.0, 1e-4);
        assert_close(rig.position(die).y, 0.5, 0.002);
        assert_eq!(rig.errors(), []);
    }
}
