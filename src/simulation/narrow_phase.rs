//! The third stage: find where each awake pair touches.
//!
//! Most pairs need no geometry at all. One that is apart is left alone until its bodies have
//! travelled the gap, and one that touches keeps its points until it has moved against itself
//! (an idea from Box3D).

use std::mem::offset_of;

use arrayvec::ArrayVec;

use super::state::{
    Body, Bounds, Contact, ContactForces, ContactPoint, FAMILIES, Pair, Part, State, Travel,
    reuse_per_margin, tolerated_depth,
};
use super::storage::{IdSet, Outboxes, Table, set_bits};
use super::tuning::MIN_BOUNCE_SPEED;
use super::workers::{Team, chunks};
use super::{BLOCK, BodyId, PairId, PartId, Settings};
use crate::geometry::{Manifold, Margins, Obstacle, PairCache, collide};
use crate::math::Pose;
use crate::math::lanes::{Lanes, in_lanes, prefetch, with_lanes};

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
    pub fn run(
        &mut self,
        state: &mut State,
        changed_parts: &IdSet<PartId>,
        use_widest: bool,
        team: Team,
    ) {
        let State {
            settings,
            bodies,
            parts,
            bounds,
            pairs,
            contacts,
            contact_forces,
            awake_pairs,
            touching_pairs,
            ..
        } = state;
        let world = World {
            settings,
            bodies,
            parts,
            bounds,
            changed_parts,
            awake_pairs,
            touching_pairs,
        };
        let outboxes = chunks(self.events.open(pairs.slots().len().div_ceil(BLOCK)), 1);
        let contacts = (
            chunks(contacts.slots_mut(), BLOCK),
            chunks(contact_forces.slots_mut(), BLOCK),
        );
        let blocks = (outboxes, (chunks(pairs.slots_mut(), BLOCK), contacts));
        team.for_each(blocks, |block, (outbox, (pairs, (contacts, forces)))| {
            let mut block = Block {
                first: block * BLOCK,
                due: Default::default(),
                pairs,
                contacts,
                forces,
                events: &mut outbox[0].0,
            };
            with_lanes!(use_widest, lanes => block.run(lanes, &world));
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
    bounds: &'a Table<PartId, Bounds>,
    changed_parts: &'a IdSet<PartId>,
    awake_pairs: &'a IdSet<PairId>,
    touching_pairs: &'a IdSet<PairId>,
}

/// A run of pairs that one thread owns.
struct Block<'a> {
    first: usize,
    pairs: &'a mut [Pair],
    contacts: &'a mut [Contact],
    forces: &'a mut [ContactForces],
    /// For each family of pairs, a bit for each slot whose points must be found anew. Like pairs are
    /// then done together, and the processor guesses their branches.
    due: [[u64; BLOCK / 64]; 2 * FAMILIES],
    events: &'a mut Vec<(PairId, Event)>,
}

type Slots = ArrayVec<usize, BLOCK>;

impl Block<'_> {
    /// There are no lanes here, but wider instruction sets also do scalar work in fewer instructions.
    fn run<L: Lanes>(&mut self, _: L, world: &World) {
        in_lanes!(L, {
            self.sift::<false>(world);
            self.sift::<true>(world);
            self.renew(world);
        })
    }

    /// Finds the pairs that are lost, and those that are due, among those that touch or those that do not.
    #[inline(always)]
    fn sift<const TOUCHING: bool>(&mut self, world: &World) {
        const AHEAD: usize = 8;

        let mut slots = Slots::new();
        for word in 0..BLOCK / 64 {
            let touching = world.touching_pairs.word(self.first / 64 + word);
            let wanted = if TOUCHING { touching } else { !touching };
            for bit in set_bits(world.awake_pairs.word(self.first / 64 + word) & wanted) {
                slots.push(word * 64 + bit);
            }
        }
        for (place, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(place + AHEAD) {
                for body in self.pairs[later].bodies {
                    prefetch(&world.bodies[body], offset_of!(Body, predicted.turn));
                }
                if TOUCHING {
                    prefetch(&self.contacts[later].found_at, size_of::<Pose>() + 8);
                }
            }
            let pair = &mut self.pairs[slot];
            if world.is_lost(pair) {
                let id = PairId::from(self.first + slot);
                self.events.push((id, Event::Lost));
            } else if !(pair.ignored | pair.is_mesh) {
                let is_due = if TOUCHING {
                    world.has_stale_points(pair, &self.contacts[slot])
                } else {
                    world.may_have_met(pair)
                };
                let family = 2 * usize::from(pair.family) + usize::from(TOUCHING);
                self.due[family][slot / 64] |= u64::from(is_due) << (slot % 64);
            }
        }
    }

    #[inline(always)]
    fn renew(&mut self, world: &World) {
        const AHEAD: usize = 3;

        let mut due = Slots::new();
        for (index, &word) in self.due.as_flattened().iter().enumerate() {
            for bit in set_bits(word) {
                due.push(index * 64 % BLOCK + bit);
            }
        }
        for (place, &slot) in due.iter().enumerate() {
            if let Some(&later) = due.get(place + AHEAD) {
                prefetch(&self.contacts[later], size_of::<Contact>());
                prefetch(&self.forces[later], 1);
                self.pairs[later].couple().prefetch(world.parts);
            }
            let (pair, forces) = (&mut self.pairs[slot], &mut self.forces[slot]);
            let id = PairId::from(self.first + slot);
            let is_fast = world.find_points(pair, &mut self.contacts[slot], forces);
            let may_be_ghost = pair.mover.is_some() && !forces.bears_load();
            if pair.point_count > 0 && (pair.is_hooked || may_be_ghost) {
                self.events.push((id, Event::Unsettled));
            } else if pair.colour.is_some() != (pair.point_count > 0) {
                self.events.push((id, Event::TouchChanged));
            }
            if is_fast {
                self.events.push((id, Event::Fast));
            }
        }
    }
}

impl World<'_> {
    #[inline]
    fn is_lost(&self, pair: &Pair) -> bool {
        let [a, b] = pair.parts;
        (self.changed_parts.contains(a) | self.changed_parts.contains(b))
            && !self.bounds[a].current.overlaps(&self.bounds[b].current)
    }

    /// Wears the clearance down by the last step's travel, and tells whether it may not last through this one.
    #[inline(always)]
    fn may_have_met(&self, pair: &mut Pair) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        pair.clearance -= closing(pair, &a.travelled, &b.travelled);
        let ahead = closing(pair, &a.predicted, &b.predicted);
        (pair.clearance <= pair.margin) | (pair.clearance <= ahead) | pair.overlaps
    }

    #[inline(always)]
    fn has_stale_points(&self, pair: &Pair, contact: &Contact) -> bool {
        let (a, b) = (&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]);
        contact.reuse_within == 0.0
            || pair.is_hooked
            || relative_travel(pair, &a.predicted, &b.predicted) > pair.margin
            || !b.frame.to_local(a.frame).is_near(
                contact.found_at,
                contact.reach,
                contact.reuse_within,
            )
    }

    /// Renews the pair's points, and tells whether it is fast.
    #[inline(always)]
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
        let margins = Margins {
            touch: pair.margin,
            points: pair.margin + swung(pair, &a.predicted, &b.predicted),
        };
        // The cache leads to the side by which a part came into a piece, but at a seam the way out is up.
        let may_be_seam = pair.point_count == 0 && pair.mover.is_some();
        if may_be_seam && contact.cache.overlapped() {
            contact.cache = PairCache::default();
        }
        let is_guided = !contact.cache.is_empty();
        let mut manifold = measure(parts, a_in_b, margins, self.settings, &mut contact.cache);
        if may_be_seam && is_guided && manifold.separation < 0.0 {
            contact.cache = PairCache::default();
            manifold = measure(parts, a_in_b, margins, self.settings, &mut contact.cache);
        }
        pair.axis = parts[0].pose_in(a.frame).rotation * manifold.normal;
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
        let closing = closing(pair, &a.predicted, &b.predicted);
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

/// The most that the gap along a pair's axis can shrink as its bodies move.
#[inline]
fn closing(pair: &Pair, a: &Travel, b: &Travel) -> f32 {
    pair.axis.dot(a.shift - b.shift) + swung(pair, a, b)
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
