//! The one joint that the solver knows, often called a six-degree-of-freedom or D6 joint.
//!
//! It joins two frames. Each of their six relative motions is locked, or else may have limits, a
//! motor and a spring. The named joints are presets of it.

use std::f32::consts::TAU;

use super::JointAxis;

/// How many coordinates a joint has: three translations, three rotations, and two for the swing
/// cone.
pub const COORDINATES: usize = 8;
/// Along the first frame's X, or the distance between the frames.
pub const SLIDE: usize = 0;
/// About X. The next two are the swing of X, about the first frame's Y and Z.
pub const TWIST: usize = 3;
/// The whole angle of that swing.
pub const CONE: usize = 6;
/// Around the cone's rim. It has a rate, on which friction acts, but no value.
pub const RIM: usize = 7;

#[derive(Clone, Copy, Default)]
pub struct SixAxis {
    pub locked: [bool; 6],
    /// What acts on each coordinate that is not locked.
    pub axes: [JointAxis; RIM],
    /// Whether [`SLIDE`] is the distance between the frames.
    pub is_radial: bool,
    pub cone_friction: f32,
    /// Of each coordinate's limits.
    pub compliances: [f32; RIM],
    /// Whether it is a hinge, although its swing may yield.
    pub is_compliant_hinge: bool,
}

impl SixAxis {
    /// Locks every axis but one.
    #[inline(always)]
    pub(super) fn free_only(&mut self, coordinate: usize, axis: JointAxis) {
        self.locked = [true; 6];
        (self.locked[coordinate], self.axes[coordinate]) = (false, axis);
    }

    #[inline(always)]
    pub fn is_locked(&self, coordinate: usize) -> bool {
        self.locked.get(coordinate) == Some(&true)
    }

    /// Whether anything acts on a coordinate that is not locked.
    #[inline(always)]
    pub fn acts_on(&self, coordinate: usize) -> bool {
        match self.axes.get(coordinate) {
            Some(axis) => axis.limits.is_some() || axis.motor.is_some() || axis.spring.is_some(),
            None => self.cone_friction > 0.0,
        }
    }

    /// Whether the twist counts whole turns. Only a hinge's does: a ball joint can undo one by
    /// swinging.
    #[inline(always)]
    pub fn counts_turns(&self) -> bool {
        self.is_compliant_hinge
            || (!self.locked[TWIST] && self.locked[TWIST + 1] && self.locked[TWIST + 2])
    }

    /// The twist angle nearest to which a first reading is taken: limits may span the half turn.
    #[inline]
    pub fn expected_twist(&self) -> f32 {
        match self.axes[TWIST].limits {
            Some((lower, upper)) if upper - lower < TAU => 0.5 * (lower + upper),
            Some((lower, upper)) => 0.0_f32.clamp(lower, upper),
            None => 0.0,
        }
    }
}
