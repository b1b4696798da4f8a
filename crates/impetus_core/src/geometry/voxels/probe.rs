//! Rays and points against a grid of voxels as one solid, with no faces between its boxes.
//!
//! All is measured in cells, where the boxes' faces are at whole numbers and so leave no cracks. A
//! ray meets each box by the slab test (Kay and Kajiya 1986, "Ray Tracing Complex Scenes"). From
//! inside, it walks from box to box as in Amanatides and Woo 1987, "A Fast Voxel Traversal Algorithm
//! for Ray Tracing".

use glam::{DVec3, IVec3};

use super::VoxelMesh;
use super::mesh::id_of;
use crate::geometry::voxel_grid::region::Region;
use crate::geometry::voxel_grid::tree::Tree;
use crate::geometry::{ElementId, Proximity, RayHit};
use crate::math::Vec3;

struct CellRay<'a> {
    tree: &'a Tree,
    origin: DVec3,
    /// In cells per metre.
    rate: DVec3,
}

impl CellRay<'_> {
    /// How far it goes before it enters each slab of a region, and before it leaves it.
    fn crossings(&self, region: Region) -> Option<[DVec3; 2]> {
        let [low, high] = [region.min, region.max].map(|it| it.as_dvec3() - self.origin);
        let moves = self.rate.cmpne(DVec3::ZERO);
        let is_between = low.cmple(DVec3::ZERO) & high.cmpge(DVec3::ZERO);
        let (low, high) = (low / self.rate, high / self.rate);
        (moves | is_between).all().then(|| {
            [
                DVec3::select(moves, low.min(high), DVec3::NEG_INFINITY),
                DVec3::select(moves, low.max(high), DVec3::INFINITY),
            ]
        })
    }

    fn entry(&self, region: Region) -> Option<f64> {
        let [enter, leave] = self.crossings(region)?;
        let entry = enter.max_element().max(0.0);
        (entry <= leave.min_element()).then_some(entry)
    }

    fn cell_at(&self, distance: f64, region: Region) -> IVec3 {
        region.cell_nearest(self.origin + self.rate * distance)
    }

    /// The axis of the face through which it enters a box from an empty cell, if it does.
    fn open_face(&self, region: Region, distance: f64) -> Option<usize> {
        let [enter, _] = self.crossings(region)?;
        let cell = Region::of_cell(self.cell_at(distance, region));
        let is_open = |axis| {
            self.tree
                .box_at(cell.beyond(axis, self.rate[axis] < 0.0).min)
                .is_none()
        };
        (0..3)
            .rev()
            .find(|&axis| enter[axis] == distance && is_open(axis))
    }

    /// The first box that it meets, the distance, and the axis of the face. From inside there is no
    /// face. Of boxes that tie on a seam, one whose face is open wins.
    fn first_box(&self, limit: f64) -> Option<(Region, f64, Option<usize>)> {
        let mut first: Option<(Region, f64, Option<usize>)> = None;
        self.tree.search(
            |region| self.entry(region),
            limit,
            |region, limit| {
                let entry = self.entry(region).unwrap_or(*limit);
                if first.is_none_or(|(_, least, face)| entry < least || face.is_none()) {
                    (first, *limit) = (Some((region, entry, self.open_face(region, entry))), entry);
                }
            },
        );
        let (region, distance, face) = first?;
        // A ray that runs right into an inner edge meets no open face of that box.
        let last_slab =
            || Some(self.crossings(region)?[0].max_position()).filter(|_| distance > 0.0);
        Some((region, distance, face.or_else(last_slab)))
    }

    /// From a box that it starts in: the last box before it comes out, the distance and the axis.
    fn exit(&self, mut region: Region) -> Option<(Region, f64, Option<usize>)> {
        let (mut cell, rises) = (self.cell_at(0.0, region), self.rate.cmpgt(DVec3::ZERO));
        loop {
            let [_, leave] = self.crossings(region)?;
            let (axis, distance) = (leave.min_position(), leave.min_element());
            // Rounding must never take it back a cell, or it could go in circles.
            let reached = self.cell_at(distance, region);
            cell = IVec3::select(rises, cell.max(reached), cell.min(reached));
            cell[axis] = region.beyond(axis, rises.test(axis)).min[axis];
            match self.tree.box_at(cell) {
                Some(next) => region = next,
                None => return Some((region, distance.max(0.0), Some(axis))),
            }
        }
    }
}

/// A search for the nearest point of an empty cell, which halves regions that are partly filled.
struct WayOut<'a> {
    tree: &'a Tree,
    from: DVec3,
    step: DVec3,
    /// The best so far, and the square of its distance in metres.
    nearest: (DVec3, f64),
}

impl WayOut<'_> {
    fn search(&mut self, region: Region) {
        let point = self
            .from
            .clamp(region.min.as_dvec3(), region.max.as_dvec3());
        let squared = ((point - self.from) * self.step).length_squared();
        if squared >= self.nearest.1 {
            return;
        }
        let filled = self.tree.count_in(region);
        if filled == 0 {
            self.nearest = (point, squared);
        } else if filled < region.volume() {
            let (axis, mut halves) = (region.size().max_position(), [region; 2]);
            let middle = region.min[axis] + region.size()[axis] / 2;
            (halves[0].max[axis], halves[1].min[axis]) = (middle, middle);
            let nearer = usize::from(self.from[axis] >= middle.into());
            self.search(halves[nearer]);
            self.search(halves[1 - nearer]);
        }
    }
}

impl VoxelMesh {
    /// Unless it is `solid`, a ray that starts inside goes on to the surface.
    pub(in crate::geometry) fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayHit> {
        (origin.is_finite() && direction.is_finite()).then_some(())?;
        let ray = CellRay {
            tree: &self.grid.tree,
            origin: self.in_cells(origin),
            rate: direction.as_dvec3() / self.grid.step.as_dvec3(),
        };
        let (region, distance, axis) = match ray.first_box(max_distance.into())? {
            (region, 0.0, _) if !solid => ray.exit(region)?,
            first => first,
        };
        (distance as f32 <= max_distance).then(|| RayHit {
            distance: distance as f32,
            normal: axis.map_or(-direction, |axis| {
                Vec3::AXES[axis] * -direction[axis].signum()
            }),
            element: Some(id_of(region)),
        })
    }

    /// Whether a point is in a filled cell.
    pub fn holds(&self, point: Vec3) -> bool {
        self.grid.contains(self.in_cells(point).floor().as_ivec3())
    }

    /// For a point inside the solid: the nearest point of its surface, and the box there.
    pub fn way_out(&self, point: Vec3) -> Option<(Proximity, ElementId)> {
        let (tree, from, step) = (
            &self.grid.tree,
            self.in_cells(point),
            self.grid.step.as_dvec3(),
        );
        let own = tree.box_at(from.floor().as_ivec3())?;
        let mut way = WayOut {
            tree,
            from,
            step,
            nearest: (from, f64::INFINITY),
        };
        way.search(Region::ALL);
        let (exit, squared) = way.nearest;
        let nearest = Proximity {
            normal: ((exit - from) * step).try_normalize()?.as_vec3(),
            separation: -squared.sqrt() as f32,
            on_a: self.in_metres(exit),
        };
        let just_inside = exit - 0.5 * (exit - from).clamp_length_max(1.0);
        Some((
            nearest,
            id_of(tree.box_at(just_inside.floor().as_ivec3()).unwrap_or(own)),
        ))
    }
}
