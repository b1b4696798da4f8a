//! Spatial queries: ray casts, shape casts, overlaps and nearest points against all the parts.
//!
//! Each query is a [`Probe`]. It measures its distance to AABBs, so that the [`index`] can offer it
//! the nearest parts first, and then tests each of those exactly.

mod index;
mod overlaps;
mod probes;
mod vast;

pub(super) use index::Index;
pub use probes::{Hit, Nearest, Path, Probe, Ray, Target, Touch};

use self::overlaps::{Overlaps, obstacle_of};
use self::vast::VastTarget;
use super::state::{Part, Spot, State};
use super::{BodyId, BodyKind, ColliderId, Filter, PartId};
use crate::math::DVec3;

/// What a query's filter is told of a part.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub collider: ColliderId,
    pub body: BodyId,
    pub filter: Filter,
    pub kind: BodyKind,
    /// Where it was hit. A filter is not told that yet.
    pub spot: Spot,
}

impl Owner {
    #[inline]
    fn of(part: &Part, state: &State) -> Self {
        Self {
            collider: part.collider,
            body: part.body,
            filter: part.filter,
            kind: state.bodies[part.body].def.kind,
            spot: Spot::default(),
        }
    }
}

/// The first hit in [their order](Hit::order). Among equals the lowest collider wins, whatever the trees' shape.
pub(super) fn first_hit(
    state: &State,
    index: &Index,
    base: DVec3,
    probe: &impl Probe,
    max_distance: f32,
    accepts: impl Fn(Owner) -> bool,
) -> Option<(Owner, Hit)> {
    let mut first: Option<(PartId, Owner, Hit)> = None;
    search(
        state,
        index,
        base,
        probe,
        max_distance,
        accepts,
        |id, owner, hit, limit| {
            let found = (id, owner, hit);
            if first.is_none_or(|best| order(&found, &best).is_lt()) {
                (first, *limit) = (Some(found), hit.distance.max(0.0));
            }
        },
    );
    first.map(|(_, owner, hit)| (owner, hit))
}

/// Every hit, by rising distance.
pub(super) fn all_hits(
    state: &State,
    index: &Index,
    base: DVec3,
    probe: &impl Probe,
    max_distance: f32,
    accepts: impl Fn(Owner) -> bool,
) -> Vec<(Owner, Hit)> {
    let mut hits = Vec::new();
    search(
        state,
        index,
        base,
        probe,
        max_distance,
        accepts,
        |id, owner, hit, _| hits.push((id, owner, hit)),
    );
    hits.sort_by(order);
    hits.into_iter()
        .map(|(_, owner, hit)| (owner, hit))
        .collect()
}

/// By [`Hit::order`], and then by id.
#[inline]
fn order(a: &(PartId, Owner, Hit), b: &(PartId, Owner, Hit)) -> std::cmp::Ordering {
    let by_id = (a.1.collider, a.0).cmp(&(b.1.collider, b.0));
    a.2.order(&b.2).then(by_id)
}

/// Calls `found` with each hit within the limit, which `found` may lower.
fn search(
    state: &State,
    index: &Index,
    base: DVec3,
    probe: &impl Probe,
    max_distance: f32,
    accepts: impl Fn(Owner) -> bool,
    mut found: impl FnMut(PartId, Owner, Hit, &mut f32),
) {
    let mut limit = max_distance;
    let trees = index.trees(state);
    let mut overlaps = probe
        .solid()
        .map(|solid| Overlaps::new(state, trees, base, solid));
    // A grid that is split into parts answers once, as a whole.
    let mut grids = Vec::new();
    let mut visit = |id: PartId, limit: &mut f32| {
        let part = &state.parts[id];
        let owner = Owner::of(part, state);
        let grid = part.voxel_box.map(|_| (part.collider, part.index));
        if part.is_visible() && grid.is_none_or(|grid| !grids.contains(&grid)) && accepts(owner) {
            grids.extend(grid);
            let max_distance = *limit;
            if let Some(mut vast) = VastTarget::of(state, id, base, || probe.bounding_sphere().0) {
                vast.penetrations = overlaps.as_mut().map_or(&[], |it| it.penetrations(id));
                return vast.meet(probe, max_distance, |hit| {
                    let spot = Spot::new(part, hit.element);
                    found(id, Owner { spot, ..owner }, hit, limit);
                });
            }
            let (obstacle, pose) = obstacle_of(state, id, base);
            let mut report = |local: Hit| {
                let element = local.element.map(|id| obstacle.pinpoint(id, local.point));
                let spot = Spot::new(part, element);
                found(id, Owner { spot, ..owner }, local.moved_by(pose), limit);
            };
            let is_alone = state.parts_of_collider.of(part.collider).nth(1).is_none();
            if is_alone && let Some(hit) = probe.meet_quickly(obstacle, pose, max_distance) {
                return hit.into_iter().for_each(report);
            }
            let target = Target {
                obstacle,
                pose,
                penetrations: overlaps.as_mut().map_or(&[], |it| it.penetrations(id)),
            };
            probe.meet(target, max_distance, &mut report);
        }
    };
    trees.search(
        base,
        |base| probe.box_distances(base),
        &mut limit,
        &mut visit,
    );
}
