//! Writes flat-shaded meshes as binary glTF.

use bevy::prelude::*;
use serde_json::{Value, json};

use super::solids::Faces;

/// The format's code for `f32`.
const FLOAT: u32 = 5126;

#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    name: &'static str,
    srgb: u32,
    glow: f32,
}

impl Paint {
    pub const fn matt(name: &'static str, srgb: u32) -> Self {
        Self {
            name,
            srgb,
            glow: 0.0,
        }
    }

    pub const fn glowing(self) -> Self {
        Self { glow: 0.35, ..self }
    }

    fn material(&self) -> Value {
        let [_, channels @ ..] = self.srgb.to_be_bytes();
        let [red, green, blue] = channels.map(|it| libm::powf(f32::from(it) / 255.0, 2.2));
        json!({
            "name": self.name,
            "emissiveFactor": [red * self.glow, green * self.glow, blue * self.glow],
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, 1.0],
                "metallicFactor": 0.0,
                "roughnessFactor": 0.9 - 1.5 * self.glow,
            },
        })
    }
}

#[derive(Default)]
pub struct Model {
    nodes: Vec<Value>,
    meshes: Vec<Value>,
    paints: Vec<Paint>,
    accessors: Vec<Value>,
    buffer: Vec<u8>,
}

impl Model {
    /// Adds a mesh that is used once.
    pub fn place(&mut self, name: &str, position: Vec3, parts: &[(Paint, Faces)]) {
        let mesh = self.mesh(&name.to_lowercase(), parts);
        self.node(name, position, mesh);
    }

    pub fn node(&mut self, name: &str, position: Vec3, mesh: usize) {
        self.nodes
            .push(json!({ "name": name, "translation": position.to_array(), "mesh": mesh }));
    }

    /// Adds a mesh with a primitive for each paint, and gives its index.
    pub fn mesh(&mut self, name: &str, parts: &[(Paint, Faces)]) -> usize {
        let mut primitives = Vec::new();
        for (index, (paint, _)) in parts.iter().enumerate() {
            if parts[..index].iter().all(|(earlier, _)| earlier != paint) {
                let alike = parts.iter().filter(|(other, _)| other == paint);
                primitives.extend(self.primitive(*paint, alike.flat_map(|(_, faces)| faces)));
            }
        }
        self.meshes
            .push(json!({ "name": name, "primitives": primitives }));
        self.meshes.len() - 1
    }

    fn primitive<'a>(
        &mut self,
        paint: Paint,
        faces: impl Iterator<Item = &'a Vec<Vec3>>,
    ) -> Option<Value> {
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        let fan =
            |face: &'a Vec<Vec3>| face[1..].windows(2).map(|side| [face[0], side[0], side[1]]);
        for [a, b, c] in faces.flat_map(fan) {
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                positions.extend([a, b, c]);
                normals.extend([normal; 3]);
            }
        }
        let attributes =
            json!({ "POSITION": self.accessor(&positions)?, "NORMAL": self.accessor(&normals)? });
        if !self.paints.contains(&paint) {
            self.paints.push(paint);
        }
        let material = self.paints.iter().position(|known| *known == paint);
        Some(json!({ "attributes": attributes, "material": material }))
    }

    fn accessor(&mut self, vectors: &[Vec3]) -> Option<usize> {
        self.accessors.push(json!({
            "bufferView": 0,
            "byteOffset": self.buffer.len(),
            "componentType": FLOAT,
            "type": "VEC3",
            "count": vectors.len(),
            "min": vectors.iter().copied().reduce(Vec3::min)?.to_array(),
            "max": vectors.iter().copied().reduce(Vec3::max)?.to_array(),
        }));
        self.buffer.extend(
            vectors
                .iter()
                .flat_map(Vec3::to_array)
                .flat_map(f32::to_le_bytes),
        );
        Some(self.accessors.len() - 1)
    }

    pub fn into_glb(self) -> Vec<u8> {
        let document = json!({
            "asset": { "version": "2.0", "generator": "bevy_impetus playground" },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": Vec::from_iter(self.paints.iter().map(Paint::material)),
            "accessors": self.accessors,
            "bufferViews": [{ "buffer": 0, "byteLength": self.buffer.len(), "byteStride": 12 }],
            "buffers": [{ "byteLength": self.buffer.len() }],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let chunk = |kind: &[u8], data: &[u8]| [&word(data.len())[..], kind, data].concat();
        let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &self.buffer)].concat();
        [&b"glTF"[..], &word(2), &word(12 + chunks.len()), &chunks].concat()
    }
}
