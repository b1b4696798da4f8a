//! Turns a joint's locks, limits, motors and springs into rows. The [parent module](super) has the equations.

use super::{DirectJoint, JointRow, Role};
use crate::math::lanes::Lanes;
use crate::simulation::SpringDef;
use crate::simulation::six_axis::{SLIDE, TWIST};
use crate::simulation::solver::direct::coupled::CoupledJoint;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::matrix::add_scaled;
use crate::simulation::solver::direct::rows::{CURVATURE, Friction, POSITION, RowKind, VELOCITY};
use crate::simulation::solver::direct::system::{RowDef, System, about, along};
use crate::simulation::solver::direct::weights::Weights;
use crate::simulation::tuning::{JOINT_SLOP, LOOP_CLEARANCE, SPEED_TOLERANCE};

impl DirectJoint {
    /// Adds its rows to the system, at the joint's present geometry.
    #[inline(always)]
    pub fn add_rows<L: Lanes>(
        &self,
        joint_rows: &[JointRow],
        joint_lanes: &[JointLanes<L>],
        weights: Weights,
        system: &mut System,
        substep: f32,
    ) {
        let batch = JointLanes::at(joint_lanes, self.place);
        match self.coupled {
            None => self.add_measured_rows(joint_rows, batch, None, weights, system, substep),
            Some(_) => self.add_coupled_rows(joint_rows, batch, weights, system, substep),
        }
    }

    /// A copy of its own, so that other joints do not pay for the branches.
    #[inline(never)]
    fn add_coupled_rows<L: Lanes>(
        &self,
        joint_rows: &[JointRow],
        batch: (&JointLanes<L>, usize),
        weights: Weights,
        system: &mut System,
        substep: f32,
    ) {
        let coupled = self.coupled.map(|index| &batch.0.coupled[index]);
        self.add_measured_rows(joint_rows, batch, coupled, weights, system, substep);
    }

    #[inline(always)]
    fn add_measured_rows<L: Lanes>(
        &self,
        joint_rows: &[JointRow],
        (batch, lane): (&JointLanes<L>, usize),
        coupled: Option<&CoupledJoint>,
        weights: Weights,
        system: &mut System,
        substep: f32,
    ) {
        let geometry = &batch.geometry;
        let (arms, way) = self.ends.order([
            geometry.arms[0].lane(lane).into(),
            geometry.arms[1].lane(lane).into(),
        ]);
        let (rate, hard) = (
            f64::from(substep.recip()),
            weights.hard(self.bounding_radius),
        );
        // Only as an argument can a closure take the attribute.
        let measure = std::convert::identity(
            #[inline(always)]
            |coordinate: usize, sign: f64| {
                if let Some(coupled) = coupled {
                    let (jacobian, _) = self.ends.order(coupled.jacobian(coordinate, sign));
                    return (coupled.value(coordinate), jacobian);
                }
                let direction =
                    geometry.directions[coordinate].lane(lane).as_dvec3() * (way * sign);
                let jacobian = if coordinate < TWIST {
                    along(direction, arms)
                } else {
                    about(direction)
                };
                (geometry.values[coordinate].lane(lane), jacobian)
            },
        );
        for &JointRow {
            coordinate,
            role,
            impulse,
            compliance,
        } in &joint_rows[self.joint_rows.clone()]
        {
            let is_upper = matches!(role, Role::Limit { sign: -1.0, .. });
            let (is_angular, (mut value, jacobian)) = (
                coordinate >= TWIST && coupled.is_none(),
                measure(coordinate, if is_upper { -1.0 } else { 1.0 }),
            );
            // `size` is how much the value changes as a body moves by its own radius.
            let (slop, lever, size, weight) = match coupled {
                Some(coupled) => {
                    let gain = coupled.gain(coordinate, (hard[1] / hard[0]).sqrt() as f32);
                    let weight = hard[0] / f64::from(gain * gain);
                    (
                        self.slop * gain,
                        gain.recip(),
                        self.bounding_radius * gain,
                        weight,
                    )
                }
                None if is_angular => (JOINT_SLOP, self.bounding_radius, 1.0, hard[1]),
                None => (self.slop, 1.0, self.bounding_radius, hard[0]),
            };
            let mut row = RowDef {
                jacobian,
                is_angular,
                kind: RowKind::Lock,
                weight,
                targets: [0.0; 4],
                base_impulse: 0.0,
                tolerance: SPEED_TOLERANCE * f64::from(self.mass * lever),
                clearance: f64::from(slop + LOOP_CLEARANCE * size) * rate,
            };
            let mut is_compliant = false;
            match role {
                Role::Lock(_) | Role::Limit { .. } => {
                    let mut error = value;
                    let mut curvature = match coupled {
                        Some(coupled) => coupled.curvatures[coordinate],
                        None => batch.curvatures[coordinate].lane(lane),
                    };
                    if let Role::Lock(play) = role {
                        error -= play.offset;
                        row.targets[VELOCITY] = play.rate.into();
                    } else if let Role::Limit { bound, sign } = role {
                        error -= bound;
                        if sign != 0.0 {
                            let closing = if error * sign > slop {
                                f64::from(error * sign) * rate
                            } else {
                                0.0
                            };
                            (error, curvature) = ((error * sign).min(0.0), curvature * sign);
                            (row.kind, row.base_impulse) =
                                (RowKind::Unilateral { closing }, impulse.into());
                            row.targets[VELOCITY] = -closing;
                        }
                    }
                    row.targets[CURVATURE] = (-0.5 * curvature * substep).into();
                    row.targets[POSITION] = f64::from(error.max(-slop).min(slop) - error) * rate;
                    // A spring that would be stiffer than a lock is a lock.
                    if compliance > 0.0 && row.weight * f64::from(compliance) * rate * rate > 1.0 {
                        row.weight = (f64::from(compliance) * rate * rate).recip();
                        row.targets[VELOCITY] -= f64::from(error) * rate;
                        (row.targets[POSITION], is_compliant) = (0.0, true);
                    }
                }
                Role::Motor(motor) => {
                    let bound = motor.max_force * substep;
                    let speed = motor.wanted_speed(value, self.effective_mass(coordinate), substep);
                    (row.kind, row.targets[VELOCITY]) =
                        (RowKind::Bounded(bound.into()), speed.into());
                    row.weight /= weights.gearing;
                    Weights::make_bounded(&mut row, impulse.max(-bound).min(bound));
                }
                Role::RimFriction(coefficient) => {
                    row.kind = RowKind::Friction(Friction {
                        first_load: system.rows.len() - 1,
                        coefficients: [coefficient; 4],
                        static_factor: 1.0,
                        is_planar: false,
                    });
                    Weights::make_bounded(&mut row, impulse);
                }
                Role::Spring(_) => {
                    for other in 0..coordinate {
                        let share = self.mixing(coordinate, other);
                        if share != 0.0 {
                            let (more, jacobian) = measure(other, 1.0);
                            row.is_angular &= other >= TWIST;
                            value += more * share;
                            add_scaled(&mut row.jacobian[0], &jacobian[0], share.into());
                            add_scaled(&mut row.jacobian[1], &jacobian[1], share.into());
                        }
                    }
                    row.kind = RowKind::Soft;
                }
                Role::TransverseMass => {
                    let line = geometry.directions[SLIDE].lane(lane).as_dvec3();
                    let (first, second) = line.any_orthonormal_pair();
                    row.jacobian = along(
                        if coordinate == SLIDE + 1 {
                            first
                        } else {
                            second
                        },
                        arms,
                    );
                    (row.kind, row.weight) = (RowKind::Soft, 0.0);
                }
            }
            system.add_row(self.ends, row);
            let index = system.rows.len() - 1;
            match role {
                Role::Limit { .. } => system.rows[index].is_compliant = is_compliant,
                Role::Spring(spring) => {
                    self.tune_spring(spring, coordinate, value, system, index, substep)
                }
                Role::TransverseMass => _ = self.add_transverse_mass(system, index, 0.0),
                _ => {}
            }
        }
    }

    fn effective_mass(&self, coordinate: usize) -> f32 {
        self.spring_masses
            .as_ref()
            .map_or(self.mass, |moved| moved.masses[coordinate])
    }

    fn mixing(&self, coordinate: usize, other: usize) -> f32 {
        self.spring_masses
            .as_ref()
            .map_or(0.0, |moved| moved.mixing[coordinate][other])
    }

    /// Sets a spring row's weight and base impulse. `θ` is zero for explicit Euler and one for implicit. It
    /// is no more than stability needs, so that an undamped spring keeps swinging.
    fn tune_spring(
        &self,
        spring: SpringDef,
        coordinate: usize,
        value: f32,
        system: &mut System,
        index: usize,
        substep: f32,
    ) {
        let mass = self.effective_mass(coordinate);
        let (stiffness, damping) = spring.rate.coefficients(mass);
        let (substep, stiffness) = (f64::from(substep), f64::from(stiffness));
        // In another pose it may move no more than its own two bodies. An eighth of that still keeps it
        // stable.
        let inverse_mass =
            f64::from(mass.recip()) + 0.125 * system.inverse_mass(&system.rows[index]);
        let resistance = substep * substep * stiffness;
        let weight =
            substep * f64::from(damping) + resistance * (resistance * inverse_mass).min(1.0);
        let row = &mut system.rows[index];
        // No spring is stiffer than a lock.
        let share = (row.weight / weight).min(1.0);
        row.weight = weight * share;
        row.base_impulse = -substep * stiffness * f64::from(value - spring.target) * share;
    }
}
