//! Writes glTF files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub const BODIES: &str = "KHR_physics_rigid_bodies";

/// Shape 0 is a cube of one metre, and shape 1 a ball that fits in it. Mesh 0 is the tetrahedron between the origin
/// and the three unit points.
#[derive(Clone)]
pub struct File(pub Value);

impl File {
    /// The nodes that are no one's children are the scene.
    pub fn new(nodes: impl IntoIterator<Item = Value>) -> Self {
        let nodes = Vec::from_iter(nodes);
        let children = nodes.iter().filter_map(|it| it["children"].as_array());
        let children = Vec::from_iter(children.flatten());
        let roots = Vec::from_iter((0..nodes.len()).filter(|&it| !children.contains(&&json!(it))));
        Self(json!({
            "asset": {"version": "2.0"},
            "extensionsUsed": [BODIES, "KHR_implicit_shapes"],
            "extensions": {"KHR_implicit_shapes": {"shapes": [{"type": "box"}, {"type": "sphere"}]}},
            "scene": 0,
            "scenes": [{"nodes": roots}],
            "nodes": nodes,
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1]},
                {"bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
            "buffers": [{"byteLength": 60}],
        }))
    }

    /// Sets one of the extension's lists.
    pub fn with(mut self, list: &str, items: Value) -> Self {
        self.0["extensions"][BODIES][list] = items;
        self
    }

    /// Replaces the value at a JSON pointer.
    pub fn set(mut self, pointer: &str, value: Value) -> Self {
        *self.0.pointer_mut(pointer).expect(pointer) = value;
        self
    }

    /// A `.gltf` gets its buffer in a file beside it.
    pub fn write(&self, folder: &Path, name: &str) -> PathBuf {
        let points = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        let mut buffer = points.map(f32::to_le_bytes).concat();
        buffer.extend([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]);
        let mut json = self.0.clone();
        let bytes = if name.ends_with(".gltf") {
            std::fs::write(folder.join("the data.bin"), buffer).unwrap();
            json["buffers"][0]["uri"] = "the%20data.bin".into();
            json.to_string().into_bytes()
        } else {
            let header = gltf::binary::Header {
                magic: *b"glTF",
                version: 2,
                length: 0,
            };
            let (json, bin) = (json.to_string().into_bytes().into(), Some(buffer.into()));
            gltf::Glb { header, json, bin }.to_vec().unwrap()
        };
        let path = folder.join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

pub fn node(name: &str, translation: [f32; 3], physics: Value) -> Value {
    json!({"name": name, "translation": translation, "extensions": {BODIES: physics}})
}

/// Adds the keys of `more` to an object.
pub fn and(mut object: Value, more: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    object
}

pub fn shape(index: usize) -> Value {
    json!({"geometry": {"shape": index}})
}

/// 40 m wide, with its top at zero.
pub fn floor() -> Value {
    let slab = node("floor", [0.0, -0.5, 0.0], json!({"collider": shape(0)}));
    and(slab, json!({"scale": [40, 1, 40]}))
}

pub fn ball(name: &str, height: f32, motion: Value) -> Value {
    node(
        name,
        [0.0, height, 0.0],
        json!({"motion": motion, "collider": shape(1)}),
    )
}
