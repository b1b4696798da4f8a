//! All that a game needs: one plugin, and a body and a collider beside each mesh.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default()))
        // The debugger, which a game can do without.
        .add_plugins(PhysicsInspectorPlugin)
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let floor = Cylinder::new(4.0, 0.2);
    commands.spawn((
        RigidBody::Static,
        Collider::from(floor),
        Mesh3d(meshes.add(floor)),
        MeshMaterial3d(materials.add(Color::WHITE)),
    ));
    commands.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 1.0, 1.0),
        AngularVelocity(vec3(2.0, 3.0, 1.0)),
        Transform::from_xyz(0.0, 4.0, 0.0),
        Mesh3d(meshes.add(Cuboid::new(1.0, 1.0, 1.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.4, 0.3))),
    ));

    let sun = DirectionalLight {
        illuminance: 3000.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((
        sun,
        Transform::from_xyz(4.0, 8.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(-3.0, 4.5, 9.0).looking_at(Vec3::Y, Vec3::Y),
    ));
}
