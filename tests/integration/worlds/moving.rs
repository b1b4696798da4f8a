//! Bodies and joints that change worlds, and worlds that come and go.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_impetus::PhysicsProblem;
use bevy_impetus::prelude::*;

use crate::support::{DT, Rig, assert_close, assert_near, at};

fn send(rig: &mut Rig, entity: Entity, to: WorldId) {
    match to.entity() {
        Some(world) => rig.insert(entity, ChildOf(world)),
        None => _ = rig.entity(entity).remove::<ChildOf>(),
    }
}

#[test]
fn a_body_takes_its_velocity_and_its_colliders_to_its_new_world() {
    for hertz in [60.0, 144.0] {
        let mut rig = Rig::weightless();
        let [first, second] =
            [(); 2].map(|()| rig.spawn((SeparateWorld, PerWorld(Gravity::ZERO))).into());
        let group = rig.spawn(at(0.0, 1.0, 0.0));
        let body = rig.spawn((
            RigidBody::Dynamic,
            LinearVelocity(Vec3::X),
            AngularVelocity(Vec3::Y),
            ChildOf(group),
        ));
        rig.spawn((Collider::cuboid(1.0, 2.0, 1.0), ChildOf(body)));
        rig.render_at(hertz);
        for to in [first, second, first, WorldId::Main, second] {
            rig.step(7);
            send(&mut rig, group, to);
            rig.step(7);
            let counts =
                [WorldId::Main, first, second].map(|it| (rig.bodies_in(it) == 1) == (it == to));
            assert_eq!(counts, [true; 3]);
            let seconds = rig.physics().steps() as f32 * DT;
            assert_near(rig.position(body), vec3(seconds, 1.0, 0.0), 1e-4);
            assert_near(rig.spin(body), Vec3::Y, 1e-5);
            assert_close(rig.get::<ComputedMass>(body).value(), 2.0, 1e-5);
        }
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_sleeping_body_wakes_in_its_new_world_and_its_touches_end() {
    for is_paused in [false, true] {
        let mut rig = Rig::new();
        let (arena, void) = (rig.add_world(), rig.spawn(SeparateWorld));
        let cube = rig.cube_in(arena, 0.0, 0.5, 0.0);
        rig.insert(cube, CollisionEventsEnabled);
        rig.run_for(2.0);
        assert!(rig.is_asleep(cube));
        if is_paused {
            rig.own::<PhysicsControl>(arena).pause();
        }
        rig.insert(cube, ChildOf(void));
        rig.run_for(0.5);
        assert!(rig.position(cube).y < -0.5 && !rig.is_asleep(cube));
        rig.own::<PhysicsControl>(arena).resume();
        rig.step(1);
        let ends = rig.messages::<CollisionEnd>();
        assert_eq!(
            Vec::from_iter(ends.iter().map(|it| (it.world, it.entity))),
            [(arena.into(), cube)]
        );
    }
}

#[test]
fn a_joint_between_two_worlds_is_an_error_until_its_bodies_are_together() {
    for moved in 0..2 {
        let mut rig = Rig::new();
        let worlds = [rig.add_world(), rig.add_world()];
        let cubes = [0.0, 2.0].map(|x| rig.cube_in(worlds[0], x, 0.5, 0.0));
        let joint = rig.spawn(DistanceJoint::new(cubes[0], cubes[1]));
        let joints = |rig: &mut Rig| worlds.map(|it| rig.own::<PhysicsDiagnostics>(it).joints);
        rig.step(2);
        assert_eq!((joints(&mut rig), rig.errors()), ([1, 0], vec![]));

        rig.insert(cubes[moved], ChildOf(worlds[1]));
        rig.step(3);
        let errors = Vec::from_iter(rig.errors().into_iter().map(|it| (it.entity, it.problem)));
        assert_eq!(
            (joints(&mut rig), errors),
            (
                [0, 0],
                vec![(Some(joint), PhysicsProblem::JoinedAcrossWorlds)]
            )
        );

        rig.insert(cubes[1 - moved], ChildOf(worlds[1]));
        rig.step(2);
        assert_eq!((joints(&mut rig), rig.errors()), ([0, 1], vec![]));
    }
}

#[test]
fn a_joint_follows_bodies_that_move_together_or_come_late() {
    let mut rig = Rig::new();
    let arena = rig.add_world();
    let late = [(); 2].map(|()| rig.spawn(()));
    let cubes = [0.0, 2.0].map(|x| rig.cube(x, 0.5, 0.0));
    for [first, second] in [late, cubes] {
        rig.spawn(DistanceJoint::new(first, second));
    }
    rig.step(2);
    for (index, body) in late.into_iter().enumerate() {
        rig.insert(
            body,
            (
                RigidBody::Dynamic,
                at(index as f32, 5.0, 0.0),
                ChildOf(arena),
            ),
        );
        rig.insert(cubes[index], ChildOf(arena));
    }
    rig.step(1);
    assert_eq!(
        (
            rig.diagnostics().joints,
            rig.own::<PhysicsDiagnostics>(arena).joints
        ),
        (0, 2)
    );
    assert_eq!(rig.errors(), []);
}

#[test]
fn the_marker_can_come_and_go_above_bodies_that_exist() {
    let mut rig = Rig::new();
    let group = rig.spawn(Transform::IDENTITY);
    let cube = rig.cube_in(group, 0.0, 0.0, 0.0);
    for round in 1..=3 {
        rig.step(10);
        rig.insert(group, SeparateWorld);
        rig.step(10);
        assert_eq!((rig.bodies_in(WorldId::Main), rig.bodies_in(group)), (0, 1));
        assert_close(rig.velocity(cube).y, -9.81 * DT * 20.0 * round as f32, 1e-3);
        rig.entity(group).remove::<SeparateWorld>();
    }
}

#[test]
fn despawning_a_world_ends_its_touches_and_frees_what_it_held() {
    let mut rig = Rig::new();
    let [kept, gone] = [rig.add_world(), rig.add_world()];
    let token = Arc::new(());
    let held = token.clone();
    let field = ForceField::new(move |_| Vec3::X * (Arc::weak_count(&held) as f32));
    rig.insert(gone, PerWorld(PhysicsHistory::default()));
    let cube = rig.cube_in(gone, 0.0, 0.5, 0.0);
    rig.insert(cube, (CollisionEventsEnabled, field));
    rig.step(10);
    with_world(rig.world_mut(), gone, PhysicsSnapshot::save)
        .unwrap()
        .unwrap();

    rig.entity(gone).despawn();
    rig.step(2);
    assert_eq!(Arc::strong_count(&token), 1);
    assert_eq!(rig.messages::<CollisionEnd>().len(), 1);
    assert_eq!(
        (
            rig.bodies_in(WorldId::Main),
            rig.bodies_in(kept),
            rig.errors()
        ),
        (0, 1, vec![])
    );
}
