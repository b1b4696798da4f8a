//! Shows the simulation in the components.
//!
//! A value that differs from [`Seen`] is the game's, written since the last intake. It is left for
//! the next one, so a system may write a body between any two stages.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::components::*;
use super::hierarchy::{Hierarchy, Placement};
use super::inbox::Inbox;
use super::watch::OwnWrites;
use super::{PhysicsWorld, run};
use crate::math::Pose;
use crate::simulation::{BodyId, BodyKind, State};

/// What a body's components are to show.
#[derive(Clone, Copy)]
struct Appearance {
    pose: Pose,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
    asleep: bool,
    /// The pose relative to the parent; `None` to leave the `Transform` alone.
    local: Option<Pose>,
}

impl Appearance {
    #[inline]
    fn of(state: &State, id: BodyId, parent: Option<Placement>) -> Self {
        let body = state.body(id);
        let pose = body.pose();
        Self {
            pose,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            asleep: state.is_asleep(id),
            local: Some(parent.map_or(pose, |parent| parent.to_local(pose))),
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Display {
    entity: Entity,
    seen: &'static mut Seen,
    transform: &'static mut Transform,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    linear_velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
}

impl DisplayItem<'_, '_> {
    /// Returns whether the game had written any of the components.
    #[inline]
    fn show(self, new: &Appearance, commands: &mut Commands) -> bool {
        let Self {
            entity,
            mut seen,
            mut transform,
            position,
            rotation,
            linear_velocity,
            angular_velocity,
        } = self;
        let seen = seen.bypass_change_detection();
        let mut written = put(
            position.map_unchanged(|it| &mut it.0),
            &mut seen.position,
            new.pose.position,
        ) | put(
            rotation.map_unchanged(|it| &mut it.0),
            &mut seen.rotation,
            new.pose.rotation.into(),
        ) | put(
            linear_velocity.map_unchanged(|it| &mut it.0),
            &mut seen.linear_velocity,
            new.linear_velocity,
        ) | put(
            angular_velocity.map_unchanged(|it| &mut it.0),
            &mut seen.angular_velocity,
            new.angular_velocity,
        );
        if let Some(local) = new.local {
            let translation = transform.reborrow().map_unchanged(|it| &mut it.translation);
            written |= put(translation, &mut seen.local_translation, local.position);
            written |= put(
                transform.map_unchanged(|it| &mut it.rotation),
                &mut seen.local_rotation,
                local.rotation.into(),
            );
        }
        if seen.asleep != new.asleep {
            seen.asleep = new.asleep;
            move_marker(entity, new.asleep, commands);
        }
        written
    }
}

/// Writes a value that is new, unless the game has written its own; returns whether it has.
#[inline(always)]
fn put<T: Copy + PartialEq>(mut shown: Mut<T>, seen: &mut T, new: T) -> bool {
    let written = *shown != *seen;
    if !written && *seen != new {
        (*shown, *seen) = (new, new);
    }
    written
}

#[cold]
fn move_marker(entity: Entity, asleep: bool, commands: &mut Commands) {
    if asleep {
        commands.entity(entity).try_insert(Sleeping);
    } else {
        commands.entity(entity).try_remove::<Sleeping>();
    }
}

/// Shows the bodies that the last step moved.
pub fn show_step(world: &mut World) {
    follow_carriers(world);
    run(world, show_stepped_bodies);
    refresh(world);
}

fn show_stepped_bodies(
    physics: Res<PhysicsWorld>,
    mut displays: Query<Display>,
    mut inbox: ResMut<Inbox>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    own.after_step = ticks.this_run();
    for &id in physics.live.stepped_bodies() {
        let record = &physics.registry.bodies[id];
        let appearance = Appearance::of(&physics.live.state, id, record.data.placement);
        // Our tick hides the game's write from the search.
        if displays
            .get_mut(record.entity)
            .is_ok_and(|display| display.show(&appearance, &mut commands))
        {
            inbox.moved.push(record.entity);
        }
    }
}

/// The components that are out of date for another reason than a step.
#[derive(Resource, Default)]
pub struct Refresh {
    /// Bodies, and whether each one's `Transform` is right as it is.
    bodies: Vec<(BodyId, bool)>,
    masses: Vec<BodyId>,
    farewells: Vec<(Entity, Appearance)>,
}

impl Refresh {
    pub fn body(&mut self, id: BodyId, keep_transform: bool) {
        self.bodies.push((id, keep_transform));
        self.mass(id);
    }

    pub fn mass(&mut self, id: BodyId) {
        self.masses.push(id);
    }

    /// Leaves a body that is being removed awake, and in its live state if the past is shown.
    pub fn farewell(&mut self, physics: &PhysicsWorld, id: BodyId) {
        let record = &physics.registry.bodies[id];
        let live = Appearance::of(&physics.live.state, id, record.data.placement);
        let local = live.local.filter(|_| !physics.is_live());
        self.farewells.push((
            record.entity,
            Appearance {
                asleep: false,
                local,
                ..live
            },
        ));
    }
}

/// Shows every body anew, as when another state is to be shown. It must follow an intake.
pub fn show_all(world: &mut World) {
    follow_carriers(world);
    run(
        world,
        |physics: Res<PhysicsWorld>, seen: Query<&Seen>, mut refresh: ResMut<Refresh>| {
            for (id, record) in physics.registry.bodies.iter() {
                let body = physics.showing(id).state.body(id);
                let pose = (body.pose().position, body.pose().rotation.into());
                let has_moved = seen
                    .get(record.entity)
                    .is_ok_and(|seen| (seen.position, seen.rotation) != pose);
                let follows_carrier =
                    body.def.kind == BodyKind::Static && record.data.carrier.is_some();
                refresh.body(id, !has_moved || follows_carrier);
            }
        },
    );
    refresh(world);
}

pub fn refresh(world: &mut World) {
    let Refresh {
        bodies,
        masses,
        farewells,
    } = world.resource();
    if !(bodies.is_empty() && masses.is_empty() && farewells.is_empty()) {
        run(world, show_refreshed_bodies);
        run(world, show_masses);
    }
}

fn show_refreshed_bodies(
    physics: Res<PhysicsWorld>,
    mut displays: Query<Display, Allow<Disabled>>,
    (mut refresh, mut inbox): (ResMut<Refresh>, ResMut<Inbox>),
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    own.after_edits = ticks.this_run();
    for (entity, appearance) in refresh.farewells.drain(..) {
        if let Ok(display) = displays.get_mut(entity) {
            display.show(&appearance, &mut commands);
        }
    }
    for (id, keep_transform) in refresh.bodies.drain(..) {
        let record = &physics.registry.bodies[id];
        let state = &physics.showing(id).state;
        let mut appearance = Appearance::of(state, id, record.data.placement);
        appearance.local = appearance.local.filter(|_| !keep_transform);
        let written = displays
            .get_mut(record.entity)
            .is_ok_and(|display| display.show(&appearance, &mut commands));
        // A static body's velocities are never taken in, so they may differ for good.
        if written && state.body(id).def.kind != BodyKind::Static {
            inbox.moved.push(record.entity);
        }
    }
}

fn show_masses(
    physics: Res<PhysicsWorld>,
    mut displays: Query<(
        &mut ComputedMass,
        &mut ComputedCenterOfMass,
        &mut ComputedAngularInertia,
    )>,
    mut refresh: ResMut<Refresh>,
) {
    for id in refresh.masses.drain(..) {
        let Some(record) = physics.registry.bodies.get(id) else {
            continue;
        };
        let Ok((mut mass, mut center, mut inertia)) = displays.get_mut(record.entity) else {
            continue;
        };
        let body = physics.showing(id).state.body(id);
        let has_mass = if body.def.kind == BodyKind::Static {
            0.0
        } else {
            1.0
        };
        let Pose { position, rotation } = body.origin.inverse();
        mass.set_if_neq(ComputedMass(has_mass * body.mass));
        center.set_if_neq(ComputedCenterOfMass(position));
        inertia.set_if_neq(ComputedAngularInertia {
            principal: has_mass * body.inertia,
            local_frame: rotation.into(),
        });
    }
}

/// Deals with the bodies under a body that has moved: a static one is to go along, and a moving one
/// needs another `Transform` to stay where it is.
fn follow_carriers(world: &mut World) {
    if !world.resource::<PhysicsWorld>().registry.riders.is_empty() {
        run(world, remount_riders);
    }
}

fn remount_riders(
    mut physics: ResMut<PhysicsWorld>,
    hierarchy: Hierarchy,
    (mut refresh, mut inbox): (ResMut<Refresh>, ResMut<Inbox>),
    mut riders: Local<Vec<BodyId>>,
) {
    riders.extend(&physics.registry.riders);
    for id in riders.drain(..) {
        let record = &physics.registry.bodies[id];
        let (entity, old) = (record.entity, record.data);
        let new = hierarchy.mount(entity, &physics.registry, |id| {
            physics.showing(id).state.body(id)
        });
        // A change of parent is the game's, and for the next intake to find.
        let Some(new) =
            new.filter(|new| *new != old && (new.parent, new.carrier) == (old.parent, old.carrier))
        else {
            continue;
        };
        if physics.showing(id).state.body(id).def.kind != BodyKind::Static {
            physics.registry.bodies[id].data = new;
            refresh.bodies.push((id, false));
        } else if physics.is_live() {
            inbox.moved.push(entity);
        }
    }
}
