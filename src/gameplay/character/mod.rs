//! A kinematic capsule that walks.
//!
//! A character moves between `Prepare` and `Integrate`, when every other body's velocity for the step is known. It
//! works out how far it can get with those bodies where they are now, and adds the distance that its ground will carry
//! it. The sum sets its velocity, so to the simulation it is just another kinematic body.

mod carrier;
mod components;
mod context;
mod escape;
mod ground;
mod impacts;
mod plan;
mod push;
mod resize;
mod ride;
mod step;
mod touches;
mod travel;
mod walk;
mod weight;

use std::iter::repeat;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use crate::{
    ControllerSystems, HistoryApp, PrepareSystems, SnapshotApp, SpatialQuery, StepCommands,
};
use plan::Characters;

pub use components::{
    CharacterController, CharacterGround, CharacterHit, CharacterInput, CharacterState,
};

pub struct CharacterPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for CharacterPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            resize::resize_characters.in_set(PrepareSystems::Shape),
            move_characters.in_set(ControllerSystems::Characters),
        )
            .run_if(any_with_component::<CharacterController>);
        app.add_to_history::<CharacterState>();
        app.register_type::<CharacterController>()
            .register_type::<CharacterInput>()
            .register_type::<CharacterState>()
            .add_to_snapshots::<CharacterInput>("impetus::CharacterInput")
            .add_to_snapshots::<CharacterState>("impetus::CharacterState")
            .add_to_snapshots::<CharacterController>("impetus::CharacterController")
            .exclude_from_scenery::<CharacterController>()
            .add_systems(self.schedule, systems);
    }
}

fn move_characters(
    mut physics: ParamSet<(SpatialQuery, StepCommands)>,
    mut characters: Characters,
    mut commands: Commands,
) {
    // Run all queries before any command, since each command invalidates the queries' search trees.
    let steps = plan::plan_all(&physics.p0(), &mut characters, &mut commands);
    let mut physics = physics.p1();
    for (body, step) in &steps {
        // The character's inputs were validated, so only an absurd result is refused, and is left out.
        _ = physics.move_kinematic(body, step.start, step.shift, step.angular_velocity);
        let bodies = physics.bodies_in(body.world);
        if let Some(ground) = step.disturbed.and_then(|it| bodies.get(it)) {
            physics.wake(&ground);
        }
        for touch in &step.touches {
            _ = physics.report_contact_around(body.base(), body.entity, touch);
        }
    }
    let all = steps.iter();
    let impacts = all
        .clone()
        .flat_map(|(by, step)| repeat(by).zip(&step.impacts));
    let pushes = all.flat_map(|(by, step)| repeat(by).zip(&step.pushes));
    push::deliver(&mut physics, impacts, pushes);
}
