//! The keys, and a camera that follows the player.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::OrbitCamera;

use crate::game::{CROUCHING, JUMPING_SPEED, Player, RUNNING_SPEED, STANDING};

const CAMERA_DISTANCE: f32 = 9.0;
/// In radians per second.
const CAMERA_TURN: f32 = 2.2;

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, widen_lens).add_systems(
        RunFixedMainLoop,
        (
            (steer, crouch).in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            follow.after(RunFixedMainLoopSystems::AfterFixedMainLoop),
        ),
    );
}

fn widen_lens(camera: Single<(&mut OrbitCamera, &mut Projection)>) {
    let (mut camera, mut projection) = camera.into_inner();
    (camera.yaw, camera.pitch) = (0.0, 0.27);
    if let Projection::Perspective(lens) = &mut *projection {
        lens.fov = 0.85;
    }
}

fn axis<const N: usize>(
    keys: &ButtonInput<KeyCode>,
    less: [KeyCode; N],
    more: [KeyCode; N],
) -> f32 {
    f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less))
}

fn steer(
    mut input: Single<&mut CharacterInput, With<Player>>,
    mut camera: Single<&mut OrbitCamera>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    use KeyCode::*;
    camera.yaw += axis(&keys, [KeyE], [KeyQ]) * CAMERA_TURN * time.delta_secs();
    let across = axis(&keys, [KeyA, ArrowLeft], [KeyD, ArrowRight]);
    let back = axis(&keys, [KeyW, ArrowUp], [KeyS, ArrowDown]);
    let heading = Quat::from_rotation_y(camera.yaw) * vec3(across, 0.0, back).normalize_or_zero();
    input
        .walk
        .smooth_nudge(&(heading * RUNNING_SPEED), 14.0, time.delta_secs());
    if keys.just_pressed(Space) {
        input.jump = JUMPING_SPEED;
    }
}

/// Under a low roof, the player stays down until there is room.
fn crouch(
    player: Single<(Entity, &CharacterController), With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
) {
    let wanted = if keys.pressed(KeyCode::KeyC) {
        CROUCHING
    } else {
        STANDING
    };
    if *player.1 != wanted {
        commands.entity(player.0).insert(wanted);
    }
}

/// Keeps the camera on the near side of whatever is behind the player.
fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut OrbitCamera>,
    space: SpatialQuery,
    (parents, bodies): (Query<&ChildOf>, Query<&RigidBody>),
    time: Res<Time>,
) {
    camera.focus = player.translation + Vec3::Y * 0.8;
    let back = Quat::from_euler(EulerRot::YXZ, camera.yaw, -camera.pitch, 0.0) * Dir3::Z;
    let is_scenery = |collider| {
        let lineage = parents.iter_ancestors(collider).chain([collider]);
        bodies
            .iter_many(lineage)
            .all(|&kind| kind == RigidBody::Static)
    };
    let hit = space.cast_shape_predicate(
        &Collider::sphere(0.25),
        camera.focus,
        Quat::IDENTITY,
        back,
        &ShapeCastConfig::from_max_distance(CAMERA_DISTANCE).ignoring_origin_penetration(),
        &SpatialQueryFilter::DEFAULT,
        &is_scenery,
    );
    let room = hit.map_or(CAMERA_DISTANCE, |hit| hit.distance.max(0.1));
    camera.distance = camera.distance.min(room);
    camera.distance.smooth_nudge(&room, 3.0, time.delta_secs());
}
