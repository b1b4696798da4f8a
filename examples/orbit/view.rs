//! The camera that the origin follows, the sky, and the engine's flame.

use std::f32::consts::PI;

use bevy::light::{NotShadowCaster, Skybox};
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::OrbitCamera;

use crate::mission::{Craft, Pilot, height_of, up_at};

const DAY: Color = Color::srgb(0.6, 0.76, 0.95);
/// The sky fades to black over about this height, in metres.
const SKY_HEIGHT: f32 = 20e3;

#[derive(Component)]
struct Flame;

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, set_up)
        .add_systems(
            RunFixedMainLoop,
            follow.after(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .add_systems(Update, (tint_sky, burn))
        .add_observer(give_flame);
}

/// The viewer's sky and haze are those of a flat world.
fn set_up(
    mut commands: Commands,
    mut camera: Single<(Entity, &mut OrbitCamera)>,
    mut sun: Single<&mut Transform, With<DirectionalLight>>,
    mut origin: ResMut<PhysicsOrigin>,
) {
    origin.follow(camera.0);
    (camera.1.yaw, camera.1.pitch, camera.1.distance) = (2.4, 0.22, 22.0);
    commands.entity(camera.0).remove::<(Skybox, DistanceFog)>();
    sun.look_to(vec3(0.1, -0.8, -0.6), Vec3::Y);
}

/// The pilot's `Transform` is interpolated, and relative to the origin, as the focus is.
fn follow(
    pilot: Single<(&Transform, &ExactPosition), With<Pilot>>,
    camera: Single<(&mut OrbitCamera, &mut EnvironmentMapLight)>,
) {
    let ((drawn, place), (mut camera, mut skylight)) = (*pilot, camera.into_inner());
    camera.focus = drawn.translation;
    camera.horizon = Quat::from_rotation_arc(Vec3::Y, up_at(place.0));
    skylight.rotation = camera.horizon;
}

fn tint_sky(
    camera: Single<&Transform, With<OrbitCamera>>,
    physics: Res<PhysicsWorld>,
    mut sky: ResMut<ClearColor>,
) {
    let height = height_of(physics.origin() + camera.translation.as_dvec3()).max(0.0) as f32;
    sky.0 = DAY.mix(&Color::BLACK, 1.0 - ops::exp(-height / SKY_HEIGHT));
}

fn give_flame(
    craft: On<Add, Craft>,
    mut commands: Commands,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let glow = StandardMaterial {
        unlit: true,
        ..Color::srgba(1.0, 0.7, 0.25, 0.75).into()
    };
    commands.entity(craft.entity).with_child((
        (Flame, NotShadowCaster),
        Mesh3d(meshes.add(Mesh::from(Cone::new(0.6, 1.0)).translated_by(0.5 * Vec3::Y))),
        MeshMaterial3d(materials.add(glow)),
        Transform::from_xyz(0.0, -0.85, 0.0).with_rotation(Quat::from_rotation_x(PI)),
    ));
}

fn burn(craft: Single<&Craft>, mut flame: Single<&mut Transform, With<Flame>>) {
    flame.scale.y = 0.001 + 7.0 * craft.throttle;
}
