//! The hierarchy of a file's nodes.

use bevy::prelude::*;
use gltf::Document;

use crate::hierarchy::Placement;
use crate::math::{Pose, Rot};

/// Bevy loads nodes by recursion, so a much deeper file would overflow its stack.
const MAX_DEPTH: usize = 256;

pub struct TreeNode {
    pub name: Option<String>,
    pub transform: Transform,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
}

/// Nodes that are known to form trees of a bounded depth.
pub struct Tree {
    pub nodes: Vec<TreeNode>,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self, String> {
        let nodes = document.nodes().map(|node| TreeNode {
            name: node.name().map(Into::into),
            transform: transform_of(&node),
            parent: None,
            children: node.children().map(|it| it.index()).collect(),
            mesh: node.mesh().map(|it| it.index()),
        });
        let mut tree = Self {
            nodes: nodes.collect(),
        };
        for parent in document.nodes() {
            for child in parent.children().map(|it| it.index()) {
                if tree.nodes[child].parent.replace(parent.index()).is_some() {
                    return Err(format!("{} has two parents", tree.label(child)));
                }
            }
        }
        let is_too_deep = |&node: &usize| tree.lineage(node).nth(MAX_DEPTH).is_some();
        match (0..tree.nodes.len()).find(is_too_deep) {
            Some(node) => Err(format!(
                "{}: its parents form a cycle, or are over {MAX_DEPTH} deep",
                tree.label(node)
            )),
            None => Ok(tree),
        }
    }

    /// Such as `node 3 "Door"`.
    pub fn label(&self, node: usize) -> String {
        match &self.nodes[node].name {
            Some(name) => format!("node {node} {name:?}"),
            None => format!("node {node}"),
        }
    }

    /// Returns an index that an extension gave, if there is such a node.
    pub fn check(&self, node: usize) -> Result<usize, String> {
        let count = self.nodes.len();
        let checked = (node < count).then_some(node);
        checked.ok_or_else(|| format!("there is no node {node}: the file has {count}"))
    }

    /// The node, its parent, and so on up.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&it| self.nodes[it].parent)
    }

    /// The node and all below it, with parents before their children.
    pub fn below(&self, root: usize) -> Vec<usize> {
        let (mut nodes, mut next) = (vec![root], 0);
        while let Some(&parent) = nodes.get(next) {
            nodes.extend(&self.nodes[parent].children);
            next += 1;
        }
        nodes
    }

    /// Where a node is in the space of an ancestor, or else of the scene.
    pub fn placement(&self, node: usize, ancestor: Option<usize>) -> Placement {
        let path = self.lineage(node).take_while(|&it| Some(it) != ancestor);
        compose(path.map(|it| self.nodes[it].transform))
    }
}

/// The product of some transforms, of which the innermost comes first.
pub fn compose(transforms: impl Iterator<Item = Transform>) -> Placement {
    let transforms = Vec::from_iter(transforms);
    let inwards = transforms.iter().rev();
    inwards.fold(Placement::IDENTITY, |outer, inner| {
        // A bad rotation is reported once it is on an entity.
        let rotation = Rot::from(inner.rotation).try_normalize();
        let pose = Pose::new(inner.translation, rotation.unwrap_or(Rot::IDENTITY));
        outer * Placement::new(pose, inner.scale)
    })
}

/// As Bevy's loader reads it.
fn transform_of(node: &gltf::Node) -> Transform {
    match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => {
            Transform::from_matrix(Mat4::from_cols_array_2d(&matrix))
        }
        parts => {
            let (translation, rotation, scale) = parts.decomposed();
            Transform::from_translation(translation.into())
                .with_rotation(Quat::from_array(rotation))
                .with_scale(scale.into())
        }
    }
}
