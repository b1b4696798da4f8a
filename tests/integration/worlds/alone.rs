//! Each world gives the bits that it would give alone, whatever a game does in it and in the others.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{Dice, Rig, at};

/// A game that makes random changes to one world.
struct Game {
    id: WorldId,
    dice: Dice,
    bodies: Vec<Entity>,
    ids: u64,
    saved: Option<(PhysicsSnapshot, Vec<Entity>)>,
}

impl Game {
    fn new(rig: &mut Rig, id: WorldId, seed: u64) -> Self {
        let mut game = Self {
            id,
            dice: Dice(seed),
            bodies: Vec::new(),
            ids: 0,
            saved: None,
        };
        rig.own::<Gravity>(id).y = -3.0 - seed as f32 % 10.0;
        rig.own::<PhysicsSettings>(id).substeps = 2 + seed as u32 % 4;
        with_world(rig.world_mut(), id, |world| {
            world.init_resource::<PhysicsHistory>()
        });
        game.spawn(rig, (Collider::cuboid(50.0, 1.0, 50.0), at(0.0, -0.5, 0.0)));
        (0..25).for_each(|_| game.add_body(rig));
        game
    }

    fn spawn(&mut self, rig: &mut Rig, bundle: impl Bundle) -> Entity {
        let entity = rig.spawn(bundle);
        if let Some(world) = self.id.entity() {
            rig.insert(entity, ChildOf(world));
        }
        entity
    }

    fn add_body(&mut self, rig: &mut Rig) {
        let kinds = [RigidBody::Kinematic, RigidBody::Static];
        let kind = kinds.get(self.dice.below(12)).copied().unwrap_or_default();
        let place = Transform::from_translation(self.dice.vector(3.0) + Vec3::Y * 4.0);
        // Every world uses the same ids.
        self.ids += 1;
        let body = self.spawn(
            rig,
            (
                kind,
                Collider::cuboid(0.8, 0.6, 1.0),
                place,
                PhysicsId(self.ids),
            ),
        );
        self.bodies.push(body);
    }

    fn play(&mut self, rig: &mut Rig) {
        let [body, other] = [(); 2].map(|()| self.bodies[self.dice.below(self.bodies.len())]);
        let (vector, id) = (self.dice.vector(1.0), self.id);
        let is_dynamic = rig.get::<RigidBody>(body).is_dynamic();
        match self.dice.below(22) {
            0 | 1 => self.add_body(rig),
            2 => {
                self.bodies.retain(|&it| it != body);
                rig.entity(body).despawn();
            }
            3 | 4 => rig.get_mut::<Transform>(body).translation += vector * 0.1,
            5 => rig.insert(body, Position(vector + Vec3::Y * 3.0)),
            6 | 7 => rig.get_mut::<LinearVelocity>(body).0 = vector,
            8 | 9 if is_dynamic => rig.push(body, |it| it.apply_force(vector * 20.0)),
            10 => rig.insert(body, Mass(2.0 + vector.x)),
            // The joint has no parent, and finds its world by its bodies.
            11 if body != other => _ = rig.spawn(DistanceJoint::new(body, other)),
            12 => _ = self.spawn(rig, ForceField::new(move |_| vector)),
            13 => rig.own::<PhysicsControl>(id).pause(),
            14 | 15 => rig.own::<PhysicsControl>(id).resume(),
            16 => rig
                .own::<PhysicsControl>(id)
                .set_speed(if vector.x > 0.5 { 0.5 } else { 1.0 }),
            17 => {
                let snapshot = with_world(rig.world_mut(), id, PhysicsSnapshot::save).unwrap();
                self.saved = Some((snapshot.unwrap(), self.bodies.clone()));
            }
            18 => {
                if let Some((snapshot, bodies)) = self.saved.take() {
                    let restored = with_world(rig.world_mut(), id, |it| snapshot.restore(it))
                        .unwrap()
                        .unwrap();
                    self.bodies = bodies.into_iter().map(|it| restored.entity(it)).collect();
                }
            }
            19 => {
                let steps = rig.own::<PhysicsWorld>(id).steps();
                rig.own::<PhysicsControl>(id)
                    .scrub_to(steps.saturating_sub(5));
            }
            20 => rig.own::<PhysicsControl>(id).continue_from_here(),
            _ => {}
        }
    }

    /// Its hash and where its bodies are drawn.
    fn outcome(&self, rig: &mut Rig) -> (u64, Vec<Transform>) {
        (
            rig.hash_of(self.id),
            self.bodies
                .iter()
                .map(|&it| *rig.get::<Transform>(it))
                .collect(),
        )
    }
}

#[test]
fn each_world_gives_the_bits_that_it_gives_alone() {
    for (round, hertz) in [60.0, 144.0, 25.0, 60.0].into_iter().enumerate() {
        let seeds = [0, 1, 2, 3].map(|it| 4 * round as u64 + it);
        let mut shared = Rig::new();
        shared.render_at(hertz);
        let mut games = seeds.map(|seed| {
            let drawn_at = at(seed as f32, 3.0, 0.0).with_scale(Vec3::splat(2.0));
            let id = (seed % 4 > 0).then(|| shared.spawn((SeparateWorld, drawn_at)).into());
            Game::new(&mut shared, id.unwrap_or_default(), seed)
        });
        let mut lone = seeds.map(|seed| {
            let mut rig = Rig::new();
            rig.render_at(hertz);
            (Game::new(&mut rig, WorldId::Main, seed), rig)
        });
        for frame in 0..150 {
            games.iter_mut().for_each(|game| game.play(&mut shared));
            shared.step(1);
            for ((game, (twin, rig)), seed) in games.iter().zip(&mut lone).zip(seeds) {
                twin.play(rig);
                rig.step(1);
                assert_eq!(
                    game.outcome(&mut shared),
                    twin.outcome(rig),
                    "seed {seed}, frame {frame}"
                );
            }
        }
        assert_eq!(shared.errors(), []);
    }
}

#[test]
fn worlds_of_any_sizes_give_the_same_bits_on_any_threads() {
    let hashes = [Some(1), None].map(|threads| {
        let mut rig = Rig::new();
        rig.settings().threads = threads;
        let worlds = [700, 0, 150, 150, 150, 3].map(|count| {
            let world = rig.add_world();
            for index in 0..count {
                let [x, z, y] = [index % 10, index / 10 % 10, index / 100].map(|it| it as f32);
                rig.cube_in(world, x + 0.1 * y, 0.5 + 1.05 * y, z);
            }
            world
        });
        rig.step(15);
        worlds.map(|it| rig.hash_of(it))
    });
    assert_eq!(hashes[0], hashes[1]);
    assert_eq!(hashes[0][2], hashes[0][4]);
}
