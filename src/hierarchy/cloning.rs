//! Cloning components that refer to other entities.
//!
//! Bevy clones a tree breadth first, and maps each component's entities as it reaches it. So a joint or a list would
//! still refer to deeper entities of the original. They are mapped again once the whole tree is cloned.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::{ComponentCloneCtx, EntityHashMap, SourceComponent};
use bevy::prelude::*;

use super::depth::MAX_HIERARCHY_DEPTH;

/// The trees that have been cloned, by the clone's root.
#[derive(Resource, Default)]
pub struct Clones(EntityHashMap<Tree>);

struct Tree {
    original: Entity,
    /// The original's descendants, parents first: each with its parent, and its place among the children.
    descendants: Vec<(Entity, Entity, usize)>,
    unmapped: Vec<(Entity, fn(&mut World, Entity, &mut EntityHashMap<Entity>))>,
}

/// A `clone_behavior = Custom(..)` for a component that lists its entity's descendants in `#[entities]` fields. If the
/// whole tree is cloned, the clone lists its own descendants once [`finish_clones`] has run. If only the entity is
/// cloned, the clone does not get the component.
pub fn clone_descendant_list<C: Component<Mutability = Mutable> + Clone>(
    source: &SourceComponent,
    context: &mut ComponentCloneCtx,
) {
    if context.linked_cloning() || context.moving() {
        clone_entity_references::<C>(source, context);
    }
}

/// The clone behaviour for a component that may refer to any entity.
pub fn clone_entity_references<C: Component<Mutability = Mutable> + Clone>(
    source: &SourceComponent,
    context: &mut ComponentCloneCtx,
) {
    let Some(component) = source.read::<C>() else {
        return;
    };
    context.write_target_component(component.clone());
    if !context.linked_cloning() {
        return;
    }
    let (source, target) = (context.source(), context.target());
    context.queue_deferred(move |world, mapper| {
        let lineage = std::iter::successors(Some(source), |&it| world.get(it).map(ChildOf::parent));
        let pairs = lineage
            .take(MAX_HIERARCHY_DEPTH)
            .map(|it| (it, mapper.get_mapped(it)));
        let Some((original, clone)) = pairs.take_while(|(old, new)| old != new).last() else {
            return;
        };
        world.try_resource_scope(|world, mut clones: Mut<Clones>| {
            let tree = clones
                .0
                .entry(clone)
                .or_insert_with(|| Tree::of(world, original));
            tree.unmapped.push((target, map_again::<C>));
        });
    });
}

fn map_again<C: Component<Mutability = Mutable>>(
    world: &mut World,
    entity: Entity,
    map: &mut EntityHashMap<Entity>,
) {
    if let Some(mut component) = world.get_mut::<C>(entity) {
        C::map_entities(&mut component, map);
    }
}

impl Tree {
    fn of(world: &World, original: Entity) -> Self {
        let (mut descendants, mut parents) = (Vec::new(), vec![original]);
        while let Some(parent) = parents.pop() {
            let children = world.get::<Children>(parent).into_iter().flatten();
            for (place, &child) in children
                .enumerate()
                .filter(|&(_, &child)| child != original)
            {
                descendants.push((child, parent, place));
                parents.push(child);
            }
        }
        Self {
            original,
            descendants,
            unmapped: Vec::new(),
        }
    }
}

/// Remaps the joints and lists of newly cloned trees to refer to the clones. Physics does this before each step, so
/// call it only if you need to read such a list sooner.
pub fn finish_clones(world: &mut World) {
    if world
        .get_resource::<Clones>()
        .is_none_or(|clones| clones.0.is_empty())
    {
        return;
    }
    for (clone, tree) in std::mem::take(&mut world.resource_mut::<Clones>().0) {
        let mut map = EntityHashMap::from([(tree.original, clone)]);
        for (original, parent, place) in tree.descendants {
            let children = map.get(&parent).and_then(|&it| world.get::<Children>(it));
            let clone = children.and_then(|children| children.get(place).copied());
            map.extend(clone.map(|clone| (original, clone)));
        }
        for (entity, map_again) in tree.unmapped {
            map_again(world, entity, &mut map);
        }
    }
}
