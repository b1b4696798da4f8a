//! Times of impact, by conservative advancement (Mirtich).
//!
//! The gap between two shapes' shadows on any axis is never more than their signed distance. So time
//! can safely run on for as long as that gap is sure to stay above the target. The axis is then
//! measured afresh. There are several ways to be sure, and each step takes the one that goes farthest.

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
    // Working in the larger shape's frame keeps its far corners from magnifying the rounding.
    if b.extent() > a.extent() {
        return time_of_impact(b, sweep_b, a, sweep_a, duration, target, tolerance);
    }
    let mut a_moving = Mover::new(a, sweep_a.relative_to(sweep_a));
    let mut b_moving = Mover::new(b, sweep_b.relative_to(sweep_a));
    let (mut time, mut cache) = (0.0, PairCache::default());
    for _ in 0..MAX_STEPS {
        let nearest = signed_distance(a, b, a_moving.pose.to_local(b_moving.pose), &mut cache);
        if nearest.separation <= target + tolerance {
            return Some(time);
        }
        let approach = Approach {
            large: &a_moving,
            small: &b_moving,
            axis: a_moving.pose.rotation * nearest.normal,
            room: nearest.separation - (target + 0.25 * tolerance),
            time_left: duration - time,
        };
        let step = approach.safe_step();
        if step >= approach.time_left {
            return None;
        }
        time += step;
        a_moving.advance_to(time);
        b_moving.advance_to(time);
    }
    Some(time)
}

/// A shape at one moment of its sweep.
struct Mover<'a> {
    shape: &'a Convex,
    sweep: Sweep,
    /// The point that it turns about, in the shape's frame, and the core's reach from there.
    pivot: Vec3,
    swing: f32,
    pose: Pose,
    center: Vec3,
    velocity: Vec3,
}

impl<'a> Mover<'a> {
    fn new(shape: &'a Convex, sweep: Sweep) -> Self {
        let pivot = sweep.local.to_local_point(Vec3::ZERO);
        let swing = if sweep.angular_velocity == Vec3::ZERO && matches!(shape, Convex::Hull(_)) {
            // A still hull's swing is hardly used, so it is not worth a visit to every vertex.
            shape.extent() + pivot.distance(shape.inner_ball().0)
        } else {
            shape.core_radius_about(pivot)
        };
        Self {
            shape,
            sweep,
            pivot,
            swing,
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

    /// From the centre to the core's farthest point along `direction`.
    fn arm_along(&self, direction: Vec3) -> Vec3 {
        let (point, _) = self.shape.support(self.pose.rotation.inverse() * direction);
        self.pose.rotation * (point - self.pivot)
    }

    /// The fastest that turning can lengthen its shadow on a fixed axis.
    fn surface_speed(&self, axis: Vec3) -> f32 {
        let spin = self.sweep.angular_velocity;
        let any_shape = spin.cross(axis).length() * self.swing;
        let Roundness::Axial { .. } = self.shape.roundness() else {
            return any_shape;
        };
        // A wheel that spins about its own axle stays where it is.
        let spin = self.pose.rotation.inverse() * spin;
        let wobble = spin.with_y(0.0).length() * self.shape.core_radius_about(Vec3::ZERO);
        any_shape.min(wobble + spin.cross(self.pivot).length())
    }
}

/// Two shapes, and the unit axis from the larger to the smaller. The larger's centre is at rest.
struct Approach<'a> {
    large: &'a Mover<'a>,
    small: &'a Mover<'a>,
    axis: Vec3,
    /// How much of the gap may close.
    room: f32,
    time_left: f32,
}

impl Approach<'_> {
    fn safe_step(&self) -> f32 {
        let (speed, pull) = (
            self.small.velocity.dot(self.axis),
            self.small.sweep.acceleration.dot(self.axis),
        );
        let surface_speeds = [self.large, self.small].map(|mover| mover.surface_speed(self.axis));
        // Both surfaces advance as fast as they ever can.
        let mut step = first_root(
            self.room,
            speed - surface_speeds[0] - surface_speeds[1],
            pull,
        );
        if step >= self.time_left || surface_speeds == [0.0; 2] {
            return step;
        }
        // However fast a shape spins, it stays within the ball that it sweeps out.
        let headroom = |mover: &Mover, outward| mover.swing - mover.arm_along(outward).dot(outward);
        let (large, small) = (
            headroom(self.large, self.axis),
            headroom(self.small, -self.axis),
        );
        for (swept, other_speed) in [
            (small, surface_speeds[0]),
            (large, surface_speeds[1]),
            (small + large, 0.0),
        ] {
            step = step.max(first_root(self.room - swept, speed - other_speed, pull));
        }
        for (carrier, other, axis) in [
            (self.large, self.small, self.axis),
            (self.small, self.large, -self.axis),
        ] {
            // A half-space has no nearest point along any axis but its own.
            if step < self.time_left && other.shape.is_bounded() {
                let turning = TurningAxis {
                    carrier,
                    other,
                    axis,
                    room: self.room,
                };
                step = step.max(turning.safe_step(self.time_left));
            }
        }
        step
    }
}

/// An axis that turns with one shape, whose shadow on it then never changes however far it reaches.
/// Each point of the other shape is followed at its true speed.
struct TurningAxis<'a> {
    carrier: &'a Mover<'a>,
    other: &'a Mover<'a>,
    /// From the carrier to the other.
    axis: Vec3,
    room: f32,
}

impl TurningAxis<'_> {
    /// Every point's gap stays above a parabola. The lowest parabola at some time is found by one
    /// support query, so the step is cut back to that parabola's root until none is lower.
    fn safe_step(&self, time_left: f32) -> f32 {
        const TRIES: usize = 6;

        let Self {
            carrier,
            other,
            axis,
            ..
        } = *self;
        let axis_rate = carrier.sweep.angular_velocity.cross(axis);
        let center_speed = axis.dot(other.velocity - carrier.velocity)
            + axis_rate.dot(other.center - carrier.center);
        let lean = axis_rate + axis.cross(other.sweep.angular_velocity);
        let nearest = other.arm_along(-axis);
        // Beyond the nearest point's own arrival, nothing is gained by bounding the curvature.
        let mut step = first_root(self.room, center_speed + lean.dot(nearest), 0.0).min(time_left);
        let pull = self.least_pull(step).min(0.0);
        let mut shortfall = 0.0;
        for attempt in 1..=TRIES {
            let arm = other.arm_along(-(axis + lean * step));
            let room = self.room + axis.dot(arm - nearest).max(0.0);
            let speed = center_speed + lean.dot(arm);
            shortfall = -(room + (speed + 0.5 * pull * step) * step);
            if shortfall <= 1e-3 * self.room || attempt == TRIES {
                break;
            }
            step = first_root(room, speed, pull).min(step);
        }
        // The lowest of the parabolas is concave, so it lies above its chord.
        step * self.room / (self.room + shortfall.max(0.0))
    }

    /// A lower bound, for `horizon` seconds, on the second derivative of any point's gap.
    fn least_pull(&self, horizon: f32) -> f32 {
        let Self {
            carrier,
            other,
            axis,
            ..
        } = *self;
        let (carrier_spin, spin) = (carrier.sweep.angular_velocity, other.sweep.angular_velocity);
        let acceleration = other.sweep.acceleration - carrier.sweep.acceleration;
        let axis_speed = carrier_spin.cross(axis).length();
        let axis_drift = (axis_speed * horizon).min(2.0);
        let speed = other.velocity.distance(carrier.velocity) + acceleration.length() * horizon;
        let distance = other.center.distance(carrier.center) + speed * horizon;
        let of_center = axis.dot(acceleration)
            - axis_drift * acceleration.length()
            - axis_speed * (carrier_spin.length() * distance + 2.0 * speed);
        // As the other shape sees it, the axis turns at their relative spin, which itself turns.
        let relative_spin = spin - carrier_spin;
        let precession = spin.cross(carrier_spin).length();
        let tumble =
            (relative_spin.cross(axis).length() + precession * horizon).min(relative_spin.length());
        of_center - (tumble * relative_spin.length() + precession) * other.swing
    }
}

/// When `room + speed * t + pull * t² / 2` first reaches zero: infinite if it never does.
fn first_root(room: f32, speed: f32, pull: f32) -> f32 {
    let discriminant = speed * speed - 2.0 * pull * room;
    if room <= 0.0 {
        0.0
    } else if speed < 0.0 && discriminant >= 0.0 {
        2.0 * room / (discriminant.sqrt() - speed)
    } else if pull < 0.0 {
        (speed + discriminant.sqrt()) / -pull
    } else {
        f32::INFINITY
    }
}
