//! Time of impact, by conservative advancement (Mirtich 1996, "Impulse-based Dynamic Simulation of
//! Rigid Body Systems").
//!
//! The separation along any axis is a lower bound on the signed distance. So time can advance for
//! as long as that separation is sure to stay above the target. The distance is then measured
//! again. With the axis n, angular velocities ω, and bounding radii r, the basic bound is
//!
//! ```text
//! separation(t) ≥ separation + (v · n - |ω_a × n| r_a - |ω_b × n| r_b) t + (a · n) t² / 2
//! ```
//!
//! where v and a are the relative velocity and acceleration. That bound is poor for a shape that
//! spins fast, so two others are tried, and the longest safe step is taken: one from the bounding
//! sphere, and one along an axis that rotates with either shape.

use super::distance::signed_distance;
use super::{Convex, PairCache, Roundness, Sweep};
use crate::math::{Pose, Vec3};

const MAX_STEPS: usize = 64;

/// The first time in `0..=duration` at which the signed distance has come down to between `target`
/// and `target + tolerance`; zero if it starts there or below. `target` may be negative. It never
/// steps past an impact: if the iterations run out, it gives the last safe time.
pub fn time_of_impact(
    a: &Convex,
    sweep_a: &Sweep,
    b: &Convex,
    sweep_b: &Sweep,
    duration: f32,
    target: f32,
    tolerance: f32,
) -> Option<f32> {
    // In the smaller shape's frame, the larger one's far corners would magnify rounding errors.
    if b.extent() > a.extent() {
        return time_of_impact(b, sweep_b, a, sweep_a, duration, target, tolerance);
    }
    let mut a_moving = MovingShape::new(a, sweep_a.relative_to(sweep_a));
    let mut b_moving = MovingShape::new(b, sweep_b.relative_to(sweep_a));
    let (mut time, mut cache) = (0.0, PairCache::default());
    for _ in 0..MAX_STEPS {
        let nearest = signed_distance(a, b, a_moving.pose.to_local(b_moving.pose), &mut cache);
        if nearest.separation <= target + tolerance {
            return Some(time);
        }
        let advancement = Advancement {
            large: &a_moving,
            small: &b_moving,
            axis: a_moving.pose.rotation * nearest.normal,
            gap: nearest.separation - (target + 0.25 * tolerance),
            time_left: duration - time,
        };
        let step = advancement.safe_step();
        if step >= advancement.time_left {
            return None;
        }
        time += step;
        a_moving.advance_to(time);
        b_moving.advance_to(time);
    }
    Some(time)
}

/// A shape at one moment of its sweep.
struct MovingShape<'a> {
    shape: &'a Convex,
    sweep: Sweep,
    /// The centre of rotation in the shape's frame, and the core's bounding radius about it.
    pivot: Vec3,
    core_radius: f32,
    pose: Pose,
    center: Vec3,
    velocity: Vec3,
}

impl<'a> MovingShape<'a> {
    fn new(shape: &'a Convex, sweep: Sweep) -> Self {
        let pivot = sweep.local.to_local_point(Vec3::ZERO);
        let core_radius =
            if sweep.angular_velocity == Vec3::ZERO && matches!(shape, Convex::Hull(_)) {
                // A hull that does not rotate hardly uses its radius, so a cheap upper bound will do.
                shape.extent() + pivot.distance(shape.inner_ball().0)
            } else {
                shape.core_radius_about(pivot)
            };
        Self {
            shape,
            sweep,
            pivot,
            core_radius,
            pose: sweep.start * sweep.local,
            center: sweep.start.position,
            velocity: sweep.velocity,
        }
    }

    fn advance_to(&mut self, time: f32) {
        let body = self.sweep.body_pose_at(time);
        (self.pose, self.center) = (body * self.sweep.local, body.position);
        self.velocity = self.sweep.velocity + self.sweep.acceleration * time;
    }

    /// From the centre of rotation to the core's support point along `direction`.
    fn support_arm(&self, direction: Vec3) -> Vec3 {
        let (point, _) = self.shape.support(self.pose.rotation.inverse() * direction);
        self.pose.rotation * (point - self.pivot)
    }

    /// An upper bound on how fast rotation advances the surface along a fixed axis.
    fn surface_speed(&self, axis: Vec3) -> f32 {
        let spin = self.sweep.angular_velocity;
        let any_shape = spin.cross(axis).length() * self.core_radius;
        let Roundness::Axial { .. } = self.shape.roundness() else {
            return any_shape;
        };
        // Rotation about the axis of symmetry does not move the surface.
        let spin = self.pose.rotation.inverse() * spin;
        let wobble = spin.with_y(0.0).length() * self.shape.core_radius_about(Vec3::ZERO);
        any_shape.min(wobble + spin.cross(self.pivot).length())
    }
}

/// One step of conservative advancement. The axis is unit, from the larger shape to the smaller.
/// The larger one's centre is at rest.
struct Advancement<'a> {
    large: &'a MovingShape<'a>,
    small: &'a MovingShape<'a>,
    axis: Vec3,
    /// How much the separation may shrink.
    gap: f32,
    time_left: f32,
}

impl Advancement<'_> {
    fn safe_step(&self) -> f32 {
        let (speed, acceleration) = (
            self.small.velocity.dot(self.axis),
            self.small.sweep.acceleration.dot(self.axis),
        );
        let surface_speeds = [self.large, self.small].map(|moving| moving.surface_speed(self.axis));
        // The basic bound: both surfaces advance at their greatest speed.
        let mut step = first_root(
            self.gap,
            speed - surface_speeds[0] - surface_speeds[1],
            acceleration,
        );
        if step >= self.time_left || surface_speeds == [0.0; 2] {
            return step;
        }
        // However fast a shape spins, it stays inside its bounding sphere.
        let to_bounding_sphere = |moving: &MovingShape, outward| {
            moving.core_radius - moving.support_arm(outward).dot(outward)
        };
        let (large, small) = (
            to_bounding_sphere(self.large, self.axis),
            to_bounding_sphere(self.small, -self.axis),
        );
        for (swept, other_speed) in [
            (small, surface_speeds[0]),
            (large, surface_speeds[1]),
            (small + large, 0.0),
        ] {
            step = step.max(first_root(
                self.gap - swept,
                speed - other_speed,
                acceleration,
            ));
        }
        for (owner, other, axis) in [
            (self.large, self.small, self.axis),
            (self.small, self.large, -self.axis),
        ] {
            // A half-space has no support point along any axis but its normal.
            if step < self.time_left && other.shape.is_bounded() {
                let rotating = RotatingAxis {
                    owner,
                    other,
                    axis,
                    gap: self.gap,
                };
                step = step.max(rotating.safe_step(self.time_left));
            }
        }
        step
    }
}

/// An axis that rotates with one shape, its owner. The owner's projection on it is then constant,
/// however large the owner is. The other shape's points are followed to second order.
struct RotatingAxis<'a> {
    owner: &'a MovingShape<'a>,
    other: &'a MovingShape<'a>,
    /// From the owner to the other shape.
    axis: Vec3,
    gap: f32,
}

impl RotatingAxis<'_> {
    /// Each point's separation is bounded below by a parabola in time. One support query finds the
    /// lowest parabola at a given time. The step is shortened to its root, until none is lower.
    fn safe_step(&self, time_left: f32) -> f32 {
        const TRIES: usize = 6;

        let Self {
            owner, other, axis, ..
        } = *self;
        let axis_rate = owner.sweep.angular_velocity.cross(axis);
        let center_speed =
            axis.dot(other.velocity - owner.velocity) + axis_rate.dot(other.center - owner.center);
        let direction_rate = axis_rate + axis.cross(other.sweep.angular_velocity);
        let nearest = other.support_arm(-axis);
        // The step cannot outlast the nearest point's arrival, so curvature is bounded only until
        // then.
        let mut step =
            first_root(self.gap, center_speed + direction_rate.dot(nearest), 0.0).min(time_left);
        let acceleration = self.min_acceleration(step).min(0.0);
        let mut shortfall = 0.0;
        for attempt in 1..=TRIES {
            let arm = other.support_arm(-(axis + direction_rate * step));
            let gap = self.gap + axis.dot(arm - nearest).max(0.0);
            let speed = center_speed + direction_rate.dot(arm);
            shortfall = -(gap + (speed + 0.5 * acceleration * step) * step);
            if shortfall <= 1e-3 * self.gap || attempt == TRIES {
                break;
            }
            step = first_root(gap, speed, acceleration).min(step);
        }
        // The minimum of the parabolas is concave, so it lies above its chord, whose root is safe.
        step * self.gap / (self.gap + shortfall.max(0.0))
    }

    /// A lower bound on the second derivative of any point's separation, for the next `horizon`
    /// seconds.
    fn min_acceleration(&self, horizon: f32) -> f32 {
        let Self {
            owner, other, axis, ..
        } = *self;
        let (owner_spin, spin) = (owner.sweep.angular_velocity, other.sweep.angular_velocity);
        let acceleration = other.sweep.acceleration - owner.sweep.acceleration;
        let axis_speed = owner_spin.cross(axis).length();
        let axis_drift = (axis_speed * horizon).min(2.0);
        let speed = other.velocity.distance(owner.velocity) + acceleration.length() * horizon;
        let distance = other.center.distance(owner.center) + speed * horizon;
        let of_center = axis.dot(acceleration)
            - axis_drift * acceleration.length()
            - axis_speed * (owner_spin.length() * distance + 2.0 * speed);
        // In the other shape's frame, the axis rotates at the relative spin, which itself
        // precesses.
        let relative_spin = spin - owner_spin;
        let precession = spin.cross(owner_spin).length();
        let axis_speed_in_other =
            (relative_spin.cross(axis).length() + precession * horizon).min(relative_spin.length());
        of_center - (axis_speed_in_other * relative_spin.length() + precession) * other.core_radius
    }
}

/// The first root of `gap + speed * t + acceleration * t² / 2`, or infinity if there is none.
fn first_root(gap: f32, speed: f32, acceleration: f32) -> f32 {
    let discriminant = speed * speed - 2.0 * acceleration * gap;
    if gap <= 0.0 {
        0.0
    } else if speed < 0.0 && discriminant >= 0.0 {
        2.0 * gap / (discriminant.sqrt() - speed)
    } else if acceleration < 0.0 {
        (speed + discriminant.sqrt()) / -acceleration
    } else {
        f32::INFINITY
    }
}
