//! Reads a body's components, and validates them.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::colliders::Colliders;
use super::motion::{Destination, WrittenMotion};
use super::pass::Round;
use super::properties::Definition;
use super::work_list::Visit;
use crate::components::Sleeping;
use crate::error::PhysicsProblem;
use crate::simulation::{BodyDef, BodyId, BodyKind, Push};
use crate::validation::Checked;
use crate::world::{Leap, Mount, Subject};

/// Disabled entities match none of these queries, and so are not bodies.
#[derive(SystemParam)]
pub struct Bodies<'w, 's> {
    definitions: Query<'w, 's, Definition>,
    pub(super) motions: Query<'w, 's, (WrittenMotion, Has<Sleeping>)>,
}

impl Bodies<'_, '_> {
    /// `None` for what is not to be a body.
    pub(super) fn wish(
        &mut self,
        round: &Round,
        colliders: &mut Colliders,
        visit: &Visit,
    ) -> Checked<Option<Wish>> {
        let Visit {
            entity, redefined, ..
        } = *visit;
        if visit.is_tracked && visit.depth.is_none() {
            return Err(PhysicsProblem::EndlessHierarchy);
        }
        let (true, Ok((motion, _)), Ok(definition)) = (
            visit.is_body,
            self.motions.get_mut(entity),
            self.definitions.get(entity),
        ) else {
            // The fault in an ancestor's or a collider's `Transform` is reported here, just once.
            return if visit.is_tracked {
                round.hierarchy.local(entity).map(|_| None)
            } else {
                Ok(None)
            };
        };
        let (physics, known) = (&*round.physics, round.physics.registry.body(entity));
        let kind = definition.kind(physics.registry.loading.holds_up(entity));
        let moves = kind != BodyKind::Static;
        let definition = redefined.then(|| definition.check(kind)).transpose()?;
        if moves {
            motion.check_velocities()?;
        }

        let old_mount = known.map(|id| physics.registry.bodies[id].data);
        // Under a faulty ancestor a body goes on as it was, or waits to be added.
        let mount = round
            .hierarchy
            .mount(entity, &physics.registry, |id| physics.moving_pose(id));
        let Some(mount) = mount.or(old_mount) else {
            return Ok(None);
        };
        colliders.check_own(entity, round.hierarchy.stretch(entity, &mount, moves))?;
        let is_carried = old_mount.is_some_and(|old| round.is_carried(kind, old, mount));

        let unchanged = known.zip(old_mount).and_then(|(id, old_mount)| {
            let pose = physics.intended_pose(id);
            // While the past is shown, the `Transform` does not say where the live body is.
            let moved_along = || {
                mount
                    .placement()
                    .to_world(old_mount.placement().to_local(pose))
            };
            if is_carried {
                (!physics.is_live()).then(moved_along)
            } else {
                Some(pose)
            }
        });
        let recovering = round.physics.faults.stands(entity, Subject::Body);
        let destination = motion.destination(mount.placement(), unchanged, recovering)?;
        let travels = kind == BodyKind::Kinematic
            && old_mount.is_some_and(|old| old.parent == mount.parent)
            && known.is_some_and(|id| round.may_travel(entity, id, &destination));
        let leap = known
            .filter(|_| travels)
            .and_then(|id| physics.leap_to(id, destination.pose));
        let leap = leap.filter(|_| !round.hierarchy.always_travels(entity));
        let destination =
            (known.is_none() || is_carried || motion.wrote_pose()).then_some(destination);
        Ok(Some(Wish {
            definition,
            mount,
            destination,
            is_carried,
            travels: travels && leap.is_none_or(|it| !it.is_teleport),
            leap,
        }))
    }
}

impl Round<'_, '_, '_> {
    /// Whether a body keeps its `Transform`, rather than its place in the world, as its mount changes.
    /// All do, except that one moving body does not drag another along. Kinematic bodies that are
    /// moved by `Transform` do take the kinematic ones below them, as animated bones must.
    fn is_carried(&self, kind: BodyKind, old: Mount, new: Mount) -> bool {
        let is_taken_along = |carrier| {
            self.carried.contains(&carrier)
                || (kind == BodyKind::Kinematic && self.steered.contains(&carrier))
        };
        let follows = kind == BodyKind::Static
            || (old.parent, old.carrier) != (new.parent, new.carrier)
            || new.carrier.is_none_or(is_taken_along);
        follows && old.placement != new.placement
    }

    fn may_travel(&self, entity: Entity, id: BodyId, destination: &Destination) -> bool {
        self.time_passes
            && destination.matches_transform
            && self.physics.live_body(id).def.kind == BodyKind::Kinematic
            && self.physics.can_reach(id, destination.pose)
            && !self.hierarchy.is_teleported(entity)
            && (self.physics.registry.bodies[id].data.carrier)
                .is_none_or(|carrier| !self.teleported.contains(&carrier))
    }
}

/// What an entity's components ask of the simulation.
pub struct Wish {
    /// `None` if it cannot have changed.
    pub definition: Option<(BodyDef, Push)>,
    pub mount: Mount,
    /// `None` to stay where it is.
    pub destination: Option<Destination>,
    pub is_carried: bool,
    /// Whether it is to move to its destination, rather than jump there.
    pub travels: bool,
    pub leap: Option<Leap>,
}
