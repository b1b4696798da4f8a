//! Why two entities do not push each other.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::components::{Collider, ColliderDisabled, ColliderLoading, RigidBody};
use crate::error::PhysicsProblem;
use crate::simulation::ColliderId;
use crate::world::{PhysicsWorld, WorldId};

/// The result of [`why_not_colliding`]. Its `Display` is a readable sentence.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NoCollision {
    /// There is no collider on this entity or below it, or it has been despawned.
    #[error("{0} has no collider")]
    NoCollider(Entity),
    /// This collider has `ColliderDisabled`, or it or its body is `Disabled`.
    #[error("{0} is disabled")]
    Disabled(Entity),
    /// This entity's collider is still being made.
    #[error("the collider of {0} is still loading")]
    Loading(Entity),
    /// This entity, a collider or an ancestor of one, has an invalid value.
    #[error("{0} is left out because {1}")]
    Faulty(Entity, PhysicsProblem),
    /// They were spawned, moved or changed after the last step.
    #[error("no step has been taken since they were added or changed")]
    NotStepped,
    /// They are in different [physics worlds](crate::SeparateWorld).
    #[error("they are in different worlds")]
    DifferentWorlds,
    /// They belong to one body.
    #[error("they belong to the same body")]
    SameBody,
    /// Their [`CollisionLayers`](crate::CollisionLayers) do not interact.
    #[error("their collision layers do not interact")]
    Layers,
    /// Each is static or kinematic.
    #[error("neither is dynamic")]
    NeitherDynamic,
    /// This joint connects them, and does not let them collide.
    #[error("the joint {0} connects them, and does not have `collide` set")]
    Jointed(Entity),
    /// This collider is a [`Sensor`](crate::Sensor).
    #[error("{0} is a sensor")]
    Sensor(Entity),
    /// They are this many metres apart.
    #[error("they are {0} m apart")]
    Apart(f32),
    /// This collider has a [`ContactHook`](crate::ContactHook), and their contact was dropped.
    #[error("the contact hook of {0} drops their contact")]
    Hook(Entity),
}

/// Says why two entities are not pushing each other, or `None` if they are in contact.
///
/// Each entity may be a collider, a body, or a plain entity with colliders among its descendants. If there are several
/// colliders, the answer is for the pair that comes closest to colliding.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::{NoCollision, prelude::*};
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
/// # let world = app.world_mut();
/// let wall = world.spawn(Collider::default()).id();
/// let door = world.spawn((RigidBody::Kinematic, Collider::default())).id();
/// sync_physics(world);
/// assert_eq!(why_not_colliding(world, wall, door), Some(NoCollision::NeitherDynamic));
/// ```
pub fn why_not_colliding(world: &World, entity1: Entity, entity2: Entity) -> Option<NoCollision> {
    let (first, second) = match [entity1, entity2].map(|it| simulated_colliders(world, it)) {
        [Ok(first), Ok(second)] => (first, second),
        [Err(reason), _] | [_, Err(reason)] => return Some(reason),
    };
    if WorldId::of(world, entity1) != WorldId::of(world, entity2) {
        return Some(NoCollision::DifferentWorlds);
    }
    let Some(physics) = physics_of(world, entity1) else {
        return Some(NoCollision::NotStepped);
    };
    let pairs = first
        .iter()
        .flat_map(|&a| second.iter().map(move |&b| [a, b]));
    let reasons: Option<Vec<_>> = pairs.map(|pair| reason(physics, pair)).collect();
    let reasons = reasons?.into_iter();
    reasons.min_by(|a, b| a.remoteness().total_cmp(&b.remoteness()))
}

fn physics_of(world: &World, entity: Entity) -> Option<&PhysicsWorld> {
    WorldId::of(world, entity).resource(world)
}

impl NoCollision {
    /// Ranks the reasons of several pairs. A filtering rule counts as farther than any distance.
    fn remoteness(&self) -> f32 {
        match *self {
            Self::Hook(_) | Self::NotStepped => 0.0,
            Self::Apart(distance) => distance,
            _ => f32::INFINITY,
        }
    }
}

/// The colliders that an entity stands for, or why the first of them is not simulated.
fn simulated_colliders(world: &World, root: Entity) -> Result<Vec<ColliderId>, NoCollision> {
    let is_body = |entity| world.get::<RigidBody>(entity).is_some();
    let is_group = !is_body(root) && world.get::<Collider>(root).is_none();
    let (mut pending, mut visited) = (vec![root], EntityHashSet::new());
    let (mut ids, mut absent) = (Vec::new(), None);
    while let Some(entity) = pending.pop() {
        if !visited.insert(entity) {
            continue;
        }
        if world.get::<ColliderLoading>(entity).is_some() {
            return Err(NoCollision::Loading(entity));
        }
        let physics = physics_of(world, root);
        let id = physics.and_then(|physics| physics.collider_id(entity));
        match id.filter(|_| world.get::<ColliderDisabled>(entity).is_none()) {
            Some(id) => ids.push(id),
            None if world.get::<Collider>(entity).is_some() => absent = absent.or(Some(entity)),
            None => {}
        }
        let children = world.get::<Children>(entity).into_iter().flatten();
        pending.extend(children.filter(|&&child| is_group || !is_body(child)));
    }
    match absent {
        _ if !ids.is_empty() => Ok(ids),
        Some(collider) => Err(why_absent(world, collider)),
        None => Err(NoCollision::NoCollider(root)),
    }
}

fn why_absent(world: &World, collider: Entity) -> NoCollision {
    if world.get::<ColliderDisabled>(collider).is_some() {
        return NoCollision::Disabled(collider);
    }
    let (faults, mut visited) = (
        physics_of(world, collider).map(|it| &it.faults),
        EntityHashSet::new(),
    );
    let lineage = std::iter::successors(Some(collider), |&it| world.get(it).map(ChildOf::parent));
    let mut lineage = lineage.take_while(|&entity| visited.insert(entity));
    let reason = lineage.find_map(|entity| {
        if world.get::<Disabled>(entity).is_some() {
            return Some(NoCollision::Disabled(entity));
        }
        Some(NoCollision::Faulty(entity, faults?.of(entity)?.clone()))
    });
    reason.unwrap_or(NoCollision::NotStepped)
}

fn reason(physics: &PhysicsWorld, ids: [ColliderId; 2]) -> Option<NoCollision> {
    let (simulation, registry) = (physics.shown(), &physics.registry);
    let records @ [first, second] = ids.map(|id| &registry.colliders[id]);
    let bodies = [first.data.body, second.data.body];
    let sensor = records.into_iter().find(|it| it.data.filter.is_sensor);
    let states = bodies.map(|id| simulation.state.body(id));
    if bodies[0] == bodies[1] {
        return Some(NoCollision::SameBody);
    }
    if !first.data.filter.meets(&second.data.filter) {
        return Some(NoCollision::Layers);
    }
    if let Some(sensor) = sensor.filter(|_| !states.iter().all(|body| body.is_static())) {
        return Some(NoCollision::Sensor(sensor.entity));
    }
    let mut touches = simulation.state.touches().iter();
    if touches.any(|it| it.is_external && ids.iter().all(|id| it.colliders.contains(id))) {
        return None;
    }
    if !states.iter().any(|body| body.is_dynamic()) {
        return Some(NoCollision::NeitherDynamic);
    }
    let joint = registry.joints.iter().find(|(_, joint)| {
        let connects = bodies.iter().all(|body| joint.data.bodies.contains(body));
        connects && !joint.data.collide && physics.joint_id(joint.entity).is_some()
    });
    if let Some((_, joint)) = joint {
        return Some(NoCollision::Jointed(joint.entity));
    }
    let keys = simulation.manifolds_of(bodies[0]);
    let mut views = keys.filter_map(|key| simulation.manifold(key));
    if views.any(|view| ids.iter().all(|id| view.colliders.contains(id)) && view.is_touching()) {
        return None;
    }
    let hooked = records.into_iter().find(|it| it.data.hook.is_some());
    Some(match (simulation.gap_between(ids), hooked) {
        (Some(gap), _) if gap > 0.0 => NoCollision::Apart(gap),
        (_, Some(hooked)) => NoCollision::Hook(hooked.entity),
        _ => NoCollision::NotStepped,
    })
}
