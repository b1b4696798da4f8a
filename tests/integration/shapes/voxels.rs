use super::*;

/// 32 m square and 2 m deep, with its top at zero.
fn terrain(rig: &mut Rig) -> Entity {
    let grid = Voxels::from_boxes(Vec3::splat(0.5), [[ivec3(-32, -4, -32), ivec3(31, -1, 31)]]);
    rig.spawn((RigidBody::Static, Collider::from(grid)))
}

fn dig_a_pit(rig: &mut Rig, terrain: Entity) {
    let world = rig.world_mut();
    (world.commands().entity(terrain))
        .edit_voxels(|grid| grid.dig_box(ivec3(-2, -2, -2), ivec3(1, -1, 1)));
    world.flush();
}

#[test]
fn a_crate_falls_into_a_pit_while_its_neighbour_sleeps_on() {
    let mut rig = Rig::new();
    let terrain = terrain(&mut rig);
    let [above, beside] = [0.0, 2.5].map(|x| rig.cube(x, 0.5, 0.0));
    rig.insert(beside, CollisionEventsEnabled);
    rig.run_for(2.0);
    dig_a_pit(&mut rig, terrain);
    for _ in 0..60 {
        rig.step(1);
        assert!(rig.is_asleep(beside));
    }
    assert_close(rig.position(above).y, -0.5, 2e-3);
    assert!(rig.collisions(|it| it.contains(beside, terrain)));
    assert!(rig.messages::<CollisionEnd>().is_empty());
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_hit_names_the_voxel_to_dig_at_any_scale() {
    for kind in [RigidBody::Static, RigidBody::Dynamic] {
        for scale in [Vec3::ONE, vec3(-2.0, 0.5, 1.0)] {
            let mut rig = Rig::weightless();
            let terrain = terrain(&mut rig);
            rig.insert(terrain, (kind, Transform::from_scale(scale)));
            for depth in 0..4 {
                let hit = from_above(&mut rig, 3.3 * scale.x, -1.2).unwrap();
                assert_close(hit.point.y, -0.5 * depth as f32 * scale.y, 1e-4);
                let voxel = hit.sub_shape.voxel.unwrap();
                assert_eq!(voxel, ivec3(6, -1 - depth, -3));
                rig.entity(terrain).edit_voxels(move |grid| grid.dig(voxel));
            }
            assert_eq!(from_above(&mut rig, 3.3 * scale.x, -1.2), None);
            let inside = vec3(-4.0, -0.2, 4.0) * scale;
            let out = ask(&mut rig, |space| space.project_point(inside, false, ALL)).unwrap();
            assert!(out.is_inside);
            assert_near(out.point, inside.with_y(0.0), 1e-4);
        }
    }
}

#[test]
fn an_empty_grid_collides_with_nothing_until_it_is_filled() {
    let mut rig = Rig::new();
    let grids = [RigidBody::Static, RigidBody::Dynamic]
        .map(|kind| rig.spawn((kind, Collider::voxels(Vec3::ONE, &[]))));
    let ball = rig.ball(0.25, vec3(0.5, 0.5, 0.5), Vec3::ZERO);
    rig.run_for(0.5);
    assert_close(rig.velocity(ball).y, -0.5 * G, 1e-3);
    rig.entity(grids[0])
        .edit_voxels(|grid| grid.fill(ivec3(0, -3, 0)));
    rig.run_for(1.0);
    assert_close(rig.position(ball).y, -1.75, 1e-3);
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_bad_edit_is_reported_and_changes_nothing() {
    let mut rig = Rig::new();
    let (terrain, cube) = (terrain(&mut rig), rig.cube(0.0, 0.5, 0.0));
    let before = rig.get::<Collider>(terrain).clone();
    rig.entity(terrain)
        .edit_voxels(|grid| grid.fill_sphere(Vec3::ZERO, 1e4));
    rig.step(1);
    assert_eq!(shape_error(&mut rig, terrain), ShapeError::TooManyVoxels);
    assert_eq!(*rig.get::<Collider>(terrain), before);
    rig.entity(cube).edit_voxels(|grid| grid.dig(IVec3::ZERO));
    rig.step(1);
    assert_eq!(shape_error(&mut rig, cube), ShapeError::NotVoxels);
}

#[test]
fn snapshots_and_history_take_an_edit_back() {
    let mut rig = Rig::with_history();
    let terrain = terrain(&mut rig);
    rig.cube(0.0, 0.5, 0.0);
    rig.step(60);
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    let play = |rig: &mut Rig| {
        dig_a_pit(rig, terrain);
        rig.step(40);
        PhysicsSnapshot::save(rig.world_mut()).unwrap().hash()
    };
    let first = play(&mut rig);
    for (step, height) in [(50, 0.0), (80, -1.0), (55, 0.0)] {
        rig.control().scrub_to(step);
        rig.update();
        assert_close(
            rig.ray(vec3(0.8, 5.0, 0.8), Dir3::NEG_Y).unwrap().point.y,
            height,
            1e-5,
        );
    }
    rig.control().resume();
    rig.update();
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(rig.world_mut())
        .unwrap();
    assert_eq!(play(&mut rig), first);
}

#[test]
fn a_character_walks_level_over_seams_and_knows_its_voxel() {
    let mut rig = Rig::new();
    let terrain = terrain(&mut rig);
    let walker = rig.spawn((CharacterController::default(), at(-6.0, 1.0, -3.0)));
    rig.run_for(1.0);
    let start = rig.position(walker);
    rig.get_mut::<CharacterInput>(walker).walk = vec3(0.8, 0.0, 0.6);
    for _ in 0..120 {
        rig.step(1);
        assert_close(rig.position(walker).y, start.y, 1e-4);
    }
    let end = rig.position(walker);
    assert!(end.distance(start) > 1.0);
    assert_near((end - start).normalize(), vec3(0.8, 0.0, 0.6), 1e-3);
    let contact = rig
        .collisions(|it| it.get(walker, terrain))
        .unwrap()
        .manifolds[0]
        .points[0];
    let voxel = contact.sub_shape2.voxel.unwrap().as_vec3();
    assert_near((voxel + 0.5) * 0.5, end.with_y(-0.25), 0.5);
}
