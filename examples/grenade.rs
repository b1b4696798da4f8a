//! A grenade's arc, bounces and all, drawn before it is thrown.
//!
//! Aim with the arrow keys, and throw with Space. Drag with the right button to orbit.

use bevy::color::palettes::css::{GOLD, ORANGE_RED};
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;
use bevy_impetus::viewer::{ViewerPlugin, render_plugin};

const HAND: Vec3 = vec3(-7.0, 1.6, 2.0);
const THROW_SPEED: f32 = 11.0;
/// How far ahead the arc is drawn.
const STEPS: usize = 192;
/// A change of velocity in one step, in metres per second, that is marked as a bounce.
const BOUNCE: f32 = 1.0;

/// The grenade that has not been thrown yet.
#[derive(Component)]
struct Held;

/// The velocity of the throw.
#[derive(Resource)]
struct Aim(Vec3);

fn main() -> Result<AppExit> {
    let aim = Aim(vec3(0.85, 0.3, -0.43).normalize() * THROW_SPEED);
    Ok(App::new()
        .add_plugins(DefaultPlugins.set(render_plugin()?))
        .add_plugins((PhysicsPlugins::default(), ViewerPlugin))
        .insert_resource(aim)
        .add_systems(Startup, (build_yard, take_grenade))
        .add_systems(Update, (turn, draw_arc, throw).chain())
        .add_systems(FixedUpdate, take_grenade.run_if(hand_is_clear))
        .run())
}

fn draw_arc(
    physics: Res<PhysicsWorld>,
    aim: Res<Aim>,
    grenade: Single<Entity, With<Held>>,
    mut gizmos: Gizmos,
) -> Result {
    let throw = [
        BodyEdit::Kind(RigidBody::Dynamic),
        BodyEdit::LinearVelocity(aim.0),
    ];
    let prediction = physics.predict(STEPS, throw.map(|edit| (*grenade, edit)))?;
    let path = Vec::from_iter(prediction.path(*grenade));
    gizmos.linestrip(path.iter().map(|motion| motion.position), GOLD);
    for [before, after] in path.array_windows() {
        if before.linear_velocity.distance(after.linear_velocity) > BOUNCE {
            gizmos.sphere(after.position, 0.15, ORANGE_RED);
        }
    }
    Ok(())
}

/// Makes the edits that the arc was predicted with.
fn throw(
    keys: Res<ButtonInput<KeyCode>>,
    aim: Res<Aim>,
    grenade: Single<Entity, With<Held>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Space) {
        let flight = (RigidBody::Dynamic, LinearVelocity(aim.0));
        commands.entity(*grenade).remove::<Held>().insert(flight);
    }
}

fn turn(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut aim: ResMut<Aim>) {
    let angle = |more, less| {
        let way = f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
        way * 0.5 * time.delta_secs()
    };
    let right = aim.0.cross(Vec3::Y).normalize_or(Vec3::X);
    let pitch = Quat::from_axis_angle(right, angle(KeyCode::ArrowUp, KeyCode::ArrowDown));
    let yaw = Quat::from_rotation_y(angle(KeyCode::ArrowLeft, KeyCode::ArrowRight));
    aim.0 = yaw * pitch * aim.0;
}

fn hand_is_clear(bodies: Query<&Transform, With<RigidBody>>) -> bool {
    bodies.iter().all(|it| it.translation.distance(HAND) > 0.5)
}

fn take_grenade(mut commands: Commands) {
    commands.spawn((
        Held,
        RigidBody::Kinematic,
        Collider::sphere(0.15),
        Mass(0.6),
        Restitution::new(0.6).with_combine_rule(CoefficientCombine::Max),
        RollingResistance(0.1),
        Transform::from_translation(HAND),
        BodyColor(ORANGE_RED.to_u8_array_no_alpha()),
    ));
}

fn build_yard(mut commands: Commands) {
    for (size, position) in [
        (vec3(18.0, 0.4, 12.0), vec3(0.0, -0.2, 0.0)),
        (vec3(18.0, 3.0, 0.4), vec3(0.0, 1.5, -3.0)),
        (vec3(0.4, 3.0, 9.0), vec3(8.8, 1.5, 1.5)),
    ] {
        commands.spawn((
            RigidBody::Static,
            Collider::from(Cuboid::from_size(size)),
            Transform::from_translation(position),
        ));
    }
    for row in 0..3 {
        for place in 0..3 - row {
            let (y, z) = (
                0.4 + 0.8 * row as f32,
                0.9 * (place as f32 + 0.5 * row as f32),
            );
            commands.spawn((
                RigidBody::Dynamic,
                Collider::cuboid(0.8, 0.8, 0.8),
                Transform::from_xyz(6.0, y, z),
            ));
        }
    }
}
