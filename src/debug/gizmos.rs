//! The gizmo groups that the debugger's lines are drawn in.

use bevy::prelude::*;

/// The gizmo group of the lines that the scene can hide. Its `GizmoConfig` sets their width and render layers.
#[derive(Reflect, GizmoConfigGroup, Clone, Debug, Default)]
#[reflect(Clone, Debug, Default)]
#[type_path = "bevy_impetus::debug"]
#[non_exhaustive]
pub struct PhysicsGizmos;

/// The gizmo group of the lines that show through the scene.
#[derive(Reflect, GizmoConfigGroup, Clone, Debug, Default)]
#[reflect(Clone, Debug, Default)]
#[type_path = "bevy_impetus::debug"]
#[non_exhaustive]
pub struct PhysicsOverlayGizmos;
