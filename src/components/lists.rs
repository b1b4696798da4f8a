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

/// More that a game may write in place. Few games use them, so one query scans them all. It takes up to 15.
macro_rules! with_rare_properties {
    (@and_common $($call:tt)*) => {
        $crate::components::with_rare_properties!([$crate::components::with_mutable_properties] $($call)*);
    };
    ([$($next:tt)*] $callback:ident! { $($before:tt)* }) => {
        $($next)*! {$callback! {
            $($before)*
            center_of_mass: CenterOfMass,
            angular_inertia: AngularInertia,
            max_linear_speed: MaxLinearSpeed,
            max_angular_speed: MaxAngularSpeed,
            dominance: Dominance,
            sleep_threshold: SleepThreshold,
            local_force: ConstantLocalForce,
            local_torque: ConstantLocalTorque,
            linear_acceleration: ConstantLinearAcceleration,
            angular_acceleration: ConstantAngularAcceleration,
            local_linear_acceleration: ConstantLocalLinearAcceleration,
            local_angular_acceleration: ConstantLocalAngularAcceleration,
        }}
    };
    ($($call:tt)*) => {
        $crate::components::with_rare_properties!([$crate::components::call] $($call)*);
    };
}

/// Makes a call as it stands.
macro_rules! call {
    ($($call:tt)*) => { $($call)* };
}

/// Every body property. Those listed here change only by insertion and removal, which hooks notice.
macro_rules! with_properties {
    ($callback:ident! { $($before:tt)* }) => {
        $crate::components::with_rare_properties!(@and_common $callback! {
            $($before)*
            integrator: BodyIntegrator,
            sleeping_disabled: SleepingDisabled,
            body_disabled: RigidBodyDisabled,
        });
    };
}

/// A callback that exports the entries.
macro_rules! export {
    ($($field:ident: $Type:ident,)*) => {
        pub use $crate::components::{$($Type),*};
    };
}

pub(crate) use {
    call, export, with_joints, with_mutable_properties, with_plain_joints, with_properties,
    with_rare_properties,
};
