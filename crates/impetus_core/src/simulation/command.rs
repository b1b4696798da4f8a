//! Commands, which are the only way to change the simulation from outside, and the definitions that
//! they carry.
//!
//! A run is therefore its first state plus its commands, which history and rollback rely on.
//! Commands are trusted: the caller has checked their numbers, and the ids that they name exist.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::checks::{are_non_negative, is_positive, is_rigid};
use super::{
    AxisLocks, BodyId, ColliderId, ExternalContact, Field, Filter, Hook, HookData, Integrator,
    JointDef, JointId, Material, Settings, WheelConstraint,
};
use crate::geometry::Solid;
use crate::math::{Pose, Rot, Vec3, WorldPose};

/// One change. The caller chooses the ids, and keeps them small: they index arrays.
///
/// `S` is what stands for a shape, as in [`ColliderDef`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command<S = Arc<Solid>> {
    Configure(Settings),
    /// Replaces all the force fields.
    SetFields(Vec<Field>),
    /// Adds a body at rest, with no colliders.
    AddBody(BodyId, BodyDef, WorldPose),
    EditBody(BodyId, BodyDef),
    /// Its colliders and joints must have been removed.
    RemoveBody(BodyId),
    /// Puts the body's origin at a pose, without moving through what lies between.
    Teleport(BodyId, WorldPose),
    SetLinearVelocity(BodyId, Vec3),
    SetAngularVelocity(BodyId, Vec3),
    /// Applies forces and impulses to a dynamic body in the next step.
    Push(BodyId, Push),
    /// Wakes the body's island.
    Wake(BodyId),
    /// Puts the body's island to sleep at the end of the next step.
    Sleep(BodyId),
    /// Adds a collider, or replaces it.
    SetCollider(ColliderId, ColliderDef<S>),
    RemoveCollider(ColliderId),
    /// Recomputes a body's mass from its colliders. Send it once after any changes to them. It is
    /// not automatic, since doing it after each of a ship's thousands of blocks would take
    /// quadratic time.
    Weigh(BodyId),
    /// Adds a joint, or replaces it. If the bodies and the kind are the same, it keeps its warm
    /// starting and its count of turns.
    SetJoint(JointId, Box<JointDef>),
    /// It may have broken already.
    RemoveJoint(JointId),
    /// Reports a contact that the caller resolves itself, for the next step.
    Touch(ExternalContact),
    /// Gives a dynamic body its wheels for the next step, each with the collider that it stands on. If
    /// the body then falls asleep, they last until it has woken for a step.
    SetWheels(BodyId, Arc<[(Option<ColliderId>, WheelConstraint)]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    #[default]
    Dynamic,
    Static,
    Kinematic,
}

/// A body's properties, apart from its pose and velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[repr(C)]
pub struct BodyDef {
    pub kind: BodyKind,
    /// In a contact of two dynamic bodies, the one with more of this does not yield.
    pub dominance: i8,
    pub can_sleep: bool,
    /// The caller has set the body aside, by making it static and its colliders sensors.
    pub is_disabled: bool,
    /// They apply only to a dynamic body.
    pub locks: AxisLocks,
    /// Overrides the integrator in the settings.
    pub integrator: Option<Integrator>,
    pub gravity_scale: f32,
    /// The rate, per second, at which the velocity decays.
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// The greatest linear and angular speed of a dynamic body. They may be infinite.
    pub max_speeds: [f32; 2],
    /// Overrides the colliders' inertia: the principal moments, and the rotation from their axes to the
    /// body's. A moment of zero locks its axis.
    pub inertia: Option<(Vec3, Rot)>,
    /// The linear and angular speed under which it counts as resting, in place of the usual test.
    pub sleep_threshold: Option<[f32; 2]>,
    /// Overrides the colliders' centre of mass. It is relative to the body's origin.
    pub center_of_mass: Option<Vec3>,
    /// Overrides the colliders' mass, and rescales their inertia. A body with no collider has
    /// the inertia of a ball 1 m across, and 1 kg unless this says otherwise.
    pub mass: Option<f32>,
    /// The caller's own name for the body. Force fields are given it.
    pub tag: u64,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            mass: None,
            center_of_mass: None,
            inertia: None,
            max_speeds: [f32::INFINITY; 2],
            dominance: 0,
            sleep_threshold: None,
            is_disabled: false,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            can_sleep: true,
            locks: AxisLocks::default(),
            integrator: None,
            tag: 0,
        }
    }
}

/// A shape on a body, and what it is made of.
///
/// `S` is the solid itself, or in a file its index in a [`ShapeTable`](super::archive::ShapeTable).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColliderDef<S = Arc<Solid>> {
    pub body: BodyId,
    /// Relative to the body's origin.
    pub pose: Pose,
    pub solid: S,
    pub density: f32,
    pub material: Material,
    pub filter: Filter,
    /// How far outside its shape it collides, in metres.
    pub skin: f32,
    pub hook: Option<Hook>,
    /// What hooks may read of it.
    pub data: HookData,
    /// The caller's own name for the collider. Hooks are given it.
    pub tag: u64,
}

impl ColliderDef {
    /// A solid at its body's origin, with a density of 1 kg/m³ and the default material and filter.
    pub fn new(body: BodyId, solid: Arc<Solid>) -> Self {
        Self {
            body,
            pose: Pose::IDENTITY,
            solid,
            density: 1.0,
            material: Material::default(),
            filter: Filter::default(),
            skin: 0.0,
            hook: None,
            data: HookData::default(),
            tag: 0,
        }
    }
}

/// Forces and impulses in world axes, acting at the centre of mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Push {
    pub force: Vec3,
    pub torque: Vec3,
    pub impulse: Vec3,
    pub angular_impulse: Vec3,
    /// It neither wakes the body nor keeps it awake, and a sleeping body ignores it.
    #[serde(default)]
    pub lets_sleep: bool,
}

// These checks name every field, so that a new one does not compile until it has been considered.

impl BodyDef {
    pub(super) fn is_valid(&self) -> bool {
        let Self {
            kind: _,
            mass,
            center_of_mass,
            inertia,
            max_speeds,
            dominance: _,
            sleep_threshold,
            is_disabled: _,
            gravity_scale,
            linear_damping,
            angular_damping,
            can_sleep: _,
            locks: _,
            integrator: _,
            tag: _,
        } = *self;
        mass.is_none_or(is_positive)
            && center_of_mass.is_none_or(Vec3::is_finite)
            && inertia.is_none_or(|(moments, axes)| {
                are_non_negative(&moments.to_array()) && is_rigid(Pose::turned(axes))
            })
            && max_speeds.iter().all(|&speed| speed >= 0.0)
            && sleep_threshold
                .iter()
                .flatten()
                .all(|speed| !speed.is_nan())
            && gravity_scale.is_finite()
            && are_non_negative(&[linear_damping, angular_damping])
    }
}

impl ColliderDef {
    pub(super) fn is_valid(&self) -> bool {
        let Self {
            body: _,
            pose,
            solid: _,
            density,
            material,
            filter: _,
            skin,
            hook: _,
            data: _,
            tag: _,
        } = *self;
        let Material {
            friction,
            static_friction,
            restitution,
            rolling_resistance,
            friction_rule: _,
            restitution_rule: _,
        } = material;
        is_rigid(pose)
            && is_positive(density)
            && are_non_negative(&[
                friction,
                static_friction,
                restitution,
                rolling_resistance,
                skin,
            ])
    }
}

impl Push {
    pub(super) fn is_valid(&self) -> bool {
        let Self {
            force,
            torque,
            impulse,
            angular_impulse,
            lets_sleep: _,
        } = *self;
        let vectors = [force, torque, impulse, angular_impulse];
        vectors.iter().all(|vector| vector.is_finite())
    }
}
