//! Damps the relative velocity of a joint's two bodies, by equal and opposite impulses once a step.
//!
//! ```text
//! p = (M₁⁻¹ + M₂⁻¹)⁻¹ (v₁ - v₂) (1 - exp(-rate Δt))
//! ```
//!
//! The angular impulse is the same with the inertia tensors. Each takes only a share of the relative
//! motion, so no rate can add energy.

use glam::DMat3;

use super::JointId;
use super::state::State;
use crate::math::Vec3;

/// This share of its trace is added to a matrix, which locked axes would leave singular.
const REGULARISATION: f64 = 1e-9;

pub fn run(state: &mut State, joints: impl Iterator<Item = JointId>) {
    for id in joints {
        let (joint, time_step) = (state.joint(id), state.settings.time_step);
        let ids = joint.bodies;
        let [linear, angular] = joint.damping.map(|rate| -libm::expm1f(-rate * time_step));
        let [a, b] = ids.map(|id| &state.bodies[id]);

        let inverse_masses = [a.inverse_masses(), b.inverse_masses()];
        let sum = (inverse_masses[0] + inverse_masses[1]).max(Vec3::splat(f32::MIN_POSITIVE));
        let change = a.velocity_relative_to(b.exact_velocity()) * linear;

        let tensors = [a, b].map(|it| it.inverse_inertia_at(it.frame.rotation).as_dmat3());
        let both = tensors[0] + tensors[1];
        let floor = (REGULARISATION * both.diagonal().element_sum()).max(1e-90);
        let spin = ((a.angular_velocity - b.angular_velocity) * angular).as_dvec3();
        let impulse = (both + DMat3::IDENTITY * floor).inverse() * spin;

        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let body = &mut state.bodies[ids[side]];
            body.add_velocity(inverse_masses[side] / sum * change * sign);
            body.angular_velocity += (tensors[side] * impulse).as_vec3() * sign;
        }
    }
}
