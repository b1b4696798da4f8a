//! Poses in Bevy's hierarchy, and which body a collider belongs to.
//!
//! They are worked out from the `Transform`s, since `GlobalTransform` is stale between fixed steps
//! and absent without Bevy's `TransformPlugin`.

use std::iter::successors;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{NoAutoTeleport, RigidBody, Teleport};
use crate::hierarchy::{MAX_HIERARCHY_DEPTH, Placement};
use crate::math::Pose;
use crate::simulation::BodyId;
use crate::validation;
use crate::world::{ParentFrame, Registry};

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    transforms: Query<'w, 's, &'static Transform, Allow<Disabled>>,
    bodies: Query<'w, 's, (), (With<RigidBody>, Allow<Disabled>)>,
    teleports: Query<'w, 's, (), (With<Teleport>, Allow<Disabled>)>,
    travellers: Query<'w, 's, (), (With<NoAutoTeleport>, Allow<Disabled>)>,
}

impl Hierarchy<'_, '_> {
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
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
        (parent_frame.placement() * Placement::new(pose.unwrap_or_default(), scale))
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
        registry: &Registry,
        moving_pose: impl Fn(BodyId) -> Option<Pose>,
    ) -> Option<ParentFrame> {
        let Some(parent) = self.parent(entity) else {
            return Some(ParentFrame::default());
        };
        let (mut placement, mut moving_ancestor) = (Placement::IDENTITY, None);
        for ancestor in self.lineage(parent) {
            if let Some(id) = registry.body(ancestor)
                && let Some(pose) = moving_pose(id)
            {
                let stretch = self.stretch(ancestor, &registry.bodies[id].data, true);
                placement = stretch.at(pose) * placement;
                moving_ancestor = Some(ancestor);
                break;
            }
            placement = self.local(ancestor).ok()? * placement;
        }
        let placement = (placement != Placement::IDENTITY).then_some(placement);
        Some(ParentFrame {
            parent: Some(parent),
            moving_ancestor,
            placement,
        })
    }
}
