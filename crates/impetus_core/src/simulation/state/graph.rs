//! The contact graph: adds and removes pairs, and colours those that touch.
//!
//! This is greedy graph colouring, as in Box2D version 3. No two contacts of one colour share a
//! dynamic body, so a colour can be solved all at once, across SIMD lanes and threads. A contact
//! keeps its colour for as long as it touches, which keeps the order of solving steady.

use super::pair::shape_group_of;
use super::{Bounds, ContactForces, ContactImpulses, OVERFLOW_COLOUR, Pair, ShapePair, State};
use crate::geometry::Roundness;
use crate::math::lanes::prefetch;
use crate::simulation::{BodyId, PairId, PartId};

impl State {
    /// Whether two parts may be a pair. They must be of different bodies that are not both in a
    /// heap, their layers must match, and one must be dynamic, or for a sensor not static.
    #[inline]
    pub(in crate::simulation) fn can_pair(&self, a: PartId, b: PartId) -> bool {
        let (a, b) = (&self.parts[a], &self.parts[b]);
        if self.heaped_bodies.contains(a.body) && self.heaped_bodies.contains(b.body) {
            return false;
        }
        let bodies = [&self.bodies[a.body], &self.bodies[b.body]];
        let matters = if a.filter.is_sensor || b.filter.is_sensor {
            !(bodies[0].is_static() && bodies[1].is_static())
        } else {
            bodies[0].is_dynamic() || bodies[1].is_dynamic()
        };
        matters && a.body != b.body && a.filter.meets(&b.filter) && a.is_counterpart_of(b)
    }

    /// Puts the smaller part first: collision works in its frame, where coordinates near the
    /// contact are small. But a mesh comes after a convex part, and a dynamic triangle before any
    /// mesh. A grid of voxels comes after those, so that it keeps its shape. Only the second part can
    /// have a [closeup](super::closeup), so a vast one comes after all that is small and dynamic.
    #[inline]
    pub(in crate::simulation) fn in_pair_order(&self, a: PartId, b: PartId) -> [PartId; 2] {
        let key = |id: PartId| {
            let part = &self.parts[id];
            let rank = match &part.mesh {
                _ if !part.shape.is_bounded() => 5,
                Some(mesh) if mesh.as_voxels().is_some() => 4,
                Some(_) if self.bodies[part.body].is_dynamic() => 1,
                Some(_) => 3,
                None => 2 * u8::from(part.is_vast()),
            };
            (rank, part.size, id)
        };
        if key(a) <= key(b) { [a, b] } else { [b, a] }
    }

    /// Whether two parts' fat AABBs overlap at some moment of the step.
    #[inline]
    pub(in crate::simulation) fn boxes_meet(&self, [a, b]: [PartId; 2]) -> bool {
        (self.zones).boxes_meet(&self.bounds[a], &self.bounds[b], self.settings.time_step)
    }

    pub fn joint_forbids_contact(&self, [a, b]: [BodyId; 2]) -> bool {
        // Search the dynamic body's joints, since a static body may anchor any number.
        let (own, other) = if self.bodies[a].is_dynamic() {
            (a, b)
        } else {
            (b, a)
        };
        let mut joints = self
            .joints_of_body
            .of(own)
            .map(|id| &self.joint_summaries[id]);
        self.bodies[own].is_dynamic()
            && joints.any(|joint| !joint.collide && joint.bodies.contains(&other))
    }

    /// A pair that has not been tested yet. Many threads may make such, for one to [add](Self::add_pair).
    pub(in crate::simulation) fn new_pair(&self, ShapePair { parts, element }: ShapePair) -> Pair {
        let [a, b] = parts.map(|part| &self.parts[part]);
        let bodies = [a.body, b.body];
        let has_voxel_box =
            a.voxel_box.or(b.voxel_box).is_some() || element.is_some_and(|id| !id.is_triangle());
        let mut pair = Pair {
            parts,
            bodies,
            kinds: bodies.map(|body| self.bodies[body].def.kind),
            rotation_radii: [a.extent.rotation_radius, b.extent.rotation_radius],
            margin: a.margin().min(b.margin()),
            is_faceted: [a, b]
                .iter()
                .all(|it| matches!(it.shape.roundness(), Roundness::Faceted) && it.skin == 0.0),
            ignored: self.joint_forbids_contact(bodies),
            is_sensor: a.filter.is_sensor || b.filter.is_sensor,
            is_hooked: a.has_hook || b.has_hook,
            is_mesh: b.mesh.is_some() && element.is_none(),
            side_over_surface: self.mover_of(bodies, element.is_some() || has_voxel_box),
            element,
            has_voxel_box,
            shape_group: shape_group_of([a, b]),
            ..Pair::default()
        };
        pair.update_mass(self.bodies_of(&pair));
        pair
    }

    pub(in crate::simulation) fn add_pair(&mut self, pair: Pair) {
        let (id, Pair { parts, bodies, .. }) = (self.pair_ids.allocate(), pair);
        self.mesh_pairs.set(id, pair.is_mesh);
        if pair.is_sensor || parts.iter().any(|&part| self.parts[part].filter.reports) {
            self.watched_pairs.insert(id);
        }
        *self.pairs.slot(id) = pair;
        self.caches.cover(id);
        self.contacts.cover(id);
        // A slot that is reused was cleared when its last pair ceased to touch.
        if self.contact_forces.get(id).is_none() {
            *self.contact_forces.slot(id) = ContactForces::default();
            *self.contact_impulses.slot(id) = ContactImpulses::default();
        }
        self.pairs_of_part.insert(parts, id);
        if self.may_move_apart(bodies) {
            self.awake_pairs.insert(id);
        } else if !self.is_coasting(bodies[0]) {
            // A static part was placed beside a sleeping body.
            bodies.into_iter().for_each(|body| self.wake(body));
        }
    }

    /// After the body's mass or size has changed.
    pub(super) fn update_pair_masses(&mut self, body: BodyId) {
        for id in self
            .parts_of_body
            .of(body)
            .flat_map(|part| self.pairs_of_part.of(part))
        {
            let pair = &mut self.pairs[id];
            pair.update_mass(pair.bodies.map(|body| &self.bodies[body]));
        }
    }

    /// The value of [`Pair::side_over_surface`] for these bodies.
    fn mover_of(&self, bodies: [BodyId; 2], is_in_pieces: bool) -> Option<u8> {
        match bodies.map(|id| self.bodies[id].is_dynamic()) {
            [true, false] => Some(0),
            [false, true] => Some(1),
            _ => (is_in_pieces || self.parts_of_body.of(bodies[1]).nth(1).is_some()).then_some(0),
        }
    }

    pub(in crate::simulation) fn remove_pair(&mut self, id: PairId) {
        self.unmerge_if_holder(id);
        self.pairs[id].point_count = 0;
        self.update_touch(id);
        self.pairs_of_part.remove(self.pairs[id].parts, id);
        self.awake_pairs.remove(id);
        self.watched_pairs.remove(id);
        self.mesh_pairs.remove(id);
        self.caches.remove(id);
        self.contacts.remove(id);
        self.pair_ids.free(id);
    }

    /// Hands a part's merged pairs back to the narrow phase. The holders keep their forces.
    pub(in crate::simulation) fn unmerge_part(&mut self, part: PartId) {
        for id in self.pairs_of_part.of(part) {
            if std::mem::take(&mut self.pairs[id].is_merged) {
                self.pairs[id].invalidate_clearance();
                if self.manifold_holders.remove(id) {
                    self.contacts[id].reuse_within = 0.0;
                }
            }
        }
    }

    fn unmerge_if_holder(&mut self, id: PairId) {
        if self.manifold_holders.contains(id)
            && let Some(part) = self.pairs[id].moving_part()
        {
            self.unmerge_part(part);
        }
    }

    /// Adds the pair to the contact graph or removes it, by whether it has points. Either wakes its
    /// bodies.
    pub(in crate::simulation) fn update_touch(&mut self, id: PairId) {
        if !self.update_colour(id) {
            return;
        }
        for body in self.pairs[id].bodies {
            if self.bodies[body].is_dynamic() && !self.awake_bodies.contains(body) {
                self.wake(body);
            }
        }
    }

    /// The same, but it wakes nothing. Returns whether the graph changed.
    #[inline]
    pub(super) fn update_colour(&mut self, id: PairId) -> bool {
        let Pair {
            bodies,
            point_count,
            colour,
            ..
        } = self.pairs[id];
        match colour {
            None if point_count > 0 => {
                self.pairs[id].colour = Some(self.take_colour(bodies));
                self.touching_pairs.insert(id);
            }
            Some(colour) if point_count == 0 => {
                self.pairs[id].colour = None;
                self.touching_pairs.remove(id);
                self.direct_pairs.remove(id);
                self.contact_forces[id] = ContactForces::default();
                self.contact_impulses[id] = ContactImpulses::default();
                bodies
                    .into_iter()
                    .for_each(|body| self.bodies[body].colours &= !colour_bit(colour));
            }
            _ => return false,
        }
        true
    }

    /// Prefetches what [`Self::update_touch`] reads of some pairs, which other threads have just written.
    #[inline]
    pub(in crate::simulation) fn prefetch_touches(
        &self,
        ids: impl Iterator<Item = PairId> + Clone,
    ) {
        ids.clone()
            .for_each(|id| prefetch(&self.pairs[id], size_of::<Pair>()));
        for pair in ids.map(|id| &self.pairs[id]) {
            if pair.colour.is_some() != (pair.point_count > 0) {
                for body in pair.bodies.map(|id| &self.bodies[id]) {
                    prefetch(&body.colours, 1);
                    prefetch(&body.def.kind, 1);
                }
            }
        }
    }

    /// Chooses a colour that neither body has yet, and marks it on the dynamic ones.
    fn take_colour(&mut self, ids: [BodyId; 2]) -> u8 {
        let [a, b] = ids.map(|id| &self.bodies[id]);
        let taken = a.colours | b.colours;
        let colour = if taken == u64::MAX {
            OVERFLOW_COLOUR
        } else if a.is_dynamic() && b.is_dynamic() {
            taken.trailing_ones() as u8
        } else {
            // The constraint that is solved last is met best, and that should be the ground's.
            63 - taken.leading_ones() as u8
        };
        for id in ids {
            if self.bodies[id].is_dynamic() {
                self.bodies[id].colours |= colour_bit(colour);
            }
        }
        colour
    }

    /// Drops the part's pairs and fat AABB, for the next step to find afresh.
    pub(super) fn unpair_part(&mut self, id: PartId) {
        while let Some(pair) = self.pairs_of_part.first(id) {
            self.remove_pair(pair);
        }
        self.bounds[id] = Bounds::default();
        self.zones.strays.remove(id);
        self.changed_parts.insert(id);
    }

    pub(in crate::simulation) fn unpair_body(&mut self, id: BodyId) {
        for part in self.parts_of_body.of(id).collect::<Vec<_>>() {
            self.unpair_part(part);
        }
    }

    /// After a joint between two bodies has changed: wakes them, and updates whether they collide.
    pub(super) fn rejoin(&mut self, bodies: [BodyId; 2]) {
        for body in bodies {
            self.bodies[body].has_joints = self.has_joints(body);
            self.wake(body);
        }
        let Some(dynamic) = bodies
            .into_iter()
            .find(|&body| self.bodies[body].is_dynamic())
        else {
            return;
        };
        let ignored = self.joint_forbids_contact(bodies);
        let is_between = |pair: &Pair| bodies.iter().all(|body| pair.bodies.contains(body));
        let changes =
            |&id: &PairId| is_between(&self.pairs[id]) && self.pairs[id].ignored != ignored;
        for id in self
            .pairs_of_body(dynamic)
            .filter(changes)
            .collect::<Vec<_>>()
        {
            self.unmerge_if_holder(id);
            let pair = &mut self.pairs[id];
            (pair.ignored, pair.point_count, pair.overlaps) = (ignored, 0, false);
            pair.invalidate_clearance();
            self.update_touch(id);
        }
    }
}

pub(super) fn colour_bit(colour: u8) -> u64 {
    1_u64.checked_shl(colour.into()).unwrap_or(0)
}
