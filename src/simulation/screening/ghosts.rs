//! Mutes the contacts that a floor's seams cause.
//!
//! A body that glides over flush tiles or triangles comes upon the edge of each next one, and would
//! trip on it. But it cannot hit what lies under the plane that already bears it. This needs no
//! knowledge of how pieces adjoin, so it holds between separate colliders as it does within a mesh.

use crate::math::{Pose, Vec3};
use crate::simulation::state::{Part, State};
use crate::simulation::tuning::{FACE_ANGLE, FLUSH_PER_MARGIN, FLUSH_SLOPE};
use crate::simulation::{PairId, PartId};

/// The plane in which a piece of the surroundings meets a moving part.
#[derive(Clone, Copy)]
pub struct Support {
    pub point: Vec3,
    /// Towards the moving part.
    pub normal: Vec3,
}

impl Support {
    fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }

    /// How far a piece, on a body at `frame`, stands out of the plane.
    fn rise_of(&self, piece: &Part, frame: Pose) -> f32 {
        let pose = piece.pose_in(frame);
        let upward = pose.rotation.inverse() * self.normal;
        self.height_of(pose.position) + piece.shape.farthest_along(upward)
    }

    fn is_pierced_by(&self, piece: &Part, frame: Pose, tolerance: f32) -> bool {
        let size = piece.shape.reach_from(piece.shape.inner_ball().0);
        self.rise_of(piece, frame) > tolerance + FLUSH_SLOPE * size
    }

    /// Whether a piece's top lies in the plane, and it has a face there.
    pub fn is_flush_with(&self, piece: &Part, frame: Pose, tolerance: f32) -> bool {
        let upward = piece.pose_in(frame).rotation.inverse() * self.normal;
        self.rise_of(piece, frame).abs() <= 2.0 * tolerance
            && piece.shape.has_face_along(upward, FACE_ANGLE)
    }
}

/// A pair's contact, seen from the side that moves over the other.
struct Footing {
    pair: PairId,
    support: Support,
    is_muted: bool,
}

fn footing(state: &State, id: PairId, mover: PartId) -> Option<Footing> {
    let (pair, contact) = (&state.pairs[id], &state.contacts[id]);
    let side = usize::from(pair.mover.filter(|_| pair.point_count > 0)?);
    let bodies = state.bodies_of(pair);
    let normal = bodies[1].frame.rotation * contact.normal;
    let support = Support {
        point: bodies[1 - side].frame * contact.points[0].anchors[1 - side],
        normal: if side == 0 { -normal } else { normal },
    };
    (pair.parts[side] == mover).then_some(Footing {
        pair: id,
        support,
        is_muted: false,
    })
}

/// The planes that bore a part in the last step.
pub fn supports_of(state: &State, mover: PartId) -> impl Iterator<Item = Support> {
    let pairs = state.pairs_of_part.of(mover);
    pairs
        .filter(|&id| state.contact_forces[id].bears_load())
        .filter_map(move |id| Some(footing(state, id, mover)?.support))
}

/// Reused from part to part.
#[derive(Default)]
pub(super) struct Judge {
    footings: Vec<Footing>,
}

impl Judge {
    /// Adds to `muted` those of a part's pairs that are `doubted` and prove to be ghosts.
    pub fn find_ghosts(
        &mut self,
        state: &State,
        mover: PartId,
        doubted: impl Fn(PairId) -> bool,
        muted: &mut Vec<PairId>,
    ) {
        let footings = &mut self.footings;
        footings.clear();
        footings.extend(
            state
                .pairs_of_part
                .of(mover)
                .filter_map(|id| footing(state, id, mover)),
        );
        // Farthest first: of two that each make the other needless, the nearer must be left.
        let clearance = |footing: &Footing| state.pairs[footing.pair].clearance;
        footings.sort_by(|a, b| {
            clearance(b)
                .total_cmp(&clearance(a))
                .then(a.pair.cmp(&b.pair))
        });
        for index in 0..footings.len() {
            let suspect = &footings[index];
            let mut others = footings.iter().filter(|other| !other.is_muted);
            if doubted(suspect.pair) && others.any(|other| hides(state, other, suspect)) {
                muted.push(suspect.pair);
                footings[index].is_muted = true;
            }
        }
    }
}

/// Whether the suspect's contact lies under the plane of another, and pushes in a way that that does not.
fn hides(state: &State, bearer: &Footing, suspect: &Footing) -> bool {
    let (pair, contact) = (&state.pairs[suspect.pair], &state.contacts[suspect.pair]);
    let (plane, normal) = (bearer.support, suspect.support.normal);
    let side = usize::from(pair.mover == Some(1));
    let mover = &state.parts[pair.parts[side]];
    let tolerance = FLUSH_PER_MARGIN * pair.margin;
    // A part that has sunk deeper here than into its bearer has left that plane, over a ledge say.
    if normal.distance(plane.normal) <= mover.flush_angle()
        || pair.clearance < state.pairs[bearer.pair].clearance - tolerance
    {
        return false;
    }
    let frame = state.bodies[pair.bodies[1 - side]].frame;
    let mut points = contact.points[..pair.point_count.into()].iter();
    if points.any(|point| plane.height_of(frame * point.anchors[1 - side]) > tolerance) {
        return false;
    }
    let piece = &pair.couple().shapes(&state.parts)[1 - side];
    let outward = piece.pose_in(frame).rotation.inverse() * normal;
    // A face is real if it lies open to the sky beyond a ridge, or is the foot of a wall or ramp.
    let is_open = normal.dot(plane.normal) > 0.5
        && piece
            .shape
            .has_face_along(outward, FACE_ANGLE.min(mover.flush_angle()));
    let rises = piece.shape.has_face_along(outward, FACE_ANGLE)
        && plane.is_pierced_by(piece, frame, tolerance);
    !(is_open || rises)
}
