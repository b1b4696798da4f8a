//! Eight contacts at a time, by projected Gauss-Seidel with a soft constraint (Catto 2011, "Soft Constraints").
//!
//! ```text
//! effective mass   m = 1 / (J M⁻¹ Jᵀ)
//! new impulse      λ' = max(0, λ - m (mass_scale · J v + bias_rate · gap) - impulse_scale · λ)
//! ```
//!
//! All of a manifold's points lie in one plane, so six numbers at its centre say how the bodies move
//! against each other there. Three are *normal*: along the normal, and tilting about the two tangents.
//! Three are the *slip* that friction resists: along the tangents, and twisting about the normal. The
//! points and the friction are solved on these alone, and the bodies are then given one impulse.

mod turning;

pub use self::turning::TurningBatch;
use super::Context;
use super::colours::Link;
use super::contact_inputs::ContactInputs;
use super::friction::Friction;
use super::rolling::Rolling;
use super::schedule::DUMMY;
use super::softness::Softness;
use super::solver_bodies::{Attitude, Indices, InverseMass, Rows, Spatial};
use crate::math::lanes::{LANES, Lanes, Mask, Row, Wide, prefetch};
use crate::math::wide::{WideRot, WideTensor, WideVec3};
use crate::simulation::state::{ContactForces, ContactImpulses};
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DAMPING_RATIO, FIXED_CONTACT_CYCLES_PER_SUBSTEP,
    FRICTION_CENTER_GAP, FRICTION_CENTER_GAP_PER_ARM, HARD_LANDING_SPEED, LEAST_INVERSE_MASS,
    MAX_LANDING_ROUNDS, MAX_PUSH_OUT_SPEED, SETTLED_LANDING_SPEED,
};

#[derive(Clone, Default)]
#[repr(C)]
pub struct ContactBatch<L: Lanes> {
    indices: [Indices; 2],
    /// The most that any lane has. A lane's missing points have no mass.
    point_count: usize,
    /// Whether any lane's second body can move.
    second_moves: bool,
    bounces: bool,
    rolls: bool,
    /// Whether any lane has a slender body, whose swing the contact follows.
    swings: bool,
    normal: WideVec3<L>,
    tangents: [WideVec3<L>; 2],
    /// From each body's centre of mass to the manifold's centre.
    arms: [WideVec3<L>; 2],
    inverse_masses: [InverseMass<L>; 2],
    softness: Softness<Wide<L>>,
    friction: Friction<L>,
    /// Friction's impulse so far in the step.
    total_friction: WideVec3<L>,
    points: [Point<L>; 4],
    restitution: Wide<L>,
    /// How fast each point was closing before the solver ran.
    approach: [Wide<L>; 4],
    /// How fast gravity and forces draw the bodies together, if they bounce.
    pull: Wide<L>,
    least_bounce: Wide<L>,
    rolling: Rolling<L>,
}

#[derive(Clone, Copy, Default)]
struct Point<L: Lanes> {
    /// Along the tangents, from the centre.
    offset: [Wide<L>; 2],
    distance: Wide<L>,
    /// The change of the normal velocities for a unit impulse here.
    response: WideVec3<L>,
    mass: Wide<L>,
    first_gap: Wide<L>,
    gap: Wide<L>,
    impulse: Wide<L>,
    /// So far in the step.
    total: Wide<L>,
}

impl<L: Lanes> ContactBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, links: &[Link; LANES], context: &Context) {
        let inputs = ContactInputs::read(links, context);
        let times = [context.state.settings.time_step, context.warmth()];
        self.prepare_from(&inputs, links, times, context);
        self.softness = softness_of(&inputs, CONTACT_DAMPING_RATIO, context.substep);
    }

    /// The levers are to last for `duration`, and the first impulses are the forces times `warmth`.
    #[inline(always)]
    fn prepare_from(
        &mut self,
        inputs: &ContactInputs<L>,
        links: &[Link; LANES],
        [duration, warmth]: [f32; 2],
        context: &Context,
    ) {
        self.take(inputs);
        self.locate(inputs);
        self.lead_arms(inputs, duration);
        self.find_effective_masses(inputs);

        self.swings = context.has_slender
            && (inputs.attitudes[0].is_slender() | inputs.attitudes[1].is_slender()).any();
        self.total_friction = WideVec3::zero();

        let [first, second, third, fourth, x, y, z, twist] = inputs.forces;
        for (point, force) in self.points[..self.point_count]
            .iter_mut()
            .zip([first, second, third, fourth])
        {
            point.impulse = point.mass.gt(0.0).select(force * warmth, 0.0);
            point.total = Wide::zero();
        }
        let force = WideVec3::new(x, y, z);
        self.friction.impulse = WideVec3::new(
            force.dot(self.tangents[0]),
            force.dot(self.tangents[1]),
            twist,
        ) * warmth;

        let running = inputs.surface_velocity;
        self.friction.drift = [running.dot(self.tangents[0]), running.dot(self.tangents[1])];
        if self.rolls {
            // At rest, the resistance cancels the torque with which friction would roll the body.
            let torque = -self.arms[0].cross(force * warmth);
            let guess = [-torque.dot(self.tangents[1]), torque.dot(self.tangents[0])];
            self.rolling.limit(guess, self.load().0);
        }

        if self.bounces {
            self.pull = ContactInputs::pull(links, context).dot(self.normal);
            self.least_bounce = ContactInputs::least_bounces(links, context);
            let (normal_part, _) = self.relative(&inputs.velocities);
            for (approach, point) in self
                .approach
                .iter_mut()
                .zip(&self.points[..self.point_count])
            {
                *approach = -point.part_of(normal_part);
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, inputs: &ContactInputs<L>) {
        (self.indices, self.point_count) = (inputs.indices, inputs.most_points);
        self.friction.coefficient = inputs.friction;
        self.friction.static_coefficient = inputs.static_friction;
        self.rolls = inputs.rolling_arm.gt(0.0).any();
        self.bounces = inputs.restitution.gt(0.0).any();
        if self.rolls || self.bounces {
            (self.restitution, self.rolling.arm) = (inputs.restitution, inputs.rolling_arm);
        }
        self.second_moves = self.indices[1] != [DUMMY; LANES];
    }

    /// Finds the manifold's axes and centre in the world, and each point's gap and offset.
    #[inline(always)]
    fn locate(&mut self, inputs: &ContactInputs<L>) {
        let axes = [
            inputs.attitudes[0].rotation.axes(),
            inputs.attitudes[1].rotation.axes(),
        ];
        self.normal = axes[1].mul(inputs.normal);
        self.tangents = self.normal.tangents();
        let far = inputs.anchors[0][0].length() * FRICTION_CENTER_GAP_PER_ARM;
        let per_gap = far.min(FRICTION_CENTER_GAP).recip_or_zero();
        let mut arms = [[WideVec3::zero(); 2]; 4];
        let (mut weights, mut total) = ([Wide::zero(); 4], Wide::zero());
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            arms[i] = [
                axes[0].mul(inputs.anchors[i][0]),
                axes[1].mul(inputs.anchors[i][1]),
            ];
            let gap =
                self.normal.dot(inputs.between + arms[i][1] - arms[i][0]) + inputs.extra_gaps[i];
            (point.first_gap, point.gap) = (gap, gap);
            let nearness = (-gap.max(0.0) * per_gap + 1.0).max(1e-3);
            weights[i] = inputs.point_count.gt(i as f32).select(nearness, 0.0);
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
    fn lead_arms(&mut self, inputs: &ContactInputs<L>, step: f32) {
        for (arm, velocity) in self.arms.iter_mut().zip(&inputs.velocities) {
            let angle = (velocity.angular.dot(self.normal) * (0.5 * step))
                .min(0.1)
                .max(-0.1);
            *arm += self.normal.cross(*arm) * angle;
        }
    }

    /// Finds how the six velocities answer to the six impulses, and from that every mass.
    #[inline(always)]
    fn find_effective_masses(&mut self, inputs: &ContactInputs<L>) {
        self.inverse_masses = [
            inputs.attitudes[0].inverse_masses(&inputs.axis_locks[0]),
            inputs.attitudes[1].inverse_masses(&inputs.axis_locks[1]),
        ];
        let (normal, [first, second]) = (self.normal, self.tangents);
        let mut coupling = [[Wide::zero(); 6]; 6];
        for (inverse_mass, arm) in self
            .inverse_masses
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
                let turn = inverse_mass.angular.mul(levers[i]);
                for (entry, lever) in row.iter_mut().zip(levers).take(i + 1) {
                    *entry += turn.dot(lever);
                }
            }
        }
        let [first_inverse_mass, second_inverse_mass] = [
            inputs.attitudes[0].inverse_mass,
            inputs.attitudes[1].inverse_mass,
        ];
        let is_fixed = first_inverse_mass.min(second_inverse_mass).le(0.0);
        if inputs.axis_locks[0].any || inputs.axis_locks[1].any {
            let inverse_mass = self.inverse_masses[0].linear + self.inverse_masses[1].linear;
            let directions = [(0, normal), (3, first), (4, second)];
            let is_restrained =
                inputs.axis_locks[0].holds_in_place() | inputs.axis_locks[1].holds_in_place();
            for (n, (i, pushed)) in directions.into_iter().enumerate() {
                for (j, moved) in directions.into_iter().take(n + 1) {
                    // A free lane gets the same bits whoever shares its batch.
                    let free = if i == j { inverse_mass.x } else { Wide::zero() };
                    coupling[i][j] +=
                        is_restrained.select(pushed.scale(inverse_mass).dot(moved), free);
                }
            }
        } else {
            for i in [0, 3, 4] {
                coupling[i][i] += first_inverse_mass + second_inverse_mass;
            }
        }
        let least_inverse_mass = is_fixed.select(
            first_inverse_mass + second_inverse_mass,
            first_inverse_mass.min(second_inverse_mass),
        ) * LEAST_INVERSE_MASS;
        let k = &coupling;
        let normal_part = WideTensor {
            diagonal: WideVec3::new(k[0][0], k[1][1], k[2][2]),
            xy: k[1][0],
            xz: k[2][0],
            yz: k[2][1],
        };
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            point.response = normal_part.mul(point.lever());
            let inverse_mass = point.part_of(point.response);
            let counts = inputs.point_count.gt(i as f32) & inverse_mass.gt(least_inverse_mass);
            point.mass = counts.select(inverse_mass.recip_or_zero(), 0.0);
        }
        self.friction.find_effective_masses(k);
        if self.rolls {
            self.rolling
                .find_effective_masses([k[1][1], k[2][2]], &self.friction);
        }
    }

    /// Asks for as much of the next batch in the array as a contact with one point uses.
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
        let mut normal_part = WideVec3::zero();
        for point in &self.points[..self.point_count] {
            normal_part += point.lever() * point.impulse;
        }
        if self.rolls {
            normal_part += self.rolling.normal_part();
        }
        self.apply(
            self.velocities(context),
            normal_part,
            Some(self.friction.impulse),
            context,
        );
    }

    /// Keeps gaps from closing too far, and pushes overlaps out softly.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, _) = self.relative(&velocities);
        let impulse = self.solve_normal(&mut normal_part, self.softness, context);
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
        self.relax_at_gaps(context);
    }

    #[inline(always)]
    fn relax_at_gaps(&mut self, context: &Context) {
        let velocities = self.velocities(context);
        let (mut normal_part, slip) = self.relative(&velocities);
        let mut impulse = self.solve_normal(&mut normal_part, Softness::RIGID.splat(), context);
        let (load, leverage) = self.load();
        let mut most_twist = leverage * self.friction.coefficient;
        if self.rolls {
            let slip = slip + self.friction.slip_per_normal.mul(impulse);
            impulse += self.rolling.resist(normal_part, slip, load, &self.friction);
            most_twist += load * self.rolling.arm;
        }
        let slip = slip + self.friction.slip_per_normal.mul(impulse);
        let grip = self.friction.resist(slip, load, most_twist);
        self.apply(velocities, impulse, Some(grip), context);
        self.total_friction += self.friction.impulse;
        for point in &mut self.points[..self.point_count] {
            point.total += point.impulse;
        }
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
    fn solve_normal(
        &mut self,
        velocity: &mut WideVec3<L>,
        softness: Softness<Wide<L>>,
        context: &Context,
    ) -> WideVec3<L> {
        let mut total = WideVec3::zero();
        let (mut is_unsettled, mut tolerance) = (Wide::splat(1.0).gt(0.0), HARD_LANDING_SPEED);
        for _ in 0..MAX_LANDING_ROUNDS {
            let stirred =
                self.solve_normal_once(velocity, &mut total, softness, is_unsettled, context);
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
    fn solve_normal_once(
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
                (softness.bias_rate * point.gap).max(softness.mass_scale * -MAX_PUSH_OUT_SPEED);
            let bias = apart.select(point.gap * context.substep_rate, push_out);
            let kept = point.impulse
                - apart.select(0.0, softness.impulse_scale * point.impulse)
                - point.mass * bias;
            let mass = apart.select(point.mass, point.mass * softness.mass_scale);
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
        let velocities = self.velocities(context);
        let (mut velocity, _) = self.relative(&velocities);
        let (mut impulses, mut total) = ([Wide::<L>::zero(); 4], WideVec3::zero());
        for _ in 0..if self.point_count == 1 { 1 } else { ROUNDS } {
            for (i, point) in self.points[..self.point_count].iter().enumerate() {
                let met = point.gap.le(self.approach[i] * (0.01 * context.substep))
                    | point.impulse.gt(0.0);
                let bounces =
                    met & self.approach[i].gt(self.least_bounce) & self.restitution.gt(0.0);
                let lacking = self.rebound(i) - point.part_of(velocity);
                let change = bounces.select((point.mass * lacking).max(-impulses[i]), 0.0);
                impulses[i] += change;
                velocity += point.response * change;
                total += point.lever() * change;
            }
        }
        self.apply(velocities, total, None, context);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            point.total += impulse;
        }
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

    /// Keeps the last substep's forces for the next step, and the whole step's impulses for the game.
    #[inline(always)]
    pub fn store(&mut self, links: &[Link; LANES], context: &Context) {
        let (forces, impulses) = (self.forces(context), self.impulses());
        for (lane, link) in links.iter().enumerate() {
            if let Some(index) = link.id() {
                (context.contact_forces).set(index, ContactForces(forces[lane]));
                (context.contact_impulses).set(index, ContactImpulses(impulses[lane]));
            }
        }
    }

    /// Each lane's [`ContactForces`].
    #[inline(always)]
    fn forces(&self, context: &Context) -> [Row; LANES] {
        let mut fields = self.fields(self.friction.impulse * context.substep_rate);
        for (field, point) in fields.iter_mut().zip(&self.points[..self.point_count]) {
            *field = point.impulse * context.substep_rate;
        }
        rows_of(fields)
    }

    /// Each lane's [`ContactImpulses`].
    #[inline(always)]
    fn impulses(&self) -> [Row; LANES] {
        let mut fields = self.fields(self.total_friction);
        for (field, point) in fields.iter_mut().zip(&self.points[..self.point_count]) {
            *field = point.total;
        }
        rows_of(fields)
    }

    /// Those of [`ContactForces`], with this friction and nothing along the normal.
    #[inline(always)]
    fn fields(&self, friction: WideVec3<L>) -> [Wide<L>; LANES] {
        let (along, zero) = (
            self.tangents[0] * friction.x + self.tangents[1] * friction.y,
            Wide::zero(),
        );
        [
            zero, zero, zero, zero, along.x, along.y, along.z, friction.z,
        ]
    }

    /// With each spin swung back to where the body's long axis was when the step began.
    #[inline(always)]
    fn velocities(&self, context: &Context) -> [Spatial<L>; 2] {
        let mut velocities = self.gather(&context.velocities);
        if self.swings {
            for (side, velocity) in velocities
                .iter_mut()
                .enumerate()
                .take(1 + usize::from(self.second_moves))
            {
                velocity.angular = self.swing(side, context).inverse().rotate(velocity.angular);
            }
        }
        velocities
    }

    #[inline(always)]
    fn swing(&self, side: usize, context: &Context) -> WideRot<L> {
        Attitude::gather(&context.swings, &self.indices[side]).rotation
    }

    #[inline(always)]
    fn scatter(&self, side: usize, mut velocity: Spatial<L>, context: &Context) {
        if self.swings {
            velocity.angular = self.swing(side, context).rotate(velocity.angular);
        }
        velocity.scatter(&context.velocities, &self.indices[side]);
    }

    #[inline(always)]
    fn gather(&self, rows: &Rows) -> [Spatial<L>; 2] {
        let second = if self.second_moves {
            Spatial::gather(rows, &self.indices[1])
        } else {
            Spatial::default()
        };
        [Spatial::gather(rows, &self.indices[0]), second]
    }

    /// The second body's normal and slip against the first.
    #[inline(always)]
    fn relative(&self, [a, b]: &[Spatial<L>; 2]) -> (WideVec3<L>, WideVec3<L>) {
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
        [mut a, mut b]: [Spatial<L>; 2],
        normal_part: WideVec3<L>,
        grip: Option<WideVec3<L>>,
        context: &Context,
    ) {
        let (normal, [first, second]) = (self.normal, self.tangents);
        let (mut linear, mut angular) = (
            normal * normal_part.x,
            first * normal_part.z - second * normal_part.y,
        );
        if let Some(grip) = grip {
            linear += first * grip.x + second * grip.y;
            angular += normal * grip.z;
        }
        a.linear -= linear.scale(self.inverse_masses[0].linear);
        a.angular -= self.inverse_masses[0]
            .angular
            .mul(angular + self.arms[0].cross(linear));
        self.scatter(0, a, context);
        if self.second_moves {
            b.linear += linear.scale(self.inverse_masses[1].linear);
            b.angular += self.inverse_masses[1]
                .angular
                .mul(angular + self.arms[1].cross(linear));
            self.scatter(1, b, context);
        }
    }
}

#[inline(always)]
fn rows_of<L: Lanes>(fields: [Wide<L>; LANES]) -> [Row; LANES] {
    let mut rows = [Row::default(); LANES];
    for (row, lane) in rows.iter_mut().zip(Wide::transpose(fields)) {
        *row = lane.to_row();
    }
    rows
}

#[inline(always)]
fn softness_of<L: Lanes>(
    inputs: &ContactInputs<L>,
    damping_ratio: f32,
    substep: f32,
) -> Softness<Wide<L>> {
    let [a, b] = &inputs.attitudes;
    let fixed = Softness::new(FIXED_CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let yielding = Softness::new(CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let is_fixed = a.inverse_mass.min(b.inverse_mass).le(0.0);
    Softness::select(is_fixed, fixed.splat(), yielding.splat())
}

impl<L: Lanes> Point<L> {
    /// The normal impulses that a unit impulse here amounts to.
    #[inline(always)]
    fn lever(&self) -> WideVec3<L> {
        WideVec3::new(1.0.into(), self.offset[0], self.offset[1])
    }

    /// What a normal motion is at this point, along the normal.
    #[inline(always)]
    fn part_of(&self, normal_part: WideVec3<L>) -> Wide<L> {
        normal_part.x + (normal_part.y * self.offset[0] + normal_part.z * self.offset[1])
    }
}
