//! A choice of integrators, for the islands whose motion is a smooth differential equation.
//!
//! Those are the ones without contacts, and without joints other than plain springs. Each is stepped
//! again here, and the result takes the place of the solver's. An island that has the default
//! integrator and feels no field is left alone, so the choice costs it nothing.

mod methods;
mod system;

use bevy_reflect::{Reflect, std_traits::ReflectDefault};
use serde::{Deserialize, Serialize};

use self::system::{System, spring_of};
use super::islands::Islands;
use super::state::State;
use super::{BodyId, JointId};
use crate::math::{Rot, Vec3};

/// How bodies in flight or on springs are moved through a substep.
///
/// A body that touches something, or has any other joint, is moved by semi-implicit Euler.
/// Bodies that springs join take the last in this list that any of them has.
#[derive(
    Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum Integrator {
    /// First order. A spring's energy wavers, but does not drift.
    #[default]
    SemiImplicitEuler,
    /// First order. A spring gains energy without end.
    ExplicitEuler,
    /// Second order. A spring's energy wavers, but does not drift.
    VelocityVerlet,
    /// Fourth order, for four times the work. A spring loses a little energy.
    RungeKutta4,
}

impl Integrator {
    /// All of them, from the crudest to the most exact.
    pub const ALL: &[Self] = &[
        Self::ExplicitEuler,
        Self::SemiImplicitEuler,
        Self::VelocityVerlet,
        Self::RungeKutta4,
    ];

    /// Its name in words.
    pub const fn title(self) -> &'static str {
        match self {
            Self::ExplicitEuler => "Explicit Euler",
            Self::SemiImplicitEuler => "Semi-implicit Euler",
            Self::VelocityVerlet => "Velocity Verlet",
            Self::RungeKutta4 => "Runge-Kutta 4",
        }
    }
}

/// Where the step has taken a body.
pub struct Arrival {
    pub shift: Vec3,
    pub velocity: Vec3,
    /// Its rotation and angular velocity, if a spring turns it. A free tumble is better left to the solver.
    pub turning: Option<(Rot, Vec3)>,
}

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
    for edge in islands.contacts.iter() {
        all[islands.index_of(edge.dynamic_body())].is_constrained = true;
    }
    for edge in islands.joints.iter() {
        let members = &mut all[islands.index_of(edge.dynamic_body())];
        members.springs.push(JointId(edge.id));
        members.is_constrained |= spring_of(state.joint(JointId(edge.id))).is_none();
    }
    for &id in &islands.bodies {
        let members = &mut all[islands.index_of(id)];
        if !members.is_constrained && state.bodies[id].is_dynamic() {
            members.bodies.push(id);
        }
    }
    all.into_iter().filter(|members| !members.bodies.is_empty())
}
