//! The boundary of each kind of shape.

use glam::{DAffine3, DVec3};

use super::lathe::{self, Polygon};
use super::{Boundary, Face, FaceKind, Symmetry, fan, vector_area};
use crate::geometry::{Convex, ElementMesh, Piece, Roundness, Solid};
use crate::math::Pose;

/// Half the side of the box that stands for a half-space, in metres. No position is outside it.
const HALF_SPACE: f64 = 4e9;
/// A face is large if it spans more than this share of its shape's longest side.
const LARGE_FACE: f64 = 0.25;

impl Solid {
    /// One for each piece but a half-space. It is built on first use.
    pub fn boundaries(&self) -> &[Boundary] {
        let bounded = self.parts.iter().filter(|piece| piece.shape.is_bounded());
        (self.boundaries.pieces).get_or_init(|| bounded.map(Boundary::of_piece).collect())
    }

    /// Convex polyhedra that fill it. A triangle mesh gives its hull, and a half-space a vast box.
    pub fn convex_cells(&self) -> &[Boundary] {
        let cells = |piece: &Piece| match piece.mesh.as_deref() {
            None => vec![Boundary::of_convex(&piece.shape, piece.pose)],
            Some(ElementMesh::Triangles(mesh)) => {
                vec![Boundary::of_convex(&mesh.hull(), piece.pose)]
            }
            Some(grid) => {
                let boxes = grid.elements().into_iter().map(|id| grid.element(id));
                boxes
                    .map(|(shape, site)| Boundary::of_convex(&shape, site.within(piece.pose)))
                    .collect()
            }
        };
        (self.boundaries.cells).get_or_init(|| self.parts.iter().flat_map(cells).collect())
    }
}

impl Boundary {
    fn of_piece(piece: &Piece) -> Self {
        let Some(mesh) = piece.mesh.as_deref() else {
            let boundary = Self::of_convex(&piece.shape, piece.pose);
            let volume = f64::from(piece.shape.mass().mass);
            // A segment weighs as much as a bar that is thicker than the one that collides.
            let thickening = f64::from(piece.density).sqrt();
            let growth = libm::cbrt(volume / boundary.volume);
            return boundary.scaled(growth * DVec3::new(thickening, 1.0, thickening));
        };
        let precise = |triangle: &[crate::math::Vec3; 3]| triangle.map(|it| it.as_dvec3());
        let mut triangles = match mesh {
            ElementMesh::Triangles(mesh) => match mesh.enclosure() {
                Some(all) => Vec::from_iter(all.iter().map(precise)),
                None => {
                    let shell = Vec::from_iter(mesh.triangles().iter().map(precise));
                    return Self::of_shell(&shell, mesh.thickness().into(), piece.pose);
                }
            },
            ElementMesh::Voxels(grid) => Vec::from_iter(grid.triangles().iter().map(precise)),
        };
        if triangles.iter().map(tetrahedron).sum::<f64>() < 0.0 {
            triangles.iter_mut().for_each(|it| it.swap(1, 2));
        }
        Self::new(triangles.iter().map(|it| (&it[..], true)), piece.pose)
    }

    fn of_convex(shape: &Convex, pose: Pose) -> Self {
        let polygons = polygons(shape);
        let mut boundary = Self::new(polygons.iter().map(|it| (&it[..], true)), pose);
        boundary.symmetry = match shape.roundness() {
            Roundness::Spherical { radius } => Symmetry::Spherical {
                radius: radius.into(),
            },
            Roundness::Axial { .. } => Symmetry::Axial,
            Roundness::Faceted | Roundness::Edges { .. } => Symmetry::None,
        };
        boundary
    }

    /// Each triangle becomes a prism.
    fn of_shell(triangles: &[[DVec3; 3]], thickness: f64, pose: Pose) -> Self {
        let prism = |triangle: &[DVec3; 3]| {
            let lift = vector_area(triangle).normalize_or_zero() * (0.5 * thickness);
            let [a, b, c] = *triangle;
            let side = |p, q| (vec![p - lift, q - lift, q + lift, p + lift], false);
            [
                (vec![a + lift, b + lift, c + lift], true),
                (vec![c - lift, b - lift, a - lift], true),
                side(a, b),
                side(b, c),
                side(c, a),
            ]
        };
        let polygons = Vec::from_iter(triangles.iter().flat_map(prism));
        Self::new(polygons.iter().map(|it| (&it.0[..], it.1)), pose)
    }

    /// Each polygon comes with whether it is on the outside.
    fn new<'a>(polygons: impl Iterator<Item = (&'a [DVec3], bool)>, pose: Pose) -> Self {
        let (mut corners, mut faces) = (Vec::new(), Vec::new());
        for (polygon, is_outside) in polygons {
            if vector_area(polygon) != DVec3::ZERO {
                corners.extend_from_slice(polygon);
                faces.push(Face {
                    corners: corners.len() - polygon.len()..corners.len(),
                    normal: DVec3::ZERO,
                    area: 0.0,
                    kind: match is_outside {
                        true => FaceKind::Small,
                        false => FaceKind::Hidden,
                    },
                });
            }
        }
        let unmeasured = Self {
            pose: pose.into(),
            center: DVec3::ZERO,
            half_size: DVec3::ZERO,
            volume: 0.0,
            area: 0.0,
            corners,
            faces,
            symmetry: Symmetry::None,
        };
        unmeasured.scaled(DVec3::ONE)
    }

    /// Scales the corners, and measures all that follows from them.
    fn scaled(mut self, factors: DVec3) -> Self {
        self.corners.iter_mut().for_each(|it| *it *= factors);
        let (min, max) = extremes(&self.corners);
        (self.center, self.half_size) = (min.midpoint(max), 0.5 * (max - min));
        (self.volume, self.area) = (0.0, 0.0);
        for face in &mut self.faces {
            let corners = &self.corners[face.corners.clone()];
            (face.normal, face.area) = vector_area(corners).normalize_and_length();
            self.volume += fan(corners).map(|it| tetrahedron(&it)).sum::<f64>();
            if face.kind != FaceKind::Hidden {
                self.area += face.area;
                let (low, high) = extremes(corners);
                let is_large = (high - low).max_element() > LARGE_FACE * (max - min).max_element();
                face.kind = match is_large {
                    true => FaceKind::Large,
                    false => FaceKind::Small,
                };
            }
        }
        self
    }
}

impl From<Pose> for DAffine3 {
    fn from(pose: Pose) -> Self {
        let rotation = glam::Quat::from(pose.rotation).as_dquat().normalize();
        Self::from_rotation_translation(rotation, pose.position.as_dvec3())
    }
}

fn polygons(shape: &Convex) -> Vec<Polygon> {
    match *shape {
        Convex::Sphere { radius } => lathe::round_cylinder(0.0, 0.0, radius.into()),
        Convex::Cuboid { half_size } => lathe::cuboid(half_size.as_dvec3(), 0.0),
        Convex::Capsule {
            radius,
            half_length,
        } => lathe::round_cylinder(0.0, half_length.into(), radius.into()),
        Convex::Cylinder {
            radius,
            half_height,
        } => lathe::frustum([radius.into(); 2], half_height.into()),
        Convex::Cone {
            radius,
            half_height,
        } => lathe::frustum([radius.into(), 0.0], half_height.into()),
        Convex::RoundCuboid { half_size, border } => {
            lathe::round_cuboid(half_size.as_dvec3(), border.into())
        }
        Convex::RoundCylinder {
            radius,
            half_height,
            border,
        } => lathe::round_cylinder(radius.into(), half_height.into(), border.into()),
        Convex::Hull(ref hull) => (hull.polygons())
            .map(|(_, corners)| corners.iter().map(|it| it.as_dvec3()).collect())
            .collect(),
        Convex::Triangle(_) => Vec::new(),
        Convex::HalfSpace => lathe::cuboid(DVec3::splat(HALF_SPACE), -HALF_SPACE),
    }
}

/// The signed volume between a triangle and the origin.
fn tetrahedron([a, b, c]: &[DVec3; 3]) -> f64 {
    a.dot(b.cross(*c)) / 6.0
}

fn extremes(points: &[DVec3]) -> (DVec3, DVec3) {
    let widen = |(min, max): (DVec3, DVec3), point: &DVec3| (min.min(*point), max.max(*point));
    (points.iter()).fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen)
}
