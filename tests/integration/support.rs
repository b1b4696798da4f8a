//! A headless app that takes one physics step per update.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::ecs::system::{RunSystemOnce, SystemState};
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::ForcesItem;
use bevy_impetus::prelude::*;

pub use crate::common::{Dice, box_triangles};

/// The size of the default gravity.
pub const G: f32 = 9.81;
/// The length of a step.
pub const DT: f32 = 1.0 / 60.0;

/// A place where `f32` is 8 m coarse.
pub const FAR: DVec3 = DVec3::new(1e8, 1e6, -1e8);

/// An [`App`] with physics at 60 Hz.
pub struct Rig(App);

/// The messages of one kind that no test has taken yet.
#[derive(Resource)]
struct Received<M: Message>(Vec<M>);

fn receive<M: Message + Clone>(app: &mut App) {
    let keep = |mut new: MessageReader<M>, mut all: ResMut<Received<M>>| {
        all.0.extend(new.read().cloned());
    };
    app.insert_resource(Received::<M>(Vec::new()))
        .add_systems(Last, keep.run_if(on_message::<M>));
}

pub fn keep_history(app: &mut App) {
    app.init_resource::<PhysicsHistory>();
}

impl Rig {
    pub fn new() -> Self {
        Self::with_plugins(PhysicsPlugins::default())
    }

    pub fn weightless() -> Self {
        let mut rig = Self::new();
        rig.insert_resource(Gravity::ZERO);
        rig
    }

    pub fn with_history() -> Self {
        Self::with_plugins((PhysicsPlugins::default(), keep_history))
    }

    /// The plugins must include [`PhysicsPlugins`].
    pub fn with_plugins<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins(MinimalPlugins)
            .add_plugins(plugins)
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .add_plugins((
                receive::<PhysicsError>,
                receive::<CollisionStart>,
                receive::<CollisionEnd>,
                receive::<JointBroken>,
            ));
        app.finish();
        // No time passes in the first update.
        app.update();
        Self(app)
    }

    pub fn origin(&mut self) -> Mut<'_, PhysicsOrigin> {
        self.world_mut().resource_mut()
    }

    /// Moves the origin now. What is spawned with a `Transform` afterwards is relative to it.
    pub fn set_origin(&mut self, to: DVec3) {
        self.origin().move_to(to);
        sync_physics(self.world_mut());
    }

    #[track_caller]
    pub fn exact_position(&self, body: Entity) -> DVec3 {
        let physics = WorldId::of(self.world(), body).resource::<PhysicsWorld>(self.world());
        physics
            .and_then(|it| it.exact_position(body))
            .expect("it is no body")
    }

    pub fn settings(&mut self) -> Mut<'_, PhysicsSettings> {
        self.world_mut().resource_mut()
    }

    pub fn control(&mut self) -> Mut<'_, PhysicsControl> {
        self.world_mut().resource_mut()
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.world().resource()
    }

    pub fn diagnostics(&self) -> &PhysicsDiagnostics {
        self.world().resource()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    /// Spawns a static slab, 200 m square, whose top is at y = 0.
    pub fn floor(&mut self) -> Entity {
        self.spawn((
            RigidBody::Static,
            Collider::cuboid(200.0, 1.0, 200.0),
            at(0.0, -0.5, 0.0),
        ))
    }

    /// Spawns a dynamic cube of 1 m and 1 kg.
    pub fn cube(&mut self, x: f32, y: f32, z: f32) -> Entity {
        self.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(1.0, 1.0, 1.0),
            at(x, y, z),
        ))
    }

    /// Spawns a dynamic ball of density 1.
    pub fn ball(&mut self, radius: f32, position: Vec3, velocity: Vec3) -> Entity {
        let motion = (
            Transform::from_translation(position),
            LinearVelocity(velocity),
        );
        self.spawn((RigidBody::Dynamic, Collider::sphere(radius), motion))
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.entity(entity).insert(bundle);
    }

    pub fn step(&mut self, steps: usize) {
        for _ in 0..steps {
            self.update();
        }
    }

    /// Makes each update a frame at this rate, with as many steps as fall in it.
    pub fn render_at(&mut self, hertz: f64) {
        let frame = Duration::from_secs_f64(hertz.recip());
        self.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    }

    /// Where an entity is drawn, by Bevy's own maths.
    pub fn drawn(&self, entity: Entity) -> GlobalTransform {
        let local = *self.get::<Transform>(entity);
        let parent = self.world().get::<ChildOf>(entity);
        parent.map_or(local.into(), |it| self.drawn(it.parent()) * local)
    }

    pub fn ray(&mut self, from: Vec3, along: Dir3) -> Option<RayHitData> {
        let cast = move |space: SpatialQuery| space.cast_ray(from, along, 1000.0, true, &default());
        self.world_mut().run_system_once(cast).unwrap()
    }

    pub fn run_for(&mut self, seconds: f32) {
        self.step((seconds / DT).round() as usize);
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).expect("the component is missing")
    }

    #[track_caller]
    pub fn get_mut<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut()
            .get_mut(entity)
            .expect("the component is missing")
    }

    pub fn position(&self, body: Entity) -> Vec3 {
        self.get::<Position>(body).0
    }

    pub fn rotation(&self, body: Entity) -> Quat {
        self.get::<Rotation>(body).0
    }

    pub fn velocity(&self, body: Entity) -> Vec3 {
        self.get::<LinearVelocity>(body).0
    }

    pub fn spin(&self, body: Entity) -> Vec3 {
        self.get::<AngularVelocity>(body).0
    }

    pub fn is_asleep(&self, body: Entity) -> bool {
        self.world().entity(body).contains::<Sleeping>()
    }

    /// Applies forces or impulses to a body for the next step.
    pub fn push(&mut self, body: Entity, apply: impl FnOnce(&mut ForcesItem)) {
        let world = self.world_mut();
        apply(&mut world.query::<Forces>().get_mut(world, body).unwrap());
    }

    /// The errors reported since this was last called.
    pub fn errors(&mut self) -> Vec<PhysicsError> {
        self.messages()
    }

    /// The messages of one kind since this was last called.
    pub fn messages<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Received<M>>().0)
    }

    pub fn collisions<T>(&mut self, ask: impl FnOnce(&Collisions) -> T) -> T {
        let mut state = SystemState::<Collisions>::new(self.world_mut());
        ask(&state.get(self.world()).unwrap())
    }
}

impl Deref for Rig {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.0
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

#[track_caller]
pub fn assert_close(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// A box as twelve triangles.
pub fn box_mesh(size: Vec3) -> Collider {
    let (vertices, triangles) = box_triangles(size);
    Collider::trimesh(vertices, triangles)
}

impl Dice {
    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(3.0))
    }
}
