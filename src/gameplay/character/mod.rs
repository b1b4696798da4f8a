//! A kinematic capsule that walks.
//!
//! Between `Prepare` and `Integrate`, when every other body's velocity for the step is known, a
//! character works out where it can get to among them as they stand, and adds the way that its ground
//! will carry it. The sum becomes its velocity, so to the simulation it is one more kinematic body.

mod blows;
mod components;
mod escape;
mod footing;
mod push;
mod resize;
mod ride;
mod stride;
mod surroundings;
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
use stride::Stride;
use surroundings::{Figure, Surroundings};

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
                .before(PhysicsSystems::Integrate),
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
    // All questions come before any command, since each command outdates the queries' trees.
    let strides = plan(&physics.p0(), &mut characters, &mut commands);
    let mut physics = physics.p1();
    for (figure, stride) in &strides {
        physics.move_kinematic(
            &figure.trajectory,
            stride.start,
            stride.shift,
            stride.angular_velocity,
        );
        if let Some(ground) = stride.disturbed.and_then(|it| physics.bodies().get(it)) {
            physics.wake(&ground);
        }
        for touch in &stride.touches {
            physics.report_contact(figure.entity, touch);
        }
    }
    let blows = strides.iter().flat_map(|(_, stride)| &stride.blows);
    let shoves = strides.iter().flat_map(|(_, stride)| &stride.shoves);
    push::deliver(&mut physics, blows, shoves);
}

/// Characters go in the order of their bodies, and each makes room for those before it.
fn plan(
    slider: &MoveAndSlide,
    characters: &mut Characters,
    commands: &mut Commands,
) -> Vec<(Figure, Stride)> {
    let physics = slider.spatial_query.bodies();
    let figures = characters
        .iter()
        .filter_map(|(entity, controller, _, state, transform)| {
            Figure::of(physics, entity, controller, state, transform.scale)
        });
    let mut figures = Vec::from_iter(figures);
    figures.sort_unstable_by_key(|figure| figure.trajectory.index());
    let standing = |figure: &Figure| Peer {
        shift: Vec3::ZERO,
        skin: figure.skin(),
    };
    let mut peers = Peers {
        by_body: figures.iter().map(|it| (it.entity, standing(it))).collect(),
        widest_skin: figures.iter().map(Figure::skin).fold(0.0, f32::max),
    };
    pass_on_skids(slider, &figures, characters, &mut peers);
    let least_radius = figures
        .iter()
        .map(|it| it.controller.radius)
        .fold(f32::INFINITY, f32::min);
    let fast = physics.going_farther_than(0.5 * least_radius);
    // These have left the places at which queries still find them.
    let mut escaped = Vec::new();

    let mut strides = Vec::with_capacity(figures.len());
    for figure in figures {
        let entity = figure.entity;
        let Ok((_, _, mut input, mut state, ..)) = characters.get_mut(entity) else {
            continue;
        };
        let (orders, problem) = state.take_orders(&mut input);
        if let Some(problem) = problem {
            commands.queue(move |world: &mut World| PhysicsError::report(world, entity, problem));
        }
        let mut surroundings = Surroundings::new(slider, &figure, &peers);
        surroundings.mover.filter.excluded_entities.extend(&escaped);
        surroundings.recall(&state, surroundings.level(orders.walk));
        let stride = surroundings.stride(orders, &mut state, &fast);
        escaped.extend((stride.start != figure.trajectory.pose.position).then_some(entity));
        peers.by_body.insert(
            entity,
            Peer {
                shift: stride.shift,
                ..standing(&figure)
            },
        );
        strides.push((figure, stride));
    }
    strides
}

/// A character that skids into another shares its momentum with it. Where both will get to is then
/// known well enough for each to make room.
fn pass_on_skids(
    slider: &MoveAndSlide,
    figures: &[Figure],
    characters: &mut Characters,
    peers: &mut Peers,
) {
    for figure in figures {
        let skid = characters
            .get(figure.entity)
            .map_or(Vec3::ZERO, |it| it.3.skid);
        let ahead =
            (skid != Vec3::ZERO).then(|| Surroundings::new(slider, figure, peers).peer_ahead(skid));
        let Some((other, way)) = ahead.flatten() else {
            continue;
        };
        let (Some(trajectory), Ok([own, others])) = (
            slider.spatial_query.bodies().get(other),
            characters.get_many_mut([figure.entity, other]),
        ) else {
            continue;
        };
        let (closing, masses) = (
            (skid - others.3.skid).dot(way),
            [figure.trajectory.mass, trajectory.mass],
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
            // What drives the first makes up its loss at once.
            let skid = if is_driven { skid } else { state.skid };
            peers
                .by_body
                .entry(entity)
                .and_modify(|peer| peer.shift = skid * trajectory.time_step);
        }
    }
}
