//! The bodies, shapes, masses and limits that a skin gets.

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::SkinnedMesh;
use bevy_impetus::Pose;

use super::*;

/// Plain, tiny, huge and turned, and mirrored in two ways.
fn placements() -> [Transform; 5] {
    let turned = at(3.0, 1.0, -2.0).with_rotation(Quat::from_scaled_axis(vec3(0.7, -2.0, 0.4)));
    [
        Transform::IDENTITY,
        Transform::from_scale(Vec3::splat(0.05)),
        turned.with_scale(Vec3::splat(20.0)),
        turned.with_scale(vec3(-1.0, 1.0, 1.0)),
        Transform::from_scale(vec3(1.0, 1.0, -1.0)),
    ]
}

fn names(stage: &Stage) -> Vec<String> {
    let mut names = Vec::from_iter(stage.parts().into_iter().map(|it| it.0));
    names.sort();
    names
}

#[test]
fn seventy_bones_give_the_same_few_bodies_that_cover_the_skin_however_the_root_is_placed() {
    let limbs = ["Arm", "Foot", "ForeArm", "Hand", "Leg", "UpLeg"];
    let limbs = ["Left", "Right"].map(|side| limbs.map(|it| format!("{side}{it}")));
    let mut expected = Vec::from_iter(["Head", "Hips", "Spine1", "Spine2"].map(String::from));
    expected.extend(limbs.into_iter().flatten());
    expected.sort();
    for place in placements() {
        let mut stage = Stage::standing(default(), place);
        assert_eq!(stage.errors(), []);
        assert_eq!(names(&stage), expected);
        assert_eq!(stage.part("LeftIndex3").body, stage.part("LeftHand").body);
        assert_eq!(
            stage.part("RightArmTwist").body,
            stage.part("RightArm").body
        );
        let scale = place.scale.y;
        // A person of 1.8 m.
        assert_close(stage.mass() / (scale * scale * scale), 75.0, 20.0);

        // In the bind pose, the meshes' vertices are the model's own coordinates.
        let mut meshes = stage
            .world_mut()
            .query_filtered::<&Mesh3d, With<SkinnedMesh>>();
        let (assets, speck) = (
            stage.world().resource::<Assets<Mesh>>(),
            Collider::sphere(1e-3 * scale),
        );
        let parts = stage.parts();
        for mesh in meshes.iter(stage.world()) {
            let positions = assets
                .get(mesh)
                .unwrap()
                .attribute(Mesh::ATTRIBUTE_POSITION);
            for &vertex in positions
                .and_then(VertexAttributeValues::as_float3)
                .unwrap()
                .iter()
                .step_by(23)
            {
                let point = Pose::new(place * Vec3::from(vertex), default());
                let is_covered = parts.iter().any(|(_, part)| {
                    let pose =
                        Pose::new(stage.position(part.body), stage.rotation(part.body).into());
                    (stage.get::<Collider>(part.body)).is_within(
                        0.02 * scale,
                        &speck,
                        pose.to_local(point),
                    )
                });
                assert!(is_covered, "{vertex:?} at {place:?}");
            }
        }
    }
}

#[test]
fn the_fit_is_that_of_the_bind_pose_whatever_the_pose_at_the_time() {
    let (still, walking) = (
        Stage::standing(default(), default()),
        Stage::walking(default()),
    );
    assert_eq!(names(&still), names(&walking));
    assert_close(walking.mass() / still.mass(), 1.0, 0.03);
}

#[test]
fn knees_bend_only_backwards_and_elbows_only_forwards() {
    for place in [placements()[0], placements()[3]] {
        for way in [1.0, -1.0] {
            let mut ragdoll = SkinnedRagdoll::new(Animated);
            for bone in ["LeftLeg", "RightLeg", "LeftForeArm", "RightForeArm"] {
                ragdoll.bone(bone).mode = Some(Limp);
            }
            let mut stage = Stage::bare(place);
            stage.insert_resource(Gravity(place.rotation * vec3(0.0, 0.0, way * G)));
            stage.add(ragdoll);
            stage.run_for(1.5);
            let ahead =
                |bone| (place.rotation.inverse() * (stage.shown(bone) - place.translation)).z * way;
            let (bent, straight) = if way > 0.0 {
                ("Hand", "Foot")
            } else {
                ("Foot", "Hand")
            };
            let names =
                ["Left", "Right"].map(|side| [bent, straight].map(|it| format!("{side}{it}")));
            for [bent, straight] in &names {
                assert_below(0.12, ahead(bent));
                assert_below(ahead(straight), 0.03);
            }
        }
    }
}

#[test]
fn settings_by_name_replace_what_is_fitted() {
    let mut ragdoll = SkinnedRagdoll::new(Animated).with_mass(90.0);
    let head = ragdoll.bone("Head");
    (head.mass, head.shape) = (Some(12.0), Some(Collider::sphere(0.2)));
    ragdoll.bone("Jaw").role = Some(BoneRole::Body);
    ragdoll.bone("LeftHand").role = Some(BoneRole::Merged);
    ragdoll.bone("RightUpLeg").role = Some(BoneRole::LeftOut);
    let arm = ragdoll.bone("RightArm");
    arm.mode = Some(Limp);
    arm.limits = Some(BoneLimits::Ball {
        swing: 0.4,
        twist: 0.1,
    });
    let mut stage = Stage::standing(ragdoll, default());
    stage.run_for(1.0);

    assert_close(stage.mass(), 90.0, 1e-3);
    let head = stage.part("Head").body;
    assert_eq!(
        (stage.get(head), stage.get(head)),
        (&Mass(12.0), &Collider::sphere(0.2))
    );
    assert_ne!(stage.part("Jaw").body, head);
    assert_eq!(stage.part("LeftHand").body, stage.part("LeftForeArm").body);
    assert_eq!(stage.spawned().part("RightFoot"), None);
    assert_eq!(
        (stage.part("RightHand").mode, stage.part("LeftArm").mode),
        (Limp, Animated)
    );
    let arm = stage.shown("RightForeArm") - stage.shown("RightArm");
    assert_close(arm.angle_between(Vec3::NEG_X), 0.4, 0.01);
    assert_eq!(stage.errors(), []);
}

#[test]
fn a_change_of_mass_or_scale_fits_it_again_where_it_lies() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Limp));
    stage.run_for(5.0);
    assert_eq!(stage.diagnostics().awake_bodies, 0);
    let bodies = stage.diagnostics().bodies;
    stage.ragdoll().mass = Some(200.0);
    assert_below(stage.longest_move(5), 0.01);
    assert_close(stage.mass(), 200.0, 1e-2);
    assert_eq!(stage.diagnostics().bodies, bodies);

    stage.ragdoll().mass = None;
    stage.step(1);
    let mass = stage.mass();
    stage.place().scale = Vec3::splat(0.5);
    stage.step(9);
    assert_close(stage.mass() / mass, 0.125, 0.005);
}

#[test]
fn a_ray_finds_the_bone_and_its_character() {
    let mut stage = Stage::standing(default(), at(5.0, 0.0, 0.0));
    let hit = stage.ray(vec3(5.6, 1.45, 3.0), Dir3::NEG_Z).unwrap();
    let bone = stage.get::<RagdollBone>(hit.entity);
    assert_eq!(
        (bone.character, &*bone.name),
        (stage.character, "LeftForeArm")
    );
    assert_close(hit.point.z, 0.035, 0.01);
}

#[test]
fn an_animated_scale_is_fitted_once_it_is_still() {
    let mut stage = Stage::standing(SkinnedRagdoll::new(Powered), Transform::IDENTITY);
    let (hips, mass) = (stage.part("Hips").body, stage.mass());
    for _ in 0..20 {
        stage.place().scale += 0.025;
        stage.step(1);
        assert_eq!(stage.part("Hips").body, hips);
    }
    stage.step(10);
    assert_close(stage.mass() / mass, 1.5 * 1.5 * 1.5, 0.05);
}

#[test]
fn bones_that_share_a_name_keep_their_places_when_fitted_again() {
    let mut stage = Stage::bare(Transform::IDENTITY);
    for side in ["LeftHand", "RightHand"] {
        let hand = stage.bone(side);
        stage.insert(hand, Name::new("Hand"));
    }
    stage.add(SkinnedRagdoll::new(Powered));
    stage.step(20);
    let places =
        |stage: &Stage| Vec::from_iter(stage.parts().iter().map(|it| stage.position(it.1.body)));
    let before = places(&stage);
    stage.add(SkinnedRagdoll::new(Powered).with_mass(50.0));
    stage.step(1);
    for (after, before) in places(&stage).into_iter().zip(before) {
        assert_near(after, before, 0.01);
    }
}
