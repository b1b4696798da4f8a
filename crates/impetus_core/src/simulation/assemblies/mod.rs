//! Chooses the constraints for the direct solver. An *assembly* is a connected set of them, which is solved as
//! one matrix.
//!
//! Every joint is in an assembly, except those of a *net*: a mesh of joints whose matrix would fill in too
//! much. So is every wheel, and every contact on a [load path](load_paths). The iterative solver takes the rest.

mod articulations;
mod components;
mod load_paths;
mod ordering;

use self::articulations::Articulations;
pub use self::components::Components;
use self::load_paths::LoadPaths;
pub use self::ordering::{Ordering, Pattern};
use super::islands::{Edge, Islands};
use super::state::{ContactForces, State};
use super::storage::IdSet;
use super::tuning::{FILL_ALLOWANCE, FILL_PER_BODY, MAX_PATH_CONTACTS, PATH_STRAIN};
use super::workers::Workers;
use super::{BodyId, BodyKind, JointId, PairId};

#[derive(Default)]
pub struct Assemblies {
    /// The joints for which the nets and the articulations were found. They seldom change.
    known_joints: Vec<(u32, [BodyId; 2], [BodyKind; 2], bool)>,
    net_joints: IdSet<JointId>,
    articulations: Articulations,
    load_paths: LoadPaths,
    /// The components of the joints, the wheels and the load paths together.
    merged: Components,
    /// If not, `merged` is not made, since it would be the articulations.
    has_more_than_joints: bool,
    ordering: Ordering,
}

impl Assemblies {
    pub fn find(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        fast_pairs: &[PairId],
        workers: Workers,
    ) {
        if self.note_joints(islands) {
            self.find_nets(islands);
            let is_direct = |edge: &Edge| !self.net_joints.contains(JointId(edge.id));
            self.articulations
                .find(islands.joints.iter().filter(is_direct));
        }
        self.articulations.weigh(state);
        self.gather(state, islands, fast_pairs, workers);
        self.limit_returning_forces(state);
        for edge in &self.load_paths.edges {
            let index = islands.index_of(edge.dynamic_body());
            islands.list[index].has_load_path = true;
        }
    }

    /// Limits the warm start of each contact that has just returned to the iterative solver, which could
    /// not take back the force of an impact. Its friction is dropped.
    fn limit_returning_forces(&self, state: &mut State) {
        let (pairs, substep) = (&self.load_paths.pairs, state.settings.substep());
        for id in state
            .direct_pairs
            .iter()
            .filter(|&id| !pairs.contains(id) && state.touching_pairs.contains(id))
        {
            let forces = &mut state.contact_forces[id];
            let strain = forces.normal().iter().sum::<f32>()
                * state.pairs[id].compliance
                * substep
                * substep;
            let mut kept = ContactForces::default();
            for (kept, force) in kept.normal_mut().iter_mut().zip(forces.normal()) {
                *kept = force / (strain / PATH_STRAIN).max(1.0);
            }
            *forces = kept;
        }
        state.direct_pairs.clone_from(pairs);
    }

    /// Finds the load paths, and merges them with the articulations. A load path that would make a matrix
    /// too dense is dropped.
    fn gather(
        &mut self,
        state: &State,
        islands: &mut Islands,
        fast_pairs: &[PairId],
        workers: Workers,
    ) {
        let net_joints = &self.net_joints;
        let is_direct = |edge: &Edge| !net_joints.contains(JointId(edge.id));
        for component in &self.articulations.components.list {
            let edges = self.articulations.components.edges_of(component);
            let index = islands.index_of(edges[0].dynamic_body());
            islands.list[index].direct_joints += edges.len() as u32;
        }
        let joints = islands.joints.iter().filter(is_direct);
        let joints = joints.chain(islands.wheels.iter().copied());
        self.load_paths
            .find(state, islands, &self.articulations, fast_pairs, workers);
        self.has_more_than_joints = self.has_contacts() || !islands.wheels.is_empty();
        if !self.has_more_than_joints {
            return;
        }
        self.merged
            .find(joints.clone().chain(self.load_paths.edges.iter().copied()));
        let mut any_dense = false;
        for component in &self.merged.list {
            let edges = self.merged.edges_of(component);
            // A contact with a static or kinematic body adds no fill.
            let ties = edges
                .iter()
                .filter(|edge| edge.is_contact() && edge.kinds == [BodyKind::Dynamic; 2]);
            let tie_count = ties.clone().count();
            let is_heap = tie_count > MAX_PATH_CONTACTS
                || (tie_count > 0
                    && is_dense(
                        &self.merged,
                        edges,
                        component.body_count,
                        &mut self.ordering,
                    ));
            if is_heap {
                any_dense = true;
                let is_loose = |edge: &&Edge| {
                    edge.is_contact() && self.articulations.of(edge.dynamic_body()).is_none()
                };
                for edge in ties.chain(edges.iter().filter(is_loose)) {
                    self.load_paths.pairs.remove(PairId(edge.id));
                }
            }
        }
        if any_dense {
            let LoadPaths { edges, pairs, .. } = &mut self.load_paths;
            edges.retain(|edge| pairs.contains(PairId(edge.id)));
            self.has_more_than_joints = !(edges.is_empty() && islands.wheels.is_empty());
            self.merged.find(joints.chain(edges.iter().copied()));
        }
    }

    /// Tells whether the awake joints differ from those of the last step.
    fn note_joints(&mut self, islands: &Islands) -> bool {
        let joints = islands
            .joints
            .iter()
            .map(|edge| (edge.id, edge.bodies, edge.kinds, edge.is_coupled));
        if joints.clone().eq(self.known_joints.iter().copied()) {
            return false;
        }
        self.known_joints.clear();
        self.known_joints.extend(joints);
        true
    }

    /// Finds the joints of nets. A tree that hangs from a net is still solved directly, and so are
    /// coupled rows, which the iterative solver does not know.
    fn find_nets(&mut self, islands: &Islands) {
        self.net_joints.clear();
        self.merged.find(islands.joints.iter());
        for component in &self.merged.list {
            let edges = self.merged.edges_of(component);
            if is_dense(
                &self.merged,
                edges,
                component.body_count,
                &mut self.ordering,
            ) {
                for edge in edges.iter().filter(|edge| !edge.is_coupled) {
                    let mut bodies = self.merged.numbers_of(edge).into_iter().flatten();
                    if bodies.all(|body| self.ordering.is_in_core(body)) {
                        self.net_joints.insert(JointId(edge.id));
                    }
                }
            }
        }
    }

    /// The assemblies. In each, the joints come first, and the contacts last.
    pub fn components(&self) -> &Components {
        if self.has_more_than_joints {
            &self.merged
        } else {
            &self.articulations.components
        }
    }

    pub fn articulations(&self) -> &Articulations {
        &self.articulations
    }

    /// Whether the iterative solver takes this constraint.
    #[inline]
    pub fn is_iterative(&self, edge: &Edge) -> bool {
        if edge.is_joint {
            self.net_joints.contains(JointId(edge.id))
        } else {
            !self.load_paths.pairs.contains(PairId(edge.id))
        }
    }

    pub fn has_contacts(&self) -> bool {
        !self.load_paths.edges.is_empty()
    }

    pub fn has_nets(&self) -> bool {
        self.net_joints.len() > 0
    }
}

/// Whether factorising these constraints would be over the budget for fill.
fn is_dense(
    components: &Components,
    edges: &[Edge],
    body_count: usize,
    ordering: &mut Ordering,
) -> bool {
    let couples = edges.iter().filter_map(|edge| {
        let [a, b] = components.numbers_of(edge);
        Some([a?, b?])
    });
    edges.len() > body_count
        && !ordering.find(
            body_count,
            couples,
            FILL_ALLOWANCE + FILL_PER_BODY * body_count,
        )
}
