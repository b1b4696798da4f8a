//! A walking figure to throw things at. It staggers, falls if it is hit hard enough, and gets up again.

mod figure;
mod throwing;
mod walker;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::debug::PhysicsInspector;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{OrbitCamera, ViewerPlugin, render_plugin};
use clap::Parser;

const HELP: &str = "Click throw a ball  ·  Space throw a crate  ·  1 animated  ·  2 powered  ·  3 limp  ·  \
                    A limp arm  ·  F1 debugger";

/// Click to throw a ball, and press Space to throw a crate.
#[derive(Parser)]
struct Flags {
    /// Generate the figure, save it and exit
    #[arg(long, value_name = "FILE.glb")]
    write_figure: Option<PathBuf>,
}

fn main() -> Result<AppExit> {
    if let Some(file) = Flags::parse().write_figure {
        std::fs::write(file, figure::generate())?;
        return Ok(AppExit::Success);
    }
    let mut inspector = PhysicsInspector::default();
    inspector.open = false;
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(render_plugin()?))
        .add_plugins((
            PhysicsPlugins::default(),
            ViewerPlugin,
            PhysicsInspectorPlugin,
        ))
        .add_plugins((walker::plugin, throwing::plugin))
        .insert_resource(inspector)
        .add_systems(PostStartup, set_stage)
        .add_systems(Update, follow)
        .add_systems(EguiPrimaryContextPass, show_help);
    Ok(app.run())
}

fn set_stage(mut commands: Commands, mut camera: Single<&mut OrbitCamera>) {
    (camera.focus, camera.distance, camera.pitch) = (Vec3::Y * 0.8, 6.0, 0.22);
    commands.spawn((
        RigidBody::Static,
        Collider::cuboid(60.0, 1.0, 60.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
}

fn follow(
    walker: Single<&Transform, With<SkinnedRagdoll>>,
    mut camera: Single<&mut OrbitCamera>,
    time: Res<Time>,
) {
    (camera.focus).smooth_nudge(&walker.translation, 4.0, time.delta_secs());
}

fn show_help(
    mut contexts: EguiContexts,
    inspector: Res<PhysicsInspector>,
    ragdoll: Single<&SkinnedRagdoll>,
    last_hit: Res<throwing::LastHit>,
) -> Result {
    if !inspector.open {
        let area = egui::Area::new("help".into()).anchor(egui::Align2::CENTER_BOTTOM, [0.0, -12.0]);
        area.interactable(false).show(contexts.ctx_mut()?, |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.strong(format!("{:?}   {}", ragdoll.mode, last_hit.0));
                ui.label(HELP);
            });
        });
    }
    Ok(())
}
