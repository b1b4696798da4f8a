//! What is to be drawn, and which of it is nearest to the camera.

use bevy::prelude::*;

use super::DebugSelection;
use super::outline::outline;
use super::pen::Pen;
use super::settings::DebugDraw;
use crate::PhysicsWorld;
use crate::debug::lens::Lens;
use crate::math::{Aabb, DVec3, Pose, WorldPose};
use crate::simulation::{BodyId, PartId, Simulation};

/// The scale that marks are sized for when there is no camera.
const METRES_PER_PIXEL: f32 = 0.01;

/// What is to be drawn.
pub struct Subject<'a> {
    pub physics: &'a PhysicsWorld,
    pub origin: DVec3,
    pub simulation: &'a Simulation,
    pub settings: &'a DebugDraw,
    pub selection: &'a DebugSelection,
    pub selected: Option<BodyId>,
    pub lens: Option<Lens<'a>>,
}

pub struct Pens<'a> {
    pub scene: Pen<'a>,
    /// Shows through the scene.
    pub overlay: Pen<'a>,
}

impl Subject<'_> {
    /// A point of the world, relative to the origin.
    pub fn point(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    /// The same for a pose.
    pub fn pose(&self, pose: WorldPose) -> Pose {
        pose.relative_to(self.origin)
    }

    pub fn bounds_of(&self, part: PartId) -> Option<Aabb> {
        Some(self.simulation.part(part).bounds?.relative_to(self.origin))
    }

    pub fn body_pose(&self, body: BodyId) -> Pose {
        self.pose(self.simulation.state.body(body).pose())
    }

    /// The length that so many pixels cover at a point.
    pub fn pixels(&self, count: f32, point: Vec3) -> f32 {
        let lens = self.lens;
        count * lens.map_or(METRES_PER_PIXEL, |lens| lens.metres_per_pixel(point))
    }

    /// The items nearest to the camera, up to the draw limit, given each one's bounding sphere. Items behind the
    /// camera rank last.
    pub fn nearest<T>(
        &self,
        items: impl Iterator<Item = T>,
        ball: impl Fn(&T) -> (Vec3, f32),
    ) -> Vec<T> {
        let remoteness = |item: &T| {
            let (center, radius) = ball(item);
            match self.lens {
                Some(lens) if lens.depth(center) < -radius => f32::MAX,
                Some(lens) => lens.transform.translation().distance(center) - radius,
                None => center.length() - radius,
            }
        };
        let mut ranked: Vec<_> = items.map(|item| (remoteness(&item), item)).collect();
        if ranked.len() > self.settings.limit {
            ranked.select_nth_unstable_by(self.settings.limit, |a, b| a.0.total_cmp(&b.0));
            ranked.truncate(self.settings.limit);
        }
        ranked.into_iter().map(|(_, item)| item).collect()
    }

    pub fn nearest_bodies(&self, bodies: impl Iterator<Item = BodyId>) -> Vec<BodyId> {
        self.nearest(bodies, |&id| (self.center_of(id), 0.0))
    }

    pub fn nearest_parts(&self, parts: impl Iterator<Item = PartId>) -> Vec<PartId> {
        self.nearest(parts, |&id| {
            let part = self.simulation.part(id);
            (self.point(part.middle), part.size)
        })
    }

    pub fn center_of(&self, body: BodyId) -> Vec3 {
        self.point(self.simulation.state.body(body).frame.position)
    }

    pub fn movable_bodies(&self) -> impl Iterator<Item = BodyId> {
        let bodies = self.simulation.bodies();
        bodies.filter(|&id| !self.simulation.state.body(id).is_static())
    }

    /// Outlines a body as if its centre of mass and principal axes were at `frame`.
    pub fn outline_at(&self, body: BodyId, frame: WorldPose, color: Srgba, pen: &mut Pen) {
        let parts = self.simulation.parts_of(body).take(self.settings.limit);
        let moved = parts.map(|id| {
            let mut part = self.simulation.part(id);
            part.pose = frame * part.local;
            (part, color.into())
        });
        outline(moved, self.origin, self.lens, pen);
    }
}
