//! A translucent surface for every fluid, which shows its waves.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::debug::shown_world::WorldPlaces;
use crate::debug::surface_grid::SurfaceGrid;
use crate::scene::BodyColor;
use crate::{Fluid, FluidSurface, Fluids, IgnoresOrigin, WorldFinder};

/// The cells along each side of a surface with waves.
const CELLS: usize = 96;
const WATER: BodyColor = BodyColor([0x0f, 0x6c, 0xa6]);
const OPACITY: f32 = 0.78;
/// Slopes are lit as if they were this much steeper, since there are no reflections to show them.
const RELIEF: f32 = 3.0;

/// Draws the surface of every [`Fluid`], in its [`BodyColor`] if it has one. [`ViewerPlugin`](super::ViewerPlugin) adds
/// it, and a game with its own camera and lights can add it alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct FluidSurfacePlugin;

impl Plugin for FluidSurfacePlugin {
    fn build(&self, app: &mut App) {
        let systems = (give_surfaces, shape_surfaces).chain();
        app.add_systems(PostUpdate, systems.before(TransformSystems::Propagate));
    }
}

/// The mesh of this entity's fluid. Its points are relative to its world's origin, so it is not a child.
#[derive(Component)]
#[relationship(relationship_target = Surface)]
struct SurfaceOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = SurfaceOf, linked_spawn)]
struct Surface(Entity);

/// The vertices that the mesh has, so that still water is not sent to the GPU again.
#[derive(Component, Default)]
struct Shown(Vec<Vec3>);

fn give_surfaces(
    mut commands: Commands,
    bare: Populated<(Entity, Option<&BodyColor>), (With<Fluid>, Without<Surface>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, color) in bare.iter() {
        let color = Srgba::from_u8_array_no_alpha(color.unwrap_or(&WATER).0);
        let material = materials.add(StandardMaterial {
            base_color: color.with_alpha(OPACITY).into(),
            alpha_mode: AlphaMode::Blend,
            perceptual_roughness: 0.25,
            double_sided: true,
            cull_mode: None,
            ..default()
        });
        commands.spawn((
            SurfaceOf(entity),
            Shown::default(),
            MeshMaterial3d(material),
            (Transform::default(), IgnoresOrigin),
            NotShadowCaster,
            NoFrustumCulling,
        ));
    }
}

fn shape_surfaces(
    mut commands: Commands,
    mut surfaces: Populated<(
        Entity,
        &SurfaceOf,
        &mut Shown,
        &mut Transform,
        Option<&Mesh3d>,
    )>,
    (fluids, holders): (Fluids, Query<(), With<Fluid>>),
    (worlds, places): (WorldFinder, WorldPlaces),
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    let active = cameras.iter().filter(|it| it.0.is_active);
    let eye = (active.min_by_key(|it| it.0.order)).map_or(Vec3::ZERO, |it| it.1.translation());
    for (entity, &SurfaceOf(fluid), mut shown, mut transform, handle) in surfaces.iter_mut() {
        if !holders.contains(fluid) {
            commands.entity(entity).despawn();
            continue;
        }
        let world = worlds.id_of(fluid);
        let stage = places.of(world);
        transform.set_if_neq(GlobalTransform::from(stage).compute_transform());
        let eye = Some(stage.inverse().transform_point3(eye)).filter(|it| it.is_finite());
        let surfaces = fluids.surfaces(fluid);
        let (points, normals, indices) = triangulate(&surfaces, eye.unwrap_or_default());
        if points == shown.0 {
            continue;
        }
        shown.0.clone_from(&points);
        let mesh = Mesh::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::default(),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices));
        match handle {
            _ if shown.0.is_empty() => _ = commands.entity(entity).remove::<Mesh3d>(),
            Some(handle) => _ = meshes.insert(handle.id(), mesh),
            None => _ = commands.entity(entity).insert(Mesh3d(meshes.add(mesh))),
        }
    }
}

fn triangulate(surfaces: &[FluidSurface], eye: Vec3) -> (Vec<Vec3>, Vec<Vec3>, Vec<u32>) {
    let (mut points, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    // A fluid of many parts shares the vertices out among them.
    let cells = (CELLS / surfaces.len().isqrt().max(1)).max(2);
    for surface in surfaces {
        let grid = SurfaceGrid::new(surface, eye, cells);
        let (first, side) = (points.len() as u32, grid.side as u32);
        points.extend(grid.samples.iter().map(|it| it.surface));
        let level = surface.normal().as_vec3();
        let steepened = grid.samples.iter().map(|it| level.lerp(it.normal, RELIEF));
        normals.extend(steepened.map(Vec3::normalize));
        let corners = (0..side * (side - 1)).filter(|index| index % side != side - 1);
        let quad = [0, 1, side + 1, 0, side + 1, side];
        indices.extend(corners.flat_map(|corner| quad.map(|it| first + corner + it)));
    }
    (points, normals, indices)
}
