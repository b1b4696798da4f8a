//! A step's way, pace by pace, on the ground and in the air.

use bevy::prelude::*;

use super::blows::Blow;
use super::footing::{Approach, Stance};
use super::surroundings::Surroundings;
use super::walk::Arrival;
use super::{CharacterGround, CharacterState};
use crate::ShapeContact;
use crate::slide::{Plane, nearest};

/// A pace is at most this many radii long, so that it cannot skip a stair.
const LONGEST_PACE: f32 = 0.5;
/// Bounds the cost at any speed. Beyond it the paces grow longer.
const MOST_PACES: f32 = 32.0;

/// What holds throughout one step's paces.
pub struct Course<'a> {
    pub walk: Vec3,
    /// From gravity, forces and fields.
    pub acceleration: Vec3,
    /// The velocity of what it flies along with, or else of the ground that it set out from.
    pub frame: Vec3,
    /// Whether its own velocity is counted against that ground.
    pub is_carried: bool,
    pub skids: bool,
    pub blows: &'a [Blow],
}

impl Course<'_> {
    /// The part of its own velocity that it rides rather than flies.
    fn flight_frame(&self) -> Vec3 {
        if self.is_carried {
            Vec3::ZERO
        } else {
            self.frame
        }
    }
}

impl Surroundings<'_, '_, '_> {
    /// What stops it on the way is added to `met`.
    pub fn travel(
        &self,
        mut at: Arrival,
        course: &Course,
        state: &mut CharacterState,
        met: &mut Vec<ShapeContact>,
    ) -> Arrival {
        let step = self.trajectory.time_step;
        let length = (course.walk + state.velocity - course.flight_frame()).length() * step;
        let paces = (length / (LONGEST_PACE * self.controller.radius))
            .ceil()
            .clamp(1.0, MOST_PACES);
        let time = step / paces;
        for _ in 0..paces as u32 {
            let (position, known) = (at.position, met.len());
            let wish = (course.walk + state.velocity) * time;
            at = match at.ground {
                Some(_) if wish == Vec3::ZERO => break,
                Some(ground) => {
                    let arrival =
                        self.pace(Stance { position, ground }, wish, state.unyielding, met);
                    let walls = met[known..].iter().filter(|it| self.is_steep(it.normal));
                    state.velocity = self.level(self.stopped(state.velocity, walls, course, true));
                    state.skid = state.velocity;
                    arrival
                }
                None => self.fly(position, course, state, time, met),
            };
        }
        at
    }

    fn fly(
        &self,
        from: Vec3,
        course: &Course,
        state: &mut CharacterState,
        time: f32,
        met: &mut Vec<ShapeContact>,
    ) -> Arrival {
        let (gain, walk) = (
            course.acceleration * time,
            course.walk - course.flight_frame(),
        );
        let slide = self.slide(from, (walk + state.velocity + 0.5 * gain) * time);
        let position = from + slide.shift;
        state.velocity += gain;
        state.skid += self.level(gain);

        let approach = Approach {
            floor: self.soles(position),
            heading: self.level(walk + state.velocity) * time,
        };
        let is_falling_on = |ground: &CharacterGround| {
            (state.velocity - self.velocity_of(ground.body, ground.point)).dot(self.up) <= 0.0
        };
        let ground = self.footing(position, approach).filter(is_falling_on);
        state.velocity = ground.map_or_else(
            || self.stopped(state.velocity, slide.met.iter(), course, false),
            |_| state.skid,
        );
        met.extend(slide.met);
        Arrival { position, ground }
    }

    /// A surface takes away speed toward it, but adds none. On the ground, a slope stops it as a wall does.
    fn stopped<'c>(
        &self,
        velocity: Vec3,
        met: impl Iterator<Item = &'c ShapeContact>,
        course: &Course,
        is_grounded: bool,
    ) -> Vec3 {
        let frame = course.frame - course.flight_frame();
        let stop = |contact: &ShapeContact| {
            let blow = course
                .blows
                .iter()
                .find(|it| it.contact.body == contact.body);
            let speed = blow.map_or_else(
                || {
                    contact
                        .normal
                        .dot(self.velocity_of(contact.body, contact.point))
                },
                |it| it.speed,
            );
            Plane {
                normal: if is_grounded {
                    self.level(contact.normal).normalize_or_zero()
                } else {
                    contact.normal
                },
                least: (speed - contact.normal.dot(frame)).min(0.0),
            }
        };
        // A skid into another character has been shared with it already.
        let met = met.filter(|it| !(course.skids && self.peers.by_body.contains_key(&it.body)));
        nearest(velocity, &Vec::from_iter(met.map(stop)), 1e-6)
    }
}
