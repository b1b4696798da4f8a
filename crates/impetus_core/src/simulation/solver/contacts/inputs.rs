//! Reads eight contacts out of the state, into lanes.
//!
//! Each record is loaded whole and the eight are then transposed, which is far less work than
//! placing one number at a time.

use crate::math::lanes::{LANES, Lanes, Row, Wide, prefetch};
use crate::math::wide::{WideRot, WideVec3};
use crate::math::{Pose, Vec3};
use crate::simulation::PairId;
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::solver::axis_locks::WideAxisLocks;
use crate::simulation::solver::colouring::Link;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{Attitude, Indices, Spatial};
use crate::simulation::state::{Contact, ContactPoint};

pub struct ContactInputs<L: Lanes> {
    pub indices: [Indices; 2],
    pub attitudes: [Attitude<L>; 2],
    pub velocities: [Spatial<L>; 2],
    pub axis_locks: [WideAxisLocks<L>; 2],
    /// From the first body's centre to the second's.
    pub between: WideVec3<L>,
    pub normal: WideVec3<L>,
    pub friction: Wide<L>,
    pub static_friction: Wide<L>,
    pub restitution: Wide<L>,
    pub rolling_arm: Wide<L>,
    pub surface_velocity: WideVec3<L>,
    pub point_count: Wide<L>,
    pub most_points: usize,
    pub anchors: [[WideVec3<L>; 2]; 4],
    pub extra_gaps: [Wide<L>; 4],
    pub forces: [Wide<L>; LANES],
}

/// Transposes what an expression gives for each lane. A closure would lose the lanes' instructions.
macro_rules! fields {
    (|$lane:ident| $record:expr) => {{
        let mut records = [Wide::<L>::zero(); LANES];
        for ($lane, record) in records.iter_mut().enumerate() {
            *record = Wide::load(&$record);
        }
        Wide::transpose(records)
    }};
}

/// Asks for the memory that [`ContactInputs::read`] will need.
#[inline(always)]
pub fn prefetch_contacts(links: &[Link], context: &Context) {
    for link in links {
        let Some(index) = link.id() else { break };
        let contact = &context.state.contacts[PairId::from(index)];
        contact.prefetch_head();
        if link.point_count() > 1 {
            prefetch(&contact.points[1], 3 * size_of::<ContactPoint>());
        }
        context.contact_forces.prefetch(index);
        for body in link.bodies {
            prefetch(&context.state.bodies[body].frame, size_of::<Pose>());
        }
    }
}

impl<L: Lanes> ContactInputs<L> {
    /// A lane that is not used has no points and no mass, and is otherwise like the first.
    #[inline(always)]
    pub fn read(links: &[Link; LANES], context: &Context) -> Self {
        let state = context.state;
        let (first, mut counts) = (links[0].id().unwrap_or(0), [0; LANES]);
        let mut contacts = [&state.contacts[PairId::from(first)]; LANES];
        let mut forces = [Row::default(); LANES];
        for (lane, link) in links.iter().enumerate() {
            let index = link.id().unwrap_or(first);
            contacts[lane] = &state.contacts[PairId::from(index)];
            (counts[lane], forces[lane]) =
                (link.point_count(), context.contact_forces.get(index).0);
        }
        Self::of(links, contacts, counts, &forces, context)
    }

    /// Of the links' bodies, with these contacts between them.
    #[inline(always)]
    pub fn of(
        links: &[Link; LANES],
        contacts: [&Contact; LANES],
        counts: [usize; LANES],
        forces: &[Row; LANES],
        context: &Context,
    ) -> Self {
        let (state, mut indices) = (context.state, [[0; LANES]; 2]);
        for (lane, link) in links.iter().enumerate() {
            [indices[0][lane], indices[1][lane]] = link.indices;
        }
        let [
            x,
            y,
            z,
            friction,
            static_friction,
            restitution,
            rolling_arm,
            running_x,
        ] = fields!(|lane| {
            let Contact { normal, grip, .. } = contacts[lane];
            [
                normal.x,
                normal.y,
                normal.z,
                grip.friction,
                grip.static_friction,
                grip.restitution,
                grip.rolling_arm,
                grip.surface_velocity.x,
            ]
        });
        let (first, first_position) = Self::side(links, 0, &indices[0], context);
        let (second, second_position) = Self::side(links, 1, &indices[1], context);
        let mut inputs = Self {
            indices,
            attitudes: [first, second],
            velocities: [
                Spatial::gather(&context.velocities, &indices[0]),
                Spatial::gather(&context.velocities, &indices[1]),
            ],
            axis_locks: [WideAxisLocks::free(); 2],
            between: second_position - first_position,
            normal: WideVec3::new(x, y, z),
            friction,
            static_friction,
            restitution,
            rolling_arm,
            surface_velocity: WideVec3::new(running_x, Wide::zero(), Wide::zero()),
            point_count: Wide::zero(),
            most_points: counts.into_iter().fold(0, usize::max),
            anchors: [[WideVec3::zero(); 2]; 4],
            extra_gaps: [Wide::zero(); 4],
            forces: fields!(|lane| forces[lane].0),
        };
        for lane in 0..LANES {
            inputs.point_count.set(lane, counts[lane] as f32);
            let running = contacts[lane].grip.surface_velocity;
            inputs.surface_velocity.y.set(lane, running.y);
            inputs.surface_velocity.z.set(lane, running.z);
        }
        for index in 0..inputs.most_points {
            inputs.read_points(index, &contacts, &counts);
        }
        if context.has_locks {
            for (lane, link) in links
                .iter()
                .enumerate()
                .filter(|(_, link)| link.id().is_some())
            {
                inputs.axis_locks[0].set(lane, &state.bodies[link.bodies[0]]);
                inputs.axis_locks[1].set(lane, &state.bodies[link.bodies[1]]);
            }
        }
        inputs
    }

    /// A static body has no solver body, so the pose comes from the state.
    #[inline(always)]
    fn side(
        links: &[Link; LANES],
        side: usize,
        indices: &Indices,
        context: &Context,
    ) -> (Attitude<L>, WideVec3<L>) {
        let [x, y, z, about_x, about_y, about_z, w, _] = fields!(|lane| {
            let body = &context.state.bodies[links[lane].bodies[side]];
            let Pose { position, rotation } = body.frame;
            let (Vec3 { x, y, z }, spare) = (rotation.xyz, body.travelled.shift.x);
            [
                position.x, position.y, position.z, x, y, z, rotation.w, spare,
            ]
        });
        let xyz = WideVec3::new(about_x, about_y, about_z);
        let attitude = Attitude {
            rotation: WideRot { xyz, w },
            ..Attitude::gather(&context.attitudes, indices)
        };
        (attitude, WideVec3::new(x, y, z))
    }

    #[inline(always)]
    fn read_points(&mut self, index: usize, contacts: &[&Contact; LANES], counts: &[usize; LANES]) {
        let [a_x, a_y, a_z, b_x, b_y, b_z, extra_gap, _] = fields!(|lane| {
            // A missing point weighs nothing, so any other can stand in for it.
            let point = &contacts[lane].points[if index < counts[lane] { index } else { 0 }];
            let ([a, b], spare) = (point.anchors, f32::from_bits(point.feature));
            [a.x, a.y, a.z, b.x, b.y, b.z, point.extra_gap, spare]
        });
        self.anchors[index] = [WideVec3::new(a_x, a_y, a_z), WideVec3::new(b_x, b_y, b_z)];
        self.extra_gaps[index] = extra_gap;
    }

    /// The approach speed under which each contact does not bounce.
    #[inline(always)]
    pub fn least_bounces(links: &[Link; LANES], context: &Context) -> Wide<L> {
        let (state, mut speeds) = (context.state, Wide::zero());
        for (lane, link) in links.iter().enumerate() {
            let Some(index) = link.id() else { break };
            let id = PairId::from(index);
            let (pair, contact) = (&state.pairs[id], &state.contacts[id]);
            let normal = state.bodies[link.bodies[1]].frame.rotation * contact.normal;
            let load = context.contact_forces.get(index).normal().iter().sum();
            speeds.set(
                lane,
                least_bounce_speed(state, link.bodies, normal, pair.margin, load),
            );
        }
        speeds
    }

    /// The first body's acceleration by gravity and forces, less the second's.
    #[inline(always)]
    pub fn pull(links: &[Link; LANES], context: &Context) -> WideVec3<L> {
        let (state, mut pull) = (context.state, WideVec3::zero());
        for (lane, link) in links.iter().enumerate() {
            let [a, b] = link
                .bodies
                .map(|id| state.bodies[id].acceleration(state.settings.gravity));
            pull.set(lane, a - b);
        }
        pull
    }
}
