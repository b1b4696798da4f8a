//! The one place where joint kinds and body properties are registered.
//!
//! Each macro appends its entries, as `field: Component,`, to a call of another macro. This generates exports,
//! reflection, change detection and snapshots. Hand-written code matches exhaustively on the generated types, so the
//! compiler points out what a new entry needs.

/// The kinds of joint that are plain data, and so can be in a scene file.
macro_rules! with_plain_joints {
    ($callback:ident! { $($before:tt)* }) => {
        $callback! {
            $($before)*
            distance_joint: DistanceJoint,
            spherical_joint: SphericalJoint,
            revolute_joint: RevoluteJoint,
            prismatic_joint: PrismaticJoint,
            fixed_joint: FixedJoint,
            six_axis_joint: SixAxisJoint,
            gear_joint: GearJoint,
            rack_and_pinion_joint: RackAndPinionJoint,
            pulley_joint: PulleyJoint,
        }
    };
}

/// Every kind of joint component.
macro_rules! with_joints {
    ($callback:ident! { $($before:tt)* }) => {
        $crate::components::with_plain_joints! {$callback! {
            $($before)*
            custom_joint: CustomJoint,
        }}
    };
}

/// The body properties that a game may write in place. Each step scans their change ticks.
macro_rules! with_mutable_properties {
    ($callback:ident! { $($before:tt)* }) => {
        $callback! {
            $($before)*
            mass: Mass,
            gravity_scale: GravityScale,
            linear_damping: LinearDamping,
            angular_damping: AngularDamping,
            locked_axes: LockedAxes,
            constant_force: ConstantForce,
            constant_torque: ConstantTorque,
        }
    };
}

/// Every body property. Those listed here change only by insertion and removal, which hooks notice.
macro_rules! with_properties {
    ($callback:ident! { $($before:tt)* }) => {
        $crate::components::with_mutable_properties!($callback! {
            $($before)*
            integrator: BodyIntegrator,
            sleeping_disabled: SleepingDisabled,
        });
    };
}

/// A callback that exports the entries.
macro_rules! export {
    ($($field:ident: $Type:ident,)*) => {
        pub use $crate::components::{$($Type),*};
    };
}

pub(crate) use {export, with_joints, with_mutable_properties, with_plain_joints, with_properties};
