//! Saving and restoring, and results that depend on nothing but the state and the input.

mod at_random;
mod bytes;
mod entities;
pub mod fairground;
mod order;
mod replays;
mod saved_games;

use std::hash::{BuildHasher, Hash};

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy_impetus::Restored;
use bevy_impetus::prelude::*;

use crate::support::*;

impl Rig {
    fn save(&mut self) -> PhysicsSnapshot {
        PhysicsSnapshot::save(self.world_mut()).unwrap()
    }

    fn restore(&mut self, snapshot: &PhysicsSnapshot) -> Restored {
        let restored = snapshot.restore(self.world_mut()).unwrap();
        assert_eq!(self.physics().validate(), Ok(()));
        assert_eq!(self.physics().hash(), snapshot.hash());
        assert_eq!(self.physics().steps(), snapshot.steps());
        restored
    }

    fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    /// Takes these steps, and notes all that a game could see of each.
    fn trace(&mut self, steps: usize) -> Vec<Sight> {
        self.take_events();
        let step = |_| {
            self.step(1);
            self.sight()
        };
        (0..steps).map(step).collect()
    }

    fn sight(&mut self) -> Sight {
        Sight {
            step: self.physics().steps(),
            state: self.physics().hash(),
            components: hash_components(self.world_mut()),
            depths: [-10.0, -1.0, 0.0, 0.4, 1.0, 10.0].map(|x| {
                let hit = self.ray(vec3(x, 30.0, 0.3), Dir3::NEG_Y);
                hit.map(|hit| hit.distance)
            }),
            events: self.take_events(),
        }
    }

    /// In words that are the same in every app.
    fn take_events(&mut self) -> Vec<String> {
        let starts = self.messages::<CollisionStart>();
        let (ends, breaks) = (
            self.messages::<CollisionEnd>(),
            self.messages::<JointBroken>(),
        );
        let id = |entity| self.world().get::<PhysicsId>(entity).map(|id| id.0);
        let starts = starts.iter().map(|it| {
            let who = [it.entity, it.collider1, it.collider2].map(id);
            let how = (it.point, it.normal, it.approach_speed);
            format!("start {} {who:?} {how:?}", it.step)
        });
        let ends = ends.iter().map(|it| {
            let who = [it.entity, it.collider1, it.collider2].map(id);
            format!("end {} {who:?}", it.step)
        });
        let breaks = breaks.iter().map(|it| {
            let who = [it.entity, it.body1, it.body2].map(id);
            format!("break {} {who:?} {}", it.step, it.force)
        });
        starts.chain(ends).chain(breaks).collect()
    }
}

#[derive(Debug, PartialEq)]
struct Sight {
    step: u64,
    state: u64,
    components: u64,
    /// Of some rays, since queries have trees of their own.
    depths: [Option<f32>; 6],
    events: Vec<String>,
}

/// A sum, so that the order of the entities does not count.
fn hash_components(world: &mut World) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        FixedHasher.hash_one(value)
    }
    let mut bodies = world.query::<(
        (&Transform, &Position, &Rotation),
        (&LinearVelocity, &AngularVelocity, Has<Sleeping>),
        Option<&ComputedMass>,
    )>();
    let bodies = bodies.iter(world).map(|(pose, motion, mass)| {
        let ((transform, position, rotation), (linear, angular, asleep)) = (pose, motion);
        let vectors = [transform.translation, **position, **linear, **angular];
        let turns = [transform.rotation, **rotation];
        hash((
            vectors.map(|it| it.to_array().map(f32::to_bits)),
            turns.map(|it| it.to_array().map(f32::to_bits)),
            (asleep, mass.map(|mass| mass.value().to_bits())),
        ))
    });
    bodies.fold(0, u64::wrapping_add)
}

#[track_caller]
fn assert_same(actual: &[Sight], expected: &[Sight]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert_eq!(actual, expected);
    }
}

fn through_bytes(snapshot: &PhysicsSnapshot) -> PhysicsSnapshot {
    let read = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    assert!(read.is_exact());
    read
}

fn holder(world: &mut World, id: u64) -> Option<Entity> {
    let mut ids = world.query_filtered::<(Entity, &PhysicsId), Allow<Disabled>>();
    ids.iter(world)
        .find_map(|(entity, own)| (own.0 == id).then_some(entity))
}
