//! Fills in a vehicle's defaults, from its mass, its size and gravity.
//!
//! Lengths follow the wheels' radius `r`, and speeds follow `√(g r)`. So a toy and a mining lorry drive alike.

use std::f32::consts::TAU;
use std::sync::Arc;

use bevy::prelude::*;

use super::components::{Vehicle, Wheel};
use crate::validation::Checked;
use crate::wheels::Suspension;
use crate::{BodyState, Collider};

/// For a body that has no gravity of its own, as when a force field pulls it.
const USUAL_GRAVITY: f32 = 9.81;
/// The speeds at the engine's limit in first gear and in top, in units of `√(g r)`.
const GEAR_SPEEDS: [f32; 2] = [7.5, 30.0];
const GEAR_COUNT: u8 = 5;
/// The engine's greatest pull in first gear, as a share of the weight.
const FIRST_GEAR_PULL: f32 = 0.7;
/// The shape of a petrol engine's torque curve.
const TORQUE_SHARES: [(f32, f32); 4] = [(900.0, 0.7), (2500.0, 0.9), (4500.0, 1.0), (6500.0, 0.85)];
/// The height of a tyre's wall, in radii. With the default travel, it takes any step that can be climbed.
const TYRE_GIVE: f32 = 0.35;
pub const RADIANS_PER_SECOND_PER_RPM: f32 = TAU / 60.0;

/// The last [`Setup`] of a vehicle. It follows from the other components, so it is not saved.
#[derive(Component, Clone, Default)]
pub struct CachedSetup(Option<(Basis, Setup)>);

/// All that a setup depends on, besides the [`Vehicle`].
#[derive(Clone, Copy, PartialEq)]
pub struct Basis {
    mass: f32,
    center_of_mass: Vec3,
    gravity: f32,
    scale: Vec3,
}

/// A checked vehicle at its real size, with nothing left unset.
#[derive(Clone)]
pub struct Setup {
    pub vehicle: Arc<Vehicle>,
    pub wheels: Vec<WheelSetup>,
    /// A box around the wheels with their springs relaxed, and its centre.
    pub footprint: (Vec3, Collider),
    pub scale: Vec3,
    pub gravity: f32,
    /// `√(g r)`, which is about 1.8 m/s for a car.
    pub walking_pace: f32,
    /// Where along Z the line lies on which the vehicle's turns have their centre.
    pub pivot: f32,
    /// From there to the farthest wheel that steers.
    pub wheelbase: f32,
    /// The mean of the driven wheels.
    pub driven_radius: f32,
    pub torque_curve: Vec<(f32, f32)>,
    pub gear_ratios: Vec<f32>,
}

#[derive(Clone)]
pub struct WheelSetup {
    pub position: Vec3,
    pub radius: f32,
    pub width: f32,
    /// The tyre is a disc that is rounded by this, so its contact point never jumps from one shoulder to the other.
    pub rounding: f32,
    /// With its axle along Y.
    pub shape: Collider,
    pub suspension: Suspension,
    pub inertia: f32,
    pub brake_torque: f32,
    pub slip_stiffness: f32,
    pub is_rear: bool,
}

impl Basis {
    pub fn of(body: &BodyState, scale: Vec3) -> Self {
        let gravity = body.gravity.length();
        Self {
            mass: body.mass,
            center_of_mass: body.local_center_of_mass,
            gravity: if gravity > 0.0 {
                gravity
            } else {
                USUAL_GRAVITY
            },
            scale,
        }
    }
}

impl CachedSetup {
    pub fn get(&self) -> Option<&Setup> {
        self.0.as_ref().map(|(_, setup)| setup)
    }

    pub fn update(&mut self, vehicle: &Vehicle, basis: Basis) -> Checked<&Setup> {
        let old = self
            .0
            .take()
            .filter(|(old, setup)| *old == basis && *setup.vehicle == *vehicle);
        let new = match old {
            Some(old) => old,
            None => (basis, Setup::new(vehicle, basis)?),
        };
        Ok(&self.0.insert(new).1)
    }
}

impl Setup {
    fn new(vehicle: &Vehicle, basis: Basis) -> Checked<Self> {
        vehicle.check().map_err(|(_, problem)| problem)?;
        let scaled = Vec::from_iter(vehicle.wheels.iter().map(|it| it.scaled(basis.scale)));
        for wheel in vehicle.wheels.iter().chain(&scaled) {
            wheel.check().map_err(|(_, problem)| problem)?;
        }
        let shares = weight_shares(&scaled, basis.center_of_mass);
        let wheels = scaled.iter().zip(shares);
        let mut wheels =
            Vec::from_iter(wheels.map(|(it, share)| WheelSetup::new(it, share, basis)));
        fit_anti_roll_bars(&mut wheels, &scaled);

        let mean = |of: fn(&Wheel) -> f32, counts: fn(&&Wheel) -> bool| {
            let count = scaled.iter().filter(counts).count();
            (count > 0).then(|| scaled.iter().filter(counts).map(of).sum::<f32>() / count as f32)
        };
        let mean_or_of_all =
            |of, counts| mean(of, counts).or(mean(of, |_| true)).unwrap_or_default();
        let radius = mean_or_of_all(|it| it.radius, |it| it.driven);
        let pivot = mean_or_of_all(|it| it.position.z, |it| !it.steers);
        let steering = scaled.iter().filter(|it| it.steers);
        let walking_pace = (basis.gravity * radius).sqrt();

        let given = vehicle.torque_curve.last();
        let limit = given.unwrap_or(&TORQUE_SHARES[TORQUE_SHARES.len() - 1]).0;
        let mut gear_ratios = vehicle.gear_ratios.clone();
        if gear_ratios.is_empty() {
            let [first, top] = GEAR_SPEEDS
                .map(|it| limit * RADIANS_PER_SECOND_PER_RPM * radius / (it * walking_pace));
            let ratio =
                |gear| first * libm::powf(top / first, f32::from(gear) / f32::from(GEAR_COUNT - 1));
            gear_ratios.extend((0..GEAR_COUNT).map(ratio));
        }
        let mut torque_curve = vehicle.torque_curve.clone();
        if torque_curve.is_empty() {
            let peak = FIRST_GEAR_PULL * basis.mass * basis.gravity * radius / gear_ratios[0];
            torque_curve.extend(TORQUE_SHARES.map(|(rpm, share)| (rpm, share * peak)));
        }
        Ok(Self {
            vehicle: Arc::new(vehicle.clone()),
            footprint: footprint(&wheels),
            wheels,
            scale: basis.scale,
            gravity: basis.gravity,
            walking_pace,
            pivot,
            driven_radius: radius,
            wheelbase: steering
                .map(|it| (it.position.z - pivot).abs())
                .fold(0.0, f32::max),
            torque_curve,
            gear_ratios,
        })
    }
}

impl Vehicle {
    /// The number of its forward gears.
    pub fn gear_count(&self) -> usize {
        match self.gear_ratios.len() {
            0 => GEAR_COUNT.into(),
            count => count,
        }
    }
}

impl Wheel {
    pub(crate) fn scaled(&self, scale: Vec3) -> Self {
        let size = scale.abs();
        Self {
            position: self.position * scale,
            radius: self.radius * size.y,
            width: self.width.map(|it| it * size.x),
            travel: self.travel.map(|it| it * size.y),
            ..*self
        }
    }
}

impl WheelSetup {
    fn new(wheel: &Wheel, share: f32, basis: Basis) -> Self {
        let Wheel {
            position, radius, ..
        } = *wheel;
        let (mass, width) = (share * basis.mass, wheel.width.unwrap_or(0.65 * radius));
        let (weight, travel) = (mass * basis.gravity, wheel.travel.unwrap_or(0.8 * radius));
        // With no travel, the bump stop bears the load.
        let stiffness = (wheel.stiffness).unwrap_or(weight / (0.4 * travel.max(1e-3 * radius)));
        let (rounding, is_rear) = (
            (0.5 * width).min(0.9 * radius),
            position.z > basis.center_of_mass.z,
        );
        Self {
            position,
            radius,
            width,
            rounding,
            shape: Collider::round_cylinder(radius - rounding, 0.01 * radius, rounding),
            suspension: Suspension {
                stiffness,
                damping: wheel
                    .damping
                    .unwrap_or(0.4 * 2.0 * (stiffness * mass).sqrt()),
                travel,
                give: TYRE_GIVE * radius,
                anti_roll: None,
            },
            inertia: wheel.inertia.unwrap_or(0.04 * mass * radius * radius),
            brake_torque: wheel.brake_torque.unwrap_or(2.0 * weight * radius),
            slip_stiffness: wheel
                .slip_stiffness
                .unwrap_or(if is_rear { 35.0 } else { 20.0 }),
            is_rear,
        }
    }
}

fn footprint(wheels: &[WheelSetup]) -> (Vec3, Collider) {
    let corners = |sign: f32| wheels.iter().map(move |it| it.position + sign * it.radius);
    let (low, high) = (
        corners(-1.0).fold(Vec3::MAX, Vec3::min),
        corners(1.0).fold(Vec3::MIN, Vec3::max),
    );
    let size = high - low;
    (low.midpoint(high), Collider::cuboid(size.x, size.y, size.z))
}

/// The share of the weight that each wheel bears at rest. Of all that balance about the centre of mass `c`, these
/// are the most even, by least squares. With `d` for a wheel's offset from the mean `m` of all:
///
/// ```text
/// share = 1 / n + dᵀ (Σ d dᵀ)⁻¹ (c - m)
/// ```
fn weight_shares(wheels: &[Wheel], center_of_mass: Vec3) -> Vec<f32> {
    let count = wheels.len() as f32;
    let mean = wheels.iter().map(|it| it.position.xz()).sum::<Vec2>() / count;
    let offsets = wheels.iter().map(|it| it.position.xz() - mean);
    // The small term keeps wheels that stand in one line solvable.
    let least = Mat2::from_diagonal(Vec2::splat(1e-3 * wheels[0].radius * wheels[0].radius));
    let spread = offsets
        .clone()
        .fold(least, |sum, it| sum + Mat2::from_cols(it * it.x, it * it.y));
    let tilt = spread.inverse() * (center_of_mass.xz() - mean);
    let shares =
        Vec::from_iter(offsets.map(|it| (count.recip() + it.dot(tilt)).max(0.25 / count).min(1.0)));
    let sum: f32 = shares.iter().sum();
    shares.into_iter().map(|it| it / sum).collect()
}

/// Joins each two wheels that are within a radius of being each other's mirror image.
fn fit_anti_roll_bars(wheels: &mut [WheelSetup], given: &[Wheel]) {
    let middle = given.iter().map(|it| it.position.x).sum::<f32>() / given.len() as f32;
    let opposite = |own: usize| {
        let Wheel {
            position, radius, ..
        } = given[own];
        let miss = |index: &usize| {
            given[*index]
                .position
                .distance(position.with_x(2.0 * middle - position.x))
        };
        let nearest = (0..given.len()).min_by(|a, b| miss(a).total_cmp(&miss(b)));
        nearest.filter(|it| *it != own && miss(it) < radius)
    };
    for own in 0..wheels.len() {
        if let Some(other) = opposite(own).filter(|&it| opposite(it) == Some(own)) {
            let [a, b] = [own, other].map(|it| {
                given[it]
                    .anti_roll
                    .unwrap_or(0.5 * wheels[it].suspension.stiffness)
            });
            wheels[own].suspension.anti_roll = Some((other as u8, 0.5 * (a + b)));
        }
    }
}
