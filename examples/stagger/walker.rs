//! A character that walks in a circle, falls when it is knocked too far off its stride, and gets up.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_impetus::prelude::*;

const FILE: &str = "figure.glb";
const HEIGHT: f32 = 1.8;
const SPEED: f32 = 1.15;
const CIRCLE: f32 = 1.5;
/// It falls if its head is this far from where the animation has it, in metres.
const OFF_BALANCE: f32 = 0.5;
/// In seconds.
const FALLING_TIME: f32 = 0.15;
const LYING_TIME: f32 = 3.0;
const RISING_TIME: f32 = 1.2;

/// How much longer it lies where it was knocked down, in seconds.
#[derive(Component)]
struct Down(f32);

pub fn plugin(app: &mut App) {
    let each_step = (fall, get_up, walk).chain().before(PhysicsSystems::Prepare);
    app.add_systems(Startup, spawn)
        .add_systems(Update, switch_modes)
        .add_systems(FixedUpdate, each_step.run_if(physics_is_stepping));
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let walker = commands.spawn((
        Name::new("walker"),
        SkinnedRagdoll::new(BoneMode::Powered).with_mass(75.0),
        CharacterController::new(0.3, HEIGHT),
        // The capsule meets only scenery, so that what is thrown reaches the bones.
        CollisionLayers::new(0b100, 0b001),
        Transform::from_xyz(-CIRCLE, 0.5 * HEIGHT, 0.0),
        // The viewer would otherwise draw the capsule.
        (Mesh3d::default(), Visibility::default()),
    ));
    let model = (
        WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(FILE))),
        Transform::from_xyz(0.0, -0.5 * HEIGHT, 0.0),
        ChildOf(walker.id()),
    );
    commands.spawn(model).observe(play_walk);
}

fn play_walk(
    _: On<WorldInstanceReady>,
    player: Single<(Entity, &mut AnimationPlayer)>,
    (assets, mut graphs): (Res<AssetServer>, ResMut<Assets<AnimationGraph>>),
    mut commands: Commands,
) {
    let (entity, mut player) = player.into_inner();
    let clip = assets.load(GltfAssetLabel::Animation(0).from_asset(FILE));
    let (graph, walk) = AnimationGraph::from_clip(clip);
    player.play(walk).repeat();
    commands
        .entity(entity)
        .insert(AnimationGraphHandle(graphs.add(graph)));
}

fn walk(
    walker: Single<(&mut CharacterInput, &mut Transform, &SpawnedSkinnedRagdoll)>,
    time: Res<Time>,
) {
    let (mut input, mut transform, ragdoll) = walker.into_inner();
    let weight = ragdoll.root_part().weight;
    let outward = transform.translation.with_y(0.0) / CIRCLE;
    let heading = Vec3::Y.cross(outward) + 2.0 * outward * (1.0 - outward.length());
    let facing = Quat::from_rotation_y(ops::atan2(heading.x, heading.z));
    transform.rotation =
        (transform.rotation).rotate_towards(facing, 2.0 * weight * time.delta_secs());
    input.walk = transform.back() * SPEED * weight;
}

fn fall(
    walker: Single<(Entity, &mut SkinnedRagdoll, &SpawnedSkinnedRagdoll)>,
    positions: Query<&Position>,
    mut commands: Commands,
) -> Result {
    let (walker, mut settings, ragdoll) = walker.into_inner();
    let head = ragdoll.part("Head").ok_or("the figure has no head")?;
    let is_upright = head.mode == BoneMode::Powered && head.weight == 1.0;
    if is_upright && positions.get(head.body)?.distance(head.target.position) > OFF_BALANCE {
        (settings.mode, settings.blend_time) = (BoneMode::Limp, FALLING_TIME);
        commands.entity(walker).insert(Down(LYING_TIME));
    }
    Ok(())
}

/// While the figure is limp, the character stays with it. So it gets up where it lies.
fn get_up(
    walker: Single<(
        Entity,
        &mut SkinnedRagdoll,
        &SpawnedSkinnedRagdoll,
        &mut Transform,
    )>,
    (positions, mut downs): (Query<&Position>, Query<&mut Down>),
    time: Res<Time>,
    mut commands: Commands,
) -> Result {
    let (walker, mut settings, ragdoll, mut transform) = walker.into_inner();
    let hips = ragdoll.root_part();
    if hips.weight == 0.0 {
        transform.translation = positions.get(hips.body)?.with_y(transform.translation.y);
    }
    if let Ok(mut down) = downs.get_mut(walker) {
        down.0 -= time.delta_secs();
        if down.0 < 0.0 {
            (settings.mode, settings.blend_time) = (BoneMode::Powered, RISING_TIME);
            commands.entity(walker).remove::<Down>();
        }
    }
    Ok(())
}

fn switch_modes(
    keys: Res<ButtonInput<KeyCode>>,
    walker: Single<(Entity, &mut SkinnedRagdoll)>,
    mut commands: Commands,
) {
    let (walker, mut ragdoll) = walker.into_inner();
    for (key, mode, seconds) in [
        (KeyCode::Digit1, BoneMode::Animated, RISING_TIME),
        (KeyCode::Digit2, BoneMode::Powered, RISING_TIME),
        (KeyCode::Digit3, BoneMode::Limp, FALLING_TIME),
    ] {
        if keys.just_pressed(key) {
            (ragdoll.mode, ragdoll.blend_time) = (mode, seconds);
            commands.entity(walker).remove::<Down>();
        }
    }
    if keys.just_pressed(KeyCode::KeyA) {
        let arm = ragdoll.bone("LeftArm");
        arm.mode = arm.mode.xor(Some(BoneMode::Limp));
    }
}
