//! The joints that hold two frames together.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::declare::{compliances, drives, joint};
use super::parts::*;
use crate::components::change_queue::redefine;
use crate::hierarchy::clone_entity_references;

joint! {
    /// Constrains the distance between two anchors, to make a rod, a rope or a spring.
    #[derive(Copy)]
    DistanceJoint {
        /// The limits, motor and spring of the distance. Equal limits make a rod. If there are no limits, motor or
        /// spring, both limits are set to the initial distance between the anchors.
        distance: JointFreedom = JointFreedom::FREE,
    }
}

impl DistanceJoint {
    /// Anchors each body at its own point in world space.
    pub const fn with_anchors(mut self, anchor1: Vec3, anchor2: Vec3) -> Self {
        self.frame1.anchor = JointAnchor::FromGlobal(anchor1);
        self.frame2.anchor = JointAnchor::FromGlobal(anchor2);
        self
    }

    /// Makes a rod of this length.
    pub const fn with_length(self, length: f32) -> Self {
        self.with_limits(length, length)
    }

    /// Keeps the distance within a range. A `min` of zero makes a rope.
    pub const fn with_limits(mut self, min: f32, max: f32) -> Self {
        self.distance.limits = Some((min, max));
        self
    }

    drives!(distance);
}

joint! {
    /// A hinge: the bodies share a point and turn about one axis.
    #[derive(Copy)]
    RevoluteJoint {
        /// The hinge axis, in the joint's frames. The default is Z.
        hinge_axis: Vec3 = Vec3::Z,
        /// The second body's right-handed rotation about the axis. The angle does not wrap at a full turn.
        angle: JointFreedom = JointFreedom::FREE,
    }
}

impl RevoluteJoint {
    /// Sets the hinge axis, in the joint's frames.
    pub const fn with_hinge_axis(mut self, axis: Vec3) -> Self {
        self.hinge_axis = axis;
        self
    }

    /// Keeps the angle within a range, in radians.
    pub const fn with_angle_limits(mut self, min: f32, max: f32) -> Self {
        self.angle.limits = Some((min, max));
        self
    }

    drives!(angle);
    compliances! {
        with_point_compliance: point, "the shared point";
        with_align_compliance: angle, "the axes' alignment";
        with_limit_compliance: limit, "the limits";
    }
}

joint! {
    /// A slider: the bodies slide along one axis, and cannot rotate relative to each other.
    #[derive(Copy)]
    PrismaticJoint {
        /// The slider axis, in the joint's frames. The default is X.
        slider_axis: Vec3 = Vec3::X,
        /// How far the second anchor is along the axis from the first.
        travel: JointFreedom = JointFreedom::FREE,
    }
}

impl PrismaticJoint {
    /// Sets the slider axis, in the joint's frames.
    pub const fn with_slider_axis(mut self, axis: Vec3) -> Self {
        self.slider_axis = axis;
        self
    }

    /// Keeps the travel within a range, in metres.
    pub const fn with_limits(mut self, min: f32, max: f32) -> Self {
        self.travel.limits = Some((min, max));
        self
    }

    drives!(travel);
    compliances! {
        with_align_compliance: point, "the position across the rail";
        with_angle_compliance: angle, "the rotation";
        with_limit_compliance: limit, "the limits";
    }
}

joint! {
    /// A ball and socket: the bodies share a point and turn freely about it.
    #[derive(Copy)]
    SphericalJoint {
        /// The twist axis, in the joint's frames. The default is Y.
        twist_axis: Vec3 = Vec3::Y,
        /// The maximum angle between the two bodies' twist axes, in radians. This is the half angle of a cone.
        swing_limit: Option<f32> = None,
        /// The second body's right-handed rotation about the twist axis.
        twist: JointFreedom = JointFreedom::FREE,
        /// Its swing about each of the two [`swing_axes`](Self::swing_axes).
        swing: [JointFreedom; 2] = [JointFreedom::FREE; 2],
        /// The coefficient of friction for sliding round the rim of the swing limit; 0 by default.
        #[serde(default)]
        #[reflect(default)]
        cone_friction: f32 = 0.0,
    }
}

impl SphericalJoint {
    /// Sets the twist axis, in the joint's frames.
    pub const fn with_twist_axis(mut self, axis: Vec3) -> Self {
        self.twist_axis = axis;
        self
    }

    /// Keeps the swing within a cone of this half angle, in radians.
    pub const fn with_swing_limit(mut self, half_angle: f32) -> Self {
        self.swing_limit = Some(half_angle);
        self
    }

    /// Gives the rim of the swing limit this coefficient of friction, so that a limb that leans on
    /// it comes to rest.
    pub const fn with_cone_friction(mut self, coefficient: f32) -> Self {
        self.cone_friction = coefficient;
        self
    }

    /// Keeps the twist within a range, in radians.
    pub const fn with_twist_limits(mut self, min: f32, max: f32) -> Self {
        self.twist.limits = Some((min, max));
        self
    }

    /// Drives the twist at a speed, or to an angle.
    pub const fn with_twist_motor(mut self, motor: JointMotor) -> Self {
        self.twist.motor = Some(motor);
        self
    }

    /// Adds joint friction of up to this torque about each axis, using motors with a target speed of zero.
    pub const fn with_friction(mut self, max_torque: f32) -> Self {
        let brake = Some(JointMotor::new(0.0, max_torque));
        (self.twist.motor, self.swing[0].motor, self.swing[1].motor) = (brake, brake, brake);
        self
    }

    /// Pulls the twist to the spring's target, and the swing to zero.
    pub const fn with_spring(mut self, spring: JointSpring) -> Self {
        self.twist.spring = Some(spring);
        self.swing[0].spring = Some(spring.with_target(0.0));
        self.swing[1].spring = self.swing[0].spring;
        self
    }

    /// The axes of [`swing`](Self::swing) in the first frame. They are Y and Z, rotated by the shortest arc from X to
    /// the twist axis.
    pub fn swing_axes(&self) -> [Vec3; 2] {
        let turn = crate::math::Rot::from_arc(Vec3::X, self.twist_axis.normalize_or(Vec3::X));
        [turn * Vec3::Y, turn * Vec3::Z]
    }

    compliances! {
        with_point_compliance: point, "the shared point";
        with_swing_compliance: swing, "the swing's limits";
        with_twist_compliance: limit, "the twist's limits";
    }
}

joint! {
    /// A weld: the two frames are held together. To weld bodies in their current poses, use
    /// [`with_anchor`](Self::with_anchor) and [`with_basis`](Self::with_basis).
    #[derive(Copy)]
    FixedJoint {
        /// Makes the weld springy. The spring's target is ignored. A stiffness and a damping apply to both translation
        /// and rotation.
        spring: Option<JointSpring> = None,
    }
}

impl FixedJoint {
    /// Makes the weld flex like this spring.
    pub const fn with_spring(mut self, spring: JointSpring) -> Self {
        self.spring = Some(spring);
        self
    }

    compliances! {
        with_point_compliance: point, "the shared point";
        with_angle_compliance: angle, "the rotation";
    }
}

joint! {
    /// The general joint: each of the six relative motions is locked, or has its own limits, motor and spring. All
    /// are locked at first.
    ///
    /// The rotation is a twist about X, and then a swing about Y and Z. If only one rotation is free, it can make
    /// whole turns. If more are, only the twist can, so put a wheel's axle along X.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_impetus::prelude::*;
    /// # let [table, puck] = [Entity::PLACEHOLDER; 2];
    /// // The puck slides and spins in the table's plane.
    /// let (free, locked) = (JointFreedom::FREE, JointFreedom::LOCKED);
    /// let joint = SixAxisJoint::new(table, puck).with_linear([free, locked, free]).with_angular([locked, free, locked]);
    /// ```
    #[derive(Copy)]
    SixAxisJoint {
        /// How far the second anchor is along the first frame's X, Y and Z.
        linear: [JointFreedom; 3] = [JointFreedom::LOCKED; 3],
        /// The second frame's right-handed rotation about them.
        angular: [JointFreedom; 3] = [JointFreedom::LOCKED; 3],
        /// The maximum angle between the two frames' X axes, in radians.
        swing_limit: Option<f32> = None,
    }
}

impl SixAxisJoint {
    /// Sets the motions along X, Y and Z.
    pub const fn with_linear(mut self, axes: [JointFreedom; 3]) -> Self {
        self.linear = axes;
        self
    }

    /// Sets the rotations about X, Y and Z.
    pub const fn with_angular(mut self, axes: [JointFreedom; 3]) -> Self {
        self.angular = axes;
        self
    }

    /// Keeps the swing of X within a cone of this half angle, in radians.
    pub const fn with_swing_limit(mut self, half_angle: f32) -> Self {
        self.swing_limit = Some(half_angle);
        self
    }
}
