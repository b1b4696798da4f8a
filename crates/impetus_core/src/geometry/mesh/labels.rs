//! What a game knows a mesh's triangles by: their indices or their cells, and their materials.

use glam::UVec2;

use crate::geometry::{ShapeError, SubShape, SurfaceMaterial};

#[derive(Debug, Default)]
pub struct Labels {
    /// For a height field, how many cells it has along Z. Each is two triangles.
    columns: Option<u32>,
    materials: Vec<SurfaceMaterial>,
    /// For each triangle, or each cell. It is empty if there are no materials.
    indices: Vec<u32>,
}

impl Labels {
    /// For a mesh of so many triangles.
    pub fn new(
        triangles: usize,
        columns: Option<u32>,
        materials: &[SurfaceMaterial],
        indices: &[u32],
    ) -> Result<Self, ShapeError> {
        (materials.iter().enumerate()).try_for_each(|(index, material)| material.check(index))?;
        let (count, expected) = (indices.len(), columns.map_or(triangles, |_| triangles / 2));
        if count != expected && (count > 0 || !materials.is_empty()) {
            return Err(ShapeError::BadMaterialCount { count, expected });
        }
        if let Some(place) = indices
            .iter()
            .position(|&it| it as usize >= materials.len())
        {
            let (index, count) = (indices[place], materials.len());
            return Err(ShapeError::BadMaterialIndex {
                place,
                index,
                count,
            });
        }
        Ok(Self {
            columns,
            materials: materials.into(),
            indices: indices.into(),
        })
    }

    pub fn has_materials(&self) -> bool {
        !self.materials.is_empty()
    }

    #[inline]
    fn material_index(&self, triangle: u32) -> Option<u32> {
        let place = self.columns.map_or(triangle, |_| triangle / 2);
        self.indices.get(place as usize).copied()
    }

    #[inline]
    pub fn material(&self, triangle: u32) -> Option<&SurfaceMaterial> {
        self.materials.get(self.material_index(triangle)? as usize)
    }

    pub fn name(&self, triangle: u32) -> SubShape {
        let cell = |columns| UVec2::new(triangle / 2 / columns, triangle / 2 % columns);
        SubShape {
            triangle: self.columns.is_none().then_some(triangle),
            cell: self.columns.map(cell),
            material: self.material_index(triangle),
            ..SubShape::default()
        }
    }
}
