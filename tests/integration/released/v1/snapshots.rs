//! The snapshot of the showroom.

use bevy::prelude::*;
use bevy_impetus::DecodeError;
use bevy_impetus::prelude::*;
use impetus_core::simulation::{JointKind, SpringDef, SpringRate};

use super::programs::{Blueprint, blueprint, game, showroom};
use crate::released::inventory::{assert_same, components, definitions, state};
use crate::released::{assert_moves_alike, named, restore, sample};
use crate::support::*;

in_each_format! {
    its_character_gets_the_mass_of_its_size,
    it_has_every_component_and_definition_and_keeps_them_when_stored_again,
    its_bodies_go_on_as_they_moved_and_take_the_changes_that_waited,
    its_hinges_keep_their_whole_turns,
    its_sleepers_stay_put_until_their_support_goes,
    what_touched_in_it_goes_on_touching_and_gets_its_end,
    it_can_be_queried_before_the_first_step,
    its_character_ragdoll_rope_and_scene_know_their_entities,
}

fn restored(format: u32) -> Rig {
    restore(&sample(format, "showroom.snapshot"), game())
}

/// Release 0.1 gave a character no `Mass`. It gets one with its next step.
fn without_heros_mass(mut lines: Vec<String>) -> Vec<String> {
    let is_of_mass = |line: &str| {
        [
            " Mass ",
            " ComputedMass ",
            " ComputedAngularInertia ",
            " body ",
        ]
        .iter()
        .any(|it| line.contains(it))
    };
    lines.retain(|line| !(line.starts_with("hero") && is_of_mass(line)));
    lines
}

fn its_character_gets_the_mass_of_its_size(format: u32) {
    let mut rig = restored(format);
    rig.step(1);
    let hero = named(&mut rig, "hero");
    assert_close(
        rig.get::<ComputedMass>(hero).value(),
        80.0 * (0.25f32 / 0.3).powi(2) * 1.5 / 1.8,
        1e-3,
    );
}

fn it_has_every_component_and_definition_and_keeps_them_when_stored_again(format: u32) {
    let mut expected = showroom();
    let expected =
        [components, definitions].map(|list| without_heros_mass(list(expected.world_mut())));
    assert!(expected[0].len() > 250 && expected[1].len() > 80);
    let bytes = sample(format, "showroom.snapshot");
    let stored = PhysicsSnapshot::from_bytes(&bytes).unwrap();
    for bytes in [bytes, stored.to_bytes().unwrap()] {
        let mut rig = restore(&bytes, game());
        assert_same(
            &without_heros_mass(components(rig.world_mut())),
            &expected[0],
        );
        assert_same(
            &without_heros_mass(definitions(rig.world_mut())),
            &expected[1],
        );
        let rider = named(&mut rig, "rider");
        assert_eq!(rig.get::<Blueprint>(rider), &blueprint());
    }
    assert_eq!((stored.steps(), stored.is_exact()), (12, false));
}

#[test]
fn in_format_1_its_springs_keep_their_frequency_and_its_cones_have_no_friction() {
    let state = state(restored(1).world_mut());
    let kinds = Vec::from_iter(state.joint_ids().map(|id| state.joint(id).kind));
    let spring = SpringDef {
        target: 0.7,
        rate: SpringRate::Frequency {
            frequency: 4.0,
            damping_ratio: 0.6,
        },
    };
    let has_it = |kind| matches!(kind, &JointKind::Distance(it) if it.spring == Some(spring));
    assert!(kinds.iter().any(has_it));
    let cones = kinds.iter().filter_map(|kind| match *kind {
        JointKind::Spherical {
            swing_limit: Some(_),
            cone_friction,
            ..
        } => Some(cone_friction),
        _ => None,
    });
    // Seven in each ragdoll, and one in the scene's chain.
    assert_eq!(Vec::from_iter(cones), [0.0; 15]);
}

fn its_bodies_go_on_as_they_moved_and_take_the_changes_that_waited(format: u32) {
    let (mut rig, mut expected) = (restored(format), showroom());
    let free = [
        "diver", "kite", "leaving", "image", "ferry", "rider", "lift", "hero", "waiting", "pushed",
        "steered", "moved", "newcomer",
    ];
    for steps in [0, 1, 4] {
        rig.step(steps);
        expected.step(steps);
        for name in free {
            println!("{name}, after {steps} more steps");
            let [own, other] = assert_moves_alike(&mut rig, &mut expected, name);
            let [own, other] = [rig.get::<Transform>(own), expected.get(other)];
            assert!(own.to_matrix().abs_diff_eq(other.to_matrix(), 1e-3));
        }
    }
    let pushed = named(&mut rig, "pushed");
    assert_near(rig.velocity(pushed), vec3(0.1, 0.2, 0.5), 1e-5);
    let counts = |rig: &Rig| (rig.diagnostics().bodies, rig.diagnostics().joints);
    assert_eq!(counts(&rig), counts(&expected));
    assert_eq!(rig.errors(), []);
}

fn its_hinges_keep_their_whole_turns(format: u32) {
    let mut rig = restored(format);
    let bearing = named(&mut rig, "bearing");
    for turned in [7.2, 7.8] {
        let reading = rig.physics().joint(bearing).unwrap();
        assert_close(reading.coordinate, turned, 0.02);
        rig.step(1);
    }
}

fn its_sleepers_stay_put_until_their_support_goes(format: u32) {
    let mut rig = restored(format);
    let crates = ["lower", "upper"].map(|name| named(&mut rig, name));
    let places = crates.map(|it| rig.position(it));
    for steps in [0, 3] {
        rig.step(steps);
        assert!(crates.iter().all(|&it| rig.is_asleep(it)));
        assert_eq!(crates.map(|it| rig.position(it)), places);
    }

    let mut rig = restored(format);
    let [shelf, upper] = ["shelf", "upper"].map(|name| named(&mut rig, name));
    rig.entity(shelf).despawn();
    rig.step(10);
    assert_close(rig.velocity(upper).y, -9.0 * 0.2, 1e-3);
}

fn what_touched_in_it_goes_on_touching_and_gets_its_end(format: u32) {
    let mut rig = restored(format);
    let [leaving, ground] = ["leaving", "ground"].map(|name| named(&mut rig, name));
    rig.step(2);
    assert_eq!(rig.messages::<CollisionStart>().len(), 0);
    assert_eq!(rig.messages::<CollisionEnd>().len(), 0);
    rig.insert(leaving, LinearVelocity(Vec3::Y * 10.0));
    rig.step(3);
    let ends = rig.messages::<CollisionEnd>();
    let ends = Vec::from_iter(ends.iter().map(|it| (it.entity, it.collider2)));
    assert_eq!(ends, [(leaving, ground)]);
}

fn it_can_be_queried_before_the_first_step(format: u32) {
    let mut rig = restored(format);
    let hit = rig.ray(vec3(30.0, 110.0, 0.0), Dir3::NEG_Y).unwrap();
    assert_eq!(hit.entity, named(&mut rig, "kite"));
    assert_close(hit.distance, 9.5, 0.01);
}

fn its_character_ragdoll_rope_and_scene_know_their_entities(format: u32) {
    let mut rig = restored(format);
    let [hero, ground, dummy, line, scene] =
        ["hero", "ground", "dummy", "line", "scene"].map(|name| named(&mut rig, name));
    let footing = rig.get::<CharacterState>(hero).ground.unwrap();
    assert_eq!((footing.entity, footing.body), (ground, ground));
    assert_near(footing.normal, Vec3::Y, 1e-6);

    let ragdoll = rig.get::<SpawnedRagdoll>(dummy);
    let masses = ragdoll.parts().map(|(_, it)| rig.get::<Mass>(it).0);
    assert_close(masses.sum(), 40.0, 1e-4);
    let neck = rig.get::<SphericalJoint>(ragdoll.joint(RagdollPart::Head).unwrap());
    assert_eq!(neck.body2, ragdoll[RagdollPart::Head]);
    assert_eq!(neck.swing_limit, Some(40_f32.to_radians()));

    let scene = rig.get::<SpawnedScene>(scene);
    let counts = [&scene.bodies, &scene.joints, &scene.ropes].map(Vec::len);
    assert_eq!((counts, scene.ropes[0]), ([29, 19, 2], line));

    // The winch has begun to wind in its 2 m, and goes on.
    let rope = rig.get::<SpawnedRope>(line);
    assert_eq!((rope.segments().len(), rope.radius()), (4, 0.03));
    assert!(rope.segments().all(|it| rig.physics().has_body(it)));
    let length = rope.length();
    assert_close(length, 1.98752, 1e-6);
    rig.step(5);
    assert!(rig.get::<SpawnedRope>(line).length() < length - 0.01);
}

#[test]
fn in_format_1_one_of_our_components_that_is_damaged_is_named() {
    let mut bytes = sample(1, "showroom.snapshot");
    let place = bytes
        .windows(14)
        .position(|it| it == b"has_bad_orders")
        .unwrap();
    bytes[place] = b'x';
    let (sealed, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(sealed).to_le_bytes();
    let error = PhysicsSnapshot::from_bytes(&bytes).unwrap_err();
    assert!(matches!(error, DecodeError::Invalid(why) if why.contains("CharacterState")));
}
