//! Reads a body's components, and validates them.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::colliders::Colliders;
use super::motion::{Destination, WrittenMotion};
use super::pass::Pass;
use super::properties::Definition;
use super::work_list::WorkItem;
use crate::components::{ConstantLoads, Sleeping};
use crate::error::PhysicsProblem;
use crate::simulation::{BodyDef, BodyId, BodyKind};
use crate::validation::Checked;
use crate::world::{FastWrite, ParentFrame, Subject};

/// Disabled entities match none of these queries, and so are not bodies.
#[derive(SystemParam)]
pub struct Bodies<'w, 's> {
    definitions: Query<'w, 's, Definition>,
    pub(super) motions: Query<'w, 's, (WrittenMotion, Has<Sleeping>)>,
}

impl Bodies<'_, '_> {
    /// Reads an entity's desired body state. `None` if it should not be a body.
    pub(super) fn read(
        &mut self,
        pass: &Pass,
        colliders: &mut Colliders,
        item: &WorkItem,
    ) -> Checked<Option<DesiredBody>> {
        let WorkItem {
            entity, redefined, ..
        } = *item;
        if item.is_tracked && item.depth.is_none() {
            return Err(PhysicsProblem::EndlessHierarchy);
        }
        let (true, Ok((motion, _)), Ok(definition)) = (
            item.is_body,
            self.motions.get_mut(entity),
            self.definitions.get(entity),
        ) else {
            // The fault in an ancestor's or a collider's `Transform` is reported here, just once.
            return if item.is_tracked {
                pass.hierarchy.local(entity).map(|_| None)
            } else {
                Ok(None)
            };
        };
        let (physics, known) = (&*pass.physics, pass.physics.registry.body(entity));
        let kind = definition.kind(physics.registry.loading.holds_up(entity));
        let moves = kind != BodyKind::Static;
        let definition = redefined.then(|| definition.check(kind)).transpose()?;
        if moves {
            motion.check_velocities()?;
        }

        let old_frame = known.map(|id| physics.registry.bodies[id].data);
        // Under an invalid ancestor, an existing body keeps its old frame, and a new one waits to be added.
        let parent_frame = pass
            .hierarchy
            .parent_frame(entity, physics, |id| physics.moving_pose(id));
        let Some(parent_frame) = parent_frame.or(old_frame) else {
            return Ok(None);
        };
        colliders.check_own(entity, pass.hierarchy.stretch(entity, &parent_frame, moves))?;
        let is_carried = old_frame.is_some_and(|old| pass.is_carried(kind, old, parent_frame));

        let unchanged = known.zip(old_frame).and_then(|(id, old_frame)| {
            let pose = physics.intended_pose(id);
            // While the past is shown, the `Transform` does not say where the live body is.
            let moved_along = || {
                parent_frame
                    .placement()
                    .to_world(old_frame.placement().to_local(pose))
            };
            if is_carried {
                (!physics.is_live()).then(moved_along)
            } else {
                Some(pose)
            }
        });
        let recovering = pass.physics.faults.stands(entity, Subject::Body);
        let destination =
            motion.destination(&parent_frame, physics.origin, unchanged, recovering)?;
        let travels = kind == BodyKind::Kinematic
            && old_frame.is_some_and(|old| old.parent == parent_frame.parent)
            && known.is_some_and(|id| pass.may_travel(entity, id, &destination));
        let fast_write = known
            .filter(|_| travels)
            .and_then(|id| physics.fast_write_to(id, destination.pose));
        let fast_write = fast_write.filter(|_| !pass.hierarchy.always_travels(entity));
        let destination =
            (known.is_none() || is_carried || motion.wrote_pose()).then_some(destination);
        Ok(Some(DesiredBody {
            definition,
            parent_frame,
            destination,
            is_carried,
            travels: travels && fast_write.is_none_or(|it| !it.is_teleport),
            fast_write,
        }))
    }
}

impl Pass<'_, '_, '_> {
    /// Whether a body keeps its `Transform`, rather than its world pose, when its parent frame changes. Normally it
    /// does, but one moving body does not drag another along. The exception is a kinematic body moved by its
    /// `Transform`, which carries its kinematic descendants, as animated bones must.
    fn is_carried(&self, kind: BodyKind, old: ParentFrame, new: ParentFrame) -> bool {
        let is_taken_along = |moving_ancestor| {
            self.carried.contains(&moving_ancestor)
                || (kind == BodyKind::Kinematic && self.steered.contains(&moving_ancestor))
        };
        let follows = kind == BodyKind::Static
            || (old.parent, old.moving_ancestor) != (new.parent, new.moving_ancestor)
            || new.moving_ancestor.is_none_or(is_taken_along);
        follows && old.placement != new.placement
    }

    fn may_travel(&self, entity: Entity, id: BodyId, destination: &Destination) -> bool {
        self.time_passes
            && destination.matches_transform
            && self.physics.live_body(id).def.kind == BodyKind::Kinematic
            && self.physics.can_reach(id, destination.pose)
            && !self.hierarchy.is_teleported(entity)
            && (self.physics.registry.bodies[id].data.moving_ancestor)
                .is_none_or(|moving_ancestor| !self.teleported.contains(&moving_ancestor))
    }
}

/// What an entity's components ask of the simulation.
pub struct DesiredBody {
    /// `None` if it cannot have changed.
    pub definition: Option<(BodyDef, ConstantLoads)>,
    pub parent_frame: ParentFrame,
    /// `None` to stay where it is.
    pub destination: Option<Destination>,
    pub is_carried: bool,
    /// Whether it is to move to its destination, rather than jump there.
    pub travels: bool,
    pub fast_write: Option<FastWrite>,
}
