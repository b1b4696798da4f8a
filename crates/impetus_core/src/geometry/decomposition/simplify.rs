//! Leaves each piece with few vertices, by greedy insertion (Kamenev 1992, "A Class of Adaptive
//! Algorithms for Approximating Convex Bodies by Polyhedra"). The point p with the greatest
//!
//! ```text
//! error = max height of p above a face of the hull so far
//! ```
//!
//! is added, until that is small. Points that the body can rest on go in first, so it rests level.

use std::cmp::Reverse;

use std::sync::Arc;

use glam::DVec3;

use super::merge::Piece;
use super::plane::{Plane, area, distinct, ends, farthest};
use super::polytope::{Polytope, extents};
use super::sampling::rank;
use super::surface::Surface;
use crate::geometry::mass::check_mass;
use crate::geometry::{Convex, Hull, ShapeError};
use crate::math::Vec3;

/// A sheet's thickness.
const SHEET: f64 = 0.004;
/// A piece takes up to this many vertices to come within half the tolerance,
const FEW_VERTICES: usize = 32;
/// and up to this many to come within the tolerance.
const MAX_VERTICES: usize = 512;
/// Up to this many vertices are kept however little they add, so that simple shapes are exact.
const EXACT_VERTICES: usize = 16;
/// The vertices are chosen among this many.
const CANDIDATES: usize = 8192;
/// A face of the whole mesh's hull is rested on if it has this fraction of the area,
const BASE_AREA: f64 = 0.005;
/// and is among the largest so many.
const MAX_BASES: usize = 12;

pub fn finish(
    surface: &Surface,
    pieces: &[Piece],
    tolerance: f64,
) -> Result<Vec<Vec<Vec3>>, ShapeError> {
    let simplifier = Simplifier {
        surface,
        bases: bases(surface),
        tolerance,
    };
    pieces.iter().map(|it| simplifier.finish(it)).collect()
}

/// The planes on which the whole mesh can rest.
fn bases(surface: &Surface) -> Vec<Plane> {
    let Some(hull) = Polytope::around(&surface.points, surface.thinnest(), CANDIDATES) else {
        return Vec::new();
    };
    let mut triangles = Vec::from_iter(hull.triangles.iter().map(|it| (area(it), it)));
    triangles.sort_by_key(|(area, _)| Reverse(rank(area.length())));
    let mut faces = Vec::<(Plane, f64)>::new();
    for (area, corners) in triangles {
        let holds = |plane: &Plane| farthest(corners, |it| -plane.height(it)).1 < surface.precision;
        if let Some((_, sum)) = faces.iter_mut().find(|(plane, _)| holds(plane)) {
            *sum += area.length();
        } else if faces.len() < 8 * MAX_BASES {
            faces.push((
                Plane::through(corners[0], area.normalize_or_zero()),
                area.length(),
            ));
        }
    }
    let least = BASE_AREA
        * hull
            .triangles
            .iter()
            .map(|it| area(it).length())
            .sum::<f64>();
    faces.retain(|&(_, area)| area > least);
    faces.sort_by_key(|&(_, area)| Reverse(rank(area)));
    faces.iter().take(MAX_BASES).map(|it| it.0).collect()
}

struct Simplifier<'a> {
    surface: &'a Surface,
    bases: Vec<Plane>,
    tolerance: f64,
}

impl Simplifier<'_> {
    fn finish(&self, piece: &Piece) -> Result<Vec<Vec3>, ShapeError> {
        let thinnest = self.surface.thinnest();
        let is_sheet = piece.has_sheet || extents(&piece.points)[0].1 < self.surface.precision;
        let mut thickness = thinnest.max(if is_sheet { SHEET } else { 0.0 });
        loop {
            let chosen = self.choose(&piece.points, thickness).unwrap_or_default();
            let restored = Vec::from_iter(chosen.into_iter().map(|it| self.surface.restore(it)));
            match accepted(&restored) {
                // Rounding has flattened it, or it is a speck with too little mass.
                Err(_) if thickness < SHEET.max(8.0 * thinnest) => thickness *= 4.0,
                result => return result,
            }
        }
    }

    fn choose(&self, points: &[DVec3], thickness: f64) -> Option<Vec<DVec3>> {
        let mut rest = Polytope::around(points, thickness, CANDIDATES)?.corners;
        if rest.len() <= EXACT_VERTICES {
            return Some(rest);
        }
        let mut chosen = Polytope::around(&rest, 0.0, 4)?.corners;
        for base in &self.bases {
            chosen.extend(self.feet(points, base));
        }
        loop {
            let hull = Polytope::around(&chosen, 0.0, usize::MAX)?;
            chosen = hull.corners;
            let error = match chosen.len() {
                ..EXACT_VERTICES => self.surface.precision,
                EXACT_VERTICES..FEW_VERTICES => 0.5 * self.tolerance,
                _ => self.tolerance,
            };
            let peak = |face| (face, farthest(&rest, |point| Plane::height(face, point)));
            let peaks = hull.planes.iter().map(peak);
            let mut peaks = Vec::from_iter(peaks.filter(|&(_, (_, height))| height > error));
            let known = chosen.len();
            if peaks.is_empty() || known >= MAX_VERTICES {
                return Some(chosen);
            }
            // A large hull takes several at a time, over faces that the others do not replace.
            peaks.sort_by_key(|&(_, (_, height))| Reverse(rank(height)));
            for (face, (peak, _)) in peaks {
                if chosen.len() < (known + 1 + known / 8).min(MAX_VERTICES)
                    && chosen[known..].iter().all(|&new| face.height(new) < 0.0)
                {
                    chosen.push(peak);
                }
            }
            let is_outside = |point| hull.planes.iter().any(|it| it.height(point) > 0.0);
            rest.retain(|&point| !chosen[known..].contains(&point) && is_outside(point));
        }
    }

    /// Up to four points that span what a piece has in a base's plane.
    fn feet(&self, points: &[DVec3], base: &Plane) -> Vec<DVec3> {
        let touches = |point: &&DVec3| base.height(**point).abs() < self.surface.precision;
        let sole = Vec::from_iter(points.iter().filter(touches).copied());
        if sole.is_empty() {
            return sole;
        }
        let (heel, toe) = ends(&sole);
        let across = (toe - heel).cross(base.normal);
        let [left, right] = [across, -across].map(|way| farthest(&sole, |it| way.dot(it)).0);
        vec![heel, toe, left, right]
    }
}

/// The true corners among the points, if a collider can be made of them.
fn accepted(points: &[Vec3]) -> Result<Vec<Vec3>, ShapeError> {
    let hull = Hull::new(points)?;
    let corners = hull.polygons().flat_map(|(_, corners)| corners);
    let corners = distinct(corners.map(|corner| corner.as_dvec3()).collect());
    let points = Vec::from_iter(corners.iter().map(|corner| corner.as_vec3()));
    check_mass(Convex::Hull(Arc::new(Hull::new(&points)?)).mass())?;
    Ok(points)
}
