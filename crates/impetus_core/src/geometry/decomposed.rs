//! Gives the meshes in a shape their [convex decompositions](super::decomposition), and keeps the
//! result for all that share the shape.

use std::sync::Arc;

use super::decomposition::{DecompositionOptions, decompose};
use super::mesh::triangulate_height_field;
use super::{ColliderShape, ShapeError, Solid};

impl ColliderShape {
    /// Whether it has a mesh or a height field that is not decomposed. A lone triangle is convex.
    pub(super) fn lacks_pieces(&self) -> bool {
        match self {
            Self::TriangleMesh { .. } | Self::HeightField { .. } | Self::Detailed { .. } => true,
            Self::Compound { parts } => parts.iter().any(|part| part.2.lacks_pieces()),
            _ => false,
        }
    }

    /// The same shape, with pieces for each mesh that has none. It must be a valid shape.
    fn with_pieces(&self, options: DecompositionOptions) -> Result<Self, ShapeError> {
        let (surface, holes) = match self {
            Self::Compound { parts } => {
                let parts = (parts.iter())
                    .map(|(at, turn, part)| Ok((*at, *turn, part.with_pieces(options)?)));
                let parts = parts.collect::<Result<_, ShapeError>>()?;
                return Ok(Self::Compound { parts });
            }
            Self::Detailed { shape, holes, .. } => (&**shape, &holes[..]),
            plain => (plain, &[][..]),
        };
        let pieces = match surface {
            Self::TriangleMesh {
                vertices,
                triangles,
            } => decompose(vertices, triangles, options),
            Self::HeightField { heights, scale } => {
                let (vertices, triangles) = triangulate_height_field(heights, *scale, holes)?;
                decompose(&vertices, &triangles, options)
            }
            _ => return Ok(self.clone()),
        };
        Ok(Self::Decomposed {
            shape: Box::new(self.clone()),
            pieces: pieces?,
        })
    }
}

impl Solid {
    /// The same solid, with pieces for each mesh that has none. It is computed on every call.
    pub fn decomposed_with(&self, options: DecompositionOptions) -> Result<Self, ShapeError> {
        Self::new(&self.shape.with_pieces(options)?)
    }

    /// The same with the default options. The first call computes it, and any other waits for that
    /// one. So the result never depends on which thread asked, or when.
    pub fn decomposed(self: &Arc<Self>) -> Result<Arc<Self>, ShapeError> {
        let compute = || self.decomposed_with(Default::default()).map(Arc::new);
        match &self.decomposition {
            Some(slot) => slot.get_or_init(compute).clone(),
            None => Ok(self.clone()),
        }
    }

    /// Whether [`Self::decomposed`] gives another solid.
    pub fn lacks_pieces(&self) -> bool {
        self.decomposition.is_some()
    }

    /// Whether [`Self::decomposed`] would take time.
    pub fn awaits_decomposition(&self) -> bool {
        (self.decomposition.as_ref()).is_some_and(|slot| slot.get().is_none())
    }

    /// The other solid that [`Self::decomposed`] gave, if it was called.
    pub fn known_decomposition(&self) -> Option<&Arc<Self>> {
        self.decomposition.as_ref()?.get()?.as_ref().ok()
    }

    /// Takes a stored result in place of computing it.
    pub fn adopt_decomposition(&self, decomposed: Arc<Self>) {
        if let Some(slot) = self
            .decomposition
            .as_ref()
            .filter(|_| !decomposed.lacks_pieces())
        {
            slot.get_or_init(|| Ok(decomposed));
        }
    }
}
