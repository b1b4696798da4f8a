//! Rounded boxes and cylinders: a [`Cuboid`] or a [`Cylinder`] as the core, with a convex radius.
//!
//! A ray is cast by Newton's method on the distance d to the core. That is convex along the ray, so
//! no step passes the surface. With the direction n away from the core:
//!
//! ```text
//! advance = (d - radius) / -(n · direction)
//! ```
//!
//! The mass is integrated over slices. Each is a slice of the core, grown by ρ. Along the core ρ is
//! the radius, and at a distance t beyond its end it is √(radius² - t²).

use std::f64::consts::PI;

use glam::{DVec3, Vec4};

use super::cuboid::CORNERS;
use super::revolution::{capsule_points, is_uniform, quarter_circle, rings};
use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use super::{Cuboid, Cylinder};
use crate::geometry::error::{check_size, check_size_or_zero};
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3};

pub struct Rounded<C> {
    pub core: C,
    pub radius: f32,
}

/// What a shape adds to [`ConvexShape`] in order to be rounded.
pub trait Core: ConvexShape {
    /// The point of the solid that is nearest to `point`.
    fn clamp(&self, point: DVec3) -> DVec3;

    /// At density 1.
    fn rounded_mass(&self, radius: f64) -> MassProperties;
}

impl Core for Cuboid {
    fn clamp(&self, point: DVec3) -> DVec3 {
        let half_size = self.half_size.as_dvec3();
        point.clamp(-half_size, half_size)
    }

    fn rounded_mass(&self, radius: f64) -> MassProperties {
        let half = self.half_size.as_dvec3();
        let [(mass, x), (_, y), (_, z)] = [0, 1, 2].map(|axis| {
            let (b, c) = (half[(axis + 1) % 3], half[(axis + 2) % 3]);
            over_slices(&[4.0 * b * c, 4.0 * (b + c), PI], half[axis], radius)
        });
        MassProperties::centered(mass, DVec3::new(y + z, x + z, x + y))
    }
}

impl Core for Cylinder {
    fn clamp(&self, point: DVec3) -> DVec3 {
        let half_height = f64::from(self.half_height);
        let across = point.with_y(0.0).clamp_length_max(self.radius.into());
        across.with_y(point.y.clamp(-half_height, half_height))
    }

    /// A disc of radius a has the area π a², and the polar moment π a⁴ / 2. Here a is r + ρ.
    fn rounded_mass(&self, radius: f64) -> MassProperties {
        let (r, half) = (f64::from(self.radius), f64::from(self.half_height));
        let squared = [r * r, 2.0 * r, 1.0];
        let fourth = [r * r * r * r, 4.0 * r * r * r, 6.0 * r * r, 4.0 * r, 1.0];
        let (mass, spread) = over_slices(&squared, half, radius);
        let along = 0.5 * over_slices(&fourth, half, radius).0;
        let across = 0.5 * along + spread;
        MassProperties::centered(PI * mass, PI * DVec3::new(across, along, across))
    }
}

/// `∫ p dx` and `∫ x² p dx` along a rounded shape, for the polynomial p(ρ) with these coefficients,
/// lowest power first.
fn over_slices(coefficients: &[f64], half_length: f64, radius: f64) -> (f64, f64) {
    /// Row k and column n hold `∫ tⁿ ρᵏ dt` from 0 to 1, for a radius of 1.
    const END: [[f64; 3]; 5] = [
        [1.0, 1.0 / 2.0, 1.0 / 3.0],
        [PI / 4.0, 1.0 / 3.0, PI / 16.0],
        [2.0 / 3.0, 1.0 / 4.0, 2.0 / 15.0],
        [3.0 * PI / 16.0, 1.0 / 5.0, PI / 32.0],
        [8.0 / 15.0, 1.0 / 6.0, 8.0 / 105.0],
    ];

    let (a, r) = (half_length, radius);
    let (mut sum, mut moment, mut power) = (0.0, 0.0, 1.0);
    for (coefficient, [zeroth, first, second]) in coefficients.iter().zip(END) {
        let of_end = r * (a * a * zeroth + 2.0 * a * r * first + r * r * second);
        sum += 2.0 * coefficient * power * (a + r * zeroth);
        moment += 2.0 * coefficient * power * (a * a * a / 3.0 + of_end);
        power *= r;
    }
    (sum, moment)
}

// The larger methods are kept out of line, so that they do not swell the common shapes' loops.
impl<C: Core> ConvexShape for Rounded<C> {
    #[inline]
    fn is_bounded(&self) -> bool {
        true
    }

    #[inline]
    fn has_volume(&self) -> bool {
        true
    }

    #[inline]
    fn has_curved_core(&self) -> bool {
        self.core.has_curved_core()
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        match self.core.roundness() {
            Roundness::Axial { radius } => Roundness::Axial {
                radius: radius + self.radius,
            },
            _ => Roundness::Edges {
                radius: self.radius,
            },
        }
    }

    fn mass(&self) -> MassProperties {
        self.core.rounded_mass(self.radius.into())
    }

    #[inline(never)]
    fn aabb(&self, pose: Pose) -> Aabb {
        self.core.aabb(pose).grown(self.radius)
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.core.extent() + self.radius
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        let (center, radius) = self.core.inner_ball();
        (center, radius + self.radius)
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        self.core.core_radius_about(point)
    }

    #[inline(never)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        self.core.support(direction)
    }

    #[inline(never)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        self.core.support_by_id(id)
    }

    #[inline(never)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        self.core.core_support_distance(direction)
    }

    #[inline(never)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        self.core.face(index)
    }

    #[inline(never)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        self.core.support_face(direction)
    }

    #[inline(never)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        self.core.support_feature(face, direction, add)
    }

    #[inline(never)]
    fn face_contains(&self, face: FacePlane, point: Vec3, inset: f32) -> bool {
        self.core.face_contains(face, point, inset)
    }

    #[inline]
    fn face_bluntness(&self, face: FacePlane) -> f32 {
        self.core.face_bluntness(face)
    }

    fn angle_to_a_face(&self, _direction: Vec3) -> f32 {
        0.0
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        self.core
            .each_face(|normal, center| visit(normal, center + normal * self.radius));
    }

    fn vertices(&self) -> Vec<Vec3> {
        Vec::new()
    }

    /// Only the entry is right.
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        /// A flat face needs one. At a grazing hit, each halves the remaining distance.
        const MAX_STEPS: usize = 64;
        /// As a share of the shape's size. It is well below the rounding of an `f32`.
        const PRECISION: f64 = 1e-9;

        let around = self.core_radius_about(Vec3::ZERO) + self.radius;
        let mut along = ray.clip_to_ball(0.0, 2.0 * around)?.enter;
        for _ in 0..MAX_STEPS {
            let point = ray.origin + ray.direction * along;
            let away = point - self.core.clamp(point);
            let gap = away.length() - f64::from(self.radius);
            if gap < 0.0 && along == ray.enter {
                return Some(ray);
            }
            let normal = away.normalize_or(-ray.direction);
            if gap <= PRECISION * f64::from(around) {
                return ray.clip(along, f64::INFINITY, normal);
            }
            let closing = -normal.dot(ray.direction);
            along += (closing > 0.0).then(|| gap / closing)?;
        }
        None
    }

    #[inline(never)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let (normal, distance) = self.core.point_distance(point)?;
        Some((normal, distance - self.radius))
    }
}

impl Primitive for Rounded<Cuboid> {
    /// The lengths of the core's edges, and the border's radius.
    type Sizes = (Vec3, f32);

    fn check((size, border): Self::Sizes) -> Result<(), ShapeError> {
        Cuboid::check(size)?;
        check_size_or_zero("cuboid's border radius", border)
    }

    fn scaled((size, border): Self::Sizes, factors: Vec3) -> Option<ColliderShape> {
        (is_uniform(factors) || border == 0.0).then_some(ColliderShape::RoundCuboid {
            size: size * factors,
            border_radius: border * factors.y,
        })
    }

    fn hull_points(sizes @ (size, border): Self::Sizes) -> Option<Vec<Vec3>> {
        /// Keeps the points on the octant's sides, which rounding may put just outside it.
        const ROUNDING: f32 = 1e-3;

        Self::check(sizes).ok()?;
        let ball = capsule_points(1.0, 0.0).into_iter();
        let octant = ball.filter(|point| point.min_element() > -ROUNDING);
        let corner = octant.map(|point| 0.5 * size + point * border);
        let mirrored = |point| CORNERS.map(|signs| point * signs.truncate());
        Some(corner.flat_map(mirrored).collect())
    }
}

impl Primitive for Rounded<Cylinder> {
    /// The core's radius and height, and the border's radius.
    type Sizes = (f32, f32, f32);

    fn check((radius, height, border): Self::Sizes) -> Result<(), ShapeError> {
        check_size("cylinder's radius", radius)?;
        check_size("cylinder's height", height)?;
        check_size_or_zero("cylinder's border radius", border)
    }

    fn scaled((radius, height, border): Self::Sizes, factors: Vec3) -> Option<ColliderShape> {
        is_uniform(factors).then_some(ColliderShape::RoundCylinder {
            radius: radius * factors.y,
            height: height * factors.y,
            border_radius: border * factors.y,
        })
    }

    fn hull_points(sizes @ (radius, height, border): Self::Sizes) -> Option<Vec<Vec3>> {
        Self::check(sizes).ok()?;
        let ring = |(sine, cosine)| rings(radius + border * cosine, 0.5 * height + border * sine);
        Some(
            quarter_circle()
                .chain([(1.0, 0.0)])
                .flat_map(ring)
                .collect(),
        )
    }
}
