//! Solves eight contacts at a time.
//!
//! All of a manifold's points lie in one plane, so six numbers at its centre say how the bodies move
//! against each other there. Three *press*: along the normal, and tilting about the two tangents.
//! Three *slip*: along the tangents, and twisting about the normal. The points and the friction are
//! solved on these alone, and the bodies are then given one impulse.

use super::Context;
use super::colours::Link;
use super::friction::Friction;
use super::given::Given;
use super::rolling::Rolling;
use super::schedule::NOBODY;
use super::seats::{Give, Motion, Rows, Side};
use super::softness::Softness;
use crate::math::lanes::{LANES, Lanes, Mask, Wide, prefetch};
use crate::math::wide::{WideTensor, WideVec3};
use crate::simulation::state::ContactForces;
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DAMPING_RATIO, FIXED_CONTACT_CYCLES_PER_SUBSTEP,
    FRICTION_CENTER_GAP, HARD_LANDING_SPEED, LEAST_GIVE, MAX_LANDING_ROUNDS, MAX_PUSH_OUT_SPEED,
    MIN_BOUNCE_SPEED, SETTLED_LANDING_SPEED,
};

#[derive(Clone, Default)]
#[repr(C)]
pub struct ContactBundle<L: Lanes> {
    seats: [Side; 2],
    /// The most that any lane has. A lane's missing points have no mass.
    point_count: usize,
    /// Whether any lane's second body can move.
    second_moves: bool,
    bounces: bool,
    rolls: bool,
    normal: WideVec3<L>,
    tangents: [WideVec3<L>; 2],
    /// From each body's centre of mass to the manifold's centre.
    arms: [WideVec3<L>; 2],
    give: [Give<L>; 2],
    softness: Softness<Wide<L>>,
    friction: Friction<L>,
    points: [Point<L>; 4],
    restitution: Wide<L>,
    /// How fast each point was closing before the solver ran.
    approach: [Wide<L>; 4],
    /// How fast gravity and forces draw the bodies together, if they bounce.
    pull: Wide<L>,
    rolling: Rolling<L>,
}

#[derive(Clone, Copy, Default)]
struct Point<L: Lanes> {
    /// Along the tangents, from the centre.
    offset: [Wide<L>; 2],
    distance: Wide<L>,
    /// The change of the press velocities for a unit impulse here.
    response: WideVec3<L>,
    mass: Wide<L>,
    first_gap: Wide<L>,
    gap: Wide<L>,
    impulse: Wide<L>,
}

impl<L: Lanes> ContactBundle<L> {
    #[inline(always)]
    pub fn prepare(&mut self, links: &[Link; LANES], context: &Context) {
        let given = Given::read(links, context);
        self.take(&given);
        self.locate(&given);
        self.lead_arms(&given, context.state.settings.time_step);
        self.weigh(&given, context.substep);

        let warmth = if context.state.settings.warm_starting {
            context.substep
        } else {
            0.0
        };
        let [first, second, third, fourth, x, y, z, twist] = given.forces;
        for (point, force) in self.points[..self.point_count]
            .iter_mut()
            .zip([first, second, third, fourth])
        {
            point.impulse = point.mass.gt(0.0).select(force * warmth, 0.0);
        }
        let force = WideVec3::new(x, y, z);
        self.friction.impulse = WideVec3::new(
            force.dot(self.tangents[0]),
            force.dot(self.tangents[1]),
            twist,
        ) * warmth;

        let running = given.surface_velocity;
        self.friction.drift = [running.dot(self.tangents[0]), running.dot(self.tangents[1])];
        if self.rolls {
            // At rest, the resistance cancels the torque with which friction would roll the body.
            let torque = -self.arms[0].cross(force * warmth);
            let guess = [-torque.dot(self.tangents[1]), torque.dot(self.tangents[0])];
            self.rolling.limit(guess, self.load().0);
        }

        if self.bounces {
            self.pull = Given::pull(links, context).dot(self.normal);
            let (press, _) = self.relative(&given.velocities);
            for (approach, point) in self
                .approach
                .iter_mut()
                .zip(&self.points[..self.point_count])
            {
                *approach = -point.part_of(press);
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, given: &Given<L>) {
        (self.seats, self.point_count) = (given.seats, given.most_points);
        self.friction.coefficient = given.friction;
        self.friction.static_coefficient = given.static_friction;
        self.rolls = given.rolling_arm.gt(0.0).any();
        self.bounces = given.restitution.gt(0.0).any();
        if self.rolls || self.bounces {
            (self.restitution, self.rolling.arm) = (given.restitution, given.rolling_arm);
        }
        self.second_moves = self.seats[1] != [NOBODY; LANES];
    }

    /// Finds the manifold's axes and centre in the world, and each point's gap and offset.
    #[inline(always)]
    fn locate(&mut self, given: &Given<L>) {
        let axes = [
            given.attitudes[0].rotation.axes(),
            given.attitudes[1].rotation.axes(),
        ];
        self.normal = axes[1].mul(given.normal);
        self.tangents = self.normal.tangents();
        let mut arms = [[WideVec3::zero(); 2]; 4];
        let (mut weights, mut total) = ([Wide::zero(); 4], Wide::zero());
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            arms[i] = [
                axes[0].mul(given.anchors[i][0]),
                axes[1].mul(given.anchors[i][1]),
            ];
            let gap =
                self.normal.dot(given.between + arms[i][1] - arms[i][0]) + given.extra_gaps[i];
            (point.first_gap, point.gap) = (gap, gap);
            let nearness = (-gap.max(0.0) * FRICTION_CENTER_GAP.recip() + 1.0).max(1e-3);
            weights[i] = given.point_count.gt(i as f32).select(nearness, 0.0);
            total += weights[i];
        }
        self.arms = [WideVec3::zero(); 2];
        for (arms, weight) in arms.iter().zip(weights).take(self.point_count) {
            let share = weight / total.max(1e-6);
            self.arms[0] += arms[0] * share;
            self.arms[1] += arms[1] * share;
        }
        for (point, arms) in self.points[..self.point_count].iter_mut().zip(&arms) {
            let offset = arms[0] - self.arms[0];
            let (x, y) = (offset.dot(self.tangents[0]), offset.dot(self.tangents[1]));
            (point.offset, point.distance) = ([x, y], (x * x + y * y).sqrt());
        }
    }

    /// Turns the arms about the normal to where they will be halfway through the step. Friction at
    /// their first place would send a turntable's rider along the tangent, and so creep it outwards.
    #[inline(always)]
    fn lead_arms(&mut self, given: &Given<L>, step: f32) {
        for (arm, velocity) in self.arms.iter_mut().zip(&given.velocities) {
            let angle = (velocity.angular.dot(self.normal) * (0.5 * step))
                .min(0.1)
                .max(-0.1);
            *arm += self.normal.cross(*arm) * angle;
        }
    }

    /// Finds how the six velocities answer to the six impulses, and from that every mass.
    #[inline(always)]
    fn weigh(&mut self, given: &Given<L>, substep: f32) {
        self.give = [
            given.attitudes[0].give(&given.restraints[0]),
            given.attitudes[1].give(&given.restraints[1]),
        ];
        let (normal, [first, second]) = (self.normal, self.tangents);
        let mut coupling = [[Wide::zero(); 6]; 6];
        for (give, arm) in self
            .give
            .iter()
            .zip(self.arms)
            .take(1 + usize::from(self.second_moves))
        {
            let levers = [
                arm.cross(normal),
                -second,
                first,
                arm.cross(first),
                arm.cross(second),
                normal,
            ];
            for (i, row) in coupling.iter_mut().enumerate() {
                let turn = give.angular.mul(levers[i]);
                for (entry, lever) in row.iter_mut().zip(levers).take(i + 1) {
                    *entry += turn.dot(lever);
                }
            }
        }
        let [first_give, second_give] = [
            given.attitudes[0].inverse_mass,
            given.attitudes[1].inverse_mass,
        ];
        let is_fixed = first_give.min(second_give).le(0.0);
        if given.restraints[0].any || given.restraints[1].any {
            let give = self.give[0].linear + self.give[1].linear;
            let directions = [(0, normal), (3, first), (4, second)];
            let is_restrained =
                given.restraints[0].holds_in_place() | given.restraints[1].holds_in_place();
            for (n, (i, pushed)) in directions.into_iter().enumerate() {
                for (j, moved) in directions.into_iter().take(n + 1) {
                    // A free lane gets the same bits whoever shares its bundle.
                    let free = if i == j { give.x } else { Wide::zero() };
                    coupling[i][j] += is_restrained.select(pushed.scale(give).dot(moved), free);
                }
            }
        } else {
            for i in [0, 3, 4] {
                coupling[i][i] += first_give + second_give;
            }
        }
        let least_give =
            is_fixed.select(first_give + second_give, first_give.min(second_give)) * LEAST_GIVE;
        let k = &coupling;
        let press = WideTensor {
            diagonal: WideVec3::new(k[0][0], k[1][1], k[2][2]),
            xy: k[1][0],
            xz: k[2][0],
            yz: k[2][1],
        };
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            point.response = press.mul(point.lever());
            let give = point.part_of(point.response);
            let counts = given.point_count.gt(i as f32) & give.gt(least_give);
            point.mass = counts.select(give.recip_or_zero(), 0.0);
        }
        self.friction.weigh(k);
        if self.rolls {
            self.rolling.weigh([k[1][1], k[2][2]], &self.friction);
        }

        let fixed = Softness::correction(
            FIXED_CONTACT_CYCLES_PER_SUBSTEP,
            CONTACT_DAMPING_RATIO,
            substep,
        );
        let yielding =
            Softness::correction(CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DAMPING_RATIO, substep);
        self.softness = Softness::select(is_fixed, fixed.splat(), yielding.splat());
    }

    /// Asks for as much of the next bundle in the array as a contact with one point uses.
    #[inline(always)]
    pub fn prefetch_next(&self) {
        let next = std::ptr::from_ref(self).wrapping_add(1);
        prefetch(
            next,
            std::mem::offset_of!(Self, points) + size_of::<Point<L>>(),
        );
    }

    /// Applies the last substep's impulses again.
    #[inline(always)]
    pub fn warm_start(&mut self, context: &Context) {
        let mut press = WideVec3::zero();
        for point in &self.points[..self.point_count] {
            press += point.lever() * point.impulse;
        }
        if self.rolls {
            press += self.rolling.press();
        }
        self.apply(
            self.gather(&context.velocities),
            press,
            Some(self.friction.impulse),
            context,
        );
    }

    /// Keeps gaps from closing too far, and pushes overlaps out softly.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        let velocities = self.gather(&context.velocities);
        let (mut press, _) = self.relative(&velocities);
        let impulse = self.press(&mut press, self.softness, context);
        self.apply(velocities, impulse, None, context);
    }

    /// After the bodies have moved: takes back the speed that pushing out gave them, and applies friction.
    #[inline(always)]
    pub fn relax(&mut self, context: &Context) {
        // This follows the same fixed levers as the impulses do, so a ball's gap ignores its spin.
        let (opened, _) = self.relative(&self.gather(&context.displacements));
        for point in &mut self.points[..self.point_count] {
            point.gap = point.first_gap + point.part_of(opened);
        }
        let velocities = self.gather(&context.velocities);
        let (mut press, slip) = self.relative(&velocities);
        let mut impulse = self.press(&mut press, Softness::RIGID.splat(), context);
        let (load, leverage) = self.load();
        let mut most_twist = leverage * self.friction.coefficient;
        if self.rolls {
            let slip = slip + self.friction.slip_per_press.mul(impulse);
            impulse += self.rolling.resist(press, slip, load, &self.friction);
            most_twist += load * self.rolling.arm;
        }
        let slip = slip + self.friction.slip_per_press.mul(impulse);
        let grip = self.friction.resist(slip, load, most_twist);
        self.apply(velocities, impulse, Some(grip), context);
    }

    /// The sum of the points' impulses, and that of each times its distance from the centre.
    #[inline(always)]
    fn load(&self) -> (Wide<L>, Wide<L>) {
        let (mut load, mut leverage) = (Wide::zero(), Wide::zero());
        for point in &self.points[..self.point_count] {
            load += point.impulse;
            leverage += point.impulse * point.distance;
        }
        (load, leverage)
    }

    /// Solves the points, and gives their summed change of impulse. Once round is enough under a
    /// steady load, but would put most of a hard landing on the first point and tip the body over.
    #[inline(always)]
    fn press(
        &mut self,
        velocity: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        context: &Context,
    ) -> WideVec3<L> {
        let mut total = WideVec3::zero();
        let (mut is_unsettled, mut tolerance) = (Wide::splat(1.0).gt(0.0), HARD_LANDING_SPEED);
        for _ in 0..MAX_LANDING_ROUNDS {
            let stirred = self.press_once(velocity, &mut total, softness, is_unsettled, context);
            if self.point_count == 1 {
                break;
            }
            is_unsettled = stirred.gt(tolerance) & self.points[1].mass.gt(0.0);
            tolerance = SETTLED_LANDING_SPEED;
            if !is_unsettled.any() {
                break;
            }
        }
        total
    }

    /// Solves the points in turn, in some lanes, and tells by how much that changed their speeds.
    #[inline(always)]
    fn press_once(
        &mut self,
        velocity: &mut WideVec3<L>,
        total: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        lanes: Mask<L>,
        context: &Context,
    ) -> Wide<L> {
        let mut stirred = Wide::zero();
        for point in &mut self.points[..self.point_count] {
            // A point that does not touch yet may close its gap, and no more.
            let apart = point.gap.gt(0.0);
            let push_out =
                (softness.stiffness * point.gap).max(softness.damping * -MAX_PUSH_OUT_SPEED);
            let bias = apart.select(point.gap * context.substep_rate, push_out);
            let kept = point.impulse
                - apart.select(0.0, softness.leak * point.impulse)
                - point.mass * bias;
            let mass = apart.select(point.mass, point.mass * softness.damping);
            let impulse = lanes.select(
                (kept - mass * point.part_of(*velocity)).max(0.0),
                point.impulse,
            );
            let change = impulse - point.impulse;
            point.impulse = impulse;
            *velocity += point.response * change;
            *total += point.lever() * change;
            stirred += (point.response.x * change).abs();
        }
        stirred
    }

    pub fn bounces(&self) -> bool {
        self.bounces
    }

    /// Sends points that met in this step apart again, at their share of the speed at which they came.
    #[inline(always)]
    pub fn bounce(&mut self, context: &Context) {
        const ROUNDS: usize = 8;
        if !self.bounces {
            return;
        }
        let velocities = self.gather(&context.velocities);
        let (mut velocity, _) = self.relative(&velocities);
        let (mut impulses, mut total) = ([Wide::<L>::zero(); 4], WideVec3::zero());
        for _ in 0..if self.point_count == 1 { 1 } else { ROUNDS } {
            for (i, point) in self.points[..self.point_count].iter().enumerate() {
                let met = point.gap.le(self.approach[i] * (0.01 * context.substep))
                    | point.impulse.gt(0.0);
                let bounces =
                    met & self.approach[i].gt(MIN_BOUNCE_SPEED) & self.restitution.gt(0.0);
                let lacking = self.rebound(i) - point.part_of(velocity);
                let change = bounces.select((point.mass * lacking).max(-impulses[i]), 0.0);
                impulses[i] += change;
                velocity += point.response * change;
                total += point.lever() * change;
            }
        }
        self.apply(velocities, total, None, context);
    }

    /// The speed that sends a point as far as a bounce at the very surface would have. Its approach
    /// was measured at another gap than it leaves from.
    #[inline(always)]
    fn rebound(&self, index: usize) -> Wide<L> {
        let (point, approach, twice) = (&self.points[index], self.approach[index], self.pull * 2.0);
        let at_surface = approach * approach + twice * point.first_gap;
        let squared = self.restitution * self.restitution * at_surface - twice * point.gap;
        squared.max(0.0).sqrt()
    }

    /// Keeps the impulses for the next step.
    #[inline(always)]
    pub fn store(&mut self, links: &[Link; LANES], context: &Context) {
        let grip = self.friction.impulse * context.substep_rate;
        let force = self.tangents[0] * grip.x + self.tangents[1] * grip.y;
        let zero = Wide::zero();
        let mut fields = [zero, zero, zero, zero, force.x, force.y, force.z, grip.z];
        for (field, point) in fields.iter_mut().zip(&self.points[..self.point_count]) {
            *field = point.impulse * context.substep_rate;
        }
        for (link, forces) in links.iter().zip(Wide::transpose(fields)) {
            if let Some(index) = link.id() {
                context
                    .contact_forces
                    .set(index, ContactForces(forces.to_row()));
            }
        }
    }

    #[inline(always)]
    fn gather(&self, rows: &Rows) -> [Motion<L>; 2] {
        let second = if self.second_moves {
            Motion::gather(rows, &self.seats[1])
        } else {
            Motion::default()
        };
        [Motion::gather(rows, &self.seats[0]), second]
    }

    /// The second body's press and slip against the first.
    #[inline(always)]
    fn relative(&self, [a, b]: &[Motion<L>; 2]) -> (WideVec3<L>, WideVec3<L>) {
        let (linear, angular) = (
            b.at(self.arms[1]) - a.at(self.arms[0]),
            b.angular - a.angular,
        );
        let (normal, [first, second]) = (self.normal, self.tangents);
        (
            WideVec3::new(linear.dot(normal), -angular.dot(second), angular.dot(first)),
            WideVec3::new(linear.dot(first), linear.dot(second), angular.dot(normal)),
        )
    }

    /// Gives the second body these impulses, and the first their opposite.
    #[inline(always)]
    fn apply(
        &self,
        [mut a, mut b]: [Motion<L>; 2],
        press: WideVec3<L>,
        grip: Option<WideVec3<L>>,
        context: &Context,
    ) {
        let (normal, [first, second]) = (self.normal, self.tangents);
        let (mut linear, mut angular) = (normal * press.x, first * press.z - second * press.y);
        if let Some(grip) = grip {
            linear += first * grip.x + second * grip.y;
            angular += normal * grip.z;
        }
        a.linear -= linear.scale(self.give[0].linear);
        a.angular -= self.give[0]
            .angular
            .mul(angular + self.arms[0].cross(linear));
        a.scatter(&context.velocities, &self.seats[0]);
        if self.second_moves {
            b.linear += linear.scale(self.give[1].linear);
            b.angular += self.give[1]
                .angular
                .mul(angular + self.arms[1].cross(linear));
            b.scatter(&context.velocities, &self.seats[1]);
        }
    }
}

impl<L: Lanes> Point<L> {
    /// The press impulses that a unit impulse here amounts to.
    #[inline(always)]
    fn lever(&self) -> WideVec3<L> {
        WideVec3::new(1.0.into(), self.offset[0], self.offset[1])
    }

    /// What a press motion is at this point, along the normal.
    #[inline(always)]
    fn part_of(&self, press: WideVec3<L>) -> Wide<L> {
        press.x + (press.y * self.offset[0] + press.z * self.offset[1])
    }
}
