//! All that one character does in one step.

use bevy::prelude::*;

use super::components::GroundLoad;
use super::context::CharacterContext;
use super::ground::{Approach, Stance};
use super::impacts::{CharacterMotion, Impact};
use super::push::BodyPush;
use super::travel::Conditions;
use super::walk::Arrival;
use super::{CharacterGround, CharacterInput, CharacterState};
use crate::slide::Plane;
use crate::validation::MAX_SPEED;
use crate::{BodyState, ControllerContact};

#[derive(Default)]
pub struct CharacterStep {
    /// Its start position. This differs from its last position if the game has moved it or it had to escape an
    /// overlap.
    pub start: Vec3,
    pub shift: Vec3,
    pub angular_velocity: Vec3,
    pub pushes: Vec<BodyPush>,
    pub impacts: Vec<Impact>,
    pub touches: Vec<ControllerContact>,
    /// The ground, if its load is changing.
    pub disturbed: Option<Entity>,
}

impl CharacterContext<'_, '_, '_> {
    /// Plans one step. `fast` lists the dynamic bodies that could hit it from far away.
    pub fn plan_step(
        &self,
        checked_input: CharacterInput,
        state: &mut CharacterState,
        fast: &[BodyState],
    ) -> CharacterStep {
        let (walk, time) = (
            self.horizontal(checked_input.walk),
            self.body_state.time_step,
        );
        let place = self.body_state.target_position + self.up * std::mem::take(&mut state.rise);
        let Some(start) = self.escape(place) else {
            return self.wait(place, state);
        };
        let last = state.ground;
        let stance = last.and_then(|ground| self.regain(start, ground, walk * time));
        if stance.is_none() && self.lacks_level(start, state) {
            return self.wait(start, state);
        }

        let acceleration = self.take_loads(state);
        let gravity = -acceleration.dot(self.up);
        let departure = stance.map(|stance| stance.ground);
        let jump = departure.map_or(0.0, |it| {
            checked_input.jump + self.launch(it, state.ground_load, gravity)
        });
        let felt = self.felt_aboard(acceleration, state);
        let (at, mut motion) = self.set_out(start, stance, walk, jump, felt, state);
        let mut impacts = self.impacts(at.position, &mut motion, fast);
        state.skid += self.horizontal(motion.velocity - state.velocity);
        state.velocity = motion.velocity;
        if at.ground.is_none() {
            state.ground_load = GroundLoad {
                force: 0.0,
                speed: (state.velocity + motion.carried).dot(self.up),
            };
        }

        let frame = departure.map_or_else(
            || self.frame_of_flight(start, state.velocity),
            |_| motion.carried,
        );
        let conditions = Conditions {
            walk,
            acceleration,
            frame,
            is_carried: departure.is_some(),
            skids: state.skid != Vec3::ZERO,
            impacts: &impacts,
        };
        let mut hits = Vec::new();
        let Arrival { position, ground } = self.travel(at, &conditions, state, &mut hits);
        let ground_shift = match (departure, ground) {
            (None, None) => frame * time,
            // It has already flown this step's distance, and only needs to stay on the surface.
            (None, Some(ground)) => {
                let rest = self.ground_shift(position, ground) - frame * time;
                frame * time + self.up * (rest.dot(ground.normal) / ground.normal.dot(self.up))
            }
            // It makes up for what the last plan could not foresee, or it would creep along a deck that speeds up.
            (Some(departure), _) => {
                let overshoot = state.carrier.map_or(Vec3::ZERO, |it| it.overshoot);
                self.ground_shift(position, ground.unwrap_or(departure))
                    + self.horizontal(overshoot)
            }
        };
        let ground_body = ground.or(departure).map(|ground| ground.body);
        let driven = impacts
            .iter()
            .filter_map(|impact| impact.plane)
            .map(|plane| Plane {
                min_motion: plane.shortfall(position - start),
                ..plane
            });
        let ride = self.ride(
            position,
            ground_shift,
            ground_body.filter(|_| departure.is_some()),
            driven,
        );

        let drift = state.velocity + ground_body.map_or(Vec3::ZERO, |_| ground_shift / time);
        let near = self.lasting_touches(position, (walk + state.skid).length() * time);
        let mut pushes = self.pushes(position, &near, walk, drift, ground_body);
        // It cannot push a body that is driving it back: its strength goes into keeping its footing.
        let drives_it = |body| {
            impacts.iter().any(|it| {
                it.contact.body == body && it.impulse != Vec3::ZERO && state.skid != Vec3::ZERO
            })
        };
        pushes.retain(|push| !drives_it(push.body));
        let slow = pushes.iter().find(|it| !it.is_yielding).map(|it| it.body);
        let was_slow = std::mem::replace(&mut state.pushed, slow);
        state.unyielding = slow.filter(|_| slow == was_slow);

        let own = if ground.is_some() {
            state.velocity
        } else {
            drift
        };
        state.velocity = (own + motion.later).clamp_length_max(MAX_SPEED);
        state.skid = (state.skid + self.horizontal(motion.later))
            .clamp_length_max(self.horizontal(state.velocity).length());
        let ground_load = ground.map(|it| {
            self.press_on(
                it,
                last.filter(|_| at.ground.is_some()),
                state.ground_load,
                gravity,
            )
        });
        state.ground_load = ground_load.map_or(state.ground_load, |(ground_load, _)| ground_load);
        let is_restless =
            ground_load.is_some_and(|(_, is_changing)| is_changing) || position != start;
        state.ground = ground.map(|ground| CharacterGround {
            exact_point: ground.exact_point + ride.shift.as_dvec3(),
            ..ground
        });

        let struck = impacts
            .iter()
            .filter(|it| it.impulse != Vec3::ZERO)
            .map(|it| it.contact);
        let contacts = near.into_iter().chain(hits).chain(ride.hits).chain(struck);
        let touches = self.list_touches(
            ground.map(|it| (it, state.ground_load.force)),
            contacts,
            &impacts,
        );
        state.set_hits(self.hits(&touches));
        impacts.extend(departure.and_then(|ground| self.kick_off(ground, checked_input.jump)));
        CharacterStep {
            start,
            shift: position - start + ride.shift,
            angular_velocity: self.turn(state.ground),
            pushes,
            impacts,
            touches,
            disturbed: ground
                .map(|it| it.body)
                .filter(|&it| is_restless && self.is_dynamic(it)),
        }
    }

    /// Stays where it is: inside something, or over a level that has yet to load.
    fn wait(&self, start: Vec3, state: &mut CharacterState) -> CharacterStep {
        (state.ground, state.velocity, state.skid) = (None, Vec3::ZERO, Vec3::ZERO);
        state.set_hits(std::iter::empty());
        CharacterStep {
            start,
            angular_velocity: self.turn(None),
            ..default()
        }
    }

    /// Whether it is about to start falling through scenery that is still loading. A jump in progress continues.
    fn lacks_level(&self, position: Vec3, state: &CharacterState) -> bool {
        let BodyState {
            gravity, time_step, ..
        } = *self.body_state;
        let is_at_rest = self.horizontal(state.velocity) == Vec3::ZERO
            && state.ground_load.speed <= 0.0
            && state.velocity.length() <= gravity.length() * time_step;
        is_at_rest && self.space.bodies().lacks_ground(self.body_state, position)
    }

    /// Adds the impulses to its velocity, and returns its acceleration.
    fn take_loads(&self, state: &mut CharacterState) -> Vec3 {
        let body_state = self.body_state;
        let (force, impulse) = self.space.bodies().kinematic_loads(body_state);
        let (pull, kick) = (force / self.mass, impulse / self.mass);
        state.velocity += kick;
        state.skid += self.horizontal(kick);
        self.up * body_state.gravity.dot(self.up)
            + pull.clamp_length_max(MAX_SPEED / body_state.time_step)
    }

    /// Finds the ground again. Since the last step, the ground or the character may have been moved, or the ground
    /// removed.
    fn regain(&self, position: Vec3, last: CharacterGround, heading: Vec3) -> Option<Stance> {
        // The solver lets dynamic ground rise into it.
        let lift = self.is_dynamic(last.body).then(|| {
            let touches = self.touches(position);
            let ground = touches.iter().filter(|it| it.body == last.body);
            let planes = ground.map(|it| self.plane(it, Vec3::ZERO)).collect();
            let aim = |planes: &[Plane]| self.constrain(Vec3::ZERO, planes);
            self.advance(position, planes, &self.filter, aim).shift
        });
        let position = position + lift.unwrap_or_default();
        let soles = self.soles(position);
        let sunk = (last.point - soles).dot(self.up);
        let is_on_edge = (0.0..self.controller.radius + self.skin).contains(&sunk);
        let floor = if is_on_edge { last.point } else { soles };
        self.descend(
            position,
            self.controller.snap_distance,
            Approach { floor, heading },
        )
    }

    /// Leaves the ground if it jumps, or is launched or pulled upward. Otherwise, friction slows any skid.
    fn set_out(
        &self,
        start: Vec3,
        stance: Option<Stance>,
        walk: Vec3,
        jump: f32,
        acceleration: Vec3,
        state: &mut CharacterState,
    ) -> (Arrival, CharacterMotion) {
        let (time, gravity) = (self.body_state.time_step, -acceleration.dot(self.up));
        state.velocity += self.up * jump;
        let stays = stance
            .filter(|_| state.velocity.dot(self.up) * time <= self.tolerance() && gravity >= 0.0);
        let support = stays.map(|Stance { position, ground }| {
            let (friction, _) = self.grip_of(position, ground);
            let skid = self.horizontal(state.velocity + acceleration * time);
            // Walking against a skid stops it even on ice.
            let opposition = -walk.normalize_or_zero().dot(skid.normalize_or_zero());
            let effort = opposition * gravity.min(self.controller.push_force / self.mass);
            let grip = (friction * gravity).max(effort) * time;
            state.velocity = skid.move_towards(Vec3::ZERO, grip);
            state.skid = state.velocity;
            (ground.body, (grip - skid.length()).max(0.0))
        });
        let at = Arrival {
            position: stance.map_or(start, |it| it.position),
            ground: stays.map(|it| it.ground),
        };
        let carried = stance.map_or(Vec3::ZERO, |it| {
            self.ground_shift(it.position, it.ground) / time
        });
        (
            at,
            CharacterMotion {
                walk,
                carried,
                velocity: state.velocity,
                support,
                later: Vec3::ZERO,
            },
        )
    }

    /// Turns with the ground, unless the game is turning it.
    fn turn(&self, ground: Option<CharacterGround>) -> Vec3 {
        let body_state = self.body_state;
        if body_state.has_target_rotation {
            return body_state.angular_velocity;
        }
        let ground = ground.and_then(|ground| self.moving_body(ground.body));
        ground.map_or(Vec3::ZERO, |it| self.up * it.angular_velocity.dot(self.up))
    }
}
