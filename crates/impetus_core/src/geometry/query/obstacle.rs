//! The queries on one convex shape or mesh. Everything is in the obstacle's frame.

use super::placed::PlacedPiece;
use super::ray_cast::{cast_ray, cast_ray_at_surface};
use super::{Cast, CastHit, RayHit};
use crate::geometry::bvh::SweptAabb;
use crate::geometry::distance::{signed_distance, with_sphere};
use crate::geometry::{CompositeShape, Convex, PairCache, Proximity, TriangleMesh};
use crate::math::{Aabb, Pose, Rot, Vec3};

#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    Convex(&'a Convex),
    Mesh(&'a TriangleMesh),
}

impl<'a> Obstacle<'a> {
    /// The mesh if there is one: the shape is then only a box around it.
    pub fn new(shape: &'a Convex, mesh: Option<&'a TriangleMesh>) -> Self {
        mesh.map_or(Self::Convex(shape), Self::Mesh)
    }

    /// Unless it is `solid`, a ray that starts inside goes on to the surface.
    pub fn cast_ray(
        self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayHit> {
        let ray = SweptAabb::new(Aabb::around([origin]), direction);
        let cast = if solid { cast_ray } else { cast_ray_at_surface };
        self.first(
            |bounds| ray.time_of_entry(bounds),
            max_distance,
            |shape, limit| cast(shape, origin, direction, limit).map(|hit| (hit.distance, hit)),
        )
    }

    /// `penetrations` are the shape's [into the whole collider](super::Overlap), at the start of
    /// the cast.
    pub fn cast_shape(
        self,
        cast: &Cast,
        penetrations: &[Proximity],
        max_distance: f32,
    ) -> Option<CastHit> {
        if let Some(hit) = cast.hit_at_start(penetrations) {
            return Some(hit);
        }
        let moving = SweptAabb::new(cast.bounds(), cast.direction);
        self.first(
            |bounds| moving.time_of_entry(bounds),
            max_distance,
            |piece, limit| {
                let hit = cast.against_piece(piece, penetrations, limit)?;
                Some((hit.distance, hit))
            },
        )
    }

    /// The point of the surface that is nearest to `point`. The separation is negative inside.
    pub fn nearest_to(self, point: Vec3, max_distance: f32) -> Option<Proximity> {
        let measure = |shape: &Convex, limit| {
            let (ball, pose) = (
                |radius| Convex::Sphere { radius },
                Pose::new(point, Rot::IDENTITY),
            );
            let (mut nearest, radius) = match with_sphere(shape, &ball(0.0), pose) {
                Some(nearest) => (nearest, 0.0),
                // GJK takes its tolerance from the shapes' sizes, and a point has none.
                None => (between(shape, &ball(shape.extent()), pose), shape.extent()),
            };
            nearest.separation += radius;
            (nearest.separation <= limit).then_some((nearest.separation, nearest))
        };
        let distance = |bounds: &Aabb| Some(bounds.distance_squared(point).sqrt());
        self.first(distance, max_distance, measure)
    }

    /// Visits the obstacle, or each of its triangles, if it is at most `max_gap` from a shape.
    pub fn each_near(self, shape: &Convex, pose: Pose, max_gap: f32, visit: impl FnMut(Proximity)) {
        self.each_contact(shape, pose, &[], max_gap, visit);
    }

    /// The same, but a piece that the shape overlaps reports the shortest of `penetrations` that
    /// resolves that overlap.
    pub fn each_contact(
        self,
        shape: &Convex,
        pose: Pose,
        penetrations: &[Proximity],
        max_gap: f32,
        mut visit: impl FnMut(Proximity),
    ) {
        self.each_piece_in(shape.aabb(pose).grown(max_gap.max(0.0)), |piece| {
            let (own, placed) = (
                between(piece, shape, pose),
                PlacedPiece { piece, shape, pose },
            );
            if own.separation <= max_gap && own.separation < f32::MAX {
                let resolves = |penetration: &&Proximity| {
                    own.separation < 0.0 && placed.is_resolved_by(penetration)
                };
                let penetration = penetrations.iter().rfind(resolves);
                visit(penetration.map_or(own, |penetration| penetration.moved_by(pose)));
            }
        });
    }

    /// The result of `ask` with the least distance, over all the pieces.
    fn first<T>(
        self,
        distance_of_box: impl Fn(&Aabb) -> Option<f32>,
        max_distance: f32,
        ask: impl Fn(&Convex, f32) -> Option<(f32, T)>,
    ) -> Option<T> {
        let mut first = None;
        self.each_piece_by_distance(distance_of_box, max_distance, |piece, limit| {
            if let Some((distance, answer)) = ask(piece, *limit) {
                (*limit, first) = (distance, Some(answer));
            }
        });
        first
    }
}

/// A convex shape is its own only piece, and is visited whatever its bounds.
impl CompositeShape for Obstacle<'_> {
    #[inline]
    fn each_piece_in(&self, bounds: Aabb, mut visit: impl FnMut(&Convex)) {
        match *self {
            Self::Convex(piece) => visit(piece),
            Self::Mesh(mesh) => mesh.each_piece_in(bounds, visit),
        }
    }

    #[inline]
    fn each_piece_by_distance(
        &self,
        distance: impl Fn(&Aabb) -> Option<f32>,
        mut limit: f32,
        mut visit: impl FnMut(&Convex, &mut f32),
    ) {
        match *self {
            Self::Convex(piece) => visit(piece, &mut limit),
            Self::Mesh(mesh) => mesh.each_piece_by_distance(distance, limit, visit),
        }
    }
}

fn between(a: &Convex, b: &Convex, b_in_a: Pose) -> Proximity {
    signed_distance(a, b, b_in_a, &mut PairCache::default())
}
