//! The examples in the API reference.

#[cfg(feature = "inspector")]
fn reference_debug_inspector() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsInspectorPlugin))
        .run();
}

#[cfg(feature = "gizmos")]
fn reference_debug() {
    use bevy::prelude::*;
    use bevy_impetus::{debug::DebugDraw, prelude::*};

    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsDebugPlugin))
        .add_systems(Startup, |mut draw: ResMut<DebugDraw>| draw.colliders = true)
        .run();
}

fn reference_collisions_contacts() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    #[derive(Component)]
    struct Scales;
    fn weigh(scales: Single<Entity, With<Scales>>, collisions: Collisions, time: Res<Time<Fixed>>) {
        let pairs = collisions.collisions_with(*scales);
        let impulse: f32 = pairs.map(|pair| pair.total_normal_impulse_magnitude()).sum();
        println!("{} N", impulse / time.timestep().as_secs_f32());
    }
    App::new().add_systems(Update, weigh);
}

fn reference_collisions_events() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn spawn_coin(mut commands: Commands) {
        commands.spawn((Collider::sphere(0.3), Sensor)).observe(
            |start: On<CollisionStart>, mut commands: Commands| commands.entity(start.entity).try_despawn(),
        );
    }
}

#[test]
fn reference_collisions_explain() {
    use bevy::prelude::*;
    use bevy_impetus::{NoCollision, prelude::*};
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
    let world = app.world_mut();
    let wall = world.spawn(Collider::default()).id();
    let door = world.spawn((RigidBody::Kinematic, Collider::default())).id();
    sync_physics(world);
    assert_eq!(why_not_colliding(world, wall, door), Some(NoCollision::NeitherDynamic));
}

#[test]
fn reference_filter() {
    use bevy_impetus::prelude::*;
    #[derive(Clone, Copy)]
    enum Layer { Level, Player, Enemy }

    impl PhysicsLayer for Layer {
        fn to_bits(&self) -> u32 { 1 << *self as u32 }
    }

    let player = CollisionLayers::new(Layer::Player, [Layer::Level, Layer::Enemy]);
    assert!(player.interacts_with(CollisionLayers::default()) && !player.interacts_with(player));
}

fn reference_forces() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn blow(mut bodies: Query<Forces>) {
        for mut body in &mut bodies {
            let wind = Vec3::X * 5.0 - body.linear_velocity();
            body.apply_force(0.2 * wind);
        }
    }
    App::new().add_systems(FixedUpdate, blow.before(PhysicsSystems::Prepare));
}

fn reference_hook() {
    use bevy_impetus::prelude::*;
    // Glass that stops slow things only.
    let pane = ContactHook::new(|contact| {
        contact.keep = contact.was_kept || contact.relative_velocity.length() < 20.0;
    });
}

fn reference_integration() {
    use bevy_impetus::prelude::*;
    let planet = ForceField::new(|body| -body.position.normalize() * body.mass * 400.0 / body.position.length_squared());
    let air = ForceField::new(|body| -0.02 * body.velocity * body.velocity.length());
}

#[test]
fn reference_locked_axes() {
    use bevy_impetus::prelude::*;
    let upright = LockedAxes::new().lock_rotation_x().lock_rotation_z();
    assert_eq!(upright, LockedAxes::ROTATION_LOCKED.unlock_rotation_y());
}

fn reference_prediction() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    #[derive(Component)]
    struct Held;
    fn aim(physics: Res<PhysicsWorld>, grenade: Single<Entity, With<Held>>) -> Result {
        let throw = [BodyEdit::Kind(RigidBody::Dynamic), BodyEdit::LinearVelocity(vec3(8.0, 6.0, 0.0))];
        let prediction = physics.predict(120, throw.map(|edit| (*grenade, edit)))?;
        let arc: Vec<Vec3> = prediction.path(*grenade).map(|it| it.position).collect();
        Ok(())
    }
    App::new().add_systems(Update, aim);
}

fn reference_query() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    #[derive(Component)]
    struct Gun;
    fn shoot(gun: Single<(Entity, &Transform), With<Gun>>, space: SpatialQuery, mut bodies: Query<Forces>) {
        let (gun, aim) = *gun;
        let filter = SpatialQueryFilter::from_excluded_entities([gun]).without_sensors();
        if let Some(hit) = space.cast_ray(aim.translation, aim.forward(), 100.0, true, &filter)
            && let Ok(mut body) = bodies.get_mut(hit.body)
        {
            body.apply_linear_impulse_at_point(aim.forward() * 5.0, hit.point);
        }
    }
    App::new().add_systems(Update, shoot);
}

fn reference_recording() {
    use bevy::prelude::*;
    use bevy_impetus::PhysicsRecording;

    fn report_a_bug(world: &mut World) -> Result {
        PhysicsRecording::capture(world)?.write("bug.impetus")?;
        Ok(())
    }
}

#[test]
fn reference_snapshot() -> Result<(), impl std::fmt::Debug> {
    use bevy::{prelude::*, time::TimeUpdateStrategy};
    use bevy_impetus::prelude::*;
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let ball = app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(0.5))).id();
    let snapshot = PhysicsSnapshot::save(app.world_mut())?;

    (0..30).for_each(|_| app.update());
    snapshot.restore(app.world_mut())?;
    assert_eq!(app.world().get::<Transform>(ball), Some(&Transform::IDENTITY));
    Ok::<(), bevy_impetus::SnapshotError>(())
}

fn reference_character() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands) {
        commands.spawn((CharacterController::new(0.3, 1.8), Transform::from_xyz(0.0, 1.0, 0.0)));
    }

    fn hop_along(mut characters: Query<(&mut CharacterInput, &CharacterState)>) {
        for (mut input, state) in &mut characters {
            input.walk = Vec3::X * 3.0;
            if state.is_grounded() {
                input.jump = 5.0;
            }
        }
    }
    App::new().add_systems(Startup, setup).add_systems(Update, hop_along);
}

fn reference_ragdoll() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands) {
        let guard = Ragdoll::new(1.8, 80.0).spawn(&mut commands, Transform::from_xyz(0.0, 2.0, 0.0));
        commands.entity(guard[RagdollPart::Head]).insert(Restitution::new(0.3));
    }
}

fn reference_rope() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands) {
        let load = commands.spawn((RigidBody::Dynamic, Collider::sphere(0.3), Mass(50.0))).id();
        let rope = Rope::new(vec3(0.0, 4.3, 0.0), RopeEnd::Body(load, vec3(0.0, 0.3, 0.0)), 4.0)
            .with_mass(2.0)
            .with_segments(24)
            .spawn(&mut commands, Name::new("hoist"));
        commands.entity(rope).insert(RopeWinch::new(1.5, 0.5));
    }
}

#[cfg(feature = "gltf")]
fn reference_levels_constructor() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
        let cone = Mesh3d(meshes.add(Cone::default()));
        commands.spawn((RigidBody::Dynamic, ColliderConstructor::ConvexHullFromMesh, cone));
    }
}

#[cfg(feature = "gltf")]
fn reference_levels_hierarchy() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands, assets: Res<AssetServer>) {
        commands.spawn((
            WorldAssetRoot(assets.load("level.glb#Scene0")),
            ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
                .with_constructor_for_name("Rock*", ColliderConstructor::ConvexHullFromMesh)
                .without_constructor_for_name("Grass"),
        ));
    }
}

#[test]
fn reference_lib() {
    use bevy::{prelude::*, time::TimeUpdateStrategy};
    use bevy_impetus::prelude::*;

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));

    let world = app.world_mut();
    world.spawn((RigidBody::Static, Collider::cuboid(10.0, 1.0, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    let ball = world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 3.0, 0.0))).id();

    for _ in 0..200 {
        app.update();
    }
    let height = app.world().get::<Transform>(ball).unwrap().translation.y;
    assert!((height - 0.5).abs() < 0.01);
}

fn reference_scene_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    fn setup(mut commands: Commands, assets: Res<AssetServer>) {
        commands.spawn(PhysicsSceneRoot(assets.load("sandbox.physics.ron")));
    }
}

#[test]
fn reference_scene_2() -> Result<(), impl std::fmt::Debug> {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;
    let scene: PhysicsScene = r#"(bodies: [(name: "ball", shape: Sphere(radius: 0.5))])"#.parse()?;

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
    let root = app.world_mut().spawn(Transform::from_xyz(0.0, 10.0, 0.0)).id();
    let spawned = scene.spawn(app.world_mut(), root);
    assert_eq!(app.world().get::<Name>(spawned.bodies[0]).unwrap().as_str(), "ball");
    Ok::<(), bevy_impetus::scene::SceneError>(())
}

fn reference_scene_save() {
    use bevy::prelude::*;
    use bevy_impetus::scene::SavedScene;

    fn save(world: &mut World) -> Result {
        SavedScene::capture(world)?.write("assets/level.physics.ron")?;
        Ok(())
    }
}

#[cfg(feature = "viewer")]
fn reference_viewer_backend() {
    use bevy::prelude::*;
    fn main() -> Result<(), bevy_impetus::viewer::NoAdapter> {
    App::new().add_plugins(DefaultPlugins.set(bevy_impetus::viewer::render_plugin()?));
    Ok(())
    }
}
