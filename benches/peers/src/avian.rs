//! The scene in Avian, in a headless Bevy app. Its defaults already average friction and restitution.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
    time::TimeUpdateStrategy,
};

use crate::{
    Result, Simulation,
    report::BodyState,
    scene::{self, Constraint, Convex, Kind},
};

pub struct Avian {
    app: App,
    bodies: Vec<Entity>,
}

impl Avian {
    pub fn new(scene: &scene::Scene, threads: usize) -> Result<Self> {
        let mut app = app(scene, threads);
        let world = app.world_mut();
        let colliders: Vec<_> = scene.shapes.iter().map(collider).collect::<Result<_>>()?;
        let mut bodies = Vec::new();
        for body in &scene.bodies {
            let mut entity = world.spawn(components(body, &colliders[body.shape]));
            if !scene.sleeping {
                entity.insert(SleepingDisabled);
            }
            bodies.push(entity.id());
        }
        for joint in &scene.joints {
            let mut entity = spawn_joint(world, joint, &scene.bodies, &bodies);
            if !joint.collide {
                entity.insert(JointCollisionDisabled);
            }
        }
        // The first update only starts the clock.
        app.update();
        Ok(Self { app, bodies })
    }
}

impl Simulation for Avian {
    fn step(&mut self) {
        self.app.update();
    }

    fn state(&self, body: usize) -> BodyState {
        let body = self.app.world().entity(self.bodies[body]);
        let (transform, linear, angular) =
            body.components::<(&Transform, &LinearVelocity, &AngularVelocity)>();
        BodyState {
            position: transform.translation.to_array(),
            rotation: transform.rotation.to_array(),
            linear_velocity: linear.to_array(),
            angular_velocity: angular.to_array(),
            sleeping: body.contains::<Sleeping>(),
        }
    }
}

/// An app that takes one fixed step in each update.
fn app(scene: &scene::Scene, threads: usize) -> App {
    // Avian cuts its work into one piece for each thread of the pool, so the pool gets them all.
    // Left to itself, Bevy would keep some back for other work.
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
    let step = Duration::from_secs_f64(scene.step_seconds);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
        .insert_resource(Gravity(scene.gravity))
        .insert_resource(Time::<Fixed>::from_duration(step))
        .insert_resource(Time::<Virtual>::from_max_delta(step))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.cleanup();
    app
}

fn components(body: &scene::Body, collider: &Collider) -> impl Bundle + use<> {
    let kind = match body.kind {
        Kind::Dynamic => RigidBody::Dynamic,
        Kind::Static => RigidBody::Static,
        Kind::Kinematic => RigidBody::Kinematic,
    };
    (
        kind,
        Transform::from_isometry(body.pose),
        LinearVelocity(body.linear_velocity),
        AngularVelocity(body.angular_velocity),
        collider.clone(),
        ColliderDensity(body.weight.density(|| collider.mass(1.0))),
        Friction::new(body.friction),
        Restitution::new(body.restitution),
        CollisionLayers::from_bits(body.layers, body.collides_with),
    )
}

fn collider(shape: &scene::Shape) -> Result<Collider> {
    Ok(match shape {
        scene::Shape::Convex(only) => convex(only)?,
        scene::Shape::Compound(parts) => {
            let parts = parts.iter().map(|(place, part)| {
                Ok((Vec3::from(place.translation), place.rotation, convex(part)?))
            });
            Collider::compound(parts.collect::<Result<Vec<_>>>()?)
        }
        scene::Shape::Mesh {
            vertices,
            triangles,
        } => {
            let flags = TrimeshFlags::FIX_INTERNAL_EDGES;
            Collider::try_trimesh_with_config(vertices.clone(), triangles.clone(), flags)?
        }
    })
}

fn convex(shape: &Convex) -> Result<Collider> {
    Ok(match *shape {
        Convex::Sphere { radius } => Collider::sphere(radius),
        Convex::Cuboid { size } => Collider::cuboid(size.x, size.y, size.z),
        Convex::Capsule { radius, length } => Collider::capsule(radius, length),
        Convex::Cylinder { radius, height } => Collider::cylinder(radius, height),
        Convex::Hull { ref points } => {
            Collider::convex_hull(points.clone()).ok_or("Avian refuses a hull")?
        }
    })
}

fn spawn_joint<'w>(
    world: &'w mut World,
    joint: &scene::Joint,
    bodies: &[scene::Body],
    entities: &[Entity],
) -> EntityWorldMut<'w> {
    let [a, b] = joint.bodies.map(|index| entities[index]);
    let frames = |axis| joint.local_frames(bodies, axis).map(JointFrame::local);
    let angles = |[low, high]: [f32; 2]| AngleLimit::new(low, high);
    match joint.constraint {
        Constraint::Distance { length } => {
            let [anchor1, anchor2] = frames(Vec3::X).map(|frame| frame.anchor);
            let rod = DistanceJoint::new(a, b).with_limits(length, length);
            world.spawn(DistanceJoint {
                anchor1,
                anchor2,
                ..rod
            })
        }
        Constraint::Spherical { swing, twist } => {
            let ball = SphericalJoint::new(a, b);
            // Avian 0.7 measures both limits about this perpendicular, not about `twist_axis`.
            let [frame1, frame2] = frames(ball.twist_axis.any_orthonormal_vector());
            let swing_limit = swing.map(|swing| angles([-swing, swing]));
            let twist_limit = twist.map(angles);
            world.spawn(SphericalJoint {
                frame1,
                frame2,
                swing_limit,
                twist_limit,
                ..ball
            })
        }
        Constraint::Revolute { limits } => {
            let hinge = RevoluteJoint::new(a, b);
            let [frame1, frame2] = frames(hinge.hinge_axis);
            let angle_limit = limits.map(angles);
            world.spawn(RevoluteJoint {
                frame1,
                frame2,
                angle_limit,
                ..hinge
            })
        }
        Constraint::Prismatic { limits } => {
            let slider = PrismaticJoint::new(a, b);
            let [frame1, frame2] = frames(slider.slider_axis);
            let limits = limits.map(|[low, high]| DistanceLimit::new(low, high));
            world.spawn(PrismaticJoint {
                frame1,
                frame2,
                limits,
                ..slider
            })
        }
        Constraint::Fixed => {
            let [frame1, frame2] = frames(Vec3::X);
            world.spawn(FixedJoint {
                frame1,
                frame2,
                ..FixedJoint::new(a, b)
            })
        }
    }
}
