//! What becomes of entities.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use bevy_impetus::SnapshotError;

use super::*;

/// Stands for a mesh, or anything else that a snapshot does not hold.
#[derive(Component)]
struct Looks;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[test]
fn an_entity_that_still_exists_gets_its_saved_components_and_keeps_its_others() {
    let mut rig = Rig::new();
    let (cube, parent) = (rig.cube(0.0, 5.0, 0.0), rig.spawn(at(1.0, 0.0, 0.0)));
    rig.insert(cube, Friction::new(0.2));
    rig.step(1);
    let (snapshot, place) = (rig.save(), *rig.get::<Transform>(cube));

    rig.insert(
        cube,
        (Looks, Mass(7.0), Collider::sphere(2.0), ChildOf(parent)),
    );
    rig.entity(cube).remove::<Friction>();
    rig.insert_resource(Gravity::ZERO);
    rig.settings().substeps = 9;
    rig.step(10);
    rig.insert(cube, Disabled);
    assert_eq!(rig.restore(&snapshot).spawned, []);

    let entity = rig.world().entity(cube);
    assert!(entity.contains::<Looks>());
    assert!(!entity.contains::<Mass>() && !entity.contains::<ChildOf>());
    assert!(!entity.contains::<Disabled>());
    assert_eq!(entity.get(), Some(&Friction::new(0.2)));
    assert_eq!(entity.get(), Some(&Collider::cuboid(1.0, 1.0, 1.0)));
    assert_eq!(entity.get(), Some(&place));
    assert_close(rig.get::<ComputedMass>(cube).value(), 1.0, 1e-6);
    assert_eq!(rig.world().resource::<Gravity>(), &Gravity::default());
    assert_eq!(rig.settings().substeps, 4);
    assert!(rig.exists(parent));
    assert_eq!(rig.ray(vec3(0.0, 0.0, 0.0), Dir3::Y).unwrap().entity, cube);
}

#[test]
fn what_was_spawned_since_is_despawned_and_what_only_got_physics_loses_it() {
    let mut rig = Rig::new();
    let (player, hat) = (rig.spawn((Looks, at(0.0, 0.0, 0.0))), rig.spawn(Looks));
    let snapshot = rig.save();
    rig.insert(player, (RigidBody::Dynamic, Collider::sphere(0.5)));
    let bullet = rig.cube(5.0, 0.0, 0.0);
    let trail = rig.spawn((Looks, ChildOf(bullet)));
    rig.insert(hat, ChildOf(bullet));
    let bystander = rig.spawn(Looks);
    rig.step(3);
    let unseen = rig.cube(9.0, 0.0, 0.0);

    rig.restore(&snapshot);
    assert!([bullet, trail, unseen].iter().all(|&it| !rig.exists(it)));
    assert!([player, hat, bystander].iter().all(|&it| rig.exists(it)));
    let player = rig.world().entity(player);
    assert!(player.contains::<Looks>() && player.contains::<Transform>());
    assert!(!player.contains::<RigidBody>() && !player.contains::<Collider>());
    rig.step(1);
    assert_eq!(rig.diagnostics().bodies, 0);
}

#[test]
fn what_was_despawned_is_spawned_again_and_what_named_it_follows() {
    let mut rig = Rig::new();
    rig.add_to_snapshots::<Health>("Health");
    let floor = rig.floor();
    let door = rig.spawn((Name::new("door"), RigidBody::Dynamic, Health(3), Looks));
    let leaf = rig.spawn((Collider::default(), at(0.0, 3.0, 0.0), ChildOf(door)));
    let hinge = rig.spawn(RevoluteJoint::new(floor, door));
    let walker = rig.spawn((CharacterController::default(), at(5.0, 0.92, 0.0)));
    rig.step(10);
    let snapshot = rig.save();
    rig.entity(door).despawn();
    rig.entity(floor).despawn();
    rig.step(10);

    let restored = rig.restore(&snapshot);
    let [floor, door, leaf] = [floor, door, leaf].map(|saved| restored.entity(saved));
    assert_eq!(restored.spawned, [floor, door, leaf]);
    assert_eq!(restored.entity(hinge), hinge);
    assert_eq!(rig.get::<Name>(door).as_str(), "door");
    assert_eq!(rig.get::<Health>(door), &Health(3));
    assert!(!rig.entity(door).contains::<Looks>());
    assert_eq!(rig.get::<ChildOf>(leaf).parent(), door);
    assert_eq!(rig.get::<RevoluteJoint>(hinge).body2, door);
    assert!(rig.physics().joint(hinge).is_some());
    assert_eq!(
        rig.get::<CharacterState>(walker).ground.unwrap().body,
        floor
    );
}

#[test]
fn an_entity_with_the_id_of_a_lost_one_takes_its_place() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 5.0, 0.0);
    rig.insert(cube, PhysicsId(7));
    rig.step(5);
    let snapshot = rig.save();
    let expected = rig.trace(20);
    rig.entity(cube).despawn();
    rig.step(1);

    let heir = rig.spawn((PhysicsId(7), Looks));
    let restored = rig.restore(&snapshot);
    assert_eq!((restored.entity(cube), restored.spawned), (heir, vec![]));
    assert_same(&rig.trace(20), &expected);
    assert!(rig.entity(heir).contains::<Looks>());
}

#[test]
fn hooks_and_fields_are_told_of_a_respawned_body_by_the_number_that_they_know() {
    let mut rig = Rig::weightless();
    let floor = rig.floor();
    let ball = rig.ball(0.5, vec3(0.0, 0.6, 0.0), Vec3::NEG_Y);
    let told = Arc::new(Mutex::new(Vec::new()));
    let [by_hook, by_field] = [told.clone(), told.clone()];
    let hook = ContactHook::new(move |contact| by_hook.lock().unwrap().push(contact.other));
    rig.insert(floor, hook);
    rig.spawn(ForceField::new(move |body| {
        by_field.lock().unwrap().push(body.entity);
        Vec3::ZERO
    }));
    rig.step(1);
    let snapshot = rig.save();
    rig.entity(ball).despawn();
    assert_ne!(rig.restore(&snapshot).entity(ball), ball);
    told.lock().unwrap().clear();
    rig.step(10);
    let told = told.lock().unwrap();
    assert!(told.len() > 10 && told.iter().all(|&it| it == ball));
}

#[test]
fn a_late_joiner_keeps_the_level_that_it_has_loaded() {
    let level = |rig: &mut Rig| {
        let root = rig.spawn((Name::new("level"), Looks, at(0.0, -1.0, 0.0)));
        let slab = |x| {
            (
                Collider::cuboid(4.0, 1.0, 4.0),
                at(x, 0.0, 0.0),
                Looks,
                ChildOf(root),
            )
        };
        [root, rig.spawn(slab(0.0)), rig.spawn(slab(4.0))]
    };
    let (mut host, mut joiner) = (Rig::new(), Rig::new());
    let saved = level(&mut host);
    let cube = host.cube(2.0, 1.0, 0.0);
    host.step(10);
    let (stray, camera) = (
        joiner.ball(0.5, Vec3::Y * 9.0, Vec3::ZERO),
        joiner.spawn(Looks),
    );
    let own = level(&mut joiner);
    joiner.step(3);

    let restored = joiner.restore(&through_bytes(&host.save()));
    assert_eq!(saved.map(|it| restored.entity(it)), own);
    assert_eq!(restored.spawned, [restored.entity(cube)]);
    assert!(own.iter().all(|&it| joiner.entity(it).contains::<Looks>()));
    assert!(!joiner.exists(stray) && joiner.exists(camera));
    assert_same(&joiner.trace(60), &host.trace(60));
}

#[test]
fn a_games_own_component_is_put_back_added_and_removed() {
    let mut rig = Rig::new();
    rig.add_to_snapshots::<Health>("Health");
    let [hurt, stripped] = [10, 20].map(|points| rig.spawn(Health(points)));
    let body = rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    let snapshot = rig.save();
    rig.get_mut::<Health>(hurt).0 = 1;
    rig.entity(stripped).remove::<Health>();
    rig.insert(body, Health(5));
    let newcomer = rig.spawn(Health(6));

    rig.restore(&snapshot);
    let health = [hurt, stripped, body].map(|it| rig.world().get::<Health>(it).map(|it| it.0));
    assert_eq!(health, [Some(10), Some(20), None]);
    assert!(!rig.exists(newcomer));
}

#[test]
fn a_body_that_another_plugin_hides_is_out_of_physics_until_it_is_shown() {
    #[derive(Component)]
    struct Hidden;

    let hiding = |app: &mut App| app.register_disabling_component::<Hidden>();
    let mut rig = Rig::with_plugins((PhysicsPlugins::default(), hiding));
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(5);
    let snapshot = rig.save();
    let expected = rig.trace(5);
    rig.insert(cube, Hidden);
    rig.step(1);
    assert!(!rig.physics().has_body(cube));

    rig.restore(&snapshot);
    rig.step(1);
    assert!(!rig.physics().has_body(cube));
    rig.entity(cube).remove::<Hidden>();
    rig.restore(&snapshot);
    assert_same(&rig.trace(5), &expected);
}

#[test]
fn saving_or_restoring_within_a_step_or_without_physics_is_refused() {
    let mut rig = Rig::new();
    let snapshot = rig.save();
    let refusal = snapshot.restore(&mut World::new()).unwrap_err();
    assert_eq!(refusal, SnapshotError::NoPhysics);

    let too_early = move |world: &mut World| {
        assert_eq!(snapshot.restore(world).unwrap_err(), SnapshotError::MidStep);
        let refusal = PhysicsSnapshot::save(world).unwrap_err();
        world.spawn(Name::new(refusal.to_string()));
    };
    let between = too_early
        .after(PhysicsSystems::Solve)
        .before(PhysicsSystems::Writeback);
    rig.add_systems(FixedUpdate, between);
    rig.step(1);
    let world = rig.world_mut();
    let mut names = world.query::<&Name>();
    assert!(
        names
            .iter(world)
            .any(|it| it.contains("a step is under way"))
    );
}

#[test]
fn an_observer_of_a_collision_can_go_back_to_a_checkpoint() {
    let mut rig = Rig::new();
    let lava = rig.floor();
    rig.insert(lava, Sensor);
    let cube = rig.cube(0.0, 1.0, 0.0);
    let checkpoint = rig.save();
    rig.add_observer(move |_: On<CollisionStart>, mut commands: Commands| {
        let checkpoint = checkpoint.clone();
        commands.queue(move |world: &mut World| checkpoint.restore(world).map(drop));
    });
    rig.step(100);
    assert!(rig.messages::<CollisionStart>().len() >= 4);
    assert!(rig.get::<Transform>(cube).translation.y > 0.35);
}

fn spawn_two_balls(rig: &mut Rig, root: Entity) -> SpawnedScene {
    let text =
        "(bodies: [(shape: Sphere(radius: 1), grid: (count: (2, 1, 1), spacing: (3, 0, 0)))])";
    let scene: PhysicsScene = text.parse().unwrap();
    scene.spawn(rig.world_mut(), root)
}

fn count_bodies(rig: &mut Rig) -> usize {
    let mut bodies = rig.world_mut().query::<&RigidBody>();
    bodies.iter(rig.world()).count()
}

#[test]
fn a_scene_lists_its_restored_bodies_and_so_can_be_spawned_anew() {
    let mut rig = Rig::new();
    let root = rig.spawn(());
    let first = spawn_two_balls(&mut rig, root);
    rig.step(1);
    let snapshot = rig.save();
    spawn_two_balls(&mut rig, root);
    rig.step(1);

    let restored = rig.restore(&snapshot);
    let heirs = Vec::from_iter(first.bodies.iter().map(|&it| restored.entity(it)));
    assert_eq!(rig.get::<SpawnedScene>(root).bodies, heirs);
    spawn_two_balls(&mut rig, root);
    assert_eq!(count_bodies(&mut rig), 2);
}

#[test]
fn a_scenes_root_that_another_apps_snapshot_lacks_loses_only_its_bodies() {
    let bytes = Rig::new().save().to_bytes().unwrap();
    let mut rig = Rig::new();
    let root = rig.spawn(());
    let lamp = rig.spawn((Looks, ChildOf(root)));
    spawn_two_balls(&mut rig, root);
    rig.step(1);

    rig.restore(&PhysicsSnapshot::from_bytes(&bytes).unwrap());
    assert_eq!(count_bodies(&mut rig), 0);
    assert!(rig.exists(lamp));
    assert!(!rig.world().entity(root).contains::<SpawnedScene>());
}
