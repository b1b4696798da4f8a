//! [`PhysicsWorld`]: all of one world's state, and which state is shown.

use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;

use super::active_collisions::ActiveCollisions;
use super::diagnostics::PhysicsDiagnostics;
use super::exact_transforms::ExactTransforms;
use super::extensions::Extensions;
use super::faults::Faults;
use super::registry::{BodyRecord, Handles, Record, Registry};
use super::sent_events::SentEvents;
use super::stale::{BodyOutput, StaleComponents};
use super::world_id::WorldId;
use crate::components::{ChangeQueue, JointReading};
use crate::math::lanes::prefetch_ahead;
use crate::math::{DVec3, WorldPose};
use crate::simulation::{
    Body, BodyId, BodyKind, ColliderId, Command, JointId, Push, Simulation, State,
};

/// The simulation behind the components. While history is scrubbed, it reports the state that is shown, as the
/// components do.
#[derive(Resource, Default)]
pub struct PhysicsWorld {
    pub(crate) id: WorldId,
    pub(crate) origin: DVec3,
    pub(crate) is_stepping: bool,
    /// What waits for the next sync in.
    pub(crate) changes: ChangeQueue,
    /// The newest state, which the game's changes always go to. It is boxed, since worlds are swapped.
    pub(crate) live: Box<WorldState>,
    /// A past or speculative state that is shown in its place. Read it through [`Self::shown`].
    pub(crate) past: Option<Box<WorldState>>,
    pub(crate) phase: Phase,
    pub(crate) registry: Registry,
    pub(crate) faults: Faults,
    /// How many commands the last step had.
    pub(crate) commands_stepped: u64,
    /// The commands since the last step, while history is recorded.
    pub(crate) journal: Option<Vec<Command>>,
    /// This step's forces and impulses on kinematic bodies. Only their controllers use them.
    pub(crate) kinematic_loads: BTreeMap<BodyId, Push>,
    /// The loads on dynamic bodies so far in this step, for controllers to read.
    pub(crate) step_pushes: Vec<(BodyId, Push)>,
    /// What `SubstepCount` and `PhysicsSettings::substeps` last agreed on.
    pub(crate) synced_substeps: Option<u32>,
    /// The entities with forces or impulses for the next step.
    pub(crate) loaded: Vec<Entity>,
    pub(crate) stale: StaleComponents,
    /// The exact translation and rotation of each `Transform` that is interpolated.
    pub(crate) exact_transforms: ExactTransforms,
    /// How far through the last step they are drawn.
    pub(crate) drawn_share: Option<f32>,
    pub(crate) active_collisions: ActiveCollisions,
    pub(crate) sent_events: SentEvents,
    /// The timings of the current step.
    pub(crate) timings: PhysicsDiagnostics,
    pub(crate) extensions: Extensions,
}

/// A simulation, and how far it has come.
#[derive(Default, Deref, DerefMut)]
pub struct WorldState {
    #[deref]
    pub simulation: Simulation,
    pub steps: u64,
    /// How many of the game's commands have been applied to it.
    pub commands_had: u64,
}

/// Where the live state is in a step.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    #[default]
    BetweenSteps,
    /// The game's changes are synced in, and controllers may still give commands.
    Preparing,
    /// From integration until the events are sent.
    Simulating,
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("PhysicsWorld")
            .field("steps", &self.steps())
            .field("is_live", &self.is_live())
            .finish_non_exhaustive()
    }
}

impl PhysicsWorld {
    /// Which world this is.
    pub fn id(&self) -> WorldId {
        self.id
    }

    /// The exact place that its `Vec3` points are relative to: see [`PhysicsOrigin`](crate::PhysicsOrigin).
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Whether it takes a step in this run of the physics schedule. That is known from
    /// [`Prepare`](crate::PhysicsSystems::Prepare) on, and throughout a fixed tick. Between runs it is false.
    pub fn is_stepping(&self) -> bool {
        self.is_stepping
    }

    /// A body's place in full precision, whether or not it has an [`ExactPosition`](crate::ExactPosition).
    pub fn exact_position(&self, body: Entity) -> Option<DVec3> {
        Some(self.shown().state.body(self.body_id(body)?).pose().position)
    }

    /// A hash of every body's pose, velocity and sleep state. Runs that agree bit for bit have the same hash. Another
    /// release of this crate may give different results.
    pub fn hash(&self) -> u64 {
        self.shown().state.hash()
    }

    /// How many steps led to this state.
    pub fn steps(&self) -> u64 {
        self.shown().steps
    }

    /// Whether this is the newest state, rather than a past or speculative one.
    pub fn is_live(&self) -> bool {
        self.past.is_none()
    }

    /// Whether an entity is simulated as a body. False while it is invalid or disabled, and in a past state from
    /// before it was spawned.
    pub fn has_body(&self, entity: Entity) -> bool {
        self.body_id(entity).is_some()
    }

    /// The state of the joint on an entity. `None` while the joint is invalid, broken or missing a body.
    pub fn joint(&self, joint: Entity) -> Option<JointReading> {
        let reading = self.shown().state.joint_reading(self.joint_id(joint)?);
        Some(JointReading {
            coordinate: reading.coordinate,
            linear_error: reading.linear_error,
            angular_error: reading.angular_error,
            force: reading.force,
            torque: reading.torque,
        })
    }

    /// A joint's index in the simulation. Process joints in this order, so results do not depend on Bevy's query
    /// order.
    pub fn joint_index(&self, joint: Entity) -> Option<usize> {
        self.joint_id(joint).map(Into::into)
    }

    /// Checks every invariant of the simulation, and describes the first that is broken. It is slow.
    pub fn validate(&self) -> Result<(), String> {
        self.registry.validate()?;
        self.shown().state.validate()
    }

    /// The state that components, queries and the debugger show. It is the live state, unless history is scrubbed.
    /// Code that reads the world for a game starts here, so it need not check which state that is.
    #[inline]
    pub(crate) fn shown(&self) -> &WorldState {
        self.past.as_deref().unwrap_or(&self.live)
    }

    pub(crate) fn is_mid_step(&self) -> bool {
        self.phase != Phase::BetweenSteps
    }

    /// An entity's ids in the live simulation, whichever state is shown.
    pub(crate) fn live_handles(&self, entity: Entity) -> Handles {
        self.registry.handles(entity)
    }

    /// An entity's body in the simulation that is shown.
    pub(crate) fn body_id(&self, entity: Entity) -> Option<BodyId> {
        self.registry
            .body(entity)
            .filter(|&id| self.shows(&self.registry.bodies[id]))
    }

    /// An entity's joint in the simulation that is shown.
    pub(crate) fn joint_id(&self, entity: Entity) -> Option<JointId> {
        self.registry
            .handles(entity)
            .joint
            .filter(|&id| self.shows(&self.registry.joints[id]) && self.shown().state.has_joint(id))
    }

    /// The entity of a body of the simulation that is shown; `None` if it has gone since.
    pub(crate) fn body_entity(&self, id: BodyId) -> Option<Entity> {
        self.registry
            .bodies
            .get(id)
            .filter(|record| self.shows(record))
            .map(|record| record.entity)
    }

    /// The entity of a collider of the simulation that is shown; `None` if it has gone since.
    pub(crate) fn collider_entity(&self, id: ColliderId) -> Option<Entity> {
        let record = self.registry.colliders.get(id);
        record
            .filter(|record| self.shows(record))
            .map(|record| record.entity)
    }

    /// An entity's collider in the simulation that is shown.
    pub(crate) fn collider_id(&self, entity: Entity) -> Option<ColliderId> {
        let id = self.registry.handles(entity).collider;
        id.filter(|&id| self.shows(&self.registry.colliders[id]))
    }

    /// Whether the record's object exists in the state that is shown.
    pub(crate) fn shows<T>(&self, record: &Record<T>) -> bool {
        record.since < self.shown().commands_had
    }

    /// The state that a live body's components show. That is the live state if the body is not in the past one.
    pub(crate) fn showing(&self, id: BodyId) -> &WorldState {
        if self.shows(&self.registry.bodies[id]) {
            self.shown()
        } else {
            &self.live
        }
    }

    pub(crate) fn live_body(&self, id: BodyId) -> &Body {
        self.live.state.body(id)
    }

    /// Where a live body's `Transform` says that it is.
    pub(crate) fn intended_pose(&self, id: BodyId) -> WorldPose {
        let pose = self.live_body(id).pose();
        let target = self.registry.kinematic_targets.get(id);
        target.map_or(pose, |target| target.destination(pose))
    }

    /// The same for a body that is not static.
    pub(crate) fn moving_pose(&self, id: BodyId) -> Option<WorldPose> {
        (!self.live_body(id).is_static()).then(|| self.intended_pose(id))
    }

    /// The values that a body's components should hold to show this state.
    #[inline(always)]
    pub(crate) fn output(&self, state: &State, id: BodyId) -> BodyOutput {
        let (body, parent_frame) = (state.body(id), &self.registry.bodies[id].data);
        let pose = body.pose();
        // Taken apart, so that the usual case stays in registers.
        let (mut position, mut rotation) = (pose.position, pose.rotation);
        if parent_frame.placement.is_some() || body.def.kind == BodyKind::Kinematic {
            WorldPose { position, rotation } = self.shown_local_pose(state, id);
        }
        BodyOutput {
            pose,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            asleep: state.is_asleep(id),
            origin: self.origin,
            base: parent_frame.base(self.origin),
            local: Some(WorldPose::new(position, rotation)),
        }
    }

    /// The pose for a body's `Transform`. That of a kinematic body shows its target.
    #[inline(never)]
    fn shown_local_pose(&self, state: &State, id: BodyId) -> WorldPose {
        let (registry, body) = (&self.registry, state.body(id));
        let local = registry.bodies[id].data.local_pose(body.pose());
        let has_target =
            body.def.kind == BodyKind::Kinematic && std::ptr::eq(state, &self.live.state);
        let target = registry.kinematic_targets.get(id).filter(|_| has_target);
        target.map_or(local, |target| target.shown(local))
    }

    /// For a walk over Bevy's tables, whose bodies are mostly in the order of their ids.
    #[inline(always)]
    pub(crate) fn prefetch_after(&self, id: BodyId) {
        const AHEAD: usize = 4;
        self.live_body(id).prefetch_motion_ahead(AHEAD);
        prefetch_ahead(&self.registry.bodies[id], AHEAD, size_of::<BodyRecord>());
    }

    /// The one way in which the live simulation is changed between steps.
    pub(crate) fn command(&mut self, command: Command) {
        self.live.apply(&command);
        if self.phase == Phase::Preparing {
            self.note_push(&command);
        }
        self.live.commands_had += 1;
        if let Some(journal) = &mut self.journal {
            journal.push(command);
        }
    }

    fn note_push(&mut self, command: &Command) {
        match *command {
            Command::Push(id, push) => self.step_pushes.push((id, push)),
            Command::Touch(contact) => {
                let ground = self.live.state.collider(contact.colliders[1]);
                if let Some((force, id)) = contact.load.zip(ground.map(|it| it.body)) {
                    let torque = self
                        .live_body(id)
                        .frame
                        .offset_to(contact.point)
                        .cross(force);
                    let push = Push {
                        force,
                        torque,
                        ..default()
                    };
                    self.step_pushes.push((id, push));
                }
            }
            _ => {}
        }
    }

    /// A record of something that the next command adds.
    pub(crate) fn record<T>(&self, entity: Entity, data: T) -> Record<T> {
        Record::new(entity, self.live.commands_had, data)
    }
}

#[cfg(feature = "gizmos")]
impl PhysicsWorld {
    /// The bodies that were spawned after the state that is shown.
    pub(crate) fn bodies_to_come(&self) -> impl Iterator<Item = Entity> {
        let records = self.past.iter().flat_map(|_| self.registry.bodies.iter());
        records
            .filter(|(_, record)| !self.shows(record))
            .map(|(_, record)| record.entity)
    }
}
