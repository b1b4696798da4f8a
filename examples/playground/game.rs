//! The level, the player and the rules. None of it needs a window.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_impetus::prelude::*;

pub const RUNNING_SPEED: f32 = 5.0;
/// With the player's gravity, enough for 1.15 m.
pub const JUMPING_SPEED: f32 = 6.7;
pub const START: Vec3 = vec3(0.0, 0.95, 9.0);

pub const STANDING: CharacterController = CharacterController::new(0.35, 1.7);
pub const CROUCHING: CharacterController = CharacterController::new(0.35, 1.1);
/// Away from the bumper, and up, in metres per second.
const BUMP: [f32; 2] = [8.0, 6.0];
const LIFT_TRAVEL: f32 = 3.95;
/// In seconds, with a rest at each end.
const LIFT_PERIOD: f32 = 10.0;
/// What falls below this height has left the island.
const ABYSS: f32 = -20.0;

#[derive(Component)]
pub struct Player;

#[derive(Component)]
pub struct Gem;

#[derive(Component)]
pub struct Crate;

#[derive(Component)]
pub struct Lift {
    bottom: f32,
}

#[derive(Resource, Default)]
pub struct Score {
    pub found: usize,
    pub total: usize,
    /// How long the hunt has taken.
    pub seconds: f32,
}

impl Score {
    pub fn is_complete(&self) -> bool {
        self.total > 0 && self.found == self.total
    }
}

pub fn plugin(app: &mut App) {
    let rules = (move_lifts, catch_falls, keep_time)
        .run_if(physics_is_stepping)
        .before(PhysicsSystems::Prepare);
    app.init_resource::<Score>()
        .add_systems(Startup, (load_level, spawn_people))
        .add_systems(FixedUpdate, rules);
}

fn load_level(mut commands: Commands, assets: Res<AssetServer>) {
    let colliders = ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
        .with_constructor_for_name("Crate*", ColliderConstructor::ConvexHullFromMesh)
        .with_constructor_for_name("Lift", ColliderConstructor::ConvexHullFromMesh)
        .with_constructor_for_name("Seesaw", ColliderConstructor::ConvexHullFromMesh)
        .with_constructor_for_name("Conveyor", ColliderConstructor::ConvexHullFromMesh)
        // A gem gets a roomier shape than its own.
        .without_constructor_for_name("Gem*")
        .without_constructor_for_name("Foliage*");
    let scene = assets.load(GltfAssetLabel::Scene(0).from_asset("playground.glb"));
    commands
        .spawn((Name::new("level"), WorldAssetRoot(scene), colliders))
        .observe(bring_to_life);
}

/// Gives the level's nodes their parts to play.
fn bring_to_life(
    level: On<WorldInstanceReady>,
    children: Query<&Children>,
    nodes: Query<(Entity, &Name, &Transform)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    *score = Score::default();
    for (entity, name, transform) in nodes.iter_many(children.iter_descendants(level.entity)) {
        let mut node = commands.entity(entity);
        match name.split(' ').next() {
            Some("Crate") => _ = node.insert((Crate, RigidBody::Dynamic, Mass(25.0))),
            Some("Turntable") => {
                _ = node.insert((RigidBody::Kinematic, AngularVelocity(Vec3::Y * 0.6)))
            }
            Some("Lift") => {
                let bottom = transform.translation.y;
                node.insert((RigidBody::Kinematic, Lift { bottom }));
            }
            Some("Seesaw") => {
                node.insert((RigidBody::Dynamic, Mass(40.0)));
                let pivot = commands
                    .spawn((RigidBody::Static, *transform, ChildOf(level.entity)))
                    .id();
                commands.spawn((RevoluteJoint::new(pivot, entity), ChildOf(entity)));
            }
            Some("Conveyor") => {
                _ = node.insert((RigidBody::Static, ContactHook::conveyor(Vec3::X * 2.5)))
            }
            Some("Bumper") => {
                _ = node
                    .insert((RigidBody::Static, CollisionEventsEnabled))
                    .observe(bump)
            }
            Some("Gem") => {
                let spin = (RigidBody::Kinematic, AngularVelocity(Vec3::Y * 2.0));
                node.insert((Gem, spin, Collider::sphere(0.45), Sensor))
                    .observe(pick_up);
                score.total += 1;
            }
            _ => {}
        }
    }
}

/// They wait in place until the level is there.
fn spawn_people(mut commands: Commands) {
    commands.spawn((
        Name::new("player"),
        Player,
        STANDING,
        GravityScale(2.0),
        Transform::from_translation(START),
    ));
    let place = Transform::from_xyz(1.5, 0.3, 3.0).looking_to(Dir3::Z, Dir3::Y);
    Ragdoll::new(1.75, 40.0)
        .with_linear_velocity(Vec3::NEG_X)
        .spawn(
            &mut commands,
            (Name::new("ragdoll"), place, Visibility::default()),
        );
}

fn pick_up(
    touch: On<CollisionStart>,
    players: Query<&Player>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    if players.contains(touch.collider2) {
        commands.entity(touch.entity).despawn();
        score.found += 1;
    }
}

fn bump(touch: On<CollisionStart>, mut bodies: Query<(Forces, &ComputedMass)>) {
    if let Some((mut body, mass)) = touch.body2.and_then(|it| bodies.get_mut(it).ok()) {
        body.apply_linear_impulse((touch.normal * BUMP[0] + Vec3::Y * BUMP[1]) * mass.value());
    }
}

fn move_lifts(mut lifts: Query<(&Lift, &mut Transform)>, mut clock: Local<f32>, time: Res<Time>) {
    for (lift, mut transform) in &mut lifts {
        *clock = (*clock + time.delta_secs()) % LIFT_PERIOD;
        let wave = 0.5 - 0.65 * ops::cos(TAU * *clock / LIFT_PERIOD);
        transform.translation.y = lift.bottom + LIFT_TRAVEL * SmoothStepCurve.sample_clamped(wave);
    }
}

/// Puts the player and the crates back, since the game cannot be won without them.
fn catch_falls(
    mut players: Query<(&mut Position, &mut CharacterState)>,
    mut crates: Query<(&mut Position, &mut LinearVelocity), (With<Crate>, Without<CharacterState>)>,
) {
    for (mut position, mut state) in &mut players {
        if position.y < ABYSS {
            (position.0, state.velocity) = (START, Vec3::ZERO);
        }
    }
    for (mut position, mut velocity) in &mut crates {
        if position.y < ABYSS {
            (position.0, velocity.0) = (vec3(4.0, 8.0, 4.0), Vec3::ZERO);
        }
    }
}

fn keep_time(mut score: ResMut<Score>, time: Res<Time>) {
    if score.total > 0 && !score.is_complete() {
        score.seconds += time.delta_secs();
    }
}
