//! The `impetus` binary.

use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use bevy::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const THROW: &str = r#"(gravity: (0, -2, 0), steps_per_second: 2, bodies: [
    (name: "a \"post\"", kind: Static, shape: Sphere(radius: 1), position: (0, 0, 50), rotation: Quat(0, 1, 0, 0)),
    (shape: Sphere(radius: 1), position: (1, 2, 3), linear_velocity: (4, 0, 0), angular_velocity: (0, 0.5, 0)),
])"#;

/// A folder with `good scene.ron` and `bad.ron` in it.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let bad = "(\n  bodies: [(shape: Sphere(radius: 1), mas: 1)],\n)";
    std::fs::write(folder.path().join("good scene.ron"), THROW).unwrap();
    std::fs::write(folder.path().join("bad.ron"), bad).unwrap();
    folder
}

fn command(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_impetus"));
    command.current_dir(folder.path()).args(arguments);
    command
}

fn impetus(arguments: &[&str]) -> Output {
    command(&folder(), arguments).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// The frames and the summary.
fn run_json(scene: &str, flags: &[&str]) -> (Vec<Value>, Value) {
    let output = impetus(&[&["run", scene, "--json"], flags].concat());
    assert!(output.status.success(), "{}", text(&output.stderr));
    let lines = text(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let mut frames: Vec<Value> = lines.collect();
    let summary = frames.pop().unwrap()["summary"].take();
    (frames, summary)
}

#[test]
fn step_zero_is_the_files_state_in_the_files_order() {
    let (frames, summary) = run_json("good scene.ron", &["--steps", "0"]);
    let expected = json!({"step": 0, "bodies": [
        {"name": "a \"post\"", "position": [0.0, 0.0, 50.0], "rotation": [0.0, 1.0, 0.0, 0.0],
         "linear_velocity": [0.0, 0.0, 0.0], "angular_velocity": [0.0, 0.0, 0.0], "sleeping": false},
        {"name": null, "position": [1.0, 2.0, 3.0], "rotation": [0.0, 0.0, 0.0, 1.0],
         "linear_velocity": [4.0, 0.0, 0.0], "angular_velocity": [0.0, 0.5, 0.0], "sleeping": false},
    ]});
    assert_eq!(frames, [expected]);
    assert_eq!(
        (&summary["steps"], &summary["mean_step_ms"]),
        (&json!(0), &json!(0.0))
    );
}

#[test]
fn every_kth_step_and_the_last_are_printed_with_the_scenes_settings() {
    let (frames, summary) = run_json("good scene.ron", &["--steps", "7", "--every", "3"]);
    let steps: Vec<_> = frames
        .iter()
        .map(|frame| frame["step"].as_u64().unwrap())
        .collect();
    assert_eq!(steps, [0, 3, 6, 7]);
    for (frame, step) in frames.iter().zip(steps) {
        let velocity = serde_json::from_value(frame["bodies"][1]["linear_velocity"].clone());
        assert_near(velocity.unwrap(), vec3(4.0, -(step as f32), 0.0), 1e-4);
    }
    assert_eq!(summary["overloaded"], 0);
    let ms = |key: &str| summary[key].as_f64().unwrap();
    assert!(ms("first_step_ms") > 0.0 && ms("mean_step_ms") <= ms("max_step_ms"));
    assert!(summary["stages_ms"]["broad_phase"].as_f64().unwrap() <= ms("mean_step_ms"));
    assert!(0.0 < ms("serial_ms") && ms("serial_ms") <= ms("mean_step_ms"));
}

#[test]
fn the_hash_follows_the_state_and_not_how_it_was_computed() {
    let sandbox = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sandbox.physics.ron");
    let hash = |flags: &[&str]| {
        run_json(sandbox, flags).1["hash"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let plain = hash(&["--steps=90"]);
    assert_eq!(
        hash(&["--steps=90", "--threads=1", "--broad-phase=brute-force"]),
        plain
    );
    assert_eq!(
        hash(&["--steps=90", "--threads=4", "--simd=baseline"]),
        plain
    );
    assert_eq!(hash(&["--steps=90", "--simd=eight-lanes"]), plain);
    assert_eq!(hash(&["--steps=90", "--history=30"]), plain);
    assert_ne!(hash(&["--steps=89"]), plain);
}

#[test]
fn history_keeps_the_frames_asked_for_and_reports_their_size() {
    let (_, summary) = run_json("good scene.ron", &["--steps=50", "--history=20"]);
    assert_eq!(summary["history_frames"], 20);
    assert!(summary["history_bytes"].as_u64().unwrap() > 0);
}

#[test]
fn without_json_there_is_a_summary_for_a_person() {
    let output = impetus(&["run", "good scene.ron", "--steps", "4"]);
    assert!(output.status.success());
    let expected = "good scene.ron: 2 bodies and 0 joints\nsteps: 4, which is 2.00 s";
    assert!(
        text(&output.stdout).starts_with(expected),
        "{}",
        text(&output.stdout)
    );
}

#[test]
fn check_reports_on_every_file() {
    assert!(impetus(&["check", "good scene.ron"]).status.success());
    let output = impetus(&["check", "bad.ron", "gone.ron", "good scene.ron"]);
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(
        text(&output.stdout),
        "good scene.ron: ok, 2 bodies and 0 joints\n"
    );
    let expected =
        "error: bad.ron:2:39: unknown field `mas`; did you mean `mass`?\nerror: gone.ron: ";
    assert!(
        text(&output.stderr).starts_with(expected),
        "{}",
        text(&output.stderr)
    );
}

#[test]
fn a_bad_file_or_flag_gives_status_two_and_says_why() {
    let cases: &[(&[&str], &str)] = &[
        (&["run", "bad.ron"], "bad.ron:2:39"),
        (&["run", "gone.ron"], "gone.ron"),
        (&["run", "good scene.ron", "--every", "0"], "--every"),
        (&["run", "good scene.ron", "--threads", "0"], "--threads"),
        (&["run", "good scene.ron", "--steps", "many"], "--steps"),
        (&["run", "good scene.ron", "--simd", "sse9"], "baseline"),
        (&["check"], "SCENE"),
        #[cfg(feature = "viewer")]
        (&["view", "bad.ron"], "bad.ron:2:39"),
        #[cfg(feature = "viewer")]
        (
            &["view", "good scene.ron", "--at-step", "3"],
            "--screenshot",
        ),
    ];
    for (arguments, cause) in cases {
        let output = impetus(arguments);
        assert_eq!(
            (output.status.code(), text(&output.stdout)),
            (Some(2), ""),
            "{arguments:?}"
        );
        assert!(
            text(&output.stderr).contains(cause),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn a_reader_that_leaves_early_ends_the_run_quietly() {
    let folder = folder();
    let mut run = command(
        &folder,
        &[
            "run",
            "good scene.ron",
            "--json",
            "--every=1",
            "--steps=9999",
        ],
    );
    let mut child = run
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
}

#[test]
fn recorded_runs_are_compared() {
    let folder = folder();
    let faster = THROW.replace("(0, 0.5, 0)", "(0, 0.5, 0), gravity_scale: 2");
    std::fs::write(folder.path().join("faster.ron"), faster).unwrap();
    let call = |arguments: &[&str]| {
        let output = command(&folder, arguments).output().unwrap();
        let said = [output.stdout, output.stderr].concat();
        (output.status.code().unwrap(), text(&said).to_owned())
    };
    for (scene, steps, file) in [
        ("good scene.ron", "5", "a"),
        ("good scene.ron", "5", "b"),
        ("good scene.ron", "9", "long"),
        ("good scene.ron", "0", "empty"),
        ("faster.ron", "5", "other"),
    ] {
        assert_eq!(
            call(&["run", scene, "--steps", steps, "--record", file]).0,
            0
        );
    }
    for (second, status, saying) in [
        ("b", 0, "they agree from step 1 to step 5\n"),
        ("long", 0, "and the second steps 1 to 9"),
        ("other", 1, "step 1, body number 1, position: [3.0, "),
        ("empty", 2, "no step in common"),
        ("bad.ron", 2, "bad.ron: it is not a physics recording"),
    ] {
        let (code, said) = call(&["diff", "a", second]);
        assert!(code == status && said.contains(saying), "{code}: {said}");
    }
    for (file, status) in [("a", 0), ("faster.ron", 2), ("no folder/a", 1)] {
        assert_eq!(
            call(&["run", "faster.ron", "--steps", "1", "--record", file]).0,
            status
        );
    }
    assert_eq!(call(&["check", "faster.ron"]).0, 0);
}

#[test]
fn ropes_are_counted_and_their_segments_listed() {
    let folder = folder();
    let rope = "(name: \"line\", anchor_a: (0, 0, 0), anchor_b: (0, -7, 0), segments: 3)";
    let path = folder.path().join("rope.ron");
    std::fs::write(&path, format!("(ropes: [{rope}])")).unwrap();
    let checked = command(&folder, &["check", "rope.ron"]).output().unwrap();
    let expected = "rope.ron: ok, 0 bodies, 0 joints and 1 rope of 3 segments\n";
    assert_eq!(text(&checked.stdout), expected);
    let (frames, _) = run_json(path.to_str().unwrap(), &["--steps", "0"]);
    let rope = &frames[0]["ropes"][0];
    assert_eq!(
        (&rope["name"], &rope["length"]),
        (&json!("line"), &json!(7.0))
    );
    // After a lead of half a segment.
    for (index, height) in [-2.0, -4.0, -6.0].into_iter().enumerate() {
        let middle = rope["segments"][index]["position"][1].as_f64().unwrap();
        assert_close(middle as f32, height, 1e-4);
    }
}

#[cfg(not(feature = "gltf"))]
#[test]
fn a_build_without_gltf_names_the_feature() {
    for verb in ["check", "run"] {
        let output = impetus(&[verb, "level.glb"]);
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("the `gltf` feature"));
    }
}

#[cfg(feature = "gltf")]
#[test]
fn gltf_files_are_checked_and_run_like_scene_files() {
    use crate::gltf_physics::files::*;

    let folder = tempfile::tempdir().unwrap();
    let falling = |mass| File::new([floor(), ball("ball", 10.0, json!({"mass": mass}))]);
    let good = falling(1.0).write(folder.path(), "good.GLB");
    falling(-1.0).write(folder.path(), "bad.gltf");

    let output = command(&folder, &["check", "bad.gltf", "good.GLB"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(
        text(&output.stdout),
        "good.GLB: ok, 2 bodies and 0 joints\n"
    );
    assert!(text(&output.stderr).starts_with("error: bad.gltf: node 1 \"ball\": motion: the mass"));
    let output = command(&folder, &["run", "bad.gltf"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));

    let (frames, _) = run_json(good.to_str().unwrap(), &["--steps", "60"]);
    let bodies = &frames[1]["bodies"];
    assert_eq!([&bodies[0]["name"], &bodies[1]["name"]], ["floor", "ball"]);
    assert_close(
        bodies[1]["linear_velocity"][1].as_f64().unwrap() as f32,
        -G,
        1e-3,
    );
}

#[test]
fn positions_are_read_and_reported_in_full_precision() {
    let folder = folder();
    let path = folder.path().join("far.ron");
    let scene = "(gravity: (0, 0, 0), sleeping: false, bodies: [
        (shape: Sphere(radius: 1), position: (987654321.012345, 0.1, -5000.000001), linear_velocity: (0.02, 0, 0))])";
    std::fs::write(&path, scene).unwrap();
    let (frames, _) = run_json(path.to_str().unwrap(), &["--steps", "600"]);
    let [first, last] = [0, 1].map(|it| &frames[it]["bodies"][0]["position"]);
    assert_eq!(*first, json!([987654321.012345, 0.1, -5000.000001]));
    assert_close(
        (last[0].as_f64().unwrap() - 987654321.012345) as f32,
        0.2,
        1e-4,
    );
}
