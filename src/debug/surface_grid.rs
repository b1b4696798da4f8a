//! A grid of points on a fluid's surface, for lines or a mesh.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;

use crate::{FluidSample, FluidSurface};

/// How far a surface is shown from the eye, in metres: as far as Bevy's default camera sees.
const HORIZON: f64 = 1000.0;
/// The cells along a side of a surface with no waves.
const STILL_CELLS: usize = 16;
/// Near the eye, the shortest wave has about this many cells.
const CELLS_PER_WAVE: f64 = 8.0;

/// Each row crosses the surface from edge to edge. On a wide surface the points crowd around the eye.
pub struct SurfaceGrid {
    /// The number of rows, and of points in each.
    pub side: usize,
    /// Seen from above, the second row is to the left of the first.
    pub samples: Vec<FluidSample>,
}

impl SurfaceGrid {
    pub fn new(surface: &FluidSurface, eye: Vec3, cells: usize) -> Self {
        let (corners, normal) = (surface.outline(), surface.normal());
        let along = (corners[1] - corners[0]).normalize_or(normal.any_orthonormal_vector());
        let (across, eye) = (normal.cross(along), eye.as_dvec3());
        let below = eye - normal * normal.dot(eye - corners[0]);
        let flat = |it: &DVec3| DVec2::new(along.dot(*it - below), across.dot(*it - below));
        let outline = Vec::from_iter(corners.iter().map(flat));

        let wave = surface.shortest_wave().map(f64::from);
        let cells = wave.map_or(STILL_CELLS, |_| cells);
        let finest = wave.map_or(HORIZON, |it| it / CELLS_PER_WAVE);
        // From high above, a fine patch under the eye would be wasted.
        let core = (0.1 * finest * cells as f64).max(eye.distance(below));
        let rows = spread(range(outline.iter().map(|it| it.y)), core, cells);
        let samples = rows.flat_map(|(y, height)| {
            let row = spread(range(crossings(&outline, y)), core, cells);
            row.map(move |(x, width)| {
                let point = below + along * x + across * y;
                surface.sample(point.as_vec3(), width.max(height) as f32)
            })
        });
        Self {
            side: cells + 1,
            samples: samples.collect(),
        }
    }
}

/// The least and the greatest, but no more than the horizon from the point between them that is nearest to zero.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ranges = values.map(|it| (it, it));
    let (min, max) = (ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))).unwrap_or_default();
    let nearest = 0.0_f64.max(min).min(max);
    (min.max(nearest - HORIZON), max.min(nearest + HORIZON))
}

/// Where the edges of a convex polygon cross a row.
fn crossings(outline: &[DVec2], y: f64) -> impl Iterator<Item = f64> {
    /// Keeps the first and the last row from missing the polygon by rounding, in metres.
    const SLACK: f64 = 1e-4;

    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossing =
        edges.filter(move |(a, b)| a.y.min(b.y) - SLACK <= y && y <= a.y.max(b.y) + SLACK);
    crossing.map(move |(a, b)| match (b.y - a.y).abs() > SLACK {
        true => a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0),
        false => a.x,
    })
}

/// Places across a range, each with the gap to the next. They are even within `core` of zero, and widen beyond.
fn spread((min, max): (f64, f64), core: f64, cells: usize) -> impl Iterator<Item = (f64, f64)> {
    let [from, to] = [min, max].map(|it| libm::asinh(it / core));
    let step = (to - from) / cells as f64;
    (0..=cells).map(move |index| {
        let place = core * libm::sinh(from + step * index as f64);
        (place, step * libm::hypot(core, place))
    })
}
