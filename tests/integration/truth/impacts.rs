//! Blades and bullets.

use super::*;

#[test]
fn rotator_hits() {
    for angle in (0..12).map(|index| 0.3 + 0.21 * index as f32) {
        weightless_trial(|trial| {
            trial.spawn((
                RigidBody::Kinematic,
                Collider::cuboid(6.0, 1.0, 0.1),
                AngularVelocity(Vec3::Y * 60.0),
            ));
            let turn = Quat::from_rotation_y(angle);
            let ball = trial.ball(0.15, turn * Vec3::X * 2.5, Vec3::ZERO);
            trial.step(angle.ceil() as usize + 1);
            // The blade's speed there is 150 m/s.
            assert!(trial.velocity(ball).dot(turn * Vec3::NEG_Z) > 75.0);
        });
    }
}

/// Fires a hundred small bodies at a wall in the plane x = 0, at 20 to 400 m/s.
fn assert_stops_a_volley(wall: impl Bundle + Clone) {
    weightless_trial(|trial| {
        let wall = trial.spawn(wall.clone());
        let shapes = [
            Collider::sphere(0.03),
            Collider::cuboid(0.06, 0.06, 0.06),
            Collider::capsule(0.02, 0.1),
            diamond(0.05),
        ];
        let shots = Vec::from_iter((0..100).map(|index| {
            let Vec3 { x, y, .. } = scatter(index + 100);
            let place = at(
                -3.0 - 6.0 * x,
                (index / 10) as f32 - 4.5,
                (index % 10) as f32 - 4.5,
            );
            trial.dynamic(
                shapes[index % 4].clone(),
                place.with_rotation(askew(index)),
                LinearVelocity(Vec3::X * (20.0 + 380.0 * y)),
            )
        }));
        trial.run(0.5);
        for shot in shots {
            assert!(trial.velocity(shot).x < 19.0, "{shot} has not been stopped");
            assert!(
                trial.position(shot).x < trial.position(wall).x + 0.02,
                "{shot} has passed"
            );
        }
    });
}

#[test]
fn bullets_static_wall() {
    assert_stops_a_volley((RigidBody::Static, Collider::cuboid(0.02, 400.0, 400.0)));
}

#[test]
fn bullets_mesh_wall() {
    let upright = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    assert_stops_a_volley((RigidBody::Static, grid(40, 400.0), upright));
}

#[test]
fn bullets_dynamic_wall() {
    assert_stops_a_volley((RigidBody::Dynamic, Collider::cuboid(0.02, 400.0, 400.0)));
}

fn elastic_bullet(trial: &mut Trial, x: f32, speed: f32) -> Entity {
    trial.dynamic(
        Collider::sphere(0.05),
        at(x, 0.0, 0.0),
        (LinearVelocity(Vec3::X * speed), Restitution::new(1.0)),
    )
}

#[test]
fn bullets_head_on() {
    weightless_trial(|trial| {
        let left = elastic_bullet(trial, -4.1, 150.0);
        elastic_bullet(trial, 4.0, -100.0);
        trial.step(6);
        assert_within_percent(trial.velocity(left).x, -100.0, 1.0);
    });
}

#[test]
fn ricochet() {
    weightless_trial(|trial| {
        for x in [-0.6, 0.6] {
            trial.fixed(
                Collider::cuboid(0.1, 4.0, 4.0),
                at(x, 0.0, 0.0),
                Restitution::new(1.0),
            );
        }
        let ball = elastic_bullet(trial, 0.0, 137.0);
        for step in 1..=5 {
            trial.step(1);
            // Its path folded into the metre between the walls.
            let unfolded = 137.0 * step as f32 / trial.rate;
            assert_close(
                trial.position(ball).x,
                ((unfolded - 0.5) % 2.0 - 1.0).abs() - 0.5,
                0.05,
            );
        }
    });
}

#[test]
fn near_miss() {
    weightless_trial(|trial| {
        trial.fixed(cube(), default(), ());
        let ball = trial.ball(0.1, vec3(-5.0, 0.65, 0.0), Vec3::X * 100.0);
        trial.step(10);
        assert_near(trial.velocity(ball), Vec3::X * 100.0, 0.1);
    });
}
