use crate::math::lanes::{LANES, Lanes, Mask, Row, Wide};
use crate::math::{Aabb, Vec3};

/// Eight boxes, laid out to be tested in one comparison.
#[derive(Clone, Copy)]
pub struct BoxPack {
    pub min: [Row; 3],
    pub max: [Row; 3],
}

impl BoxPack {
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

    /// When a box that leaves `start` first touches each box: infinite if it never does. `slowness`
    /// is the reciprocal of its velocity. Rounding makes a time early, never late.
    #[inline]
    pub fn times_met(&self, start: &Aabb, slowness: Vec3) -> [f32; LANES] {
        const EARLY: f32 = 1.0 - 4.0 * f32::EPSILON;

        let (mut enter, mut leave) = ([0.0; LANES], [f32::INFINITY; LANES]);
        for axis in 0..3 {
            let low = self.min[axis].0.map(|min| min - start.max[axis]);
            let high = self.max[axis].0.map(|max| max - start.min[axis]);
            let slowness = slowness[axis];
            let (near, far) = if slowness > 0.0 {
                (low, high)
            } else {
                (high, low)
            };
            // A box that rests flush with another along this axis gives NaN, which is passed over.
            for lane in 0..LANES {
                let (near, far) = (near[lane] * slowness * EARLY, far[lane] * slowness);
                enter[lane] = if near > enter[lane] {
                    near
                } else {
                    enter[lane]
                };
                leave[lane] = if far < leave[lane] { far } else { leave[lane] };
            }
        }
        std::array::from_fn(|lane| {
            if enter[lane] <= leave[lane] {
                enter[lane]
            } else {
                f32::INFINITY
            }
        })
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

    #[inline(always)]
    fn overlaps_along<L: Lanes>(&self, axis: usize, aabb: &Aabb) -> Mask<L> {
        Wide::load(&self.min[axis].0).le(aabb.max[axis])
            & Wide::splat(aabb.min[axis]).le(Wide::load(&self.max[axis].0))
    }
}
