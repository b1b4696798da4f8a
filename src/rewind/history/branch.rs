//! A what-if: the edits and steps that were made in a past state.

use bevy::prelude::*;

use super::timeline::Frame;
use crate::simulation::Command;
use crate::world::{BodyEdit, WorldState};

/// The speculative edits and steps since a recorded step.
///
/// The steps get the commands that the game gave in the recorded ones, so with no edit they
/// reproduce them.
#[derive(Default)]
pub struct Branch {
    pub origin: u64,
    pub frames: Vec<Frame>,
    /// The commands since the last of `frames`.
    pub journal: Vec<Command>,
    pub edits: Vec<(Entity, BodyEdit)>,
    /// How many of the commands that the game has given since the newest step it has had.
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
