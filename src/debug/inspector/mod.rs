//! The panels, and the mouse and keys that work on the scene.

mod handles;
mod host;
mod keys;
mod monitor;
mod mouse;
mod panels;
mod picking;
mod pointer;
mod spring;
mod state;

use bevy::input::InputSystems;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use bevy_egui::{EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass};

use super::PhysicsDebugPlugin;
use crate::step::SimulationPlugin;
use crate::{PhysicsHistory, PhysicsSystems, physics_is_stepping};

#[cfg(feature = "viewer")]
pub use self::panels::context::RefusedScene;
pub use self::state::{InspectorKeys, InspectorTab, PhysicsInspector};

/// The whole debugger: panels, picking, a handle that moves bodies, history and drawing.
///
/// ```no_run
/// use bevy::prelude::*;
/// use bevy_impetus::prelude::*;
///
/// App::new()
///     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsInspectorPlugin))
///     .run();
/// ```
///
/// It uses the game's cameras. It also uses the game's `EguiPlugin` and primary context if there are any, whether they
/// are added before or after it. Otherwise it adds its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsInspectorPlugin;

impl Plugin for PhysicsInspectorPlugin {
    fn build(&self, app: &mut App) {
        let mut thick = GizmoConfig {
            depth_bias: -1.0,
            ..default()
        };
        thick.line.width = 3.5;
        let input = (
            pointer::route_pointer,
            keys::follow_keys,
            withhold_typing,
            keys::draw_while_open,
            mouse::follow_mouse,
        );
        app.add_plugins(PhysicsDebugPlugin)
            .insert_gizmo_config(handles::HandleGizmos, thick)
            .init_resource::<PhysicsInspector>()
            .init_resource::<PhysicsHistory>()
            .init_resource::<monitor::Monitor>()
            .init_resource::<mouse::Mouse>()
            .init_resource::<panels::Panels>()
            .init_resource::<panels::context::Saving>()
            .init_resource::<pointer::Pointer>()
            .add_message::<KeyboardInput>()
            .add_message::<WindowEvent>()
            .add_systems(
                PreUpdate,
                input
                    .chain()
                    .after(InputSystems)
                    .after(EguiPreUpdateSet::ProcessInput),
            )
            .add_systems(Update, monitor::sample_frame)
            .add_systems(Update, panels::answer.run_if(panels::why_not::is_asked))
            .add_systems(EguiPrimaryContextPass, panels::show.run_if(is_open))
            .add_systems(
                PostUpdate,
                (
                    mouse::draw.after(super::draw::draw).run_if(is_open),
                    pointer::note_panels
                        .after(EguiPostUpdateSet::EndPass)
                        .before(EguiPostUpdateSet::ProcessOutput),
                ),
            );
    }

    /// Only now is it known which other plugins the game adds.
    fn finish(&self, app: &mut App) {
        let simulations = app.get_added_plugins::<SimulationPlugin>();
        let schedule = simulations.first().map(|plugin| plugin.schedule);
        app.add_systems(
            schedule.expect("PhysicsInspectorPlugin needs PhysicsPlugins"),
            (
                spring::pull.before(PhysicsSystems::Prepare),
                monitor::sample_step.after(PhysicsSystems::Writeback),
            )
                .run_if(physics_is_stepping)
                // `bevy_ggrs` rejects systems with an ambiguous order. Forces add up in any order.
                .ambiguous_with_all(),
        );
        monitor::measure_cpu_load(app);
        host::add_egui_if_missing(app);
    }
}

fn is_open(inspector: Res<PhysicsInspector>) -> bool {
    inspector.open
}

/// Hides keys typed into a panel from the game, so that they do not move the player.
fn withhold_typing(
    (inspector, panels): (Res<PhysicsInspector>, Res<panels::Panels>),
    mut keys: If<ResMut<ButtonInput<KeyCode>>>,
) {
    if inspector.open && panels.has_keyboard {
        let typed: Vec<_> = keys.get_just_pressed().copied().collect();
        typed.into_iter().for_each(|key| keys.reset(key));
    }
}
