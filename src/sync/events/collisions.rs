//! Collision events.
//!
//! Start and end events are the differences between two steps' lists of touching pairs. So each start has exactly one
//! end, whatever was despawned, edited or rewound in between.

use bevy::prelude::*;

use crate::components::{CollisionEventsEnabled, RigidBody, Sensor};
use crate::math::DVec3;
use crate::simulation::{ColliderId, Touch};
use crate::world::{ActiveCollision, ActiveCollisions, EventKey, PhysicsWorld, WorldId};

/// Sent when two colliders start touching, if at least one is a [`Sensor`] or has [`CollisionEventsEnabled`].
///
/// It is sent once as a message, and to the observers of each side that asked for it, at the end of
/// [`PhysicsSystems::Writeback`](crate::PhysicsSystems).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn spawn_coin(mut commands: Commands) {
///     commands.spawn((Collider::sphere(0.3), Sensor)).observe(
///         |start: On<CollisionStart>, mut commands: Commands| commands.entity(start.entity).try_despawn(),
///     );
/// }
/// ```
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CollisionStart {
    /// The entity whose observers are triggered. It is the one with the [`Sensor`] or the [`CollisionEventsEnabled`]:
    /// either `collider1` or its body.
    pub entity: Entity,
    /// The collider that asked for the event.
    pub collider1: Entity,
    /// The other collider.
    pub collider2: Entity,
    /// The [`RigidBody`] of the first collider, if it has one.
    pub body1: Option<Entity>,
    /// The rigid body of the second collider, if it has one.
    pub body2: Option<Entity>,
    /// The contact point, relative to the [origin](crate::PhysicsOrigin).
    pub point: Vec3,
    /// The same in full precision.
    #[reflect(default)]
    pub exact_point: DVec3,
    /// The contact normal, from the first collider to the second.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres per second.
    pub approach_speed: f32,
    /// How hard they pushed each other apart over the whole step in which they met, in newton
    /// seconds. It is zero for a sensor.
    #[reflect(default)]
    pub impulse: f32,
    /// Whether either is a sensor.
    pub is_sensor: bool,
    /// The world in which it happened.
    #[reflect(default)]
    pub world: WorldId,
    /// The value of [`PhysicsWorld::steps`] after the step in which it happened.
    pub step: u64,
    /// Whether this event was already sent for this step, before physics was rewound and replayed it.
    pub is_replayed: bool,
}

/// Sent when the two colliders of a [`CollisionStart`] stop touching. It has the same entities and goes to the same
/// observers, though those entities may have been despawned or disabled since.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CollisionEnd {
    /// The entity whose observers are triggered. It is the one with the [`Sensor`] or the [`CollisionEventsEnabled`]:
    /// either `collider1` or its body.
    pub entity: Entity,
    /// The collider that asked for the event.
    pub collider1: Entity,
    /// The other collider.
    pub collider2: Entity,
    /// The [`RigidBody`] of the first collider, if it has one.
    pub body1: Option<Entity>,
    /// The rigid body of the second collider, if it has one.
    pub body2: Option<Entity>,
    /// The world in which it happened.
    #[reflect(default)]
    pub world: WorldId,
    /// The value of [`PhysicsWorld::steps`] after the step in which it happened.
    pub step: u64,
    /// Whether this event was already sent for this step, before physics was rewound and replayed it.
    pub is_replayed: bool,
}

/// The collision events of one step.
#[derive(Default)]
pub struct CollisionEvents {
    ended: Vec<Sides>,
    started: Vec<Sides>,
}

/// A start event as seen by each side that listens for it.
type Sides = [Option<CollisionStart>; 2];

/// Compares the step just taken with the one before.
pub fn gather_collision_events(world: &mut World) -> CollisionEvents {
    let mut active_collisions =
        std::mem::take(&mut world.resource_mut::<PhysicsWorld>().active_collisions);
    let ActiveCollisions { current, previous } = &mut active_collisions;
    std::mem::swap(current, previous);
    let (physics, mut ended, mut started) =
        (world.resource::<PhysicsWorld>(), Vec::new(), Vec::new());
    let mut earlier = previous.drain(..).peekable();
    for touch in physics.live.state.touches() {
        let Some(new) = ActiveCollision::of(physics, *touch) else {
            continue;
        };
        let mut continued = None;
        while let Some(old) = earlier.next_if(|old| old.ids() <= new.ids()) {
            if old.is_same(&new) {
                continued = Some(old);
            } else {
                ended.push(old);
            }
        }
        current.push(continued.unwrap_or_else(|| {
            let new = new.with_listeners(world);
            started.push(new);
            new
        }));
    }
    ended.extend(earlier);
    let mut physics = world.resource_mut::<PhysicsWorld>();
    physics.active_collisions = active_collisions;
    CollisionEvents {
        ended: describe(&mut physics, ended, EventKey::End),
        started: describe(&mut physics, started, EventKey::Start),
    }
}

/// For a world that goes.
pub fn end_all_collisions(physics: &mut PhysicsWorld) -> CollisionEvents {
    let active = std::mem::take(&mut physics.active_collisions.current);
    CollisionEvents {
        ended: describe(physics, active, EventKey::End),
        ..default()
    }
}

fn describe(
    physics: &mut PhysicsWorld,
    collisions: Vec<ActiveCollision>,
    key: fn([ColliderId; 2]) -> EventKey,
) -> Vec<Sides> {
    let sides = collisions.into_iter().map(|collision| {
        let is_replayed = physics
            .sent_events
            .is_replay(physics.live.steps, key(collision.ids()));
        collision.starts(physics, is_replayed)
    });
    sides.collect()
}

impl CollisionEvents {
    /// Ends come first, so that a count of what touches an entity is never too high.
    pub fn send(self, world: &mut World) {
        for sides in self.ended {
            let ends = || sides.into_iter().flatten().map(end_of);
            world.write_message_batch(ends().take(1));
            ends().for_each(|it| world.trigger(it));
        }
        for sides in self.started {
            let starts = || sides.into_iter().flatten();
            world.write_message_batch(starts().take(1));
            starts().for_each(|it| world.trigger(it));
        }
    }
}

impl ActiveCollision {
    fn of(physics: &PhysicsWorld, touch: Touch) -> Option<Self> {
        let registry = &physics.registry;
        let [first, second] = touch.colliders.map(|id| registry.colliders.get(id));
        let records = [first?, second?];
        // A character's contacts are listed even if neither collider has events enabled.
        let is_wanted = !touch.is_external || records.iter().any(|it| it.data.filter.reports);
        is_wanted.then(|| Self {
            touch,
            colliders: records.map(|record| record.entity),
            bodies: records.map(|record| registry.bodies[record.data.body].entity),
            rigid_bodies: [None; 2],
            listeners: [None; 2],
        })
    }

    fn with_listeners(self, world: &World) -> Self {
        let registry = &world.resource::<PhysicsWorld>().registry;
        let listener = |side: usize| {
            let filter = registry.colliders[self.touch.colliders[side]].data.filter;
            let collider = self.colliders[side];
            let asks_itself = world.get::<Sensor>(collider).is_some()
                || world.get::<CollisionEventsEnabled>(collider).is_some();
            let entity = if asks_itself {
                collider
            } else {
                self.bodies[side]
            };
            (filter.is_sensor || filter.reports).then_some(entity)
        };
        Self {
            rigid_bodies: self.bodies.map(|it| world.get::<RigidBody>(it).map(|_| it)),
            listeners: [0, 1].map(listener),
            ..self
        }
    }

    fn ids(&self) -> [ColliderId; 2] {
        self.touch.colliders
    }

    fn is_same(&self, other: &Self) -> bool {
        (self.colliders, self.bodies, self.touch.is_sensor)
            == (other.colliders, other.bodies, other.touch.is_sensor)
    }

    fn starts(&self, physics: &PhysicsWorld, is_replayed: bool) -> Sides {
        [(0, 1, 1.0), (1, 0, -1.0)].map(|(own, other, sign): (usize, usize, f32)| {
            Some(CollisionStart {
                entity: self.listeners[own]?,
                collider1: self.colliders[own],
                collider2: self.colliders[other],
                body1: self.rigid_bodies[own],
                body2: self.rigid_bodies[other],
                point: (self.touch.point - physics.origin).as_vec3(),
                exact_point: self.touch.point,
                normal: self.touch.normal * sign,
                approach_speed: self.touch.approach_speed,
                impulse: self.touch.impulse,
                is_sensor: self.touch.is_sensor,
                world: physics.id,
                step: physics.live.steps,
                is_replayed,
            })
        })
    }
}

fn end_of(start: CollisionStart) -> CollisionEnd {
    CollisionEnd {
        entity: start.entity,
        collider1: start.collider1,
        collider2: start.collider2,
        body1: start.body1,
        body2: start.body2,
        world: start.world,
        step: start.step,
        is_replayed: start.is_replayed,
    }
}
