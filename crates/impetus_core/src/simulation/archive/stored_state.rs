//! What is stored of a state: an outline that every release can read, and an exact copy.
//!
//! The outline holds what a game would call the world: settings, bodies, colliders and joints. The
//! copy adds the caches, pairs and free lists, whose layout and meaning may change with any release.
//! So only the release that wrote a copy uses it. Another builds the state anew from the outline.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::math::{Pose, Vec3};
use crate::simulation::{
    BodyDef, BodyId, ColliderDef, Field, JointDef, JointId, Push, Settings, Touch,
};

/// Nothing in it is trusted until it has become a state.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub settings: Settings,
    pub fields: Vec<Field>,
    /// These three are indexed by id.
    pub bodies: Vec<Option<StoredBody>>,
    pub colliders: Vec<Option<ColliderDef>>,
    pub joints: Vec<Option<JointDef>>,
    /// Whole turns included, which the poses do not tell.
    pub twists: Vec<(JointId, f32)>,
    /// They outlast contact by a margin, which the poses do not tell either.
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
    pub pose: Pose,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub is_asleep: bool,
}
