//! A what-if: the edits and steps that were made in a past state.

use bevy::prelude::*;

use super::timeline::Frame;
use crate::simulation::Command;
use crate::world::{BodyEdit, WorldState};

/// The speculative edits and steps since a recorded step.
///
/// The steps replay the game's recorded commands, so without an edit they reproduce the recorded steps.
#[derive(Default)]
pub struct Branch {
    pub origin: u64,
    pub frames: Vec<Frame>,
    /// The commands since the last of `frames`.
    pub journal: Vec<Command>,
    pub edits: Vec<(Entity, BodyEdit)>,
    /// How many of the game's commands since the newest live step have been applied to this branch.
    pub live_commands_had: usize,
}

impl Branch {
    pub fn of<'a>(branch: &'a mut Option<Branch>, past: &WorldState) -> &'a mut Self {
        branch.get_or_insert_with(|| Self {
            origin: past.steps,
            ..default()
        })
    }

    pub fn apply(&mut self, past: &mut WorldState, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            past.simulation.apply(&command);
            self.journal.push(command);
        }
    }
}
