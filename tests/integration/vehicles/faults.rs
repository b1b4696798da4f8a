//! Bad values, in components and in scene files.

use bevy_impetus::scene::{PhysicsScene, SavedScene};

use super::*;

#[test]
fn a_bad_value_is_reported_once_and_the_vehicle_comes_back_when_it_is_mended() {
    let faults: [(fn(&mut Vehicle), &str); 8] = [
        (|it| it.wheels.clear(), "number of wheels"),
        (|it| it.wheels[1].radius = 0.0, "radius"),
        (|it| it.wheels[3].position.x = f32::NAN, "position"),
        (|it| it.wheels[0].stiffness = Some(-1.0), "stiffness"),
        (|it| it.max_steer = 35.0, "radians"),
        (|it| it.gear_ratios = vec![4.0, 9.0], "ratio"),
        (|it| it.torque_curve = vec![(900.0, 100.0)], "two or more"),
        (
            |it| it.differential = Differential::LimitedSlip(f32::INFINITY),
            "differential",
        ),
    ];
    for (fault, words) in faults {
        let mut track = Track::new(60.0, 1.0);
        track.drive(1.0);
        let mut track = track.tuned(fault);
        track.drive(1.0);
        let errors = track.errors();
        assert!(
            errors.len() == 1 && errors[0].entity == Some(track.car),
            "{errors:?}"
        );
        assert!(errors[0].to_string().contains(words), "{}", errors[0]);
        assert!(track.state().wheels.is_empty());
        assert_close(track.place().y, 0.25, 0.01);

        let mut track = track.with(Vehicle::new(wheels()));
        track.drive(2.5);
        assert_close(track.place().y, RIDE, 0.002);
        assert_eq!(track.errors(), []);
    }
}

#[test]
fn bad_input_is_reported_and_counts_as_none() {
    let inputs = [
        VehicleInput {
            throttle: f32::NAN,
            ..default()
        },
        VehicleInput {
            throttle: 1.0,
            steer: f32::INFINITY,
            ..default()
        },
        VehicleInput {
            throttle: 1.0,
            gear: Some(i32::MIN),
            ..default()
        },
    ];
    for input in inputs {
        let mut track = Track::new(60.0, 1.0).with(input);
        track.drive(1.0);
        assert_eq!(track.errors().len(), 1);
        assert_near(track.place(), Vec3::Y * RIDE, 1e-3);
    }
}

fn scene(vehicle: &str) -> String {
    format!(
        "(bodies: [
            (kind: Static, shape: HalfSpace(outward_normal: (0, 1, 0))),
            (name: \"car\", shape: Cuboid(size: (1, 0.5, 2)), mass: 90, position: (0, 0.6, 0), vehicle: (
                {vehicle}
            )),
        ])"
    )
}

#[test]
fn a_scene_file_names_the_line_of_a_bad_value() {
    let wheel = "(position: (0, 0, 0), radius: 0.3)";
    for (vehicle, words) in [
        (
            format!("wheels: [{wheel},\n(position: (0, 0, 0), radius: -1)]"),
            "radius is -1",
        ),
        (
            format!("wheels: [{wheel}],\nthrottle: 50"),
            "`throttle` is 50",
        ),
        (format!("wheels: [{wheel}],\ngear: 6"), "`gear` is 6"),
        (format!("wheels: [{wheel}],\nbrakes: 1"), "brake"),
        ("\nwheels: []".into(), "number of wheels"),
    ] {
        let error = scene(&vehicle).parse::<PhysicsScene>().unwrap_err();
        assert!(
            error.line == 5 && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn a_saved_scene_has_the_same_vehicle() {
    let text = scene(
        "wheels: [
            (position: (0, -0.3, -1), radius: 0.3, steers: true, width: 0.1, handbrake: true, grip: (1.2, 0.9)),
            (position: (-0.5, -0.3, 1), radius: 0.25, driven: true, travel: 0.1, stiffness: 9000, damping: 300),
            (position: (0.5, -0.3, 1), radius: 0.25, anti_roll: 50, brake_torque: 99, inertia: 0.2,
             slip_stiffness: 9, rolling_resistance: 0.03),
        ], torque_curve: [(0, 9), (3000, 4)], gear_ratios: [7, 3], shift_time: 0.5, differential: LimitedSlip(0.25),
        max_steer_degrees: 50, anti_lock: false, traction_control: false, throttle: 0.5, brake: 0.1, handbrake: 0.2,
        steer_degrees: -12, gear: 2",
    );
    let load = |text: &str| {
        let mut rig = Rig::new();
        let root = rig.spawn(());
        let car = text
            .parse::<PhysicsScene>()
            .unwrap()
            .spawn(rig.world_mut(), root)
            .bodies[1];
        rig.step(1);
        let parts = (
            rig.get::<Vehicle>(car).clone(),
            *rig.get::<VehicleInput>(car),
        );
        (parts, SavedScene::capture(rig.world_mut()).unwrap().text)
    };
    let (first, saved) = load(&text);
    assert_eq!(first.0.wheels[2].inertia, Some(0.2));
    assert_eq!(load(&saved).0, first);
}
