//! Reads eight contacts out of the state, into lanes.
//!
//! Each record is loaded whole and the eight are then transposed, which is far less work than
//! placing one number at a time.

use super::Context;
use super::colours::Link;
use super::restraint::Restraint;
use super::seats::{Attitude, Motion, Side};
use crate::math::lanes::{LANES, Lanes, Wide, prefetch};
use crate::math::wide::{WideRot, WideVec3};
use crate::math::{Pose, Vec3};
use crate::simulation::PairId;
use crate::simulation::state::{Contact, ContactPoint};

pub struct Given<L: Lanes> {
    pub seats: [Side; 2],
    pub attitudes: [Attitude<L>; 2],
    pub velocities: [Motion<L>; 2],
    pub restraints: [Restraint<L>; 2],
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

/// Asks for the memory that [`Given::read`] will need.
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

impl<L: Lanes> Given<L> {
    /// A lane that is not used has no points and no mass, and is otherwise like the first.
    #[inline(always)]
    pub fn read(links: &[Link; LANES], context: &Context) -> Self {
        let state = context.state;
        let (mut ids, mut seats, mut counts) = ([0; LANES], [[0; LANES]; 2], [0; LANES]);
        let mut contacts = [&state.contacts[PairId::from(links[0].id().unwrap_or(0))]; LANES];
        for (lane, link) in links.iter().enumerate() {
            ids[lane] = link.id().unwrap_or(ids[0]);
            contacts[lane] = &state.contacts[PairId::from(ids[lane])];
            [seats[0][lane], seats[1][lane]] = link.seats;
            counts[lane] = link.point_count();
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
        let (first, first_position) = Self::side(links, 0, &seats[0], context);
        let (second, second_position) = Self::side(links, 1, &seats[1], context);
        let mut given = Self {
            seats,
            attitudes: [first, second],
            velocities: [
                Motion::gather(&context.velocities, &seats[0]),
                Motion::gather(&context.velocities, &seats[1]),
            ],
            restraints: [Restraint::free(); 2],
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
            forces: fields!(|lane| context.contact_forces.get(ids[lane]).0.0),
        };
        for lane in 0..LANES {
            given.point_count.set(lane, counts[lane] as f32);
            let running = contacts[lane].grip.surface_velocity;
            given.surface_velocity.y.set(lane, running.y);
            given.surface_velocity.z.set(lane, running.z);
        }
        for index in 0..given.most_points {
            given.read_points(index, &contacts, &counts);
        }
        if context.has_locks {
            for (lane, link) in links
                .iter()
                .enumerate()
                .filter(|(_, link)| link.id().is_some())
            {
                given.restraints[0].set(lane, &state.bodies[link.bodies[0]]);
                given.restraints[1].set(lane, &state.bodies[link.bodies[1]]);
            }
        }
        given
    }

    /// A static body has no seat, so the pose comes from the state.
    #[inline(always)]
    fn side(
        links: &[Link; LANES],
        side: usize,
        seats: &Side,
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
            ..Attitude::gather(&context.attitudes, seats)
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
