//! Loading and reloading scenes through the asset server.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use tempfile::TempDir;

use crate::support::*;

const FILE: &str = "level.physics.ron";
const ONE_BALL: &str = r#"(gravity: (0, -1, 0), steps_per_second: 100, sleeping: false,
                           bodies: [(name: "old", shape: Sphere(radius: 1))])"#;
const TWO_BALLS: &str = r#"(
    bodies: [(name: "new", shape: Sphere(radius: 1), grid: (count: (2, 1, 1), spacing: (3, 0, 0)))],
    joints: [Fixed(a: "new 1", b: "new 2", anchor: (0, 0, 0))],
)"#;

struct Game {
    rig: Rig,
    folder: TempDir,
}

pub fn asset_plugin(folder: &TempDir) -> AssetPlugin {
    let file_path = folder.path().to_str().unwrap().to_owned();
    AssetPlugin {
        file_path,
        watch_for_changes_override: Some(false),
        ..default()
    }
}

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            rig: Rig::with_plugins((asset_plugin(&folder), PhysicsPlugins::default())),
            folder,
        }
    }

    fn server(&self) -> &AssetServer {
        self.rig.world().resource()
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.folder.path().join(file), text).unwrap();
    }

    /// Spawns [`ONE_BALL`], and waits for it.
    fn spawn(&mut self, beside: impl Bundle) -> Entity {
        self.write(FILE, ONE_BALL);
        let root = self
            .rig
            .spawn((PhysicsSceneRoot(self.server().load(FILE)), beside));
        self.update_until(|game| game.rig.world().entity(root).contains::<SpawnedScene>());
        root
    }

    /// Does what the file watcher would.
    fn edit(&self, text: &str) {
        self.write(FILE, text);
        self.server().reload(FILE);
    }

    fn names(&self, root: Entity) -> Vec<&str> {
        let bodies = &self.rig.get::<SpawnedScene>(root).bodies;
        bodies
            .iter()
            .map(|body| self.rig.get::<Name>(*body).as_str())
            .collect()
    }

    fn update_until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "the asset never came"
            );
            self.rig.update();
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

#[test]
fn one_component_spawns_a_scene_as_children_and_the_game_keeps_its_settings() {
    let mut game = Game::new();
    let root = game.spawn(at(7.0, 0.0, 0.0));
    let ball = game.rig.get::<SpawnedScene>(root).bodies[0];
    assert_eq!(game.rig.get::<ChildOf>(ball).parent(), root);
    let speed = game.rig.velocity(ball);
    game.rig.step(60);
    assert_near(game.rig.velocity(ball) - speed, Vec3::NEG_Y * G, 1e-3);
    assert_eq!(game.rig.position(ball).x, 7.0);
    assert!(game.rig.settings().sleeping);
}

#[test]
fn a_scenes_settings_apply_when_asked_for() {
    let mut game = Game::new();
    game.spawn(UseSceneSettings);
    let world = game.rig.world();
    assert_eq!(world.resource::<Gravity>().0, Vec3::NEG_Y);
    assert_eq!(
        world.resource::<Time<Fixed>>().timestep(),
        Duration::from_millis(10)
    );
    assert!(!game.rig.settings().sleeping);
}

#[test]
fn an_edit_replaces_the_scene_and_spares_the_roots_other_children() {
    let mut game = Game::new();
    let root = game.spawn(());
    let lamp = game.rig.spawn(ChildOf(root));
    game.edit(TWO_BALLS);
    game.update_until(|game| game.names(root) == ["new 1", "new 2"]);
    game.rig.step(3);
    let children = game.rig.get::<Children>(root);
    assert_eq!((children.len(), children[0]), (4, lamp));
    assert_eq!(
        (game.rig.diagnostics().bodies, game.rig.diagnostics().joints),
        (2, 1)
    );
}

#[test]
fn a_broken_edit_leaves_the_scene_running_until_it_is_mended() {
    let mut game = Game::new();
    let root = game.spawn(());
    let ball = game.rig.get::<SpawnedScene>(root).bodies[0];
    let id = game.rig.get::<PhysicsSceneRoot>(root).0.id();
    game.edit("(\nbodies: [(shape: Sphere(radius: -1))])");
    game.update_until(|game| game.server().load_state(id).is_failed());
    let bevy::asset::LoadState::Failed(error) = game.server().load_state(id) else {
        unreachable!()
    };
    assert!(
        error.to_string().contains("level.physics.ron:2:18: "),
        "{error}"
    );

    let height = game.rig.position(ball).y;
    game.rig.step(5);
    assert_eq!(game.rig.get::<SpawnedScene>(root).bodies, [ball]);
    assert!(game.rig.position(ball).y < height);

    game.edit(TWO_BALLS);
    game.update_until(|game| game.names(root).len() == 2);
    assert!(game.rig.world().get_entity(ball).is_err());
}

#[test]
fn another_handle_swaps_one_roots_scene_and_leaves_the_others() {
    let mut game = Game::new();
    let [swapped, kept] = [0.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
    let ball = game.rig.get::<SpawnedScene>(kept).bodies[0];
    game.write("other.physics.ron", TWO_BALLS);
    let other = PhysicsSceneRoot(game.server().load("other.physics.ron"));
    game.rig.insert(swapped, other);
    game.update_until(|game| game.names(swapped).len() == 2);
    assert_eq!(game.rig.get::<SpawnedScene>(kept).bodies, [ball]);
}

#[test]
fn the_asset_plugin_may_come_after_the_physics() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::with_plugins((PhysicsPlugins::default(), asset_plugin(&folder)));
    let mut game = Game { rig, folder };
    let root = game.spawn(());
    assert_eq!(game.names(root), ["old"]);
}

const FLOOR: &str =
    "(bodies: [(kind: Static, shape: Cuboid(size: (9, 1, 9)), position: (0, -0.5, 0))])";

impl Game {
    fn wait_for_scene(&mut self, root: Entity) -> SpawnedScene {
        let start = Instant::now();
        while !self.rig.entity(root).contains::<SpawnedScene>() {
            assert!(start.elapsed() < Duration::from_secs(60), "it never loaded");
            self.rig.step(1);
        }
        self.rig.get::<SpawnedScene>(root).clone()
    }

    fn count_bodies(&mut self) -> usize {
        self.rig.step(2);
        self.rig.diagnostics().bodies
    }
}

#[test]
fn a_clone_of_a_root_gets_bodies_of_its_own() {
    let mut game = Game::new();
    game.write(FILE, TWO_BALLS);
    let scene = game.server().load(FILE);
    let root = game.rig.spawn(PhysicsSceneRoot(scene));
    let original = game.wait_for_scene(root);
    let clones = [
        game.rig.entity(root).clone_and_spawn(),
        crate::clones::clone_tree(&mut game.rig, root),
    ];
    assert_eq!(game.count_bodies(), 6);
    assert_eq!(game.wait_for_scene(root), original);
    for root in clones.into_iter().chain([root]) {
        for body in game.wait_for_scene(root).bodies {
            assert_eq!(game.rig.get::<ChildOf>(body).parent(), root);
        }
    }
}

#[test]
fn bodies_wait_for_a_scene_which_a_snapshot_from_that_time_does_not_lose() {
    let mut game = Game::new();
    game.write(FILE, FLOOR);
    let scene = game.server().load(FILE);
    let root = game.rig.spawn(PhysicsSceneRoot(scene));
    let cube = game.rig.cube(0.0, 0.5, 0.0);
    let snapshot = PhysicsSnapshot::save(game.rig.world_mut()).unwrap();
    for _ in 0..2 {
        game.wait_for_scene(root);
        game.rig.run_for(1.0);
        assert_close(game.rig.position(cube).y, 0.5, 0.002);
        assert_eq!(game.count_bodies(), 2);
        snapshot.restore(game.rig.world_mut()).unwrap();
    }
}

#[test]
fn a_scene_in_a_separate_world_sets_that_worlds_settings_alone() {
    let mut game = Game::new();
    let arena = game.rig.spawn(SeparateWorld);
    game.spawn((UseSceneSettings, ChildOf(arena)));
    assert_eq!(game.rig.get::<PerWorld<Gravity>>(arena).y, -1.0);
    assert!(!game.rig.get::<PerWorld<PhysicsSettings>>(arena).sleeping);
    let world = game.rig.world();
    assert_eq!(*world.resource::<Gravity>(), Gravity::default());
    assert!(world.resource::<PhysicsSettings>().sleeping);
    assert_close(
        world.resource::<Time<Fixed>>().timestep().as_secs_f32(),
        DT,
        1e-6,
    );
}
