//! [`ProblemReporter`], which reports each lasting problem once.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::{SystemBuffer, SystemMeta, SystemParam};
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::error::PhysicsError;
use crate::validation::Checked;
use crate::world::{Faults, Subject};

/// A system parameter for a system that checks the same values in every run. It sends a [`PhysicsError`] when an
/// entity's problem begins, and not again until a run has passed without it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::{ProblemReporter, prelude::*, validation::Quantity};
/// #[derive(Component)]
/// struct Thruster(f32);
///
/// fn thrust(mut ships: Query<(Entity, &Thruster, Forces)>, mut problems: ProblemReporter) {
///     for (ship, thruster, mut forces) in &mut ships {
///         let checked = Quantity::new("the thrust", 0.0, 1e6).check(thruster.0);
///         if let Some(thrust) = problems.check(ship, checked) {
///             forces.apply_local_force(Vec3::NEG_Z * thrust);
///         }
///     }
/// }
/// # App::new().add_systems(FixedUpdate, thrust);
/// ```
#[derive(SystemParam)]
pub struct ProblemReporter<'s> {
    problems: Deferred<'s, Problems>,
}

impl ProblemReporter<'_> {
    /// Passes a good value on, or notes the entity's problem. Only its first problem in a run counts.
    pub fn check<T>(&mut self, entity: Entity, checked: Checked<T>) -> Option<T> {
        let problem = match checked {
            Ok(value) => return Some(value),
            Err(problem) => problem,
        };
        if self.problems.in_this_run.insert(entity) {
            let faults = &mut self.problems.faults;
            faults.record::<()>(entity, Subject::Body, Err(problem));
        }
        None
    }

    /// For an entity that is not checked in this run, as in a paused world. A problem that it has is not sent again.
    pub fn skip(&mut self, entity: Entity) {
        if self.problems.in_last_run.contains(&entity) {
            self.problems.in_this_run.insert(entity);
        }
    }
}

#[derive(Default)]
struct Problems {
    faults: Faults,
    in_this_run: EntityHashSet,
    in_last_run: EntityHashSet,
}

impl SystemBuffer for Problems {
    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        for &entity in self.in_last_run.difference(&self.in_this_run) {
            self.faults.forget(entity);
        }
        self.in_last_run = std::mem::take(&mut self.in_this_run);
        for (entity, problem) in self.faults.unreported.drain(..) {
            let name = entity.and_then(|entity| world.get(entity).cloned());
            let error = PhysicsError {
                entity,
                name,
                problem,
            };
            error.log();
            world.write_message(error);
        }
    }
}
