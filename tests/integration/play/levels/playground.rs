//! Plays the `playground` example without a window.

use super::game::{CROUCHING, Gem, JUMPING_SPEED, RUNNING_SPEED, START, Score};
use super::*;

/// From the player's centre to the floor.
const STANDING: f32 = 0.85 + 0.35 / 30.0;

struct Game {
    rig: Rig,
    player: Entity,
}

impl Game {
    fn new() -> Self {
        let mut rig = rig_on("assets", game::plugin);
        rig.wait_for_hierarchy();
        rig.step(30);
        let player = rig.named("player");
        Self { rig, player }
    }

    fn soles(&self) -> Vec3 {
        self.rig.position(self.player) - Vec3::Y * STANDING
    }

    fn found(&self) -> usize {
        self.rig.world().resource::<Score>().found
    }

    /// The name of the glTF node that the player stands on.
    fn ground(&self) -> Option<&str> {
        let mesh = self.rig.get::<CharacterState>(self.player).ground?.entity;
        Some(self.rig.get::<Name>(self.rig.get::<ChildOf>(mesh).parent()))
    }

    #[track_caller]
    fn until(
        &mut self,
        seconds: f32,
        is_done: impl Fn(&Self) -> bool,
        mut act: impl FnMut(&mut Self),
    ) {
        for _ in 0..(seconds / DT) as usize {
            if is_done(self) {
                return;
            }
            act(self);
            self.rig.step(1);
        }
        panic!(
            "the player is still at {}, on {:?}",
            self.soles(),
            self.ground()
        );
    }

    /// Runs straight there, and ends on the ground at its height.
    #[track_caller]
    fn run_to(&mut self, x: f32, y: f32, z: f32) {
        let way = |game: &Self| (vec3(x, y, z) - game.soles()).with_y(0.0);
        let is_there = |game: &Self| way(game).length() < 0.05 && game.ground().is_some();
        self.until(8.0, is_there, |game| {
            let walk = (way(game) / DT).clamp_length_max(RUNNING_SPEED);
            game.rig.get_mut::<CharacterInput>(game.player).walk = walk;
        });
        self.rig.get_mut::<CharacterInput>(self.player).walk = Vec3::ZERO;
        assert_close(self.soles().y, y, 0.04);
    }

    fn jump(&mut self) {
        self.rig.get_mut::<CharacterInput>(self.player).jump = JUMPING_SPEED;
        self.rig.step(1);
    }

    #[track_caller]
    fn wait_for(&mut self, body: Entity, is_there: impl Fn(Vec3) -> bool) {
        self.until(12.0, |game| is_there(game.rig.position(body)), |_| {});
    }
}

#[test]
fn the_level_file_is_what_its_generator_makes() {
    let file = std::fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/assets/playground.glb"
    ))
    .unwrap();
    let remedy = "cargo run --example playground -- --write-level assets/playground.glb";
    assert!(file == level::generate(), "it is out of date: {remedy}");
}

#[test]
fn every_gem_can_be_collected() {
    let mut game = Game::new();
    game.run_to(-3.0, 0.0, 2.0);
    assert_eq!(game.found(), 1);

    game.run_to(-7.5, 0.0, 1.0);
    game.run_to(-7.5, 1.0, -1.9);
    assert_eq!(game.ground(), Some("Stairs"));
    game.run_to(-7.5, 2.0, -8.0);
    assert_eq!(game.found(), 2);

    game.run_to(-2.0, 2.0, -8.0);
    let hub = vec3(0.0, 2.0, -8.0);
    let arm = game.soles() - hub;
    game.rig.run_for(2.0);
    assert_near(game.soles() - hub, Quat::from_rotation_y(1.2) * arm, 5e-3);
    game.run_to(0.0, 2.0, -8.0);
    game.run_to(4.5, 2.0, -8.0);
    assert_eq!(game.found(), 3);

    let lift = game.rig.named("Lift");
    game.run_to(6.75, 2.0, -8.5);
    game.wait_for(lift, |it| it.y > 3.0);
    game.wait_for(lift, |it| it.y < 2.06);
    game.run_to(6.75, 2.05, -10.4);
    let is_up = |game: &Game| game.soles().y > 5.99;
    game.until(8.0, is_up, |game| assert_eq!(game.ground(), Some("Lift")));
    game.run_to(10.0, 6.0, -10.4);
    assert_eq!(game.found(), 4);

    game.run_to(7.5, 2.0, -4.6);
    game.run_to(7.5, 1.0, -1.0);
    assert_eq!((game.ground(), game.found()), (Some("Ramp"), 5));

    // The plinth is too high to jump onto, until a crate is pushed against it.
    game.run_to(7.5, 0.0, 7.5);
    game.run_to(-2.5, 0.0, 7.5);
    game.run_to(-2.5, 0.0, 6.0);
    game.run_to(-5.6, 0.0, 6.0);
    game.rig.run_for(0.5);
    game.jump();
    game.run_to(-6.4, 0.9, 6.0);
    assert_eq!((game.ground(), game.found()), (Some("Crate 0"), 5));
    game.jump();
    game.run_to(-8.0, 1.8, 6.0);

    let world = game.rig.world_mut();
    assert!(world.resource::<Score>().is_complete());
    assert_eq!(world.query::<&Gem>().iter(world).count(), 0);
    assert_eq!(
        (game.rig.errors(), game.rig.physics().validate()),
        (vec![], Ok(()))
    );
}

#[test]
fn the_crates_and_the_ragdoll_come_to_rest_and_the_ragdoll_can_be_run_over() {
    let mut game = Game::new();
    game.rig.run_for(8.0);
    let [top, pelvis] = ["Crate 6", RagdollPart::Pelvis.name()].map(|name| game.rig.named(name));
    assert_near(game.rig.position(top), vec3(4.0, 2.25, 4.0), 0.01);
    let lying = game.rig.position(pelvis);
    assert!((0.0..0.3).contains(&lying.y), "{lying}");
    assert!(game.rig.is_asleep(top) && game.rig.is_asleep(pelvis));

    game.run_to(lying.x, 0.0, 8.0);
    game.run_to(lying.x, 0.0, lying.z - 2.0);
    assert!(!game.rig.is_asleep(pelvis));
    assert_eq!(game.rig.errors(), []);
}

#[test]
fn a_fall_off_the_island_ends_at_the_start() {
    let mut game = Game::new();
    game.rig.get_mut::<CharacterInput>(game.player).walk = Vec3::Z * RUNNING_SPEED;
    game.until(4.0, |game| game.soles().y < -10.0, |_| {});
    game.rig.get_mut::<CharacterInput>(game.player).walk = Vec3::ZERO;
    game.until(2.0, |game| game.ground() == Some("Garden"), |_| {});
    assert_near(game.soles(), START.with_y(0.0), 1e-3);
}

#[test]
fn the_player_crouches_through_the_tunnel_tips_the_seesaw_and_rides_into_the_bumper() {
    let mut game = Game::new();
    game.run_to(-2.0, 0.0, 10.5);
    game.rig.insert(
        game.player,
        (CROUCHING, CharacterInput::walking(Vec3::NEG_X * 2.0)),
    );
    game.rig.run_for(1.0);
    game.rig.insert(game.player, game::STANDING);
    game.until(
        2.0,
        |game| game.rig.get::<CharacterState>(game.player).height() > 1.5,
        |_| {},
    );
    assert_close(game.soles().x, -6.4, 0.1);

    let seesaw = game.rig.named("Seesaw");
    game.rig.insert(
        game.player,
        (Position(vec3(3.0, 2.0, 9.2)), CharacterInput::default()),
    );
    game.rig.run_for(2.0);
    assert!((game.rig.rotation(seesaw) * Vec3::X).y > 0.15);
    game.rig
        .insert(game.player, CharacterInput::walking(Vec3::X * 2.0));
    game.rig.run_for(2.0);
    game.rig.insert(game.player, CharacterInput::default());
    game.rig.run_for(1.0);
    assert!((game.rig.rotation(seesaw) * Vec3::X).y < -0.15);

    game.rig.insert(game.player, Position(vec3(6.0, 1.2, 11.5)));
    game.until(2.0, |game| game.soles().y > 0.8, |_| {});
    assert!(game.rig.velocity(game.player).x < -4.0);
}
