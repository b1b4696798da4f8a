//! History in the form that a recording stores: a start state, then each step's commands and results.

use bevy::prelude::*;

use super::physics_history::PhysicsHistory;
use super::timeline::{Frame, Timeline};
use crate::simulation::{Command, Motion, Simulation, State};
use crate::world::{PhysicsWorld, Registry};

#[derive(Clone)]
pub struct ReplayLog {
    pub start: State,
    pub steps: Vec<LoggedStep>,
    /// What was done after the last step.
    pub pending: Vec<Command>,
}

#[derive(Clone)]
pub struct LoggedStep {
    pub commands: Vec<Command>,
    pub motions: Vec<Motion>,
}

impl ReplayLog {
    pub fn of(history: &PhysicsHistory, physics: &PhysicsWorld) -> Self {
        let Some((start, frames)) = history.timeline.everything() else {
            return Self {
                start: physics.live.state.clone(),
                steps: Vec::new(),
                pending: Vec::new(),
            };
        };
        let steps = frames.map(|frame| LoggedStep {
            commands: frame.commands.clone(),
            motions: frame.motions.clone(),
        });
        Self {
            start: start.clone(),
            steps: steps.collect(),
            pending: physics.journal.clone().unwrap_or_default(),
        }
    }

    pub fn commands_mut(&mut self) -> impl Iterator<Item = &mut Command> {
        let stepped = self.steps.iter_mut().flat_map(|step| &mut step.commands);
        stepped.chain(&mut self.pending)
    }

    /// Replays the log into the history of a world that is already in the log's final state. Returns the first step
    /// whose result differs from the recording.
    pub fn install(self, world: &mut World) -> Option<u64> {
        let mut history = world
            .remove_resource::<PhysicsHistory>()
            .unwrap_or_default();
        let physics = world.resource_mut::<PhysicsWorld>().into_inner();
        let first = physics.live.steps - self.steps.len() as u64;
        history.frames = history.frames.max(self.steps.len());
        let mut replay = Replay::from(self.start, first, physics);

        let mut departure = None;
        for (step, logged) in (first + 1..).zip(self.steps) {
            if !replay.take(logged) {
                departure.get_or_insert(step);
            }
            // No step may be lost, so beyond the budget scrubbing gets slower instead.
            let Replay {
                simulation,
                timeline,
                ..
            } = &mut replay;
            if timeline.wants_keyframe(simulation.counts().bodies)
                && timeline.memory_bytes() < history.memory_budget
            {
                timeline.push_keyframe(step, simulation);
            }
        }
        replay.physics.commands_stepped = replay.physics.live.commands_had;
        replay.apply(&self.pending);
        replay.physics.journal = Some(self.pending);

        history.memory_budget = history.memory_budget.max(replay.timeline.memory_bytes());
        (history.timeline, history.branch, history.is_shortened) = (replay.timeline, None, false);
        world.insert_resource(history);
        departure
    }
}

struct Replay<'a> {
    simulation: Simulation,
    timeline: Timeline,
    physics: &'a mut PhysicsWorld,
}

impl<'a> Replay<'a> {
    fn from(state: State, steps: u64, physics: &'a mut PhysicsWorld) -> Self {
        let mut timeline = Timeline::default();
        let simulation = Simulation {
            state,
            execution: physics.live.execution,
            ..default()
        };
        timeline.push_keyframe(steps, &simulation);
        Self {
            simulation,
            timeline,
            physics,
        }
    }

    /// Takes a step, and returns whether its result matches the recording.
    fn take(&mut self, LoggedStep { commands, motions }: LoggedStep) -> bool {
        self.apply(&commands);
        self.simulation.step();
        let frame = Frame {
            commands,
            commands_had: self.physics.live.commands_had,
            overrules: self.simulation.motions() != motions,
            motions,
            components: Vec::new(),
        };
        frame.overrule(&mut self.simulation);
        let is_faithful = !frame.overrules;
        self.timeline.push_frame(frame);
        is_faithful
    }

    /// The commands are counted as the game's, so each entity appears from the step that added it.
    fn apply(&mut self, commands: &[Command]) {
        for command in commands {
            let PhysicsWorld { registry, live, .. } = self.physics;
            if let Some(since) = added_at(registry, &self.simulation.state, command) {
                *since = live.commands_had;
            }
            live.commands_had += 1;
            self.simulation.apply(command);
        }
    }
}

/// If the command adds a body, collider or joint, returns the `since` field of the record with that id.
fn added_at<'a>(
    registry: &'a mut Registry,
    state: &State,
    command: &Command,
) -> Option<&'a mut u64> {
    match *command {
        Command::AddBody(id, ..) if registry.bodies.get(id).is_some() => {
            Some(&mut registry.bodies[id].since)
        }
        Command::SetCollider(id, _)
            if state.collider(id).is_none() && registry.colliders.get(id).is_some() =>
        {
            Some(&mut registry.colliders[id].since)
        }
        Command::SetJoint(id, _) if !state.has_joint(id) && registry.joints.get(id).is_some() => {
            Some(&mut registry.joints[id].since)
        }
        _ => None,
    }
}
