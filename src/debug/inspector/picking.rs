//! What lies under the pointer.

use bevy::camera::RenderTarget;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowRef};

use crate::PhysicsWorld;
use crate::debug::draw::DrawnPoints;
use crate::debug::lens::{Cameras, Lens};
use crate::debug::selection::Contact;
use crate::math::DVec3;
use crate::simulation::BodyId;
use crate::simulation::inspect::PartView;

/// How many pixels a click may miss a thin thing by.
pub const REACH_PIXELS: f32 = 7.0;
/// The reach for the points of unselected bodies. If it were larger, a small body could not be clicked at all.
const SMALL_POINT_REACH_PIXELS: f32 = 3.0;

#[derive(SystemParam)]
pub struct Picker<'w, 's> {
    pub cameras: Cameras<'w, 's>,
    pub physics: Res<'w, PhysicsWorld>,
    drawn: Res<'w, DrawnPoints>,
    primary_window: Query<'w, 's, (), With<PrimaryWindow>>,
}

impl Lens<'_> {
    pub fn ray(&self, pixel: Vec2) -> Option<Ray3d> {
        self.camera.viewport_to_world(&self.transform, pixel).ok()
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        self.camera.world_to_viewport(&self.transform, point).ok()
    }
}

impl Picker<'_, '_> {
    /// The topmost camera whose viewport contains a pixel of the primary window.
    pub fn lens_at(&self, pixel: Vec2) -> Option<Lens<'_>> {
        let in_primary = self.cameras.all().filter(|(_, target)| match target {
            RenderTarget::Window(WindowRef::Entity(window)) => {
                self.primary_window.contains(*window)
            }
            _ => true,
        });
        let lenses = in_primary.map(|(lens, _)| lens);
        lenses
            .filter(|lens| lens.viewport.contains(pixel))
            .max_by_key(|lens| lens.camera.order)
    }

    /// The body at a pixel, and the point on its surface. A moving body inside or behind a sensor is picked instead of
    /// the sensor.
    pub fn body(&self, lens: Lens, pixel: Vec2) -> Option<(BodyId, DVec3)> {
        let (ray, simulation) = (lens.ray(pixel)?, self.physics.shown());
        let eye = self.physics.origin() + ray.origin.as_dvec3();
        let solid = simulation.pick(eye, *ray.direction, |part| !part.filter.is_sensor);
        let (body, distance) = solid
            .filter(|&(body, _)| !simulation.state.body(body).is_static())
            .or_else(|| simulation.pick(eye, *ray.direction, |_| true))?;
        Some((body, eye + (ray.direction * distance).as_dvec3()))
    }

    /// The contact point that is drawn nearest to a pixel, unless a body that is not in `wireframes` hides it.
    pub fn contact(&self, lens: Lens, pixel: Vec2, wireframes: &[BodyId]) -> Option<Contact> {
        let miss = |point| Some(lens.project(point)?.distance(pixel));
        let reach = |is_in_focus| {
            if is_in_focus {
                REACH_PIXELS
            } else {
                SMALL_POINT_REACH_PIXELS
            }
        };
        let origin = self.physics.origin();
        let mut near: Vec<_> = (self.drawn.0.iter())
            .map(|&(contact, point, in_focus)| (contact, (point - origin).as_vec3(), in_focus))
            .filter_map(|drawn| Some((miss(drawn.1).filter(|&miss| miss < reach(drawn.2))?, drawn)))
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut near = near.into_iter().map(|(_, drawn)| drawn);
        let seen = near.find(|&(_, point, shows_through)| {
            shows_through || !self.hides(lens, point, wireframes)
        });
        seen.map(|(contact, ..)| contact)
    }

    fn hides(&self, lens: Lens, point: Vec3, wireframes: &[BodyId]) -> bool {
        let Some(ray) = lens.project(point).and_then(|pixel| lens.ray(pixel)) else {
            return true;
        };
        let is_opaque = |part: &PartView| {
            !part.filter.is_sensor && wireframes.binary_search(&part.body).is_err()
        };
        let eye = self.physics.origin() + ray.origin.as_dvec3();
        let hit = self.physics.shown().pick(eye, *ray.direction, is_opaque);
        let front = ray.origin.distance(point) - REACH_PIXELS * lens.metres_per_pixel(point);
        hit.is_some_and(|(_, distance)| distance < front)
    }
}
