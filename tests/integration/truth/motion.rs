//! Flight, bounces, friction and swings.

use super::*;

#[test]
fn projectile() {
    trial(|trial| {
        let ball = trial.ball(0.5, Vec3::ZERO, vec3(3.0, 10.0, 0.0));
        trial.run(2.0);
        assert_near(trial.position(ball), vec3(6.0, 20.0 - 2.0 * G, 0.0), 0.05);
    });
}

/// Of a ball that is dropped five metres.
fn rebounds(trial: &mut Trial, restitution: f32, seconds: f32) -> Vec<f32> {
    let floor = trial.floor();
    trial.insert(floor, Restitution::new(restitution));
    let ball = trial.dynamic(
        Collider::sphere(0.25),
        at(0.0, 5.25, 0.0),
        Restitution::new(restitution),
    );
    let heights = trial.watch(seconds, |rig| rig.position(ball).y - 0.25);
    let peaks = heights.windows(3).filter(|y| y[0] < y[1] && y[1] >= y[2]);
    peaks.map(|y| y[1]).collect()
}

#[test]
fn bounce() {
    wakeful_trial(|trial| {
        assert_within_percent(rebounds(trial, 0.8, 3.0)[0], 0.8 * 0.8 * 5.0, 2.0)
    });
}

#[test]
fn elastic_bounce() {
    wakeful_trial(|trial| {
        let heights = rebounds(trial, 1.0, 20.0);
        assert!(heights.len() >= 9);
        heights
            .into_iter()
            .for_each(|height| assert_within_percent(height, 5.0, 3.0));
    });
}

const DOWNHILL: Vec3 = vec3(0.8, 0.0, 0.6);

/// Tilts gravity by `degrees`, and gives its parts along and into the floor.
fn tilt(trial: &mut Trial, degrees: f32, friction: f32) -> (f32, f32) {
    let (sine, cosine) = ops::sin_cos(degrees.to_radians());
    trial.insert_resource(Gravity((DOWNHILL * sine - Vec3::Y * cosine) * G));
    let floor = trial.floor();
    trial.insert(floor, Friction::new(friction));
    (G * sine, G * cosine)
}

fn slab(trial: &mut Trial, friction: f32) -> Entity {
    trial.dynamic(
        Collider::cuboid(1.0, 0.5, 1.0),
        at(0.0, 0.25, 0.0),
        Friction::new(friction),
    )
}

#[test]
fn slope_holds() {
    // The angle of friction is 31°.
    for (degrees, seconds, way) in [(28.0, 10.0, 0.0..0.001), (33.0, 2.0, 0.5..1.0)] {
        wakeful_trial(|trial| {
            tilt(trial, degrees, 0.6);
            let slab = slab(trial, 0.6);
            trial.run(seconds);
            assert!(way.contains(&trial.position(slab).xz().length()));
        });
    }
}

#[test]
fn slope_slides() {
    wakeful_trial(|trial| {
        let (along, into) = tilt(trial, 30.0, 0.3);
        let slab = slab(trial, 0.3);
        trial.run(3.0);
        assert_within_percent(
            trial.velocity(slab).length(),
            3.0 * (along - 0.3 * into),
            1.0,
        );
    });
}

fn assert_rolls(collider: &Collider, share: f32) {
    wakeful_trial(|trial| {
        let (along, _) = tilt(trial, 20.0, 0.8);
        let across = Quat::from_rotation_arc(Vec3::Y, DOWNHILL.cross(Vec3::Y));
        let roller = trial.dynamic(
            collider.clone(),
            at(0.0, 0.5, 0.0).with_rotation(across),
            Friction::new(0.8),
        );
        trial.run(3.0);
        assert_within_percent(trial.velocity(roller).length(), 3.0 * along * share, 1.0);
    });
}

#[test]
fn sphere_rolls() {
    assert_rolls(&Collider::sphere(0.5), 5.0 / 7.0);
}

#[test]
fn cylinder_rolls() {
    assert_rolls(&Collider::cylinder(0.5, 1.0), 2.0 / 3.0);
}

#[test]
fn slides_to_a_stop() {
    trial(|trial| {
        trial.floor();
        let slab = trial.dynamic(
            Collider::cuboid(1.0, 0.4, 1.0),
            at(0.0, 0.2, 0.0),
            LinearVelocity(DOWNHILL * 10.0),
        );
        trial.run(3.0);
        let way = 100.0 / (2.0 * 0.5 * G);
        assert_near(
            trial.position(slab),
            DOWNHILL * way + Vec3::Y * 0.2,
            0.01 * way,
        );
    });
}

#[test]
fn platform_carries() {
    trial(|trial| {
        let deck = (
            RigidBody::Kinematic,
            Collider::cuboid(8.0, 0.5, 8.0),
            at(0.0, -0.25, 0.0),
        );
        let deck = trial.spawn((deck, LinearVelocity(Vec3::X * 4.0)));
        let load = trial.dynamic(Collider::cuboid(1.0, 0.4, 1.0), at(0.0, 0.2, 0.0), ());
        trial.run(5.0);
        let slip = trial.position(deck).x - trial.position(load).x;
        assert_within_percent(slip, 16.0 / (2.0 * 0.5 * G), 1.0);
    });
}

#[test]
fn pendulum() {
    // From the horizontal, the period is 1.1803 times that of a small swing.
    let quarter = 1.1803 * std::f32::consts::FRAC_PI_2 * (2.0 / G).sqrt();
    wakeful_trial(|trial| {
        let pivot = trial.fixed(Collider::sphere(0.05), default(), ());
        let bob = trial.ball(0.1, Vec3::X * 2.0, Vec3::ZERO);
        trial.spawn(DistanceJoint::new(pivot, bob));
        let crossing = trial
            .watch(16.0, |rig| rig.position(bob).x)
            .iter()
            .position(|&x| x < 0.0);
        assert_close((crossing.unwrap() + 1) as f32 / trial.rate, quarter, 0.03);
        assert_within_percent(trial.most(4.0, |rig| rig.position(bob).y + 2.0), 2.0, 0.5);
    });
}

#[test]
fn newtons_cradle() {
    weightless_trial(|trial| {
        let balls = [-2.0, 0.0, 1.001, 2.002, 3.003].map(|x| {
            trial.dynamic(
                Collider::sphere(0.5),
                at(x, 0.0, 0.0),
                Restitution::new(1.0),
            )
        });
        trial.insert(balls[0], LinearVelocity(Vec3::X * 3.0));
        trial.run(1.0);
        assert_within_percent(trial.velocity(balls[4]).x, 3.0, 2.0);
    });
}

#[test]
fn tumbling_brick() {
    let (inertia, spin) = (
        vec3(1.0 + 4.0, 0.04 + 4.0, 0.04 + 1.0),
        vec3(0.05, 8.0, 0.05),
    );
    weightless_trial(|trial| {
        let brick = trial.dynamic(
            Collider::cuboid(0.2, 1.0, 2.0),
            default(),
            AngularVelocity(spin),
        );
        assert!(trial.most(10.0, |rig| -(rig.rotation(brick) * Vec3::Y).y) > 0.9);
        let (rotation, first) = (trial.rotation(brick), inertia * spin);
        let momentum = rotation * (inertia * (rotation.inverse() * trial.spin(brick)));
        assert_near(momentum, first, 0.01 * first.length());
        assert_within_percent(momentum.dot(trial.spin(brick)), first.dot(spin), 1.0);
    });
}

/// Four shapes glide across a floor without friction.
fn assert_smooth(trial: &mut Trial) {
    let velocity = vec3(8.0, 0.0, 1.0);
    let shapes = [
        Collider::cuboid(0.8, 0.8, 0.8),
        Collider::sphere(0.4),
        Collider::capsule(0.2, 0.4),
        Collider::cylinder(0.4, 0.8),
    ];
    let lanes = shapes.into_iter().zip([-7.3, -4.3, -1.3, 1.7]);
    let gliders = Vec::from_iter(lanes.map(|(shape, z)| {
        trial.dynamic(
            shape,
            at(-13.0, 0.4, z),
            (LinearVelocity(velocity), Friction::new(0.0)),
        )
    }));
    let bump = trial.most(3.0, |rig| {
        let bumps = gliders
            .iter()
            .map(|&glider| rig.velocity(glider).distance(velocity));
        bumps.fold(0.0, f32::max)
    });
    assert_close(bump, 0.0, 0.05);
}

#[test]
fn mesh_seams() {
    trial(|trial| {
        trial.fixed(grid(30, 30.0), default(), Friction::new(0.0));
        assert_smooth(trial);
    });
}

#[test]
fn tile_seams() {
    trial(|trial| {
        for tile in 0..29 * 16 {
            trial.fixed(
                cube(),
                at((tile / 16 - 14) as f32, -0.5, (tile % 16 - 9) as f32),
                Friction::new(0.0),
            );
        }
        assert_smooth(trial);
    });
}
