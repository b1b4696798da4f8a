//! One vehicle's step: from its input and its ground, to the wheels that the solver is given.

use bevy::prelude::*;

use super::carrier::find_carrier;
use super::components::VehicleInput;
use super::drivetrain::{self, Pedals};
use super::ground::is_floor;
use super::probe::{Footing, Probe};
use super::setup::Setup;
use super::state::{VehicleState, WheelGround, WheelState};
use super::steering;
use crate::validation::MAX_FORCE;
use crate::wheels::{Tyre, WheelConstraint, WheelMotion};
use crate::{BodyState, LiveBodies, RigidBody, Rot, SpatialQuery};

/// The share of the contact patch that may slide under the anti-lock brakes, and under traction control: at the
/// front, then at the rear. Rear tyres keep more in hand, or the vehicle would spin.
const BRAKING_SLIP: [f32; 2] = [0.95, 0.65];
const DRIVING_SLIP: [f32; 2] = [0.7, 0.45];
/// Traction control allows as much slip at rest as at this share of the walking pace: 1 m/s for a car.
const STARTING_PACE: f32 = 0.55;
/// How fast a wheel's bearing slows its rim, as a share of gravity.
const BEARING_DRAG: f32 = 0.1;

/// What one vehicle asks of a step.
pub struct Plan {
    pub body: BodyState,
    /// One for each wheel, and then one for each wall that a tyre is against.
    pub wheels: Vec<(Option<Entity>, WheelConstraint)>,
    pub stays_awake: bool,
}

impl Plan {
    /// Takes a body's wheels away, if it has any.
    pub fn let_down(bodies: LiveBodies, body: BodyState) -> Option<Self> {
        bodies.wheels(&body).next().map(|_| Self {
            body,
            wheels: Vec::new(),
            stays_awake: true,
        })
    }
}

/// `None` if the vehicle sleeps on. The query and the body are measured from the body's own position.
pub fn plan(
    space: &SpatialQuery,
    body: BodyState,
    setup: &Setup,
    input: VehicleInput,
    state: &mut Mut<VehicleState>,
) -> Option<Plan> {
    let count = setup.wheels.len();
    let mut last = space.bodies().wheels(&body).peekable();
    // It is new here if it has just been spawned, teleported or given other wheels.
    let is_new = last.peek().is_none() || state.wheels.len() != count;
    let is_changed = input != state.input || state.vehicle.as_ref() != Some(&setup.vehicle);
    if body.is_asleep && !is_new && !is_changed && !is_disturbed(space, &body, setup) {
        return None;
    }
    let state = &mut **state;
    let restarts = is_new || !state.is_sound();
    if restarts {
        *state = VehicleState {
            wheels: Vec::from_iter((0..count).map(|it| WheelState::resting(state.wheels.get(it)))),
            steer: input.steer,
            ..default()
        };
    }
    let (filter, up) = (&space.obstacles_to(&body), body.pose.rotation * Vec3::Y);
    let carrier = find_carrier(space, (&body, filter), setup, state);
    if restarts {
        let carried = carrier.map_or(Vec3::ZERO, |it| it.velocity_at(body.center_of_mass));
        state.speed = (body.pose.rotation * Vec3::NEG_Z).dot(body.linear_velocity - carried);
    }
    state.is_at_rest = false;
    let last_steer = state.steer;
    steering::steer(setup, &input, state, body.time_step);
    let pedals = drivetrain::shift(setup, &input, state, body.time_step);

    let (mut wheels, mut walls) = (Vec::with_capacity(count), Vec::new());
    for (index, wheel) in setup.wheels.iter().enumerate() {
        let (own, motion) = (
            &mut state.wheels[index],
            last.next().filter(|_| !is_new).map(|it| it.motion),
        );
        own.steer_angle = if setup.vehicle.wheels[index].steers {
            steering::ackermann_angle(setup, wheel, state.steer_angle)
        } else {
            0.0
        };
        let steering = Rot::from_scaled_axis(Vec3::Y * own.steer_angle);
        let probe = Probe {
            space,
            filter,
            body: &body,
            wheel,
            rotation: body.pose.rotation * steering,
            up,
            arm: body.pose.rotation * wheel.position,
            compression: motion.map(|it| it.compression.min(wheel.suspension.travel)),
            last_ground: own.ground.map(|it| (it.entity, it.body)),
            carrier: carrier.as_ref(),
        };
        let mut own_walls = Vec::new();
        let ground = probe.find(&mut own_walls);
        let hanging = WheelConstraint {
            contact: wheel.position,
            up: Vec3::Y,
            axle: steering * Vec3::X,
            normal: Vec3::Y,
            ..default()
        };
        let motion = motion.unwrap_or_else(|| first_motion(&probe, ground.as_ref()));
        let constraint = WheelConstraint {
            suspension: wheel.suspension,
            tyre: tyre(
                setup,
                index,
                ground.as_ref(),
                motion.load,
                pedals,
                input.handbrake,
            ),
            motion,
            ..hanging
        };
        wheels.push(
            ground
                .as_ref()
                .map_or((None, constraint), |it| on(it, &body, constraint, 0.0)),
        );
        walls.extend(
            own_walls
                .iter()
                .map(|it| against(it, &body, hanging, motion.compression)),
        );
        own.ground = ground.map(
            |Footing {
                 contact, surface, ..
             }| WheelGround {
                entity: contact.entity,
                body: contact.body,
                sub_shape: contact.sub_shape,
                point: contact.point,
                exact_point: body.base() + contact.point.as_dvec3(),
                normal: contact.normal,
                friction: surface.friction,
            },
        );
    }
    drivetrain::drive(setup, pedals.throttle, state, &mut wheels, body.time_step);
    for (index, (_, wheel)) in wheels.iter_mut().enumerate() {
        wheel.tyre.drive *= 1.0 - handbrake_on(setup, index, input.handbrake);
    }
    let spins_freely =
        |(_, it): &(_, WheelConstraint)| it.motion.load == 0.0 && it.motion.rim_speed != 0.0;
    let stays_awake = is_changed
        || input.throttle != 0.0
        || state.steer != last_steer
        || wheels.iter().any(spins_freely);
    (state.input, state.vehicle) = (input, Some(setup.vehicle.clone()));
    // Warm-start each wall from the one that had its place.
    for ((_, wall), old) in walls
        .iter_mut()
        .zip(last)
        .filter(|(new, old)| new.1.normal.dot(old.normal) > 0.9)
    {
        wall.motion = old.motion;
    }
    wheels.append(&mut walls);
    Some(Plan {
        body,
        wheels,
        stays_awake,
    })
}

/// Wheels have no colliders, so nothing else would wake a vehicle when a lift rises under them.
fn is_disturbed(space: &SpatialQuery, body: &BodyState, setup: &Setup) -> bool {
    let (center, rotation) = (body.pose * setup.footprint.0, body.pose.rotation.into());
    let moves =
        |it: BodyState| !it.is_asleep && (it.linear_velocity, it.angular_velocity) != default();
    [RigidBody::Kinematic, RigidBody::Dynamic]
        .into_iter()
        .any(|kind| {
            let filter = space.obstacles_to(body).with_body_kind(kind);
            let near = space.shape_intersections(&setup.footprint.1, center, rotation, &filter);
            near.into_iter()
                .filter_map(|it| space.bodies().get(space.bodies().owner_of(it)?))
                .any(moves)
        })
}

/// A rigid stop. A tyre slides along a wall, but grips the floor that an overturned vehicle lies on.
fn against(
    wall: &Footing,
    body: &BodyState,
    wheel: WheelConstraint,
    compression: f32,
) -> (Option<Entity>, WheelConstraint) {
    let (entity, mut stop) = on(wall, body, wheel, compression);
    if is_floor(wall.normal, body) {
        let normal = body.pose.rotation.inverse() * wall.normal;
        stop.axle = if normal.x.abs() < normal.z.abs() {
            Vec3::X
        } else {
            Vec3::Z
        };
        stop.tyre = Tyre {
            friction: Vec2::splat(wall.surface.friction),
            rim_mass: body.mass,
            brake: MAX_FORCE,
            ..default()
        };
    }
    (entity, stop)
}

/// Puts a wheel on a plane, as if its spring were relaxed at this compression.
fn on(
    footing: &Footing,
    body: &BodyState,
    wheel: WheelConstraint,
    compression: f32,
) -> (Option<Entity>, WheelConstraint) {
    let to_body = body.pose.rotation.inverse();
    let placed = WheelConstraint {
        contact: wheel.contact + wheel.up * compression + to_body * footing.offset,
        normal: footing.normal,
        depth: footing.depth - compression * wheel.up.dot(to_body * footing.normal),
        pressed_point: footing.pressed_point,
        surface_velocity: footing.surface.surface_velocity,
        ..wheel
    };
    (Some(footing.contact.entity), placed)
}

/// A wheel that has just been put down is already compressed to fit the ground, and rolls with it.
fn first_motion(probe: &Probe, ground: Option<&Footing>) -> WheelMotion {
    let point = probe.center(0.0);
    let (mut velocity, mut compression) = (probe.body.velocity_at(point), 0.0);
    if let Some(ground) = ground {
        let carrier = probe.space.bodies().get(ground.contact.body);
        velocity -= ground.surface.surface_velocity
            + carrier.map_or(Vec3::ZERO, |it| it.velocity_at(point));
        compression =
            (ground.depth / ground.normal.dot(probe.up)).clamp(0.0, probe.wheel.suspension.travel);
    } else if let Some(carrier) = probe.carrier {
        velocity -= carrier.velocity_at(point);
    }
    WheelMotion {
        compression,
        rim_speed: velocity.dot(probe.rotation * Vec3::NEG_Z),
        load: compression * probe.wheel.suspension.stiffness,
        ..default()
    }
}

fn handbrake_on(setup: &Setup, index: usize, lever: f32) -> f32 {
    let given = &setup.vehicle.wheels[index];
    lever * f32::from(given.handbrake.unwrap_or(!given.steers))
}

/// With its brakes, but not yet its drive.
fn tyre(
    setup: &Setup,
    index: usize,
    ground: Option<&Footing>,
    load: f32,
    pedals: Pedals,
    handbrake: f32,
) -> Tyre {
    let (vehicle, wheel) = (&setup.vehicle, &setup.wheels[index]);
    let (given, surface) = (
        &vehicle.wheels[index],
        ground.map(|it| it.surface).unwrap_or_default(),
    );
    let (handbrake, end) = (
        handbrake_on(setup, index, handbrake),
        usize::from(wheel.is_rear),
    );
    let rim_mass = wheel.inertia / (wheel.radius * wheel.radius);
    let rolling = load * given.rolling_resistance.max(surface.rolling_resistance);
    let bearing = if load > 0.0 {
        0.0
    } else {
        BEARING_DRAG * rim_mass * setup.gravity
    };
    Tyre {
        friction: given.grip * surface.friction,
        slip_stiffness: wheel.slip_stiffness,
        rim_mass,
        drive: 0.0,
        brake: pedals.brake.max(handbrake) * wheel.brake_torque / wheel.radius + rolling + bearing,
        anti_lock: (vehicle.anti_lock && handbrake == 0.0).then_some(BRAKING_SLIP[end]),
        traction_control: vehicle.traction_control.then_some(DRIVING_SLIP[end]),
        starting_speed: STARTING_PACE * setup.walking_pace,
    }
}

impl VehicleState {
    /// A game may write to it, and a file may hold anything.
    fn is_sound(&self) -> bool {
        let wheels = self
            .wheels
            .iter()
            .map(|it| it.angle + it.slip.y + it.ground.map_or(0.0, |it| it.friction));
        (wheels.sum::<f32>() + self.speed + self.shift_left).is_finite() && self.steer.abs() <= 1.0
    }
}

impl WheelState {
    /// It keeps its angle, so that a game which moves the body in every step still sees it roll.
    fn resting(old: Option<&Self>) -> Self {
        Self {
            angle: old
                .map(|it| it.angle)
                .filter(|it| it.is_finite())
                .unwrap_or_default(),
            ..default()
        }
    }
}
