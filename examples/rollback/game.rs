//! What both peers simulate: two balls that roll and shoot, a pile, and a wrecking ball.

use bevy::prelude::*;
use bevy_ggrs::RollbackFrameCount;
use bevy_ggrs::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;
use serde::{Deserialize, Serialize};

pub type Config = GgrsConfig<Buttons>;

pub const PLAYERS: usize = 2;
const COLORS: [[u8; 3]; PLAYERS] = [[0xe0, 0x30, 0x30], [0x20, 0x60, 0xf0]];
/// In frames.
const RELOAD_TIME: i32 = 15;
const SHOT_LIFE: i32 = 90;
/// Above those of the arena.
const FIRST_SHOT_ID: u64 = 1000;

/// All that is sent to the other peer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buttons {
    /// Along X and Z: -1, 0 or 1.
    pub roll: [i8; 2],
    pub fire: bool,
}

#[derive(Component, Clone, Copy)]
#[require(Rollback)]
struct Player {
    handle: usize,
    loaded_at: i32,
}

#[derive(Component, Clone, Copy)]
#[require(Rollback)]
pub struct Shot {
    expires_at: i32,
}

pub fn plugin(app: &mut App) {
    let play = (roll, fire, expire).chain();
    app.add_plugins((GgrsPlugin::<Config>::default(), PhysicsRollbackPlugin))
        .rollback_component_with_copy::<Player>()
        .rollback_component_with_copy::<Shot>()
        .add_systems(Startup, build_arena)
        .add_systems(GgrsSchedule, play.before(PhysicsSystems::Prepare));
}

/// Only what has components of the game's own needs `Rollback`: physics restores the rest.
fn build_arena(mut commands: Commands) {
    let mut ids = (0..).map(PhysicsId);
    let mut spawn = |kind: RigidBody, shape: Collider, place: Vec3| {
        let mut body = commands.spawn((kind, shape, Transform::from_translation(place)));
        body.insert(ids.next().expect("they never end")).id()
    };
    let (fixed, loose) = (RigidBody::Static, RigidBody::Dynamic);
    let floor = spawn(fixed, Collider::cuboid(17.0, 1.0, 17.0), Vec3::Y * -0.5);
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let size = Vec3::ONE + 16.0 * side.zyx().abs();
        spawn(
            fixed,
            Cuboid::from_size(size).into(),
            9.0 * side + Vec3::Y * 0.25,
        );
    }
    for (row, column) in (0..6).flat_map(|row| (row..6).map(move |it| (row as f32, it as f32))) {
        let place = 0.8 * vec3(0.0, row + 0.5, column - 0.5 * row - 2.5);
        spawn(loose, Collider::cuboid(0.8, 0.8, 0.8), place);
    }
    let players = [-6.0, 6.0].map(|x| spawn(loose, Collider::sphere(0.5), vec3(x, 0.5, 0.0)));

    let top = vec3(0.0, 6.0, -4.0);
    let along = |links: f32| top + Vec3::X * 0.8 * links;
    let link = Collider::cuboid(0.7, 0.15, 0.15);
    let links = [0.5, 1.5, 2.5, 3.5, 4.5].map(|it| spawn(loose, link.clone(), along(it)));
    let weight = spawn(loose, Collider::sphere(0.6), along(5.8));
    let chain = [&[floor][..], &links, &[weight]].concat();
    for (index, ends) in chain.windows(2).enumerate() {
        commands.spawn(SphericalJoint::new(ends[0], ends[1]).with_anchor(along(index as f32)));
    }

    for (handle, body) in players.into_iter().enumerate() {
        let loaded_at = 0;
        let player = (Player { handle, loaded_at }, BodyColor(COLORS[handle]));
        commands
            .entity(body)
            .insert((player, Mass(2.0), LinearDamping(1.0)));
    }
}

fn roll(inputs: Res<PlayerInputs<Config>>, mut players: Query<(&Player, Forces)>) {
    for (player, mut body) in &mut players {
        let [x, z] = inputs[player.handle].0.roll.map(f32::from);
        body.apply_force(25.0 * vec3(x, 0.0, z).clamp_length_max(1.0));
    }
}

fn fire(
    inputs: Res<PlayerInputs<Config>>,
    frame: Res<RollbackFrameCount>,
    mut players: Query<(&mut Player, &Position, &BodyColor)>,
    mut commands: Commands,
) {
    for (mut player, position, &color) in &mut players {
        if !inputs[player.handle].0.fire || frame.0 < player.loaded_at {
            continue;
        }
        player.loaded_at = frame.0 + RELOAD_TIME;
        let aim = (Vec3::Y * 1.5 - position.0).normalize_or(Vec3::Y);
        // The query's order may differ between the peers, but this number does not.
        let id = FIRST_SHOT_ID + (frame.0 as usize * PLAYERS + player.handle) as u64;
        let expires_at = frame.0 + SHOT_LIFE;
        commands.spawn((
            (Shot { expires_at }, PhysicsId(id), color),
            (RigidBody::Dynamic, Collider::sphere(0.2), Mass(0.3)),
            Transform::from_translation(position.0 + 0.8 * aim),
            LinearVelocity(25.0 * aim),
        ));
    }
}

fn expire(frame: Res<RollbackFrameCount>, shots: Query<(Entity, &Shot)>, mut commands: Commands) {
    for (entity, _) in shots.iter().filter(|(_, shot)| shot.expires_at <= frame.0) {
        commands.entity(entity).despawn();
    }
}
