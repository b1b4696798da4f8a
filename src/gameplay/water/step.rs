//! The system that wakes the bodies in fluids, pushes them, and writes their [`Immersion`].

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use super::components::{Fluid, FluidClock};
use super::diagnostics::FluidDiagnostics;
use super::immersion::Immersion;
use super::plan::{Outcome, plan};
use super::sleep::Waters;
use super::volume::Volume;
use crate::clipping::Clipped;
use crate::{BodyState, PhysicsWorld, ProblemReporter, RigidBody, StepCommands, StepLoad};

type Immersions<'w, 's> = Query<'w, 's, (Entity, &'static mut Immersion)>;

pub fn float_bodies(
    mut physics: ParamSet<(Res<PhysicsWorld>, StepCommands)>,
    fluids: Query<(Entity, &Fluid)>,
    mut clocks: Query<&mut FluidClock>,
    mut immersions: Immersions,
    mut problems: ProblemReporter,
    mut commands: Commands,
    (mut scratch, mut diagnostics): (Local<Clipped>, ResMut<FluidDiagnostics>),
) {
    let world = physics.p0();
    let (mut volumes, steps) = (Vec::new(), world.steps());
    for (entity, fluid) in &fluids {
        let Ok(mut clock) = clocks.get_mut(entity) else {
            continue;
        };
        let running = clock.running(&world);
        if let Some(fluid) = problems.check(entity, clock.check().and(fluid.checked())) {
            clock.set_if_neq(running);
            let filled = Volume::all_of(&world, (entity, fluid, &running));
            volumes.extend(problems.check(entity, filled).unwrap_or_default());
        }
    }
    let waters = Waters::new(volumes);
    let mut changed = EntityHashSet::new();
    for (entity, _) in &fluids {
        let seen = waters.fingerprint(|volume| volume.entity == entity);
        if let Some(mut clock) = clocks.get_mut(entity).ok().filter(|it| it.seen != seen) {
            clock.seen = seen;
            changed.insert(entity);
        }
    }

    let disturbed = disturbed_sleepers(&world, &waters, &changed, &mut immersions);
    let mut step = physics.p1();
    disturbed.values().for_each(|body| step.wake(body));

    let world = physics.p0();
    let bodies = world.live_bodies();
    let mut near = bodies
        .awake_where(|center, reach| (waters.volumes.iter()).any(|it| it.is_near(center, reach)));
    // Only dynamic bodies were woken.
    near.extend((disturbed.values()).filter(|it| it.kind != RigidBody::Dynamic));
    let last = |entity| immersions.get(entity).ok().map(|it| *it.1);
    let (outcomes, work) = plan(&world, &waters, &near, last, &mut scratch);
    diagnostics.set_if_neq(work);
    let measured = EntityHashSet::from_iter(near.iter().map(|it| it.entity));
    for (entity, mut immersion) in &mut immersions {
        if fluids.is_empty() {
            commands.entity(entity).try_remove::<Immersion>();
        } else if immersion.is_wet() && !measured.contains(&entity) {
            if bodies.get(entity).is_some_and(|it| it.is_asleep) {
                (immersion.map_unchanged(|it| &mut it.was_asleep)).set_if_neq(true);
            } else {
                *immersion = Immersion::dry(immersion.since);
            }
        }
    }

    let mut step = physics.p1();
    for outcome in outcomes {
        let Outcome {
            body,
            load,
            is_stirred,
            mut immersion,
        } = outcome;
        if is_stirred {
            step.wake(&body);
        }
        if load != StepLoad::default() {
            problems.check(body.entity, step.apply_steady_load(&body, load));
        }
        if let Ok((_, mut known)) = immersions.get_mut(body.entity) {
            immersion.since = known.since;
            known.set_if_neq(immersion);
        } else if immersion.is_wet() {
            immersion.since = steps;
            commands.entity(body.entity).try_insert(immersion);
        }
    }
}

/// The sleepers that a fluid has reached, left or stirred, by index. Only a change makes it search beyond the wet ones.
fn disturbed_sleepers(
    physics: &PhysicsWorld,
    waters: &Waters,
    changed: &EntityHashSet,
    immersions: &mut Immersions,
) -> BTreeMap<usize, BodyState> {
    let bodies = physics.live_bodies();
    let mut found = Vec::new();
    let changed = (waters.volumes.iter()).filter(|it| changed.contains(&it.entity));
    for volume in changed {
        let reached = bodies.asleep_where(|center, reach| volume.is_near(center, reach));
        found.extend((reached.into_iter()).filter(|it| it.entity != volume.collider.body));
    }
    for (entity, mut immersion) in immersions {
        if !immersion.is_current(physics) {
            *immersion = Immersion::dry(physics.steps());
        } else if immersion.is_wet()
            && let Some(body) = bodies.get(entity).filter(|it| it.is_asleep)
            && (waters.surroundings(&body) != immersion.surroundings || waters.stir(&body, bodies))
        {
            found.push(body);
        }
    }
    found.into_iter().map(|it| (it.index(), it)).collect()
}
