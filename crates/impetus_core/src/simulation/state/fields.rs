//! Evaluates the game's force fields.

use super::{Body, State};
use crate::math::{DVec3, Vec3};
use crate::simulation::{Field, Push, Sample};

/// An acceleration beyond this, in metres per second squared, is taken for a mistake.
const LARGEST: f32 = 1e12;

impl State {
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The total force on a body if it had this position and velocity.
    pub(in crate::simulation) fn field_force(
        &self,
        body: &Body,
        position: DVec3,
        velocity: Vec3,
    ) -> Vec3 {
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

    /// Applies to each awake body the fields' force where it is now, as if that held through the
    /// step.
    pub(in crate::simulation) fn push_by_fields(&mut self) {
        for id in self.awake_bodies.union(&self.coasting_bodies) {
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
