//! What a game writes: bodies, colliders, joints and materials.
//!
//! Components that static bodies also have are immutable, and are changed by inserting them again. Hooks detect that,
//! so unchanged components cost nothing, however large the level.

mod body;
mod change_queue;
mod collider;
mod collider_distance;
mod collider_readings;
mod contact_data;
mod displacement;
mod exact_position;
mod filter;
mod forces;
mod hook;
mod id;
mod integration;
mod joints;
mod last_synced;
mod lists;
mod loads;
mod locked_axes;
mod mass;
#[cfg(feature = "gltf")]
mod mesh;
mod motion;
mod primitives;
mod properties;
mod sleep;
mod surface;

pub use body::*;
pub use change_queue::*;
pub use collider::*;
pub use collider_readings::*;
pub use contact_data::*;
pub use displacement::*;
pub use exact_position::*;
pub use filter::*;
pub use forces::*;
pub use hook::*;
pub use id::*;
pub use integration::*;
pub use joints::*;
pub use last_synced::*;
pub(crate) use lists::*;
pub use loads::*;
pub use locked_axes::*;
pub use mass::*;
pub use motion::*;
pub use primitives::*;
pub use properties::*;
pub use sleep::*;
pub use surface::*;
