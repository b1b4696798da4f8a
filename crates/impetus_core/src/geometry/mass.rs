//! Mass, centre of mass and inertia tensor.
//!
//! A polyhedron is a sum of signed tetrahedra (Blow and Binstock 2004, "How to find the inertia
//! tensor (or other mass properties) of a 3D solid body represented by a triangle mesh"). For one
//! with volume V and vertices 0, a, b and c:
//!
//! ```text
//! covariance      C = ∫ r rᵀ dV = V / 20 · (a aᵀ + b bᵀ + c cᵀ + s sᵀ),   s = a + b + c
//! inertia tensor  I = trace(C) · 1 - C
//! ```
//!
//! Solids are combined by the parallel axis theorem. Sums are in `f64`, since their terms cancel.

use glam::{DMat3, DQuat, DVec3};

use super::ShapeError;
use crate::math::{Pose, Rot, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub struct MassProperties {
    pub mass: f32,
    /// The centre of mass and the principal axes. The rotation is exactly the identity where the
    /// tensor is diagonal.
    pub frame: Pose,
    /// The principal moments, about the axes of `frame`.
    pub inertia: Vec3,
}

impl MassProperties {
    /// The same shape at `factor` times the density.
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            mass: self.mass * factor,
            inertia: self.inertia * factor,
            ..self
        }
    }

    /// The same solid, placed at `pose`.
    pub fn placed(self, pose: Pose) -> Self {
        let mut frame = pose * self.frame;
        if self.inertia == Vec3::splat(self.inertia.x) {
            frame.rotation = Rot::IDENTITY;
        }
        Self { frame, ..self }
    }

    /// Several solids as one; a single solid comes back unchanged. `None` if there are none.
    pub fn combine(solids: impl Iterator<Item = Self> + Clone) -> Option<Self> {
        let first = solids.clone().next()?;
        let mass: f64 = solids.clone().map(|solid| f64::from(solid.mass)).sum();
        if solids.clone().nth(1).is_none() || mass == 0.0 {
            return Some(first);
        }
        let moment = |solid: Self| solid.frame.position.as_dvec3() * f64::from(solid.mass);
        let center = solids.clone().map(moment).sum::<DVec3>() / mass;
        let tensor = solids.map(|solid| solid.tensor_about(center)).sum();
        Some(Self::from_tensor(mass, center, tensor))
    }

    /// A cube of one metre at density 1. It stands in for a shape with no volume, or an infinite one.
    pub(super) fn unit_cube() -> Self {
        Self::centered(1.0, DVec3::splat(1.0 / 6.0))
    }

    /// The solid inside outward-facing triangles, as a sum of tetrahedra that share `apex`.
    pub(super) fn of_surface(apex: DVec3, triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let tetrahedra = triangles.map(|triangle| {
            let [a, b, c] = triangle.map(|corner| corner - apex);
            ([a, b, c], a.dot(b.cross(c)) / 6.0)
        });
        Self::of_simplices(apex, 4.0, tetrahedra)
    }

    /// A thin shell of triangles.
    pub(super) fn of_shell(thickness: f64, triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let plates =
            triangles.map(|[a, b, c]| ([a, b, c], 0.5 * thickness * (b - a).cross(c - a).length()));
        Self::of_simplices(DVec3::ZERO, 3.0, plates)
    }

    /// Each simplex is three vertices, relative to `apex`, and a volume. `corners` is 4 for
    /// tetrahedra, whose last vertex is the apex, and 3 for triangles.
    fn of_simplices(
        apex: DVec3,
        corners: f64,
        simplices: impl Iterator<Item = ([DVec3; 3], f64)>,
    ) -> Self {
        let (mut mass, mut moment, mut covariance) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for ([a, b, c], volume) in simplices {
            mass += volume;
            moment += (a + b + c) * (volume / corners);
            covariance += (outer(a) + outer(b) + outer(c) + outer(a + b + c))
                * (volume / (corners * (corners + 1.0)));
        }
        let center = moment / mass;
        Self::from_tensor(
            mass,
            apex + center,
            inertia_of_covariance(covariance - outer(center) * mass),
        )
    }

    /// For a shape whose centre of mass and principal axes are its own origin and axes.
    pub(super) fn centered(mass: f64, inertia: DVec3) -> Self {
        Self {
            mass: mass as f32,
            frame: Pose::IDENTITY,
            inertia: inertia.as_vec3(),
        }
    }

    /// Finds the principal axes of an inertia tensor about `center`.
    pub fn from_tensor(mass: f64, center: DVec3, tensor: DMat3) -> Self {
        let (moments, axes) = principal_axes(tensor);
        let rotation = Rot {
            xyz: axes.xyz().as_vec3(),
            w: axes.w as f32,
        };
        Self {
            mass: mass as f32,
            frame: Pose::new(center.as_vec3(), rotation),
            inertia: moments.as_vec3(),
        }
    }

    fn tensor_about(self, point: DVec3) -> DMat3 {
        let axes = self.frame.rotation.to_mat3().as_dmat3();
        let arm = self.frame.position.as_dvec3() - point;
        axes * DMat3::from_diagonal(self.inertia.as_dvec3()) * axes.transpose()
            + inertia_of_covariance(outer(arm) * f64::from(self.mass))
    }
}

/// The integrals of 1, `r` and `r rᵀ` over a solid. Those of several solids add up.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Moments {
    pub volume: f64,
    first: DVec3,
    second: DMat3,
}

impl Moments {
    pub fn of_box(center: DVec3, size: DVec3) -> Self {
        let volume = size.element_product();
        let second = (outer(center) + DMat3::from_diagonal(size * size / 12.0)) * volume;
        Self {
            volume,
            first: center * volume,
            second,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            first: self.first + other.first,
            second: self.second + other.second,
        }
    }

    /// At density 1, seen from `origin` and then scaled along the axes.
    pub fn mass(self, origin: DVec3, scale: DVec3) -> MassProperties {
        let (center, growth) = (self.first / self.volume, scale.element_product().abs());
        let stretch = DMat3::from_diagonal(scale);
        let covariance = stretch * (self.second - outer(center) * self.volume) * stretch * growth;
        MassProperties::from_tensor(
            self.volume * growth,
            (center - origin) * scale,
            inertia_of_covariance(covariance),
        )
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The inertia tensor of a solid whose integral of `r rᵀ` is `covariance`.
fn inertia_of_covariance(covariance: DMat3) -> DMat3 {
    DMat3::IDENTITY * (covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z) - covariance
}

/// The cyclic Jacobi eigenvalue method: each rotation zeroes one product of inertia.
fn principal_axes(mut tensor: DMat3) -> (DVec3, DQuat) {
    /// It converges quadratically, usually in four sweeps.
    const SWEEPS: usize = 12;
    /// A product of inertia this small, relative to its moments, is rounding in the `f32` input.
    const NEGLIGIBLE: f64 = 2e-7;

    let mut axes = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
        let (pp, qq, pq) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(p)[q]);
        if pq * pq > NEGLIGIBLE * NEGLIGIBLE * pp * qq {
            let (sine, cosine) = libm::sincos(0.25 * libm::atan(2.0 * pq / (pp - qq)));
            let turn = DQuat::from_vec4((DVec3::AXES[axis] * sine).extend(cosine));
            let matrix = DMat3::from_quat(turn);
            tensor = matrix.transpose() * tensor * matrix;
            axes *= turn;
        }
    }
    (
        DVec3::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z),
        axes,
    )
}

/// The solver needs the mass and the moments, and their reciprocals too.
pub(super) fn check_mass(mass: MassProperties) -> Result<(), ShapeError> {
    let values = [mass.mass, mass.inertia.x, mass.inertia.y, mass.inertia.z];
    if !values.iter().all(|&value| value < 1.0 / f32::MIN_POSITIVE) {
        Err(ShapeError::TooLarge)
    } else if values.iter().any(|&value| value < f32::MIN_POSITIVE) {
        Err(ShapeError::TooSmall)
    } else {
        Ok(())
    }
}
