//! Finds one pair's points, and carries their forces over from the old ones.

use super::World;
use super::block::Block;
use super::travel::{closing, is_hard_hit, swung};
use crate::geometry::{Manifold, Margins, Obstacle, PairCache, collide};
use crate::math::Pose;
use crate::simulation::state::{
    Contact, ContactForces, ContactPoint, Part, State, reuse_per_margin,
};
use crate::simulation::{PartId, Settings};

impl Block<'_> {
    /// Renews a pair's points, and tells whether it is fast.
    #[inline(always)]
    pub(super) fn find_points(&mut self, slot: usize, world: &World) -> bool {
        let (pair, cache) = (&mut self.pairs[slot], &mut self.caches[slot]);
        let (forces, settings) = (&mut self.forces[slot], world.settings);
        let (a, b) = (&world.bodies[pair.bodies[0]], &world.bodies[pair.bodies[1]]);
        let shapes = pair.couple().shapes(world.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let a_in_b = b.frame.to_local(a.frame);
        // A plank that touches at one end needs a point where its other end is about to land.
        let margins = Margins {
            touch: pair.margin,
            points: pair.margin + swung(pair, &a.predicted, &b.predicted),
        };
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
        if manifold.count > 0 {
            let contact = self.contacts.claim(slot);
            carry_forces(
                forces,
                &contact.points[..pair.point_count.into()],
                &manifold,
            );
            contact.record(parts, a_in_b, &manifold);
            contact.reuse_within =
                pair.margin * reuse_per_margin(parts[0]).min(reuse_per_margin(parts[1]));
        } else {
            self.contacts.remove(slot);
        }
        (pair.point_count, pair.clearance) = (manifold.count as u8, manifold.separation);
        pair.is_muted = false;
        if pair.is_sensor {
            (pair.point_count, pair.overlaps) =
                (0, manifold.count > 0 && manifold.separation <= 0.0);
        }

        if !settings.ccd || pair.overlaps || (manifold.count > 0 && forces.bears_load()) {
            return false;
        }
        let closing = closing(pair, &a.predicted, &b.predicted);
        is_hard_hit(parts, closing, manifold.separation, settings)
    }
}

/// The manifold of two parts in the first one's frame, given the first body's frame in the second's.
#[inline(always)]
pub fn measure(
    [a, b]: [&Part; 2],
    a_in_b: Pose,
    margins: Margins,
    settings: &Settings,
    cache: &mut PairCache,
) -> Manifold {
    let b_in_a = b.pose_in(a.pose_in(a_in_b).inverse());
    collide(
        &a.shape,
        &b.shape,
        b_in_a,
        margins,
        settings.narrow_phase,
        cache,
    )
}

/// The distance between two parts where they are now; negative if they overlap.
pub fn gap_between(state: &State, ids: [PartId; 2]) -> f32 {
    let [a, b] = state
        .in_pair_order(ids[0], ids[1])
        .map(|id| &state.parts[id]);
    let pose_of = |part: &Part| part.pose_in(state.bodies[part.body].frame);
    let (shape, pose) = (a.solid_shape(), pose_of(b).to_local(pose_of(a)));
    let mut gap = f32::MAX;
    Obstacle::new(&b.shape, b.mesh.as_deref()).each_near(&shape, pose, 1e15, |nearest| {
        gap = gap.min(nearest.separation);
    });
    gap
}

impl Contact {
    /// Takes the points of a manifold from [`measure`].
    #[inline(always)]
    pub fn record(&mut self, [a, b]: [&Part; 2], a_in_b: Pose, manifold: &Manifold) {
        let part_in_b = a.pose_in(a_in_b);
        self.normal = part_in_b.rotation * manifold.normal;
        for (point, found) in self
            .points
            .iter_mut()
            .zip(&manifold.points[..manifold.count])
        {
            let on_a = if a.centered {
                found.on_a
            } else {
                a.local * found.on_a
            };
            let on_b = part_in_b * found.on_a + self.normal * found.separation;
            *point = ContactPoint {
                anchors: [on_a, on_b],
                extra_gap: 0.0,
                feature: found.feature,
            };
        }
        (self.found_at, self.reach, self.time_of_impact) = (a_in_b, a.extent.reach, None);
        self.grip = a.grip_with(b);
    }
}

/// A point that is known again keeps its force. New points share that of the points that are gone,
/// so that a load is not dropped when other features take it over.
#[inline(always)]
fn carry_forces(forces: &mut ContactForces, old: &[ContactPoint], manifold: &Manifold) {
    let new = &manifold.points[..manifold.count];
    let (mut carried, mut is_new, mut unclaimed) = ([0.0; 4], [false; 4], *forces);
    for (i, point) in new.iter().enumerate() {
        match old.iter().position(|old| old.feature == point.feature) {
            Some(known) => carried[i] = std::mem::take(&mut unclaimed.normal_mut()[known]),
            None => is_new[i] = true,
        }
    }
    let newcomers = is_new.iter().filter(|&&is_new| is_new).count();
    if newcomers > 0 {
        let share = unclaimed.normal().iter().sum::<f32>() / newcomers as f32;
        (0..4)
            .filter(|&i| is_new[i])
            .for_each(|i| carried[i] = share);
    }
    forces.normal_mut().copy_from_slice(&carried);
}
