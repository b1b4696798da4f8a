//! The scene that was saved from the workshop's. What that one means is pinned by the workshop's snapshot.

use bevy::math::dvec3;
use bevy::prelude::*;
use bevy_impetus::scene::{BodyColor, SavedScene};

use super::programs::scene;
use crate::released::inventory::{assert_same, components, definitions};
use crate::released::{named, sample};
use crate::scene_format::load;
use crate::support::*;

fn loaded(name: &str) -> Rig {
    load(str::from_utf8(&sample(2, name)).unwrap()).0
}

/// The components that the simulation's definitions do not reflect.
fn gameplay(world: &mut World) -> Vec<String> {
    let kinds = [" Vehicle", " Fluid ", " Constant"];
    let mut lines = components(world);
    lines.retain(|line| kinds.iter().any(|it| line.contains(it)));
    lines
}

#[test]
fn a_saved_scene_has_what_it_was_saved_from_and_keeps_it_when_saved_again() {
    let expected = [definitions, gameplay].map(|list| list(scene().world_mut()));
    assert_eq!(expected.each_ref().map(Vec::len), [59, 11]);
    let mut rig = loaded("saved-workshop.physics.ron");
    let again = SavedScene::capture(rig.world_mut()).unwrap();
    assert_eq!(again.left_out, [""; 0]);
    for mut rig in [rig, load(&again.text).0] {
        assert_same(&definitions(rig.world_mut()), &expected[0]);
        assert_same(&gameplay(rig.world_mut()), &expected[1]);
        let beacon = named(&mut rig, "beacon");
        let place = dvec3(6_371_000.125, 0.25, -3_000_000.5);
        assert_eq!(rig.exact_position(beacon), place);
        rig.step(20);
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn ragdolls_and_ropes_take_both_spellings_of_colour() {
    let text = String::from_utf8(sample(2, "spellings.physics.ron")).unwrap();
    let [own, expected] = [text.clone(), text.replace("colour", "color")].map(|text| {
        let mut rig = load(&text).0;
        let mut colours = rig.world_mut().query::<&BodyColor>();
        Vec::from_iter(colours.iter(rig.world()).cloned())
    });
    assert!(!own.is_empty());
    assert_eq!(own, expected);
}
