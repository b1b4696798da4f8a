//! Eight AABBs as a structure of arrays, for SIMD tests.

use crate::math::lanes::{LANES, Lanes, Mask, Row, Wide};
use crate::math::{Aabb, Vec3};

/// Eight boxes, laid out to be tested in one comparison.
#[derive(Clone, Copy)]
pub struct WideAabb {
    pub min: [Row; 3],
    pub max: [Row; 3],
}

impl WideAabb {
    pub const EMPTY: Self = Self {
        min: [Row([f32::INFINITY; LANES]); 3],
        max: [Row([f32::NEG_INFINITY; LANES]); 3],
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[Row; 3]| [x.0[lane], y.0[lane], z.0[lane]].into();
        Aabb {
            min: corner(&self.min),
            max: corner(&self.max),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, aabb: &Aabb) {
        for axis in 0..3 {
            self.min[axis].0[lane] = aabb.min[axis];
            self.max[axis].0[lane] = aabb.max[axis];
        }
    }

    /// A bit for each box that overlaps `aabb`.
    #[inline(always)]
    pub fn overlaps<L: Lanes>(&self, aabb: &Aabb) -> u64 {
        (self.overlaps_along::<L>(0, aabb)
            & self.overlaps_along(1, aabb)
            & self.overlaps_along(2, aabb))
        .bits()
    }

    /// When a box that moves from `start` first touches each box, or infinity if it never does.
    /// This is the slab test (Kay and Kajiya 1986, "Ray tracing complex scenes"). Rounding makes a
    /// time early, never late.
    #[inline(always)]
    pub fn entry_times<L: Lanes>(
        &self,
        _: L,
        start: &Aabb,
        inverse_velocity: Vec3,
    ) -> [f32; LANES] {
        const EARLY: f32 = 1.0 - 4.0 * f32::EPSILON;

        let (mut enter, mut leave) = (Wide::<L>::zero(), Wide::splat(f32::INFINITY));
        for axis in 0..3 {
            let low = (Wide::load(&self.min[axis].0) - start.max[axis]) * inverse_velocity[axis];
            let high = (Wide::load(&self.max[axis].0) - start.min[axis]) * inverse_velocity[axis];
            let (near, far) = if inverse_velocity[axis] > 0.0 {
                (low, high)
            } else {
                (high, low)
            };
            // A box that is flush with another and still along this axis gives NaN, which these
            // ignore.
            (enter, leave) = (near.max(enter), far.min(leave));
        }
        enter = enter * EARLY;
        enter.le(leave).select(enter, f32::INFINITY).to_row().0
    }

    /// How far each box is from `aabb`: zero if they overlap, and infinite for an empty one.
    #[inline]
    pub fn distances(&self, aabb: &Aabb) -> [f32; LANES] {
        let mut squares = [0.0; LANES];
        for axis in 0..3 {
            for (lane, square) in squares.iter_mut().enumerate() {
                let above = self.min[axis].0[lane] - aabb.max[axis];
                let below = aabb.min[axis] - self.max[axis].0[lane];
                let gap = above.max(below).max(0.0);
                *square += gap * gap;
            }
        }
        squares.map(f32::sqrt)
    }

    pub fn union(&self) -> Aabb {
        (0..LANES).fold(Aabb::EMPTY, |all, lane| all.union(&self.get(lane)))
    }

    pub fn union_of<'a>(packs: impl Iterator<Item = &'a Self>) -> Aabb {
        let mut all = Self::EMPTY;
        for pack in packs {
            for axis in 0..3 {
                for lane in 0..LANES {
                    let (min, max) = (&mut all.min[axis].0[lane], &mut all.max[axis].0[lane]);
                    *min = min.min(pack.min[axis].0[lane]);
                    *max = max.max(pack.max[axis].0[lane]);
                }
            }
        }
        all.union()
    }

    #[inline(always)]
    fn overlaps_along<L: Lanes>(&self, axis: usize, aabb: &Aabb) -> Mask<L> {
        // An infinite box, which a damaged file can ask for, must miss the empty lanes too.
        Wide::load(&self.min[axis].0).le(aabb.max[axis].min(f32::MAX))
            & Wide::splat(aabb.min[axis]).le(Wide::load(&self.max[axis].0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::with_lanes;

    #[test]
    fn an_infinite_box_overlaps_only_the_lanes_in_use() {
        fn overlaps<L: Lanes>(_: L, pack: &WideAabb) -> u64 {
            let (min, max) = (Vec3::NEG_INFINITY, Vec3::INFINITY);
            pack.overlaps::<L>(&Aabb { min, max })
        }
        let (mut pack, min, max) = (WideAabb::EMPTY, Vec3::ZERO, Vec3::ONE);
        pack.set(2, &Aabb { min, max });
        assert_eq!(with_lanes!(false, lanes => overlaps(lanes, &pack)), 1 << 2);
    }
}
