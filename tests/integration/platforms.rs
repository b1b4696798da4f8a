//! The same bits on every platform: hashes that any build, anywhere, must arrive at.

use std::path::Path;

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// Each line is a scene, a number of steps, and the hash after them.
const HASHES: &str = "tests/data/hashes.txt";
/// Stands in that list for what no scene file can say.
const GAME: &str = "game";

fn hash_after(scene: &Path, steps: usize) -> u64 {
    let mut rig = Rig::new();
    if scene.ends_with(GAME) {
        play(&mut rig, steps);
    } else {
        let (scene, root) = (PhysicsScene::read(scene).unwrap(), rig.spawn(()));
        scene.apply_settings(rig.world_mut());
        scene.spawn(rig.world_mut(), root);
        sync_physics(rig.world_mut());
        rig.step(steps);
    }
    assert_eq!(rig.physics().steps(), steps as u64);
    assert_eq!(rig.errors(), []);
    rig.physics().hash()
}

/// Scaled and turned parents, a character, a platform moved by its `Transform`, forces and a field.
/// Bevy's own rotation maths would differ between platforms, so the quaternions are written out.
fn play(rig: &mut Rig, steps: usize) {
    rig.floor();
    let tilt = Quat::from_xyzw(0.1, 0.7, -0.1, 0.7);
    let parent = rig.spawn(
        at(0.0, 2.0, -4.0)
            .with_rotation(tilt)
            .with_scale(vec3(1.0, 1.5, 0.8)),
    );
    let crates = [0.0, 1.2, 2.4].map(|x| rig.cube(x, 1.0, 0.0));
    for body in crates {
        rig.insert(body, ChildOf(parent));
        let handle = at(0.5, 0.3, 0.0).with_rotation(tilt);
        rig.spawn((Collider::capsule(0.1, 0.6), handle, ChildOf(body)));
    }
    rig.spawn(ForceField::new(|body| body.position.cross(Vec3::Y) * 0.2));
    let deck = Collider::cuboid(3.0, 0.2, 3.0);
    let platform = rig.spawn((RigidBody::Kinematic, deck, at(0.0, 0.1, 0.0)));
    rig.spawn((Collider::cuboid(1.0, 0.4, 6.0), at(3.0, 0.0, 0.0)));
    rig.cube(5.0, 0.5, 0.3);
    let walker = rig.spawn((CharacterController::default(), at(0.0, 1.1, 0.0)));
    for step in 0..steps {
        let time = step as f32 * DT;
        let mut place = rig.get_mut::<Transform>(platform);
        (place.translation.z, place.rotation) =
            (0.2 * time, Quat::from_xyzw(0.0, 0.2 * time, 0.0, 1.0));
        rig.get_mut::<CharacterInput>(walker).walk = vec3(time, 0.0, 0.1);
        rig.push(crates[0], |it| it.apply_local_torque(vec3(0.5, 0.2, 0.0)));
        if step == 100 {
            rig.push(crates[1], |it| {
                it.apply_linear_impulse_at_point(Vec3::Y * 4.0, Vec3::NEG_Z * 4.0)
            });
            rig.entity(crates[2]).despawn();
        }
        rig.step(1);
    }
}

#[test]
fn the_scenes_end_with_the_kept_hashes() {
    // Cargo runs a test in the package's folder, and so can whoever copies it to another machine.
    let kept = std::fs::read_to_string(HASHES).unwrap().replace('\r', "");
    let found = kept.lines().map(|line| {
        let [scene, steps, _] = Vec::from_iter(line.split(' '))[..] else {
            panic!("{HASHES} has a bad line: {line}");
        };
        let hash = hash_after(scene.as_ref(), steps.parse().unwrap());
        format!("{scene} {steps} {hash:016x}\n")
    });
    let found = String::from_iter(found);
    if std::env::var_os("IMPETUS_NEW_HASHES").is_some() {
        return std::fs::write(HASHES, found).unwrap();
    }
    assert!(
        found == kept,
        "{HASHES} has\n{kept}\nbut this build, for {} on {}, finds\n{found}\n\
         If you have changed the physics or these scenes, that is to be expected: run this test \
         with IMPETUS_NEW_HASHES=1 to keep the new hashes.\n\
         If not, this platform does not give the same bits as those in docs/determinism.md. Physics \
         works on it, but it cannot play in lockstep with them. Please report it, with both lists.",
        std::env::consts::OS,
        std::env::consts::ARCH,
    );
}
