//! What each release promised: its files open whole, and the programs of its manual still work.

mod inventory;
mod stored_names;
mod v1;
mod v2;

use bevy::prelude::*;
use bevy_impetus::PhysicsSnapshot;

use crate::support::{Rig, assert_near};

fn sample(format: u32, name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/data/version-{format}/{name}")).unwrap()
}

fn named(rig: &mut Rig, name: &str) -> Entity {
    let mut names = rig.world_mut().query::<(Entity, &Name)>();
    let found = names.iter(rig.world()).find(|it| it.1.as_str() == name);
    found.expect(name).0
}

fn save(rig: &mut Rig) -> Vec<u8> {
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    snapshot.to_bytes().unwrap()
}

#[track_caller]
fn restore(snapshot: &[u8], mut game: Rig) -> Rig {
    let snapshot = PhysicsSnapshot::from_bytes(snapshot).unwrap();
    let restored = snapshot.restore(game.world_mut()).unwrap();
    assert_eq!(restored.unknown_components, [""; 0]);
    assert_eq!(game.physics().validate(), Ok(()));
    game
}

/// Returns the body of that name in each.
#[track_caller]
fn assert_moves_alike(rig: &mut Rig, expected: &mut Rig, name: &str) -> [Entity; 2] {
    let (own, other) = (named(rig, name), named(expected, name));
    assert_near(rig.position(own), expected.position(other), 1e-3);
    assert_near(rig.velocity(own), expected.velocity(other), 1e-3);
    assert_near(rig.spin(own), expected.spin(other), 1e-3);
    [own, other]
}
