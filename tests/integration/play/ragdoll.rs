//! Ragdolls have the size that was asked for, keep their limits and come to rest.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{ColliderShape, JointReading};

use crate::scene_errors::assert_refused;
use crate::scene_format::load;
use crate::support::*;

use RagdollPart::*;

fn spawn(rig: &mut Rig, ragdoll: Ragdoll, root: impl Bundle) -> SpawnedRagdoll {
    let spawned = ragdoll.spawn(&mut rig.world_mut().commands(), root);
    rig.world_mut().flush();
    sync_physics(rig.world_mut());
    spawned
}

/// The lowest and the highest point of an upright part.
fn extent(rig: &Rig, body: Entity) -> [f32; 2] {
    let ColliderShape::Compound { parts } = rig.get::<Collider>(body).shape() else {
        panic!("a part is a compound")
    };
    let bounds = parts.iter().map(|(centre, turn, shape)| {
        let half = match *shape {
            ColliderShape::Capsule { radius, length } => {
                radius + (*turn * Vec3::Y).y.abs() * length / 2.0
            }
            ColliderShape::Cuboid { size } => size.y / 2.0,
            _ => panic!("{shape:?} is new"),
        };
        [-half, half].map(|offset| rig.position(body).y + centre.y + offset)
    });
    bounds.reduce(union).unwrap()
}

fn union(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn tumbling(height: f32, heading: f32) -> Transform {
    at(0.0, 0.6 * height, 0.0).with_rotation(Quat::from_euler(EulerRot::YXZ, heading, 0.9, heading))
}

#[test]
fn it_has_the_height_and_mass_that_were_asked_for() {
    for (height, mass) in [(0.3, 0.4), (1.75, 70.0), (12.0, 3e4)] {
        let mut rig = Rig::weightless();
        let doll = spawn(&mut rig, Ragdoll::new(height, mass), at(0.0, 2.0, 0.0));
        // No parts overlap and no joint is past its limit, so nothing moves.
        rig.run_for(0.4);
        let (mut total, mut moment) = (0.0, 0.0);
        for (part, body) in doll.parts() {
            assert_near(rig.velocity(body), Vec3::ZERO, 1e-3 * height);
            assert_eq!(
                (rig.get::<Name>(body).as_str(), body),
                (part.name(), doll[part])
            );
            let mass = rig.get::<ComputedMass>(body).value();
            total += mass;
            moment += mass * (rig.position(body).y + rig.get::<ComputedCenterOfMass>(body).y);
        }
        let extents = doll.parts().map(|(_, body)| extent(&rig, body));
        let [soles, crown] = extents.reduce(union).unwrap();
        assert_close(soles, 2.0, 1e-3 * height);
        assert_close(crown - soles, height, 1e-3 * height);
        assert_close(total / mass, 1.0, 1e-5);
        // A standing person's centre of mass is at 55 to 57 percent of their height.
        assert_close((moment / total - soles) / height, 0.56, 0.015);
    }
}

#[test]
fn knees_bend_back_and_elbows_hips_and_shoulders_forward_and_out() {
    // Which way a hanging limb points, when it is twisted as far as it goes with its parent held.
    let reach = |part: RagdollPart, torque: Vec3| {
        let mut rig = Rig::weightless();
        let doll = spawn(&mut rig, Ragdoll::default(), ());
        rig.insert(doll[part.parent().unwrap()], RigidBody::Static);
        rig.insert(doll[part], (ConstantTorque(torque), AngularDamping(20.0)));
        rig.run_for(2.5);
        rig.rotation(doll[part]) * Vec3::NEG_Y
    };
    let (forward, right) = (Vec3::X * 8.0, Vec3::Z * 8.0);
    assert!(reach(LeftShin, -forward).z > 0.6 && reach(LeftShin, forward).z > -0.02);
    assert!(reach(RightForearm, forward).z < -0.6 && reach(RightForearm, -forward).z < 0.02);
    assert!(reach(LeftThigh, forward).z < -0.8 && reach(LeftThigh, -forward).z < 0.4);
    let (left_arm, right_arm) = (reach(LeftArm, -right), reach(RightArm, right));
    assert!(right_arm.y > 0.5, "{right_arm}");
    assert_near(left_arm, right_arm * vec3(-1.0, 1.0, 1.0), 0.05);
}

/// Ragdolls of several sizes in the air, each with its height and a name for the case.
fn throws() -> impl Iterator<Item = (Rig, SpawnedRagdoll, f32, String)> {
    let sizes = [(0.4, 0.8), (1.1, 19.0), (1.8, 80.0), (6.0, 3000.0)].into_iter();
    sizes.flat_map(|(height, mass)| {
        [0.0, 2.0, 4.0].into_iter().map(move |heading| {
            let mut rig = Rig::new();
            rig.floor();
            let throw = vec3(0.8, 0.2, 0.3) * (G * height).sqrt();
            let ragdoll = Ragdoll::new(height, mass).with_linear_velocity(throw);
            let doll = spawn(&mut rig, ragdoll, tumbling(height, heading));
            (rig, doll, height, format!("{height} m, heading {heading}"))
        })
    })
}

/// The throws in which some joint's `error`, given the height, reaches `limit`.
fn throws_over(limit: f32, error: impl Fn(JointReading, f32) -> f32) -> Vec<(String, f32)> {
    let worst = throws().map(|(mut rig, doll, height, case)| {
        let mut worst = 0f32;
        for _ in 0..240 {
            rig.step(1);
            for joint in doll.parts().filter_map(|(part, _)| doll.joint(part)) {
                worst = worst.max(error(rig.physics().joint(joint).unwrap(), height));
            }
        }
        (case, worst)
    });
    worst.filter(|&(_, worst)| worst >= limit).collect()
}

#[test]
fn thrown_at_any_size_it_keeps_its_joints_closed() {
    assert_eq!(
        throws_over(0.01, |reading, height| reading.linear_error / height),
        []
    );
}

#[test]
fn thrown_at_any_size_it_keeps_within_its_limits() {
    assert_eq!(
        throws_over(8.0, |reading, _| reading.angular_error.to_degrees()),
        []
    );
}

#[test]
fn thrown_at_any_size_it_comes_to_rest() {
    for (mut rig, doll, height, case) in throws() {
        for _ in 0..12 {
            if !rig.is_asleep(doll[Head]) {
                rig.run_for(1.0);
            }
        }
        for (part, body) in doll.parts() {
            assert!(rig.is_asleep(body), "{case}: {part:?} is awake");
            assert!(
                (0.0..0.4 * height).contains(&rig.position(body).y),
                "{case}"
            );
        }
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn left_standing_it_collapses() {
    let mut rig = Rig::new();
    rig.floor();
    let doll = spawn(&mut rig, Ragdoll::default(), ());
    rig.run_for(4.0);
    assert!(rig.position(doll[Head]).y < 0.7);
}

#[test]
fn nested_it_moves_as_a_flat_one_does() {
    let ragdoll = Ragdoll::default().with_linear_velocity(vec3(2.0, 1.0, 0.0));
    // Poses summed along the bones round differently, and a fall magnifies that. Reset them exactly.
    let [(mut flat, a), (mut nested, b)] = [ragdoll, ragdoll.nested()].map(|ragdoll| {
        let mut rig = Rig::with_plugins((TransformPlugin, PhysicsPlugins::default()));
        rig.floor();
        let doll = spawn(&mut rig, ragdoll, tumbling(1.75, 1.0));
        (rig, doll)
    });
    for (part, body) in b.parts() {
        let parent = part.parent().map_or(b.root(), |parent| b[parent]);
        assert_eq!(nested.get::<ChildOf>(body).parent(), parent);
        assert_eq!(flat.get::<ChildOf>(a[part]).parent(), a.root());
        assert_near(nested.position(body), flat.position(a[part]), 1e-5);
        let start = Position(flat.position(a[part]) + Vec3::Y * 0.1);
        let turn = Rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 1.0) * flat.rotation(a[part]));
        flat.insert(a[part], (start, turn));
        nested.insert(body, (start, turn));
    }
    let drawn = |rig: &Rig, body| rig.get::<GlobalTransform>(body).translation();
    for step in 0..180 {
        let before = Vec::from_iter(b.parts().map(|(_, body)| nested.position(body)));
        flat.step(1);
        nested.step(1);
        for ((part, body), before) in b.parts().zip(before) {
            // The two differ in their last bits, and hitting the floor magnifies that.
            if step < 30 {
                assert_near(nested.position(body), flat.position(a[part]), 1e-5);
                assert_near(drawn(&nested, body), drawn(&flat, a[part]), 1e-4);
            }
            let ends =
                [before, nested.position(body)].map(|end| end.distance(drawn(&nested, body)));
            assert!(ends[0] + ends[1] < before.distance(nested.position(body)) + 1e-4);
        }
    }
}

#[test]
fn despawning_the_root_leaves_nothing() {
    let mut rig = Rig::new();
    let doll = spawn(&mut rig, Ragdoll::default().nested(), ());
    rig.step(1);
    assert_eq!(
        (rig.diagnostics().bodies, rig.diagnostics().joints),
        (14, 13)
    );
    rig.entity(doll.root()).despawn();
    rig.step(1);
    assert_eq!((rig.diagnostics().bodies, rig.diagnostics().joints), (0, 0));
}

#[test]
fn a_bad_size_is_reported_once_under_the_roots_name() {
    for (height, mass, word) in [(0.0, 70.0, "height"), (1.8, f32::NAN, "mass")] {
        let mut rig = Rig::new();
        let doll = spawn(&mut rig, Ragdoll::new(height, mass), Name::new("guard"));
        rig.step(2);
        let errors = rig.errors();
        assert_eq!(errors.len(), 1);
        let text = errors[0].to_string();
        assert!(text.contains("guard") && text.contains(word), "{text}");
        assert!(!rig.physics().has_body(doll[Pelvis]));
    }
}

#[test]
fn a_scene_files_ragdoll_is_the_same_flat_or_nested() {
    for nested in [false, true] {
        let (mut from_file, scene) = load(&format!(
            r#"(ragdolls: [(name: "guard", height: 1.5, mass: 50, position: (1, 2, 3),
                rotation: Degrees(0, 90, 0), linear_velocity: (1, 0, 0), nested: {nested})])"#
        ));
        let mut rig = Rig::new();
        let place = at(1.0, 2.0, 3.0).looking_to(Vec3::NEG_X, Vec3::Y);
        let ragdoll = Ragdoll::new(1.5, 50.0).with_linear_velocity(Vec3::X);
        let doll = spawn(&mut rig, ragdoll, place);
        from_file.insert(scene.bodies[Head as usize], RigidBody::Static);
        rig.insert(doll[Head], RigidBody::Static);
        from_file.step(1);
        rig.step(1);
        assert_eq!((scene.bodies.len(), scene.joints.len()), (14, 13));
        for ((part, body), &twin) in doll.parts().zip(&scene.bodies) {
            let name = from_file.get::<Name>(twin).as_str();
            assert_eq!(name, format!("guard {}", part.name()));
            assert_eq!(from_file.get::<Mass>(twin), rig.get::<Mass>(body));
            let parent = from_file.get::<ChildOf>(twin).parent();
            assert_eq!(scene.bodies.contains(&parent), nested && part != Pelvis);
            if part != Head {
                assert_near(from_file.position(twin), rig.position(body), 1e-3);
            }
        }
    }
}

#[test]
fn a_bad_ragdoll_in_a_file_is_placed() {
    assert_refused("(ragdolls: [(),\n (height: ^-1)])", "height is -1");
    assert_refused("(ragdolls: [(mass: ^0)])", "mass is 0");
    assert_refused("(ragdolls: [(^hieght: 2)])", "did you mean `height`?");
    assert_refused(
        r#"(ragdolls: [(name: "a"), (name: ^"a")])"#,
        r#"already named "a pelvis""#,
    );
}

#[test]
fn its_entities_are_stored_as_lists_as_in_the_first_release() {
    let mut rig = Rig::new();
    let doll = Ragdoll::default().spawn(&mut rig.world_mut().commands(), ());
    let text = ron::to_string(&doll).unwrap();
    assert!(
        text.contains("parts:[") && text.contains("joints:["),
        "{text}"
    );
    assert_eq!(ron::from_str(&text), Ok(doll));
}
