//! Crouching, scale, and characters of unlike sizes.

use super::*;

fn height(rig: &Rig, person: Entity) -> f32 {
    rig.get::<CharacterState>(person).height()
}

#[test]
fn it_crouches_with_its_feet_down_and_stands_up_only_where_there_is_room() {
    for make in BOXES {
        let mut rig = Rig::new();
        rig.spawn(tiled(40));
        rig.block(make, vec3(1.0, 1.3, -2.0), vec3(3.0, 1.5, 2.0));
        let person = rig.person(Vec3::ZERO);
        let walk_on = |rig: &mut Rig, steps| {
            for _ in 0..steps {
                rig.step_grounded(person, 1);
                assert_close(rig.position(person).y - 0.5 * height(rig, person), SKIN, MM);
            }
        };
        rig.insert(person, CharacterController::new(RADIUS, 1.1));
        rig.walk(person, Vec3::X * 2.0);
        walk_on(&mut rig, 60);
        rig.insert(person, CharacterController::default());
        walk_on(&mut rig, 20);
        assert_eq!(height(&rig, person), 1.1);
        walk_on(&mut rig, 40);
        assert_eq!(height(&rig, person), 1.8);
        assert_near(rig.soles(person), Vec3::X * 4.0, MM);
        assert_close(
            rig.ray(vec3(4.0, 3.0, 0.0), Dir3::NEG_Y).unwrap().point.y,
            1.8 + SKIN,
            MM,
        );
        assert_eq!(*rig.get::<Mass>(person), Mass(80.0));
    }
}

#[test]
fn it_widens_only_where_there_is_room() {
    let mut rig = Rig::new();
    rig.floor();
    for side in [-1.0, 1.0] {
        rig.block(
            BOXES[0],
            vec3(-2.0, 0.0, side - 0.6),
            vec3(2.0, 3.0, side + 0.6),
        );
    }
    let person = rig.person(Vec3::ZERO);
    rig.insert(person, CharacterController::new(0.6, 2.0));
    rig.walk(person, Vec3::X * 2.0);
    rig.step_grounded(person, 30);
    assert_eq!(height(&rig, person), 1.8);
    rig.run_for(1.5);
    assert_close(rig.position(person).y, 1.02, MM);
}

#[test]
fn it_has_the_size_that_its_own_scale_or_a_parents_gives_it() {
    for scale in [Vec3::splat(0.25), Vec3::splat(3.0), vec3(1.0, 0.6, 1.0)] {
        for is_own in [true, false] {
            let mut rig = Rig::new();
            rig.floor();
            let step = 0.28 * scale.y;
            rig.block(BOXES[0], vec3(2.0, 0.0, -5.0), vec3(9.0, step, 5.0));
            rig.slab(BOXES[0], Vec3::X * 6.0, Vec3::NEG_X);
            let [own, outer] = if is_own {
                [scale, Vec3::ONE]
            } else {
                [Vec3::ONE, scale]
            };
            let parent = rig.spawn(Transform::from_scale(outer));
            let place = at(0.0, own.y, 0.0).with_scale(own);
            let person = rig.spawn((
                CharacterController::default(),
                CharacterInput::walking(Vec3::X * 3.0),
                place,
                ChildOf(parent),
            ));
            rig.run_for(3.0);
            assert_close(
                rig.get::<Mass>(person).0,
                80.0 * scale.element_product(),
                1e-3,
            );
            let skin = SKIN * scale.x;
            let expected = vec3(6.0 - REACH * scale.x, step + 0.9 * scale.y + skin, 0.0);
            assert_near(rig.position(person), expected, 0.2 * skin);
        }
    }
}

#[test]
fn a_small_one_is_blocked_by_a_large_one() {
    for (radius, height) in [(0.1, 0.5), (0.2, 1.6), (0.05, 0.1)] {
        let mut rig = Rig::new();
        rig.floor();
        let giant = rig.person_with(CharacterController::new(1.0, 4.0), Vec3::X * 2.0);
        let small = rig.person_with(CharacterController::new(radius, height), Vec3::ZERO);
        let place = rig.position(giant);
        rig.walk(small, Vec3::X * 3.0);
        rig.run_for(3.0);
        assert_near(rig.position(giant), place, MM);
        assert!(rig.position(small).x < 2.0, "{}", rig.position(small));
    }
}

#[test]
fn a_change_of_its_scale_is_a_crouch_too() {
    for low in [Vec3::splat(0.5), vec3(1.0, 0.5, 1.0)] {
        let mut rig = Rig::new();
        rig.floor();
        rig.block(BOXES[0], vec3(1.0, 1.1, -2.0), vec3(3.0, 1.5, 2.0));
        let person = rig.person(Vec3::ZERO);
        rig.walk(person, Vec3::X * 2.0);
        for scale in [low, Vec3::ONE] {
            rig.get_mut::<Transform>(person).scale = scale;
            rig.step_grounded(person, 60);
        }
        // As it widens, it steps away from the roof's edge.
        assert_near(
            rig.soles(person),
            Vec3::X * 4.0,
            REACH * (1.0 - low.x) + 2.0 * SKIN,
        );
        assert_close(rig.soles(person).y, 0.0, MM);
    }
}

#[test]
fn it_stands_up_beside_a_wall_that_leans_and_under_what_it_can_lift() {
    for (degrees, mass, stands) in [(0.1, 0.008, true), (6.0, 10.0, true), (0.0, 200.0, false)] {
        let mut rig = Rig::new();
        rig.floor();
        rig.slab(BOXES[0], Vec3::X, tilted(Vec3::NEG_X, degrees));
        let person = rig.person_with(CharacterController::new(RADIUS, 1.0), Vec3::ZERO);
        rig.walk(person, Vec3::X);
        rig.run_for(1.0);
        let hat = (
            RigidBody::Dynamic,
            Collider::cuboid(0.2, 0.2, 0.2),
            Mass(mass),
            LockedAxes::ROTATION_LOCKED,
        );
        let place = at(rig.position(person).x, 1.12, 0.0);
        rig.spawn((hat, place));
        rig.step(5);
        rig.insert(person, CharacterController::default());
        rig.step_grounded(person, 30);
        assert_eq!(height(&rig, person) == 1.8, stands, "{degrees}");
    }
}
