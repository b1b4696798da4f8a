//! Collides one part with the plane of a flat surface, and finds the piece under each contact
//! point.

use arrayvec::ArrayVec;

use crate::geometry::{Convex, Obstacle, PairCache, collide};
use crate::math::{Pose, Rot, Vec3, WorldPose};
use crate::simulation::narrow_phase::{
    is_turning, max_approach, may_bounce, needs_ccd, resting_approach, reuse_within,
    speculative_margins,
};
use crate::simulation::state::{Closeup, Contact, ContactForces, ContactPoint, Pair, Part, State};
use crate::simulation::tuning::{FACE_ANGLE, LEVEL_PER_MARGIN, PERSISTENT_DRIFT_PER_MARGIN};
use crate::simulation::{BodyKind, ColliderId, PairId, PartId};

/// What a thread has found, to be applied to the state afterwards.
#[derive(Clone, Copy)]
#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost an allocation for each contact"
)]
pub enum Change {
    Unmerge(PartId),
    Assign(PairId, Role),
    Hold(PairId, MergedManifold),
}

/// What becomes of a pair that holds no points.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its piece is under the plane, so the merged manifold stands in for it.
    Idle,
    /// It goes back to the narrow phase.
    Unmerged,
}

/// The merged points that lie on one collider and material, with their sides ordered as in the pair
/// that holds them.
#[derive(Clone, Copy)]
pub struct MergedManifold {
    pub contact: Contact,
    pub point_count: u8,
    pub forces: ContactForces,
    pub separation: f32,
    pub axis: Vec3,
    pub is_direct: bool,
}

/// A part's manifold against a plane. The contact has the part first.
struct PlaneManifold<'a> {
    state: &'a State,
    /// The pair whose piece gave the plane, with its axis set to the plane's normal.
    pair: Pair,
    /// Which side of the pair the moving part is on.
    side: usize,
    contact: Contact,
    point_count: usize,
    separation: f32,
    /// The height of the lowest hull vertex that the manifold leaves out.
    headroom: f32,
    needs_ccd: bool,
    /// The frame that the plane and the second anchors are in.
    ground: WorldPose,
    /// Its Y axis is the normal.
    plane: Pose,
    /// If the part is taken to have pierced the surface: a point of the plane inside it. Unless
    /// that is on a piece, the part only reaches round a rim, as a ladder does through a hatch.
    crossing: Option<Vec3>,
    /// Whether pieces of other colliders may join. A wheel needs that, and so does a part that
    /// penetrates deeply. What rests on a face is steady enough with a manifold for each collider.
    spans_colliders: bool,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Merger {
    /// The pairs that are merged now or may be, each with whether its piece is under the plane.
    pieces: Vec<(PairId, ColliderId, bool)>,
}

impl Merger {
    /// Merges a part's contacts in the plane of the face that this pair touches. `None` if some
    /// point would be over no piece, or if the part needs CCD.
    pub fn merge(&mut self, state: &State, id: PairId, changes: &mut Vec<Change>) -> Option<()> {
        let manifold = PlaneManifold::under(state, id)?;
        let holders = self.find_holders(&manifold)?;
        let is_held = |collider| holders.iter().any(|&(_, holder)| holder == collider);
        let is_idle = |&(_, collider, is_under): &(PairId, _, bool)| is_under && is_held(collider);
        self.pieces
            .retain(|piece| is_idle(piece) || state.pairs[piece.0].is_merged);

        let mut load = WarmStart::default();
        self.pieces
            .iter()
            .for_each(|&(id, ..)| load.take(&manifold, id));
        if manifold.needs_ccd
            && !manifold
                .pair
                .is_deep(&state.parts[manifold.pair.parts[manifold.side]])
            && load.normal == [0.0; 4]
        {
            return None;
        }

        for piece in &self.pieces {
            let (pair, is_idle) = (&state.pairs[piece.0], is_idle(piece));
            let was_idle = pair.is_merged && pair.point_count == 0;
            if !(is_idle && was_idle || holders.iter().any(|&(id, _)| id == piece.0)) {
                let role = if is_idle { Role::Idle } else { Role::Unmerged };
                changes.push(Change::Assign(piece.0, role));
            }
        }

        for (index, &(id, _)) in holders.iter().enumerate() {
            if holders[..index].iter().all(|&(other, _)| other != id) {
                let points = (0..holders.len()).filter(|&point| holders[point].0 == id);
                changes.push(Change::Hold(id, manifold.merged_for(id, points, &load)));
            }
        }
        Some(())
    }

    /// For each point, the collider under it and the one pair that holds the points on that
    /// collider and material.
    fn find_holders(
        &mut self,
        manifold: &PlaneManifold,
    ) -> Option<ArrayVec<(PairId, ColliderId), 4>> {
        let (state, mut holders) = (manifold.state, [None; 4]);
        let mut crossing = manifold.crossing;
        self.pieces.clear();
        for id in state.pairs_of_part.of(manifold.pair.parts[manifold.side]) {
            let pair = &state.pairs[id];
            let Some(piece) = manifold.piece_of(pair) else {
                continue;
            };
            let (shape, pose) = manifold.placed_shape(pair, piece);
            let plane = pose.to_local(manifold.plane);
            let (up, tolerance) = (
                plane.rotation * Vec3::Y,
                manifold.tolerance(pair, &shape, plane),
            );
            let is_under = shape.support_distance(up) - up.dot(plane.position) <= tolerance;
            self.pieces.push((id, piece.collider, is_under));
            if !is_under {
                continue;
            }
            let bounds = shape.aabb(Pose::IDENTITY);
            let holds = |foot: Vec3| {
                bounds.distance_squared(foot) <= tolerance * tolerance
                    && Obstacle::Convex(&shape)
                        .nearest_to(foot, tolerance)
                        .is_some()
            };
            for (holder, point) in holders.iter_mut().zip(manifold.points()) {
                let foot = pose.to_local_point(point.anchors[1]) - up * piece.skin;
                if (holder.is_none() || pair.point_count > 0 && pair.is_merged) && holds(foot) {
                    *holder = Some((id, piece.collider));
                }
            }
            crossing.take_if(|point| holds(pose.to_local_point(*point)));
        }
        crossing.is_none().then_some(())?;
        let holders = holders[..manifold.point_count].iter().copied();
        let holders: ArrayVec<_, 4> = holders.collect::<Option<_>>()?;
        // Prefer the pair that is a holder already, which then keeps its graph colour.
        let surface_of = |(id, collider): (PairId, ColliderId)| {
            let pair = &state.pairs[id];
            let piece = pair.parts[usize::from(pair.side_over_surface == Some(0))];
            (collider, state.parts[piece].material_of(pair.element))
        };
        let surfaces = ArrayVec::<_, 4>::from_iter(holders.iter().map(|&it| surface_of(it)));
        let holder_of = |surface| {
            let own = holders
                .iter()
                .zip(&surfaces)
                .filter(|it| it.1 == surface)
                .map(|it| *it.0);
            own.min_by_key(|&(id, _)| !state.manifold_holders.contains(id))
        };
        surfaces.iter().map(holder_of).collect()
    }
}

impl<'a> PlaneManifold<'a> {
    /// Collides a pair's moving part with the plane of the face that it touches, if it touches a
    /// face.
    fn under(state: &'a State, id: PairId) -> Option<Self> {
        let (mut pair, old) = (state.pairs[id], &state.contacts[id]);
        let (side, settings) = (usize::from(pair.side_over_surface?), &state.settings);
        let (bodies, shapes) = (
            state.bodies_of(&pair),
            pair.shape_pair().shapes(&state.parts),
        );
        let displacements @ [a, b] = bodies.map(|body| &body.predicted);
        let closeup = state.closeup_of(&pair, [&shapes[0], &shapes[1]]);
        let (second, frame) = Closeup::or(&closeup, &shapes[1], bodies[1].frame);
        let (parts, frames) = ([&*shapes[0], second], [bodies[0].frame, frame]);
        // A vast part that moves over small ones has no use for their plane.
        (side == 0 || closeup.is_none()).then_some(())?;
        let (part, piece) = (parts[side], parts[1 - side]);
        let up = piece.local.rotation.inverse()
            * [-old.normal, old.found_at.rotation.inverse() * old.normal][side];
        let (normal, point) = piece.shape.plane_toward(up)?;
        let has_pierced = pair.has_pierced(part);
        let is_on_face = normal.distance(up) <= FACE_ANGLE;
        (has_pierced || is_on_face).then_some(())?;
        let (normal, point) = (piece.local.rotation * normal, piece.local * point);

        let ground = frames[1 - side];
        let in_ground = ground.to_local(frames[side]);
        let pose = part.pose_in(in_ground);
        // A mesh has two sides. A part that has pierced it belongs on the side of its centre.
        let middle = pose * part.shape.inner_ball().0;
        let height = normal.dot(middle - point);
        (height > 0.0 || has_pierced).then_some(())?;
        let normal = normal * height.signum();

        let origin = pose.position - normal * normal.dot(pose.position - point);
        let plane = Pose::new(origin, Rot::from_arc(Vec3::Y, normal));
        pair.axis = ground.rotation * normal * [-1.0, 1.0][side];
        let mut manifold = collide(
            &part.shape,
            &Convex::HalfSpace,
            pose.to_local(plane),
            speculative_margins(&pair, a, b).beyond(part.skin + piece.skin),
            settings.narrow_phase,
            &mut PairCache::default(),
        );
        manifold.inflate([part.skin, piece.skin]);
        (manifold.count > 0 && !is_turning(&pair, parts, displacements)).then_some(())?;

        let crossing = (!is_on_face || height <= 0.0).then(|| {
            let points = manifold.points[..manifold.count].iter();
            let deepest = points.min_by(|a, b| a.separation.total_cmp(&b.separation));
            let deepest = deepest.map_or(middle, |it| pose * it.on_a);
            let drop = normal.dot(middle - deepest).max(f32::MIN_POSITIVE);
            middle.lerp(deepest, (height.abs() / drop).min(1.0))
        });

        let (mut contact, mut point_count) = (Contact::default(), manifold.count);
        contact.record([part, piece], in_ground, &manifold);
        (contact.normal, contact.pivot) = (-normal, Closeup::pivot_of(&closeup));
        if manifold.headroom.is_finite() && pair.is_merged {
            let mut old = *old;
            old.move_pivot(contact.pivot);
            let points = old.points.map(|point| in_order(point, side));
            let (old, forces) = (
                &points[..pair.point_count.into()],
                &state.contact_forces[id],
            );
            let drift = PERSISTENT_DRIFT_PER_MARGIN * pair.margin;
            point_count = contact.keep_loaded_points(point_count, old, forces, drift);
        }
        let (separation, closing) = (manifold.separation, max_approach(&pair, a, b));
        pair.separation = separation;
        Some(Self {
            state,
            side,
            contact,
            point_count,
            separation,
            headroom: manifold.headroom,
            needs_ccd: settings.ccd
                && needs_ccd(parts, closing, separation, settings)
                && (closing > resting_approach(&pair, bodies, settings)
                    || may_bounce(parts, closing, settings)),
            plane,
            crossing,
            ground,
            spans_colliders: part.rolling_radius().is_some() && point_count <= 2
                || pair.is_deep(part),
            pair,
        })
    }

    fn points(&self) -> &[ContactPoint] {
        &self.contact.points[..self.point_count]
    }

    fn ground(&self) -> &'a Part {
        &self.state.parts[self.pair.parts[1 - self.side]]
    }

    /// If another of the part's pairs may be merged: its piece.
    fn piece_of(&self, pair: &Pair) -> Option<&'a Part> {
        let side = usize::from(pair.side_over_surface?);
        let (piece, ground) = (&self.state.parts[pair.parts[1 - side]], self.ground());
        let are_static = pair.kinds[1 - side] == BodyKind::Static
            && self.pair.kinds[1 - self.side] == BodyKind::Static;
        let may_join = piece.collider == ground.collider
            || (self.spans_colliders || pair.is_merged)
                && (are_static || piece.body == ground.body);
        (pair.can_merge() && may_join && piece.skin == ground.skin).then_some(piece)
    }

    /// The frame of a piece's body in the ground's.
    fn frame_of(&self, piece: &Part) -> Pose {
        let frame = self.state.bodies[piece.body].frame;
        if piece.body == self.ground().body && self.contact.pivot.is_none() {
            Pose::IDENTITY
        } else {
            self.ground.to_local(frame)
        }
    }

    /// The shape of a pair's piece, and its pose in the ground's frame.
    fn placed_shape(&self, pair: &Pair, piece: &Part) -> (Convex, Pose) {
        if !piece.is_vast() {
            return piece.placed_shape(pair.element, self.frame_of(piece));
        }
        let side = usize::from(pair.side_over_surface == Some(0));
        self.state.with_side(pair, side, |near, frame| {
            (
                near.shape.clone(),
                near.pose_in(self.ground.to_local(frame)),
            )
        })
    }

    /// How far a piece may be out of the plane. `plane` is in the piece's frame.
    fn tolerance(&self, pair: &Pair, piece: &Convex, plane: Pose) -> f32 {
        // Rounding moves a point across a level plane far less than along it.
        let up = (plane.rotation * Vec3::Y).abs();
        let far = piece.aabb(Pose::IDENTITY).size() + plane.position.abs();
        LEVEL_PER_MARGIN * pair.margin + 4.0 * f32::EPSILON * far.dot(up)
    }

    /// The manifold that a pair is to hold, made of these points.
    fn merged_for(
        &self,
        id: PairId,
        points: impl Iterator<Item = usize>,
        load: &WarmStart,
    ) -> MergedManifold {
        let (state, pair) = (self.state, &self.state.pairs[id]);
        let side = usize::from(pair.side_over_surface == Some(1));
        let (parts, [a, b]) = (pair.parts.map(|id| &state.parts[id]), state.bodies_of(pair));
        let shapes = pair.shape_pair().shapes(&state.parts);
        let closeup = if side == 0 {
            state.closeup_of(pair, [&shapes[0], &shapes[1]])
        } else {
            None
        };
        let (frame, found_at) = match &closeup {
            Some(it) => (self.ground.to_local(it.frame), it.frame.to_local(a.frame)),
            None => (self.frame_of(parts[1 - side]), b.frame.to_local(a.frame)),
        };
        let down = frame.rotation.inverse() * self.contact.normal;
        let mut contact = Contact {
            found_at,
            pivot: Closeup::pivot_of(&closeup),
            reuse_within: reuse_within(pair.margin, self.headroom, [parts[side]; 2]),
            bounding_radius: parts[0].extent.bounding_radius,
            normal: [down, found_at.rotation * -down][side],
            mixed_material: shapes[0].mixed_with(&shapes[1]),
            ..Contact::default()
        };
        let (mut forces, mut count) = (ContactForces::default(), 0);
        for index in points {
            let mut point = self.contact.points[index];
            point.anchors[1] = frame.to_local_point(point.anchors[1]);
            contact.points[count] = in_order(point, side);
            forces.normal_mut()[count] = load.normal[index];
            count += 1;
        }
        let total = load.normal.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let share = forces.normal().iter().sum::<f32>() / total;
        forces.set_friction(
            load.friction * share * [1.0, -1.0][side],
            load.twist * share,
        );
        MergedManifold {
            contact,
            point_count: count as u8,
            forces,
            separation: self.separation,
            axis: b.frame.rotation * contact.normal,
            is_direct: load.is_direct,
        }
    }
}

/// The forces that the merged pairs applied in the last substep, gathered for warm starting.
#[derive(Default)]
struct WarmStart {
    /// At each of the new points.
    normal: [f32; 4],
    friction: Vec3,
    twist: f32,
    is_direct: bool,
}

impl WarmStart {
    /// Adds a pair's forces. Each old point's normal force goes to the nearest new point.
    fn take(&mut self, manifold: &PlaneManifold, id: PairId) {
        let (state, pair) = (manifold.state, &manifold.state.pairs[id]);
        if pair.point_count == 0 {
            return;
        }
        let (side, forces) = (
            usize::from(pair.side_over_surface == Some(1)),
            &state.contact_forces[id],
        );
        let points = &state.contacts[id].points[..pair.point_count.into()];
        for (old, load) in points.iter().zip(forces.normal()) {
            let distance = |&index: &usize| {
                (manifold.points()[index].anchors[0].distance_squared(old.anchors[side])).to_bits()
            };
            self.normal[(0..manifold.point_count).min_by_key(distance).unwrap_or(0)] += load;
        }
        self.friction += forces.friction() * [1.0, -1.0][side];
        self.twist += forces.twist();
        self.is_direct |= state.direct_pairs.contains(id);
    }
}

/// Swaps a point's anchors between a pair's order, where the moving part is on `side`, and the
/// order that has it first.
fn in_order(mut point: ContactPoint, side: usize) -> ContactPoint {
    point.anchors.swap(0, side);
    point
}
