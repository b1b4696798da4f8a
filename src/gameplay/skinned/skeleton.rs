//! The entities of a character's bones: finding them, reading their pose, and taking back what physics wrote to them.

use std::iter::successors;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::math::DVec3;
use bevy::prelude::*;

use super::layout::{Bone, Layout};
use super::settings::SkinnedRagdoll;
use super::skin::joints_of;
use crate::validation::{self, Checked, POSITION, Quantity};
use crate::{
    ExactPosition, GlobalPose, MAX_HIERARCHY_DEPTH, PhysicsProblem, Placement, Pose,
    PreciseTranslation, RigidBody, SeparateWorld, WorldPose,
};

const SCALE: Quantity = Quantity::signed("a bone's scale", 1e9);

/// Ties a ragdoll to the model in this app. Snapshots leave it alone, as they do the model.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub struct Skeleton {
    pub(super) bones: Vec<Bone>,
    pub(super) entities: Vec<Entity>,
    /// The entities that have skins.
    pub(super) meshes: Vec<Entity>,
    /// The parent of the first joint. Its scale is the model's.
    base: Option<Entity>,
    /// The bones that physics has posed, each with the `Transform` that it had and the one that it was given.
    pub(super) overwritten: Vec<(Entity, [Transform; 2])>,
}

impl Skeleton {
    /// `None` if there is no skin at or below the character.
    pub(super) fn find(world: &World, character: Entity) -> Option<Self> {
        let (tree, mut skeleton) = (tree_of(world, character), Self::default());
        let below = EntityHashSet::from_iter(tree[1..].iter().copied());
        let parent_of = |entity| world.get(entity).map(ChildOf::parent);
        let (mut joints, mut needed) = (EntityHashSet::new(), EntityHashSet::new());
        for &entity in &tree {
            let own = joints_of(world, entity);
            if !own.is_empty() && own.iter().all(|it| below.contains(it)) {
                skeleton.meshes.push(entity);
                joints.extend(own);
            }
        }
        let mut indices = EntityHashMap::new();
        for &entity in tree.iter().rev() {
            if joints.contains(&entity) || needed.contains(&entity) {
                needed.extend([entity].into_iter().chain(parent_of(entity)));
            }
        }
        for &entity in tree[1..].iter().filter(|it| needed.contains(*it)) {
            let name = world.get::<Name>(entity).map(ToString::to_string);
            skeleton.bones.push(Bone {
                name: name.unwrap_or_else(|| format!("bone {}", indices.len())),
                parent: parent_of(entity).and_then(|it| indices.get(&it).copied()),
            });
            indices.insert(entity, skeleton.entities.len());
            skeleton.entities.push(entity);
        }
        skeleton.base = parent_of(*tree.iter().find(|it| joints.contains(*it))?);
        Some(skeleton)
    }

    /// False once the model has been despawned or reloaded.
    pub(super) fn is_present(&self, world: &World) -> bool {
        (self.entities.iter()).all(|&it| world.get::<Transform>(it).is_some())
    }

    pub(super) fn stretch(&self, world: &World) -> Checked<Mat3> {
        let base = self.base.map(|it| placement_of(world, it, |_| None));
        let base = base.transpose()?.map_or(Placement::IDENTITY, |it| it.axes);
        let stretch = (!base.is_flat()).then_some(base.stretch);
        stretch.ok_or(PhysicsProblem::Flattened)
    }

    /// Each bone's `Transform`, as a placement in its parent.
    pub(super) fn locals(&self, world: &World) -> Checked<Vec<Placement>> {
        let local = |(&entity, bone): (&Entity, &Bone)| {
            local_placement(world, entity).map_err(|problem| {
                PhysicsProblem::Ragdoll(format!("bone {:?}: {problem}", bone.name))
            })
        };
        self.entities.iter().zip(&self.bones).map(local).collect()
    }

    /// Each bone's placement relative to the character's position and rotation, at the character's scale.
    pub(super) fn compose(&self, character: Placement, locals: &[Placement]) -> Vec<Placement> {
        let (top, mut placements) = (character.at(Pose::IDENTITY), Vec::new());
        for (bone, &local) in self.bones.iter().zip(locals) {
            placements.push(bone.parent.map_or(top, |it| placements[it]) * local);
        }
        placements
    }

    /// The pose of each part's bone, relative to that of its parent part or of the character.
    pub(super) fn pose(
        &self,
        world: &World,
        character: Placement,
        layout: &Layout,
    ) -> Checked<Vec<Pose>> {
        let placements = self.compose(character, &self.locals(world)?);
        let pose_of = |part: usize| placements[layout.parts[part].bone].pose;
        let local = |index: usize| {
            let parent = layout.parts[index].parent.map_or(Pose::IDENTITY, pose_of);
            let Pose { position, rotation } = parent.to_local(pose_of(index));
            Ok(Pose::new(
                POSITION.check_each(position)?,
                rotation.normalize(),
            ))
        };
        (0..layout.parts.len()).map(local).collect()
    }
}

/// The character and its descendants, parents first. Another ragdoll among them, such as a rider, is left out.
pub fn tree_of(world: &World, character: Entity) -> Vec<Entity> {
    let (mut tree, mut pending) = (Vec::new(), vec![character]);
    while let Some(entity) = pending.pop() {
        tree.push(entity);
        let children = world.get::<Children>(entity).into_iter().flatten().rev();
        pending.extend(children.filter(|&&it| world.get::<SkinnedRagdoll>(it).is_none()));
    }
    tree
}

/// The entity, its parent, and so on up, within its physics world.
pub fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&it: &Entity| world.get(it).map(ChildOf::parent);
    let all = successors(Some(entity), parent).take(MAX_HIERARCHY_DEPTH);
    all.take_while(|&it| world.get::<SeparateWorld>(it).is_none())
}

/// Where an entity is in its world.
#[derive(Clone, Copy)]
pub struct Site {
    pub position: DVec3,
    /// Its rotation and stretch, at no offset.
    pub axes: Placement,
}

impl Site {
    pub fn relative_to(self, base: DVec3) -> Placement {
        let position = (self.position - base).as_vec3();
        (self.axes).at(Pose::new(position, self.axes.pose.rotation))
    }
}

/// `known` may give the pose of any in the entity's lineage, in place of its `Transform`'s.
pub fn placement_of(
    world: &World,
    entity: Entity,
    known: impl Fn(Entity) -> Option<WorldPose>,
) -> Checked<Site> {
    let (mut position, mut axes) = (DVec3::ZERO, Placement::IDENTITY);
    for (depth, entity) in Vec::from_iter(lineage(world, entity))
        .into_iter()
        .rev()
        .enumerate()
    {
        let (placement, known) = (axes * local_placement(world, entity)?, known(entity));
        // Only these have more digits than their `Transform`.
        let is_precise = depth == 0
            || world.get::<RigidBody>(entity).is_some()
            || world.get::<ExactPosition>(entity).is_some()
            || world.get::<PreciseTranslation>(entity).is_some();
        position = match known {
            Some(pose) => pose.position,
            None if is_precise => GlobalPose::of(world, entity).exact.position,
            None => position + placement.pose.position.as_dvec3(),
        };
        axes = placement.at(Pose::turned(
            known.map_or(placement.pose.rotation, |it| it.rotation),
        ));
    }
    let position = validation::exact_position("a coordinate of the position", position)?;
    Ok(Site { position, axes })
}

fn local_placement(world: &World, entity: Entity) -> Checked<Placement> {
    let transform = world.get::<Transform>(entity).copied().unwrap_or_default();
    let pose = Pose::new(
        POSITION.check_each(transform.translation)?,
        validation::rotation("the transform's rotation", transform.rotation)?,
    );
    Ok(Placement::new(pose, SCALE.check_each(transform.scale)?))
}

/// Gives the bones back the pose that they had before physics posed them, but keeps what the game has written since.
pub fn take_back(world: &mut World, character: Entity) {
    let skeleton = world.get_mut::<Skeleton>(character);
    let overwritten = skeleton.map(|mut it| std::mem::take(&mut it.overwritten));
    for (bone, [own, given]) in overwritten.unwrap_or_default() {
        if let Some(mut transform) = world.get_mut::<Transform>(bone) {
            if transform.translation == given.translation {
                transform.translation = own.translation;
            }
            if transform.rotation == given.rotation {
                transform.rotation = own.rotation;
            }
        }
    }
}

/// Does so just before the bones are animated: before the steps for those that are posed in each, and else in
/// `PostUpdate`. Until then, the game sees the pose that was drawn.
pub fn take_back_all<const BEFORE_STEPS: bool>(
    world: &mut World,
    characters: &mut QueryState<(Entity, Option<&SkinnedRagdoll>), With<Skeleton>>,
) {
    let due = characters
        .iter(world)
        .filter(|(_, settings)| !BEFORE_STEPS || settings.is_none_or(|it| it.posed_each_step));
    for character in Vec::from_iter(due.map(|(character, _)| character)) {
        take_back(world, character);
    }
}
