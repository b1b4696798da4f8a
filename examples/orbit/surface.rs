//! Draws the planet, by chunked level of detail (Ulrich 2002, "Rendering Massive Terrains").
//!
//! One mesh of this size would be half a metre out in `f32`. So the sphere is a blown-up cube, whose faces are split
//! into ever smaller tiles towards the camera. Each tile's mesh is relative to its own `ExactPosition`.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::light::NotShadowCaster;
use bevy::math::{DVec2, DVec3};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::OrbitCamera;

use crate::mission::{Planet, RADIUS};

/// The cells along a tile's side.
const CELLS: u32 = 16;
/// The smallest tiles are about 5 m wide.
const LAST_LEVEL: u32 = 21;
/// A tile is split when the camera is nearer to its centre than this many times its width.
const SPLIT_DISTANCE: f64 = 1.5;
const COLORS: [Srgba; 3] = [
    Srgba::rgb(0.36, 0.2, 0.15),
    Srgba::rgb(0.7, 0.45, 0.28),
    Srgba::rgb(0.9, 0.8, 0.62),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tile {
    face: usize,
    /// Its face has 2 to this power tiles along each side.
    level: u32,
    cell: UVec2,
}

#[derive(Resource)]
struct Tiles {
    shown: HashMap<Tile, Entity>,
    material: Handle<StandardMaterial>,
}

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, set_up)
        .add_systems(Update, choose_tiles);
}

fn set_up(
    mut commands: Commands,
    planet: Single<Entity, With<Planet>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let mut dust = |color: Srgba| {
        materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            reflectance: 0.0,
            ..Color::from(color).into()
        })
    };
    // A slightly smaller ball fills the cracks between tiles of different sizes.
    let core = Mesh3d(meshes.add(Sphere::new(0.995 * RADIUS as f32)));
    commands
        .entity(*planet)
        .insert((core, MeshMaterial3d(dust(COLORS[1])), NotShadowCaster));
    commands.insert_resource(Tiles {
        shown: default(),
        material: dust(Srgba::WHITE),
    });
}

fn choose_tiles(
    mut commands: Commands,
    (camera, physics): (Single<&Transform, With<OrbitCamera>>, Res<PhysicsWorld>),
    (mut tiles, mut meshes): (ResMut<Tiles>, ResMut<Assets<Mesh>>),
) {
    let eye = physics.origin() + camera.translation.as_dvec3();
    let mut old = std::mem::take(&mut tiles.shown);
    let mut pending = Vec::from_iter((0..6).map(|face| Tile {
        face,
        level: 0,
        cell: UVec2::ZERO,
    }));
    while let Some(tile) = pending.pop() {
        let is_near = tile.center().distance(eye) < SPLIT_DISTANCE * tile.width();
        if tile.level < 2 || (is_near && tile.level < LAST_LEVEL) {
            pending.extend(tile.quarters());
            continue;
        }
        let entity = old.remove(&tile).unwrap_or_else(|| {
            let look = (
                Mesh3d(meshes.add(tile.mesh())),
                MeshMaterial3d(tiles.material.clone()),
            );
            // The `Transform` is for this frame, before physics has seen the tile.
            let drawn = Transform::from_translation((tile.center() - physics.origin()).as_vec3());
            commands
                .spawn((look, NotShadowCaster, ExactPosition(tile.center()), drawn))
                .id()
        });
        tiles.shown.insert(tile, entity);
    }
    old.into_values()
        .for_each(|entity| commands.entity(entity).despawn());
}

impl Tile {
    fn quarters(self) -> [Self; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| Self {
            level: self.level + 1,
            cell: 2 * self.cell + corner,
            ..self
        })
    }

    fn width(self) -> f64 {
        1.5 * RADIUS / f64::from(1 << self.level)
    }

    fn center(self) -> DVec3 {
        self.point(DVec2::splat(0.5))
    }

    /// The point of the sphere at these fractions of its sides.
    fn point(self, within: DVec2) -> DVec3 {
        let on_face = 2.0 * (self.cell.as_dvec2() + within) / f64::from(1 << self.level) - 1.0;
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(self.face + turn) % 3]);
        let sign = if self.face < 3 { 1.0 } else { -1.0 };
        RADIUS * (sign * (out + u * on_face.x) + v * on_face.y).normalize()
    }

    fn mesh(self) -> Mesh {
        let (side, center) = (CELLS + 1, self.center());
        let corners = (0..side * side).map(|index| uvec2(index % side, index / side));
        let points = Vec::from_iter(corners.map(|it| self.point(it.as_dvec2() / f64::from(CELLS))));
        let positions = Vec::from_iter(points.iter().map(|it| (it - center).as_vec3()));
        let normals = Vec::from_iter(points.iter().map(|it| it.normalize().as_vec3()));
        let colors = Vec::from_iter(
            points
                .iter()
                .map(|&it| color_at(it, self.width() / f64::from(CELLS))),
        );
        let cells = (0..side * CELLS).filter(|index| index % side != CELLS);
        let indices =
            cells.flat_map(|it| [0, 1, side + 1, 0, side + 1, side].map(|corner| it + corner));
        Mesh::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::RENDER_WORLD,
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices.collect()))
    }
}

/// Blotches of every size from a continent's down to `finest`, so that there is something to see from any height.
fn color_at(point: DVec3, finest: f64) -> [f32; 4] {
    let sizes = std::iter::successors(Some(0.3 * RADIUS), |size| Some(size / 2.7));
    let octaves = sizes.take_while(|&size| size > finest).zip(0..);
    let sum: f64 = octaves
        .map(|(size, octave)| noise(point / size) * 0.92_f64.powi(octave))
        .sum();
    let shade = (0.6 * sum).tanh() as f32;
    let color = COLORS[1].mix(&COLORS[if shade < 0.0 { 0 } else { 2 }], shade.abs());
    LinearRgba::from(color).to_f32_array()
}

/// Value noise, from -1 to 1.
fn noise(point: DVec3) -> f64 {
    let (cell, within) = (point.floor(), point - point.floor());
    let eased = within * within * (3.0 - 2.0 * within);
    let corners = (0..8).map(|corner| {
        let is_high = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
        let lattice = (cell + DVec3::from(is_high)).as_i64vec3().to_array();
        let stir = |hash: u64, number: i64| {
            (hash ^ number as u64)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(32)
        };
        let hash = stir(lattice.into_iter().fold(1, stir), 0);
        let weight = DVec3::select(is_high, eased, 1.0 - eased).element_product();
        weight * f64::from(hash as i32) / f64::from(i32::MAX)
    });
    corners.sum()
}
