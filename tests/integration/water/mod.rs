//! Fluids, and the bodies in them.

mod displacement;
mod drag;
mod files;
mod floating;
mod light;
mod moorings;
mod rewinding;
mod sleep;
mod volumes;
mod waves;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_impetus::FluidDiagnostics;
use bevy_impetus::prelude::*;

use crate::support::{Rig, at};

const RATES: [f32; 3] = [30.0, 60.0, 240.0];
const WATER: f32 = 1000.0;

fn rig_at(hertz: f32) -> Rig {
    let mut rig = Rig::new();
    rig.insert_resource(Time::<Fixed>::from_hz(hertz.into()));
    rig
}

/// Its surface is y = 0.
fn sea(rig: &mut Rig, fluid: Fluid) -> Entity {
    let shape = Collider::cuboid(2000.0, 400.0, 2000.0);
    rig.spawn((fluid, shape, at(0.0, -200.0, 0.0)))
}

fn still_sea(hertz: f32) -> Rig {
    let mut rig = rig_at(hertz);
    sea(&mut rig, Fluid::default());
    rig
}

fn load(text: &str) -> (Rig, Vec<Entity>) {
    let (mut rig, scene) = (Rig::new(), text.parse::<PhysicsScene>().unwrap());
    let root = rig.spawn(Transform::default());
    let bodies = scene.spawn(rig.world_mut(), root).bodies;
    (rig, bodies)
}

fn work(rig: &Rig) -> FluidDiagnostics {
    *rig.world().resource()
}

fn undamped() -> Fluid {
    Fluid {
        drag: 0.0,
        surface_damping: 0.0,
        viscosity: 0.0,
        ..default()
    }
}

fn body(rig: &mut Rig, shape: Collider, density: f32, place: Transform) -> Entity {
    rig.spawn((RigidBody::Dynamic, shape, ColliderDensity(density), place))
}

/// Steps for some seconds, and reads something after each step.
fn watch<T>(rig: &mut Rig, seconds: f32, read: impl Fn(&Rig) -> T) -> Vec<T> {
    let step = rig.world().resource::<Time<Fixed>>().timestep();
    let steps = (0..(seconds / step.as_secs_f32()).round() as usize).map(|_| {
        rig.step(1);
        read(rig)
    });
    steps.collect()
}

fn pass(rig: &mut Rig, seconds: f32) {
    watch(rig, seconds, |_| ());
}

fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::NEG_INFINITY, f32::max)
}

/// The angle between a body's Y and the world's, in degrees.
fn heel(rig: &Rig, body: Entity) -> f32 {
    let up = rig.rotation(body) * Vec3::Y;
    libm::atan2f(up.xz().length(), up.y).to_degrees()
}

fn roll(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

fn ask<T>(rig: &mut Rig, question: impl FnOnce(Fluids) -> T) -> T {
    let mut state = SystemState::<Fluids>::new(rig.world_mut());
    question(state.get(rig.world()).unwrap())
}
