//! The impulse of one impact between two bodies, by sequential impulses (Catto 2006, "Fast and
//! Simple Physics using Sequential Impulses") with Poisson's law of restitution.
//!
//! With the arms r, the relative velocity v, and sums over the two bodies, each round does this at
//! each point:
//!
//! ```text
//! effective mass     m = 1 / Σ (1 / mass + (r × n) · I⁻¹ (r × n))
//! normal impulse     λ' = max(least, λ - m v · n)
//! friction impulse   p' = p - m_tangent v_tangent,  clamped to |p'| ≤ μ λ'
//! ```
//!
//! It runs twice: for compression, with `least` zero, and then for restitution, with `least` at e
//! times the impulse of compression. Unlike reflecting the velocity (Newton's law), that adds no
//! energy under friction.

use crate::math::{Mat3, Rot, Vec3};
use crate::simulation::MixedMaterial;
use crate::simulation::state::Body;
use crate::simulation::tuning::MIN_INVERSE_MASS;

/// A flat landing on four points takes a dozen or so.
const MAX_ROUNDS: usize = 64;

/// A body at the moment of an impact, in world axes.
#[derive(Clone, Copy)]
pub struct ImpactBody {
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// Along each world axis, since some may be locked.
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
}

impl ImpactBody {
    /// Twice its kinetic energy. It uses the principal axes, where rounding does no harm.
    pub fn energy(&self, body: &Body, rotation: Rot) -> f64 {
        if !body.is_dynamic() {
            return 0.0;
        }
        let spin = (rotation.inverse() * self.angular_velocity).as_dvec3();
        f64::from(body.mass) * self.velocity.as_dvec3().length_squared()
            + spin.dot(body.inertia.as_dvec3() * spin)
    }
}

/// A contact of up to four points between two bodies, at the moment of an impact.
pub struct ImpactConstraint {
    /// What the bodies' velocities are relative to.
    pub reference: Vec3,
    pub bodies: [ImpactBody; 2],
    /// From the first body to the second.
    pub normal: Vec3,
    /// From each centre of mass to each point.
    pub arms: [[Vec3; 2]; 4],
    pub point_count: usize,
}

impl ImpactConstraint {
    /// The approach speed of the fastest point.
    pub fn approach(&self) -> f32 {
        (0..self.point_count)
            .map(|point| -self.velocity_at(point).dot(self.normal))
            .fold(0.0, f32::max)
    }

    /// Applies the impact to the bodies' velocities, and returns the total normal and friction
    /// impulses.
    pub fn resolve(&mut self, mixed_material: MixedMaterial) -> (f32, f32) {
        let restitution = mixed_material.restitution;
        let (stopping, mut friction) = self.stop([0.0; 4], mixed_material);
        let mut total: f32 = stopping.iter().sum();
        if restitution > 0.0 {
            let (rebound, more) = self.stop(
                stopping.map(|impulse| impulse * restitution),
                mixed_material,
            );
            total += rebound.iter().sum::<f32>();
            friction += more;
        }
        (total, friction.length())
    }

    pub fn is_finite(&self) -> bool {
        let speed = |it: &ImpactBody| it.velocity.length() + it.angular_velocity.length();
        self.bodies.iter().all(|it| speed(it).is_finite())
    }

    /// Whether nothing drives it, so that it cannot add energy.
    pub fn is_passive(&self, material: MixedMaterial) -> bool {
        let drives = |it: &ImpactBody| {
            it.inverse_mass == Vec3::ZERO
                && (it.velocity, it.angular_velocity) != Default::default()
        };
        material.restitution <= 1.0
            && material.surface_velocity == Vec3::ZERO
            && !self.bodies.iter().any(drives)
    }

    /// Iterates until no point approaches, with a normal impulse of at least `least` at each.
    /// Returns the normal impulses and the total friction impulse.
    fn stop(&mut self, least: [f32; 4], surfaces: MixedMaterial) -> ([f32; 4], Vec3) {
        let (mut normal_impulses, mut friction_impulses) = (least, [Vec3::ZERO; 4]);
        (0..self.point_count).for_each(|point| self.push(point, self.normal * least[point]));
        let (first, second) = self.normal.any_orthonormal_pair();
        let masses = [0, 1, 2, 3].map(|point| {
            let sliding =
                self.inverse_mass_along(point, first) + self.inverse_mass_along(point, second);
            [self.inverse_mass_along(point, self.normal), sliding]
                .map(|inverse_mass| self.effective_mass(inverse_mass))
        });
        for _ in 0..MAX_ROUNDS {
            let mut changed = 0.0;
            for (point, [mass, sliding_mass]) in
                masses.into_iter().enumerate().take(self.point_count)
            {
                let normal_impulse = (normal_impulses[point]
                    - mass * self.velocity_at(point).dot(self.normal))
                .max(least[point]);
                self.push(
                    point,
                    self.normal * (normal_impulse - normal_impulses[point]),
                );
                let sliding_velocity = (self.velocity_at(point) + surfaces.surface_velocity)
                    .reject_from_normalized(self.normal);
                let friction = (friction_impulses[point] - sliding_velocity * sliding_mass)
                    .clamp_length_max(surfaces.friction * normal_impulse);
                self.push(point, friction - friction_impulses[point]);
                changed += (normal_impulse - normal_impulses[point]).abs()
                    + friction.distance(friction_impulses[point]);
                (normal_impulses[point], friction_impulses[point]) = (normal_impulse, friction);
            }
            if changed <= 1e-6 * normal_impulses.iter().sum::<f32>() {
                break;
            }
        }
        (normal_impulses, friction_impulses.iter().sum())
    }

    /// The second body's velocity relative to the first's, at a point.
    fn velocity_at(&self, point: usize) -> Vec3 {
        let ([a, b], [arm_a, arm_b]) = (&self.bodies, self.arms[point]);
        (b.velocity + b.angular_velocity.cross(arm_b))
            - (a.velocity + a.angular_velocity.cross(arm_a))
    }

    /// J M⁻¹ Jᵀ, for an impulse along `direction` at a point.
    fn inverse_mass_along(&self, point: usize, direction: Vec3) -> f32 {
        let inverse_mass = |(body, arm): (&ImpactBody, Vec3)| {
            let lever = arm.cross(direction);
            direction.dot(body.inverse_mass * direction) + lever.dot(body.inverse_inertia * lever)
        };
        self.bodies
            .iter()
            .zip(self.arms[point])
            .map(inverse_mass)
            .sum()
    }

    /// The reciprocal, or zero where locked axes leave so little inverse mass that the impulse
    /// would be huge.
    fn effective_mass(&self, inverse_mass: f32) -> f32 {
        let [a, b] = self.bodies.map(|body| body.inverse_mass.max_element());
        if inverse_mass
            > (MIN_INVERSE_MASS * if a.min(b) > 0.0 { a.min(b) } else { a.max(b) })
                .max(f32::MIN_POSITIVE)
        {
            inverse_mass.recip()
        } else {
            0.0
        }
    }

    /// Applies an impulse to the second body at a point, and its opposite to the first.
    fn push(&mut self, point: usize, impulse: Vec3) {
        for ((body, arm), impulse) in self
            .bodies
            .iter_mut()
            .zip(self.arms[point])
            .zip([-impulse, impulse])
        {
            body.velocity += impulse * body.inverse_mass;
            body.angular_velocity += body.inverse_inertia * arm.cross(impulse);
        }
    }
}
