//! Locked axes: world directions that a body cannot move along or turn about.

use serde::{Deserialize, Serialize};

use crate::math::{Mat3, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AxisLocks {
    pub translation: [bool; 3],
    pub rotation: [bool; 3],
}

impl AxisLocks {
    #[inline]
    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// One along each free axis, and zero along each locked one.
    #[inline]
    pub fn free_translation(self) -> Vec3 {
        Vec3::from(self.translation.map(|is_locked| f32::from(!is_locked)))
    }

    #[inline]
    pub fn free_rotation(self) -> Vec3 {
        Vec3::from(self.rotation.map(|is_locked| f32::from(!is_locked)))
    }

    /// The inverse inertia tensor with the locked rotations eliminated, one Schur complement for
    /// each. Merely zeroing their rows would be wrong when the body's principal axes are not the
    /// world's.
    pub fn constrain_inverse_inertia(self, mut inverse_inertia: Mat3) -> Mat3 {
        for axis in (0..3).filter(|&axis| self.rotation[axis]) {
            let column = inverse_inertia.col(axis);
            if column[axis] > 0.0 {
                let shares = column / column[axis];
                inverse_inertia -=
                    Mat3::from_cols(column * shares.x, column * shares.y, column * shares.z);
            }
        }
        let free = Mat3::from_diagonal(self.free_rotation());
        free * inverse_inertia * free
    }
}
