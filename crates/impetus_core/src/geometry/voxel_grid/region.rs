//! Boxes of whole cells.

use glam::{DVec3, IVec3};

/// Cells are numbered with this many bits along each axis, half of them below zero.
pub const CELL_BITS: u32 = 18;
/// A chunk has this many bits of those, and so is 8 cells wide.
pub const CHUNK_BITS: u32 = 3;

/// The cells from `min` up to, but without, `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub min: IVec3,
    pub max: IVec3,
}

impl Region {
    /// Every cell that has a number.
    pub const ALL: Self = Self {
        min: IVec3::splat(-(1 << (CELL_BITS - 1))),
        max: IVec3::splat(1 << (CELL_BITS - 1)),
    };

    pub fn of_cell(cell: IVec3) -> Self {
        Self::between(cell, cell)
    }

    /// From one corner's cell to the other's, with both.
    pub fn between(a: IVec3, b: IVec3) -> Self {
        Self {
            min: a.min(b),
            max: a.max(b).saturating_add(IVec3::ONE),
        }
    }

    /// The chunk that holds a cell.
    pub fn chunk_at(cell: IVec3) -> Self {
        let min = cell >> CHUNK_BITS << CHUNK_BITS;
        Self {
            min,
            max: min + (1 << CHUNK_BITS),
        }
    }

    pub fn size(self) -> IVec3 {
        self.max - self.min
    }

    pub fn volume(self) -> u64 {
        self.size().as_u64vec3().element_product()
    }

    pub fn center(self) -> DVec3 {
        0.5 * (self.min + self.max).as_dvec3()
    }

    pub fn contains(self, inner: Self) -> bool {
        (self.min.cmple(inner.min) & inner.max.cmple(self.max) & inner.min.cmplt(self.max)).all()
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    /// Its cell that is nearest to a point, which is measured in cells.
    pub fn cell_nearest(self, point: DVec3) -> IVec3 {
        point.floor().as_ivec3().clamp(self.min, self.max - 1)
    }

    /// The layer of cells that lies against one of its faces.
    pub fn beyond(mut self, axis: usize, is_upper: bool) -> Self {
        self.min[axis] = if is_upper {
            self.max[axis]
        } else {
            self.min[axis] - 1
        };
        self.max[axis] = self.min[axis] + 1;
        self
    }

    pub fn cells(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = self;
        let rows = (min.y..max.y).flat_map(move |y| (min.z..max.z).map(move |z| (y, z)));
        rows.flat_map(move |(y, z)| (min.x..max.x).map(move |x| IVec3::new(x, y, z)))
    }

    /// The chunks that it reaches into, each as one cell of a coarser grid.
    pub fn in_chunks(self) -> Self {
        Self::between(self.min >> CHUNK_BITS, (self.max - 1) >> CHUNK_BITS)
    }

    /// Packs a region that lies within one chunk into 63 bits.
    #[inline]
    pub fn to_bits(self) -> u64 {
        let fields = (self.min - Self::ALL.min) << CHUNK_BITS | (self.size() - 1);
        let [x, y, z] = fields.as_u64vec3().to_array();
        (x << Self::FIELD_BITS | y) << Self::FIELD_BITS | z
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        let field = |place: u32| (bits >> (place * Self::FIELD_BITS)) % (1 << Self::FIELD_BITS);
        let fields = IVec3::from([2, 1, 0].map(|place| field(place) as i32));
        let min = (fields >> CHUNK_BITS) + Self::ALL.min;
        Self {
            min,
            max: min + fields % (1 << CHUNK_BITS) + 1,
        }
    }

    const FIELD_BITS: u32 = CELL_BITS + CHUNK_BITS;
}
