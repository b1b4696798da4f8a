//! Finds a contact's points again within a step, where the solver has brought its bodies.

use super::context::Context;
use super::solver_bodies::DUMMY;
use super::solver_bodies::{motion_in, rotation_in};
use crate::geometry::PairCache;
use crate::math::Pose;
use crate::simulation::PairId;
use crate::simulation::narrow_phase::measure;
use crate::simulation::state::{Contact, ContactPoint, State, carry_over};

#[derive(Clone, Default)]
pub struct Tracked {
    pub contact: Contact,
    pub count: usize,
    cache: PairCache,
}

impl Tracked {
    pub fn new(id: PairId, state: &State) -> Self {
        Self {
            contact: state.contacts[id],
            count: state.pairs[id].point_count.into(),
            cache: state.caches[id],
        }
    }

    pub fn points(&self) -> &[ContactPoint] {
        &self.contact.points[..self.count]
    }

    /// Hands each of `carried` on from the old points to the new ones. Gives the frames of the solver
    /// bodies at `indices`, from where the first was when the step began.
    #[inline(never)]
    pub fn renew(
        &mut self,
        id: PairId,
        indices: [u32; 2],
        carried: [&mut [f32; 4]; 2],
        context: &Context,
    ) -> [Pose; 2] {
        let (state, pair) = (context.state, &context.state.pairs[id]);
        let starts = state.bodies_of(pair).map(|body| body.frame);
        let [a, b] = [0, 1].map(|side| {
            let position = starts[side].position - starts[0].position;
            match indices[side] {
                DUMMY => Pose::new(position, starts[side].rotation),
                index => Pose::new(
                    position + motion_in(context.displacements.get(index as usize)).0,
                    rotation_in(context.attitudes.get(index as usize)),
                ),
            }
        });
        let (shapes, a_in_b) = (pair.couple().shapes(&state.parts), b.to_local(a));
        let parts = [&*shapes[0], &*shapes[1]];
        // A point that is far off does nothing, and a contact must have one.
        let margin = parts[0].extent.bounding_radius
            + parts[1].extent.bounding_radius
            + a_in_b.position.length();
        let manifold = measure(
            parts,
            a_in_b,
            margin.into(),
            &state.settings,
            &mut self.cache,
        );
        if manifold.count > 0 {
            let features = manifold.points[..manifold.count]
                .iter()
                .map(|it| it.feature);
            for values in carried {
                *values = carry_over(*values, self.points(), features.clone());
            }
            // A hook may have changed it.
            let grip = self.contact.grip;
            self.contact.record(parts, a_in_b, &manifold);
            (self.contact.grip, self.count) = (grip, manifold.count);
        }
        [a, b]
    }
}
