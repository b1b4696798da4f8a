//! Poses in Bevy's hierarchy, and which body a collider belongs to.
//!
//! They are worked out from the `Transform`s, since `GlobalTransform` is stale between fixed steps
//! and absent without Bevy's `TransformPlugin`.

use std::iter::successors;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{NoAutoTeleport, RigidBody, Teleport};
use crate::error::PhysicsProblem;
use crate::hierarchy::{
    MAX_HIERARCHY_DEPTH, Placement, PreciseTranslation, WorldPlacement, refine,
};
use crate::math::{DVec3, Pose, WorldPose};
use crate::simulation::BodyId;
use crate::validation;
use crate::world::{ParentFrame, PhysicsWorld, SeparateWorld};

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    transforms: Query<'w, 's, &'static Transform, Allow<Disabled>>,
    precise: Query<'w, 's, &'static PreciseTranslation, Allow<Disabled>>,
    worlds: Query<'w, 's, (), (With<SeparateWorld>, Allow<Disabled>)>,
    bodies: Query<'w, 's, (), (With<RigidBody>, Allow<Disabled>)>,
    teleports: Query<'w, 's, (), (With<Teleport>, Allow<Disabled>)>,
    travellers: Query<'w, 's, (), (With<NoAutoTeleport>, Allow<Disabled>)>,
}

impl Hierarchy<'_, '_> {
    /// A world's children are its roots.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        let parent = self.parents.get(entity).ok().map(ChildOf::parent);
        parent.filter(|&it| !self.worlds.contains(it))
    }

    /// The entity, its parent, and so on up.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        successors(Some(entity), |&entity| self.parent(entity)).take(MAX_HIERARCHY_DEPTH)
    }

    /// The length of the entity's lineage. `None` if it reaches the depth limit, as a cycle does.
    pub fn depth(&self, entity: Entity) -> Option<usize> {
        Some(self.lineage(entity).count()).filter(|&depth| depth < MAX_HIERARCHY_DEPTH)
    }

    /// The entity of the body that a collider belongs to: its own if there is none above it.
    pub fn owner(&self, collider: Entity) -> Entity {
        self.lineage(collider)
            .find(|&entity| self.bodies.contains(entity))
            .unwrap_or(collider)
    }

    /// An entity's transform relative to its parent.
    pub fn local(&self, entity: Entity) -> validation::Checked<Placement> {
        let Ok(transform) = self.transforms.get(entity) else {
            return Ok(Placement::IDENTITY);
        };
        Ok(Placement::new(
            validation::transform(transform)?,
            transform.scale,
        ))
    }

    /// The same in full precision, which for a root is not relative to the origin.
    fn exact_local(
        &self,
        entity: Entity,
        physics: &PhysicsWorld,
    ) -> validation::Checked<WorldPlacement> {
        let (local, precise) = (self.local(entity)?, self.precise.get(entity).ok());
        // Without a `Transform` it is not shifted either, so it stays at the exact place zero.
        let is_shifted = self.parent(entity).is_none() && self.transforms.contains(entity);
        let base = if is_shifted {
            physics.origin
        } else {
            DVec3::ZERO
        };
        let synced = physics
            .registry
            .handles
            .get(&entity)
            .and_then(|it| it.translation);
        let position = refine(local.pose.position, base, &[synced, precise.map(|it| it.0)]);
        Ok(WorldPlacement::new(
            WorldPose::new(position, local.pose.rotation),
            local,
        ))
    }

    /// An entity's pose by its `Transform` and its [parent's frame](Self::parent_frame).
    pub fn world_pose(
        &self,
        entity: Entity,
        physics: &PhysicsWorld,
        moving_pose: impl Fn(BodyId) -> Option<WorldPose>,
    ) -> validation::Checked<WorldPose> {
        self.depth(entity).ok_or(PhysicsProblem::EndlessHierarchy)?;
        let local = self.exact_local(entity, physics)?;
        let parent = self
            .parent_frame(entity, physics, moving_pose)
            .ok_or(PhysicsProblem::InvalidAncestor)?;
        Ok(parent.placement().to_world(local.pose()))
    }

    /// Whether the entity or an ancestor is marked with [`Teleport`].
    pub fn is_teleported(&self, entity: Entity) -> bool {
        self.lineage(entity).any(|it| self.teleports.contains(it))
    }

    /// Whether the entity or an ancestor is marked with [`NoAutoTeleport`].
    pub fn always_travels(&self, entity: Entity) -> bool {
        self.lineage(entity).any(|it| self.travellers.contains(it))
    }

    /// The scale and shear of a body's colliders, at the identity pose. A moving body applies its parent's scale along
    /// its own axes, since a rigid shape cannot change as it rotates.
    pub fn stretch(&self, body: Entity, parent_frame: &ParentFrame, moves: bool) -> Placement {
        let transform = self.transforms.get(body).copied().unwrap_or_default();
        let scale = validation::SCALE
            .check_each(transform.scale)
            .unwrap_or(Vec3::ONE);
        let pose = validation::transform(&transform).ok().filter(|_| !moves);
        (parent_frame.placement().axes * Placement::new(pose.unwrap_or_default(), scale))
            .at(Pose::IDENTITY)
    }

    /// An entity's transform relative to an ancestor. `None` if a `Transform` in between is invalid.
    pub fn relative(&self, entity: Entity, ancestor: Entity) -> Option<Placement> {
        let mut between = self
            .lineage(entity)
            .take_while(|&entity| entity != ancestor);
        between.try_fold(Placement::IDENTITY, |inner, entity| {
            Some(self.local(entity).ok()? * inner)
        })
    }

    /// The world frame of an entity's parent. `None` if an ancestor's `Transform` is invalid. For an ancestor that is
    /// a moving body, the pose comes from `moving_pose`.
    pub fn parent_frame(
        &self,
        entity: Entity,
        physics: &PhysicsWorld,
        moving_pose: impl Fn(BodyId) -> Option<WorldPose>,
    ) -> Option<ParentFrame> {
        let registry = &physics.registry;
        let Some(parent) = self.parent(entity) else {
            return Some(ParentFrame::default());
        };
        let (mut placement, mut moving_ancestor) = (WorldPlacement::IDENTITY, None);
        for ancestor in self.lineage(parent) {
            if let Some(id) = registry.body(ancestor)
                && let Some(pose) = moving_pose(id)
            {
                let stretch = self.stretch(ancestor, &registry.bodies[id].data, true);
                placement = WorldPlacement::new(pose, stretch) * placement;
                moving_ancestor = Some(ancestor);
                break;
            }
            placement = self.exact_local(ancestor, physics).ok()? * placement;
        }
        let placement = (placement != WorldPlacement::IDENTITY).then_some(placement);
        Some(ParentFrame {
            parent: Some(parent),
            moving_ancestor,
            placement,
        })
    }
}
