//! Calls the hooks by which a game drops or modifies its colliders' contacts, like Box2D's
//! pre-solve callback.

use crate::math::{DVec3, Vec3, WorldPose};
use crate::simulation::state::{Part, State, middle_of};
use crate::simulation::{ColliderId, HookedContact, MAX_RESTITUTION, MixedMaterial, PairId};

/// A hook's friction and surface speed must stay under this, or the solver's squares would overflow.
const LARGEST: f32 = 1e6;

/// A contact between two parts, in world space.
pub struct WorldContact<'a> {
    pub parts: [&'a Part; 2],
    /// The bodies' frames.
    pub frames: [WorldPose; 2],
    pub point: DVec3,
    /// From the first part to the second.
    pub normal: Vec3,
    pub depth: f32,
    pub was_kept: bool,
}

/// Runs the hooks on a pair's contact, and takes its points away if they drop it.
pub(super) fn filter_pair(state: &mut State, id: PairId) {
    let (pair, contact) = (&state.pairs[id], &state.contacts[id]);
    let frames = state.bodies_of(pair).map(|body| body.frame);
    let points = &contact.points[..pair.point_count.into()];
    let world_contact = WorldContact {
        parts: pair.parts.map(|part| &state.parts[part]),
        frames,
        point: contact.second_frame(&state.bodies[pair.bodies[1]]) * middle_of(points),
        normal: frames[1].rotation * contact.normal,
        depth: -pair.separation,
        was_kept: pair.colour.is_some(),
    };
    let mut mixed_material = contact.mixed_material;
    if run_hooks(state, &world_contact, &mut mixed_material) {
        state.contacts[id].mixed_material = mixed_material;
    } else {
        state.pairs[id].point_count = 0;
    }
}

/// Lets each part's hook change the friction and restitution in `grip`. Returns whether the contact
/// is kept.
pub fn run_hooks(
    state: &State,
    world_contact: &WorldContact,
    mixed_material: &mut MixedMaterial,
) -> bool {
    if world_contact.parts.iter().any(|part| part.is_piece()) {
        *mixed_material = mix_nearest_triangles(state, world_contact);
    }
    let colliders = world_contact.parts.map(|part| part.collider);
    let bodies = world_contact.parts.map(|part| &state.bodies[part.body]);
    let collider_contact = ColliderContact {
        colliders,
        origins: [0, 1].map(|side| world_contact.frames[side] * bodies[side].origin),
        velocities: [0, 1].map(|side| {
            let arm = world_contact.frames[side].offset_to(world_contact.point);
            bodies[side].linear_velocity + bodies[side].angular_velocity.cross(arm)
        }),
        point: world_contact.point,
        normal: world_contact.normal,
        depth: world_contact.depth,
        was_kept: world_contact.was_kept,
    };
    !state.is_loaded_externally(colliders) && collider_contact.is_kept(state, mixed_material)
}

/// A convex piece may cover triangles of several materials, so the one at the contact is looked up.
fn mix_nearest_triangles(state: &State, contact: &WorldContact) -> MixedMaterial {
    let [a, b] = [0, 1]
        .map(|side| state.material_near(contact.parts[side], contact.frames[side], contact.point));
    // Pieces meet only meshes, and neither rolls.
    a.mixed_with(&b, 0.0)
}

/// A contact between two colliders, with all that their hooks are told.
pub struct ColliderContact {
    pub colliders: [ColliderId; 2],
    /// The poses of the bodies' origins.
    pub origins: [WorldPose; 2],
    /// Each body's velocity at the point.
    pub velocities: [Vec3; 2],
    pub point: DVec3,
    /// From the first collider to the second.
    pub normal: Vec3,
    pub depth: f32,
    pub was_kept: bool,
}

impl ColliderContact {
    /// Lets each hook change the friction and restitution in `grip`. Returns whether both keep the
    /// contact.
    pub fn is_kept(&self, state: &State, mixed_material: &mut MixedMaterial) -> bool {
        let defs = self.colliders.map(|id| state.collider(id));
        for (own, other, sign) in [(0, 1, 1.0), (1, 0, -1.0)] {
            let (Some(def), Some(other_def)) = (defs[own], defs[other]) else {
                continue;
            };
            let Some(hook) = &def.hook else { continue };
            let mut contact = HookedContact {
                data: [&def.data, &other_def.data],
                tags: [def, other_def].map(|it| [it.tag, state.bodies[it.body].def.tag]),
                other_tag: other_def.tag,
                other_memberships: other_def.filter.memberships,
                pose: self.origins[own] * def.pose,
                point: self.point,
                normal: self.normal * sign,
                depth: self.depth,
                relative_velocity: self.velocities[other] - self.velocities[own],
                was_kept: self.was_kept,
                keep: true,
                friction: mixed_material.friction,
                static_friction: mixed_material.static_friction,
                restitution: mixed_material.restitution,
                surface_velocity: Vec3::ZERO,
            };
            hook.apply(&mut contact);
            if !contact.keep {
                return false;
            }
            accept_changes(mixed_material, &contact, sign);
        }
        true
    }
}

/// Takes what a hook has set, except for values that are out of range.
fn accept_changes(mixed_material: &mut MixedMaterial, contact: &HookedContact, sign: f32) {
    let checked = |new: f32, most: f32, old: f32| {
        if (0.0..=most).contains(&new) {
            new
        } else {
            old
        }
    };
    let friction = checked(contact.friction, LARGEST, mixed_material.friction);
    let at_rest = checked(
        contact.static_friction,
        LARGEST,
        mixed_material.static_friction,
    );
    mixed_material.static_friction = at_rest.max(friction);
    mixed_material.friction = friction;
    mixed_material.restitution = checked(
        contact.restitution,
        MAX_RESTITUTION,
        mixed_material.restitution,
    );
    if contact.surface_velocity.length() <= LARGEST {
        mixed_material.surface_velocity -= contact.surface_velocity * sign;
    }
}
