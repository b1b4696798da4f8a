//! The scene in Rapier. Its defaults already average friction and restitution.

use bevy::math::{Isometry3d, Vec3};
use rapier3d::{
    control::{DynamicRayCastVehicleController, WheelTuning},
    prelude::*,
    rayon::ThreadPoolBuilder,
};

use crate::{
    Result, Simulation,
    draft::G,
    report::BodyState,
    scene::{self, Constraint, Convex, Kind, Scene},
};

pub struct Rapier {
    pub world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    vehicles: Vec<DynamicRayCastVehicleController>,
}

impl Rapier {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        // With the caller in the pool, a step does not pay for a hand-over between threads.
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .use_current_thread()
            .build_global()?;
        let mut world = PhysicsWorld::new();
        world.gravity = vector(scene.gravity);
        world.integration_parameters.dt = scene.step_seconds as f32;
        let shapes: Vec<_> = scene.shapes.iter().map(shape).collect::<Result<_>>()?;
        let mut bodies = Vec::new();
        for body in &scene.bodies {
            let builder = rigid_body(body).can_sleep(scene.sleeping);
            bodies.push(world.insert(builder, collider(body, &shapes[body.shape])).0);
        }
        for given in &scene.joints {
            let [a, b] = given.bodies.map(|index| bodies[index]);
            let [frame_a, frame_b] = given.local_frames(&scene.bodies, Vec3::X).map(pose);
            let builder = joint(given.constraint)
                .local_frame1(frame_a)
                .local_frame2(frame_b)
                .contacts_enabled(given.collide);
            world.insert_impulse_joint(a, b, builder);
        }
        let vehicles = scene
            .bodies
            .iter()
            .zip(&bodies)
            .filter_map(|(body, &handle)| {
                let mass = world.colliders[world.bodies[handle].colliders()[0]].mass();
                Some(vehicle(body.vehicle.as_ref()?, handle, mass))
            });
        Ok(Self {
            vehicles: vehicles.collect(),
            world,
            bodies,
        })
    }
}

impl Simulation for Rapier {
    fn step(&mut self) {
        let world = &mut self.world;
        for vehicle in &mut self.vehicles {
            let queries = world.broad_phase.as_query_pipeline_mut(
                world.narrow_phase.query_dispatcher(),
                &mut world.bodies,
                &mut world.colliders,
                QueryFilter::new().exclude_rigid_body(vehicle.chassis),
            );
            vehicle.update_vehicle(world.integration_parameters.dt, queries);
        }
        world.step();
    }

    fn state(&self, body: usize) -> BodyState {
        let body = &self.world.bodies[self.bodies[body]];
        BodyState {
            position: body.translation().to_array(),
            rotation: body.rotation().to_array(),
            linear_velocity: body.linvel().to_array(),
            angular_velocity: body.angvel().to_array(),
            sleeping: body.is_sleeping(),
        }
    }
}

/// Rapier's springs and dampers are given for each kilogram of the body. It has no engine, so its wheels get the
/// force that the library's default one has in first gear.
fn vehicle(
    given: &scene::Vehicle,
    body: RigidBodyHandle,
    mass: f32,
) -> DynamicRayCastVehicleController {
    let mut vehicle = DynamicRayCastVehicleController::new(body);
    let driven = given.wheels.iter().filter(|it| it.driven).count() as f32;
    for wheel in &given.wheels {
        let tuning = WheelTuning {
            suspension_stiffness: wheel.stiffness / mass,
            suspension_compression: wheel.damping / mass,
            suspension_damping: wheel.damping / mass,
            max_suspension_travel: wheel.travel,
            max_suspension_force: f32::MAX,
            friction_slip: 1.0,
            ..WheelTuning::default()
        };
        let top = Vector::from(wheel.position) + Vector::Y * wheel.travel;
        let added = vehicle.add_wheel(
            top,
            -Vector::Y,
            Vector::X,
            wheel.travel,
            wheel.radius,
            &tuning,
        );
        added.steering = f32::from(wheel.steers) * given.steer_degrees.to_radians();
        added.engine_force = f32::from(wheel.driven) * given.throttle * 0.7 * mass * G / driven;
    }
    vehicle
}

fn rigid_body(body: &scene::Body) -> RigidBodyBuilder {
    let builder = match body.kind {
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
        Kind::Static => RigidBodyBuilder::fixed(),
        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
    };
    builder
        .pose(pose(body.pose))
        .linvel(vector(body.linear_velocity))
        .angvel(vector(body.angular_velocity))
}

fn collider(body: &scene::Body, shape: &SharedShape) -> ColliderBuilder {
    let [layers, meets] = [body.layers, body.collides_with].map(Group::from_bits_retain);
    ColliderBuilder::new(shape.clone())
        .density(body.weight.density(|| shape.mass_properties(1.0).mass()))
        .friction(body.friction)
        .restitution(body.restitution)
        .collision_groups(InteractionGroups::new(
            layers,
            meets,
            InteractionTestMode::And,
        ))
}

fn shape(shape: &scene::Shape) -> Result<SharedShape> {
    Ok(match shape {
        scene::Shape::Convex(only) => convex(only)?,
        scene::Shape::Compound(parts) => {
            let parts = parts
                .iter()
                .map(|(place, part)| Ok((pose(*place), convex(part)?)));
            SharedShape::compound(parts.collect::<Result<_>>()?)
        }
        scene::Shape::Mesh {
            vertices,
            triangles,
        } => {
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
            SharedShape::trimesh_with_flags(vectors(vertices), triangles.clone(), flags)?
        }
    })
}

fn convex(shape: &Convex) -> Result<SharedShape> {
    Ok(match *shape {
        Convex::Sphere { radius } => SharedShape::ball(radius),
        Convex::Cuboid { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Convex::Capsule { radius, length } => SharedShape::capsule_y(length / 2.0, radius),
        Convex::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        Convex::Hull { ref points } => {
            SharedShape::convex_hull(&vectors(points)).ok_or("Rapier refuses a hull")?
        }
    })
}

/// The joint's axis is X.
fn joint(constraint: Constraint) -> GenericJointBuilder {
    let locking = GenericJointBuilder::new;
    match constraint {
        // Rapier has no rod. This is its rope, which resists only stretching.
        Constraint::Distance { length } => GenericJointBuilder(RopeJoint::new(length).into()),
        Constraint::Spherical { swing, twist } => {
            let ball = locking(JointAxesMask::LOCKED_SPHERICAL_AXES);
            let ball = limited(ball, JointAxis::AngX, twist);
            match swing {
                // Coupled, the two swing axes share one limit: a cone.
                Some(swing) => ball
                    .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
                    .limits(JointAxis::AngY, [-swing, swing]),
                None => ball,
            }
        }
        Constraint::Revolute { limits } => limited(
            locking(JointAxesMask::LOCKED_REVOLUTE_AXES),
            JointAxis::AngX,
            limits,
        ),
        Constraint::Prismatic { limits } => limited(
            locking(JointAxesMask::LOCKED_PRISMATIC_AXES),
            JointAxis::LinX,
            limits,
        ),
        Constraint::Fixed => locking(JointAxesMask::LOCKED_FIXED_AXES),
    }
}

fn limited(
    joint: GenericJointBuilder,
    axis: JointAxis,
    limits: Option<[f32; 2]>,
) -> GenericJointBuilder {
    limits.map_or(joint, |limits| joint.limits(axis, limits))
}

// Rapier and Bevy use different versions of glam.
fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

fn vectors(points: &[Vec3]) -> Vec<Vector> {
    points.iter().copied().map(vector).collect()
}

fn pose(pose: Isometry3d) -> Pose {
    let rotation = Rotation::from_array(pose.rotation.to_array());
    Pose::from_parts(vector(pose.translation.into()), rotation)
}
