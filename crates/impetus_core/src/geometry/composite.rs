//! Shapes that are not convex, but meshes of convex *elements*: triangles, or boxes of voxels.
//!
//! A height field is made into a triangle mesh. A compound is not here: it is flattened into
//! [`Piece`](super::Piece)s, which the broad phase finds.

use super::bvh::SweptAabb;
use super::shapes::triangle;
use super::{
    Convex, ElementId, MassProperties, SubShape, SurfaceMaterial, TriangleMesh, VoxelMesh,
};
use crate::math::{Aabb, Pose, Vec3};

/// Its frame is at the middle of its bounding box.
#[derive(Debug)]
pub enum ElementMesh {
    Triangles(TriangleMesh),
    Voxels(VoxelMesh),
}

/// Where a convex piece is in an obstacle.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// `None` if the piece is the whole obstacle.
    pub element: Option<ElementId>,
    /// The origin of the piece's frame, whose axes are the obstacle's. Only a box has one of its own.
    pub origin: Vec3,
}

impl Site {
    /// A pose of the obstacle's frame, in the piece's.
    #[inline]
    pub fn to_local(self, pose: Pose) -> Pose {
        Pose::new(pose.position - self.origin, pose.rotation)
    }

    /// The piece's pose, given the obstacle's.
    #[inline]
    pub fn within(self, pose: Pose) -> Pose {
        Pose::new(pose * self.origin, pose.rotation)
    }
}

impl ElementMesh {
    #[inline]
    pub fn as_voxels(&self) -> Option<&VoxelMesh> {
        match self {
            Self::Triangles(_) => None,
            Self::Voxels(voxels) => Some(voxels),
        }
    }

    pub fn has_element(&self, id: ElementId) -> bool {
        match self {
            Self::Triangles(mesh) => id.is_triangle() && mesh.has_triangle(id.index()),
            Self::Voxels(voxels) => voxels.has_box(id),
        }
    }

    #[inline(always)]
    pub fn element(&self, id: ElementId) -> (Convex, Site) {
        let (shape, origin) = match self {
            Self::Triangles(mesh) => (Convex::Triangle(*mesh.triangle(id.index())), Vec3::ZERO),
            Self::Voxels(voxels) => voxels.placed_box(id),
        };
        let element = Some(id);
        (shape, Site { element, origin })
    }

    /// From a unit direction to the nearest normal of an element's faces.
    #[inline(always)]
    pub fn angle_to_a_face(&self, id: ElementId, direction: Vec3) -> f32 {
        match self {
            Self::Triangles(mesh) => {
                triangle::angle_to_normal(mesh.triangle(id.index()), direction)
            }
            Self::Voxels(voxels) => voxels.placed_box(id).0.angle_to_a_face(direction),
        }
    }

    #[inline]
    pub fn bounds_of(&self, id: ElementId) -> Aabb {
        match self {
            Self::Triangles(mesh) => Aabb::around(*mesh.triangle(id.index())),
            Self::Voxels(voxels) => voxels.bounds_of(id),
        }
    }

    #[inline]
    pub fn has_vast_elements(&self) -> bool {
        matches!(self, Self::Triangles(mesh) if mesh.has_vast_triangles)
    }

    pub fn has_materials(&self) -> bool {
        matches!(self, Self::Triangles(mesh) if mesh.labels.has_materials())
    }

    /// The element's own material, if it has one.
    #[inline]
    pub fn material_of(&self, id: ElementId) -> Option<&SurfaceMaterial> {
        match self {
            Self::Triangles(mesh) => mesh.labels.material(id.index()),
            Self::Voxels(_) => None,
        }
    }

    /// The smallest thing in an element that has a name, at a point: the triangle, or one voxel of
    /// the box.
    #[inline]
    pub fn pinpoint(&self, id: ElementId, point: Vec3) -> ElementId {
        self.as_voxels()
            .map_or(id, |voxels| voxels.voxel_nearest(id, point))
    }

    /// Of what [`Self::pinpoint`] gave.
    pub(super) fn name(&self, id: ElementId) -> SubShape {
        match self {
            Self::Triangles(mesh) => mesh.labels.name(id.index()),
            Self::Voxels(_) => SubShape {
                voxel: Some(VoxelMesh::lowest_cell(id)),
                ..SubShape::default()
            },
        }
    }

    /// The elements that collide.
    pub fn elements(&self) -> Vec<ElementId> {
        let mut all = Vec::new();
        self.each(|_| true, |id| all.push(id));
        all
    }

    /// Visits, in a fixed order, the elements whose bounds `aabb` meets as it moves by `shift`.
    #[inline]
    pub fn elements_along(&self, aabb: Aabb, shift: Vec3, mut visit: impl FnMut(ElementId)) {
        let (swept, moving) = (aabb.swept(shift), SweptAabb::new(aabb, shift));
        // For a short move, the swept box is tight enough without the slab test.
        let is_long = shift.abs().cmpgt(aabb.size()).any();
        if let Self::Triangles(mesh) = self
            && !is_long
        {
            return (mesh.tree()).each_overlapping(&swept, |it| visit(ElementId::of_triangle(it)));
        }
        let is_met = |bounds: &Aabb| {
            swept.overlaps(bounds)
                && (!is_long || moving.time_of_entry(bounds).is_some_and(|at| at <= 1.0))
        };
        self.each(is_met, visit);
    }

    #[inline]
    fn each(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(ElementId)) {
        match self {
            Self::Triangles(mesh) => mesh
                .tree()
                .each(passes, |it| visit(ElementId::of_triangle(it))),
            Self::Voxels(voxels) => voxels.each_box(passes, visit),
        }
    }

    /// Visits the elements whose bounds are at most `limit` away by some measure of `distance`,
    /// roughly nearest first. Each visit may lower the limit.
    #[inline]
    pub(super) fn search(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        mut limit: f32,
        mut visit: impl FnMut(ElementId, &mut f32),
    ) {
        match self {
            Self::Triangles(mesh) => mesh.tree().search(distance, &mut limit, |index, limit| {
                visit(ElementId::of_triangle(index), limit)
            }),
            Self::Voxels(voxels) => voxels.search(distance, limit, visit),
        }
    }

    /// The triangles of its surface.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        match self {
            Self::Triangles(mesh) => mesh.triangles(),
            Self::Voxels(voxels) => voxels.triangles(),
        }
    }

    /// Its convex hull, built on first use.
    pub fn hull(&self) -> Convex {
        match self {
            Self::Triangles(mesh) => mesh.hull(),
            Self::Voxels(voxels) => voxels.hull(),
        }
    }

    pub(super) fn bounding_cuboid(&self) -> Convex {
        match self {
            Self::Triangles(mesh) => mesh.bounding_cuboid(),
            Self::Voxels(voxels) => voxels.bounding_cuboid(),
        }
    }

    pub(super) fn mass(&self) -> MassProperties {
        match self {
            Self::Triangles(mesh) => mesh.mass(),
            Self::Voxels(voxels) => voxels.mass(),
        }
    }
}
