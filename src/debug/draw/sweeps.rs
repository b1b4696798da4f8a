//! The two sweeps: the broad phase's along an axis, and CCD's through a step.

use bevy::prelude::*;

use super::palette;
use super::pen::Pen;
use super::subject::{Pens, Subject};
use crate::math::Aabb;

/// How many rows the boxes' intervals are stacked in, so that overlapping ones can be told apart.
const ROWS: u32 = 8;

pub fn draw(subject: &Subject, pens: &mut Pens) {
    let simulation = subject.simulation;
    if let Some(axis) = simulation
        .sweep_axis()
        .filter(|_| subject.settings.sweep_axis)
    {
        sweep_axis(subject, axis, pens.overlay.color(palette::SWEEP_AXIS));
    }
    if subject.settings.sweeps {
        let pen = pens.overlay.color(palette::SWEEP);
        for id in subject.nearest_bodies(simulation.swept_bodies().into_iter()) {
            pen.path(
                simulation
                    .flight_path(id)
                    .into_iter()
                    .map(|it| subject.point(it)),
            );
            subject.outline_at(id, simulation.state.body(id).previous, palette::SWEEP, pen);
        }
    }
}

/// Draws an arrow through the middle of the awake boxes, and beside it each box's interval on the axis.
fn sweep_axis(subject: &Subject, axis: usize, pen: &mut Pen) {
    let simulation = subject.simulation;
    let awake = subject
        .movable_bodies()
        .filter(|&id| !simulation.state.is_asleep(id));
    let parts: Vec<_> = awake.flat_map(|id| simulation.parts_of(id)).collect();
    let boxes = parts.iter().filter_map(|&id| subject.bounds_of(id));
    let Some(all) = boxes.reduce(|a: Aabb, b| a.union(&b)) else {
        return;
    };
    let (along, aside) = (Vec3::AXES[axis], if axis == 1 { Vec3::X } else { Vec3::Y });
    let at = |coordinate: f32| all.center() + along * (coordinate - all.center()[axis]);
    let gap = subject.pixels(4.0, all.center());
    pen.arrow(at(all.min[axis]), along * (all.size()[axis] + 10.0 * gap));
    for id in subject.nearest_parts(parts.into_iter()) {
        if let Some(bounds) = subject.bounds_of(id) {
            let row = aside * gap * (2 + id.0 % ROWS) as f32;
            pen.line(at(bounds.min[axis]) + row, at(bounds.max[axis]) + row);
        }
    }
}
