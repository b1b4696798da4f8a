//! All that one character does in one step.

use bevy::prelude::*;

use super::blows::{Blow, CharacterMotion};
use super::components::Bearing;
use super::footing::{Approach, Stance};
use super::push::Shove;
use super::surroundings::Surroundings;
use super::travel::Course;
use super::walk::Arrival;
use super::{CharacterGround, CharacterInput, CharacterState};
use crate::slide::Plane;
use crate::validation::FASTEST;
use crate::{BodyState, ControllerContact};

#[derive(Default)]
pub struct Stride {
    /// Where it sets out from, which is not where it was if the game has moved it or it had to escape.
    pub start: Vec3,
    pub shift: Vec3,
    pub angular_velocity: Vec3,
    pub shoves: Vec<Shove>,
    pub blows: Vec<Blow>,
    pub touches: Vec<ControllerContact>,
    /// The ground, if its load is changing.
    pub disturbed: Option<Entity>,
}

impl Surroundings<'_, '_, '_> {
    /// `fast` are the dynamic bodies that may come from afar.
    pub fn stride(
        &self,
        orders: CharacterInput,
        state: &mut CharacterState,
        fast: &[BodyState],
    ) -> Stride {
        let (walk, time) = (self.level(orders.walk), self.trajectory.time_step);
        let Some(start) = self.escape(self.trajectory.target_position) else {
            return self.wait(self.trajectory.target_position, state);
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
            orders.jump + self.launch(it, state.bearing, gravity)
        });
        let (at, mut motion) = self.set_out(start, stance, walk, jump, acceleration, state);
        let mut blows = self.blows(at.position, &mut motion, fast);
        state.skid += self.level(motion.velocity - state.velocity);
        state.velocity = motion.velocity;
        if at.ground.is_none() {
            state.bearing = Bearing {
                force: 0.0,
                speed: (state.velocity + motion.carried).dot(self.up),
            };
        }

        let frame = departure.map_or_else(
            || self.frame_of_flight(start, state.velocity),
            |_| motion.carried,
        );
        let course = Course {
            walk,
            acceleration,
            frame,
            is_carried: departure.is_some(),
            skids: state.skid != Vec3::ZERO,
            blows: &blows,
        };
        let mut met = Vec::new();
        let Arrival { position, ground } = self.travel(at, &course, state, &mut met);
        let carriage = match (departure, ground) {
            (None, None) => frame * time,
            // It has flown this step's way already, and need only stay on the surface.
            (None, Some(ground)) => {
                let rest = self.carriage(position, ground) - frame * time;
                frame * time + self.up * (rest.dot(ground.normal) / ground.normal.dot(self.up))
            }
            (Some(departure), _) => self.carriage(position, ground.unwrap_or(departure)),
        };
        let bearer = ground.or(departure).map(|ground| ground.body);
        let driven = blows
            .iter()
            .filter_map(|blow| blow.plane)
            .map(|plane| Plane {
                least: plane.shortfall(position - start),
                ..plane
            });
        let ride = self.ride(
            position,
            carriage,
            bearer.filter(|_| departure.is_some()),
            driven,
        );

        let drift = state.velocity + bearer.map_or(Vec3::ZERO, |_| carriage / time);
        let near = self.lasting_touches(position, (walk + state.skid).length() * time);
        let mut shoves = self.shoves(position, &near, walk, drift, bearer);
        // Against what drives it back, its strength is spent on its footing.
        let drives_it = |body| {
            blows.iter().any(|it| {
                it.contact.body == body && it.impulse != Vec3::ZERO && state.skid != Vec3::ZERO
            })
        };
        shoves.retain(|shove| !drives_it(shove.body));
        let slow = shoves.iter().find(|it| !it.is_yielding).map(|it| it.body);
        let was_slow = std::mem::replace(&mut state.pushed, slow);
        state.unyielding = slow.filter(|_| slow == was_slow);

        let own = if ground.is_some() {
            state.velocity
        } else {
            drift
        };
        state.velocity = (own + motion.later).clamp_length_max(FASTEST);
        state.skid = (state.skid + self.level(motion.later))
            .clamp_length_max(self.level(state.velocity).length());
        let bearing = ground.map(|it| {
            self.bear(
                it,
                last.filter(|_| at.ground.is_some()),
                state.bearing,
                gravity,
            )
        });
        state.bearing = bearing.map_or(state.bearing, |(bearing, _)| bearing);
        let is_restless = bearing.is_some_and(|(_, is_changing)| is_changing) || position != start;
        state.ground = ground.map(|ground| CharacterGround {
            point: ground.point + ride.shift,
            ..ground
        });

        let struck = blows
            .iter()
            .filter(|it| it.impulse != Vec3::ZERO)
            .map(|it| it.contact);
        let contacts = near.into_iter().chain(met).chain(ride.met).chain(struck);
        let touches =
            self.list_touches(ground.map(|it| (it, state.bearing.force)), contacts, &blows);
        state.set_hits(self.hits(&touches));
        blows.extend(departure.and_then(|ground| self.kick_off(ground, orders.jump)));
        Stride {
            start,
            shift: position - start + ride.shift,
            angular_velocity: self.turn(state.ground),
            shoves,
            blows,
            touches,
            disturbed: ground
                .map(|it| it.body)
                .filter(|&it| is_restless && self.is_dynamic(it)),
        }
    }

    /// Stays where it is: inside something, or over a level that has yet to load.
    fn wait(&self, start: Vec3, state: &mut CharacterState) -> Stride {
        (state.ground, state.velocity, state.skid) = (None, Vec3::ZERO, Vec3::ZERO);
        state.set_hits(std::iter::empty());
        Stride {
            start,
            angular_velocity: self.turn(None),
            ..default()
        }
    }

    /// Whether it is about to begin a fall through scenery that is loading. A jump goes on.
    fn lacks_level(&self, position: Vec3, state: &CharacterState) -> bool {
        let BodyState {
            gravity, time_step, ..
        } = *self.trajectory;
        let is_at_rest = self.level(state.velocity) == Vec3::ZERO
            && state.bearing.speed <= 0.0
            && state.velocity.length() <= gravity.length() * time_step;
        is_at_rest && self.space.bodies().lacks_ground(self.trajectory, position)
    }

    /// Adds the impulses to its velocity, and gives its acceleration.
    fn take_loads(&self, state: &mut CharacterState) -> Vec3 {
        let trajectory = self.trajectory;
        let (force, impulse) = self.space.bodies().kinematic_loads(trajectory);
        let (pull, kick) = (force / self.mass, impulse / self.mass);
        state.velocity += kick;
        state.skid += self.level(kick);
        self.up * trajectory.gravity.dot(self.up)
            + pull.clamp_length_max(FASTEST / trajectory.time_step)
    }

    /// The ground of the last step may have been moved or removed since, and so may the character.
    fn regain(&self, position: Vec3, last: CharacterGround, heading: Vec3) -> Option<Stance> {
        // The solver lets dynamic ground rise into it.
        let lift = self.is_dynamic(last.body).then(|| {
            let touches = self.touches(position);
            let ground = touches.iter().filter(|it| it.body == last.body);
            let planes = ground.map(|it| self.plane(it, Vec3::ZERO)).collect();
            let aim = |planes: &[Plane]| self.aim(Vec3::ZERO, planes);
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

    /// Leaves the ground for a jump, or if it is thrown or pulled upward. Otherwise friction slows a skid.
    fn set_out(
        &self,
        start: Vec3,
        stance: Option<Stance>,
        walk: Vec3,
        jump: f32,
        acceleration: Vec3,
        state: &mut CharacterState,
    ) -> (Arrival, CharacterMotion) {
        let (time, gravity) = (self.trajectory.time_step, -acceleration.dot(self.up));
        state.velocity += self.up * jump;
        let stays = stance
            .filter(|_| state.velocity.dot(self.up) * time <= self.tolerance() && gravity >= 0.0);
        let foothold = stays.map(|Stance { position, ground }| {
            let (friction, _) = self.grip_of(position, ground);
            let skid = self.level(state.velocity + acceleration * time);
            // By walking against a skid it can end that on ice too.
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
            self.carriage(it.position, it.ground) / time
        });
        (
            at,
            CharacterMotion {
                walk,
                carried,
                velocity: state.velocity,
                foothold,
                later: Vec3::ZERO,
            },
        )
    }

    /// Turns with the ground, unless the game is turning it.
    fn turn(&self, ground: Option<CharacterGround>) -> Vec3 {
        let trajectory = self.trajectory;
        if trajectory.has_target_rotation {
            return trajectory.angular_velocity;
        }
        let ground = ground.and_then(|ground| self.moving(ground.body));
        ground.map_or(Vec3::ZERO, |it| self.up * it.angular_velocity.dot(self.up))
    }
}
