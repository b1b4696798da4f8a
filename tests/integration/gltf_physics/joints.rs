//! Limits and drives.

use super::*;

fn lock(kind: &str, axes: &[usize]) -> Value {
    json!({kind: axes, "min": 0, "max": 0})
}

/// A ball of 2 kg at the origin, on a joint to the world. Its moment of inertia is 0.2.
pub fn hung(joint: Value, motion: Value) -> File {
    let hook = node(
        "hook",
        [0.0; 3],
        json!({"joint": {"connectedNode": 1, "joint": 0}}),
    );
    let ball = ball("ball", 0.0, and(json!({"mass": 2}), motion));
    File::new([hook, ball]).with("physicsJoints", json!([joint]))
}

fn after(seconds: f32, file: &File) -> (Rig, Entity) {
    let mut rig = start(file);
    rig.run_for(seconds - DT);
    let ball = the(&mut rig, "ball");
    (rig, ball)
}

/// The greatest value of something over two seconds.
fn peak(file: &File, measure: impl Fn(Vec3, Quat) -> f32) -> f32 {
    let (mut rig, ball) = after(DT, file);
    (0..120).fold(0.0, |most, _| {
        rig.step(1);
        measure(rig.position(ball), rig.rotation(ball)).max(most)
    })
}

#[test]
fn linear_limits_bound_the_distance_from_a_plane_a_line_or_a_point() {
    for (axes, mask) in [
        (vec![2], Vec3::Z),
        (vec![2, 0], vec3(1.0, 0.0, 1.0)),
        (vec![0, 1, 2], Vec3::ONE),
    ] {
        let joint = json!({"limits": [{"linearAxes": axes, "max": 0.5}]});
        let file = hung(
            joint,
            json!({"gravityFactor": 0, "linearVelocity": [1, 1, 1]}),
        );
        assert_close(peak(&file, |place, _| (place * mask).length()), 0.5, 0.005);
        let (rig, ball) = after(2.0, &file);
        assert_near(rig.position(ball) * (1.0 - mask), 2.0 * (1.0 - mask), 0.01);
    }
}

#[test]
fn angular_limits_bound_the_twist_the_swing_or_the_whole_turn() {
    let limited = |limit: Value, spin: Vec3| {
        let joint = json!({"limits": [lock("linearAxes", &[0, 1, 2]), limit]});
        hung(joint, json!({"angularVelocity": spin}))
    };
    let whole = |_, turn: Quat| turn.angle_between(Quat::IDENTITY);
    for (index, axis) in Vec3::AXES.into_iter().enumerate() {
        let twist = json!({"angularAxes": [index], "min": -0.1, "max": 2.5});
        assert_close(peak(&limited(twist, 2.0 * axis), whole), 2.5, 0.01);
        for min in [0.0, 0.01] {
            let cone =
                json!({"angularAxes": [(index + 1) % 3, (index + 2) % 3], "min": min, "max": 0.5});
            let swing = |_, turn: Quat| axis.angle_between(turn * axis);
            assert_close(peak(&limited(cone, 1.0 - axis), swing), 0.5, 0.01);
        }
    }
    let all = json!({"angularAxes": [0, 1, 2], "max": 0.5});
    assert_close(peak(&limited(all, Vec3::ONE), whole), 0.5, 0.01);
}

#[test]
fn a_soft_limit_yields_by_the_weight_over_its_stiffness() {
    for (axes, room) in [
        (vec![1], 0.0),
        (vec![1], 0.2),
        (vec![0, 1, 2], 0.0),
        (vec![0, 1, 2], 0.2),
        (vec![0, 1], 0.2),
    ] {
        let limit =
            json!({"linearAxes": axes, "min": -room, "max": room, "stiffness": 400, "damping": 40});
        let (mut rig, ball) = after(DT, &hung(json!({"limits": [limit]}), json!({})));
        rig.insert(ball, LinearDamping(10.0));
        rig.run_for(3.0);
        assert_close(rig.position(ball).y, -room - 2.0 * G / 400.0, 2e-3);
    }
}

fn hinge(drive: Value) -> File {
    let limits = [lock("linearAxes", &[0, 1, 2]), lock("angularAxes", &[0, 2])];
    let drive = and(json!({"type": "angular", "axis": 1}), drive);
    hung(json!({"limits": limits, "drives": [drive]}), json!({}))
}

#[test]
fn a_velocity_drive_closes_in_at_the_rate_of_its_damping() {
    // After one time constant it has made up 1 - 1/e of the difference.
    for (mode, damping) in [("acceleration", 1.0), ("force", 0.2)] {
        let file = hinge(json!({"mode": mode, "velocityTarget": -5, "damping": damping}));
        for (seconds, share) in [(1.0, 0.632), (12.0, 1.0)] {
            let (rig, ball) = after(seconds, &file);
            assert_near(rig.spin(ball), -5.0 * share * Vec3::Y, 0.03);
        }
    }
    let (rig, ball) = after(
        1.0,
        &hinge(json!({"mode": "force", "velocityTarget": 5, "damping": 99, "maxForce": 0.4})),
    );
    assert_near(rig.spin(ball), 2.0 * Vec3::Y, 0.01);
}

#[test]
fn a_position_drive_balances_the_weight() {
    for (mode, sag) in [("force", 2.0 * G / 100.0), ("acceleration", G / 100.0)] {
        let drive = json!({"type": "linear", "axis": 1, "mode": mode, "positionTarget": 1, "velocityTarget": 0.5,
            "stiffness": 100, "damping": 20});
        let limits = [lock("linearAxes", &[0, 2]), lock("angularAxes", &[0, 1, 2])];
        let (rig, ball) = after(
            3.0,
            &hung(json!({"limits": limits, "drives": [drive]}), json!({})),
        );
        assert_near(rig.position(ball), (1.1 - sag) * Vec3::Y, 2e-3);
    }
}

#[test]
fn frames_follow_the_scales_of_nodes_and_limits_that_of_the_instance() {
    let hook = node(
        "hook",
        [0.0, 1.0, 0.0],
        json!({"joint": {"connectedNode": 2, "joint": 0}}),
    );
    let ball = and(
        ball("ball", 0.0, json!({})),
        json!({"scale": [0.25, 0.25, 0.25], "children": [2]}),
    );
    let limits = [
        lock("linearAxes", &[0, 2]),
        json!({"linearAxes": [1], "min": -0.5, "max": 0.25}),
    ];
    let file = File::new([hook, ball, json!({"translation": [0, 4, 0]})])
        .with("physicsJoints", json!([{"limits": limits}]));
    for (scale, drop) in [
        (Vec3::ONE, 0.5),
        (Vec3::splat(2.0), 1.0),
        (vec3(1.0, -1.0, 1.0), 0.25),
    ] {
        let mut rig = start_at(&file, Transform::from_scale(scale));
        rig.step(60);
        let ball = the(&mut rig, "ball");
        assert_near(rig.position(ball), -drop * Vec3::Y, 2e-3);
    }
}

#[test]
fn joined_bodies_collide_only_if_asked() {
    for collides in [false, true] {
        let joint = json!({"joint": {"connectedNode": 1, "joint": 0, "enableCollision": collides}});
        let nodes = [
            and(floor(), json!({"children": [2]})),
            ball("ball", 0.6, json!({})),
            node("hook", [0.0; 3], joint),
        ];
        let (rig, ball) = after(1.0, &File::new(nodes).with("physicsJoints", json!([{}])));
        assert_eq!(rig.position(ball).y > 0.4, collides);
    }
}

#[test]
fn a_jointed_file_plays_alike_far_away_and_in_a_world_that_is_drawn_askew() {
    let hook = node(
        "hook",
        [0.3, 0.7, 0.0],
        json!({"joint": {"connectedNode": 1, "joint": 0}}),
    );
    let ball = ball("ball", 0.0, json!({"linearVelocity": [1, 0, 0.5]}));
    let joint = json!({"limits": [{"linearAxes": [0, 1, 2], "max": 0.8}]});
    let file = File::new([hook, ball]).with("physicsJoints", json!([joint]));
    let (near, ball) = after(1.0, &file);

    let far = bevy::math::DVec3::new(1e8 + 0.1, 1e6, -1e8);
    let mut rig = Rig::new();
    let arena = rig.spawn((
        SeparateWorld,
        at(9.0, 0.0, 0.0).with_rotation(Quat::from_rotation_x(2.0)),
    ));
    let roots = [
        rig.spawn(ExactPosition(far)),
        rig.spawn((Transform::IDENTITY, ChildOf(arena))),
    ];
    let scenes = roots.map(|root| read(&file).unwrap().spawn(rig.world_mut(), root));
    rig.run_for(1.0);
    let [outer, inner] = scenes.map(|it| {
        it.bodies
            .into_iter()
            .find(|&it| rig.get::<Name>(it).as_str() == "ball")
            .unwrap()
    });
    assert_near(
        (rig.physics().exact_position(outer).unwrap() - far).as_vec3(),
        near.position(ball),
        1e-4,
    );
    assert!(!rig.physics().has_body(inner));
    assert_near(rig.position(inner), near.position(ball), 1e-4);
}
