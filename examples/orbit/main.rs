//! A craft comes down from orbit to a planet of the Earth's size, and its pilot walks out.
//!
//! The origin follows the camera, so everything near it is drawn precisely, 6,371 km from the planet's centre.

mod controls;
mod mission;
mod surface;
mod view;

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
        .add_plugins((ViewerPlugin, PhysicsInspectorPlugin))
        .add_plugins((
            mission::plugin,
            controls::plugin,
            surface::plugin,
            view::plugin,
        ))
        .insert_resource(inspector)
        .run())
}
