//! Figures that are far away, under a moving origin, or in another world.

use bevy::math::DVec3;

use super::super::{REMOTE, move_origin, physics_in};
use super::*;

/// A figure that stands on a floor, a frame before it gets its bodies.
fn figure_at(site: DVec3, mode: BoneMode, is_separate: bool) -> (Stage, WorldId) {
    let mut stage = Stage::bare(default());
    let floor = stage.floor();
    stage.insert(floor, ExactPosition(site - DVec3::Y * 0.5));
    stage.add((ExactPosition(site), SkinnedRagdoll::new(mode)));
    if !is_separate {
        return (stage, WorldId::Main);
    }
    let world = stage.spawn(SeparateWorld);
    stage.add(ChildOf(world));
    stage.insert(floor, ChildOf(world));
    stage.insert_resource(Gravity(Vec3::X));
    stage.control().pause();
    (stage, world.into())
}

fn hips(stage: &Stage) -> DVec3 {
    stage.exact_position(stage.part("Hips").body)
}

#[test]
fn neither_the_origin_nor_the_world_changes_a_bit() {
    for mode in [Powered, Limp] {
        let [plain, moved, separate] =
            [(false, false), (true, false), (true, true)].map(|(moves, is_separate)| {
                let ((mut stage, world), mut dice) =
                    (figure_at(REMOTE, mode, is_separate), Dice(2));
                stage.walk();
                let hashes = Vec::from_iter((0..60).map(|step| {
                    if moves {
                        let mut origin = world
                            .resource_mut::<PhysicsOrigin>(stage.world_mut())
                            .unwrap();
                        origin.move_to(REMOTE + dice.vector([1e9, 30.0][step % 2]).as_dvec3());
                    }
                    stage.step(1);
                    physics_in(&stage, world).hash()
                }));
                assert_eq!(stage.errors(), []);
                let height = (hips(&stage) - REMOTE).y;
                assert!(
                    if mode == Limp {
                        (0.0..0.6).contains(&height)
                    } else {
                        height > 0.8
                    },
                    "{height}"
                );
                if mode == Powered {
                    move_origin(&mut stage, world, REMOTE);
                    assert_below(stage.error(), 0.03);
                }
                hashes
            });
        assert!(plain == moved && plain == separate);
    }
}

#[test]
fn it_is_teleported_any_distance() {
    for mode in [Animated, Powered] {
        let (mut stage, world) = figure_at(DVec3::ZERO, mode, false);
        stage.step(30);
        let before = hips(&stage);
        stage.add(ExactPosition(REMOTE));
        stage.step(2);
        assert!(hips(&stage).distance(REMOTE + before) < 5e-3);
        move_origin(&mut stage, world, REMOTE);
        assert_below(stage.worst_error(20), 0.02);
        assert_near(stage.shown("Hips"), before.as_vec3(), 0.02);
    }
}

#[test]
fn it_keeps_its_pose_on_a_long_journey() {
    let mut stage = Stage::bare(default());
    let character = stage.character;
    stage
        .world_mut()
        .resource_mut::<PhysicsOrigin>()
        .follow(character);
    stage.add((RigidBody::Kinematic, SkinnedRagdoll::new(Powered)));
    stage.step(30);
    let place = |stage: &Stage| (hips(stage) - stage.exact_position(character)).as_vec3();
    let before = place(&stage);
    for step in 0..240 {
        stage.add(LinearVelocity(Vec3::X * (20.0 * step as f32).min(2000.0)));
        stage.step(1);
        if step > 170 {
            assert_near(place(&stage), before, 0.01);
        }
    }
    assert_near(
        stage.shown("Hips") - stage.drawn(character).translation(),
        before,
        0.02,
    );
}

#[test]
fn its_bodies_go_with_it_to_another_world() {
    let (mut stage, _) = figure_at(DVec3::ZERO, Limp, false);
    stage.run_for(2.0);
    let (before, world) = (hips(&stage), stage.spawn(SeparateWorld));
    stage.spawn((Collider::half_space(Vec3::Y), ChildOf(world)));
    stage.add(ChildOf(world));
    stage.step(20);
    assert_eq!(stage.errors(), []);
    assert!(physics_in(&stage, world).has_body(stage.part("Hips").body));
    assert_eq!(stage.diagnostics().awake_bodies, 0);
    assert!(hips(&stage).distance(before) < 0.05);
}
