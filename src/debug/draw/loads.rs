//! Draws joints coloured by their loads.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;

use super::joints::{frames, link};
use super::palette;
use super::pen::{Pen, spoke};
use super::subject::Subject;
use crate::simulation::{JointDef, JointId, JointReading};

/// How many powers of ten the scale spans from blue to red. A machine's forces vary too much for a linear scale.
pub const DECADES: i32 = 3;
/// How long the scale stays up after a peak, so that it does not flicker.
const HOLD: Duration = Duration::from_secs(3);
/// The minimum for the top of the scale, in newtons.
const LOWEST_TOP: f32 = 1.0;
/// Gizmos have no surfaces, so a mark is rings of these radii, in pixels.
const RINGS: [f32; 4] = [1.0, 2.5, 4.0, 5.5];

/// The colour scale that was used in the last frame.
#[derive(Resource)]
pub struct LoadScale {
    /// The force that is red.
    pub top: f32,
    /// The greatest force of any joint.
    pub greatest: f32,
    pub has_breakable: bool,
    /// When a force last needed a top this high.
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

/// The load as a fraction of the break force or break torque, whichever is higher. `None` if the joint cannot break.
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

/// The colour at a fraction of the scale, clamped to its ends.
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
        link(
            subject,
            simulation.joint(id),
            [first, second],
            pen.color(color(share)),
        );
        for radius in RINGS.map(|pixels| subject.pixels(size * pixels, second)) {
            let angles = (0..=corners).map(|corner| TAU * corner as f32 / corners as f32);
            pen.path(angles.map(|angle| second + radius * spoke(facing, angle)));
        }
    }
}
