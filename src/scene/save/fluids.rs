//! Writes the fluid that fills a collider.

use std::f64::consts::TAU;

use bevy::prelude::*;

use super::source::Source;
use super::text::{Fields, Ron, rounded};
use crate::simulation::ColliderDef;
use crate::{Collider, Fluid, FluidClock, Wave};

impl Source<'_> {
    /// The collider's own fluid, or else that of a body with no collider of its own. An invalid one is left out.
    pub(super) fn fluid(&self, collider: &ColliderDef) -> Option<Ron> {
        let body = self.physics.body_entity(collider.body);
        let body = body.filter(|&it| self.world.get::<Collider>(it).is_none());
        let mut holders = Entity::try_from_bits(collider.tag).into_iter().chain(body);
        let (fluid, clock) = holders.find_map(|it| {
            let fluid = self.world.get::<Fluid>(it)?;
            Some((fluid, self.world.get::<FluidClock>(it)?))
        })?;
        fluid.check().ok()?;

        // The time goes into the phases, where it stays precise however long the world has run.
        let gravity = f64::from(self.physics.gravity().length());
        let wave = |wave: &Wave| {
            let frequency = (gravity * TAU / f64::from(wave.wavelength)).sqrt();
            let phase = (f64::from(wave.phase) - frequency * clock.seconds(self.physics)) % TAU;
            Fields::default()
                .add("amplitude", wave.amplitude)
                .add("wavelength", wave.wavelength)
                .add("direction", wave.direction)
                .unless("phase_degrees", rounded(phase.to_degrees() as f32), 0.0)
                .end()
        };
        let (waves, usual) = (
            Vec::from_iter(fluid.waves.iter().map(wave)),
            Fluid::default(),
        );
        let mut fields = Fields::default();
        fields
            .add("density", fluid.density)
            .unless("drag", fluid.drag, usual.drag)
            .unless(
                "surface_damping",
                fluid.surface_damping,
                usual.surface_damping,
            )
            .unless("viscosity", fluid.viscosity, usual.viscosity)
            .unless("current", fluid.current, usual.current)
            .optional("waves", (!waves.is_empty()).then_some(waves));
        Some(fields.end())
    }
}
