//! Outlines, bounds, centres of mass and velocities.

use bevy::prelude::*;

use super::outline::outline;
use super::palette;
use super::pen::{Pen, axes_of};
use super::subject::{Pens, Subject};
use crate::simulation::{BodyId, BodyKind};

const SECONDS_OF_TRAVEL: f32 = 0.2;
const METRES_PER_RADIAN_A_SECOND: f32 = 0.1;

pub fn draw(subject: &Subject, pens: &mut Pens) {
    let settings = subject.settings;
    outlines(subject, &mut pens.scene);
    selection(subject, pens);
    if settings.bounds {
        let parts = subject
            .nearest_parts(subject.simulation.parts())
            .into_iter();
        let pen = pens.scene.color(palette::BOUNDS);
        parts
            .filter_map(|id| subject.bounds_of(id))
            .for_each(|bounds| pen.aabb(bounds));
    }
    if settings.centers_of_mass || settings.velocities {
        for id in subject.nearest_bodies(subject.movable_bodies()) {
            motion(subject, id, &mut pens.overlay);
        }
    }
}

fn outlines(subject: &Subject, pen: &mut Pen) {
    let (simulation, settings) = (subject.simulation, subject.settings);
    if !(settings.colliders || settings.sleep || settings.islands) && subject.physics.is_live() {
        return;
    }
    let islands = if settings.islands {
        simulation.islands()
    } else {
        Vec::new()
    };
    let color = |body| outline_color(subject, &islands, body);
    let bodies = simulation.bodies().filter(|&id| color(id).is_some());
    let parts = subject.nearest_parts(bodies.flat_map(|id| simulation.parts_of(id)));
    let colored = parts.into_iter().filter_map(|id| {
        let part = simulation.part(id);
        let color = if part.filter.is_sensor {
            palette::SENSOR.into()
        } else {
            color(part.body)?
        };
        Some((part, color))
    });
    outline(colored, subject.origin, subject.lens, pen);
}

fn outline_color(subject: &Subject, islands: &[(BodyId, BodyId)], id: BodyId) -> Option<Color> {
    let (state, settings) = (&subject.simulation.state, subject.settings);
    if subject.selected == Some(id) {
        return None;
    }
    if settings.sleep && state.is_asleep(id) {
        return Some(palette::ASLEEP.into());
    }
    if let Ok(index) = islands.binary_search_by_key(&id, |&(body, _)| body) {
        let hue = Hsla::sequential_dispersed(islands[index].1.0).hue;
        return Some(Color::hsl(hue, 1.0, 0.42));
    }
    // A body that has been despawned since this frame has no mesh to show it.
    let is_wanted = settings.colliders || subject.physics.body_entity(id).is_none();
    let color = match state.body(id).def.kind {
        BodyKind::Dynamic => palette::DYNAMIC,
        BodyKind::Kinematic => palette::KINEMATIC,
        BodyKind::Static => palette::STATIC,
    };
    is_wanted.then_some(color.into())
}

/// The selected bodies are drawn on top of the scene, or one inside a pile could not be found.
fn selection(subject: &Subject, pens: &mut Pens) {
    let (physics, selection) = (subject.physics, subject.selection);
    let mut wireframes = subject.settings.wireframes(selection, physics);
    wireframes.retain(|&id| Some(id) != subject.selected);
    let other = selection.other.and_then(|body| physics.body_id(body));
    outline_bodies(subject, wireframes, palette::WIREFRAME, &mut pens.scene);
    outline_bodies(
        subject,
        subject.selected,
        palette::SELECTED,
        &mut pens.overlay,
    );
    let pieces = subject
        .selected
        .into_iter()
        .flat_map(|id| subject.simulation.pieces_of(id));
    let pieces = pieces.map(|id| (subject.simulation.part(id), palette::WIREFRAME.into()));
    outline(pieces, subject.origin, subject.lens, &mut pens.scene);
    outline_bodies(subject, other, palette::HIGHLIGHT, &mut pens.overlay);
}

fn outline_bodies(
    subject: &Subject,
    bodies: impl IntoIterator<Item = BodyId>,
    color: Srgba,
    pen: &mut Pen,
) {
    let simulation = subject.simulation;
    let parts = subject.nearest_parts(bodies.into_iter().flat_map(|id| simulation.parts_of(id)));
    let colored = parts
        .into_iter()
        .map(|id| (simulation.part(id), color.into()));
    outline(colored, subject.origin, subject.lens, pen);
}

fn motion(subject: &Subject, id: BodyId, pen: &mut Pen) {
    let body = subject.simulation.state.body(id);
    let frame = subject.pose(body.frame);
    let center = frame.position;
    if subject.settings.centers_of_mass {
        let length = subject.pixels(8.0, center);
        for (axis, color) in axes_of(frame).into_iter().zip(palette::AXES) {
            pen.color(color)
                .line(center - axis * length, center + axis * length);
        }
    }
    if subject.settings.velocities {
        pen.color(palette::LINEAR_VELOCITY)
            .arrow(center, body.linear_velocity * SECONDS_OF_TRAVEL);
        pen.color(palette::ANGULAR_VELOCITY)
            .arrow(center, body.angular_velocity * METRES_PER_RADIAN_A_SECOND);
    }
}
