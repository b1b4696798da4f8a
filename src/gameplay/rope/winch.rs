//! Winds ropes in and out.
//!
//! The winch changes the length of the lead, the distance joint at the start. Whole segments are removed or added
//! there to keep the lead short. The rest of the rope is untouched, so it keeps its mass per metre and stays wrapped
//! round things.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::SpawnedRope;
use super::definition::MAX_SEGMENTS;
use super::place::{Knot, body_pose};
use super::spawned::RopePart;
use crate::gameplay::own_world::physics_of;
use crate::validation::{Checked, Quantity};
use crate::{
    AngularDamping, CollisionEventsEnabled, CollisionLayers, DistanceJoint, Friction, GravityScale,
    HistoryApp, JointMotor, LinearDamping, PhysicsError, PrepareSystems, Restitution, SnapshotApp,
    any_world_is_stepping, finish_clones,
};

pub const WINCH_LENGTH: Quantity = Quantity::new("the winch's length", 0.0, f32::INFINITY);
pub const WINCH_SPEED: Quantity = Quantity::new("the winch's speed", 0.0, 100.0);

/// The range of the lead's length, in segments. A shorter lead would swing too fast under load. The limits are more
/// than a segment apart, so a winch that dithers does not spawn a segment in every step.
const SHORTEST_LEAD: f32 = 0.25;
const LONGEST_LEAD: f32 = 1.5;
/// The winch stalls while the rope is stretched by this fraction, so that it does not tear the rope.
const STALLING_STRAIN: f32 = 0.01;

/// The time to reach full speed or to stop, in seconds. A sudden start would set the load bouncing.
const RAMP_TIME: f32 = 0.5;

/// The fraction of the lead's length error that one step corrects. Each removed segment leaves its stretch in the
/// lead.
const CATCHING_UP: f32 = 0.25;

/// The components that a new segment copies from its neighbour, in case the game has changed them.
type Inherited = (
    Friction,
    Restitution,
    CollisionLayers,
    CollisionEventsEnabled,
    GravityScale,
    LinearDamping,
    AngularDamping,
);

/// Put this on a [`Rope`](crate::Rope)'s root to wind the rope in or out at its start. The fields may be changed at
/// any time.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct RopeWinch {
    /// The length to stop at, in metres. At least one segment always stays out, and at most 1000 come out.
    pub length: f32,
    /// In metres per second, from 0 to 100.
    pub speed: f32,
}

impl RopeWinch {
    /// Winds to this length at this speed.
    pub const fn new(length: f32, speed: f32) -> Self {
        Self { length, speed }
    }

    fn check(self) -> Checked<Self> {
        WINCH_LENGTH.check(self.length)?;
        WINCH_SPEED.check(self.speed)?;
        Ok(self)
    }
}

pub struct WinchPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for WinchPlugin {
    fn build(&self, app: &mut App) {
        let wind = wind_ropes
            .run_if(any_with_component::<SpawnedRope>)
            .run_if(any_world_is_stepping);
        app.add_to_history::<SpawnedRope>();
        app.register_type::<RopeWinch>()
            .register_type::<SpawnedRope>()
            .add_to_snapshots::<RopePart>("impetus::RopePart")
            .add_to_snapshots::<RopeWinch>("impetus::RopeWinch")
            .add_to_snapshots::<SpawnedRope>("impetus::SpawnedRope")
            .add_systems(self.schedule, wind.in_set(PrepareSystems::Assemble));
    }
}

fn wind_ropes(world: &mut World, ropes: &mut QueryState<(Entity, &SpawnedRope)>) {
    finish_clones(world);
    let step = world.resource::<Time>().delta_secs();
    // New segments get their ids in this order, so it must not depend on the order of Bevy's tables.
    let mut ropes = Vec::from_iter(ropes.iter(world).filter_map(|(root, rope)| {
        let physics = physics_of(world, root).filter(|it| it.is_stepping())?;
        Some((physics.joint_index(rope.lead), root))
    }));
    ropes.sort_unstable();
    for (_, root) in ropes {
        let winch = sound_winch(world, root);
        let Some(rope) = world.get::<SpawnedRope>(root) else {
            continue;
        };
        let travel = winch.map_or(0.0, |winch| rope.travel(world, winch, step));
        if travel == 0.0 && rope.winding_speed == 0.0 {
            continue;
        }
        let mut rope = rope.clone();
        if travel == 0.0 {
            rope.winding_speed = 0.0;
            rope.drive_lead(world, rope.lead_length, None);
        } else {
            rope.winding_speed = travel / step;
            rope.wind(world, root, travel, step);
        }
        if let Some(mut old) = world.get_mut::<SpawnedRope>(root) {
            *old = rope;
        }
    }
}

/// The root's winch, if it is valid. An invalid one is reported once, however long the fault lasts.
fn sound_winch(world: &mut World, root: Entity) -> Option<RopeWinch> {
    let checked = world.get::<RopeWinch>(root)?.check();
    let mut rope = world.get_mut::<SpawnedRope>(root)?;
    let is_faulty = &mut rope.bypass_change_detection().winch_is_faulty;
    let was_faulty = std::mem::replace(is_faulty, checked.is_err());
    if let (Err(problem), false) = (&checked, was_faulty) {
        PhysicsError::report(world, root, problem.clone());
    }
    checked.ok()
}

impl SpawnedRope {
    /// How much rope comes out in this step; negative if it goes in.
    fn travel(&self, world: &World, winch: RopeWinch, step: f32) -> f32 {
        let Some(physics) = physics_of(world, self.segments[0].body) else {
            return 0.0;
        };
        let next = self.segments[0].joint.map(|joint| physics.joint(joint));
        let is_cut = physics.joint(self.lead).is_none() || next == Some(None);
        let gap = next.flatten().map_or(0.0, |joint| joint.linear_error);
        let stalls = gap > STALLING_STRAIN * self.segment_length;

        let [least, most] = [1.0 + SHORTEST_LEAD, MAX_SEGMENTS as f32 + LONGEST_LEAD];
        let goal = (winch.length / self.segment_length).clamp(least, most) * self.segment_length;
        let wanted = goal - self.length();
        let has_arrived = wanted.abs() <= 4.0 * f32::EPSILON * goal;
        // A rope that was read from bytes may have any lengths.
        if !wanted.is_finite() || is_cut || has_arrived || (stalls && wanted < 0.0) {
            return 0.0;
        }
        let acceleration = winch.speed / RAMP_TIME;
        let gathered = (self.winding_speed * wanted.signum()).max(0.0) + acceleration * step;
        let can_stop_from = (2.0 * acceleration * wanted.abs()).sqrt();
        let most = winch.speed.min(gathered).min(can_stop_from) * step;
        wanted.clamp(-most, most)
    }

    fn wind(&mut self, world: &mut World, root: Entity, travel: f32, step: f32) {
        let segment = self.segment_length;
        while self.lead_length + travel < SHORTEST_LEAD * segment && self.segments.len() > 1 {
            self.take_in_segment(world);
        }
        while travel > 0.0
            && self.lead_length > LONGEST_LEAD * segment
            && self.segments.len() < MAX_SEGMENTS
        {
            self.let_out_segment(world, root);
        }
        let (_, [start, first]) = self.lead_ends(world);
        let goal = self.lead_length + travel;
        let to_go = goal - start.position.distance(first.position);

        // A limit that jumped once a step would jerk the load, so a motor does the moving. It
        // leaves a slack lead alone on the way in, and catches up gently on the way out.
        let most = 1.1 * travel.abs();
        let speed = (travel + CATCHING_UP * (to_go - travel)).clamp(-most, most) / step;
        let motor = (travel > 0.0 || to_go < 0.0).then(|| JointMotor::new(speed, f32::INFINITY));
        // Keep the limit clear of the motor's travel, or it would jerk the load at the end of each step.
        let limit = self.lead_length.max(goal + travel);
        self.lead_length = goal;
        self.drive_lead(world, limit, motor);
    }

    fn take_in_segment(&mut self, world: &mut World) {
        if let Some(segment) = self.segments.pop_front()
            && let Ok(body) = world.get_entity_mut(segment.body)
        {
            body.despawn();
        }
        self.lead_length += self.segment_length;
    }

    fn let_out_segment(&mut self, world: &mut World, root: Entity) {
        let (base, [start, far]) = self.lead_ends(world);
        let distance = start.position.distance(far.position);
        let outward = (far.position - start.position).normalize_or(Vec3::NEG_Y);
        // Across the lead, the new segment swings as the lead does. Along it, the whole rope has one speed.
        let swing = (far.velocity - start.velocity).reject_from_normalized(outward);
        let near = Knot {
            position: far.position - outward * self.segment_length,
            velocity: far.velocity - swing * (self.segment_length / distance).min(1.0),
        };
        self.prepend(world, root, (base, [near, far]));
    }

    /// Turns the far end of the lead into a new segment.
    pub(super) fn prepend(&mut self, world: &mut World, root: Entity, ends: (DVec3, [Knot; 2])) {
        let next = self.segments[0].body;
        let body = self.add_segment(world, root, ends, Some((next, -self.tip())));
        if let Ok(mut next) = world.get_entity_mut(next) {
            next.clone_components::<Inherited>(body);
        }
        self.lead_length -= self.segment_length;
    }

    /// Relative to the first segment's position, which is returned too.
    fn lead_ends(&self, world: &World) -> (DVec3, [Knot; 2]) {
        let first = self.segments[0].body;
        let (base, ends) = (
            body_pose(world, first).position,
            [self.start, (first, -self.tip())],
        );
        (
            base,
            ends.map(|(body, anchor)| Knot::on(world, body, anchor, base)),
        )
    }

    pub(super) fn drive_lead(&self, world: &mut World, limit: f32, motor: Option<JointMotor>) {
        if let Some(mut joint) = world.get_mut::<DistanceJoint>(self.lead) {
            joint.body2 = self.segments[0].body;
            (joint.distance.limits, joint.distance.motor) = (Some((0.0, limit)), motor);
        }
    }
}
