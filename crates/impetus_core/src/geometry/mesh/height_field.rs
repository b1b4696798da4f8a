//! A grid of heights, as two triangles for each cell.

use crate::geometry::ShapeError;
use crate::math::Vec3;

/// The grid is centred on the origin. Its rows follow each other along X, and its triangles face
/// the way that heights rise.
pub fn triangulate_height_field(
    heights: &[Vec<f32>],
    scale: Vec3,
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
    Ok((vertices, triangles.collect()))
}
