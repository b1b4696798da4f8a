//! Converts between the world and the window, through whichever of the game's cameras shows the physics.

use bevy::camera::RenderTarget;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::PhysicsGizmos;
use super::shown_world::{DebugWorld, WorldPlaces};

/// A camera as it is now, perspective or orthographic. Its points are relative to the origin of the world that is
/// shown, and in that world's axes and metres.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    pub camera: &'a Camera,
    pub transform: GlobalTransform,
    /// In the window's logical pixels.
    pub viewport: Rect,
}

impl Lens<'_> {
    /// The length that one pixel covers at a point.
    pub fn metres_per_pixel(&self, point: Vec3) -> f32 {
        let clip_from_view = self.camera.clip_from_view();
        let scale = self.transform.affine().matrix3.y_axis.length();
        let w = clip_from_view.w_axis.w * scale - clip_from_view.z_axis.w * self.depth(point);
        2.0 * w.abs() / (clip_from_view.y_axis.y * self.viewport.height())
    }

    /// How far in front of the camera a point is.
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.transform.translation()).dot(*self.transform.forward())
    }
}

#[derive(SystemParam)]
pub struct Cameras<'w, 's> {
    cameras: Query<
        'w,
        's,
        (
            &'static Camera,
            &'static GlobalTransform,
            &'static RenderTarget,
            Option<&'static RenderLayers>,
        ),
        With<Camera3d>,
    >,
    gizmos: Res<'w, GizmoConfigStore>,
    shown: Res<'w, DebugWorld>,
    places: WorldPlaces<'w, 's>,
}

impl Cameras<'_, '_> {
    /// Where the world that is shown is drawn.
    pub fn stage(&self) -> Affine3A {
        self.places.of(self.shown.0)
    }

    /// The cameras that draw the debugger's lines in a window, each with that window. This excludes a camera that
    /// renders to a texture, or that draws a weapon on its own layer.
    pub fn all(&self) -> impl Iterator<Item = (Lens<'_>, &RenderTarget)> {
        let wanted = &self.gizmos.config::<PhysicsGizmos>().0.render_layers;
        // A world that is scaled to nothing cannot be seen.
        let to_world = self.stage().inverse();
        let cameras = self.cameras.iter().filter(move |_| to_world.is_finite());
        cameras.filter_map(move |(camera, transform, target, layers)| {
            let lens = Lens {
                camera,
                transform: (to_world * transform.affine()).into(),
                viewport: camera.logical_viewport_rect()?,
            };
            let draws = camera.is_active && layers.unwrap_or_default().intersects(wanted);
            (draws && matches!(target, RenderTarget::Window(_))).then_some((lens, target))
        })
    }

    /// The camera with the largest viewport, which marks are sized for.
    pub fn main(&self) -> Option<Lens<'_>> {
        let lenses = self.all().map(|(lens, _)| lens);
        lenses.max_by_key(|lens| prominence(lens.camera))
    }
}

/// Sorts cameras by the size of their viewports, and then by which is on top.
pub fn prominence(camera: &Camera) -> (u32, isize) {
    let size = camera.physical_viewport_size().unwrap_or_default();
    (size.element_product(), camera.order)
}
