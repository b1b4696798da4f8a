//! The keys, a camera that follows, and the dashboard.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::OrbitCamera;

use crate::craft::{Player, Start};

const HELP: &str =
    "WASD drive  ·  Shift handbrake\nB car or boat  ·  R start again  ·  F1 debugger";
/// How fast the camera swings round behind, per second.
const CAMERA_RATE: f32 = 3.0;

pub fn plugin(app: &mut App) {
    let before = (
        change_craft.run_if(input_just_pressed(KeyCode::KeyB)),
        start_again.run_if(input_just_pressed(KeyCode::KeyR)),
        drive,
    );
    app.add_systems(PostStartup, place_camera)
        .add_systems(
            RunFixedMainLoop,
            (
                before
                    .chain()
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                follow.after(RunFixedMainLoopSystems::AfterFixedMainLoop),
            ),
        )
        .add_systems(EguiPrimaryContextPass, show_dashboard);
}

/// The viewer's haze would hide the course.
fn place_camera(mut commands: Commands, mut camera: Single<(Entity, &mut OrbitCamera)>) {
    (camera.1.yaw, camera.1.pitch, camera.1.distance) = (0.0, 0.2, 14.0);
    commands.entity(camera.0).remove::<DistanceFog>();
}

fn drive(mut craft: Query<(&mut VehicleInput, Has<Player>)>, keys: Res<ButtonInput<KeyCode>>) {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    for (mut input, is_player) in &mut craft {
        input.set_if_neq(if is_player {
            VehicleInput {
                throttle: held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]),
                steer: held([KeyA, ArrowLeft]) - held([KeyD, ArrowRight]),
                handbrake: held([ShiftLeft, ShiftRight]),
                ..default()
            }
        } else {
            VehicleInput {
                brake: 1.0,
                ..default()
            }
        });
    }
}

fn change_craft(
    mut commands: Commands,
    old: Single<Entity, With<Player>>,
    new: Single<Entity, (With<Start>, Without<Player>)>,
) {
    commands.entity(*old).remove::<Player>();
    commands.entity(*new).insert(Player);
}

fn start_again(mut commands: Commands, player: Single<(Entity, &Start), With<Player>>) {
    let (entity, &Start(place)) = *player;
    commands
        .entity(entity)
        .insert((place, LinearVelocity::ZERO, AngularVelocity::ZERO));
}

/// It swings round only while the player moves, so a parked car can be looked at from any side.
fn follow(
    player: Single<(&Transform, &LinearVelocity), With<Player>>,
    mut camera: Single<&mut OrbitCamera>,
    time: Res<Time>,
) {
    let (place, velocity) = *player;
    camera.focus = place.translation + Vec3::Y;
    let lag = Vec2::from_angle(camera.yaw).angle_to(place.back().zx());
    if lag.is_finite() {
        let rate = CAMERA_RATE * velocity.length().min(1.0);
        camera.yaw += lag * (1.0 - ops::exp(-rate * time.delta_secs()));
    }
}

fn show_dashboard(
    mut contexts: EguiContexts,
    player: Single<(&LinearVelocity, Option<&VehicleState>), With<Player>>,
) -> Result {
    let (velocity, car) = *player;
    let engine = car.map(|it| format!("  ·  gear {}  ·  {:.0} rpm", it.gear, it.rpm));
    let speed = format!(
        "{:.0} km/h{}",
        3.6 * velocity.length(),
        engine.unwrap_or_default()
    );
    egui::Window::new("dashboard")
        .title_bar(false)
        .resizable(false)
        .interactable(false)
        .anchor(egui::Align2::LEFT_BOTTOM, [10.0, -10.0])
        .show(contexts.ctx_mut()?, |ui| {
            ui.heading(speed);
            ui.label(HELP);
        });
    Ok(())
}
