//! A car, with hills, a jump, a plank bridge, and a lake with a boat.

mod controls;
mod course;
mod craft;

use bevy::prelude::*;
use bevy_impetus::debug::PhysicsInspector;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{NoAdapter, ViewerPlugin, render_plugin};

fn main() -> Result<AppExit, NoAdapter> {
    let mut inspector = PhysicsInspector::default();
    inspector.open = false;
    Ok(App::new()
        .add_plugins((
            DefaultPlugins.set(render_plugin()?),
            PhysicsPlugins::default(),
        ))
        .add_plugins((ViewerPlugin, PhysicsInspectorPlugin, controls::plugin))
        .insert_resource(inspector)
        .add_systems(Startup, (course::spawn, craft::spawn))
        .add_systems(FixedUpdate, craft::propel.before(PhysicsSystems::Prepare))
        .run())
}
