//! The first half of validation: every id names what is there, and every copy agrees with its source.
//!
//! It assumes nothing, since a state may come from a file. Once it has passed, indexing cannot fail.

use std::collections::BTreeSet;

use super::MeshRole;
use super::{OVERFLOW_COLOUR, Pair, Part, SHAPE_GROUPS, State};
use crate::geometry::Piece;
use crate::simulation::storage::IdSet;
use crate::simulation::{BodyId, PairId};

impl State {
    pub(super) fn validate_indices(&self) -> Result<(), String> {
        self.check_body_ids()?;
        self.check_colliders_and_joints()?;
        self.check_wheel_ids()?;
        self.check_part_ids()?;
        self.check_pair_ids()
    }

    fn check_body_ids(&self) -> Result<(), String> {
        let has_slot = |id: BodyId| self.bodies.get(id).is_some();
        require!(
            self.sleep_timers.slots().len() == self.bodies.slots().len(),
            "a body has no sleep timer"
        );
        let pushed = self.pushes.iter().map(|&(id, _)| id);
        let mut named = pushed.chain(self.sleep_requests.iter().copied());
        require!(
            self.live_bodies.iter().all(has_slot) && named.all(|id| self.live_bodies.contains(id)),
            "a body that is named is not there"
        );
        require!(
            (self.heaped_bodies.iter())
                .all(|id| self.live_bodies.contains(id) && self.bodies[id].is_dynamic()),
            "a heaped body is not there, or not dynamic"
        );
        let has_integrator = |&id: &BodyId| self.bodies[id].def.integrator.is_some();
        require!(
            (self.own_integrators).is(self.live_bodies.iter().filter(has_integrator)),
            "the bodies with their own integrators are wrongly listed"
        );
        for touch in &self.touches {
            require!(
                touch.bodies.into_iter().all(has_slot)
                    && (touch.colliders.iter()).all(|&id| self.colliders.get(id).is_some()),
                "a touch names what never was"
            );
        }
        Ok(())
    }

    fn check_colliders_and_joints(&self) -> Result<(), String> {
        let colliders = || self.colliders.filled().map(|(id, def)| (id, [def.body]));
        require!(
            colliders().all(|(_, [body])| self.live_bodies.contains(body))
                && self.colliders_of_body.hold_exactly(colliders()),
            "the colliders are wrongly listed"
        );
        let joints = || self.joints.filled().map(|(id, def)| (id, def.bodies));
        for (id, bodies) in joints() {
            require!(
                bodies.iter().all(|&body| self.live_bodies.contains(body))
                    && self.joint_forces.get(id).is_some()
                    && self.spring_masses.get(id).is_some(),
                "{id:?} lacks a body, or its forces"
            );
        }
        require!(
            self.live_joints.is(joints().map(|(id, _)| id))
                && self.joints_of_body.hold_exactly(joints()),
            "the joints are wrongly listed"
        );
        Ok(())
    }

    fn check_part_ids(&self) -> Result<(), String> {
        let slots = self.parts.slots().len();
        let used = self.part_ids.used_among(slots);
        require!(
            used.is_some_and(|used| self.live_parts.is(used.iter()))
                && self.bounds.slots().len() == slots
                && self.zones.are_valid_for(self.bounds.slots())
                && self
                    .zones
                    .strays
                    .iter()
                    .all(|id| self.live_parts.contains(id))
                && self
                    .awake_parts
                    .iter()
                    .all(|id| self.live_parts.contains(id))
                && self.changed_parts.iter().all(|id| usize::from(id) < slots),
            "the parts are wrongly numbered"
        );
        let parts = || self.live_parts.iter().map(|id| (id, &self.parts[id]));
        let mut pieces = BTreeSet::new();
        for (id, part) in parts() {
            require!(
                self.is_of_its_collider(part)
                    && pieces.insert((part.collider, part.index, part.voxel_box, part.role)),
                "{id:?} differs from its collider"
            );
        }
        let defined = self
            .colliders
            .filled()
            .map(|(_, def)| def.part_count(self.bodies[def.body].def.kind));
        require!(
            defined.sum::<usize>() == pieces.len()
                && (self.parts_of_body).hold_exactly(parts().map(|(id, it)| (id, [it.body])))
                && (self.parts_of_collider)
                    .hold_exactly(parts().map(|(id, it)| (id, [it.collider]))),
            "the parts are wrongly listed"
        );
        Ok(())
    }

    fn is_of_its_collider(&self, part: &Part) -> bool {
        let def = self.colliders.get(part.collider).and_then(Option::as_ref);
        def.is_some_and(|def| {
            let is_split = def.splits_grids(self.bodies[def.body].def.kind);
            let has_it = |piece: &Piece| match (piece.mesh.as_ref(), part.voxel_box) {
                (Some(mesh), Some(id)) => is_split && !id.is_triangle() && mesh.has_element(id),
                (_, id) => id.is_none() && !(is_split && piece.voxels().is_some()),
            };
            let has_role = |piece: &Piece| match part.role {
                MeshRole::Unsplit => !is_split || piece.hulls().is_empty(),
                MeshRole::Whole => is_split && !piece.hulls().is_empty(),
                MeshRole::Piece(index) => is_split && usize::from(index) < piece.hulls().len(),
            };
            let piece = def.solid.parts.get(part.index as usize);
            let looks_up_material = part.is_piece()
                && self
                    .mesh_of(part)
                    .is_some_and(|(mesh, _)| mesh.has_materials());
            piece.is_some_and(|piece| has_it(piece) && has_role(piece))
                && (part.body, part.filter, part.skin) == (def.body, def.filter, def.skin)
                && part.material == def.material
                && part.has_hook == (def.hook.is_some() || looks_up_material)
        })
    }

    fn check_pair_ids(&self) -> Result<(), String> {
        let slots = self.pairs.slots().len();
        let used = self.pair_ids.used_among(slots);
        let used = used.ok_or("the pairs are wrongly numbered")?;
        let is_holder = |&id: &PairId| self.pairs[id].is_merged && self.pairs[id].point_count > 0;
        let is_used = |set: &IdSet<PairId>| set.iter().all(|id| used.contains(id));
        require!(
            [
                self.contact_forces.slots().len(),
                self.contact_impulses.slots().len()
            ] == [slots; 2]
                && self.caches.covers_exactly(slots)
                && self.contacts.covers_exactly(slots)
                && [&self.awake_pairs, &self.touching_pairs, &self.watched_pairs].map(is_used)
                    == [true; 3]
                && (self.mesh_pairs).is(used.iter().filter(|&id| self.pairs[id].is_mesh))
                && (self.manifold_holders).is(used.iter().filter(is_holder))
                && (self.pairs_of_part)
                    .hold_exactly(used.iter().map(|id| (id, self.pairs[id].parts))),
            "the pairs are wrongly listed"
        );
        for id in used.iter() {
            let pair = &self.pairs[id];
            require!(
                pair.parts
                    .iter()
                    .all(|&part| self.live_parts.contains(part))
                    && self.is_of_its_parts(pair),
                "{id:?} differs from its parts"
            );
            let room = self.contacts.get(id).map_or(0, |it| it.points.len());
            require!(
                usize::from(pair.point_count) <= room
                    && (room > 0 || !(pair.overlaps || pair.is_internal_edge))
                    && pair.colour.is_none_or(|colour| colour <= OVERFLOW_COLOUR)
                    && pair.side_over_surface.is_none_or(|side| side < 2)
                    && usize::from(pair.shape_group) < SHAPE_GROUPS
                    && self.caches.get(id).is_none_or(|it| it.is_well_formed()),
                "{id:?} has a number out of range"
            );
        }
        Ok(())
    }

    /// Whether a pair agrees with its parts. The solver's threads rely on its bodies and kinds to
    /// avoid data races.
    fn is_of_its_parts(&self, pair: &Pair) -> bool {
        let [a, b] = pair.parts.map(|id| &self.parts[id]);
        let has_element = |id| b.mesh.as_ref().is_some_and(|it| it.has_element(id));
        pair.bodies == [a.body, b.body]
            && pair.kinds == pair.bodies.map(|id| self.bodies[id].def.kind)
            && pair.is_sensor == (a.filter.is_sensor || b.filter.is_sensor)
            && pair.is_mesh == (b.mesh.is_some() && pair.element.is_none())
            && (pair.is_sensor || !pair.overlaps)
            && (!pair.is_merged || pair.can_merge())
            && pair.element.is_none_or(has_element)
            && (pair.point_count == 0 || !(pair.is_sensor || pair.is_mesh))
    }
}
