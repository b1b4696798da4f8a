//! The snapshot and the saved scene of a skinned ragdoll.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::SavedScene;

use super::programs::{puppet, puppet_in_motion};
use crate::released::stored_names::assert_none_lost;
use crate::released::{named, restore, sample, save};
use crate::support::*;

const BONES: [&str; 4] = ["Hips", "Chest", "Head", "Leg"];

fn settings(rig: &mut Rig) -> SkinnedRagdoll {
    let puppet = named(rig, "puppet");
    rig.get::<SkinnedRagdoll>(puppet).clone()
}

fn bodies(rig: &mut Rig) -> [Entity; 4] {
    let puppet = named(rig, "puppet");
    let spawned = rig.get::<SpawnedSkinnedRagdoll>(puppet);
    assert_eq!(spawned.parts().len(), BONES.len());
    BONES.map(|bone| spawned.part(bone).unwrap().body)
}

#[test]
fn a_snapshot_has_its_settings_and_its_parts_and_keeps_them_when_stored_again() {
    let bytes = sample(2, "puppet.snapshot");
    let again = save(&mut restore(&bytes, Rig::new()));
    for bytes in [&bytes, &again] {
        let mut rig = restore(bytes, Rig::new());
        assert_eq!(settings(&mut rig), settings(&mut puppet_in_motion()));
        let (puppet, bodies) = (named(&mut rig, "puppet"), bodies(&mut rig));
        for (body, name) in bodies.into_iter().zip(BONES) {
            let bone = rig.get::<RagdollBone>(body);
            assert_eq!((bone.character, &*bone.name), (puppet, name));
            assert!(rig.physics().has_body(body));
        }
        let masses = bodies.map(|it| rig.get::<Mass>(it).0);
        assert_close(masses[2], 4.0, 1e-5);
        assert_close(masses.iter().sum(), 30.0, 1e-4);
    }
    assert_none_lost(bytes, again);
}

#[test]
fn a_snapshot_plays_on_with_its_bodies_in_a_game_that_has_the_model() {
    let mut rig = restore(&sample(2, "puppet.snapshot"), puppet("puppet.physics.ron"));
    let before = bodies(&mut rig);
    rig.step(24);
    assert_eq!(bodies(&mut rig), before);
    assert_eq!(rig.physics().validate(), Ok(()));
    assert_eq!(rig.errors(), []);
    // Half a second at the start, 6 steps before the snapshot, and 24 after it.
    let text = SavedScene::capture(rig.world_mut()).unwrap().text;
    let (_, time) = text.split_once(r#"animation: "Nod", time: "#).unwrap();
    assert_close(time.split(',').next().unwrap().parse().unwrap(), 1.0, 1e-4);
}

#[test]
fn a_saved_scene_has_its_settings_and_its_posture() {
    let [mut rig, mut expected] = ["saved-puppet.physics.ron", "puppet.physics.ron"].map(puppet);
    assert_eq!(settings(&mut rig), settings(&mut expected));
    for (own, other) in bodies(&mut rig).into_iter().zip(bodies(&mut expected)) {
        assert_near(rig.position(own), expected.position(other), 1e-4);
        assert_near(rig.velocity(own), expected.velocity(other), 1e-4);
        assert_near(rig.spin(own), expected.spin(other), 1e-4);
        assert_close(
            rig.rotation(own).dot(expected.rotation(other)).abs(),
            1.0,
            1e-6,
        );
    }
    let again = SavedScene::capture(rig.world_mut()).unwrap();
    assert_eq!(again.left_out, [""; 0]);
    rig.step(20);
    assert_eq!(rig.errors(), []);
}
