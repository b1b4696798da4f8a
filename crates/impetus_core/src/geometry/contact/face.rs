//! The side that a shape turns toward a contact.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use glam::Vec4;

use super::feature::Feature;
use crate::geometry::convex::{CUBOID_CORNERS, radial};
use crate::geometry::pair::least;
use crate::geometry::{Convex, triangle};
use crate::math::Vec3;

/// A hull's face with more corners is clipped as a polygon of some of them.
const MAX_FACE_CORNERS: usize = 32;
/// Each side of one face can add a corner to the other as it clips it.
pub const MAX_CORNERS: usize = 2 * MAX_FACE_CORNERS;
/// How many points of a cylinder's rim stand for its cap.
const RIM_POINTS: u32 = 8;
/// The cosine of 75 degrees: a triangle that is turned further away shows an edge, not its face.
const TRIANGLE_EDGE_ON: f32 = 0.26;
/// Corners of over 42 degrees keep within this by themselves.
const MOST_SLACKS_PAST_A_CORNER: f32 = 3.0;

/// Counter-clockwise from outside.
pub type Outline = ArrayVec<Corner, MAX_CORNERS>;

#[derive(Clone, Copy)]
pub struct Corner {
    /// X, Y, Z and a spare lane, so that it moves in one piece. It meets only lane-wise arithmetic.
    pub lanes: Vec4,
    pub vertex: Feature,
    /// The edge to the next corner.
    pub edge: Feature,
    /// For a corner made by clipping, the feature of the other face that made it.
    pub cut_by: Option<Feature>,
    /// If the outline goes on along a side of the other face, that side's place in it.
    pub follows: Option<u8>,
}

impl Corner {
    #[inline]
    fn new(lanes: Vec4, vertex: u32, edge: u32) -> Self {
        Self {
            lanes,
            vertex: Feature::vertex(vertex),
            edge: Feature::edge(edge),
            cut_by: None,
            follows: None,
        }
    }

    #[inline]
    pub fn point(&self) -> Vec3 {
        self.lanes.truncate()
    }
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
    /// The face toward `direction`, unless the shape is round there, and the core's reach that way.
    #[inline(always)]
    pub fn toward(shape: &Convex, direction: Vec3) -> (Option<Self>, f32) {
        let on_axis =
            |axis: usize| 2 * axis + (direction.cmpgt(Vec3::ZERO).bitmask() as usize >> axis & 1);
        let index = match *shape {
            Convex::Cuboid { .. } => on_axis(direction.abs().max_position()),
            Convex::Cylinder { .. } if direction.y.abs() > FRAC_1_SQRT_2 => on_axis(1),
            Convex::Hull(ref hull) => {
                let vertex = hull.farthest_vertex(direction);
                return (
                    Self::numbered(shape, hull.face_at(vertex, direction)),
                    hull.vertex(vertex).dot(direction),
                );
            }
            Convex::Triangle(ref corners) => {
                let front = triangle::normal(corners);
                let facing = front.dot(direction);
                let flat = (facing.abs() > TRIANGLE_EDGE_ON)
                    .then(|| Self::of_triangle(corners, front, usize::from(facing < 0.0)));
                return (flat, shape.height_along(direction));
            }
            Convex::HalfSpace => 0,
            _ => return (None, shape.height_along(direction)),
        };
        (Self::numbered(shape, index), shape.height_along(direction))
    }

    /// `None` if the shape has no such face. A cylinder's caps are numbered as a cuboid's would be.
    #[inline(always)]
    pub fn numbered(shape: &Convex, index: usize) -> Option<Self> {
        const NORMALS: [Vec3; 6] = [
            Vec3::NEG_X,
            Vec3::X,
            Vec3::NEG_Y,
            Vec3::Y,
            Vec3::NEG_Z,
            Vec3::Z,
        ];
        let (normal, offset) = match *shape {
            Convex::Cuboid { ref half_size } => (*NORMALS.get(index)?, half_size[index / 2]),
            Convex::Cylinder { half_height, .. } if index / 2 == 1 => (NORMALS[index], half_height),
            Convex::Hull(ref hull) => hull
                .faces()
                .get(index)
                .map(|face| (face.normal, face.offset))?,
            Convex::Triangle(ref corners) if index < 2 => {
                return Some(Self::of_triangle(corners, triangle::normal(corners), index));
            }
            Convex::HalfSpace if index == 0 => (Vec3::Y, 0.0),
            _ => return None,
        };
        Some(Self {
            index: index as u32,
            normal,
            offset,
        })
    }

    /// Face 0 is the front, and 1 the back.
    #[inline]
    fn of_triangle(corners: &[Vec3; 3], front: Vec3, index: usize) -> Self {
        let normal = if index == 0 { front } else { -front };
        Self {
            index: index as u32,
            normal,
            offset: normal.dot(corners[0]),
        }
    }

    /// The share of the usual slack that this face's sides may have. Sides that are moved outward meet
    /// far beyond a sharp corner, where there is nothing to rest on.
    #[inline(always)]
    pub fn share_of_slack(self, shape: &Convex) -> f32 {
        let bluntness = match *shape {
            Convex::Hull(ref hull) => hull.faces()[self.index as usize].bluntness,
            Convex::Triangle(ref corners) => triangle::bluntness(corners),
            _ => return 1.0,
        };
        least(MOST_SLACKS_PAST_A_CORNER * bluntness, 1.0)
    }

    /// Whether a point lies over this face of `shape`, at least `inset` from its edges.
    #[inline(always)]
    pub fn surrounds(self, shape: &Convex, point: Vec3, inset: f32) -> bool {
        match *shape {
            Convex::Cuboid { half_size } => {
                let spare = half_size - point.abs() - inset;
                (spare.cmpge(Vec3::ZERO) | self.normal.cmpne(Vec3::ZERO)).all()
            }
            Convex::Cylinder { radius, .. } => point.with_y(0.0).length() + inset <= radius,
            Convex::Hull(ref hull) => {
                let corners = hull.corners_of(&hull.faces()[self.index as usize]);
                corners
                    .iter()
                    .all(|corner| corner.inward.dot(point - corner.point.truncate()) >= inset)
            }
            Convex::Triangle(ref corners) => triangle::surrounds(corners, point, inset),
            Convex::HalfSpace => true,
            Convex::Sphere { .. } | Convex::Capsule { .. } => false,
        }
    }
}

/// A polygon, segment or point of a shape's core.
pub struct Face<'a> {
    /// `None` for a segment or a point.
    pub flat: Option<Flat>,
    /// None for the plane of a half-space.
    pub corners: &'a [Corner],
    /// The radius of a capsule or cylinder, and zero for other shapes.
    pub radius: f32,
    /// The origin of the shape's frame.
    pub origin: Vec3,
}

impl Face<'_> {
    #[inline]
    pub fn feature(&self) -> Feature {
        self.flat.map_or(SIDE, |flat| Feature::face(flat.index))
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
}

/// A round side and its ends are numbered after a cylinder's two rims.
const SIDE: Feature = Feature::edge(2 * RIM_POINTS);

/// Looks up the corners of `flat`, or of the round side toward `direction`, and has `place` carry
/// each out of the shape's frame. Gives the radius of a capsule or cylinder.
#[inline(always)]
pub fn trace(
    shape: &Convex,
    flat: Option<Flat>,
    direction: Vec3,
    place: impl Fn(Vec4) -> Vec4,
    outline: &mut Outline,
) -> f32 {
    let index = flat.map_or(0, |flat| flat.index as usize);
    let mut add =
        |point: Vec4, vertex: u32, edge: u32| outline.push(Corner::new(place(point), vertex, edge));
    match *shape {
        Convex::Sphere { .. } => trace_side(Vec3::ZERO, 0.0, add),
        Convex::Cuboid { half_size } => {
            for &(vertex, edge) in &CUBOID_FACES[index] {
                add(
                    half_size.extend(0.0) * CUBOID_CORNERS[usize::from(vertex) % 8],
                    vertex.into(),
                    edge.into(),
                );
            }
        }
        Convex::Capsule {
            radius,
            half_length,
        } => {
            trace_side(Vec3::ZERO, half_length, add);
            return radius;
        }
        Convex::Cylinder {
            radius,
            half_height,
        } => {
            match flat {
                Some(cap) => trace_cap(cap, radius, direction, add),
                None => trace_side(radial(direction) * radius, half_height, add),
            }
            return radius;
        }
        Convex::Hull(ref hull) => {
            let corners = hull.corners_of(&hull.faces()[index]);
            let (mut next, stride) = (0, corners.len().div_ceil(MAX_FACE_CORNERS));
            while let Some(corner) = corners.get(next) {
                add(corner.point, corner.vertex, corner.edge);
                next += stride;
            }
        }
        Convex::Triangle(ref corners) => trace_triangle(corners, flat, direction, add),
        Convex::HalfSpace => {}
    }
    0.0
}

/// Edge `i` runs from corner `i` to the next, as the front sees it.
#[inline]
fn trace_triangle(
    corners: &[Vec3; 3],
    flat: Option<Flat>,
    direction: Vec3,
    mut add: impl FnMut(Vec4, u32, u32),
) {
    let mut add =
        |(vertex, edge): (u32, u32)| add(corners[vertex as usize].extend(0.0), vertex, edge);
    match flat {
        Some(Flat { index: 0, .. }) => [(0, 0), (1, 1), (2, 2)].into_iter().for_each(add),
        Some(_) => [(0, 2), (2, 1), (1, 0)].into_iter().for_each(add),
        None => {
            let edge = (triangle::heights(corners, direction).min_position() as u32 + 1) % 3;
            add((edge, edge));
            add(((edge + 1) % 3, edge));
        }
    }
}

#[inline]
fn trace_side(middle: Vec3, half_length: f32, mut add: impl FnMut(Vec4, u32, u32)) {
    let first = 2 * RIM_POINTS;
    add(middle.with_y(-half_length).extend(0.0), first, first);
    if half_length > 0.0 {
        add(middle.with_y(half_length).extend(0.0), first + 1, first);
    }
}

/// The points are fixed on the rim, so a standing cylinder keeps them from step to step. On a
/// tilted one, the point nearest to the lowest spot slides there.
#[inline]
fn trace_cap(cap: Flat, radius: f32, direction: Vec3, mut add: impl FnMut(Vec4, u32, u32)) {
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

    let tilted = direction.with_y(0.0).length_squared() > TILTED * TILTED;
    let mut lowest = tilted.then(|| radial(direction));
    for (number, (x, z)) in (cap.index % 2 * RIM_POINTS..).zip(OCTAGON) {
        let fixed = Vec3::new(x, 0.0, -z * cap.normal.y);
        let outward = lowest
            .take_if(|lowest| lowest.dot(fixed) > NEAREST)
            .unwrap_or(fixed);
        add(
            (outward * radius + cap.normal * cap.offset).extend(0.0),
            number,
            number,
        );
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
    let mut outline = Outline::new();
    trace(
        shape,
        Flat::toward(shape, direction).0,
        direction,
        |point| point,
        &mut outline,
    );
    outline
        .iter()
        .map(|corner| corner.point() + direction * shape.rounding())
        .collect()
}

impl Convex {
    /// The normal and a point of the flat face toward `direction`, if the shape is bounded and has one there.
    pub fn plane_toward(&self, direction: Vec3) -> Option<(Vec3, Vec3)> {
        let face = Flat::toward(self, direction).0?;
        (!matches!(self, Self::HalfSpace)).then(|| (face.normal, self.support(face.normal).0))
    }
}
