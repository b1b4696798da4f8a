//! Joints by Gauss-Seidel with soft constraints (Catto 2011, "Soft Constraints"), one in each SIMD lane.
//!
//! Only the joints of a net come here, whose matrix would fill in too much for
//! [the direct solver](super::direct). Each joint is one block of locked rows and some free [`rows`].

mod rows;

use self::rows::{FreeRow, Jacobian, Locks};
use crate::math::lanes::{Lanes, Wide, prefetch};
use crate::math::wide::WideVec3;
use crate::simulation::six_axis::{CONE, COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::solver::axis_locks::WideAxisLocks;
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::joint_geometry::JointGeometry;
use crate::simulation::solver::softness::Softness;
use crate::simulation::solver::solver_bodies::{InverseMass, Spatial};
use crate::simulation::state::Body;
use crate::simulation::tuning::{JOINT_CYCLES_PER_SUBSTEP, JOINT_DAMPING_RATIO, MAX_SAG};
use crate::simulation::{JointAxis, JointDef, JointForces, JointId, MotorDef};

/// Friction on the cone's rim is a motor with a target speed of zero. Its strength follows the cone's load.
const RIM_FRICTION: JointAxis = JointAxis {
    limits: None,
    motor: Some(MotorDef {
        velocity: 0.0,
        target: None,
        max_force: 0.0,
    }),
    spring: None,
};

#[derive(Clone, Default)]
#[repr(C)]
pub struct JointBatch<L: Lanes> {
    geometry: JointGeometry<L>,
    /// Which free rows any lane needs.
    in_use: [bool; COORDINATES],
    inverse_masses: [InverseMass<L>; 2],
    /// The bounding radius of the smaller dynamic body.
    bounding_radius: Wide<L>,
    /// The impulse on the second body so far in the step, at its anchor.
    total: Spatial<L>,
    locks: Locks<L>,
    cone_friction: Wide<L>,
    axis_locks: [WideAxisLocks<L>; 2],
    free: [FreeRow<L>; COORDINATES],
}

/// Prefetches what [`JointBatch::prepare`] will need.
#[inline(always)]
pub fn prefetch_joints(constraints: &[Constraint], context: &Context) {
    for constraint in constraints {
        let Some(index) = constraint.id() else { break };
        prefetch(
            &context.state.joints[JointId::from(index)],
            size_of::<JointDef>(),
        );
        context.joint_forces.prefetch(index);
        for body in constraint.bodies {
            prefetch(&context.state.bodies[body], size_of::<Body>());
        }
    }
}

impl<L: Lanes> JointBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, constraints: &[Constraint], context: &Context) {
        self.geometry.clear();
        (self.in_use, self.total) = ([false; COORDINATES], Spatial::zero());
        (self.locks.impulses, self.cone_friction) = ([Wide::zero(); 6], Wide::zero());
        self.axis_locks = [WideAxisLocks::free(); 2];
        for (lane, constraint) in constraints.iter().enumerate() {
            if let Some(index) = constraint.id() {
                self.read(lane, index, constraint, context);
            }
        }
        let last_locked = self.geometry.any_locked.iter().rposition(|&any| any);
        self.locks.count = last_locked.map_or(0, |last| (last + 1).next_multiple_of(3));
        self.update_jacobians(context);
    }

    #[inline(always)]
    fn read(&mut self, lane: usize, index: usize, constraint: &Constraint, context: &Context) {
        let joint = context.state.joint(JointId::from(index));
        let (mut axes, forces) = (SixAxis::default(), context.joint_forces.get(index));
        joint.set_axes(&mut axes);
        (self.geometry).set(lane, constraint, (joint, &axes), forces.twist, context);
        let mut bounding_radius = f32::MAX;
        for (locks, id) in self.axis_locks.iter_mut().zip(joint.bodies) {
            let body = &context.state.bodies[id];
            locks.set(lane, body);
            if body.is_dynamic() {
                bounding_radius = bounding_radius.min(body.extent.bounding_radius);
            }
        }
        self.bounding_radius.set(lane, bounding_radius);
        self.cone_friction.set(lane, axes.cone_friction);
        for row in 0..COORDINATES {
            let impulses = forces.warm_start[row] * context.warm_start_scale();
            if axes.is_locked(row) {
                self.locks.impulses[row].set(lane, impulses.x);
            } else if axes.acts_on(row) {
                if !std::mem::replace(&mut self.in_use[row], true) {
                    self.free[row].clear();
                }
                let axis = axes.axes.get(row).unwrap_or(&RIM_FRICTION);
                self.free[row].set(lane, axis, impulses, context.substep);
                if let Some(&compliance) = axes.compliances.get(row).filter(|&&it| it > 0.0) {
                    self.free[row].soften_limits(lane, compliance, context.substep);
                }
            }
        }
    }

    /// Measures the joints, and updates their Jacobians and effective masses.
    #[inline(always)]
    fn update_jacobians(&mut self, context: &Context) {
        let [a, b] = self.geometry.update(context);
        self.inverse_masses = [
            self.axis_locks[0].restrict(a.world_inverse_mass()),
            self.axis_locks[1].restrict(b.world_inverse_mass()),
        ];
        let JointGeometry {
            arms,
            values,
            directions,
            locked,
            ..
        } = &self.geometry;
        for i in 0..6 {
            if i < self.locks.count {
                let is_locked = locked[i].gt(0.0);
                let direction = WideVec3::select(is_locked, directions[i], WideVec3::zero());
                self.locks.errors[i] = is_locked.select(values[i], 0.0);
                match i.checked_sub(TWIST) {
                    None => self.locks.along[i] = Jacobian::along(direction, *arms),
                    Some(i) => self.locks.about[i] = direction,
                }
            }
        }
        self.locks.factor(&self.inverse_masses);
        for i in 0..COORDINATES {
            if self.in_use[i] {
                let row = if i < TWIST {
                    Jacobian::along(directions[i], *arms)
                } else {
                    Jacobian::about(directions[i])
                };
                self.free[i].update(values[i], row, &self.locks, &self.inverse_masses);
            }
        }
    }

    /// Applies the last substep's impulses again, along the new Jacobians.
    #[inline(always)]
    pub fn warm_start(&mut self, context: &Context) {
        self.apply(self.geometry.velocities(context), &self.impulse(), context);
    }

    /// Before the bodies move: solves with the bias that corrects the position error.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        let softness = Softness::new(
            JOINT_CYCLES_PER_SUBSTEP,
            JOINT_DAMPING_RATIO,
            context.substep,
        );
        self.solve_rows(Some(softness), context);
    }

    /// After the bodies have moved: solves with no bias, which takes back the speed of that correction.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        self.update_jacobians(context);
        self.solve_rows(None, context);
        let impulse = self.impulse();
        self.total.linear += impulse.linear;
        self.total.angular += impulse.angular[1] - self.geometry.arms[1].cross(impulse.linear);
    }

    /// One Gauss-Seidel pass: the free rows, and then the locked block.
    #[inline(always)]
    fn solve_rows(&mut self, correction: Option<Softness<f32>>, context: &Context) {
        let velocities = self.geometry.velocities(context);
        let (mut motion, mut change) = (Jacobian::of_motion(&velocities), Jacobian::default());
        if self.in_use[RIM] {
            self.free[RIM].max_motor_impulse =
                self.free[CONE].impulses.z.abs() * self.cone_friction;
        }
        for (row, in_use) in self.free.iter_mut().zip(self.in_use) {
            if in_use {
                row.solve(&mut motion, correction, context.substep, &mut change);
            }
        }
        let softness = correction.unwrap_or(Softness::RIGID);
        self.locks.solve(&motion, softness, &mut change);
        self.apply(velocities, &change, context);
    }

    /// Stores the forces for the next step's warm start and for the game.
    #[inline(always)]
    pub fn store(&mut self, constraints: &[Constraint], context: &Context) {
        let settings = &context.state.settings;
        let (rate, step_rate) = (context.substep_rate, settings.time_step.recip());
        // Strain is stated for the default substep, and goes with the square of the substep's length.
        let finer = settings.substep() * rate;
        let strain = self.strain() * (finer * finer);
        for (lane, constraint) in constraints.iter().enumerate() {
            let Some(index) = constraint.id() else {
                continue;
            };
            let mut forces = JointForces {
                twist: self.geometry.values[TWIST].lane(lane),
                strain: strain.lane(lane),
                force: self.total.linear.lane(lane) * step_rate,
                torque: self.total.angular.lane(lane) * step_rate,
                ..JointForces::default()
            };
            for row in 0..COORDINATES {
                if self.in_use[row] {
                    forces.warm_start[row] = self.free[row].impulses.lane(lane) * rate;
                }
                if row < self.locks.count {
                    forces.warm_start[row].x += self.locks.impulses[row].lane(lane) * rate;
                }
            }
            context.joint_forces.set(index, forces);
        }
    }

    /// The joint's error, divided by the error that is tolerated.
    #[inline(always)]
    fn strain(&self) -> Wide<L> {
        let mut squares = [Wide::zero(); 2];
        for (row, &error) in self.locks.errors.iter().enumerate().take(self.locks.count) {
            squares[row / 3] += error * error;
        }
        let mut gap = squares[0].sqrt();
        if self.in_use[SLIDE] {
            let slide = &self.free[SLIDE];
            let excess = (slide.lower - slide.value).max(slide.value - slide.upper);
            gap = gap.max(slide.yields().select(0.0, excess));
        }
        (gap / self.bounding_radius).max(squares[1].sqrt()) / MAX_SAG
    }

    /// `Jᵀ λ`, summed over all rows.
    #[inline(always)]
    fn impulse(&self) -> Jacobian<L> {
        let mut total = Jacobian::default();
        self.locks.add_to(&mut total, &self.locks.impulses);
        for (free, in_use) in self.free.iter().zip(self.in_use) {
            if in_use {
                total.add(
                    &free.row,
                    free.impulses.x + free.impulses.y + free.impulses.z,
                );
            }
        }
        total
    }

    #[inline(always)]
    fn apply(&self, [mut a, mut b]: [Spatial<L>; 2], impulse: &Jacobian<L>, context: &Context) {
        let [first, second] = &self.inverse_masses;
        a.linear -= impulse.linear.scale(first.linear);
        a.angular -= first.angular.mul(impulse.angular[0]);
        b.linear += impulse.linear.scale(second.linear);
        b.angular += second.angular.mul(impulse.angular[1]);
        a.scatter(&context.velocities, &self.geometry.indices[0]);
        b.scatter(&context.velocities, &self.geometry.indices[1]);
    }
}
