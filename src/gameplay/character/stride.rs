//! All that one character does in one step.

use bevy::prelude::*;

use super::footing::{Approach, Stance};
use super::planes::{Plane, nearest};
use super::push::Shove;
use super::surroundings::Surroundings;
use super::walk::Arrival;
use super::{CharacterGround, CharacterInput, CharacterState};
use crate::ShapeContact;
use crate::ecs::gate::FASTEST;
use crate::ecs::query::Trajectory;

/// A pace is at most this many radii long, so that it cannot skip a stair.
const LONGEST_PACE: f32 = 0.5;
/// Bounds the cost at any speed. Beyond it the paces grow longer.
const MOST_PACES: f32 = 32.0;

pub struct Stride {
    /// Where it sets out from, which is not where it was if the game has moved it or it had to escape.
    pub start: Vec3,
    pub shift: Vec3,
    pub angular_velocity: Vec3,
    pub shoves: Vec<Shove>,
}

impl Surroundings<'_, '_, '_> {
    pub fn stride(
        &self,
        trajectory: &Trajectory,
        orders: CharacterInput,
        state: &mut CharacterState,
    ) -> Stride {
        let Some(start) = self.escape(trajectory.intended_position) else {
            (state.ground, state.velocity) = (None, Vec3::ZERO);
            return Stride {
                start: trajectory.intended_position,
                shift: Vec3::ZERO,
                angular_velocity: self.turn(trajectory, None),
                shoves: Vec::new(),
            };
        };
        let (walk, time) = (self.level(orders.walk), trajectory.time_step);
        let stance = state
            .ground
            .and_then(|ground| self.regain(start, ground, walk * time));
        let departure = stance.map(|stance| stance.ground.body);
        let arrival = self.set_out(start, stance, orders.jump, state);
        let Arrival { position, ground } = self.travel(arrival, walk, trajectory, state);

        let bearer = ground.map(|ground| ground.body).or(departure);
        let mut carriage = bearer.map_or(Vec3::ZERO, |body| self.carriage(position, body));
        if let (None, Some(ground)) = (departure, ground) {
            // It has flown this step's way already, and need only stay on the surface.
            carriage = self.up * (carriage.dot(ground.normal) / ground.normal.dot(self.up));
        }
        let ride = self.ride(position, carriage, bearer.filter(|_| departure.is_some()));
        let drift = carriage / time + state.velocity;
        let shoves = self.shoves(position, walk, drift, bearer);

        state.velocity = if ground.is_some() {
            Vec3::ZERO
        } else {
            drift.clamp_length_max(FASTEST)
        };
        let slow = shoves.iter().find(|it| !it.is_yielding).map(|it| it.body);
        let was_slow = std::mem::replace(&mut state.pushed, slow);
        state.unyielding = slow.filter(|_| slow == was_slow);
        state.ground = ground.map(|ground| CharacterGround {
            point: ground.point + ride,
            ..ground
        });
        Stride {
            start,
            shift: position - start + ride,
            angular_velocity: self.turn(trajectory, state.ground),
            shoves,
        }
    }

    /// The ground of the last step may have been moved or removed since, and so may the character.
    fn regain(&self, position: Vec3, last: CharacterGround, heading: Vec3) -> Option<Stance> {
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

    /// Leaves the ground for a jump, or if the game has thrown it.
    fn set_out(
        &self,
        start: Vec3,
        stance: Option<Stance>,
        jump: f32,
        state: &mut CharacterState,
    ) -> Arrival {
        let Some(stance) = stance else {
            return Arrival {
                position: start,
                ground: None,
            };
        };
        state.velocity += self.up * jump;
        let stays = state.velocity.dot(self.up) <= 0.0;
        if stays {
            state.velocity = Vec3::ZERO;
        }
        Arrival {
            position: stance.position,
            ground: stays.then_some(stance.ground),
        }
    }

    fn travel(
        &self,
        mut at: Arrival,
        walk: Vec3,
        trajectory: &Trajectory,
        state: &mut CharacterState,
    ) -> Arrival {
        let length = (walk + state.velocity).length() * trajectory.time_step;
        let paces = (length / (LONGEST_PACE * self.controller.radius))
            .ceil()
            .clamp(1.0, MOST_PACES);
        let time = trajectory.time_step / paces;
        for _ in 0..paces as u32 {
            let position = at.position;
            at = match at.ground {
                Some(_) if walk == Vec3::ZERO => break,
                Some(ground) => {
                    self.pace(Stance { position, ground }, walk * time, state.unyielding)
                }
                None => self.fly(position, walk, &mut state.velocity, time, trajectory),
            };
        }
        at
    }

    fn fly(
        &self,
        from: Vec3,
        walk: Vec3,
        velocity: &mut Vec3,
        time: f32,
        trajectory: &Trajectory,
    ) -> Arrival {
        let gain = self.up * (trajectory.gravity.dot(self.up) * time);
        let slide = self.slide(from, (walk + *velocity + 0.5 * gain) * time);
        let position = from + slide.shift;
        *velocity += gain;

        let speed_of = |body, point| self.shift_of(body, point) / trajectory.time_step;
        let approach = Approach {
            floor: self.soles(position),
            heading: self.level(walk + *velocity) * time,
        };
        let is_falling_on = |ground: &CharacterGround| {
            (*velocity - speed_of(ground.body, ground.point)).dot(self.up) <= 0.0
        };
        let ground = self.footing(position, approach).filter(is_falling_on);
        let stop = |contact: &ShapeContact| Plane {
            normal: contact.normal,
            // A surface takes away speed toward it, but adds none.
            least: contact
                .normal
                .dot(speed_of(contact.body, contact.point))
                .min(0.0),
        };
        let stops: Vec<_> = slide.met.iter().map(stop).collect();
        *velocity = ground.map_or_else(|| nearest(*velocity, &stops, 1e-6), |_| Vec3::ZERO);
        Arrival { position, ground }
    }

    /// Turns with the ground, unless the game is turning it.
    fn turn(&self, trajectory: &Trajectory, ground: Option<CharacterGround>) -> Vec3 {
        if trajectory.is_turned {
            return trajectory.angular_velocity;
        }
        let ground = ground.and_then(|ground| self.moving(ground.body));
        ground.map_or(Vec3::ZERO, |it| self.up * it.angular_velocity.dot(self.up))
    }
}
