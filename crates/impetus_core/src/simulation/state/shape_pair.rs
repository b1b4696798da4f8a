//! The two convex shapes that a pair stands for. For a mesh, that is one element or the mesh's
//! hull.

use std::borrow::Cow;

use super::Part;
use crate::geometry::{Convex, ElementId, ElementMesh};
use crate::math::lanes::prefetch;
use crate::math::{Pose, Vec3};
use crate::simulation::PartId;
use crate::simulation::storage::Table;

/// Two parts in pair order, and which element of the second is meant if that is a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShapePair {
    pub parts: [PartId; 2],
    pub element: Option<ElementId>,
}

impl ShapePair {
    /// The two parts as convex shapes. A mesh that comes first is replaced by its hull. That is
    /// exact for a lone triangle, and against a half-space. Other moving meshes meet as
    /// [convex pieces](super::decomposition), unless a static sensor meets a kinematic one.
    #[inline(always)]
    pub fn shapes(self, parts: &Table<PartId, Part>) -> [Cow<'_, Part>; 2] {
        let (a, b) = (&parts[self.parts[0]], &parts[self.parts[1]]);
        let first = match &a.mesh {
            None => Cow::Borrowed(a),
            Some(mesh) => Cow::Owned(a.hull(mesh)),
        };
        let second = match (&b.mesh, self.element) {
            (Some(mesh), Some(id)) => Cow::Owned(b.element(mesh, id)),
            _ => Cow::Borrowed(b),
        };
        [first, second]
    }

    /// Prefetches what [`Self::shapes`] and a collision test will read.
    #[inline(always)]
    pub fn prefetch(self, parts: &Table<PartId, Part>) {
        let [a, b] = self.parts.map(|id| &parts[id]);
        prefetch(a, size_of::<Part>());
        match (b.mesh.as_deref(), self.element) {
            (Some(ElementMesh::Triangles(mesh)), Some(id)) => {
                prefetch(mesh.triangle(id.index()), size_of::<[Vec3; 3]>())
            }
            _ => prefetch(b, size_of::<Part>()),
        }
    }
}

impl Part {
    /// Its shape, or that of one element of its mesh, and that shape's pose with the body at `frame`.
    #[inline]
    pub fn placed_shape(&self, element: Option<ElementId>, frame: Pose) -> (Convex, Pose) {
        let pose = self.pose_in(frame);
        match self
            .mesh
            .as_ref()
            .zip(element)
            .map(|(mesh, id)| mesh.element(id))
        {
            Some((triangle @ Convex::Triangle(_), _)) => (triangle, pose),
            Some((cuboid, site)) => (cuboid, site.within(pose)),
            None => (self.shape.clone(), pose),
        }
    }

    /// Its mesh's hull, as a part.
    #[inline(always)]
    pub(in crate::simulation) fn hull(&self, mesh: &ElementMesh) -> Self {
        self.with_shape(mesh.hull())
    }

    /// One element of its mesh, as a part.
    #[inline(always)]
    pub(in crate::simulation) fn element(&self, mesh: &ElementMesh, id: ElementId) -> Self {
        let (shape, site) = mesh.element(id);
        let mut part = self.with_shape(shape);
        if let Convex::Cuboid { half_size } = part.shape {
            (part.local, part.centered) = (site.within(self.local), false);
            part.extent.inner_radius = half_size.min_element() + self.skin;
        } else {
            // A triangle has no thickness, so only the other shape's limits the allowed penetration.
            (part.extent.inner_radius, part.material) = (f32::MAX, self.material_of(Some(id)));
        }
        part
    }

    #[inline(always)]
    fn with_shape(&self, shape: Convex) -> Self {
        Self {
            shape,
            mesh: None,
            ..*self
        }
    }
}
