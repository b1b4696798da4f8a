//! Queries on a [vast](crate::simulation::state::Closeup) part, which see only its region near the probe.

use super::probes::{Hit, Path, Probe, Ray, Target};
use crate::geometry::{Cast, Convex, ElementMesh, Fit, Focus, NearMesh, Obstacle, Proximity};
use crate::math::{DVec3, FinePose, Pose, Vec3};
use crate::simulation::state::Part;
use crate::simulation::{PartId, State};

/// A cast's first leg is this many metres, and each other is so many times the way so far. So its
/// error stays in proportion to its distance.
const FIRST_RANGE: f32 = 16.0;
const RANGE_GROWTH: f32 = 4.0;
/// At a grazing hit on a curve, each plane halves the remaining distance.
const MAX_PLANES: usize = 32;

/// A vast part that a query is tested against. Its hits are relative to the query's base.
pub(super) struct VastTarget<'a> {
    part: &'a Part,
    frame: FinePose,
    base: DVec3,
    pub penetrations: &'a [Proximity],
}

/// The region of a vast part near one place.
pub(super) struct View<'a> {
    shape: Shape<'a>,
    /// Relative to the query's base.
    pub pose: Pose,
    fit: Fit,
}

enum Shape<'a> {
    Convex(Convex),
    Mesh(NearMesh<'a>),
}

impl View<'_> {
    pub fn obstacle(&self) -> Obstacle<'_> {
        match &self.shape {
            Shape::Convex(shape) => Obstacle::Convex(shape),
            Shape::Mesh(mesh) => Obstacle::NearMesh(mesh),
        }
    }
}

impl<'a> VastTarget<'a> {
    /// `None` if the part will do as it is for a probe at `center`. Voxels are always taken so, since
    /// they are searched by their cells.
    #[inline]
    pub(super) fn of(
        state: &'a State,
        id: PartId,
        base: DVec3,
        center: impl FnOnce() -> Vec3,
    ) -> Option<Self> {
        let part = &state.parts[id];
        part.is_vast().then_some(())?;
        let is_voxels = part.voxel_box.is_some()
            || part
                .mesh
                .as_deref()
                .and_then(ElementMesh::as_voxels)
                .is_some();
        let frame = state.bodies[part.body].fine_frame();
        (!is_voxels && part.needs_closeup(frame.pose, base + center().as_dvec3())).then_some(Self {
            part,
            frame,
            base,
            penetrations: &[],
        })
    }

    fn to_own_point(&self, point: DVec3) -> DVec3 {
        self.part
            .to_own_point(self.frame.to_local_point(self.base + point))
    }

    /// For a probe of this `size`, which may reach `travel` farther.
    pub(super) fn view(&self, center: DVec3, size: f32, travel: f32) -> View<'a> {
        let focus = Focus {
            center: self.to_own_point(center),
            size,
            travel,
        };
        let rotation = self.part.rotation_in(self.frame.pose.rotation);
        let (shape, origin, rotation, fit) = match self.part.mesh.as_deref() {
            Some(mesh) => (
                Shape::Mesh(NearMesh { mesh, focus }),
                focus.center,
                rotation,
                Fit::Trimmed,
            ),
            None => {
                let it = self.part.shape.stand_in(focus);
                (
                    Shape::Convex(it.shape),
                    it.origin,
                    rotation * it.rotation,
                    it.fit,
                )
            }
        };
        let position = self.frame.point(self.part.to_body_point(origin)) - self.base;
        View {
            shape,
            pose: Pose::new(position.as_vec3(), rotation),
            fit,
        }
    }

    fn meet_view(
        &self,
        probe: &impl Probe,
        view: &View,
        max_distance: f32,
        mut found: impl FnMut(Hit),
    ) {
        let target = Target {
            obstacle: view.obstacle(),
            pose: view.pose,
            penetrations: self.penetrations,
        };
        probe.meet(target, max_distance, |hit| found(hit.moved_by(view.pose)));
    }

    /// Reports where a probe hits it.
    #[inline(never)]
    pub(super) fn meet(&self, probe: &impl Probe, max_distance: f32, found: impl FnMut(Hit)) {
        let (center, size) = probe.bounding_sphere();
        match probe.path() {
            // A stand-in keeps the nearest point, however far that is.
            Path::None => self.meet_view(
                probe,
                &self.view(center.into(), size, 0.0),
                max_distance,
                found,
            ),
            Path::Ray(ray) => self.meet_ray(ray, max_distance).into_iter().for_each(found),
            Path::Cast(cast) => self
                .meet_cast(cast, max_distance)
                .into_iter()
                .for_each(found),
        }
    }

    /// Rays are clipped in `f64`, and so need no stand-in.
    fn meet_ray(&self, ray: &Ray, max_distance: f32) -> Option<Hit> {
        let rotation = self.part.rotation_in(self.frame.pose.rotation);
        let (origin, direction) = (
            self.to_own_point(ray.origin.into()),
            rotation.inverse() * ray.direction,
        );
        let hit =
            (self.part.obstacle()).cast_fine_ray(origin, direction, max_distance, ray.solid)?;
        Some(Hit {
            distance: hit.distance,
            point: ray.origin + ray.direction * hit.distance,
            normal: rotation * hit.normal,
            gap: 0.0,
            element: hit.element,
        })
    }

    fn meet_cast(&self, cast: &Cast, max_distance: f32) -> Option<Hit> {
        let (center, size) = cast.bounding_sphere();
        let to_body = self.frame.pose.offset_to(self.base + center.as_dvec3());
        let farthest =
            max_distance.min(2.0 * (to_body.length() + self.part.extent.bounding_radius + size));
        let mut gone = 0.0;
        loop {
            let range = (RANGE_GROWTH * gone).max(FIRST_RANGE).min(farthest - gone);
            if let Some(hit) = self.cast_from(cast, gone, range) {
                return Some(hit);
            }
            (range < farthest - gone).then_some(())?;
            gone += range;
        }
    }

    /// The leg of a cast that begins after `gone` metres.
    fn cast_from(&self, cast: &Cast, gone: f32, range: f32) -> Option<Hit> {
        let (shift, back) = (cast.direction * gone, cast.start.rotation.inverse());
        let left_behind = self.penetrations.iter().map(|&it| Proximity {
            on_a: it.on_a - back * shift,
            ..it
        });
        let leg = VastTarget {
            base: self.base + cast.direction.as_dvec3() * f64::from(gone),
            penetrations: &Vec::from_iter(left_behind),
            ..*self
        };
        let hit = leg.cast_within(cast, range)?;
        Some(Hit {
            distance: gone + hit.distance,
            point: hit.point + shift,
            ..hit
        })
    }

    /// A hit on a tangent plane is early, so the cast is tried again on the plane under that hit.
    fn cast_within(&self, cast: &Cast, range: f32) -> Option<Hit> {
        let ((center, size), mut ahead, mut hit) = (cast.bounding_sphere(), 0.0, None);
        for _ in 0..MAX_PLANES {
            let place = center.as_dvec3() + cast.direction.as_dvec3() * f64::from(ahead);
            let view = self.view(place, size, range);
            hit = None;
            self.meet_view(cast, &view, range, |it| hit = Some(it));
            let further = hit?.distance - ahead;
            if view
                .fit
                .holds_at((further.abs() - 8.0 * f32::EPSILON * ahead).max(0.0))
            {
                break;
            }
            // It has passed its nearest point, and the new plane leans back over its start.
            (further > 0.0).then_some(())?;
            ahead += further;
        }
        hit
    }
}
