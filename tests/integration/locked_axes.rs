//! Axes that a body cannot move along or turn about.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

#[test]
fn each_lock_stops_its_own_motion_and_no_other() {
    let free = LockedAxes::new();
    let locks = [
        free.lock_translation_x().lock_rotation_y(),
        free.lock_translation_y().lock_rotation_z(),
        free.lock_translation_z().lock_rotation_x(),
    ];
    for (locked, axis) in locks.into_iter().zip(Vec3::AXES) {
        let mut rig = Rig::weightless();
        let cube = rig.cube(0.0, 0.0, 0.0);
        rig.insert(cube, (locked, LinearVelocity(Vec3::ONE)));
        rig.push(cube, |body| {
            body.apply_linear_impulse(Vec3::ONE);
            body.apply_angular_impulse(Vec3::ONE / 6.0);
        });
        rig.run_for(0.5);
        assert_near(rig.position(cube), 1.0 - axis, 1e-4);
        assert_near(rig.velocity(cube), 2.0 * (1.0 - axis), 1e-4);
        assert_near(rig.spin(cube), 1.0 - axis.zxy(), 1e-4);
    }
}

#[test]
fn a_tilted_body_that_cannot_turn_stands_on_its_edge_until_it_is_unlocked() {
    let mut rig = Rig::new();
    rig.floor();
    let (cube, tilt) = (rig.cube(0.0, 1.0, 0.0), Quat::from_rotation_z(0.5));
    rig.insert(cube, (LockedAxes::ROTATION_LOCKED, Rotation(tilt)));
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube) && rig.rotation(cube).abs_diff_eq(tilt, 1e-5));
    assert_close(
        rig.position(cube).y,
        0.5 * (ops::sin(0.5) + ops::cos(0.5)),
        0.005,
    );
    *rig.get_mut(cube) = LockedAxes::ROTATION_LOCKED.unlock_rotation_z();
    rig.run_for(2.0);
    assert_close(rig.position(cube).y, 0.5, 0.005);
}

#[test]
fn a_locked_body_hangs_in_the_air_and_bears_another() {
    let mut rig = Rig::new();
    let (lower, upper) = (rig.cube(0.0, 5.0, 0.0), rig.cube(0.2, 7.0, 0.0));
    rig.insert(lower, LockedAxes::ALL_LOCKED);
    rig.run_for(2.0);
    assert_eq!(rig.position(lower), Vec3::Y * 5.0);
    assert_close(rig.position(upper).y, 6.0, 0.005);
    rig.entity(lower).remove::<LockedAxes>();
    rig.run_for(1.0);
    assert_close(rig.velocity(lower).y, -G, 0.05);
}
