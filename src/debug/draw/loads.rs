//! Joints in the colours of their loads.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;

use super::joints::frames;
use super::palette;
use super::pen::{Pen, spoke};
use super::subject::Subject;
use crate::simulation::{JointDef, JointId, JointReading};

/// The powers of ten from blue to red. One machine's forces are too far apart for a linear scale.
pub const DECADES: i32 = 3;
/// How long the scale stays up after a peak, so that it does not flicker.
const HOLD: Duration = Duration::from_secs(3);
/// In newtons.
const LOWEST_TOP: f32 = 1.0;
/// Gizmos have no surfaces, so a mark is rings of these radii, in pixels.
const RINGS: [f32; 4] = [1.0, 2.5, 4.0, 5.5];

/// What the colours of the last frame stood for.
#[derive(Resource)]
pub struct LoadScale {
    /// The force that is red.
    pub top: f32,
    /// The greatest force of any joint.
    pub greatest: f32,
    pub has_breakable: bool,
    /// When a force last needed so high a top.
    needed_at: Duration,
}

impl Default for LoadScale {
    fn default() -> Self {
        Self {
            top: LOWEST_TOP,
            greatest: 0.0,
            has_breakable: false,
            needed_at: Duration::ZERO,
        }
    }
}

impl LoadScale {
    pub(super) fn follow(&mut self, subject: &Subject, now: Duration) {
        let simulation = subject.simulation;
        (self.greatest, self.has_breakable) = (0.0, false);
        for id in simulation.joints() {
            let reading = simulation.state.joint_reading(id);
            self.greatest = self.greatest.max(reading.force.length());
            self.has_breakable |= share_of_strength(simulation.joint(id), &reading).is_some();
        }
        let mut powers = std::iter::successors(Some(LOWEST_TOP), |top| Some(10.0 * top));
        let needed = powers
            .find(|&top| top >= self.greatest)
            .unwrap_or(LOWEST_TOP);
        match subject
            .settings
            .full_load
            .filter(|it| it.is_finite() && *it > 0.0)
        {
            Some(top) => self.top = top,
            None if needed >= self.top || now - self.needed_at > HOLD => {
                (self.top, self.needed_at) = (needed, now)
            }
            None => {}
        }
    }

    fn share_of(&self, force: f32) -> f32 {
        1.0 + libm::log10f(force / self.top) / DECADES as f32
    }
}

/// Of the force or the torque that breaks it, whichever is nearer; `None` if nothing does.
fn share_of_strength(joint: &JointDef, reading: &JointReading) -> Option<f32> {
    let loads = [
        (reading.force, joint.break_force),
        (reading.torque, joint.break_torque),
    ];
    let shares = loads.into_iter().filter_map(|(load, most)| {
        Some(load.length() / most.filter(|it| it.is_finite())?.max(f32::MIN_POSITIVE))
    });
    shares.reduce(f32::max)
}

/// The colour at a share of the scale. Beyond its ends it is that of the end.
pub fn color(share: f32) -> Srgba {
    let last = palette::LOADS.len() - 1;
    let place = share.clamp(0.0, 1.0) * last as f32;
    let below = (place as usize).min(last - 1);
    palette::LOADS[below].mix(&palette::LOADS[below + 1], place - below as f32)
}

pub(super) fn draw(subject: &Subject, scale: &LoadScale, pen: &mut Pen) {
    let simulation = subject.simulation;
    let anchors = |id: JointId| frames(subject, simulation.joint(id)).map(|it| it.position);
    let facing = subject.lens.map_or([Vec3::X, Vec3::Y], |it| {
        [*it.transform.right(), *it.transform.up()]
    });
    for id in subject.nearest(simulation.joints(), |&id| (anchors(id)[1], 0.0)) {
        let (reading, [first, second]) = (simulation.state.joint_reading(id), anchors(id));
        let (share, corners, size) = match share_of_strength(simulation.joint(id), &reading) {
            Some(share) => (share, 4, 1.4),
            None => (scale.share_of(reading.force.length()), 10, 1.0),
        };
        pen.color(color(share)).line(first, second);
        for radius in RINGS.map(|pixels| subject.pixels(size * pixels, second)) {
            let angles = (0..=corners).map(|corner| TAU * corner as f32 / corners as f32);
            pen.path(angles.map(|angle| second + radius * spoke(facing, angle)));
        }
    }
}
