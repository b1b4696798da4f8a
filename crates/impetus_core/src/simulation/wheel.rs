//! A wheel with no mass of its own, which holds a body on a plane of another.
//!
//! The caller finds the ground, and gives the plane anew for each step. The [direct solver](super::solver)
//! then solves the suspension and the [tyre](super::tyre) together with whatever the two bodies are joined to.
//!
//! The spring and the damper can only push. With the compression `x`, and `y` for the wheel at the other
//! end of the anti-roll bar:
//!
//! ```text
//! force = max(0, stiffness x + damping ẋ + anti_roll (x - y))
//! ```
//!
//! Where the ground falls away faster than the damper lets the wheel follow, the force is zero, and the
//! same equation gives `ẋ`.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{BodyId, ColliderId, Tyre, WheelId};
use crate::math::{Rot, Vec3};

/// The most wheels that a body may have, with the stops that its tyres lean on.
pub const MAX_WHEELS: usize = 384;

/// One wheel for one step, as the solver takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelConstraint {
    /// The point of the tyre that meets the ground, with the spring relaxed, in the body's frame.
    pub contact: Vec3,
    /// The unit direction in which the wheel moves as its spring is compressed, in the body's frame.
    pub up: Vec3,
    /// The unit direction of its axle, to the right, in the body's frame.
    pub axle: Vec3,
    /// The ground's unit normal, in world axes.
    pub normal: Vec3,
    /// How far `contact` is under the ground's plane, in metres.
    pub depth: f32,
    /// The velocity of the ground's surface relative to its body, in world axes.
    pub surface_velocity: Vec3,
    /// If set, the wheel presses on this one point of the ground, in the frame of that body, and the plane does not
    /// turn with it. It is for debris, which would be flipped by a wheel that pressed where its plane has gone.
    pub pressed_point: Option<Vec3>,
    /// What holds the body up.
    pub suspension: Suspension,
    /// What holds it from sliding. The default has no grip.
    pub tyre: Tyre,
    /// How the last step left the wheel.
    pub motion: WheelMotion,
}

/// A wheel's spring, damper, bump stop and anti-roll bar. The default is rigid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suspension {
    /// In newtons per metre.
    pub stiffness: f32,
    /// In newton seconds per metre.
    pub damping: f32,
    /// The compression at which it meets a rigid stop, in metres.
    pub travel: f32,
    /// How much farther the tyre itself may give, when it is driven into a bump with its spring at that stop.
    pub give: f32,
    /// The index of the wheel at the other end of its anti-roll bar, and the bar's stiffness.
    pub anti_roll: Option<(u8, f32)>,
}

/// What the solver finds for a wheel. Pairs of numbers are forwards and to the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelMotion {
    /// Of the spring, in metres.
    pub compression: f32,
    /// The wheel's spin times its radius, in metres per second.
    pub rim_speed: f32,
    /// The force along the ground's normal, in newtons.
    pub load: f32,
    /// The force of friction on the tyre, in newtons.
    pub force: Vec2,
    /// The velocity of the ground relative to the tread, in metres per second.
    pub slip: Vec2,
}

/// A wheel in the state.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wheel {
    pub body: BodyId,
    pub ground: Option<(ColliderId, BodyId)>,
    pub constraint: WheelConstraint,
    pub(super) partner: Option<WheelId>,
    /// Its step is over, so it goes unless it is given again. That of a sleeping body waits.
    pub(super) is_spent: bool,
}

impl Suspension {
    /// An implicit step of `h` makes the impulse `rate · (x' - unloaded)`, for the new compression `x'`.
    /// Returns `rate` and `unloaded`, given the old compressions of this wheel and of its partner.
    #[inline]
    pub(super) fn over(&self, h: f32, [own, partner]: [f32; 2]) -> (f32, f32) {
        let bar = self.anti_roll.map_or(0.0, |(_, stiffness)| stiffness);
        let rate = h * (self.stiffness + bar) + self.damping;
        let unloaded = (self.damping * own + h * bar * partner) / rate.max(f32::MIN_POSITIVE);
        (rate, unloaded)
    }
}

impl WheelMotion {
    pub(super) fn is_valid(&self) -> bool {
        let sizes = [self.compression, self.load];
        are_moderate(&sizes, 0.0)
            && are_moderate(&[self.rim_speed], -LARGEST)
            && are_moderate(&self.force.to_array(), -LARGEST)
            && are_moderate(&self.slip.to_array(), -LARGEST)
    }
}

impl WheelConstraint {
    /// Whether its numbers are in range, among so many wheels.
    pub fn is_valid(&self, wheel_count: usize) -> bool {
        let Suspension {
            stiffness,
            damping,
            travel,
            give,
            anti_roll,
        } = self.suspension;
        let (partner, bar) = anti_roll.unwrap_or_default();
        let vectors = [
            self.contact,
            self.surface_velocity,
            self.pressed_point.unwrap_or_default(),
            Vec3::splat(self.depth),
        ];
        [self.up, self.axle, self.normal]
            .iter()
            .all(|it| it.is_normalized())
            && vectors
                .iter()
                .all(|it| are_moderate(&it.to_array(), -LARGEST))
            && are_moderate(&[stiffness, damping, travel, give, bar], 0.0)
            && usize::from(partner) < wheel_count
            && self.tyre.is_valid()
            && self.motion.is_valid()
    }

    /// The directions forwards and to the left in the ground's plane, given the body's rotation.
    pub fn tread_axes(&self, rotation: Rot) -> [Vec3; 2] {
        let forward = self.normal.cross(rotation * self.axle).normalize_or_zero();
        [forward, self.normal.cross(forward)]
    }

    /// The ground's whole force on the body, in world axes.
    pub fn force(&self, rotation: Rot) -> Vec3 {
        let ([forward, left], motion) = (self.tread_axes(rotation), self.motion);
        self.normal * motion.load + forward * motion.force.x + left * motion.force.y
    }

    /// Advances a wheel that touches nothing.
    pub(super) fn hang(&mut self, time: f32, partner_compression: f32) {
        let WheelMotion {
            compression,
            rim_speed,
            ..
        } = self.motion;
        let (_, unloaded) = (self.suspension).over(time, [compression, partner_compression]);
        self.motion = WheelMotion {
            compression: unloaded.min(self.suspension.travel),
            rim_speed: self
                .tyre
                .axle_impulses(time)
                .spin(&self.tyre, rim_speed, 0.0),
            ..WheelMotion::default()
        };
    }
}

/// A number beyond this is taken for a mistake.
pub(super) const LARGEST: f32 = 1e18;

#[inline]
pub(super) fn are_moderate(numbers: &[f32], least: f32) -> bool {
    numbers.iter().all(|it| (least..=LARGEST).contains(it))
}
