//! The planet, the craft and its pilot. Nothing here needs a window, or depends on where the origin is.

mod autopilot;
mod craft;
mod pilot;

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

pub use autopilot::Autopilot;
pub use craft::{Cargo, Craft};
pub use pilot::Pilot;

/// The Earth's, in metres.
pub const RADIUS: f64 = 6.371e6;
/// The constant of gravitation times the Earth's mass, in m³/s².
const GM: f64 = 3.986e14;

/// Where a flight begins. There is no air.
#[derive(Resource, Clone, Copy, Default)]
pub enum Start {
    /// In a circular orbit, 100 km up.
    #[default]
    Orbit,
    /// Drifting, 60 m up.
    Approach,
}

#[derive(Component)]
pub struct Planet;

pub fn plugin(app: &mut App) {
    let systems = (
        autopilot::fly,
        autopilot::walk_out,
        craft::fire_engines,
        pilot::stand_upright,
    );
    app.insert_resource(Gravity::ZERO)
        .init_resource::<Autopilot>()
        .init_resource::<Start>()
        .add_systems(Startup, (spawn_planet, launch))
        .add_systems(
            FixedUpdate,
            systems
                .chain()
                .before(PhysicsSystems::Prepare)
                .run_if(physics_is_stepping),
        );
}

/// The planet's centre is at zero.
pub fn gravity_at(point: DVec3) -> Vec3 {
    (-GM / point.length_squared() * point.normalize()).as_vec3()
}

pub fn up_at(point: DVec3) -> Vec3 {
    point.normalize().as_vec3()
}

pub fn height_of(point: DVec3) -> f64 {
    point.length() - RADIUS
}

fn spawn_planet(mut commands: Commands) {
    commands.spawn((
        (Name::new("planet"), Planet),
        (RigidBody::Static, ExactPosition(DVec3::ZERO)),
        (Collider::sphere(RADIUS as f32), Friction::new(0.9)),
        ForceField::new(|body| body.mass * gravity_at(body.exact_position)),
    ));
}

/// In orbit, the craft's engine points ahead.
pub fn launch(mut commands: Commands, start: Res<Start>) {
    let up = DVec3::new(0.48, 0.6, 0.64);
    let ahead = DVec3::new(1.0, 0.3, -0.2).reject_from(up).normalize();
    let orbit = RADIUS + 100e3;
    let (distance, speed, front, top) = match *start {
        Start::Orbit => (orbit, (GM / orbit).sqrt(), up, -ahead),
        Start::Approach => (RADIUS + 60.0, 1.0, ahead, up),
    };
    let velocity = (ahead * speed).as_vec3();
    let rotation = Transform::IDENTITY
        .looking_to(front.as_vec3(), top.as_vec3())
        .rotation;
    let aboard = |local: Vec3| {
        let place = up * distance + (rotation * local).as_dvec3();
        (ExactPosition(place), Transform::from_rotation(rotation))
    };
    commands.spawn((craft::hull(), aboard(Vec3::ZERO), LinearVelocity(velocity)));
    for (cargo, place) in craft::cargo() {
        commands.spawn((cargo, aboard(place), LinearVelocity(velocity)));
    }
    commands.spawn((pilot::body(velocity), aboard(pilot::STATION)));
}
