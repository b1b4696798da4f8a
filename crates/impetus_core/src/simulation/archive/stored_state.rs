//! What is stored of a state: definitions that every release can read, and an exact copy.
//!
//! The definitions are what a game would call the world: settings, bodies, colliders and joints.
//! The copy adds the caches, pairs and free lists, whose layout and meaning may change with any
//! release. So only the release that wrote a copy uses it. Any other rebuilds the state from the
//! definitions.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::math::{Vec3, WorldPose};
use crate::simulation::{
    BodyDef, BodyId, ColliderDef, Field, JointDef, JointId, Push, Settings, Touch,
};

/// A state as it is stored. Nothing in it is trusted until it has been turned into a state.
#[derive(Serialize, Deserialize)]
pub struct StoredState {
    pub settings: Settings,
    pub fields: Vec<Field>,
    /// These three are indexed by id.
    pub bodies: Vec<Option<StoredBody>>,
    pub colliders: Vec<Option<ColliderDef<u32>>>,
    pub joints: Vec<Option<JointDef>>,
    /// Each joint's twist angle. It includes whole turns, so the poses alone do not give it.
    pub twists: Vec<(JointId, f32)>,
    /// A touch lasts until its colliders are a margin apart, so the poses do not give these either.
    pub touches: Vec<Touch>,
    pub pushes: Vec<(BodyId, Push)>,
    pub sleep_requests: Vec<BodyId>,
    /// The release that wrote `exact`.
    pub release: String,
    pub exact: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub struct StoredBody {
    pub def: BodyDef,
    pub pose: WorldPose,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub is_asleep: bool,
}
