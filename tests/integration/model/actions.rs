//! The things that a game may do to an entity, good and bad.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::ColliderLoading;
use bevy_impetus::prelude::*;

use crate::support::*;

pub const ENTITIES: usize = 8;
/// Those that no action stands for let a frame pass.
pub const KINDS: u8 = 48;
pub const VALUES: u8 = 16;

/// A kind, the entity to act on, another entity, and a value.
pub type Action = (u8, usize, usize, u8);

/// One value in four is faulty for some purpose.
fn number(value: u8) -> f32 {
    let faulty = [f32::NAN, 0.0, -1.0, f32::INFINITY];
    let good = f32::from(value) * 0.1;
    faulty.get(usize::from(value)).copied().unwrap_or(good)
}

fn shape(size: f32, choice: usize) -> Collider {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|it| it * size);
    match choice {
        0 | 1 => Collider::sphere(size),
        2 | 3 => Collider::cuboid(size, 1.0, 1.0),
        4 => Collider::capsule(0.4, size),
        5 => Collider::convex_hull(corners),
        6 => Collider::trimesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]),
        _ => Collider::compound(corners.map(|it| (it, Quat::IDENTITY, Collider::sphere(0.4)))),
    }
}

fn is_above(rig: &Rig, ancestor: Entity, entity: Entity) -> bool {
    let parent = |&it: &Entity| rig.world().get(it).map(ChildOf::parent);
    std::iter::successors(Some(entity), parent).any(|it| it == ancestor)
}

pub fn act(rig: &mut Rig, entities: &[Entity; ENTITIES], (action, first, second, value): Action) {
    let (entity, other, number) = (entities[first], entities[second], number(value));
    let kinds = [
        RigidBody::Static,
        RigidBody::Kinematic,
        RigidBody::Kinematic,
    ];
    let kind = kinds.get(second).copied().unwrap_or_default();
    let place = at(number, 1.0, 0.3 * second as f32);
    let joint = SphericalJoint::new(other, entities[usize::from(value) % ENTITIES]);
    let hooks = [
        ContactHook::one_way(Dir3::Y),
        ContactHook::conveyor(Vec3::X * number),
    ];
    match action {
        0 => rig.insert(entity, kind),
        1 | 2 => rig.insert(
            entity,
            (kind, shape(number, second), place, CollisionEventsEnabled),
        ),
        3 => rig.insert(entity, shape(number, second)),
        4 => rig.insert(
            entity,
            place.with_rotation(Quat::from_rotation_z(second as f32)),
        ),
        5 => rig.insert(
            entity,
            at(0.0, 1.0, 0.0).with_scale(Vec3::new(number, 1.0, 1.0)),
        ),
        6 => rig.insert(entity, (place, Teleport)),
        7 => rig.insert(entity, Position(place.translation)),
        8 => rig.insert(entity, (Mass(number), LinearVelocity(Vec3::X * number))),
        9 => rig.insert(entity, joint),
        10 => rig.insert(entity, joint.with_break_force(10.0 * number)),
        11 | 12 if !is_above(rig, entity, other) => rig.insert(entity, ChildOf(other)),
        13 => rig.insert(entity, Disabled),
        14 | 15 => {
            _ = rig
                .entity(entity)
                .remove::<(Disabled, JointDisabled, ColliderLoading)>()
        }
        16 => _ = rig.entity(entity).remove::<RigidBody>(),
        17 => _ = rig.entity(entity).remove::<(Collider, SphericalJoint)>(),
        18 => {
            _ = rig
                .entity(entity)
                .remove::<(ChildOf, Mass, Friction, RollingResistance)>()
        }
        19 => _ = rig.entity(entity).remove::<(LinearVelocity, Position)>(),
        20 => {
            _ = rig
                .entity(entity)
                .remove::<(Sensor, CollisionLayers, ContactHook, LockedAxes)>()
        }
        21 => rig.insert(entity, Sensor),
        22 => rig.insert(
            entity,
            CollisionLayers::new(u32::from(value), second as u32),
        ),
        23 => rig.insert(entity, hooks[second % 2].clone()),
        24 => rig.insert(entity, (Friction::new(number), RollingResistance(number))),
        25 => rig.insert(entity, LockedAxes::ROTATION_LOCKED.lock_translation_x()),
        26 => rig.insert(entity, Sleeping),
        27 => rig.insert(entity, ColliderLoading),
        28 => rig.entity(entity).despawn(),
        29 => sync_physics(rig.world_mut()),
        30 => {
            let step = rig.physics().steps().saturating_sub(value.into());
            rig.control().scrub_to(step);
        }
        31 => rig.control().step(),
        32 => {
            let edits = [BodyEdit::Kind(kind), BodyEdit::Friction(number)];
            rig.control().edit(entity, edits[usize::from(value) % 2]);
        }
        33 => rig.control().continue_from_here(),
        34 | 35 => rig.control().resume(),
        36 => rig.render_at(25.0 + 8.0 * f64::from(value)),
        _ => rig.step(1),
    }
}
