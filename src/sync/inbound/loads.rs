//! Forces and impulses, which are synced in only when a step follows.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::components::AppliedLoads;
use crate::simulation::{Body, BodyId, Command, Push};
use crate::sync::change_scan::{ChangeScan, OwnWrites};
use crate::validation::{ANGULAR_VELOCITY, Checked, LINEAR_VELOCITY, MAX_SPEED, Quantity};
use crate::world::{PhysicsWorld, PhysicsWorldsMut, Subject};

/// Scratch lists of the bodies with loads to sync, and their loads. They are kept to reuse their allocations.
#[derive(Default)]
pub struct Waiting {
    entities: Vec<Entity>,
    pushes: Vec<(BodyId, Push)>,
    velocities: Vec<(BodyId, WrittenVelocities)>,
}

type WrittenVelocities = [Option<(Vec3, bool)>; 2];

type Loads<'w, 's> = Query<'w, 's, &'static mut AppliedLoads, Allow<Disabled>>;

/// Syncs the loads in each world that steps, and holds those of the others.
pub fn sync_loads(
    mut worlds: PhysicsWorldsMut,
    own: Res<OwnWrites>,
    mut loads: ParamSet<(ChangeScan<AppliedLoads>, Loads)>,
    mut waiting: Local<Waiting>,
) {
    loads.p0().find_unread(*own, &mut waiting.entities);
    for entity in waiting.entities.drain(..) {
        if let Some(physics) = worlds.of_mut(entity) {
            physics.loaded.push(entity);
        }
    }
    let mut loads = loads.p1();
    for physics in worlds.all_mut() {
        let mut entities = std::mem::take(&mut physics.loaded);
        if physics.is_stepping() {
            apply(physics, &mut entities, &mut loads, &mut waiting);
        } else {
            entities.sort_unstable();
            entities.dedup();
            entities.retain(|&it| {
                loads
                    .get_mut(it)
                    .map(|mut it| it.bypass_change_detection().hold())
                    .is_ok()
            });
        }
        physics.loaded = entities;
    }
}

fn apply(
    physics: &mut PhysicsWorld,
    entities: &mut Vec<Entity>,
    loads: &mut Loads,
    waiting: &mut Waiting,
) {
    let Waiting {
        pushes, velocities, ..
    } = waiting;
    physics.kinematic_loads.clear();
    pushes.extend(
        physics
            .registry
            .constant_loads
            .iter()
            .map(|(&id, loads)| (id, loads.on(physics.live_body(id)))),
    );
    for entity in entities.drain(..) {
        let Ok(mut loads) = loads.get_mut(entity) else {
            continue;
        };
        let body = physics.registry.body(entity);
        pushes.extend(
            body.map(|id| (id, loads.sum(physics.live_body(id), physics.origin)))
                .filter(|(_, push)| *push != Push::default()),
        );
        if let Some(id) = body
            && loads.velocities != [None; 2]
        {
            velocities.push((id, loads.velocities));
        }
        loads.bypass_change_detection().clear();
    }
    velocities.sort_unstable_by_key(|&(id, _)| id);
    for (id, written) in velocities.drain(..) {
        if let Err(problem) = set_velocities(physics, id, written) {
            physics
                .faults
                .note(physics.registry.bodies[id].entity, problem);
        }
    }
    // A body has at most two entries, and their sum is the same in either order, so an unstable sort is safe.
    pushes.sort_unstable_by_key(|&(id, _)| id);
    for of_one_body in pushes.chunk_by(|a, b| a.0 == b.0) {
        let (id, push) = (of_one_body[0].0, total(of_one_body));
        let body = physics.live_body(id);
        let is_dynamic = body.is_dynamic();
        if !body.is_static() {
            let checked = check_load(push, body, physics.live.state.settings().time_step);
            if physics
                .faults
                .record(physics.registry.bodies[id].entity, Subject::Load, checked)
                .is_some()
            {
                if is_dynamic {
                    physics.command(Command::Push(id, push));
                } else {
                    physics.kinematic_loads.insert(id, push);
                }
            }
        }
    }
    pushes.clear();
}

fn set_velocities(
    physics: &mut PhysicsWorld,
    id: BodyId,
    written: WrittenVelocities,
) -> Checked<()> {
    let is_asleep = physics.live.state.is_asleep(id);
    let [linear, angular] = written.map(|it| it.filter(|&(_, wakes)| wakes || !is_asleep));
    if let Some((velocity, _)) = linear {
        physics.command(Command::SetLinearVelocity(
            id,
            LINEAR_VELOCITY.check_each(velocity)?,
        ));
    }
    if let Some((spin, _)) = angular {
        physics.command(Command::SetAngularVelocity(
            id,
            ANGULAR_VELOCITY.check_each(spin)?,
        ));
    }
    Ok(())
}

fn total(pushes: &[(BodyId, Push)]) -> Push {
    let lets_sleep = pushes.iter().all(|(_, push)| push.lets_sleep);
    pushes.iter().fold(Push::default(), |sum, (_, push)| Push {
        force: sum.force + push.force,
        torque: sum.torque + push.torque,
        impulse: sum.impulse + push.impulse,
        angular_impulse: sum.angular_impulse + push.angular_impulse,
        lets_sleep,
    })
}

/// A load is too large if it would give this body an absurd speed in one step.
pub fn check_load(push: Push, body: &Body, time_step: f32) -> Checked<()> {
    let (linear, angular) = (
        MAX_SPEED * body.mass,
        MAX_SPEED * body.inertia.min_element(),
    );
    Quantity::signed("the force", linear / time_step).check_each(push.force)?;
    Quantity::signed("the torque", angular / time_step).check_each(push.torque)?;
    Quantity::signed("the impulse", linear).check_each(push.impulse)?;
    Quantity::signed("the angular impulse", angular).check_each(push.angular_impulse)?;
    Ok(())
}
