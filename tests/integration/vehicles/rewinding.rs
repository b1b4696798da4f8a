//! Snapshots, history and prediction give a vehicle the same bits.

use super::*;

/// Several cars among hills and loose planks, one of them parked.
fn rally(rig: &mut Rig, order: [usize; 3]) {
    let mut dice = Dice(3);
    let heights =
        Vec::from_iter((0..30).map(|_| Vec::from_iter((0..30).map(|_| dice.between(-0.3, 0.0)))));
    rig.spawn((
        RigidBody::Static,
        Collider::heightfield(heights, vec3(90.0, 1.0, 90.0)),
        PhysicsId(99),
    ));
    for index in order {
        let x = 5.0 * index as f32;
        let car = rig.spawn(car());
        rig.insert(car, (at(x, RIDE, 0.0), PhysicsId(index as u64)));
        rig.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(3.0, 0.1, 0.5),
            Mass(9.0),
            at(x, 0.1, -5.0),
            PhysicsId(10 + index as u64),
        ));
    }
}

fn driver(physics: Res<PhysicsWorld>, mut cars: Query<(&PhysicsId, &mut VehicleInput)>) {
    for (&PhysicsId(id), mut input) in &mut cars {
        let phase = (physics.steps() / 40 + id) % 4;
        *input = match id {
            0 if physics.steps() < 260 => VehicleInput {
                brake: 1.0,
                ..default()
            },
            _ => VehicleInput {
                throttle: if phase == 3 { -0.3 } else { 1.0 },
                steer: phase as f32 / 2.0 - 0.7,
                ..default()
            },
        };
    }
}

fn game(order: [usize; 3]) -> Rig {
    let mut rig = Rig::with_history();
    rig.add_systems(FixedUpdate, driver.before(PhysicsSystems::Prepare));
    rally(&mut rig, order);
    rig
}

/// The hash, and each car's gear, engine speed and wheel angles.
fn sight(rig: &mut Rig) -> (u64, Vec<(u64, i32, f32, Vec<f32>)>) {
    let mut cars = rig.world_mut().query::<(&PhysicsId, &VehicleState)>();
    let seen = cars.iter(rig.world()).map(|(id, it)| {
        (
            id.0,
            it.gear,
            it.rpm,
            Vec::from_iter(it.wheels.iter().map(|it| it.angle)),
        )
    });
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|it| it.0);
    (rig.physics().hash(), seen)
}

fn after(rig: &mut Rig, steps: usize) -> (u64, Vec<(u64, i32, f32, Vec<f32>)>) {
    rig.step(steps);
    sight(rig)
}

#[test]
fn a_snapshot_replays_in_this_app_and_in_another() {
    let mut rig = game([0, 1, 2]);
    rig.step(240);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    let expected = after(&mut rig, 90);
    snapshot.restore(rig.world_mut()).unwrap();
    assert_eq!(after(&mut rig, 90), expected);

    let mut other = Rig::new();
    other.add_systems(FixedUpdate, driver.before(PhysicsSystems::Prepare));
    let bytes = snapshot.to_bytes().unwrap();
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(other.world_mut())
        .unwrap();
    assert_eq!(after(&mut other, 90), expected);
}

#[test]
fn the_order_of_spawning_and_the_lanes_change_nothing() {
    let mut other = game([2, 0, 1]);
    other.settings().simd = bevy_impetus::SimdMode::Baseline;
    assert_eq!(after(&mut other, 200), after(&mut game([0, 1, 2]), 200));
}

#[test]
fn history_shows_a_past_step_and_continues_from_it() {
    let mut rig = game([0, 1, 2]);
    let past = after(&mut rig, 200);
    let step = rig.physics().steps();
    let present = after(&mut rig, 100);
    rig.control().scrub_to(step);
    assert_eq!(after(&mut rig, 1), past);
    rig.control().continue_from_here();
    while rig.physics().steps() < step + 100 {
        rig.step(1);
    }
    assert_eq!(sight(&mut rig), present);
}

#[test]
fn a_prediction_lets_it_roll_on() {
    let mut track = Track::new(60.0, 1.0).at_speed(10.0);
    (track.input().gear, track.input().steer_angle) = (Some(0), Some(0.05));
    track.drive(1.0);
    let predicted = track
        .physics()
        .predict(60, [])
        .unwrap()
        .path(track.car)
        .last()
        .unwrap();
    track.drive(1.0);
    assert_near(predicted.position, track.place(), 0.02);
}
