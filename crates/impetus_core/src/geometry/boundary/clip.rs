//! The part of a solid that lies behind some planes: its volume, centroid and surface.
//!
//! Each face is clipped as by Sutherland and Hodgman (1974, "Reentrant polygon clipping"). Each new
//! edge is joined to one point of the plane, which closes the surface again. On a concave solid
//! some of those triangles face backwards, and cancel the excess of the others. By the divergence
//! theorem the volume is then a sum of signed tetrahedra, one for each triangle a, b, c:
//!
//! ```text
//! V = Σ a · (b × c) / 6         V · centroid = Σ (a + b + c) / 4 · a · (b × c) / 6
//! ```
//!
//! A later plane would cut each of those triangles and double their number. So if one follows, the
//! edges are linked into polygons instead.
//!
//! A sphere that one plane cuts has a closed form.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{DAffine3, DMat3, DVec3};

use super::{Boundary, Face, FaceKind, Symmetry, fan, vector_area};

/// Keeps the points with `normal · p ≤ offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipPlane {
    /// Of unit length. It points away from what is kept.
    pub normal: DVec3,
    /// In metres.
    pub offset: f64,
}

impl ClipPlane {
    /// How far a point is in front of it.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// A point that stands for some area of a surface. A sum over patches approximates an integral.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Where it is.
    pub point: DVec3,
    /// Unit and outward.
    pub normal: DVec3,
    /// In square metres. On a cut it may be negative, to cancel other patches.
    pub area: f64,
    /// The index of the plane that it lies on, or `None` on the solid's own surface. The patches
    /// of a cut give its area and its first and second moments exactly.
    pub cut: Option<usize>,
}

/// The result of [`Boundary::clip`]. Use it again to keep its memory.
#[derive(Default)]
pub struct Clipped {
    /// In cubic metres.
    pub volume: f64,
    /// The centroid, times the volume.
    pub moment: DVec3,
    /// All of its surface.
    pub patches: Vec<Patch>,
    kept: Polygons,
    spare: Polygons,
    cutting: Vec<(usize, ClipPlane)>,
}

#[derive(Default)]
struct Polygons {
    corners: Vec<DVec3>,
    faces: Vec<Face>,
    /// The points of one face at which it crosses a plane, and whether it leaves there.
    crossings: Vec<(DVec3, bool)>,
    /// The edges that the cut has to close, as it must run along them.
    edges: Vec<[DVec3; 2]>,
}

impl Boundary {
    /// Finds what lies behind all the planes, when its frame is at `pose`.
    ///
    /// A round shape's facets are first turned to line up with the unit vector `up`. So the result
    /// does not change as the shape spins, and no facet can hold it at an angle.
    pub fn clip(&self, pose: DAffine3, up: DVec3, planes: &[ClipPlane], into: &mut Clipped) {
        (into.volume, into.moment) = (0.0, DVec3::ZERO);
        into.patches.clear();
        into.cutting.clear();
        let pose = self.lined_up(pose, up);
        let center = pose.transform_point3(self.center);
        for (index, plane) in planes.iter().enumerate() {
            let reach = match self.symmetry {
                Symmetry::Spherical { radius } => radius,
                _ => self.reach(&pose, plane.normal),
            };
            if plane.distance(center) >= reach {
                return;
            } else if plane.distance(center) > -reach {
                into.cutting.push((index, *plane));
            }
        }
        match self.symmetry {
            Symmetry::Spherical { radius } if into.cutting.len() <= 1 => {
                into.cap(center, radius, up);
            }
            _ => self.clip_faces(pose, into),
        }
    }

    fn lined_up(&self, pose: DAffine3, up: DVec3) -> DAffine3 {
        let (axis, side) = match self.symmetry {
            Symmetry::None => return pose,
            Symmetry::Spherical { .. } => (up, up.any_orthonormal_vector()),
            Symmetry::Axial => {
                let axis = pose.matrix3.y_axis;
                let side = axis.cross(up);
                // Nearer to upright than this, rounding would choose the side.
                if side.length_squared() < 1e-18 {
                    return pose;
                }
                (axis, side.normalize())
            }
        };
        let axes = DMat3::from_cols(side, axis, side.cross(axis));
        DAffine3::from_mat3_translation(axes, pose.translation)
    }

    fn clip_faces(&self, pose: DAffine3, into: &mut Clipped) {
        let (mut kept, mut spare) = (&mut into.kept, &mut into.spare);
        let (mut corners, mut faces) = (&self.corners[..], &self.faces[..]);
        for (count, &(index, plane)) in (1..).zip(&into.cutting) {
            let local = ClipPlane {
                normal: pose.matrix3.transpose() * plane.normal,
                offset: -plane.distance(pose.translation),
            };
            let apex = self.center - local.normal * local.distance(self.center);
            spare.corners.clear();
            spare.faces.clear();
            for face in faces {
                spare.add_clipped(face, &corners[face.corners.clone()], local);
            }
            spare.close(apex, local.normal, index, count < into.cutting.len());
            std::mem::swap(&mut kept, &mut spare);
            (corners, faces) = (&kept.corners, &kept.faces);
        }
        let (mut volume, mut moment) = (0.0, DVec3::ZERO);
        for face in faces {
            let corners = &corners[face.corners.clone()];
            for [a, b, c] in fan(corners) {
                let tetrahedron = a.dot(b.cross(c)) / 6.0;
                volume += tetrahedron;
                moment += (a + b + c) * (0.25 * tetrahedron);
            }
            sample(face, corners, &pose, &mut into.patches);
        }
        if volume > 0.0 {
            into.volume = volume;
            into.moment = pose.matrix3 * moment + pose.translation * volume;
        } else {
            into.patches.clear();
        }
    }
}

impl Polygons {
    fn add_clipped(&mut self, face: &Face, corners: &[DVec3], plane: ClipPlane) {
        let start = self.corners.len();
        self.crossings.clear();
        let mut from = corners[corners.len() - 1];
        let mut before = plane.distance(from);
        for &to in corners {
            let after = plane.distance(to);
            if (before > 0.0) != (after > 0.0) {
                // From the end that is kept, so that both faces of an edge find the same bits.
                let crossing = match after > 0.0 {
                    true => from + (to - from) * (before / (before - after)),
                    false => to + (from - to) * (after / (after - before)),
                };
                self.corners.push(crossing);
                self.crossings.push((crossing, after > 0.0));
            }
            if after <= 0.0 {
                self.corners.push(to);
            }
            (from, before) = (to, after);
        }
        for (index, &(exit, leaves)) in self.crossings.iter().enumerate() {
            let (entry, _) = self.crossings[(index + 1) % self.crossings.len()];
            if leaves && entry != exit {
                self.edges.push([entry, exit]);
            }
        }
        if self.corners.len() > start {
            self.faces.push(Face {
                corners: start..self.corners.len(),
                ..*face
            });
        }
    }

    /// Adds a face for each of the edges, or for each chain of them. One that is not a loop ends at the apex.
    fn close(&mut self, apex: DVec3, normal: DVec3, plane: usize, links: bool) {
        while let Some([first, mut last]) = self.edges.pop() {
            let start = self.corners.len();
            self.corners.push(first);
            while links
                && last != first
                && let Some(next) = self.edges.iter().position(|it| it[0] == last)
            {
                self.corners.push(last);
                last = self.edges.swap_remove(next)[1];
            }
            if last != first {
                self.corners.extend([last, apex]);
            }
            self.faces.push(Face {
                corners: start..self.corners.len(),
                normal,
                area: 0.0,
                kind: FaceKind::Cut(plane),
            });
        }
    }
}

/// Adds a face's patches. Three points of a triangle integrate any quadratic exactly (Strang and Fix 1973).
fn sample(face: &Face, corners: &[DVec3], pose: &DAffine3, patches: &mut Vec<Patch>) {
    let normal = pose.matrix3 * face.normal;
    let cut = match face.kind {
        FaceKind::Hidden => return,
        FaceKind::Cut(plane) => Some(plane),
        FaceKind::Small | FaceKind::Large => None,
    };
    let mut add = |point, area| {
        patches.push(Patch {
            point: pose.transform_point3(point),
            normal,
            area,
            cut,
        });
    };
    let (mut area, mut moment) = (0.0, DVec3::ZERO);
    for triangle in fan(corners) {
        let share = vector_area(&triangle).dot(face.normal) / 3.0;
        let sum = triangle[0] + triangle[1] + triangle[2];
        if face.kind == FaceKind::Small {
            (area, moment) = (area + 3.0 * share, moment + sum * share);
        } else {
            for corner in triangle {
                add(sum / 6.0 + 0.5 * corner, share);
            }
        }
    }
    if area > 0.0 {
        add(moment / area, area);
    }
}

impl Clipped {
    /// A spherical cap. Equal steps of height have equal areas, so its rings are at the nodes of
    /// Gauss-Legendre quadrature.
    fn cap(&mut self, center: DVec3, radius: f64, up: DVec3) {
        const NODES: [(f64, f64); 2] = [
            (0.339_981_043_584_856_3, 0.652_145_154_862_546_1),
            (0.861_136_311_594_052_6, 0.347_854_845_137_453_9),
        ];

        let cut = self.cutting.first().copied();
        let (up, level) = cut.map_or((up, radius), |(_, it)| (it.normal, -it.distance(center)));
        let (height, disc) = (radius + level, radius * radius - level * level);
        self.volume = PI * height * height * (radius - height / 3.0);
        self.moment = center * self.volume - up * (0.25 * PI * disc * disc);

        let (u, v) = up.any_orthonormal_pair();
        let (p, q) = ((u + v) * FRAC_1_SQRT_2, (u - v) * FRAC_1_SQRT_2);
        let spokes = [u, v, -u, -v, p, q, -p, -q];
        for (node, weight) in NODES.into_iter().flat_map(|(x, w)| [(x, w), (-x, w)]) {
            let sine = 0.5 * height / radius * (1.0 + node) - 1.0;
            let cosine = (1.0 - sine * sine).sqrt();
            self.patches.extend(spokes.map(|spoke| {
                let normal = up * sine + spoke * cosine;
                Patch {
                    point: center + normal * radius,
                    normal,
                    area: TAU * radius * height * weight / 16.0,
                    cut: None,
                }
            }));
        }
        if let Some((plane, _)) = cut {
            self.patches.extend(spokes[..4].iter().map(|&spoke| Patch {
                point: center + up * level + spoke * (0.5 * disc).sqrt(),
                normal: up,
                area: 0.25 * PI * disc,
                cut: Some(plane),
            }));
        }
    }
}
