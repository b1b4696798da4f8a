//! A small game for `.ci/drive` to work with a real mouse. It has what could get in the debugger's
//! way: two cameras, its own egui with a side panel, a parented body, and a collider with no mesh.
//!
//! After each frame it writes what it sees, a line for each thing, to the file that it is given.

use std::fmt::Write;
use std::path::PathBuf;

use bevy::camera::Viewport;
use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiGlobalSettings, EguiOutput, EguiPlugin, EguiPrimaryContextPass,
    PrimaryEguiContext, egui,
};
use bevy_impetus::debug::DebugSelection;
use bevy_impetus::prelude::*;

#[derive(Resource)]
struct Report {
    file: PathBuf,
    text: String,
}

fn main() -> Result<AppExit> {
    let file = std::env::args_os()
        .nth(1)
        .ok_or("usage: driven_game REPORT_FILE")?;
    Ok(App::new()
        .add_plugins((
            DefaultPlugins,
            PhysicsPlugins::default(),
            PhysicsInspectorPlugin,
            EguiPlugin::default(),
        ))
        .insert_resource(Report {
            file: file.into(),
            text: String::new(),
        })
        .add_systems(Startup, (spawn_cameras, spawn_bodies))
        .add_systems(EguiPrimaryContextPass, side_panel)
        .add_systems(
            Last,
            (
                report_input,
                report_physics,
                report_bodies,
                report_widgets,
                save,
            )
                .chain(),
        )
        .run())
}

fn spawn_cameras(mut commands: Commands, mut egui: ResMut<EguiGlobalSettings>) {
    egui.auto_create_primary_context = false;
    let map = Camera {
        order: 1,
        clear_color: ClearColorConfig::None,
        viewport: Some(Viewport {
            physical_position: uvec2(560, 10),
            physical_size: uvec2(160, 100),
            ..default()
        }),
        ..default()
    };
    let from_above = Transform::from_xyz(0.0, 12.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    commands.spawn((Camera3d::default(), Msaa::Off, map, from_above));
    let from_the_front = Transform::from_xyz(0.0, 3.0, 9.0).looking_at(Vec3::Y, Vec3::Y);
    commands.spawn((
        Camera3d::default(),
        Msaa::Off,
        PrimaryEguiContext,
        from_the_front,
    ));
}

fn spawn_bodies(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut cube = |color: Color| {
        let material = StandardMaterial {
            unlit: true,
            ..color.into()
        };
        (
            Collider::cuboid(1.0, 1.0, 1.0),
            Mesh3d(meshes.add(Cuboid::default())),
            MeshMaterial3d(materials.add(material)),
        )
    };
    commands.spawn((
        Name::new("floor"),
        RigidBody::Static,
        Collider::cuboid(40.0, 1.0, 40.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    commands.spawn((
        Transform::from_xyz(-1.0, 0.5, 0.0).with_rotation(Quat::from_rotation_y(0.6)),
        Visibility::default(),
        children![(
            Name::new("crate"),
            RigidBody::Dynamic,
            cube(Color::srgb(0.7, 0.55, 0.35))
        )],
    ));
    // It never rests, so no two frames are alike.
    commands.spawn((
        Name::new("rotor"),
        RigidBody::Kinematic,
        AngularVelocity(Vec3::Y),
        Transform::from_xyz(3.0, 2.5, -2.0),
        cube(Color::srgb(0.4, 0.6, 0.7)),
    ));
}

fn side_panel(mut contexts: EguiContexts) -> Result {
    let context = contexts.ctx_mut()?;
    // Screen readers' labels and bounds tell where each widget is.
    context.enable_accesskit();
    // Egui times a click by frames, which may take seconds here.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    let whole = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    let mut ui = egui::Ui::new(context.clone(), "game".into(), whole);
    egui::Panel::right("inventory")
        .exact_size(150.0)
        .show(&mut ui, |ui| ui.label("Inventory"));
    Ok(())
}

/// Counts the input that reaches the game, read as the viewer's orbit camera reads it.
fn report_input(
    (buttons, scroll): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseScroll>),
    mut counts: Local<[usize; 3]>,
    mut report: ResMut<Report>,
) -> Result {
    let [frames, clicks, scrolls] = &mut *counts;
    *frames += 1;
    *clicks += buttons.get_just_pressed().len();
    *scrolls += usize::from(scroll.delta != Vec2::ZERO);
    Ok(writeln!(
        report.text,
        "frame {frames}\nclicks {clicks}\nscrolls {scrolls}"
    )?)
}

fn report_physics(
    (physics, control, history): (Res<PhysicsWorld>, Res<PhysicsControl>, Res<PhysicsHistory>),
    selection: Res<DebugSelection>,
    names: Query<&Name>,
    mut report: ResMut<Report>,
) -> Result {
    let text = &mut report.text;
    writeln!(text, "step {}\nhash {:x}", physics.steps(), physics.hash())?;
    writeln!(
        text,
        "paused {}\nlive {}",
        control.is_paused(),
        physics.is_live()
    )?;
    writeln!(text, "speculative {}", history.is_speculative())?;
    let selected = selection.body.and_then(|body| names.get(body).ok());
    Ok(writeln!(
        text,
        "selected {}",
        selected.map_or("nothing", Name::as_str)
    )?)
}

/// Where each body is drawn, in whole centimetres and in pixels.
fn report_bodies(
    bodies: Query<(&Name, &GlobalTransform, Has<Sleeping>), With<RigidBody>>,
    camera: Single<(&Camera, &GlobalTransform), With<PrimaryEguiContext>>,
    mut report: ResMut<Report>,
) -> Result {
    for (name, transform, is_asleep) in &bodies {
        let IVec3 { x, y, z } = (100.0 * transform.translation()).round().as_ivec3();
        writeln!(
            report.text,
            "{name}.x {x}\n{name}.y {y}\n{name}.z {z}\n{name}.asleep {is_asleep}"
        )?;
        if let Ok(pixel) = camera
            .0
            .world_to_viewport(camera.1, transform.translation())
        {
            writeln!(report.text, "@{name} {:.0} {:.0}", pixel.x, pixel.y)?;
        }
    }
    Ok(())
}

fn report_widgets(
    output: Single<&EguiOutput, With<PrimaryEguiContext>>,
    mut report: ResMut<Report>,
) -> Result {
    for (_, node) in output
        .platform_output
        .accesskit_update
        .iter()
        .flat_map(|tree| &tree.nodes)
    {
        if let (Some(label), Some(bounds)) = (node.label(), node.bounds()) {
            let (x, y) = (bounds.x0.midpoint(bounds.x1), bounds.y0.midpoint(bounds.y1));
            writeln!(report.text, "@{} {x:.0} {y:.0}", label.replace(' ', "_"))?;
        }
    }
    Ok(())
}

/// By a rename, so that a reader never sees half a report.
fn save(mut report: ResMut<Report>) -> Result {
    let draft = report.file.with_extension("draft");
    std::fs::write(&draft, std::mem::take(&mut report.text))?;
    Ok(std::fs::rename(draft, &report.file)?)
}
