//! Read-only views of a simulation in world space, for the debugger.

use arrayvec::ArrayVec;

use super::ccd::Impact;
use super::solver::Outcome;
use super::state::{Contact, Pair};
use super::{BodyId, BroadPhaseMethod, JointDef, JointId, Material, PairId, PartId, Simulation};
use crate::geometry::{ContactFeatures, Convex, cast_ray, contact_face};
use crate::math::{Aabb, Pose, Vec3};

/// One convex piece of a collider, where it is now.
pub struct PartView<'a> {
    pub body: BodyId,
    pub shape: &'a Convex,
    pub pose: Pose,
    /// Its pose in the body's frame.
    pub local: Pose,
    /// A ball that holds it.
    pub middle: Vec3,
    pub size: f32,
    /// The broad phase's padded box. A part that was just added or teleported has none.
    pub bounds: Option<Aabb>,
    pub material: Material,
}

/// Names a manifold from step to step. Those of the same two bodies sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ManifoldKey {
    /// The lower id first.
    pub bodies: [BodyId; 2],
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// A contact for the solver, between these parts.
    Parts([PartId; 2]),
    /// An impact of the queue, by its place in the step.
    Impact(u32),
}

/// A contact or an impact of the last step.
pub struct ManifoldView {
    pub key: ManifoldKey,
    /// The body of the smaller part first, as in the points' features.
    pub bodies: [BodyId; 2],
    /// The way in which the first body is pushed.
    pub normal: Vec3,
    pub points: ArrayVec<PointView, 4>,
    /// The size of the smaller part.
    pub size: f32,
    /// Along the surface and about the normal, over the step. The queue keeps no record of them.
    pub friction_impulses: Option<(f32, f32)>,
    /// Seconds into the step, if a sweep found it.
    pub time_of_impact: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct PointView {
    /// On the first body, carried along to where that is now.
    pub position: Vec3,
    /// When the step began. It is negative across a gap.
    pub depth: f32,
    /// Along the normal: the last substep's force, times the step.
    pub impulse: f32,
    pub features: Option<ContactFeatures>,
}

impl ManifoldKey {
    fn new([a, b]: [BodyId; 2], source: Source) -> Self {
        let bodies = [a.min(b), a.max(b)];
        Self { bodies, source }
    }

    fn of_pair(pair: &Pair) -> Self {
        Self::new(pair.bodies, Source::Parts(pair.parts))
    }
}

impl Simulation {
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.state.live_bodies.iter()
    }

    pub fn holds(&self, body: BodyId) -> bool {
        self.state.live_bodies.contains(body)
    }

    pub fn parts(&self) -> impl Iterator<Item = PartId> {
        self.state.live_parts.iter()
    }

    pub fn parts_of(&self, body: BodyId) -> impl Iterator<Item = PartId> {
        self.state.parts_of_body.of(body)
    }

    pub fn part(&self, id: PartId) -> PartView<'_> {
        let part = &self.state.parts[id];
        let pose = part.pose_in(self.state.bodies[part.body].frame);
        PartView {
            body: part.body,
            shape: &part.shape,
            pose,
            local: part.local,
            middle: pose * part.shape.inner_ball().0,
            size: part.size,
            bounds: Some(self.state.bounds[id].current).filter(|bounds| *bounds != Aabb::EMPTY),
            material: part.material,
        }
    }

    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.state.live_joints.iter()
    }

    pub fn joints_of(&self, body: BodyId) -> impl Iterator<Item = JointId> {
        self.state.joints_of_body.of(body)
    }

    pub fn joint(&self, id: JointId) -> &JointDef {
        self.state.joint(id)
    }

    /// The first body on a ray with a unit direction, and its distance. A part that the ray starts
    /// in is passed over, so that a camera inside its own collider can still point at things.
    pub fn pick(
        &self,
        origin: Vec3,
        direction: Vec3,
        counts: impl Fn(BodyId) -> bool,
    ) -> Option<(BodyId, f32)> {
        let is_near =
            |part: &PartView| (part.middle - origin).cross(direction).length() <= 1.1 * part.size;
        let parts = self.parts().map(|id| self.part(id)).filter(is_near);
        let hits = parts.filter(|part| counts(part.body)).filter_map(|part| {
            let from = part.pose.to_local_point(origin);
            let along = part.pose.rotation.inverse() * direction;
            let hit = cast_ray(part.shape, from, along, f32::MAX)?;
            (hit.distance > 0.0).then_some((part.body, hit.distance))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The axis that the last broad phase sorted along, if it did.
    pub fn sweep_axis(&self) -> Option<usize> {
        (self.execution.broad_phase == BroadPhaseMethod::SweepAndPrune)
            .then_some(self.scratch.broad_phase.sweep.axis)
    }

    /// The bodies that were awake in the last step, in order, each with the lowest body of its island.
    pub fn islands(&self) -> Vec<(BodyId, BodyId)> {
        let islands = &self.scratch.islands;
        let mut lowest = vec![None; islands.list.len()];
        let bodies = islands.bodies.iter();
        bodies
            .map(|&id| (id, *lowest[islands.index_of(id)].get_or_insert(id)))
            .collect()
    }

    /// The moving bodies that the last step swept, in order.
    pub fn swept_bodies(&self) -> Vec<BodyId> {
        let fast_pairs = self.scratch.narrow_phase.fast_pairs.iter();
        let outcomes = self.scratch.solver.outcomes.iter();
        let strays = outcomes.filter(|&(_, outcome)| outcome == Outcome::Strayed);
        let mut bodies: Vec<_> = fast_pairs
            .flat_map(|&id| self.state.pairs[id].bodies)
            .chain(strays.map(|(id, _)| id))
            .chain(self.impacts().flat_map(|(_, impact)| impact.bodies))
            .filter(|&id| {
                self.holds(id) && self.state.bodies[id].previous != self.state.bodies[id].frame
            })
            .collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Where a body's centre of mass began the last step, was at each impact, and ended.
    pub fn flight_path(&self, id: BodyId) -> Vec<Vec3> {
        let body = &self.state.bodies[id];
        let corners = self.impacts().filter_map(|(_, impact)| {
            Some(impact.centers[impact.bodies.iter().position(|&other| other == id)?])
        });
        let (start, end) = (body.previous.position, body.frame.position);
        [start].into_iter().chain(corners).chain([end]).collect()
    }

    /// Those of the last step whose bodies have not been removed since.
    fn impacts(&self) -> impl Iterator<Item = (ManifoldKey, &Impact)> {
        let numbered = (0..).zip(self.scratch.ccd.impacts());
        numbered
            .filter(|(_, impact)| impact.bodies.iter().all(|&id| self.holds(id)))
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
            Source::Parts(_) => self.touching_pair(key).map(|id| self.view_contact(id)),
            Source::Impact(index) => {
                let impact = self.scratch.ccd.impacts().get(index as usize)?;
                let is_same = ManifoldKey::new(impact.bodies, key.source) == key;
                is_same.then(|| self.view_impact(key, impact))
            }
        }
    }

    /// The faces of boxes and hulls that a manifold was clipped from, counter-clockwise from outside.
    pub fn contact_faces(&self, key: ManifoldKey) -> ArrayVec<Vec<Vec3>, 2> {
        let Some(id) = self.touching_pair(key) else {
            return ArrayVec::new();
        };
        let Contact {
            found_at, normal, ..
        } = self.state.contacts[id];
        let outward = [found_at.rotation.inverse() * normal, -normal];
        let sides = self.state.pairs[id].parts.into_iter().zip(outward);
        sides
            .map(|(id, outward)| (self.part(id), outward))
            .filter(|(part, _)| has_corners(part.shape))
            .map(|(part, outward)| {
                let corners = contact_face(part.shape, part.local.rotation.inverse() * outward);
                corners.iter().map(|&at| part.pose * at).collect()
            })
            .collect()
    }

    fn touching_pair(&self, key: ManifoldKey) -> Option<PairId> {
        let Source::Parts([smaller, _]) = key.source else {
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
        let (forces, step) = (&state.contact_forces[id], state.settings.time_step);
        let ([a, b], part) = (state.bodies_of(pair), &state.parts[pair.parts[0]]);
        // A corner turns with its body, but a shape that rolls leaves its point of contact underneath.
        let carried = if has_corners(&part.shape) {
            a.frame
        } else {
            Pose::new(a.frame.position, a.previous.rotation)
        };
        let a_in_b = b.previous.to_local(a.previous);
        let points = contact.points[..pair.point_count.into()].iter();
        let points = points.zip(forces.normal()).map(|(point, force)| PointView {
            position: carried * point.anchors[0],
            depth: contact
                .normal
                .dot(a_in_b * point.anchors[0] - point.anchors[1])
                - point.extra_gap,
            impulse: force * step,
            features: Some(ContactFeatures(point.feature)),
        });
        let [.., x, y, z, twist] = forces.0.0;
        ManifoldView {
            key: ManifoldKey::of_pair(pair),
            bodies: pair.bodies,
            normal: b.frame.rotation * -contact.normal,
            points: points.collect(),
            size: part.size,
            friction_impulses: Some((Vec3::new(x, y, z).length() * step, twist.abs() * step)),
            time_of_impact: contact.time_of_impact,
        }
    }

    fn view_impact(&self, key: ManifoldKey, impact: &Impact) -> ManifoldView {
        let point = PointView {
            position: impact.point,
            depth: 0.0,
            impulse: impact.impulse,
            features: None,
        };
        ManifoldView {
            key,
            bodies: impact.bodies,
            normal: -impact.normal,
            points: [point].into_iter().collect(),
            size: self.state.bodies[impact.bodies[0]].extent.reach,
            friction_impulses: None,
            time_of_impact: Some(impact.time),
        }
    }
}

fn has_corners(shape: &Convex) -> bool {
    matches!(shape, Convex::Cuboid { .. } | Convex::Hull(_))
}
