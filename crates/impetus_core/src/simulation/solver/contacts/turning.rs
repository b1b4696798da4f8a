//! Turning contacts: those whose bodies rotate too far in a step to keep one normal and one Jacobian.
//!
//! A gear's tooth goes through its whole engagement within a step, and a drum's wall curves away from its
//! tangent plane. So after the bodies have moved, each substep runs the narrow phase again for these
//! contacts, prepares them again, and relaxes on the new points.

use super::batch::ContactBatch;
use super::inputs::{ContactInputs, ContactRecords};
use super::prepare::softness_of;
use crate::math::lanes::{Lanes, MAX_LANES, Row, Rows, Wide};
use crate::math::{Pose, Vec3};
use crate::simulation::PairId;
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::tracking::TrackedManifold;
use crate::simulation::state::{ContactForces, ContactImpulses, match_warm_start};
use crate::simulation::tuning::TURNING_DAMPING_RATIO;

#[derive(Clone, Default)]
pub struct TurningBatch<L: Lanes> {
    pub batch: ContactBatch<L>,
    lanes: [Lane; MAX_LANES],
}

/// What one contact keeps while its points come and go.
#[derive(Clone, Default)]
struct Lane {
    tracked: TrackedManifold,
    frames: [Pose; 2],
    /// The step's normal impulse so far, at each point.
    totals: [f32; 4],
    /// The step's whole impulse so far, friction included, and its twist impulse.
    impulse: Vec3,
    twist: f32,
}

fn points_of(Row([a, b, c, d, ..]): Row) -> [f32; 4] {
    [a, b, c, d]
}

impl<L: Lanes> TurningBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, constraints: &[Constraint], context: &Context) {
        let mut forces = Rows::default();
        for (lane, id) in ids(constraints) {
            self.lanes[lane] = Lane {
                tracked: TrackedManifold::new(id, context.state),
                ..Lane::default()
            };
            forces[lane] = context.contact_forces.get(id.into()).0;
        }
        self.find_points(constraints, forces, context.warm_start_scale(), context);
    }

    /// After the bodies have moved: finds the points again. It writes no body, and so needs no colours.
    #[inline(always)]
    pub fn renew(&mut self, constraints: &[Constraint], context: &Context) {
        let (forces, mut approach_speeds) = (self.batch.forces(context), self.batch.approach_speed);
        let restitution_threshold = self.batch.restitution_threshold;
        let old = self.batch.has_restitution.then(|| self.lanes.clone());
        self.find_points(constraints, forces, context.substep, context);
        // Restitution needs the approach speeds of the step's start, so match those to the new points.
        for (lane, _) in ids(constraints) {
            let Some(old) = &old else { break };
            let before = approach_speeds.map(|approach_speed| approach_speed.lane(lane));
            let known = old[lane].tracked.points();
            for (approach_speed, point) in approach_speeds
                .iter_mut()
                .zip(self.lanes[lane].tracked.points())
            {
                let place = known.iter().position(|it| it.feature == point.feature);
                approach_speed.set(lane, place.map_or(0.0, |place| before[place]));
            }
        }
        (self.batch.approach_speed, self.batch.restitution_threshold) =
            (approach_speeds, restitution_threshold);
    }

    #[inline(always)]
    pub fn relax(&mut self, constraints: &[Constraint], context: &Context) {
        self.batch.relax_at_gaps(context);
        self.add_to_totals(constraints);
    }

    #[inline(always)]
    pub fn apply_restitution(&mut self, constraints: &[Constraint], context: &Context) {
        self.batch.apply_restitution(context);
        self.add_to_totals(constraints);
    }

    /// Runs the narrow phase for each lane, and prepares the batch from the result.
    #[inline(always)]
    fn find_points(
        &mut self,
        constraints: &[Constraint],
        mut forces: Rows,
        warm_start_scale: f32,
        context: &Context,
    ) {
        let mut records = ContactRecords::default();
        for (index, id) in ids(constraints) {
            let (lane, mut loads) = (&mut self.lanes[index], points_of(forces[index]));
            let carried = [&mut loads, &mut lane.totals];
            lane.frames = lane
                .tracked
                .renew(id, constraints[index].indices, carried, context);
            forces[index].0[..4].copy_from_slice(&loads);
            let [a, b] = lane.frames;
            records.set(
                (index, &constraints[index]),
                (&lane.tracked.contact, lane.tracked.count),
                (b.position - a.position, [&a.rotation, &b.rotation]),
                forces[index],
            );
        }
        let inputs = ContactInputs::new(&records, constraints, context);
        let batch = &mut self.batch;
        batch.prepare_from(
            &inputs,
            constraints,
            [context.substep, warm_start_scale],
            context,
        );
        batch.softness = softness_of(&inputs, TURNING_DAMPING_RATIO, context.substep);
        batch.has_swing = false;
    }

    #[inline(always)]
    fn add_to_totals(&mut self, constraints: &[Constraint]) {
        let impulses = self.batch.impulses();
        for (index, _) in ids(constraints) {
            let (lane, Row([.., x, y, z, twist])) = (&mut self.lanes[index], impulses[index]);
            let points = points_of(impulses[index]);
            let normal = lane.frames[1].rotation * lane.tracked.contact.normal;
            lane.totals = std::array::from_fn(|point| lane.totals[point] + points[point]);
            lane.impulse += normal * points.iter().sum::<f32>() + Vec3::new(x, y, z);
            lane.twist += twist;
        }
        self.batch.total_friction = Default::default();
        for point in &mut self.batch.points {
            point.total = Wide::zero();
        }
    }

    /// The state holds the points and the normal of the step's start. Impulses are matched back to those
    /// points, and whatever was not along that normal is reported as friction.
    #[inline(always)]
    pub fn store(&self, constraints: &[Constraint], context: &Context) {
        let (state, mut forces) = (context.state, self.batch.forces(context));
        for (index, id) in ids(constraints) {
            let (lane, first) = (&self.lanes[index], &state.contacts[id]);
            let back = |loads| {
                let features = first.points[..constraints[index].point_count()].iter();
                match_warm_start(loads, lane.tracked.points(), features.map(|it| it.feature))
            };
            let loads = back(points_of(forces[index]));
            forces[index].0[..4].copy_from_slice(&loads);
            let totals @ [a, b, c, d] = back(lane.totals);
            let normal = state.bodies[constraints[index].bodies[1]].frame.rotation * first.normal;
            let Vec3 { x, y, z } = lane.impulse - normal * totals.iter().sum::<f32>();
            let impulses = ContactImpulses(Row([a, b, c, d, x, y, z, lane.twist]));
            (context.contact_forces).set(id.into(), ContactForces(forces[index]));
            context.contact_impulses.set(id.into(), impulses);
        }
    }
}

/// The lanes that are used, with their pairs.
#[inline(always)]
fn ids(constraints: &[Constraint]) -> impl Iterator<Item = (usize, PairId)> {
    let ids = constraints
        .iter()
        .map_while(|constraint| constraint.id().map(PairId::from));
    ids.enumerate()
}
