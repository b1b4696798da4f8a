//! Tracks current errors, so that each is reported only once, however long it lasts.

use std::mem::discriminant;

use bevy::ecs::entity::EntityHashSet;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::error::PhysicsProblem;
use crate::validation::Checked;

/// What a fault is about. An entity can have one fault per subject at a time, and so can each setting.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Body,
    Collider,
    Joint,
    Load,
    Id,
    Setting(u8),
    Origin,
}

const OF_AN_ENTITY: [Subject; 5] = {
    use Subject::*;
    [Body, Collider, Joint, Load, Id]
};

/// All the current faults of one entity.
pub type Standing = Vec<(Subject, PhysicsProblem)>;

#[derive(Default)]
pub struct Faults {
    standing: HashMap<(Option<Entity>, Subject), PhysicsProblem>,
    pub unreported: Vec<(Option<Entity>, PhysicsProblem)>,
    /// The bodies whose motion was not finite in the last step.
    diverged: EntityHashSet,
}

impl Faults {
    /// Records an error as a fault, or clears the fault and passes the good value on.
    #[inline]
    pub fn record<T>(
        &mut self,
        entity: impl Into<Option<Entity>>,
        subject: Subject,
        checked: Checked<T>,
    ) -> Option<T> {
        let key = (entity.into(), subject);
        match checked {
            Ok(value) => {
                if !self.standing.is_empty() {
                    self.standing.remove(&key);
                }
                Some(value)
            }
            Err(problem) => {
                let before = self.standing.insert(key, problem.clone());
                if !before.is_some_and(|before| is_same_fault(&before, &problem)) {
                    self.unreported.push((key.0, problem));
                }
                None
            }
        }
    }

    /// Reports a one-off problem.
    pub fn note(&mut self, entity: Entity, problem: PhysicsProblem) {
        self.unreported.push((Some(entity), problem));
    }

    pub fn set_diverged(&mut self, bodies: Vec<Entity>) {
        let new = bodies.iter().filter(|&body| !self.diverged.contains(body));
        self.unreported
            .extend(new.map(|&body| (Some(body), PhysicsProblem::Diverged)));
        self.diverged.clear();
        self.diverged.extend(bodies);
    }

    pub fn any_stands(&self) -> bool {
        !self.standing.is_empty()
    }

    pub fn stands(&self, entity: Entity, subject: Subject) -> bool {
        !self.standing.is_empty() && self.standing.contains_key(&(Some(entity), subject))
    }

    /// What keeps an entity's body, collider or `Transform` out of the simulation.
    pub fn of(&self, entity: Entity) -> Option<&PhysicsProblem> {
        let get = |subject| self.standing.get(&(Some(entity), subject));
        get(Subject::Body).or(get(Subject::Collider))
    }

    pub fn forget(&mut self, entity: Entity) {
        for subject in OF_AN_ENTITY {
            self.record(entity, subject, Ok(()));
        }
    }

    pub fn all_of(&self, entity: Entity) -> Standing {
        let get = |subject| {
            Some((
                subject,
                self.standing.get(&(Some(entity), subject))?.clone(),
            ))
        };
        OF_AN_ENTITY.into_iter().filter_map(get).collect()
    }

    /// Puts back faults that have been reported already.
    pub fn reinstate(&mut self, entity: Entity, faults: &Standing) {
        self.forget(entity);
        for (subject, problem) in faults {
            self.standing
                .insert((Some(entity), *subject), problem.clone());
        }
    }
}

/// A number that goes from one bad value to another is still the same fault.
fn is_same_fault(a: &PhysicsProblem, b: &PhysicsProblem) -> bool {
    use PhysicsProblem::*;
    match (a, b) {
        (OutOfRange { quantity: a, .. }, OutOfRange { quantity: b, .. })
        | (NoDirection(a), NoDirection(b)) => a == b,
        (Shape(a), Shape(b)) => discriminant(a) == discriminant(b),
        _ => discriminant(a) == discriminant(b),
    }
}
