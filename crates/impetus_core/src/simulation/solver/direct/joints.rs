//! The rows of a six-axis joint: one for each lock, spring, motor and limit.
//!
//! ```text
//! lock     J v = 0
//! limit    J v ≥ -gap / h           λ ≥ 0
//! motor    J v = speed              |λ| ≤ h max_force
//! yielding λ = -h (C + h J v) / compliance
//! spring   λ = -h k (C + θ h J v) - h c J v
//! ```
//!
//! `k` is the stiffness and `c` the damping. `θ` is 0 for explicit Euler and 1 for implicit.

use std::ops::Range;

use super::bodies::{DirectBody, column};
use super::coupled::CoupledJoint;
use super::curvature::JointLanes;
use super::matrix::{Vector, add_scaled};
use super::play::Play;
use super::rows::{CURVATURE, Ends, Friction, POSITION, Row, RowKind, VELOCITY};
use super::system::{RowDef, System, about, along};
use super::weights::Weights;
use crate::math::lanes::Lanes;
use crate::math::{DVec3, Vec3};
use crate::simulation::six_axis::{CONE, COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::joint_geometry::NO_LIMIT;
use crate::simulation::state::SpringMasses;
use crate::simulation::tuning::{
    ADDED_MASS_RETENTION, JOINT_SLOP, LOOP_CLEARANCE, MAX_JOINT_BEND, MAX_JOINT_GAP,
    MAX_TENSION_JUMP, SPEED_TOLERANCE,
};
use crate::simulation::{JointDef, JointForces, JointId, MotorDef, SpringDef};

/// What one row does to its coordinate.
#[derive(Clone, Copy)]
pub enum Role {
    Lock(Play),
    Spring(SpringDef),
    Motor(MotorDef),
    /// The coordinate stays on the side of `bound` to which `sign` points. A sign of zero holds it at
    /// `bound`.
    Limit {
        bound: f32,
        sign: f32,
    },
    /// Friction along the cone's rim. Its row comes right after the cone's limit, which bounds it.
    RimFriction(f32),
    /// The geometric stiffness across a distance joint, `|F| / length`, as a mass that resists sideways
    /// motion.
    TransverseMass,
}

/// One row of a joint, as it lasts from substep to substep.
#[derive(Clone, Copy)]
pub struct JointRow {
    pub coordinate: usize,
    pub role: Role,
    /// In the last substep.
    impulse: f32,
    /// Of a limit.
    compliance: f32,
}

#[derive(Clone, Default)]
pub struct DirectJoint {
    pub id: JointId,
    pub ends: Ends,
    /// Its range of the assembly's joint rows, which is also its range of the system's rows.
    pub joint_rows: Range<usize>,
    /// Its lane, counted through all batches of [`JointLanes`].
    pub place: usize,
    /// Its index among its batch's coupled joints, if it is one.
    pub coupled: Option<usize>,
    /// If its articulation has a loop: the bounding radius of its larger dynamic body.
    pub play_radius: Option<f32>,
    /// The anchor's distance from each principal axis of each body.
    levers: [Vec3; 2],
    /// The mass that must move too when either body rotates about the anchor. It counts as inertia against
    /// tension. Zero where that is not certain.
    held_mass: f32,
    /// The mass of the lighter dynamic body, and the bounding radius of the smaller.
    mass: f32,
    bounding_radius: f32,
    /// A smaller position error is not corrected.
    slop: f32,
    /// A distance joint's transverse mass in the last solve, and what its tension now calls for.
    added_mass: f32,
    wanted_mass: f32,
    /// The linear and angular impulse on the second body so far in the step.
    total: [Vec3; 2],
    pub spring_masses: Option<SpringMasses>,
}

impl DirectJoint {
    /// Appends the joint's rows to `joint_rows`, warm-started from `forces`.
    pub fn new(
        (id, joint, axes): (JointId, &JointDef, &SixAxis),
        forces: &JointForces,
        has_play: bool,
        joint_rows: &mut Vec<JointRow>,
        context: &Context,
    ) -> Self {
        let (first, warm_start_scale) = (joint_rows.len(), context.warm_start_scale());
        for coordinate in 0..COORDINATES {
            let guess = forces.warm_start[coordinate] * warm_start_scale;
            let mut add = |role, impulse| {
                joint_rows.push(JointRow {
                    coordinate,
                    role,
                    impulse,
                    compliance: axes.compliances.get(coordinate).copied().unwrap_or(0.0),
                })
            };
            if axes.is_locked(coordinate) {
                let Vec3 { y, z, .. } = forces.warm_start[coordinate];
                let play = has_play.then_some(Play { offset: y, rate: z });
                add(Role::Lock(play.unwrap_or_default()), guess.x);
            } else if axes.is_radial && (SLIDE + 1..TWIST).contains(&coordinate) {
                add(Role::TransverseMass, 0.0);
            } else if coordinate == RIM && axes.acts_on(RIM) {
                add(Role::RimFriction(axes.cone_friction), guess.y);
            } else if axes.acts_on(coordinate) {
                let axis = &axes.axes[coordinate];
                axis.spring
                    .inspect(|&spring| add(Role::Spring(spring), guess.x));
                axis.motor
                    .inspect(|&motor| add(Role::Motor(motor), guess.y));
                let (lower, upper) = axis.limits.unwrap_or((-NO_LIMIT, NO_LIMIT));
                for (bound, sign) in [(lower, 1.0), (upper, -1.0)] {
                    if lower == upper {
                        add(Role::Limit { bound, sign: 0.0 }, guess.z);
                        break;
                    } else if bound.abs() < NO_LIMIT {
                        add(Role::Limit { bound, sign }, (guess.z * sign).max(0.0));
                    }
                }
            }
        }
        let mut direct = Self {
            id,
            joint_rows: first..joint_rows.len(),
            mass: f32::MAX,
            bounding_radius: f32::MAX,
            added_mass: forces.added_mass,
            ..Self::default()
        };
        for (side, body) in joint
            .bodies
            .map(|id| &context.state.bodies[id])
            .into_iter()
            .enumerate()
        {
            let anchor = body.origin * joint.frames[side].position;
            let Vec3 { x, y, z } = anchor * anchor;
            direct.levers[side] = Vec3::new((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt());
            if body.is_dynamic() {
                direct.mass = direct.mass.min(body.mass);
                if has_play {
                    let radius = direct.play_radius.get_or_insert(0.0);
                    *radius = radius.max(body.extent.bounding_radius);
                }
                direct.bounding_radius = direct.bounding_radius.min(body.extent.bounding_radius);
            }
        }
        direct.slop = JOINT_SLOP * direct.bounding_radius;
        let [a, b] = joint.bodies.map(|id| context.state.bodies[id].inverse_mass);
        if axes.locked[SLIDE] && (axes.locked[TWIST] || a.min(b) == 0.0) {
            direct.held_mass = (a + b).recip();
        }
        direct
    }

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

    /// Like a body's added inertia, it adds only what the real mass lacks, and new mass starts at rest.
    /// Tells whether the need has jumped above the `present` added mass.
    fn add_transverse_mass(&self, system: &mut System, index: usize, present: f64) -> bool {
        let row = &system.rows[index];
        // Half of each body's mass is left for the joint on its other side.
        let own = 0.5 / system.inverse_mass(row);
        let (needed, last_rate) = (f64::from(self.wanted_mass), system.last_rate(row));
        let row = &mut system.rows[index];
        row.weight = (needed - own).max(present);
        row.base_impulse =
            row.weight.min(self.added_mass.into()) * last_rate * f64::from(ADDED_MASS_RETENTION);
        needed > (own + present) * f64::from(MAX_TENSION_JUMP)
    }

    /// Adds to its bodies' tension, for geometric stiffness. `size_of` gives each row's impulse.
    #[inline(always)]
    pub fn add_tension<L: Lanes>(
        &mut self,
        joint_rows: &[JointRow],
        size_of: impl Fn(usize) -> f32,
        joint_lanes: &[JointLanes<L>],
        bodies: &mut [DirectBody],
        substep: f32,
    ) {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        if let Some(coupled) = self.coupled.map(|index| &batch.coupled[index]) {
            for index in self.joint_rows.clone() {
                let row = coupled.row(joint_rows[index].coordinate);
                for (side, linear) in row.linear.into_iter().enumerate() {
                    if let Some(body) = bodies.get_mut(self.ends.body(side)) {
                        body.tension +=
                            self.levers[side] * (size_of(index).abs() * linear.length());
                    }
                }
            }
            return;
        }
        let (mut squares, mut is_radial) = ([0.0; 2], false);
        for index in self.joint_rows.clone() {
            let (joint_row, size) = (&joint_rows[index], size_of(index));
            match joint_row.role {
                Role::TransverseMass => is_radial = true,
                _ => squares[usize::from(joint_row.coordinate >= TWIST)] += size * size,
            }
        }
        let (force, torque) = (f32::sqrt(squares[0]), f32::sqrt(squares[1]));
        let (geometry, mut rail) = (&batch.geometry, 0.0_f32);
        if is_radial {
            let length = geometry.values[SLIDE].lane(lane).max(MAX_JOINT_GAP);
            self.wanted_mass = force * substep / length;
        } else if geometry.locked[SLIDE].lane(lane) == 0.0 {
            for i in SLIDE..TWIST {
                if geometry.locked[i].lane(lane) == 0.0 {
                    rail = rail.max(geometry.values[i].lane(lane).abs());
                }
            }
        }
        for (side, rail) in [(0, rail), (1, 0.0)] {
            if let Some(body) = bodies.get_mut(self.ends.body(side)) {
                // A torque counts only if rotating would load another joint's axis, so not on a wheel.
                let torque = if body.joint_count > 1 { torque } else { 0.0 };
                let lever = self.levers[side] + rail;
                body.tension +=
                    lever * (force - lever * (self.held_mass / substep)).max(Vec3::ZERO) + torque;
            }
        }
    }

    /// If the tension has outgrown the transverse mass that the solve used, adds more and returns `true`.
    #[inline(always)]
    pub fn raise_inertia_if_needed(&self, joint_rows: &[JointRow], system: &mut System) -> bool {
        let mut has_jumped = false;
        for index in self.joint_rows.clone().filter(|_| self.wanted_mass > 0.0) {
            let (weight, base_impulse) =
                (system.rows[index].weight, system.rows[index].base_impulse);
            if matches!(joint_rows[index].role, Role::TransverseMass)
                && f64::from(self.wanted_mass) > weight
            {
                if self.add_transverse_mass(system, index, weight) {
                    has_jumped = true;
                } else {
                    (system.rows[index].weight, system.rows[index].base_impulse) =
                        (weight, base_impulse);
                }
            }
        }
        has_jumped
    }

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

    /// Whether it has taken up any play. The joints of a loop that is in line never do.
    #[inline(always)]
    pub fn is_in_play(&self, joint_rows: &[JointRow]) -> bool {
        self.play_radius.is_some()
            && joint_rows[self.joint_rows.clone()].iter().any(|row| {
                let slop = if row.coordinate < TWIST {
                    self.slop
                } else {
                    JOINT_SLOP
                };
                matches!(row.role, Role::Lock(play) if play.exceeds(slop))
            })
    }

    /// Gives each lock the play that the last solve showed it to need.
    pub fn update_play<L: Lanes>(
        &self,
        joint_rows: &mut [JointRow],
        joint_lanes: &[JointLanes<L>],
        system: &System,
        is_in_play: bool,
        substep: f32,
    ) {
        let Some(radius) = self.play_radius else {
            return;
        };
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        let [first, second] = [0, 1].map(|side| {
            let body = self.ends.body(side);
            let parts = [
                column(&system.velocities[body], VELOCITY),
                column(&system.changes[body], VELOCITY),
                column(&system.changes[body], POSITION),
            ];
            let [linear, angular] = [0, 1].map(|k| parts[0][k] + parts[1][k] + parts[2][k]);
            let arm = batch.geometry.arms[side].lane(lane).as_dvec3();
            [linear + angular.cross(arm), angular]
        });
        let [slide, spin] = [0, 1].map(|k| first[k].distance(second[k]) as f32);
        let turn = (spin + slide / radius) * substep;
        // What a torn joint leaves unmet comes from linearising it, and will be gone once it is shut.
        let is_torn = (system.rows[self.joint_rows.clone()].iter())
            .any(|row| row.rhs[POSITION].abs() > row.clearance);
        for index in self.joint_rows.clone() {
            if let Role::Lock(play) = &mut joint_rows[index].role {
                let (row, change) = (
                    &system.rows[index],
                    system.change_of_rate(&system.rows[index]),
                );
                let rate = play.rate + (change[VELOCITY] - row.rhs[VELOCITY]) as f32;
                let error = (change[POSITION] - row.rhs[POSITION]) as f32 * substep;
                let size = if row.is_angular { 1.0 } else { radius };
                let rate = if is_in_play { rate } else { 0.0 };
                let unmet = if is_torn { [0.0; 2] } else { [rate, error] };
                play.update(unmet, size, turn, substep);
            }
        }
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
            if keeps_curvatures && joint_row.coordinate <= CONE {
                forces.curvatures[joint_row.coordinate] =
                    batch.curvatures[joint_row.coordinate].lane(lane);
            }
        }
        context.joint_forces.set(self.id.into(), forces);
    }
}

impl JointRow {
    pub fn impulse(&self) -> f32 {
        self.impulse
    }

    /// Whether it needs its coordinate's effective mass: springs and position motors do.
    pub fn needs_mass(&self) -> bool {
        matches!(
            self.role,
            Role::Spring(_)
                | Role::Motor(MotorDef {
                    target: Some(_),
                    ..
                })
        )
    }

    /// Whether it leaves its coordinate no freedom.
    pub fn is_rigid(&self) -> bool {
        matches!(self.role, Role::Lock(_) | Role::Limit { sign: 0.0, .. })
    }
}
