//! The visual debugger.
//!
//! `PhysicsInspectorPlugin`, in the `inspector` feature, is the whole debugger: panels, picking, history and drawing.
//! [`PhysicsDebugPlugin`], in the `gizmos` feature, only draws, and does not need egui:
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_impetus::{debug::DebugDraw, prelude::*};
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsDebugPlugin))
//!     .add_systems(Startup, |mut draw: ResMut<DebugDraw>| draw.colliders = true)
//!     .run();
//! ```
//!
//! The debugger shows the same state as [`PhysicsWorld`](crate::PhysicsWorld), so it follows history as you scrub. It
//! only changes the simulation when you edit or drag a body. [`DebugWorld`] says which world it shows.

mod draw;
mod gizmos;
mod hide;
#[cfg(feature = "inspector")]
mod inspector;
mod lens;
mod selection;
pub(crate) mod shown_world;
pub(crate) mod surface_grid;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::component::Mutable;
use bevy::prelude::*;

pub use draw::DebugDraw;
pub use gizmos::{PhysicsGizmos, PhysicsOverlayGizmos};
#[cfg(feature = "viewer")]
pub(crate) use inspector::RefusedScene;
#[cfg(feature = "inspector")]
pub use inspector::{InspectorKeys, InspectorTab, PhysicsInspector, PhysicsInspectorPlugin};
pub use selection::DebugSelection;
pub use shown_world::DebugWorld;
use shown_world::{WorldSwitched, in_shown_world};

/// Draws what [`DebugDraw`] asks for, and the [`DebugSelection`], with Bevy's gizmos.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        // The inspector adds this plugin, and a game may have done so too.
        if app.world().contains_resource::<draw::DrawnPoints>() {
            return;
        }
        let lines = |width, depth_bias| GizmoConfig {
            line: GizmoLineConfig { width, ..default() },
            depth_bias,
            ..default()
        };
        app.init_resource::<DebugDraw>()
            .init_resource::<DebugSelection>()
            .init_resource::<DebugWorld>()
            .init_resource::<draw::DrawnPoints>()
            .init_resource::<draw::loads::LoadScale>()
            .add_observer(reset::<draw::DrawnPoints>)
            .add_observer(reset::<draw::loads::LoadScale>)
            .register_type::<DebugDraw>()
            // Just enough to lift a line out of the surface that it lies on.
            .insert_gizmo_config(PhysicsGizmos, lines(1.5, -0.0005))
            // Not quite -1, where the lines would lose their depth order among themselves.
            .insert_gizmo_config(PhysicsOverlayGizmos, lines(2.0, -0.95))
            .add_systems(
                PostUpdate,
                (
                    in_shown_world(draw::draw)
                        .in_set(Drawing)
                        .after(TransformSystems::Propagate)
                        .after(CameraUpdateSystems),
                    hide::hide_meshes
                        .after(Drawing)
                        .after(VisibilitySystems::VisibilityPropagate)
                        .before(VisibilitySystems::CheckVisibility),
                ),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Drawing;

/// Forgets what a resource knew of the last world.
fn reset<R: Resource<Mutability = Mutable> + Default>(
    _: On<WorldSwitched>,
    mut resource: ResMut<R>,
) {
    *resource = default();
}
