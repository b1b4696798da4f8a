//! Shapes, states and commands.

use glam::{Quat, Vec3};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::basics::Pose;
use super::joints::JointDef;
use crate::components::{ConstantLoads, Load};
use crate::format::upgrade::Upgrade;
use crate::geometry::{self, ColliderShape};
use crate::simulation::archive;
use crate::simulation::{self as today, BodyId, ColliderId, JointId};

newtypes! {
    u32 => BodyId, ColliderId, JointId;
}

structs! {
    Settings => today::Settings {
        time_step: f32,
        gravity: Vec3,
        substeps: u32,
        warm_starting: bool,
        ccd: bool,
        sleeping: bool,
        narrow_phase: NarrowPhaseMethod,
        integrator: Integrator,
    } ..(Default::default())
    StoredBody => archive::StoredBody {
        def: BodyDef,
        pose: Pose,
        linear_velocity: Vec3,
        angular_velocity: Vec3,
        is_asleep: bool,
    }
    BodyDef => today::BodyDef {
        kind: BodyKind,
        mass: Option<f32>,
        gravity_scale: f32,
        linear_damping: f32,
        angular_damping: f32,
        can_sleep: bool,
        locks: AxisLocks,
        integrator: Option<Integrator>,
        tag: u64,
    } ..(Default::default())
    AxisLocks => today::AxisLocks { translation: [bool; 3], rotation: [bool; 3] }
    ColliderDef => today::ColliderDef::<u32> {
        body: u32,
        pose: Pose,
        solid: u32,
        density: f32,
        material: Material,
        filter: Filter,
        hook: Option<Hook>,
        tag: u64,
    } + { skin: 0.0, data: today::HookData::default() }
    Material => today::Material {
        friction: f32,
        static_friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        friction_rule: CombineRule,
        restitution_rule: CombineRule,
    }
    Filter => today::Filter { memberships: u32, mask: u32, is_sensor: bool, reports: bool }
        + { is_disabled: false }
    Push => today::Push { force: Vec3, torque: Vec3, impulse: Vec3, angular_impulse: Vec3 } + { lets_sleep: false }
}

enums! {
    Shape => ColliderShape {
        Sphere { radius: f32 },
        Cuboid { size: Vec3 },
        Capsule { radius: f32, length: f32 },
        Cylinder { radius: f32, height: f32 },
        ConvexHull { points: Vec<Vec3> },
        TriangleMesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
        HeightField { heights: Vec<Vec<f32>>, scale: Vec3 },
        HalfSpace { outward_normal: Vec3 },
        Compound { parts: Vec<(Vec3, Quat, Shape)> },
    }
    NarrowPhaseMethod => geometry::NarrowPhaseMethod { Fastest, GjkEpa }
    Integrator => today::Integrator { SemiImplicitEuler, ExplicitEuler, VelocityVerlet, RungeKutta4 }
    BodyKind => today::BodyKind { Dynamic, Static, Kinematic }
    CombineRule => today::CombineRule { Average, GeometricMean, Min, Multiply, Max }
    Hook => today::Hook { OneWay { up: Vec3 }, Conveyor { velocity: Vec3 }, Custom(function: Function) }
    Command => today::Command<u32> {
        Configure(settings: Settings),
        SetFields(fields: Vec<Function>),
        AddBody(body: u32, def: BodyDef, pose: Pose),
        EditBody(body: u32, def: BodyDef),
        RemoveBody(body: u32),
        Teleport(body: u32, pose: Pose),
        SetLinearVelocity(body: u32, velocity: Vec3),
        SetAngularVelocity(body: u32, velocity: Vec3),
        Push(body: u32, push: Push),
        Wake(body: u32),
        Sleep(body: u32),
        SetCollider(collider: u32, def: ColliderDef),
        RemoveCollider(collider: u32),
        Weigh(body: u32),
        SetJoint(joint: u32, def: Box<JointDef>),
        RemoveJoint(joint: u32),
    }
}

impl Upgrade<ConstantLoads> for Push {
    fn upgrade(self) -> ConstantLoads {
        ConstantLoads::new([Load::Central(self.force), Load::Turning(self.torque)])
    }
}

impl From<Shape> for ColliderShape {
    fn from(shape: Shape) -> Self {
        shape.upgrade()
    }
}

/// Stands where a hook or a field had a function of the game's.
pub type Function = bool;

impl Upgrade<today::HookFn> for Function {
    fn upgrade(self) -> today::HookFn {
        today::HookFn::placeholder().clone()
    }
}

impl Upgrade<today::Field> for Function {
    fn upgrade(self) -> today::Field {
        today::Field::placeholder().clone()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Touch {
    colliders: [u32; 2],
    bodies: [u32; 2],
    tags: [Option<u64>; 2],
    point: Vec3,
    normal: Vec3,
    approach_speed: f32,
    is_sensor: bool,
}

impl Upgrade<today::Touch> for Touch {
    fn upgrade(self) -> today::Touch {
        today::Touch::under_way(
            self.colliders.upgrade(),
            self.bodies.upgrade(),
            self.tags,
            self.point.upgrade(),
            self.normal,
            self.approach_speed,
            self.is_sensor,
        )
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    settings: Settings,
    fields: Vec<Function>,
    bodies: Vec<Option<StoredBody>>,
    colliders: Vec<Option<ColliderDef>>,
    joints: Vec<Option<JointDef>>,
    twists: Vec<(u32, f32)>,
    pushes: Vec<(u32, Push)>,
    release: String,
    exact: ByteBuf,
}

impl State {
    /// This format has the touches only in the exact copy, and in a snapshot's globals.
    pub fn with_touches(self, touches: Vec<today::Touch>) -> archive::StoredState {
        archive::StoredState {
            settings: self.settings.upgrade(),
            fields: self.fields.upgrade(),
            bodies: self.bodies.upgrade(),
            colliders: self.colliders.upgrade(),
            joints: self.joints.upgrade(),
            twists: self.twists.upgrade(),
            touches,
            pushes: self.pushes.upgrade(),
            sleep_requests: Vec::new(),
            release: self.release,
            exact: self.exact,
        }
    }
}
