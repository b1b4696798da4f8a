//! The two convex shapes that a pair stands for. For a mesh, that is one triangle or the mesh's
//! hull.

use std::borrow::Cow;

use super::{Extent, Part};
use crate::geometry::{Convex, TriangleMesh};
use crate::math::lanes::prefetch;
use crate::simulation::PartId;
use crate::simulation::storage::Table;

/// Two parts in pair order, and which triangle of the second is meant if that is a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShapePair {
    pub parts: [PartId; 2],
    pub triangle: Option<u32>,
}

impl ShapePair {
    /// The two parts as convex shapes. A mesh that comes first is replaced by its hull, since two
    /// surfaces have no inside to be pushed out of.
    #[inline(always)]
    pub fn shapes(self, parts: &Table<PartId, Part>) -> [Cow<'_, Part>; 2] {
        let (a, b) = (&parts[self.parts[0]], &parts[self.parts[1]]);
        let first = match &a.mesh {
            None => Cow::Borrowed(a),
            Some(mesh) => Cow::Owned(a.with_shape(mesh.hull(), a.extent)),
        };
        let second = match (&b.mesh, self.triangle) {
            (Some(mesh), Some(index)) => Cow::Owned(b.triangle(mesh, index)),
            _ => Cow::Borrowed(b),
        };
        [first, second]
    }

    /// Prefetches what [`Self::shapes`] and a collision test will read.
    #[inline(always)]
    pub fn prefetch(self, parts: &Table<PartId, Part>) {
        let [a, b] = self.parts.map(|id| &parts[id]);
        prefetch(a, size_of::<Part>());
        match self
            .triangle
            .and_then(|index| Some(b.mesh.as_ref()?.triangle(index)))
        {
            Some(corners) => prefetch(corners, size_of_val(corners)),
            None => prefetch(b, size_of::<Part>()),
        }
    }
}

impl Part {
    #[inline(always)]
    fn triangle(&self, mesh: &TriangleMesh, index: u32) -> Self {
        // A triangle has no thickness, so only the other shape's limits the allowed penetration.
        let extent = Extent {
            inner_radius: f32::MAX,
            ..self.extent
        };
        self.with_shape(Convex::Triangle(*mesh.triangle(index)), extent)
    }

    #[inline(always)]
    fn with_shape(&self, shape: Convex, extent: Extent) -> Self {
        Self {
            shape,
            mesh: None,
            extent,
            ..*self
        }
    }
}
