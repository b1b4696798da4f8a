//! Skinned ragdolls in scene files.

use bevy_impetus::scene::SavedScene;

use super::*;

/// Reads a scene from a folder that also has the figure, as `model`.
fn read_with(text: &str, model: &[u8]) -> Result<PhysicsScene, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("figure.glb"), model).unwrap();
    let path = folder.path().join("a.physics.ron");
    std::fs::write(&path, text).unwrap();
    PhysicsScene::read(path).map_err(|error| error.to_string())
}

fn read(text: &str) -> Result<PhysicsScene, String> {
    read_with(text, &std::fs::read("assets/figure.glb").unwrap())
}

fn spawn(scene: &PhysicsScene) -> Stage {
    let mut rig = Rig::new();
    let root = rig.spawn(());
    // The second replaces the first.
    scene.spawn(rig.world_mut(), root);
    scene.spawn(rig.world_mut(), root);
    let world = rig.world_mut();
    let mut characters = world.query_filtered::<Entity, With<SkinnedRagdoll>>();
    let character = characters.single(world).unwrap();
    Stage { rig, character }
}

#[test]
fn a_scenes_figure_walks_as_bevy_animates_it() {
    let mut own =
        spawn(&read(r#"(skinned_ragdolls: [(file: "figure.glb", animation: "Walk")])"#).unwrap());
    let mut bevys = Stage::walking(default());
    let time = bevys
        .player()
        .playing_animations()
        .next()
        .unwrap()
        .1
        .elapsed();
    own.run_for(time);
    for bone in ["Head", "LeftHand", "RightToe", "LeftIndex3"] {
        assert_near(
            own.drawn(own.bone(bone)).translation(),
            bevys.shown(bone),
            1e-3,
        );
    }
    assert_eq!(own.parts().len(), bevys.parts().len());
}

#[test]
fn a_saved_figure_has_its_settings_and_goes_on_from_its_posture() {
    let text = r#"(
        bodies: [(kind: Static, shape: Cuboid(size: (20, 1, 20)), position: (0, -0.5, 0))],
        skinned_ragdolls: [(
            name: "guard", file: "figure.glb", animation: "Walk", time: 0.3, mode: Limp, mass: 90, hold: 2,
            position: (1, 1, 0), rotation: Degrees(0, 90, 0), scale: (-2, 2, 2), linear_velocity: (2, 0, 0), layers: [0, 3],
            bones: [
                (name: "Head", mass: 9, shape: Sphere(radius: 0.2), limits: Ball(swing: 45, twist: 0)),
                (name: "LeftHand", role: Merged),
                (name: "RightLeg", mode: Powered, strength: 2, limits: Hinge(axis: (1, 0, 0), min: -90, max: 90)),
            ],
        )],
    )"#;
    let mut first = spawn(&read(text).unwrap());
    first.step(20);
    let saved = SavedScene::capture(first.world_mut()).unwrap();
    assert_eq!(saved.left_out, [""; 0]);
    let scene = read(&saved.text).unwrap();
    assert_eq!(
        (
            scene.body_count(),
            scene.joint_count(),
            scene.skinned_ragdoll_count()
        ),
        (1, 0, 1)
    );
    let mut second = spawn(&scene);
    assert_eq!(*second.ragdoll(), *first.ragdoll());
    first.step(5);
    second.step(5);
    for ((name, a), (_, b)) in first.parts().into_iter().zip(second.parts()) {
        assert!(
            first.position(a.body).distance(second.position(b.body)) < 0.03,
            "{name}"
        );
    }
    assert_eq!(second.errors(), []);
}

#[test]
fn a_games_character_is_saved_by_the_path_of_its_model() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Limp));
    stage.run_for(3.0);
    let mut loaded = spawn(&read(&SavedScene::capture(stage.world_mut()).unwrap().text).unwrap());
    loaded.step(5);
    assert_near(
        loaded.drawn(loaded.bone("Head")).translation(),
        stage.shown("Head"),
        0.02,
    );
}

#[test]
fn a_scene_asset_reads_its_figures_model_through_the_asset_server() {
    let mut rig = rig();
    let scene = rig.world().load_asset("figure.physics.ron");
    let root = rig.spawn(PhysicsSceneRoot(scene));
    wait(&mut rig, |rig| rig.entity(root).contains::<SpawnedScene>());
    assert_eq!(rig.get::<SpawnedScene>(root).bodies.len(), 3 + 3 * 16);
}

#[test]
fn an_error_names_the_line_at_fault() {
    for (fields, expected) in [
        (
            r#"animation: "walk""#,
            r#"no animation named "walk"; did you mean "Walk"?"#,
        ),
        (
            r#"bones: [(name: "LeftHnad")]"#,
            r#"did you mean "LeftHand"?"#,
        ),
        (r#"bones: [(name: "Head"), (name: "Head")]"#, "given twice"),
        (
            r#"bones: [(name: "Head", mass: 1, role: Merged)]"#,
            "gives it no body",
        ),
        (
            r#"bones: [(name: "Head", limits: Ball(swing: 200, twist: 0))]"#,
            "`swing` is 200",
        ),
        (r#"posture: [(bone: "Tail")]"#, r#"no bone named "Tail""#),
        ("mode: Floppy", "unknown"),
        ("scale: (1, 0, 1)", "`scale` is 0"),
        ("strength: -1", "strength is -1"),
    ] {
        let error = read(&format!(
            "(skinned_ragdolls: [(\nfile: \"figure.glb\",\n{fields}\n)])"
        ))
        .unwrap_err();
        assert!(
            error.contains("a.physics.ron:3:") && error.contains(expected),
            "{error}"
        );
    }
    let text = "(skinned_ragdolls: [(\nfile: \"figure.glb\")])";
    let level = std::fs::read("assets/playground.glb").unwrap();
    for error in [
        read(&text.replace("figure", "none")),
        read_with(text, &level),
        read_with(text, b"glTF"),
    ] {
        assert!(error.unwrap_err().contains("a.physics.ron:2:"));
    }
}

#[test]
fn a_damaged_model_is_refused_or_simulated_and_never_panics() {
    let (sound, mut dice) = (std::fs::read("assets/figure.glb").unwrap(), Dice(18));
    let json = 20..20 + u32::from_le_bytes(sound[12..16].try_into().unwrap()) as usize;
    let digits = Vec::from_iter(json.clone().filter(|&it| sound[it].is_ascii_digit()));
    let text = r#"(skinned_ragdolls: [(file: "figure.glb", animation: "Walk", mode: Powered)])"#;
    let mut accepted = 0;
    for round in 0..24 {
        let mut bytes = sound.clone();
        let mut below = |count| dice.below(count);
        for _ in 0..if round % 2 == 0 { 3 } else { 300 } {
            match round % 2 {
                0 => bytes[digits[below(digits.len())]] = b'1' + below(9) as u8,
                _ => bytes[json.end + 8 + below(sound.len() - json.end - 8)] = below(256) as u8,
            }
        }
        if let Ok(scene) = read_with(text, &bytes) {
            let mut stage = spawn(&scene);
            stage.step(3);
            stage.physics().validate().unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}
