//! The joints that tie one motion to another. Other joints must hold their bodies in place.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::declare::{drives, joint};
use super::parts::*;
use crate::components::change_queue::redefine;
use crate::hierarchy::clone_entity_references;
use crate::math::DVec3;
use crate::simulation::{Constraint, ConstraintFn};

joint! {
    /// Makes the second body turn `ratio` times as far as the first. Each body needs a hinge of its own, and its
    /// anchor must be on that hinge's axis.
    #[derive(Copy)]
    GearJoint(ratio: f32) {
        /// It is negative for two wheels in mesh, and positive for a belt.
        ratio: f32 = ratio,
        /// The first body's axle, in its joint frame. The default is Z, as for a hinge.
        axis1: Vec3 = Vec3::Z,
        /// The second body's axle, in its joint frame.
        axis2: Vec3 = Vec3::Z,
    }
}

impl GearJoint {
    /// Sets each body's axle, in its joint frame.
    pub const fn with_axes(mut self, axis1: Vec3, axis2: Vec3) -> Self {
        (self.axis1, self.axis2) = (axis1, axis2);
        self
    }
}

joint! {
    /// Makes the second body, the rack, slide as the first, the pinion, turns. The pinion needs a hinge, with its
    /// anchor on that hinge's axis, and the rack needs a slider.
    #[derive(Copy)]
    RackAndPinionJoint(radius: f32) {
        /// How many metres the rack slides for each radian. A negative radius reverses it.
        radius: f32 = radius,
        /// The pinion's axle, in its joint frame. The default is Z, as for a hinge.
        hinge_axis: Vec3 = Vec3::Z,
        /// The rack's direction, in its joint frame. The default is X, as for a slider.
        slider_axis: Vec3 = Vec3::X,
    }
}

impl RackAndPinionJoint {
    /// Sets the pinion's axle and the rack's direction, each in its joint frame.
    pub const fn with_axes(mut self, hinge_axis: Vec3, slider_axis: Vec3) -> Self {
        (self.hinge_axis, self.slider_axis) = (hinge_axis, slider_axis);
        self
    }
}

joint! {
    /// A cable with no mass, which runs from each anchor over a fixed point in the world.
    #[derive(Copy)]
    PulleyJoint(pulley1: Vec3, pulley2: Vec3) {
        /// The point that the first body hangs from, in world axes and relative to `base`.
        pulley1: Vec3 = pulley1,
        /// The point that the second body hangs from.
        pulley2: Vec3 = pulley2,
        /// The exact place that the two points are relative to. If it is `None`, the next sync sets it to the
        /// [origin](crate::PhysicsOrigin).
        base: Option<DVec3> = None,
        /// How many strands hold the second body, as in a block and tackle. The default is 1.
        ratio: f32 = 1.0,
        /// The limits, motor and spring of the cable's length: the first strand, plus `ratio` times the second. If
        /// there are none, it is limited to its initial length, and can go slack.
        length: JointFreedom = JointFreedom::FREE,
    }
}

impl PulleyJoint {
    /// Sets how many strands hold the second body.
    pub const fn with_ratio(mut self, ratio: f32) -> Self {
        self.ratio = ratio;
        self
    }

    /// Makes the two points relative to this exact place.
    pub const fn with_base(mut self, base: DVec3) -> Self {
        self.base = Some(base);
        self
    }

    /// Lets the cable be this long, or shorter.
    pub const fn with_length(mut self, length: f32) -> Self {
        self.length.limits = Some((0.0, length));
        self
    }

    /// The cable's length, with the anchors at these points relative to `base`.
    pub fn length_between(&self, anchor1: Vec3, anchor2: Vec3) -> f32 {
        anchor1.distance(self.pulley1) + self.ratio * anchor2.distance(self.pulley2)
    }

    drives!(length);
}

joint! {
    /// A joint that follows a game's own [`Constraint`]. It is solved together with all other joints.
    CustomJoint(constraint: impl Constraint) {
        /// To change the constraint, write another.
        constraint: SharedConstraint = SharedConstraint::new(constraint),
    }
}

/// The [`Constraint`] of a [`CustomJoint`]. Bytes cannot hold a function, so only its presence is stored.
#[derive(Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
pub struct SharedConstraint(pub(crate) ConstraintFn);

impl SharedConstraint {
    /// Wraps a constraint, so that joints and snapshots can share it.
    pub fn new(constraint: impl Constraint) -> Self {
        Self(ConstraintFn::new(constraint))
    }
}
