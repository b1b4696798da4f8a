//! Vertex welding, with a spatial hash (Ericson 2005, "Real-Time Collision Detection", section
//! 12.1). Models repeat a vertex for each normal and texture seam, not always with the same bits.

use std::collections::HashMap;

use glam::I64Vec3;

use crate::math::Vec3;

/// Vertices are welded if they differ by less than this fraction of the largest coordinate,
const RELATIVE_TOLERANCE: f32 = 1e-6;
/// and by less than this many metres.
const MAX_TOLERANCE: f32 = 1e-4;
/// A cell is this many tolerances wide, so that most vertices are near no other cell.
const CELL: f64 = 16.0;

/// The vertices that are used, each once, and the triangles in their order.
pub fn weld(vertices: &[Vec3], triangles: &[[u32; 3]]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let used = triangles
        .iter()
        .flatten()
        .map(|&index| vertices[index as usize]);
    let largest = used.fold(1e-20, |most, at| at.abs().max_element().max(most));
    let mut welder = Welder {
        tolerance: (RELATIVE_TOLERANCE * largest).min(MAX_TOLERANCE),
        kept: Vec::new(),
        cells: HashMap::new(),
    };
    let mut numbers = vec![None; vertices.len()];
    let mut renumber = |index: u32| {
        *numbers[index as usize].get_or_insert_with(|| welder.number(vertices[index as usize]))
    };
    let triangles = triangles.iter().map(|corners| corners.map(&mut renumber));
    let triangles = triangles.collect();
    (welder.kept, triangles)
}

struct Welder {
    tolerance: f32,
    kept: Vec<Vec3>,
    /// Only looked up, so its order has no effect.
    cells: HashMap<I64Vec3, Vec<u32>>,
}

impl Welder {
    fn number(&mut self, vertex: Vec3) -> u32 {
        self.find(vertex).unwrap_or_else(|| {
            let number = self.kept.len() as u32;
            self.kept.push(vertex);
            let cell = self.cell(vertex, 0.0);
            self.cells.entry(cell).or_default().push(number);
            number
        })
    }

    fn find(&self, vertex: Vec3) -> Option<u32> {
        let (low, high) = (self.cell(vertex, -1.0), self.cell(vertex, 1.0));
        let columns = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y)));
        columns
            .flat_map(|(x, y)| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .copied()
            .find(|&number| self.kept[number as usize].abs_diff_eq(vertex, self.tolerance))
    }

    /// The cell of a point that is `shift` tolerances from the vertex along each axis.
    fn cell(&self, vertex: Vec3, shift: f64) -> I64Vec3 {
        ((vertex.as_dvec3() / f64::from(self.tolerance) + shift) / CELL)
            .round()
            .as_i64vec3()
    }
}
