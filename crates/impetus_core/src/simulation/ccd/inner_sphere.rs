//! The last resort against tunnelling: the centre of a part never crosses a surface.
//!
//! A contact pushes a part out on the side where its centre is. So while the centre stays outside,
//! whatever has penetrated comes out the way that it went in. To ensure that, a small sphere at the
//! centre is swept in place of the whole part. Bullet's swept sphere is a similar device.

use super::moving_pair::MovingPair;
use crate::geometry::Convex;
use crate::math::{Pose, Rot};
use crate::simulation::islands::{Edge, Islands};
use crate::simulation::state::{Pair, Part, ShapePair, State};
use crate::simulation::tuning::{DEEP_STRAIN, INNER_SPHERE_PER_INNER_RADIUS};
use crate::simulation::{BodyId, BodyKind, PairId};

/// Whether either part's body has joints, or the solver is pressing the two together.
pub fn is_held(state: &State, shape_pair: ShapePair) -> bool {
    let is_jointed = |body: BodyId| state.bodies[body].is_dynamic() && state.has_joints(body);
    let bodies = shape_pair.parts.map(|part| state.parts[part].body);
    bodies.into_iter().any(is_jointed) || is_pressed(state, shape_pair)
}

/// Whether the solver is pressing the two together.
pub fn is_pressed(state: &State, shape_pair: ShapePair) -> bool {
    let is_dynamic = state.bodies[state.parts[shape_pair.parts[0]].body].is_dynamic();
    let mut pairs = state
        .pairs_of_part
        .of(shape_pair.parts[usize::from(!is_dynamic)]);
    let bears_load = |id| state.contact_forces[id].bears_load();
    let is_holder = |id| state.manifold_holders.contains(id) && bears_load(id);
    let own = pairs
        .clone()
        .find(|&id| state.pairs[id].shape_pair() == shape_pair);
    own.is_some_and(|id| bears_load(id) || state.pairs[id].is_merged && pairs.any(is_holder))
}

/// The bodies that are being pressed into something static or kinematic, however slowly.
pub fn pressed_bodies(state: &State, islands: &Islands) -> impl Iterator<Item = BodyId> {
    // Strain is known a step late, but a kinematic piston's load comes at once.
    let is_squeezed = move |edge: &Edge| {
        let id = edge.dynamic_body();
        islands.of(id).is_driven && has_come_near(state, id, PairId(edge.id))
    };
    let any = (islands.constrained()).any(|island| island.strain > DEEP_STRAIN || island.is_driven);
    let contacts = any.then(|| islands.contacts.iter()).into_iter().flatten();
    contacts
        .filter(move |edge| {
            edge.kinds != [BodyKind::Dynamic; 2] && (edge.strain > DEEP_STRAIN || is_squeezed(edge))
        })
        .map(|edge| edge.dynamic_body())
}

/// Whether a tipping body's inner sphere may have reached something static or kinematic that it
/// touches.
pub fn has_tipped_in(state: &State, id: BodyId) -> bool {
    let mut touching = state
        .pairs_of_body(id)
        .filter(|&pair| state.touching_pairs.contains(pair));
    touching.any(|pair| {
        state.pairs[pair].kinds != [BodyKind::Dynamic; 2] && has_come_near(state, id, pair)
    })
}

/// Whether the step's approach along the pair's axis has used up the room around the body's inner
/// sphere.
fn has_come_near(state: &State, id: BodyId, pair: PairId) -> bool {
    let pair = &state.pairs[pair];
    let [a, b] = state.bodies_of(pair).map(|body| body.displacement.shift);
    let room = (1.0 - INNER_SPHERE_PER_INNER_RADIUS) * state.bodies[id].extent.inner_radius;
    pair.axis.dot(a - b) > pair.separation + room
}

/// Whether the solver let a pair approach so far that the first part's inner sphere may have
/// reached the second part.
pub fn has_sunk(state: &State, pair: &Pair) -> bool {
    let ([a, b], part) = (state.bodies_of(pair), &state.parts[pair.parts[0]]);
    let (turn, others_turn) = (
        a.displacement.angle * part.local.position.length(),
        b.displacement.angle * pair.rotation_radii[1],
    );
    let closed = pair.axis.dot(a.displacement.shift - b.displacement.shift) + turn + others_turn;
    closed > pair.separation + (1.0 - INNER_SPHERE_PER_INNER_RADIUS) * part.extent.inner_radius
}

/// A sphere at the centre of a part, as a part of the same body.
pub fn inner_sphere_of(part: &Part, radius: f32) -> Part {
    let mut sphere = Part {
        shape: Convex::Sphere { radius },
        skin: 0.0,
        ..part.clone()
    };
    sphere.place(part.local * Pose::new(part.shape.inner_ball().0, Rot::IDENTITY));
    sphere
}

/// When the first part's inner sphere hits the second part, and the radius that was used.
pub fn inner_sphere_impact(moving: &MovingPair) -> Option<(f32, f32)> {
    /// A sphere that starts too near the surface is shrunk to this share of its distance from it.
    const SHRUNK: f32 = 0.9;

    let [part, other] = moving.parts;
    let full = INNER_SPHERE_PER_INNER_RADIUS * part.extent.inner_radius;
    let with = |sphere| MovingPair {
        parts: [sphere, other],
        // The centre's side is worth tracking even where rounding makes it uncertain.
        rounding: 0.0,
        ..*moving
    };
    let probe = inner_sphere_of(part, full);
    let (manifold, _) = with(&probe).contact(full);
    let room = full + manifold.separation;
    let sphere = (room > 0.05 * full).then(|| inner_sphere_of(part, full.min(SHRUNK * room)))?;
    let time = with(&sphere).time_at_separation(0.0)?;
    // If it is still sinking, the impact is now. Were it let go on until the shrunken sphere hit,
    // it would get a little deeper in every step.
    let normal = probe.pose_in(moving.trajectories[0].frame).rotation * manifold.normal;
    let middle = moving.trajectories[0].frame * probe.local.position;
    let [own, others] = moving
        .trajectories
        .map(|trajectory| trajectory.velocity_at(middle));
    let (wait, [a, b]) = (time - moving.time(), moving.trajectories);
    let direction = (own - others + (a.acceleration - b.acceleration) * (0.5 * wait)) * wait;
    let sinks = normal.dot(direction) > 0.5 * (1.0 - SHRUNK) * room;
    Some(if room <= full && sinks {
        (moving.time(), room)
    } else {
        (time, sphere.size)
    })
}
