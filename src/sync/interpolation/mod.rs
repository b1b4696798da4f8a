//! Transform interpolation: draws moving bodies between the last two steps (Fiedler 2004, "Fix Your Timestep!"). With
//! `α` the fraction of a step that has passed since the last one:
//!
//! ```text
//! centre of mass   x = x₀ + α (x₁ - x₀)
//! rotation         q = normalise((1 - α) q₀ + α q₁)      (nlerp, by the shorter way)
//! ```
//!
//! The `Transform`s are interpolated after each frame's fixed ticks and made exact again before the
//! next, and before any sync in. So neither physics nor a game's fixed systems ever see a drawn pose.

mod rows;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use self::rows::{Bodies, Row, Tally, show, walk};
use super::change_scan::OwnWrites;
use super::run::run_with;
use super::walk::is_walk_quicker;
use crate::components::{ChangeQueue, NoTransformEasing};
use crate::math::{Pose, Rot, WorldPose};
use crate::simulation::{Body, BodyId, IdSet};
use crate::world::{
    ExactTransform, PhysicsControl, PhysicsSettings, PhysicsWorld, PhysicsWorldsMut, WorldId,
    WorldResource,
};

/// The bodies that are interpolated, and all that may have been. The game may have made one static since.
pub(super) type Drawn<'w, 's> = ParamSet<
    'w,
    's,
    (
        Bodies<'static, 'static>,
        Bodies<'static, 'static, Allow<Disabled>>,
    ),
>;

/// Interpolates the current world.
pub fn apply_interpolation(world: &mut World) {
    run_with(world, interpolate, Some(WorldId::current(world)));
}

/// Interpolates each world that is not paused.
pub fn interpolate_all(world: &mut World) {
    run_with(world, interpolate, None);
}

/// Returns whether any `Transform` of the current world was interpolated.
pub fn undo_interpolation(world: &mut World) -> bool {
    let is_needed = !world.resource::<PhysicsWorld>().exact_transforms.is_empty();
    if is_needed {
        run_with(world, restore, Some(WorldId::current(world)));
    }
    is_needed
}

pub fn undo_all_interpolation(world: &mut World) {
    run_with(world, restore, None);
}

/// What decides how far through the last step a world is drawn.
#[derive(SystemParam)]
struct Pace<'w, 's> {
    controls: WorldResource<'w, 's, PhysicsControl>,
    settings: WorldResource<'w, 's, PhysicsSettings>,
    fixed: Res<'w, Time<Fixed>>,
    frame: Res<'w, Time<Virtual>>,
}

impl Pace<'_, '_> {
    /// `None` to draw the step's end.
    fn share_of_step(&self, id: WorldId) -> Option<f32> {
        let (control, fixed) = (self.controls.get(id)?, &self.fixed);
        // Frames that line up exactly with the steps are already smooth, so they need not lag.
        let in_lockstep = control.speed() == 1.0
            && fixed.overstep().is_zero()
            && self
                .frame
                .delta()
                .as_nanos()
                .is_multiple_of(fixed.timestep().as_nanos());
        (self.settings.get(id)?.interpolation && !in_lockstep)
            .then(|| control.share_of_step(fixed.overstep_fraction()))
    }

    fn is_running(&self, id: WorldId) -> bool {
        self.controls
            .get(id)
            .is_some_and(|it| !it.shows_exact_poses())
    }
}

/// All the worlds are written in one system, so that their writes share the tick that marks them as our own.
fn interpolate(
    In(only): In<Option<WorldId>>,
    (mut worlds, pace): (PhysicsWorldsMut, Pace),
    mut bodies: Bodies,
    exempt: Query<(), With<NoTransformEasing>>,
    mut changes: ResMut<ChangeQueue>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
) {
    for physics in worlds.all_mut() {
        let is_wanted = only.map_or_else(|| pace.is_running(physics.id), |id| id == physics.id);
        if is_wanted && let Some(share) = pace.share_of_step(physics.id) {
            (own.interpolation, physics.drawn_share) = (ticks.this_run(), Some(share));
            let any_exempt = !exempt.is_empty();
            interpolate_world(
                physics,
                share,
                &mut bodies,
                |it| any_exempt && exempt.contains(it),
                &mut changes,
            );
        }
    }
}

fn interpolate_world(
    physics: &mut PhysicsWorld,
    share: f32,
    bodies: &mut Bodies,
    is_exempt: impl Fn(Entity) -> bool + Sync,
    changes: &mut ChangeQueue,
) {
    let mut exact = std::mem::take(&mut physics.exact_transforms);
    let registry = &physics.registry;
    // Only as an argument can a closure take the attribute.
    let draw = std::convert::identity(
        #[inline(always)]
        |id: BodyId, slot: &mut ExactTransform, row: Row, tally: &mut Tally| {
            let (entity, _, last) = &row;
            let entity = *entity;
            let Some(record) = registry.bodies.get(id).filter(|it| it.entity == entity) else {
                return;
            };
            physics.prefetch_after(id);
            let (body, parent_frame, is_eased) =
                (physics.live_body(id), &record.data, !is_exempt(entity));
            let is_still = body.previous == body.frame || !is_eased;
            if body.is_static() || (is_still && parent_frame.moving_ancestor.is_none()) {
                return;
            }
            let is_plain = parent_frame.placement.is_none()
                && parent_frame.moving_ancestor.is_none()
                && registry.kinematic_targets.get(id).is_none();
            // Taken apart, so that the usual case stays in registers.
            let WorldPose {
                mut position,
                mut rotation,
            } = between_steps(body, share);
            if !is_plain {
                WorldPose { position, rotation } = drawn_local_pose(physics, id, &is_exempt);
            }
            let translation = (position - parent_frame.base(physics.origin)).as_vec3();
            *slot = ExactTransform {
                entity,
                translation: last.local_translation,
                rotation: last.local_rotation,
                is_filled: true,
            };
            show(row, translation, rotation.into(), tally);
        },
    );
    // A sleeping body under a moving one needs a new `Transform` to be drawn in the same place.
    let stepped = physics.live.stepped_bodies();
    let nested_bodies = registry.nested_bodies.iter();
    let resting = nested_bodies.filter(|id| stepped.binary_search(id).is_err());
    let (count, mut walked) = (bodies.count(), None);
    if is_walk_quicker(stepped.len(), count) {
        let mut wanted = IdSet::of_sorted(stepped);
        resting.clone().for_each(|&id| _ = wanted.insert(id));
        exact.extend(count, |slots| {
            walked = walk(
                bodies,
                (slots, physics.live.execution),
                |_, _| true,
                #[inline(always)]
                |slot, row, tally| {
                    slot.entity = row.0;
                    if wanted.contains(row.2.id) {
                        draw(row.2.id, slot, row, tally);
                    }
                },
            );
            walked.as_ref().map_or(0, |tally| tally.written)
        });
    }
    let mut tally = walked.unwrap_or_else(|| {
        let mut tally = Tally::default();
        exact.extend(stepped.len() + resting.clone().count(), |slots| {
            for (&id, slot) in stepped.iter().chain(resting).zip(slots) {
                if let Some(row) = registry
                    .bodies
                    .get(id)
                    .and_then(|it| bodies.get_mut(it.entity).ok())
                {
                    draw(id, slot, row, &mut tally);
                }
            }
            tally.written
        });
        tally
    });
    changes.moved.append(&mut tally.moved);
    physics.exact_transforms = exact;
}

fn restore(
    In(only): In<Option<WorldId>>,
    mut bodies: Drawn,
    (mut worlds, mut changes): (PhysicsWorldsMut, ResMut<ChangeQueue>),
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
) {
    for physics in worlds
        .all_mut()
        .filter(|it| only.is_none_or(|id| id == it.id))
    {
        if !physics.exact_transforms.is_empty() {
            own.interpolation = ticks.this_run();
        }
        restore_world(physics, &mut bodies, &mut changes);
    }
}

pub(super) fn restore_world(
    physics: &mut PhysicsWorld,
    bodies: &mut Drawn,
    changes: &mut ChangeQueue,
) {
    physics.drawn_share = None;
    if physics.exact_transforms.is_empty() {
        return;
    }
    let (slots, filled) = physics.exact_transforms.drain();
    let put_back = std::convert::identity(
        #[inline(always)]
        |slot: &mut ExactTransform, row: Row, tally: &mut Tally| {
            if slot.entity == row.0 && std::mem::take(&mut slot.is_filled) {
                show(row, slot.translation, slot.rotation, tally);
            }
        },
    );
    // The slots were mostly filled in the order of the tables, which has seldom changed since.
    let is_next = |slot: &ExactTransform, entity| slot.entity == entity;
    let mut tally = walk(
        &mut bodies.p0(),
        (slots, physics.live.execution),
        is_next,
        put_back,
    )
    .unwrap_or_default();
    if tally.written < filled {
        let mut bodies = bodies.p1();
        for slot in slots.iter_mut().filter(|it| it.is_filled) {
            match bodies.get_mut(slot.entity) {
                Ok(row) => put_back(slot, row, &mut tally),
                Err(_) => slot.is_filled = false,
            }
        }
    }
    changes.moved.append(&mut tally.moved);
}

impl PhysicsWorld {
    /// Where a live body is drawn.
    pub(crate) fn drawn_pose(&self, id: BodyId, is_eased: bool) -> WorldPose {
        let Some(share) = self.drawn_share.filter(|_| is_eased) else {
            return self.intended_pose(id);
        };
        let pose = between_steps(self.live_body(id), share);
        let target = self.registry.kinematic_targets.get(id);
        target.map_or(pose, |target| target.mix(target.destination(pose), pose))
    }
}

/// A body rotates about its centre of mass, so that is the point that moves in a line.
#[inline(always)]
fn between_steps(body: &Body, share: f32) -> WorldPose {
    let (from, to) = (body.previous, body.frame);
    let frame = WorldPose::new(
        from.position + (to.position - from.position) * f64::from(share),
        blend(from.rotation, to.rotation, share),
    );
    if body.origin == Pose::IDENTITY {
        frame
    } else {
        frame * body.origin
    }
}

#[inline(always)]
fn blend(from: Rot, to: Rot, share: f32) -> Rot {
    let (kept, taken) = (1.0 - share, share.copysign(from.dot(to)));
    Rot {
        xyz: from.xyz * kept + to.xyz * taken,
        w: from.w * kept + to.w * taken,
    }
    .normalize()
}

/// Where a body is drawn, relative to its parent's interpolated pose.
#[inline(never)]
fn drawn_local_pose(
    physics: &PhysicsWorld,
    id: BodyId,
    is_exempt: impl Fn(Entity) -> bool,
) -> WorldPose {
    let (registry, parent_frame) = (&physics.registry, &physics.registry.bodies[id].data);
    let drawn = |id| physics.drawn_pose(id, !is_exempt(registry.bodies[id].entity));
    let mut pose = drawn(id);
    if let Some(ancestor) = parent_frame
        .moving_ancestor
        .and_then(|it| registry.body(it))
    {
        pose = physics.intended_pose(ancestor) * drawn(ancestor).to_local(pose);
    }
    let local = parent_frame.local_pose(pose);
    let target = registry.kinematic_targets.get(id);
    target.map_or(local, |target| target.mix(target.shown(local), local))
}
