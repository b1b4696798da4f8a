//! Disables contacts on internal edges, which cause what Box2D calls ghost collisions.
//!
//! A body that slides over flush tiles or triangles meets the edge of each next one, and would trip
//! on it. But it cannot really hit what lies under a plane that already supports it. So, given a
//! supporting contact's point p and normal n, another contact with a different normal is disabled
//! if all its points x have
//!
//! ```text
//! n · (x - p) ≤ tolerance
//! ```
//!
//! The usual cure marks a mesh's edges from their adjacency. This rule is the project's own. It
//! needs no adjacency, so it works between separate colliders as well as within a mesh.

use crate::math::lanes::prefetch;
use crate::math::{DVec3, Vec3, WorldPose};
use crate::simulation::state::{ContactPoint, Pair, Part, State};
use crate::simulation::storage::IdSet;
use crate::simulation::tuning::{FACE_ANGLE, FLUSH_PER_MARGIN, FLUSH_SLOPE, ROLLING_FLUSH_ANGLE};
use crate::simulation::{PairId, PartId};

pub(super) const MOVERS_PER_BLOCK: usize = 64;
/// Only this many of a part's nearest contacts may hide another, or the cost would be quadratic.
const MAX_SUPPORTS: usize = 48;

/// The plane of a contact between a moving part and a piece of its surroundings.
#[derive(Clone, Copy)]
pub struct SupportPlane {
    pub point: DVec3,
    /// Towards the moving part.
    pub normal: Vec3,
}

impl SupportPlane {
    fn height_of(&self, point: DVec3) -> f32 {
        self.normal.dot((point - self.point).as_vec3())
    }

    /// How far a piece, on a body at `frame`, sticks out above the plane.
    fn protrusion_of(&self, piece: &Part, frame: WorldPose) -> f32 {
        let pose = piece.pose_in(frame);
        let upward = pose.rotation.inverse() * self.normal;
        self.height_of(pose.position) + piece.shape.support_distance(upward) + piece.skin
    }

    /// Whether a piece rises through the plane, as a wall does.
    fn is_pierced_by(&self, piece: &Part, frame: WorldPose, tolerance: f32) -> bool {
        let size = piece
            .shape
            .bounding_radius_about(piece.shape.inner_ball().0);
        self.protrusion_of(piece, frame) > tolerance + FLUSH_SLOPE * size
    }

    /// Whether a piece's top lies in the plane, and it has a face there.
    pub fn is_flush_with(&self, piece: &Part, frame: WorldPose, tolerance: f32) -> bool {
        let upward = piece.pose_in(frame).rotation.inverse() * self.normal;
        self.protrusion_of(piece, frame).abs() <= 2.0 * tolerance
            && piece.shape.angle_to_a_face(upward) <= FACE_ANGLE
    }
}

/// A pair's contact, seen from the part that moves over the other.
struct SurfaceContact {
    pair: PairId,
    support: SupportPlane,
    separation: f32,
    is_internal_edge: bool,
}

/// `None` unless the pair has points, and `mover` is its moving part.
#[inline(always)]
fn surface_contact(state: &State, id: PairId, mover: PartId) -> Option<SurfaceContact> {
    let pair = &state.pairs[id];
    let side = usize::from(pair.side_over_surface.filter(|_| pair.point_count > 0)?);
    let (contact, bodies) = (&state.contacts[id], state.bodies_of(pair));
    let normal = bodies[1].frame.rotation * contact.normal;
    let support = SupportPlane {
        point: contact.frame_of(1 - side, bodies) * contact.points[0].anchors[1 - side],
        normal: if side == 0 { -normal } else { normal },
    };
    (pair.parts[side] == mover).then_some(SurfaceContact {
        pair: id,
        support,
        separation: pair.separation,
        is_internal_edge: false,
    })
}

/// The planes of the contacts that bore a load on a part in the last step.
pub fn support_planes(state: &State, mover: PartId) -> impl Iterator<Item = SupportPlane> {
    let pairs = state.pairs_of_part.of(mover);
    pairs
        .filter(|&id| state.contact_forces[id].bears_load())
        .filter_map(move |id| Some(surface_contact(state, id, mover)?.support))
}

#[derive(Clone, Copy)]
pub(super) enum Finding {
    /// The pair's contact is to be disabled.
    InternalEdge(PairId),
    /// The pair's face continues in another piece, so their manifolds may be merged.
    Coplanar(PairId),
}

/// One thread's working memory.
#[derive(Default)]
pub(super) struct EdgeSearch {
    /// The pairs that have points, for each part of a block.
    pairs: Vec<Vec<PairId>>,
    contacts: Vec<SurfaceContact>,
}

impl EdgeSearch {
    /// Finds these parts' contacts on internal edges, and their candidates for merging. Only an
    /// `unfiltered` contact that bore no load can be on an internal edge.
    pub fn find_internal_edges(
        &mut self,
        state: &State,
        movers: &[PartId],
        unfiltered: &IdSet<PairId>,
        findings: &mut Vec<Finding>,
    ) {
        let Self { pairs, contacts } = self;
        let has_points = |id| state.touching_pairs.contains(id) | unfiltered.contains(id);
        state
            .pairs_of_part
            .of_each::<MOVERS_PER_BLOCK>(movers, pairs, has_points);
        for (place, &mover) in movers.iter().enumerate() {
            for &id in pairs.get(place + 1).into_iter().flatten() {
                prefetch(&state.pairs[id], size_of::<Pair>());
                if let Some(contact) = state.contacts.get(id) {
                    contact.prefetch_head();
                }
                prefetch(&state.contact_forces[id], 1);
            }
            if pairs[place].len() > 1 {
                contacts.clear();
                for &id in &pairs[place] {
                    if let Some(contact) = surface_contact(state, id, mover) {
                        contacts.push(contact);
                    }
                }
                find_hidden(state, contacts, unfiltered, findings);
                findings.extend(merge_candidate(state, mover, contacts).map(Finding::Coplanar));
            }
        }
    }
}

/// Reports those of one part's contacts that another of them hides.
fn find_hidden(
    state: &State,
    contacts: &mut [SurfaceContact],
    unfiltered: &IdSet<PairId>,
    findings: &mut Vec<Finding>,
) {
    // Farthest first: of two contacts that would hide each other, the nearer must be kept.
    contacts.sort_unstable_by(|a, b| {
        b.separation
            .total_cmp(&a.separation)
            .then(a.pair.cmp(&b.pair))
    });
    let nearest = contacts.len().saturating_sub(MAX_SUPPORTS);
    for index in 0..contacts.len() {
        let id = contacts[index].pair;
        let is_suspect = unfiltered.contains(id) && !state.contact_forces[id].bears_load();
        if is_suspect && is_hidden(state, &contacts[index], &contacts[nearest..]) {
            findings.push(Finding::InternalEdge(id));
            contacts[index].is_internal_edge = true;
        }
    }
}

/// Whether the suspect lies under the plane of another contact, and has a different normal.
fn is_hidden(state: &State, suspect: &SurfaceContact, contacts: &[SurfaceContact]) -> bool {
    let (pair, contact) = (&state.pairs[suspect.pair], &state.contacts[suspect.pair]);
    let (side, normal) = (
        usize::from(pair.side_over_surface == Some(1)),
        suspect.support.normal,
    );
    let flush_angle = state.parts[pair.parts[side]].flush_angle();
    let tolerance = FLUSH_PER_MARGIN * pair.margin;
    let others = &contact.points[1..pair.point_count.into()];
    let place = |point: &ContactPoint| {
        contact.frame_of(1 - side, state.bodies_of(pair)) * point.anchors[1 - side]
    };
    // A part that is deeper here than in its support has left that plane, as over a ledge.
    let covers = |supporter: &&SurfaceContact| {
        !supporter.is_internal_edge
            && normal.distance_squared(supporter.support.normal) > flush_angle * flush_angle
            && suspect.separation >= supporter.separation - tolerance
            && supporter.support.height_of(suspect.support.point) <= tolerance
            && (others.iter()).all(|it| supporter.support.height_of(place(it)) <= tolerance)
    };
    let mut planes = contacts
        .iter()
        .filter(covers)
        .map(|it| it.support)
        .peekable();
    if planes.peek().is_none() {
        return false;
    }
    let askew = angle_to_a_face(state, pair, 1 - side, normal);
    // A contact on a face is real if the face lies beyond a ridge, or is the foot of a wall or ramp.
    planes.any(|plane| {
        let is_open = askew <= FACE_ANGLE.min(flush_angle) && normal.dot(plane.normal) > 0.5;
        let is_pierced = |piece: &Part, frame| plane.is_pierced_by(piece, frame, tolerance);
        !(is_open || askew <= FACE_ANGLE && state.with_side(pair, 1 - side, is_pierced))
    })
}

/// From a direction in the world to the nearest normal of a face of one side of a pair.
#[inline]
fn angle_to_a_face(state: &State, pair: &Pair, side: usize, direction: Vec3) -> f32 {
    let piece = &state.parts[pair.parts[side]];
    if let (1, Some(mesh), Some(id)) = (side, &piece.mesh, pair.element) {
        let rotation = piece.rotation_in(state.bodies[piece.body].frame.rotation);
        return mesh.angle_to_a_face(id, rotation.inverse() * direction);
    }
    state.with_side(pair, side, |piece, frame| {
        (piece.shape).angle_to_a_face(piece.pose_in(frame).rotation.inverse() * direction)
    })
}

/// A pair whose plane may serve for several of the part's contacts. It is the nearest one for which
/// another contact of the same collider has the same normal. For a wheel, or a part that penetrates
/// deeply, any other piece with a parallel face will do.
fn merge_candidate(state: &State, mover: PartId, contacts: &[SurfaceContact]) -> Option<PairId> {
    let part = &state.parts[mover];
    // A sphere has only one point in any case, and one element cannot stand for a whole mesh.
    if part.shape.is_spherical()
        || part.mesh.is_some()
        || contacts.iter().any(|it| state.pairs[it.pair].is_merged)
    {
        return None;
    }
    let piece_of = |pair: &Pair| usize::from(pair.side_over_surface == Some(0));
    let plain = (contacts.iter().rev()).filter(|it| state.pairs[it.pair].can_merge());
    // A part that has pierced a mesh is pushed different ways by neighbouring triangles.
    let deepest = plain.clone().next()?.pair;
    if state.pairs[deepest].has_pierced(part) {
        return Some(deepest);
    }
    let goes_by_faces = part.rolling_radius().is_some() || state.pairs[deepest].is_deep(part);
    let middle = part.pose_in(state.bodies[part.body].frame) * part.shape.inner_ball().0;
    let is_real = |it: &&SurfaceContact| {
        !it.is_internal_edge
            && state.contacts[it.pair].time_of_impact.is_none()
            && it.support.height_of(middle) > 0.0
    };
    // Try the four nearest, since some of them may be at an edge.
    let mut supporters = plain.clone().filter(is_real).take(4);
    let supporter = supporters.find(|supporter| {
        let (own, up) = (&state.pairs[supporter.pair], supporter.support.normal);
        let collider = state.parts[own.parts[piece_of(own)]].collider;
        plain
            .clone()
            .filter(|it| it.pair != supporter.pair)
            .any(|other| {
                let (pair, side) = (&state.pairs[other.pair], piece_of(&state.pairs[other.pair]));
                if goes_by_faces {
                    angle_to_a_face(state, pair, side, up) <= ROLLING_FLUSH_ANGLE
                } else {
                    other.support.normal.distance(up) <= ROLLING_FLUSH_ANGLE
                        && state.parts[pair.parts[side]].collider == collider
                }
            })
    });
    Some(supporter?.pair)
}
