//! The signed distance between two convex shapes, and the axis along which it is measured.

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
pub use round::{between_rods, with_sphere};
pub use sat::Cuboids;
pub use signed::{follow_overlap, measure, signed_distance};
