//! Random numbers that are the same in every run and on every machine.

use std::f32::consts::PI;

use bevy::math::{Vec2, Vec3, ops};

/// A linear congruential generator, with Knuth's multiplier.
#[derive(Default)]
pub struct Dice(u64);

impl Dice {
    /// Scrambles as SplitMix64 does, so that neighbouring seeds give unrelated numbers.
    pub fn new(seed: u64) -> Self {
        let seed = (seed ^ (seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let seed = (seed ^ (seed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(seed ^ (seed >> 31))
    }

    /// Evenly from 0 up to 1.
    fn fraction(&mut self) -> f32 {
        self.0 =
            (self.0.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(0x9e37_79b9_7f4a_7c15);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// Evenly from `-limit` to `limit`.
    pub fn within(&mut self, limit: f32) -> f32 {
        limit * (2.0 * self.fraction() - 1.0)
    }

    pub fn vector(&mut self, limits: Vec3) -> Vec3 {
        Vec3::from(limits.to_array().map(|limit| self.within(limit)))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.fraction()
    }

    /// Each power of ten is as likely as the next.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        low * ops::powf(high / low, self.fraction())
    }

    pub fn below(&mut self, count: usize) -> usize {
        (f64::from(self.fraction()) * count as f64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn flip(&mut self) -> bool {
        self.fraction() < 0.5
    }

    pub fn direction(&mut self) -> Vec3 {
        let z = self.within(1.0);
        (Vec2::from_angle(self.within(PI)) * (1.0 - z * z).sqrt()).extend(z)
    }

    /// A body's `rotation` field.
    pub fn turn(&mut self) -> String {
        super::turned(self.vector(Vec3::splat(180.0)))
    }
}
