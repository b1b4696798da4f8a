//! Triangle meshes. A mesh is a surface: both of its sides collide, and it has no inside.

mod build;
mod height_field;
mod weld;

use std::sync::{Arc, OnceLock};

use super::bvh::{Bvh, SweptAabb};
use super::shapes::triangle;
use super::{CompositeShape, Convex, Hull, MassProperties};
use crate::math::{Aabb, Vec3};
pub(super) use build::check;
pub(super) use height_field::triangulate_height_field;
pub(super) use weld::weld;

/// Its frame is at the middle of its bounding box.
#[derive(Debug)]
pub struct TriangleMesh {
    /// In the order given. Each holds its own corners, so it takes one read from memory.
    triangles: Vec<[Vec3; 3]>,
    /// Without the triangles that have no area or repeat another.
    tree: Bvh,
    half_size: Vec3,
    /// The thickness used where it needs one: for a shell's mass, or the bounds of a flat mesh.
    thickness: f32,
    mass: MassProperties,
    hull: OnceLock<Convex>,
}

impl TriangleMesh {
    pub fn has_triangle(&self, index: u32) -> bool {
        (index as usize) < self.triangles.len()
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> &[Vec3; 3] {
        &self.triangles[index as usize]
    }

    /// Visits, in a fixed order, the triangles whose bounds `aabb` meets as it moves by `shift`.
    #[inline]
    pub fn triangles_along(&self, aabb: Aabb, shift: Vec3, visit: impl FnMut(u32)) {
        let (swept, moving) = (aabb.swept(shift), SweptAabb::new(aabb, shift));
        // For a short move, the swept box is tight enough without the slab test.
        let is_long = shift.abs().cmpgt(aabb.size()).any();
        let is_met = |bounds: &Aabb| {
            swept.overlaps(bounds)
                && (!is_long || moving.time_of_entry(bounds).is_some_and(|at| at <= 1.0))
        };
        self.tree.each(is_met, visit);
    }

    /// The triangles that collide.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut all = Vec::new();
        self.tree
            .each(|_| true, |index| all.push(*self.triangle(index)));
        all
    }

    /// Its convex hull, built on first use. That of a flat mesh is a thin plate.
    pub fn hull(&self) -> Convex {
        let build = || {
            let mut vertices = self.triangles.concat();
            vertices.sort_unstable_by_key(|at| at.to_array().map(f32::to_bits));
            vertices.dedup();
            let plate = || {
                let lift = triangle::normal(&self.triangles()[0]) * (0.5 * self.thickness);
                let sides = vertices.iter().flat_map(|&at| [at - lift, at + lift]);
                Hull::new(&sides.collect::<Vec<_>>())
            };
            let hull = Hull::new(&vertices).or_else(|_| plate());
            hull.map_or(self.bounding_cuboid(), |hull| Convex::Hull(Arc::new(hull)))
        };
        self.hull.get_or_init(build).clone()
    }

    /// Its bounding box.
    pub(super) fn bounding_cuboid(&self) -> Convex {
        Convex::Cuboid {
            half_size: self.half_size.max(Vec3::splat(0.5 * self.thickness)),
        }
    }

    pub(super) fn mass(&self) -> MassProperties {
        self.mass
    }
}

impl CompositeShape for TriangleMesh {
    #[inline]
    fn each_piece_in(&self, bounds: Aabb, mut visit: impl FnMut(&Convex)) {
        self.triangles_along(bounds, Vec3::ZERO, |index| {
            visit(&Convex::Triangle(*self.triangle(index)))
        });
    }

    #[inline]
    fn each_piece_by_distance(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        mut limit: f32,
        mut visit: impl FnMut(&Convex, &mut f32),
    ) {
        self.tree.search(distance, &mut limit, |index, limit| {
            visit(&Convex::Triangle(*self.triangle(index)), limit)
        });
    }
}
