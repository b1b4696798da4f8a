//! The one joint that the solver knows: two frames, each of whose six relative motions is locked, or
//! else may be limited, driven and sprung. The five named joints are presets of it.

use super::{JointAxis, JointKind, SpringDef};

/// A joint's coordinates, by index. First come the three along, and then the three about.
pub const COORDINATES: usize = 8;
/// Along the first frame's X, or the distance between the frames.
pub const SLIDE: usize = 0;
/// About X. The next two are the swing of X, about the first frame's Y and Z.
pub const TWIST: usize = 3;
/// The whole angle of that swing.
pub const CONE: usize = 6;
/// Round the cone's rim. It has a rate, on which friction acts, but no value.
pub const RIM: usize = 7;

#[derive(Clone, Copy, Default)]
pub struct SixAxis {
    pub locked: [bool; 6],
    /// What acts on each coordinate that is not locked.
    pub axes: [JointAxis; RIM],
    /// Whether [`SLIDE`] is the distance between the frames.
    pub is_radial: bool,
    pub cone_friction: f32,
}

impl JointKind {
    #[inline(always)]
    pub fn six_axis(&self) -> SixAxis {
        let mut joint = SixAxis::default();
        match *self {
            Self::Distance(length) => (joint.axes[SLIDE], joint.is_radial) = (length, true),
            Self::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                joint.locked[..TWIST].fill(true);
                joint.axes[TWIST..CONE].copy_from_slice(&turns);
                if let Some(limit) = swing_limit {
                    joint.axes[CONE].limits = Some((f32::NEG_INFINITY, limit));
                    joint.cone_friction = cone_friction;
                }
            }
            Self::Revolute(hinge) => joint.free_only(TWIST, hinge),
            Self::Prismatic(slide) => joint.free_only(SLIDE, slide),
            Self::Fixed(None) => joint.locked = [true; 6],
            Self::Fixed(Some(spring)) => {
                for axis in &mut joint.axes[..CONE] {
                    axis.spring = Some(SpringDef {
                        target: 0.0,
                        ..spring
                    });
                }
            }
        }
        joint
    }
}

impl SixAxis {
    #[inline(always)]
    fn free_only(&mut self, coordinate: usize, axis: JointAxis) {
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

    /// Only a hinge winds up: a ball joint can undo a whole twist by swinging.
    #[inline(always)]
    pub fn counts_turns(&self) -> bool {
        !self.locked[TWIST] && self.locked[TWIST + 1] && self.locked[TWIST + 2]
    }
}
