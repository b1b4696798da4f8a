//! Mends the contacts on faces that lie inside a grid of voxels, between two of its boxes.
//!
//! A contact's normal must point out of the whole grid. If it leans toward a filled cell right
//! beside the contact, that cell is nearer to the other shape, and its box has the real contact.
//! Unlike the rule for [internal edges](super::internal_edges), this needs no supporting contact,
//! and so also holds for a grid that itself slides over something.
//!
//! A shape that has sunk into the grid would be pushed from box to box. So its contacts on buried
//! faces are turned toward the nearest point of the real surface.

use arrayvec::ArrayVec;

use crate::geometry::{Convex, ElementId, ManifoldPoint, PairCache, VoxelMesh, collide};
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::state::{Contact, ContactPoint, Part, ShapePair, State};
use crate::simulation::tuning::{FLUSH_PER_MARGIN, ROLLING_FLUSH_ANGLE};
use crate::simulation::{PairId, Settings};

/// One side of a pair, if that is a box of a grid.
#[derive(Clone, Copy)]
struct GridSide<'a> {
    voxels: &'a VoxelMesh,
    id: ElementId,
    side: usize,
    skin: f32,
    /// The frames of the two bodies, in the grid's.
    frames: [Pose; 2],
}

/// A contact that is all on buried faces of one of its two shapes.
pub struct Burial<'a> {
    /// The larger collider, if that is a grid. The smaller one comes out of it, and never the other
    /// way round, so that all the contacts of the two agree.
    ground: Option<GridSide<'a>>,
}

impl<'a> Burial<'a> {
    pub fn of(
        state: &'a State,
        shape_pair: ShapePair,
        contact: &Contact,
        point_count: usize,
    ) -> Option<Self> {
        let parts = shape_pair.parts.map(|id| &state.parts[id]);
        let boxes = [
            parts[0].voxel_box,
            parts[1].voxel_box.or(shape_pair.element),
        ];
        boxes[0].or(boxes[1])?;
        let contact = &mut { *contact };
        contact.move_pivot(None);
        let grids = [0, 1].map(|side| {
            let (id, (mesh, pose)) = (boxes[side]?, state.mesh_of(parts[side])?);
            let (voxels, own) = (mesh.as_voxels()?, pose.inverse());
            let frames = match side {
                0 => [own, own * contact.found_at.inverse()],
                _ => [own * contact.found_at, own],
            };
            Some(GridSide {
                voxels,
                id,
                side,
                skin: parts[side].skin,
                frames,
            })
        });
        let tolerance = FLUSH_PER_MARGIN * parts[0].margin().min(parts[1].margin());
        let is_buried = |grid: &GridSide| grid.buries(contact, point_count, tolerance);
        (point_count > 0 && grids.iter().flatten().any(is_buried)).then(|| {
            let size = |side: usize| {
                grids[side].map_or(parts[side].size, |it| it.voxels.bounding_radius())
            };
            Self {
                ground: grids[usize::from(size(1) >= size(0))],
            }
        })
    }

    /// Whether the centre of the smaller one's part is inside the other.
    pub fn holds_center(&self, parts: [&Part; 2]) -> bool {
        self.ground.is_some_and(
            |GridSide {
                 voxels,
                 side,
                 frames,
                 ..
             }| {
                let other = parts[1 - side];
                voxels.holds(other.pose_in(frames[1 - side]) * other.shape.inner_ball().0)
            },
        )
    }
}

impl GridSide<'_> {
    fn buries(&self, contact: &Contact, point_count: usize, tolerance: f32) -> bool {
        let Self {
            voxels,
            id,
            side,
            skin,
            frames,
        } = *self;
        let outward = frames[1].rotation * contact.normal * [1.0, -1.0][side];
        let points = contact.points[..point_count].iter();
        let points = points.map(|point| frames[side] * point.anchors[side] - outward * skin);
        // The corners of a patch may all be buried while its middle is open, as at a tunnel's end.
        let middle = points.clone().sum::<Vec3>() / point_count as f32;
        let is_buried =
            |point| voxels.is_buried(id, point, outward, ROLLING_FLUSH_ANGLE, tolerance);
        points.chain([middle]).all(is_buried)
    }

    /// The normal and the points, in the grid's frame, that push the other part out. Each point is
    /// on that part. `old` is one of the buried contact's.
    fn way_out(
        &self,
        other: &Part,
        old: &ContactPoint,
        settings: &Settings,
    ) -> Option<(Vec3, ArrayVec<ManifoldPoint, 4>)> {
        let pose = other.pose_in(self.frames[1 - self.side]);
        let overlap = (self.frames[0] * old.anchors[0]).midpoint(self.frames[1] * old.anchors[1]);
        let mut insides = [pose * other.shape.inner_ball().0, overlap].into_iter();
        let (inside, exit) = insides.find_map(|it| Some((it, self.voxels.way_out(it)?.0)))?;
        let plane = pose.to_local(Pose::new(exit.on_a, Rot::from_arc(Vec3::Y, exit.normal)));
        let cache = &mut PairCache::default();
        let found = collide(
            &other.shape,
            &Convex::HalfSpace,
            plane,
            0.0,
            settings.narrow_phase,
            cache,
        );
        let under = found.points[..found.count].iter().map(|&it| ManifoldPoint {
            on_a: pose * it.on_a,
            ..it
        });
        // What is under the plane may still be in the open, as beyond a ledge.
        let mut points = ArrayVec::from_iter(under.filter(|it| self.voxels.holds(it.on_a)));
        if points.is_empty() {
            points.push(ManifoldPoint {
                on_a: inside,
                ..exit.into()
            });
        }
        Some((exit.normal, points))
    }
}

/// Turns a pair's contact out of the grid if it has sunk into buried faces. Returns whether it is on
/// such faces and must be disabled instead.
pub(super) fn mend(state: &mut State, id: PairId) -> bool {
    let pair = &state.pairs[id];
    if pair.point_count == 0
        || state.contact_forces[id].bears_load() && !pair.is_always_checked_for_burial()
    {
        return false;
    }
    let mut contact = state.contacts[id];
    let Some(burial) = Burial::of(state, pair.shape_pair(), &contact, pair.point_count.into())
    else {
        return false;
    };
    let Some(ground @ GridSide { side, frames, .. }) = burial.ground.filter(|_| pair.has_sunk())
    else {
        return true;
    };
    contact.move_pivot(None);
    let other = &pair.shape_pair().shapes(&state.parts)[1 - side];
    let Some((outward, points)) = ground.way_out(other, &contact.points[0], &state.settings) else {
        return true;
    };
    contact.normal = frames[1].rotation.inverse() * outward * [1.0, -1.0][side];
    contact.reuse_within = 0.0;
    for (point, found) in contact.points.iter_mut().zip(&points) {
        let mut places = [found.on_a; 2];
        places[side] -= outward * found.separation;
        let anchors = [0, 1].map(|it| frames[it].to_local_point(places[it]));
        *point = ContactPoint {
            anchors,
            extra_gap: 0.0,
            feature: found.feature,
        };
    }
    let axis = state.bodies[pair.bodies[1]].frame.rotation * contact.normal;
    let pair = &mut state.pairs[id];
    (pair.point_count, pair.axis, pair.is_turning) = (points.len() as u8, axis, false);
    pair.separation = points.iter().map(|it| it.separation).fold(0.0, f32::min);
    state.contacts[id] = contact;
    // Its forces were along the old normal.
    state.contact_forces[id] = Default::default();
    false
}
