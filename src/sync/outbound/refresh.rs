//! Showing what has changed for another reason than a step: an edit, or a move through history.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::write_body::Display;
use crate::components::{ComputedAngularInertia, ComputedCenterOfMass, ComputedMass, Inbox, Seen};
use crate::math::Pose;
use crate::simulation::BodyId;
use crate::sync::ancestry::Hierarchy;
use crate::sync::change_scan::OwnWrites;
use crate::sync::run::run;
use crate::world::{Appearance, Faults, PhysicsWorld, Refresh};

/// Shows every body anew, as when another state is to be shown. It must follow an intake.
pub fn show_all_bodies(world: &mut World) {
    world.resource_mut::<PhysicsWorld>().registry.touched = None;
    follow_carriers(world);
    run(
        world,
        |mut physics: ResMut<PhysicsWorld>, seen: Query<&Seen>| {
            let mut refresh = std::mem::take(&mut physics.refresh);
            for (id, record) in physics.registry.bodies.iter() {
                let body = physics.showing(id).state.body(id);
                let pose = (body.pose().position, body.pose().rotation.into());
                let has_moved = seen
                    .get(record.entity)
                    .is_ok_and(|seen| (seen.position, seen.rotation) != pose);
                let follows_carrier = body.is_static() && record.data.carrier.is_some();
                refresh.body(id, !has_moved || follows_carrier);
            }
            physics.refresh = refresh;
        },
    );
    refresh_stale(world);
}

pub fn refresh_stale(world: &mut World) {
    let Refresh {
        bodies,
        masses,
        farewells,
    } = &world.resource::<PhysicsWorld>().refresh;
    if !(bodies.is_empty() && masses.is_empty() && farewells.is_empty()) {
        run(world, show_refreshed_bodies);
        run(world, show_masses);
    }
}

fn show_refreshed_bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut displays: Query<Display, Allow<Disabled>>,
    mut inbox: ResMut<Inbox>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    own.after_edits = ticks.this_run();
    let mut refresh = std::mem::take(&mut physics.refresh);
    let mut show = |faults: &mut Faults, entity, appearance: Appearance, moves: bool| {
        let display = displays.get_mut(entity).ok();
        if let Some(mut follow_up) = display.and_then(|display| display.show(&appearance)) {
            // Only a moving body's velocities are taken in, so another's may differ for good.
            follow_up.written &= moves;
            follow_up.carry_out(&mut inbox, faults, &mut commands);
        }
    };
    for (entity, appearance) in refresh.farewells.drain(..) {
        show(&mut physics.faults, entity, appearance, false);
    }
    for (id, keep_transform) in refresh.bodies.drain(..) {
        let record = &physics.registry.bodies[id];
        let state = &physics.showing(id).state;
        let mut appearance = physics.appearance(state, id);
        appearance.local = appearance.local.filter(|_| !keep_transform);
        let (entity, moves) = (record.entity, !state.body(id).is_static());
        show(&mut physics.faults, entity, appearance, moves);
    }
    physics.refresh = refresh;
}

fn show_masses(
    mut physics: ResMut<PhysicsWorld>,
    mut displays: Query<(
        &mut ComputedMass,
        &mut ComputedCenterOfMass,
        &mut ComputedAngularInertia,
    )>,
) {
    for &id in &physics.refresh.masses {
        let Some(record) = physics.registry.bodies.get(id) else {
            continue;
        };
        let Ok((mut mass, mut center, mut inertia)) = displays.get_mut(record.entity) else {
            continue;
        };
        let body = physics.showing(id).state.body(id);
        let has_mass = if body.is_static() { 0.0 } else { 1.0 };
        let Pose { position, rotation } = body.origin.inverse();
        mass.set_if_neq(ComputedMass(has_mass * body.mass));
        center.set_if_neq(ComputedCenterOfMass(position));
        inertia.set_if_neq(ComputedAngularInertia {
            principal: has_mass * body.inertia,
            local_frame: rotation.into(),
        });
    }
    physics.refresh.masses.clear();
}

/// Deals with the bodies under a body that has moved: a static one is to go along, and a moving one
/// needs another `Transform` to stay where it is.
pub fn follow_carriers(world: &mut World) {
    if !world.resource::<PhysicsWorld>().registry.riders.is_empty() {
        run(world, remount_riders);
    }
}

fn remount_riders(
    mut physics: ResMut<PhysicsWorld>,
    hierarchy: Hierarchy,
    mut inbox: ResMut<Inbox>,
    mut riders: Local<Vec<BodyId>>,
) {
    riders.extend(&physics.registry.riders);
    for id in riders.drain(..) {
        let record = &physics.registry.bodies[id];
        let (entity, old) = (record.entity, record.data);
        let new = hierarchy.mount(entity, &physics.registry, |id| {
            if physics.is_live() {
                return physics.moving_pose(id);
            }
            let body = physics.showing(id).state.body(id);
            (!body.is_static()).then(|| body.pose())
        });
        // A change of parent is the game's, and for the next intake to find.
        let Some(new) =
            new.filter(|new| *new != old && (new.parent, new.carrier) == (old.parent, old.carrier))
        else {
            continue;
        };
        if !physics.showing(id).state.body(id).is_static() {
            physics.registry.bodies[id].data = new;
            physics.refresh.bodies.push((id, false));
        } else if physics.is_live() {
            inbox.moved.push(entity);
        }
    }
}
