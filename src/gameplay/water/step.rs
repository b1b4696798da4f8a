//! The system that wakes the bodies in fluids, pushes them, and writes their [`Immersion`].

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::components::{Fluid, FluidClock};
use super::diagnostics::FluidDiagnostics;
use super::immersion::Immersion;
use super::plan::{Outcome, plan};
use super::sleep::Waters;
use super::volume::Volume;
use crate::clipping::Clipped;
use crate::{
    BodyState, PhysicsWorld, ProblemReporter, RigidBody, StepCommands, StepLoad, Viewpoint,
    WorldId, WorldView,
};

type Immersions<'w, 's> = Query<'w, 's, (Entity, &'static mut Immersion)>;

/// The fluids of one world, and its bodies that have an [`Immersion`].
#[derive(Default)]
struct Members<'a> {
    fluids: Vec<(Entity, &'a Fluid)>,
    immersed: Vec<Entity>,
}

#[derive(SystemParam)]
pub struct Floating<'w, 's> {
    physics: ParamSet<'w, 's, (WorldView<'static, 'static>, StepCommands<'static, 'static>)>,
    clocks: Query<'w, 's, &'static mut FluidClock>,
    immersions: Immersions<'w, 's>,
    problems: ProblemReporter<'s>,
    commands: Commands<'w, 's>,
    scratch: Local<'s, Clipped>,
}

pub fn float_bodies(
    fluids: Query<(Entity, &Fluid)>,
    mut floating: Floating,
    mut diagnostics: ResMut<FluidDiagnostics>,
) {
    let (view, mut worlds) = (floating.physics.p0(), BTreeMap::<_, Members>::new());
    let immersed = floating.immersions.iter().map(|it| (it.0, None));
    for (entity, fluid) in fluids.iter().map(|it| (it.0, Some(it.1))).chain(immersed) {
        let view = view.in_world_of(entity);
        if !view.physics().is_stepping() {
            floating.problems.skip(entity);
            continue;
        }
        let members = worlds.entry(view.physics().id()).or_default();
        match fluid {
            Some(fluid) => members.fluids.push((entity, fluid)),
            None => members.immersed.push(entity),
        }
    }
    let work = (worlds.iter()).map(|(&id, members)| float_in(id, members, &mut floating));
    let sum = work.reduce(|a, b| FluidDiagnostics {
        clips: a.clips + b.clips,
        row_solves: a.row_solves + b.row_solves,
    });
    if let Some(sum) = sum {
        diagnostics.set_if_neq(sum);
    }
}

fn float_in(id: WorldId, members: &Members, floating: &mut Floating) -> FluidDiagnostics {
    let Members { fluids, immersed } = members;
    let Floating {
        physics,
        clocks,
        immersions,
        problems,
        commands,
        scratch,
    } = floating;
    let view = physics.p0().in_world(id);
    let world = view.physics();
    let (mut volumes, steps) = (Vec::new(), world.steps());
    for &(entity, fluid) in fluids {
        let Ok(mut clock) = clocks.get_mut(entity) else {
            continue;
        };
        let running = clock.running(world);
        if let Some(fluid) = problems.check(entity, clock.check().and(fluid.checked())) {
            clock.set_if_neq(running);
            let filled = Volume::all_of(world, (entity, fluid, &running));
            volumes.extend(problems.check(entity, filled).unwrap_or_default());
        }
    }
    let waters = Waters::new(volumes);
    let mut changed = EntityHashSet::new();
    for &(entity, _) in fluids {
        let seen = waters.fingerprint(|volume| volume.entity == entity);
        if let Some(mut clock) = clocks.get_mut(entity).ok().filter(|it| it.seen != seen) {
            clock.seen = seen;
            changed.insert(entity);
        }
    }

    let disturbed = disturbed_sleepers(world, &waters, &changed, (immersions, immersed));
    let mut step = physics.p1();
    disturbed.values().for_each(|body| step.wake(body));

    let view = physics.p0().in_world(id);
    let (world, bodies) = (view.physics(), view.bodies());
    let mut near = bodies
        .awake_where(|center, reach| (waters.volumes.iter()).any(|it| it.is_near(center, reach)));
    // Only dynamic bodies were woken.
    near.extend((disturbed.values()).filter(|it| it.kind != RigidBody::Dynamic));
    let last = |entity| immersions.get(entity).ok().map(|it| *it.1);
    let (outcomes, work) = plan(world, &waters, &near, last, scratch);
    let measured = EntityHashSet::from_iter(near.iter().map(|it| it.entity));
    let mut own = immersions.iter_many_mut(immersed);
    while let Some((entity, mut immersion)) = own.fetch_next() {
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
    work
}

/// The sleepers that a fluid has reached, left or stirred, by index. Only a change makes it search beyond the wet ones.
fn disturbed_sleepers(
    physics: &PhysicsWorld,
    waters: &Waters,
    changed: &EntityHashSet,
    (immersions, immersed): (&mut Immersions, &[Entity]),
) -> BTreeMap<usize, BodyState> {
    let bodies = physics.live_bodies();
    let mut found = Vec::new();
    let changed = (waters.volumes.iter()).filter(|it| changed.contains(&it.entity));
    for volume in changed {
        let reached = bodies.asleep_where(|center, reach| volume.is_near(center, reach));
        found.extend((reached.into_iter()).filter(|it| it.entity != volume.collider.body));
    }
    let mut own = immersions.iter_many_mut(immersed);
    while let Some((entity, mut immersion)) = own.fetch_next() {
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
