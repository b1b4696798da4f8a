//! The examples in the README and the chapters of the manual.

fn manual_readme() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn main() -> AppExit {
        App::new()
            .add_plugins((DefaultPlugins, PhysicsPlugins::default()))
            .add_systems(Startup, setup)
            .run()
    }

    fn setup(mut commands: Commands) {
        commands.spawn((RigidBody::Static, Collider::cylinder(4.0, 0.2)));
        commands.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(0.0, 4.0, 0.0)));
    }
}

#[cfg(feature = "viewer")]
fn manual_character_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn setup(mut commands: Commands) {
        commands.spawn((CharacterController::new(0.3, 1.8), Transform::from_xyz(0.0, 1.0, 0.0)));
    }

    fn steer(mut input: Single<&mut CharacterInput>, keys: Res<ButtonInput<KeyCode>>) {
        input.walk = if keys.pressed(KeyCode::KeyW) { Vec3::NEG_Z * 4.0 } else { Vec3::ZERO };
        if keys.just_pressed(KeyCode::Space) {
            input.jump = 5.0;
        }
    }
}

#[cfg(feature = "viewer")]
fn manual_character_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn knock_over(mut commands: Commands) {
        let guard = Ragdoll::new(1.8, 80.0)
            .with_linear_velocity(Vec3::X * 3.0)
            .spawn(&mut commands, Transform::from_xyz(0.0, 2.0, 0.0));
        commands.entity(guard[RagdollPart::Head]).insert(Restitution::new(0.3));
    }
}

fn manual_collisions_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn spawn_ball(mut commands: Commands) {
        commands
            .spawn((RigidBody::Dynamic, Collider::sphere(0.1), CollisionEventsEnabled))
            .observe(|hit: On<CollisionStart>| println!("hit {} at {} m/s", hit.collider2, hit.approach_speed));
    }

    fn count(mut starts: MessageReader<CollisionStart>) {
        println!("{} new collisions", starts.read().count());
    }
}

fn manual_collisions_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn spawn_hooked(commands: &mut Commands, shooter: Entity) {
        commands.spawn((Collider::cuboid(4.0, 0.2, 2.0), ContactHook::one_way(Dir3::Y)));
        commands.spawn((Collider::cuboid(8.0, 0.2, 1.0), ContactHook::conveyor(Vec3::X * 2.0)));

        let bullet = (RigidBody::Dynamic, Collider::sphere(0.01));
        commands.spawn((bullet, ContactHook::new(move |contact| contact.keep = contact.other != shooter)));
    }
}

#[cfg(feature = "inspector")]
fn manual_debugger() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn main() -> AppExit {
        App::new().add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsInspectorPlugin)).run()
    }
}

fn manual_guide_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn setup(mut commands: Commands) {
        commands.spawn((RigidBody::Static, Collider::cuboid(20.0, 1.0, 20.0)));
        commands.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 4.0, 0.0)));
    }
}

fn manual_guide_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    #[derive(Component)]
    struct Rocket;

    fn plugin(app: &mut App) {
        app.add_systems(FixedUpdate, thrust.before(PhysicsSystems::Prepare));
    }

    fn thrust(mut rockets: Query<Forces, With<Rocket>>) {
        for mut rocket in &mut rockets {
            rocket.apply_local_force(Vec3::Y * 30.0);
        }
    }
}

fn manual_history_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn plugin(app: &mut App) {
        app.add_systems(FixedUpdate, stir.run_if(physics_is_stepping).before(PhysicsSystems::Prepare));
    }

    fn stir(mut bodies: Query<Forces>) {
        for mut body in &mut bodies {
            body.apply_angular_impulse(Vec3::Y * 0.1);
        }
    }
}

fn manual_history_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn look_back(history: Res<PhysicsHistory>, mut control: ResMut<PhysicsControl>) {
        if let Some(steps) = history.steps() {
            control.scrub_to(steps.end().saturating_sub(30));
        }
    }
}

fn manual_integrators_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn setup(mut commands: Commands, mut settings: ResMut<PhysicsSettings>) {
        settings.integrator = Integrator::VelocityVerlet;
        commands.spawn((RigidBody::Dynamic, Collider::sphere(0.5), BodyIntegrator(Integrator::RungeKutta4)));
    }
}

fn manual_integrators_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn add_air(mut commands: Commands) {
        commands.spawn(ForceField::new(|body| -0.02 * body.velocity * body.velocity.length()));
    }
}

fn manual_joints_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn hang(commands: &mut Commands, post: Entity, door: Entity) {
        commands.spawn(
            RevoluteJoint::new(post, door)
                .with_anchor(Vec3::new(0.0, 1.0, 0.0))
                .with_hinge_axis(Vec3::Y)
                .with_angle_limits(-1.5, 1.5)
                .with_spring(JointSpring::new(0.5, 1.0)),
        );
    }
}

fn manual_joints_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn put_up(commands: &mut Commands, wall: Entity, shelf: Entity, screw: Vec3) {
        commands
            .spawn(FixedJoint::new(wall, shelf).with_anchor(screw).with_break_force(400.0))
            .observe(|broken: On<JointBroken>, mut commands: Commands| commands.entity(broken.entity).despawn());
    }
}

#[cfg(feature = "gltf")]
fn manual_levels_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn setup(mut commands: Commands, assets: Res<AssetServer>) {
        commands
            .spawn((
                WorldAssetRoot(assets.load("level.glb#Scene0")),
                ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
                    .with_constructor_for_name("Crate*", ColliderConstructor::ConvexHullFromMesh)
                    .without_constructor_for_name("Foliage"),
            ))
            .observe(|_: On<ColliderConstructorHierarchyReady>, mut commands: Commands| {
                commands.spawn((CharacterController::default(), Transform::from_xyz(0.0, 1.0, 0.0)));
            });
    }
}

#[cfg(feature = "gltf")]
fn manual_levels_2() {
    use bevy::{prelude::*, world_serialization::WorldInstanceReady};
    use bevy_impetus::prelude::*;

    fn loosen(level: On<WorldInstanceReady>, children: Query<&Children>, names: Query<&Name>, mut commands: Commands) {
        for node in children.iter_descendants(level.entity) {
            if names.get(node).is_ok_and(|name| name.as_str() == "Crate") {
                commands.entity(node).insert((RigidBody::Dynamic, Mass(25.0)));
            }
        }
    }
}

#[cfg(feature = "ggrs")]
fn manual_multiplayer() {
    use bevy::prelude::*;
    use bevy_ggrs::prelude::*;
    use bevy_impetus::prelude::*;

    /// A player's input is a direction along X: -1, 0 or 1.
    type Config = GgrsConfig<i8>;

    #[derive(Component, Clone, Copy)]
    #[require(Rollback)]
    struct Player(usize);

    fn plugin(app: &mut App) {
        app.add_plugins((GgrsPlugin::<Config>::default(), PhysicsRollbackPlugin))
            .rollback_component_with_copy::<Player>()
            .add_systems(GgrsSchedule, move_players.before(PhysicsSystems::Prepare));
    }

    fn move_players(mut players: Query<(&Player, Forces)>, inputs: Res<PlayerInputs<Config>>) {
        for (player, mut body) in &mut players {
            let (direction, _) = inputs[player.0];
            body.apply_force(Vec3::X * 20.0 * f32::from(direction));
        }
    }
}

#[cfg(feature = "gizmos")]
fn manual_prediction() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    #[derive(Component)]
    struct Held;

    fn draw_arc(physics: Res<PhysicsWorld>, grenade: Single<Entity, With<Held>>, mut gizmos: Gizmos) -> Result {
        let throw = [BodyEdit::Kind(RigidBody::Dynamic), BodyEdit::LinearVelocity(vec3(8.0, 6.0, 0.0))];
        let prediction = physics.predict(120, throw.map(|edit| (*grenade, edit)))?;
        gizmos.linestrip(prediction.path(*grenade).map(|motion| motion.position), Color::WHITE);
        Ok(())
    }
}

fn manual_queries() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    #[derive(Component)]
    struct Guard;

    fn look(space: SpatialQuery, eye: Single<(Entity, &Transform), With<Guard>>) {
        let (guard, eye) = *eye;
        let filter = SpatialQueryFilter::from_excluded_entities([guard]).without_sensors();
        if let Some(hit) = space.cast_ray(eye.translation, eye.forward(), 50.0, true, &filter) {
            println!("{} is {} m away", hit.body, hit.distance);
        }
    }
}

fn manual_rollback() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn try_again(world: &mut World) -> Result {
        let snapshot = PhysicsSnapshot::save(world)?;
        // ...any number of steps, spawns, despawns and edits...
        snapshot.restore(world)?;
        Ok(())
    }
}

#[cfg(feature = "viewer")]
fn manual_rope_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn hang(commands: &mut Commands, load: Entity) -> Entity {
        Rope::new(vec3(0.0, 5.0, 0.0), RopeEnd::Body(load, vec3(0.0, 0.5, 0.0)), 4.0)
            .with_mass(2.0)
            .with_segments(24)
            .spawn(commands, Name::new("hoist"))
    }
}

#[cfg(feature = "viewer")]
fn manual_rope_2() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn wind(commands: &mut Commands, rope: Entity) {
        commands.entity(rope).insert(RopeWinch::new(1.5, 0.5)); // to 1.5 m, at 0.5 m/s
    }
}

#[cfg(feature = "viewer")]
fn manual_rope_3() {
    use bevy::prelude::*;
    use bevy_impetus::{prelude::*, viewer::RopeTube};

    fn spawn_drawn(commands: &mut Commands, rope: &Rope, hemp: Handle<StandardMaterial>) {
        rope.spawn(commands, (RopeTube::default(), MeshMaterial3d(hemp)));
    }
}

fn manual_scene_format_1() {
    use bevy::prelude::*;
    use bevy_impetus::prelude::*;

    fn setup(mut commands: Commands, assets: Res<AssetServer>) {
        commands.spawn((
            PhysicsSceneRoot(assets.load("door.physics.ron")),
            Transform::from_xyz(10.0, 0.0, 0.0),
        ));
    }
}

fn manual_scene_format_2() {
    use bevy::prelude::*;
    use bevy_impetus::scene::SavedScene;

    fn save(world: &mut World) -> Result {
        SavedScene::capture(world)?.write("assets/level.physics.ron")?;
        Ok(())
    }
}

fn manual_transforms() {
    use bevy::prelude::*;

    #[derive(Component)]
    struct Lift;

    fn raise(mut lift: Single<&mut Transform, With<Lift>>, time: Res<Time>) {
        lift.translation.y = 2.0 * time.elapsed_secs().sin();
    }
}

#[cfg(feature = "viewer")]
fn manual_windows() {
    use bevy::prelude::*;
    use bevy_impetus::{prelude::*, viewer::render_plugin};

    fn main() -> Result<AppExit> {
        let bevy = DefaultPlugins.set(render_plugin()?);
        Ok(App::new().add_plugins((bevy, PhysicsPlugins::default())).run())
    }
}
