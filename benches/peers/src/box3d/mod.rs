//! The scene in Box3D, through its C interface.
//!
//! Ids never leave [`Box3d`], which destroys nothing until it is dropped, so every id is live.
//! Only the calling thread uses the interface, and never during a step.
#![expect(unsafe_code, reason = "Box3D is a C library")]

mod joint;
mod shape;

use bevy::math::{Isometry3d, Vec3};
use boxddd_sys::ffi::*;

use crate::{
    Result, Simulation,
    report::BodyState,
    scene::{Body, Kind, Scene},
};

pub struct Box3d {
    world: b3WorldId,
    step_seconds: f32,
    substeps: i32,
    bodies: Vec<b3BodyId>,
    /// Shapes point into these. Fields are dropped after `drop` has destroyed the world.
    meshes: Vec<shape::Mesh>,
}

impl Box3d {
    pub fn new(scene: &Scene, threads: usize, substeps: u16) -> Result<Self> {
        if !option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG")) {
            return Err("Box3D was built with its assertions on, which slows it: \
                        run cargo from inside benches/peers"
                .into());
        }
        let mut this = Self {
            world: create_world(scene, threads, stiffening(substeps.into()))?,
            step_seconds: scene.step_seconds as f32,
            substeps: substeps.into(),
            bodies: Vec::new(),
            meshes: Vec::new(),
        };
        for body in &scene.bodies {
            let id = this.create_body(body);
            this.attach(id, body, &scene.shapes[body.shape])?;
            // Set after the shapes, the velocity is that of the centre of mass.
            // SAFETY: the body is live.
            unsafe {
                b3Body_SetLinearVelocity(id, vector(body.linear_velocity));
                b3Body_SetAngularVelocity(id, vector(body.angular_velocity));
            }
            this.bodies.push(id);
        }
        for joint in &scene.joints {
            this.create_joint(joint, &scene.bodies);
        }
        Ok(this)
    }

    fn create_body(&mut self, body: &Body) -> b3BodyId {
        let pose = transform(body.pose);
        let type_ = match body.kind {
            Kind::Dynamic => b3BodyType_b3_dynamicBody,
            Kind::Static => b3BodyType_b3_staticBody,
            Kind::Kinematic => b3BodyType_b3_kinematicBody,
        };
        // SAFETY: the world is live, and the definition starts from the default, as it must.
        unsafe {
            let def = b3BodyDef {
                type_,
                position: pose.p,
                rotation: pose.q,
                ..b3DefaultBodyDef()
            };
            b3CreateBody(self.world, &def)
        }
    }
}

impl Simulation for Box3d {
    fn step(&mut self) {
        // SAFETY: the world is live, and so are the meshes that its shapes point to.
        unsafe { b3World_Step(self.world, self.step_seconds, self.substeps) }
    }

    fn state(&self, body: usize) -> BodyState {
        let id = self.bodies[body];
        let array = |v: b3Vec3| [v.x, v.y, v.z];
        // SAFETY: the body is live.
        unsafe {
            let b3Transform { p, q } = b3Body_GetTransform(id);
            BodyState {
                position: array(p),
                rotation: [q.v.x, q.v.y, q.v.z, q.s],
                linear_velocity: array(b3Body_GetLinearVelocity(id)),
                angular_velocity: array(b3Body_GetAngularVelocity(id)),
                sleeping: b3Body_GetType(id) != b3BodyType_b3_staticBody && !b3Body_IsAwake(id),
            }
        }
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: the world is live, and its ids go with `self`.
        unsafe { b3DestroyWorld(self.world) }
    }
}

/// Its default frequencies are the most that four substeps bear. More substeps alone would not raise them.
fn stiffening(substeps: i32) -> f32 {
    substeps as f32 / 4.0
}

fn create_world(scene: &Scene, threads: usize, stiffening: f32) -> Result<b3WorldId> {
    if threads > B3_MAX_WORKERS as usize {
        return Err(format!("Box3D uses at most {B3_MAX_WORKERS} threads").into());
    }
    // SAFETY: the definition starts from the default, and the callback is pure, so any thread may
    // call it.
    Ok(unsafe {
        b3CreateWorld(&b3WorldDef {
            gravity: vector(scene.gravity),
            contactHertz: b3DefaultWorldDef().contactHertz * stiffening,
            enableSleep: scene.sleeping,
            frictionCallback: Some(average),
            restitutionCallback: Some(average),
            // Box3D's own scheduler counts the calling thread as a worker.
            workerCount: threads as u32,
            ..b3DefaultWorldDef()
        })
    })
}

extern "C" fn average(a: f32, _material_a: u64, b: f32, _material_b: u64) -> f32 {
    (a + b) / 2.0
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn transform(pose: Isometry3d) -> b3Transform {
    b3Transform {
        p: vector(pose.translation.into()),
        q: b3Quat {
            v: vector(pose.rotation.xyz()),
            s: pose.rotation.w,
        },
    }
}
