//! Builds the collider for a `geometry` object. Nodes that name the same one share it.

use std::collections::HashMap;

use gltf::Document;

use super::document::List;
use super::mesh::{Budget, Triangles};
use super::schema::{Geometry, Parsed, SHAPES};
use super::shape;
use crate::Collider;
use crate::gltf_file::Tree;
use crate::hierarchy::Placement;

pub struct Geometries<'a> {
    document: &'a Document,
    buffers: &'a [Vec<u8>],
    tree: &'a Tree,
    built: HashMap<(Geometry, bool), Parsed<Collider>>,
    pub budget: Budget,
}

impl<'a> Geometries<'a> {
    pub fn new(document: &'a Document, buffers: &'a [Vec<u8>], tree: &'a Tree) -> Self {
        Self {
            document,
            buffers,
            tree,
            built: HashMap::new(),
            budget: Budget::default(),
        }
    }

    /// The collider in the space of the node that it is for.
    pub fn get(
        &mut self,
        geometry: Geometry,
        node: usize,
        notes: &mut Vec<String>,
    ) -> Parsed<Collider> {
        let upside_down = geometry.shape.is_some() && self.tree.placement(node, None).signs.y < 0.0;
        let key = (geometry, upside_down);
        if let Some(known) = self.built.get(&key) {
            return known.clone();
        }
        let collider = self.build(geometry, upside_down, notes);
        self.built.insert(key, collider.clone());
        collider
    }

    fn build(
        &mut self,
        geometry: Geometry,
        upside_down: bool,
        notes: &mut Vec<String>,
    ) -> Parsed<Collider> {
        let mut triangles = Triangles::default();
        match (geometry.shape, geometry.node, geometry.mesh) {
            (Some(index), None, None) => {
                let shapes = List::new(self.document, SHAPES, "shapes");
                return shapes.read(index, notes, |it, notes| {
                    usable(shape::build(it, upside_down, notes)?)
                });
            }
            (None, Some(root), None) => {
                self.add_nodes(self.tree.check(root)?, &mut triangles, notes)?
            }
            (None, None, Some(mesh)) => {
                self.add_mesh(mesh, Placement::IDENTITY, &mut triangles, notes)?
            }
            _ => return Err("its geometry needs exactly one of `shape`, `mesh` and `node`".into()),
        }
        if geometry.convex_hull {
            let hull = Collider::convex_hull(triangles.vertices.iter().copied());
            // A hull is Blender's default shape, even for a flat floor.
            if !hull.error().is_some_and(|it| it.is_flat_hull()) {
                return usable(hull);
            }
        }
        if triangles.has_loose_vertices {
            notes.push("the points and lines of its mesh do not collide".into());
        }
        usable(Collider::trimesh(triangles.vertices, triangles.indices))
    }

    /// Adds the meshes on a node and below it, in that node's own space.
    fn add_nodes(
        &mut self,
        root: usize,
        triangles: &mut Triangles,
        notes: &mut Vec<String>,
    ) -> Parsed<()> {
        // Once the budget is gone, not even the walk is made.
        self.budget.spend(0)?;
        let nodes = self.tree.below(root);
        self.budget.spend(nodes.len())?;
        for node in nodes {
            let Some(mesh) = self.tree.nodes[node].mesh else {
                continue;
            };
            let json = &self.document.as_json().nodes[node];
            if json.skin.is_some() || is_morphed(json.weights.as_deref()) {
                notes.push(format!(
                    "{} collides without its skin and morph targets",
                    self.tree.label(node)
                ));
            }
            self.add_mesh(
                mesh,
                self.tree.placement(node, Some(root)),
                triangles,
                notes,
            )?;
        }
        Ok(())
    }

    fn add_mesh(
        &mut self,
        index: usize,
        place: Placement,
        triangles: &mut Triangles,
        notes: &mut Vec<String>,
    ) -> Parsed<()> {
        let mut meshes = self.document.meshes();
        let count = meshes.len();
        let mesh = (index < count).then(|| meshes.nth(index)).flatten();
        let mesh = mesh.ok_or_else(|| format!("there is no mesh {index}: the file has {count}"))?;
        if is_morphed(mesh.weights()) {
            notes.push(format!("mesh {index} collides without its morph targets"));
        }
        mesh.primitives()
            .try_for_each(|it| triangles.add(&it, place, self.buffers, &mut self.budget))
            .map_err(|cause| format!("mesh {index}: {cause}"))
    }
}

fn is_morphed(weights: Option<&[f32]>) -> bool {
    weights.unwrap_or_default().iter().any(|&it| it != 0.0)
}

pub fn usable(collider: Collider) -> Parsed<Collider> {
    match collider.error() {
        Some(error) => Err(error.to_string()),
        None => Ok(collider),
    }
}
