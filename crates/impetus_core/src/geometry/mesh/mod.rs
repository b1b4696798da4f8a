//! Triangle meshes. A mesh is a surface: both of its sides collide, and it has no inside.

mod build;
mod culling;
mod height_field;
mod labels;
mod weld;

use std::sync::{Arc, OnceLock};

use super::bvh::Bvh;
use super::shapes::triangle;
use super::{Convex, Hull, MassProperties};
use crate::math::Vec3;
pub(super) use build::{check, nominal_thickness};
pub use culling::Vicinity;
pub(super) use height_field::triangulate_height_field;
pub(super) use labels::Labels;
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
    /// Whether that is the mass of what it encloses, and not of a shell.
    is_solid: bool,
    /// Whether any triangle [is vast](Convex::is_vast).
    pub(super) has_vast_triangles: bool,
    hull: OnceLock<Convex>,
    /// Its convex decomposition. It is empty unless the shape has one.
    pub(super) pieces: Vec<Convex>,
    pub(super) labels: Labels,
}

impl TriangleMesh {
    pub fn has_triangle(&self, index: u32) -> bool {
        (index as usize) < self.triangles.len()
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> &[Vec3; 3] {
        &self.triangles[index as usize]
    }

    #[inline]
    pub(super) fn tree(&self) -> &Bvh {
        &self.tree
    }

    /// The triangles that collide.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut all = Vec::new();
        self.tree
            .each(|_| true, |index| all.push(*self.triangle(index)));
        all
    }

    /// Its convex hull, built on first use, which is all that a plane can touch of it. That of a flat
    /// mesh is a thin plate.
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

    /// All its triangles, if they enclose a volume. They may face inwards.
    pub(super) fn enclosure(&self) -> Option<&[[Vec3; 3]]> {
        self.is_solid.then_some(&self.triangles)
    }

    pub(super) fn thickness(&self) -> f32 {
        self.thickness
    }

    pub(super) fn mass(&self) -> MassProperties {
        self.mass
    }
}
