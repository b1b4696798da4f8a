//! Makes `assets/figure.glb`, a skinned figure with the animation "Walk".
//!
//! It is rigged as exporters often leave a character: the armature is turned a quarter and scaled by 0.01, so the
//! bones are in centimetres. The face has a second skin of its own.

mod bones;
mod flesh;
#[allow(dead_code, clippy::duplicate_mod, reason = "the playground shares it")]
#[path = "../../playground/level/glb.rs"]
mod glb;
#[allow(dead_code, clippy::duplicate_mod, reason = "the playground shares it")]
#[path = "../../playground/level/solids.rs"]
mod solids;

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_impetus::{Pose, Rot};
use serde_json::{Value, json};

use bones::{Bone, STRIDE_TIME};

/// The armature's scale.
const UNIT: f32 = 0.01;
const KEYS: u8 = 44;
/// glTF's codes for the types of numbers.
const U8: u32 = 5121;
const F32: u32 = 5126;

struct File {
    json: Value,
    buffer: Vec<u8>,
}

/// The bytes of the file. Its nodes are the bones, then the armature, and then the meshes.
pub fn generate() -> Vec<u8> {
    let bones = bones::skeleton();
    let (pieces, mut model) = (flesh::pieces(&bones), glb::Model::default());
    for piece in &pieces {
        model.mesh(&piece.name, &piece.faces);
    }
    let (root, buffer) = model.into_parts();
    let mut file = File {
        json: json!(root),
        buffer,
    };
    file.json["asset"]["generator"] = json!("bevy_impetus stagger");
    file.add_bones(&bones);
    let mut roots = vec![bones.len()];
    let skins = [Vec::from_iter(0..bones.len()), pieces[0].bones.clone()];
    for joints in &skins {
        file.add_skin(&bones, joints);
    }
    for (mesh, piece) in pieces.iter().enumerate() {
        let skin = usize::from(mesh == 0);
        for (index, primitive) in root.meshes[mesh].primitives.iter().enumerate() {
            let positions = &root.accessors[primitive.attributes.values().next().unwrap().value()];
            let weighed = file.points(positions).map(|it| piece.weights(&bones, it));
            let weighed = Vec::from_iter(weighed);
            file.add_weights([mesh, index], &weighed, &skins[skin]);
        }
        roots.push(file.push(
            "nodes",
            json!({ "name": piece.name, "mesh": mesh, "skin": skin }),
        ));
    }
    file.add_walk(&bones);
    file.json["scenes"][0]["nodes"] = json!(roots);
    file.json["buffers"][0]["byteLength"] = json!(file.buffer.len());
    let root = serde_json::from_value(file.json).expect("it is a glTF document");
    glb::pack(root, file.buffer)
}

fn armature() -> Pose {
    Pose::new(Vec3::ZERO, Rot::from_scaled_axis(Vec3::X * FRAC_PI_2))
}

/// A bone's translation and rotation in its parent, if it is moved and turned in the bind pose's axes.
fn local(bones: &[Bone], bone: &Bone, shift: Vec3, turn: Rot) -> ([f32; 3], [f32; 4]) {
    let parent = bone.parent.map_or(armature(), |it| bones[it].bind_pose());
    let Pose { position, rotation } = bone.bind_pose();
    let local = parent.to_local(Pose::new(position + shift, turn * rotation));
    (
        (local.position / UNIT).into(),
        Quat::from(local.rotation).into(),
    )
}

impl File {
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        let view = self.push("bufferViews", view);
        let accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        self.push("accessors", accessor)
    }

    fn floats<const N: usize>(&mut self, kind: &str, items: &[[f32; N]]) -> usize {
        let bytes = Vec::from_iter(items.iter().flatten().flat_map(|it| it.to_le_bytes()));
        self.accessor(kind, F32, items.len(), &bytes)
    }

    fn points(&self, accessor: &gltf::json::Accessor) -> impl Iterator<Item = Vec3> {
        let bytes = &self.buffer[accessor.byte_offset.unwrap_or_default().0 as usize..];
        let points = bytes.as_chunks().0.as_chunks().0.iter();
        (points.take(accessor.count.0 as usize)).map(|it| it.map(f32::from_le_bytes).into())
    }

    fn add_bones(&mut self, bones: &[Bone]) {
        for (index, bone) in bones.iter().enumerate() {
            let (translation, rotation) = local(bones, bone, Vec3::ZERO, Rot::IDENTITY);
            let mut node =
                json!({ "name": bone.name, "translation": translation, "rotation": rotation });
            let children =
                Vec::from_iter((0..bones.len()).filter(|&it| bones[it].parent == Some(index)));
            if !children.is_empty() {
                node["children"] = children.into();
            }
            self.push("nodes", node);
        }
        let (rotation, scale) = (Quat::from(armature().rotation).to_array(), [UNIT; 3]);
        let node =
            json!({ "name": "Armature", "rotation": rotation, "scale": scale, "children": [0] });
        self.push("nodes", node);
    }

    fn add_skin(&mut self, bones: &[Bone], joints: &[usize]) {
        let inverse_bind = |&joint: &usize| {
            let Pose { position, rotation } = bones[joint].bind_pose().inverse();
            Mat4::from_mat3_translation(rotation.to_mat3() / UNIT, position / UNIT).to_cols_array()
        };
        let matrices = self.floats("MAT4", &Vec::from_iter(joints.iter().map(inverse_bind)));
        self.push(
            "skins",
            json!({ "joints": joints, "inverseBindMatrices": matrices }),
        );
    }

    fn add_weights(
        &mut self,
        [mesh, primitive]: [usize; 2],
        vertices: &[([usize; 2], f32)],
        joints: &[usize],
    ) {
        let slot = |bone| joints.iter().position(|&it| it == bone).unwrap_or_default() as u8;
        let slots = vertices
            .iter()
            .flat_map(|&([a, b], weight)| [slot(a), slot(b) * u8::from(weight < 1.0), 0, 0]);
        let slots = self.accessor("VEC4", U8, vertices.len(), &Vec::from_iter(slots));
        let weights = Vec::from_iter(vertices.iter().map(|it| [it.1, 1.0 - it.1, 0.0, 0.0]));
        let weights = self.floats("VEC4", &weights);
        let attributes = &mut self.json["meshes"][mesh]["primitives"][primitive]["attributes"];
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (slots.into(), weights.into());
    }

    fn add_walk(&mut self, bones: &[Bone]) {
        let shares = Vec::from_iter((0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS)));
        let input = self.floats(
            "SCALAR",
            &Vec::from_iter(shares.iter().map(|it| [it * STRIDE_TIME])),
        );
        self.json["accessors"][input]["min"] = json!([0.0]);
        self.json["accessors"][input]["max"] = json!([STRIDE_TIME]);
        let bob = |&share: &f32| {
            let drop = Vec3::NEG_Y * bones::clearance(bones, share);
            local(bones, &bones[0], drop, Rot::IDENTITY).0
        };
        let bobs = self.floats("VEC3", &Vec::from_iter(shares.iter().map(bob)));
        let mut outputs = vec![(0, "translation", bobs)];
        for (node, bone) in bones.iter().enumerate() {
            let turn = |&share: &f32| {
                Some(local(bones, bone, Vec3::ZERO, bones::walk(&bone.name, share)?).1)
            };
            if let Some(keys) = shares.iter().map(turn).collect::<Option<Vec<_>>>() {
                outputs.push((node, "rotation", self.floats("VEC4", &keys)));
            }
        }
        let entries = outputs
            .into_iter()
            .enumerate()
            .map(|(sampler, (node, path, output))| {
                let channel =
                    json!({ "sampler": sampler, "target": { "node": node, "path": path } });
                (channel, json!({ "input": input, "output": output }))
            });
        let (channels, samplers): (Vec<_>, Vec<_>) = entries.unzip();
        self.push(
            "animations",
            json!({ "name": "Walk", "channels": channels, "samplers": samplers }),
        );
    }
}
