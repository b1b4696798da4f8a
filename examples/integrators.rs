//! A projectile, a spring and a pendulum on a stiff spring, under each of the four integrators.
//!
//! None of them loses energy in nature, so each plot should be flat. Lengthen the time step to see
//! which method fails first, and how.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_impetus::debug::PhysicsInspector;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;
use bevy_impetus::viewer::{OrbitCamera, ViewerPlugin, render_plugin};
use egui_plot::{Line, Plot};

/// In the order of [`Integrator::ALL`].
const COLORS: [[u8; 3]; 4] = [
    [0xf0, 0x6a, 0x5e],
    [0xff, 0xb4, 0x4a],
    [0x62, 0xd0, 0x7c],
    [0x5a, 0xa9, 0xff],
];
const GRAVITY: f32 = 9.81;
/// The scene starts again after so many seconds.
const RUN_TIME: f32 = 12.0;
/// A body that has gained this many times its energy is taken away.
const RUNAWAY: f32 = 10.0;

struct Experiment {
    title: &'static str,
    start: Vec2,
    velocity: Vec2,
    /// The point that it hangs from, and its spring.
    spring: Option<(Vec2, JointSpring)>,
}

const EXPERIMENTS: [Experiment; 3] = [
    Experiment {
        title: "Projectile",
        start: vec2(-8.0, 0.5),
        velocity: vec2(2.0, 10.5),
        spring: None,
    },
    Experiment {
        title: "Spring",
        start: vec2(-1.5, 2.0),
        velocity: Vec2::ZERO,
        spring: Some((vec2(-1.5, 7.0), JointSpring::new(0.6, 0.0).with_target(3.0))),
    },
    Experiment {
        title: "Pendulum on a stiff spring",
        start: vec2(6.5, 7.0),
        velocity: Vec2::ZERO,
        spring: Some((vec2(3.5, 7.0), JointSpring::new(4.0, 0.0).with_target(3.0))),
    },
];

impl Experiment {
    /// Of a body of one kilogram.
    fn energy(&self, position: Vec2, velocity: Vec2) -> f32 {
        let in_spring = self.spring.map_or(0.0, |(hook, spring)| {
            (TAU * spring.frequency * (position.distance(hook) - spring.target)).powi(2)
        });
        0.5 * (velocity.length_squared() + in_spring) + GRAVITY * position.y
    }
}

fn main() -> Result<AppExit> {
    Ok(App::new()
        .add_plugins((
            DefaultPlugins.set(render_plugin()?),
            PhysicsPlugins::default(),
            PhysicsInspectorPlugin,
            ViewerPlugin,
        ))
        .init_resource::<Run>()
        .add_systems(Startup, set_up)
        .add_systems(
            FixedUpdate,
            record
                .after(PhysicsSystems::Writeback)
                .run_if(physics_is_stepping),
        )
        .add_systems(Update, (start, aim_camera.run_if(run_once)))
        .add_systems(EguiPrimaryContextPass, panel)
        .run())
}

/// The energies so far, by experiment and integrator: seconds, and the percentage gained.
#[derive(Resource, Default)]
struct Run {
    seconds_left: f32,
    curves: [[Vec<[f64; 2]>; 4]; 3],
}

#[derive(Component)]
struct Apparatus;

#[derive(Component)]
struct Subject {
    experiment: usize,
    method: usize,
}

fn set_up(mut settings: ResMut<PhysicsSettings>, mut inspector: ResMut<PhysicsInspector>) {
    // So that the slider's time step is the integrators' own.
    (settings.substeps, settings.sleeping) = (1, false);
    inspector.tab = None;
}

fn aim_camera(mut camera: Single<&mut OrbitCamera>) {
    (camera.focus, camera.distance) = (vec3(2.0, 3.5, 0.0), 19.0);
    (camera.yaw, camera.pitch) = (0.3, 0.2);
}

fn start(mut run: ResMut<Run>, old: Query<Entity, With<Apparatus>>, mut commands: Commands) {
    if run.seconds_left > 0.0 {
        return;
    }
    *run = Run {
        seconds_left: RUN_TIME,
        ..default()
    };
    old.iter()
        .for_each(|entity| commands.entity(entity).despawn());
    let floor = (
        RigidBody::Static,
        Collider::cuboid(60.0, 1.0, 60.0),
        Transform::from_xyz(0.0, -2.5, 0.0),
    );
    commands.spawn((Apparatus, floor, CollisionLayers::NONE));
    for (index, experiment) in EXPERIMENTS.iter().enumerate() {
        for (method, &integrator) in Integrator::ALL.iter().enumerate() {
            let place =
                |point: Vec2| Transform::from_translation(point.extend(1.2 * method as f32 - 1.8));
            let body = commands.spawn((
                (
                    Apparatus,
                    Subject {
                        experiment: index,
                        method,
                    },
                ),
                Name::new(format!("{}: {}", experiment.title, integrator.title())),
                (
                    RigidBody::Dynamic,
                    Collider::sphere(0.3),
                    Mass(1.0),
                    BodyIntegrator(integrator),
                ),
                (
                    place(experiment.start),
                    LinearVelocity(experiment.velocity.extend(0.0)),
                ),
                BodyColor(COLORS[method]),
            ));
            let body = body.id();
            if let Some((hook, spring)) = experiment.spring {
                let hook = (
                    RigidBody::Static,
                    Collider::sphere(0.1),
                    CollisionLayers::NONE,
                    place(hook),
                );
                let hook = commands.spawn((Apparatus, hook)).id();
                commands.spawn((
                    Apparatus,
                    DistanceJoint::new(hook, body).with_spring(spring),
                ));
            }
        }
    }
}

fn record(
    time: Res<Time>,
    mut run: ResMut<Run>,
    mut subjects: Query<(Entity, &Subject, &mut Position, &mut LinearVelocity)>,
    mut commands: Commands,
) {
    run.seconds_left -= time.delta_secs();
    let now = RUN_TIME - run.seconds_left;
    for (entity, subject, mut position, mut velocity) in &mut subjects {
        let experiment = &EXPERIMENTS[subject.experiment];
        let first = experiment.energy(experiment.start, experiment.velocity);
        let gained = experiment.energy(position.xy(), velocity.xy()) / first - 1.0;
        run.curves[subject.experiment][subject.method].push([now.into(), (100.0 * gained).into()]);
        if gained > RUNAWAY {
            commands.entity(entity).despawn();
        } else if experiment.spring.is_none() && position.y < 0.0 {
            position.0 = experiment.start.extend(position.z);
            velocity.0 = experiment.velocity.extend(0.0);
        }
    }
}

fn panel(
    mut contexts: EguiContexts,
    mut run: ResMut<Run>,
    mut time: ResMut<Time<Fixed>>,
) -> Result {
    let window = egui::Window::new("Energy gained, in percent")
        .resizable(false)
        .default_width(320.0);
    window
        .anchor(egui::Align2::RIGHT_TOP, [-8.0, 8.0])
        .show(contexts.ctx_mut()?, |ui| {
            let mut milliseconds = time.timestep().as_secs_f64() * 1e3;
            let slider = egui::Slider::new(&mut milliseconds, 1.0..=100.0).logarithmic(true);
            if ui.add(slider.suffix(" ms").text("time step")).changed() {
                time.set_timestep_seconds(milliseconds / 1e3);
                run.seconds_left = 0.0;
            }
            let colors = COLORS.map(|[red, green, blue]| egui::Color32::from_rgb(red, green, blue));
            ui.horizontal_wrapped(|ui| {
                for (integrator, color) in Integrator::ALL.iter().zip(colors) {
                    ui.colored_label(color, integrator.title().replace(' ', "\u{a0}"));
                }
            });
            for (experiment, curves) in EXPERIMENTS.iter().zip(&run.curves) {
                ui.strong(experiment.title);
                // A runaway would flatten the other curves.
                let plot = Plot::new(experiment.title)
                    .height(130.0)
                    .y_axis_min_width(28.0);
                plot.default_x_bounds(0.0, RUN_TIME.into())
                    .default_y_bounds(-8.0, 8.0)
                    .show(ui, |plot| {
                        for ((curve, integrator), color) in
                            curves.iter().zip(Integrator::ALL).zip(colors)
                        {
                            plot.line(Line::new(integrator.title(), curve.clone()).color(color));
                        }
                    });
            }
        });
    Ok(())
}
