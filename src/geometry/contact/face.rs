//! The side that a shape turns toward a contact.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;

use super::feature::Feature;
use crate::geometry::convex::{cuboid_corner, radial, signed};
use crate::geometry::{Convex, Hull};
use crate::math::{Mat3, Vec3};

/// A hull's face with more corners is clipped as a polygon of some of them.
pub const MAX_CORNERS: usize = 32;
/// How many points of a cylinder's rim stand for its cap.
const RIM_POINTS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: Vec3,
    pub vertex: Feature,
    /// The edge to the next corner.
    pub edge: Feature,
}

/// A flat face of a shape, before its corners are looked up.
#[derive(Clone, Copy)]
pub struct Flat {
    pub index: u32,
    pub normal: Vec3,
    /// The plane's distance from the origin, along `normal`.
    pub offset: f32,
}

impl Flat {
    /// `None` where the shape is round.
    #[inline]
    pub fn toward(shape: &Convex, direction: Vec3) -> Option<Self> {
        let on_axis = |axis: usize, offset: f32| {
            let positive = direction[axis] > 0.0;
            let normal = Vec3::AXES[axis] * signed(1.0, positive);
            Self {
                index: 2 * axis as u32 + u32::from(positive),
                normal,
                offset,
            }
        };
        match *shape {
            Convex::Sphere { .. } | Convex::Capsule { .. } => None,
            Convex::Cuboid { half_size } => {
                let axis = direction.abs().max_position();
                Some(on_axis(axis, half_size[axis]))
            }
            Convex::Cylinder { half_height, .. } => {
                (direction.y.abs() > FRAC_1_SQRT_2).then(|| on_axis(1, half_height))
            }
            Convex::Hull(ref hull) => {
                let index = hull.face_toward(direction);
                let face = &hull.faces()[index];
                Some(Self {
                    index: index as u32,
                    normal: face.normal,
                    offset: face.offset,
                })
            }
        }
    }
}

/// A polygon, segment or point of a shape's core.
pub struct Face {
    /// `None` for a segment or a point.
    pub flat: Option<Flat>,
    /// Counter-clockwise from outside.
    pub corners: ArrayVec<Corner, MAX_CORNERS>,
    /// The radius of a capsule or cylinder, and zero for other shapes.
    pub radius: f32,
    /// The origin of the shape's frame.
    pub origin: Vec3,
}

impl Face {
    #[inline]
    pub fn new(flat: Option<Flat>) -> Self {
        Self {
            flat,
            corners: ArrayVec::new(),
            radius: 0.0,
            origin: Vec3::ZERO,
        }
    }

    /// Looks up the corners. It fills the face in place, since a face is too large to move about.
    #[inline]
    pub fn trace(&mut self, shape: &Convex, direction: Vec3) {
        let index = self.flat.map_or(0, |flat| flat.index as usize);
        match *shape {
            Convex::Sphere { .. } => self.add(Vec3::ZERO, 0, 0),
            Convex::Cuboid { half_size } => {
                for (vertex, edge) in CUBOID_FACES[index] {
                    self.add(
                        cuboid_corner(half_size, vertex.into()),
                        vertex.into(),
                        edge.into(),
                    );
                }
            }
            Convex::Capsule {
                radius,
                half_length,
            } => self.trace_side(Vec3::ZERO, radius, half_length),
            Convex::Cylinder {
                radius,
                half_height,
            } => match self.flat {
                Some(cap) => self.trace_cap(cap, radius, direction),
                None => self.trace_side(radial(direction) * radius, radius, half_height),
            },
            Convex::Hull(ref hull) => self.trace_polygon(hull, index),
        }
    }

    #[inline]
    pub fn place(&mut self, axes: &Mat3, position: Vec3) {
        for corner in &mut self.corners {
            corner.point = *axes * corner.point + position;
        }
        if let Some(flat) = &mut self.flat {
            flat.normal = *axes * flat.normal;
            flat.offset += flat.normal.dot(position);
        }
        self.origin = position;
    }

    #[inline]
    pub fn feature(&self) -> Feature {
        self.flat
            .map_or(self.corners[0].edge, |flat| Feature::face(flat.index))
    }

    /// The radius of a cylinder's cap, and zero for any other face.
    #[inline]
    pub fn disc_radius(&self) -> f32 {
        if self.flat.is_some() {
            self.radius
        } else {
            0.0
        }
    }

    #[inline]
    fn add(&mut self, point: Vec3, vertex: u32, edge: u32) {
        self.corners.push(Corner {
            point,
            vertex: Feature::vertex(vertex),
            edge: Feature::edge(edge),
        });
    }

    #[inline]
    fn trace_polygon(&mut self, hull: &Hull, index: usize) {
        let corners = hull.corners_of(&hull.faces()[index]);
        for corner in corners.iter().step_by(corners.len().div_ceil(MAX_CORNERS)) {
            self.add(
                hull.vertex(corner.vertex as usize),
                corner.vertex,
                corner.edge,
            );
        }
    }

    /// Its features are numbered after those of a cylinder's two rims.
    fn trace_side(&mut self, middle: Vec3, radius: f32, half_length: f32) {
        let first = 2 * RIM_POINTS;
        self.radius = radius;
        self.add(middle.with_y(-half_length), first, first);
        if half_length > 0.0 {
            self.add(middle.with_y(half_length), first + 1, first);
        }
    }

    /// The points are fixed on the rim, so a standing cylinder keeps them from step to step. On a
    /// tilted one, the point nearest to the lowest spot slides there.
    fn trace_cap(&mut self, cap: Flat, radius: f32, direction: Vec3) {
        const D: f32 = FRAC_1_SQRT_2;
        const OCTAGON: [(f32, f32); RIM_POINTS as usize] = [
            (1.0, 0.0),
            (D, D),
            (0.0, 1.0),
            (-D, D),
            (-1.0, 0.0),
            (-D, -D),
            (0.0, -1.0),
            (D, -D),
        ];
        /// The cosine of half the angle between two points, rounded down.
        const NEAREST: f32 = 0.9238;
        /// Radians. Below it the rim sags between two points by under 1e-4 of the radius.
        const TILTED: f32 = 1e-3;

        let mut lowest =
            (direction.with_y(0.0).length_squared() > TILTED * TILTED).then(|| radial(direction));
        self.radius = radius;
        for (number, (x, z)) in (cap.index % 2 * RIM_POINTS..).zip(OCTAGON) {
            let fixed = Vec3::new(x, 0.0, -z * cap.normal.y);
            let outward = lowest
                .take_if(|lowest| lowest.dot(fixed) > NEAREST)
                .unwrap_or(fixed);
            self.add(outward * radius + cap.normal * cap.offset, number, number);
        }
    }
}

/// The corners of the faces -X, +X, -Y, +Y, -Z and +Z, each with the edge that leaves it. Edges 0
/// to 3 lie along X, 4 to 7 along Y, and 8 to 11 along Z.
const CUBOID_FACES: [[(u8, u8); 4]; 6] = [
    [(0, 8), (4, 6), (6, 10), (2, 4)],
    [(1, 5), (3, 11), (7, 7), (5, 9)],
    [(0, 0), (1, 9), (5, 2), (4, 8)],
    [(2, 10), (6, 3), (7, 11), (3, 1)],
    [(0, 4), (2, 1), (3, 5), (1, 0)],
    [(4, 2), (5, 7), (7, 3), (6, 6)],
];

/// The face, edge or point of a shape's surface that a manifold is clipped from, in the shape's
/// frame. `direction` is the unit contact normal in that frame, pointing out of the shape.
pub fn contact_face(shape: &Convex, direction: Vec3) -> Vec<Vec3> {
    let mut face = Face::new(Flat::toward(shape, direction));
    face.trace(shape, direction);
    face.corners
        .iter()
        .map(|corner| corner.point + direction * shape.rounding())
        .collect()
}
