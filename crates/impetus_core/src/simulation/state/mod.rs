//! The state: everything that can affect a later step, in flat arrays.

mod body;
mod check_command;
mod closeup;
mod coasting;
mod contact;
mod copy;
mod cruise;
mod decomposition;
mod edit;
mod external;
mod fields;
mod functions;
mod graph;
mod indices;
mod joint_summary;
mod pair;
mod part;
mod shape_pair;
mod sleep;
mod sleep_timer;
mod solver_memory;
mod spot;
mod validate;
mod voxels;
mod wheels;
mod zones;

pub use body::{Body, Displacement, Extent};
pub use closeup::Closeup;
pub use contact::{
    Contact, ContactForces, ContactImpulses, ContactPoint, match_warm_start, middle_of,
};
pub use cruise::{Cruise, common_velocity};
pub use joint_summary::JointSummary;
pub use pair::{
    OVERFLOW_COLOUR, Pair, SHAPE_GROUPS, allowed_penetration, inner_radius, reuse_per_margin,
};
pub use part::{Bounds, MeshRole, Part};
pub use shape_pair::ShapePair;
pub use sleep_timer::SleepTimer;
pub use solver_memory::{AddedInertia, Articulation, SpringMasses, StrainHistory};
pub use spot::Spot;
pub use zones::{Zone, ZoneId, Zones};

use serde::{Deserialize, Serialize};

use super::storage::{Allocator, IdSet, Lists, Sparse, Versioned};
use super::{
    BodyId, ColliderDef, ColliderId, Field, JointDef, JointForces, JointId, Motion, PairId, PartId,
    Push, Settings, Touch, Wheel, WheelId,
};
use crate::geometry::PairCache;
use crate::math::{Pose, WorldAabb, WorldPose};

/// A copy of this is a snapshot: stepping it gives the same bits as stepping the original.
#[derive(Clone, Default, Serialize, Deserialize)]
// The derives make the exact copy that the archive stores. What they skip is stored beside that
// copy.
#[serde(remote = "Self")]
pub struct State {
    #[serde(skip)]
    pub(super) settings: Settings,
    #[serde(skip)]
    pub(super) fields: Vec<Field>,

    pub(super) bodies: Versioned<BodyId, Body>,
    pub(super) sleep_timers: Versioned<BodyId, SleepTimer>,
    pub(super) live_bodies: IdSet<BodyId>,
    pub(super) awake_bodies: IdSet<BodyId>,
    /// The bodies that are [at rest at a high speed](coasting). Their parts count as awake.
    pub(super) coasting_bodies: IdSet<BodyId>,
    pub(super) own_integrators: IdSet<BodyId>,
    /// The bodies that were spawned in one place, and pass through each other until they have
    /// dispersed.
    pub(super) heaped_bodies: IdSet<BodyId>,
    pub(super) pushes: Vec<(BodyId, Push)>,
    pub(super) sleep_requests: Vec<BodyId>,

    #[serde(skip)]
    pub(super) colliders: Versioned<ColliderId, Option<ColliderDef>>,
    pub(super) colliders_of_body: Lists<BodyId, ColliderId, 1>,

    pub(super) parts: Versioned<PartId, Part>,
    pub(super) bounds: Versioned<PartId, Bounds>,
    pub(super) zones: Zones,
    pub(super) part_ids: Allocator<PartId>,
    pub(super) live_parts: IdSet<PartId>,
    pub(super) awake_parts: IdSet<PartId>,
    /// The parts that were added, removed, woken, put to sleep or given new AABBs since the last
    /// broad phase.
    pub(super) changed_parts: IdSet<PartId>,
    pub(super) parts_of_body: Lists<BodyId, PartId, 1>,
    pub(super) parts_of_collider: Lists<ColliderId, PartId, 1>,

    pub(super) pairs: Versioned<PairId, Pair>,
    /// Where each pair's last collision test ended, to warm-start the next. Most pairs with a ball need none.
    pub(super) caches: Sparse<PairId, PairCache>,
    /// The manifolds of the pairs that have one. In a pile, most pairs do not.
    pub(super) contacts: Sparse<PairId, Contact>,
    pub(super) contact_forces: Versioned<PairId, ContactForces>,
    pub(super) contact_impulses: Versioned<PairId, ContactImpulses>,
    pub(super) pair_ids: Allocator<PairId>,
    /// The pairs whose bodies may move relative to each other.
    pub(super) awake_pairs: IdSet<PairId>,
    pub(super) touching_pairs: IdSet<PairId>,
    /// The pairs that the direct solver took in the last step.
    pub(super) direct_pairs: IdSet<PairId>,
    /// The pairs that hold a [merged manifold](super::coplanar).
    pub(super) manifold_holders: IdSet<PairId>,
    /// The pairs with a whole mesh.
    pub(super) mesh_pairs: IdSet<PairId>,
    /// The pairs of a sensor, or of a collider that reports its touches.
    pub(super) watched_pairs: IdSet<PairId>,
    pub(super) touches: Vec<Touch>,
    /// Those of the step that is under way.
    #[serde(skip)]
    pub(super) external_contacts: Vec<super::ExternalContact>,
    pub(super) pairs_of_part: Lists<PartId, PairId, 2>,

    #[serde(skip)]
    pub(super) joints: Versioned<JointId, Option<JointDef>>,
    #[serde(skip)]
    pub(super) joint_summaries: Versioned<JointId, JointSummary>,
    pub(super) joint_forces: Versioned<JointId, JointForces>,
    /// Of the joints with a spring, or a motor with a target.
    pub(super) spring_masses: Versioned<JointId, Option<Box<SpringMasses>>>,
    pub(super) live_joints: IdSet<JointId>,
    pub(super) joints_of_body: Lists<BodyId, JointId, 2>,

    pub(super) wheels: Versioned<WheelId, Option<Wheel>>,
    pub(super) wheel_ids: Allocator<WheelId>,
    pub(super) wheels_of_body: Lists<BodyId, WheelId, 1>,
    /// The wheels that stand on each body.
    pub(super) wheels_on_body: Lists<BodyId, WheelId, 1>,

    /// It was read from bytes whose exact copy this release cannot use.
    #[serde(skip)]
    pub(super) was_rebuilt: bool,
}

impl State {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id]
    }

    #[inline]
    pub fn motion(&self, id: BodyId) -> Motion {
        let body = &self.bodies[id];
        Motion {
            id,
            pose: body.pose(),
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
        }
    }

    pub fn has_body(&self, id: BodyId) -> bool {
        self.live_bodies.contains(id)
    }

    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        self.live_bodies.iter()
    }

    /// Those that coast are included.
    pub fn awake_ids(&self) -> impl Iterator<Item = BodyId> {
        self.awake_bodies.union(&self.coasting_bodies)
    }

    pub fn collider_ids(&self) -> impl Iterator<Item = ColliderId> {
        self.colliders.filled().map(|(id, _)| id)
    }

    pub fn joint_ids(&self) -> impl Iterator<Item = JointId> {
        self.live_joints.iter()
    }

    pub fn collider(&self, id: ColliderId) -> Option<&ColliderDef> {
        self.colliders.get(id)?.as_ref()
    }

    pub fn collider_ids_of(&self, body: BodyId) -> impl Iterator<Item = ColliderId> {
        self.colliders_of_body.of(body)
    }

    /// A box around a collider and its skin, in the world. An empty grid has none.
    pub fn aabb_of(&self, id: ColliderId) -> Option<WorldAabb> {
        let def = self.collider(id)?;
        let pose = self.bodies[def.body].pose() * def.pose;
        let bare = def.solid.aabb(Pose::turned(pose.rotation))?;
        Some(WorldAabb::at(pose.position, bare.grown(def.skin)))
    }

    pub fn part_count(&self) -> usize {
        self.live_parts.len()
    }

    /// Static bodies are neither asleep nor awake.
    #[inline]
    pub fn is_asleep(&self, id: BodyId) -> bool {
        self.is_idle(id) && !self.is_coasting(id)
    }

    /// Whether it sleeps or coasts, so that the solver skips it.
    #[inline]
    pub(super) fn is_idle(&self, id: BodyId) -> bool {
        !self.awake_bodies.contains(id) && !self.bodies[id].is_static()
    }

    #[inline]
    pub fn joint(&self, id: JointId) -> &JointDef {
        self.joints[id]
            .as_ref()
            .expect("only live joints are listed")
    }

    /// A joint that has broken is gone.
    pub fn has_joint(&self, id: JointId) -> bool {
        self.live_joints.contains(id)
    }

    /// The touches as the last step left them, in order of their colliders. A brief impact, or a
    /// pass through a sensor, is listed for that one step. Later commands do not change the list.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    #[inline]
    pub(super) fn bodies_of(&self, pair: &Pair) -> [&Body; 2] {
        [&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]]
    }

    /// A part's pose in the world.
    #[inline]
    pub(super) fn pose_of_part(&self, id: PartId) -> WorldPose {
        let part = &self.parts[id];
        part.pose_in(self.bodies[part.body].frame)
    }

    pub(super) fn pairs_of_body(&self, id: BodyId) -> impl Iterator<Item = PairId> {
        self.parts_of_body
            .of(id)
            .flat_map(|part| self.pairs_of_part.of(part))
    }

    pub fn has_joints(&self, id: BodyId) -> bool {
        self.joints_of_body.first(id).is_some()
    }

    /// Whether a body is in free flight: it has no joint, and no contact or wheel bore a load in the
    /// last substep.
    pub(super) fn is_free(&self, id: BodyId) -> bool {
        !self.has_joints(id)
            && !self.wheels_of(id).any(|it| it.constraint.motion.load > 0.0)
            && !self
                .pairs_of_body(id)
                .filter(|&pair| self.touching_pairs.contains(pair))
                .any(|pair| self.contact_forces[pair].bears_load())
    }

    /// The bodies that overlapped most when the last step began, and by how much.
    pub fn deepest_contact(&self) -> Option<([BodyId; 2], f32)> {
        let touching = self.awake_pairs.intersection(&self.touching_pairs);
        let deepest = touching
            .map(|id| &self.pairs[id])
            .min_by(|a, b| a.separation.total_cmp(&b.separation))?;
        (deepest.separation < 0.0).then_some((deepest.bodies, -deepest.separation))
    }

    /// A hash of every body's pose and velocity, and whether it sleeps. It is FNV-1a over 32-bit
    /// words.
    pub fn hash(&self) -> u64 {
        let words = self.live_bodies.iter().flat_map(|id| {
            let Body {
                frame,
                linear_velocity,
                angular_velocity,
                ..
            } = self.bodies[id];
            let position = frame.position.to_array().map(f64::to_bits);
            let halves = position
                .into_iter()
                .flat_map(|bits| [bits as u32, (bits >> 32) as u32]);
            let vectors = [frame.rotation.xyz, linear_velocity, angular_velocity];
            let numbers = vectors
                .into_iter()
                .flat_map(|vector| vector.to_array())
                .chain([frame.rotation.w]);
            halves
                .chain(numbers.map(f32::to_bits))
                .chain([u32::from(self.is_asleep(id))])
        });
        words.fold(0xcbf2_9ce4_8422_2325, |hash, word| {
            (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// The size of a copy. Shapes are shared between copies, and not counted.
    pub fn memory_bytes(&self) -> usize {
        let tables = self.bodies.memory_bytes()
            + self.sleep_timers.memory_bytes()
            + self.colliders.memory_bytes()
            + self.parts.memory_bytes()
            + self.bounds.memory_bytes()
            + self.pairs.memory_bytes()
            + self.caches.memory_bytes()
            + self.contacts.memory_bytes()
            + self.contact_forces.memory_bytes()
            + self.contact_impulses.memory_bytes()
            + self.spring_masses.memory_bytes()
            + self.joints.memory_bytes()
            + self.wheels.memory_bytes()
            + self.joint_forces.memory_bytes();
        let lists = self.colliders_of_body.memory_bytes()
            + self.parts_of_body.memory_bytes()
            + self.parts_of_collider.memory_bytes()
            + self.pairs_of_part.memory_bytes()
            + self.joints_of_body.memory_bytes();
        size_of::<Self>() + tables + lists + size_of_val(&self.touches[..])
    }
}
