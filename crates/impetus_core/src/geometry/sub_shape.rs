//! Names the place in a collider that a hit or a contact is on.

use std::fmt;

use bevy_reflect::{Reflect, std_traits::ReflectDefault};
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{IVec3, UVec2};
use serde::{Deserialize, Serialize};

/// Which piece of a collider a hit or a contact is on. What does not apply to the shape is `None`.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct SubShape {
    /// The index of a compound's part. Of nested compounds, it is that in the outermost.
    pub part: Option<u32>,
    /// The index of a mesh's triangle, in the list that the mesh was made from.
    pub triangle: Option<u32>,
    /// A height field's cell. It lies between `heights[x][z]` and `heights[x + 1][z + 1]`, and is
    /// given as `(x, z)`.
    pub cell: Option<UVec2>,
    /// The cell of a grid of voxels.
    pub voxel: Option<IVec3>,
    /// The index of that triangle's or cell's material.
    pub material: Option<u32>,
}

impl SubShape {
    /// Names nothing, as for a sphere.
    pub const WHOLE: Self = Self {
        part: None,
        triangle: None,
        cell: None,
        voxel: None,
        material: None,
    };
}

/// In words: "part 2, triangle 17, material 1", or "the whole shape".
impl fmt::Display for SubShape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = [
            self.part.map(|it| format!("part {it}")),
            self.triangle.map(|it| format!("triangle {it}")),
            self.cell.map(|it| format!("cell {it}")),
            self.voxel.map(|it| format!("voxel {it}")),
            self.material.map(|it| format!("material {it}")),
        ];
        match Vec::from_iter(names.into_iter().flatten()) {
            names if names.is_empty() => formatter.write_str("the whole shape"),
            names => formatter.write_str(&names.join(", ")),
        }
    }
}
