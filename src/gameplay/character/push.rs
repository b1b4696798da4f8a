//! Pushing dynamic bodies.
//!
//! As a kinematic body, the capsule could push any mass through any wall. So it stops short of dynamic bodies, like
//! any other obstacle, and gives them the impulse of a velocity motor that is limited by its push force `F`. With `w`
//! the body's inverse effective mass and `h` the time step:
//!
//! ```text
//! λ = clamp((walking speed - the body's speed) / w, 0, F h)
//! ```

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::context::CharacterContext;
use super::impacts::Impact;
use crate::{BodyState, ShapeContact, StepCommands};

/// A body that moves at less than this fraction of the pushing speed counts as not yielding.
const YIELDING: f32 = 0.25;

pub struct BodyPush {
    pub body: Entity,
    point: Vec3,
    /// A horizontal unit vector.
    direction: Vec3,
    /// The target speed of the point along `direction`.
    speed: f32,
    greatest_impulse: f32,
    pub is_yielding: bool,
}

impl CharacterContext<'_, '_, '_> {
    /// One push for each body that the capsule walks into. `drift` is its velocity apart from walking.
    pub fn pushes(
        &self,
        position: Vec3,
        touches: &[ShapeContact],
        walk: Vec3,
        drift: Vec3,
        ground: Option<Entity>,
    ) -> Vec<BodyPush> {
        let mut pushes: Vec<BodyPush> = Vec::new();
        if walk == Vec3::ZERO {
            return pushes;
        }
        for touch in touches
            .iter()
            .filter(|it| it.distance <= self.skin + self.slack)
        {
            let is_new =
                Some(touch.body) != ground && pushes.iter().all(|it| it.body != touch.body);
            let is_loose = is_new && self.is_steep(touch.normal) && self.is_dynamic(touch.body);
            let direction = -self.horizontal(touch.normal).normalize_or_zero();
            let Some(body_state) = self.space.bodies().get(touch.body).filter(|_| is_loose) else {
                continue;
            };
            // Push at the height of the centre of mass, if that is in reach, so a crate slides instead of tipping.
            let height = |point: Vec3| (point - position).dot(self.up);
            let reach = 0.5 * self.controller.height;
            let rise = height(body_state.center_of_mass).clamp(-reach, reach) - height(touch.point);
            let point = touch.point + self.up * rise;
            let (pace, gained) = (walk.dot(direction), body_state.velocity_at(point) - drift);
            pushes.extend((pace > 0.0).then(|| BodyPush {
                body: touch.body,
                point,
                direction,
                speed: pace + drift.dot(direction),
                greatest_impulse: self.controller.push_force * body_state.time_step,
                is_yielding: gained.dot(direction) > YIELDING * pace,
            }));
        }
        pushes
    }
}

/// Applies the impacts and pushes. Each comes with its character's body, whose frame it is in. Each takes the earlier
/// ones into account, so two characters push a crate no faster than one walks.
pub fn deliver<'a>(
    physics: &mut StepCommands,
    impacts: impl Iterator<Item = (&'a BodyState, &'a Impact)>,
    pushes: impl Iterator<Item = (&'a BodyState, &'a BodyPush)>,
) {
    let mut struck = EntityHashMap::new();
    let mut strike = |by: &BodyState, body, point, impulse: &dyn Fn(&BodyState) -> Option<Vec3>| {
        let find = || physics.bodies_in(by.world).get(body);
        if let Some(body) = struck.entry(body).or_insert_with(find) {
            *body = body.around(by.base()).moving_at(by.frame_velocity());
            if let Some(impulse) = impulse(body) {
                _ = physics.apply_impulse(body, impulse, point);
            }
        }
    };
    for (by, it) in impacts.filter(|(_, it)| it.impulse != Vec3::ZERO) {
        strike(by, it.contact.body, it.contact.point, &|_| Some(it.impulse));
    }
    for (by, push) in pushes {
        strike(by, push.body, push.point, &|body| push.impulse_on(body));
    }
}

impl BodyPush {
    fn impulse_on(&self, body: &BodyState) -> Option<Vec3> {
        let lack = self.speed - body.velocity_at(self.point).dot(self.direction);
        let inverse_mass = body.inverse_mass_at(self.point, self.direction);
        (lack > 0.0 && inverse_mass > 0.0)
            .then(|| self.direction * (lack / inverse_mass).min(self.greatest_impulse))
    }
}
