//! Poses in Bevy's hierarchy.
//!
//! They are worked out from the `Transform`s, since `GlobalTransform` is stale between fixed steps
//! and absent without Bevy's `TransformPlugin`.

use std::iter::successors;
use std::ops::Mul;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::registry::Registry;
use super::{RigidBody, gate};
use crate::math::Pose;
use crate::simulation::{Body, BodyId};

/// Bevy allows a cycle of parents, so a chain as long as this is taken to be one.
const DEEPEST: usize = 1 << 14;

/// A `Transform` in portable maths. Like one, it cannot shear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Placement {
    pub const IDENTITY: Self = Self::scaled(Vec3::ONE);

    pub const fn scaled(scale: Vec3) -> Self {
        Self {
            pose: Pose::IDENTITY,
            scale,
        }
    }

    pub fn to_world(self, local: Pose) -> Pose {
        self.pose * Pose::new(local.position * self.scale, local.rotation)
    }

    #[inline]
    pub fn to_local(self, world: Pose) -> Pose {
        let Pose { position, rotation } = self.pose.to_local(world);
        // Along an axis that is scaled to nothing, any coordinate is as good as another.
        let divisor = Vec3::select(self.scale.cmpeq(Vec3::ZERO), Vec3::ONE, self.scale);
        Pose::new(position / divisor, rotation)
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            pose: self.to_world(inner.pose),
            scale: self.scale * inner.scale,
        }
    }
}

/// How a body hangs in the hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mount {
    pub parent: Option<Entity>,
    /// The nearest dynamic or kinematic body above it.
    pub carrier: Option<Entity>,
    /// Where the parent is in the world; `None` at the identity, which spares writeback the sums.
    pub placement: Option<Placement>,
}

impl Mount {
    pub fn placement(&self) -> Placement {
        self.placement.unwrap_or(Placement::IDENTITY)
    }
}

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    transforms: Query<'w, 's, &'static Transform, Allow<Disabled>>,
    bodies: Query<'w, 's, (), (With<RigidBody>, Allow<Disabled>)>,
}

impl Hierarchy<'_, '_> {
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    /// The entity, its parent, and so on up.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        successors(Some(entity), |&entity| self.parent(entity)).take(DEEPEST)
    }

    /// The length of the entity's lineage; `None` if it has no end.
    pub fn depth(&self, entity: Entity) -> Option<usize> {
        Some(self.lineage(entity).count()).filter(|&depth| depth < DEEPEST)
    }

    /// The entity of the body that a collider belongs to: its own if there is none above it.
    pub fn owner(&self, collider: Entity) -> Entity {
        self.lineage(collider)
            .find(|&entity| self.bodies.contains(entity))
            .unwrap_or(collider)
    }

    /// An entity's place relative to its parent.
    pub fn local(&self, entity: Entity) -> gate::Checked<Placement> {
        let Ok(transform) = self.transforms.get(entity) else {
            return Ok(Placement::IDENTITY);
        };
        Ok(Placement {
            pose: gate::transform(transform)?,
            scale: transform.scale,
        })
    }

    /// An entity's own scale, whatever is wrong with the rest of its `Transform`.
    pub fn scale(&self, entity: Entity) -> Vec3 {
        let scale = self
            .transforms
            .get(entity)
            .map_or(Vec3::ONE, |transform| transform.scale);
        gate::SCALE.check_each(scale).unwrap_or(Vec3::ONE)
    }

    /// An entity's place relative to an ancestor; `None` if a `Transform` on the way is faulty.
    pub fn relative(&self, entity: Entity, ancestor: Entity) -> Option<Placement> {
        let mut between = self
            .lineage(entity)
            .take_while(|&entity| entity != ancestor);
        between.try_fold(Placement::IDENTITY, |inner, entity| {
            Some(self.local(entity).ok()? * inner)
        })
    }

    /// Where an entity's parent is; `None` if an ancestor's `Transform` is faulty. A moving body above
    /// it counts with the exact pose that `body` gives.
    pub fn mount<'a>(
        &self,
        entity: Entity,
        registry: &Registry,
        body: impl Fn(BodyId) -> &'a Body,
    ) -> Option<Mount> {
        let Some(parent) = self.parent(entity) else {
            return Some(Mount::default());
        };
        let (mut placement, mut carrier) = (Placement::IDENTITY, None);
        for ancestor in self.lineage(parent) {
            if let Some(id) = registry.body(ancestor)
                && !body(id).is_static()
            {
                let scale = registry.bodies[id].data.placement().scale * self.scale(ancestor);
                placement = Placement {
                    pose: body(id).pose(),
                    scale,
                } * placement;
                carrier = Some(ancestor);
                break;
            }
            placement = self.local(ancestor).ok()? * placement;
        }
        let placement = (placement != Placement::IDENTITY).then_some(placement);
        Some(Mount {
            parent: Some(parent),
            carrier,
            placement,
        })
    }
}
