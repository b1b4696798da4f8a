//! What each world has of its own: settings, pause, origin, events and errors.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{FAR, G, Rig, assert_close, assert_near, at};

#[test]
fn bodies_fall_by_their_own_worlds_gravity_and_meet_no_others() {
    let mut rig = Rig::new();
    rig.floor();
    let moon = rig.spawn((
        SeparateWorld,
        PerWorld(Gravity(Vec3::NEG_Y * 1.62)),
        at(50.0, 0.0, 0.0),
    ));
    let [here, there] = [rig.cube(0.0, 0.5, 0.0), rig.cube_in(moon, 0.0, 0.5, 0.0)];
    rig.run_for(2.0);
    assert_near(rig.position(here), Vec3::Y * 0.5, 1e-3);
    assert_near(
        rig.position(there),
        Vec3::Y * (0.5 - 0.5 * 1.62 * 4.0),
        0.02,
    );
    assert_near(
        rig.drawn(there).translation(),
        rig.position(there) + Vec3::X * 50.0,
        1e-4,
    );
    assert_eq!((rig.bodies_in(WorldId::Main), rig.bodies_in(moon)), (2, 1));
    assert_eq!(*rig.world().resource::<Gravity>(), Gravity::default());
}

#[test]
fn a_world_can_be_a_body_of_another_and_be_inside_a_third() {
    let mut rig = Rig::new();
    let outer = rig.spawn(SeparateWorld);
    let cabin = rig.add_world();
    rig.insert(
        cabin,
        (RigidBody::Dynamic, Collider::sphere(1.0), ChildOf(outer)),
    );
    let cube = rig.cube_in(cabin, 0.0, 0.5, 0.0);
    rig.run_for(1.0);
    assert_close(rig.velocity(cabin).y, -G, 1e-3);
    assert_near(rig.position(cube), Vec3::Y * 0.5, 1e-3);
    assert_close(
        rig.get::<ComputedMass>(cabin).value(),
        4.0 / 3.0 * std::f32::consts::PI,
        1e-4,
    );
    assert_eq!(
        [WorldId::Main, outer.into(), cabin.into()].map(|it| rig.bodies_in(it)),
        [0, 1, 2]
    );
}

#[test]
fn each_world_pauses_and_steps_by_itself_also_while_the_clock_is_stopped() {
    let mut rig = Rig::new();
    let [first, second] = [rig.add_world(), rig.add_world()];
    let steps = |rig: &mut Rig| {
        [WorldId::Main, first.into(), second.into()].map(|it| rig.own::<PhysicsWorld>(it).steps())
    };
    rig.control().pause();
    rig.own::<PhysicsControl>(second).set_speed(0.25);
    rig.step(8);
    assert_eq!(steps(&mut rig), [0, 8, 2]);

    rig.render_at(60.0);
    rig.world_mut().resource_mut::<Time<Virtual>>().pause();
    rig.own::<PhysicsControl>(second).step();
    rig.step(3);
    assert_eq!(steps(&mut rig), [0, 8, 3]);
}

#[test]
fn each_world_has_an_origin() {
    let mut rig = Rig::new();
    let arena = rig.add_world();
    let [here, there] = [rig.cube(0.0, 0.5, 0.0), rig.cube_in(arena, 0.0, 0.5, 0.0)];
    rig.floor();
    rig.own::<PhysicsOrigin>(arena).move_to(DVec3::X * 10.0);
    rig.step(1);
    assert_near(rig.position(here), Vec3::Y * 0.5, 1e-2);
    assert_near(rig.position(there), vec3(-10.0, 0.5, 0.0), 1e-2);
    rig.set_origin(FAR);
    assert_near(
        rig.get::<Transform>(there).translation,
        vec3(-10.0, 0.5, 0.0),
        1e-2,
    );
    assert_eq!(rig.get::<Transform>(arena).translation, -FAR.as_vec3());
}

#[test]
fn events_and_readings_are_those_of_the_bodys_world() {
    #[derive(Resource, Default)]
    struct Seen(Vec<Gravity>);

    let mut rig = Rig::new();
    rig.init_resource::<Seen>().add_observer(
        |_: On<CollisionStart>, gravity: Res<Gravity>, mut seen: ResMut<Seen>| {
            seen.0.push(*gravity);
        },
    );
    rig.world_mut().query::<&ColliderAabb>();
    let worlds = [rig.add_world(), rig.add_world()];
    let cubes = worlds.map(|world| {
        rig.own::<Gravity>(world).y = -20.0;
        let cube = rig.cube_in(world, 0.0, 0.6, 0.0);
        rig.insert(cube, (CollisionEventsEnabled, CollidingEntities::default()));
        cube
    });
    rig.run_for(0.5);
    let starts = rig.messages::<CollisionStart>();
    assert_eq!(
        Vec::from_iter(starts.iter().map(|it| (it.world, it.entity))),
        [0, 1].map(|it| (worlds[it].into(), cubes[it]))
    );
    for (cube, start) in cubes.into_iter().zip(starts) {
        assert_eq!(
            Vec::from_iter(rig.get::<CollidingEntities>(cube).iter().copied()),
            [start.collider2]
        );
        assert_close(rig.get::<ColliderAabb>(cube).min.y, 0.0, 2e-3);
    }
    assert_eq!(rig.world().resource::<Seen>().0, [Gravity::default(); 2]);
}

#[test]
fn a_bad_setting_names_its_world_and_pauses_no_other() {
    let mut rig = Rig::new();
    rig.init_resource::<AutoPause>();
    let [sound, faulty] = [rig.add_world(), rig.add_world()]
        .map(|it| rig.entity(it).insert(PerWorld(AutoPause::default())).id());
    rig.own::<PhysicsSettings>(faulty).substeps = 0;
    let cube = rig.cube_in(faulty, f32::NAN, 0.0, 0.0);
    rig.step(3);
    assert_eq!(
        Vec::from_iter(rig.errors().iter().map(|it| it.entity)),
        [Some(faulty), Some(cube)]
    );
    let paused = [WorldId::Main, sound.into(), faulty.into()]
        .map(|it| rig.own::<PhysicsControl>(it).is_paused());
    assert_eq!(paused, [false, false, true]);
}

#[test]
fn a_clone_of_a_world_runs_as_the_original_does() {
    let mut rig = Rig::new();
    let arena = rig.add_world();
    rig.own::<Gravity>(arena).x = 3.0;
    rig.cube_in(arena, 0.0, 2.0, 0.0);
    let clone = rig
        .entity(arena)
        .clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    rig.step(60);
    assert_eq!(
        (rig.hash_of(clone), rig.bodies_in(clone)),
        (rig.hash_of(arena), 2)
    );
}

#[test]
fn despawning_a_world_from_inside_it_leaves_the_main_one_whole() {
    let mut rig = Rig::with_history();
    rig.cube(0.0, 0.0, 0.0);
    let [arena, other] = [rig.add_world(), rig.add_world()];
    rig.step(5);
    let hash = rig.hash_of(WorldId::Main);
    with_world(rig.world_mut(), arena, |world| {
        assert!(!world.contains_resource::<PhysicsHistory>());
        let inner = with_world(world, WorldId::Main, |world| {
            world.resource::<PhysicsWorld>().hash()
        });
        assert_eq!((inner, WorldId::current(world)), (Some(hash), arena.into()));
        world.despawn(arena);
    });
    assert_eq!(with_world(rig.world_mut(), arena, |_| ()), None);
    assert_eq!(rig.hash_of(WorldId::Main), hash);
    rig.step(5);
    assert_eq!(
        rig.world().resource::<PhysicsHistory>().steps(),
        Some(1..=10)
    );
    assert_eq!(rig.bodies_in(other), 1);
}
