//! A game's own forces, as functions of where a body is and how it moves.

use std::fmt;
use std::sync::Arc;

use super::state::{Body, State};
use super::{Aliases, Push};
use crate::math::Vec3;

/// An acceleration beyond this, in metres per second squared, is taken for a mistake.
const LARGEST: f32 = 1e12;

/// Gives the force on a body. It must depend on nothing but what it is handed, since it is also
/// asked about states that the body never has, and again when a step is replayed.
#[derive(Clone)]
pub struct Field(pub Arc<dyn Fn(Sample) -> Vec3 + Send + Sync>, pub Aliases);

impl Field {
    pub fn new(function: impl Fn(Sample) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(function), Aliases::default())
    }
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub tag: u64,
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f32,
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Field")
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

impl State {
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Of all the fields, on a body whose centre of mass were there and moved so.
    pub(super) fn field_force(&self, body: &Body, position: Vec3, velocity: Vec3) -> Vec3 {
        self.force_of_fields(Sample {
            tag: body.def.tag,
            position,
            velocity,
            mass: body.mass,
        })
    }

    pub fn force_of_fields(&self, sample: Sample) -> Vec3 {
        let forces = self.fields.iter().map(|Field(function, aliases)| {
            function(Sample {
                tag: aliases.of(sample.tag),
                ..sample
            })
        });
        forces
            .filter(|force| (*force / sample.mass).length() < LARGEST)
            .sum()
    }

    /// Loads each awake body with the fields' force where it is now, as if that held through the step.
    pub(super) fn push_by_fields(&mut self) {
        for id in self.awake_bodies.iter() {
            let body = &self.bodies[id];
            if body.is_dynamic() {
                let force = self.field_force(body, body.frame.position, body.linear_velocity);
                self.pushes.push((
                    id,
                    Push {
                        force,
                        ..Push::default()
                    },
                ));
            }
        }
    }
}
