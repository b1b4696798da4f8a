//! On a ship that cruises, a car does what it does on one that lies still.

use super::*;

/// It is dropped on the deck, drives over a kerb, turns and brakes. Returns its place and speed after each of those.
fn drive_aboard(kind: RigidBody, velocity: Vec3) -> [(Vec3, f32); 4] {
    let mut track = Track::bare(60.0).with((at(0.0, RIDE + 0.6, 0.0), LinearVelocity(velocity)));
    let ship = track.spawn((
        kind,
        Mass(1e10),
        GravityScale(0.0),
        LinearVelocity(velocity),
        Transform::IDENTITY,
    ));
    let blocks = [
        (vec3(200.0, 1.0, 200.0), at(0.0, -0.5, 0.0)),
        (vec3(20.0, 0.2, 3.0), at(0.0, 0.0, -12.0)),
        (vec3(6.0, 0.5, 6.0), at(33.3, 0.0, 0.0)),
    ];
    for (size, place) in blocks {
        track.spawn((
            Collider::cuboid(size.x, size.y, size.z),
            Friction::new(1.0),
            place,
            ChildOf(ship),
        ));
    }
    [
        (0.0, 0.0, 0.0, 1.5),
        (1.0, 0.0, 0.0, 3.0),
        (0.2, 0.5, 0.0, 1.5),
        (0.0, 0.0, 1.0, 3.0),
    ]
    .map(|(throttle, steer, brake, seconds)| {
        *track.input() = VehicleInput {
            throttle,
            steer,
            brake,
            ..default()
        };
        track.drive(seconds);
        let [car, ship] = [track.car, ship].map(|it| track.physics().exact_position(it).unwrap());
        ((car - ship).as_vec3(), track.state().speed)
    })
}

#[test]
fn it_lands_drives_turns_and_stops_as_at_rest() {
    for kind in [RigidBody::Kinematic, RigidBody::Dynamic] {
        let still = drive_aboard(kind, Vec3::ZERO);
        assert!(still[1].0.z < -15.0 && still[3].1.abs() < 0.01);
        for velocity in [
            Vec3::X * 2000.0,
            Vec3::Z * -2000.0,
            vec3(900.0, -1500.0, 1000.0),
        ] {
            for ((place, speed), expected) in drive_aboard(kind, velocity).into_iter().zip(still) {
                assert_near(place, expected.0, 0.01 + 0.01 * expected.0.length());
                assert_close(speed, expected.1, 0.1);
            }
        }
    }
}
