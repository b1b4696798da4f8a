//! The rows of a [wheel](crate::simulation::wheel): its spring, its bump stop, and two for its tyre.
//!
//! The wheel slides along the body's direction `up`, and touches a plane with the normal `n`. So as the body
//! nears the plane by one metre, the spring is compressed by `1 / (n · up)`, and by virtual work:
//!
//! ```text
//! load = spring force / (n · up)
//! ```

use glam::{DVec3, Vec2};

use super::bodies::DirectBody;
use super::rows::{Ends, POSITION, Row, RowKind, VELOCITY};
use super::system::{RowDef, System, along};
use super::weights::Weights;
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{unpack_rotation, unpack_spatial};
use crate::simulation::tuning::{
    BOUNDED_WEIGHT, CONTACT_SLOP, CONTACT_WEIGHT, HARD_WEIGHT, LEAST_WHEEL_RISE,
    MAX_PUSH_OUT_SPEED, SPEED_TOLERANCE,
};
use crate::simulation::tyre::AxleImpulses;
use crate::simulation::wheel::LARGEST;
use crate::simulation::{BodyId, WheelConstraint, WheelId, WheelMotion};

/// The bump stop gets a row when less than this share of the travel would be left after two substeps.
const NEAR_THE_STOP: f32 = 0.25;

#[derive(Clone)]
pub struct DirectWheel {
    pub id: WheelId,
    pub body: BodyId,
    /// Its partner's place among the assembly's wheels, if that is on the ground too.
    pub partner: Option<usize>,
    pub partner_compression: f32,
    /// Its points and directions are in the body's principal axes, about the centre of mass.
    pub constraint: WheelConstraint,
    ends: Ends,
    /// The ground's solver body, unless that is static, and the wheel's.
    ground_index: Option<usize>,
    body_index: usize,
    /// At the start of the step, relative to the body's centre of mass: a point of the plane, and the ground.
    on_plane: Vec3,
    ground: Pose,
    tolerance: f64,
    slop: f32,
    substep: Substep,
}

/// What a substep's rows were made from.
#[derive(Clone, Copy, Default)]
struct Substep {
    /// The places of the spring, the bump stop and the tyre's first row.
    rows: [Option<usize>; 3],
    /// The compression at which the tyre would just touch, and that at which the spring would not push.
    touching: f32,
    unloaded: f32,
    rise: f32,
    /// The targets of the spring's row, and of the tyre's relative to the surface.
    targets: Vec3,
    axle: AxleImpulses,
}

/// Where a wheel is now, in world axes.
struct Geometry {
    normal: Vec3,
    depth: f32,
    rotation: Rot,
    /// To the relaxed contact point, from the ground's centre of mass and from the body's.
    arms: [Vec3; 2],
}

impl DirectWheel {
    pub fn new(id: WheelId, member: &Constraint, ends: Ends, context: &Context) -> Self {
        let (state, wheel) = (context.state, context.state.wheel(id));
        let [ground, body] = member.bodies.map(|id| &state.bodies[id]);
        let constraint = WheelConstraint {
            contact: body.origin * wheel.constraint.contact,
            up: body.origin.rotation * wheel.constraint.up,
            axle: body.origin.rotation * wheel.constraint.axle,
            ..wheel.constraint
        };
        let lighter = if ground.is_dynamic() {
            ground.mass.min(body.mass)
        } else {
            body.mass
        };
        let partner = wheel.partner.map(|it| state.wheel(it).constraint.motion);
        Self {
            id,
            body: wheel.body,
            partner: None,
            partner_compression: partner.map_or(0.0, |it| it.compression),
            constraint,
            ends,
            ground_index: (!ground.is_static()).then_some(member.indices[0] as usize),
            body_index: member.indices[1] as usize,
            on_plane: body.frame.rotation * constraint.contact
                + constraint.normal * constraint.depth,
            ground: Pose::new(
                ground.frame.position - body.frame.position,
                ground.frame.rotation,
            ),
            tolerance: SPEED_TOLERANCE * f64::from(lighter.min(constraint.tyre.rim_mass)),
            slop: CONTACT_SLOP * body.extent.inner_radius,
            substep: Substep::default(),
        }
    }

    #[inline(always)]
    fn measure(&self, context: &Context) -> Geometry {
        let moved = |index| {
            let shift = unpack_spatial(context.displacements.get(index)).0;
            (shift, unpack_rotation(context.mass_frames.get(index)))
        };
        let (mut shift, rotation) = moved(self.body_index);
        let (mut normal, mut on_plane) = (self.constraint.normal, self.on_plane);
        if let Some((ground_shift, ground_rotation)) = self.ground_index.map(moved) {
            let turn = ground_rotation * self.ground.rotation.inverse();
            let arm = on_plane - self.ground.position;
            (normal, on_plane) = (turn * normal, on_plane + (turn * arm - arm));
            shift -= ground_shift;
        }
        let arm = rotation * self.constraint.contact;
        Geometry {
            normal,
            depth: normal.dot(on_plane - arm - shift),
            rotation,
            arms: [arm + shift - self.ground.position, arm],
        }
    }

    #[inline(always)]
    pub fn add_rows(
        &mut self,
        bodies: &[DirectBody],
        weights: Weights,
        system: &mut System,
        context: &Context,
    ) {
        let Geometry {
            normal,
            depth,
            rotation,
            arms,
        } = self.measure(context);
        let (h, rate) = (context.substep, context.substep_rate);
        let WheelConstraint {
            suspension,
            tyre,
            motion,
            ..
        } = &self.constraint;
        let up = rotation * self.constraint.up;
        let rise = normal.dot(up).max(LEAST_WHEEL_RISE);
        let touching = (depth / rise).min(suspension.travel);
        let arms = arms.map(|arm| arm + up * touching.max(0.0));
        let [ground, body] =
            [0, 1].map(|side| bodies[self.ends.body(side)].solved_velocity_at(arms[side]));
        let (velocity, hard) = (body - ground, weights.hard(0.0)[0]);

        let (ends, tolerance) = (self.ends, self.tolerance);
        let mut add = |direction: Vec3, kind, weight: f64, targets: [f32; 2], base_impulse: f32| {
            let mut row = RowDef {
                jacobian: ends.order(along(direction.into(), arms.map(DVec3::from))).0,
                is_angular: false,
                kind,
                weight,
                targets: [0.0; 4],
                base_impulse: base_impulse.into(),
                clearance: f64::INFINITY,
                tolerance,
            };
            [row.targets[VELOCITY], row.targets[POSITION]] = targets.map(f64::from);
            system.add_row(ends, row);
            let index = system.rows.len() - 1;
            system.rows[index].is_compliant = weight < hard * (CONTACT_WEIGHT / HARD_WEIGHT);
            index
        };
        let pushing = |target: f32| RowKind::Unilateral {
            closing: (-target).max(0.0).into(),
        };

        let (stiffness, unloaded) =
            suspension.over(h, [motion.compression, self.partner_compression]);
        let mut substep = Substep {
            touching,
            unloaded,
            rise,
            axle: tyre.axle_impulses(h),
            ..Substep::default()
        };
        if stiffness > 0.0 {
            let (weight, target) = (
                h * stiffness / (rise * rise),
                (touching - unloaded) * rise * rate,
            );
            substep.rows[0] = Some(add(
                normal,
                pushing(target),
                weight.into(),
                [target, 0.0],
                motion.load,
            ));
            substep.targets.z = target;
        }

        let gap = suspension.travel * rise - depth;
        if gap + 2.0 * h * normal.dot(velocity).min(0.0)
            <= NEAR_THE_STOP * suspension.travel + self.slop
        {
            let target = if gap > self.slop { -gap * rate } else { 0.0 };
            let push_out = (-0.5 * (gap + self.slop) * rate).clamp(0.0, MAX_PUSH_OUT_SPEED);
            let hint = if gap > self.slop { 0.0 } else { motion.load };
            let weight = hard * (CONTACT_WEIGHT / HARD_WEIGHT);
            substep.rows[1] = Some(add(
                normal,
                pushing(target),
                weight,
                [target, push_out],
                hint,
            ));
        }

        let forward = normal
            .cross(rotation * self.constraint.axle)
            .try_normalize();
        if let Some(forward) = forward.filter(|_| motion.load > 0.0 && tyre.has_grip()) {
            let directions = [forward, normal.cross(forward)];
            let in_plane = |vector: Vec3| Vec2::from(directions.map(|it| it.dot(vector)));
            let surface = in_plane(self.constraint.surface_velocity);
            let velocity = in_plane(velocity) - surface;
            substep.axle = tyre.eased_impulses(h, motion, velocity);
            let rigid = (hard * (BOUNDED_WEIGHT / HARD_WEIGHT)) as f32;
            for (k, row) in tyre
                .rows(h, motion, velocity, substep.axle, rigid)
                .iter()
                .enumerate()
            {
                let (kind, target) = (RowKind::Bounded(row.bound.into()), row.target + surface[k]);
                let index = add(
                    directions[k],
                    kind,
                    row.weight.into(),
                    [target, 0.0],
                    row.base,
                );
                substep.rows[2].get_or_insert(index);
                substep.targets[k] = row.target;
            }
        }
        self.substep = substep;
    }

    #[inline(always)]
    pub fn take_solution(&mut self, rows: &[Row], context: &Context) {
        let Substep {
            rows: [spring, stop, tread],
            touching,
            unloaded,
            rise,
            targets,
            axle,
        } = self.substep;
        let impulse = |index: usize| rows[index].total() as f32;
        let speed = |index: usize, target: f32| target - rows[index].residual[VELOCITY] as f32;
        let (mut friction, mut velocity) = (Vec2::ZERO, None);
        if let Some(index) = tread {
            friction = Vec2::new(impulse(index), impulse(index + 1));
            velocity = Some(Vec2::new(
                speed(index, targets.x),
                speed(index + 1, targets.y),
            ));
        }
        let parting = spring.map_or(0.0, |index| speed(index, targets.z));
        let touching = touching - context.substep * parting / rise;
        let load = spring.map_or(0.0, impulse).max(0.0) + stop.map_or(0.0, impulse).max(0.0);
        let WheelConstraint {
            suspension,
            tyre,
            motion,
            ..
        } = &mut self.constraint;
        let rim_speed = axle.spin(tyre, motion.rim_speed, friction.x);
        *motion = WheelMotion {
            compression: touching.max(unloaded).min(suspension.travel),
            rim_speed,
            load: load * context.substep_rate,
            force: friction * context.substep_rate,
            slip: velocity.map_or(Vec2::ZERO, |it| Vec2::new(rim_speed, 0.0) - it),
        };
    }

    /// The wheel as the step leaves it, in its body's own frame. `None` if the step diverged.
    pub fn result(&self, context: &Context) -> Option<WheelConstraint> {
        let (Geometry { normal, depth, .. }, motion) =
            (self.measure(context), self.constraint.motion);
        let result = WheelConstraint {
            normal: normal.try_normalize()?,
            depth,
            motion,
            ..context.state.wheel(self.id).constraint
        };
        (motion.is_valid() && depth.abs() < LARGEST).then_some(result)
    }
}

/// Tells each wheel where its partner is. Those of one body are next to each other.
pub fn find_partners(wheels: &mut [DirectWheel], context: &Context) {
    let mut first = 0;
    for own in wheels.chunk_by_mut(|a, b| a.body == b.body) {
        for index in 0..own.len() {
            let partner = context.state.wheel(own[index].id).partner;
            own[index].partner = own
                .iter()
                .position(|it| Some(it.id) == partner)
                .map(|it| first + it);
        }
        first += own.len();
    }
}

/// Passes each wheel's compression across its anti-roll bar, for the next substep.
#[inline(always)]
pub fn couple_partners(wheels: &mut [DirectWheel]) {
    for index in 0..wheels.len() {
        if let Some(partner) = wheels[index].partner {
            wheels[index].partner_compression = wheels[partner].constraint.motion.compression;
        }
    }
}
