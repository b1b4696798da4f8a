//! Finds the piece and the element of a collider that a hit or a contact point is on.

use super::{Pair, Part, State};
use crate::geometry::{ElementId, Obstacle, SubShape};
use crate::math::{DVec3, Pose, Vec3};
use crate::simulation::{ColliderId, Material, PartId};

/// A place in a collider: the index of a piece, and a triangle or a single voxel of it. The default
/// is a collider that has no places to name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot(Option<(u32, Option<ElementId>)>);

impl Spot {
    pub(in crate::simulation) fn new(part: &Part, element: Option<ElementId>) -> Self {
        Self(part.has_name.then_some((part.index, element)))
    }
}

impl State {
    /// What the game knows a spot by.
    #[inline]
    pub fn sub_shape(&self, collider: ColliderId, Spot(spot): Spot) -> SubShape {
        let named = spot.and_then(|(piece, element)| {
            Some(self.collider(collider)?.solid.sub_shape(piece, element))
        });
        named.unwrap_or_default()
    }

    /// The spot of a part at a point of its body's frame. A mesh's element is looked up unless it is
    /// given.
    #[inline]
    pub(in crate::simulation) fn spot_on(
        &self,
        id: PartId,
        element: Option<ElementId>,
        point: Vec3,
    ) -> Spot {
        let part = &self.parts[id];
        let element = self.mesh_of(part).and_then(|(mesh, pose)| {
            let point = pose.to_local_point(point);
            let known = part.voxel_box.or(element);
            Some(mesh.pinpoint(
                known.or_else(|| Obstacle::Mesh(mesh).element_nearest(point))?,
                point,
            ))
        });
        Spot::new(part, element)
    }

    /// The spot of one side of a pair at a contact point's anchor. A merged manifold's point may lie
    /// on the piece of any pair that it stands for.
    pub(in crate::simulation) fn spot_of_contact(
        &self,
        pair: &Pair,
        side: usize,
        anchor: Vec3,
    ) -> Spot {
        let (id, element) = (pair.parts[side], pair.element.filter(|_| side == 1));
        let (own, mover) = (&self.parts[id], pair.parts[1 - side]);
        if !(own.has_name && pair.is_merged && pair.moving_part() == Some(mover)) {
            return self.spot_on(id, element, anchor);
        }
        let merged = self
            .pairs_of_part
            .of(mover)
            .map(|it| &self.pairs[it])
            .filter(|it| it.is_merged);
        let others = merged.map(|it| (it.parts[usize::from(it.parts[0] == mover)], it.element));
        let others = others.filter(|&(other, _)| self.parts[other].collider == own.collider);
        let nearest = nearest_of(
            [(id, element)].into_iter().chain(others),
            |(id, element)| {
                let (shape, pose) = self.parts[id].placed_shape(element, Pose::IDENTITY);
                distance(Obstacle::Convex(&shape), pose, anchor)
            },
        );
        let (id, element) = nearest.unwrap_or((id, element));
        self.spot_on(id, element, anchor)
    }

    fn named_part_near(&self, collider: ColliderId, point: DVec3) -> Option<PartId> {
        let parts = self
            .parts_of_collider
            .of(collider)
            .filter(|&id| self.parts[id].has_name && !self.parts[id].is_piece());
        nearest_of(parts, |id| {
            let pose = self.pose_of_part(id).relative_to(point);
            distance(self.parts[id].obstacle(), pose, Vec3::ZERO)
        })
    }

    /// The material of the triangle or cell of a collider that is nearest to a point of the world.
    pub fn material_at(&self, collider: ColliderId, point: DVec3) -> Option<Material> {
        let part = &self.parts[self.named_part_near(collider, point)?];
        Some(self.material_near(part, self.bodies[part.body].frame, point))
    }

    /// What is nearest in a collider to a point of the world.
    pub fn sub_shape_near(&self, collider: ColliderId, point: DVec3) -> SubShape {
        let spot = self.named_part_near(collider, point).map(|id| {
            self.spot_on(
                id,
                None,
                self.bodies[self.parts[id].body].frame.to_local_point(point),
            )
        });
        self.sub_shape(collider, spot.unwrap_or_default())
    }
}

fn distance(obstacle: Obstacle, pose: Pose, point: Vec3) -> f32 {
    let nearest = obstacle.nearest_to(pose.to_local_point(point), f32::MAX);
    nearest.map_or(f32::MAX, |it| it.separation.max(0.0))
}

/// The first of those that are nearest.
fn nearest_of<T: Copy>(items: impl Iterator<Item = T>, distance: impl Fn(T) -> f32) -> Option<T> {
    let measured = items.map(|item| (distance(item), item));
    Some(measured.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}
