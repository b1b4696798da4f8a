//! A scene, and the limit on its error.

use super::trial::{Measured, Trial};

pub struct Case {
    pub name: &'static str,
    /// The case holds if its error is no more than this.
    pub limit: f32,
    pub unit: &'static str,
    pub measure: fn(&Trial) -> Measured,
}

macro_rules! cases {
    ($($measure:ident $limit:literal $unit:literal;)*) => {
        &[$(Case { name: stringify!($measure), limit: $limit, unit: $unit, measure: $measure }),*]
    };
}

pub(super) use cases;
