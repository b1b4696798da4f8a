use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes, Mask, Row, Wide};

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

    #[inline(always)]
    fn overlaps_along<L: Lanes>(&self, axis: usize, aabb: &Aabb) -> Mask<L> {
        Wide::load(&self.min[axis].0).le(aabb.max[axis])
            & Wide::splat(aabb.min[axis]).le(Wide::load(&self.max[axis].0))
    }
}
