//! The physics that a glTF file describes with `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.
//!
//! A file comes from Bevy's [`loader`], or straight from the disk as a [`file`]. Either way, [`convert`] checks it and
//! builds its shapes once, and [`spawn`] puts the result on the entities of each instance.
//!
//! Source: the Khronos drafts in <https://github.com/eoineoineoin/glTF_Physics>.

mod convert;
mod document;
mod drive;
mod file;
mod geometry;
mod joint;
mod loader;
mod mesh;
mod round_limit;
mod schema;
mod shape;
mod spawn;
mod surface;
mod waiting;

pub use file::GltfPhysics;
pub use loader::GltfPhysicsPlugin;
#[cfg(feature = "viewer")]
pub use spawn::DrawnByGltf;
