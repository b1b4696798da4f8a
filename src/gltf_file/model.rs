//! The nodes, skinned meshes and animations of a file's default scene.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::accessor::check;
use super::clip::Clip;
use super::read::{Reader, open};
use super::tree::Tree;
use crate::gameplay::skinned::SkinMesh;

/// How many vertices, indices and joints its skins may have. A small file can name one mesh many times over.
const MAX_ELEMENTS: usize = 1 << 24;

pub struct Model {
    pub tree: Tree,
    /// The nodes of the scene, parents first.
    pub nodes: Vec<usize>,
    pub skins: Vec<ModelSkin>,
    pub clips: Vec<Clip>,
}

/// One primitive of a skinned mesh.
pub struct ModelSkin {
    /// Indices of nodes.
    pub joints: Vec<usize>,
    pub inverse_binds: Vec<Mat4>,
    pub mesh: Arc<SkinMesh>,
    #[cfg(feature = "viewer")]
    pub color: LinearRgba,
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Model").finish_non_exhaustive()
    }
}

impl Model {
    pub fn read(path: &Path, read: Reader) -> Result<Self, String> {
        let bytes = read(path).map_err(|error| error.to_string())?;
        let (document, buffers) = &open(path, &bytes, read)?;
        let mut tree = Tree::new(document)?;
        // As Bevy's loader names them, so that a game's saved character finds its bones.
        for (index, node) in tree.nodes.iter_mut().enumerate() {
            node.name.get_or_insert_with(|| format!("GltfNode{index}"));
        }
        let scene = document.default_scene().or(document.scenes().next());
        let roots = scene.ok_or("it has no scene")?.nodes().map(|it| it.index());
        let mut roots = Vec::from_iter(roots.filter(|&it| tree.nodes[it].parent.is_none()));
        roots.sort_unstable();
        roots.dedup();
        let nodes = Vec::from_iter(roots.into_iter().flat_map(|it| tree.below(it)));
        let (mut skins, mut budget) = (Vec::new(), MAX_ELEMENTS);
        for node in nodes.iter().filter_map(|&it| document.nodes().nth(it)) {
            let Some((mesh, skin)) = node.mesh().zip(node.skin()) else {
                continue;
            };
            for primitive in mesh.primitives() {
                let skin = ModelSkin::new(&primitive, &skin, buffers, &mut budget);
                skins.push(skin.map_err(|cause| format!("{}: {cause}", tree.label(node.index())))?);
            }
        }
        let clips = (document.animations()).map(|it| Clip::new(&it, document, buffers));
        Ok(Self {
            clips: clips.collect::<Result<_, _>>()?,
            tree,
            nodes,
            skins,
        })
    }
}

impl ModelSkin {
    fn new(
        primitive: &Primitive,
        skin: &gltf::Skin,
        buffers: &[Vec<u8>],
        budget: &mut usize,
    ) -> Result<Self, String> {
        use DataType::{F32, U8, U16, U32};
        let attribute = |semantic| primitive.get(&semantic);
        for (accessor, dimensions, types) in [
            (attribute(Semantic::Positions), Dimensions::Vec3, &[F32][..]),
            (attribute(Semantic::Joints(0)), Dimensions::Vec4, &[U8, U16]),
            (
                attribute(Semantic::Weights(0)),
                Dimensions::Vec4,
                &[U8, U16, F32],
            ),
            (primitive.indices(), Dimensions::Scalar, &[U8, U16, U32]),
            (skin.inverse_bind_matrices(), Dimensions::Mat4, &[F32]),
        ] {
            if let Some(accessor) = accessor {
                check(&accessor, dimensions, types, buffers)?;
                let rest = budget.checked_sub(accessor.count().saturating_add(skin.joints().len()));
                *budget = rest.ok_or(format!(
                    "the skins have over {MAX_ELEMENTS} vertices and indices"
                ))?;
            }
        }
        let buffer = |it: gltf::Buffer| buffers.get(it.index()).map(Vec::as_slice);
        let reader = primitive.reader(buffer);
        let (Some(positions), Some(joints), Some(weights)) = (
            reader.read_positions(),
            reader.read_joints(0),
            reader.read_weights(0),
        ) else {
            return Err("its skinned mesh lacks positions, joints or weights".into());
        };
        let count = positions.len();
        let indices: Vec<u32> = match reader.read_indices() {
            _ if primitive.mode() != Mode::Triangles => Vec::new(),
            Some(indices) => indices.into_u32().collect(),
            None => (0..count as u32).collect(),
        };
        let mesh = SkinMesh {
            positions: positions.map(Vec3::from).collect(),
            joints: joints.into_u16().collect(),
            weights: weights.into_f32().collect(),
            triangles: indices.as_chunks().0.to_vec(),
        };
        let joints = Vec::from_iter(skin.joints().map(|it| it.index()));
        let inverse_binds: Vec<_> = match skin.reader(buffer).read_inverse_bind_matrices() {
            Some(matrices) => matrices.map(|it| Mat4::from_cols_array_2d(&it)).collect(),
            None => vec![Mat4::IDENTITY; joints.len()],
        };
        if [mesh.joints.len(), mesh.weights.len()] != [count; 2]
            || indices.iter().any(|&it| it as usize >= count)
            || inverse_binds.len() < joints.len()
        {
            return Err("the counts of its skinned mesh do not agree".into());
        }
        Ok(Self {
            joints,
            inverse_binds,
            mesh: Arc::new(mesh),
            #[cfg(feature = "viewer")]
            color: LinearRgba::from_f32_array(
                (primitive.material().pbr_metallic_roughness()).base_color_factor(),
            ),
        })
    }
}
