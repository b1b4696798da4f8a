//! Pushing dynamic bodies.
//!
//! As a kinematic body the capsule could push any mass through any wall. So it stops short of them as
//! of all else, and hands them an impulse that its strength limits.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::blows::Blow;
use super::surroundings::Surroundings;
use crate::{ShapeContact, StepCommands};

/// A body that moves at less than this share of the speed at which it is pushed does not yield.
const YIELDING: f32 = 0.25;

pub struct Shove {
    pub body: Entity,
    point: Vec3,
    /// Level and unit.
    direction: Vec3,
    /// What the point is to reach along `direction`.
    speed: f32,
    greatest_impulse: f32,
    pub is_yielding: bool,
}

impl Surroundings<'_, '_, '_> {
    /// One for each body that the capsule walks into. `drift` is the velocity that it has besides.
    pub fn shoves(
        &self,
        position: Vec3,
        touches: &[ShapeContact],
        walk: Vec3,
        drift: Vec3,
        ground: Option<Entity>,
    ) -> Vec<Shove> {
        let mut shoves: Vec<Shove> = Vec::new();
        if walk == Vec3::ZERO {
            return shoves;
        }
        for touch in touches
            .iter()
            .filter(|it| it.distance <= self.skin + self.slack)
        {
            let is_new =
                Some(touch.body) != ground && shoves.iter().all(|it| it.body != touch.body);
            let is_loose = is_new && self.is_steep(touch.normal) && self.is_dynamic(touch.body);
            let direction = -self.level(touch.normal).normalize_or_zero();
            let Some(trajectory) = self.space.bodies().get(touch.body).filter(|_| is_loose) else {
                continue;
            };
            // Level with the centre of mass, if that is in reach, a crate slides and does not tip.
            let height = |point: Vec3| (point - position).dot(self.up);
            let reach = 0.5 * self.controller.height;
            let rise = height(trajectory.center_of_mass).clamp(-reach, reach) - height(touch.point);
            let point = touch.point + self.up * rise;
            let (pace, gained) = (walk.dot(direction), trajectory.velocity_at(point) - drift);
            shoves.extend((pace > 0.0).then(|| Shove {
                body: touch.body,
                point,
                direction,
                speed: pace + drift.dot(direction),
                greatest_impulse: self.controller.push_force * trajectory.time_step,
                is_yielding: gained.dot(direction) > YIELDING * pace,
            }));
        }
        shoves
    }
}

/// Each allows for those before it, so that two characters push a crate no faster than one walks.
pub fn deliver<'a>(
    physics: &mut StepCommands,
    blows: impl Iterator<Item = &'a Blow>,
    shoves: impl Iterator<Item = &'a Shove>,
) {
    let mut struck = EntityHashMap::new();
    for Blow {
        contact, impulse, ..
    } in blows.filter(|it| it.impulse != Vec3::ZERO)
    {
        if let Some(trajectory) = struck
            .entry(contact.body)
            .or_insert_with(|| physics.bodies().get(contact.body))
        {
            physics.apply_impulse(trajectory, *impulse, contact.point);
        }
    }
    for shove in shoves {
        let trajectory = struck
            .entry(shove.body)
            .or_insert_with(|| physics.bodies().get(shove.body));
        let Some(trajectory) = trajectory else {
            continue;
        };
        let lack = shove.speed - trajectory.velocity_at(shove.point).dot(shove.direction);
        let give = trajectory.inverse_mass_at(shove.point, shove.direction);
        if lack > 0.0 && give > 0.0 {
            let impulse = (lack / give).min(shove.greatest_impulse);
            physics.apply_impulse(trajectory, shove.direction * impulse, shove.point);
        }
    }
}
