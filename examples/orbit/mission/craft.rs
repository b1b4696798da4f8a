//! An open lander, with loose cargo on its deck.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;

/// The engine's greatest force, in newtons: about 5 g.
pub const MAX_THRUST: f32 = 450e3;
/// How far the feet are below the deck, in metres.
pub const LEGS: f32 = 1.0;
/// With its cargo and its pilot, in kilograms.
pub const LOADED_MASS: f32 = HULL_MASS + 4.0 * CRATE_MASS + 80.0;
const HULL_MASS: f32 = 9000.0;
const CRATE_MASS: f32 = 40.0;
/// How fast it may turn, in rad/s. Any faster would fling the cargo about.
const TURN_RATE: f32 = 0.25;

/// What the craft is told to do. Its origin is the middle of its deck, and its ramp is at -Z.
#[derive(Component, Default)]
pub struct Craft {
    /// From 0 to 1.
    pub throttle: f32,
    /// The direction to turn its top to. With none, it does not steer.
    pub aim: Option<Vec3>,
}

#[derive(Component)]
pub struct Cargo;

pub fn hull() -> impl Bundle {
    let (white, red, dark) = ([0xe6, 0xe4, 0xdf], [0xd9, 0x53, 0x3f], [0x4a, 0x50, 0x5a]);
    let slab = |size: Vec3| Collider::cuboid(size.x, size.y, size.z);
    let at = Transform::from_xyz;
    let ramp = at(0.0, -0.49, -3.43).with_rotation(Quat::from_rotation_x(-0.44));
    let mut parts = vec![
        (slab(vec3(5.0, 0.3, 5.0)), at(0.0, -0.15, 0.0), white),
        (slab(vec3(5.0, 1.0, 0.1)), at(0.0, 0.5, 2.45), red),
        (slab(vec3(1.6, 0.08, 2.1)), ramp, dark),
        (Collider::cone(0.7, 0.8), at(0.0, -0.45, 0.0), dark),
    ];
    for side in [-1.0, 1.0] {
        parts.extend([
            (slab(vec3(0.1, 1.0, 4.8)), at(2.45 * side, 0.5, 0.0), red),
            (slab(vec3(1.7, 1.0, 0.1)), at(1.65 * side, 0.5, -2.45), red),
            (Collider::capsule(0.5, 0.9), at(3.0 * side, 0.4, 0.0), white),
        ]);
        for end in [-2.2, 2.2] {
            parts.extend([
                (
                    Collider::cylinder(0.1, 0.6),
                    at(2.2 * side, -0.6, end),
                    dark,
                ),
                (
                    slab(vec3(0.7, 0.1, 0.7)),
                    at(2.2 * side, 0.05 - LEGS, end),
                    dark,
                ),
            ]);
        }
    }
    let parts = parts
        .into_iter()
        .map(|(shape, place, color)| (shape, place, BodyColor(color)));
    (
        (Name::new("craft"), Craft::default(), Visibility::default()),
        (RigidBody::Dynamic, Mass(HULL_MASS), Friction::new(0.9)),
        // In line with the engine.
        CenterOfMass(vec3(0.0, -0.1, 0.0)),
        Children::spawn(SpawnIter(parts)),
    )
}

/// Two stacks of two crates, each with its place on the deck.
pub fn cargo() -> impl Iterator<Item = (impl Bundle, Vec3)> {
    let places = [-1.4, 1.4].map(|x| [0.3, 0.9].map(|y| vec3(x, y, 0.0)));
    places.into_iter().flatten().map(|place| {
        let body = (
            RigidBody::Dynamic,
            Collider::cuboid(0.9, 0.6, 0.9),
            Mass(CRATE_MASS),
        );
        let look = (Name::new("crate"), BodyColor([0xcf, 0x9a, 0x5f]));
        ((Cargo, body, Friction::new(0.9), look), place)
    })
}

/// The main engine pushes along the craft's Y, and small ones turn it.
pub fn fire_engines(mut craft: Query<(&Craft, Forces)>) {
    for (craft, mut forces) in &mut craft {
        forces.apply_local_force(Vec3::Y * (craft.throttle * MAX_THRUST));
        if let Some(aim) = craft.aim {
            let turn = Quat::from_rotation_arc(forces.rotation() * Vec3::Y, aim).to_scaled_axis();
            let wanted = turn.clamp_length_max(TURN_RATE);
            let acceleration = 4.0 * (wanted - forces.angular_velocity());
            forces.apply_angular_acceleration(acceleration.clamp_length_max(0.5));
        }
    }
}
