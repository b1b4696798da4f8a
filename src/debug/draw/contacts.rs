//! Contact points, their normals, and the faces that they came from.

use bevy::prelude::*;

use super::palette;
use super::pen::{Pen, edges};
use super::subject::{Pens, Subject};
use crate::debug::selection::Contact;
use crate::math::DVec3;
use crate::simulation::inspect::{ManifoldKey, ManifoldView};

/// The side of a point's cube and the length of its normal, for unselected and selected contacts.
const CUBE_PIXELS: [f32; 2] = [3.0, 7.0];
const NORMAL_PIXELS: [f32; 2] = [16.0, 38.0];
/// Lines this close together look like a solid fill.
const FILL_PIXELS: f32 = 1.5;
const HATCH_PIXELS: f32 = 14.0;
/// Brings a face's edges in front of the outline that they lie on.
const LIFT_PIXELS: f32 = 0.1;
/// The maximum number of hatch lines on each side of a manifold's centre.
const MOST_HATCH_LINES: f32 = 10.0;

/// The points as they were last drawn, so that a click picks what was seen. Each has its position, and whether it
/// shows through the scene.
#[derive(Resource, Default)]
pub struct DrawnPoints(pub(in crate::debug) Vec<(Contact, DVec3, bool)>);

pub fn draw(subject: &Subject, pens: &mut Pens, drawn: &mut DrawnPoints) {
    let (simulation, settings) = (subject.simulation, subject.settings);
    for key in chosen(subject) {
        let Some(manifold) = simulation.manifold(key) else {
            continue;
        };
        let in_focus = is_in_focus(subject, key);
        let pen = if in_focus {
            &mut pens.overlay
        } else {
            &mut pens.scene
        };
        if settings.all_faces || (settings.faces && in_focus) {
            faces(subject, &manifold, in_focus, pen);
        }
        points(subject, &manifold, in_focus, pen);
        let points = manifold.points.iter().filter(|_| settings.points);
        for (index, point) in points.enumerate() {
            let contact = Contact {
                manifold: key,
                point: Some(index),
            };
            drawn.0.push((contact, point.position, in_focus));
        }
    }
    highlight(subject, &mut pens.overlay);
}

fn is_in_focus(subject: &Subject, key: ManifoldKey) -> bool {
    let selection = subject.selection;
    selection.isolated == Some(key)
        || selection.contact.is_some_and(|it| it.manifold == key)
        || subject.selected.is_some_and(|id| key.bodies.contains(&id))
}

fn chosen(subject: &Subject) -> Vec<ManifoldKey> {
    let (simulation, selection) = (subject.simulation, subject.selection);
    if let Some(key) = selection.isolated {
        return vec![key];
    }
    let place = |key: &ManifoldKey| {
        let moves = |id| simulation.state.body(id).is_dynamic();
        (
            subject.center_of(key.bodies[usize::from(!moves(key.bodies[0]))]),
            0.0,
        )
    };
    let own = subject
        .selected
        .into_iter()
        .flat_map(|id| simulation.manifolds_of(id));
    let mut keys = subject.nearest(own, place);
    keys.extend(
        selection
            .contact
            .map(|it| it.manifold)
            .filter(|key| !keys.contains(key)),
    );
    if subject.settings.all_contacts {
        let others = simulation
            .manifolds()
            .filter(|&key| !is_in_focus(subject, key));
        keys.extend(subject.nearest(others, place));
    }
    keys
}

/// Draws a manifold's points and normals at a fixed size on screen. Unless selected, they never outgrow their shape.
fn points(subject: &Subject, manifold: &ManifoldView, in_focus: bool, pen: &mut Pen) {
    let most = if in_focus {
        f32::INFINITY
    } else {
        0.5 * manifold.size
    };
    let [cube, arrow] = [CUBE_PIXELS, NORMAL_PIXELS].map(|sizes| sizes[usize::from(in_focus)]);
    let (_, normal) = subject.simulation.push_of(manifold);
    for point in manifold.points.iter().map(|it| subject.point(it.position)) {
        let pixel = subject.pixels(1.0, point);
        if subject.settings.points {
            let side = (cube * pixel).min(0.3 * most);
            pen.color(palette::POINT).cube(point, side);
            pen.color(palette::POINT_FILL)
                .fill_cube(point, side, FILL_PIXELS * pixel);
        }
        if subject.settings.normals {
            pen.color(palette::NORMAL)
                .arrow(point, normal * (arrow * pixel).min(most));
        }
    }
}

fn highlight(subject: &Subject, pen: &mut Pen) {
    let Some(contact) = subject.selection.contact else {
        return;
    };
    let manifold = subject.simulation.manifold(contact.manifold);
    for (index, point) in manifold.iter().flat_map(|it| &it.points).enumerate() {
        if contact.point.is_none_or(|chosen| chosen == index) {
            let point = subject.point(point.position);
            let side = subject.pixels(2.5 * CUBE_PIXELS[1], point);
            pen.color(palette::HIGHLIGHT).cube(point, side);
        }
    }
}

fn faces(subject: &Subject, manifold: &ManifoldView, hatched: bool, pen: &mut Pen) {
    let positions = manifold.points.iter().map(|it| subject.point(it.position));
    let middle = positions.sum::<Vec3>() / manifold.points.len() as f32;
    let toward_camera = subject
        .lens
        .map_or(Vec3::ZERO, |lens| *lens.transform.back());
    let lift = toward_camera * subject.pixels(LIFT_PIXELS, middle);
    for (side, corners) in subject
        .simulation
        .contact_faces(manifold.key)
        .iter()
        .enumerate()
    {
        let corners = &Vec::from_iter(corners.iter().map(|&it| subject.point(it)));
        let lifted = Vec::from_iter(corners.iter().map(|corner| corner + lift));
        pen.color(palette::FACE).polygon(&lifted);
        if hatched {
            let radius = 1.2 * manifold.size;
            let gap = subject
                .pixels(HATCH_PIXELS, middle)
                .max(radius / MOST_HATCH_LINES);
            hatch(
                corners,
                (middle, radius),
                gap,
                side == 0,
                pen.color(palette::FACE_FILL),
            );
        }
    }
}

/// Hatches a convex face within `radius` of a point, since hatching a whole floor would hide everything else. The
/// lines on a contact's two faces slant in opposite directions, so they cross where the faces meet.
fn hatch(corners: &[Vec3], (near, radius): (Vec3, f32), gap: f32, leans_left: bool, pen: &mut Pen) {
    let &[first, second, third, ..] = corners else {
        return;
    };
    let normal = (second - first).cross(third - second).normalize_or_zero();
    let center = near - normal * normal.dot(near - first);
    let edge = (second - first).normalize_or_zero();
    let along =
        (edge + normal.cross(edge) * if leans_left { 1.0 } else { -1.0 }).normalize_or_zero();
    let lines = (radius / gap).ceil() as i32;
    for line in 1 - lines..lines {
        let offset = gap * line as f32;
        let origin = center + normal.cross(along) * offset;
        let half_chord = (radius * radius - offset * offset).sqrt();
        let (mut start, mut end) = (-half_chord, half_chord);
        for (from, to) in edges(corners) {
            let inward = normal.cross(to - from);
            let (inside, rate) = (inward.dot(origin - from), inward.dot(along));
            if rate >= 0.0 {
                start = start.max(-inside / rate.abs());
            } else {
                end = end.min(-inside / rate);
            }
        }
        if start < end {
            pen.line(origin + along * start, origin + along * end);
        }
    }
}
