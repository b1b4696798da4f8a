//! Finds how a query's shape penetrates each mesh or compound, once for all the parts of a
//! collider.

use std::collections::{BTreeMap, BTreeSet};

use super::index::Trees;
use super::probes::around;
use crate::geometry::{Convex, Obstacle, Overlap, Proximity};
use crate::math::Pose;
use crate::simulation::{ColliderId, PartId, State};

/// What a query tests in place of a part, and its pose. For a box of a grid, that is the whole grid.
#[inline]
pub fn obstacle_of(state: &State, id: PartId) -> (Obstacle<'_>, Pose) {
    let part = &state.parts[id];
    match part.voxel_box.and_then(|_| state.mesh_of(part)) {
        Some((grid, local)) => (Obstacle::Mesh(grid), state.bodies[part.body].frame * local),
        None => (part.obstacle(), state.pose_of_part(id)),
    }
}

pub struct Overlaps<'a> {
    state: &'a State,
    trees: &'a Trees,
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
        (shape, pose, clearance): (&'a Convex, Pose, f32),
    ) -> Self {
        Self {
            state,
            trees,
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
            let place = |id| {
                let (obstacle, pose) = obstacle_of(state, id);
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
            let mut max_distance = self.clearance + bounds.size().max_element();
            for bvh in [&self.trees.resting, &self.trees.awake] {
                bvh.search(around(bounds), &mut max_distance, |id, _| {
                    near.push((self.state.parts[id].collider, id));
                });
            }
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
