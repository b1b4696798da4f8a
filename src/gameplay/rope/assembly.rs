//! Spawns a rope's bodies and joints.

use std::iter::{once, repeat_n};

use bevy::math::DVec3;
use bevy::prelude::*;

use super::definition::FIRST_LEAD;
use super::layout::lay_out;
use super::place::{Knot, body_pose};
use super::spawned::{RopePart, Segment};
use super::{Rope, RopeEnd, SpawnedRope};
use crate::gameplay::own_world::gravity_of;
use crate::validation::{self, Checked};
use crate::{
    AngularDamping, AngularVelocity, Collider, DistanceJoint, GlobalPose, LinearVelocity, Mass,
    PhysicsError, PhysicsProblem, Pose, PreciseTranslation, RigidBody, Rot, SphericalJoint,
    WorldId,
};

/// The segments' angular damping, which models friction between the fibres. A kink must die down within about a step.
/// Otherwise the contacts, which are found only once per step, amplify it.
const KINK_DAMPING: f32 = 100.0;
/// That hardly damps a swing, since only `1 / (4 n²)` of its energy is in the rotation of `n` segments. A rope of few
/// segments is damped less, so that even unloaded it loses no more than this fraction per second.
const MAX_SWING_DAMPING: f32 = 0.03;

/// A rope's shape and velocities, in the space of its root.
#[derive(Clone, Debug)]
pub struct Posture {
    /// The length of the lead, in metres.
    pub lead: f32,
    /// Where each segment begins, and where the last ends.
    pub knots: Vec<Knot>,
}

impl Rope {
    /// Spawns the rope under a new entity with the components of `root`, and returns that entity. It gets a
    /// [`SpawnedRope`]. Despawn it to remove the rope. Spawn the bodies at the rope's ends first. A root with no
    /// parent goes into their world.
    ///
    /// An invalid value is reported as a [`PhysicsError`] on the root, which then gets no rope.
    pub fn spawn(&self, commands: &mut Commands, root: impl Bundle) -> Entity {
        let (rope, root) = (*self, commands.spawn(root).id());
        commands.queue(move |world: &mut World| rope.spawn_under(world, root, None));
        root
    }

    pub(crate) fn spawn_under(&self, world: &mut World, root: Entity, posture: Option<&Posture>) {
        let Ok(mut entity) = world.get_entity_mut(root) else {
            return;
        };
        entity.insert_if_new(Transform::IDENTITY);
        let home = [self.start, self.end]
            .into_iter()
            .find_map(|end| match end {
                RopeEnd::Body(body, _) => WorldId::of(entity.world(), body).entity(),
                RopeEnd::Point(_) => None,
            });
        if let Some(home) = home {
            entity.insert_if_new(ChildOf(home));
        }
        match self
            .check()
            .and_then(|()| self.assemble(world, root, posture))
        {
            Ok(spawned) => _ = world.entity_mut(root).insert(spawned),
            Err(problem) => PhysicsError::report(world, root, problem),
        }
    }

    /// Without a posture, it hangs at rest.
    pub(super) fn assemble(
        &self,
        world: &mut World,
        root: Entity,
        posture: Option<&Posture>,
    ) -> Checked<SpawnedRope> {
        let space = GlobalPose::of(world, root);
        let base = match self.start {
            RopeEnd::Point(point) => space.exact_point(point.as_dvec3()),
            RopeEnd::Body(body, _) => body_pose(world, body).position,
        };
        let from = self.start.knot(world, &space, base)?;
        let to = self.end.knot(world, &space, base)?;
        let (lead_length, knots) = match posture {
            Some(Posture { lead, knots }) => (
                *lead,
                knots.iter().map(|&it| it.to_world(&space, base)).collect(),
            ),
            None => {
                self.check_reach(from.position.distance(to.position))?;
                let knots = self.knots(from, to, self.down(gravity_of(world, root), &space));
                (FIRST_LEAD * self.segment_length(), knots)
            }
        };

        let mut rope = SpawnedRope {
            start: self.start.embody(world, root),
            lead: world.spawn((RopePart, ChildOf(root))).id(),
            lead_length,
            segments: default(),
            segment_length: self.segment_length(),
            segment_mass: self.mass / self.segments as f32,
            radius: self.radius(),
            winding_speed: 0.0,
            winch_is_faulty: false,
        };
        let mut next = (!self.loose).then(|| self.end.embody(world, root));
        for ends in knots.windows(2).rev() {
            let body = rope.add_segment(world, root, (base, [ends[0], ends[1]]), next);
            world
                .entity_mut(body)
                .insert((self.friction, self.damping()));
            next = Some((body, -rope.tip()));
        }
        let lead = DistanceJoint::new(rope.start.0, rope.segments[0].body)
            .with_local_anchor1(rope.start.1)
            .with_local_anchor2(-rope.tip())
            .with_limits(0.0, rope.lead_length);
        world.entity_mut(rope.lead).insert(lead);
        Ok(rope)
    }

    fn damping(&self) -> AngularDamping {
        let count = self.segments as f32;
        AngularDamping(KINK_DAMPING.min(4.0 * count * count * MAX_SWING_DAMPING))
    }

    fn down(&self, gravity: Option<Vec3>, space: &GlobalPose) -> Vec3 {
        let down = self.sag.map(|sag| space.pose.rotation * sag).or(gravity);
        down.and_then(Vec3::try_normalize).unwrap_or(Vec3::NEG_Y)
    }

    /// The knots' velocities are blended from the rope's ends, so a rope between moving bodies starts without a jerk.
    fn knots(&self, from: Knot, to: Knot, down: Vec3) -> Vec<Knot> {
        let (segment, count) = (self.segment_length(), self.segments as usize);
        let links = once(FIRST_LEAD * segment).chain(repeat_n(segment, count));
        let links: Vec<_> = links.map(f64::from).collect();
        let points = lay_out(&links, from.position, to.position, down);
        let knot = |(index, position): (usize, Vec3)| {
            let along = (index as f32 - 1.0 + FIRST_LEAD).max(0.0) * segment;
            Knot {
                position,
                ..from.toward(to, along / self.length)
            }
        };
        points.into_iter().enumerate().skip(1).map(knot).collect()
    }
}

impl RopeEnd {
    fn knot(self, world: &World, space: &GlobalPose, base: DVec3) -> Checked<Knot> {
        let knot = match self {
            Self::Point(point) => Knot {
                position: (space.exact_point(point.as_dvec3()) - base).as_vec3(),
                velocity: Vec3::ZERO,
            },
            Self::Body(body, _) if world.get::<RigidBody>(body).is_none() => {
                return Err(PhysicsProblem::RopeTiedToNoBody(body));
            }
            Self::Body(body, anchor) => Knot::on(world, body, anchor, base),
        };
        validation::POSITION.check_each((base + knot.position.as_dvec3()).as_vec3())?;
        validation::LINEAR_VELOCITY.check_each(knot.velocity)?;
        Ok(knot)
    }

    /// A joint needs two bodies, so a fixed point becomes one.
    fn embody(self, world: &mut World, root: Entity) -> (Entity, Vec3) {
        match self {
            Self::Body(body, anchor) => (body, anchor),
            Self::Point(point) => {
                let place = (Transform::from_translation(point), ChildOf(root));
                (world.spawn((RigidBody::Static, place)).id(), Vec3::ZERO)
            }
        }
    }
}

impl SpawnedRope {
    /// Adds a segment before the first one, and joins its far end to `next`.
    pub(super) fn add_segment(
        &mut self,
        world: &mut World,
        root: Entity,
        (base, [near, far]): (DVec3, [Knot; 2]),
        next: Option<(Entity, Vec3)>,
    ) -> Entity {
        let (middle, axis) = (
            near.toward(far, 0.5),
            (far.position - near.position).normalize_or(Vec3::Y),
        );
        let space = GlobalPose::of(world, root);
        let local = space.local_point(base + middle.position.as_dvec3());
        let transform = space.transform_for(Pose::turned(Rot::from_arc(Vec3::Y, axis)));
        let body = world.spawn((
            RopePart,
            RigidBody::Dynamic,
            // The caps of neighbours coincide, so that a bend has no notch to catch on things.
            Collider::capsule(self.radius, self.segment_length),
            Mass(self.segment_mass),
            LinearVelocity(middle.velocity),
            AngularVelocity(axis.cross(far.velocity - near.velocity) / self.segment_length),
            (
                transform.with_translation(local.as_vec3()),
                PreciseTranslation(local),
            ),
            ChildOf(root),
        ));
        let body = body.id();
        let joint = next.map(|(next, anchor)| {
            let joint = SphericalJoint::new(body, next)
                .with_local_anchor1(self.tip())
                .with_local_anchor2(anchor);
            world.spawn((joint, ChildOf(body))).id()
        });
        self.segments.push_front(Segment { body, joint });
        body
    }
}
