//! [`Fluid`], its [`Wave`]s and its clock.

use std::f32::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::{self, Checked, Quantity};
use crate::{PhysicsProblem, PhysicsWorld, Rewind, Sensor};

/// Fills the [`Collider`](crate::Collider) on this entity with a fluid, in which dynamic bodies float or sink. The
/// default is still water. On a body with no collider of its own, it fills all the body's colliders.
///
/// The collider becomes a [`Sensor`]. Its surface is the face that looks most nearly against gravity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands) {
///     commands.spawn((Fluid::default(), Collider::cuboid(50.0, 10.0, 50.0), Transform::from_xyz(0.0, -5.0, 0.0)));
///     commands.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 0.5, 1.0), ColliderDensity(500.0)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Sensor, FluidClock)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[serde(default)]
pub struct Fluid {
    /// In kilograms per cubic metre; 1,000 by default.
    pub density: f32,
    /// A factor on the drag that grows with the square of the speed. At the default of 1, a cube's drag coefficient is
    /// about 1 and a sphere's about 0.5.
    pub drag: f32,
    /// The damping ratio of bobbing; 0.15 by default. It stands for the waves that a floating body would make, and also
    /// slows its rocking and drifting.
    pub surface_damping: f32,
    /// In pascal seconds. The default is water's 0.001, and honey has about 10.
    pub viscosity: f32,
    /// The velocity at which it flows, in metres per second, in the collider's axes.
    pub current: Vec3,
    /// Their heights add up. There may be [`MAX_WAVES`](Self::MAX_WAVES).
    pub waves: Vec<Wave>,
}

impl Default for Fluid {
    fn default() -> Self {
        Self::new(1000.0)
    }
}

impl Fluid {
    /// The most waves that a fluid may have.
    pub const MAX_WAVES: usize = 64;

    /// A still fluid of this density.
    pub const fn new(density: f32) -> Self {
        Self {
            density,
            drag: 1.0,
            surface_damping: 0.15,
            viscosity: 0.001,
            current: Vec3::ZERO,
            waves: Vec::new(),
        }
    }

    /// Sets the current.
    pub fn with_current(mut self, current: Vec3) -> Self {
        self.current = current;
        self
    }

    /// Adds a wave.
    pub fn with_wave(mut self, wave: Wave) -> Self {
        self.waves.push(wave);
        self
    }

    /// The first field that is out of range, and what is wrong with it. A fluid that has one does nothing.
    pub fn check(&self) -> Result<(), (&'static str, PhysicsProblem)> {
        let range = |name, value, min, max| Quantity::new(name, min, max).check(value).err();
        let current = Quantity::signed("the current", 1e4).check_each(self.current);
        let (count, most) = (self.waves.len() as f32, Self::MAX_WAVES as f32);
        let damping = self.surface_damping;
        first_problem([
            (
                "density",
                range("the fluid's density", self.density, 1e-9, 1e9),
            ),
            ("drag", range("the fluid's drag", self.drag, 0.0, 1e3)),
            (
                "surface_damping",
                range("the surface damping", damping, 0.0, 1e3),
            ),
            (
                "viscosity",
                range("the viscosity", self.viscosity, 0.0, 1e9),
            ),
            ("current", current.err()),
            ("waves", range("the number of waves", count, 0.0, most)),
            (
                "waves",
                self.waves.iter().find_map(|it| Some(it.check().err()?.1)),
            ),
        ])
    }

    pub(super) fn checked(&self) -> Checked<&Self> {
        self.check().map(|()| self).map_err(|it| it.1)
    }
}

/// A train of waves on a [`Fluid`]. It travels at the speed that its wavelength has on deep water.
///
/// It is a function of the exact place, so neighbouring fluids with the same waves line up, wherever the origin is.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Wave {
    /// How far a crest rises above still water, in metres. It may be up to the wavelength divided by 2π.
    pub amplitude: f32,
    /// From crest to crest, in metres.
    pub wavelength: f32,
    /// Where it travels, in the collider's axes. Only the horizontal part counts, and a vertical wave does nothing.
    pub direction: Vec3,
    /// In radians. At zero, a crest is at the exact place (0, 0, 0) when the clock reads zero.
    pub phase: f32,
}

impl Wave {
    /// With a phase of zero.
    pub const fn new(amplitude: f32, wavelength: f32, direction: Vec3) -> Self {
        Self {
            amplitude,
            wavelength,
            direction,
            phase: 0.0,
        }
    }

    /// The first field that is out of range, and what is wrong with it.
    pub fn check(&self) -> Result<(), (&'static str, PhysicsProblem)> {
        let length = Quantity::new("the wavelength", 1e-4, 1e6).check(self.wavelength);
        // A steeper wave would fall faster than gravity.
        let amplitude = Quantity::new("the wave's amplitude", 0.0, self.wavelength / TAU);
        let direction = validation::axis("the wave's direction", self.direction);
        let phase = Quantity::signed("the wave's phase", 1e6).check(self.phase);
        first_problem([
            ("wavelength", length.err()),
            ("amplitude", amplitude.check(self.amplitude).err()),
            ("direction", direction.err()),
            ("phase", phase.err()),
        ])
    }
}

fn first_problem<const N: usize>(
    fields: [(&'static str, Option<PhysicsProblem>); N],
) -> Result<(), (&'static str, PhysicsProblem)> {
    let mut problems = fields
        .into_iter()
        .filter_map(|(name, it)| Some((name, it?)));
    problems.next().map_or(Ok(()), Err)
}

/// The time that a [`Fluid`]'s waves go by. It runs with the steps, so it is paused and rewound with them. By default
/// it counts from the world's first step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct FluidClock {
    /// What it read after `step` steps.
    seconds: f64,
    step: u64,
    /// The length of the steps since, once it is known.
    time_step: Option<f32>,
    /// Whether `step` is still to be set, to the next step.
    is_waiting: bool,
    /// The fingerprint of the fluid in the last step.
    pub(super) seen: u64,
}

impl FluidClock {
    /// A clock that reads this many seconds when the next step begins.
    pub fn starting_at(seconds: f64) -> Self {
        Self {
            seconds,
            is_waiting: true,
            ..default()
        }
    }

    /// What it reads in the state that is shown.
    pub fn seconds(&self, physics: &PhysicsWorld) -> f64 {
        let steps = match self.is_waiting {
            true => 0.0,
            false => physics.steps() as f64 - self.step as f64,
        };
        self.seconds + steps * f64::from(self.time_step.unwrap_or(physics.time_step()))
    }

    /// The same clock, ready for the step that is about to be taken.
    pub(super) fn running(self, physics: &PhysicsWorld) -> Self {
        let time_step = Some(physics.time_step());
        if self.time_step == time_step {
            return self;
        }
        Self {
            seconds: self.seconds(physics),
            step: physics.steps(),
            time_step,
            is_waiting: false,
            seen: self.seen,
        }
    }

    pub(super) fn check(&self) -> Checked<f32> {
        Quantity::signed("the fluid's clock", 1e12).check(self.seconds as f32)
    }
}

impl Rewind for FluidClock {}
