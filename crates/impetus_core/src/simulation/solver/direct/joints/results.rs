//! What a joint keeps of a solve: its impulses, whether it is still open, and its forces for the next step.

use super::{DirectJoint, JointRow, Role};
use crate::math::lanes::Lanes;
use crate::math::{DVec3, Vec3};
use crate::simulation::six_axis::{CONE, TWIST};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::matrix::{Vector, add_scaled};
use crate::simulation::solver::direct::rows::Row;
use crate::simulation::tuning::{JOINT_SLOP, MAX_JOINT_BEND, MAX_JOINT_GAP};
use crate::simulation::{JointForces, MotorDef};

impl DirectJoint {
    /// Adds the rows' impulses to the step's total. Those of a substep also warm-start the next one.
    #[inline(always)]
    pub fn take_solution<L: Lanes>(
        &mut self,
        joint_rows: &mut [JointRow],
        rows: &[Row],
        joint_lanes: &[JointLanes<L>],
        is_substep: bool,
    ) {
        let (mut sum, side) = (Vector::default(), usize::from(!self.ends.is_flipped));
        for (joint_row, row) in joint_rows[self.joint_rows.clone()]
            .iter_mut()
            .zip(&rows[self.joint_rows.clone()])
        {
            add_scaled(&mut sum, &row.jacobian[side], row.total() + row.conflict);
            if is_substep {
                joint_row.impulse = row.total() as f32;
                if let Role::TransverseMass = joint_row.role {
                    self.added_mass = row.weight as f32;
                }
            }
        }
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        let (force, arm) = (DVec3::from_slice(&sum), batch.geometry.arms[1].lane(lane));
        self.total[0] += force.as_vec3();
        self.total[1] += (DVec3::from_slice(&sum[3..]) - arm.as_dvec3().cross(force)).as_vec3();
    }

    #[inline(always)]
    fn value<L: Lanes>(&self, coordinate: usize, joint_lanes: &[JointLanes<L>]) -> f32 {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        match self.coupled {
            Some(index) => batch.coupled[index].value(coordinate),
            None => batch.geometry.values[coordinate].lane(lane),
        }
    }

    /// Whether a lock or a rigid limit has a visible error.
    pub fn is_open<L: Lanes>(
        &self,
        joint_rows: &[JointRow],
        joint_lanes: &[JointLanes<L>],
    ) -> bool {
        joint_rows[self.joint_rows.clone()].iter().any(|joint_row| {
            let value = self.value(joint_row.coordinate, joint_lanes);
            let error = match joint_row.role {
                _ if joint_row.compliance > 0.0 => 0.0,
                Role::Lock(play) => (value - play.offset).abs(),
                Role::Limit { bound, sign: 0.0 } => (value - bound).abs(),
                Role::Limit { bound, sign } => (bound - value) * sign,
                _ => 0.0,
            };
            error
                > if joint_row.coordinate < TWIST {
                    MAX_JOINT_GAP + self.slop
                } else {
                    MAX_JOINT_BEND
                }
        })
    }

    /// Stores the forces for the next step's warm start and for the game.
    pub fn store<L: Lanes>(
        &self,
        joint_rows: &[JointRow],
        joint_lanes: &[JointLanes<L>],
        keeps_curvatures: bool,
        context: &Context,
    ) {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        let step_rate = context.state.settings.time_step.recip();
        let mut forces = JointForces {
            twist: match self.coupled {
                Some(index) => batch.coupled[index].phase,
                None => batch.geometry.values[TWIST].lane(lane),
            },
            force: self.total[0] * step_rate,
            torque: self.total[1] * step_rate,
            added_mass: self.added_mass,
            ..JointForces::default()
        };
        for joint_row in &joint_rows[self.joint_rows.clone()] {
            let (guess, force) = (
                &mut forces.warm_start[joint_row.coordinate],
                joint_row.impulse * context.substep_rate,
            );
            match joint_row.role {
                Role::Lock(play) => *guess = Vec3::new(force, play.offset, play.rate),
                Role::Spring(_) => guess.x = force,
                Role::Motor(_) | Role::RimFriction(_) => guess.y = force,
                Role::Limit { sign, .. } => {
                    guess.z += if sign < 0.0 {
                        -force.max(0.0)
                    } else if sign > 0.0 {
                        force.max(0.0)
                    } else {
                        force
                    }
                }
                Role::TransverseMass => {}
            }
            if let Role::Motor(MotorDef {
                target: Some(target),
                max_force,
                velocity,
            }) = joint_row.role
            {
                let left = target - self.value(joint_row.coordinate, joint_lanes);
                forces.is_travelling |= left.abs() > 10.0 * self.slop.max(JOINT_SLOP)
                    && velocity != 0.0
                    && force.abs() < 0.99 * max_force;
            }
            if let Role::Motor(motor) = joint_row.role {
                // Only the solver sees the motors of coupled rows.
                forces.is_travelling |= self.coupled.is_some() && motor.is_driven();
            }
            if keeps_curvatures && self.coupled.is_none() && joint_row.coordinate <= CONE {
                forces.curvatures[joint_row.coordinate] =
                    batch.curvatures[joint_row.coordinate].lane(lane);
            }
        }
        context.joint_forces.set(self.id.into(), forces);
    }
}
