//! How much of a [`Collider`] lies under a plane.

use bevy::math::{DAffine3, DVec3};
use bevy::prelude::*;

use super::collider::Collider;
use crate::geometry::{Boundary, ClipPlane, Clipped, Convex, ElementMesh};
use crate::math::Pose;

/// The part of a collider that is under a plane, from [`Collider::submerged`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Submerged {
    /// In cubic metres.
    pub volume: f32,
    /// The centre of that volume, which is the centre of buoyancy.
    pub centroid: Vec3,
}

impl Collider {
    /// The volume that its mass comes from, in cubic metres. An open mesh counts as a thin sheet, and a segment as a
    /// thin bar. Where the parts of a compound overlap, each counts. A half-space has none.
    pub fn volume(&self) -> f32 {
        self.boundaries().iter().map(|it| it.volume).sum::<f64>() as f32
    }

    /// The part of its [`volume`](Self::volume) that is under a plane, when it is at a pose. The plane passes through
    /// `surface`, and `up` is its normal. `None` if no part is, or if an argument is not finite.
    ///
    /// It is exact for spheres and for shapes with flat faces. For other round shapes it is within 0.1% of the whole.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_impetus::prelude::*;
    /// let crate_ = Collider::cuboid(2.0, 1.0, 2.0);
    /// let wet = crate_.submerged(Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO, Dir3::Y).unwrap();
    /// assert_eq!((wet.volume, wet.centroid.y), (2.0, -0.25));
    /// ```
    pub fn submerged(
        &self,
        position: Vec3,
        rotation: impl Into<Quat>,
        surface: Vec3,
        up: Dir3,
    ) -> Option<Submerged> {
        let turn = DAffine3::from(Pose::new(Vec3::ZERO, rotation.into().into()));
        let normal = up.as_dvec3().normalize();
        let offset = normal.dot(surface.as_dvec3() - position.as_dvec3());
        let (mut clipped, mut volume, mut moment) = (Clipped::default(), 0.0, DVec3::ZERO);
        for boundary in self.boundaries() {
            let plane = ClipPlane { normal, offset };
            boundary.clip(turn * boundary.pose, normal, &[plane], &mut clipped);
            (volume, moment) = (volume + clipped.volume, clipped.moment + moment);
        }
        let centroid = position + (moment / volume).as_vec3();
        (volume > 0.0 && offset.is_finite() && centroid.is_finite()).then_some(Submerged {
            volume: volume as f32,
            centroid,
        })
    }

    /// The closed surface of each of its pieces, for [clipping](crate::clipping). Clones share them.
    pub fn boundaries(&self) -> &[Boundary] {
        self.solid().map_or(&[], |solid| solid.boundaries())
    }

    /// Convex polyhedra that fill it. A triangle mesh gives its convex hull, and a half-space a vast box.
    pub fn convex_cells(&self) -> &[Boundary] {
        self.solid().map_or(&[], |solid| solid.convex_cells())
    }

    /// Whether each of its pieces is a triangle, or a mesh or a height field that lies in one plane.
    pub fn is_flat(&self) -> bool {
        // This spares most meshes the search. The hull of a flat one is a plate, 1 cm thick at most.
        let is_thin = |cell: &Boundary| cell.volume <= 0.01 * cell.area;
        self.convex_cells().iter().all(is_thin)
            && self.solid().is_ok_and(|solid| {
                solid.parts.iter().all(|piece| match piece.mesh.as_deref() {
                    Some(ElementMesh::Triangles(mesh)) => are_coplanar(&mesh.triangles()),
                    Some(_) => false,
                    None => matches!(piece.shape, Convex::Triangle(_)),
                })
            })
    }
}

/// To within rounding, for corners that are measured from the middle of their mesh.
fn are_coplanar(triangles: &[[Vec3; 3]]) -> bool {
    let areas = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a));
    let sum = areas.fold(Vec3::ZERO, |sum, it| sum + it * sum.dot(it).signum());
    let (normal, corners) = (sum.normalize_or_zero(), triangles.as_flattened());
    let size = corners.iter().map(|it| it.length()).fold(0.0, f32::max);
    (corners.iter()).all(|&it| normal.dot(it - corners[0]).abs() <= 1e-5 * size)
}
