//! Macros that declare a joint component.

/// Declares a joint component, with the fields and builders that all joints share.
macro_rules! joint {
    (
        $(#[$doc:meta])*
        $name:ident $(($($argument:ident: $argument_type:ty),*))? { $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr,)* }
    ) => {
        $(#[$doc])*
        ///
        /// The joint waits until both its bodies exist. Its fields may be changed at any time.
        #[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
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
            /// How far the joint yields to a load. By default it is rigid.
            #[serde(default)]
            #[reflect(default)]
            pub compliance: JointCompliance,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            /// Joins two bodies at their origins. Each joint frame is aligned with its body's axes.
            pub fn new(body1: Entity, body2: Entity $($(, $argument: $argument_type)*)?) -> Self {
                let (frame1, frame2) = default();
                Self {
                    body1, body2, frame1, frame2,
                    collide: false, break_force: None, break_torque: None,
                    compliance: JointCompliance::RIGID,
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

            /// Makes all its locks and limits yield like springs. Compliance is the inverse of stiffness, in m/N or
            /// rad/(N m).
            pub const fn with_compliance(mut self, compliance: f32) -> Self {
                self.compliance = JointCompliance::all(compliance);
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

/// Adds builders that each set one field of the joint's compliance.
macro_rules! compliances {
    ($($builder:ident: $field:ident, $what:literal;)*) => {$(
        #[doc = concat!("Sets the [compliance](crate::JointCompliance) of ", $what, ".")]
        pub const fn $builder(mut self, compliance: f32) -> Self {
            self.compliance.$field = compliance;
            self
        }
    )*};
}

pub(super) use {compliances, drives, joint};
