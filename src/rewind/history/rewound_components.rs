//! Components that are rewound along with the simulation, such as a character's state or a rope's.

use std::sync::Arc;

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::math::DVec3;
use crate::world::{OriginMoved, PhysicsWorld, PhysicsWorlds, WorldFinder, WorldId};

/// A component that holds a controller's state from step to step. Register it with [`HistoryApp::add_to_history`], and
/// scrubbing shows its past values too.
pub trait Rewind: Component<Mutability = Mutable> + Clone + PartialEq {
    /// The value to show while this past value is scrubbed to. Entities are not rewound, so they still match the live
    /// value.
    fn shown(&self, _live: &Self) -> Self {
        self.clone()
    }

    /// The value to use when the game continues from this past value. The past state is still shown when it is called.
    fn resumed(&self, _live: &Self, _entity: Entity, _world: &mut World) -> Self {
        self.clone()
    }

    /// Makes any `Vec3` points that it shows relative to this [origin](crate::PhysicsOrigin), from exact ones that it
    /// keeps. It is called when the origin moves, and on a past value before that is used.
    fn follow_origin(&mut self, _origin: DVec3) {}
}

/// Lets a game rewind its own components along with the [`PhysicsHistory`](crate::PhysicsHistory).
pub trait HistoryApp {
    /// Records this component after each step. Call it once for each type.
    fn add_to_history<C: Rewind>(&mut self) -> &mut Self;
}

impl HistoryApp for App {
    fn add_to_history<C: Rewind>(&mut self) -> &mut Self {
        let mut components = self.world_mut().get_resource_or_init::<RewoundTypes>();
        components
            .captures
            .push(|world| world.run_system_cached(capture::<C>).unwrap_or_default());
        self.add_observer(follow_origin::<C>)
    }
}

fn follow_origin<C: Rewind>(
    moved: On<OriginMoved>,
    worlds: PhysicsWorlds,
    mut components: Query<(Entity, &mut C), Allow<Disabled>>,
) {
    let Some(origin) = worlds.get(moved.world).map(PhysicsWorld::origin) else {
        return;
    };
    for (_, mut component) in components
        .iter_mut()
        .filter(|it| worlds.id_of(it.0) == moved.world)
    {
        component.set_if_neq(at_origin(C::clone(&component), origin));
    }
}

fn at_origin<C: Rewind>(mut value: C, origin: DVec3) -> C {
    value.follow_origin(origin);
    value
}

/// The current world's origin, if the entity is still in that world.
fn origin_for(entity: Entity, world: &World) -> Option<DVec3> {
    let physics = world.resource::<PhysicsWorld>();
    (WorldId::of(world, entity) == physics.id).then_some(physics.origin)
}

/// The values after one step.
pub type RewoundValues = Vec<(Entity, Arc<dyn RewoundValue>)>;

type Undo = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// One function for each type that was added to history, which copies that type's values.
#[derive(Resource, Default)]
pub struct RewoundTypes {
    captures: Vec<fn(&mut World) -> RewoundValues>,
}

/// While the past is shown, each of these puts a live value back.
#[derive(Default)]
struct Undos(Vec<Undo>);

fn undos(world: &mut World) -> &mut Vec<Undo> {
    let physics = world.resource_mut::<PhysicsWorld>().into_inner();
    &mut physics.extensions.get_or_default::<Undos>().0
}

pub trait RewoundValue: Send + Sync {
    fn show(&self, entity: Entity, world: &mut World) -> Option<Undo>;
    fn resume(&self, entity: Entity, world: &mut World) -> Option<()>;
}

impl<C: Rewind> RewoundValue for C {
    fn show(&self, entity: Entity, world: &mut World) -> Option<Undo> {
        let origin = origin_for(entity, world)?;
        let mut component = world.get_mut::<C>(entity)?;
        let shown = at_origin(self.shown(&component), origin);
        let live = component.replace_if_neq(shown.clone())?;
        // Keep any value that the game has written in the meantime.
        Some(Box::new(move |world| {
            let origin = world.resource::<PhysicsWorld>().origin;
            let [shown, live] = [shown, live].map(|it| at_origin(it, origin));
            // A value with a NaN equals nothing, so a write to it cannot be seen.
            let is_unwritten = |it: &Mut<C>| **it == shown || shown.ne(&shown);
            if let Some(mut component) = world.get_mut::<C>(entity).filter(is_unwritten) {
                *component = live;
            }
        }))
    }

    fn resume(&self, entity: Entity, world: &mut World) -> Option<()> {
        let origin = origin_for(entity, world)?;
        let live = world.get::<C>(entity).filter(|&live| live != self)?.clone();
        let resumed = self.resumed(&live, entity, world);
        *world.get_mut::<C>(entity)? = at_origin(resumed, origin);
        Some(())
    }
}

/// A value that has not changed is shared with the step before.
fn capture<C: Rewind>(
    components: Query<(Entity, &C)>,
    worlds: WorldFinder,
    mut physics: ResMut<PhysicsWorld>,
) -> RewoundValues {
    let last: &mut EntityHashMap<Arc<C>> = physics.extensions.get_or_default();
    last.retain(|&entity, old| components.get(entity).is_ok_and(|(_, new)| *new == **old));
    let share = |(entity, component): (Entity, &C)| {
        let shared = last
            .entry(entity)
            .or_insert_with(|| Arc::new(component.clone()));
        (entity, shared.clone() as Arc<dyn RewoundValue>)
    };
    components
        .iter()
        .filter(|it| worlds.is_here(it.0))
        .map(share)
        .collect()
}

pub fn capture_all(world: &mut World) -> RewoundValues {
    let captures = world.resource::<RewoundTypes>().captures.clone();
    captures
        .into_iter()
        .flat_map(|capture| capture(world))
        .collect()
}

/// Gives the components the values of a past step, until the next call.
pub fn show(world: &mut World, values: RewoundValues) {
    put_back(world);
    let new = values
        .into_iter()
        .filter_map(|(entity, it)| it.show(entity, world))
        .collect();
    *undos(world) = new;
}

/// Makes the values of a past step the live ones.
pub fn resume(world: &mut World, values: RewoundValues) {
    put_back(world);
    for (entity, value) in values {
        value.resume(entity, world);
    }
}

/// Puts the live values back.
fn put_back(world: &mut World) {
    for undo in std::mem::take(undos(world)) {
        undo(world);
    }
}
