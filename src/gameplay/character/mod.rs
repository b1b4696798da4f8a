//! A kinematic capsule that walks.
//!
//! Between `Prepare` and `Integrate`, when every other body's velocity for the step is known, a
//! character works out where it can get to among them as they stand, and adds the way that its ground
//! will carry it. The sum becomes its velocity, so to the simulation it is one more kinematic body.

mod components;
mod escape;
mod footing;
mod planes;
mod push;
mod ride;
mod slide;
mod stride;
mod surroundings;
mod walk;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
pub use components::{CharacterController, CharacterGround, CharacterInput, CharacterState};
use stride::Stride;
use surroundings::Surroundings;

use super::fault::report;
use crate::ecs::query::Trajectory;
use crate::{
    PhysicsSystems, PhysicsWorld, RigidBody, SnapshotApp, SpatialQuery, physics_is_stepping,
};

pub struct CharacterPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for CharacterPlugin {
    fn build(&self, app: &mut App) {
        let system = move_characters
            .run_if(any_with_component::<CharacterController>)
            .run_if(physics_is_stepping)
            .after(PhysicsSystems::Prepare)
            .before(PhysicsSystems::Integrate);
        app.register_type::<CharacterController>()
            .register_type::<CharacterInput>()
            .register_type::<CharacterState>()
            .add_to_snapshots::<CharacterInput>("impetus::CharacterInput")
            .add_to_snapshots::<CharacterState>("impetus::CharacterState")
            .add_to_snapshots::<CharacterController>("impetus::CharacterController")
            .add_systems(self.schedule, system);
    }
}

type Characters<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static CharacterController,
        &'static mut CharacterInput,
        &'static mut CharacterState,
    ),
>;

fn move_characters(
    mut physics: ParamSet<(SpatialQuery, ResMut<PhysicsWorld>)>,
    mut characters: Characters,
    mut commands: Commands,
) {
    // All questions come before any command, since each command outdates the queries' trees.
    let strides = plan(&physics.p0(), &mut characters, &mut commands);
    let mut physics = physics.p1();
    for (trajectory, stride) in &strides {
        physics.steer(
            trajectory,
            stride.start,
            stride.shift,
            stride.angular_velocity,
        );
    }
    let shoves = strides.iter().flat_map(|(_, stride)| &stride.shoves);
    push::deliver(&mut physics, shoves);
}

/// Characters go in the order of their bodies, and each makes room for those before it.
fn plan(
    space: &SpatialQuery,
    characters: &mut Characters,
    commands: &mut Commands,
) -> Vec<(Trajectory, Stride)> {
    let mut trajectories: Vec<_> = characters
        .iter()
        .filter(|(_, controller, ..)| controller.check().is_ok())
        .filter_map(|(entity, ..)| Some((entity, space.trajectory(entity)?)))
        .filter(|(_, trajectory)| trajectory.kind == RigidBody::Kinematic)
        .collect();
    trajectories.sort_unstable_by_key(|(_, trajectory)| trajectory.id);
    let standing = trajectories.iter().map(|&(entity, _)| (entity, Vec3::ZERO));
    let mut shifts: EntityHashMap<_> = standing.collect();

    // These have left the places at which queries still find them.
    let mut escaped = Vec::new();
    let mut strides = Vec::with_capacity(trajectories.len());
    for (entity, trajectory) in trajectories {
        let Ok((_, controller, mut input, mut state)) = characters.get_mut(entity) else {
            continue;
        };
        let (orders, problem) = state.take_orders(&mut input);
        if let Some(problem) = problem {
            commands.queue(move |world: &mut World| report(world, entity, problem));
        }
        let mut surroundings = Surroundings::new(space, entity, controller, &trajectory, &shifts);
        surroundings.filter.excluded_entities.extend(&escaped);
        let stride = surroundings.stride(&trajectory, orders, &mut state);
        escaped.extend((stride.start != trajectory.pose.position).then_some(entity));
        shifts.insert(entity, stride.shift);
        strides.push((trajectory, stride));
    }
    strides
}
