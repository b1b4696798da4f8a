//! Characters that are moved, teleported, or carried by a body of their own.

use super::*;

#[test]
fn a_teleport_takes_along_a_figure_that_stands_and_leaves_one_that_lies() {
    for mode in [Animated, Powered, Limp] {
        let mut stage = Stage::walking(SkinnedRagdoll::new(mode));
        let cube = stage.cube(20.0, 0.5, 0.0);
        stage.run_for(1.5);
        let before = stage.shown("Hips");
        *stage.place() = at(40.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(2.0));
        stage.step(2);
        let expected = if mode == Limp {
            before
        } else {
            before + Vec3::X * 40.0
        };
        assert_near(stage.shown("Hips"), expected, 0.1);
        if mode != Limp {
            assert_below(stage.worst_error(30), 0.03);
        }
        assert_near(stage.position(cube), vec3(20.0, 0.5, 0.0), 0.01);
    }
}

#[test]
fn it_gets_up_where_the_game_has_moved_its_character_to() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Limp).with_blend_time(1.0));
    let hips = stage.part("Hips").body;
    stage.push(hips, |it| it.apply_linear_impulse(vec3(400.0, 200.0, 0.0)));
    stage.run_for(3.0);
    let spot = stage.position(hips).with_y(0.0);
    assert_below(2.0, spot.x);
    (stage.place().translation, stage.ragdoll().mode) = (spot, Powered);
    assert_below(60.0 * stage.longest_move(150), 8.0);
    assert_near(stage.shown("Head"), spot + Vec3::Y * 1.56, 0.08);
}

#[test]
fn a_character_controller_and_its_ragdoll_do_not_get_in_each_others_way() {
    let walked = [None, Some(Animated), Some(Powered), Some(Limp)].map(|mode| {
        let mut stage = Stage::bare(at(0.0, -0.9, 0.0));
        stage.floor();
        stage.walk();
        let capsule = stage.spawn((CharacterController::new(0.3, 1.8), at(0.0, 0.92, 0.0)));
        stage.add(ChildOf(capsule));
        mode.inspect(|&mode| stage.add(SkinnedRagdoll::new(mode)));
        stage.run_for(0.5);
        stage.get_mut::<CharacterInput>(capsule).walk = Vec3::Z * 5.0;
        match mode {
            Some(Animated | Powered) => assert_below(stage.worst_error(60), 0.04),
            _ => stage.step(60),
        }
        let walked = stage.position(capsule);
        if mode == Some(Limp) {
            assert_below(stage.shown("Hips").length(), 1.2);
        }
        stage.physics().validate().unwrap();
        walked
    });
    assert_eq!(walked, [walked[0]; 4]);
    assert_close(walked[0].z, 5.0, 0.01);
}

#[test]
fn a_dynamic_collider_on_the_character_is_not_pushed_by_its_own_bones() {
    let mut stage = Stage::bare(default());
    stage.insert_resource(Gravity::ZERO);
    stage.walk();
    let capsule = Collider::capsule_endpoints(0.3, Vec3::Y * 0.3, Vec3::Y * 1.5);
    stage.add((RigidBody::Dynamic, capsule, LinearVelocity(Vec3::X * 50.0)));
    stage.add(SkinnedRagdoll::new(Powered));
    stage.step(30);
    assert_below(stage.worst_error(30), 0.03);
    assert_eq!(stage.velocity(stage.character), Vec3::X * 50.0);
    assert_near(stage.velocity(stage.part("Hips").body), Vec3::X * 50.0, 0.6);
    stage.physics().validate().unwrap();
}
