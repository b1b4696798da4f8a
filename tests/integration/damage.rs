//! Damaged scene files, hulls and meshes are refused or work. `PROPTEST_CASES` makes a run longer.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::scene_format::load;
use crate::scene_saving::VERSION_1;
use crate::support::*;

const PATCHES: &[&str] = &[
    "",
    "(",
    ")",
    "[",
    "]",
    "\"",
    ",",
    "-",
    "/*",
    "//",
    "\r",
    "\0",
    "é",
    "\u{1b}[1m",
    "Some(",
    "None",
    "r#\"",
    "\\",
    "'",
    "#!",
];
const NUMBERS: &[f32] = &[
    0.0,
    -1.0,
    1.0,
    180.0,
    1e-45,
    1e-20,
    1e-6,
    1e6,
    -1e6,
    1e9,
    1e20,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

/// A fault must be at a place in the text, and what is read must be taken in without complaint.
fn read_or_refuse(text: &str) {
    match text.parse::<PhysicsScene>() {
        Err(error) => {
            let text = text.replace("\r\n", "\n");
            let line = text.split(['\n', '\r']).nth(error.line - 1).unwrap();
            assert!(
                (1..=line.chars().count() + 2).contains(&error.column),
                "{error}"
            );
            assert!(!error.cause.contains(char::is_control), "{error:?}");
        }
        Ok(scene) if scene.body_count() < 100 => {
            let mut rig = Rig::new();
            let root = rig.spawn(());
            scene.apply_settings(rig.world_mut());
            scene.spawn(rig.world_mut(), root);
            sync_physics(rig.world_mut());
            let errors = rig.world().resource::<Messages<PhysicsError>>();
            for error in errors.iter_current_update_messages() {
                assert!(error.problem.is_warning(), "{error}");
            }
        }
        Ok(_) => {}
    }
}

/// A shape that is accepted has a mass, and can be hit and stepped.
fn build_or_refuse(collider: Collider) {
    if collider.error().is_some() {
        return;
    }
    let mut rig = Rig::new();
    let body = rig.spawn((RigidBody::Dynamic, collider, Mass(1.0)));
    let ball = rig.ball(0.5, Vec3::Y, Vec3::NEG_Y * 30.0);
    rig.step(2);
    let hit = rig.ray(vec3(0.1, 5.0, 0.2), Dir3::NEG_Y);
    assert!(hit.is_none_or(|hit| hit.distance.is_finite() && hit.normal.is_finite()));
    assert!(rig.position(body).is_finite() && rig.position(ball).is_finite());
    rig.physics().validate().unwrap();
}

/// Points of a small lattice, so that many repeat or lie in a line, some nudged and some spoilt.
fn points() -> impl Strategy<Value = Vec<Vec3>> {
    let nudges = select(&[0.0, 0.0, 0.0, 1e-7, -1e-6, 1e-5, -1e-4, 1e-3, 0.3][..]);
    let coordinate = (-2..3, nudges).prop_map(|(cell, nudge)| cell as f32 + nudge);
    let cloud = prop::collection::vec(prop::array::uniform3(coordinate), 0..40);
    let scales = prop::array::uniform3(select(&[1.0, 1.0, 1.0, 1e-6, 1e-3, 1e3, 1e6][..]));
    let spoilt = prop::option::weighted(0.3, (any::<Index>(), 0..3usize, select(NUMBERS)));
    (cloud, scales, 0..2, spoilt).prop_map(|(cloud, scale, turns, spoilt)| {
        let turn = Quat::from_scaled_axis(vec3(0.3, 0.5, 0.7) * turns as f32);
        let place = |point| turn * (Vec3::from(point) * Vec3::from(scale));
        let mut points: Vec<_> = cloud.into_iter().map(place).collect();
        if let Some((index, axis, value)) = spoilt.filter(|_| !points.is_empty()) {
            index.get_mut(&mut points)[axis] = value;
        }
        points
    })
}

#[test]
fn a_needle_that_is_struck_spoils_nothing() {
    let (mut rig, spawned) = load(include_str!("../data/needle.physics.ron"));
    rig.step(2);
    for body in spawned.bodies {
        // Neither of the two can leave at over twice the speed of the blow.
        assert!(rig.position(body).is_finite() && rig.velocity(body).length() < 61.0);
    }
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_scene_with_damaged_text(edits in prop::collection::vec((any::<Index>(), 0..12usize, select(PATCHES)), 1..4)) {
        let mut text = VERSION_1.to_owned();
        for (place, cut, patch) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + cut), patch);
        }
        read_or_refuse(&text);
    }

    #[test]
    fn a_scene_with_an_extreme_number(place: Index, value in select(NUMBERS)) {
        let mut pieces: Vec<_> = VERSION_1.split_inclusive([' ', '(', ')', '[', ']', ',']).map(String::from).collect();
        let mut numbers: Vec<_> = pieces.iter_mut().filter(|it| it[..it.len() - 1].parse::<f32>().is_ok()).collect();
        let number = place.get_mut(&mut numbers);
        number.replace_range(..number.len() - 1, &value.to_string());
        read_or_refuse(&pieces.concat());
    }

    #[test]
    fn a_degenerate_hull(points in points(), budget in 0..12usize) {
        build_or_refuse(Collider::simplified_convex_hull(points.clone(), budget));
        build_or_refuse(Collider::convex_hull(points));
    }

    #[test]
    fn a_degenerate_mesh(vertices in points(), triangles in prop::collection::vec(any::<[Index; 3]>(), 0..40), beyond in prop::bool::weighted(0.1)) {
        let count = vertices.len().max(1) + usize::from(beyond);
        let triangles = triangles.iter().map(|corners| corners.map(|it| it.index(count) as u32));
        build_or_refuse(Collider::trimesh(vertices, triangles.collect()));
    }

    #[test]
    fn a_degenerate_height_field(rows in points(), scale in prop::array::uniform3(prop_oneof![Just(4.0), select(NUMBERS)])) {
        let heights = rows.iter().map(|row| row.to_array().into());
        build_or_refuse(Collider::heightfield(heights.collect(), scale.into()));
    }
}
