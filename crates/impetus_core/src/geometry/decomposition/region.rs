//! The part of a group of shells that lies in a convex cell.
//!
//! ```text
//! hull(solid ∩ cell) = hull(corners of the faces clipped to the cell,
//!                           corners of the cell that are in the solid)
//! ```
//!
//! So a cut needs no caps, and the mesh need not be watertight.

use glam::DVec3;

use super::field::{Air, Field};
use super::plane::{Plane, distinct, mean};
use super::sampling::spread;

/// The most points, away from the plane and on it, that stand for one side of a trial cut.
const TRIAL_POINTS: usize = 150;
/// The units of work that it takes to give a polygon to a new region.
const WORK_PER_POLYGON: usize = 20;

#[derive(Clone)]
pub struct Polygon {
    pub corners: Vec<DVec3>,
    /// The triangle that it was clipped from.
    pub triangle: u32,
}

pub struct Region {
    pub polygons: Vec<Polygon>,
    /// Those whose hull is the region's.
    pub points: Vec<DVec3>,
    group: u32,
    /// The cell is behind these.
    walls: Vec<Plane>,
    /// The cell's corners that are in the solid.
    buried: Vec<DVec3>,
}

impl Region {
    /// One for each group.
    pub fn all(field: &Field) -> Vec<Self> {
        let mut groups = vec![Vec::new(); field.surface.groups as usize];
        for (triangle, source) in (0..).zip(&field.surface.triangles) {
            if source.normal != DVec3::ZERO {
                let corners = source.corners.to_vec();
                groups[source.group as usize].push(Polygon { corners, triangle });
            }
        }
        let whole = |(group, polygons)| Self::new(group, polygons, Vec::new(), Vec::new());
        (0..).zip(groups).map(whole).collect()
    }

    fn new(group: u32, polygons: Vec<Polygon>, walls: Vec<Plane>, buried: Vec<DVec3>) -> Self {
        let corners = polygons.iter().flat_map(|polygon| &polygon.corners);
        Self {
            points: distinct(corners.chain(&buried).copied().collect()),
            polygons,
            group,
            walls,
            buried,
        }
    }

    /// What is behind the plane, and what is in front.
    pub fn split(&self, field: &Field, plane: Plane) -> [Self; 2] {
        field.work.spend(WORK_PER_POLYGON * self.polygons.len());
        let (margin, sides) = (field.surface.precision, plane.both_ways());
        let mut polygons = [Vec::new(), Vec::new()];
        self.sort(field, plane, |side, polygon, _| {
            polygons[side].push(Polygon {
                corners: sides[side].clip(&polygon.corners, margin),
                triangle: polygon.triangle,
            });
        });
        [0, 1].map(|side| {
            let wall = sides[side];
            let mut buried = self.buried_on(field, wall);
            buried.extend(self.buried.iter().filter(|&&it| wall.height(it) < -margin));
            let walls = [&self.walls[..], &[wall]].concat();
            let polygons = std::mem::take(&mut polygons[side]);
            Self::new(self.group, polygons, walls, buried)
        })
    }

    /// Points whose hulls are nearly those of a split's two sides. `outline` spans the region.
    pub fn try_split(&self, field: &Field, plane: Plane, outline: &[DVec3]) -> [Vec<DVec3>; 2] {
        let (margin, sides) = (field.surface.precision, plane.both_ways());
        let mut sections = [Vec::new(), Vec::new()];
        self.sort(field, plane, |side, polygon, touches| {
            if touches {
                let clipped = sides[side].clip(&polygon.corners, margin).into_iter();
                sections[side].extend(clipped.filter(|&it| plane.height(it).abs() <= margin));
            }
        });
        [0, 1].map(|side| {
            let is_behind = |point: &&DVec3| sides[side].height(**point) < -margin;
            let behind = Vec::from_iter(self.points.iter().filter(is_behind).copied());
            let section = distinct(std::mem::take(&mut sections[side]));
            field.work.spend(10 * section.len());
            let mut points = self.buried_on(field, sides[side]);
            points.extend(spread(&section, TRIAL_POINTS));
            points.extend(spread(&behind, TRIAL_POINTS));
            if behind.len() > TRIAL_POINTS {
                points.extend(outline.iter().filter(is_behind));
            }
            points
        })
    }

    /// Gives each polygon to the sides that it is on, and says whether it touches the plane.
    fn sort(&self, field: &Field, plane: Plane, mut give: impl FnMut(usize, &Polygon, bool)) {
        field.work.spend(2 * self.polygons.len());
        let (margin, mut counts, mut in_plane) = (field.surface.precision, [0, 0], Vec::new());
        for polygon in &self.polygons {
            let (mut reaches, mut touches) = ([false; 2], false);
            for &corner in &polygon.corners {
                let height = plane.height(corner);
                reaches[0] |= height < -margin;
                reaches[1] |= height > margin;
                touches |= height.abs() <= margin;
            }
            for side in (0..2).filter(|&side| reaches[side]) {
                counts[side] += 1;
                give(side, polygon, touches || reaches[1 - side]);
            }
            // A solid's face in the plane is spanned by the faces around it. A sheet's is not.
            if reaches == [false; 2] && field.air(polygon.triangle) == Air::Both {
                in_plane.push(polygon);
            }
        }
        let emptier = usize::from(counts[1] < counts[0]);
        for polygon in in_plane {
            give(emptier, polygon, true);
        }
    }

    /// The corners that a new wall gives the cell, if the solid is just behind them.
    fn buried_on(&self, field: &Field, wall: Plane) -> Vec<DVec3> {
        /// A square of this half-width covers the whole mesh.
        const REACH: f64 = 4.0;

        let (u, v) = wall.normal.any_orthonormal_pair();
        let square = [u + v, u - v, -u - v, v - u].map(|it| wall.normal * wall.offset + REACH * it);
        let clip = |face: Vec<DVec3>, other: &Plane| other.clip(&face, 0.0);
        let mut face = self.walls.iter().fold(square.to_vec(), clip);
        let (middle, step) = (mean(&face), 2.0 * field.surface.precision);
        face.retain(|&corner| {
            let inward = 2.0 * (middle - corner).normalize_or_zero() - wall.normal;
            corner.length() < 2.0 && field.is_inside(corner + step * inward, Some(self.group))
        });
        face
    }
}
