//! GJK's distance subalgorithm: the point of a simplex that is nearest to the origin.
//!
//! The origin's barycentric coordinates are signed volumes or areas (Ericson 2005, "Real-Time
//! Collision Detection", sections 3.4 and 5.1):
//!
//! ```text
//! nearest point = Σ λᵢ pᵢ        Σ λᵢ = 1,   λᵢ ≥ 0
//! ```
//!
//! If all are positive, the point is inside. Otherwise it is on a face or an edge opposite a vertex
//! whose coordinate is not, and each of those is tried.

use glam::DVec3;

use super::minkowski::SupportPoint;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub struct Simplex {
    vertices: [SupportPoint; 4],
    /// The nearest point's barycentric coordinates.
    weights: [f64; 4],
    len: usize,
}

/// A point of a simplex, with its barycentric coordinates. Unused vertices have zero.
#[derive(Clone, Copy)]
struct Nearest {
    point: DVec3,
    weights: [f64; 4],
}

impl Nearest {
    const NONE: Self = Self {
        point: DVec3::INFINITY,
        weights: [1.0, 0.0, 0.0, 0.0],
    };

    #[inline]
    fn keep_nearer(&mut self, other: Self) {
        if other.point.length_squared() < self.point.length_squared() {
            *self = other;
        }
    }
}

impl Simplex {
    #[inline]
    pub fn new(vertex: SupportPoint) -> Self {
        Self {
            vertices: [vertex; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            len: 1,
        }
    }

    #[inline]
    pub fn vertices(&self) -> &[SupportPoint] {
        &self.vertices[..self.len]
    }

    #[inline]
    pub fn push(&mut self, vertex: SupportPoint) {
        self.vertices[self.len] = vertex;
        self.weights[self.len] = 0.0;
        self.len += 1;
    }

    /// The witness point on the first core.
    #[inline]
    pub fn point_on_a(&self) -> Vec3 {
        let weighted = self.vertices().iter().zip(self.weights);
        weighted
            .map(|(vertex, weight)| vertex.on_a.as_dvec3() * weight)
            .sum::<DVec3>()
            .as_vec3()
    }

    /// Finds the nearest point to the origin, and drops the vertices that it does not need.
    #[inline]
    pub fn reduce(&mut self) -> DVec3 {
        let nearest = match self.len {
            1 => return self.vertices[0].point,
            2 => self.on_segment(0, 1),
            3 => self.on_triangle([0, 1, 2]),
            _ => self.on_tetrahedron(),
        };
        let mut kept = 0;
        for (index, &weight) in nearest.weights.iter().enumerate() {
            if weight > 0.0 {
                if kept != index {
                    self.vertices[kept] = self.vertices[index];
                }
                self.weights[kept] = weight;
                kept += 1;
            }
        }
        self.len = kept.max(1);
        nearest.point
    }

    /// If this is a triangle and `point` projects inside it, sets the weights to that projection.
    #[inline]
    pub fn project(&mut self, point: DVec3) -> bool {
        if self.len != 3 {
            return false;
        }
        let (_, weights) = project_origin([0, 1, 2].map(|i| self.vertices[i].point - point));
        let inside = weights.min_element() >= -1e-9 && weights != DVec3::ZERO;
        if inside {
            self.weights = weights.extend(0.0).to_array();
        }
        inside
    }

    #[inline]
    fn on_segment(&self, from: usize, to: usize) -> Nearest {
        let start = self.vertices[from].point;
        let along = self.vertices[to].point - start;
        let (reached, length) = (-start.dot(along), along.length_squared());
        let fraction = if reached <= 0.0 {
            0.0
        } else if reached >= length {
            1.0
        } else {
            reached / length
        };
        let mut weights = [0.0; 4];
        (weights[from], weights[to]) = (1.0 - fraction, fraction);
        Nearest {
            point: start + along * fraction,
            weights,
        }
    }

    #[inline]
    fn on_triangle(&self, [a, b, c]: [usize; 3]) -> Nearest {
        let (point, barycentric) = project_origin([
            self.vertices[a].point,
            self.vertices[b].point,
            self.vertices[c].point,
        ]);
        if barycentric.min_element() > 0.0 {
            let mut weights = [0.0; 4];
            (weights[a], weights[b], weights[c]) = barycentric.into();
            return Nearest { point, weights };
        }
        // The origin is beyond the edge opposite each corner that has no positive weight.
        let mut nearest = Nearest::NONE;
        for (fraction, from, to) in [
            (barycentric.x, b, c),
            (barycentric.y, c, a),
            (barycentric.z, a, b),
        ] {
            if fraction <= 0.0 {
                nearest.keep_nearer(self.on_segment(from, to));
            }
        }
        nearest
    }

    fn on_tetrahedron(&self) -> Nearest {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.point);
        let (ab, cd) = (a.cross(b), c.cross(d));
        let volumes = [b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)];
        let total: f64 = volumes.iter().sum();
        // A flat tetrahedron's volumes are rounding noise, so all its faces are tried.
        let noise = 1e-14
            * (ab.abs() + cd.abs()).max_element()
            * (a.abs() + b.abs() + c.abs() + d.abs()).max_element();
        let weights = if total.abs() > noise {
            volumes.map(|volume| volume / total)
        } else {
            [0.0; 4]
        };
        if weights.iter().all(|&weight| weight > 0.0) {
            return Nearest {
                point: DVec3::ZERO,
                weights,
            };
        }
        let mut nearest = Nearest::NONE;
        for (weight, face) in weights
            .into_iter()
            .zip([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])
        {
            if weight <= 0.0 {
                nearest.keep_nearer(self.on_triangle(face));
            }
        }
        nearest
    }
}

/// The origin's projection on a triangle's plane, and its barycentric coordinates. They are all
/// zero if the triangle has no area.
#[inline]
fn project_origin([a, b, c]: [DVec3; 3]) -> (DVec3, DVec3) {
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let area = normal.length_squared();
    if area <= 1e-22 * ab.length_squared() * ac.length_squared() {
        return (a, DVec3::ZERO);
    }
    let scaled = normal * (1.0 / area);
    let across = scaled.cross(a);
    let (on_b, on_c) = (-ac.dot(across), ab.dot(across));
    (
        normal * scaled.dot(a),
        DVec3::new(1.0 - on_b - on_c, on_b, on_c),
    )
}
