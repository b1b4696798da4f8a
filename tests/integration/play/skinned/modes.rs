//! Animated, powered and limp bones, and the blends between them.

use super::*;

#[test]
fn hit_boxes_follow_the_animation_at_an_even_speed_at_any_frame_rate() {
    for hertz in [24.0, 60.0, 75.0, 144.0] {
        let mut stage = Stage::bare(default());
        stage.add(SkinnedRagdoll::default());
        stage.render_at(hertz);
        let (arm, mut steps) = (stage.bone("LeftArm"), 0);
        // A game turns the arm at 2 rad/s, and carries the character along at 3 m/s.
        for frame in 0..hertz as usize {
            let turn = move |mut transforms: Query<&mut Transform>,
                             time: Res<Time>,
                             all: Single<Entity, With<SkinnedRagdoll>>| {
                transforms
                    .get_mut(arm)
                    .unwrap()
                    .rotate_local_x(2.0 * time.delta_secs());
                transforms.get_mut(*all).unwrap().translation.x += 3.0 * time.delta_secs();
            };
            if frame == 0 {
                stage.add_systems(Update, turn);
            }
            stage.step(1);
            if frame as f64 > 0.6 * hertz {
                assert_close(stage.spin(stage.part("LeftHand").body).length(), 2.0, 0.1);
                assert_near(stage.velocity(stage.part("Head").body), Vec3::X * 3.0, 0.15);
                let lag = stage
                    .shown("Head")
                    .distance(stage.position(stage.part("Head").body));
                assert_below(lag, 3.0 * (1.01 / hertz as f32 + DT));
                steps += 1;
            }
        }
        assert!(steps > 5);
    }
}

#[test]
fn a_powered_figure_tracks_its_walk_at_any_rate_size_mass_and_gravity() {
    let sideways = Quat::from_rotation_z(1.0);
    for (hertz, scale, mass, turn) in [
        (30.0, 1.0, None, Quat::IDENTITY),
        (60.0, 0.1, None, sideways),
        (64.0, 15.0, None, Quat::IDENTITY),
        (240.0, 1.0, Some(0.01), sideways),
    ] {
        let mut stage = Stage::bare(Transform::from_rotation(turn).with_scale(Vec3::splat(scale)));
        let floor = Transform::from_translation(turn * Vec3::NEG_Y).with_rotation(turn);
        stage.spawn((RigidBody::Static, Collider::cuboid(50.0, 2.0, 50.0), floor));
        stage.insert_resource(Time::<Fixed>::from_hz(hertz));
        stage.insert_resource(Gravity(turn * Vec3::NEG_Y * G));
        stage.walk();
        stage.add(SkinnedRagdoll::new(Powered));
        stage.ragdoll().mass = mass;
        stage.step((1.2 * hertz) as usize);
        let joints = stage.diagnostics().joints;
        let error = stage.worst_error((1.1 * hertz) as usize) / scale;
        assert_below(error, 0.02);
        assert_eq!(
            (stage.diagnostics().joints, stage.errors()),
            (joints, vec![])
        );
        stage.physics().validate().unwrap();
    }
}

#[test]
fn a_blow_staggers_it_and_it_recovers_and_a_stronger_figure_gives_less() {
    let [usual, strong] = [1.0, 4.0].map(|strength| {
        let mut stage = Stage::walking(
            SkinnedRagdoll::new(Powered)
                .with_mass(75.0)
                .with_strength(strength),
        );
        stage.ragdoll().hold = strength;
        let chest = stage.part("Spine2").body;
        stage.push(chest, |it| it.apply_linear_impulse(Vec3::NEG_Z * 60.0));
        let worst = stage.worst_error(90);
        assert_below(stage.worst_error(30), 0.02);
        worst
    });
    assert_below(0.1, usual);
    assert_below(strong, 0.5 * usual);
}

#[test]
fn the_root_is_held_with_a_bounded_force_so_a_wall_stops_it() {
    let mut stage = Stage::standing(SkinnedRagdoll::new(Powered).with_mass(75.0), default());
    stage.spawn((
        RigidBody::Static,
        Collider::cuboid(9.0, 9.0, 0.2),
        at(0.0, 0.0, 0.6),
    ));
    for _ in 0..120 {
        stage.place().translation.z += DT;
        stage.step(1);
    }
    assert_below(stage.shown("Hips").z, 0.5);
    let force = stage
        .physics()
        .joint(stage.part("Hips").joint)
        .unwrap()
        .force;
    assert_close(force.z, 0.4 * 75.0 * G, 5.0);
}

#[test]
fn going_limp_keeps_the_animations_velocity() {
    let mut stage = Stage::bare(default());
    stage.insert_resource(Gravity::ZERO);
    stage.walk();
    stage.add(SkinnedRagdoll::new(Animated).with_blend_time(0.0));
    for _ in 0..30 {
        stage.place().translation.z += 4.0 * DT;
        stage.step(1);
    }
    let momentum = |stage: &Stage| -> Vec3 {
        let parts = stage.spawned().parts().map(|it| it.1.body);
        parts
            .map(|it| stage.velocity(it) * stage.get::<Mass>(it).0)
            .sum::<Vec3>()
            / stage.mass()
    };
    let shin = stage.part("LeftLeg").body;
    let (before, spin) = (momentum(&stage), stage.spin(shin));
    assert_close(before.z, 4.0, 0.2);
    stage.ragdoll().mode = Limp;
    stage.step(1);
    assert_below(0.5, spin.length());
    assert_near(stage.spin(shin), spin, 0.35 * spin.length());
    stage.step(30);
    assert_near(momentum(&stage), before, 0.01);
}

#[test]
fn no_change_of_mode_makes_the_pose_jump() {
    let mut stage = Stage::walking(SkinnedRagdoll::new(Animated).with_blend_time(0.8));
    stage.render_at(144.0);
    for mode in [Powered, Limp, Powered, Animated, Limp, Animated] {
        stage.ragdoll().mode = mode;
        // A head that falls freely from its full height lands at 6 m/s.
        let fastest = 144.0 * stage.longest_move(240);
        assert_below(fastest, 8.0);
        assert_eq!(stage.shown("Head").y > 1.4, mode != Limp);
    }
    assert_eq!(stage.errors(), []);
}

#[test]
fn a_pose_beyond_the_limits_or_with_parts_inside_each_other_is_not_thrown_out_of_it() {
    for mode in [Powered, Limp] {
        let mut stage = Stage::bare(default());
        stage.insert_resource(Gravity::ZERO);
        // The knee is bent sideways through the other leg, and the head looks behind it.
        for (bone, turn) in [
            ("LeftLeg", Vec3::Z * 0.6),
            ("RightLeg", Vec3::NEG_Z * 0.6),
            ("Head", Vec3::Y * 2.5),
        ] {
            let bone = stage.bone(bone);
            let parent = stage.drawn(stage.get::<ChildOf>(bone).parent()).rotation();
            stage
                .get_mut::<Transform>(bone)
                .rotate(Quat::from_scaled_axis(parent.inverse() * -turn));
        }
        stage.add(SkinnedRagdoll::new(Animated).with_blend_time(0.0));
        stage.step(10);
        assert_below(stage.shown("LeftFoot").x, stage.shown("RightFoot").x);
        stage.ragdoll().mode = mode;
        assert_below(stage.longest_move(40), 1e-4);
    }
}

#[test]
fn a_limp_figure_lies_on_the_floor_and_sleeps_though_its_animation_plays_on() {
    for hertz in [30.0, 60.0, 240.0] {
        let mut stage = Stage::walking(default());
        stage.insert_resource(Time::<Fixed>::from_hz(hertz));
        stage.render_at(30.0);
        stage.ragdoll().mode = Limp;
        let frames = (0..300).position(|_| {
            stage.step(1);
            stage.diagnostics().awake_bodies == 0
        });
        assert!(frames.is_some());
        stage.step(2);
        assert_eq!(stage.longest_move(20), 0.0);
        for (name, part) in stage.parts() {
            assert_close(stage.shown(&name).y, 0.25, 0.25);
            assert_near(stage.shown(&name), stage.position(part.body), 1e-4);
        }
    }
}

#[test]
fn what_physics_writes_to_a_bone_never_becomes_its_target() {
    // Nothing animates the first, and the second's animation is paused.
    let mut paused = Stage::walking(default());
    paused.player().pause_all();
    for mut stage in [
        Stage::standing(
            default(),
            at(0.0, 0.0, 0.0).with_scale(vec3(-1.0, 1.0, 1.0)),
        ),
        paused,
    ] {
        stage.step(2);
        let bones = ["Head", "LeftHand", "RightToe"];
        let before = bones.map(|it| stage.shown(it));
        stage.ragdoll().mode = Limp;
        stage.run_for(1.0);
        assert_below(0.3, stage.shown("Head").distance(before[0]));
        let head = stage.part("Head");
        assert_near(stage.shown("Head"), stage.position(head.body), 1e-4);
        assert_near(head.target.position, before[0], 1e-4);
        stage.rig.entity(stage.character).remove::<SkinnedRagdoll>();
        stage.step(1);
        assert_eq!(bones.map(|it| stage.shown(it)), before);
    }
}

#[test]
fn a_limp_arm_hangs_from_the_shoulder_of_a_figure_that_walks_on() {
    let mut stage = Stage::walking(default());
    stage.ragdoll().bone("LeftArm").mode = Some(Limp);
    stage.insert_resource(Gravity(vec3(G, 0.0, 0.0)));
    stage.run_for(2.0);
    assert_below(0.45, stage.shown("LeftHand").x);
    assert_close(
        stage.shown("LeftArm").distance(stage.shown("LeftShoulder")),
        0.14,
        0.002,
    );
    assert_below(-0.4, stage.shown("RightHand").x);
    stage.ragdoll().bone("LeftArm").mode = None;
    stage.run_for(0.5);
    assert_below(stage.error(), 1e-3);
}
