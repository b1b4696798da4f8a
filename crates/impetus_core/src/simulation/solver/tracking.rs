//! Runs the narrow phase again for one contact, in the middle of a step.

use super::context::Context;
use super::solver_bodies::DUMMY_BODY;
use super::solver_bodies::{swing_of, unpack_rotation, unpack_spatial};
use crate::geometry::PairCache;
use crate::math::Pose;
use crate::simulation::PairId;
use crate::simulation::narrow_phase::{collide_parts, max_relative_motion};
use crate::simulation::state::{Closeup, Contact, ContactPoint, State, match_warm_start};

/// A private copy of a pair's manifold, which follows the bodies from substep to substep.
#[derive(Clone, Default)]
pub struct TrackedManifold {
    pub contact: Contact,
    pub count: usize,
    cache: PairCache,
}

impl TrackedManifold {
    pub fn new(id: PairId, state: &State) -> Self {
        Self {
            contact: state.contacts[id],
            count: state.pairs[id].point_count.into(),
            cache: state.caches.get(id).copied().unwrap_or_default(),
        }
    }

    pub fn points(&self) -> &[ContactPoint] {
        &self.contact.points[..self.count]
    }

    /// Collides the pair where the solver has brought its bodies. Each array of `carried` has a value for
    /// each point, and is matched to the new points by feature id.
    ///
    /// Returns both bodies' frames, relative to where the first body was when the step began. The
    /// second is at the contact's pivot, if it has one.
    #[inline(never)]
    pub fn renew(
        &mut self,
        id: PairId,
        indices: [u32; 2],
        carried: [&mut [f32; 4]; 2],
        context: &Context,
    ) -> [Pose; 2] {
        let (state, pair) = (context.state, &context.state.pairs[id]);
        let (bodies, shapes) = (
            state.bodies_of(pair),
            pair.shape_pair().shapes(&state.parts),
        );
        let travel =
            || pair.margin + max_relative_motion(pair, &bodies[0].predicted, &bodies[1].predicted);
        let closeup = Closeup::of(
            [&shapes[0], &shapes[1]],
            bodies[0].frame,
            || bodies[1].fine_frame(),
            travel,
        );
        let (second, frame) = Closeup::or(&closeup, &shapes[1], bodies[1].frame);
        let (parts, starts) = ([&*shapes[0], second], [bodies[0].frame, frame]);
        let [a, b] = [0, 1].map(|side| {
            let start = starts[side].relative_to(starts[0].position);
            if indices[side] == DUMMY_BODY {
                return start;
            }
            let index = indices[side] as usize;
            let (mut shift, turn) = unpack_spatial(context.displacements.get(index));
            if side == 1 && closeup.is_some() {
                shift += swing_of(bodies[1].frame.offset_to(frame.position), turn);
            }
            Pose::new(
                start.position + shift,
                unpack_rotation(context.mass_frames.get(index)),
            )
        });
        let a_in_b = b.to_local(a);
        self.contact.move_pivot(Closeup::pivot_of(&closeup));
        // A margin this wide always finds a point. One that is far away pushes nothing.
        let margin = parts[0].extent.bounding_radius
            + parts[1].extent.bounding_radius
            + a_in_b.position.length();
        let manifold = collide_parts(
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
                *values = match_warm_start(*values, self.points(), features.clone());
            }
            // A contact hook may have changed the material, so keep it.
            let mixed_material = self.contact.mixed_material;
            self.contact.record(parts, a_in_b, &manifold);
            (self.contact.mixed_material, self.count) = (mixed_material, manifold.count);
        }
        [a, b]
    }
}
