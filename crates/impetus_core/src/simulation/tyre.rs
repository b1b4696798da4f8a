//! The brush model of a tyre, with combined slip (Pacejka 2012, "Tire and Vehicle Dynamics", chapter 3).
//!
//! The tread sticks where it enters the contact patch, and slides where it leaves. The more the tyre slips,
//! the more of the patch slides. With the slip velocity `s`, the rolling speed `v`, the load `N`, the slip
//! stiffness `C` and the friction `μ` of each direction:
//!
//! ```text
//! z     = min(1, C |μ s| / 3 |v| μ₁²)        the share of the patch that slides; μ₁ is the greater μ
//! force = N (1 - (1 - z)³) μ² s / |μ s|      the point of the friction ellipse that takes the most energy
//! ```
//!
//! The solver takes that as a viscous drag, at the strength that the last substep's slip gives. So it is
//! implicit, and only ever takes energy. As the wheel stops the drag grows without limit, and the tyre
//! becomes a constraint that holds up to its friction.
//!
//! The wheel's spin is not an unknown of the solver. It is eliminated from the row along the tread, where
//! its inertia is in series with the drag.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::WheelMotion;
use super::tuning::FRICTION_ELLIPSE_TOLERANCE;
use super::wheel::{LARGEST, are_moderate};

/// Keeps the drag finite at rest, in metres per second.
const LEAST_SLIP: f32 = 1e-9;
/// A drive or a brake under this share of the friction needs no easing.
const LIGHT_TORQUE: f32 = 0.1;

/// A tyre, and what drives and brakes it. Torques and inertia are given as they are felt at the rim.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tyre {
    /// The coefficients of friction along the tread and across it.
    pub friction: Vec2,
    /// The force at a small slip, divided by the load and by the slip ratio or angle.
    pub slip_stiffness: f32,
    /// The wheel's moment of inertia over its radius squared, in kilograms.
    pub rim_mass: f32,
    /// The driving torque over the radius, in newtons. It is negative in reverse.
    pub drive: f32,
    /// The most that the brake resists with, likewise.
    pub brake: f32,
    /// Eases the brake, so that no more than this share of the contact patch slides.
    pub anti_lock: Option<f32>,
    /// The same for the drive.
    pub traction_control: Option<f32>,
    /// Below this speed, traction control allows the slip that it does at this speed, or a vehicle could not start.
    pub starting_speed: f32,
}

impl Default for Tyre {
    fn default() -> Self {
        Self {
            friction: Vec2::ZERO,
            slip_stiffness: 1.0,
            rim_mass: 1.0,
            drive: 0.0,
            brake: 0.0,
            anti_lock: None,
            traction_control: None,
            starting_speed: 1.0,
        }
    }
}

/// What the drive gives a wheel in a substep, and the most that the brake takes.
#[derive(Clone, Copy, Default)]
pub(super) struct AxleImpulses {
    drive: f32,
    brake: f32,
}

/// `λ = clamp(base + weight (target - speed), ±bound)`, for the speed of the body over the ground.
pub(super) struct TyreRow {
    pub base: f32,
    pub weight: f32,
    pub target: f32,
    pub bound: f32,
}

impl AxleImpulses {
    /// The new rim speed, once the tyre has given the body this impulse.
    #[inline]
    pub fn spin(self, tyre: &Tyre, rim_speed: f32, impulse: f32) -> f32 {
        let momentum = tyre.rim_mass * rim_speed + self.drive - impulse;
        (momentum - momentum.clamp(-self.brake, self.brake)) / tyre.rim_mass
    }
}

impl Tyre {
    pub(super) fn is_valid(&self) -> bool {
        let shares = [self.anti_lock, self.traction_control].map(Option::unwrap_or_default);
        are_moderate(&[self.friction.x, self.friction.y, self.brake], 0.0)
            && are_moderate(&[shares[0], shares[1], self.starting_speed], 0.0)
            && are_moderate(&[self.slip_stiffness, self.rim_mass], LARGEST.recip())
            && are_moderate(&[self.drive], -LARGEST)
    }

    pub(super) fn has_grip(&self) -> bool {
        self.friction.max_element() > 0.0
    }

    /// How much of the friction a force uses in each direction, in newtons of load.
    #[inline]
    pub fn used_friction(&self, force: Vec2) -> Vec2 {
        force / self.friction.max(Vec2::splat(f32::MIN_POSITIVE))
    }

    /// The `|μ s|` at which the whole patch slides.
    #[inline]
    fn saturating_slip(&self, speed: f32) -> f32 {
        let friction = self.friction.max_element();
        3.0 * speed.abs() * friction * friction / self.slip_stiffness
    }

    /// The force in each direction, divided by the load and by the slip.
    #[inline]
    fn drag(&self, slip: Vec2, speed: f32) -> Vec2 {
        let size = (slip * self.friction).length().max(LEAST_SLIP);
        let saturating = self.saturating_slip(speed);
        let z = size / saturating;
        let per_slip = if z < 1.0 {
            (3.0 + z * (z - 3.0)) / saturating
        } else {
            size.recip()
        };
        self.friction * self.friction * per_slip
    }

    #[inline]
    pub(super) fn axle_impulses(&self, h: f32) -> AxleImpulses {
        AxleImpulses {
            drive: self.drive * h,
            brake: self.brake * h,
        }
    }

    /// The same, eased by the anti-lock brake and the traction control.
    #[inline(always)]
    pub(super) fn eased_impulses(
        &self,
        h: f32,
        motion: &WheelMotion,
        velocity: Vec2,
    ) -> AxleImpulses {
        // The impulse on the wheel that brings it to this share of sliding, and keeps it there.
        let to_reach = |share: f32, speed: f32| {
            let slip = share * self.saturating_slip(speed) / self.friction.x.max(LEAST_SLIP);
            let force = motion.load * self.drag(Vec2::new(slip, velocity.y), speed).x * slip;
            self.rim_mass * (velocity.x + slip - motion.rim_speed) + force * h
        };
        let AxleImpulses {
            mut drive,
            mut brake,
        } = self.axle_impulses(h);
        let is_near_the_limit =
            (self.drive.abs() + self.brake) > LIGHT_TORQUE * self.friction.x * motion.load;
        // A wheel that is about to stop must lock, to hold.
        if let Some(share) = self.anti_lock.filter(|_| is_near_the_limit)
            && self.rim_mass * velocity.x.abs() > brake
        {
            let way = velocity.x.signum();
            brake = brake.min((way * (drive - to_reach(-way * share, velocity.x))).max(0.0));
        }
        if let Some(share) = self.traction_control.filter(|_| is_near_the_limit)
            && drive != 0.0
        {
            let (way, speed) = (drive.signum(), velocity.x.abs().max(self.starting_speed));
            drive = way
                * drive
                    .abs()
                    .min((way * to_reach(way * share, speed) + brake).max(0.0));
        }
        AxleImpulses { drive, brake }
    }

    /// The rows along the tread and across it, for a substep of `h`. `velocity` is the body's over the ground,
    /// and `rigid` is the weight of a row that does not slip.
    #[inline(always)]
    pub(super) fn rows(
        &self,
        h: f32,
        motion: &WheelMotion,
        velocity: Vec2,
        axle: AxleImpulses,
        rigid: f32,
    ) -> [TyreRow; 2] {
        let drag = motion.load * h * self.drag(motion.slip, motion.rim_speed - motion.slip.x);
        // A drag stiffer than `rigid` is made up by keeping some of the last impulse. At rest all of it is
        // kept, so that nothing creeps.
        let kept = drag / (drag + rigid);
        let (base, weight) = (motion.force * (kept * h), kept * rigid);

        // The bounds are a box around the ellipse. If a sticking tyre used its corner, they close in.
        let used = self.used_friction(motion.force);
        let mut bounds = self.friction * (motion.load * h);
        if used.length() > (1.0 + FRICTION_ELLIPSE_TOLERANCE) * motion.load {
            bounds *= used.normalize_or_zero().abs();
        }
        let across = TyreRow {
            base: base.y,
            weight: weight.y,
            target: 0.0,
            bound: bounds.y,
        };

        let weight = weight.x;
        let (mass, momentum) = (self.rim_mass, self.rim_mass * motion.rim_speed);
        let along = if momentum.abs().max(axle.drive.abs()) <= axle.brake {
            // The brake can stop the wheel. So try to stop the body, as hard as the brake allows.
            let way = (base.x - weight * velocity.x).signum();
            let most = axle.brake + way * (momentum + axle.drive - mass * velocity.x);
            TyreRow {
                base: base.x,
                weight,
                target: 0.0,
                bound: bounds.x.min(most.max(0.0)),
            }
        } else {
            let series = mass / (mass + weight);
            TyreRow {
                base: base.x * series,
                weight: weight * series,
                target: axle.spin(self, motion.rim_speed, 0.0),
                bound: bounds.x,
            }
        };
        [along, across]
    }
}
