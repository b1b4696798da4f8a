//! The player's figure, and the score.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::prelude::*;

use crate::game::{Gem, Player, STANDING, Score};

const HELP: &str =
    "WASD run  ·  Space jump  ·  C crouch  ·  Q, E or right drag look  ·  F1 debugger";

/// A child of the player, so that it can be squashed and leave the collider alone.
#[derive(Component)]
struct Figure;

pub fn plugin(app: &mut App) {
    app.add_observer(dress)
        .add_observer(hide_sensor)
        .add_systems(Update, (face_forward, duck))
        .add_systems(EguiPrimaryContextPass, show_score);
}

fn dress(
    player: On<Add, Player>,
    controllers: Query<&CharacterController>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) -> Result {
    let CharacterController { radius, height, .. } = *controllers.get(player.entity)?;
    let mut part = |mesh: Mesh, color: Color| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(color)),
        )
    };
    let body = Capsule3d::new(radius, height - 2.0 * radius);
    let visor = Capsule3d::new(0.13, 0.22).mesh().build();
    let visor = visor.rotated_by(Quat::from_rotation_arc(Vec3::Y, Vec3::X));
    // The viewer would otherwise draw the collider too.
    commands
        .entity(player.entity)
        .insert(Mesh3d::default())
        .with_child((
            Figure,
            part(body.into(), Color::srgb(0.92, 0.33, 0.27)),
            children![
                (
                    part(visor, Color::srgb(0.1, 0.16, 0.25)),
                    Transform::from_xyz(0.0, 0.45, -0.24)
                ),
                (
                    part(
                        Cuboid::new(0.42, 0.55, 0.22).into(),
                        Color::srgb(0.96, 0.94, 0.88)
                    ),
                    Transform::from_xyz(0.0, 0.1, 0.38)
                ),
            ],
        ));
    Ok(())
}

/// The viewer draws every collider that has no mesh of its own.
fn hide_sensor(gem: On<Add, Gem>, mut commands: Commands) {
    commands.entity(gem.entity).insert(Mesh3d::default());
}

fn face_forward(player: Single<(&mut Transform, &CharacterInput), With<Player>>, time: Res<Time>) {
    let (mut transform, input) = player.into_inner();
    if input.walk.length() > 0.5 {
        let forward = Quat::from_rotation_y(ops::atan2(-input.walk.x, -input.walk.z));
        transform
            .rotation
            .smooth_nudge(&forward, 16.0, time.delta_secs());
    }
}

fn duck(
    player: Single<&CharacterState, With<Player>>,
    mut figure: Single<&mut Transform, With<Figure>>,
) {
    figure.scale.y = player.height() / STANDING.height;
}

fn show_score(mut contexts: EguiContexts, score: Res<Score>) {
    let Ok(context) = contexts.ctx_mut() else {
        return;
    };
    let Score {
        found,
        total,
        seconds,
    } = *score;
    let tally = if score.is_complete() {
        format!("All {total} gems in {seconds:.1} s!")
    } else {
        format!("Gems {found} / {total}")
    };
    let signs = [
        (tally, 26.0, egui::Align2::CENTER_TOP),
        (HELP.into(), 15.0, egui::Align2::CENTER_BOTTOM),
    ];
    for (index, (text, size, side)) in signs.into_iter().enumerate() {
        let backing = egui::Frame::new().fill(egui::Color32::from_black_alpha(150));
        let text = egui::RichText::new(text)
            .size(size)
            .color(egui::Color32::WHITE);
        egui::Area::new(egui::Id::new(("sign", index)))
            .anchor(side, -16.0 * side.to_sign())
            .order(egui::Order::Background)
            .interactable(false)
            .fade_in(false)
            .show(context, |ui| {
                let label = egui::Label::new(text).extend().selectable(false);
                backing
                    .corner_radius(8)
                    .inner_margin(10)
                    .show(ui, |ui| ui.add(label));
            });
    }
}
