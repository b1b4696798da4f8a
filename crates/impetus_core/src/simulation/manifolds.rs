//! Read-only views of the last step's contacts and impacts, in world space.

use arrayvec::ArrayVec;

use super::ccd::Impact;
use super::narrow_phase::gap_between;
use super::state::Pair;
use super::{BodyId, ColliderId, PairId, PartId, Simulation};
use crate::geometry::{ContactFeatures, Convex, ElementId, Roundness, SubShape};
use crate::math::{DVec3, Vec3, WorldPose};

/// Names a manifold from step to step. Those of the same two bodies sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ManifoldKey {
    /// The lower id first.
    pub bodies: [BodyId; 2],
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// A contact for the solver, between these parts, and this element of the second if it is a mesh.
    Parts([PartId; 2], Option<ElementId>),
    /// An impact that CCD resolved, by its index in the step.
    Impact(u32),
}

/// A contact or an impact of the last step.
pub struct ManifoldView {
    pub key: ManifoldKey,
    /// The body of the smaller part first, as in the points' features.
    pub bodies: [BodyId; 2],
    pub colliders: [ColliderId; 2],
    /// The direction in which the first body is pushed.
    pub normal: Vec3,
    pub points: ArrayVec<PointView, 4>,
    /// The size of the smaller part.
    pub size: f32,
    /// Along the surface and about the normal, over the step.
    pub friction_impulses: (f32, f32),
    /// Seconds into the step, if a sweep found it.
    pub time_of_impact: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct PointView {
    /// On the first body, carried along to where that is now.
    pub position: DVec3,
    /// The penetration when the step began. It is negative across a gap.
    pub depth: f32,
    /// Along the normal, over the whole step.
    pub impulse: f32,
    pub features: Option<ContactFeatures>,
    /// Where it is on each collider.
    pub sub_shapes: [SubShape; 2],
}

impl ManifoldKey {
    fn new([a, b]: [BodyId; 2], source: Source) -> Self {
        let bodies = [a.min(b), a.max(b)];
        Self { bodies, source }
    }

    fn of_pair(pair: &Pair) -> Self {
        Self::new(pair.bodies, Source::Parts(pair.parts, pair.element))
    }
}

impl Simulation {
    pub fn holds(&self, body: BodyId) -> bool {
        self.state.live_bodies.contains(body)
    }

    /// The distance between two colliders where they are now; negative if they overlap.
    pub fn gap_between(&self, colliders: [ColliderId; 2]) -> Option<f32> {
        let parts_of = |side: usize| self.state.parts_of_collider.of(colliders[side]);
        let pairs = parts_of(0).flat_map(|a| parts_of(1).map(move |b| [a, b]));
        pairs
            .filter(|ids| self.state.parts[ids[0]].is_counterpart_of(&self.state.parts[ids[1]]))
            .map(|parts| gap_between(&self.state, parts))
            .reduce(f32::min)
    }

    /// Those of the last step whose bodies have not been removed since.
    pub(super) fn impacts(&self) -> impl Iterator<Item = (ManifoldKey, &Impact)> {
        let numbered = (0..).zip(self.scratch.ccd.impacts());
        numbered
            .filter(|(_, impact)| {
                impact.impulse > 0.0 && impact.bodies.iter().all(|&id| self.holds(id))
            })
            .map(|(index, impact)| {
                (
                    ManifoldKey::new(impact.bodies, Source::Impact(index)),
                    impact,
                )
            })
    }

    pub fn manifolds(&self) -> impl Iterator<Item = ManifoldKey> {
        let pairs = self.state.touching_pairs.iter();
        pairs
            .map(|id| ManifoldKey::of_pair(&self.state.pairs[id]))
            .chain(self.impacts().map(|(key, _)| key))
    }

    pub fn manifolds_of(&self, body: BodyId) -> impl Iterator<Item = ManifoldKey> {
        let pairs = self.state.pairs_of_body(body);
        let impacts = self.impacts().map(|(key, _)| key);
        pairs
            .filter(|&id| self.state.touching_pairs.contains(id))
            .map(|id| ManifoldKey::of_pair(&self.state.pairs[id]))
            .chain(impacts.filter(move |key| key.bodies.contains(&body)))
    }

    /// `None` if this state has no such manifold.
    pub fn manifold(&self, key: ManifoldKey) -> Option<ManifoldView> {
        match key.source {
            Source::Parts(..) => self.touching_pair(key).map(|id| self.view_contact(id)),
            Source::Impact(index) => {
                let impact = self.scratch.ccd.impacts().get(index as usize)?;
                let is_same = ManifoldKey::new(impact.bodies, key.source) == key;
                is_same.then(|| self.view_impact(key, impact))
            }
        }
    }

    pub(super) fn touching_pair(&self, key: ManifoldKey) -> Option<PairId> {
        let Source::Parts([smaller, _], _) = key.source else {
            return None;
        };
        let state = &self.state;
        state.live_parts.contains(smaller).then_some(())?;
        state.pairs_of_part.of(smaller).find(|&id| {
            state.touching_pairs.contains(id) && ManifoldKey::of_pair(&state.pairs[id]) == key
        })
    }

    fn view_contact(&self, id: PairId) -> ManifoldView {
        let state = &self.state;
        let (pair, contact) = (&state.pairs[id], &state.contacts[id]);
        let impulses = &state.contact_impulses[id];
        let ([a, b], part) = (state.bodies_of(pair), &state.parts[pair.parts[0]]);
        // A corner turns with its body, but a shape that rolls leaves its point of contact underneath.
        let carried = if has_corners(&part.shape) {
            a.frame
        } else {
            WorldPose::new(a.frame.position, a.previous.rotation)
        };
        let colliders = pair.parts.map(|id| state.parts[id].collider);
        let a_in_b = contact.previous_second_frame(b).to_local(a.previous);
        let points = contact.points[..pair.point_count.into()].iter();
        let points = points
            .zip(impulses.normal())
            .map(|(point, &impulse)| PointView {
                position: carried * point.anchors[0],
                depth: contact
                    .normal
                    .dot(a_in_b * point.anchors[0] - point.anchors[1])
                    - point.extra_gap,
                impulse,
                features: Some(ContactFeatures(point.feature)),
                sub_shapes: [0, 1].map(|side| {
                    state.sub_shape(
                        colliders[side],
                        state.spot_of_contact(pair, side, contact.arms(point)[side]),
                    )
                }),
            });
        let [.., x, y, z, twist] = impulses.0.0;
        ManifoldView {
            key: ManifoldKey::of_pair(pair),
            bodies: pair.bodies,
            colliders,
            normal: b.frame.rotation * -contact.normal,
            points: points.collect(),
            size: part.size,
            friction_impulses: (Vec3::new(x, y, z).length(), twist.abs()),
            time_of_impact: contact.time_of_impact,
        }
    }

    fn view_impact(&self, key: ManifoldKey, impact: &Impact) -> ManifoldView {
        let point = PointView {
            position: impact.point,
            depth: 0.0,
            impulse: impact.impulse,
            features: None,
            sub_shapes: [0, 1].map(|side| {
                self.state
                    .sub_shape(impact.colliders[side], impact.spots[side])
            }),
        };
        ManifoldView {
            key,
            bodies: impact.bodies,
            colliders: impact.colliders,
            normal: -impact.normal,
            points: [point].into_iter().collect(),
            size: self.state.bodies[impact.bodies[0]].extent.bounding_radius,
            friction_impulses: (impact.friction_impulse, 0.0),
            time_of_impact: Some(impact.time),
        }
    }
}

pub(super) fn has_corners(shape: &Convex) -> bool {
    shape.is_bounded() && shape.roundness() == Roundness::Faceted
}

impl ManifoldView {
    /// The solver also keeps manifolds for shapes that are only near each other.
    pub fn is_touching(&self) -> bool {
        let mut points = self.points.iter();
        points.any(|point| point.depth >= 0.0 || point.impulse > 0.0)
    }
}
