//! Collides two parts, and turns geometry's manifold into a contact that is anchored on their
//! bodies.

use crate::geometry::{Convex, Manifold, Margins, Obstacle, PairCache, collide};
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::state::{Closeup, Contact, ContactPoint, Part, State};
use crate::simulation::tuning::MAX_DEPTH_PER_INNER_RADIUS;
use crate::simulation::{PartId, Settings};

/// The contact manifold of two parts, in the first part's frame. `a_in_b` is the first body's frame
/// in the second body's.
#[inline(always)]
pub fn collide_parts(
    [a, b]: [&Part; 2],
    a_in_b: Pose,
    margins: Margins,
    settings: &Settings,
    cache: &mut PairCache,
) -> Manifold {
    let near;
    let (shape, b_in_a) = match &b.shape {
        // The corners may be far from the mesh's origin, where rotating them would lose precision.
        // So they are first made relative to the other part.
        &Convex::Triangle([p, q, r]) => {
            let Pose { position, rotation } = b.local.to_local(a.pose_in(a_in_b));
            near = Convex::Triangle([p - position, q - position, r - position]);
            (&near, Pose::new(Vec3::ZERO, rotation.inverse()))
        }
        shape => (shape, b.pose_in(a.pose_in(a_in_b).inverse())),
    };
    let margins = margins.beyond(a.skin + b.skin);
    let mut manifold = collide(
        &a.shape,
        shape,
        b_in_a,
        margins,
        settings.narrow_phase,
        cache,
    );
    if let Convex::Triangle(corners) = *shape
        && manifold.separation < -MAX_DEPTH_PER_INNER_RADIUS * (a.extent.inner_radius - a.skin)
    {
        let corners = corners.map(|corner| b_in_a * corner);
        if let Some(better) = manifold_toward_center(a, corners, manifold.normal, margins, settings)
        {
            manifold = better;
        }
    }
    manifold.inflate([a.skin, b.skin]);
    manifold
}

/// When a part has pierced a triangle, the axis of least penetration may push it right through. If
/// so, and its centre is over the triangle, this returns the manifold that pushes it to the side of
/// its centre.
#[inline(never)]
fn manifold_toward_center(
    part: &Part,
    [a, b, c]: [Vec3; 3],
    normal: Vec3,
    margins: Margins,
    settings: &Settings,
) -> Option<Manifold> {
    let (middle, face) = (part.shape.inner_ball().0, (b - a).cross(c - a));
    let up = face * face.dot(middle - a).signum();
    let is_over = |(from, to): (Vec3, Vec3)| (to - from).cross(middle - from).dot(face) >= 0.0;
    (normal.dot(up) > 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_over)).then_some(())?;
    let up = up.try_normalize()?;
    let plane = Pose::new(middle - up * up.dot(middle - a), Rot::from_arc(Vec3::Y, up));
    let cache = &mut PairCache::default();
    Some(collide(
        &part.shape,
        &Convex::HalfSpace,
        plane,
        margins,
        settings.narrow_phase,
        cache,
    ))
}

/// The distance between two parts where they are now; negative if they overlap.
pub fn gap_between(state: &State, ids: [PartId; 2]) -> f32 {
    let [a, b] = state
        .in_pair_order(ids[0], ids[1])
        .map(|id| &state.parts[id]);
    let (frame, body) = (state.bodies[a.body].frame, &state.bodies[b.body]);
    let closeup = (b.mesh.is_none())
        .then(|| Closeup::of([a, b], frame, || body.fine_frame(), || 0.0))
        .flatten();
    let (b, others) = Closeup::or(&closeup, b, body.frame);
    let (shape, pose) = (
        a.solid_shape(),
        b.pose_in(others).to_local(a.pose_in(frame)),
    );
    let mut gap = f32::MAX;
    Obstacle::new(&b.shape, b.mesh.as_deref()).each_near(&shape, pose, 1e15, |nearest| {
        gap = gap.min(nearest.separation);
    });
    gap - (a.skin + b.skin)
}

impl Contact {
    /// Stores a manifold from [`collide_parts`], with its points in the bodies' frames, and mixes the two
    /// materials.
    #[inline(always)]
    pub fn record(&mut self, [a, b]: [&Part; 2], a_in_b: Pose, manifold: &Manifold) {
        let part_in_b = a.pose_in(a_in_b);
        self.normal = part_in_b.rotation * manifold.normal;
        for (point, found) in self
            .points
            .iter_mut()
            .zip(&manifold.points[..manifold.count])
        {
            let on_a = if a.centered {
                found.on_a
            } else {
                a.local * found.on_a
            };
            let on_b = part_in_b * found.on_a + self.normal * found.separation;
            *point = ContactPoint {
                anchors: [on_a, on_b],
                extra_gap: 0.0,
                feature: found.feature,
            };
        }
        (self.found_at, self.bounding_radius, self.time_of_impact) =
            (a_in_b, a.extent.bounding_radius, None);
        self.mixed_material = a.mixed_with(b);
    }
}
