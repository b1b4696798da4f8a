//! A choice of integrators, for the islands whose motion is a smooth differential equation.
//!
//! Those are the ones without contacts or speed limits, and without joints other than plain springs. Each is stepped
//! again here, and the result takes the place of the solver's. An island that has the default
//! integrator and feels no field is left alone, so the choice costs it nothing.

mod methods;
mod system;

pub use system::Arrival;

use self::system::{System, spring_of};
use super::islands::Islands;
use super::state::State;
use super::{BodyId, Integrator, JointId};

#[derive(Clone, Default)]
struct Members {
    bodies: Vec<BodyId>,
    springs: Vec<JointId>,
    is_constrained: bool,
}

pub fn run(state: &State, islands: &Islands, mut arrive: impl FnMut(BodyId, Arrival)) {
    let is_default = state.settings.integrator == Integrator::default();
    if is_default && state.fields.is_empty() && state.own_integrators.len() == 0 {
        return;
    }
    for members in smooth_islands(state, islands) {
        let chosen = members
            .bodies
            .iter()
            .map(|&id| state.bodies[id].def.integrator);
        let method = chosen
            .map(|own| own.unwrap_or(state.settings.integrator))
            .max();
        let Some(method) = method else { continue };
        let system = System::new(state, &members.bodies, &members.springs);
        let substep = state.settings.substep();
        // Only the solver keeps a spring stable that is too stiff for the substep.
        if method == Integrator::default()
            && (state.fields.is_empty() || system.is_stiff_for(substep))
        {
            continue;
        }
        let mut phases = system.start();
        for index in 0..state.settings.substeps {
            phases = methods::step(method, &system, index as f32 * substep, substep, &phases);
        }
        for (index, &id) in members.bodies.iter().enumerate() {
            arrive(id, system.arrival(index, &phases[index]));
        }
    }
}

fn smooth_islands(state: &State, islands: &Islands) -> impl Iterator<Item = Members> {
    let mut all = vec![Members::default(); islands.list.len()];
    for edge in islands
        .contacts
        .iter()
        .chain(islands.wheels.iter().copied())
    {
        all[islands.index_of(edge.dynamic_body())].is_constrained = true;
    }
    for edge in islands.joints.iter() {
        let members = &mut all[islands.index_of(edge.dynamic_body())];
        members.springs.push(JointId(edge.id));
        members.is_constrained |= spring_of(state.joint(JointId(edge.id))).is_none();
    }
    for &id in &islands.bodies {
        all[islands.index_of(id)].is_constrained |= state.bodies[id].has_speed_limit();
    }
    for &id in &islands.bodies {
        let members = &mut all[islands.index_of(id)];
        if !members.is_constrained && state.bodies[id].is_dynamic() {
            members.bodies.push(id);
        }
    }
    all.into_iter().filter(|members| !members.bodies.is_empty())
}
