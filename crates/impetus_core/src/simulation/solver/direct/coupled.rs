//! Measures a joint's [coupled rows](crate::simulation::coupling) after each substep, one joint at a time.
//!
//! ```text
//! curvature   J̇ v = (J(x + h v) - J(x)) v / h
//! phase       C ← C + (J_old + J_new) Δx / 2
//! ```
//!
//! The phase is added up from how the bodies really moved. So teeth stay in mesh for any length of time.

use super::matrix::Vector;
use super::system::vector;
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{unpack_rotation, unpack_spatial};
use crate::simulation::{ConstraintRow, ConstraintRows, JointId};

/// The phase is not followed while a wheel turns by more than this in a substep. Its poses no longer
/// tell how far it went.
const MAX_PHASE_TURN: f32 = 2.0;
/// The squared ratio between the two sides of a row, beyond which its weight stops following the smaller.
const MAX_SIDE_RATIO: f32 = 1e4;

#[derive(Clone)]
pub struct CoupledJoint {
    id: JointId,
    solver_indices: [u32; 2],
    /// Each frame, relative to where its body's centre began the step.
    moved: [Pose; 2],
    /// From each centre of mass to its frame.
    arms: [Vec3; 2],
    pub rows: ConstraintRows,
    pub curvatures: [f32; 6],
    pub phase: f32,
}

impl CoupledJoint {
    pub fn new(id: JointId, solver_indices: [u32; 2], phase: f32, context: &Context) -> Self {
        let mut joint = Self {
            id,
            solver_indices,
            moved: [Pose::IDENTITY; 2],
            arms: [Vec3::ZERO; 2],
            rows: ConstraintRows::default(),
            curvatures: [0.0; 6],
            phase,
        };
        joint.update(context);
        joint
    }

    pub fn update(&mut self, context: &Context) {
        let (def, substep) = (context.state.joint(self.id), context.substep);
        let bodies = def.bodies.map(|id| &context.state.bodies[id]);
        let (old, mut ahead) = (self.moved, self.moved);
        // Of each frame: now, and a substep ahead.
        let mut velocities = [[(Vec3::ZERO, Vec3::ZERO); 2]; 2];
        for (side, body) in bodies.into_iter().enumerate() {
            let index = self.solver_indices[side] as usize;
            let (rotation, shift, (linear, angular)) = if body.is_static() {
                (body.frame.rotation, Vec3::ZERO, (Vec3::ZERO, Vec3::ZERO))
            } else {
                (
                    unpack_rotation(context.mass_frames.get(index)),
                    unpack_spatial(context.displacements.get(index)).0,
                    unpack_spatial(context.velocities.get(index)),
                )
            };
            let local = body.origin * def.frames[side];
            let next_rotation = Rot::from_scaled_axis(angular * substep) * rotation;
            let arms = [rotation * local.position, next_rotation * local.position];
            self.moved[side] = Pose::new(shift, rotation) * local;
            ahead[side] = Pose::new(shift + linear * substep, next_rotation) * local;
            self.arms[side] = arms[0];
            for (velocities, arm) in velocities.iter_mut().zip(arms) {
                velocities[side] = (linear + angular.cross(arm), angular);
            }
        }
        let origin = bodies[0].frame.position;
        let rows_at = |[first, mut second]: [Pose; 2]| {
            second.position += bodies[0].frame.offset_to(bodies[1].frame.position);
            def.coupled_rows(origin, [first, second], 0.0)
        };
        let (before, later) = (
            std::mem::replace(&mut self.rows, rows_at(self.moved)),
            rows_at(ahead),
        );
        self.curvatures = [0.0; 6];
        let pairs = self.rows.as_slice().iter().zip(later.as_slice());
        for (curvature, (now, later)) in self.curvatures.iter_mut().zip(pairs) {
            *curvature = (later.rate(velocities[1]) - now.rate(velocities[0])) / substep;
        }
        let is_slow = |&(_, angular): &(Vec3, Vec3)| angular.length() * substep < MAX_PHASE_TURN;
        if let ([before], [now]) = (before.as_slice(), self.rows.as_slice())
            && def.kind.has_phase()
            && velocities[0].iter().all(is_slow)
        {
            let motions = [0, 1].map(|side| {
                let (new, old) = (self.moved[side], old[side]);
                (
                    new.position - old.position,
                    turn_between(old.rotation, new.rotation),
                )
            });
            self.phase += 0.5 * (before.rate(motions) + now.rate(motions));
        }
    }

    /// A row that its constraint no longer gives does nothing.
    pub fn row(&self, coordinate: usize) -> ConstraintRow {
        let row = self.rows.as_slice().get(coordinate);
        row.copied().unwrap_or_default()
    }

    pub fn value(&self, coordinate: usize) -> f32 {
        self.row(coordinate).value + self.phase
    }

    /// About each body's centre of mass.
    pub fn jacobian(&self, coordinate: usize, sign: f64) -> [Vector; 2] {
        let row = self.row(coordinate);
        [0, 1].map(|side| {
            let (linear, arm) = (row.linear[side].as_dvec3(), self.arms[side].as_dvec3());
            let angular = row.angular[side].as_dvec3() + arm.cross(linear);
            vector(linear * sign, angular * sign)
        })
    }

    /// About how much the row's value changes as a point moves by a metre, `lever` from a frame. It is
    /// taken from the side that changes it less, so that a high ratio does not make the row soft.
    pub fn gain(&self, coordinate: usize, lever: f32) -> f32 {
        let row = self.row(coordinate);
        let [a, b] = [0, 1].map(|side| {
            row.linear[side].length_squared() + (row.angular[side] / lever).length_squared()
        });
        let least = if a.min(b) > 0.0 { a.min(b) } else { a.max(b) };
        let gain = least.max(a.max(b) / MAX_SIDE_RATIO).sqrt();
        if gain > f32::EPSILON { gain } else { 1.0 }
    }
}

/// The rotation vector from one frame to the next, as a swing of the axle X plus a twist about it. Taken
/// as one rotation, a fast twist would leak into the swing.
fn turn_between(old: Rot, new: Rot) -> Vec3 {
    let (from, to) = (old * Vec3::X, new * Vec3::X);
    let swing = Rot {
        xyz: from.cross(to),
        w: 1.0 + from.dot(to),
    }
    .normalize();
    let twist = ((swing * old).inverse() * new).to_scaled_axis().x;
    swing.to_scaled_axis() + (from + to).normalize_or_zero() * twist
}
