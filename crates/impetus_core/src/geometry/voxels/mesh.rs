//! A grid of voxels as it collides: a mesh whose elements are boxes.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, IVec3};

use crate::geometry::voxel_grid::Voxels;
use crate::geometry::voxel_grid::region::Region;
use crate::geometry::voxel_grid::tree::Summary;
use crate::geometry::{Convex, ElementId, Hull, MassProperties};
use crate::math::{Aabb, Vec3};

/// A grid that is not empty. Its frame is at the middle of its bounding box.
pub struct VoxelMesh {
    pub(super) grid: Voxels,
    summary: Summary,
    hull: OnceLock<Convex>,
}

/// How one grid differs from another.
#[derive(Default)]
pub struct VoxelChanges {
    /// Around the cells that were filled or emptied in each chunk, in the new mesh's frame.
    pub places: Vec<Aabb>,
    /// Sorted.
    removed: Vec<ElementId>,
    pub added: Vec<ElementId>,
}

impl VoxelChanges {
    /// Whether this is a box that the new grid no longer has.
    pub fn removes(&self, id: Option<ElementId>) -> bool {
        id.is_some_and(|id| self.removed.binary_search(&id).is_ok())
    }
}

pub(super) fn id_of(region: Region) -> ElementId {
    ElementId::of_box(region.to_bits())
}

#[inline]
fn region_of(id: ElementId) -> Region {
    Region::from_bits(id.bits())
}

impl VoxelMesh {
    /// Also returns the origin of the mesh's frame in the grid's. `None` if the grid is empty.
    pub(in crate::geometry) fn new(grid: &Voxels) -> Option<(Self, Vec3)> {
        let summary = *grid.tree.summary()?;
        let center = summary.bounds.center() * grid.step.as_dvec3();
        Some((
            Self {
                grid: grid.clone(),
                summary,
                hull: OnceLock::new(),
            },
            center.as_vec3(),
        ))
    }

    /// A point of the mesh's frame, measured in the grid's cells.
    pub(super) fn in_cells(&self, point: Vec3) -> DVec3 {
        point.as_dvec3() / self.grid.step.as_dvec3() + self.summary.bounds.center()
    }

    pub(super) fn in_metres(&self, point: DVec3) -> Vec3 {
        ((point - self.summary.bounds.center()) * self.grid.step.as_dvec3()).as_vec3()
    }

    #[inline]
    fn aabb_of(&self, region: Region) -> Aabb {
        self.grid.aabb_from(self.summary.bounds.center(), region)
    }

    fn cuboid_of(&self, region: Region) -> Convex {
        Convex::Cuboid {
            half_size: 0.5 * region.size().as_vec3() * self.grid.voxel_size(),
        }
    }

    pub fn bounding_radius(&self) -> f32 {
        0.5 * self.aabb_of(self.summary.bounds).size().length()
    }

    pub fn box_count(&self) -> usize {
        self.summary.boxes
    }

    pub(in crate::geometry) fn has_box(&self, id: ElementId) -> bool {
        let region = region_of(id);
        !id.is_triangle() && self.grid.tree.box_at(region.min) == Some(region)
    }

    /// A box's shape and centre. The id holds its cells, so it is not looked up.
    #[inline(never)]
    pub(in crate::geometry) fn placed_box(&self, id: ElementId) -> (Convex, Vec3) {
        let region = region_of(id);
        (self.cuboid_of(region), self.in_metres(region.center()))
    }

    pub(in crate::geometry) fn bounds_of(&self, id: ElementId) -> Aabb {
        self.aabb_of(region_of(id))
    }

    /// Visits the boxes whose bounds pass a test.
    pub(in crate::geometry) fn each_box(
        &self,
        passes: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(ElementId),
    ) {
        let passes = |region| passes(&self.aabb_of(region));
        self.grid
            .tree
            .each_box(passes, |region| visit(id_of(region)));
    }

    /// Visits the boxes whose `distance` is at most `limit`, which each visit may lower.
    pub(in crate::geometry) fn search(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        limit: f32,
        mut visit: impl FnMut(ElementId, &mut f32),
    ) {
        let distance = |region| distance(&self.aabb_of(region)).map(f64::from);
        self.grid
            .tree
            .search(distance, limit.into(), |region, limit| {
                let mut lowered = *limit as f32;
                visit(id_of(region), &mut lowered);
                *limit = lowered.into();
            });
    }

    /// The voxel of a box that is nearest to a point, as a box of one cell.
    pub fn voxel_nearest(&self, id: ElementId, point: Vec3) -> ElementId {
        id_of(Region::of_cell(
            region_of(id).cell_nearest(self.in_cells(point)),
        ))
    }

    pub(in crate::geometry) fn lowest_cell(id: ElementId) -> IVec3 {
        region_of(id).min
    }

    /// The box that holds a voxel, if it is filled.
    pub fn box_around(&self, voxel: ElementId) -> Option<ElementId> {
        self.grid.tree.box_at(Self::lowest_cell(voxel)).map(id_of)
    }

    /// Whether a point of a box is on a face that `normal` leans out of, with a filled cell right
    /// behind that face. Whatever lies along that normal is then nearer to the other cell. A lean
    /// of less than `angle` does not count, and the point may be `tolerance` from the face.
    pub fn is_buried(
        &self,
        id: ElementId,
        point: Vec3,
        normal: Vec3,
        angle: f32,
        tolerance: f32,
    ) -> bool {
        let (region, at, step) = (region_of(id), self.in_cells(point), self.grid.step);
        let cell = Region::of_cell(region.cell_nearest(at));
        (0..3)
            .filter(|&axis| normal[axis].abs() > angle)
            .any(|axis| {
                let is_upper = normal[axis] * step[axis] > 0.0;
                let face = if is_upper { region.max } else { region.min };
                ((at[axis] - f64::from(face[axis])) as f32 * step[axis]).abs() <= tolerance
                    && self.grid.contains(cell.beyond(axis, is_upper).min)
            })
    }

    /// What has changed since `old`, at a cost that follows the change. `None` if the two have
    /// other voxel sizes.
    pub fn changes_since(&self, old: &Self) -> Option<VoxelChanges> {
        self.grid.is_aligned_with(&old.grid).then_some(())?;
        let mut changes = VoxelChanges::default();
        old.grid
            .tree
            .compare(&self.grid.tree, |origin, cells @ [before, after]| {
                let place = before.toggled(after).boxes(origin).reduce(Region::union);
                changes.places.extend(place.map(|it| self.aabb_of(it)));
                let [before, after] = cells.map(|it| Vec::from_iter(it.boxes(origin).map(id_of)));
                changes
                    .removed
                    .extend(before.iter().filter(|id| !after.contains(id)));
                changes
                    .added
                    .extend(after.iter().filter(|id| !before.contains(id)));
            });
        changes.removed.sort_unstable();
        Some(changes)
    }

    /// Its convex hull, built on first use.
    pub(in crate::geometry) fn hull(&self) -> Convex {
        let build = || {
            let mut corners = Vec::new();
            self.each_box(|_| true, |id| corners.extend(self.bounds_of(id).corners()));
            Hull::new(&corners).map_or(self.bounding_cuboid(), |hull| Convex::Hull(Arc::new(hull)))
        };
        self.hull.get_or_init(build).clone()
    }

    pub(in crate::geometry) fn bounding_cuboid(&self) -> Convex {
        self.cuboid_of(self.summary.bounds)
    }

    pub(in crate::geometry) fn mass(&self) -> MassProperties {
        let Summary {
            bounds, moments, ..
        } = self.summary;
        moments.mass(bounds.center(), self.grid.step.as_dvec3())
    }

    /// The triangles of its surface.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let ((vertices, triangles), origin) = (self.grid.to_trimesh(), self.in_metres(DVec3::ZERO));
        let corners = |indices: [u32; 3]| indices.map(|index| origin + vertices[index as usize]);
        triangles.into_iter().map(corners).collect()
    }
}

impl std::fmt::Debug for VoxelMesh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.grid.fmt(formatter)
    }
}
