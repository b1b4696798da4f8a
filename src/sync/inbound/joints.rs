//! Connects joints once both their bodies exist.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::joint_kinds::Define;
use super::pass::Pass;
use super::work_list::WorkList;
use crate::components::*;
use crate::error::PhysicsProblem;
use crate::math::{Pose, WorldPose};
use crate::simulation::{BodyId, Command, JointDef};
use crate::validation::{self, Checked};
use crate::world::{PhysicsWorld, Subject};

macro_rules! joint_queries {
    ($($field:ident: $Type:ident,)*) => {
        #[derive(SystemParam)]
        struct JointQueries<'w, 's> {
            $($field: Query<'w, 's, &'static mut $Type>,)*
        }

        impl JointQueries<'_, '_> {
            /// One for each kind of joint.
            fn read_all(
                &mut self,
                physics: &PhysicsWorld,
                entity: Entity,
                options: Options,
            ) -> impl Iterator<Item = Option<DesiredJoint>> {
                [$(read_joint(&mut self.$field, physics, entity, options),)*].into_iter()
            }
        }
    };
}

with_joints!(joint_queries! {});

#[derive(SystemParam)]
pub struct Joints<'w, 's> {
    components: JointQueries<'w, 's>,
    disabled: Query<'w, 's, (), With<JointDisabled>>,
    tracked: Query<'w, 's, (), With<Tracked>>,
    options: Query<'w, 's, (Option<&'static JointDamping>, Has<JointCollisionDisabled>)>,
}

/// What the components beside a joint ask of it.
#[derive(Clone, Copy)]
struct Options {
    damping: JointDamping,
    forbids_collision: bool,
}

/// The entities that a joint refers to, and its definition if they are both bodies.
type DesiredJoint = ([Entity; 2], Checked<Option<JointDef>>);

impl Joints<'_, '_> {
    pub(super) fn reconcile(&mut self, pass: &mut Pass, items: &WorkList) {
        let registry = &pass.physics.registry;
        let affected = pass
            .added_or_removed
            .iter()
            .chain(&pass.refitted)
            .filter_map(|body| registry.named_by.get(body))
            .flatten();
        let mut affected: Vec<_> = affected
            .map(|&joint| (registry.handles(joint).serial, joint))
            .collect();
        affected.sort_unstable();
        affected.dedup();

        let redefined = items
            .iter()
            .filter(|item| item.redefined)
            .map(|item| item.entity);
        let entities = affected.into_iter().map(|(_, joint)| joint);
        let mut joints = Vec::new();
        for entity in entities.chain(redefined) {
            let (names, def) = self.read(pass, entity).unzip();
            let handles = registry.handles(entity);
            if let Some(bodies) = names.or(handles.joins) {
                let order = (handles.id, bodies.map(|body| registry.handles(body).id));
                joints.push((order, entity, names, def));
            }
        }
        // The sort is stable, so joints without ids stay in the order in which they were found.
        joints.sort_by_cached_key(|&(order, ..)| order);

        for (_, entity, names, def) in joints {
            let def = pass
                .physics
                .faults
                .record(entity, Subject::Joint, def.unwrap_or(Ok(None)))
                .flatten();
            pass.physics.registry.set_joined(entity, names);
            pass.physics.registry.mark_dirty(entity);
            set_joint(pass.physics, entity, def);
        }
    }

    fn read(&mut self, pass: &Pass, entity: Entity) -> Option<DesiredJoint> {
        if self.disabled.contains(entity) || !pass.worlds.is_here(entity) {
            return None;
        }
        let (damping, forbids_collision) = self.options.get(entity).ok()?;
        let options = Options {
            damping: damping.copied().unwrap_or_default(),
            forbids_collision,
        };
        let joints = self
            .components
            .read_all(pass.physics, entity, options)
            .flatten();
        let (names, def) =
            joints.reduce(|(names, _), _| (names, Err(PhysicsProblem::SeveralJoints)))?;
        let is_here = |&body: &Entity| pass.worlds.is_here(body);
        let is_split =
            !names.iter().all(is_here) && names.iter().all(|&body| self.tracked.contains(body));
        Some((
            names,
            if is_split {
                Err(PhysicsProblem::JoinedAcrossWorlds)
            } else {
                def
            },
        ))
    }
}

fn read_joint<J: Define>(
    joints: &mut Query<&mut J>,
    physics: &PhysicsWorld,
    entity: Entity,
    options: Options,
) -> Option<DesiredJoint> {
    let mut joint = joints.get_mut(entity).ok()?;
    // Converting the frames to local space must not count as a change, or it would be synced again.
    let joint = joint.bypass_change_detection();
    Some((joint.bodies(), define(joint, options, physics)))
}

fn define(
    joint: &mut impl Define,
    options: Options,
    physics: &PhysicsWorld,
) -> Checked<Option<JointDef>> {
    joint.pin(physics.origin);
    let names = joint.bodies();
    if names[0] == names[1] {
        return Err(PhysicsProblem::JoinedToItself);
    }
    joint.kind()?;
    let [force, torque] = joint.strength();
    let break_force = force
        .map(|it| validation::BREAK_FORCE.check(it))
        .transpose()?;
    let break_torque = torque
        .map(|it| validation::BREAK_TORQUE.check(it))
        .transpose()?;
    let compliance = joint.compliance().check()?;
    let damping = [
        validation::JOINT_DAMPING.check(options.damping.linear)?,
        validation::JOINT_DAMPING.check(options.damping.angular)?,
    ];
    let [Some(first), Some(second)] = names.map(|entity| holder_of(physics, entity)) else {
        return Ok(None);
    };
    let (holders, bodies) = ([first, second], [first.0, second.0]);
    if bodies[0] == bodies[1] {
        return Err(PhysicsProblem::JoinedToItself);
    }
    if bodies
        .iter()
        .any(|&id| physics.live_body(id).def.is_disabled)
    {
        return Ok(None);
    }
    let place = |outer: WorldPose, inner: Option<Pose>| inner.map_or(outer, |inner| outer * inner);
    let frames = joint.attach(
        holders.map(|(id, part)| place(physics.live_body(id).pose(), part)),
        physics.origin,
    )?;
    let frames = [0, 1].map(|side| {
        holders[side]
            .1
            .map_or(frames[side], |part| part * frames[side])
    });
    let (turns, kind) = joint.kind()?;
    let frames = [0, 1].map(|side| Pose {
        rotation: frames[side].rotation * turns[side],
        ..frames[side]
    });
    let def = JointDef {
        bodies,
        frames,
        kind,
        collide: joint.collides() && !options.forbids_collision,
        break_force,
        break_torque,
        compliance,
        damping,
        constraint: joint.constraint(),
    };
    if def.constraint.is_some() {
        let frames = [0, 1].map(|side| physics.live_body(bodies[side]).pose() * frames[side]);
        let base = frames[0].position;
        if let Some(fault) = def
            .coupled_rows(base, frames.map(|it| it.relative_to(base)), 0.0)
            .fault()
        {
            return Err(PhysicsProblem::BadConstraint(fault));
        }
    }
    Ok(Some(def))
}

/// The entity's own body, or else the body that its collider belongs to, with the collider's pose on that body.
fn holder_of(physics: &PhysicsWorld, entity: Entity) -> Option<(BodyId, Option<Pose>)> {
    let handles = physics.registry.handles(entity);
    let collider = handles
        .collider
        .map(|id| &physics.registry.colliders[id].data);
    handles
        .body
        .map(|id| (id, None))
        .or(collider.map(|def| (def.body, Some(def.pose))))
}

pub fn set_joint(physics: &mut PhysicsWorld, entity: Entity, def: Option<JointDef>) {
    let id = match (physics.registry.handles(entity).joint, def) {
        (None, None) => return,
        (Some(id), None) => {
            physics.command(Command::RemoveJoint(id));
            physics.registry.joints.remove(id);
            None
        }
        (Some(id), Some(def)) => {
            if physics.registry.joints[id].data != def {
                physics.registry.joints[id].data = def.clone();
                physics.command(Command::SetJoint(id, Box::new(def)));
            }
            Some(id)
        }
        (None, Some(def)) => {
            let id = physics
                .registry
                .joints
                .insert(physics.record(entity, def.clone()));
            physics.command(Command::SetJoint(id, Box::new(def)));
            Some(id)
        }
    };
    physics.registry.handles_mut(entity).joint = id;
}
