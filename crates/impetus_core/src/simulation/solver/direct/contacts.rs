//! The rows of a contact whose load is too great for the iterative solver: one for each point, and friction
//! at the centre of pressure.
//!
//! ```text
//! point      J v ≥ -gap / h         λ ≥ 0
//! friction   J v = 0                |λ| ≤ μ Σ λₙ
//! ```
//!
//! As in the iterative solver, the Jacobians are those of the step's start, rotated with a slender body's
//! swing. They are found again in each substep for a turning contact, and between two round shapes, where a
//! stale normal would make a rope drag on a post.

use super::matrix::{Vector, add_scaled};
use super::rows::{Ends, Friction, POSITION, Row, RowKind, VELOCITY};
use super::system::{RowDef, System, about, along};
use super::weights::Weights;
use crate::math::lanes::Row as Floats;
use crate::math::{DVec3, Vec3};
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{unpack_rotation, unpack_spatial};
use crate::simulation::solver::tracking::TrackedManifold;
use crate::simulation::state::{
    Body, Contact, ContactForces, ContactImpulses, Part, inner_radius, match_warm_start,
};
use crate::simulation::tuning::{
    CONTACT_SLOP, CONTACT_WEIGHT, HARD_WEIGHT, MAX_PUSH_OUT_SPEED, SPEED_TOLERANCE,
};
use crate::simulation::{MixedMaterial, PairId};

#[derive(Clone, Default)]
pub struct DirectContact {
    id: usize,
    pub ends: Ends,
    indices: [u32; 2],
    point_count: usize,
    points: [Point; 4],
    normal: Vec3,
    mixed_material: MixedMaterial,
    /// The mass of the lighter dynamic body, and the bounding radius of the smaller.
    mass: f32,
    bounding_radius: f32,
    /// A point this near the surface counts as touching, so that all points of a face share its load.
    slop: f32,
    /// The last substep's impulses on the second body: sliding friction, then twist friction and rolling
    /// resistance.
    friction: Vec3,
    torque: Vec3,
    total_friction: Vec3,
    total_twist: f32,
    first_row: usize,
    tracked: Option<TrackedManifold>,
}

#[derive(Clone, Copy, Default)]
struct Point {
    /// From each centre of mass.
    arms: [Vec3; 2],
    initial_gap: f32,
    /// The speed at which restitution sends it back, if it is hit.
    rebound: f32,
    impulse: f32,
    total: f32,
}

impl DirectContact {
    pub fn new(id: PairId, constraint: &Constraint, ends: Ends, context: &Context) -> Self {
        let (state, warm_start_scale) = (context.state, context.warm_start_scale());
        let (contact, bodies @ [a, b]) = (
            &state.contacts[id],
            constraint.bodies.map(|id| &state.bodies[id]),
        );
        let (normal, forces) = (
            b.frame.rotation * contact.normal,
            context.contact_forces.get(id.into()),
        );
        let [.., x, y, z, twist] = forces.0.0;
        let dynamic = bodies.into_iter().filter(|body| body.is_dynamic());
        let is_round = || {
            let mut parts = state.pairs[id].parts.iter();
            constraint.point_count() == 1
                && contact.time_of_impact.is_none()
                && parts.all(|&part| is_round(&state.parts[part]))
        };
        let mut direct = Self {
            id: id.into(),
            ends,
            indices: constraint.indices,
            point_count: constraint.point_count(),
            normal,
            mixed_material: contact.mixed_material,
            mass: dynamic
                .clone()
                .fold(f32::MAX, |min, body| min.min(body.mass)),
            bounding_radius: dynamic
                .fold(f32::MAX, |min, body| min.min(body.extent.bounding_radius)),
            slop: CONTACT_SLOP * inner_radius(bodies),
            friction: Vec3::new(x, y, z) * warm_start_scale,
            torque: normal * (twist * warm_start_scale),
            tracked: (state.pairs[id].is_turning || is_round())
                .then(|| TrackedManifold::new(id, state)),
            ..Self::default()
        };
        let gravity = state.settings.gravity;
        let pull = normal.dot(a.acceleration(gravity) - b.acceleration(gravity));
        let (margin, load) = (state.pairs[id].margin, forces.normal().iter().sum());
        let restitution_threshold =
            least_bounce_speed(state, constraint.bodies, normal, margin, load);
        let between = a.frame.offset_to(contact.second_frame(b).position);
        let to_pivot = arm_to_pivot(contact, b, state.settings.time_step);
        let found = contact.points.iter().zip(forces.normal());
        for (point, (found, force)) in direct.points[..constraint.point_count()]
            .iter_mut()
            .zip(found)
        {
            let mut arms = [0, 1].map(|side| bodies[side].frame.rotation * found.anchors[side]);
            let gap = normal.dot(between + arms[1] - arms[0]) + found.extra_gap;
            arms[1] += to_pivot;
            let [from, to] = [0, 1].map(|side| bodies[side].angular_velocity.cross(arms[side]));
            let approach = normal.dot(a.velocity_relative_to(b.exact_velocity()) + (from - to));
            (point.arms, point.initial_gap, point.impulse) = (arms, gap, force * warm_start_scale);
            if approach > restitution_threshold {
                let at_surface = (approach * approach + 2.0 * pull * gap).max(0.0).sqrt();
                point.rebound = contact.mixed_material.restitution * at_surface;
            }
        }
        direct
    }

    /// Runs the narrow phase again, if the contact is tracked.
    fn find_points(&mut self, context: &Context) {
        let Some(tracked) = &mut self.tracked else {
            return;
        };
        let mut impulses = self.points.map(|point| point.impulse);
        let mut totals = self.points.map(|point| point.total);
        let [a, b] = tracked.renew(
            self.id.into(),
            self.indices,
            [&mut impulses, &mut totals],
            context,
        );
        (self.normal, self.point_count) = (b.rotation * tracked.contact.normal, tracked.count);
        let to_pivot = tracked
            .contact
            .pivot
            .map_or(Vec3::ZERO, |it| b.rotation * it);
        for (i, (point, found)) in self
            .points
            .iter_mut()
            .zip(tracked.contact.points)
            .enumerate()
        {
            let arms = [a.rotation * found.anchors[0], b.rotation * found.anchors[1]];
            point.initial_gap = self.normal.dot(b.position - a.position + arms[1] - arms[0]);
            (point.arms, point.impulse, point.total) =
                ([arms[0], arms[1] + to_pivot], impulses[i], totals[i]);
        }
    }

    /// Adds the points' rows, then sliding friction, twist friction and rolling resistance.
    #[inline(always)]
    pub fn add_rows(&mut self, weights: Weights, system: &mut System, context: &Context) {
        self.first_row = system.rows.len();
        let mut moved = self
            .indices
            .map(|index| unpack_spatial(context.displacements.get(index as usize)));
        if self.tracked.is_some() {
            self.find_points(context);
            moved = Default::default();
        }
        let ([a, b], follows_swings) = (moved, context.has_slender && self.tracked.is_none());
        let swings = self.indices.map(|index| {
            follows_swings.then(|| unpack_rotation(context.swings.get(index as usize)))
        });
        let (hard, rate, ends) = (
            weights.hard(self.bounding_radius),
            f64::from(context.substep_rate),
            self.ends,
        );
        let row = |mut jacobian: [Vector; 2], kind, is_angular: bool| {
            for (side, swing) in jacobian.iter_mut().zip(swings) {
                if let Some(swing) = swing {
                    let turn = swing * DVec3::from_slice(&side[3..]).as_vec3();
                    turn.as_dvec3().write_to_slice(&mut side[3..]);
                }
            }
            RowDef {
                jacobian: ends.order(jacobian).0,
                is_angular,
                kind,
                weight: hard[usize::from(is_angular)],
                targets: [0.0; 4],
                base_impulse: 0.0,
                clearance: f64::INFINITY,
                tolerance: SPEED_TOLERANCE
                    * f64::from(
                        self.mass
                            * if is_angular {
                                self.bounding_radius
                            } else {
                                1.0
                            },
                    ),
            }
        };

        let (points, normal) = (&self.points[..self.point_count], self.normal.as_dvec3());
        let (mut center, mut load) = ([Vec3::ZERO; 2], 0.0);
        for point in points {
            let opened = (b.0 + b.1.cross(point.arms[1])) - (a.0 + a.1.cross(point.arms[0]));
            let gap = point.initial_gap + self.normal.dot(opened);
            let closing = if gap > self.slop {
                f64::from(gap) * rate
            } else {
                0.0
            };
            let mut row = row(
                along(normal, point.arms.map(DVec3::from)),
                RowKind::Unilateral { closing },
                false,
            );
            (row.targets[VELOCITY], row.base_impulse) = (-closing, point.impulse.into());
            row.weight *= CONTACT_WEIGHT / HARD_WEIGHT;
            // Half of the penetration at a time, so as not to overshoot.
            let push_out = -0.5 * (gap + self.slop) * context.substep_rate;
            row.targets[POSITION] = push_out.clamp(0.0, MAX_PUSH_OUT_SPEED).into();
            system.add_row(ends, row);
            // The centre of pressure. Until a point carries a load, the nearest counts most.
            let share = point.impulse + 1e-6 * self.mass * self.slop / gap.max(self.slop);
            center = [0, 1].map(|side| center[side] + point.arms[side] * share);
            load += share;
        }
        let center = center.map(|arm| arm / load);

        let MixedMaterial {
            friction,
            static_friction,
            rolling_arm,
            surface_velocity,
            ..
        } = self.mixed_material;
        let (first, second) = normal.any_orthonormal_pair();
        let kind = |coefficients, static_factor, is_planar| {
            RowKind::Friction(Friction {
                first_load: self.first_row,
                coefficients,
                static_factor,
                is_planar,
            })
        };
        let mut add = |mut row: RowDef, target: f64, impulse: f64| {
            row.targets[VELOCITY] = target;
            Weights::make_bounded(&mut row, impulse as f32);
            system.add_row(ends, row);
        };
        let (mut sliding, mut twisting, mut rolling) = ([0.0; 4], [0.0; 4], [0.0; 4]);
        // The static coefficient is stored as a multiple of this, so it must not be zero.
        let kinetic = friction.max(1e-6 * static_friction);
        for (i, point) in points.iter().enumerate() {
            let distance = (point.arms[0] - center[0])
                .reject_from_normalized(self.normal)
                .length();
            (sliding[i], twisting[i], rolling[i]) =
                (kinetic, friction * distance + rolling_arm, rolling_arm);
        }
        if static_friction > 0.0 {
            let kinds = [
                kind(sliding, static_friction / kinetic, true),
                RowKind::SecondTangent,
            ];
            for (tangent, kind) in [first, second].into_iter().zip(kinds) {
                let target = -tangent.dot(surface_velocity.into());
                add(
                    row(along(tangent, center.map(DVec3::from)), kind, false),
                    target,
                    tangent.dot(self.friction.into()),
                );
            }
        }
        let torque = self.torque.as_dvec3();
        if (friction > 0.0 && points.len() > 1) || rolling_arm > 0.0 {
            add(
                row(about(normal), kind(twisting, 1.0, false), true),
                0.0,
                normal.dot(torque),
            );
        }
        if rolling_arm > 0.0 {
            for (tangent, kind) in [
                (first, kind(rolling, 1.0, true)),
                (second, RowKind::SecondTangent),
            ] {
                add(row(about(tangent), kind, true), 0.0, tangent.dot(torque));
            }
        }
    }

    pub fn first_row(&self) -> usize {
        self.first_row
    }

    /// Adds the rows' impulses to the step's total. Those of a substep also warm-start the next one.
    #[inline(always)]
    pub fn take_solution(&mut self, rows: &[Row], is_substep: bool) {
        let (normals, others) = rows.split_at(self.point_count);
        for (point, row) in self.points.iter_mut().zip(normals) {
            point.total += row.total() as f32;
            if is_substep {
                point.impulse = (row.total() as f32).max(0.0);
            }
        }
        let sliding = if self.mixed_material.static_friction > 0.0 {
            2
        } else {
            0
        };
        let (mut sums, side) = ([Vector::default(); 2], usize::from(!self.ends.is_flipped));
        for (index, row) in others.iter().enumerate() {
            add_scaled(
                &mut sums[usize::from(index >= sliding)],
                &row.jacobian[side],
                row.total(),
            );
        }
        let friction = DVec3::from_slice(&sums[0]).as_vec3();
        let torque = DVec3::from_slice(&sums[1][3..]).as_vec3();
        self.total_friction += friction;
        self.total_twist += torque.dot(self.normal);
        if is_substep {
            (self.friction, self.torque) = (friction, torque);
        }
    }

    /// For each point that was hit in this step and bounces: its row, and its rebound speed.
    pub fn rebounds(&self) -> impl Iterator<Item = (usize, f32)> {
        let points = (self.first_row..).zip(&self.points[..self.point_count]);
        points
            .filter(|(_, point)| point.rebound > 0.0 && point.total > 0.0)
            .map(|(row, point)| (row, point.rebound))
    }

    pub fn store(&self, context: &Context) {
        let floats = |[a, b, c, d]: [f32; 4], Vec3 { x, y, z }, twist| [a, b, c, d, x, y, z, twist];
        let pair = PairId::from(self.id);
        let first =
            &context.state.contacts[pair].points[..context.state.pairs[pair].point_count.into()];
        let on_first = |loads| match &self.tracked {
            Some(tracked) => {
                match_warm_start(loads, tracked.points(), first.iter().map(|it| it.feature))
            }
            None => loads,
        };
        let last = floats(
            on_first(self.points.map(|point| point.impulse)),
            self.friction,
            self.torque.dot(self.normal),
        );
        let totals = floats(
            on_first(self.points.map(|point| point.total.max(0.0))),
            self.total_friction,
            self.total_twist,
        );
        let forces = last.map(|impulse| impulse * context.substep_rate);
        context
            .contact_forces
            .set(self.id, ContactForces(Floats(forces)));
        context
            .contact_impulses
            .set(self.id, ContactImpulses(Floats(totals)));
    }
}

/// From the second body's centre to a contact's pivot, halfway through the step.
fn arm_to_pivot(contact: &Contact, body: &Body, step: f32) -> Vec3 {
    contact.pivot.map_or(Vec3::ZERO, |pivot| {
        let arm = body.frame.rotation * pivot;
        arm + body.angular_velocity.cross(arm) * (0.5 * step)
    })
}

fn is_round(part: &Part) -> bool {
    part.rolling_radius().is_some() && part.mesh.is_none() && !part.shape.is_vast()
}
