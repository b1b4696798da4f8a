//! A joint's range of motion, which gives way to the animation.
//!
//! A rotation is measured as the solver measures it: a twist about X, and then a swing of X about Y and Z. A hinge
//! turns about X. An animation may leave the range, and a limit that then held would snap the limb back. So the limits
//! open as far as the animation goes, and close behind the limb as it returns, like a ratchet.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Rot;

/// The ratchet closes in steps of at least this many radians. A change to a joint wakes its bodies.
const TOOTH: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub twist: (f32, f32),
    /// The half angle of a cone. For a hinge, the play about each of Y and Z.
    pub swing: f32,
    pub is_hinge: bool,
}

impl Range {
    pub fn hinge(min: f32, max: f32) -> Self {
        Self {
            twist: (min, max),
            swing: 0.0,
            is_hinge: true,
        }
    }

    pub fn ball(swing: f32, twist: f32) -> Self {
        Self {
            twist: (-twist, twist),
            swing,
            is_hinge: false,
        }
    }

    /// The twist, and the swing about Y and Z. The twist is the one nearest to the middle of the range.
    pub fn measure(self, turn: Rot) -> Vec3 {
        let middle = 0.5 * (self.twist.0 + self.twist.1);
        let twist = middle + wrap(2.0 * libm::atan2f(turn.xyz.x, turn.w) - middle);
        let swung = turn * Vec3::X;
        let (axis, sine) = vec2(-swung.z, swung.y).normalize_and_length();
        let swing = axis * libm::atan2f(sine, swung.x);
        vec3(twist, swing.x, swing.y)
    }

    /// Opens it to hold these angles, with some slack.
    pub fn including(self, angles: Vec3, slack: f32) -> Self {
        Self {
            twist: (
                self.twist.0.min(angles.x - slack).max(-TAU),
                self.twist.1.max(angles.x + slack).min(TAU),
            ),
            swing: self.swing.max(self.swing_of(angles) + slack).min(PI),
            ..self
        }
    }

    /// Moves each limit to where it is `wanted`, but never inwards past the joint's present angles.
    pub fn ratchet(self, wanted: Self, angles: Vec3) -> Self {
        let upper = |old: f32, wanted: f32, angle: f32| {
            if angle.min(old) <= wanted {
                wanted
            } else if angle < old - TOOTH {
                angle
            } else {
                old
            }
        };
        Self {
            twist: (
                -upper(-self.twist.0, -wanted.twist.0, -angles.x),
                upper(self.twist.1, wanted.twist.1, angles.x),
            ),
            swing: upper(self.swing, wanted.swing, self.swing_of(angles)),
            ..self
        }
    }

    fn swing_of(self, angles: Vec3) -> f32 {
        if self.is_hinge {
            angles.yz().abs().max_element()
        } else {
            angles.yz().length()
        }
    }
}

/// The same angle, from -π to π.
pub fn wrap(angle: f32) -> f32 {
    angle - TAU * libm::roundf(angle / TAU)
}
