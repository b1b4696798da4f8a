//! From a list of triangles to a [`TriangleMesh`].

use std::sync::OnceLock;

use glam::DVec3;

use super::weld::weld;
use super::{Labels, TriangleMesh};
use crate::geometry::bvh::Bvh;
use crate::geometry::shapes::triangle;
use crate::geometry::{Convex, VAST};
use crate::geometry::{MassProperties, ShapeError};
use crate::math::{Aabb, Vec3};

/// The greatest coordinate that a vertex may have, in metres.
const MAX_VERTEX_COORDINATE: f32 = 1e9;
/// A triangle narrower than this fraction of its length is degenerate.
const NO_WIDTH: f64 = 1e-7;

/// How thick a shell or a segment of this length is taken to be, for its mass: a centimetre, or a
/// hundredth of the length if that is less.
pub fn nominal_thickness(length: f32) -> f32 {
    0.01 * length.min(1.0)
}

impl TriangleMesh {
    /// Also returns the origin of the mesh's frame, in the coordinates of the given vertices.
    pub(in crate::geometry) fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        labels: Labels,
    ) -> Result<(Self, Vec3), ShapeError> {
        check(vertices, triangles)?;
        let (mut vertices, triangles) = weld(vertices, triangles);
        let bounds = Aabb::around(vertices.iter().copied());
        // Moving a vast mesh's vertices by a little would gain nothing, and would round them again.
        let is_central = bounds.center().abs().cmplt(0.125 * bounds.size());
        let stays = is_central & bounds.size().cmpgt(Vec3::splat(2.0 * VAST));
        let center = Vec3::select(stays, Vec3::ZERO, bounds.center());
        vertices.iter_mut().for_each(|vertex| *vertex -= center);
        let half_size = vertices
            .iter()
            .fold(Vec3::ZERO, |most, at| most.max(at.abs()));
        let corners = |indices: &[u32; 3]| indices.map(|index| vertices[index as usize]);
        let mut mesh = Self {
            triangles: triangles.iter().map(corners).collect(),
            tree: Bvh::default(),
            half_size,
            thickness: nominal_thickness(2.0 * half_size.max_element()),
            mass: MassProperties::default(),
            is_solid: false,
            has_vast_triangles: false,
            hull: OnceLock::new(),
            pieces: Vec::new(),
            labels,
        };
        let kept = mesh.distinct_triangles(&triangles);
        if kept.is_empty() {
            return Err(ShapeError::EmptyMesh);
        }
        mesh.has_vast_triangles = (mesh.triangles.iter()).any(|&it| Convex::Triangle(it).is_vast());
        let boxed = |&index: &u32| (index, Aabb::around(*mesh.triangle(index)));
        mesh.tree = Bvh::new(kept.iter().map(boxed).collect());
        let enclosed = is_closed(&triangles).then(|| mesh.enclosed_mass());
        mesh.is_solid = enclosed.flatten().is_some();
        mesh.mass = enclosed.flatten().unwrap_or_else(|| {
            let shell = kept.iter().map(|&index| mesh.precise_triangle(index));
            MassProperties::of_shell(mesh.thickness.into(), shell)
        });
        Ok((mesh, center))
    }

    fn precise_triangle(&self, index: u32) -> [DVec3; 3] {
        self.triangle(index).map(|corner| corner.as_dvec3())
    }

    /// The triangles that are neither degenerate nor a repeat of an earlier one.
    fn distinct_triangles(&self, indices: &[[u32; 3]]) -> Vec<u32> {
        let has_area = |&(_, index): &([u32; 3], u32)| {
            let corners = self.triangle(index);
            let length = f64::from(triangle::longest_side(corners));
            triangle::doubled_area(corners).length() > NO_WIDTH * length * length
        };
        let numbered = indices.iter().copied().zip(0..);
        let mut kept: Vec<_> = numbered.filter(has_area).collect();
        kept.iter_mut()
            .for_each(|(corners, _)| corners.sort_unstable());
        kept.sort_unstable();
        kept.dedup_by_key(|(corners, _)| *corners);
        kept.into_iter().map(|(_, index)| index).collect()
    }

    /// Of a closed mesh, which may be inside out. `None` if it holds no volume.
    fn enclosed_mass(&self) -> Option<MassProperties> {
        /// A volume under this fraction of the bounding box's is rounding, as in a two-sided sheet.
        const NO_VOLUME: f64 = 1e-9;

        let all = (0..self.triangles.len() as u32).map(|index| self.precise_triangle(index));
        let volume = all.clone().map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0;
        let outward = all.map(|[a, b, c]| if volume < 0.0 { [a, c, b] } else { [a, b, c] });
        let half_size = self.half_size.max(Vec3::splat(self.thickness));
        (volume.abs() > NO_VOLUME * 8.0 * half_size.as_dvec3().element_product())
            .then(|| MassProperties::of_surface(DVec3::ZERO, outward))
            .filter(|mass| mass.inertia.min_element() > 0.0)
    }
}

/// Whether the mesh is watertight: each edge is used as often in one direction as in the other.
fn is_closed(triangles: &[[u32; 3]]) -> bool {
    let edges = || {
        triangles
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
    };
    let mut forward: Vec<_> = edges().filter(|(from, to)| from < to).collect();
    let backward = edges().filter(|(from, to)| from > to);
    let mut backward: Vec<_> = backward.map(|(from, to)| (to, from)).collect();
    forward.sort_unstable();
    backward.sort_unstable();
    forward == backward
}

pub fn check(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), ShapeError> {
    if let Some(index) = vertices.iter().position(|vertex| !vertex.is_finite()) {
        return Err(ShapeError::BadVertex { index });
    }
    if vertices
        .iter()
        .any(|at| at.abs().max_element() > MAX_VERTEX_COORDINATE)
    {
        return Err(ShapeError::TooLarge);
    }
    let count = vertices.len();
    for (triangle, corners) in triangles.iter().enumerate() {
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(ShapeError::BadIndex {
                triangle,
                index,
                count,
            });
        }
    }
    Ok(())
}
