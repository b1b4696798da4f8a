//! Contact hooks.

use super::*;

#[test]
fn a_conveyor_carries_it_and_a_jump_keeps_that_speed() {
    let mut rig = Rig::new();
    let belt = rig.floor();
    rig.insert(belt, ContactHook::conveyor(Vec3::X * 2.0));
    let person = rig.person(Vec3::ZERO);
    let start = rig.soles(person);
    rig.walk(person, Vec3::Z);
    rig.step_grounded(person, 60);
    rig.jump(person, 0.5 * G);
    rig.run_for(2.0);
    assert_near(rig.soles(person) - start, vec3(6.0, 0.0, 3.0), 2.0 * DT);
}

#[test]
fn it_jumps_up_through_a_one_way_platform_and_lands_on_it() {
    for make in BOXES {
        for (height, lands) in [(1.0, true), (1.9, true), (2.3, false)] {
            let mut rig = Rig::new();
            rig.floor();
            let ledge = rig.block(make, vec3(-2.0, height - 0.1, -2.0), vec3(2.0, height, 2.0));
            rig.insert(ledge, ContactHook::one_way(Dir3::Y));
            let person = rig.person(Vec3::X * -4.0);
            rig.walk(person, Vec3::X * 4.0);
            rig.step_grounded(person, 60);
            assert_near(rig.soles(person), Vec3::ZERO, MM);
            rig.walk(person, Vec3::ZERO);
            rig.jump(person, (2.0 * G * 2.0).sqrt());
            rig.run_for(2.0);
            assert_near(
                rig.soles(person),
                Vec3::Y * if lands { height } else { 0.0 },
                MM,
            );
            rig.walk(person, Vec3::Z);
            rig.step_grounded(person, 60);
        }
    }
}

#[test]
fn its_own_hook_lets_it_through_one_wall() {
    let mut rig = Rig::new();
    rig.floor();
    let [curtain, _] = [1.0, 4.0].map(|x| rig.slab(BOXES[0], Vec3::X * x, Vec3::NEG_X));
    let person = rig.person(Vec3::ZERO);
    rig.insert(
        person,
        ContactHook::new(move |it| it.keep = it.other != curtain),
    );
    rig.walk(person, Vec3::X * 3.0);
    rig.step_grounded(person, 120);
    assert_near(rig.soles(person), Vec3::X * (4.0 - REACH), MM);
}
