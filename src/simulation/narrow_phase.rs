//! The third stage: find where each awake pair touches.
//!
//! Most pairs need no geometry at all. One that is apart is left alone until its bodies have
//! travelled the gap, and one that touches keeps its points until it has moved against itself
//! (an idea from Box3D).

use super::state::{
    Body, Contact, ContactForces, ContactPoint, Pair, Part, State, Travel, reuse_per_margin,
    tolerated_depth,
};
use super::storage::{IdSet, Outboxes, Table};
use super::tuning::MIN_BOUNCE_SPEED;
use super::workers::{Team, chunks};
use super::{BLOCK, BodyId, PairId, PartId, Settings};
use crate::geometry::{Manifold, Obstacle, PairCache, collide};
use crate::math::Pose;

#[derive(Default)]
pub struct NarrowPhase {
    events: Outboxes<(PairId, Event)>,
    /// The pairs that may meet too hard in this step to be left to their contact points.
    pub fast_pairs: Vec<PairId>,
    /// The pairs whose points must be screened before the graph hears of them.
    pub unsettled: Vec<PairId>,
}

/// What must be done about a pair once the threads have finished.
#[derive(Clone, Copy)]
enum Event {
    Lost,
    TouchChanged,
    Unsettled,
    Fast,
}

impl NarrowPhase {
    pub fn run(&mut self, state: &mut State, changed_parts: &IdSet<PartId>, team: Team) {
        let State {
            settings,
            bodies,
            parts,
            bounds,
            pairs,
            contacts,
            contact_forces,
            awake_pairs,
            ..
        } = state;
        let world = World {
            settings,
            bodies,
            parts,
        };
        let outboxes = chunks(self.events.open(pairs.slots().len().div_ceil(BLOCK)), 1);
        let contacts = (
            chunks(contacts.slots_mut(), BLOCK),
            chunks(contact_forces.slots_mut(), BLOCK),
        );
        let blocks = (outboxes, (chunks(pairs.slots_mut(), BLOCK), contacts));
        team.for_each(blocks, |block, (outbox, (pairs, (contacts, forces)))| {
            awake_pairs.in_block(block, BLOCK).for_each(|(slot, id)| {
                let (pair, events) = (&mut pairs[slot], &mut outbox[0].0);
                let [a, b] = pair.parts;
                let has_new_bounds = changed_parts.contains(a) || changed_parts.contains(b);
                if has_new_bounds && !bounds[a].current.overlaps(&bounds[b].current) {
                    events.push((id, Event::Lost));
                } else if !(pair.ignored || pair.is_mesh) && world.is_stale(pair, &contacts[slot]) {
                    let is_fast = world.find_points(pair, &mut contacts[slot], &mut forces[slot]);
                    let may_be_ghost = pair.mover.is_some() && !forces[slot].bears_load();
                    if pair.point_count > 0 && (pair.is_hooked || may_be_ghost) {
                        events.push((id, Event::Unsettled));
                    } else if pair.colour.is_some() != (pair.point_count > 0) {
                        events.push((id, Event::TouchChanged));
                    }
                    if is_fast {
                        events.push((id, Event::Fast));
                    }
                }
            });
        });

        self.fast_pairs.clear();
        for (id, event) in self.events.iter() {
            match event {
                Event::Lost => state.remove_pair(id),
                Event::TouchChanged => state.update_touch(id),
                Event::Unsettled => self.unsettled.push(id),
                Event::Fast => self.fast_pairs.push(id),
            }
        }
    }
}

/// What every pair reads.
struct World<'a> {
    settings: &'a Settings,
    bodies: &'a Table<BodyId, Body>,
    parts: &'a Table<PartId, Part>,
}

impl World<'_> {
    /// Whether what is known of the pair may not hold through this step.
    #[inline]
    fn is_stale(&self, pair: &mut Pair, contact: &Contact) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        let ahead = relative_travel(pair, &a.predicted, &b.predicted);
        if pair.point_count == 0 {
            pair.clearance -= relative_travel(pair, &a.travelled, &b.travelled);
            return pair.clearance <= pair.margin.max(ahead);
        }
        if ahead > pair.margin || contact.reuse_within == 0.0 || pair.is_hooked {
            return true;
        }
        !b.frame
            .to_local(a.frame)
            .is_near(contact.found_at, contact.reach, contact.reuse_within)
    }

    /// Renews the pair's points, and tells whether it is fast.
    fn find_points(
        &self,
        pair: &mut Pair,
        contact: &mut Contact,
        forces: &mut ContactForces,
    ) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        let shapes = pair.couple().shapes(self.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let a_in_b = b.frame.to_local(a.frame);
        // A plank that touches at one end needs a point where its other end is about to land.
        let swing = swung(pair, &a.predicted, &b.predicted);
        let reach = pair.margin + swing;
        let mut manifold = measure(parts, a_in_b, reach, self.settings, &mut pair.cache);
        let is_new_overlap = pair.point_count == 0 && manifold.separation < 0.0;
        if is_new_overlap && pair.mover.is_some() {
            // The cache leads to the side by which the part came in, but at a seam the way out is up.
            pair.cache = PairCache::default();
            manifold = measure(parts, a_in_b, reach, self.settings, &mut pair.cache);
        }
        if manifold.separation > pair.margin {
            manifold.count = 0;
        }
        if manifold.count > 0 {
            carry_forces(
                forces,
                &contact.points[..pair.point_count.into()],
                &manifold,
            );
            contact.record(parts, a_in_b, &manifold);
            contact.reuse_within =
                pair.margin * reuse_per_margin(parts[0]).min(reuse_per_margin(parts[1]));
        }
        (pair.point_count, pair.clearance) = (manifold.count as u8, manifold.separation);
        if pair.is_sensor {
            (pair.point_count, pair.overlaps) = (0, manifold.separation <= 0.0);
        }

        if !self.settings.ccd || pair.overlaps || (manifold.count > 0 && forces.bears_load()) {
            return false;
        }
        let normal = parts[0].pose_in(a.frame).rotation * manifold.normal;
        let closing = normal.dot(a.predicted.shift - b.predicted.shift) + swing;
        is_hard_hit(parts, closing, manifold.separation, self.settings)
    }
}

/// Whether closing in by so much in one step, from this gap, would sink the parts too deep or bounce them.
#[inline]
pub fn is_hard_hit(parts: [&Part; 2], closing: f32, gap: f32, settings: &Settings) -> bool {
    let depth = closing - gap.max(0.0);
    depth > tolerated_depth(parts[0], parts[1])
        || (depth > 0.0 && bounces(parts, closing, settings))
}

#[inline]
pub fn bounces([a, b]: [&Part; 2], closing: f32, settings: &Settings) -> bool {
    a.material.restitution_with(&b.material) > 0.0
        && closing > MIN_BOUNCE_SPEED * settings.time_step
}

/// The most that the gap between a pair's parts can shrink as its bodies move.
#[inline]
pub fn relative_travel(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    a.shift.distance(b.shift) + swung(pair, a, b)
}

#[inline]
pub fn swung(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    pair.swings[0] * a.angle + pair.swings[1] * b.angle
}

/// The manifold of two parts in the first one's frame, given the first body's frame in the second's.
#[inline]
pub fn measure(
    [a, b]: [&Part; 2],
    a_in_b: Pose,
    margin: f32,
    settings: &Settings,
    cache: &mut PairCache,
) -> Manifold {
    let b_in_a = b.pose_in(a.pose_in(a_in_b).inverse());
    collide(
        &a.shape,
        &b.shape,
        b_in_a,
        margin,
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
    #[inline]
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
#[inline]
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
