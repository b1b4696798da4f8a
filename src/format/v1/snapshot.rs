//! A snapshot: its state, its entities, and what waited for the next step.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DVec3, Mat3, Quat, Vec3};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::basics::{Entity, Pose, Rot};
use super::components::{Components, LastSynced};
use super::extras::read_extras;
use super::simulation::{Push, Settings, Shape, State, Touch};
use crate::format::upgrade::Upgrade;
use crate::format::v2;
use crate::math;
use crate::simulation::archive::{Container, DecodeError, ShapeTable};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    state: State,
    motion: Vec<(Entity, LastSynced)>,
    entries: Vec<Entry>,
    #[serde(rename = "surroundings")]
    globals: Globals,
    sources: Sources,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    entity: Entity,
    is_gone: bool,
    #[serde(rename = "roles")]
    handles: Option<Handles>,
    #[serde(rename = "mount")]
    parent_frame: ParentFrame,
    components: Components,
    extras: Vec<(String, ByteBuf)>,
}

structs! {
    Handles => crate::world::Handles {
        id: Option<u64>,
        serial: u64,
        body: Option<u32>,
        collider: Option<u32>,
        joint: Option<u32>,
        joins: Option<[Entity; 2]>,
    } + { spawn_point: None, is_scenery: false, translation: None }
    ParentFrame => crate::world::ParentFrame {
        parent: Option<Entity>,
        #[serde(rename = "carrier")]
        moving_ancestor: Option<Entity>,
        placement: Option<Placement>,
    }
    Placement => crate::hierarchy::Placement { pose: Pose, stretch: Mat3, signs: Vec3 }
    Sources => crate::rewind::Sources { hooks: Vec<(Entity, u32)>, fields: Vec<Option<Entity>> }
    Globals => crate::rewind::Globals {
        steps: u64,
        settings: Settings,
        time_step: Duration,
        pending: Pending,
        loads: Vec<(Entity, AppliedLoads)>,
        constant_loads: BTreeMap<u32, Push>,
        #[serde(rename = "courses")]
        kinematic_targets: KinematicTargets,
        loading: Vec<Vec<Entity>>,
        #[serde(rename = "announced")]
        active_collisions: Vec<ActiveCollision>,
    } + { origin: DVec3::ZERO, level: Default::default(), scenery: None, kinds: None }
    Pending => crate::rewind::Pending {
        redefined: Vec<Entity>,
        moved: Vec<Entity>,
        placed: Vec<Entity>,
        steered: Vec<Entity>,
        unwatched: Vec<Entity>,
    }
    AppliedLoads => crate::components::AppliedLoads { forces: Vec<Load>, impulses: Vec<Load>, held: bool }
        + { from_ticks: 0, timed: Vec::new(), velocities: [None; 2] }
    KinematicTargets => crate::world::KinematicTargets { by_body: BTreeMap<u32, KinematicTarget>, now: f64, stepped_at: f64 }
        + { fast_writes: BTreeMap::new() }
    KinematicTarget => crate::world::KinematicTarget {
        position: Option<PositionGoal>,
        rotation: Option<RotationGoal>,
        own: [Vec3; 2],
        given: [Vec3; 2],
    }
    PositionGoal => crate::world::Goal::<DVec3, DVec3> {
        world: Vec3,
        local: Vec3,
        is_from_frame: bool,
        written_at: f64,
        seconds_left: f32,
    }
    RotationGoal => crate::world::Goal::<math::Rot, Quat> {
        world: Rot,
        local: Quat,
        is_from_frame: bool,
        written_at: f64,
        seconds_left: f32,
    }
    ActiveCollision => crate::world::ActiveCollision {
        touch: Touch,
        colliders: [Entity; 2],
        bodies: [Entity; 2],
        rigid_bodies: [Option<Entity>; 2],
        listeners: [Option<Entity>; 2],
    }
}

enums! {
    Load => crate::components::Load {
        Central(push: Vec3),
        LocalCentral(push: Vec3),
        AtPoint(push: Vec3, point: Vec3),
        Turning(turn: Vec3),
        LocalTurning(turn: Vec3),
    }
}

impl Upgrade<crate::hierarchy::WorldPlacement> for Placement {
    fn upgrade(self) -> crate::hierarchy::WorldPlacement {
        let placement: crate::hierarchy::Placement = self.upgrade();
        crate::hierarchy::WorldPlacement::new(placement.pose.into(), placement)
    }
}

impl Upgrade<crate::components::QueuedLoad> for Load {
    fn upgrade(self) -> crate::components::QueuedLoad {
        crate::components::QueuedLoad {
            load: self.upgrade(),
            wakes: true,
        }
    }
}

pub fn read_snapshot(
    container: &Container,
) -> Result<(ShapeTable, v2::StoredSnapshot<'static>), DecodeError> {
    let (shapes, snapshot) = container.read::<Shape, Snapshot>()?;
    let globals: crate::rewind::Globals = snapshot.globals.upgrade();
    let touches = globals
        .active_collisions
        .iter()
        .map(|collision| collision.touch);
    let entries = snapshot.entries.into_iter().map(|entry| {
        Ok(Cow::Owned(crate::rewind::Entry {
            entity: entry.entity.upgrade(),
            is_gone: entry.is_gone,
            handles: entry.handles.upgrade(),
            parent_frame: entry.parent_frame.upgrade(),
            components: entry.components.upgrade(),
            extras: read_extras(entry.extras)?,
            faults: Vec::new(),
        }))
    });
    let stored = v2::StoredSnapshot {
        state: snapshot.state.with_touches(touches.collect()),
        wheels: v2::StoredWheels::default(),
        motion: snapshot.motion.upgrade(),
        entries: entries.collect::<Result<_, DecodeError>>()?,
        globals: Cow::Owned(globals),
        sources: snapshot.sources.upgrade(),
    };
    Ok((shapes, stored))
}
