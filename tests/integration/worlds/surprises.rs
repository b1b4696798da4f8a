//! Worlds and origins in unusual orders and combinations.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{FAR, Rig, assert_close, assert_near, at};

fn arena(rig: &mut Rig) -> Entity {
    let floor = (Collider::cuboid(200.0, 1.0, 200.0), at(0.0, -0.5, 0.0));
    rig.spawn((SeparateWorld, children![floor]))
}

fn void(rig: &mut Rig) -> Entity {
    rig.spawn((SeparateWorld, PerWorld(Gravity::ZERO)))
}

fn cube_in(rig: &mut Rig, parent: Entity, x: f32, y: f32, z: f32) -> Entity {
    let cube = rig.cube(x, y, z);
    rig.insert(cube, ChildOf(parent));
    cube
}

fn counts(rig: &Rig, id: impl Into<WorldId>) -> (usize, usize) {
    let id: WorldId = id.into();
    let diagnostics = id.resource::<PhysicsDiagnostics>(rig.world()).unwrap();
    (diagnostics.bodies, diagnostics.joints)
}

fn save(rig: &mut Rig, world: Entity) -> PhysicsSnapshot {
    with_world(rig.world_mut(), world, PhysicsSnapshot::save)
        .unwrap()
        .unwrap()
}

fn restore(rig: &mut Rig, world: Entity, snapshot: &PhysicsSnapshot) {
    with_world(rig.world_mut(), world, |it| snapshot.restore(it))
        .unwrap()
        .unwrap();
}

#[test]
fn joints_survive_when_their_bodies_leave_a_world_that_is_despawned_in_the_same_frame() {
    let mut rig = Rig::new();
    let [old, lobby] = [arena(&mut rig), arena(&mut rig)];
    let car = rig.spawn((Transform::IDENTITY, ChildOf(old)));
    let [a, b] = [0.0, 2.0].map(|x| cube_in(&mut rig, car, x, 0.5, 0.0));
    rig.spawn((DistanceJoint::new(a, b), ChildOf(car)));
    rig.step(3);
    assert_eq!(counts(&rig, old), (3, 1));
    rig.insert(car, ChildOf(lobby));
    rig.entity(old).despawn();
    rig.step(3);
    assert_eq!(counts(&rig, lobby), (3, 1));
}

#[test]
fn joints_survive_the_removal_of_the_marker() {
    let mut rig = Rig::new();
    let world = arena(&mut rig);
    let [a, b] = [0.0, 2.0].map(|x| cube_in(&mut rig, world, x, 0.5, 0.0));
    rig.spawn(DistanceJoint::new(a, b));
    rig.step(3);
    rig.entity(world).remove::<SeparateWorld>();
    rig.step(3);
    assert_eq!(counts(&rig, WorldId::Main), (3, 1));
}

#[test]
fn a_sleeper_that_leaves_a_world_as_it_is_despawned_arrives_awake() {
    let mut rig = Rig::new();
    let old = arena(&mut rig);
    let cube = cube_in(&mut rig, old, 0.0, 0.5, 0.0);
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube));
    rig.entity(cube).remove::<ChildOf>();
    rig.entity(old).despawn();
    rig.run_for(0.5);
    assert!(rig.position(cube).y < 0.0, "it hangs in the air");
}

#[test]
fn a_field_that_is_given_a_parent_in_another_world_acts_there() {
    let mut rig = Rig::weightless();
    let world = void(&mut rig);
    let [here, there] = [
        rig.cube(0.0, 0.0, 0.0),
        cube_in(&mut rig, world, 0.0, 0.0, 0.0),
    ];
    let wind = rig.spawn(ForceField::new(|_| Vec3::X));
    rig.step(1);
    rig.insert(wind, ChildOf(world));
    rig.run_for(1.0);
    let speeds = [rig.velocity(here).x, rig.velocity(there).x];
    assert!(speeds[0] < 0.1 && speeds[1] > 0.9, "{speeds:?}");
}

#[test]
fn a_field_goes_along_with_the_level_that_it_is_part_of() {
    let mut rig = Rig::weightless();
    let [first, second] = [void(&mut rig), void(&mut rig)];
    let level = rig.spawn((Transform::IDENTITY, ChildOf(first)));
    let cube = cube_in(&mut rig, level, 0.0, 0.0, 0.0);
    rig.spawn((ForceField::new(|_| Vec3::X), ChildOf(level)));
    rig.step(1);
    rig.insert(level, ChildOf(second));
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).x, 1.0, 0.1);
}

#[test]
fn a_body_below_a_static_one_is_placed_alike_wherever_the_origin_is() {
    let places = [DVec3::ZERO, DVec3::X * 1000.0, FAR].map(|origin| {
        let mut rig = Rig::weightless();
        let dock = rig.spawn((RigidBody::Static, Collider::sphere(0.1), at(3.1, 0.2, 2.3)));
        rig.step(1);
        rig.set_origin(origin);
        let cube = cube_in(&mut rig, dock, 0.0, 2.0, 0.0);
        rig.step(1);
        rig.exact_position(cube)
    });
    assert_eq!(places, [places[0]; 3]);
}

#[test]
fn a_caster_on_a_static_body_is_aimed_alike_wherever_the_origin_is() {
    let mut rig = Rig::weightless();
    rig.spawn((Collider::cuboid(1.0, 50.0, 50.0), at(10.5, 0.0, 0.0)));
    let eye = RayCaster::new(Vec3::ZERO, Dir3::X);
    let turret = rig.spawn((RigidBody::Static, eye, at(3.0, 0.0, 0.0)));
    rig.step(2);
    assert_close(rig.get::<RayHits>(turret)[0].distance, 7.0, 1e-3);
    rig.set_origin(FAR);
    rig.step(2);
    assert_close(rig.get::<RayHits>(turret)[0].distance, 7.0, 1e-3);
}

#[test]
fn freezing_a_far_ship_leaves_what_is_bolted_to_it_in_place() {
    let mut rig = Rig::weightless();
    let ship = rig.spawn((
        RigidBody::Kinematic,
        ExactPosition(FAR),
        LinearVelocity(Vec3::X * 3.0),
    ));
    let mast = rig.spawn((
        RigidBody::Static,
        Collider::sphere(0.5),
        at(0.0, 2.0, 0.0),
        ChildOf(ship),
    ));
    rig.step(60);
    rig.insert(ship, RigidBody::Static);
    rig.step(3);
    let offset = rig.exact_position(mast) - rig.exact_position(ship);
    assert_near(offset.as_vec3(), Vec3::Y * 2.0, 1e-3);
}

#[test]
fn a_group_can_be_sent_to_an_exact_place_in_another_world() {
    let mut rig = Rig::weightless();
    let world = void(&mut rig);
    rig.get_mut::<PerWorld<PhysicsOrigin>>(world)
        .move_to(DVec3::X * 1000.0);
    let squad = rig.spawn((Transform::IDENTITY, ChildOf(world)));
    let cube = cube_in(&mut rig, squad, 0.0, 0.0, 0.0);
    rig.step(3);
    let other = void(&mut rig);
    rig.insert(squad, (ChildOf(other), ExactPosition(dvec3(5.0, 0.0, 0.0))));
    rig.step(3);
    assert_near(rig.exact_position(cube).as_vec3(), Vec3::X * 5.0, 1e-3);
}

#[test]
fn restoring_a_world_does_not_strip_a_visitor_of_its_physics() {
    let mut rig = Rig::new();
    let [game, lobby] = [arena(&mut rig), arena(&mut rig)];
    let player = cube_in(&mut rig, lobby, 0.0, 0.5, 0.0);
    rig.step(3);
    let start = save(&mut rig, game);
    rig.insert(player, ChildOf(game));
    rig.step(3);
    restore(&mut rig, game, &start);
    rig.step(1);
    let player = rig.world().entity(player);
    assert!(player.contains::<RigidBody>() && player.contains::<Collider>());
}

#[test]
fn two_worlds_are_rolled_back_over_a_move_in_either_order() {
    for order in [[0, 1], [1, 0]] {
        let mut rig = Rig::new();
        let worlds = [arena(&mut rig), arena(&mut rig)];
        let player = cube_in(&mut rig, worlds[0], 0.0, 3.0, 0.0);
        rig.step(3);
        let snapshots = worlds.map(|it| save(&mut rig, it));
        let play = |rig: &mut Rig| {
            rig.step(3);
            rig.insert(player, ChildOf(worlds[1]));
            rig.step(3);
            (rig.exact_position(player), worlds.map(|it| counts(rig, it)))
        };
        let expected = play(&mut rig);
        for index in order {
            restore(&mut rig, worlds[index], &snapshots[index]);
        }
        assert_eq!(play(&mut rig), expected, "{order:?}");
    }
}

#[test]
fn loading_a_game_does_not_spill_a_newer_ships_cabin_into_the_main_world() {
    let mut rig = Rig::new();
    rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    let bytes = PhysicsSnapshot::save(rig.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    let ship = arena(&mut rig);
    rig.insert(
        ship,
        (
            RigidBody::Dynamic,
            Collider::sphere(3.0),
            at(50.0, 0.0, 0.0),
        ),
    );
    cube_in(&mut rig, ship, 0.0, 0.5, 0.0);
    rig.step(3);
    let saved = PhysicsSnapshot::from_bytes(&bytes).unwrap();
    saved.restore(rig.world_mut()).unwrap();
    rig.step(2);
    assert_eq!(counts(&rig, WorldId::Main), (1, 0));
}

#[test]
fn a_body_that_carries_its_own_joint_stays_in_the_world_of_its_parent() {
    let mut rig = Rig::weightless();
    let world = void(&mut rig);
    let [car, trailer] = [rig.cube(0.0, 0.0, 0.0), rig.cube(2.0, 0.0, 0.0)];
    rig.insert(trailer, DistanceJoint::new(car, trailer));
    rig.step(2);
    assert_eq!(counts(&rig, WorldId::Main), (2, 1));
    rig.insert(car, ChildOf(world));
    rig.step(2);
    assert_eq!(
        (
            counts(&rig, WorldId::Main),
            counts(&rig, world),
            rig.errors().len()
        ),
        ((1, 0), (1, 0), 1)
    );
}

#[test]
fn a_world_that_spawns_in_several_schedules_gives_the_bits_that_it_gives_alone() {
    type Worlds<'w, 's> = Query<'w, 's, Entity, With<SeparateWorld>>;
    fn before_step(mut commands: Commands, worlds: Worlds, mut x: Local<f32>) {
        *x += 3.0;
        for world in &worlds {
            let door = (RigidBody::Kinematic, Collider::sphere(0.5));
            commands.spawn((door, at(*x, 20.0, 20.0), ChildOf(world)));
        }
    }
    fn after_step(mut commands: Commands, worlds: Worlds, mut x: Local<f32>) {
        *x += 0.3;
        for world in &worlds {
            let group = commands.spawn((Transform::IDENTITY, ChildOf(world))).id();
            let debris = (RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5));
            commands.spawn((debris, at(*x, 0.3, 0.0), ChildOf(group)));
        }
    }
    fn in_frame(mut commands: Commands, worlds: Worlds, mut x: Local<f32>) {
        *x += 0.3;
        for world in &worlds {
            let shot = (RigidBody::Dynamic, Collider::sphere(0.3));
            commands.spawn((shot, at(*x, 0.8, 0.1), ChildOf(world)));
        }
    }
    let [alone, in_company] = [1, 2].map(|count| {
        let mut rig = Rig::new();
        let worlds = Vec::from_iter((0..count).map(|_| arena(&mut rig)));
        rig.step(2);
        rig.add_systems(FixedUpdate, before_step);
        rig.add_systems(FixedLast, after_step);
        rig.add_systems(Update, in_frame);
        rig.step(12);
        rig.get::<PerWorld<PhysicsWorld>>(worlds[0]).0.hash()
    });
    assert_eq!(alone, in_company);
}

#[test]
fn an_observer_of_the_origin_sees_the_worlds_own_components() {
    #[derive(Resource, Default)]
    struct Seen(Vec<DVec3>);
    fn look(
        moved: On<OriginMoved>,
        origins: Query<&PerWorld<PhysicsOrigin>>,
        mut seen: ResMut<Seen>,
    ) {
        if let Some(world) = moved.world.entity() {
            seen.0.push(origins.get(world).unwrap().0.position());
        }
    }
    let mut rig = Rig::new();
    rig.init_resource::<Seen>().add_observer(look);
    let world = arena(&mut rig);
    rig.get_mut::<PerWorld<PhysicsOrigin>>(world).move_to(FAR);
    rig.step(2);
    assert_eq!(rig.world().resource::<Seen>().0, [FAR]);
}

#[test]
fn change_detection_tells_the_truth_about_each_world() {
    #[derive(Resource, Default)]
    struct Seen([usize; 3]);
    fn look(
        history: Res<PhysicsHistory>,
        added: Query<(), Added<PerWorld<PhysicsHistory>>>,
        changed: Query<(), Changed<PerWorld<PhysicsDiagnostics>>>,
        mut seen: ResMut<Seen>,
    ) {
        seen.0[0] += usize::from(history.is_added());
        seen.0[1] += added.iter().count();
        seen.0[2] += changed.iter().count();
    }
    let mut rig = Rig::with_history();
    rig.init_resource::<Seen>().add_systems(Update, look);
    let world = arena(&mut rig);
    rig.insert(world, PerWorld(PhysicsHistory::default()));
    rig.step(10);
    assert_eq!(rig.world().resource::<Seen>().0, [1, 1, 10]);
}

#[test]
fn following_an_entity_that_ignores_the_origin_does_not_run_away() {
    let mut rig = Rig::weightless();
    let camera = rig.spawn((at(600.0, 0.0, 0.0), IgnoresOrigin));
    rig.origin().follow(camera);
    rig.step(20);
    let origin = rig.origin().position();
    assert!(origin.length() < 1000.0, "{origin}");
}

#[test]
fn inserting_an_exact_position_overrides_the_transform_beside_it() {
    for kind in [RigidBody::Static, RigidBody::Dynamic] {
        let mut rig = Rig::weightless();
        let post = rig.spawn((kind, Collider::sphere(0.5), ExactPosition(FAR)));
        rig.step(2);
        let turned = Transform::from_rotation(Quat::from_rotation_y(1.0));
        rig.insert(post, (ExactPosition(FAR), turned));
        rig.step(2);
        assert_eq!(rig.exact_position(post), FAR, "{kind:?}");
    }
}

#[test]
fn an_exact_position_follows_the_transform_of_what_is_a_body_no_longer() {
    let mut rig = Rig::weightless();
    let ghost = rig.spawn((RigidBody::Dynamic, ExactPosition(DVec3::X)));
    rig.step(2);
    rig.entity(ghost).remove::<RigidBody>();
    rig.step(2);
    rig.get_mut::<Transform>(ghost).translation.x = 9.0;
    rig.step(2);
    assert_eq!(rig.get::<ExactPosition>(ghost).0, DVec3::X * 9.0);
}

#[test]
fn a_world_that_was_spawned_before_the_plugin_was_added_steps() {
    fn game(app: &mut App) {
        app.world_mut().spawn(SeparateWorld);
    }
    let mut rig = Rig::with_plugins((game, PhysicsPlugins::default()));
    let mut worlds = rig
        .world_mut()
        .query_filtered::<Entity, With<SeparateWorld>>();
    let world = worlds.single(rig.world()).unwrap();
    let cube = cube_in(&mut rig, world, 0.0, 0.0, 0.0);
    rig.step(10);
    assert!(rig.velocity(cube).y < -1.0);
}
