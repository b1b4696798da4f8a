//! The joints of a batch of trees. Each holds a link's anchor to its parent's, and has rows on its turns.

use std::ops::Range;

use super::articulated::Node;
use super::links::{Link, LinkSolve};
use super::shape::Action;
use super::turn_rows::{Measured, RowSolve, TurnRow};
use crate::math::Vec3;
use crate::math::doubles::{Choice, Doubles, MAX_WIDTH};
use crate::math::lanes::{Lanes, Row, Wide};
use crate::math::triple::Triple;
use crate::simulation::six_axis::{CONE, RIM, SixAxis, TWIST};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::Member;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::rows::{CURVATURE, POSITION, VELOCITY};
use crate::simulation::tuning::{JOINT_SLOP, MAX_JOINT_BEND, MAX_JOINT_GAP, SPEED_TOLERANCE};
use crate::simulation::{JointForces, JointId};

/// The same joint of each tree. It has the index of its child among the links.
#[derive(Clone, Default)]
pub struct Pivot<T> {
    pub ids: [JointId; MAX_WIDTH],
    pub parent: usize,
    /// The child's side of the joint.
    pub side: usize,
    /// Its first lane, counted through all batches of [`JointLanes`].
    pub place: usize,
    pub rows: Range<usize>,
    /// The anchor's distance from each principal axis of the child, and of the parent.
    levers: [Triple<T>; 2],
    /// The mass that must move too when either body rotates about the anchor.
    held_mass: T,
    /// The mass of the lighter dynamic body, and the bounding radius of the smaller.
    mass: T,
    pub bounding_radius: T,
    /// Of its hard rows.
    pub weight: T,
    /// The linear impulse on the child in the last substep.
    impulse: Triple<T>,
    /// The linear and angular impulse on the child so far in the step.
    total: [Triple<T>; 2],
}

#[inline(always)]
fn first_three<L: Lanes, T: Doubles>(values: &[Wide<L>], lane: usize) -> Triple<T> {
    Triple::new(
        T::widen(&values[0], lane),
        T::widen(&values[1], lane),
        T::widen(&values[2], lane),
    )
}

impl<T: Doubles> Pivot<T> {
    /// One if the joint's coordinates are those of the child relative to the parent, or else minus one.
    #[inline(always)]
    fn way(&self) -> f64 {
        if self.side == 1 { 1.0 } else { -1.0 }
    }

    /// Loads a joint into each lane. Returns the size of their warm-start linear impulses.
    #[inline(always)]
    pub fn prepare<'a, L: Lanes>(
        &mut self,
        members: impl Iterator<Item = &'a Member>,
        rows: &mut [TurnRow<T>],
        joint_lanes: &mut [JointLanes<L>],
        context: &Context,
    ) -> T {
        let (mut anchors, mut sizes) = ([Row::default(); MAX_WIDTH], [Row::default(); MAX_WIDTH]);
        let warm_start_scale = context.warm_start_scale();
        for (lane, member) in members.enumerate() {
            let index = member.constraint.id().unwrap_or(0);
            self.ids[lane] = JointId::from(index);
            let (def, forces) = (
                context.state.joint(self.ids[lane]),
                context.joint_forces.get(index),
            );
            let mut axes = SixAxis::default();
            def.set_axes(&mut axes);
            let place = self.place + lane;
            JointLanes::set(
                joint_lanes,
                place,
                &member.constraint,
                (def, &axes),
                &forces,
                context,
            );
            for row in &mut rows[self.rows.clone()] {
                load_row(
                    row,
                    lane,
                    &axes,
                    forces.warm_start[row.coordinate] * warm_start_scale,
                    context.substep,
                );
            }
            let [child, parent] =
                [self.side, 1 - self.side].map(|side| &context.state.bodies[def.bodies[side]]);
            let (mut mass, mut radius) = (child.mass, child.extent.bounding_radius);
            if parent.is_dynamic() {
                (mass, radius) = (
                    mass.min(parent.mass),
                    radius.min(parent.extent.bounding_radius),
                );
            }
            let is_held = axes.locked[TWIST] || !parent.is_dynamic();
            let held_mass = if is_held {
                (child.inverse_mass + parent.inverse_mass).recip()
            } else {
                0.0
            };
            let [x, y, z] = [0, 1, 2].map(|k| forces.warm_start[k].x * warm_start_scale);
            sizes[lane] = Row([x, y, z, held_mass, mass, radius, 0.0, 0.0]);
            let geometry = &joint_lanes[place / L::COUNT].geometry;
            let [a, b] = [self.side, 1 - self.side]
                .map(|side| geometry.anchors[side].lane(place % L::COUNT));
            anchors[lane] = Row([a.x, a.y, a.z, b.x, b.y, b.z, 0.0, 0.0]);
        }
        let anchors = T::from_rows(&anchors);
        for (lever, anchor) in self.levers.iter_mut().zip(anchors.as_chunks().0) {
            let [x, y, z] = *anchor;
            let (x, y, z) = (x * x, y * y, z * z);
            *lever = Triple::new((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt());
        }
        let [x, y, z, held_mass, mass, radius, ..] = T::from_rows(&sizes);
        (self.held_mass, self.mass, self.bounding_radius) = (held_mass, mass, radius);
        self.total = [Triple::default(); 2];
        Triple::new(x, y, z).norm()
    }

    /// From the centre of mass of one side's body to the anchor.
    #[inline(always)]
    pub fn arm<L: Lanes>(&self, side: usize, joint_lanes: &[JointLanes<L>]) -> Triple<T> {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        Triple::widen(&batch.geometry.arms[side], lane)
    }

    /// Writes its gaps and its rows, at the joint's present geometry. The curvature counts only in `curved` lanes.
    #[inline(always)]
    pub fn begin<L: Lanes>(
        &self,
        (links, solves): ([&Link<T>; 2], [&LinkSolve<T>; 2]),
        node: &mut Node<T>,
        (rows, row_solves): (&[TurnRow<T>], &mut [RowSolve<T>]),
        joint_lanes: &[JointLanes<L>],
        (curved, substep): (T::Mask, f64),
    ) {
        let ((batch, lane), way) = (JointLanes::at(joint_lanes, self.place), self.way());
        let ([child, parent], arm) = (solves, self.arm(1 - self.side, joint_lanes));
        node.offset = arm + parent.center;
        let error = first_three::<L, T>(&batch.geometry.values, lane);
        let slop = Triple::all(self.bounding_radius * T::from(JOINT_SLOP.into()));
        let curve = first_three::<L, T>(&batch.curvatures, lane) * T::from(-0.5 * substep * way);
        node.gaps = [
            parent.velocity.at(arm).linear - child.velocity.at(-child.center).linear,
            curve.where_else(curved, Triple::default()),
            (error.max(-slop).min(slop) - error) * T::from(way / substep),
        ];
        let mut measured = Measured {
            axis: Triple::default(),
            value: T::default(),
            curvature: T::default(),
            spins: [
                child.velocity.angular - parent.velocity.angular,
                links[0].solved.angular - links[1].solved.angular,
            ],
            weight: self.weight,
            tolerance: self.mass * self.bounding_radius * T::from(SPEED_TOLERANCE),
        };
        let mut load = T::default();
        for (row, solve) in rows[self.rows.clone()]
            .iter()
            .zip(&mut row_solves[self.rows.clone()])
        {
            measured.axis =
                Triple::<T>::widen(&batch.geometry.directions[row.coordinate], lane) * T::from(way);
            if row.coordinate < RIM {
                measured.value = T::widen(&batch.geometry.values[row.coordinate], lane);
                measured.curvature =
                    curved.select(T::widen(&batch.curvatures[row.coordinate], lane), 0.0);
            }
            row.begin(solve, &measured, load, substep);
            load = row.impulse;
        }
    }

    /// Adds to the tension of its child and its parent, given the size of its linear and angular impulses.
    #[inline(always)]
    pub fn add_tension(
        &self,
        [force, torque]: [T; 2],
        child: usize,
        links: &mut [Link<T>],
        rate: T,
    ) {
        for (link, lever) in [child, self.parent].into_iter().zip(self.levers) {
            let link = &mut links[link];
            let unheld = Triple::all(force) - lever * (self.held_mass * rate);
            link.tension += lever.scale(unheld.max(Triple::default()));
            // A torque counts only if rotating would load another joint's axis, so not on a wheel.
            if link.joint_count > 1 {
                link.tension += Triple::all(torque);
            }
        }
    }

    /// The sizes of its impulses in the last solve, for [`Self::add_tension`].
    #[inline(always)]
    pub fn loads(&self, child: &LinkSolve<T>, rows: &[RowSolve<T>]) -> [T; 2] {
        let forces = &child.forces;
        let force = (forces[VELOCITY] + forces[CURVATURE]).abs() + forces[POSITION].abs();
        let mut squares = T::default();
        for row in &rows[self.rows.clone()] {
            let size = row.total().abs() + row.impulse[POSITION].abs();
            squares = squares + size * size;
        }
        [force.norm(), squares.sqrt()]
    }

    /// Adds its impulses to the step's total, and keeps those of its rows to warm-start the next substep.
    #[inline(always)]
    pub fn take_solution(
        &mut self,
        child: &LinkSolve<T>,
        (rows, solves): (&mut [TurnRow<T>], &[RowSolve<T>]),
        curvature_share: T,
    ) {
        self.impulse = child.forces[VELOCITY] + child.forces[CURVATURE] * curvature_share;
        self.total[0] += self.impulse;
        for (row, solve) in rows[self.rows.clone()]
            .iter_mut()
            .zip(&solves[self.rows.clone()])
        {
            row.impulse = solve.impulse[VELOCITY] + solve.impulse[CURVATURE] * curvature_share;
            self.total[1] += solve.axis * row.impulse;
        }
    }

    /// The lanes in which its anchors, a lock or a limit have a visible error.
    #[inline(always)]
    pub fn open_lanes<L: Lanes>(&self, rows: &[TurnRow<T>], joint_lanes: &[JointLanes<L>]) -> u64 {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        let Triple { x, y, z } = first_three::<L, T>(&batch.geometry.values, lane).abs();
        let most =
            T::from(MAX_JOINT_GAP.into()) + self.bounding_radius * T::from(JOINT_SLOP.into());
        let mut is_open = x.max(y).max(z).gt(most);
        for row in &rows[self.rows.clone()] {
            let error = row.target - T::widen(&batch.geometry.values[row.coordinate], lane);
            let error = match row.action {
                Action::Lock => error.abs(),
                Action::Lower => error,
                Action::Upper => -error,
                Action::Drive => continue,
            };
            is_open = is_open | error.gt(f64::from(MAX_JOINT_BEND));
        }
        is_open.bits()
    }

    /// Stores one lane's forces for the next step's warm start and for the game.
    #[inline(always)]
    pub fn store<L: Lanes>(
        &self,
        (lane, keeps_curvatures): (usize, bool),
        rows: &[TurnRow<T>],
        joint_lanes: &[JointLanes<L>],
        context: &Context,
    ) {
        let (batch, place) = JointLanes::at(joint_lanes, self.place + lane);
        let way = self.way() as f32;
        let step_rate = way / context.state.settings.time_step;
        let mut forces = JointForces {
            twist: batch.geometry.values[TWIST].lane(place),
            force: self.total[0].in_lane(lane).as_vec3() * step_rate,
            torque: self.total[1].in_lane(lane).as_vec3() * step_rate,
            ..JointForces::default()
        };
        let last = self.impulse.in_lane(lane).as_vec3() * (way * context.substep_rate);
        for coordinate in 0..TWIST {
            forces.warm_start[coordinate].x = last[coordinate];
        }
        let rows = &rows[self.rows.clone()];
        for row in rows {
            let force = row.impulse.lane(lane) as f32 * context.substep_rate;
            let guess = &mut forces.warm_start[row.coordinate];
            match row.action {
                Action::Lock => guess.x = force,
                Action::Drive => guess.y = force,
                Action::Lower | Action::Upper => guess.z += force.max(0.0) * row.sign() as f32,
            }
        }
        if keeps_curvatures {
            let turns = rows
                .iter()
                .map(|row| row.coordinate)
                .filter(|&it| it <= CONE);
            (0..TWIST).chain(turns).for_each(|coordinate| {
                forces.curvatures[coordinate] = batch.curvatures[coordinate].lane(place);
            });
        }
        context.joint_forces.set(self.ids[lane].into(), forces);
    }
}

/// `guess` holds the last impulses of its coordinate's lock, motor and limits.
#[inline(always)]
fn load_row<T: Doubles>(
    row: &mut TurnRow<T>,
    lane: usize,
    axes: &SixAxis,
    guess: Vec3,
    substep: f32,
) {
    let axis = axes.axes.get(row.coordinate);
    let (lower, upper) = axis.and_then(|it| it.limits).unwrap_or_default();
    let (target, strength, impulse) = match (row.action, axis.and_then(|it| it.motor)) {
        (Action::Lock, _) => (0.0, 0.0, guess.x),
        (Action::Drive, Some(motor)) => (motor.velocity, motor.max_force * substep, guess.y),
        (Action::Drive, None) => (0.0, axes.cone_friction, guess.y),
        (Action::Lower, _) => (lower, 0.0, guess.z.max(0.0)),
        (Action::Upper, _) => (upper, 0.0, (-guess.z).max(0.0)),
    };
    row.target.set(lane, target.into());
    row.strength.set(lane, strength.into());
    row.impulse.set(lane, impulse.into());
}
