//! The keys, and the dashboard.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::OrbitCamera;

use crate::mission::{Autopilot, Cargo, Craft, Pilot, Start, height_of, launch, up_at};

const HELP: &str = "T autopilot  ·  Tab speeds up time  ·  F1 debugger\n\
    R starts again in orbit, and E near the ground\n\
    In flight: Space fires the engine, WASD tilt\n\
    On the ground: WASD walk, Space jumps, L lifts off\n\
    Right drag looks around, and the wheel zooms far out";
const FAST_TIME: f32 = 15.0;

pub fn plugin(app: &mut App) {
    let systems = (
        start_again,
        switch_modes,
        steer.run_if(|autopilot: Res<Autopilot>| !autopilot.0),
    );
    app.add_systems(
        RunFixedMainLoop,
        systems
            .chain()
            .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
    )
    .add_systems(EguiPrimaryContextPass, show_dashboard);
}

fn start_again(
    keys: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
    old: Query<Entity, Or<(With<Craft>, With<Cargo>, With<Pilot>)>>,
) {
    if keys.just_pressed(KeyCode::KeyR) {
        commands.insert_resource(Start::Orbit);
    } else if keys.just_pressed(KeyCode::KeyE) {
        commands.insert_resource(Start::Approach);
    } else {
        return;
    }
    old.iter()
        .for_each(|entity| commands.entity(entity).despawn());
    commands.insert_resource(Autopilot::default());
    commands.run_system_cached(launch);
}

/// Any key that steers takes over from the autopilot.
fn switch_modes(
    keys: Res<ButtonInput<KeyCode>>,
    craft: Single<&ExactPosition, With<Craft>>,
    mut autopilot: ResMut<Autopilot>,
    mut time: ResMut<Time<Virtual>>,
) {
    use KeyCode::*;
    autopilot.0 ^= keys.just_pressed(KeyT);
    autopilot.0 &= !keys.any_just_pressed([KeyW, KeyA, KeyS, KeyD, KeyL, Space]);
    let is_fast = (time.relative_speed() > 1.0) ^ keys.just_pressed(Tab);
    // The landing is worth watching.
    let is_fast = is_fast && height_of(craft.0) > 100.0;
    time.set_relative_speed(if is_fast { FAST_TIME } else { 1.0 });
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<&Transform, With<OrbitCamera>>,
    craft: Single<(&mut Craft, &ExactPosition)>,
    mut pilot: Single<&mut CharacterInput, With<Pilot>>,
) {
    use KeyCode::*;
    let (mut craft, place) = craft.into_inner();
    let (up, held) = (up_at(place.0), |key| f32::from(keys.pressed(key)));
    let way = camera.right() * (held(KeyD) - held(KeyA))
        + up.cross(*camera.right()) * (held(KeyW) - held(KeyS));
    if height_of(place.0) > 1.5 || keys.pressed(KeyL) {
        craft.throttle = held(Space).max(0.3 * held(KeyL));
        craft.aim = (up + 0.6 * way).try_normalize();
        pilot.walk = Vec3::ZERO;
    } else {
        *craft = default();
        pilot.walk = 3.0 * way.normalize_or_zero();
        if keys.just_pressed(Space) {
            pilot.jump = 4.5;
        }
    }
}

fn show_dashboard(
    mut contexts: EguiContexts,
    craft: Single<(&Craft, &ExactPosition, &LinearVelocity)>,
    (autopilot, time): (Res<Autopilot>, Res<Time<Virtual>>),
) -> Result {
    let (craft, place, velocity) = *craft;
    let height = match height_of(place.0) {
        metres if metres < 1e4 => format!("{metres:.1} m"),
        metres => format!("{:.1} km", metres / 1e3),
    };
    egui::Window::new("dashboard")
        .title_bar(false)
        .resizable(false)
        .interactable(false)
        .anchor(egui::Align2::LEFT_BOTTOM, [10.0, -10.0])
        .show(contexts.ctx_mut()?, |ui| {
            ui.heading(format!("{height} up  ·  {:.0} m/s", velocity.length()));
            ui.label(format!(
                "Throttle {:.0}%  ·  autopilot {}  ·  time {}×",
                100.0 * craft.throttle,
                if autopilot.0 { "on" } else { "off" },
                time.relative_speed(),
            ));
            ui.label(HELP);
        });
    Ok(())
}
