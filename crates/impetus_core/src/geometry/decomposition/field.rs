//! The mesh's signed distance field, worked out where it is asked for.
//!
//! A point is inside a shell if a ray from it has the winding number
//!
//! ```text
//! Σ sign(normal · direction) ≠ 0,   over the shell's faces that the ray crosses
//! ```
//!
//! Three rays vote, so that one which slips through a crack does no harm (Nooruddin and Turk 2003,
//! "Simplification and Repair of Polygonal Models Using Volumetric Techniques"). The solid is the
//! union of the shells.

use std::cell::OnceCell;

use glam::DVec3;

use super::plane::{Plane, area, bounds, crossing, ends, mean};
use super::shells::Kind;
use super::surface::{Surface, Triangle};
use super::work::{PER_TRIANGLE, Work};
use crate::geometry::bvh::{Bvh, SweptAabb};
use crate::math::Aabb;

/// Far from each other, and from any direction that a model's faces are likely to contain.
const RAYS: [DVec3; 3] = [
    DVec3::new(0.947_13, 0.271_93, 0.170_29),
    DVec3::new(-0.213_47, -0.931_81, 0.293_53),
    DVec3::new(-0.310_37, 0.190_61, -0.931_31),
];

/// A long, thin triangle is boxed in slices, since one box would be mostly empty. These are the
/// most slices of one, and in all, and the length of the shortest.
const MAX_SLICES: usize = 12;
const SLIVER_BOXES: usize = 120_000;
const SHORTEST_SLICE: f64 = 0.04;

/// On which side of a triangle the air is.
#[derive(Clone, Copy, PartialEq)]
pub enum Air {
    Front,
    Back,
    Both,
    Neither,
}

impl Air {
    /// The factors that turn the triangle's normal toward the air.
    pub fn signs(self) -> &'static [f64] {
        match self {
            Self::Front => &[1.0],
            Self::Back => &[-1.0],
            Self::Both => &[1.0, -1.0],
            Self::Neither => &[],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Nearest {
    /// Negative inside.
    pub distance: f64,
    pub triangle: u32,
}

pub struct Field<'a> {
    pub surface: &'a Surface,
    pub work: &'a Work,
    tree: Bvh,
    has_solid: bool,
    air: Vec<OnceCell<Air>>,
}

impl<'a> Field<'a> {
    pub fn new(surface: &'a Surface, work: &'a Work) -> Self {
        let most = (SLIVER_BOXES / surface.triangles.len()).clamp(1, MAX_SLICES);
        let numbered = (0..).zip(&surface.triangles);
        let boxes = numbered
            .filter(|(_, triangle)| triangle.normal != DVec3::ZERO)
            .flat_map(|(index, triangle)| boxes(triangle, most).map(move |it| (index, it)));
        Self {
            surface,
            work,
            tree: Bvh::new(boxes.collect()),
            has_solid: surface.triangles.iter().any(|it| it.kind != Kind::Sheet),
            air: vec![OnceCell::new(); surface.triangles.len()],
        }
    }

    pub fn triangle(&self, index: u32) -> &'a Triangle {
        &self.surface.triangles[index as usize]
    }

    /// Up to a distance of `unsigned`, the sign is not worked out, and is positive.
    pub fn nearest(&self, point: DVec3, unsigned: f64) -> Nearest {
        let (rough, mut limit, mut best) = (point.as_vec3(), f32::INFINITY, (f64::INFINITY, 0));
        let distance = |bounds: &Aabb| {
            self.work.spend(1);
            Some(bounds.distance_squared(rough))
        };
        self.tree.search(distance, &mut limit, |index, limit| {
            self.work.spend(PER_TRIANGLE);
            let squared = self.triangle(index).nearest(point).distance_squared(point);
            if squared < best.0 {
                (best, *limit) = ((squared, index), squared as f32);
            }
        });
        let distance = best.0.sqrt();
        let is_inside = distance > unsigned && self.is_inside(point, None);
        Nearest {
            distance: if is_inside { -distance } else { distance },
            triangle: best.1,
        }
    }

    fn entry(&self, origin: DVec3, direction: DVec3) -> impl Fn(&Aabb) -> Option<f32> {
        let ray = SweptAabb::new(Aabb::around([origin.as_vec3()]), direction.as_vec3());
        move |bounds| {
            self.work.spend(1);
            ray.time_of_entry(bounds)
        }
    }

    /// How far a ray goes before it hits the mesh. It may start on it.
    pub fn cast(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let (mut limit, mut best) = (f32::INFINITY, None);
        let entry = self.entry(origin, direction);
        self.tree.search(entry, &mut limit, |index, limit| {
            self.work.spend(PER_TRIANGLE);
            if let Some(hit) = crossing(origin, direction, &self.triangle(index).corners)
                && hit > self.surface.precision
                && best.is_none_or(|best| hit < best)
            {
                (best, *limit) = (Some(hit), hit as f32);
            }
        });
        best
    }

    /// Whether a point is in a shell of the group, or of any group.
    pub fn is_inside(&self, point: DVec3, group: Option<u32>) -> bool {
        if !self.has_solid {
            return false;
        }
        let vote = |ray: usize| self.is_inside_along(point, RAYS[ray], group);
        let first = vote(0);
        if first == vote(1) { first } else { vote(2) }
    }

    fn is_inside_along(&self, point: DVec3, direction: DVec3, group: Option<u32>) -> bool {
        let (entry, mut hits) = (self.entry(point, direction), Vec::new());
        let visit = |index| {
            self.work.spend(PER_TRIANGLE);
            let triangle = self.triangle(index);
            if triangle.kind != Kind::Sheet
                && group.is_none_or(|group| group == triangle.group)
                && crossing(point, direction, &triangle.corners).is_some_and(|hit| hit > 0.0)
            {
                hits.push((triangle.shell, index));
            }
        };
        self.tree.each(|bounds| entry(bounds).is_some(), visit);
        hits.sort_unstable();
        hits.dedup();
        hits.chunk_by(|a, b| a.0 == b.0).any(|hits| {
            let normals = hits.iter().map(|it| self.triangle(it.1).normal);
            let leaving = normals.filter(|normal| normal.dot(direction) > 0.0).count();
            let is_wound = self.triangle(hits[0].1).kind == Kind::Wound;
            hits.len() % 2 == 1 || is_wound && 2 * leaving != hits.len()
        })
    }

    /// As if the triangle's group were the whole mesh. With no work left it counts as a sheet,
    /// which is never dropped.
    pub fn air(&self, index: u32) -> Air {
        let known = &self.air[index as usize];
        if known.get().is_none() && self.work.is_spent() {
            return Air::Both;
        }
        *known.get_or_init(|| {
            let triangle = self.triangle(index);
            let (middle, step) = (mean(&triangle.corners), self.surface.precision);
            let is_solid =
                |step: f64| self.is_inside(middle + step * triangle.normal, Some(triangle.group));
            match (is_solid(step), is_solid(-step)) {
                (false, true) => Air::Front,
                (true, false) => Air::Back,
                (false, false) => Air::Both,
                (true, true) => Air::Neither,
            }
        })
    }
}

/// At most `most` boxes that together hold a triangle.
fn boxes(triangle: &Triangle, most: usize) -> impl Iterator<Item = Aabb> {
    let (from, to) = ends(&triangle.corners);
    let (length, along) = (from.distance(to), (to - from).normalize());
    let width = 2.0 * area(&triangle.corners).length() / length;
    let count = ((length / SHORTEST_SLICE.max(4.0 * width)) as usize).clamp(1, most);
    (0..count).map(move |slice| {
        let mut corners = triangle.corners.to_vec();
        for (step, normal) in [(slice, -along), (slice + 1, along)] {
            if (1..count).contains(&step) {
                let point = from.lerp(to, step as f64 / count as f64);
                corners = Plane::through(point, normal).clip(&corners, 0.0);
            }
        }
        bounds(&corners)
    })
}
