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

/// A batch's contacts, each as a few rows. A lane that is not used has no points and no mass.
#[derive(Default)]
pub struct ContactRecords {
    pub indices: [Indices; 2],
    /// The most points that any lane has.
    pub max_points: usize,
    has_pivots: bool,
    /// The normal and the material.
    surfaces: Rows,
    /// The offset between the bodies, the count of points, and the surface's velocity.
    offsets: Rows,
    /// Those of both bodies. The solver's tables do not have a static one's.
    rotations: Rows,
    points: [Rows; 4],
    forces: Rows,
    pivots: [Vec3; MAX_LANES],
}

pub struct ContactInputs<'a, L: Lanes> {
    pub records: &'a ContactRecords,
    pub mass_frames: [MassFrame<L>; 2],
    pub velocities: [Spatial<L>; 2],
    pub axis_locks: [WideAxisLocks<L>; 2],
    /// Whether any body is slender.
    pub has_slender: bool,
    /// From the first body's centre of mass to the second's, or to the contact's pivot if it has one.
    pub between: WideVec3<L>,
    /// In the second body's frame. It points from the first body to the second.
    pub normal: WideVec3<L>,
    pub friction: Wide<L>,
    pub static_friction: Wide<L>,
    pub restitution: Wide<L>,
    pub rolling_arm: Wide<L>,
    pub surface_velocity: WideVec3<L>,
    pub point_count: Wide<L>,
}

/// Prefetches what [`ContactRecords::read`] will need.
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

impl ContactRecords {
    /// Reads the state's manifolds.
    #[inline(always)]
    pub fn read(&mut self, constraints: &[Constraint], context: &Context) {
        let state = context.state;
        for (lane, constraint) in constraints.iter().enumerate() {
            let Some(index) = constraint.id() else { break };
            let contact = &state.contacts[PairId::from(index)];
            let [a, b] = constraint.bodies;
            let (a, b) = (&state.bodies[a], &state.bodies[b]);
            let between = match contact.pivot {
                None => a.frame.offset_to(b.frame.position),
                Some(_) => a.frame.offset_to(contact.second_frame(b).position),
            };
            self.set(
                (lane, constraint),
                (contact, constraint.point_count()),
                (between, [&a.frame.rotation, &b.frame.rotation]),
                context.contact_forces.get(index).0,
            );
        }
    }

    /// Takes a manifold with so many points, where its bodies are, and its forces.
    #[inline(always)]
    pub fn set(
        &mut self,
        (lane, constraint): (usize, &Constraint),
        (contact, count): (&Contact, usize),
        (between, [a, b]): (Vec3, [&Rot; 2]),
        forces: Row,
    ) {
        self.indices[0].set(lane, constraint.indices[0]);
        self.indices[1].set(lane, constraint.indices[1]);
        self.max_points = self.max_points.max(count);
        let (Vec3 { x, y, z }, material) = (contact.normal, &contact.mixed_material);
        let surface = material.surface_velocity;
        self.surfaces[lane] = Row([
            x,
            y,
            z,
            material.friction,
            material.static_friction,
            material.restitution,
            material.rolling_arm,
            surface.x,
        ]);
        let Vec3 { x, y, z } = between;
        self.offsets[lane] = Row([
            x,
            y,
            z,
            f32::from(count as u8),
            surface.y,
            surface.z,
            0.0,
            0.0,
        ]);
        self.rotations[lane] = Row([
            a.xyz.x, a.xyz.y, a.xyz.z, a.w, b.xyz.x, b.xyz.y, b.xyz.z, b.w,
        ]);
        for (rows, point) in self.points.iter_mut().zip(&contact.points).take(count) {
            let ([a, b], spare) = (point.anchors, f32::from_bits(point.feature));
            rows[lane] = Row([a.x, a.y, a.z, b.x, b.y, b.z, point.extra_gap, spare]);
        }
        self.forces[lane] = forces;
        if let Some(pivot) = contact.pivot {
            (self.pivots[lane], self.has_pivots) = (pivot, true);
        }
    }
}

impl<'a, L: Lanes> ContactInputs<'a, L> {
    #[inline(always)]
    pub fn new(records: &'a ContactRecords, constraints: &[Constraint], context: &Context) -> Self {
        let (state, indices) = (context.state, &records.indices);
        let [
            x,
            y,
            z,
            friction,
            static_friction,
            restitution,
            rolling_arm,
            surface_x,
        ] = Wide::from_rows(&records.surfaces);
        let [
            across_x,
            across_y,
            across_z,
            point_count,
            surface_y,
            surface_z,
            ..,
        ] = Wide::from_rows(&records.offsets);
        let [first, second] = Self::sides(records, context);
        let mut inputs = Self {
            records,
            has_slender: context.has_slender && (first.is_slender() | second.is_slender()).any(),
            mass_frames: [first, second],
            velocities: [
                Spatial::gather(&context.velocities, &indices[0]),
                Spatial::gather(&context.velocities, &indices[1]),
            ],
            axis_locks: [WideAxisLocks::free(); 2],
            between: WideVec3::new(across_x, across_y, across_z),
            normal: WideVec3::new(x, y, z),
            friction,
            static_friction,
            restitution,
            rolling_arm,
            surface_velocity: WideVec3::new(surface_x, surface_y, surface_z),
            point_count,
        };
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

    /// Both sides' mass frames.
    #[inline(always)]
    fn sides(records: &ContactRecords, context: &Context) -> [MassFrame<L>; 2] {
        let [a_x, a_y, a_z, a_w, b_x, b_y, b_z, b_w] = Wide::from_rows(&records.rotations);
        let first = MassFrame {
            rotation: WideRot {
                xyz: WideVec3::new(a_x, a_y, a_z),
                w: a_w,
            },
            ..MassFrame::gather(&context.mass_frames, &records.indices[0])
        };
        let second = MassFrame {
            rotation: WideRot {
                xyz: WideVec3::new(b_x, b_y, b_z),
                w: b_w,
            },
            ..MassFrame::gather(&context.mass_frames, &records.indices[1])
        };
        [first, second]
    }

    /// One point in each body's frame, and what its gap has beyond their distance along the normal.
    #[inline(always)]
    pub fn point(&self, index: usize) -> ([WideVec3<L>; 2], Wide<L>) {
        let [a_x, a_y, a_z, b_x, b_y, b_z, extra_gap, _] =
            Wide::from_rows(&self.records.points[index]);
        (
            [WideVec3::new(a_x, a_y, a_z), WideVec3::new(b_x, b_y, b_z)],
            extra_gap,
        )
    }

    /// For warm starting: four normal forces, the friction force, and the twist torque.
    #[inline(always)]
    pub fn forces(&self) -> [Wide<L>; FIELDS] {
        Wide::from_rows(&self.records.forces)
    }

    /// The [pivots](Contact::pivot), if any lane has one.
    #[inline(always)]
    pub fn pivots(&self) -> Option<WideVec3<L>> {
        self.records.has_pivots.then_some(())?;
        let mut pivots = WideVec3::zero();
        for (lane, &pivot) in self.records.pivots[..L::COUNT].iter().enumerate() {
            pivots.set(lane, pivot);
        }
        Some(pivots)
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
