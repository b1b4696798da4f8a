//! Moving along the ground: over slopes, up stairs by sweeping up, forward and down, and down them by
//! snapping to the ground.

use bevy::prelude::*;

use super::CharacterGround;
use super::context::CharacterContext;
use super::ground::{Approach, Stance};
use crate::ShapeContact;

/// Where a substep ends.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub position: Vec3,
    pub ground: Option<CharacterGround>,
}

impl From<Stance> for Arrival {
    fn from(Stance { position, ground }: Stance) -> Self {
        let ground = Some(ground);
        Self { position, ground }
    }
}

impl CharacterContext<'_, '_, '_> {
    /// Takes one horizontal substep, which must be short enough to meet at most one stair. The only dynamic obstacle
    /// that it steps onto is the `unyielding` one. The contacts that stop it are added to `met`.
    pub fn substep(
        &self,
        from: Stance,
        wish: Vec3,
        unyielding: Option<Entity>,
        hits: &mut Vec<ShapeContact>,
    ) -> Arrival {
        let approach = Approach {
            floor: from.ground.point,
            heading: wish,
        };
        let slide = self.slide(from.position, wish);
        let progress = |shift: Vec3| shift.dot(wish.normalize_or_zero());
        let is_hindered = progress(slide.shift) < progress(wish) - self.tolerance();
        let may_mount =
            |body| body == from.ground.body || Some(body) == unyielding || !self.is_dynamic(body);
        let to_beat = progress(slide.shift) + self.tolerance();
        let is_better = |step: &Stance| {
            progress(step.position - from.position) > to_beat && may_mount(step.ground.body)
        };
        // Trying half the height lets it climb a low step under a low ceiling.
        let step_up = |share| {
            self.step_up(from.position, share, approach)
                .filter(is_better)
        };
        if is_hindered && let Some(step) = [1.0, 0.5].into_iter().find_map(step_up) {
            return step.into();
        }
        let position = from.position + slide.shift;
        hits.extend(slide.hits);
        let airborne = Arrival {
            position,
            ground: None,
        };
        self.snap(from, position, approach)
            .map_or(airborne, Arrival::from)
    }

    /// Sweeps up by a fraction of the step height, then forward, then down again.
    fn step_up(&self, from: Vec3, share: f32, approach: Approach) -> Option<Stance> {
        // On an edge, the bottom of the capsule hangs below the floor.
        let sunk = (approach.floor - self.soles(from)).dot(self.up).max(0.0);
        let height = sunk + share * self.controller.step_height;
        let ceiling = self.sweep(from, self.up * height, &self.filter);
        let height = ceiling.map_or(height, |(room, _)| (room - self.slack).max(0.0));
        let raised = from + self.up * height;
        let shift = self.slide(raised, approach.heading).shift;
        let landing = self.descend(raised + shift, height + self.skin, approach)?;
        self.is_within_a_step(landing.ground.point, approach.floor)
            .then_some(landing)
    }

    /// Finds the ground again, unless it has dropped away from the surface that the substep began on.
    fn snap(&self, from: Stance, position: Vec3, approach: Approach) -> Option<Stance> {
        let slope = self.rise_over(approach.heading.length());
        let depth = self.controller.snap_distance + self.skin;
        let landing = self.descend(position, depth + slope, approach)?;
        let drop = |normal: Vec3| {
            normal.dot(from.ground.point - landing.ground.point) / normal.dot(self.up)
        };
        let drop = drop(from.ground.normal).min(drop(landing.ground.normal));
        (drop <= depth).then_some(landing)
    }
}
