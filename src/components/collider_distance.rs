//! Whether two colliders are near each other, outside any world.

use super::collider::Collider;
use crate::geometry::Obstacle;
use crate::math::Pose;

impl Collider {
    /// Whether another collider overlaps this one, or is within `distance` of it. `pose` is the other's, in this
    /// one's frame. It is false if either shape is invalid, and two meshes never touch.
    pub fn is_within(&self, distance: f32, other: &Self, pose: Pose) -> bool {
        let (Ok(own), Ok(other)) = (self.solid(), other.solid()) else {
            return false;
        };
        if let Some((a, b)) = own.aabb(Pose::IDENTITY).zip(other.aabb(pose))
            && (a.min - b.max).max(b.min - a.max).max_element() > distance
        {
            return false;
        }
        let mut is_near = false;
        for (a, b) in (own.parts.iter()).flat_map(|a| other.parts.iter().map(move |b| (a, b))) {
            let mut pair = [(a, a.pose), (b, pose * b.pose)];
            pair.sort_by_key(|(piece, _)| piece.mesh.is_none());
            let [(obstacle, from), (convex, to)] = pair;
            if convex.mesh.is_none() && !is_near {
                let obstacle = Obstacle::new(&obstacle.shape, obstacle.mesh.as_deref());
                obstacle.each_near(&convex.shape, from.to_local(to), distance, |it| {
                    is_near |= it.separation <= distance;
                });
            }
        }
        is_near
    }
}
