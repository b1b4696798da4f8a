//! Quickhull (Barber, Dobkin and Huhdanpaa 1996, "The Quickhull Algorithm for Convex Hulls";
//! Gregorius 2014, "Implementing Quickhull").
//!
//! It starts from a tetrahedron. Each face has an outside set: points p with
//!
//! ```text
//! normal · (p - vertex of the face) > 0
//! ```
//!
//! The farthest of them is the eye. The faces that the eye sees are replaced by a cone from their
//! horizon to it, until every outside set is empty. The test is exact, in integers.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;

use crate::geometry::predicates::{GridPlane, GridPoint};

/// A cloud thinner than this fraction of its largest coordinate is flat to within `f32` rounding.
const FLAT: f64 = 5e-7;

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Indices of points, counter-clockwise from outside.
    pub corners: [usize; 3],
    /// The triangle across the edge that leaves each corner.
    pub neighbours: [usize; 3],
}

pub struct Mesh {
    pub triangles: Vec<Triangle>,
    /// The cloud's longest and shortest dimensions, roughly.
    pub length: f64,
    pub thickness: f64,
}

/// `None` if the points enclose no volume.
pub fn triangulate(points: &[DVec3]) -> Option<Mesh> {
    triangulate_within(points, usize::MAX)
}

/// Stops when it has added `budget` points. Faces take turns, so the hull grows evenly.
pub fn triangulate_within(points: &[DVec3], budget: usize) -> Option<Mesh> {
    let (seed, length, thickness) = widest_tetrahedron(points)?;
    let snap = |point: &DVec3| GridPoint::new((*point - points[seed[0]]) / length);
    let mut builder = Builder {
        points: points.iter().map(snap).collect(),
        faces: Vec::new(),
        free: Vec::new(),
        pending: VecDeque::new(),
    };
    builder.start(seed);
    let mut taken = seed.len();
    while taken < budget
        && let Some(face) = builder.pending.pop_front()
    {
        if let Some(eye) = builder.farthest_outside(face) {
            builder.add_point(eye, face);
            taken += 1;
        }
    }
    Some(Mesh {
        triangles: builder.finish(),
        length,
        thickness,
    })
}

/// Its corners, with the last behind the first three; its longest edge; and its height.
fn widest_tetrahedron(points: &[DVec3]) -> Option<([usize; 4], f64, f64)> {
    let farthest = |measure: &dyn Fn(DVec3) -> f64| {
        let measured = points.iter().map(|&point| measure(point)).enumerate();
        measured.fold(
            (0, 0.0),
            |best, next| if next.1 > best.1 { next } else { best },
        )
    };
    let (a, _) = farthest(&|point| point.distance_squared(points[0]));
    let (b, length) = farthest(&|point| point.distance(points[a]));
    let along = points[b] - points[a];
    let (c, _) = farthest(&|point| along.cross(point - points[a]).length_squared());
    let normal = along.cross(points[c] - points[a]).try_normalize()?;
    let (d, height) = farthest(&|point| normal.dot(point - points[a]).abs());
    let (_, rounding) = farthest(&|point| point.abs().dot(normal.abs()));
    let corners = if normal.dot(points[d] - points[a]) < 0.0 {
        [a, b, c, d]
    } else {
        [a, c, b, d]
    };
    (height > FLAT * rounding.max(length)).then_some((corners, length, height))
}

struct Face {
    triangle: Triangle,
    plane: GridPlane,
    /// The outside set. Each point is in at most one.
    outside: Vec<usize>,
    removed: bool,
}

struct Builder {
    points: Vec<GridPoint>,
    faces: Vec<Face>,
    /// The indices of removed faces, for reuse.
    free: Vec<usize>,
    /// Faces that may have points outside.
    pending: VecDeque<usize>,
}

impl Builder {
    fn start(&mut self, [a, b, c, d]: [usize; 4]) {
        let faces = [
            ([a, b, c], [1, 2, 3]),
            ([b, a, d], [0, 3, 2]),
            ([c, b, d], [0, 1, 3]),
            ([a, c, d], [0, 2, 1]),
        ];
        let faces = faces.map(|(corners, neighbours)| {
            self.add_face(Triangle {
                corners,
                neighbours,
            })
        });
        self.assign_outside_points(0..self.points.len(), &faces);
    }

    fn height(&self, face: usize, point: usize) -> i128 {
        self.faces[face].plane.height(self.points[point])
    }

    fn farthest_outside(&self, face: usize) -> Option<usize> {
        self.faces[face]
            .outside
            .iter()
            .copied()
            .max_by_key(|&point| self.height(face, point))
    }

    fn add_face(&mut self, triangle: Triangle) -> usize {
        let face = Face {
            triangle,
            plane: GridPlane::through(triangle.corners.map(|i| self.points[i])),
            outside: Vec::new(),
            removed: false,
        };
        if let Some(place) = self.free.pop() {
            self.faces[place] = face;
            return place;
        }
        self.faces.push(face);
        self.faces.len() - 1
    }

    /// Points that are outside none of `faces` are inside the hull, and are dropped.
    fn assign_outside_points(&mut self, points: impl IntoIterator<Item = usize>, faces: &[usize]) {
        for point in points {
            if let Some(&face) = faces.iter().find(|&&face| self.height(face, point) > 0) {
                self.faces[face].outside.push(point);
            }
        }
        self.pending.extend(
            faces
                .iter()
                .filter(|&&face| !self.faces[face].outside.is_empty()),
        );
    }

    /// Replaces the faces that `eye` sees by a cone from their horizon to it.
    fn add_point(&mut self, eye: usize, visible_face: usize) {
        let (horizon, orphans) = self.remove_visible(eye, visible_face);
        let mut cone = BTreeMap::new();
        for (from, to, beyond) in horizon {
            let face = self.add_face(Triangle {
                corners: [from, to, eye],
                neighbours: [beyond; 3],
            });
            let Triangle {
                corners,
                neighbours,
            } = &mut self.faces[beyond].triangle;
            for side in (0..3).filter(|&side| corners[side] == to) {
                neighbours[side] = face;
            }
            cone.insert(from, face);
        }
        for &face in cone.values() {
            let next = cone[&self.faces[face].triangle.corners[1]];
            self.faces[face].triangle.neighbours[1] = next;
            self.faces[next].triangle.neighbours[2] = face;
        }
        self.assign_outside_points(orphans, &cone.into_values().collect::<Vec<_>>());
    }

    /// Returns the horizon's edges, each with the face beyond it, and the removed faces' outside
    /// points.
    fn remove_visible(
        &mut self,
        eye: usize,
        visible_face: usize,
    ) -> (Vec<(usize, usize, usize)>, Vec<usize>) {
        let (mut horizon, mut orphans, mut visible) = (Vec::new(), Vec::new(), vec![visible_face]);
        self.faces[visible_face].removed = true;
        while let Some(face) = visible.pop() {
            orphans.extend(std::mem::take(&mut self.faces[face].outside));
            self.free.push(face);
            let Triangle {
                corners,
                neighbours,
            } = self.faces[face].triangle;
            for (side, beyond) in neighbours.into_iter().enumerate() {
                if self.height(beyond, eye) <= 0 {
                    horizon.push((corners[side], corners[(side + 1) % 3], beyond));
                } else if !std::mem::replace(&mut self.faces[beyond].removed, true) {
                    visible.push(beyond);
                }
            }
        }
        (horizon, orphans)
    }

    fn finish(self) -> Vec<Triangle> {
        let kept = || {
            self.faces
                .iter()
                .enumerate()
                .filter(|(_, face)| !face.removed)
        };
        let mut new_index = vec![0; self.faces.len()];
        for (new, (old, _)) in kept().enumerate() {
            new_index[old] = new;
        }
        kept()
            .map(|(_, face)| Triangle {
                neighbours: face.triangle.neighbours.map(|old| new_index[old]),
                ..face.triangle
            })
            .collect()
    }
}
