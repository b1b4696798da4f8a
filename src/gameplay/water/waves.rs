//! Linear waves on deep water (Airy's theory). For a wave of amplitude a and wave number k that travels along d:
//!
//! ```text
//! phase           θ = k d · x - ω t + φ          with ω² = g k
//! height          η = a cos θ
//! velocity        u = a σ e^(-k depth) (d cos θ + up sin θ)
//! acceleration    u' = a σ² e^(-k depth) (d sin θ - up cos θ)
//! ```
//!
//! σ = ω - k d · U is the frequency that the water itself feels as it flows at U.
//!
//! A body feels the plane that best fits the waves across its box. If an edge of the box spans the phase 2 x, the mean
//! height has the factor sin x / x, and the slope along that edge has 3 (sin x - x cos x) / x³. So a ship ignores the
//! ripples that toss a cork.

use std::f64::consts::TAU;

use bevy::math::{DMat3, DVec3};

use super::components::Wave;

/// A [`Wave`] in world axes, at one time.
pub struct Train {
    pub amplitude: f64,
    /// In radians per metre.
    pub number: f64,
    direction: DVec3,
    /// In radians per second.
    frequency: f64,
    /// At the place (0, 0, 0).
    phase: f64,
}

impl Train {
    /// `None` if it has no height or no horizontal direction.
    pub fn new(wave: &Wave, axes: DMat3, up: DVec3, gravity: f64, seconds: f64) -> Option<Self> {
        let direction = (axes * wave.direction.as_dvec3().normalize()).reject_from_normalized(up);
        let number = TAU / f64::from(wave.wavelength);
        let frequency = (gravity * number).sqrt();
        (wave.amplitude > 0.0 && direction.length() > 1e-4).then(|| Self {
            amplitude: wave.amplitude.into(),
            number,
            direction: direction.normalize(),
            frequency,
            phase: f64::from(wave.phase) - frequency * seconds,
        })
    }
}

/// The box over which waves are averaged.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// In world space.
    pub center: DVec3,
    pub axes: DMat3,
    pub half_size: DVec3,
}

impl Footprint {
    /// It is level.
    pub fn square(center: DVec3, up: DVec3, side: f64) -> Self {
        let (u, v) = up.any_orthonormal_pair();
        Self {
            center,
            axes: DMat3::from_cols(u, v, up),
            half_size: DVec3::new(side, side, 0.0) * 0.5,
        }
    }

    /// How far it reaches along a unit direction.
    pub fn reach(&self, direction: DVec3) -> f64 {
        (self.axes.transpose() * direction)
            .abs()
            .dot(self.half_size)
    }

    /// The mean over the box of a sine with this wave vector, and its mean gradient, for a unit value at the centre.
    fn filter(&self, vector: DVec3) -> (f64, DVec3) {
        let local = self.axes.transpose() * vector;
        let [x, y, z] = (local * self.half_size).to_array().map(|span| {
            // The series, where the closed forms would lose their digits.
            if span.abs() < 1e-2 {
                return (1.0 - span * span / 6.0, 1.0 - span * span / 10.0);
            }
            let (sine, cosine) = libm::sincos(span);
            let slope = 3.0 * (sine - span * cosine) / (span * span * span);
            (sine / span, slope)
        });
        let slopes = DVec3::new(x.1 * y.0 * z.0, x.0 * y.1 * z.0, x.0 * y.0 * z.1);
        (x.0 * y.0 * z.0, self.axes * (local * slopes))
    }
}

/// The surface above a footprint, and the motion of the fluid in it.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// Above still water.
    pub height: f64,
    /// The gradient of the height.
    pub slope: DVec3,
    pub velocity: DVec3,
    /// The gradient of the upward velocity.
    pub shear: DVec3,
    pub acceleration: DVec3,
}

impl Flow {
    /// `depth` is that of the footprint's centre under still water, and `lead` is a time from now.
    pub fn new(
        trains: &[Train],
        [up, current]: [DVec3; 2],
        footprint: &Footprint,
        depth: f64,
        lead: f64,
    ) -> Self {
        let mut flow = Self {
            velocity: current,
            ..Self::default()
        };
        let felt = Vec::from_iter(trains.iter().map(|train| {
            let vector = train.direction * train.number;
            let phase = vector.dot(footprint.center) + train.phase - train.frequency * lead;
            let (sine, cosine) = libm::sincos(phase);
            let (mean, gradient) = footprint.filter(vector);
            let gradient = gradient.reject_from_normalized(up) * train.amplitude;
            flow.height += train.amplitude * mean * cosine;
            flow.slope -= gradient * sine;
            (train, sine, cosine, mean, gradient)
        }));
        // The middle of the part that is wet. Measuring from the real surface is Wheeler's stretching.
        let (depth, reach) = (depth + flow.height, footprint.reach(up));
        let depth = (depth - reach).max(0.0).midpoint((depth + reach).max(0.0));
        for (train, sine, cosine, mean, gradient) in felt {
            let (along, fading) = (train.direction, libm::exp(-train.number * depth));
            let rate = train.frequency - train.number * along.dot(current);
            let speed = train.amplitude * mean * fading * rate;
            flow.velocity += (along * cosine + up * sine) * speed;
            flow.acceleration += (along * sine - up * cosine) * (speed * rate);
            flow.shear += gradient * (cosine * fading * rate);
        }
        flow
    }
}
