//! Reads the triangles of a file's meshes.

use bevy::prelude::*;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::schema::Parsed;
use crate::gltf_file::check;
use crate::hierarchy::Placement;

/// How many vertices, indices and nodes the shapes of a scene may be made from. A small file can name one mesh many
/// times over.
const MAX_ELEMENTS: usize = 1 << 25;

/// How much of [`MAX_ELEMENTS`] has been used.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, count: usize) -> Parsed<()> {
        self.0 = self.0.saturating_add(count);
        let is_affordable = (self.0 <= MAX_ELEMENTS).then_some(());
        is_affordable.ok_or_else(|| {
            format!("the scene's shapes need over {MAX_ELEMENTS} vertices and indices")
        })
    }
}

#[derive(Default)]
pub struct Triangles {
    pub vertices: Vec<Vec3>,
    pub indices: Vec<[u32; 3]>,
    /// Some of the vertices are from points or lines, which only a hull can use.
    pub has_loose_vertices: bool,
}

impl Triangles {
    pub fn add(
        &mut self,
        primitive: &Primitive,
        place: Placement,
        buffers: &[Vec<u8>],
        budget: &mut Budget,
    ) -> Parsed<()> {
        let positions = primitive.get(&Semantic::Positions);
        let positions = positions.ok_or("it has no positions")?;
        check(&positions, Dimensions::Vec3, &[DataType::F32], buffers)?;
        budget.spend(positions.count())?;
        if let Some(indices) = primitive.indices() {
            let integers = [DataType::U8, DataType::U16, DataType::U32];
            check(&indices, Dimensions::Scalar, &integers, buffers)?;
            budget.spend(indices.count())?;
        }

        let reader = primitive.reader(|it| buffers.get(it.index()).map(Vec::as_slice));
        let points = reader
            .read_positions()
            .ok_or("its positions cannot be read")?;
        let first = self.vertices.len() as u32;
        self.vertices
            .extend(points.map(|it| place.point_to_world(it.into())));
        let count = self.vertices.len() as u32 - first;
        let indices: Vec<u32> = match reader.read_indices() {
            Some(indices) => indices.into_u32().collect(),
            None => (0..count).collect(),
        };
        if let Some(bad) = indices.iter().find(|&&it| it >= count) {
            return Err(format!("it names vertex {bad}, but has {count}"));
        }

        let runs = indices.windows(3);
        let triangles = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => runs
                .enumerate()
                .map(|(n, it)| [it[0], it[1 + n % 2], it[2 - n % 2]])
                .collect(),
            Mode::TriangleFan => runs.map(|it| [it[1], it[2], indices[0]]).collect(),
            _ => {
                self.has_loose_vertices = true;
                Vec::new()
            }
        };
        let is_mirrored = place.stretch.determinant() < 0.0;
        let wind = |[a, b, c]: [u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        self.indices.extend(
            triangles
                .into_iter()
                .map(|it| wind(it).map(|it| first + it)),
        );
        Ok(())
    }
}
