//! Finds how a query's shape penetrates each mesh or compound, once for all the parts of a
//! collider.

use std::collections::{BTreeMap, BTreeSet};

use super::index::Trees;
use super::probes::{around, sphere_around};
use super::vast::VastTarget;
use crate::geometry::{Convex, Obstacle, Overlap, Proximity};
use crate::math::{DVec3, Pose, WorldAabb};
use crate::simulation::{ColliderId, PartId, State};

/// What a query tests in place of a part, and its pose relative to `base`. For a box of a grid, that is
/// the whole grid.
#[inline]
pub fn obstacle_of(state: &State, id: PartId, base: DVec3) -> (Obstacle<'_>, Pose) {
    let part = &state.parts[id];
    let frame = state.bodies[part.body].frame.relative_to(base);
    match part.voxel_box.and_then(|_| state.mesh_of(part)) {
        Some((grid, local)) => (Obstacle::Mesh(grid), frame * local),
        None => (part.obstacle(), part.pose_in(frame)),
    }
}

pub struct Overlaps<'a> {
    state: &'a State,
    trees: &'a Trees,
    base: DVec3,
    shape: &'a Convex,
    pose: Pose,
    clearance: f32,
    /// The parts near the shape, in order of collider, once a compound has been met.
    near: Option<Vec<(ColliderId, PartId)>>,
    penetrations: BTreeMap<ColliderId, Vec<Proximity>>,
}

impl<'a> Overlaps<'a> {
    pub fn new(
        state: &'a State,
        trees: &'a Trees,
        base: DVec3,
        (shape, pose, clearance): (&'a Convex, Pose, f32),
    ) -> Self {
        Self {
            state,
            trees,
            base,
            shape,
            pose,
            clearance,
            near: None,
            penetrations: BTreeMap::new(),
        }
    }

    /// The penetrations of this part's collider. A convex collider has no internal edges, and needs
    /// none.
    pub fn penetrations(&mut self, id: PartId) -> &[Proximity] {
        let (state, collider) = (self.state, self.state.parts[id].collider);
        let parts = state.parts_of_collider.of(collider);
        let is_compound = parts
            .filter(|&id| !state.parts[id].is_piece())
            .nth(1)
            .is_some();
        if !is_compound && state.parts[id].mesh.is_none() {
            return &[];
        }
        if !self.penetrations.contains_key(&collider) {
            let ids = if is_compound {
                self.parts_near(collider)
            } else {
                vec![id]
            };
            let view_of = |&id: &PartId| {
                let sphere = || sphere_around(self.shape, self.pose, self.clearance);
                let vast = VastTarget::of(state, id, self.base, || sphere().0)?;
                // Depenetration may push the shape by its own width.
                let (center, size) = sphere();
                Some((id, vast.view(center.into(), size, 2.0 * size)))
            };
            let views = Vec::from_iter(ids.iter().filter_map(view_of));
            let place = |id| {
                let (obstacle, pose) = match views.iter().find(|it| it.0 == id) {
                    Some((_, view)) => (view.obstacle(), view.pose),
                    None => obstacle_of(state, id, self.base),
                };
                (obstacle, pose.to_local(self.pose))
            };
            let overlap = Overlap {
                shape: self.shape,
                clearance: self.clearance,
                parts: &Vec::from_iter(ids.into_iter().map(place)),
            };
            self.penetrations.insert(collider, overlap.penetrations());
        }
        &self.penetrations[&collider]
    }

    /// The collider's parts that the shape touches, and those that depenetration could push it
    /// into.
    fn parts_near(&mut self, collider: ColliderId) -> Vec<PartId> {
        let near = self.near.get_or_insert_with(|| {
            let (bounds, mut near) = (self.shape.aabb(self.pose), Vec::new());
            let bounds = bounds.grown(self.clearance + bounds.size().max_element());
            let reach = WorldAabb::at(self.base, bounds);
            let distances = |base| around(base, bounds);
            self.trees.search(self.base, distances, &mut 0.0, |id, _| {
                // The trees' boxes are rounded, and the result must not depend on how.
                let part = &self.state.parts[id];
                if reach.overlaps(&part.tight_bounds(self.state.bodies[part.body].frame)) {
                    near.push((part.collider, id));
                }
            });
            near.sort_unstable();
            near
        });
        let from = near.partition_point(|&(other, _)| other < collider);
        let own = near[from..].iter().take_while(|it| it.0 == collider);
        let mut pieces = BTreeSet::new();
        let is_new = |&id: &PartId| {
            let part = &self.state.parts[id];
            !part.is_piece() && pieces.insert(part.index)
        };
        own.map(|&(_, id)| id).filter(is_new).collect()
    }
}
