//! Read-only views of a simulation in world space, for the debugger.

use arrayvec::ArrayVec;

use super::manifolds::has_corners;
pub use super::manifolds::{ManifoldKey, ManifoldView, PointView, Source};
use super::outcome::Outcome;
use super::state::Contact;
pub use super::tuning::MAX_PUSH_OUT_SPEED;
use super::{BodyId, BroadPhaseMethod, Filter, PartId, Simulation};
use crate::geometry::Obstacle;
use crate::geometry::{Convex, ElementMesh, contact_face};
use crate::math::{DVec3, Pose, Vec3, WorldAabb, WorldPose};

/// One convex piece or mesh of a collider, where it is now.
pub struct PartView<'a> {
    pub body: BodyId,
    /// For a mesh, a box around it.
    pub shape: &'a Convex,
    pub mesh: Option<&'a ElementMesh>,
    /// Whether it is a grid of voxels, or one box of a grid.
    pub is_voxels: bool,
    pub pose: WorldPose,
    /// Its pose in the body's frame.
    pub local: Pose,
    /// The centre of a bounding sphere, whose radius is `size`.
    pub middle: DVec3,
    pub size: f32,
    /// Its fat AABB. A part that was just added or teleported has none.
    pub bounds: Option<WorldAabb>,
    pub material: super::Material,
    pub filter: Filter,
}

impl Simulation {
    /// Without those that are disabled, and the convex pieces of meshes.
    pub fn parts(&self) -> impl Iterator<Item = PartId> {
        (self.state.live_parts.iter()).filter(|&id| self.state.parts[id].is_visible())
    }

    pub fn parts_of(&self, body: BodyId) -> impl Iterator<Item = PartId> {
        (self.state.parts_of_body.of(body)).filter(|&id| self.state.parts[id].is_visible())
    }

    /// The convex pieces that stand in for a body's meshes.
    pub fn pieces_of(&self, body: BodyId) -> impl Iterator<Item = PartId> {
        (self.state.parts_of_body.of(body)).filter(|&id| self.state.parts[id].is_piece())
    }

    pub fn part(&self, id: PartId) -> PartView<'_> {
        let part = &self.state.parts[id];
        let pose = part.pose_in(self.state.bodies[part.body].frame);
        let bounds = &self.state.bounds[id];
        PartView {
            body: part.body,
            shape: &part.shape,
            mesh: part.mesh.as_deref(),
            is_voxels: self
                .state
                .mesh_of(part)
                .is_some_and(|(mesh, _)| mesh.as_voxels().is_some()),
            pose,
            local: part.local,
            middle: pose * part.shape.inner_ball().0,
            size: part.size,
            bounds: Some(bounds.current.shifted(self.state.zones[bounds.zone].drift))
                .filter(|bounds| *bounds != WorldAabb::EMPTY),
            material: part.material,
            filter: part.filter,
        }
    }

    /// A body's bounding radius, computed from its parts, since a static body does not store it.
    pub fn bounding_radius_of(&self, body: BodyId) -> f32 {
        let parts = self
            .parts_of(body)
            .map(|id| self.state.parts[id].extent.bounding_radius);
        parts.fold(0.0, f32::max)
    }

    /// The first body on a ray with a unit direction, and its distance. A part that the ray starts
    /// in is passed over, so that a camera inside its own collider can still point at things.
    pub fn pick(
        &self,
        origin: DVec3,
        direction: Vec3,
        counts: impl Fn(&PartView) -> bool,
    ) -> Option<(BodyId, f32)> {
        let is_near = |part: &PartView| {
            (part.middle - origin).as_vec3().cross(direction).length() <= 1.1 * part.size
        };
        let parts = self.parts().map(|id| self.part(id)).filter(is_near);
        let hits = parts.filter(|part| counts(part)).filter_map(|part| {
            let from = part.pose.to_local_point(origin);
            let along = part.pose.rotation.inverse() * direction;
            let hit = Obstacle::new(part.shape, part.mesh).cast_ray(from, along, f32::MAX, true)?;
            (hit.distance > 0.0).then_some((part.body, hit.distance))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The axis that the last broad phase sorted along, if it did.
    pub fn sweep_axis(&self) -> Option<usize> {
        (self.execution.broad_phase == BroadPhaseMethod::SweepAndPrune)
            .then_some(self.scratch.broad_phase.sweep_axis())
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
    pub fn flight_path(&self, id: BodyId) -> Vec<DVec3> {
        let body = &self.state.bodies[id];
        let corners = self.impacts().filter_map(|(_, impact)| {
            Some(impact.centers[impact.bodies.iter().position(|&other| other == id)?])
        });
        let (start, end) = (body.previous.position, body.frame.position);
        [start].into_iter().chain(corners).chain([end]).collect()
    }

    /// Which of a manifold's two opposite forces to draw: the one on a dynamic body, and preferably
    /// upwards.
    pub fn push_of(&self, view: &ManifoldView) -> (BodyId, Vec3) {
        let [first_yields, second_yields] = view.bodies.map(|id| self.state.body(id).is_dynamic());
        // Well below level, so that the push between two bodies side by side does not flicker.
        if second_yields && (!first_yields || view.normal.y < -0.5) {
            (view.bodies[1], -view.normal)
        } else {
            (view.bodies[0], view.normal)
        }
    }

    /// The faces of boxes and hulls, and the triangle, that a manifold was clipped from, counter-clockwise from outside.
    pub fn contact_faces(&self, key: ManifoldKey) -> ArrayVec<Vec<DVec3>, 2> {
        let Some(id) = self.touching_pair(key) else {
            return ArrayVec::new();
        };
        let Contact {
            found_at, normal, ..
        } = self.state.contacts[id];
        let outward = [found_at.rotation.inverse() * normal, -normal];
        let shapes = self.state.pairs[id].shape_pair().shapes(&self.state.parts);
        let sides = shapes.into_iter().zip(outward);
        sides
            .filter(|(part, _)| has_corners(&part.shape))
            .map(|(part, outward)| {
                let pose = part.pose_in(self.state.bodies[part.body].frame);
                let corners = contact_face(&part.shape, part.local.rotation.inverse() * outward);
                corners.iter().map(|&at| pose * at).collect()
            })
            .collect()
    }
}
