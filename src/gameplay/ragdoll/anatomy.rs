//! The measurements of a person of unit height and mass, who stands on the origin and faces -Z.
//!
//! The joints' heights are Drillis and Contini's (1966) and the masses Dempster's (1955), as Winter's
//! *Biomechanics and Motor Control of Human Movement* lists them. Girths and limits are our own.

use bevy::prelude::*;

/// One body of a [`Ragdoll`](super::Ragdoll). Its origin is at the joint that it hangs from, and it starts aligned
/// with the root's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum RagdollPart {
    Pelvis,
    Belly,
    Chest,
    /// With the neck.
    Head,
    LeftArm,
    /// With the hand.
    LeftForearm,
    LeftThigh,
    LeftShin,
    LeftFoot,
    RightArm,
    /// With the hand.
    RightForearm,
    RightThigh,
    RightShin,
    RightFoot,
}

use RagdollPart::*;

impl RagdollPart {
    pub(crate) const ALL: [Self; 14] = [
        Pelvis,
        Belly,
        Chest,
        Head,
        LeftArm,
        LeftForearm,
        LeftThigh,
        LeftShin,
        LeftFoot,
        RightArm,
        RightForearm,
        RightThigh,
        RightShin,
        RightFoot,
    ];

    /// The `Name` of its entity, such as "left forearm".
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The part that it hangs from; the pelvis has none.
    pub fn parent(self) -> Option<Self> {
        self.row().1
    }

    pub(super) fn segment(self) -> &'static Segment {
        self.row().2
    }

    /// The scale that converts the right side's measurements to this part's side.
    pub(super) fn mirror(self) -> Vec3 {
        match self {
            LeftArm | LeftForearm | LeftThigh | LeftShin | LeftFoot => vec3(-1.0, 1.0, 1.0),
            _ => Vec3::ONE,
        }
    }

    fn row(self) -> (&'static str, Option<Self>, &'static Segment) {
        match self {
            Pelvis => ("pelvis", None, &PELVIS),
            Belly => ("belly", Some(Pelvis), &BELLY),
            Chest => ("chest", Some(Belly), &CHEST),
            Head => ("head", Some(Chest), &HEAD),
            LeftArm => ("left arm", Some(Chest), &ARM),
            LeftForearm => ("left forearm", Some(LeftArm), &FOREARM),
            LeftThigh => ("left thigh", Some(Pelvis), &THIGH),
            LeftShin => ("left shin", Some(LeftThigh), &SHIN),
            LeftFoot => ("left foot", Some(LeftShin), &FOOT),
            RightArm => ("right arm", Some(Chest), &ARM),
            RightForearm => ("right forearm", Some(RightArm), &FOREARM),
            RightThigh => ("right thigh", Some(Pelvis), &THIGH),
            RightShin => ("right shin", Some(RightThigh), &SHIN),
            RightFoot => ("right foot", Some(RightShin), &FOOT),
        }
    }
}

pub struct Segment {
    pub mass: f32,
    pub joint: Vec3,
    pub flesh: &'static [Flesh],
    pub range: Range,
    /// The joint's friction torque, divided by the whole body's weight times its height.
    pub friction: f32,
}

pub enum Flesh {
    /// The ends of its axis, and its radius.
    Capsule(Vec3, Vec3, f32),
    /// Its centre and size.
    Block(Vec3, Vec3),
}

/// A joint's range of motion, in degrees. A rotation about X takes a hanging limb forward, and one about Z takes it to
/// the right.
#[derive(Clone, Copy, Debug)]
pub enum Range {
    /// The minimum and maximum rotation about X.
    Hinge(f32, f32),
    /// A cone with the half angle `swing`, whose axis is rotated by `lean` from the standing pose.
    Socket { lean: Vec3, swing: f32, twist: f32 },
}

const fn socket(forward: f32, outward: f32, swing: f32, twist: f32) -> Range {
    let lean = vec3(forward, 0.0, outward);
    Range::Socket { lean, swing, twist }
}

const fn across(half_width: f32, y: f32, z: f32, radius: f32) -> Flesh {
    Flesh::Capsule(vec3(-half_width, y, z), vec3(half_width, y, z), radius)
}

const fn upright(x: f32, [bottom, top]: [f32; 2], z: f32, radius: f32) -> Flesh {
    Flesh::Capsule(vec3(x, bottom, z), vec3(x, top, z), radius)
}

const SHOULDER: f32 = 0.125;
const HIP: f32 = 0.05;

const PELVIS: Segment = Segment {
    mass: 0.142,
    joint: vec3(0.0, 0.53, 0.0),
    flesh: &[across(0.035, 0.545, 0.0, 0.06)],
    range: Range::Hinge(0.0, 0.0),
    friction: 0.0,
};
const BELLY: Segment = Segment {
    mass: 0.139,
    joint: vec3(0.0, 0.59, 0.0),
    flesh: &[across(0.025, 0.64, -0.008, 0.058)],
    range: socket(-10.0, 0.0, 25.0, 15.0),
    friction: 0.003,
};
const CHEST: Segment = Segment {
    mass: 0.216,
    joint: vec3(0.0, 0.68, 0.0),
    flesh: &[
        across(0.033, 0.725, -0.012, 0.06),
        across(0.055, 0.783, -0.006, 0.05),
    ],
    range: socket(-5.0, 0.0, 20.0, 25.0),
    friction: 0.003,
};
const HEAD: Segment = Segment {
    mass: 0.081,
    joint: vec3(0.0, 0.835, 0.0),
    flesh: &[
        upright(0.0, [0.84, 0.88], -0.006, 0.026),
        upright(0.0, [0.923, 0.947], -0.012, 0.053),
    ],
    range: socket(0.0, 0.0, 40.0, 60.0),
    friction: 0.001,
};
const ARM: Segment = Segment {
    mass: 0.028,
    joint: vec3(SHOULDER, 0.818, 0.0),
    flesh: &[upright(SHOULDER, [0.645, 0.803], 0.0, 0.028)],
    range: socket(45.0, 50.0, 95.0, 60.0),
    friction: 0.0005,
};
const FOREARM: Segment = Segment {
    mass: 0.022,
    joint: vec3(SHOULDER, 0.63, 0.0),
    flesh: &[upright(SHOULDER, [0.4, 0.62], 0.0, 0.023)],
    range: Range::Hinge(0.0, 140.0),
    friction: 0.0003,
};
const THIGH: Segment = Segment {
    mass: 0.1,
    joint: vec3(HIP, 0.53, 0.0),
    flesh: &[upright(HIP, [0.31, 0.5], 0.0, 0.044)],
    range: socket(42.0, 10.0, 62.0, 30.0),
    friction: 0.0015,
};
const SHIN: Segment = Segment {
    mass: 0.0465,
    joint: vec3(HIP, 0.285, 0.0),
    flesh: &[upright(HIP, [0.06, 0.27], 0.0, 0.032)],
    range: Range::Hinge(-135.0, 0.0),
    friction: 0.0008,
};
const FOOT: Segment = Segment {
    mass: 0.0145,
    joint: vec3(HIP, 0.039, 0.0),
    flesh: &[Flesh::Block(
        vec3(HIP, 0.0195, -0.04),
        vec3(0.055, 0.039, 0.152),
    )],
    range: Range::Hinge(-45.0, 20.0),
    friction: 0.0003,
};
