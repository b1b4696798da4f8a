//! Axis locks for a batch of bodies. A lock takes away a body's inverse mass along or about a world axis.

use super::solver_bodies::{InverseMass, Spatial};
use crate::math::Vec3;
use crate::math::lanes::{Lanes, Mask};
use crate::math::wide::WideVec3;
use crate::simulation::state::Body;
use crate::simulation::tuning::LOCKED_INVERSE_MASS;

#[derive(Clone, Copy, Default)]
pub struct WideAxisLocks<L: Lanes> {
    /// Whether any lane has a lock.
    pub any: bool,
    /// One on each locked axis, and zero on each free one.
    locked: Spatial<L>,
}

impl<L: Lanes> WideAxisLocks<L> {
    #[inline(always)]
    pub fn free() -> Self {
        Self {
            any: false,
            locked: Spatial::zero(),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, body: &Body) {
        if body.def.locks.any() {
            let locks = body.locks();
            self.any = true;
            self.locked
                .linear
                .set(lane, Vec3::ONE - locks.free_translation());
            self.locked
                .angular
                .set(lane, Vec3::ONE - locks.free_rotation());
        }
    }

    /// The lanes that have a translation lock.
    #[inline(always)]
    pub fn locks_translation(&self) -> Mask<L> {
        self.locked.linear.dot(self.locked.linear).gt(0.0)
    }

    /// The lanes that have no rotation lock.
    #[inline(always)]
    pub fn rotates_freely(&self) -> Mask<L> {
        self.locked.angular.dot(self.locked.angular).le(0.0)
    }

    /// Removes the locked components of a motion.
    #[inline(always)]
    pub fn allow(&self, Spatial { linear, angular }: Spatial<L>) -> Spatial<L> {
        Spatial {
            linear: linear - linear.scale(self.locked.linear),
            angular: angular - angular.scale(self.locked.angular),
        }
    }

    /// Removes the locked axes from `M⁻¹`, by a Schur complement for each. A little is left, so that a
    /// joint along a locked axis stays solvable.
    #[inline(always)]
    pub fn restrict(&self, mut inverse_mass: InverseMass<L>) -> InverseMass<L> {
        if !self.any {
            return inverse_mass;
        }
        inverse_mass.linear -=
            inverse_mass.linear.scale(self.locked.linear) * (1.0 - LOCKED_INVERSE_MASS);
        for axis in Vec3::AXES {
            let (axis, tensor) = (WideVec3::splat(axis), &mut inverse_mass.angular);
            let column = tensor.mul(axis);
            let taken = self.locked.angular.dot(axis) * (1.0 - LOCKED_INVERSE_MASS);
            let shares = column * (column.dot(axis).recip_or_zero() * taken);
            tensor.diagonal -= column.scale(shares);
            tensor.xy -= column.x * shares.y;
            tensor.xz -= column.x * shares.z;
            tensor.yz -= column.y * shares.z;
        }
        inverse_mass
    }
}
