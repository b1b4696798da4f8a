//! The surface of each fluid with its waves and flow, and the forces on the bodies in it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::palette;
use super::pen::Pen;
use super::subject::{Pens, Subject};
use crate::debug::surface_grid::SurfaceGrid;
use crate::{FluidSurface, Fluids, Immersion};

/// The cells along each side of a surface's grid, and how many of them lie between two lines.
const CELLS: usize = 64;
const CELLS_PER_LINE: usize = 4;
/// An arrow shows how far the fluid goes in this many seconds.
const FLOW_SECONDS: f32 = 0.5;
/// The length of an arrow as great as the weight.
const WEIGHT_PIXELS: f32 = 70.0;
const MARK_PIXELS: f32 = 7.0;

#[derive(SystemParam)]
pub struct Water<'w, 's> {
    fluids: Fluids<'w, 's>,
    immersions: Query<'w, 's, (Entity, &'static Immersion)>,
}

/// The forces on the selected body are drawn whatever the setting.
pub fn draw(subject: &Subject, water: &Water, pens: &mut Pens) {
    if subject.settings.fluids {
        let all = (water.fluids.entities()).flat_map(|it| water.fluids.surfaces(it));
        for surface in all.take(subject.settings.limit) {
            self::surface(subject, &surface, &mut pens.scene);
        }
    }
    let wet = water.immersions.iter().filter_map(|(entity, immersion)| {
        let id = subject.physics.body_id(entity)?;
        let is_wanted = subject.settings.fluids || subject.selected == Some(id);
        (is_wanted && immersion.is_wet() && immersion.is_current(subject.physics))
            .then_some((id, immersion))
    });
    for (id, immersion) in subject.nearest(wet, |it| (it.1.center_of_buoyancy, 0.0)) {
        let body = subject.simulation.state.body(id);
        let weight = subject.physics.gravity() * (body.def.gravity_scale * body.mass);
        let center = immersion.center_of_buoyancy;
        let forces = [
            (subject.center_of(id), weight, palette::WEIGHT),
            (center, immersion.buoyancy, palette::BUOYANCY),
            (center, immersion.drag, palette::DRAG),
        ];
        // The longest arrow is at most three times the weight's.
        let greatest = forces.iter().map(|it| it.1.length()).fold(0.0, f32::max);
        let unit = weight.length().max(greatest / 3.0);
        for (point, force, color) in forces {
            if force.length() > 0.02 * unit {
                let arrow = force / unit * subject.pixels(WEIGHT_PIXELS, center);
                pens.overlay.color(color).arrow(point, arrow);
            }
        }
        let side = subject.pixels(MARK_PIXELS, center);
        pens.overlay.color(palette::BUOYANCY).cube(center, side);
        (pens.overlay.color(palette::WEIGHT)).cube(subject.center_of(id), side);
    }
}

fn surface(subject: &Subject, surface: &FluidSurface, pen: &mut Pen) {
    let eye = subject.lens.map(|it| it.transform.translation());
    let grid = SurfaceGrid::new(surface, eye.unwrap_or_default(), CELLS);
    let side = grid.side;
    let place = |row: usize, column: usize| grid.samples[row * side + column].surface;
    let lines = (0..side).step_by(if side > CELLS { CELLS_PER_LINE } else { 1 });
    pen.color(palette::FLUID);
    for line in lines.clone() {
        pen.path((0..side).map(|other| place(line, other)));
        pen.path((0..side).map(|other| place(other, line)));
        for other in lines.clone() {
            let sample = grid.samples[line * side + other];
            if sample.velocity != Vec3::ZERO {
                pen.arrow(sample.surface, sample.velocity * FLOW_SECONDS);
            }
        }
    }
}
