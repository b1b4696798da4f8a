//! The queries on one convex shape or mesh. Everything is in the obstacle's frame.

use arrayvec::ArrayVec;

use super::face_cast::FaceCast;
use super::placed::{PlacedPiece, tolerance};
use super::ray_cast::{cast_ray, cast_ray_at_surface};
use super::{Cast, CastHit, NearMesh};
use crate::geometry::RayHit;
use crate::geometry::bvh::SweptAabb;
use crate::geometry::distance::{signed_distance, with_sphere};
use crate::geometry::{Convex, ElementId, ElementMesh, PairCache, Proximity, Site};
use crate::math::{Aabb, DVec3, Pose, Rot, Vec3, WorldAabb};

#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    Convex(&'a Convex),
    Mesh(&'a ElementMesh),
    NearMesh(&'a NearMesh<'a>),
}

impl<'a> Obstacle<'a> {
    /// The mesh if there is one: the shape is then only a box around it.
    pub fn new(shape: &'a Convex, mesh: Option<&'a ElementMesh>) -> Self {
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
        if let Self::Mesh(ElementMesh::Voxels(voxels)) = self {
            return voxels.cast_ray(origin, direction, max_distance, solid);
        }
        self.cast_ray_from(
            origin.into(),
            Aabb::around([origin]),
            direction,
            max_distance,
            solid,
        )
    }

    /// The same, from a point that `f32` cannot hold. Voxels take it rounded.
    pub fn cast_fine_ray(
        self,
        origin: DVec3,
        direction: Vec3,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayHit> {
        if let Self::Mesh(ElementMesh::Voxels(_)) = self {
            return self.cast_ray(origin.as_vec3(), direction, max_distance, solid);
        }
        let around = WorldAabb {
            min: origin,
            max: origin,
        }
        .enclosure_from(DVec3::ZERO);
        self.cast_ray_from(origin, around, direction, max_distance, solid)
    }

    /// `around` holds the origin.
    #[inline]
    fn cast_ray_from(
        self,
        origin: DVec3,
        around: Aabb,
        direction: Vec3,
        max_distance: f32,
        solid: bool,
    ) -> Option<RayHit> {
        let ray = SweptAabb::new(around, direction);
        let cast = if solid { cast_ray } else { cast_ray_at_surface };
        self.first(
            |bounds| ray.time_of_entry(bounds),
            max_distance,
            |shape, Site { element, .. }, limit| {
                let hit = cast(shape, origin, direction, limit)?;
                Some((hit.distance, RayHit { element, ..hit }))
            },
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
            let element = self.element_nearest(hit.nearest.on_a);
            return Some(CastHit { element, ..hit });
        }
        if penetrations.is_empty() && cast.shape.has_curved_core() {
            return self.cast_curved_shape(cast, max_distance, false).flatten();
        }
        let moving = SweptAabb::new(cast.bounds(), cast.direction);
        let entry = |bounds: &Aabb| moving.time_of_entry(bounds);
        self.first(entry, max_distance, |piece, site, limit| {
            let hit = cast.at(site).against_piece(piece, penetrations, limit)?;
            Some((hit.distance, hit.at(site)))
        })
    }

    /// As [`Self::cast_shape`], if the cast itself shows that there are no penetrations. That saves a search for them.
    pub fn cast_clear_shape(self, cast: &Cast, max_distance: f32) -> Option<Option<CastHit>> {
        let may_show =
            matches!(self, Self::Mesh(ElementMesh::Triangles(_))) && cast.shape.has_curved_core();
        may_show.then(|| self.cast_curved_shape(cast, max_distance, true))?
    }

    /// Tries the [closed form](super::face_cast) on every piece first. Its hit rules out most of the others.
    fn cast_curved_shape(
        self,
        cast: &Cast,
        max_distance: f32,
        must_start_clear: bool,
    ) -> Option<Option<CastHit>> {
        let (bounds, mut undecided) = (cast.bounds(), Vec::new());
        let on_face: Option<CastHit>;
        let mut try_face = |piece: &Convex, site: Site, limit: f32| {
            match cast.at(site).against_face(piece, limit) {
                FaceCast::Hit(hit) if hit.distance <= limit => {
                    return Some((hit.distance, hit.at(site)));
                }
                FaceCast::NotBefore(least) if least <= limit => {
                    undecided.push((least, piece.clone(), site))
                }
                FaceCast::Hit(_) | FaceCast::NotBefore(_) => {}
            }
            None
        };
        if max_distance < bounds.size().max_element() {
            // A short cast meets so few pieces that it is quicker not to order them. But the one in front of its
            // centre is most likely to be hit, and to hide the others.
            let (mut others, mut hit) = (ArrayVec::<_, 16>::new(), None::<CastHit>);
            let mut try_unless_hidden = |piece: &Convex, site: Site| {
                if !hit.is_some_and(|it| cast.is_hidden_by(&it, piece, site)) {
                    let limit = hit.map_or(max_distance, |it| it.distance);
                    hit = try_face(piece, site, limit).map(|it| it.1).or(hit);
                }
            };
            self.each_piece_in(
                bounds.swept(cast.direction * max_distance),
                |piece, site| match *piece {
                    Convex::Triangle(corners) if !others.is_full() && !cast.aims_at(corners) => {
                        others.push((corners, site))
                    }
                    _ => try_unless_hidden(piece, site),
                },
            );
            for (corners, site) in others.drain(..) {
                try_unless_hidden(&Convex::Triangle(corners), site);
            }
            on_face = hit;
        } else {
            let moving = SweptAabb::new(bounds, cast.direction);
            on_face = self.first(|it| moving.time_of_entry(it), max_distance, try_face);
        }
        if must_start_clear && undecided.iter().any(|it| it.0 == 0.0) {
            return None;
        }
        let (mut first, mut is_first_flat) = (on_face, on_face.is_some());
        for (least, piece, site) in &undecided {
            let (own, limit) = (cast.at(*site), first.map_or(max_distance, |it| it.distance));
            let hides = |face| cast.is_hidden_by(&face, piece, *site);
            if *least <= limit && !on_face.is_some_and(hides) && !own.stays_clear_of(piece, limit) {
                // Where a rim meets a corner, several pieces are hit at once. A face then has the surest normal.
                let rounding = 4.0 * f32::EPSILON * own.start.position.abs().max_element();
                let reach = (limit + rounding).min(max_distance);
                let Some(hit) = own.against_piece(piece, &[], reach) else {
                    continue;
                };
                let face = piece.support_face(hit.nearest.normal).0;
                let is_flat =
                    face.is_some_and(|it| it.normal.abs_diff_eq(hit.nearest.normal, 1e-3));
                let lead = rounding * (f32::from(is_first_flat) - f32::from(is_flat));
                if hit.distance + lead <= limit {
                    (first, is_first_flat) = (Some(hit.at(*site)), is_flat);
                }
            }
        }
        Some(first)
    }

    /// The point of the surface that is nearest to `point`. The separation is negative inside.
    pub fn nearest_to(self, point: Vec3, max_distance: f32) -> Option<Proximity> {
        Some(self.project(point, max_distance)?.0)
    }

    /// The element of a mesh whose surface is nearest to a point.
    pub fn element_nearest(self, point: Vec3) -> Option<ElementId> {
        match self {
            Self::Convex(_) => None,
            Self::Mesh(_) | Self::NearMesh(_) => self.project(point, f32::MAX)?.1,
        }
    }

    /// As [`ElementMesh::pinpoint`].
    #[inline]
    pub fn pinpoint(self, id: ElementId, point: Vec3) -> ElementId {
        match self {
            Self::Convex(_) | Self::NearMesh(_) => id,
            Self::Mesh(mesh) => mesh.pinpoint(id, point),
        }
    }

    /// Both [`Self::nearest_to`] and the element there.
    pub fn project(self, point: Vec3, max_distance: f32) -> Option<(Proximity, Option<ElementId>)> {
        if let Self::Mesh(ElementMesh::Voxels(voxels)) = self
            && let Some((nearest, element)) = voxels.way_out(point)
        {
            return Some((nearest, Some(element)));
        }
        let measure = |shape: &Convex, site: Site, limit| {
            let (ball, pose) = (
                |radius| Convex::Sphere { radius },
                Pose::new(point - site.origin, Rot::IDENTITY),
            );
            let (mut nearest, radius) = match with_sphere(shape, &ball(0.0), pose) {
                Some(nearest) => (nearest, 0.0),
                // GJK takes its tolerance from the shapes' sizes, and a point has none.
                None => (between(shape, &ball(shape.extent()), pose), shape.extent()),
            };
            nearest.separation += radius;
            let answer = (in_obstacle(nearest, site), site.element);
            (nearest.separation <= limit).then_some((nearest.separation, answer))
        };
        let distance = |bounds: &Aabb| Some(bounds.distance_squared(point).sqrt());
        self.first(distance, max_distance, measure)
    }

    /// Visits the obstacle, or each of its elements, if it is at most `max_gap` from a shape.
    pub fn each_near(
        self,
        shape: &Convex,
        pose: Pose,
        max_gap: f32,
        mut visit: impl FnMut(Proximity),
    ) {
        self.each_contact(shape, pose, &[], max_gap, |nearest, _| visit(nearest));
    }

    /// The same, but a piece that the shape overlaps reports the shortest of `penetrations` that
    /// resolves that overlap.
    pub fn each_contact(
        self,
        shape: &Convex,
        pose: Pose,
        penetrations: &[Proximity],
        max_gap: f32,
        mut visit: impl FnMut(Proximity, Option<ElementId>),
    ) {
        self.each_piece_in(shape.aabb(pose).grown(max_gap.max(0.0)), |piece, site| {
            let pose = site.to_local(pose);
            let (own, placed) = (
                between(piece, shape, pose),
                PlacedPiece { piece, shape, pose },
            );
            if own.separation <= max_gap && own.separation < f32::MAX {
                let resolves = |penetration: &&Proximity| {
                    own.separation < 0.0 && placed.is_resolved_by(penetration)
                };
                let penetration = penetrations.iter().rfind(resolves);
                let nearest = penetration.map_or(own, |penetration| penetration.moved_by(pose));
                visit(in_obstacle(nearest, site), site.element);
            }
        });
    }

    /// Visits the pieces that may reach into a box, always in the same order. A convex shape is its
    /// own only piece, and is visited whatever its bounds.
    #[inline]
    pub(super) fn each_piece_in(self, bounds: Aabb, mut visit: impl FnMut(&Convex, Site)) {
        match self {
            Self::Convex(piece) => visit(piece, Site::default()),
            Self::Mesh(mesh) => mesh.elements_along(bounds, Vec3::ZERO, |id| {
                let (piece, site) = mesh.element(id);
                visit(&piece, site);
            }),
            Self::NearMesh(near) => near.each_piece_in(bounds, &mut visit),
        }
    }

    /// The result of `ask` with the least distance, over all the pieces.
    #[inline]
    fn first<T>(
        self,
        distance_of_box: impl Fn(&Aabb) -> Option<f32>,
        max_distance: f32,
        mut ask: impl FnMut(&Convex, Site, f32) -> Option<(f32, T)>,
    ) -> Option<T> {
        let mesh = match self {
            Self::Convex(piece) => return Some(ask(piece, Site::default(), max_distance)?.1),
            Self::Mesh(mesh) => mesh,
            Self::NearMesh(near) => return near.first(&distance_of_box, max_distance, &mut ask),
        };
        let mut first = None;
        mesh.search(distance_of_box, max_distance, |id, limit| {
            let (piece, site) = mesh.element(id);
            if let Some((distance, answer)) = ask(&piece, site, *limit) {
                (*limit, first) = (distance, Some(answer));
            }
        });
        first
    }
}

impl Cast<'_> {
    /// Until it reaches the plane of a face that it hits, the shape is clear of all that lies behind it.
    #[inline(always)]
    fn is_hidden_by(&self, face: &CastHit, piece: &Convex, site: Site) -> bool {
        let Proximity { normal, on_a, .. } = face.nearest;
        let top = piece.support(normal).0 + site.origin - on_a;
        let tolerance = tolerance(self.shape, site.to_local(self.start));
        piece.is_bounded() && top.dot(normal) + piece.convex_radius() <= tolerance
    }

    /// Whether the line of the shape's centre passes through a triangle.
    #[inline(always)]
    fn aims_at(&self, corners: [Vec3; 3]) -> bool {
        let [a, b, c] = corners.map(|it| it - self.start.position);
        let (across_a, across_b) = (self.direction.cross(a), self.direction.cross(b));
        let volumes = Vec3::new(across_a.dot(b), across_b.dot(c), -across_a.dot(c));
        matches!(volumes.is_negative_bitmask(), 0 | 7)
    }

    /// From the obstacle's frame to a piece's.
    #[inline]
    fn at(&self, site: Site) -> Self {
        let start = site.to_local(self.start);
        Self { start, ..*self }
    }
}

impl CastHit {
    /// From a piece's frame to its obstacle's.
    #[inline]
    fn at(self, site: Site) -> Self {
        Self {
            nearest: in_obstacle(self.nearest, site),
            element: site.element,
            ..self
        }
    }
}

/// From a piece's frame to its obstacle's.
#[inline]
fn in_obstacle(nearest: Proximity, site: Site) -> Proximity {
    let on_a = nearest.on_a + site.origin;
    Proximity { on_a, ..nearest }
}

fn between(a: &Convex, b: &Convex, b_in_a: Pose) -> Proximity {
    signed_distance(a, b, b_in_a, &mut PairCache::default())
}
