//! Eight contacts whose bodies turn too far in a step for one normal and one set of levers.
//!
//! A gear's tooth goes through its whole mesh within a step, and a drum's wall curves away from its
//! tangent. So each substep finds these contacts anew once the bodies have moved, and relaxes on those.

use super::batch::ContactBatch;
use super::inputs::ContactInputs;
use super::prepare::softness_of;
use crate::math::lanes::{LANES, Lanes, Row, Wide};
use crate::math::{Pose, Vec3};
use crate::simulation::PairId;
use crate::simulation::solver::colouring::Link;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::tracking::Tracked;
use crate::simulation::state::{ContactForces, ContactImpulses, carry_over};
use crate::simulation::tuning::TURNING_DAMPING_RATIO;

#[derive(Clone, Default)]
pub struct TurningBatch<L: Lanes> {
    pub batch: ContactBatch<L>,
    lanes: [Lane; LANES],
}

#[derive(Clone, Default)]
struct Lane {
    tracked: Tracked,
    frames: [Pose; 2],
    /// The step's impulses so far: at each point, in all, and about the normal.
    totals: [f32; 4],
    impulse: Vec3,
    twist: f32,
}

fn points_of(Row([a, b, c, d, ..]): Row) -> [f32; 4] {
    [a, b, c, d]
}

impl<L: Lanes> TurningBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, links: &[Link; LANES], context: &Context) {
        let mut forces = [Row::default(); LANES];
        for (lane, id) in ids(links) {
            self.lanes[lane] = Lane {
                tracked: Tracked::new(id, context.state),
                ..Lane::default()
            };
            forces[lane] = context.contact_forces.get(id.into()).0;
        }
        self.find_points(links, forces, context.warmth(), context);
    }

    /// After the bodies have moved.
    #[inline(always)]
    pub fn relax(&mut self, links: &[Link; LANES], context: &Context) {
        let (forces, mut approaches) = (self.batch.forces(context), self.batch.approach);
        let (least_bounce, old) = (self.batch.least_bounce, self.lanes.clone());
        self.find_points(links, forces, context.substep, context);
        // A bounce goes by the speeds at the step's start.
        for (lane, _) in ids(links).filter(|_| self.batch.bounces) {
            let before = approaches.map(|approach| approach.to_row().0[lane]);
            let known = old[lane].tracked.points();
            for (approach, point) in approaches.iter_mut().zip(self.lanes[lane].tracked.points()) {
                let place = known.iter().position(|it| it.feature == point.feature);
                approach.set(lane, place.map_or(0.0, |place| before[place]));
            }
        }
        (self.batch.approach, self.batch.least_bounce) = (approaches, least_bounce);
        self.batch.relax_at_gaps(context);
        self.add_to_totals(links);
    }

    #[inline(always)]
    pub fn bounce(&mut self, links: &[Link; LANES], context: &Context) {
        self.batch.bounce(context);
        self.add_to_totals(links);
    }

    #[inline(always)]
    fn find_points(
        &mut self,
        links: &[Link; LANES],
        mut forces: [Row; LANES],
        warmth: f32,
        context: &Context,
    ) {
        for (index, id) in ids(links) {
            let (lane, mut loads) = (&mut self.lanes[index], points_of(forces[index]));
            let carried = [&mut loads, &mut lane.totals];
            lane.frames = lane
                .tracked
                .renew(id, links[index].indices, carried, context);
            forces[index].0[..4].copy_from_slice(&loads);
        }
        let used = |lane: usize| &self.lanes[if links[lane].id().is_some() { lane } else { 0 }];
        let contacts = std::array::from_fn(|lane| &used(lane).tracked.contact);
        let counts =
            std::array::from_fn(|lane| links[lane].id().map_or(0, |_| used(lane).tracked.count));
        let mut inputs = ContactInputs::of(links, contacts, counts, &forces, context);
        for lane in 0..LANES {
            let [a, b] = used(lane).frames;
            inputs.attitudes[0].rotation.set(lane, a.rotation);
            inputs.attitudes[1].rotation.set(lane, b.rotation);
            inputs.between.set(lane, b.position - a.position);
        }
        let batch = &mut self.batch;
        batch.prepare_from(&inputs, links, [context.substep, warmth], context);
        batch.softness = softness_of(&inputs, TURNING_DAMPING_RATIO, context.substep);
        batch.swings = false;
    }

    #[inline(always)]
    fn add_to_totals(&mut self, links: &[Link; LANES]) {
        let impulses = self.batch.impulses();
        for (index, _) in ids(links) {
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

    /// The state knows only the step's first points and normal. What was not along that counts as friction.
    #[inline(always)]
    pub fn store(&self, links: &[Link; LANES], context: &Context) {
        let (state, mut forces) = (context.state, self.batch.forces(context));
        for (index, id) in ids(links) {
            let (lane, first) = (&self.lanes[index], &state.contacts[id]);
            let back = |loads| {
                let features = first.points[..links[index].point_count()].iter();
                carry_over(loads, lane.tracked.points(), features.map(|it| it.feature))
            };
            let loads = back(points_of(forces[index]));
            forces[index].0[..4].copy_from_slice(&loads);
            let totals @ [a, b, c, d] = back(lane.totals);
            let normal = state.bodies[links[index].bodies[1]].frame.rotation * first.normal;
            let Vec3 { x, y, z } = lane.impulse - normal * totals.iter().sum::<f32>();
            let impulses = ContactImpulses(Row([a, b, c, d, x, y, z, lane.twist]));
            (context.contact_forces).set(id.into(), ContactForces(forces[index]));
            context.contact_impulses.set(id.into(), impulses);
        }
    }
}

/// The lanes that are used, with their pairs.
#[inline(always)]
fn ids(links: &[Link; LANES]) -> impl Iterator<Item = (usize, PairId)> {
    let ids = links.iter().map_while(|link| link.id().map(PairId::from));
    ids.enumerate()
}
