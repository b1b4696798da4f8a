//! Bytes that are loaded by a later run of a game, or by its next version.

use bevy_impetus::SnapshotError;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Component)]
struct Eye;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Score(u32);

/// Nothing in it has a name or an id.
struct Game {
    rig: Rig,
    player: Entity,
    camera: Entity,
    crates: [Entity; 3],
    coin: Entity,
}

impl Game {
    fn start(update: impl FnOnce(&mut Rig)) -> Self {
        let mut rig = Rig::new();
        update(&mut rig);
        rig.floor();
        let crates = [2.0, 4.0, 6.0].map(|z| rig.cube(0.0, 0.5, z));
        let coin = rig.spawn((Collider::sphere(0.2), Sensor, at(2.0, 1.0, 0.0)));
        let player = rig.spawn((CharacterController::default(), at(0.0, 1.0, 0.0)));
        let camera = rig.spawn((Eye, at(0.0, 0.7, 0.0), ChildOf(player)));
        Self {
            rig,
            player,
            camera,
            crates,
            coin,
        }
    }

    fn play_and_save(&mut self) -> PhysicsSnapshot {
        self.rig
            .insert(self.player, CharacterInput::walking(Vec3::X * 3.0));
        self.rig.step(30);
        self.rig.entity(self.coin).despawn();
        self.rig.entity(self.crates[0]).despawn();
        self.rig.step(30);
        through_bytes(&self.rig.save())
    }
}

#[test]
fn unnamed_entities_are_matched_and_what_was_destroyed_stays_so() {
    for steps in [0, 20] {
        let mut first = Game::start(|_| ());
        let save = first.play_and_save();
        let mut second = Game::start(|_| ());
        second.rig.step(steps);
        let restored = second.rig.restore(&save);
        let saved = [first.player, first.crates[1], first.crates[2]];
        assert_eq!(
            saved.map(|it| restored.entity(it)),
            [second.player, second.crates[1], second.crates[2]]
        );
        assert_eq!(
            second.rig.get::<ChildOf>(second.camera).parent(),
            second.player
        );
        assert_eq!(restored.despawned, [second.crates[0], second.coin]);
        assert_eq!((restored.spawned, restored.kept), (vec![], vec![]));
        assert_same(&second.rig.trace(20), &first.rig.trace(20));
    }
}

#[test]
fn scenery_that_an_update_adds_stays_solid_but_what_is_built_in_play_does_not() {
    let save = Game::start(|_| ()).play_and_save();
    let mut wall = Entity::PLACEHOLDER;
    let mut game =
        Game::start(|rig| wall = rig.spawn((Collider::cuboid(1.0, 3.0, 3.0), at(5.0, 1.0, 0.0))));
    for _ in 0..2 {
        assert_eq!(game.rig.restore(&save).kept, [wall]);
        game.rig.run_for(2.0);
        assert_close(game.rig.position(game.player).x, 4.5 - 0.31, 0.001);
        game.rig
            .spawn((Collider::cuboid(0.1, 3.0, 3.0), at(3.6, 1.0, 0.0)));
        game.rig.step(1);
    }
    let own = through_bytes(&game.rig.save());
    let built = game.rig.spawn((Collider::default(), at(9.0, 0.5, 0.0)));
    assert_eq!(game.rig.restore(&own).despawned, [built]);
}

#[test]
fn what_is_despawned_just_before_a_save_stays_so_and_a_new_lift_stays() {
    let mut first = Game::start(|_| ());
    first.rig.step(5);
    first.rig.entity(first.coin).despawn();
    let save = through_bytes(&first.rig.save());
    let mut second = Game::start(|_| ());
    let lift = second
        .rig
        .spawn((RigidBody::Kinematic, Collider::default(), at(9.0, 1.0, 0.0)));
    let restored = second.rig.restore(&save);
    assert_eq!(
        (restored.despawned, restored.kept),
        (vec![second.coin], vec![lift])
    );
}

#[test]
fn an_update_may_drop_a_component_and_add_another() {
    let mut old = Game::start(|rig| _ = rig.add_to_snapshots::<Score>("Score"));
    old.rig.insert(old.player, Score(1));
    let save = old.play_and_save();
    let mut new = Game::start(|rig| _ = rig.add_to_snapshots::<Score>("Lives"));
    new.rig.insert(new.player, Score(3));
    assert_eq!(new.rig.restore(&save).unknown_components, ["Score"]);
    assert_eq!(new.rig.get::<Score>(new.player), &Score(3));
    assert_eq!(new.rig.position(new.player), old.rig.position(old.player));
}

#[test]
fn what_has_no_physics_outlives_a_body_that_the_save_lacks() {
    let mut game = Game::start(|rig| _ = rig.add_to_snapshots::<Score>("Score"));
    let tally = game.rig.spawn(Score(2));
    let restored = game.rig.restore(&through_bytes(&Rig::new().save()));
    assert!(!game.rig.exists(game.player));
    assert_near(
        game.rig.drawn(game.camera).translation(),
        Vec3::Y * 1.7,
        1e-6,
    );
    assert!(
        [game.camera, tally]
            .iter()
            .all(|&it| game.rig.exists(it) && restored.kept.contains(&it))
    );
}

#[test]
fn a_component_whose_name_is_taken_is_restored_from_memory_and_refused_as_bytes() {
    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    struct Rival;

    let mut rig = Rig::new();
    rig.add_to_snapshots::<Rival>("Score")
        .add_to_snapshots::<Score>("Score");
    let entity = rig.spawn(Score(1));
    let snapshot = rig.save();
    rig.insert(entity, Score(2));
    rig.restore(&snapshot);
    assert_eq!(rig.get::<Score>(entity), &Score(1));
    let refusal = snapshot.to_bytes().unwrap_err();
    assert!(matches!(refusal, SnapshotError::UnwritableComponent(name, _) if name == "Score"));
}

#[test]
fn a_hook_and_a_field_know_the_entity_that_they_captured_after_it_is_spawned_anew() {
    let mut rig = Rig::weightless();
    let mut shooter = rig.cube(0.0, 0.0, 0.0);
    let captured = shooter;
    let bullet = rig.ball(0.05, Vec3::NEG_X, Vec3::X * 6.0);
    rig.insert(
        bullet,
        ContactHook::new(move |it| it.keep = it.other != captured),
    );
    rig.spawn(ForceField::new(move |it| {
        Vec3::Y * f32::from(it.entity == captured)
    }));
    for _ in 0..3 {
        rig.step(1);
        let snapshot = rig.save();
        rig.entity(shooter).despawn();
        rig.step(1);
        shooter = rig.restore(&snapshot).entity(shooter);
        let friction = Friction::new(0.1 * rig.physics().steps() as f32);
        rig.insert(bullet, friction);
    }
    rig.step(27);
    assert_eq!(rig.velocity(bullet), Vec3::X * 6.0);
    assert_near(rig.velocity(shooter), Vec3::Y * 0.5, 1e-4);
}

#[test]
fn a_state_of_the_same_version_number_but_other_sources_is_not_exact() {
    let mut bytes = Game::start(|_| ()).play_and_save().to_bytes().unwrap();
    let version = concat!(env!("CARGO_PKG_VERSION"), "+").as_bytes();
    let place = bytes
        .windows(version.len())
        .position(|it| it == version)
        .unwrap();
    bytes[place + version.len()] = b'x';
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    assert!(!PhysicsSnapshot::from_bytes(&bytes).unwrap().is_exact());
}
