//! The impulse of one impact between two bodies.

use crate::math::{Mat3, Vec3};
use crate::simulation::Grip;
use crate::simulation::tuning::LEAST_INVERSE_MASS;

/// A flat landing on four points takes a dozen or so.
const MAX_ROUNDS: usize = 64;

/// A body at the moment of an impact, in world axes.
#[derive(Clone, Copy)]
pub struct Striker {
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// Along each axis.
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
}

pub struct Collision {
    pub strikers: [Striker; 2],
    /// From the first to the second.
    pub normal: Vec3,
    /// From each centre of mass to each point.
    pub arms: [[Vec3; 2]; 4],
    pub point_count: usize,
}

impl Collision {
    /// The speed at which the fastest point closes.
    pub fn approach(&self) -> f32 {
        (0..self.point_count)
            .map(|point| -self.velocity_at(point).dot(self.normal))
            .fold(0.0, f32::max)
    }

    /// Changes the strikers' velocities, and gives the impulses along the normal and along the surface.
    ///
    /// The bodies are first stopped against each other, then given the restitution's share of that
    /// impulse once more (Poisson's law). Unlike reflecting the speed, that adds no energy under friction.
    pub fn resolve(&mut self, grip: Grip) -> (f32, f32) {
        let restitution = grip.restitution;
        let (stopping, mut friction) = self.stop([0.0; 4], grip);
        let mut total: f32 = stopping.iter().sum();
        if restitution > 0.0 {
            let (rebound, more) = self.stop(stopping.map(|impulse| impulse * restitution), grip);
            total += rebound.iter().sum::<f32>();
            friction += more;
        }
        (total, friction.length())
    }

    /// Rounding can leave a needle's inertia negative in some direction, and then the impulses run away.
    pub fn is_sound(&self) -> bool {
        let speed = |it: &Striker| it.velocity.length() + it.angular_velocity.length();
        self.strikers.iter().all(|it| speed(it).is_finite())
    }

    /// Sequential impulses, of at least `least` at each point, until no point closes or slips more than it must.
    fn stop(&mut self, least: [f32; 4], surfaces: Grip) -> ([f32; 4], Vec3) {
        let (mut pressed, mut gripped) = (least, [Vec3::ZERO; 4]);
        (0..self.point_count).for_each(|point| self.push(point, self.normal * least[point]));
        let (first, second) = self.normal.any_orthonormal_pair();
        let masses = [0, 1, 2, 3].map(|point| {
            let sliding = self.give_along(point, first) + self.give_along(point, second);
            [self.give_along(point, self.normal), sliding].map(|give| self.mass_for(give))
        });
        for _ in 0..MAX_ROUNDS {
            let mut changed = 0.0;
            for (point, [mass, sliding_mass]) in
                masses.into_iter().enumerate().take(self.point_count)
            {
                let press = (pressed[point] - mass * self.velocity_at(point).dot(self.normal))
                    .max(least[point]);
                self.push(point, self.normal * (press - pressed[point]));
                let slip = (self.velocity_at(point) + surfaces.surface_velocity)
                    .reject_from_normalized(self.normal);
                let grip = (gripped[point] - slip * sliding_mass)
                    .clamp_length_max(surfaces.friction * press);
                self.push(point, grip - gripped[point]);
                changed += (press - pressed[point]).abs() + grip.distance(gripped[point]);
                (pressed[point], gripped[point]) = (press, grip);
            }
            if changed <= 1e-6 * pressed.iter().sum::<f32>() {
                break;
            }
        }
        (pressed, gripped.iter().sum())
    }

    /// Of the second body against the first.
    fn velocity_at(&self, point: usize) -> Vec3 {
        let ([a, b], [arm_a, arm_b]) = (&self.strikers, self.arms[point]);
        (b.velocity + b.angular_velocity.cross(arm_b))
            - (a.velocity + a.angular_velocity.cross(arm_a))
    }

    fn give_along(&self, point: usize, direction: Vec3) -> f32 {
        let give = |(striker, arm): (&Striker, Vec3)| {
            let lever = arm.cross(direction);
            direction.dot(striker.inverse_mass * direction)
                + lever.dot(striker.inverse_inertia * lever)
        };
        self.strikers.iter().zip(self.arms[point]).map(give).sum()
    }

    /// None where locked axes leave next to no give, which would take a boundless impulse.
    fn mass_for(&self, give: f32) -> f32 {
        let [a, b] = self
            .strikers
            .map(|striker| striker.inverse_mass.max_element());
        if give
            > (LEAST_INVERSE_MASS * if a.min(b) > 0.0 { a.min(b) } else { a.max(b) })
                .max(f32::MIN_POSITIVE)
        {
            give.recip()
        } else {
            0.0
        }
    }

    fn push(&mut self, point: usize, impulse: Vec3) {
        for ((striker, arm), impulse) in self
            .strikers
            .iter_mut()
            .zip(self.arms[point])
            .zip([-impulse, impulse])
        {
            striker.velocity += impulse * striker.inverse_mass;
            striker.angular_velocity += striker.inverse_inertia * arm.cross(impulse);
        }
    }
}
