//! The signed distance between two convex shapes, and the axis along which it is measured.
//!
//! [`gjk`] and [`epa`] serve any pair. [`round`], [`planes`] and [`sat`] are faster for some pairs,
//! and decline the rest.

mod cache;
mod epa;
mod gjk;
mod minkowski;
mod planes;
mod proximity;
mod round;
mod sat;
mod signed;
mod simplex;

pub use cache::PairCache;
pub use planes::{over_triangle, with_half_space};
pub use proximity::Proximity;
pub use round::{between_axes, with_sphere};
pub use sat::CuboidSat;
pub use signed::{gjk_epa, signed_distance, track_penetration};
