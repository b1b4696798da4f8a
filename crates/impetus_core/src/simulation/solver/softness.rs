use std::f32::consts::TAU;

use crate::math::lanes::{Lanes, Mask, Wide};

/// Makes a constraint a damped spring whose stiffness follows the mass that it moves.
///
/// Each solve adds the impulse `-mass * (damping * velocity + stiffness * error) - leak * impulse so far`.
#[derive(Clone, Copy, Default)]
pub struct Softness<T> {
    pub stiffness: T,
    pub damping: T,
    pub leak: T,
}

impl Softness<f32> {
    /// Stops the motion, and leaves the error as it is.
    pub const RIGID: Self = Self {
        stiffness: 0.0,
        damping: 1.0,
        leak: 0.0,
    };

    /// An implicit spring, which is stable at any stiffness and loses energy.
    pub fn correction(cycles_per_substep: f32, damping_ratio: f32, substep: f32) -> Self {
        Self::new(TAU * cycles_per_substep, damping_ratio, 1.0, substep)
    }

    /// A spring that is no more implicit than it must be to stay stable, so that undamped it swings on.
    pub fn spring(rate: crate::simulation::SpringRate, substep: f32) -> Self {
        let crate::simulation::SpringRate::Frequency {
            frequency,
            damping_ratio,
        } = rate
        else {
            return Self::default();
        };
        let phase = (TAU * frequency * substep).min(1e6);
        Self::new(phase, damping_ratio, (phase * phase).min(1.0), substep)
    }

    /// `phase` is the spring's angular frequency times the substep.
    fn new(phase: f32, damping_ratio: f32, implicitness: f32, substep: f32) -> Self {
        let resistance = phase * (2.0 * damping_ratio + implicitness * phase);
        let leak = 1.0 / (1.0 + resistance);
        Self {
            stiffness: phase * phase / substep * leak,
            damping: resistance * leak,
            leak,
        }
    }

    #[inline(always)]
    pub fn splat<L: Lanes>(self) -> Softness<Wide<L>> {
        Softness {
            stiffness: self.stiffness.into(),
            damping: self.damping.into(),
            leak: self.leak.into(),
        }
    }
}

impl<L: Lanes> Softness<Wide<L>> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, softness: Softness<f32>) {
        self.stiffness.set(lane, softness.stiffness);
        self.damping.set(lane, softness.damping);
        self.leak.set(lane, softness.leak);
    }

    #[inline(always)]
    pub fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self {
            stiffness: mask.select(yes.stiffness, no.stiffness),
            damping: mask.select(yes.damping, no.damping),
            leak: mask.select(yes.leak, no.leak),
        }
    }
}
