//! Moves a character through one step, in substeps that are too short to skip a stair.
//!
//! In the air it follows the exact parabola: `x += (v + a t / 2) t`, and then `v += a t`.

use bevy::prelude::*;

use super::context::CharacterContext;
use super::ground::{Approach, Stance};
use super::impacts::Impact;
use super::walk::Arrival;
use super::{CharacterGround, CharacterState};
use crate::ShapeContact;
use crate::slide::{Plane, nearest};

/// A substep is at most this many radii long, so that it cannot skip a stair.
const LONGEST_SUBSTEP: f32 = 0.5;
/// Bounds the cost at any speed. Beyond it the substeps grow longer.
const MOST_SUBSTEPS: f32 = 32.0;

/// The values that stay constant over one step's substeps.
pub struct Conditions<'a> {
    pub walk: Vec3,
    /// From gravity, forces and fields.
    pub acceleration: Vec3,
    /// The velocity of the body that it flies along with, or else of the ground that it started on.
    pub frame: Vec3,
    /// Whether its own velocity is relative to that ground.
    pub is_carried: bool,
    pub skids: bool,
    pub impacts: &'a [Impact],
}

impl Conditions<'_> {
    /// The part of its own velocity that comes from moving with a nearby body, and so is not swept.
    fn flight_frame(&self) -> Vec3 {
        if self.is_carried {
            Vec3::ZERO
        } else {
            self.frame
        }
    }
}

impl CharacterContext<'_, '_, '_> {
    /// Moves the character through the step. The contacts that stop it are added to `met`.
    pub fn travel(
        &self,
        mut at: Arrival,
        conditions: &Conditions,
        state: &mut CharacterState,
        hits: &mut Vec<ShapeContact>,
    ) -> Arrival {
        let step = self.body_state.time_step;
        let length = (conditions.walk + state.velocity - conditions.flight_frame()).length() * step;
        let substeps = (length / (LONGEST_SUBSTEP * self.controller.radius))
            .ceil()
            .clamp(1.0, MOST_SUBSTEPS);
        let time = step / substeps;
        for _ in 0..substeps as u32 {
            let (position, known) = (at.position, hits.len());
            let wish = (conditions.walk + state.velocity) * time;
            at = match at.ground {
                Some(_) if wish == Vec3::ZERO => break,
                Some(ground) => {
                    let arrival =
                        self.substep(Stance { position, ground }, wish, state.unyielding, hits);
                    let walls = hits[known..].iter().filter(|it| self.is_steep(it.normal));
                    state.velocity =
                        self.horizontal(self.stopped(state.velocity, walls, conditions, true));
                    state.skid = state.velocity;
                    arrival
                }
                None => self.fly(position, conditions, state, time, hits),
            };
        }
        at
    }

    fn fly(
        &self,
        from: Vec3,
        conditions: &Conditions,
        state: &mut CharacterState,
        time: f32,
        hits: &mut Vec<ShapeContact>,
    ) -> Arrival {
        let (gain, walk) = (
            conditions.acceleration * time,
            conditions.walk - conditions.flight_frame(),
        );
        let slide = self.slide(from, (walk + state.velocity + 0.5 * gain) * time);
        let position = from + slide.shift;
        state.velocity += gain;
        state.skid += self.horizontal(gain);

        let approach = Approach {
            floor: self.soles(position),
            heading: self.horizontal(walk + state.velocity) * time,
        };
        let is_falling_on = |ground: &CharacterGround| {
            (state.velocity - self.velocity_of(ground.body, ground.point)).dot(self.up) <= 0.0
        };
        let ground = self.find_ground(position, approach).filter(is_falling_on);
        state.velocity = ground.map_or_else(
            || self.stopped(state.velocity, slide.hits.iter(), conditions, false),
            |_| state.skid,
        );
        hits.extend(slide.hits);
        Arrival { position, ground }
    }

    /// Clips a velocity against the contacts. A surface removes speed toward it, but adds none. On the ground, a slope
    /// stops the character like a wall.
    fn stopped<'c>(
        &self,
        velocity: Vec3,
        hits: impl Iterator<Item = &'c ShapeContact>,
        conditions: &Conditions,
        is_grounded: bool,
    ) -> Vec3 {
        let frame = conditions.frame - conditions.flight_frame();
        let stop = |contact: &ShapeContact| {
            let impact = conditions
                .impacts
                .iter()
                .find(|it| it.contact.body == contact.body);
            let speed = impact.map_or_else(
                || {
                    contact
                        .normal
                        .dot(self.velocity_of(contact.body, contact.point))
                },
                |it| it.speed,
            );
            Plane {
                normal: if is_grounded {
                    self.horizontal(contact.normal).normalize_or_zero()
                } else {
                    contact.normal
                },
                min_motion: (speed - contact.normal.dot(frame)).min(0.0),
            }
        };
        // The momentum of a skid into another character has already been shared with it.
        let hits =
            hits.filter(|it| !(conditions.skids && self.peers.by_body.contains_key(&it.body)));
        nearest(velocity, &Vec::from_iter(hits.map(stop)), 1e-6)
    }
}
