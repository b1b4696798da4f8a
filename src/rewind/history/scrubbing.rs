//! Showing the past, and branching off from it.

use bevy::prelude::*;

use super::branch::Branch;
use super::physics_history::PhysicsHistory;
use super::rewound_components::{self, RewoundValues};
use super::timeline::Frame;
use crate::casters::update_casters;
use crate::simulation::{Command, Simulation};
use crate::sync::{report_faults, show_all_bodies, sync_physics, write_edit};
use crate::world::{BodyEdit, PhysicsWorld, WorldId, WorldState};

/// Does nothing without a [`PhysicsHistory`].
fn with_history<T>(
    world: &mut World,
    work: impl FnOnce(&mut PhysicsHistory, &mut PhysicsWorld) -> T,
) -> Option<T> {
    world.try_resource_scope(|world, mut history: Mut<PhysicsHistory>| {
        work(&mut history, &mut world.resource_mut())
    })
}

fn advance(past: &mut WorldState) {
    past.simulation.step();
    past.steps += 1;
}

pub fn scrub_to(world: &mut World, step: u64) {
    with_history(world, |history, physics| {
        let reusable = physics.past.take().filter(|_| history.branch.is_none());
        history.branch = None;
        let Some(step) = history.steps().map(|steps| step.max(*steps.start())) else {
            return;
        };
        let Some((start, keyframe)) = history
            .timeline
            .keyframe_before(step)
            .filter(|_| step < physics.live.steps)
        else {
            return;
        };
        // A keyframe is never shown itself: only stepping finds a step's sweeps and impacts.
        let mut past = reusable
            .filter(|past| (start..=step).contains(&past.steps))
            .unwrap_or_else(|| {
                let simulation = Simulation {
                    state: keyframe.clone(),
                    ..default()
                };
                Box::new(WorldState {
                    simulation,
                    steps: start,
                    commands_had: 0,
                })
            });
        past.simulation.execution = physics.live.execution;
        for frame in (past.steps + 1..=step).filter_map(|step| history.timeline.frame(step)) {
            frame
                .commands
                .iter()
                .for_each(|command| past.simulation.apply(command));
            past.commands_had = frame.commands_had;
            advance(&mut past);
            frame.overrule(&mut past.simulation);
        }
        physics.past = Some(past);
    });
}

pub fn step_past(world: &mut World) {
    with_history(world, |history, physics| {
        let PhysicsWorld {
            past: Some(past),
            journal: Some(journal),
            registry,
            live,
            ..
        } = physics
        else {
            return;
        };
        let branch = Branch::of(&mut history.branch, past);
        if let Some(frame) = history.timeline.frame(past.steps + 1) {
            branch.apply(past, frame.commands.iter().cloned());
            past.commands_had = frame.commands_had;
        } else {
            branch.apply(past, journal[branch.live_commands_had..].iter().cloned());
            let pushes = registry
                .constant_loads
                .iter()
                .map(|(&id, loads)| Command::Push(id, loads.on(past.simulation.state.body(id))));
            let pushes = Vec::from_iter(pushes.chain(past.simulation.state.wheel_renewals()));
            branch.apply(past, pushes);
            (branch.live_commands_had, past.commands_had) = (journal.len(), live.commands_had);
        }
        advance(past);
        let recorded = history.timeline.frame(past.steps);
        branch.frames.push(Frame {
            components: recorded.map(|it| it.components.clone()).unwrap_or_default(),
            ..Frame::new(
                std::mem::take(&mut branch.journal),
                past.commands_had,
                &past.simulation,
            )
        });
    });
}

/// An edit to a body that the shown state does not hold is ignored.
pub fn edit_past(world: &mut World, body: Entity, edit: BodyEdit) {
    let physics = world.resource::<PhysicsWorld>();
    let branch = world
        .get_resource::<PhysicsHistory>()
        .and_then(|history| history.branch.as_ref());
    let earlier = branch.iter().flat_map(|branch| &branch.edits);
    let earlier = Vec::from_iter(earlier.filter_map(|&(to, edit)| (to == body).then_some(edit)));
    match physics
        .body_id(body)
        .map(|id| edit.commands(physics, physics.shown().state.body(id), id, &earlier))
    {
        Some(Ok(commands)) => {
            with_history(world, |history, physics| {
                let Some(past) = &mut physics.past else {
                    return;
                };
                let branch = Branch::of(&mut history.branch, past);
                branch.apply(past, commands);
                branch.edits.push((body, edit));
            });
        }
        Some(Err(problem)) => {
            world
                .resource_mut::<PhysicsWorld>()
                .faults
                .note(body, problem);
            report_faults(world);
        }
        None => {}
    }
}

pub fn continue_from_here(world: &mut World) {
    rewound_components::resume(world, shown_components(world));
    let edits = with_history(world, adopt_past)
        .flatten()
        .unwrap_or_default();
    for (body, edit) in edits.into_iter().filter(|(_, edit)| edit.redefines()) {
        write_edit(world, body, edit);
    }
}

/// Makes the past state the live one, and returns the edits that were made in it.
///
/// Entities are not rewound, so the state must catch up on every command that added, removed or redefined something.
/// Replaying those commands also gives everything the id that the registry has for it.
fn adopt_past(
    history: &mut PhysicsHistory,
    physics: &mut PhysicsWorld,
) -> Option<Vec<(Entity, BodyEdit)>> {
    let newcomers = motion_of_newcomers(physics);
    let mut past = physics.past.take()?;
    let mut branch = std::mem::take(Branch::of(&mut history.branch, &past));
    history.branch = None;

    let forgotten = history.timeline.split_off_after(branch.origin);
    let not_had = forgotten
        .into_iter()
        .skip(branch.frames.len())
        .flat_map(|frame| frame.commands);
    branch.apply(&mut past, not_had.filter(changes_what_exists));
    let written_in_pause = physics.journal.take().unwrap_or_default();
    branch.apply(
        &mut past,
        written_in_pause.into_iter().skip(branch.live_commands_had),
    );
    branch.apply(&mut past, newcomers);

    branch
        .frames
        .into_iter()
        .for_each(|frame| history.timeline.push_frame(frame));
    past.simulation.execution = physics.live.execution;
    (physics.live.simulation, physics.live.steps, physics.journal) =
        (past.simulation, past.steps, Some(branch.journal));
    physics.forget_targets();
    mend_unannounced_joints(physics);
    Some(branch.edits)
}

/// The commands that give the bodies spawned after the shown state their live motion.
fn motion_of_newcomers(physics: &PhysicsWorld) -> Vec<Command> {
    let newcomers = physics
        .registry
        .bodies
        .iter()
        .filter(|(_, record)| !physics.shows(record));
    let motion = newcomers.flat_map(|(id, _)| {
        let body = physics.live_body(id);
        [
            Command::Teleport(id, body.pose()),
            Command::SetLinearVelocity(id, body.linear_velocity),
            Command::SetAngularVelocity(id, body.angular_velocity),
        ]
    });
    motion.collect()
}

fn changes_what_exists(command: &Command) -> bool {
    use Command::*;
    match command {
        Configure(_) | SetFields(_) | AddBody(..) | EditBody(..) | RemoveBody(_) => true,
        SetCollider(..) | RemoveCollider(_) | Weigh(_) | SetJoint(..) | RemoveJoint(_) => true,
        Teleport(..)
        | SetLinearVelocity(..)
        | SetAngularVelocity(..)
        | Push(..)
        | Touch(_)
        | SetWheels(..)
        | Wake(_)
        | Sleep(_) => false,
    }
}

/// Whether the game has inserted, replaced or removed a world's [`PhysicsHistory`].
pub fn history_has_changed(id: WorldId, world: &World) -> bool {
    let history = id.resource::<PhysicsHistory>(world);
    let is_kept = id
        .resource(world)
        .is_some_and(|it: &PhysicsWorld| it.journal.is_some());
    history.is_some() != is_kept
        || history.is_some_and(|it| it.timeline.is_empty() && !it.is_shortened)
}

pub fn start_or_stop_history(world: &mut World) {
    if !history_has_changed(WorldId::current(world), world) {
        return;
    }
    let (physics, is_wanted) = (
        world.resource::<PhysicsWorld>(),
        world.contains_resource::<PhysicsHistory>(),
    );
    if !physics.is_live() {
        sync_physics(world);
        world.resource_mut::<PhysicsWorld>().past = None;
        show_all(world);
    }
    world.resource_mut::<PhysicsWorld>().journal = is_wanted.then(Vec::new);
    world.try_resource_scope(|world, mut history: Mut<PhysicsHistory>| {
        (history.timeline, history.branch) = (default(), None);
        history.is_shortened = history.take_keyframe(world.resource());
    });
}

/// Puts back the joints that broke only in speculative steps, once those have become the live ones.
fn mend_unannounced_joints(physics: &mut PhysicsWorld) {
    let joints = physics.registry.joints.iter();
    let missing = joints.filter(|&(id, _)| !physics.live.state.has_joint(id));
    let mending = missing.map(|(id, record)| Command::SetJoint(id, Box::new(record.data.clone())));
    for command in Vec::from_iter(mending) {
        physics.command(command);
    }
}

/// Updates every component to match the state that is now shown. Call it only after a sync in.
pub fn show_all(world: &mut World) {
    rewound_components::show(world, shown_components(world));
    show_all_bodies(world);
    update_casters(world);
}

/// The [`Rewind`](crate::Rewind) components of the past step that is shown, if one is.
fn shown_components(world: &World) -> RewoundValues {
    let physics = world.resource::<PhysicsWorld>();
    let history = world
        .get_resource::<PhysicsHistory>()
        .filter(|_| !physics.is_live());
    let frame = history.and_then(|history| history.timeline.frame(physics.steps()));
    frame
        .map(|frame| frame.components.clone())
        .unwrap_or_default()
}
