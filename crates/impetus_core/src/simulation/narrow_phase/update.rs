//! Renews one pair's points.

use super::inputs::World;
use super::points::measure;
use super::travel::{closing, is_hard_hit, is_rocking, is_turning, margins_of, reuse_within};
use crate::geometry::PairCache;
use crate::simulation::state::{Contact, ContactForces, Pair, carry_over};
use crate::simulation::storage::Shelf;
use crate::simulation::tuning::PERSISTENT_DRIFT_PER_MARGIN;

/// Renews a pair's points, and tells whether it is fast.
#[inline(always)]
pub fn update_contact(
    pair: &mut Pair,
    cache: &mut PairCache,
    forces: &mut ContactForces,
    contacts: &mut Shelf<Contact>,
    slot: usize,
    world: &World,
) -> bool {
    let settings = world.settings;
    let (a, b) = (&world.bodies[pair.bodies[0]], &world.bodies[pair.bodies[1]]);
    let shapes = pair.couple().shapes(world.parts);
    let parts = [&*shapes[0], &*shapes[1]];
    let a_in_b = b.frame.to_local(a.frame);
    let margins = margins_of(pair, &a.predicted, &b.predicted);
    // The cache leads to the side by which a part came into a piece, but at a seam the way out is up.
    let may_be_seam = pair.point_count == 0 && pair.mover.is_some();
    if may_be_seam && cache.overlapped() {
        *cache = PairCache::default();
    }
    let is_guided = !cache.is_empty();
    let mut manifold = measure(parts, a_in_b, margins, settings, cache);
    if may_be_seam && is_guided && manifold.separation < 0.0 {
        *cache = PairCache::default();
        manifold = measure(parts, a_in_b, margins, settings, cache);
    }
    pair.axis = parts[0].pose_in(a.frame).rotation * manifold.normal;
    let travels = [&a.predicted, &b.predicted];
    pair.is_turning = is_turning(pair, parts, travels)
        || manifold.count > 0 && is_rocking(pair, manifold.headroom, travels);
    if manifold.count > 0 {
        let contact = contacts.claim(slot);
        let old = &{ contact.points }[..pair.point_count.into()];
        contact.record(parts, a_in_b, &manifold);
        if manifold.headroom.is_finite() {
            let drift = PERSISTENT_DRIFT_PER_MARGIN * pair.margin;
            manifold.count = contact.keep_supports(manifold.count, old, forces, drift);
        }
        let features = contact.points[..manifold.count].iter().map(|it| it.feature);
        let [first, second, third, fourth, ..] = forces.0.0;
        let loads = carry_over([first, second, third, fourth], old, features);
        forces.normal_mut().copy_from_slice(&loads);

        contact.reuse_within = if pair.is_turning {
            0.0
        } else {
            reuse_within(pair.margin, manifold.headroom, parts)
        };
    } else {
        contacts.remove(slot);
    }
    (pair.point_count, pair.clearance) = (manifold.count as u8, manifold.separation);
    pair.is_internal_edge = false;
    if pair.is_sensor {
        (pair.point_count, pair.overlaps) = (0, manifold.count > 0 && manifold.separation <= 0.0);
    }

    if !settings.ccd || pair.overlaps || (manifold.count > 0 && forces.bears_load()) {
        return false;
    }
    let closing = closing(pair, &a.predicted, &b.predicted);
    is_hard_hit(parts, closing, manifold.separation, settings)
}
