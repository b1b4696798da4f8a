//! Takes the characters of each world through a step, in the order of their bodies.

use bevy::prelude::*;

use super::carrier::FAST;
use super::context::{CharacterBody, CharacterContext};
use super::step::CharacterStep;
use super::{CharacterController, CharacterInput, CharacterState};
use crate::slide::{Peer, Peers};
use crate::{BodyState, PhysicsError, Rewind, RigidBody, SpatialQuery, Viewpoint};

pub type Characters<'w, 's> = Query<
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

/// Each step comes with the character's body, as seen from the frame that the step is in.
pub fn plan_all(
    space: &SpatialQuery,
    characters: &mut Characters,
    commands: &mut Commands,
) -> Vec<(BodyState, CharacterStep)> {
    let bodies = (characters.iter()).filter_map(|(entity, controller, _, state, transform)| {
        let space = space.in_world_of(entity);
        space.view().physics().is_stepping().then_some(())?;
        CharacterBody::of(&space, entity, controller, state, transform.scale)
    });
    let mut bodies = Vec::from_iter(bodies);
    bodies.sort_by_cached_key(|it| (it.body_state.world, it.body_state.index()));
    let mut steps = Vec::with_capacity(bodies.len());
    for bodies in bodies.chunk_by_mut(|a, b| a.body_state.world == b.body_state.world) {
        let mut peers = choose_frames(bodies, characters);
        pass_on_skids(bodies, characters, &mut peers);
        plan_world(bodies, characters, peers, commands, &mut steps);
    }
    steps
}

/// Puts each character in its carrier's frame. Returns them as they would move if they stood still in it.
fn choose_frames(bodies: &mut [CharacterBody], characters: &mut Characters) -> Peers {
    let standing = |character: &CharacterBody| Peer {
        shift: character.body_state.frame_velocity() * character.body_state.time_step,
        skin: character.skin(),
    };
    let mut peers = Peers {
        by_body: bodies.iter().map(|it| (it.entity, standing(it))).collect(),
        widest_skin: bodies.iter().map(CharacterBody::skin).fold(0.0, f32::max),
    };
    for character in bodies {
        let Ok((.., mut state, _)) = characters.get_mut(character.entity) else {
            continue;
        };
        let is_new = !std::mem::replace(&mut state.has_stepped, true);
        if is_new && state.ground.is_none() && state.velocity == Vec3::ZERO {
            state.velocity = character.first_velocity(&peers);
        }
        let old = state.frame();
        state.carrier = character.find_carrier(&state, &peers);
        let (frame, up) = (state.frame(), character.body_state.pose.rotation * Vec3::Y);
        state.ground_load.speed += (old - frame).dot(up);
        if state.carrier.is_some() {
            character.set_frame(frame);
            peers.by_body.insert(character.entity, standing(character));
        }
    }
    peers
}

/// Each character makes room for those before it.
fn plan_world(
    bodies: &[CharacterBody],
    characters: &mut Characters,
    mut peers: Peers,
    commands: &mut Commands,
    steps: &mut Vec<(BodyState, CharacterStep)>,
) {
    let radii = bodies.iter().map(|it| it.controller.radius);
    let mut fast = FastBodies {
        distance: FAST * radii.fold(f32::INFINITY, f32::min),
        by_frame: Vec::new(),
    };
    // These characters are no longer at the positions where queries still find them.
    let mut escaped = Vec::new();
    for character in bodies {
        let (entity, body) = (character.entity, character.body_state);
        let Ok((_, _, mut input, mut state, _)) = characters.get_mut(entity) else {
            continue;
        };
        let (checked_input, problem) = state.take_input(&mut input);
        if let Some(problem) = problem {
            commands.queue(move |world: &mut World| PhysicsError::report(world, entity, problem));
        }
        state.follow_origin(body.base());
        state.add_in_the_air(-body.frame_velocity());
        let mut context = CharacterContext::new(character, &peers);
        context.mover.filter.excluded_entities.extend(&escaped);
        context.recall(&state, context.horizontal(checked_input.walk));
        let step = context.plan_step(checked_input, &mut state, fast.around(character));
        state.add_in_the_air(body.frame_velocity());
        state.follow_origin(character.space.view().physics().origin());

        escaped.extend((step.start != body.pose.position).then_some(entity));
        let (shift, skin) = (step.shift + context.frame_shift(), character.skin());
        peers.by_body.insert(entity, Peer { shift, skin });
        steps.push((body, step));
    }
}

/// The dynamic bodies that go farther than a distance in the step. Frames that are alike share a list.
struct FastBodies {
    distance: f32,
    by_frame: Vec<(Vec3, Vec<BodyState>)>,
}

impl FastBodies {
    fn around(&mut self, character: &CharacterBody) -> &[BodyState] {
        let (frame, time) = (
            character.body_state.frame_velocity(),
            character.body_state.time_step,
        );
        let is_alike = |it: &(Vec3, _)| it.0.distance(frame) * time < 0.5 * self.distance;
        let index = self.by_frame.iter().position(is_alike).unwrap_or_else(|| {
            let found = character.space.bodies().going_farther_than(self.distance);
            self.by_frame.push((frame, found));
            self.by_frame.len() - 1
        });
        &self.by_frame[index].1
    }
}

/// A character that skids into another shares its momentum with it. Both displacements are then known well enough for
/// each to make room for the other.
fn pass_on_skids(bodies: &[CharacterBody], characters: &mut Characters, peers: &mut Peers) {
    for character in bodies {
        let skid = characters
            .get(character.entity)
            .map_or(Vec3::ZERO, |it| it.3.skid);
        let ahead =
            (skid != Vec3::ZERO).then(|| CharacterContext::new(character, peers).peer_ahead(skid));
        let Some((other, way)) = ahead.flatten() else {
            continue;
        };
        let (Some(body_state), Ok([own, others])) = (
            character.space.bodies().get(other),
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
            character
                .space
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
            let shift = (state.frame() + skid) * body_state.time_step;
            peers
                .by_body
                .entry(entity)
                .and_modify(|peer| peer.shift = shift);
        }
    }
}
