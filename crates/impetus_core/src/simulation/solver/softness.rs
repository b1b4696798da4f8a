//! Soft constraints (Catto 2011, "Soft Constraints").
//!
//! A constraint becomes a damped spring of angular frequency `Ω` and damping ratio `ζ`, integrated
//! implicitly over the substep `h`. Its stiffness is `m Ω²`, where `m` is the effective mass. Each solve adds
//!
//! ```text
//! Δλ = -m (mass_scale · J v + bias_rate · C) - impulse_scale · λ
//!
//! a = h Ω (2 ζ + h Ω)
//! impulse_scale = 1 / (1 + a)      mass_scale = a / (1 + a)      bias_rate = h Ω² / (1 + a)
//! ```
//!
//! `C` is the position error and `λ` the accumulated impulse. `bias_rate · C` is a Baumgarte term. Unlike
//! Box2D's, our `bias_rate` already includes `mass_scale`.

use std::f32::consts::TAU;

use crate::math::lanes::{Lanes, Mask, Wide};

#[derive(Clone, Copy, Default)]
pub struct Softness<T> {
    pub bias_rate: T,
    pub mass_scale: T,
    pub impulse_scale: T,
}

impl Softness<f32> {
    /// For the relax pass: stops the relative motion, and does not correct the position.
    pub const RIGID: Self = Self {
        bias_rate: 0.0,
        mass_scale: 1.0,
        impulse_scale: 0.0,
    };

    /// The frequency is given in cycles per substep, so more substeps make a stiffer spring.
    pub fn new(cycles_per_substep: f32, damping_ratio: f32, substep: f32) -> Self {
        let phase = TAU * cycles_per_substep;
        let resistance = phase * (2.0 * damping_ratio + phase);
        let impulse_scale = 1.0 / (1.0 + resistance);
        Self {
            bias_rate: phase * phase / substep * impulse_scale,
            mass_scale: resistance * impulse_scale,
            impulse_scale,
        }
    }

    #[inline(always)]
    pub fn splat<L: Lanes>(self) -> Softness<Wide<L>> {
        Softness {
            bias_rate: self.bias_rate.into(),
            mass_scale: self.mass_scale.into(),
            impulse_scale: self.impulse_scale.into(),
        }
    }
}

impl<L: Lanes> Softness<Wide<L>> {
    #[inline(always)]
    pub fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self {
            bias_rate: mask.select(yes.bias_rate, no.bias_rate),
            mass_scale: mask.select(yes.mass_scale, no.mass_scale),
            impulse_scale: mask.select(yes.impulse_scale, no.impulse_scale),
        }
    }
}
