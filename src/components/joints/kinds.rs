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
            /// The first body, which the joint's coordinates are measured from.
            #[entities]
            pub body1: Entity,
            /// The second body, whose motion the coordinates measure.
            #[entities]
            pub body2: Entity,
            /// The joint's frame on the first body.
            pub frame1: JointFrame,
            /// The joint's frame on the second body.
            pub frame2: JointFrame,
            /// Whether the two bodies collide with each other. By default they do not.
            pub collide: bool,
            /// The joint breaks when its average force over a step exceeds this, in newtons.
            pub break_force: Option<f32>,
            /// The joint breaks when its average torque over a step exceeds this, in newton metres.
            pub break_torque: Option<f32>,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            /// Joins two bodies at their origins. Each joint frame is aligned with its body's axes.
            pub fn new(body1: Entity, body2: Entity) -> Self {
                let (frame1, frame2) = default();
                Self {
                    body1, body2, frame1, frame2,
                    collide: false, break_force: None, break_torque: None,
                    $($field: $default,)*
                }
            }

            /// Anchors both bodies at this point in world space.
            pub const fn with_anchor(mut self, anchor: Vec3) -> Self {
                self.frame1.anchor = JointAnchor::FromGlobal(anchor);
                self.frame2.anchor = JointAnchor::FromGlobal(anchor);
                self
            }

            /// Anchors the first body at this point in its local space.
            pub const fn with_local_anchor1(mut self, anchor: Vec3) -> Self {
                self.frame1.anchor = JointAnchor::Local(anchor);
                self
            }

            /// Anchors the second body at this point in its local space.
            pub const fn with_local_anchor2(mut self, anchor: Vec3) -> Self {
                self.frame2.anchor = JointAnchor::Local(anchor);
                self
            }

            /// Gives both frames this rotation in world space, so the bodies' current rotations become the joint's
            /// zero. Pass the identity to specify the joint's axis in world axes.
            pub const fn with_basis(mut self, basis: Quat) -> Self {
                self.frame1.basis = JointBasis::FromGlobal(basis);
                self.frame2.basis = JointBasis::FromGlobal(basis);
                self
            }

            /// Sets the rotation of the first frame relative to its body.
            pub const fn with_local_basis1(mut self, basis: Quat) -> Self {
                self.frame1.basis = JointBasis::Local(basis);
                self
            }

            /// Sets the rotation of the second frame relative to its body.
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

/// Adds the motor and spring builders for a joint with one free axis.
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
    /// Constrains the distance between two anchors, to make a rod, a rope or a spring.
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
}

joint! {
    /// A slider: the bodies slide along one axis, and cannot rotate relative to each other.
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
}

joint! {
    /// A ball and socket: the bodies share a point and turn freely about it.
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
}

joint! {
    /// A weld: the two frames are held together. To weld bodies in their current poses, use
    /// [`with_anchor`](Self::with_anchor) and [`with_basis`](Self::with_basis).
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
}

/// Disables the joint on this entity. It is inserted when a joint breaks. Remove it to repair the joint.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize,
)]
#[component(on_add = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct JointDisabled;
