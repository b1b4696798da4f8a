//! Points in the air that no piece should cover, where samples on a hull's faces would miss them.
//!
//! A probe goes halfway between each two walls that face each other, so a cavity counts by its own
//! width and not by that of its mouth. A narrow hole that goes right through gets probes by its
//! wall, which count for more than their clearance.

use glam::DVec3;

use super::field::Field;
use super::plane::{edges, mean, nearest_on_segment};
use super::sampling::spread;
use super::shells::Kind;
use super::surface::Triangle;

/// The most triangles that are probed from, and the most edges of one rim.
const MAX_TRIANGLES: usize = 12_000;
const MAX_RIM_EDGES: usize = 32;
/// Holes between these widths, in tolerances, are narrow. The tolerance itself keeps a wider one
/// open, and a narrower one may close.
const NARROWEST: f64 = 0.25;
const WIDEST: f64 = 12.0;
/// A narrow hole's wall may move in by this fraction of its width.
const NARROWING: f64 = 0.08;
/// A blocked hole counts as this many tolerances: more than a dent, and less than a filled cavity.
const BLOCKED: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Probe {
    pub point: DVec3,
    /// The concavity of a hull that covers it.
    pub concavity: f64,
    pub hole: Option<Hole>,
}

/// A narrow hole, as seen from a point of its wall.
#[derive(Clone, Copy)]
pub struct Hole {
    pub wall: DVec3,
    /// To the opposite wall.
    pub across: DVec3,
    pub axis: DVec3,
}

pub fn place(field: &Field, tolerance: f64) -> Vec<Probe> {
    let mut placer = Placer {
        field,
        tolerance,
        probes: Vec::new(),
    };
    for rim in &field.surface.rims {
        placer.in_rim(rim);
    }
    let triangles = &field.surface.triangles;
    let walls = (0..).zip(triangles);
    let walls = walls.filter(|(_, it)| it.kind != Kind::Sheet && it.normal != DVec3::ZERO);
    for &(index, wall) in spread(&Vec::from_iter(walls), MAX_TRIANGLES) {
        if !field.work.is_spent() {
            placer.by_wall(index, wall);
        }
    }
    placer.probes
}

struct Placer<'a> {
    field: &'a Field<'a>,
    tolerance: f64,
    probes: Vec<Probe>,
}

impl Placer<'_> {
    fn is_narrow(&self, width: f64) -> bool {
        (NARROWEST..WIDEST).contains(&(width / self.tolerance))
    }

    fn in_rim(&mut self, rim: &[[DVec3; 2]]) {
        let middle = mean(rim.as_flattened());
        for &[from, to] in spread(rim, MAX_RIM_EDGES) {
            let wall = nearest_on_segment(middle, from, to);
            if self.is_narrow(2.0 * wall.distance(middle)) && !self.field.work.is_spent() {
                let across = 2.0 * (middle - wall);
                let axis = across.cross(to - from).normalize_or_zero();
                self.in_hole(Hole { wall, across, axis });
            }
        }
    }

    fn by_wall(&mut self, index: u32, wall: &Triangle) {
        let start = mean(&wall.corners);
        let Some(ahead) = self.field.cast(start, wall.normal) else {
            return;
        };
        let Some(behind) = self.field.cast(start, -wall.normal) else {
            return;
        };
        let &[sign] = self.field.air(index).signs() else {
            return;
        };
        let width = if sign > 0.0 { ahead } else { behind };
        let (outward, point) = (sign * wall.normal, start + 0.5 * sign * width * wall.normal);
        let concavity = self.field.nearest(point, self.tolerance).distance;
        if concavity > self.tolerance {
            let hole = None;
            self.probes.push(Probe {
                point,
                concavity,
                hole,
            });
        }
        // A hole is open at both ends of an axis and walled in around it. A groove is not.
        let is_axis = |&axis: &DVec3| {
            let (aside, cast) = (axis.cross(outward), |way| self.field.cast(point, way));
            let is_clear = |way| cast(way).is_none_or(|hit| hit > WIDEST * self.tolerance);
            cast(aside).is_some() && cast(-aside).is_some() && is_clear(axis) && is_clear(-axis)
        };
        let mut axes = edges(&wall.corners).map(|(from, to)| (to - from).normalize_or_zero());
        if self.is_narrow(width)
            && let Some(axis) = axes.find(is_axis)
        {
            let (wall, across) = (start, width * outward);
            self.in_hole(Hole { wall, across, axis });
        }
    }

    fn in_hole(&mut self, hole: Hole) {
        let (point, width) = (hole.wall + NARROWING * hole.across, hole.across.length());
        if self.field.nearest(point, 0.0).distance > 0.5 * NARROWING * width {
            self.probes.push(Probe {
                point,
                concavity: BLOCKED * self.tolerance,
                hole: Some(hole),
            });
        }
    }
}
