//! The rows of a [wheel](crate::simulation::wheel): its spring, its bump stop, and two for its tyre.
//!
//! The wheel slides along the body's direction `up`, and touches a plane with the normal `n`. So as the body
//! nears the plane by one metre, the spring is compressed by `1 / (n · up)`, and by virtual work:
//!
//! ```text
//! load = spring force / (n · up)
//! ```

use arrayvec::ArrayVec;
use glam::Vec2;

use super::bodies::DirectBody;
use super::rows::{Ends, POSITION, Row, RowKind, VELOCITY};
use super::system::{RowDef, System, along};
use super::weights::Weights;
use crate::geometry::VAST;
use crate::math::{Pose, Vec3};
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{swing_of, unpack_rotation, unpack_spatial};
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
    /// From the ground's centre of mass to its pressed point, if it has one.
    pressed_arm: Option<Vec3>,
    /// The greatest speed at which a bump lifts the body while the tyre still gives.
    lift_speed: f32,
    tolerance: f64,
    slop: f32,
    geometry: Geometry,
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

/// What differs among a wheel's rows. They all act at one point.
struct WheelRow {
    direction: Vec3,
    kind: RowKind,
    weight: f32,
    /// For the velocity, and for the correction of the position.
    targets: [f32; 2],
    base_impulse: f32,
}

impl WheelRow {
    #[inline(always)]
    fn pushing(direction: Vec3, weight: f32, targets: [f32; 2], last_load: f32) -> Self {
        let closing = (-targets[0]).max(0.0).into();
        Self {
            direction,
            kind: RowKind::Unilateral { closing },
            weight,
            targets,
            base_impulse: last_load,
        }
    }
}

/// Where a wheel is now, in world axes.
#[derive(Clone, Copy, Default)]
struct Geometry {
    normal: Vec3,
    up: Vec3,
    /// The way that it rolls, unless it lies on its side.
    forward: Option<Vec3>,
    depth: f32,
    /// `normal · up`.
    rise: f32,
    /// The compression at which the tyre would just touch.
    touching: f32,
    /// To the contact point, from the ground's centre of mass and from the body's.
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
            ground: ground.frame.relative_to(body.frame.position),
            pressed_arm: (constraint.pressed_point)
                .map(|it| ground.frame.rotation * (ground.origin * it)),
            lift_speed: (2.0 * state.settings.gravity.length() * constraint.suspension.give).sqrt(),
            tolerance: SPEED_TOLERANCE * f64::from(lighter.min(constraint.tyre.rim_mass)),
            slop: CONTACT_SLOP * body.extent.inner_radius,
            geometry: Geometry::default(),
            substep: Substep::default(),
        }
    }

    #[inline(always)]
    fn measure(&self, context: &Context) -> Geometry {
        let moved = |index| {
            let displacement = unpack_spatial(context.displacements.get(index));
            (
                displacement,
                unpack_rotation(context.mass_frames.get(index)),
            )
        };
        let ((mut shift, _), rotation) = moved(self.body_index);
        let (mut normal, mut on_plane) = (self.constraint.normal, self.on_plane);
        let mut pressed_arm = self.pressed_arm;
        if let Some(((ground_shift, turned), ground_rotation)) = self.ground_index.map(moved) {
            let turn = ground_rotation * self.ground.rotation.inverse();
            let arm = pressed_arm.unwrap_or(on_plane - self.ground.position);
            on_plane += if arm.length_squared() > VAST * VAST {
                swing_of(arm, turned)
            } else {
                turn * arm - arm
            };
            shift -= ground_shift;
            match &mut pressed_arm {
                Some(arm) => *arm = turn * *arm,
                None => normal = turn * normal,
            }
        }
        let arm = rotation * self.constraint.contact;
        let (depth, up) = (
            normal.dot(on_plane - arm - shift),
            rotation * self.constraint.up,
        );
        let rise = normal.dot(up).max(LEAST_WHEEL_RISE);
        let touching = (depth / rise).min(self.constraint.suspension.travel);
        let arm = arm + up * touching.max(0.0);
        Geometry {
            normal,
            up,
            forward: normal
                .cross(rotation * self.constraint.axle)
                .try_normalize(),
            depth,
            rise,
            touching,
            arms: [
                pressed_arm.unwrap_or(arm + shift - self.ground.position),
                arm,
            ],
        }
    }

    /// Before [`Self::add_rows`]. Done for all wheels first, their long chains of arithmetic overlap.
    #[inline(always)]
    pub fn update_geometry(&mut self, context: &Context) {
        self.geometry = self.measure(context);
    }

    #[inline(always)]
    pub fn add_rows(
        &mut self,
        bodies: &[DirectBody],
        weights: Weights,
        system: &mut System,
        context: &Context,
    ) {
        let (geometry, h) = (self.geometry, context.substep);
        let Geometry {
            normal,
            rise,
            touching,
            arms,
            ..
        } = geometry;
        let WheelConstraint {
            suspension,
            tyre,
            motion,
            ..
        } = &self.constraint;
        let [ground, body] = [0, 1].map(|side| &bodies[self.ends.body(side)]);
        let velocity = body.solved_velocity_at(arms[1]) - ground.solved_velocity_at(arms[0]);
        let [rigid, sticking] = [CONTACT_WEIGHT, BOUNDED_WEIGHT]
            .map(|it| (weights.hard(0.0)[0] * (it / HARD_WEIGHT)) as f32);

        let (stiffness, unloaded) =
            suspension.over(h, [motion.compression, self.partner_compression]);
        let mut substep = Substep {
            touching,
            unloaded,
            rise,
            axle: tyre.axle_impulses(h),
            ..Substep::default()
        };
        let (first, mut rows) = (system.rows.len(), ArrayVec::<WheelRow, 4>::new());
        if stiffness > 0.0 {
            substep.rows[0] = Some(first);
            substep.targets.z = (touching - unloaded) * rise * context.substep_rate;
            let weight = h * stiffness / (rise * rise);
            rows.push(WheelRow::pushing(
                normal,
                weight,
                [substep.targets.z, 0.0],
                motion.load,
            ));
        }
        if let Some(row) = self.bump_stop(&geometry, velocity, rigid, context) {
            substep.rows[1] = Some(first + rows.len());
            rows.push(row);
        }
        if let Some(forward) = geometry
            .forward
            .filter(|_| motion.load > 0.0 && tyre.has_grip())
        {
            let directions = [forward, normal.cross(forward)];
            let in_plane =
                |vector: Vec3| Vec2::new(directions[0].dot(vector), directions[1].dot(vector));
            let mut surface = in_plane(self.constraint.surface_velocity);
            if self.ground_index.is_some() && self.pressed_arm.is_none() {
                // On a turntable, follow the circle rather than its tangent.
                surface +=
                    in_plane(ground.centripetal_acceleration_at(arms[0] - arms[1])) * (0.5 * h);
            }
            let velocity = in_plane(velocity) - surface;
            substep.axle = tyre.eased_impulses(h, motion, velocity);
            substep.rows[2] = Some(first + rows.len());
            let tread = tyre.rows(h, motion, velocity, substep.axle, sticking);
            for k in 0..2 {
                substep.targets[k] = tread[k].target;
                rows.push(WheelRow {
                    direction: directions[k],
                    kind: RowKind::Bounded(tread[k].bound.into()),
                    weight: tread[k].weight,
                    targets: [tread[k].target + surface[k], 0.0],
                    base_impulse: tread[k].base,
                });
            }
        }
        self.substep = substep;
        let (arms, sign) = self.ends.order([arms[0].as_dvec3(), arms[1].as_dvec3()]);
        for row in &rows {
            let mut targets = [0.0; 4];
            (targets[VELOCITY], targets[POSITION]) = (row.targets[0].into(), row.targets[1].into());
            let def = RowDef {
                jacobian: along(row.direction.as_dvec3() * sign, arms),
                is_angular: false,
                kind: row.kind,
                weight: row.weight.into(),
                targets,
                base_impulse: row.base_impulse.into(),
                clearance: f64::INFINITY,
                tolerance: self.tolerance,
            };
            system.add_row(self.ends, def).is_compliant = row.weight < rigid;
        }
    }

    /// It is rigid against a fall. But a rigid wheel would turn a fast car's whole speed upwards at a kerb, so against
    /// a bump the tyre gives. The overlap is then pushed out, which adds no speed.
    #[inline(always)]
    fn bump_stop(
        &self,
        geometry: &Geometry,
        velocity: Vec3,
        weight: f32,
        context: &Context,
    ) -> Option<WheelRow> {
        let (suspension, rate) = (&self.constraint.suspension, context.substep_rate);
        let (gap, parting) = (
            suspension.travel * geometry.rise - geometry.depth,
            geometry.normal.dot(velocity),
        );
        if gap + 2.0 * context.substep * parting.min(0.0)
            > NEAR_THE_STOP * suspension.travel + self.slop
        {
            return None;
        }
        let (closing, last_load) = if gap > self.slop {
            (gap * rate, 0.0)
        } else {
            (0.0, self.constraint.motion.load)
        };
        let bump = geometry.rise * geometry.up.dot(velocity) - parting;
        let given = (bump - self.lift_speed * geometry.rise)
            .min((suspension.give + gap.min(0.0)) * rate)
            .max(0.0);
        if given > 0.0 {
            // Only the real gap may be taken back if the active set fails, and a push-out would make the row pull.
            let row = WheelRow::pushing(geometry.normal, weight, [-closing, 0.0], 0.0);
            return Some(WheelRow {
                targets: [-closing - given, 0.0],
                ..row
            });
        }
        let push_out = (-0.5 * (gap + self.slop) * rate).clamp(0.0, MAX_PUSH_OUT_SPEED);
        Some(WheelRow::pushing(
            geometry.normal,
            weight,
            [-closing, push_out],
            last_load,
        ))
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

    /// Whether its last rows ask for a correction of the position.
    pub fn is_at_its_stop(&self) -> bool {
        self.substep.rows[1].is_some()
    }

    /// `None` if the step diverged.
    pub fn result(&self, context: &Context) -> Option<WheelResult> {
        let (Geometry { normal, depth, .. }, motion) =
            (self.measure(context), self.constraint.motion);
        let result = WheelResult {
            normal: normal.try_normalize()?,
            depth,
            motion,
        };
        (motion.is_valid() && depth.abs() < LARGEST).then_some(result)
    }
}

/// The fields of a [`WheelConstraint`] that a step changes.
#[derive(Clone, Copy)]
pub struct WheelResult {
    pub normal: Vec3,
    pub depth: f32,
    pub motion: WheelMotion,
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
