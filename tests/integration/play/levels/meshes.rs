use bevy::asset::RenderAssetUsages;
use bevy::ecs::entity_disabling::Disabled;
use bevy::mesh::{Indices, PrimitiveTopology};

use bevy_impetus::ColliderShape;

use super::*;

fn mesh_of(topology: PrimitiveTopology, positions: &[Vec3]) -> Mesh {
    let mesh = Mesh::new(topology, RenderAssetUsages::default());
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions.to_vec())
}

fn replace(rig: &mut Rig, handle: &Mesh3d, mesh: impl Into<Mesh>) {
    let mut meshes = rig.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.insert(handle, mesh.into()).unwrap();
}

#[test]
fn a_ring_has_a_hole_as_a_mesh_and_none_as_a_hull() {
    let mut rig = rig();
    let ring = rig.add_mesh(Torus::new(1.0, 2.0));
    for (constructor, x, middle) in [(TRIMESH, 0.0, false), (HULL, 10.0, true)] {
        let entity = rig.spawn((ring.clone(), constructor, at(x, 0.0, 0.0)));
        rig.wait_for_collider(entity);
        assert_close(rig.height_at(x + 1.5, 0.0).unwrap(), 0.5, 1e-3);
        assert_eq!(rig.height_at(x, 0.0).is_some(), middle);
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn lists_and_strips_with_and_without_indices_give_the_same_square() {
    use PrimitiveTopology::*;
    let [a, b, c, d] = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::X + Vec3::Z];
    let meshes = [
        mesh_of(TriangleList, &[a, b, c, c, b, d]),
        mesh_of(TriangleList, &[a, b, c, d])
            .with_inserted_indices(Indices::U32(vec![0, 1, 2, 2, 1, 3])),
        mesh_of(TriangleStrip, &[a, b, c, d]),
        mesh_of(TriangleStrip, &[a, b, c, d]).with_inserted_indices(Indices::U16(vec![
            0,
            1,
            2,
            u16::MAX,
            2,
            1,
            3,
        ])),
    ];
    for mesh in meshes {
        let collider = Collider::trimesh_from_mesh(&mesh).unwrap();
        let ColliderShape::TriangleMesh {
            vertices,
            triangles,
        } = collider.shape()
        else {
            panic!("it is {collider:?}");
        };
        let corners = triangles
            .iter()
            .map(|it| it.map(|index| vertices[index as usize]));
        assert_eq!(Vec::from_iter(corners), [[a, b, c], [c, b, d]]);
        assert!(Collider::convex_hull_from_mesh(&mesh).is_none());
    }
}

#[test]
fn a_body_waits_for_its_mesh_and_then_has_its_mass() {
    let mut rig = rig();
    let mesh = Mesh3d(rig.world().resource::<Assets<Mesh>>().reserve_handle());
    let body = rig.spawn((RigidBody::Dynamic, at(0.0, 5.0, 0.0)));
    let child = rig.spawn((mesh.clone(), HULL, ChildOf(body)));
    rig.step(30);
    assert_eq!(rig.position(body).y, 5.0);
    replace(&mut rig, &mesh, Cuboid::new(1.0, 2.0, 3.0));
    rig.wait_for_collider(child);
    assert_close(rig.get::<ComputedMass>(body).value(), 6.0, 1e-4);
    assert_close(rig.velocity(body).y, -G * DT, 1e-5);
}

#[test]
fn the_collider_follows_the_asset_and_the_handle_and_is_never_missing() {
    let mut rig = rig();
    let mesh = rig.add_mesh(Cuboid::from_length(2.0));
    let users = [0.0, 20.0].map(|x| rig.spawn((mesh.clone(), TRIMESH, at(x, 0.0, 0.0))));
    rig.wait_for_collider(users[0]);
    let wait_for = |rig: &mut Rig, x, height: f32| {
        rig.wait_until(|rig| (rig.height_at(x, 0.0).unwrap() - height).abs() < 1e-4);
    };
    replace(&mut rig, &mesh, Cuboid::from_length(4.0));
    wait_for(&mut rig, 0.0, 2.0);
    wait_for(&mut rig, 20.0, 2.0);
    let other = rig.add_mesh(Cuboid::from_length(6.0));
    rig.insert(users[0], other);
    wait_for(&mut rig, 0.0, 3.0);

    rig.insert(users[1], Disabled);
    replace(&mut rig, &mesh, Cuboid::from_length(8.0));
    rig.step(5);
    rig.entity(users[1]).remove::<Disabled>();
    rig.step(1);
    wait_for(&mut rig, 20.0, 4.0);
    rig.entity(users[1]).remove::<ColliderConstructor>();
    rig.step(1);
    assert_eq!(rig.height_at(20.0, 0.0), None);
}

#[test]
fn a_mesh_that_changes_in_every_frame_still_gets_colliders() {
    let mut rig = rig();
    let mesh = rig.add_mesh(Sphere::new(1.0));
    rig.spawn((mesh.clone(), TRIMESH));
    rig.wait_until(|rig| {
        replace(rig, &mesh, Sphere::new(3.0));
        rig.height_at(0.0, 0.0).is_some_and(|height| height > 2.9)
    });
}

#[test]
fn a_mirrored_and_stretched_mesh_or_hull_lies_where_it_is_drawn() {
    for constructor in [TRIMESH, HULL] {
        let mut rig = rig();
        let cube = rig.add_mesh(Cuboid::default());
        let root = rig.spawn(Transform::from_scale(vec3(-2.0, 1.0, 1.0)));
        let body = rig.spawn((RigidBody::Kinematic, ChildOf(root)));
        let child = rig.spawn((cube, constructor, at(3.0, 0.0, 0.0), ChildOf(body)));
        rig.wait_for_collider(child);
        let hit = ask(&mut rig, |space| {
            space.cast_ray(Vec3::ZERO, Dir3::NEG_X, 9.0, true, ALL)
        })
        .unwrap();
        assert_close(hit.distance, 5.0, 1e-4);
        assert_near(hit.normal, Vec3::X, 1e-4);
        assert_close(rig.get::<ComputedMass>(body).value(), 2.0, 1e-4);
    }
}

#[test]
fn the_hull_of_a_flat_mesh_is_its_surface() {
    let corners = [Vec3::NEG_X, Vec3::Z, vec3(1.0, 0.0, -1.0)];
    let triangle = mesh_of(PrimitiveTopology::TriangleList, &corners);
    for mesh in [Plane3d::default().into(), triangle] {
        let mut rig = rig();
        let mesh = rig.add_mesh(mesh);
        let place = Transform::from_xyz(0.0, 2.0, 0.0);
        let floor = rig.spawn((RigidBody::Static, mesh, HULL, place));
        rig.wait_for_collider(floor);
        rig.step(2);
        assert_eq!(rig.errors(), []);
        assert_close(rig.height_at(0.1, 0.2).unwrap(), 2.0, 1e-4);
        assert_eq!(rig.height_at(1.5, 0.0), None);
    }
}

#[test]
fn a_bad_mesh_is_reported_once_by_name_and_recovers() {
    use PrimitiveTopology::*;
    let corners = [Vec3::ZERO, Vec3::Z, Vec3::X];
    let mut extracted = mesh_of(TriangleList, &corners);
    extracted.take_gpu_data().unwrap();
    let cases = [
        (mesh_of(TriangleList, &[]), TRIMESH, "at least one triangle"),
        (
            mesh_of(TriangleList, &corners).with_inserted_indices(Indices::U16(vec![0, 1, 9])),
            TRIMESH,
            "vertex 9",
        ),
        (
            mesh_of(TriangleList, &[Vec3::NAN; 3]),
            TRIMESH,
            "not finite",
        ),
        (mesh_of(LineStrip, &corners), TRIMESH, "lines or points"),
        (Mesh::new(TriangleList, default()), HULL, "no positions"),
        (mesh_of(TriangleList, &[Vec3::X; 6]), HULL, "no volume"),
        (extracted, TRIMESH, "MAIN_WORLD"),
    ];
    for (mesh, constructor, complaint) in cases {
        let mut rig = rig();
        let mesh = rig.add_mesh(mesh);
        let entity = rig.spawn((
            Name::new("chunk"),
            RigidBody::Dynamic,
            mesh.clone(),
            constructor,
        ));
        rig.wait_for_collider(entity);
        rig.step(10);
        assert_complains(&mut rig, complaint);
        assert_eq!(rig.get::<Transform>(entity).translation, Vec3::ZERO);
        replace(&mut rig, &mesh, Cuboid::default());
        rig.wait_until(|rig| rig.height_at(0.0, 0.0).is_some());
    }
}

#[test]
fn a_missing_mesh_or_file_is_reported() {
    let mut rig = rig();
    let bare = rig.spawn((Name::new("chunk"), TRIMESH));
    rig.wait_for_collider(bare);
    assert_complains(&mut rig, "no `Mesh3d`");
    let mesh = rig
        .world()
        .resource::<AssetServer>()
        .load("absent.glb#Mesh0/Primitive0");
    let lost = rig.spawn((Name::new("chunk"), TRIMESH, Mesh3d(mesh)));
    rig.wait_for_collider(lost);
    assert_complains(&mut rig, "failed to load");
}

#[track_caller]
pub fn assert_complains(rig: &mut Rig, about: &str) {
    let errors: Vec<_> = rig.errors().iter().map(ToString::to_string).collect();
    assert!(
        matches!(&errors[..], [it] if it.contains("chunk") && it.contains(about)),
        "{errors:?}"
    );
}

#[test]
fn despawning_at_any_moment_leaves_nothing() {
    let mut rig = rig();
    for frames in 0..4 {
        let mesh = rig.add_mesh(Sphere::new(1.0));
        let root = rig.spawn((
            RigidBody::Dynamic,
            ColliderConstructorHierarchy::new(HULL),
            children![mesh],
        ));
        rig.step(frames);
        rig.entity(root).despawn();
        rig.step(3);
        assert_eq!(rig.height_at(0.0, 0.0), None);
        assert_eq!((rig.physics().validate(), rig.errors()), (Ok(()), vec![]));
    }
}

#[test]
fn a_constructed_ring_drops_over_a_mesh_post() {
    for constructor in [TRIMESH, ColliderConstructor::ConvexDecompositionFromMesh] {
        let mut rig = rig();
        rig.floor();
        rig.spawn(box_mesh(vec3(0.5, 4.0, 0.5)));
        let mesh = rig.add_mesh(
            Torus::new(1.0, 2.0)
                .mesh()
                .major_resolution(12)
                .minor_resolution(4),
        );
        let ring = rig.spawn((RigidBody::Dynamic, mesh, constructor, at(0.0, 3.0, 0.0)));
        rig.wait_for_collider(ring);
        rig.run_for(2.0);
        assert_close(rig.position(ring).y, 0.5, 0.01);
    }
}
