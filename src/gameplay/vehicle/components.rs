//! What a game writes: the vehicle, its wheels, and the driver's input.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::setup::CachedSetup;
use super::state::VehicleState;
use crate::RigidBody;

/// Makes a dynamic body a car, a lorry or a trailer. It faces -Z, with +Y up. Drive it with its [`VehicleInput`], and
/// read its [`VehicleState`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # fn spawn(mut commands: Commands) {
/// let wheel = |x, z| Wheel::new(vec3(x, -0.3, z), 0.33).driven();
/// let wheels = [wheel(-0.8, -1.35).steering(), wheel(0.8, -1.35).steering(), wheel(-0.8, 1.35), wheel(0.8, 1.35)];
/// commands.spawn((Vehicle::new(wheels), Collider::cuboid(1.8, 0.5, 4.2), Mass(1300.0)));
/// # }
/// ```
///
/// Whatever is left unset follows from the body's mass, the wheels' size and the strength of gravity. Any field may
/// be changed at any time.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(RigidBody::Dynamic, VehicleInput, VehicleState, CachedSetup)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Vehicle {
    /// From 1 to 128 of them.
    pub wheels: Vec<Wheel>,
    /// The engine's torque at full throttle, as pairs of revolutions per minute and newton metres. The first speed is
    /// its idle, and the last its limit. By default it pulls with 0.7 of the vehicle's weight in first gear.
    pub torque_curve: Vec<(f32, f32)>,
    /// The engine's turns for each turn of the wheels, from first gear up, with the final drive included. Reverse has
    /// the ratio of first. By default there are five, and wheels of 33 cm reach 54 m/s.
    pub gear_ratios: Vec<f32>,
    /// How long a change of gear interrupts the drive. The default is 0.2 s.
    pub shift_time: f32,
    /// How the torque is shared among the driven wheels.
    pub differential: Differential,
    /// The steering angle at full lock, in radians. The default is 35 degrees.
    pub max_steer: f32,
    /// Whether the brakes ease before the wheels lock, so that it still steers. It is on by default.
    pub anti_lock: bool,
    /// Whether a wheel's drive eases before it spins. It is on by default.
    pub traction_control: bool,
}

impl Default for Vehicle {
    fn default() -> Self {
        Self::new([])
    }
}

impl Vehicle {
    /// A vehicle with these wheels.
    pub fn new(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        Self {
            wheels: Vec::from_iter(wheels),
            torque_curve: Vec::new(),
            gear_ratios: Vec::new(),
            shift_time: 0.2,
            differential: Differential::default(),
            max_steer: 35_f32.to_radians(),
            anti_lock: true,
            traction_control: true,
        }
    }

    /// Sets the [`torque_curve`](Self::torque_curve).
    pub fn with_torque_curve(mut self, points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        self.torque_curve = Vec::from_iter(points);
        self
    }

    /// Sets the [`gear_ratios`](Self::gear_ratios).
    pub fn with_gear_ratios(mut self, ratios: impl IntoIterator<Item = f32>) -> Self {
        self.gear_ratios = Vec::from_iter(ratios);
        self
    }

    /// Sets the differential.
    pub fn with_differential(mut self, differential: Differential) -> Self {
        self.differential = differential;
        self
    }

    /// Turns off the anti-lock brakes and the traction control.
    pub fn without_driving_aids(mut self) -> Self {
        (self.anti_lock, self.traction_control) = (false, false);
        self
    }
}

/// How a [`Vehicle`]'s torque is shared among all its driven wheels.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum Differential {
    /// Each gets the same. So with one wheel on ice, none gets more than that one can take.
    Open,
    /// It keeps them turning alike, by moving up to this fraction of a wheel's share, from 0 to 1. The default is a
    /// half, with which one wheel of two gets at most three times the torque of the other.
    LimitedSlip(f32),
}

impl Default for Differential {
    fn default() -> Self {
        Self::LimitedSlip(0.5)
    }
}

/// One wheel of a [`Vehicle`]. It is not a body, and has no collider: a shape cast finds its ground.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Wheel {
    /// Its centre with the spring relaxed, in the body's frame. It moves up from there. Like its size, this is scaled
    /// by the body's `Transform`.
    pub position: Vec3,
    /// In metres.
    pub radius: f32,
    /// The default is 0.65 of the radius.
    pub width: Option<f32>,
    /// Whether it steers.
    pub steers: bool,
    /// Whether the engine turns it.
    pub driven: bool,
    /// Whether the handbrake holds it. By default it does unless the wheel steers.
    pub handbrake: Option<bool>,
    /// How far it can move up before it meets the bump stop. The default is 0.8 of the radius.
    pub travel: Option<f32>,
    /// Of its spring, in newtons per metre. By default its share of the weight takes up 0.4 of the travel.
    pub stiffness: Option<f32>,
    /// Of its damper, in newton seconds per metre. The default is 0.4 of critical damping.
    pub damping: Option<f32>,
    /// The stiffness of the anti-roll bar to the wheel opposite, in newtons per metre of difference in their
    /// compression. The bar has the mean of the two wheels' values. The default is half of the spring's.
    pub anti_roll: Option<f32>,
    /// The most that its brake or handbrake holds, in newton metres. The default is twice its share of the weight,
    /// times its radius.
    pub brake_torque: Option<f32>,
    /// Its moment of inertia, in kg m². The default is that of a ring with 4% of the mass that it carries.
    pub inertia: Option<f32>,
    /// What the ground's friction is multiplied by, along the tread and across it. The default is 1 for both.
    pub grip: Vec2,
    /// The tyre's force at a small slip, divided by its load and by the slip ratio or angle. The default is 20, or 35
    /// behind the centre of mass, which keeps the vehicle stable at any speed.
    pub slip_stiffness: Option<f32>,
    /// The force against rolling, divided by the load. The ground's is used if that is more. The default is 0.012.
    pub rolling_resistance: f32,
}

impl Wheel {
    /// A wheel that neither steers nor is driven.
    pub const fn new(position: Vec3, radius: f32) -> Self {
        Self {
            position,
            radius,
            width: None,
            steers: false,
            driven: false,
            handbrake: None,
            travel: None,
            stiffness: None,
            damping: None,
            anti_roll: None,
            brake_torque: None,
            inertia: None,
            grip: Vec2::ONE,
            slip_stiffness: None,
            rolling_resistance: 0.012,
        }
    }

    /// Makes it steer.
    pub const fn steering(mut self) -> Self {
        self.steers = true;
        self
    }

    /// Lets the engine turn it.
    pub const fn driven(mut self) -> Self {
        self.driven = true;
        self
    }

    /// Sets its [`stiffness`](Self::stiffness), [`damping`](Self::damping) and [`travel`](Self::travel).
    pub const fn with_suspension(mut self, stiffness: f32, damping: f32, travel: f32) -> Self {
        (self.stiffness, self.damping, self.travel) =
            (Some(stiffness), Some(damping), Some(travel));
        self
    }

    /// Sets its [`grip`](Self::grip), in both directions.
    pub const fn with_grip(mut self, grip: f32) -> Self {
        self.grip = Vec2::splat(grip);
        self
    }
}

/// The controls of a [`Vehicle`]. You can write them in any schedule, and they hold until you change them. A pedal or
/// a stick that is past its end counts as at its end.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct VehicleInput {
    /// From -1 to 1. Against the way that the vehicle is going, it brakes to a stop first. With a manual
    /// [`gear`](Self::gear), a negative value only brakes.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1. It locks its wheels, and takes the drive from them.
    pub handbrake: f32,
    /// From -1 for right to 1 for left, as from keys or a stick. The wheels follow it smoothly, turn no farther than
    /// their tyres can use at this speed, and steer into a skid.
    pub steer: f32,
    /// In place of `steer`, the exact angle of a wheel on the centre line, in radians to the left, up to 80 degrees.
    pub steer_angle: Option<f32>,
    /// The gear of a manual gearbox: -1 for reverse, 0 for neutral, and from 1 up. By default the gearbox is automatic.
    pub gear: Option<i32>,
}

/// Put this on a child of a [`Vehicle`], with the index of a wheel. Its `Transform` then follows that wheel, and
/// keeps its own scale. The axle is its X axis.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[type_path = "bevy_impetus"]
pub struct WheelVisual(pub usize);
