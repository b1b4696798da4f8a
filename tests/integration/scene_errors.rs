//! A bad scene file is refused with its place and its cause.

use bevy_impetus::prelude::*;

/// `^` marks the place that the error must give.
#[track_caller]
pub fn assert_refused(marked: &str, cause: &str) {
    let (before, after) = marked.split_once('^').unwrap();
    let error = format!("{before}{after}")
        .parse::<PhysicsScene>()
        .expect_err(marked);
    let line = before.split('\n').count();
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    assert_eq!(
        (error.line, error.column),
        (line, column),
        "{error}\nin {marked}"
    );
    assert!(error.cause.contains(cause), "{error}\nin {marked}");
}

/// A scene whose second body has these fields.
fn body(fields: &str) -> String {
    format!(
        "(\n  bodies: [\n    (name: \"Größe\", shape: Sphere(radius: 1)), // first\n    ({fields}),\n  ],\n)"
    )
}

fn ball(fields: &str) -> String {
    body(&format!("shape: Sphere(radius: 1), {fields}"))
}

fn joint(joint: &str) -> String {
    let bodies =
        r#"(name: "post", shape: Sphere(radius: 1)), (name: "door", shape: Sphere(radius: 1))"#;
    format!("(\n  bodies: [{bodies}],\n  joints: [\n    {joint},\n  ],\n)")
}

fn between(kind: &str, fields: &str) -> String {
    joint(&format!(r#"{kind}(a: "post", b: "door", {fields})"#))
}

#[test]
fn broken_syntax_is_placed() {
    assert_refused("^", "empty");
    assert_refused(&ball("mass: 1 ^friction: 1"), "comma");
    assert_refused(&ball("mass: ^heavy"), "expected a number");
    assert_refused(&ball("position: (1, 2^)"), "expected a sequence of 3");
    assert_refused(&ball("mass: 1, ^mass: 2"), "`mass` is given twice");
    assert_refused("(bodies: [\n^(mass: 1)])", "`shape` is missing");
    assert_refused(&body("shape: Sphere(^)"), "`radius` is missing");
    assert_refused(&ball("sensor: ^True"), "`true` or `false`");
    assert_refused("// A ball.\n^\u{1b}[32m(\u{1b}[0m)", "colour code");
    assert_refused("(bodies: [])\n^)", "trailing");
}

#[test]
fn a_misspelt_word_gets_the_nearest_valid_one() {
    assert_refused("(^gravty: (0, 0, 0))", "did you mean `gravity`?");
    assert_refused(
        &ball("name: \"門\", ^postion: (0, 0, 0)"),
        "did you mean `position`?",
    );
    assert_refused(&ball("kind: ^static"), "did you mean `Static`?");
    assert_refused(&body("shape: ^SPHERE(radius: 1)"), "did you mean `Sphere`?");
    assert_refused(
        &body("shape: ^Box(size: (1, 1, 1))"),
        "expected one of `Sphere`, `Cuboid`",
    );
    assert_refused(
        &between("Revolute", "^limit_degrees: (0, 1)"),
        "`limits_degrees`?",
    );
}

#[test]
fn a_newer_version_is_the_cause_whatever_else_is_unknown() {
    assert_refused("(version: ^2)", "version 2 is newer");
    assert_refused(
        "Scene(fluids: [Water(depth: 1)],\n version: ^7)",
        "version 7 is newer",
    );
    assert_refused("(version: ^0)", "versions start at 1");
}

#[test]
fn numbers_out_of_range_name_their_field() {
    assert_refused("(gravity: ^(0, inf, 0))", "gravity");
    assert_refused("(steps_per_second: ^0)", "`steps_per_second`");
    for (field, value) in [
        ("mass", "0"),
        ("mass", "-1"),
        ("mass", "1e30"),
        ("mass", "NaN"),
        ("mass", "Some(1e39)"),
        ("density", "0"),
        ("position", "(1e20, 0, 0)"),
        ("position", "(0, NaN, 0)"),
        ("rotation", "Degrees(0, 0, inf)"),
        ("linear_velocity", "(NaN, 0, 0)"),
        ("angular_velocity", "(0, 0, -inf)"),
        ("friction", "-0.1"),
        ("restitution", "1.5"),
        ("linear_damping", "-1"),
        ("angular_damping", "NaN"),
        ("gravity_scale", "inf"),
    ] {
        assert_refused(
            &ball(&format!("{field}: ^{value}")),
            &field.replace('_', " "),
        );
    }
    assert_refused(&ball("rotation: ^Quat(0, 0, 0, 0)"), "quaternion");
    assert_refused(&ball("color: ^\"red\""), "#e8604c");
}

#[test]
fn shapes_that_are_not_solid_are_refused() {
    for (shape, cause) in [
        ("Sphere(radius: 0)", "radius"),
        ("Sphere(radius: NaN)", "radius"),
        ("Sphere(radius: 1e-7)", "mass"),
        ("Cuboid(size: (1, -1, 1))", "-1"),
        ("Capsule(radius: 1, length: -2)", "length"),
        ("Cylinder(radius: 1, height: 0)", "height"),
        ("ConvexHull(points: [])", "hull"),
        (
            "ConvexHull(points: [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)])",
            "hull",
        ),
        ("Compound(parts: [])", "compound"),
        (
            "TriangleMesh(vertices: [(0, 0, 0)], triangles: [(0, 0, 0)])",
            "one triangle with an area",
        ),
        (
            "HeightField(heights: [[0, 0], [0]], scale: (1, 1, 1))",
            "same length",
        ),
        ("HalfSpace(outward_normal: (0, 0, 0))", "normal"),
    ] {
        assert_refused(&body(&format!("shape: ^{shape}")), cause);
    }
}

#[test]
fn a_fault_in_a_mesh_is_shown_at_its_item() {
    for (shape, cause) in [
        (
            "TriangleMesh(vertices: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], triangles: [(0, 1, 2), ^(0, 1, 9)])",
            "names vertex 9",
        ),
        (
            "TriangleMesh(vertices: [(0, 0, 0), ^(NaN, 0, 0), (0, 1, 0)], triangles: [(0, 1, 2)])",
            "vertex 1",
        ),
        (
            "HeightField(heights: [[0, 0], ^[0, inf]], scale: (1, 1, 1))",
            "height 1 of row 1",
        ),
    ] {
        assert_refused(&body(&format!("shape: {shape}")), cause);
    }
}

#[test]
fn a_compounds_faulty_part_is_the_one_blamed() {
    let compound = |part| {
        body(&format!(
            "shape: Compound(parts: [(shape: Sphere(radius: 1)),\n{part}])"
        ))
    };
    assert_refused(&compound("(shape: ^Sphere(radius: -1))"), "radius");
    assert_refused(
        &compound("(shape: Sphere(radius: 1), position: ^(NaN, 0, 0))"),
        "position",
    );
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    assert_refused(&ball("density: 1, mass: ^1"), "not both");
    assert_refused(&ball("path: ^(offset: (1, 0, 0), period: 1)"), "Kinematic");
    let path = "kind: Kinematic, path: Some((offset: (1, 0, 0), period: ^0))";
    assert_refused(&ball(path), "`period`");
}

#[test]
fn names_are_unique_and_joints_name_two_bodies() {
    assert_refused(&ball("name: ^\"Größe\""), "already named \"Größe\"");
    assert_refused(
        &joint(r#"Fixed(a: "post", b: ^"dor", anchor: (0, 0, 0))"#),
        "did you mean \"door\"?",
    );
    assert_refused(
        &joint(r#"Fixed(a: ^"x", b: "door", anchor: (0, 0, 0))"#),
        "no body is named \"x\"",
    );
    assert_refused(
        &joint(r#"Fixed(a: "door", b: ^"door", anchor: (0, 0, 0))"#),
        "itself",
    );
}

#[test]
fn a_joints_numbers_are_checked() {
    let at_origin = |kind, fields| between(kind, &format!("anchor: (0, 0, 0), {fields}"));
    assert_refused(&between("Fixed", "anchor: ^(NaN, 0, 0)"), "position");
    assert_refused(&at_origin("Revolute", "axis: ^(0, 0, 0)"), "direction");
    assert_refused(
        &at_origin("Prismatic", "axis: (1, 0, 0), limits: ^(2, 1)"),
        "2 is above 1",
    );
    assert_refused(
        &at_origin("Spherical", "swing_degrees: ^200"),
        "from 0.0 to 180.0",
    );
    assert_refused(
        &at_origin("Spherical", "twist_degrees: ^(-200, 0)"),
        "from -180.0 to 180.0",
    );
    assert_refused(
        &at_origin("Fixed", "spring: (frequency: ^0)"),
        "`frequency`",
    );
    assert_refused(
        &at_origin("Revolute", "axis: (1, 0, 0), motor: (max_torque: ^-1)"),
        "`max_torque`",
    );
    assert_refused(
        &between("Distance", "anchor_a: (0, 0, 0), anchor_b: ^(0, 0, 0)"),
        "one point",
    );
    let rope = "anchor_a: (0, 0, 0), anchor_b: (1, 0, 0), limits: ^(-1, 1)";
    assert_refused(&between("Distance", rope), "`limits`");
}

#[test]
fn huge_counts_and_deep_nesting_are_refused() {
    let grid = |count| ball(&format!("grid: (count: ^{count}, spacing: (1, 1, 1))"));
    assert_refused(&grid("(65536, 65536, 1)"), "at most 1000000 bodies");
    assert_refused(&grid("(3, 0, 3)"), "at least 1");
    let parts = "(shape: Sphere(radius: 1)),".repeat(5);
    let many = "grid: ^(count: (1000, 900, 1), spacing: (1, 1, 1))";
    assert_refused(
        &body(&format!("shape: Compound(parts: [{parts}]), {many}")),
        "at most 4000000 shapes",
    );
    let compounds = |depth| {
        let (open, close) = (
            "shape: Compound(parts: [(".repeat(depth),
            ")])".repeat(depth),
        );
        body(&format!(
            "colliders: [({open}shape: Sphere(radius: 1){close})]"
        ))
        .parse::<PhysicsScene>()
    };
    assert_eq!(compounds(16).unwrap().body_count(), 2);
    assert!(
        compounds(17)
            .unwrap_err()
            .cause
            .contains("more than 16 deep")
    );
    let nested = body(&"shape: Compound(parts: [(".repeat(10_000));
    assert!(
        nested
            .parse::<PhysicsScene>()
            .unwrap_err()
            .cause
            .contains("nested too deeply")
    );
}

#[test]
fn an_error_in_a_file_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latin.ron");
    let message = || PhysicsScene::read(&path).unwrap_err().to_string();
    assert!(message().starts_with(&format!("{}: ", path.display())));
    std::fs::write(&path, b"(\n// caf\xe9\n)").unwrap();
    assert!(message().starts_with(&format!("{}:2:7: this is not UTF-8", path.display())));
    // The replacement character on the first line is sound text.
    std::fs::write(&path, b"( // \xef\xbf\xbd\n// caf\xe9\n)").unwrap();
    assert!(message().starts_with(&format!("{}:2:7: ", path.display())));
}

#[test]
fn surfaces_layers_and_strengths_are_checked() {
    assert_refused(
        &ball("static_friction: ^0.2"),
        "at least `friction`, which is 0.5",
    );
    assert_refused(&ball("rolling_resistance: ^-1"), "rolling resistance");
    assert_refused(&ball("friction_combine: ^Maxx"), "did you mean `Max`?");
    assert_refused(&ball("collides_with: [31, ^32]"), "from 0 to 31");
    assert_refused(&ball("lock_rotation: [X, ^W]"), "`W`");
    assert_refused(&ball("one_way: ^(0, 0, 0)"), "direction");
    assert_refused(
        &ball("one_way: (0, 1, 0), conveyor: ^(1, 0, 0)"),
        "not both",
    );
    assert_refused(
        &between("Fixed", "anchor: (0, 0, 0), break_torque: ^-1"),
        "`break_torque`",
    );
}

#[test]
fn colliders_and_frames_are_checked() {
    let collider = |fields| {
        body(&format!(
            "colliders: [(shape: Sphere(radius: 1), {fields})]"
        ))
    };
    assert_refused(&collider("mass: ^1"), "belongs to the body");
    assert_refused(&collider("density: ^0"), "density");
    assert_refused(&body("colliders: [^(friction: 1)]"), "`shape` is missing");
    assert_refused(
        &joint(r#"^Fixed(a: "post", b: "door")"#),
        "`anchor` is missing",
    );
    assert_refused(
        &joint(r#"^Fixed(a: "post", b: "door", frame_a: ())"#),
        "`frame_b` is missing",
    );
    assert_refused(
        &between("Fixed", "anchor: ^(0, 0, 0), frame_a: ()"),
        "not both",
    );
    let swing = "anchor: (0, 0, 0), swing_y: (limits_degrees: ^(inf, inf))";
    assert_refused(&between("Spherical", swing), "`limits_degrees`");
}

#[test]
fn a_fault_is_on_the_same_line_whatever_ends_the_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ball("mass: -1").replace('\n', end);
        let error = text.parse::<PhysicsScene>().unwrap_err();
        assert_eq!((error.line, error.column), (4, 38), "{error}");
    }
}

#[test]
fn a_spring_or_motor_with_clashing_or_missing_fields_is_refused() {
    let along = |kind, fields| {
        between(
            kind,
            &format!("anchor: (0, 0, 0), axis: (0, 1, 0), {fields}"),
        )
    };
    for (fields, cause) in [
        ("spring: (frequency: 2, stiffness: ^10)", "not both"),
        (
            "spring: (frequency: 2, damping: ^10)",
            "give `damping_ratio`",
        ),
        (
            "spring: (stiffness: 2, damping_ratio: ^1)",
            "give `damping`",
        ),
        ("spring: ^(damping: 10)", "`stiffness` is missing"),
        (
            "spring: ^(target: 1)",
            "`frequency` or `stiffness` is missing",
        ),
        ("spring: (stiffness: ^-1)", "stiffness is -1"),
        ("spring: (stiffness: ^inf)", "stiffness is inf"),
        ("spring: (stiffness: 1, damping: ^NaN)", "damping is NaN"),
        ("motor: (speed: ^1, target: 2, max_force: 5)", "`max_speed`"),
        ("motor: (max_speed: ^1, max_force: 5)", "needs a `target`"),
        (
            "motor: (target: 1, max_speed: ^-1, max_force: 5)",
            "`max_speed` is -1",
        ),
        ("motor: (target: ^NaN, max_force: 5)", "`target` is NaN"),
    ] {
        assert_refused(&along("Prismatic", fields), cause);
    }
    let motor = "motor: (degrees_per_second: ^1, target_degrees: 2, max_torque: 5)";
    assert_refused(&along("Revolute", motor), "`max_degrees_per_second`");
    assert_refused(
        &along("Spherical", "cone_friction: ^0.2"),
        "`swing_degrees`",
    );
    let cone = "swing_degrees: 30, cone_friction: ^-1";
    assert_refused(&along("Spherical", cone), "`cone_friction` is -1");
    let winch = "anchor_a: (0, 0, 0), anchor_b: (0, 1, 0), motor: (target: ^-1, max_force: 5)";
    assert_refused(&between("Distance", winch), "`target` is -1");
}
