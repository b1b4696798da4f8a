//! Solves eight joints at a time, of any mix of kinds.
//!
//! Unlike a contact, a joint is aimed anew after every substep: a chain whips round too fast for
//! directions that are fixed for a step.

use std::f32::consts::TAU;

use super::Context;
use super::colours::Link;
use super::joint_rows::{FreeRow, Jacobian, Locks, NO_LIMIT};
use super::restraint::Restraint;
use super::seats::{Attitude, Give, Motion, Side};
use super::softness::Softness;
use crate::math::Vec3;
use crate::math::lanes::{LANES, Lanes, Wide, prefetch};
use crate::math::wide::{WideMat3, WideRot, WideVec3, atan2};
use crate::simulation::state::Body;
use crate::simulation::tuning::{
    CONE_FRICTION, JOINT_CYCLES_PER_SUBSTEP, JOINT_DAMPING_RATIO, LEAST_BEND_SLOPE, MAX_JOINT_BEND,
    MAX_JOINT_GAP_PER_REACH, MAX_WELD_BEND,
};
use crate::simulation::{FREEDOMS, Freedom, JointDef, JointForces, JointId, JointKind, MotorDef};

const SLIDE: usize = 0;
const TWIST: usize = 1;
const SWINGS: [usize; 2] = [2, 3];
const CONE: usize = 4;
/// Along the cone's rim.
const RIM: usize = 5;

#[derive(Clone, Default)]
#[repr(C)]
pub struct JointBundle<L: Lanes> {
    seats: [Side; 2],
    /// Which free rows any lane has a use for.
    in_use: [bool; FREEDOMS],
    /// The joint's frame on each body, from its centre of mass and principal axes.
    anchors: [WideVec3<L>; 2],
    bases: [WideRot<L>; 2],
    /// From the first body's centre to the second's, when the step began.
    between: WideVec3<L>,
    /// One where a lane locks the row and zero where not: three along, then three about.
    locked: [Wide<L>; 6],
    /// One where the linear rows follow the first frame's axes, as a slider's must.
    slides: Wide<L>,
    /// One where the locks are a real spring, which must not be relaxed.
    yields: Wide<L>,
    softness: Softness<Wide<L>>,
    give: [Give<L>; 2],
    second_arm: WideVec3<L>,
    /// Of the smaller dynamic body.
    reach: Wide<L>,
    twist: Wide<L>,
    locks: Locks<L>,
    free: [FreeRow<L>; FREEDOMS],
    /// Whether any lane can break, and then the impulse that it has borne so far in the step.
    can_break: bool,
    borne: Motion<L>,
    /// The share that the last haul added to its force.
    hauled: f32,
    restraints: [Restraint<L>; 2],
}

/// The rows that a kind of joint locks, and what acts on the others.
#[inline(always)]
fn rows_of(kind: &JointKind) -> ([u8; 6], [Freedom; FREEDOMS]) {
    let mut free = [Freedom::default(); FREEDOMS];
    let locked = match *kind {
        JointKind::Distance(length) => {
            free[SLIDE] = length;
            [0, 0, 0, 0, 0, 0]
        }
        JointKind::Spherical {
            swing_limit, turns, ..
        } => {
            free[TWIST..CONE].copy_from_slice(&turns);
            free[CONE].limits = swing_limit.map(|limit| (-NO_LIMIT, limit));
            // Friction is a motor that wants to stand still. Its strength follows the cone's load.
            free[RIM].motor = swing_limit.map(|_| MotorDef {
                velocity: 0.0,
                target: None,
                max_force: 0.0,
            });
            [1, 1, 1, 0, 0, 0]
        }
        JointKind::Revolute(hinge) => {
            free[TWIST] = hinge;
            [1, 1, 1, 0, 1, 1]
        }
        JointKind::Prismatic(slide) => {
            free[SLIDE] = slide;
            [0, 1, 1, 1, 1, 1]
        }
        JointKind::Fixed(_) => [1, 1, 1, 1, 1, 1],
    };
    (locked, free)
}

/// Asks for the memory that [`JointBundle::prepare`] will need.
#[inline(always)]
pub fn prefetch_joints(links: &[Link], context: &Context) {
    for link in links {
        let Some(index) = link.id() else { break };
        prefetch(
            &context.state.joints[JointId::from(index)],
            size_of::<JointDef>(),
        );
        context.joint_forces.prefetch(index);
        for body in link.bodies {
            prefetch(&context.state.bodies[body], size_of::<Body>());
        }
    }
}

fn correction(context: &Context) -> Softness<f32> {
    Softness::correction(
        JOINT_CYCLES_PER_SUBSTEP,
        JOINT_DAMPING_RATIO,
        context.substep,
    )
}

impl<L: Lanes> JointBundle<L> {
    #[inline(always)]
    pub fn prepare(&mut self, links: &[Link; LANES], context: &Context) {
        (self.in_use, self.locks.count) = ([false; FREEDOMS], 0);
        (self.anchors, self.bases, self.between, self.twist) = Default::default();
        (self.locked, self.locks.impulses, self.slides, self.yields) = Default::default();
        (self.can_break, self.borne, self.hauled, self.restraints) = Default::default();
        self.softness = correction(context).splat();
        for (lane, link) in links.iter().enumerate() {
            (self.seats[0][lane], self.seats[1][lane]) = (link.seats[0], link.seats[1]);
            if let Some(index) = link.id() {
                self.read(lane, index, context);
            }
        }
        self.aim(context);
    }

    #[inline(always)]
    fn read(&mut self, lane: usize, index: usize, context: &Context) {
        let (joint, forces) = (
            context.state.joint(JointId::from(index)),
            context.joint_forces.get(index),
        );
        let bodies = joint.bodies.map(|id| &context.state.bodies[id]);
        self.can_break |= joint.can_break();
        for (side, body) in bodies.iter().enumerate() {
            self.restraints[side].set(lane, body);
            let frame = body.origin * joint.frames[side];
            self.anchors[side].set(lane, frame.position);
            self.bases[side].set(lane, frame.rotation);
        }
        self.between
            .set(lane, bodies[1].frame.position - bodies[0].frame.position);
        let reach = |body: &Body| {
            if body.is_dynamic() {
                body.extent.reach
            } else {
                f32::MAX
            }
        };
        self.reach.set(lane, reach(bodies[0]).min(reach(bodies[1])));
        // Only a hinge winds up: a ball joint can undo a whole twist by swinging.
        let winds = matches!(joint.kind, JointKind::Revolute(_));
        self.twist.set(
            lane,
            if winds {
                forces.twist
            } else {
                joint.kind.expected_twist()
            },
        );
        self.slides
            .set(lane, matches!(joint.kind, JointKind::Prismatic(_)).into());
        if let JointKind::Fixed(Some(spring)) = joint.kind {
            self.yields.set(lane, 1.0);
            self.softness
                .set(lane, Softness::spring(spring.rate, context.substep));
        }

        let warmth = if context.state.settings.warm_starting {
            context.substep
        } else {
            0.0
        };
        let (locked, free) = rows_of(&joint.kind);
        for row in (0..6).filter(|&row| locked[row] == 1) {
            self.locked[row].set(lane, 1.0);
            self.locks.impulses[row].set(lane, forces.locks[row] * warmth);
            self.locks.count = self.locks.count.max((row + 1).next_multiple_of(3));
        }
        // A hinge counts its turns even if nothing acts on them.
        for row in
            (0..FREEDOMS).filter(|&row| free[row] != Freedom::default() || (winds && row == TWIST))
        {
            if !std::mem::replace(&mut self.in_use[row], true) {
                self.free[row].clear();
            }
            self.free[row].set(
                lane,
                &free[row],
                forces.freedoms[row] * warmth,
                context.substep,
            );
        }
    }

    /// Measures every row's error and direction where the bodies now are.
    #[inline(always)]
    fn aim(&mut self, context: &Context) {
        let (a, b) = (
            Attitude::gather(&context.attitudes, &self.seats[0]),
            Attitude::gather(&context.attitudes, &self.seats[1]),
        );
        let moved = [
            Motion::gather(&context.displacements, &self.seats[0]),
            Motion::gather(&context.displacements, &self.seats[1]),
        ];
        self.give = [a.give(&self.restraints[0]), b.give(&self.restraints[1])];
        let arms = [
            a.rotation.rotate(self.anchors[0]),
            b.rotation.rotate(self.anchors[1]),
        ];
        let gap = (self.between + (arms[1] - arms[0])) + (moved[1].linear - moved[0].linear);
        self.second_arm = arms[1];
        let first_frame = a.rotation * self.bases[0];
        let (axes, turn) = (
            first_frame.axes(),
            first_frame.inverse() * (b.rotation * self.bases[1]),
        );

        // A slider's first body pushes where the second one is on its rail, not where it started.
        // The rest of a torn slider's gap would be a lever that no substep is short enough for.
        let mut along = gap.dot(axes.0[0]);
        if self.in_use[SLIDE] {
            along = along
                .max(self.free[SLIDE].lower)
                .min(self.free[SLIDE].upper);
        }
        let arms = [arms[0] + axes.0[0] * (along * self.slides), arms[1]];
        self.aim_locks(arms, gap, &axes, turn);
        if self.in_use[SLIDE] {
            let (slides, distance) = (self.slides.gt(0.0), gap.length());
            let direction = WideVec3::select(slides, axes.0[0], gap * distance.recip_or_zero());
            self.free[SLIDE].aim(
                gap.dot(direction),
                Jacobian::along(direction, arms),
                &self.locks,
                &self.give,
            );
        }
        if self.in_use[TWIST..].contains(&true) {
            self.aim_turns(&axes, turn);
        }
    }

    /// `axes` are the first frame's, and `turn` is the second frame as the first sees it.
    #[inline(always)]
    fn aim_locks(
        &mut self,
        arms: [WideVec3<L>; 2],
        gap: WideVec3<L>,
        axes: &WideMat3<L>,
        turn: WideRot<L>,
    ) {
        let turned = [turn.xyz.x, turn.xyz.y, turn.xyz.z];
        // Half a turn away the error stops changing, and closing it at any rate would take an endless spin.
        let twisted = turn.xyz.x - turn.xyz.x * self.locked[3];
        let is_flat = (turn.w * turn.w + twisted * twisted).lt(LEAST_BEND_SLOPE * LEAST_BEND_SLOPE);
        let slope = is_flat.select(
            turn.w.lt(0.0).select(-LEAST_BEND_SLOPE, LEAST_BEND_SLOPE),
            turn.w,
        );
        for (i, unit) in Vec3::AXES.into_iter().enumerate() {
            let unit = WideVec3::splat(unit);
            if self.locks.count >= 3 {
                let direction =
                    WideVec3::select(self.slides.gt(0.0), axes.0[i], unit) * self.locked[i];
                (self.locks.along[i], self.locks.errors[i]) =
                    (Jacobian::along(direction, arms), gap.dot(direction));
            }
            if self.locks.count == 6 {
                // The error is twice one part of the quaternion, and this is its rate.
                let axis = axes.mul(unit * slope + turn.xyz.cross(unit)) * self.locked[i + 3];
                self.locks.about[i] = axis;
                self.locks.errors[i + 3] = turned[i] * self.locked[i + 3] * 2.0;
            }
        }
        self.locks.factor(&self.give);
    }

    /// Splits `turn` into a twist about X and then a swing of X.
    #[inline(always)]
    fn aim_turns(&mut self, axes: &WideMat3<L>, turn: WideRot<L>) {
        let swung = turn.axes().0[0];
        if self.in_use[TWIST] {
            let twist = atan2(turn.xyz.x, turn.w) * 2.0;
            self.twist = twist + ((self.twist - twist) * TAU.recip()).round() * TAU;
            // Twist has no meaning once X points backwards, and its rate grows without bound near there.
            let halfway = WideVec3::new(swung.x + 1.0, swung.y, swung.z)
                * (swung.x + 1.0).max(0.05).recip_or_zero();
            self.aim_turn(TWIST, self.twist, axes.mul(halfway));
        }
        if self.in_use[SWINGS[0]..].contains(&true) {
            let sine = (swung.y * swung.y + swung.z * swung.z).sqrt();
            let angle = atan2(sine, swung.x);
            let axis = WideVec3::new(Wide::zero(), -swung.z, swung.y) * sine.recip_or_zero();
            self.aim_turn(SWINGS[0], angle * axis.y, axes.0[1]);
            self.aim_turn(SWINGS[1], angle * axis.z, axes.0[2]);
            self.aim_turn(CONE, angle, axes.mul(axis));
            self.aim_turn(RIM, Wide::zero(), axes.mul(swung.cross(axis)));
        }
    }

    #[inline(always)]
    fn aim_turn(&mut self, row: usize, value: Wide<L>, axis: WideVec3<L>) {
        if self.in_use[row] {
            self.free[row].aim_about(value, axis, &self.locks, &self.give);
        }
    }

    /// Applies the last substep's impulses again, in the rows' new directions.
    #[inline(always)]
    pub fn warm_start(&mut self, context: &Context) {
        self.apply(self.velocities(context), &self.total_impulse(), context);
    }

    /// Holds the joint, and closes its error softly.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        self.hold(self.softness, Some(correction(context)), context);
    }

    /// After the bodies have moved: takes back the speed that closing the error gave them.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        self.aim(context);
        self.hold(
            Softness::select(
                self.yields.gt(0.0),
                Softness::default(),
                Softness::RIGID.splat(),
            ),
            None,
            context,
        );
        if self.can_break {
            self.bear(&self.total_impulse());
        }
    }

    #[inline(always)]
    fn bear(&mut self, impulse: &Jacobian<L>) {
        let Motion { linear, angular } = self.at_anchor(impulse);
        self.borne.linear += linear;
        self.borne.angular += angular;
    }

    /// So many times the impulse of all that does not yield: the locks, the limits, and the motors
    /// that have strength to spare. With it comes the work that those motors are meant to do.
    #[inline(always)]
    fn firm_impulse(&self, times: f32) -> (Jacobian<L>, Wide<L>) {
        let (mut total, mut work) = (Jacobian::default(), Wide::zero());
        let (factor, mut impulses) = (self.yields.gt(0.0).select(0.0, times), self.locks.impulses);
        for impulse in &mut impulses {
            *impulse = *impulse * factor;
        }
        self.locks.add_to(&mut total, &impulses);
        for (free, in_use) in self.free.iter().zip(self.in_use) {
            if in_use {
                let has_strength = free.impulses.y.abs().lt(free.most_motor_impulse);
                let motor = has_strength.select(free.impulses.y, 0.0);
                total.add(&free.row, (motor + free.impulses.z) * times);
                work += motor * free.motor_speed * times;
            }
        }
        (total, work)
    }

    /// The work that its firm impulse would do now, and should not.
    #[inline(always)]
    pub fn work_of_hold(&self, context: &Context) -> Wide<L> {
        let (impulse, meant) = self.firm_impulse(1.0);
        impulse.dot(&Jacobian::of_motion(&self.velocities(context))) - meant
    }

    #[inline(always)]
    pub fn repeat_hold(&self, times: f32, context: &Context) {
        self.apply(
            self.velocities(context),
            &self.firm_impulse(times).0,
            context,
        );
    }

    /// Counts a hold that was repeated so many times towards the joint's force.
    #[inline(always)]
    pub fn count_haul(&mut self, times: f32) {
        self.hauled = times;
        if self.can_break {
            self.bear(&self.firm_impulse(times).0);
        }
    }

    #[inline(always)]
    fn hold(
        &mut self,
        softness: Softness<Wide<L>>,
        correction: Option<Softness<f32>>,
        context: &Context,
    ) {
        let velocities = self.velocities(context);
        let (mut motion, mut change) = (Jacobian::of_motion(&velocities), Jacobian::default());
        if self.in_use[RIM] {
            self.free[RIM].most_motor_impulse = self.free[CONE].impulses.z.abs() * CONE_FRICTION;
        }
        for (row, in_use) in self.free.iter_mut().zip(self.in_use) {
            if in_use {
                row.solve(&mut motion, correction, context.substep_rate, &mut change);
            }
        }
        self.locks.solve(&motion, softness, &mut change);
        self.apply(velocities, &change, context);
    }

    /// Keeps the impulses for the next step.
    #[inline(always)]
    pub fn store(&mut self, links: &[Link; LANES], context: &Context) {
        let mut total = self.total_impulse();
        if self.hauled != 0.0 {
            total.add(&self.firm_impulse(self.hauled).0, 1.0.into());
        }
        let (total, rate) = (self.at_anchor(&total), context.substep_rate);
        let substeps = context.state.settings.time_step * rate;
        let squared_demand = self.strain() * (substeps * substeps);
        let loads = [self.borne.linear.length(), self.borne.angular.length()];
        for (lane, link) in links.iter().enumerate() {
            let Some(index) = link.id() else { continue };
            let (force, torque) = (
                total.linear.lane(lane) * rate,
                total.angular.lane(lane) * rate,
            );
            let mut forces = JointForces {
                twist: self.twist.lane(lane),
                squared_demand: squared_demand.lane(lane),
                force,
                torque,
                load: loads.map(|load| load.lane(lane) / context.state.settings.time_step),
                ..JointForces::default()
            };
            for row in 0..self.locks.count {
                forces.locks[row] = self.locks.impulses[row].lane(lane) * rate;
            }
            for row in (0..FREEDOMS).filter(|&row| self.in_use[row]) {
                forces.freedoms[row] = self.free[row].impulses.lane(lane) * rate;
            }
            context.joint_forces.set(index, forces);
        }
    }

    /// The joint's error over what is tolerated.
    #[inline(always)]
    fn strain(&self) -> Wide<L> {
        let mut squares = [Wide::zero(); 2];
        for (row, &error) in self.locks.errors.iter().enumerate().take(self.locks.count) {
            squares[row / 3] += error * error;
        }
        let mut gap = squares[0].sqrt();
        if self.in_use[SLIDE] {
            let FreeRow {
                value,
                lower,
                upper,
                ..
            } = self.free[SLIDE];
            gap = gap.max(lower - value).max(value - upper);
        }
        let most_bend = self.locked[3].gt(0.0).select(MAX_WELD_BEND, MAX_JOINT_BEND);
        let strain =
            (gap / (self.reach * MAX_JOINT_GAP_PER_REACH)).max(squares[1].sqrt() / most_bend);
        self.yields.gt(0.0).select(0.0, strain)
    }

    /// On the second body.
    #[inline(always)]
    fn at_anchor(&self, total: &Jacobian<L>) -> Motion<L> {
        Motion {
            linear: total.linear,
            angular: total.angular[1] - self.second_arm.cross(total.linear),
        }
    }

    #[inline(always)]
    fn total_impulse(&self) -> Jacobian<L> {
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
    fn velocities(&self, context: &Context) -> [Motion<L>; 2] {
        [
            Motion::gather(&context.velocities, &self.seats[0]),
            Motion::gather(&context.velocities, &self.seats[1]),
        ]
    }

    #[inline(always)]
    fn apply(&self, [mut a, mut b]: [Motion<L>; 2], impulse: &Jacobian<L>, context: &Context) {
        a.linear -= impulse.linear.scale(self.give[0].linear);
        a.angular -= self.give[0].angular.mul(impulse.angular[0]);
        b.linear += impulse.linear.scale(self.give[1].linear);
        b.angular += self.give[1].angular.mul(impulse.angular[1]);
        a.scatter(&context.velocities, &self.seats[0]);
        b.scatter(&context.velocities, &self.seats[1]);
    }
}
