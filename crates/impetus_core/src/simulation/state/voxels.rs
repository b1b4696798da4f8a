//! Grids of voxels in the state, and edits that leave the rest of a grid as it was.
//!
//! A static or kinematic grid is one part, whose boxes the midphase finds as it does a mesh's
//! triangles. Two such meshes cannot collide, so a dynamic grid is *split*: each box is a part, as
//! in a compound.

use std::collections::BTreeSet;

use super::{Part, State, middle_of};
use crate::geometry::{ElementId, ElementMesh, Piece, VoxelChanges, VoxelMesh};
use crate::math::{Aabb, Pose};
use crate::simulation::{BodyId, BodyKind, ColliderDef, ColliderId, PairId, PartId};

impl ColliderDef {
    /// Whether its grids and meshes are split on a body of this kind.
    pub fn splits_grids(&self, kind: BodyKind) -> bool {
        self.filter.splits_meshes(kind)
    }

    /// How many parts it has on a body of this kind.
    pub fn part_count(&self, kind: BodyKind) -> usize {
        if !self.splits_grids(kind) {
            return self.solid.parts.len();
        }
        let count =
            |piece: &Piece| (piece.voxels()).map_or(1 + piece.hulls().len(), VoxelMesh::box_count);
        self.solid.parts.iter().map(count).sum()
    }
}

impl State {
    /// The mesh that a part is, or is a box or a piece of, and that mesh's pose in the body's frame.
    #[inline]
    pub(in crate::simulation) fn mesh_of<'a>(
        &'a self,
        part: &'a Part,
    ) -> Option<(&'a ElementMesh, Pose)> {
        if part.voxel_box.is_none() && !part.is_piece() {
            return Some((part.mesh.as_deref()?, part.local));
        }
        let def = self.collider(part.collider)?;
        let piece = def.solid.parts.get(part.index as usize)?;
        Some((
            piece.mesh.as_deref()?,
            self.bodies[part.body].origin * def.pose * piece.pose,
        ))
    }

    pub(super) fn has_grid(&self, body: BodyId) -> bool {
        let mut defs = self
            .colliders_of_body
            .of(body)
            .filter_map(|id| self.collider(id));
        defs.any(|def| def.solid.has_voxels())
    }

    /// Splits or joins a body's grids and meshes, after its kind has changed.
    pub(super) fn resplit_grids(&mut self, body: BodyId, old: BodyKind) {
        let new = self.bodies[body].def.kind;
        for id in Vec::from_iter(self.colliders_of_body.of(body)) {
            let changes = |def: &&ColliderDef| {
                def.splits_grids(old) != def.splits_grids(new)
                    && def.solid.parts.iter().any(|piece| piece.mesh.is_some())
            };
            if let Some(def) = self.collider(id).filter(changes) {
                let def = def.decomposed_for(new).into_owned();
                self.remove_parts(id);
                self.add_parts(id, &def);
                self.colliders[id] = Some(def);
            }
        }
    }

    /// Changes a collider's parts and pairs only where its grid differs. `None`, with nothing done,
    /// unless both are grids with the same voxel size.
    pub(super) fn edit_grid(
        &mut self,
        id: ColliderId,
        old: &ColliderDef,
        new: &ColliderDef,
    ) -> Option<()> {
        let ([before], [after]) = (&old.solid.parts[..], &new.solid.parts[..]) else {
            return None;
        };
        old.solid
            .shape
            .as_voxels()
            .and(new.solid.shape.as_voxels())?;
        let changes = after.voxels()?.changes_since(before.voxels()?)?;
        if new.splits_grids(self.bodies[new.body].def.kind) {
            let is_removed = |&part: &PartId| changes.removes(self.parts[part].voxel_box);
            for part in Vec::from_iter(self.parts_of_collider.of(id).filter(is_removed)) {
                self.remove_part(part);
            }
            changes
                .added
                .iter()
                .for_each(|&added| self.add_part(id, new, 0, Some(added)));
            self.wake(new.body);
        } else {
            let part = self.parts_of_collider.first(id)?;
            self.refit_grid(part, after, new.pose);
            self.edit_pairs(part, after.voxels()?, &changes);
        }
        Some(())
    }

    /// Gives a whole grid's part its new cells and bounds.
    fn refit_grid(&mut self, id: PartId, piece: &Piece, collider: Pose) {
        let part = &mut self.parts[id];
        let (body, pose) = (&self.bodies[part.body], part.reshape(piece));
        part.place_by([body.origin, collider, pose]);
        let bounds = &mut self.bounds[id];
        bounds.current = self.zones[bounds.zone].carry(part.resting_bounds(body.frame));
        self.changed_parts.insert(id);
    }

    /// Wakes what is near the changed cells. A contact on a box that was only cut anew passes to
    /// the box that now holds its cell, so that it keeps its forces and its body sleeps on.
    fn edit_pairs(&mut self, grid: PartId, voxels: &VoxelMesh, changes: &VoxelChanges) {
        let everywhere = changes
            .places
            .iter()
            .fold(Aabb::EMPTY, |all, it| all.union(it));
        let (pose, mut passed_on) = (self.pose_of_part(grid), BTreeSet::new());
        for id in Vec::from_iter(self.pairs_of_part.of(grid)) {
            let pair = self.pairs[id];
            let other = pair.parts[usize::from(pair.parts[0] == grid)];
            let part = &self.parts[other];
            let reach = part
                .shape
                .aabb(pose.to_local(self.pose_of_part(other)))
                .grown(pair.margin + part.skin + self.parts[grid].skin);
            let is_near =
                reach.overlaps(&everywhere) && changes.places.iter().any(|it| reach.overlaps(it));
            let is_cut = changes.removes(pair.element);
            if is_near {
                // A sensor's overlap is looked at again only if one of the two is awake.
                let waker = if self.bodies[part.body].is_static() {
                    grid
                } else {
                    other
                };
                self.wake(self.parts[waker].body);
            }
            if is_near || is_cut {
                self.unmerge_part(other);
                self.caches.remove(id);
            }
            let heir = is_cut.then(|| self.heir_of(id, voxels)).flatten();
            let is_apart = !self.boxes_meet([grid, other]);
            if is_apart || is_cut && !heir.is_some_and(|heir| passed_on.insert((other, heir))) {
                self.pairs[id].point_count = 0;
                self.update_colour(id);
                self.remove_pair(id);
            } else {
                self.pairs[id].element = heir.or(pair.element);
                self.renew_pair(id);
            }
        }
    }

    /// The box that now holds the cell that a pair touches, if it touches and that is still filled.
    fn heir_of(&self, id: PairId, voxels: &VoxelMesh) -> Option<ElementId> {
        let pair = &self.pairs[id];
        (pair.point_count > 0 || pair.overlaps).then_some(())?;
        let mut contact = *self.contacts.get(id)?;
        contact.move_pivot(None);
        let points = &contact.points[..pair.point_count.max(1).into()];
        let point = self.parts[pair.parts[1]]
            .local
            .to_local_point(middle_of(points));
        voxels.box_around(voxels.voxel_nearest(pair.element?, point))
    }

    /// Keeps a body's pairs as its frame moves within it. `shift` is the old frame in the new.
    pub(super) fn reframe_pairs(&mut self, body: BodyId, shift: Pose) {
        for id in Vec::from_iter(self.pairs_of_body(body)) {
            let side = usize::from(self.pairs[id].bodies[1] == body);
            if let Some(contact) = self.contacts.get_mut(id) {
                contact.move_pivot(None);
                for point in &mut contact.points {
                    point.anchors[side] = shift * point.anchors[side];
                }
                if side == 0 {
                    contact.found_at = contact.found_at * shift.inverse();
                } else {
                    contact.found_at = shift * contact.found_at;
                    contact.normal = shift.rotation * contact.normal;
                }
            }
            self.renew_pair(id);
        }
    }

    /// After one of a pair's parts has changed: has the pair tested again when it is next awake.
    fn renew_pair(&mut self, id: PairId) {
        let pair = &mut self.pairs[id];
        let [a, b] = pair.parts.map(|part| &self.parts[part]);
        pair.rotation_radii = [a.extent.rotation_radius, b.extent.rotation_radius];
        pair.margin = a.margin().min(b.margin());
        pair.invalidate_clearance();
        if let Some(contact) = self.contacts.get_mut(id) {
            contact.reuse_within = 0.0;
        }
    }
}
