//! Checks the fluid that fills a file's body.

use super::fault::{Checked, Fault, each};
use super::format;
use crate::{Collider, Fluid, PhysicsProblem, Wave};

pub fn check(entry: &format::Fluid) -> Checked<Fluid> {
    let usual = Fluid::default();
    let fluid = Fluid {
        density: entry.density.unwrap_or(usual.density),
        drag: entry.drag.unwrap_or(usual.drag),
        surface_damping: entry.surface_damping.unwrap_or(usual.surface_damping),
        viscosity: entry.viscosity.unwrap_or(usual.viscosity),
        current: entry.current.unwrap_or(usual.current),
        waves: each("waves", entry.waves.as_deref().unwrap_or_default(), wave)?,
    };
    (fluid.check()).map_err(|(field, problem)| Fault::of(field, problem))?;
    Ok(fluid)
}

/// Checks a shape that the entry's fluid would fill.
pub fn check_shape(entry: &format::Body, shape: &Collider) -> Checked<()> {
    match entry.fluid.is_some() && shape.is_flat() {
        true => Err(Fault::of("fluid", PhysicsProblem::FlatFluid)),
        false => Ok(()),
    }
}

fn wave(entry: &format::Wave) -> Checked<Wave> {
    let wave = Wave {
        phase: entry.phase_degrees.unwrap_or(0.0).to_radians(),
        ..Wave::new(entry.amplitude, entry.wavelength, entry.direction)
    };
    wave.check().map_err(|(field, problem)| match field {
        "phase" => Fault::of("phase_degrees", problem),
        _ => Fault::of(field, problem),
    })?;
    Ok(wave)
}
