//! The car and the boat. Both take a `VehicleInput`.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;

use crate::course::LAKE;

/// Where the outboard motor pushes, in the boat's frame, and with how many newtons.
const PROPELLER: Vec3 = vec3(0.0, -0.3, 2.0);
const THRUST: f32 = 2500.0;
/// How far the motor swings, in radians.
const HELM: f32 = 0.4;

/// What the keys control.
#[derive(Component)]
pub struct Player;

/// Where R puts it back.
#[derive(Component)]
pub struct Start(pub Transform);

#[derive(Component)]
pub struct Boat;

pub fn spawn(mut commands: Commands) {
    let wheel = |x, z| Wheel::new(vec3(x, -0.35, z), 0.38).driven();
    let front = [wheel(-0.9, -1.35).steering(), wheel(0.9, -1.35).steering()];
    let wheels = front
        .into_iter()
        .chain([wheel(-0.9, 1.35), wheel(0.9, 1.35)]);
    let start = Transform::from_xyz(0.0, 0.8, 60.0);
    commands.spawn((
        (Name::new("car"), Player, Start(start), start),
        (
            Vehicle::new(wheels),
            Mass(1300.0),
            CenterOfMass(Vec3::Y * -0.1),
        ),
        (
            Collider::round_cuboid(1.5, 0.3, 3.8, 0.1),
            BodyColor([0xe8, 0x60, 0x4c]),
        ),
        children![cabin(vec3(1.4, 0.5, 1.9), vec3(0.0, 0.48, 0.3))],
    ));

    let deck = [
        (-0.9, 2.0),
        (0.9, 2.0),
        (-0.95, -0.8),
        (0.95, -0.8),
        (0.0, -2.6),
    ]
    .map(|(x, z)| vec3(x, 0.35, z));
    let bottom = deck.map(|it| vec3(0.75 * it.x, -0.25, it.z.max(-1.7)));
    let start =
        Transform::from_translation(LAKE + vec3(-12.0, 0.3, 0.0)).looking_to(Dir3::X, Dir3::Y);
    commands.spawn((
        (
            Name::new("boat"),
            Boat,
            Start(start),
            start,
            VehicleInput::default(),
        ),
        (
            RigidBody::Dynamic,
            Mass(700.0),
            CenterOfMass(vec3(0.0, -0.1, 0.35)),
        ),
        (
            Collider::convex_hull(deck.into_iter().chain(bottom)),
            BodyColor([0xf2, 0xee, 0xe2]),
        ),
        children![cabin(vec3(1.0, 0.6, 1.1), vec3(0.0, 0.65, 0.2))],
    ));
}

fn cabin(size: Vec3, place: Vec3) -> impl Bundle {
    let shape = Collider::cuboid(size.x, size.y, size.z);
    (
        shape,
        Transform::from_translation(place),
        BodyColor([0x2f, 0x45, 0x5c]),
    )
}

/// The motor pushes only while the boat is in the water.
pub fn propel(mut boats: Query<(Forces, &VehicleInput), (With<Boat>, With<Immersion>)>) {
    for (mut forces, input) in &mut boats {
        let thrust =
            Quat::from_rotation_y(-HELM * input.steer) * Vec3::NEG_Z * THRUST * input.throttle;
        forces.apply_local_force(thrust);
        forces.apply_local_torque(PROPELLER.cross(thrust));
    }
}
