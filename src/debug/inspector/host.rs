//! Egui for a game that has none of its own.

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::window::WindowRef;
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext,
};

use crate::debug::lens::prominence;

/// Call this from `Plugin::finish`. It does nothing without a renderer, since the panels could not be drawn.
pub fn add_egui_if_missing(app: &mut App) {
    if app.is_plugin_added::<EguiPlugin>() || app.get_sub_app(RenderApp).is_none() {
        return;
    }
    // Bevy does not finish a plugin that is added this late.
    let egui = EguiPlugin::default();
    egui.build(app);
    egui.finish(app);
    // Egui would pick the first camera, which may be a minimap's or a menu's, and never switch to another.
    let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
    settings.auto_create_primary_context = false;
    app.add_systems(
        PreUpdate,
        (house_context, allow_slow_clicks)
            .chain()
            .before(EguiPreUpdateSet::InitContexts),
    );
}

/// Egui measures a click's duration in frame times, so it would see no clicks in a game that has slowed to a crawl.
fn allow_slow_clicks(mut contexts: Query<&mut EguiContext, Added<PrimaryEguiContext>>) {
    for mut context in &mut contexts {
        let context = context.get_mut();
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    }
}

/// Keeps the context on the active camera with the largest viewport in the primary window.
fn house_context(
    cameras: Query<(Entity, &Camera, &RenderTarget)>,
    contexts: Query<Entity, With<PrimaryEguiContext>>,
    mut commands: Commands,
) {
    let candidates = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active && matches!(target, RenderTarget::Window(WindowRef::Primary))
    });
    let best = candidates.max_by_key(|(_, camera, _)| prominence(camera));
    let Some((best, ..)) = best.filter(|(best, ..)| !contexts.contains(*best)) else {
        return;
    };
    for old in &contexts {
        commands
            .entity(old)
            .remove_with_requires::<PrimaryEguiContext>();
    }
    commands.entity(best).insert(PrimaryEguiContext);
}
