//! Writes flat-shaded meshes as binary glTF.

use bevy::prelude::{Vec3, default};
use gltf::binary::{Glb, Header};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Stride, View};
use gltf::json::material::{
    EmissiveFactor, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Buffer, Index, Material, Mesh, Node, Root, Scene};

use super::solids::Faces;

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

    fn material(&self) -> Material {
        let [_, channels @ ..] = self.srgb.to_be_bytes();
        let [red, green, blue] = channels.map(|it| libm::powf(f32::from(it) / 255.0, 2.2));
        Material {
            name: Some(self.name.into()),
            emissive_factor: EmissiveFactor([red, green, blue].map(|it| it * self.glow)),
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor([red, green, blue, 1.0]),
                metallic_factor: StrengthFactor(0.0),
                roughness_factor: StrengthFactor(0.9 - 1.5 * self.glow),
                ..default()
            },
            ..default()
        }
    }
}

#[derive(Default)]
pub struct Model {
    root: Root,
    paints: Vec<Paint>,
    buffer: Vec<u8>,
}

impl Model {
    /// Adds a mesh that is used once.
    pub fn place(&mut self, name: &str, position: Vec3, parts: &[(Paint, Faces)]) {
        let mesh = self.mesh(&name.to_lowercase(), parts);
        self.node(name, position, mesh);
    }

    pub fn node(&mut self, name: &str, position: Vec3, mesh: Index<Mesh>) {
        self.root.push(Node {
            name: Some(name.into()),
            translation: Some(position.into()),
            mesh: Some(mesh),
            ..default()
        });
    }

    /// Adds a mesh with a primitive for each paint, and gives its index.
    pub fn mesh(&mut self, name: &str, parts: &[(Paint, Faces)]) -> Index<Mesh> {
        let mut primitives = Vec::new();
        for (index, (paint, _)) in parts.iter().enumerate() {
            if parts[..index].iter().all(|(earlier, _)| earlier != paint) {
                let alike = parts.iter().filter(|(other, _)| other == paint);
                primitives.extend(self.primitive(*paint, alike.flat_map(|(_, faces)| faces)));
            }
        }
        self.root.push(Mesh {
            name: Some(name.into()),
            primitives,
            weights: None,
            extensions: None,
            extras: default(),
        })
    }

    fn primitive<'a>(
        &mut self,
        paint: Paint,
        faces: impl Iterator<Item = &'a Vec<Vec3>>,
    ) -> Option<Primitive> {
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        let fan =
            |face: &'a Vec<Vec3>| face[1..].windows(2).map(|side| [face[0], side[0], side[1]]);
        for [a, b, c] in faces.flat_map(fan) {
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                positions.extend([a, b, c]);
                normals.extend([normal; 3]);
            }
        }
        let attributes = [
            (Valid(Semantic::Positions), self.accessor(&positions)?),
            (Valid(Semantic::Normals), self.accessor(&normals)?),
        ];
        if !self.paints.contains(&paint) {
            self.paints.push(paint);
        }
        let material = self.paints.iter().position(|known| *known == paint)?;
        Some(Primitive {
            attributes: attributes.into(),
            material: Some(Index::new(material as u32)),
            mode: Valid(Mode::Triangles),
            indices: None,
            targets: None,
            extensions: None,
            extras: default(),
        })
    }

    fn accessor(&mut self, vectors: &[Vec3]) -> Option<Index<Accessor>> {
        let min = vectors.iter().copied().reduce(Vec3::min)?;
        let max = vectors.iter().copied().reduce(Vec3::max)?;
        let accessor = Accessor {
            buffer_view: Some(Index::new(0)),
            byte_offset: Some(self.buffer.len().into()),
            count: vectors.len().into(),
            component_type: Valid(GenericComponentType(ComponentType::F32)),
            type_: Valid(Type::Vec3),
            min: Some(min.to_array().into()),
            max: Some(max.to_array().into()),
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: default(),
        };
        self.buffer.extend(
            vectors
                .iter()
                .flat_map(Vec3::to_array)
                .flat_map(f32::to_le_bytes),
        );
        Some(self.root.push(accessor))
    }

    pub fn into_glb(self) -> Vec<u8> {
        let (root, buffer) = self.into_parts();
        pack(root, buffer)
    }

    /// The document and its one buffer, for a caller that has more to add.
    pub fn into_parts(self) -> (Root, Vec<u8>) {
        let (mut root, byte_length) = (self.root, self.buffer.len().into());
        root.asset.generator = Some("bevy_impetus playground".into());
        root.materials = self.paints.iter().map(Paint::material).collect();
        let nodes = (0..root.nodes.len() as u32).map(Index::new).collect();
        root.scene = Some(root.push(Scene {
            nodes,
            name: None,
            extensions: None,
            extras: default(),
        }));
        let buffer = root.push(Buffer {
            byte_length,
            name: None,
            uri: None,
            extensions: None,
            extras: default(),
        });
        root.push(View {
            buffer,
            byte_length,
            byte_offset: None,
            byte_stride: Some(Stride(size_of::<Vec3>())),
            name: None,
            target: None,
            extensions: None,
            extras: default(),
        });
        (root, self.buffer)
    }
}

pub fn pack(root: Root, buffer: Vec<u8>) -> Vec<u8> {
    let glb = Glb {
        // The writer works out the header for itself.
        header: Header {
            magic: *b"glTF",
            version: 2,
            length: 0,
        },
        json: root
            .to_vec()
            .expect("the document has only text for keys")
            .into(),
        bin: Some(buffer.into()),
    };
    glb.to_vec().expect("writing to memory cannot fail")
}
