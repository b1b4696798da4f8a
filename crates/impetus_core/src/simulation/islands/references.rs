//! Chooses the velocity that each fast island is solved relative to.
//!
//! The laws of motion are the same in any frame that moves uniformly (Galilean invariance). So an
//! island whose bodies are all fast is solved in the frame of the kinematic body that carries it,
//! or else in that of its own centre of mass:
//!
//! ```text
//! reference = Σ mass · velocity / Σ mass
//! ```
//!
//! There its speeds are small, so that `f32` resolves them, and rest looks like rest.

use super::Islands;
use crate::math::DVec3;
use crate::simulation::state::State;
use crate::simulation::tuning::MIN_CREEP;
use crate::simulation::{BodyId, BodyKind, JointId, JointKind};

/// Sums over an island's fast bodies.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: u32,
    mass: f64,
    momentum: DVec3,
    /// One along each axis that any of them cannot move along.
    locked: DVec3,
    /// The reference that one of them had in the last step.
    last: DVec3,
    /// The largest kinematic body that the island touches.
    carrier: Option<BodyId>,
    /// Whether a joint ties it to a place in the world.
    is_tied: bool,
}

/// Working memory for choosing the reference velocities.
#[derive(Default)]
pub struct References {
    /// The islands that may cruise, and for each island its place among those.
    sums: Vec<Sums>,
    places: Vec<u32>,
}

impl References {
    /// Gives each of these bodies its island's reference velocity, or takes it away. Returns
    /// whether any has one.
    pub fn choose(&mut self, state: &mut State, islands: &Islands, fast_bodies: &[BodyId]) -> bool {
        if fast_bodies.is_empty() {
            return false;
        }
        self.sums.clear();
        self.places.clear();
        self.places.resize(islands.list.len(), u32::MAX);
        self.add_bodies(state, islands, fast_bodies);
        if self.sums.is_empty() {
            self.places.clear();
        } else {
            self.add_edges(state, islands);
        }
        let mut any = false;
        for &id in fast_bodies {
            if !state.awake_bodies.contains(id) {
                continue;
            }
            let index = islands.index_of(id);
            let sums = self.places.get(index);
            let reference = sums
                .and_then(|&place| self.sums.get(place as usize))
                .filter(|it| it.count == islands.list[index].body_count && !it.is_tied)
                .map(|it| it.reference(state));
            let body = &mut state.bodies[id];
            // What was at rest in the old frame is not in the new one.
            if reference != body.cruise.as_ref().map(|it| it.reference) {
                state.sleep_timers[id].reset();
                match reference {
                    Some(reference) => body.cruise.get_or_insert_default().reference = reference,
                    None => body.cruise = None,
                }
            }
            any |= reference.is_some();
        }
        any
    }

    fn add_bodies(&mut self, state: &State, islands: &Islands, fast_bodies: &[BodyId]) {
        for &id in (fast_bodies.iter()).filter(|&&id| state.awake_bodies.contains(id)) {
            let (body, index) = (&state.bodies[id], islands.index_of(id));
            if islands.list[index].meets_static || !body.is_fast() {
                continue;
            }
            if self.places[index] == u32::MAX {
                self.places[index] = self.sums.len() as u32;
                self.sums.push(Sums {
                    last: body.reference(),
                    carrier: (!body.is_dynamic()).then_some(id),
                    ..Sums::default()
                });
            }
            let sums = &mut self.sums[self.places[index] as usize];
            sums.count += 1;
            sums.mass += f64::from(body.mass);
            sums.momentum += f64::from(body.mass) * body.exact_velocity();
            sums.locked = (sums.locked).max(1.0 - body.locks().free_translation().as_dvec3());
        }
    }

    fn add_edges(&mut self, state: &State, islands: &Islands) {
        let size = |id: BodyId| state.bodies[id].extent.bounding_radius;
        let is_carried =
            |(island, &place): (&super::Island, &u32)| island.meets_kinematic && place != u32::MAX;
        let any_carried = islands.list.iter().zip(&self.places).any(is_carried);
        let contacts = any_carried.then(|| islands.contacts.iter());
        let others = islands.joints.iter().chain(islands.wheels.iter().copied());
        contacts
            .into_iter()
            .flatten()
            .chain(others)
            .for_each(|edge| {
                if edge.kinds == [BodyKind::Dynamic; 2] && !edge.is_coupled {
                    return;
                }
                let place = self.places[islands.index_of(edge.dynamic_body())];
                let Some(sums) = self.sums.get_mut(place as usize) else {
                    return;
                };
                if let Some(side) = edge.kinds.iter().position(|&it| it == BodyKind::Kinematic)
                    && (sums.carrier).is_none_or(|it| size(it) < size(edge.bodies[side]))
                {
                    sums.carrier = Some(edge.bodies[side]);
                }
                // Their rows may depend on where in the world the bodies are.
                sums.is_tied |= edge.is_coupled
                    && matches!(
                        state.joint(JointId(edge.id)).kind,
                        JointKind::Pulley { .. } | JointKind::Custom
                    );
            });
    }
}

impl Sums {
    fn reference(&self, state: &State) -> DVec3 {
        let free = 1.0 - self.locked;
        if let Some(carrier) = self.carrier {
            return state.bodies[carrier].exact_velocity() * free;
        }
        let mean = self.momentum / self.mass * free;
        // Rounding must not restart the sleep timers.
        if mean.distance(self.last) < 0.5 * f64::from(MIN_CREEP) {
            self.last
        } else {
            mean
        }
    }
}
