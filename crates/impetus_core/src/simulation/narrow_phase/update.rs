//! Renews one pair's contact manifold, and carries its forces over for warm starting.
//!
//! New points are matched with old ones by their feature ids (Catto 2006, "Fast and Simple Physics
//! using Sequential Impulses").

use super::balls::{BallOnShape, Balls};
use super::inputs::Inputs;
use super::manifold::collide_parts;
use super::motion_bounds::{
    is_rocking, is_turning, max_approach, max_relative_motion, needs_ccd, reuse_within,
    speculative_margins,
};
use crate::geometry::{Fit, PairCache};
use crate::simulation::Settings;
use crate::simulation::state::{
    Body, Closeup, Contact, ContactForces, Pair, Part, match_warm_start,
};
use crate::simulation::storage::Page;
use crate::simulation::tuning::PERSISTENT_DRIFT_PER_MARGIN;

/// Runs the pair's collision test and stores the result. Returns whether the pair needs CCD.
#[inline(always)]
pub fn update_contact(
    pair: &mut Pair,
    forces: &mut ContactForces,
    caches: &mut Page<PairCache>,
    contacts: &mut Page<Contact>,
    slot: usize,
    inputs: &Inputs,
) -> bool {
    let settings = inputs.settings;
    let [a, b] = inputs.bodies_of(pair);
    if pair.shape_group == 0
        && let Some(balls) = Balls::of(pair, inputs)
    {
        balls.update(pair, [a, b], contacts, slot);
        return is_fast(pair, balls.parts, [a, b], forces, settings);
    }
    // As in `ShapePair::shapes`, but a part that must be made is never moved.
    let (hull, element);
    let mut shapes = [&inputs.parts[pair.parts[0]], &inputs.parts[pair.parts[1]]];
    if let Some(mesh) = &shapes[0].mesh {
        hull = shapes[0].hull(mesh);
        shapes[0] = &hull;
    }
    if let (Some(mesh), Some(id)) = (&shapes[1].mesh, pair.element) {
        element = shapes[1].element(mesh, id);
        shapes[1] = &element;
    }
    let margins = speculative_margins(pair, &a.predicted, &b.predicted);
    let travel = || margins.points + max_relative_motion(pair, &a.predicted, &b.predicted);
    let closeup = Closeup::of(shapes, a.frame, || b.fine_frame(), travel);
    let (second, frame) = Closeup::or(&closeup, shapes[1], b.frame);
    let (parts, displacements) = ([shapes[0], second], [&a.predicted, &b.predicted]);
    pair.is_trimmed = closeup.as_ref().is_some_and(|it| it.fit == Fit::Trimmed);
    if let Some(ball) = BallOnShape::of(pair, parts, [a.frame, frame], settings) {
        ball.update(
            pair,
            (parts, [a.frame, frame]),
            Closeup::pivot_of(&closeup),
            (contacts, slot),
        );
        pair.is_turning = is_turning(pair, parts, displacements);
        return is_fast(pair, parts, [a, b], forces, settings);
    }
    let (a_in_b, cache) = (frame.to_local(a.frame), caches.claim(slot));
    // A search that starts from the cache finds the side by which the part entered a floor tile. That is an
    // internal edge, and the right normal is up. So clear the cache before measuring an overlap.
    let is_entering_tile = pair.point_count == 0 && pair.side_over_surface.is_some();
    if is_entering_tile && cache.overlapped() {
        *cache = PairCache::default();
    }
    let mut manifold;
    loop {
        let may_be_misled = is_entering_tile && !cache.is_empty();
        manifold = collide_parts(parts, a_in_b, margins, settings, cache);
        if !(may_be_misled && manifold.separation < 0.0) {
            break;
        }
        *cache = PairCache::default();
    }
    pair.axis = parts[0].rotation_in(a.frame.rotation) * manifold.normal;
    pair.is_turning = is_turning(pair, parts, displacements)
        || manifold.count > 0 && is_rocking(pair, manifold.headroom, displacements);
    if manifold.count > 0 {
        let contact = contacts.claim(slot);
        contact.move_pivot(Closeup::pivot_of(&closeup));
        let (count, found) = (pair.point_count.into(), &manifold.points[..manifold.count]);
        let are_same_points = count == found.len()
            && (contact.points.iter().zip(found)).all(|(old, new)| old.feature == new.feature);
        if are_same_points && !manifold.headroom.is_finite() {
            contact.record(parts, a_in_b, &manifold);
        } else {
            let old = &{ contact.points }[..count];
            contact.record(parts, a_in_b, &manifold);
            if manifold.headroom.is_finite() {
                let drift = PERSISTENT_DRIFT_PER_MARGIN * pair.margin;
                manifold.count = contact.keep_loaded_points(manifold.count, old, forces, drift);
            }
            // Warm starting.
            let features = contact.points[..manifold.count].iter().map(|it| it.feature);
            let [first, second, third, fourth, ..] = forces.0.0;
            let loads = match_warm_start([first, second, third, fourth], old, features);
            forces.normal_mut().copy_from_slice(&loads);
        }
        contact.reuse_within = if pair.is_turning {
            0.0
        } else {
            reuse_within(pair.margin, manifold.headroom, parts)
        };
    } else {
        contacts.remove(slot);
    }
    (pair.point_count, pair.separation) = (manifold.count as u8, manifold.separation);
    (pair.is_internal_edge, pair.reuse_left) = (false, 0.0);
    if pair.is_sensor {
        (pair.point_count, pair.overlaps) = (0, manifold.count > 0 && manifold.separation <= 0.0);
    }
    is_fast(pair, parts, [a, b], forces, settings)
}

/// Whether a pair that has just been tested needs CCD.
#[inline(always)]
fn is_fast(
    pair: &Pair,
    parts: [&Part; 2],
    [a, b]: [&Body; 2],
    forces: &ContactForces,
    settings: &Settings,
) -> bool {
    // A contact that already bears a load is the solver's to hold.
    if !settings.ccd || pair.overlaps || (pair.point_count > 0 && forces.bears_load()) {
        return false;
    }
    let closing = max_approach(pair, &a.predicted, &b.predicted);
    needs_ccd(parts, closing, pair.separation, settings)
}
