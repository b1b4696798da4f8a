//! Penetration depth, by the expanding polytope algorithm (EPA; van den Bergen 2001, "Proximity
//! Queries and Penetration Depth Computation on 3D Game Objects").
//!
//! The depth is the distance from the origin to the surface of the Minkowski difference:
//!
//! ```text
//! depth = min over unit n of  support(n) · n
//! ```
//!
//! A polytope inside the difference gives a lower bound: the distance to its nearest face. The
//! support point along that face's normal gives an upper bound, and is added to the polytope, until
//! the bounds agree. Every normal tried would separate the shapes, so the best of them is a valid
//! answer if the search has to stop early.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::gjk::SeparatingAxis;
use super::minkowski::{MinkowskiDifference, SupportPoint};
use super::simplex::Simplex;
use crate::geometry::predicates::{self, GridPlane, GridPoint};

const MAX_VERTICES: usize = 96;
/// By Euler's formula, a closed surface of triangles has two for each vertex, less four.
const MAX_FACES: usize = 2 * MAX_VERTICES;

/// Starts from GJK's last simplex, and leaves it at the deepest features.
pub fn penetration(difference: &MinkowskiDifference, simplex: &mut Simplex) -> SeparatingAxis {
    let mut best = SeparatingAxis::UNKNOWN;
    if !expand_to_tetrahedron(difference, simplex, &mut best) {
        return best;
    }
    let mut polytope = Polytope {
        size: difference.diameter(),
        vertices: ArrayVec::new(),
        faces: ArrayVec::new(),
    };
    if polytope.start(simplex).is_none() {
        return along_an_axis(difference, best);
    }
    while let Some(face) = polytope.nearest_face() {
        let vertex = difference.support(face.normal);
        best.keep_wider(face.normal, -vertex.point.dot(face.normal));
        let least_depth = face.distance * (polytope.size / predicates::STEPS);
        if -best.gap - least_depth <= difference.precision || polytope.expand(vertex).is_none() {
            break;
        }
    }
    if let Some(exit) = polytope.exit(best) {
        *simplex = exit;
    }
    best
}

/// Grows the simplex into a tetrahedron. False if the origin turns out to be on the surface, as
/// when the difference is flat: `best` is then already the answer.
fn expand_to_tetrahedron(
    difference: &MinkowskiDifference,
    simplex: &mut Simplex,
    best: &mut SeparatingAxis,
) -> bool {
    loop {
        let direction = match simplex.vertices() {
            [_] => DVec3::Y,
            [a, b] => (b.point - a.point)
                .normalize_or(DVec3::X)
                .any_orthonormal_vector(),
            [a, b, c] => (b.point - a.point)
                .cross(c.point - a.point)
                .normalize_or(DVec3::Y),
            _ => return true,
        };
        let behind = simplex.vertices()[0].point.dot(direction) > 0.0;
        let outward = if behind { -direction } else { direction };
        let vertex = difference.support(outward);
        best.keep_wider(outward, -vertex.point.dot(outward));
        if best.gap >= -difference.precision {
            return false;
        }
        simplex.push(vertex);
    }
}

/// The fallback for a degenerate tetrahedron: the best of the six coordinate directions.
fn along_an_axis(difference: &MinkowskiDifference, mut best: SeparatingAxis) -> SeparatingAxis {
    for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        best.keep_wider(axis, -difference.support(axis).point.dot(axis));
    }
    best
}

#[derive(Clone, Copy)]
struct Face {
    normal: DVec3,
    /// From the origin, in grid steps.
    distance: f64,
    /// Counter-clockwise from outside.
    corners: [u8; 3],
}

struct Polytope {
    /// The half width of the grid of [`predicates`].
    size: f64,
    vertices: ArrayVec<(SupportPoint, GridPoint), MAX_VERTICES>,
    faces: ArrayVec<Face, MAX_FACES>,
}

impl Polytope {
    fn start(&mut self, tetrahedron: &Simplex) -> Option<()> {
        for &vertex in tetrahedron.vertices() {
            self.add_vertex(vertex)?;
        }
        if self.plane([0, 1, 2]).height(self.point(3)) > 0 {
            self.vertices.swap(1, 2);
        }
        let faces = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
        faces.into_iter().try_for_each(|face| self.add_face(face))
    }

    #[inline]
    fn point(&self, index: u8) -> GridPoint {
        self.vertices[usize::from(index)].1
    }

    #[inline]
    fn plane(&self, [a, b, c]: [u8; 3]) -> GridPlane {
        GridPlane::through([self.point(a), self.point(b), self.point(c)])
    }

    fn add_vertex(&mut self, vertex: SupportPoint) -> Option<u8> {
        self.vertices
            .try_push((vertex, GridPoint::new(vertex.point / self.size)))
            .ok()?;
        Some(self.vertices.len() as u8 - 1)
    }

    fn add_face(&mut self, corners: [u8; 3]) -> Option<()> {
        let normal = self.plane(corners).unit_normal()?;
        let distance = normal.dot(self.point(corners[0]).as_dvec3());
        self.faces
            .try_push(Face {
                normal,
                distance,
                corners,
            })
            .ok()
    }

    fn nearest_face(&self) -> Option<Face> {
        self.faces
            .iter()
            .reduce(|best, face| {
                if face.distance < best.distance {
                    face
                } else {
                    best
                }
            })
            .copied()
    }

    /// Replaces the faces that `vertex` sees by a cone from their horizon to it. `None` if it sees
    /// none, or if the polytope is full.
    fn expand(&mut self, vertex: SupportPoint) -> Option<()> {
        let apex = self.add_vertex(vertex)?;
        let (exact, point) = (self.point(apex), self.point(apex).as_dvec3());
        let mut horizon = ArrayVec::<[u8; 2], MAX_FACES>::new();
        for index in (0..self.faces.len()).rev() {
            let face = &self.faces[index];
            // Rounding is far below one grid step, so only a closer call needs the exact test.
            let height = face.normal.dot(point) - face.distance;
            if height > 1.0 || height > -1.0 && self.plane(face.corners).height(exact) > 0 {
                let [a, b, c] = self.faces.swap_remove(index).corners;
                // An edge between two removed faces turns up once each way, and cancels.
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match horizon.iter().position(|&edge| edge == [to, from]) {
                        Some(twin) => _ = horizon.swap_remove(twin),
                        None => horizon.try_push([from, to]).ok()?,
                    }
                }
            }
        }
        horizon.first()?;
        horizon
            .iter()
            .try_for_each(|&[from, to]| self.add_face([from, to, apex]))
    }

    /// The triangle that contains the nearest surface point. Several may be coplanar, so it is not
    /// always the face at which the search ended.
    fn exit(&self, best: SeparatingAxis) -> Option<Simplex> {
        let spot = best.normal * -best.gap;
        let distance_squared =
            |face: &Face| self.triangle_about(face, spot).reduce().length_squared();
        let facing = self
            .faces
            .iter()
            .filter(|face| face.normal.dot(best.normal) > 0.99);
        let (face, _) = facing
            .map(|face| (face, distance_squared(face)))
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut triangle = self.triangle_about(face, spot);
        triangle.reduce();
        Some(triangle)
    }

    /// A face as a simplex, with `origin` moved to the origin.
    fn triangle_about(&self, face: &Face, origin: DVec3) -> Simplex {
        let corner = |corner: usize| {
            let (vertex, _) = self.vertices[usize::from(face.corners[corner])];
            SupportPoint {
                point: vertex.point - origin,
                ..vertex
            }
        };
        let mut triangle = Simplex::new(corner(0));
        triangle.push(corner(1));
        triangle.push(corner(2));
        triangle
    }
}
