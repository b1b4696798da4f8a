//! Giving a body wheels for the solver to hold it up on, and reading what they did.

use std::sync::Arc;

use bevy::prelude::*;

use super::body_state::BodyState;
use super::live_bodies::LiveBodies;
use super::step_commands::StepCommands;
use crate::components::RigidBody;
use crate::error::PhysicsProblem;
use crate::simulation::{Command, MAX_WHEELS, WheelConstraint};
use crate::validation::Checked;

impl StepCommands<'_, '_> {
    /// Stands a dynamic body on wheels for this step, each on the collider that is given with it, or in the air.
    /// [`Vehicle`](crate::Vehicle) is built on it.
    ///
    /// It wakes the body and its grounds, but does not keep them awake. A body that falls asleep keeps its wheels.
    pub fn set_wheels(
        &mut self,
        body: &BodyState,
        wheels: &[(Option<Entity>, WheelConstraint)],
    ) -> Checked<()> {
        let Some((physics, id)) = self.target(body, RigidBody::Dynamic) else {
            return Ok(());
        };
        if wheels.len() > MAX_WHEELS || !wheels.iter().all(|(_, it)| it.is_valid(wheels.len())) {
            let cause =
                "it has too many wheels, or one has a number that is not finite or is out of range";
            return Err(PhysicsProblem::ConflictingFields(cause));
        }
        let registry = &physics.registry;
        let ground = |entity| {
            let collider = registry.handles(entity).collider;
            collider.filter(|&it| registry.colliders[it].data.body != id)
        };
        let wheels = Arc::from_iter(
            wheels
                .iter()
                .map(|&(entity, it)| (entity.and_then(ground), it)),
        );
        physics.command(Command::SetWheels(id, wheels));
        Ok(())
    }
}

impl<'a> LiveBodies<'a> {
    /// The wheels that were last [given](StepCommands::set_wheels) to a body, as that step left them. A teleport
    /// takes them away, as does a step without them.
    pub fn wheels(self, body: &BodyState) -> impl Iterator<Item = &'a WheelConstraint> + use<'a> {
        let state = &self.physics.live.state;
        let wheels = self
            .id_of(body)
            .into_iter()
            .flat_map(|id| state.wheels_of(id));
        wheels.map(|wheel| &wheel.constraint)
    }
}
