//! Motions, shapes, materials, filters and triggers.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::*;

/// At the default density, a body's mass is its volume.
fn volume(geometry: Value, shapes: Value, more: &[Value]) -> f32 {
    let body = node(
        "body",
        [0.0; 3],
        json!({"motion": {}, "collider": {"geometry": geometry}}),
    );
    let file = File::new([&[and(body, json!({"scale": [2, -2, 2]}))], more].concat());
    let mut rig = start(&file.set("/extensions/KHR_implicit_shapes/shapes", shapes));
    let body = the(&mut rig, "body");
    rig.get::<ComputedMass>(body).value() / 8.0
}

#[test]
fn shapes_have_their_volumes() {
    let round = |kind: &str, bottom: f32, top: f32| json!({"type": kind, kind: {"height": 2, "radiusBottom": bottom, "radiusTop": top}});
    for (shape, expected) in [
        (json!({"type": "box", "box": {"size": [1, 2, 3]}}), 6.0),
        (
            json!({"type": "sphere", "name": "ball", "extras": 1}),
            PI / 6.0,
        ),
        (round("cylinder", 1.0, 1.0), 2.0 * PI),
        (round("cylinder", 1.0, 0.0), 2.0 * PI / 3.0),
        (round("cylinder", 0.0, 1.0), 2.0 * PI / 3.0),
        (round("cylinder", 1.0, 2.0), 14.0 * PI / 3.0),
        (round("capsule", 1.0, 1.0), 10.0 * PI / 3.0),
        // A cap 1.5 high, and a cone of the same height and a radius of √¾.
        (round("capsule", 1.0, 0.0), 1.5 * PI),
        // One sphere is inside the other.
        (round("capsule", 3.0, 0.5), 36.0 * PI),
    ] {
        assert_close(
            volume(json!({"shape": 0}), json!([shape]), &[]),
            expected,
            0.02 * expected,
        );
    }
}

#[test]
fn a_mesh_is_named_by_its_index_or_by_its_node() {
    for is_hull in [false, true] {
        assert_close(
            volume(json!({"mesh": 0, "convexHull": is_hull}), json!([]), &[]),
            1.0 / 6.0,
            1e-4,
        );
        let nodes = [
            json!({"children": [2], "scale": [9, 9, 9]}),
            json!({"mesh": 0, "scale": [-3, 1, 1]}),
        ];
        assert_close(
            volume(json!({"node": 1, "convexHull": is_hull}), json!([]), &nodes),
            0.5,
            1e-4,
        );
    }
}

#[test]
fn a_negative_scale_does_not_turn_a_cone_over_and_a_zero_one_removes_it() {
    for (scale, height) in [
        ([1, 1, 1], Some(0.0)),
        ([1, -1, 1], Some(0.0)),
        ([0, 0, 0], None),
    ] {
        let cone = and(
            node("cone", [0.0; 3], json!({"collider": shape(0)})),
            json!({"scale": scale}),
        );
        let shapes = json!([{"type": "cylinder", "cylinder": {"height": 2, "radiusBottom": 1, "radiusTop": 0}}]);
        let mut rig =
            start(&File::new([cone]).set("/extensions/KHR_implicit_shapes/shapes", shapes));
        let hit = rig.ray(vec3(0.5, 5.0, 0.0), Dir3::NEG_Y);
        assert_eq!(hit.map(|it| (100.0 * it.point.y).round()), height);
    }
}

#[test]
fn velocities_are_in_the_nodes_space() {
    let motion =
        json!({"gravityFactor": 0, "linearVelocity": [2, 0, 0], "angularVelocity": [0, 3, 0]});
    let turned = json!({"rotation": [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]});
    let file = File::new([and(ball("ball", 0.0, motion), turned)]);
    let mut rig = start_at(
        &file,
        Transform::from_rotation(Quat::from_rotation_x(PI / 2.0)),
    );
    let ball = the(&mut rig, "ball");
    assert_near(rig.velocity(ball), 2.0 * Vec3::Z, 1e-4);
    assert_near(rig.spin(ball), -3.0 * Vec3::X, 1e-4);
}

#[test]
fn colliders_join_the_nearest_motion_and_infinite_masses_stay_up() {
    let mut rig = start(&File::new([
        and(
            node("cart", [0.0; 3], json!({"motion": {}})),
            json!({"children": [1, 2]}),
        ),
        node("box", [5.0, 0.0, 0.0], json!({"collider": shape(0)})),
        ball(
            "rider",
            5.0,
            json!({"mass": 0, "angularVelocity": [0, 1, 0]}),
        ),
        ball(
            "lift",
            9.0,
            json!({"isKinematic": true, "linearVelocity": [0, 1, 0]}),
        ),
    ]));
    rig.step(59);
    let [cart, rider, lift] = ["cart", "rider", "lift"].map(|name| the(&mut rig, name));
    assert_close(rig.get::<ComputedMass>(cart).value(), 1.0, 1e-5);
    assert_close(rig.velocity(cart).y, -G, 1e-3);
    assert_near(rig.position(rider), 5.0 * Vec3::Y, 1e-4);
    assert_near(rig.spin(rider), Vec3::Y, 1e-4);
    assert_near(rig.position(lift), 10.0 * Vec3::Y, 1e-3);
}

/// A ball that starts just over the floor. Each of the two has its own item of a list.
fn ball_and_floor(key: &str, motion: Value) -> File {
    let mut nodes = [floor(), ball("ball", 0.6, motion)];
    for (index, node) in nodes.iter_mut().enumerate() {
        node["extensions"][BODIES]["collider"][key] = index.into();
    }
    File::new(nodes)
}

#[test]
fn combine_rules_rank_as_in_gltf() {
    for (rules, expected) in [
        ([None, None], 0.6),
        ([None, Some("multiply")], 0.32),
        ([Some("maximum"), Some("multiply")], 0.8),
        ([Some("maximum"), Some("minimum")], 0.4),
        ([Some("average"), Some("minimum")], 0.6),
    ] {
        let materials = json!([
            {"restitution": 0.4, "restitutionCombine": rules[0]},
            {"restitution": 0.8, "restitutionCombine": rules[1]},
        ]);
        let file = ball_and_floor(
            "physicsMaterial",
            json!({"gravityFactor": 0, "linearVelocity": [0, -2, 0]}),
        );
        let mut rig = start(&file.with("physicsMaterials", materials));
        rig.step(20);
        let ball = the(&mut rig, "ball");
        assert_close(rig.velocity(ball).y, 2.0 * expected, 0.02);
    }
}

#[test]
fn filters_decide_what_collides() {
    for (filter, lands) in [
        (json!({"collideWithSystems": ["ground", "water"]}), true),
        (json!({"collideWithSystems": ["water"]}), false),
        (json!({"notCollideWithSystems": ["water"]}), true),
        (json!({"notCollideWithSystems": ["ground"]}), false),
    ] {
        let filters = json!([{"collisionSystems": ["ground"]}, filter]);
        let mut rig =
            start(&ball_and_floor("collisionFilter", json!({})).with("collisionFilters", filters));
        rig.step(40);
        let ball = the(&mut rig, "ball");
        assert_eq!(rig.position(ball).y > 0.4, lands);
    }
}

#[test]
fn a_compound_trigger_is_entered_once_and_stops_nothing() {
    let part = |y| {
        and(
            node("part", [0.0, y, 0.0], json!({"trigger": shape(0)})),
            json!({"scale": [3, 1, 3]}),
        )
    };
    let goal = node(
        "goal",
        [1.7, 0.0, 0.0],
        json!({"trigger": {"nodes": [1, 2]}}),
    );
    let nodes = [
        and(goal, json!({"children": [1, 2]})),
        part(0.0),
        part(-1.0),
        ball("ball", 2.0, json!({})),
    ];
    let mut rig = start(&File::new(nodes));
    rig.step(89);
    let [goal, ball] = ["goal", "ball"].map(|name| the(&mut rig, name));
    assert_eq!(rig.messages::<CollisionStart>().len(), 1);
    assert_eq!(rig.messages::<CollisionEnd>().len(), 1);
    assert!(rig.entity(goal).contains::<Sensor>());
    assert_close(rig.velocity(ball).y, -1.5 * G, 1e-2);
}

#[test]
fn a_centre_of_mass_is_scaled_and_a_moment_of_zero_locks_its_axis() {
    // A quarter turn about Z takes the locked axis from X to Y, and the moment of 2 from Y to X.
    let motion = json!({"mass": 1, "gravityFactor": 0, "centerOfMass": [0, 0.25, 0], "inertiaDiagonal": [0, 2, 4],
        "inertiaOrientation": [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]});
    let file = File::new([and(ball("ball", 0.0, motion), json!({"scale": [2, 2, 2]}))]);
    for (impulse, spin) in [(Vec3::X, 0.5), (Vec3::Y, 0.0), (Vec3::Z, 0.25)] {
        let mut rig = start(&file);
        let ball = the(&mut rig, "ball");
        assert_near(**rig.get::<ComputedCenterOfMass>(ball), 0.5 * Vec3::Y, 1e-5);
        rig.push(ball, |it| it.apply_angular_impulse(impulse));
        rig.step(1);
        assert_near(rig.spin(ball), spin * impulse, 1e-3);
    }
}
