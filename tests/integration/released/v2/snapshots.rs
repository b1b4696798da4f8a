//! The snapshots of the workshop, and of a level that is loading.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{ColliderLoading, FluidClock};

use super::programs::{MOON, ORIGIN, Team, game, loading, wall, workshop};
use crate::released::inventory::{assert_same, components, definitions};
use crate::released::stored_names::assert_none_lost;
use crate::released::{assert_moves_alike, named, restore, sample, save};
use crate::support::*;

fn restored() -> Rig {
    restore(&sample(2, "workshop.snapshot"), game())
}

/// A release may split a mesh into other pieces.
fn without_tubs_shape(mut lines: Vec<String>) -> Vec<String> {
    lines.retain(|line| !line.starts_with("tub collider"));
    lines
}

#[test]
fn it_has_every_component_and_definition_and_keeps_them_when_stored_again() {
    let lists = |mut rig: Rig| {
        [components, definitions].map(|list| without_tubs_shape(list(rig.world_mut())))
    };
    let expected = lists(workshop());
    assert!(expected[0].len() > 250 && expected[1].len() > 80);
    let bytes = sample(2, "workshop.snapshot");
    let stored = PhysicsSnapshot::from_bytes(&bytes).unwrap();
    assert_eq!(stored.steps(), 10);
    for bytes in [bytes, stored.to_bytes().unwrap(), save(&mut restored())] {
        for (actual, expected) in lists(restore(&bytes, game())).iter().zip(&expected) {
            assert_same(actual, expected);
        }
    }
}

#[test]
fn every_field_of_each_is_still_stored() {
    for (name, game) in [
        ("showroom.snapshot", crate::released::v1::programs::game()),
        ("workshop.snapshot", game()),
        ("loading.snapshot", Rig::new()),
    ] {
        let bytes = sample(2, name);
        let again = save(&mut restore(&bytes, game));
        assert_none_lost(bytes, again);
    }
}

#[test]
fn its_bodies_go_on_as_they_moved_and_take_the_changes_that_waited() {
    let (mut rig, mut expected) = (restored(), workshop());
    let free = [
        "guest", "probe", "spare", "deck", "bat", "ghost", "blown", "boosted", "nudged", "thrown",
    ];
    for steps in [0, 1, 4] {
        rig.step(steps);
        expected.step(steps);
        for name in free {
            println!("{name}, after {steps} more steps");
            assert_moves_alike(&mut rig, &mut expected, name);
        }
    }
    for (name, velocity) in [
        ("blown", Vec3::X),
        ("boosted", vec3(0.1, 0.2, 0.3)),
        ("nudged", Vec3::Y * 0.2),
        ("thrown", Vec3::Z * 3.0),
    ] {
        let body = named(&mut rig, name);
        assert_near(rig.velocity(body), velocity, 1e-5);
    }
    let counts = |rig: &Rig| (rig.diagnostics().bodies, rig.diagnostics().joints);
    assert_eq!(counts(&rig), counts(&expected));
    rig.step(40);
    assert_eq!(rig.physics().validate(), Ok(()));
    assert_eq!(rig.errors(), []);
}

#[test]
fn its_origin_and_its_far_places_keep_their_digits() {
    let mut rig = restored();
    assert_eq!(rig.origin().position(), ORIGIN);
    let [beacon, lander] = ["beacon", "lander"].map(|name| named(&mut rig, name));
    let place = ORIGIN + DVec3::new(6_371_000.125, 0.25, -3_000_000.5);
    assert_eq!(rig.exact_position(beacon), place);
    for travelled in [0.125, 0.1375] {
        let place = MOON + DVec3::X * travelled;
        assert!(rig.exact_position(lander).distance(place) < 1e-5);
        assert!(rig.get::<ExactPosition>(lander).distance(place) < 1e-5);
        rig.step(1);
    }
    assert_eq!(rig.exact_position(beacon), place);
}

#[test]
fn it_tells_scenery_that_was_destroyed_from_scenery_that_is_new() {
    let mut rig = game();
    let [standing, ruin, new] = [0.0, 10.0, 20.0].map(|x| wall(&mut rig, x));
    let stored = PhysicsSnapshot::from_bytes(&sample(2, "workshop.snapshot")).unwrap();
    let restored = stored.restore(rig.world_mut()).unwrap();
    assert_eq!((restored.despawned, restored.kept), (vec![ruin], vec![new]));
    assert!(rig.physics().has_body(standing));
}

#[test]
fn its_hooks_find_their_data() {
    let mut rig = restored();
    let [gate, guest] = ["gate", "guest"].map(|name| named(&mut rig, name));
    let data = rig.get::<ContactData>(gate);
    assert_eq!(data.get(), Some(&Team(1)));
    assert_eq!(Vec::from_iter(data.entities()), [guest]);
    rig.step(20);
    assert_near(rig.position(guest), vec3(100.0, 5.15, 0.0), 1e-4);
}

#[test]
fn its_custom_joint_gets_the_games_constraint() {
    let mut rig = restored();
    let craft = named(&mut rig, "craft");
    rig.step(20);
    assert_close(rig.position(craft).y, 2.0, 0.01);
}

#[test]
fn its_moving_mesh_need_not_be_decomposed_again() {
    let mut rig = restored();
    let tub = named(&mut rig, "tub");
    assert!(!rig.get::<Collider>(tub).awaits_decomposition());
}

#[test]
fn its_car_has_its_gear_and_knows_its_ground() {
    let mut rig = restored();
    let [car, road] = ["car", "road"].map(|name| named(&mut rig, name));
    let state = rig.get::<VehicleState>(car);
    assert_eq!((state.gear, state.wheels.len()), (2, 3));
    for wheel in &state.wheels {
        let ground = wheel.ground.unwrap();
        assert_eq!((ground.entity, ground.body), (road, road));
        assert_eq!(ground.sub_shape.cell, Some(UVec2::ZERO));
        assert!(wheel.spin > 10.0 && wheel.load > 1000.0);
    }
}

#[test]
fn its_wheels_go_on_spinning_in_the_air() {
    let mut rig = restored();
    let jumper = named(&mut rig, "jumper");
    let spin = |rig: &Rig| rig.get::<VehicleState>(jumper).wheels[0].spin;
    let before = spin(&rig);
    assert!(before > 5.0);
    rig.step(1);
    assert_close(spin(&rig), before, 0.2 * before);
}

#[test]
fn its_parked_cart_sleeps_until_its_ground_goes() {
    let mut rig = restored();
    let [parked, bay] = ["parked", "bay"].map(|name| named(&mut rig, name));
    let place = rig.position(parked);
    rig.step(2);
    assert!(rig.is_asleep(parked) && rig.position(parked) == place);
    rig.entity(bay).despawn();
    rig.step(10);
    assert_close(rig.velocity(parked).y, -8.0 * 0.25, 1e-3);
}

#[test]
fn its_water_keeps_its_time_and_what_floats_in_it() {
    let mut rig = restored();
    let [pond, buoy] = ["pond", "buoy"].map(|name| named(&mut rig, name));
    for seconds in [100.25, 100.275] {
        let clock = rig.get::<FluidClock>(pond).seconds(rig.physics());
        assert_close(clock as f32, seconds, 1e-4);
        let immersion = rig.get::<Immersion>(buoy);
        assert_eq!(immersion.fluid, Some(pond));
        assert_close(immersion.displaced_mass, immersion.volume * 1025.0, 1e-2);
        assert!(immersion.fraction > 0.0 && immersion.buoyancy.y > 0.0);
        rig.step(1);
    }
}

#[test]
fn its_casters_have_their_hits() {
    let mut rig = restored();
    let [sonar, gauge, drill, road, roof, mine] =
        ["sonar", "gauge", "drill", "road", "roof", "mine"].map(|name| named(&mut rig, name));
    for steps in [0, 1] {
        rig.step(steps);
        let hit = rig.get::<RayHits>(sonar).0[0];
        assert_eq!((hit.entity, hit.sub_shape.cell), (road, Some(UVec2::Y)));
        assert_close(hit.distance, 3.0, 1e-3);
        let hit = rig.get::<RayHits>(gauge).0[0];
        let (triangle, material) = (hit.sub_shape.triangle, hit.sub_shape.material);
        assert_eq!((hit.body, triangle, material), (roof, Some(0), Some(1)));
        let hit = rig.get::<ShapeHits>(drill).0[0];
        assert_eq!((hit.entity, hit.sub_shape.voxel), (mine, Some(IVec3::ONE)));
        assert_close(hit.distance, 2.35, 1e-3);
    }
}

#[test]
fn its_character_knows_what_it_stands_on_and_walks_into() {
    let mut rig = restored();
    let [sailor, deck, post] = ["sailor", "deck", "post"].map(|name| named(&mut rig, name));
    let state = rig.get::<CharacterState>(sailor);
    let ground = state.ground.unwrap();
    assert_eq!(ground.body, deck);
    assert_near((ground.exact_point - ORIGIN).as_vec3(), ground.point, 1e-4);
    let hits = Vec::from_iter(state.hits().map(|it| (it.entity, it.body)));
    assert_eq!(hits, [(post, deck)]);
    rig.step(2);
    assert_eq!(rig.messages::<CollisionStart>().len(), 0);
    assert_eq!(rig.messages::<CollisionEnd>().len(), 0);
}

#[test]
fn a_body_goes_on_waiting_for_its_level() {
    let mut rig = restore(&sample(2, "loading.snapshot"), Rig::new());
    for list in [components, definitions] {
        assert_same(&list(rig.world_mut()), &list(loading().world_mut()));
    }
    let [level, ball] = ["level", "ball"].map(|name| named(&mut rig, name));
    rig.step(3);
    assert_eq!(rig.position(ball), Vec3::Y * 5.0);
    rig.entity(level).remove::<ColliderLoading>();
    rig.step(6);
    assert_close(rig.velocity(ball).y, -G * 0.1, 1e-4);
    assert_eq!(rig.errors(), []);
}
