//! A grid of heights, as two triangles for each cell.

use glam::UVec2;

use crate::geometry::ShapeError;
use crate::math::Vec3;

/// The grid is centred on the origin. Its rows follow each other along X, and its triangles face
/// the way that heights rise. Those of a hole have no area, so that the others keep their indices.
pub fn triangulate_height_field(
    heights: &[Vec<f32>],
    scale: Vec3,
    holes: &[UVec2],
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), ShapeError> {
    let (rows, columns) = (heights.len(), heights.first().map_or(0, Vec::len));
    if rows < 2 || columns < 2 || heights.iter().any(|row| row.len() != columns) {
        return Err(ShapeError::BadGrid);
    }
    if !scale.is_finite() || scale.x == 0.0 || scale.z == 0.0 {
        return Err(ShapeError::BadGridScale { scale });
    }
    let across = |index: usize, count: usize| index as f32 / (count - 1) as f32 - 0.5;
    let mut vertices = Vec::with_capacity(rows * columns);
    for (row, heights) in heights.iter().enumerate() {
        for (column, &height) in heights.iter().enumerate() {
            if !height.is_finite() {
                return Err(ShapeError::BadHeight { row, column });
            }
            vertices.push(Vec3::new(across(row, rows), height, across(column, columns)) * scale);
        }
    }
    let is_mirrored = scale.signum().element_product() < 0.0;
    let cells = (0..rows - 1).flat_map(|row| row * columns..(row + 1) * columns - 1);
    let triangles = cells
        .map(|corner| (corner as u32, (corner + columns) as u32))
        .flat_map(|(near, far)| [[near, near + 1, far], [near + 1, far + 1, far]])
        .map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
    let mut triangles = Vec::from_iter(triangles);
    for (index, &cell) in holes.iter().enumerate() {
        let (row, column) = (cell.x as usize, cell.y as usize);
        if row >= rows - 1 || column >= columns - 1 {
            return Err(ShapeError::BadHole { index, cell });
        }
        let first = 2 * (row * (columns - 1) + column);
        let corner = triangles[first][0];
        triangles[first..first + 2].fill([corner; 3]);
    }
    Ok((vertices, triangles))
}
