//! Bad settings, and what is left behind.

use bevy::ecs::entity_disabling::Disabled;

use super::*;

#[test]
fn a_bad_setting_is_reported_once_and_the_ragdoll_comes_back_when_it_is_mended() {
    let cases: [(fn(&mut SkinnedRagdoll), &str); 8] = [
        (
            |it| _ = it.bone("head"),
            r#"no bone named "head"; did you mean "Head"?"#,
        ),
        (|it| it.mass = Some(-1.0), "mass is -1.0"),
        (|it| it.strength = f32::NAN, "strength is NaN"),
        (|it| it.blend_time = -1.0, "blend time"),
        (
            |it| it.bone("Head").shape = Some(Collider::sphere(-1.0)),
            r#"bone "Head": the collider"#,
        ),
        (
            |it| {
                it.bone("Head").limits = Some(BoneLimits::Hinge {
                    axis: Vec3::ZERO,
                    min: 0.0,
                    max: 1.0,
                })
            },
            "hinge axis",
        ),
        (
            |it| (it.mass, it.bone("Head").mass) = (Some(5.0), Some(6.0)),
            "leaves none",
        ),
        (
            |it| it.bone("Hips").role = Some(BoneRole::LeftOut),
            "carries any skin",
        ),
    ];
    let mut stage = Stage::walking(SkinnedRagdoll::new(Powered));
    let bodies = stage.diagnostics().bodies;
    for (spoil, expected) in cases {
        spoil(&mut stage.ragdoll());
        stage.step(4);
        let errors = stage.errors();
        let [error] = &errors[..] else {
            panic!("{expected}: {errors:?}");
        };
        assert!(
            error.to_string().starts_with("\"guard\"") && error.to_string().contains(expected),
            "{error}"
        );
        assert_eq!(stage.diagnostics().bodies, 1);
        stage.add(SkinnedRagdoll::new(Powered));
        stage.step(2);
        assert_eq!(
            (stage.diagnostics().bodies, stage.errors()),
            (bodies, vec![])
        );
    }
}

#[test]
fn it_waits_for_a_model_that_is_loading_but_not_for_none() {
    let mut rig = rig();
    let model = WorldAssetRoot(rig.world().load_asset("figure.glb#Scene0"));
    let [bare, guard] = [
        rig.spawn(SkinnedRagdoll::default()),
        rig.spawn((SkinnedRagdoll::default(), model)),
    ];
    rig.step(1);
    wait(&mut rig, |rig| rig.entity(guard).contains::<Children>());
    rig.step(3);
    assert!(rig.entity(guard).contains::<SpawnedSkinnedRagdoll>());
    assert_eq!(
        Vec::from_iter(rig.errors().iter().map(|it| it.entity)),
        [Some(bare)]
    );
}

#[test]
fn a_bone_that_is_not_finite_is_reported_and_does_not_reach_the_bodies() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Powered));
    let neck = stage.bone("Neck");
    let sound = std::mem::replace(&mut stage.get_mut::<Transform>(neck).translation, Vec3::NAN);
    stage.step(10);
    let errors = stage.errors();
    assert!(
        errors.len() == 1 && errors[0].to_string().contains("\"Neck\""),
        "{errors:?}"
    );
    stage.get_mut::<Transform>(neck).translation = sound;
    stage.step(60);
    assert_below(stage.error(), 0.03);
    stage.physics().validate().unwrap();
}

#[test]
fn removing_disabling_or_despawning_it_leaves_nothing_behind() {
    let endings: [fn(EntityWorldMut); 3] = [
        |mut it| _ = it.remove::<SkinnedRagdoll>(),
        |mut it| _ = it.insert(Disabled),
        |it| it.despawn(),
    ];
    for end in endings {
        let mut stage = Stage::walking(SkinnedRagdoll::new(Powered));
        let root = stage.spawned().root();
        end(stage.rig.entity(stage.character));
        stage.step(1);
        assert_eq!(
            (stage.diagnostics().bodies, stage.diagnostics().joints),
            (1, 0)
        );
        assert!(stage.world().get_entity(root).is_err());
        assert_eq!(stage.errors(), []);
    }
}

#[test]
fn a_game_may_despawn_one_of_its_bodies() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Powered));
    let hand = stage.part("LeftHand").body;
    stage.entity(hand).despawn();
    stage.run_for(1.0);
    assert_close(
        stage.shown("LeftHand").distance(stage.shown("LeftForeArm")),
        0.26,
        1e-3,
    );
    assert_close(stage.shown("Head").y, 1.56, 0.05);
    assert_eq!(stage.errors(), []);
}

#[test]
fn losing_a_bone_takes_the_bodies_away_and_says_so() {
    let mut stage = Stage::standing(SkinnedRagdoll::new(Powered), Transform::IDENTITY);
    let head = stage.bone("Head");
    stage.entity(head).despawn();
    stage.step(3);
    assert_eq!((stage.errors().len(), stage.diagnostics().bodies), (1, 0));
}
