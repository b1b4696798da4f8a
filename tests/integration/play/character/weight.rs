//! Its weight on dynamic ground.

use super::*;

/// A plank of 6 m on a hinge at the origin, whose top is at y = 0.
fn seesaw(rig: &mut Rig, mass: f32) -> Entity {
    let post = rig.spawn(RigidBody::Static);
    let plank = (
        RigidBody::Dynamic,
        Collider::cuboid(6.0, 0.1, 1.5),
        Mass(mass),
        at(0.0, -0.05, 0.0),
    );
    let plank = rig.spawn(plank);
    rig.spawn(
        RevoluteJoint::new(post, plank)
            .with_anchor(Vec3::Y * -0.05)
            .with_angle_limits(-0.3, 0.3),
    );
    plank
}

fn tilt(rig: &Rig, plank: Entity) -> f32 {
    libm::asinf((rig.rotation(plank) * Vec3::X).y)
}

#[test]
fn it_tips_a_seesaw_of_any_mass_and_then_stands_still() {
    for mass in [2.0, 30.0, 500.0] {
        let mut rig = Rig::new();
        let plank = seesaw(&mut rig, mass);
        let person = rig.person(Vec3::X * 2.0);
        rig.step_grounded(person, 13);
        // As a point mass on it would.
        let acceleration = 80.0 * G * 2.0 / (3.0 * mass + 80.0 * 4.0);
        let expected = 0.5 * acceleration * 0.25 * 0.25;
        assert_close(-tilt(&rig, plank), expected, 0.25 * expected);
        rig.step_grounded(person, 240);
        assert_close(tilt(&rig, plank), -0.3, 0.005);
        rig.assert_still(person);
        assert!(rig.is_asleep(plank), "{mass} kg");

        rig.walk(person, Vec3::NEG_X * 2.0);
        rig.step_grounded(person, 120);
        rig.walk(person, Vec3::ZERO);
        rig.step_grounded(person, 180);
        assert_close(tilt(&rig, plank), 0.3, 0.005);
    }
}

#[test]
fn a_sprung_raft_sinks_by_its_weight_and_rises_when_it_has_gone() {
    for mass in [5.0, 200.0] {
        let mut rig = Rig::new();
        let bed = rig.spawn(RigidBody::Static);
        let raft = rig.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(3.0, 0.2, 3.0),
            Mass(mass),
            GravityScale(0.0),
        ));
        let spring = JointSpring::from_stiffness(8000.0, 600.0);
        rig.spawn(
            PrismaticJoint::new(bed, raft)
                .with_slider_axis(Vec3::Y)
                .with_spring(spring),
        );
        let person = rig.person(vec3(0.5, 0.1, 0.0));
        rig.step_grounded(person, 480);
        assert_close(rig.position(raft).y, -80.0 * G / 8000.0, 2.0 * MM);
        rig.assert_still(person);
        rig.entity(person).despawn();
        rig.run_for(6.0);
        assert_close(rig.position(raft).y, 0.0, 2.0 * MM);
    }
}

#[test]
fn it_crosses_a_bridge_of_light_planks_which_bears_its_weight() {
    let mut rig = Rig::new();
    let bank = rig.spawn(RigidBody::Static);
    // An arc that sags by half a metre.
    let hinge = |index: usize| {
        let along = index as f32 / 10.0 - 1.0;
        vec3(5.0 * along, 0.5 * (along * along - 1.0), 0.0)
    };
    let (mut last, mut joints) = (bank, Vec::new());
    for index in 0..=20 {
        let next = if index == 20 {
            bank
        } else {
            let (from, to) = (hinge(index), hinge(index + 1));
            let turn = Quat::from_rotation_arc(Vec3::X, (to - from).normalize());
            let place = Transform::from_translation(from.midpoint(to)).with_rotation(turn);
            rig.spawn((
                RigidBody::Dynamic,
                Collider::cuboid(0.48, 0.05, 1.5),
                Mass(5.0),
                LinearDamping(0.5),
                place,
            ))
        };
        joints.push(rig.spawn(RevoluteJoint::new(last, next).with_anchor(hinge(index))));
        last = next;
    }
    let person = rig.person(vec3(-4.2, -0.1, 0.0));
    rig.run_for(1.0);
    rig.walk(person, Vec3::X * 1.5);
    rig.step_grounded(person, 160);
    rig.walk(person, Vec3::ZERO);
    rig.step_grounded(person, 600);
    let borne = [0, 20].map(|end| rig.physics().joint(joints[end]).unwrap().force.y.abs());
    assert_close(borne[0] + borne[1], 180.0 * G, 0.03 * 180.0 * G);
    assert!(
        rig.velocity(person).length() < 0.02,
        "{}",
        rig.velocity(person)
    );
}

#[test]
fn a_weight_that_drops_on_the_other_end_of_a_seesaw_throws_it() {
    let mut rig = Rig::new();
    seesaw(&mut rig, 30.0);
    let person = rig.person(Vec3::X * 2.5);
    rig.run_for(2.0);
    let weight = rig.cube(-2.4, 4.0, 0.0);
    rig.insert(weight, Mass(1000.0));
    let heights = (0..120).map(|_| {
        rig.step(1);
        rig.soles(person).y
    });
    // The plank's end gets to 0.75 m.
    let highest = heights.fold(f32::MIN, f32::max);
    assert!((1.5..4.5).contains(&highest), "{highest}");
}

#[test]
fn litter_that_it_treads_on_is_not_shot_away() {
    for seed in 0..6 {
        let (mut rig, mut dice) = (Rig::new(), Dice(seed));
        rig.floor();
        let litter = Vec::from_iter((0..12).map(|index| {
            let size = dice.vector(0.1).abs() + 0.05;
            let shape = if index % 4 == 0 {
                Collider::sphere(size.x)
            } else {
                Cuboid::from_size(2.0 * size).into()
            };
            rig.spawn((
                RigidBody::Dynamic,
                shape,
                at(0.35 * index as f32, 0.15, dice.between(-0.2, 0.2)),
            ))
        }));
        rig.run_for(0.5);
        let person = rig.person(vec3(dice.between(0.0, 1.0), 0.6, 0.0));
        for step in 0..180 {
            rig.walk(person, Vec3::X * if step < 60 { 0.0 } else { 2.0 });
            rig.step(1);
            let fastest = litter
                .iter()
                .chain([&person])
                .map(|&it| rig.velocity(it).with_y(0.0).length())
                .fold(0.0, f32::max);
            assert!(fastest < 8.0, "seed {seed}, step {step}: {fastest} m/s");
        }
    }
}
