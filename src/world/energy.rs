//! The mechanical energy of the world.

use bevy::prelude::*;

use super::physics_world::PhysicsWorld;
use crate::simulation::Body;

/// The energy of all dynamic bodies and of the joints' springs, in joules, from [`PhysicsWorld::energy`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct PhysicsEnergy {
    /// Kinetic energy, both linear and rotational.
    pub kinetic: f64,
    /// Potential energy relative to the exact place zero, using each body's [`GravityScale`](crate::GravityScale).
    pub gravitational: f64,
    /// Stored in [`JointSpring`](crate::JointSpring)s, and in the suspensions of vehicles.
    pub elastic: f64,
}

impl PhysicsEnergy {
    /// The sum of the three. Only the game, motors and kinematic bodies should ever raise it.
    pub fn total(&self) -> f64 {
        self.kinetic + self.gravitational + self.elastic
    }
}

impl PhysicsWorld {
    /// The energy in this state. It visits every body and joint.
    pub fn energy(&self) -> PhysicsEnergy {
        let simulation = self.shown();
        let gravity = simulation.state.settings().gravity.as_dvec3();
        let mut energy = PhysicsEnergy::default();
        let bodies = simulation.bodies().map(|id| simulation.state.body(id));
        for body in bodies.filter(|body| body.is_dynamic()) {
            let weight = gravity * f64::from(body.mass * body.def.gravity_scale);
            energy.kinetic += kinetic_energy(body);
            energy.gravitational -= weight.dot(body.frame.position);
        }
        for id in simulation.joints() {
            energy.elastic += f64::from(simulation.state.spring_energy(id, |body| body.frame));
        }
        energy.elastic += simulation.state.suspension_energy();
        energy
    }
}

/// ½ m v² + ½ ωᵀ I ω, with ω in the principal axes.
pub fn kinetic_energy(body: &Body) -> f64 {
    let spin = (body.frame.rotation.inverse() * body.angular_velocity).as_dvec3();
    let linear = f64::from(body.mass) * body.linear_velocity.as_dvec3().length_squared();
    0.5 * (linear + spin.dot(body.inertia.as_dvec3() * spin))
}
