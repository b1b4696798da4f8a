//! The saved scene. The scenes that it was made from are part of the showroom.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::programs::scenes;
use crate::released::inventory::{assert_same, definitions};
use crate::released::{named, sample};
use crate::scene_format::load;
use crate::support::*;

in_each_format! {
    a_saved_scene_has_what_it_was_saved_from,
}

fn a_saved_scene_has_what_it_was_saved_from(format: u32) {
    let (mut rig, spawned) = load(str::from_utf8(&sample(format, "saved.physics.ron")).unwrap());
    let expected = definitions(scenes().world_mut());
    assert!(expected.len() > 45);
    assert_same(&definitions(rig.world_mut()), &expected);
    let counts = [&spawned.bodies, &spawned.joints, &spawned.ropes].map(Vec::len);
    assert_eq!(counts, [29 + 5, 19 + 5, 2]);

    let settings = *rig.settings();
    assert!(!settings.sleeping && settings.integrator == Integrator::VelocityVerlet);
    assert_eq!(rig.world().resource::<Gravity>().0, Vec3::NEG_Y * 9.0);
    let [gem, ball, head, line] =
        ["gem", "ball", "doll head", "line"].map(|name| named(&mut rig, name));
    assert_near(rig.position(gem), vec3(5.0, 1.0, 5.0), 1e-5);
    let turn = Quat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    assert!(rig.rotation(gem).abs_diff_eq(turn, 1e-5));
    assert_eq!(
        [rig.velocity(ball), rig.spin(ball)],
        [Vec3::X, Vec3::Y * 2.0]
    );

    let ball_joints = spawned.joints.iter();
    let mut ball_joints = ball_joints.filter_map(|&it| rig.world().get::<SphericalJoint>(it));
    let neck = ball_joints.find(|it| it.body2 == head).unwrap();
    assert_close(neck.swing_limit.unwrap().to_degrees(), 40.0, 1e-4);
    let rope = rig.get::<SpawnedRope>(line);
    assert_close(rope.length(), 2.0, 1e-5);
    assert_eq!((rope.segments().len(), rope.radius()), (4, 0.03));
    assert_eq!(rig.get::<RopeWinch>(line), &RopeWinch::new(1.5, 0.2));
    assert_eq!(rig.errors(), []);
}
