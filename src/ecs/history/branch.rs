//! Showing the past, and branching off from it.

use bevy::prelude::*;

use super::timeline::Frame;
use super::{PhysicsHistory, memory};
use crate::ecs::faults::{self, Faults};
use crate::ecs::world::Past;
use crate::ecs::{BodyEdit, PhysicsWorld, edit, joints};
use crate::simulation::{Command, Simulation};

/// The speculative edits and steps since a recorded step.
///
/// The steps get the commands that the game gave in the recorded ones, so with no edit they
/// reproduce them.
#[derive(Default)]
pub struct Branch {
    pub origin: u64,
    frames: Vec<Frame>,
    /// The commands since the last of `frames`.
    journal: Vec<Command>,
    edits: Vec<(Entity, BodyEdit)>,
    /// How many of the commands that the game has given since the newest step it has had.
    live_commands_had: usize,
}

impl Branch {
    fn of<'a>(branch: &'a mut Option<Branch>, past: &Past) -> &'a mut Self {
        branch.get_or_insert_with(|| Self {
            origin: past.steps,
            ..default()
        })
    }

    fn apply(&mut self, past: &mut Past, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            past.simulation.apply(&command);
            self.journal.push(command);
        }
    }
}

/// Does nothing without a [`PhysicsHistory`].
fn with_history<T>(
    world: &mut World,
    work: impl FnOnce(&mut PhysicsHistory, &mut PhysicsWorld) -> T,
) -> Option<T> {
    world.try_resource_scope(|world, mut history: Mut<PhysicsHistory>| {
        work(&mut history, &mut world.resource_mut())
    })
}

fn advance(past: &mut Past) {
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
            .filter(|_| step < physics.live_steps)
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
                Box::new(Past {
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

pub fn step(world: &mut World) {
    with_history(world, |history, physics| {
        let PhysicsWorld {
            past: Some(past),
            journal: Some(journal),
            registry,
            commands_given,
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
            branch.apply(
                past,
                registry
                    .constant_loads
                    .iter()
                    .map(|(&id, &push)| Command::Push(id, push)),
            );
            (branch.live_commands_had, past.commands_had) = (journal.len(), *commands_given);
        }
        advance(past);
        let recorded = history.timeline.frame(past.steps);
        branch.frames.push(Frame {
            memories: recorded.map(|it| it.memories.clone()).unwrap_or_default(),
            ..Frame::new(
                std::mem::take(&mut branch.journal),
                past.commands_had,
                &past.simulation,
            )
        });
    });
}

/// An edit to a body that the shown state does not hold is ignored.
pub fn edit(world: &mut World, body: Entity, edit: BodyEdit) {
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
            world.resource_mut::<Faults>().note(body, problem);
            faults::report(world);
        }
        None => {}
    }
}

pub fn continue_from_here(world: &mut World) {
    memory::resume(world);
    let edits = with_history(world, adopt_past)
        .flatten()
        .unwrap_or_default();
    for (body, edit) in edits.into_iter().filter(|(_, edit)| edit.redefines()) {
        edit::write(world, body, edit);
    }
}

/// Makes the past state the live one, and returns the edits that were made in it.
///
/// The entities are as they are now, so the state must catch up on every change of what exists.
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
    (physics.live, physics.live_steps, physics.journal) =
        (past.simulation, past.steps, Some(branch.journal));
    physics.forget_goals();
    joints::mend_unannounced_joints(physics);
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
        | Wake(_)
        | Sleep(_) => false,
    }
}
