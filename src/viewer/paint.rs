//! A material for every mesh that the viewer made.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::meshes::Generated;
use crate::scene::BodyColor;
use crate::{Collider, ColliderShape, RigidBody, Sensor};

/// For moving bodies that have no colour of their own, in turn.
const PALETTE: [[u8; 3]; 6] = [
    [0xe8, 0x60, 0x4c],
    [0xf4, 0xb6, 0x3f],
    [0x7c, 0xb8, 0x5c],
    [0x27, 0xa5, 0x96],
    [0x3f, 0x88, 0xd4],
    [0x92, 0x68, 0xc9],
];
const SENSOR: [u8; 3] = [0xf2, 0x73, 0xbf];
const TERRAIN: [u8; 3] = [0xb4, 0xc7, 0x9c];
const SCENERY: [u8; 3] = [0xb9, 0xc2, 0xca];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    Plain,
    /// Faint squares, which give the ground a scale.
    Tiles,
    /// Bold squares, which show a ball's spin.
    Quarters,
    /// See-through, for a sensor.
    Glass,
}

/// The materials made so far.
#[derive(Resource)]
pub struct Paints {
    materials: HashMap<([u8; 3], Pattern), Handle<StandardMaterial>>,
    tiles: Handle<Image>,
    quarters: Handle<Image>,
}

impl Paints {
    pub fn get(
        &mut self,
        color: [u8; 3],
        pattern: Pattern,
        materials: &mut Assets<StandardMaterial>,
    ) -> MeshMaterial3d<StandardMaterial> {
        let (alpha, alpha_mode) = match pattern {
            Pattern::Glass => (0.3, AlphaMode::Blend),
            _ => (1.0, AlphaMode::Opaque),
        };
        let material = self.materials.entry((color, pattern)).or_insert_with(|| {
            materials.add(StandardMaterial {
                base_color: Srgba::from_u8_array_no_alpha(color)
                    .with_alpha(alpha)
                    .into(),
                alpha_mode,
                base_color_texture: match pattern {
                    Pattern::Plain | Pattern::Glass => None,
                    Pattern::Tiles => Some(self.tiles.clone()),
                    Pattern::Quarters => Some(self.quarters.clone()),
                },
                perceptual_roughness: 0.65,
                reflectance: 0.3,
                ..default()
            })
        });
        MeshMaterial3d(material.clone())
    }
}

pub fn make_paints(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    commands.insert_resource(Paints {
        materials: default(),
        tiles: images.add(chequer(241)),
        quarters: images.add(chequer(200)),
    });
}

pub fn give_materials(
    mut commands: Commands,
    bare: Populated<
        (Entity, &Collider, Option<&BodyColor>),
        (With<Generated>, Without<MeshMaterial3d<StandardMaterial>>),
    >,
    parents: Query<&ChildOf>,
    (kinds, sensors): (Query<&RigidBody>, Query<(), With<Sensor>>),
    mut paints: ResMut<Paints>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut turn: Local<usize>,
) {
    for (entity, collider, given) in bare.iter() {
        let mut lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        let body = lineage.find(|&it| kinds.contains(it)).unwrap_or(entity);
        let (kind, is_sensor) = (
            kinds.get(body).ok(),
            [entity, body].iter().any(|&it| sensors.contains(it)),
        );
        let moves = kind.is_some_and(|kind| *kind != RigidBody::Static);
        let pattern = match collider.shape() {
            _ if is_sensor => Pattern::Glass,
            ColliderShape::Sphere { .. } if moves => Pattern::Quarters,
            _ => Pattern::Plain,
        };
        let is_terrain = matches!(
            collider.shape(),
            ColliderShape::HeightField { .. }
                | ColliderShape::TriangleMesh { .. }
                | ColliderShape::Detailed { .. }
                | ColliderShape::Decomposed { .. }
        );
        let (color, pattern) = match given {
            Some(BodyColor(color)) => (*color, pattern),
            None if is_sensor => (SENSOR, pattern),
            None if moves => {
                *turn = (*turn + 1) % PALETTE.len();
                (PALETTE[*turn], pattern)
            }
            None if is_terrain => (TERRAIN, Pattern::Tiles),
            None => (SCENERY, Pattern::Tiles),
        };
        commands
            .entity(entity)
            .try_insert(paints.get(color, pattern, &mut materials))
            .try_insert_if(NotShadowCaster, || is_sensor);
    }
}

/// Two squares by two, with the mipmaps that keep a far floor from shimmering.
fn chequer(dark: u8) -> Image {
    const LEVELS: u32 = 9;

    let shade = |side: u32, index: u32| match side / 2 {
        0 => dark.midpoint(255),
        half => [255, dark][usize::from((index % side < half) != (index / side < half))],
    };
    let sides = (0..LEVELS).rev().map(|level| 1 << level);
    let shades = sides.flat_map(|side| (0..side * side).map(move |index| shade(side, index)));

    let side = 1 << (LEVELS - 1);
    let mut image = Image::new_uninit(
        Extent3d {
            width: side,
            height: side,
            depth_or_array_layers: 1,
        },
        TextureDimension::D2,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    image.data = Some(
        shades
            .flat_map(|shade| [shade, shade, shade, 255])
            .collect(),
    );
    image.texture_descriptor.mip_level_count = LEVELS;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler
        .set_address_mode(ImageAddressMode::Repeat)
        .set_anisotropic_filter(4);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
