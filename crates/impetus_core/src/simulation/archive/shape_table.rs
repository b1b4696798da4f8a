//! Stores a shape once however many colliders share it, and shares it again when it is read.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::geometry::{ColliderShape, Solid};

/// For the index of a grid that is stored as a difference, the index of the grid that it differs from.
pub(super) type Bases = BTreeMap<u32, u32>;

/// For the index of a shape whose decomposition is known, the index of that.
pub(super) type Decompositions = BTreeMap<u32, u32>;

/// The shapes of one container. The stored value names each by its index here.
#[derive(Default)]
pub struct ShapeTable {
    solids: Vec<Arc<Solid>>,
    /// By address. `solids` keeps each one alive, so no address can be used again.
    indices: HashMap<usize, u32>,
    /// For each collider's tag, the last grid of voxels that was stored for it.
    last_grids: HashMap<u64, u32>,
    /// The grids that are stored as their difference from an earlier one, each with that one.
    bases: Bases,
    decompositions: Decompositions,
}

impl ShapeTable {
    /// For writing: the solid's index. It is added if it is not there yet.
    pub fn index_of(&mut self, solid: &Arc<Solid>) -> u32 {
        let index = self.add(solid);
        if let Some(decomposed) = solid.known_decomposition() {
            let decomposed = self.add(decomposed);
            self.decompositions.insert(index, decomposed);
        }
        index
    }

    pub(super) fn decompositions(&self) -> &Decompositions {
        &self.decompositions
    }

    /// For reading: spares these shapes the work of being decomposed again.
    pub(super) fn adopt(&self, decompositions: &Decompositions) -> Result<(), String> {
        for (&plain, &decomposed) in decompositions {
            self.get(plain)?.adopt_decomposition(self.get(decomposed)?);
        }
        Ok(())
    }

    fn add(&mut self, solid: &Arc<Solid>) -> u32 {
        let index = self.indices.entry(Arc::as_ptr(solid).addr());
        *index.or_insert_with(|| {
            self.solids.push(solid.clone());
            self.solids.len() as u32 - 1
        })
    }

    /// The same for a collider's solid. A recording holds each edit of a grid, and should grow by
    /// the size of that edit.
    pub(super) fn index_for(&mut self, tag: u64, solid: &Arc<Solid>) -> u32 {
        let (known, index) = (self.solids.len() as u32, self.index_of(solid));
        if solid.shape.as_voxels().is_some()
            && let Some(last) = self.last_grids.insert(tag, index)
            && index == known
        {
            self.bases.insert(index, last);
        }
        index
    }

    /// For reading: the solid at an index, which may be out of range in a damaged file.
    pub fn get(&self, index: u32) -> Result<Arc<Solid>, String> {
        let solid = self.solids.get(index as usize).cloned();
        solid.ok_or_else(|| format!("there is no shape {index}"))
    }

    /// The shapes as they are written, and which of them are differences from which others.
    pub(super) fn written(&self) -> (Vec<Cow<'_, ColliderShape>>, Bases) {
        let mut shapes = Vec::from_iter(self.solids.iter().map(|it| Cow::Borrowed(&it.shape)));
        let grid = |index: u32| self.solids[index as usize].shape.as_voxels();
        let mut bases = self.bases.clone();
        bases.retain(|&index, &mut base| {
            let grids = grid(index)
                .zip(grid(base))
                .filter(|(a, b)| a.is_aligned_with(b));
            if let Some((new, old)) = grids {
                shapes[index as usize] = Cow::Owned(ColliderShape::Voxels(new.difference(old)));
            }
            grids.is_some()
        });
        (shapes, bases)
    }

    /// The inverse of [`Self::written`]. It checks every shape.
    pub(super) fn read(
        shapes: impl Iterator<Item = ColliderShape>,
        bases: &Bases,
    ) -> Result<Self, String> {
        let mut table = Self::default();
        for (index, mut shape) in (0..).zip(shapes) {
            if let Some(&base) = bases.get(&index) {
                let old = table.get(base)?;
                let grids = old.shape.as_voxels().zip(shape.as_voxels());
                let (old, difference) = grids.ok_or("only a grid can be stored as a difference")?;
                shape = ColliderShape::Voxels(old.toggled_by(difference));
            }
            table.index_of(&Arc::new(Solid::new(&shape).map_err(|it| it.to_string())?));
        }
        Ok(table)
    }
}

impl FromIterator<Arc<Solid>> for ShapeTable {
    fn from_iter<I: IntoIterator<Item = Arc<Solid>>>(solids: I) -> Self {
        let mut table = Self::default();
        solids.into_iter().for_each(|solid| _ = table.add(&solid));
        table
    }
}
