//! Stores a shape once however many colliders share it, and shares it again when it is read.

use std::collections::HashMap;
use std::sync::Arc;

use crate::geometry::Solid;

/// The shapes of one container. The stored value names each by its index here.
#[derive(Default)]
pub struct ShapeTable {
    solids: Vec<Arc<Solid>>,
    /// By address. `solids` keeps each one alive, so no address can be used again.
    indices: HashMap<usize, u32>,
}

impl ShapeTable {
    /// For writing: the solid's index. It is added if it is not there yet.
    pub fn index_of(&mut self, solid: &Arc<Solid>) -> u32 {
        let index = self.indices.entry(Arc::as_ptr(solid).addr());
        *index.or_insert_with(|| {
            self.solids.push(solid.clone());
            self.solids.len() as u32 - 1
        })
    }

    /// For reading: the solid at an index, which may be out of range in a damaged file.
    pub fn get(&self, index: u32) -> Result<Arc<Solid>, String> {
        let solid = self.solids.get(index as usize).cloned();
        solid.ok_or_else(|| format!("there is no shape {index}"))
    }

    pub(super) fn solids(&self) -> &[Arc<Solid>] {
        &self.solids
    }
}

impl FromIterator<Arc<Solid>> for ShapeTable {
    fn from_iter<I: IntoIterator<Item = Arc<Solid>>>(solids: I) -> Self {
        let mut table = Self::default();
        solids
            .into_iter()
            .for_each(|solid| _ = table.index_of(&solid));
        table
    }
}
