//! The midphase: gives a part a pair with each nearby element of a mesh: a triangle, or a box
//! of voxels.
//!
//! The broad phase pairs the part with the whole mesh, and that pair never has points. Its
//! separation bound is the distance to the nearest element that has no pair of its own. So the
//! mesh's BVH is queried again only when the part may have moved that far.

use arrayvec::ArrayVec;

use super::PairId;
use super::narrow_phase::{max_relative_motion, rotational_motion};
use super::state::{Pair, Part, ShapePair, State};
use super::storage::Outboxes;
use super::tuning::TRIANGLE_PADDING_PER_RADIUS;
use super::workers::{Workers, chunks, runs};
use crate::geometry::{ElementId, ElementMesh, Vicinity};
use crate::math::lanes::prefetch;
use crate::math::{Pose, Vec3, WorldPose};

const SEARCHES_PER_BLOCK: usize = 8;

#[derive(Default)]
pub struct Midphase {
    /// The pairs with whole meshes whose elements must be looked up again.
    stale: Vec<PairId>,
    found_stale: Outboxes<PairId>,
    changes: Outboxes<Change, ElementSearch>,
}

#[derive(Clone, Copy)]
enum Change {
    Add(Pair),
    Remove(PairId),
}

impl Midphase {
    pub fn run(&mut self, state: &mut State, workers: Workers) {
        if state.mesh_pairs.len() == 0 {
            return;
        }
        self.find_stale(state, workers);
        let blocks = runs(&self.stale, SEARCHES_PER_BLOCK);
        workers.collect_with(&mut self.changes, blocks, |_, stale, changes, search| {
            search.find_changes(state, stale, changes);
        });
        for change in self.changes.iter() {
            match change {
                Change::Add(pair) => state.add_pair(pair),
                Change::Remove(id) => state.remove_pair(id),
            }
        }
    }

    fn find_stale(&mut self, state: &mut State, workers: Workers) {
        let (stride, awake) = (workers.stride(), &state.awake_pairs);
        let blocks = chunks(state.pairs.slots_to_write(awake), stride);
        workers.collect(&mut self.found_stale, blocks, |block, pairs, stale| {
            let with_meshes = state.mesh_pairs.in_block(block, stride);
            for (slot, id) in with_meshes.filter(|&(_, id)| awake.contains(id)) {
                let pair = &mut pairs[slot];
                let [a, b] = pair.bodies.map(|body| &state.bodies[body]);
                pair.separation -= max_relative_motion(pair, &a.displacement, &b.displacement);
                if pair.separation
                    <= pair.margin + max_relative_motion(pair, &a.predicted, &b.predicted)
                {
                    let part = &state.parts[pair.parts[0]];
                    let padding =
                        (TRIANGLE_PADDING_PER_RADIUS * part.size).min(part.extent.inner_radius);
                    pair.separation = pair.margin + padding.max(2.0 * pair.margin);
                    stale.push(id);
                }
            }
        });
        self.stale.clear();
        self.stale.extend(self.found_stale.iter());
    }
}

/// One thread's working memory.
#[derive(Default)]
struct ElementSearch {
    /// For each pair of a block, all the pairs of its first part.
    known: Vec<Vec<PairId>>,
    near: Vec<ElementId>,
    is_new: Vec<bool>,
}

impl ElementSearch {
    /// Compares the elements that are near now with those that have pairs.
    fn find_changes(&mut self, state: &State, stale: &[PairId], changes: &mut Vec<Change>) {
        let movers = ArrayVec::<_, SEARCHES_PER_BLOCK>::from_iter(
            stale.iter().map(|&id| state.pairs[id].parts[0]),
        );
        let Self {
            known,
            near,
            is_new,
        } = self;
        state
            .pairs_of_part
            .of_each::<SEARCHES_PER_BLOCK>(&movers, known, |id| {
                prefetch(&state.pairs[id], size_of::<Pair>());
                true
            });
        // Removals and additions alternate by part, so that a part's new pairs reuse the slots of
        // its lost ones and lie together in memory.
        for (&id, known) in stale.iter().zip(known) {
            let (pair, parts) = (&state.pairs[id], state.pairs[id].parts);
            let [a, b] = state.bodies_of(pair);
            near.clear();
            elements_near(
                parts.map(|part| &state.parts[part]),
                [a.frame, b.frame],
                a.predicted.shift - b.predicted.shift,
                pair.separation + rotational_motion(pair, &a.predicted, &b.predicted),
                near,
            );
            near.sort_unstable();
            is_new.clear();
            is_new.resize(near.len(), true);
            for &id in &*known {
                let old = &state.pairs[id];
                if let Some(element) = old.element.filter(|_| old.parts == parts) {
                    match near.binary_search(&element) {
                        Ok(place) => is_new[place] = false,
                        // It holds a merged manifold, whose forces must first pass to another pair.
                        Err(_) if state.manifold_holders.contains(id) => {}
                        Err(_) => changes.push(Change::Remove(id)),
                    }
                }
            }
            let new = near
                .iter()
                .zip(&*is_new)
                .filter(|it| *it.1)
                .map(|it| Some(*it.0));
            changes.extend(
                new.map(|element| Change::Add(state.new_pair(ShapePair { parts, element }))),
            );
        }
    }
}

/// Adds the elements of the second part that may come within `padding` of the first as that moves
/// by `shift`.
pub fn elements_near(
    [a, b]: [&Part; 2],
    frames: [WorldPose; 2],
    shift: Vec3,
    padding: f32,
    found: &mut Vec<ElementId>,
) {
    let Some(mesh) = &b.mesh else { return };
    let padding = padding + (a.skin + b.skin) + b.rounding();
    let a_in_mesh = b.local.to_local(a.pose_in(frames[1].to_local(frames[0])));
    let shift = b.pose_in(frames[1]).rotation.inverse() * shift;
    let bounds = a.shape.aabb(a_in_mesh).grown(padding);
    // A bounding sphere culls the many elements in the corners of the AABB.
    let (middle, radius) = (
        a.shape.inner_ball().0,
        a.size + padding + 0.5 * shift.length(),
    );
    let triangles = match &**mesh {
        ElementMesh::Triangles(triangles) if !mesh.has_vast_elements() => triangles,
        _ => {
            let middle = a_in_mesh * middle + shift * 0.5;
            return mesh.elements_along(bounds, shift, |id| {
                if mesh.bounds_of(id).distance_squared(middle) <= radius * radius {
                    found.push(id);
                }
            });
        }
    };
    let first = found.len();
    mesh.elements_along(
        bounds,
        shift,
        #[inline(always)]
        |id| {
            prefetch(triangles.triangle(id.index()), size_of::<[Vec3; 3]>());
            found.push(id);
        },
    );
    // A box in the part's own axes culls those beside a long or a flat shape.
    let to_part = a_in_mesh.rotation.inverse().to_mat3();
    let vicinity = Vicinity {
        bounds: (a.shape.aabb(Pose::IDENTITY).grown(padding)).swept(to_part * shift),
        middle: middle + to_part * shift * 0.5,
        radius,
    };
    let in_part = |point: Vec3| to_part * (point - a_in_mesh.position);
    let mut kept = first;
    for place in first..found.len() {
        let [p, q, r] = *triangles.triangle(found[place].index());
        found[kept] = found[place];
        kept += usize::from(vicinity.may_meet([in_part(p), in_part(q), in_part(r)]));
    }
    found.truncate(kept);
}
