//! Throws balls at the pointer and crates at the figure, and tells which bone they hit.

use bevy::prelude::*;
use bevy_impetus::debug::PhysicsInspector;
use bevy_impetus::prelude::*;

/// In metres per second.
const THROW_SPEED: f32 = 14.0;
/// In seconds.
const LIFETIME: f32 = 6.0;

#[derive(Resource, Default)]
pub struct LastHit(pub String);

/// How much longer it stays, in seconds.
#[derive(Component)]
struct Thrown(f32);

pub fn plugin(app: &mut App) {
    app.init_resource::<LastHit>()
        .add_observer(note_hit)
        .add_systems(Update, (throw_ball, throw_crate))
        .add_systems(FixedUpdate, tidy.run_if(physics_is_stepping));
}

fn throw_ball(
    (buttons, inspector): (Res<ButtonInput<MouseButton>>, Res<PhysicsInspector>),
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    walker: Single<&Transform, With<SkinnedRagdoll>>,
    mut commands: Commands,
) -> Result {
    // With the debugger open, a click selects a body.
    let clicked = buttons.just_pressed(MouseButton::Left) && !inspector.open;
    if let Some(pixel) = window.cursor_position().filter(|_| clicked) {
        let ray = camera.0.viewport_to_world(camera.1, pixel)?;
        let goal = ray.get_point(ray.origin.distance(walker.translation));
        commands.spawn((
            flight(ray.get_point(1.0), goal, Vec3::ZERO),
            Collider::sphere(0.13),
            Mass(5.0),
        ));
    }
    Ok(())
}

fn throw_crate(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<&GlobalTransform, With<Camera>>,
    walker: Single<(&SpawnedSkinnedRagdoll, &CharacterInput)>,
    mut commands: Commands,
) {
    if let Some(chest) = walker
        .0
        .part("Spine2")
        .filter(|_| keys.just_pressed(KeyCode::Space))
    {
        let hand = camera.transform_point(vec3(0.6, -0.5, -1.0));
        let flight = flight(hand, chest.target.position, walker.1.walk);
        commands.spawn((flight, Collider::cuboid(0.45, 0.45, 0.45), Mass(20.0)));
    }
}

/// A body on an arc to a goal that moves at this velocity.
fn flight(from: Vec3, goal: Vec3, velocity: Vec3) -> impl Bundle {
    let time = (from.distance(goal) / THROW_SPEED).max(0.05);
    (
        Thrown(LIFETIME),
        RigidBody::Dynamic,
        CollisionEventsEnabled,
        CollisionLayers::new(0b010, 0b011),
        LinearVelocity((goal - from) / time + velocity - 0.5 * time * Gravity::default().0),
        Transform::from_translation(from),
    )
}

fn note_hit(hit: On<CollisionStart>, bones: Query<&RagdollBone>, mut last: ResMut<LastHit>) {
    if let Ok(bone) = bones.get(hit.collider2) {
        last.0 = format!("Last hit: {}", bone.name);
    }
}

fn tidy(mut things: Query<(Entity, &mut Thrown)>, time: Res<Time>, mut commands: Commands) {
    for (entity, mut thrown) in &mut things {
        thrown.0 -= time.delta_secs();
        if thrown.0 < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
