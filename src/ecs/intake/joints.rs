//! Connects joints once both their bodies exist.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{Round, Visits};
use crate::ecs::faults::Subject;
use crate::ecs::gate::{self, Checked};
use crate::ecs::joints::*;
use crate::ecs::registry::Registry;
use crate::ecs::{PhysicsProblem, PhysicsWorld};
use crate::math::{Pose, Rot};
use crate::simulation::{Command, JointDef};

pub type HasJoint = Or<(
    With<DistanceJoint>,
    With<SphericalJoint>,
    With<RevoluteJoint>,
    With<PrismaticJoint>,
    With<FixedJoint>,
)>;

#[derive(SystemParam)]
pub struct Joints<'w, 's> {
    distance: Query<'w, 's, &'static mut DistanceJoint>,
    spherical: Query<'w, 's, &'static mut SphericalJoint>,
    revolute: Query<'w, 's, &'static mut RevoluteJoint>,
    prismatic: Query<'w, 's, &'static mut PrismaticJoint>,
    fixed: Query<'w, 's, &'static mut FixedJoint>,
    disabled: Query<'w, 's, (), With<JointDisabled>>,
}

/// The entities that a joint names, and the joint if they are both bodies.
type Wish = ([Entity; 2], Checked<Option<JointDef>>);

impl Joints<'_, '_> {
    pub(super) fn reconcile(&mut self, round: &mut Round, visits: &Visits) {
        let registry = &round.physics.registry;
        let affected = round
            .came_or_went
            .iter()
            .filter_map(|body| registry.named_by.get(body))
            .flatten();
        let mut affected: Vec<_> = affected
            .map(|&joint| (registry.roles(joint).serial, joint))
            .collect();
        affected.sort_unstable();
        affected.dedup();

        let redefined = visits
            .iter()
            .filter(|visit| visit.redefined)
            .map(|visit| visit.entity);
        for entity in affected
            .into_iter()
            .map(|(_, joint)| joint)
            .chain(redefined)
        {
            let (names, def) = self.wish(round.physics, entity).unzip();
            let def = round
                .faults
                .admit(entity, Subject::Joint, def.unwrap_or(Ok(None)))
                .flatten();
            set_names(&mut round.physics.registry, entity, names);
            set_joint(round.physics, entity, def);
        }
    }

    fn wish(&mut self, physics: &PhysicsWorld, entity: Entity) -> Option<Wish> {
        if self.disabled.contains(entity) {
            return None;
        }
        let wishes = [
            wish(&mut self.distance, physics, entity),
            wish(&mut self.spherical, physics, entity),
            wish(&mut self.revolute, physics, entity),
            wish(&mut self.prismatic, physics, entity),
            wish(&mut self.fixed, physics, entity),
        ];
        wishes
            .into_iter()
            .flatten()
            .reduce(|(names, _), _| (names, Err(PhysicsProblem::SeveralJoints)))
    }
}

fn wish<J: Define>(
    joints: &mut Query<&mut J>,
    physics: &PhysicsWorld,
    entity: Entity,
) -> Option<Wish> {
    let mut joint = joints.get_mut(entity).ok()?;
    // Making its frames local is not a change to be taken in again.
    let joint = joint.bypass_change_detection();
    Some((joint.bodies(), define(joint, physics)))
}

fn define(joint: &mut impl Define, physics: &PhysicsWorld) -> Checked<Option<JointDef>> {
    let names = joint.bodies();
    if names[0] == names[1] {
        return Err(PhysicsProblem::JoinedToItself);
    }
    joint.kind()?;
    let [force, torque] = joint.strength();
    let break_force = force.map(|it| gate::BREAK_FORCE.check(it)).transpose()?;
    let break_torque = torque.map(|it| gate::BREAK_TORQUE.check(it)).transpose()?;
    let [Some(first), Some(second)] = names.map(|entity| physics.registry.body(entity)) else {
        return Ok(None);
    };
    let bodies = [first, second];
    let frames = joint.attach(bodies.map(|id| physics.live_body(id).pose()))?;
    let (axis, kind) = joint.kind()?;
    let frames = frames.map(|frame| {
        Pose::new(
            frame.position,
            frame.rotation * Rot::from_arc(Vec3::X, axis),
        )
    });
    Ok(Some(JointDef {
        bodies,
        frames,
        kind,
        collide: joint.collides(),
        break_force,
        break_torque,
    }))
}

fn set_names(registry: &mut Registry, joint: Entity, names: Option<[Entity; 2]>) {
    let old = registry.roles(joint).joins;
    if old == names {
        return;
    }
    registry.meet(joint).joins = names;
    for body in old.into_iter().flatten() {
        if registry
            .named_by
            .get_mut(&body)
            .is_some_and(|joints| joints.remove(&joint) && joints.is_empty())
        {
            registry.named_by.remove(&body);
        }
    }
    for body in names.into_iter().flatten() {
        registry.named_by.entry(body).or_default().insert(joint);
    }
}

pub fn set_joint(physics: &mut PhysicsWorld, entity: Entity, def: Option<JointDef>) {
    let id = match (physics.registry.roles(entity).joint, def) {
        (None, None) => return,
        (Some(id), None) => {
            physics.command(Command::RemoveJoint(id));
            physics.registry.joints.remove(id);
            None
        }
        (Some(id), Some(def)) => {
            if std::mem::replace(&mut physics.registry.joints[id].data, def) != def {
                physics.command(Command::SetJoint(id, Box::new(def)));
            }
            Some(id)
        }
        (None, Some(def)) => {
            let id = physics.registry.joints.insert(physics.record(entity, def));
            physics.command(Command::SetJoint(id, Box::new(def)));
            Some(id)
        }
    };
    physics.registry.meet(entity).joint = id;
}
