//! The sky, the light and the haze around a scene.

use bevy::asset::RenderAssetUsages;
use bevy::camera::Exposure;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder, Skybox};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};

use super::OrbitCamera;

const ZENITH: Color = Color::srgb(0.36, 0.58, 0.88);
const HORIZON: Color = Color::srgb(0.84, 0.89, 0.95);
const SUNLIGHT: Color = Color::srgb(1.0, 0.95, 0.86);
const SKYLIGHT: Color = Color::srgb(0.82, 0.9, 1.0);
const GROUND_BOUNCE: Color = Color::srgb(0.6, 0.58, 0.55);

pub(super) fn spawn(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    // At this brightness colours are rendered exactly as written, so the sky meets the haze without a seam.
    let unit = Exposure::default().exposure().recip();
    let between = SKYLIGHT.mix(&GROUND_BOUNCE, 0.4);
    let ambient =
        EnvironmentMapLight::hemispherical_gradient(&mut images, SKYLIGHT, between, GROUND_BOUNCE);
    commands.insert_resource(GlobalAmbientLight::NONE);
    commands.spawn((
        Name::new("camera"),
        OrbitCamera::default(),
        Projection::from(PerspectiveProjection {
            fov: 0.6,
            near: 0.02,
            far: 1e9,
            ..default()
        }),
        Tonemapping::None,
        Skybox {
            image: Some(images.add(sky())),
            brightness: unit,
            ..default()
        },
        EnvironmentMapLight {
            intensity: 0.55 * unit,
            ..ambient
        },
        DistanceFog {
            color: HORIZON,
            ..default()
        },
    ));
    commands.spawn((
        Name::new("sun"),
        DirectionalLight {
            color: SUNLIGHT,
            illuminance: 2.4 * unit,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(-0.75, 1.0, 0.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

/// Keeps shadows sharp and the haze behind the subject, at any scale of scene.
pub(super) fn follow_zoom(
    camera: Single<(&OrbitCamera, &mut DistanceFog), Changed<OrbitCamera>>,
    mut suns: Query<&mut CascadeShadowConfig>,
) {
    let (camera, mut fog) = camera.into_inner();
    let reach = camera.distance.max(4.0);
    fog.falloff = FogFalloff::Linear {
        start: 1.3 * reach + 10.0,
        end: 3.0 * reach + 50.0,
    };
    for mut cascades in &mut suns {
        *cascades = CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 1.4 * reach,
            maximum_distance: 3.0 * reach + 20.0,
            ..default()
        }
        .build();
    }
}

/// A cube map that deepens from the horizon upwards.
fn sky() -> Image {
    const SIDE: u32 = 64;
    let texel = |index: u32| {
        let (face, row, column) = (index / (SIDE * SIDE), index / SIDE % SIDE, index % SIDE);
        let across = (uvec2(column, row).as_vec2() + 0.5) * (2.0 / SIDE as f32) - 1.0;
        // The faces come in the order +X, -X, +Y, -Y, +Z, -Z.
        let up = match face {
            2 => 1.0,
            3 => -1.0,
            _ => -across.y,
        };
        let height = (up / across.extend(1.0).length()).max(0.0);
        HORIZON
            .mix(&ZENITH, height * (2.0 - height))
            .to_srgba()
            .to_u8_array()
    };
    let mut image = Image::new(
        Extent3d {
            width: SIDE,
            height: SIDE,
            depth_or_array_layers: 6,
        },
        TextureDimension::D2,
        (0..6 * SIDE * SIDE).flat_map(texel).collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    image.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(TextureViewDimension::Cube),
        ..default()
    });
    image
}
