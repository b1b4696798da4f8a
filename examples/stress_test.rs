//! Drops thousands of bodies, with switches for the algorithms and the debugger's graphs beside them.
//!
//! Run it with `--release`. Switch the broad phase while the bodies fall, and watch its orange band.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::debug::{DebugDraw, InspectorTab, PhysicsInspector};
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{OrbitCamera, ViewerPlugin, render_plugin};
use bevy_impetus::{BroadPhaseMethod, NarrowPhaseMethod};

const MOST_BODIES: u32 = 50_000;

fn main() -> Result<AppExit> {
    Ok(App::new()
        .add_plugins((
            DefaultPlugins.set(render_plugin()?),
            PhysicsPlugins::default(),
            PhysicsInspectorPlugin,
            ViewerPlugin,
        ))
        // When a step takes longer than it lasts, run slow rather than take ever more steps a frame.
        .insert_resource(Time::<Virtual>::from_max_delta(
            std::time::Duration::from_millis(35),
        ))
        .init_resource::<Load>()
        .add_systems(Startup, set_up)
        .add_systems(Update, drop_bodies.run_if(resource_changed::<Load>))
        .add_systems(EguiPrimaryContextPass, panel)
        .run())
}

/// What is dropped. Any change drops it anew.
#[derive(Resource, Clone, Copy, PartialEq)]
struct Load {
    count: u32,
    is_dense: bool,
    shape: Shape,
    /// Of the lowest layer, in metres.
    height: f32,
}

impl Default for Load {
    fn default() -> Self {
        Self {
            count: 2000,
            is_dense: true,
            shape: Shape::Mixed,
            height: 5.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Sphere,
    Diamond,
    Box,
    Capsule,
    Cylinder,
    Mixed,
}

impl Shape {
    const ALL: [Self; 6] = [
        Self::Sphere,
        Self::Diamond,
        Self::Box,
        Self::Capsule,
        Self::Cylinder,
        Self::Mixed,
    ];

    /// Each fits in a ball 1.2 m across.
    fn colliders(self) -> Vec<Collider> {
        let tips = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis * 0.6, axis * -0.6]);
        match self {
            Self::Sphere => vec![Collider::sphere(0.5)],
            Self::Diamond => vec![Collider::convex_hull(tips)],
            Self::Box => vec![Collider::cuboid(0.68, 0.68, 0.68)],
            Self::Capsule => vec![Collider::capsule(0.3, 0.6)],
            Self::Cylinder => vec![Collider::cylinder(0.42, 0.8)],
            Self::Mixed => Self::ALL[..5]
                .iter()
                .flat_map(|shape| shape.colliders())
                .collect(),
        }
    }
}

#[derive(Component)]
struct Dropped;

fn set_up(
    mut commands: Commands,
    mut settings: ResMut<PhysicsSettings>,
    mut inspector: ResMut<PhysicsInspector>,
    mut draw: ResMut<DebugDraw>,
) {
    // Bodies that sleep cost nothing, which would end the test.
    settings.sleeping = false;
    inspector.tab = Some(InspectorTab::Performance);
    draw.all_contacts = false;
    commands.spawn((
        Name::new("floor"),
        RigidBody::Static,
        Collider::cuboid(2000.0, 2.0, 2000.0),
        Transform::from_xyz(0.0, -1.0, 0.0),
    ));
}

fn drop_bodies(
    load: Res<Load>,
    old: Query<Entity, With<Dropped>>,
    mut camera: Single<&mut OrbitCamera>,
    mut control: ResMut<PhysicsControl>,
    mut commands: Commands,
) {
    old.iter()
        .for_each(|entity| commands.entity(entity).despawn());
    // Dense is a block that lands in a heap; sparse is a wide cloud whose bodies seldom meet.
    let (spacing, flatness) = if load.is_dense {
        (1.3, 1.0)
    } else {
        (5.0, 4.0)
    };
    let side = ops::cbrt(load.count as f32 * flatness).ceil() as u32;
    let (colliders, height) = (load.shape.colliders(), load.height);
    commands.spawn_batch((0..load.count).map(move |index| {
        let cell = uvec3(index % side, index / (side * side), index / side % side).as_vec3();
        let corner = vec3(
            -0.5 * spacing * side as f32,
            height + 0.6,
            -0.5 * spacing * side as f32,
        );
        let position = corner + cell * spacing + scatter(index) * (spacing - 1.2);
        (
            Dropped,
            RigidBody::Dynamic,
            colliders[(scatter(index).y * colliders.len() as f32) as usize % colliders.len()]
                .clone(),
            AngularDamping(0.5),
            Transform::from_translation(position)
                .with_rotation(Quat::from_scaled_axis(3.0 * scatter(index))),
        )
    }));

    let (width, top) = (
        spacing * side as f32,
        height + spacing * side as f32 / flatness,
    );
    camera.focus = Vec3::Y * 0.35 * top;
    camera.distance = 2.4 * width.max(top) + 6.0;
    control.resume();
}

/// A point of the unit cube, from a sequence that fills it evenly (Martin Roberts's R3).
fn scatter(index: u32) -> Vec3 {
    let strides = bevy::math::dvec3(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9);
    (strides * f64::from(index)).fract().as_vec3()
}

fn panel(
    mut contexts: EguiContexts,
    mut load: ResMut<Load>,
    mut settings: ResMut<PhysicsSettings>,
    mut draft: Local<Load>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let window = egui::Window::new("Stress test")
        .resizable(false)
        .default_width(250.0);
    window
        .anchor(egui::Align2::RIGHT_BOTTOM, [-8.0, -8.0])
        .show(context, |ui| {
            edit_load(ui, &mut draft);
            if ui.button("Drop again").clicked() {
                load.set_changed();
            }
            ui.separator();
            let mut edited = *settings;
            edit_settings(ui, &mut edited);
            settings.set_if_neq(edited);
        });
    // Not for every number that a slider passes, or that is half typed.
    if !context.egui_is_using_pointer() && !context.text_edit_focused() {
        load.set_if_neq(*draft);
    }
    Ok(())
}

fn edit_load(ui: &mut egui::Ui, load: &mut Load) {
    ui.add(
        egui::Slider::new(&mut load.count, 10..=MOST_BODIES)
            .logarithmic(true)
            .text("bodies"),
    );
    ui.add(
        egui::Slider::new(&mut load.height, 0.0..=100.0)
            .suffix(" m")
            .text("starting height"),
    );
    ui.horizontal(|ui| {
        ui.radio_value(&mut load.is_dense, true, "Dense");
        ui.radio_value(&mut load.is_dense, false, "Sparse");
    });
    egui::Grid::new("shapes").show(ui, |ui| {
        for row in Shape::ALL.chunks(3) {
            for &shape in row {
                ui.radio_value(&mut load.shape, shape, format!("{shape:?}"));
            }
            ui.end_row();
        }
    });
}

fn edit_settings(ui: &mut egui::Ui, settings: &mut PhysicsSettings) {
    ui.horizontal(|ui| {
        ui.radio_value(
            &mut settings.broad_phase,
            BroadPhaseMethod::SweepAndPrune,
            "Sweep-and-prune",
        );
        ui.radio_value(
            &mut settings.broad_phase,
            BroadPhaseMethod::BruteForce,
            "Brute force",
        );
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.warm_starting, "Warm starting");
        ui.checkbox(&mut settings.ccd, "CCD");
        ui.checkbox(&mut settings.sleeping, "Sleeping");
    });
    let mut is_general = settings.narrow_phase == NarrowPhaseMethod::GjkEpa;
    ui.checkbox(&mut is_general, "GJK and EPA for every pair");
    settings.narrow_phase = if is_general {
        NarrowPhaseMethod::GjkEpa
    } else {
        NarrowPhaseMethod::Fastest
    };
}
