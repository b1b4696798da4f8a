//! Draws the state that is shown. The cost is bounded: of each kind of thing, only those nearest to
//! the camera are drawn.

mod bodies;
mod contacts;
mod ghosts;
mod joints;
pub(super) mod loads;
pub(super) mod outline;
pub(super) mod palette;
pub(super) mod pen;
mod settings;
mod sweeps;

use bevy::prelude::*;

pub use self::contacts::DrawnPoints;
use self::outline::outline;
use self::pen::Pen;
pub use self::settings::DebugDraw;
use super::lens::{Cameras, Lens};
use super::{DebugSelection, PhysicsGizmos, PhysicsOverlayGizmos};
use crate::math::Pose;
use crate::simulation::{BodyId, PartId, Simulation};
use crate::{PhysicsHistory, PhysicsWorld};

/// What marks are sized for when there is no camera.
const METRES_PER_PIXEL: f32 = 0.01;

/// What is to be drawn.
struct Subject<'a> {
    physics: &'a PhysicsWorld,
    simulation: &'a Simulation,
    settings: &'a DebugDraw,
    selection: &'a DebugSelection,
    selected: Option<BodyId>,
    lens: Option<Lens<'a>>,
}

struct Pens<'a> {
    scene: Pen<'a>,
    /// Shows through the scene.
    overlay: Pen<'a>,
}

pub(super) fn draw(
    physics: Res<PhysicsWorld>,
    history: Option<Res<PhysicsHistory>>,
    (settings, selection): (Res<DebugDraw>, Res<DebugSelection>),
    cameras: Cameras,
    (mut scene, mut overlay): (Gizmos<PhysicsGizmos>, Gizmos<PhysicsOverlayGizmos>),
    mut drawn: ResMut<DrawnPoints>,
    (mut load_scale, time): (ResMut<loads::LoadScale>, Res<Time<Real>>),
) {
    drawn.0.clear();
    if !settings.enabled {
        return;
    }
    let subject = &Subject {
        physics: &physics,
        simulation: physics.shown(),
        settings: &settings,
        selection: &selection,
        selected: selection.body_id(&physics),
        lens: cameras.main(),
    };
    let pens = &mut Pens {
        scene: Pen::new(&mut scene),
        overlay: Pen::new(&mut overlay),
    };
    bodies::draw(subject, pens);
    sweeps::draw(subject, pens);
    joints::draw(subject, &mut pens.overlay);
    if settings.joint_loads {
        load_scale.follow(subject, time.elapsed());
        loads::draw(subject, &load_scale, &mut pens.overlay);
    }
    if let Some(history) = history {
        ghosts::draw(subject, &history, &mut pens.overlay);
    }
    contacts::draw(subject, pens, &mut drawn);
}

impl Subject<'_> {
    /// The length that so many pixels cover at a point.
    fn pixels(&self, count: f32, point: Vec3) -> f32 {
        let lens = self.lens;
        count * lens.map_or(METRES_PER_PIXEL, |lens| lens.metres_per_pixel(point))
    }

    /// As many items as may be drawn, given a ball around each. What is behind the camera comes last.
    fn nearest<T>(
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

    fn nearest_bodies(&self, bodies: impl Iterator<Item = BodyId>) -> Vec<BodyId> {
        self.nearest(bodies, |&id| (self.center_of(id), 0.0))
    }

    fn nearest_parts(&self, parts: impl Iterator<Item = PartId>) -> Vec<PartId> {
        self.nearest(parts, |&id| {
            let part = self.simulation.part(id);
            (part.middle, part.size)
        })
    }

    fn center_of(&self, body: BodyId) -> Vec3 {
        self.simulation.state.body(body).frame.position
    }

    fn movable_bodies(&self) -> impl Iterator<Item = BodyId> {
        let bodies = self.simulation.bodies();
        bodies.filter(|&id| !self.simulation.state.body(id).is_static())
    }

    /// Outlines a body as if its centre of mass and principal axes were at `frame`.
    fn outline_at(&self, body: BodyId, frame: Pose, color: Srgba, pen: &mut Pen) {
        let parts = self.simulation.parts_of(body).take(self.settings.limit);
        let moved = parts.map(|id| {
            let mut part = self.simulation.part(id);
            part.pose = frame * part.local;
            (part, color.into())
        });
        outline(moved, self.lens, pen);
    }
}
