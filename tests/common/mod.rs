//! What the unit tests and the integration tests both use.

use glam::{UVec3, Vec3};

/// A linear congruential generator, with Knuth's constants.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f32) as usize % count
    }

    /// Anywhere in a cube that reaches this far each way.
    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }
}

/// A box's eight corners and twelve triangles. The first two are its lid.
pub fn box_triangles(size: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let corner = |i: u32| (UVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() - 0.5) * size;
    let faces = [
        [2, 6, 7, 3],
        [0, 1, 5, 4],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
        [0, 2, 3, 1],
        [4, 5, 7, 6],
    ];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    ((0..8).map(corner).collect(), triangles.concat())
}
