//! [`Voxels`], the grid as a game builds and edits it.

use std::collections::BTreeMap;
use std::fmt;

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::chunk::Cells;
use super::region::{CHUNK_BITS, Region};
use super::tree::Tree;
use crate::geometry::error::{MAX_CELL, MAX_CHUNKS, ShapeError, check_size};
use crate::math::{Aabb, Vec3};

/// A grid of boxes, each filled or empty. The cell `(x, y, z)` reaches from that point to
/// `(x + 1, y + 1, z + 1)`, times the voxel size.
///
/// Clones share their cells. An edit copies only the chunks that it changes, which are 8 cells wide.
/// No method fails: a bad value makes the grid invalid, and a collider of it says why.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Voxels {
    /// The voxel size. It is negative along an axis that a scale has mirrored.
    pub(in crate::geometry) step: Vec3,
    pub(in crate::geometry) tree: Tree,
    fault: Option<ShapeError>,
}

impl Voxels {
    /// An empty grid.
    pub fn new(voxel_size: Vec3) -> Self {
        let fault = check_voxel_size(voxel_size).err();
        Self {
            step: voxel_size,
            tree: Tree::default(),
            fault,
        }
    }

    /// A grid with these cells filled.
    pub fn from_cells(voxel_size: Vec3, cells: impl IntoIterator<Item = IVec3>) -> Self {
        Self::from_boxes(voxel_size, cells.into_iter().map(|cell| [cell; 2]))
    }

    /// A grid in which each cell that holds one of the points is filled.
    pub fn from_points(voxel_size: Vec3, points: &[Vec3]) -> Self {
        let empty = Self::new(voxel_size);
        match points.iter().position(|point| !point.is_finite()) {
            Some(index) => Self {
                fault: Some(ShapeError::BadVoxelPoint { index }),
                ..empty
            },
            None => Self::from_cells(voxel_size, points.iter().map(|&it| empty.cell_at(it))),
        }
    }

    /// A grid with these boxes filled. Each is given by the cells at two opposite corners.
    pub fn from_boxes(voxel_size: Vec3, boxes: impl IntoIterator<Item = [IVec3; 2]>) -> Self {
        let mut grid = Self::new(voxel_size);
        let regions = boxes.into_iter().map(|[a, b]| Region::between(a, b));
        grid.fill_regions(regions, Cells::of);
        grid
    }

    /// The size of one cell.
    pub fn voxel_size(&self) -> Vec3 {
        self.step.abs()
    }

    /// The cell that holds a point of the grid's own frame.
    pub fn cell_at(&self, point: Vec3) -> IVec3 {
        (point / self.step).floor().as_ivec3()
    }

    /// The centre of a cell, in the grid's own frame.
    pub fn center_of(&self, cell: IVec3) -> Vec3 {
        (cell.as_vec3() + 0.5) * self.step
    }

    /// Whether a cell is filled.
    pub fn contains(&self, cell: IVec3) -> bool {
        self.tree.box_at(cell).is_some()
    }

    /// How many cells are filled.
    pub fn len(&self) -> usize {
        self.tree
            .summary()
            .map_or(0, |it| it.moments.volume as usize)
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.tree.summary().is_none()
    }

    /// The filled cells.
    pub fn cells(&self) -> impl Iterator<Item = IVec3> + use<> {
        self.regions().into_iter().flat_map(Region::cells)
    }

    /// Boxes that cover each filled cell once. Each is given by its lowest and its highest cell.
    pub fn boxes(&self) -> impl Iterator<Item = [IVec3; 2]> + use<> {
        self.regions().into_iter().map(|it| [it.min, it.max - 1])
    }

    /// Fills one cell.
    pub fn fill(&mut self, cell: IVec3) {
        self.fill_box(cell, cell);
    }

    /// Empties one cell.
    pub fn dig(&mut self, cell: IVec3) {
        self.dig_box(cell, cell);
    }

    /// Fills the box that has these cells at opposite corners.
    pub fn fill_box(&mut self, a: IVec3, b: IVec3) {
        self.fill_regions([Region::between(a, b)], Cells::of);
    }

    /// Empties the box that has these cells at opposite corners.
    pub fn dig_box(&mut self, a: IVec3, b: IVec3) {
        self.dig_region(Region::between(a, b), Cells::of);
    }

    /// Fills the cells whose centres are in a sphere, which is given in the grid's own frame.
    pub fn fill_sphere(&mut self, center: Vec3, radius: f32) {
        if let Some((around, pick)) = self.sphere(center, radius) {
            self.fill_regions([around], pick);
        }
    }

    /// Empties the cells whose centres are in a sphere, which is given in the grid's own frame.
    pub fn dig_sphere(&mut self, center: Vec3, radius: f32) {
        if let Some((around, pick)) = self.sphere(center, radius) {
            self.dig_region(around, pick);
        }
    }

    /// The vertices and triangles of its surface, for drawing. They face outwards.
    pub fn to_trimesh(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let mut vertices = Vec::new();
        for region in self.regions() {
            for (axis, is_upper) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let layer = region.beyond(axis, is_upper);
                let mut add = |open| vertices.extend(self.face_before(open, axis, is_upper));
                match self.tree.count_in(layer) {
                    0 => add(layer),
                    filled if filled == layer.volume() => {}
                    _ => layer
                        .cells()
                        .filter(|&cell| !self.contains(cell))
                        .for_each(|cell| add(Region::of_cell(cell))),
                }
            }
        }
        let quads = (0..vertices.len() as u32).step_by(4);
        let triangles = quads.flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]]);
        (vertices, triangles.collect())
    }

    /// The corners of the face that looks along an axis into a layer of empty cells.
    fn face_before(&self, open: Region, axis: usize, is_upper: bool) -> [Vec3; 4] {
        let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3] * open.size());
        let is_mirrored = self.step.element_product() < 0.0;
        let (u, v) = if is_upper != is_mirrored {
            (u, v)
        } else {
            (v, u)
        };
        let first = open.min + IVec3::AXES[axis] * i32::from(!is_upper);
        [first, first + u, first + u + v, first + v].map(|corner| corner.as_vec3() * self.step)
    }

    fn regions(&self) -> Vec<Region> {
        let mut all = Vec::new();
        self.tree.each_box(|_| true, |region| all.push(region));
        all
    }

    /// The region around a sphere, and a function that picks the cells in it.
    fn sphere(
        &mut self,
        center: Vec3,
        radius: f32,
    ) -> Option<(Region, impl Fn(Region) -> Cells + use<>)> {
        if !(center.is_finite() && radius.is_finite() && radius >= 0.0) {
            self.fault.get_or_insert(ShapeError::BadVoxelSphere);
            return None;
        }
        let around = Region::between(self.cell_at(center - radius), self.cell_at(center + radius));
        let step = self.step;
        let is_inside =
            move |cell: &IVec3| ((cell.as_vec3() + 0.5) * step).distance(center) <= radius;
        let pick = move |region: Region| {
            let inside = region.cells().filter(is_inside).map(Region::of_cell);
            inside.map(Cells::of).fold(Cells::default(), Cells::with)
        };
        Some((around, pick))
    }

    /// `pick` chooses the cells to fill, in the piece of a region that lies in one chunk.
    fn fill_regions(
        &mut self,
        regions: impl IntoIterator<Item = Region>,
        pick: impl Fn(Region) -> Cells,
    ) {
        // Gathering the cells first means that each chunk is built once.
        let (mut chunks, mut spanned) = (BTreeMap::<[i32; 3], Cells>::new(), 0);
        let gathered = regions.into_iter().try_for_each(|region| {
            check_range(region)?;
            spanned += region.in_chunks().volume() - 1;
            check_chunks(spanned.max(chunks.len() as u64))?;
            for chunk in region
                .in_chunks()
                .cells()
                .map(|it| Region::chunk_at(it << CHUNK_BITS))
            {
                let cells = chunks.entry(chunk.min.into()).or_default();
                *cells = cells.with(chunk.intersection(region).map(&pick).unwrap_or_default());
            }
            Ok(())
        });
        match gathered {
            Ok(()) => chunks
                .into_iter()
                .for_each(|(origin, new)| self.tree.edit(origin.into(), |old| old.with(new))),
            Err(fault) => _ = self.fault.get_or_insert(fault),
        }
    }

    fn dig_region(&mut self, region: Region, pick: impl Fn(Region) -> Cells) {
        self.tree.clone().each(
            |summary| region.intersection(summary.bounds).is_some(),
            |chunk| {
                let inside = Region::chunk_at(chunk.origin).intersection(region);
                let dug = inside.map(&pick).unwrap_or_default();
                self.tree.edit(chunk.origin, |old| old.without(dug));
            },
        );
    }
}

/// What the engine asks of a grid.
impl Voxels {
    pub(in crate::geometry) fn check(&self) -> Result<(), ShapeError> {
        self.fault.clone().map_or(Ok(()), Err)?;
        check_voxel_size(self.voxel_size())?;
        let Some(summary) = self.tree.summary() else {
            return Ok(());
        };
        check_range(summary.bounds)?;
        check_chunks(summary.chunks as u64)
    }

    /// The same cells, scaled by factors that may be negative.
    pub(in crate::geometry) fn scaled(&self, factors: Vec3) -> Self {
        Self {
            step: self.step * factors,
            ..self.clone()
        }
    }

    /// A region in metres, seen from a point that is measured in cells.
    #[inline]
    pub(in crate::geometry) fn aabb_from(&self, origin: DVec3, region: Region) -> Aabb {
        let corner = |cell: IVec3| ((cell.as_dvec3() - origin) * self.step.as_dvec3()).as_vec3();
        let (a, b) = (corner(region.min), corner(region.max));
        Aabb {
            min: a.min(b),
            max: a.max(b),
        }
    }

    /// The space that each of [`Self::boxes`] takes up.
    pub(in crate::geometry) fn aabbs(&self) -> impl Iterator<Item = Aabb> {
        self.regions()
            .into_iter()
            .map(|it| self.aabb_from(DVec3::ZERO, it))
    }

    /// Whether the two have their cells in the same places, so that one may be an edit of the other.
    pub(crate) fn is_aligned_with(&self, other: &Self) -> bool {
        self.step == other.step
    }

    /// The cells that are filled in just one of the two. Doing it twice gives this grid again.
    pub(crate) fn toggled_by(&self, other: &Self) -> Self {
        let mut toggled = self.clone();
        other.tree.each(
            |_| true,
            |chunk| {
                toggled
                    .tree
                    .edit(chunk.origin, |old| old.toggled(chunk.cells))
            },
        );
        toggled
    }

    /// The same as [`Self::toggled_by`], but fast for two grids that share most of their chunks.
    pub(crate) fn difference(&self, other: &Self) -> Self {
        let mut tree = Tree::default();
        self.tree.compare(&other.tree, |origin, [a, b]| {
            tree.edit(origin, |_| a.toggled(b))
        });
        Self {
            tree,
            ..self.clone()
        }
    }
}

fn check_voxel_size(size: Vec3) -> Result<(), ShapeError> {
    check_size("voxel's size along X", size.x)?;
    check_size("voxel's size along Y", size.y)?;
    check_size("voxel's size along Z", size.z)
}

fn check_range(region: Region) -> Result<(), ShapeError> {
    let allowed = Region::between(IVec3::splat(-MAX_CELL), IVec3::splat(MAX_CELL));
    allowed
        .contains(region)
        .then_some(())
        .ok_or(ShapeError::VoxelTooFar)
}

fn check_chunks(count: u64) -> Result<(), ShapeError> {
    (count <= MAX_CHUNKS)
        .then_some(())
        .ok_or(ShapeError::TooManyVoxels)
}

impl fmt::Debug for Voxels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Voxels");
        fields
            .field("voxel_size", &self.step)
            .field("boxes", &Vec::from_iter(self.boxes()))
            .finish()
    }
}

/// A grid as it is stored. One that is invalid has no size, and so is invalid again when it is read.
#[derive(Serialize, Deserialize)]
struct Stored {
    step: Vec3,
    /// Each with its lowest cell.
    chunks: Vec<(IVec3, Cells)>,
}

impl From<Voxels> for Stored {
    fn from(grid: Voxels) -> Self {
        let mut chunks = Vec::new();
        grid.tree
            .each(|_| true, |chunk| chunks.push((chunk.origin, chunk.cells)));
        let step = grid.fault.map_or(grid.step, |_| Vec3::ZERO);
        Self { step, chunks }
    }
}

impl From<Stored> for Voxels {
    fn from(Stored { step, chunks }: Stored) -> Self {
        let mut grid = Self {
            step,
            ..Self::new(step.abs())
        };
        for (cell, cells) in chunks {
            match check_range(Region::of_cell(cell)) {
                Ok(()) => grid.tree.edit(Region::chunk_at(cell).min, |_| cells),
                Err(fault) => grid.fault = Some(fault),
            }
        }
        grid
    }
}
