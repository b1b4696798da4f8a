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

use super::shown_world::{DebugWorld, WorldSwitched, in_shown_world};
use super::{Drawing, PhysicsDebugPlugin, reset};
use crate::step::SimulationPlugin;
use crate::{PerWorld, PhysicsHistory, PhysicsSystems, WorldId};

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
            in_shown_world(keys::follow_keys),
            withhold_typing,
            keys::draw_while_open,
            in_shown_world(mouse::follow_mouse),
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
            .add_observer(reset::<mouse::Mouse>)
            .add_observer(reset::<panels::Panels>)
            .add_observer(monitor::forget_steps)
            .add_observer(record_world)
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
            .add_systems(
                Update,
                in_shown_world(panels::answer).run_if(panels::why_not::is_asked),
            )
            .add_systems(
                EguiPrimaryContextPass,
                in_shown_world(panels::show).run_if(is_open),
            )
            .add_systems(
                PostUpdate,
                (
                    in_shown_world(mouse::draw).after(Drawing).run_if(is_open),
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
                in_shown_world(spring::pull).before(PhysicsSystems::Prepare),
                in_shown_world(monitor::sample_step).after(PhysicsSystems::Writeback),
            )
                // `bevy_ggrs` rejects systems with an ambiguous order. Forces add up in any order.
                .ambiguous_with_all(),
        );
        monitor::measure_cpu_load(app);
        host::add_egui_if_missing(app);
    }
}

/// A separate world costs no history until it is first shown.
fn record_world(_: On<WorldSwitched>, shown: Res<DebugWorld>, mut commands: Commands) {
    if let WorldId::Separate(world) = shown.0 {
        let history = PerWorld(PhysicsHistory::default());
        commands.entity(world).try_insert_if_new(history);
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
