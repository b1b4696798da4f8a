//! Reads a batch of contacts out of the state, from an array of structures into a structure of arrays.
//!
//! Each record is loaded whole and they are then transposed. That is far less work than placing one
//! number at a time.

use crate::math::lanes::{FIELDS, Lanes, MAX_LANES, Row, Rows, Wide, prefetch};
use crate::math::wide::{WideRot, WideVec3};
use crate::math::{Rot, Vec3, WorldPose};
use crate::simulation::PairId;
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::solver::axis_locks::WideAxisLocks;
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{Indices, MassFrame, Spatial};
use crate::simulation::state::{Contact, ContactPoint};

pub struct ContactInputs<L: Lanes> {
    pub indices: [Indices; 2],
    pub mass_frames: [MassFrame<L>; 2],
    pub velocities: [Spatial<L>; 2],
    pub axis_locks: [WideAxisLocks<L>; 2],
    /// Whether any body is slender.
    pub has_slender: bool,
    /// From the first body's centre of mass to the second's, or to the contact's pivot if it has one.
    pub between: WideVec3<L>,
    /// The [pivots](Contact::pivot), if any lane has one.
    pub pivots: Option<WideVec3<L>>,
    /// In the second body's frame. It points from the first body to the second.
    pub normal: WideVec3<L>,
    pub friction: Wide<L>,
    pub static_friction: Wide<L>,
    pub restitution: Wide<L>,
    pub rolling_arm: Wide<L>,
    pub surface_velocity: WideVec3<L>,
    pub point_count: Wide<L>,
    pub max_points: usize,
    /// Each point, in each body's frame.
    pub anchors: [[WideVec3<L>; 2]; 4],
    /// What each point's gap has beyond the distance of its anchors along the normal.
    pub extra_gaps: [Wide<L>; 4],
    /// For warm starting: four normal forces, the friction force, and the twist torque.
    pub forces: [Wide<L>; FIELDS],
}

/// Loads eight floats for each lane, and transposes them. A closure would not inherit the instruction set.
macro_rules! fields {
    (|$lane:ident| $record:expr) => {{
        let mut records = Rows::default();
        for ($lane, record) in records[..L::COUNT].iter_mut().enumerate() {
            *record = Row($record);
        }
        Wide::<L>::from_rows(&records)
    }};
}

/// Prefetches what [`ContactInputs::read`] will need.
#[inline(always)]
pub fn prefetch_contacts(constraints: &[Constraint], context: &Context) {
    for constraint in constraints {
        let Some(index) = constraint.id() else { break };
        let contact = &context.state.contacts[PairId::from(index)];
        contact.prefetch_head();
        if constraint.point_count() > 1 {
            prefetch(&contact.points[1], 3 * size_of::<ContactPoint>());
        }
        context.contact_forces.prefetch(index);
        for body in constraint.bodies {
            prefetch(&context.state.bodies[body].frame, size_of::<WorldPose>());
        }
    }
}

impl<L: Lanes> ContactInputs<L> {
    /// A lane that is not used has no points and no mass, and otherwise copies the first lane.
    #[inline(always)]
    pub fn read(constraints: &[Constraint], context: &Context) -> Self {
        let state = context.state;
        let (first, mut counts) = (constraints[0].id().unwrap_or(0), [0; MAX_LANES]);
        let mut contacts = [&state.contacts[PairId::from(first)]; MAX_LANES];
        let mut forces = Rows::default();
        for (lane, constraint) in constraints.iter().enumerate() {
            let index = constraint.id().unwrap_or(first);
            contacts[lane] = &state.contacts[PairId::from(index)];
            (counts[lane], forces[lane]) = (
                constraint.point_count(),
                context.contact_forces.get(index).0,
            );
        }
        Self::of(constraints, contacts, counts, &forces, context)
    }

    /// Like [`Self::read`], with the given manifolds in place of the state's.
    #[inline(always)]
    pub fn of(
        constraints: &[Constraint],
        contacts: [&Contact; MAX_LANES],
        counts: [usize; MAX_LANES],
        forces: &Rows,
        context: &Context,
    ) -> Self {
        let (state, mut indices) = (context.state, [Indices::default(); 2]);
        for (lane, constraint) in constraints.iter().enumerate() {
            indices[0].set(lane, constraint.indices[0]);
            indices[1].set(lane, constraint.indices[1]);
        }
        let [
            x,
            y,
            z,
            friction,
            static_friction,
            restitution,
            rolling_arm,
            surface_x,
        ] = fields!(|lane| {
            let Contact {
                normal,
                mixed_material,
                ..
            } = contacts[lane];
            [
                normal.x,
                normal.y,
                normal.z,
                mixed_material.friction,
                mixed_material.static_friction,
                mixed_material.restitution,
                mixed_material.rolling_arm,
                mixed_material.surface_velocity.x,
            ]
        });
        let [
            across_x,
            across_y,
            across_z,
            _,
            point_count,
            surface_y,
            surface_z,
            _,
        ] = fields!(|lane| {
            let [a, b] = constraints[lane].bodies;
            let across = (state.bodies[a].frame).offset_to(state.bodies[b].frame.position);
            let (count, surface) = (
                counts[lane] as u8,
                contacts[lane].mixed_material.surface_velocity,
            );
            [
                across.x,
                across.y,
                across.z,
                0.0,
                count.into(),
                surface.y,
                surface.z,
                0.0,
            ]
        });
        let [first, second] = Self::sides(constraints, &indices, context);
        let mut inputs = Self {
            has_slender: context.has_slender && (first.is_slender() | second.is_slender()).any(),
            indices,
            mass_frames: [first, second],
            velocities: [
                Spatial::gather(&context.velocities, &indices[0]),
                Spatial::gather(&context.velocities, &indices[1]),
            ],
            axis_locks: [WideAxisLocks::free(); 2],
            between: WideVec3::new(across_x, across_y, across_z),
            pivots: None,
            normal: WideVec3::new(x, y, z),
            friction,
            static_friction,
            restitution,
            rolling_arm,
            surface_velocity: WideVec3::new(surface_x, surface_y, surface_z),
            point_count,
            max_points: counts.into_iter().fold(0, usize::max),
            anchors: [[WideVec3::zero(); 2]; 4],
            extra_gaps: [Wide::zero(); 4],
            forces: Wide::from_rows(forces),
        };
        if contacts[..L::COUNT].iter().any(|it| it.pivot.is_some()) {
            let mut pivots = WideVec3::zero();
            for (lane, contact) in contacts[..L::COUNT].iter().enumerate() {
                let [a, b] = constraints[lane].bodies.map(|id| &state.bodies[id]);
                pivots.set(lane, contact.pivot.unwrap_or_default());
                inputs
                    .between
                    .set(lane, a.frame.offset_to(contact.second_frame(b).position));
            }
            inputs.pivots = Some(pivots);
        }
        for index in 0..inputs.max_points {
            inputs.read_points(index, &contacts, &counts);
        }
        if context.has_locks {
            for (lane, constraint) in constraints
                .iter()
                .enumerate()
                .filter(|(_, constraint)| constraint.id().is_some())
            {
                for side in 0..2 {
                    let body = &state.bodies[constraint.bodies[side]];
                    if body.dominates(&state.bodies[constraint.bodies[1 - side]]) {
                        inputs.mass_frames[side].inverse_mass.set(lane, 0.0);
                        inputs.mass_frames[side]
                            .inverse_inertia
                            .set(lane, Vec3::ZERO);
                    } else {
                        inputs.axis_locks[side].set(lane, body);
                    }
                }
            }
        }
        inputs
    }

    /// Both sides' mass frames. Poses come from the state, because static bodies share the dummy.
    #[inline(always)]
    fn sides(
        constraints: &[Constraint],
        indices: &[Indices; 2],
        context: &Context,
    ) -> [MassFrame<L>; 2] {
        let [a_x, a_y, a_z, a_w, b_x, b_y, b_z, b_w] = fields!(|lane| {
            let [a, b] = constraints[lane].bodies;
            let (a, b) = (
                &context.state.bodies[a].frame,
                &context.state.bodies[b].frame,
            );
            let (Rot { xyz: a, w: a_w }, Rot { xyz: b, w: b_w }) = (a.rotation, b.rotation);
            [a.x, a.y, a.z, a_w, b.x, b.y, b.z, b_w]
        });
        let first = MassFrame {
            rotation: WideRot {
                xyz: WideVec3::new(a_x, a_y, a_z),
                w: a_w,
            },
            ..MassFrame::gather(&context.mass_frames, &indices[0])
        };
        let second = MassFrame {
            rotation: WideRot {
                xyz: WideVec3::new(b_x, b_y, b_z),
                w: b_w,
            },
            ..MassFrame::gather(&context.mass_frames, &indices[1])
        };
        [first, second]
    }

    #[inline(always)]
    fn read_points(
        &mut self,
        index: usize,
        contacts: &[&Contact; MAX_LANES],
        counts: &[usize; MAX_LANES],
    ) {
        let [a_x, a_y, a_z, b_x, b_y, b_z, extra_gap, _] = fields!(|lane| {
            // A missing point gets zero mass, so any other can stand in for it.
            let point = &contacts[lane].points[if index < counts[lane] { index } else { 0 }];
            let ([a, b], spare) = (point.anchors, f32::from_bits(point.feature));
            [a.x, a.y, a.z, b.x, b.y, b.z, point.extra_gap, spare]
        });
        self.anchors[index] = [WideVec3::new(a_x, a_y, a_z), WideVec3::new(b_x, b_y, b_z)];
        self.extra_gaps[index] = extra_gap;
    }

    /// Each contact's restitution threshold: the approach speed under which it does not bounce.
    #[inline(always)]
    pub fn restitution_thresholds(constraints: &[Constraint], context: &Context) -> Wide<L> {
        let (state, mut speeds) = (context.state, Wide::zero());
        for (lane, constraint) in constraints.iter().enumerate() {
            let Some(index) = constraint.id() else { break };
            let id = PairId::from(index);
            let (pair, contact) = (&state.pairs[id], &state.contacts[id]);
            let normal = state.bodies[constraint.bodies[1]].frame.rotation * contact.normal;
            let load = context.contact_forces.get(index).normal().iter().sum();
            speeds.set(
                lane,
                least_bounce_speed(state, constraint.bodies, normal, pair.margin, load),
            );
        }
        speeds
    }

    /// The first body's acceleration by gravity and forces, minus the second's.
    #[inline(always)]
    pub fn closing_acceleration(constraints: &[Constraint], context: &Context) -> WideVec3<L> {
        let (state, mut closing_acceleration) = (context.state, WideVec3::zero());
        for (lane, constraint) in constraints.iter().enumerate() {
            let [a, b] = constraint
                .bodies
                .map(|id| state.bodies[id].acceleration(state.settings.gravity));
            closing_acceleration.set(lane, a - b);
        }
        closing_acceleration
    }
}
