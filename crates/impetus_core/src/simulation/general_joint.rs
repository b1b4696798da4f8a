//! The six-axis joint as a game gives it: any of the six motions may be locked, in any combination.

use serde::{Deserialize, Serialize};

use super::JointAxis;
use super::checks::are_non_negative;
use super::six_axis::{CONE, SLIDE, SixAxis, TWIST};
use crate::math::{Rot, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneralJoint {
    /// Along the game's X, Y and Z.
    pub linear: [JointAxis; 3],
    /// About them.
    pub angular: [JointAxis; 3],
    /// The half angle of a cone about X.
    pub swing_limit: Option<f32>,
}

impl GeneralJoint {
    /// Which of the game's axes is the solver's X. A lone free rotation must be, since only the twist
    /// can make whole turns.
    #[inline]
    pub fn lead_axis(&self) -> usize {
        let free = |axes: &[JointAxis; 3]| axes.map(|axis| !axis.is_locked());
        let candidates = match free(&self.angular) {
            _ if self.swing_limit.is_some() => return 0,
            [false, false, false] => free(&self.linear),
            turns => turns,
        };
        match candidates {
            [false, true, false] => 1,
            [false, false, true] => 2,
            _ => 0,
        }
    }

    /// The rotation from the game's frame to the solver's, which cycles the axes.
    pub fn basis(&self) -> Rot {
        let third = Rot {
            xyz: Vec3::splat(0.5),
            w: 0.5,
        };
        [Rot::IDENTITY, third, third.inverse()][self.lead_axis()]
    }

    /// Locks that do not fit the solver's patterns stay as they are: limits with no room between them.
    pub(super) fn six_axis(&self) -> SixAxis {
        let (mut joint, lead) = (SixAxis::default(), self.lead_axis());
        for (first, mut axes) in [(SLIDE, self.linear), (TWIST, self.angular)] {
            axes.rotate_left(lead);
            let fits = axes[1].is_locked() && axes[2].is_locked();
            for (coordinate, axis) in (first..).zip(axes) {
                match axis.is_locked() {
                    true if fits => joint.locked[coordinate] = true,
                    true => joint.axes[coordinate] = JointAxis::LOCKED,
                    false => joint.axes[coordinate] = axis,
                }
            }
        }
        joint.axes[CONE].limits = self.swing_limit.map(|limit| (f32::NEG_INFINITY, limit));
        joint
    }

    /// Whether nothing acts on any of its motions.
    pub(super) fn is_free(&self) -> bool {
        let mut axes = self.linear.iter().chain(&self.angular);
        axes.all(|axis| *axis == JointAxis::default()) && self.swing_limit.is_none()
    }

    pub(super) fn is_valid(&self) -> bool {
        let mut axes = self.linear.iter().chain(&self.angular);
        axes.all(JointAxis::is_valid) && are_non_negative(self.swing_limit.as_slice())
    }
}
