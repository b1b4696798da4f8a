//! A window with a camera, lights and a mesh for every collider.
//!
//! [`Viewer`] is a whole app on one scene file, glTF file or recording, [`ViewerPlugin`] is its camera, lights and meshes
//! for an app of your own, and [`render_plugin`] is its choice of graphics backend.
//!
//! | To | Do |
//! | --- | --- |
//! | orbit | drag with the right button |
//! | pan | drag with the middle button, or with Shift and the right |
//! | zoom | turn the wheel |
//! | see the whole scene again | press Home |
//! | go up to the selected body | press F |
//! | start a [`Viewer`]'s scene again | press R |
//! | play a recording | press Space |

mod camera;
mod departed;
mod framing;
mod gltf_scene;
mod launch;
mod meshes;
mod paint;
mod playback;
mod rods;
mod ropes;
mod screenshot;
mod skins;
mod stage;
mod tube;
mod water;
mod wheels;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

pub use crate::backend::{NoAdapter, render_plugin};
pub use camera::OrbitCamera;
pub use launch::{Viewer, ViewerError};
pub use tube::{RopeTube, RopeTubePlugin};
pub use water::FluidSurfacePlugin;

/// Adds an [`OrbitCamera`], a sun and a sky, and gives a mesh to each collider that has none.
/// It needs Bevy's `DefaultPlugins`. It leaves the [origin](crate::PhysicsOrigin) to your app, whereas a [`Viewer`] has
/// it follow the camera.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewerPlugin;

impl Plugin for ViewerPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<RopeTubePlugin>() {
            app.add_plugins(RopeTubePlugin);
        }
        if !app.is_plugin_added::<FluidSurfacePlugin>() {
            app.add_plugins(FluidSurfacePlugin);
        }
        let dress = (
            skins::give_skins,
            skins::hide_bodies,
            meshes::give_meshes,
            paint::give_materials,
            rods::give_rods,
            ropes::give_tubes,
            wheels::give_wheels,
            departed::show_departed,
        );
        let look = (
            framing::frame_bodies,
            framing::frame_selection.map(drop),
            camera::steer,
            camera::place,
            stage::follow_zoom,
        );
        app.register_type::<OrbitCamera>()
            .add_observer(camera::shift_focus);
        app.add_systems(
            Startup,
            (
                log_backend,
                stage::spawn,
                paint::make_paints,
                camera::list_controls,
            ),
        )
        .add_systems(Update, (dress.chain(), look.chain()))
        .add_systems(
            PostUpdate,
            rods::place_rods
                .after(TransformSystems::Propagate)
                .before(VisibilitySystems::CheckVisibility),
        );
    }
}

fn log_backend(adapter: Res<RenderAdapterInfo>) {
    info!(
        "Drawing with the {:?} backend on {}",
        adapter.backend, adapter.name
    );
}
