//! The convex shapes. Each is one file that implements [`ConvexShape`], and [`Convex`] lists them.

mod capsule;
mod cone;
mod convex;
mod cuboid;
mod cylinder;
mod half_space;
mod hull;
mod revolution;
mod rounded;
mod sphere;
mod traits;
pub mod triangle;

pub use capsule::Capsule;
pub use cone::Cone;
pub use convex::Convex;
pub use cuboid::Cuboid;
pub use cylinder::Cylinder;
pub use revolution::{RIM_CROSSINGS, SIDE_EDGE};
pub use rounded::Rounded;
pub use sphere::Sphere;
#[cfg(any(test, doc))]
pub use traits::ConvexShape;
pub use traits::{FacePlane, MAX_FACE_VERTICES, Primitive, Roundness};
