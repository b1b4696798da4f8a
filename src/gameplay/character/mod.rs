//! A kinematic capsule that walks.
//!
//! A character moves between `Prepare` and `Integrate`, when every other body's velocity for the step is known. It
//! works out how far it can get with those bodies where they are now, and adds the distance that its ground will carry
//! it. The sum sets its velocity, so to the simulation it is just another kinematic body.

mod components;
mod context;
mod escape;
mod ground;
mod impacts;
mod push;
mod resize;
mod ride;
mod step;
mod touches;
mod travel;
mod walk;
mod weight;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use crate::slide::{Peer, Peers};
use crate::{
    HistoryApp, MoveAndSlide, PhysicsError, PhysicsSystems, PrepareSystems, RigidBody, SnapshotApp,
    StepCommands, physics_is_stepping,
};
use context::{CharacterBody, CharacterContext};
use step::CharacterStep;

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
            move_characters
                .after(PhysicsSystems::Prepare)
                .before(crate::FluidSystems),
        )
            .run_if(any_with_component::<CharacterController>)
            .run_if(physics_is_stepping);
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

type Characters<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static CharacterController,
        &'static mut CharacterInput,
        &'static mut CharacterState,
        &'static Transform,
    ),
>;

fn move_characters(
    mut physics: ParamSet<(MoveAndSlide, StepCommands)>,
    mut characters: Characters,
    mut commands: Commands,
) {
    // Run all queries before any command, since each command invalidates the queries' search trees.
    let steps = plan(&physics.p0(), &mut characters, &mut commands);
    let mut physics = physics.p1();
    for (character, step) in &steps {
        // The character's inputs were validated, so only an absurd result is refused, and is left out.
        _ = physics.move_kinematic(
            &character.body_state,
            step.start,
            step.shift,
            step.angular_velocity,
        );
        if let Some(ground) = step.disturbed.and_then(|it| physics.bodies().get(it)) {
            physics.wake(&ground);
        }
        for touch in &step.touches {
            _ = physics.report_contact(character.entity, touch);
        }
    }
    let impacts = steps.iter().flat_map(|(_, step)| &step.impacts);
    let pushes = steps.iter().flat_map(|(_, step)| &step.pushes);
    push::deliver(&mut physics, impacts, pushes);
}

/// Plans each character's step, in body index order. Each makes room for the characters before it.
fn plan(
    slider: &MoveAndSlide,
    characters: &mut Characters,
    commands: &mut Commands,
) -> Vec<(CharacterBody, CharacterStep)> {
    let physics = slider.spatial_query.bodies();
    let bodies = characters
        .iter()
        .filter_map(|(entity, controller, _, state, transform)| {
            CharacterBody::of(physics, entity, controller, state, transform.scale)
        });
    let mut bodies = Vec::from_iter(bodies);
    bodies.sort_unstable_by_key(|character| character.body_state.index());
    let standing = |character: &CharacterBody| Peer {
        shift: Vec3::ZERO,
        skin: character.skin(),
    };
    let mut peers = Peers {
        by_body: bodies.iter().map(|it| (it.entity, standing(it))).collect(),
        widest_skin: bodies.iter().map(CharacterBody::skin).fold(0.0, f32::max),
    };
    pass_on_skids(slider, &bodies, characters, &mut peers);
    let least_radius = bodies
        .iter()
        .map(|it| it.controller.radius)
        .fold(f32::INFINITY, f32::min);
    let fast = physics.going_farther_than(0.5 * least_radius);
    // These characters are no longer at the positions where queries still find them.
    let mut escaped = Vec::new();

    let mut steps = Vec::with_capacity(bodies.len());
    for character in bodies {
        let entity = character.entity;
        let Ok((_, _, mut input, mut state, ..)) = characters.get_mut(entity) else {
            continue;
        };
        let (checked_input, problem) = state.take_input(&mut input);
        if let Some(problem) = problem {
            commands.queue(move |world: &mut World| PhysicsError::report(world, entity, problem));
        }
        let mut context = CharacterContext::new(slider, &character, &peers);
        context.mover.filter.excluded_entities.extend(&escaped);
        context.recall(&state, context.horizontal(checked_input.walk));
        let step = context.plan_step(checked_input, &mut state, &fast);
        escaped.extend((step.start != character.body_state.pose.position).then_some(entity));
        peers.by_body.insert(
            entity,
            Peer {
                shift: step.shift,
                ..standing(&character)
            },
        );
        steps.push((character, step));
    }
    steps
}

/// A character that skids into another shares its momentum with it. Both displacements are then known well enough for
/// each to make room for the other.
fn pass_on_skids(
    slider: &MoveAndSlide,
    bodies: &[CharacterBody],
    characters: &mut Characters,
    peers: &mut Peers,
) {
    for character in bodies {
        let skid = characters
            .get(character.entity)
            .map_or(Vec3::ZERO, |it| it.3.skid);
        let ahead = (skid != Vec3::ZERO)
            .then(|| CharacterContext::new(slider, character, peers).peer_ahead(skid));
        let Some((other, way)) = ahead.flatten() else {
            continue;
        };
        let (Some(body_state), Ok([own, others])) = (
            slider.spatial_query.bodies().get(other),
            characters.get_many_mut([character.entity, other]),
        ) else {
            continue;
        };
        let (closing, masses) = (
            (skid - others.3.skid).dot(way),
            [character.body_state.mass, body_state.mass],
        );
        let impulse = way * closing.max(0.0) / (masses[0].recip() + masses[1].recip());
        let is_driven = own.3.hits().any(|hit| {
            slider
                .spatial_query
                .bodies()
                .get(hit.body)
                .is_some_and(|it| it.kind == RigidBody::Dynamic)
        });
        for ((entity, _, _, mut state, _), gain) in
            [(own, -impulse / masses[0]), (others, impulse / masses[1])]
        {
            state.velocity += gain;
            state.skid += gain;
            // If a dynamic body is driving the first character, it restores the lost speed immediately.
            let skid = if is_driven { skid } else { state.skid };
            peers
                .by_body
                .entry(entity)
                .and_modify(|peer| peer.shift = skid * body_state.time_step);
        }
    }
}
