//! Bodies to which water is far stiffer than a step can resolve.

use super::*;
use crate::support::{Dice, G, assert_close};

/// Without drag, a body can never rise above the height that its energy allows.
#[test]
fn light_things_gain_no_energy_and_come_to_rest() {
    let mut dice = Dice(7);
    for fluid in [Fluid::default(), undamped()] {
        let mut rig = rig_at(30.0);
        let is_damped = fluid.drag > 0.0;
        sea(&mut rig, fluid);
        let bodies = Vec::from_iter((0..24).map(|index| {
            let size = [0.02, 0.3, 2.0][index % 3];
            let shape = match index / 3 % 4 {
                0 => Collider::sphere(size),
                1 => Collider::cuboid(size, 0.01 * size, 0.7 * size),
                2 => Collider::cuboid(size, 0.4 * size, size),
                _ => Collider::cylinder(0.1 * size, size),
            };
            let density = [1.0, dice.between(2.0, 20.0)][index / 12];
            let (height, speed) = (size + dice.between(0.0, 1.0), dice.between(0.0, 10.0));
            let turn = [Quat::IDENTITY, dice.rotation()][index % 2];
            let place = at(40.0 * index as f32, height, 0.0).with_rotation(turn);
            let body = body(&mut rig, shape, density, place);
            rig.insert(body, LinearVelocity(Vec3::NEG_Y * speed));
            (body, density, height + speed * speed / (2.0 * G))
        }));
        let head = |rig: &Rig, body| {
            rig.position(body).y + rig.velocity(body).length_squared() / (2.0 * G)
        };
        let track = watch(&mut rig, 15.0, |rig| {
            Vec::from_iter(bodies.iter().map(|it| head(rig, it.0)))
        });
        let mut faults = Vec::new();
        for (index, &(body, density, start)) in bodies.iter().enumerate() {
            let most = greatest(track.iter().map(|it| it[index]));
            let share = rig.get::<Immersion>(body).fraction * WATER / density;
            if most > start || (is_damped && (share - 1.0).abs() > 0.02) {
                faults.push((index, most / start, share));
            }
        }
        assert_eq!(faults, []);
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_bullet_is_slowed_and_never_thrown_back() {
    let mut rig = still_sea(30.0);
    let bullet = body(
        &mut rig,
        Collider::sphere(0.005),
        11_000.0,
        at(0.0, 3.0, 0.0),
    );
    rig.insert(bullet, LinearVelocity(Vec3::NEG_Y * 800.0));
    let speeds = watch(&mut rig, 1.0, |rig| -rig.velocity(bullet).y);
    assert!(
        speeds
            .windows(2)
            .all(|it| 0.0 < it[1] && it[1] <= it[0] + 1e-3),
        "{speeds:?}"
    );
    assert!(speeds[29] < 1.7);
}

#[test]
fn a_foam_raft_carries_a_heavy_load_at_the_right_draught() {
    for (hertz, density) in [(30.0, 1.0), (60.0, 20.0)] {
        for (is_jointed, drop) in [(false, 0.5), (true, 0.0)] {
            let mut rig = still_sea(hertz);
            let raft = body(
                &mut rig,
                Collider::cuboid(3.0, 0.4, 3.0),
                density,
                at(0.0, 0.2, 0.0),
            );
            let load = body(
                &mut rig,
                Collider::cuboid(1.0, 0.5, 1.0),
                2000.0,
                at(0.3, 0.65 + drop, 0.1),
            );
            if is_jointed {
                rig.spawn(FixedJoint::new(raft, load).with_anchor(vec3(0.3, 0.4, 0.1)));
            }
            let speeds = watch(&mut rig, 15.0, |rig| rig.velocity(raft).length());
            let displaced = rig.get::<Immersion>(raft).displaced_mass;
            assert_close(displaced, 1000.0 + 3.6 * density, 3.0);
            assert!(greatest(speeds) < (2.0 * G * (drop + 0.11)).sqrt());
            assert!(rig.is_asleep(raft));

            rig.entity(load).despawn();
            let heights = watch(&mut rig, 2.0, |rig| rig.position(raft).y);
            assert!(greatest(heights) < 0.5);
            assert_close(rig.position(raft).y, 0.2 - 0.4 * density / WATER, 1e-3);
        }
    }
}

#[test]
fn a_force_or_a_character_presses_a_light_raft_down_by_its_weight() {
    let mut rig = still_sea(30.0);
    let [pressed, ridden] = [0.0, 9.0].map(|x| {
        body(
            &mut rig,
            Collider::cuboid(2.0, 0.3, 2.0),
            15.0,
            at(x, 0.15, 0.0),
        )
    });
    rig.insert(pressed, ConstantForce::new(0.0, -80.0 * G, 0.0));
    rig.spawn((
        CharacterController::default(),
        Mass(80.0),
        at(9.0, 1.25, 0.0),
    ));
    pass(&mut rig, 8.0);
    for raft in [pressed, ridden] {
        assert_close(rig.get::<Immersion>(raft).displaced_mass, 98.0, 1.0);
    }
}

#[test]
fn a_buoy_that_is_tied_under_water_pulls_with_its_buoyancy() {
    for density in [1.0, 20.0] {
        let mut rig = still_sea(30.0);
        let anchor = rig.spawn((RigidBody::Static, at(0.0, -6.0, 0.0)));
        let buoy = body(&mut rig, Collider::sphere(0.5), density, at(1.0, -4.0, 0.0));
        let tether = rig.spawn(DistanceJoint::new(anchor, buoy).with_limits(0.0, 3.0));
        let speeds = watch(&mut rig, 10.0, |rig| rig.velocity(buoy).length());
        let lift = (WATER - density) * G * std::f32::consts::PI / 6.0;
        assert_close(
            rig.physics().joint(tether).unwrap().force.length(),
            lift,
            0.01 * lift,
        );
        assert!(greatest(speeds) < 5.5);
        assert!(rig.position(buoy).distance(Vec3::Y * -3.0) < 0.05);
    }
}

#[test]
fn jointed_logs_and_a_ragdoll_settle_at_their_draught() {
    for (density, rate) in [(1.0, 30.0), (20.0, 30.0), (20.0, 60.0), (600.0, 30.0)] {
        let mut rig = still_sea(rate);
        let logs = [0.0, 0.45, 0.9, 1.35, 1.8].map(|z| {
            let place = at(0.0, 1.0, z).with_rotation(roll(85.0));
            body(&mut rig, Collider::cylinder(0.2, 3.0), density, place)
        });
        for (index, pair) in logs.windows(2).enumerate() {
            let anchor = vec3(0.0, 1.0, 0.225 + 0.45 * index as f32);
            rig.spawn(SphericalJoint::new(pair[0], pair[1]).with_anchor(anchor));
        }
        let text = format!(
            "(ragdolls: [(position: (9, 1, 0), mass: {})])",
            0.06 * density
        );
        let root = rig.spawn(Transform::default());
        let limbs = text
            .parse::<PhysicsScene>()
            .unwrap()
            .spawn(rig.world_mut(), root)
            .bodies;
        let fastest = |rig: &Rig, group: &[Entity]| {
            greatest(group.iter().map(|&it| rig.velocity(it).length()))
        };
        let speeds = watch(&mut rig, 8.0, |rig| {
            [&logs[..], &limbs].map(|it| fastest(rig, it))
        });
        for (index, group) in [&logs[..], &limbs].into_iter().enumerate() {
            let wet = group
                .iter()
                .filter_map(|&it| rig.world().get::<Immersion>(it));
            let displaced: f32 = wet.map(|it| it.displaced_mass).sum();
            let mass: f32 = group
                .iter()
                .map(|&it| rig.get::<ComputedMass>(it).value())
                .sum();
            let most = greatest(speeds.iter().map(|it| it[index]));
            assert!(most < 10.0);
            // At 30 steps a second a very light ragdoll stays on the surface, but may tremble.
            if index == 0 || density > 20.0 || rate > 30.0 {
                assert_close(displaced, mass, 0.02 * mass);
                assert!(fastest(&rig, group) < 0.05);
            }
            assert!(
                group
                    .iter()
                    .all(|&it| rig.position(it).y > -0.3 && rig.position(it).y < 0.5)
            );
        }
    }
}
