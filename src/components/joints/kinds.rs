//! The joint components.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::parts::{JointAnchor, JointBasis, JointFrame, JointFreedom, JointMotor, JointSpring};
use crate::components::change_queue::redefine;
use crate::hierarchy::clone_entity_references;

/// Declares a joint component, with the fields and builders that all joints share.
macro_rules! joint {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr,)* }
    ) => {
        $(#[$doc])*
        ///
        /// The joint waits until both its bodies exist. Its fields may be changed at any time.
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[component(on_insert = redefine, on_remove = redefine, clone_behavior = Custom(clone_entity_references::<Self>))]
        #[reflect(Component, Clone, Debug, PartialEq)]
        #[type_path = "bevy_impetus"]
        #[non_exhaustive]
        pub struct $name {
            /// The body that the coordinates are measured from.
            #[entities]
            pub body1: Entity,
            /// The body whose motion they measure.
            #[entities]
            pub body2: Entity,
            /// The joint's frame on the first body.
            pub frame1: JointFrame,
            /// The joint's frame on the second body.
            pub frame2: JointFrame,
            /// Whether the two bodies collide with each other. By default they do not.
            pub collide: bool,
            /// It breaks when its force over a step is more than this, in newtons.
            pub break_force: Option<f32>,
            /// It breaks when its torque over a step is more than this, in newton metres.
            pub break_torque: Option<f32>,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            /// Joins two bodies at their origins, with frames turned as the bodies are.
            pub fn new(body1: Entity, body2: Entity) -> Self {
                let (frame1, frame2) = default();
                Self {
                    body1, body2, frame1, frame2,
                    collide: false, break_force: None, break_torque: None,
                    $($field: $default,)*
                }
            }

            /// Holds both bodies at this point of the world.
            pub const fn with_anchor(mut self, anchor: Vec3) -> Self {
                self.frame1.anchor = JointAnchor::FromGlobal(anchor);
                self.frame2.anchor = JointAnchor::FromGlobal(anchor);
                self
            }

            /// Holds the first body at this point of its own frame.
            pub const fn with_local_anchor1(mut self, anchor: Vec3) -> Self {
                self.frame1.anchor = JointAnchor::Local(anchor);
                self
            }

            /// Holds the second body at this point of its own frame.
            pub const fn with_local_anchor2(mut self, anchor: Vec3) -> Self {
                self.frame2.anchor = JointAnchor::Local(anchor);
                self
            }

            /// Turns both frames this way in the world, so that the bodies' present rotations are
            /// the joint's zero. With the identity, the joint's axis is given in world axes.
            pub const fn with_basis(mut self, basis: Quat) -> Self {
                self.frame1.basis = JointBasis::FromGlobal(basis);
                self.frame2.basis = JointBasis::FromGlobal(basis);
                self
            }

            /// Turns the first frame this way relative to its body.
            pub const fn with_local_basis1(mut self, basis: Quat) -> Self {
                self.frame1.basis = JointBasis::Local(basis);
                self
            }

            /// Turns the second frame this way relative to its body.
            pub const fn with_local_basis2(mut self, basis: Quat) -> Self {
                self.frame2.basis = JointBasis::Local(basis);
                self
            }

            /// Sets whether the two bodies collide with each other.
            pub const fn with_collision(mut self, collide: bool) -> Self {
                self.collide = collide;
                self
            }

            /// Breaks the joint at this force: see [`JointBroken`](crate::JointBroken).
            pub const fn with_break_force(mut self, force: f32) -> Self {
                self.break_force = Some(force);
                self
            }

            /// Breaks the joint at this torque: see [`JointBroken`](crate::JointBroken).
            pub const fn with_break_torque(mut self, torque: f32) -> Self {
                self.break_torque = Some(torque);
                self
            }
        }
    };
}

/// Adds the builders that drive a joint's one free motion.
macro_rules! drives {
    ($freedom:ident) => {
        /// Drives the joint at a speed, or to a position.
        pub const fn with_motor(mut self, motor: JointMotor) -> Self {
            self.$freedom.motor = Some(motor);
            self
        }

        /// Pulls the joint to the spring's target.
        pub const fn with_spring(mut self, spring: JointSpring) -> Self {
            self.$freedom.spring = Some(spring);
            self
        }
    };
}

joint! {
    /// Governs the distance between two anchors: a rod, a rope or a spring.
    DistanceJoint {
        /// Equal limits make a rod. With no limits, motor or spring, both limits are set to the
        /// distance at which the joint finds its anchors.
        distance: JointFreedom = JointFreedom::FREE,
    }
}

impl DistanceJoint {
    /// Holds each body at its own point of the world.
    pub const fn with_anchors(mut self, anchor1: Vec3, anchor2: Vec3) -> Self {
        self.frame1.anchor = JointAnchor::FromGlobal(anchor1);
        self.frame2.anchor = JointAnchor::FromGlobal(anchor2);
        self
    }

    /// Makes a rod of this length.
    pub const fn with_length(self, length: f32) -> Self {
        self.with_limits(length, length)
    }

    /// Keeps the distance within a range. From zero, that makes a rope.
    pub const fn with_limits(mut self, min: f32, max: f32) -> Self {
        self.distance.limits = Some((min, max));
        self
    }

    drives!(distance);
}

joint! {
    /// A hinge: the bodies share a point and turn about one axis.
    RevoluteJoint {
        /// In the axes of the frames; Z by default.
        hinge_axis: Vec3 = Vec3::Z,
        /// The second body's right-handed turn about the axis. It counts whole turns.
        angle: JointFreedom = JointFreedom::FREE,
    }
}

impl RevoluteJoint {
    /// Turns about this axis of the frames.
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
}

joint! {
    /// A slider: the bodies turn as one and slide along one axis.
    PrismaticJoint {
        /// In the axes of the frames; X by default.
        slider_axis: Vec3 = Vec3::X,
        /// How far the second anchor is along the axis from the first.
        travel: JointFreedom = JointFreedom::FREE,
    }
}

impl PrismaticJoint {
    /// Slides along this axis of the frames.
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
}

joint! {
    /// A ball and socket: the bodies share a point and turn freely about it.
    SphericalJoint {
        /// In the axes of the frames; Y by default.
        twist_axis: Vec3 = Vec3::Y,
        /// The most that the two bodies' twist axes may part: a cone's half angle, in radians.
        swing_limit: Option<f32> = None,
        /// The second body's right-handed turn about the twist axis.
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
    /// Twists about this axis of the frames.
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

    /// Resists every turn with up to this torque about each axis, by motors that stand still.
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

    /// The axes of [`swing`](Self::swing) in the first frame: where Y and Z go in the shortest turn
    /// from X to the twist axis.
    pub fn swing_axes(&self) -> [Vec3; 2] {
        let turn = crate::math::Rot::from_arc(Vec3::X, self.twist_axis.normalize_or(Vec3::X));
        [turn * Vec3::Y, turn * Vec3::Z]
    }
}

joint! {
    /// A weld: the two frames are held together. To weld bodies as they stand, give it
    /// [`with_anchor`](Self::with_anchor) and [`with_basis`](Self::with_basis).
    FixedJoint {
        /// Makes the weld yield. The target is unused, and a stiffness and a damping serve for both
        /// shifts and turns.
        spring: Option<JointSpring> = None,
    }
}

impl FixedJoint {
    /// Makes the weld yield like this spring.
    pub const fn with_spring(mut self, spring: JointSpring) -> Self {
        self.spring = Some(spring);
        self
    }
}

/// Leaves the joint on this entity slack. A joint that breaks gets it; remove it to mend the joint.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointDisabled;
