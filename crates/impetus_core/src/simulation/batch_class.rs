//! Which constraints do the same work, and so belong in the same SIMD batch.

/// A batch does the work that any of its lanes needs, so the solver sorts each colour by class.
///
/// The class is part of the key of a counting sort whose results threads share without locks. Being an
/// enum, it cannot overflow into the next colour's keys.
#[derive(Clone, Copy, Default)]
pub enum BatchClass {
    /// A contact of one point, or a joint that locks nothing.
    #[default]
    A,
    /// Two points, or a joint that locks a point.
    B,
    /// Three points, or a hinge.
    C,
    /// Four points, or a joint that locks all rotation.
    D,
}

impl BatchClass {
    const ALL: [Self; 4] = [Self::A, Self::B, Self::C, Self::D];
    pub const COUNT: usize = Self::ALL.len();

    #[inline(always)]
    pub fn of_contact(point_count: u8) -> Self {
        Self::ALL[usize::from(point_count) - 1]
    }

    /// Under [`Self::COUNT`], even for a variant that was left out of `ALL`.
    #[inline(always)]
    pub fn index(self) -> usize {
        self as usize % Self::COUNT
    }
}
