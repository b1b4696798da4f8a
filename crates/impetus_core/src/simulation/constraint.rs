//! Constraint rows that are given as a function of the joint's two frames, as a game's own are.

use std::fmt;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::{JointAxis, MotorDef, SpringDef, SpringRate};
use crate::math::{Vec3, WorldPose};

/// A number beyond this in a row is taken for a mistake.
const LARGEST: f32 = 1e12;

/// A game's own rule for how two bodies may move.
///
/// The solver calls it twice in each substep, from any thread, and again when history is replayed.
/// So it must depend only on the frames and on `self`.
pub trait Constraint: Send + Sync + 'static {
    /// Adds up to six rows, always in the same order. `frames` are the joint's frames on its two
    /// bodies, in world space. Their positions are `f64`: subtract them before you round, as
    /// [`WorldPose::offset_to`] does.
    fn rows(&self, frames: [WorldPose; 2], rows: &mut ConstraintRows);
}

/// One number that depends on the poses of two frames, and how fast it changes as they move.
///
/// The solver holds the number at zero, unless the row is given limits, a motor or a spring.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConstraintRow {
    pub(super) value: f32,
    pub(super) linear: [Vec3; 2],
    pub(super) angular: [Vec3; 2],
    pub(super) axis: JointAxis,
}

impl ConstraintRow {
    /// A row with its whole Jacobian. If each frame has the velocity `v` and the angular velocity
    /// `ω`, in world axes, then `value` must change at the rate
    ///
    /// ```text
    /// linear[0] · v₀ + angular[0] · ω₀ + linear[1] · v₁ + angular[1] · ω₁
    /// ```
    pub fn new(value: f32, linear: [Vec3; 2], angular: [Vec3; 2]) -> Self {
        Self {
            value,
            linear,
            angular,
            ..Self::default()
        }
    }

    /// A value that grows as the second frame moves along `direction`, or the first against it.
    pub fn linear(value: f32, direction: Vec3) -> Self {
        Self::new(value, [-direction, direction], [Vec3::ZERO; 2])
    }

    /// A value that grows as the second frame turns about `axis`, or the first the other way.
    pub fn angular(value: f32, axis: Vec3) -> Self {
        Self::new(value, [Vec3::ZERO; 2], [-axis, axis])
    }

    /// Keeps the value within a range. Either end may be infinite.
    pub fn with_limits(mut self, min: f32, max: f32) -> Self {
        let clamp = |limit: f32| limit.clamp(-LARGEST, LARGEST);
        self.axis.limits = Some((clamp(min), clamp(max)));
        self
    }

    /// Changes the value at this rate, with at most this force.
    pub fn with_motor(mut self, velocity: f32, max_force: f32) -> Self {
        self.axis.motor = Some(MotorDef {
            velocity,
            target: None,
            max_force: max_force.clamp(-LARGEST, LARGEST),
        });
        self
    }

    /// Pulls the value to zero, with the force `stiffness · value + damping · rate`.
    pub fn with_spring(mut self, stiffness: f32, damping: f32) -> Self {
        self.axis.spring = Some(SpringDef {
            target: 0.0,
            rate: SpringRate::Stiffness { stiffness, damping },
        });
        self
    }

    /// The number that the row constrains.
    pub fn value(&self) -> f32 {
        self.value
    }

    /// The `linear` and `angular` of [`Self::new`].
    pub fn jacobian(&self) -> [[Vec3; 2]; 2] {
        [self.linear, self.angular]
    }

    /// How fast the value changes, given the frames' linear and angular velocities.
    pub(super) fn rate(&self, velocities: [(Vec3, Vec3); 2]) -> f32 {
        let of = |side: usize| {
            let (linear, angular) = velocities[side];
            self.linear[side].dot(linear) + self.angular[side].dot(angular)
        };
        of(0) + of(1)
    }

    fn is_valid(&self) -> bool {
        let is_moderate = |it: &Vec3| it.abs().cmplt(Vec3::splat(LARGEST)).all();
        let speed = self.axis.motor.map_or(0.0, |motor| motor.velocity);
        self.value.abs() < LARGEST
            && speed.abs() < LARGEST
            && self.linear.iter().chain(&self.angular).all(is_moderate)
            && self.axis.is_valid()
    }
}

/// The rows of one [`Constraint`].
#[derive(Clone, Debug, Default)]
pub struct ConstraintRows {
    list: ArrayVec<ConstraintRow, 6>,
    fault: Option<&'static str>,
}

impl ConstraintRows {
    /// Adds a row. One that makes no sense does nothing, and neither does a seventh.
    pub fn add(&mut self, mut row: ConstraintRow) {
        if row.axis == JointAxis::default() {
            row.axis = JointAxis::LOCKED;
        }
        if !row.is_valid() {
            self.fault = Some("has a row with a number that is not finite, or is out of range");
            row = ConstraintRow::default();
        }
        if self.list.try_push(row).is_err() {
            self.fault = Some("has more than six rows");
        }
    }

    /// The rows so far.
    pub fn as_slice(&self) -> &[ConstraintRow] {
        &self.list
    }

    /// What was wrong with a row, if anything.
    pub fn fault(&self) -> Option<&'static str> {
        self.fault
    }
}

/// A shared [`Constraint`]. Two are equal only if one is a clone of the other.
#[derive(Clone)]
pub struct ConstraintFn(pub Arc<dyn Constraint>);

impl ConstraintFn {
    pub fn new(constraint: impl Constraint) -> Self {
        Self(Arc::new(constraint))
    }
}

impl fmt::Debug for ConstraintFn {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("ConstraintFn")
    }
}

impl PartialEq for ConstraintFn {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
