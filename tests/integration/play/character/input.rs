use super::*;

fn walker() -> (Rig, Entity) {
    let mut rig = Rig::new();
    rig.floor();
    let person = rig.person(Vec3::ZERO);
    rig.insert(person, Name::new("hero"));
    rig.walk(person, Vec3::X);
    (rig, person)
}

#[track_caller]
fn assert_one_error(rig: &mut Rig, about: &str) {
    let errors: Vec<_> = rig.errors().iter().map(ToString::to_string).collect();
    assert!(
        matches!(&errors[..], [it] if it.contains("hero") && it.contains(about)),
        "{errors:?}"
    );
}

#[test]
fn a_bad_controller_is_reported_and_stands_still_until_it_is_corrected() {
    let good = CharacterController::default();
    let cases = [
        (CharacterController::new(f32::NAN, 1.8), "radius"),
        (CharacterController::new(0.3, 0.5), "height"),
        (good.with_max_slope(45.0), "slope"),
        (good.with_step_height(-1.0), "step height"),
        (good.with_snap_distance(f32::INFINITY), "snap distance"),
        (good.with_push_force(-1.0), "push force"),
    ];
    for (bad, about) in cases {
        let (mut rig, person) = walker();
        rig.run_for(1.0);
        rig.insert(person, bad);
        rig.assert_still(person);
        assert_one_error(&mut rig, about);
        rig.insert(person, good);
        rig.run_for(1.0);
        assert_near(rig.soles(person), Vec3::X * 2.0, MM);
    }
}

#[test]
fn bad_input_is_reported_once_and_counts_as_none() {
    let (mut rig, person) = walker();
    rig.walk(person, Vec3::NAN);
    rig.assert_still(person);
    assert_one_error(&mut rig, "walking velocity");
    rig.walk(person, Vec3::ZERO);
    rig.step(1);
    rig.jump(person, f32::INFINITY);
    rig.assert_still(person);
    assert_one_error(&mut rig, "jumping speed");
    rig.get_mut::<CharacterState>(person).velocity = Vec3::NAN;
    rig.assert_still(person);
    assert_one_error(&mut rig, "own velocity");
}

#[test]
fn a_pause_holds_it_and_keeps_a_jump_for_later() {
    let (mut rig, person) = walker();
    rig.control().pause();
    rig.jump(person, G);
    rig.assert_still(person);
    rig.control().resume();
    rig.run_for(1.0);
    assert_near(rig.soles(person), vec3(1.0, 0.5 * G, 0.0), MM);
}

#[test]
fn without_its_controller_it_stops_and_despawned_it_leaves_nothing() {
    let (mut rig, person) = walker();
    rig.step(10);
    rig.entity(person).remove::<CharacterController>();
    rig.assert_still(person);
    assert!(!rig.entity(person).contains::<Collider>());
    rig.insert(person, CharacterController::default());
    rig.entity(person).despawn();
    rig.step(1);
    assert_eq!(rig.errors(), []);
    assert_eq!(rig.physics().validate(), Ok(()));
}

#[test]
fn writing_its_position_or_translation_teleports_it() {
    let writes: [fn(&mut Rig, Entity, Vec3); 2] = [
        |rig, person, place| rig.insert(person, Position(place)),
        |rig, person, place| rig.get_mut::<Transform>(person).translation = place,
    ];
    for write in writes {
        let (mut rig, person) = walker();
        rig.slab(BOXES[0], Vec3::X * 5.0, Vec3::NEG_X);
        write(&mut rig, person, vec3(10.0, STANDING, 0.0));
        for _ in 0..60 {
            rig.step_grounded(person, 1);
            assert_near(rig.velocity(person), Vec3::X, 1e-3);
        }
        assert_near(rig.soles(person), Vec3::X * 11.0, MM);
        assert_eq!(
            rig.get::<Transform>(person).translation,
            rig.position(person)
        );
    }
}

#[test]
fn turning_its_transform_turns_it_as_it_walks_and_no_further() {
    let (mut rig, person) = walker();
    for _ in 0..60 {
        rig.get_mut::<Transform>(person).rotate_y(0.02);
        rig.step_grounded(person, 1);
    }
    rig.step_grounded(person, 60);
    assert_near(rig.soles(person), Vec3::X * 2.0, MM);
    assert_near(
        rig.rotation(person) * Vec3::X,
        Quat::from_rotation_y(1.2) * Vec3::X,
        1e-4,
    );
}

#[test]
fn a_rewound_walk_is_replayed_bit_for_bit() {
    let mut rig = Rig::with_history();
    rig.floor();
    rig.cube(1.0, 0.5, 0.2);
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X * 2.0);
    rig.step(50);
    let (step, hash) = (rig.physics().steps(), rig.physics().hash());
    rig.step(20);
    rig.control().scrub_to(step);
    rig.step(1);
    assert_eq!((rig.physics().steps(), rig.physics().hash()), (step, hash));
}
