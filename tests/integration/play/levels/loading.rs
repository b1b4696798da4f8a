//! What happens while a level loads.

use super::scenes::spawn_scene;
use super::*;

/// A floor of 10 m whose mesh has yet to come.
fn order_floor(rig: &mut Rig, x: f32) -> Mesh3d {
    let mesh = Mesh3d(rig.world().resource::<Assets<Mesh>>().reserve_handle());
    rig.spawn((
        ColliderConstructorHierarchy::new(TRIMESH),
        at(x, -0.5, 0.0),
        children![mesh.clone()],
    ));
    mesh
}

fn deliver_floor(rig: &mut Rig, mesh: &Mesh3d) {
    let mut meshes = rig.world_mut().resource_mut::<Assets<Mesh>>();
    meshes
        .insert(mesh, Cuboid::new(10.0, 1.0, 10.0).into())
        .unwrap();
    rig.wait_for_hierarchy();
    rig.run_for(1.5);
}

#[test]
fn bodies_and_characters_wait_for_the_first_level_even_over_a_safety_net() {
    let mut rig = rig();
    rig.spawn((Collider::half_space(Vec3::Y), at(0.0, -50.0, 0.0)));
    let floor = order_floor(&mut rig, 0.0);
    let cube = rig.cube(0.0, 1.0, 0.0);
    let person = rig.spawn((CharacterController::default(), at(2.0, 1.0, 0.0)));
    rig.step(10);
    let ball = rig.ball(0.5, vec3(-3.0, 1.0, 0.0), Vec3::Z);
    rig.run_for(1.0);
    assert_eq!([cube, person, ball].map(|it| rig.position(it).y), [1.0; 3]);
    deliver_floor(&mut rig, &floor);
    for (body, height) in [(cube, 0.5), (person, 0.91), (ball, 0.5)] {
        assert_close(rig.position(body).y, height, 0.002);
    }
    assert!(rig.position(ball).z > 1.0);
}

#[test]
fn a_running_game_goes_on_while_a_piece_streams_in_and_only_what_is_over_that_waits() {
    let mut rig = rig();
    let first = order_floor(&mut rig, 0.0);
    let person = rig.spawn((CharacterController::default(), at(3.0, 1.0, 0.0)));
    deliver_floor(&mut rig, &first);

    let second = order_floor(&mut rig, 10.0);
    let [near, far] = [0.0, 10.0].map(|x| rig.cube(x, 2.0, 3.0));
    let shot = rig.ball(0.1, Vec3::X * -20.0, Vec3::NEG_X);
    rig.insert(person, CharacterInput::walking(Vec3::X * 2.0));
    rig.run_for(3.0);
    assert_close(rig.position(near).y, 0.5, 0.002);
    assert_eq!(rig.position(far).y, 2.0);
    assert!(rig.position(shot).y < -40.0);
    assert_near(rig.position(person), vec3(5.2, 0.85, 0.0), 0.2);

    deliver_floor(&mut rig, &second);
    assert_close(rig.position(far).y, 0.5, 0.002);
    assert_close(rig.position(person).y, 0.91, 0.002);
}

#[test]
fn a_snapshot_from_any_moment_of_the_loading_keeps_the_level() {
    let mut rig = rig();
    spawn_scene(
        &mut rig,
        "playground.glb",
        ColliderConstructorHierarchy::new(TRIMESH),
    );
    let cube = rig.cube(0.0, 0.5, 9.0);
    let mut snapshots = Vec::new();
    rig.wait_until(|rig| {
        snapshots.push(PhysicsSnapshot::save(rig.world_mut()).unwrap());
        rig.world().resource::<Readiness>().0 > 0
    });
    let count = |rig: &mut Rig| {
        rig.world_mut()
            .query::<&Collider>()
            .iter(rig.world())
            .count()
    };
    let colliders = count(&mut rig);
    for snapshot in [
        &snapshots[snapshots.len() - 2],
        &snapshots[1],
        &snapshots[0],
    ] {
        rig.insert_resource(Readiness(0));
        snapshot.restore(rig.world_mut()).unwrap();
        rig.wait_for_hierarchy();
        rig.step(30);
        assert_eq!((count(&mut rig), rig.errors()), (colliders, vec![]));
        assert_close(rig.position(cube).y, 0.5, 0.002);
    }
}
