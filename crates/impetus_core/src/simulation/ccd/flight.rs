use crate::geometry::Sweep;
use crate::math::{Aabb, Pose, Rot, Vec3};
use crate::simulation::Settings;
use crate::simulation::state::{Part, Travel};

/// A body's path from some moment of the step to its end: a parabola, turning at a steady rate.
#[derive(Clone, Copy)]
pub struct Flight {
    /// Seconds into the step.
    pub since: f32,
    pub frame: Pose,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub angular_velocity: Vec3,
}

impl Flight {
    /// The path that leaves `frame` when the step begins, and has made `travel` when it ends.
    pub fn over_step(
        frame: Pose,
        travel: &Travel,
        acceleration: Vec3,
        settings: &Settings,
    ) -> Self {
        let step = settings.time_step;
        let velocity = travel.shift / step - acceleration * (0.5 * step);
        Self {
            since: 0.0,
            frame,
            velocity,
            acceleration,
            angular_velocity: travel.turn / step,
        }
    }

    /// The rest of the path from `time` on, seen from `origin`. Near the bodies, that keeps it exact far out.
    pub fn from(&self, time: f32, origin: Vec3) -> Self {
        let flown = time - self.since;
        let shift = (self.velocity + self.acceleration * (0.5 * flown)) * flown;
        let rotation = (Rot::from_scaled_axis(self.angular_velocity * flown) * self.frame.rotation)
            .normalize();
        let frame = Pose::new(self.frame.position - origin + shift, rotation);
        Self {
            since: time,
            frame,
            velocity: self.velocity + self.acceleration * flown,
            ..*self
        }
    }

    /// Of the body's point that is at `point` now.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.frame.position)
    }

    pub fn sweep(&self, part: &Part) -> Sweep {
        let Self {
            frame: start,
            velocity,
            acceleration,
            angular_velocity,
            ..
        } = *self;
        Sweep {
            start,
            local: part.local,
            velocity,
            acceleration,
            angular_velocity,
        }
    }

    /// Covers a part until `end`.
    pub fn bounds(&self, part: &Part, end: f32) -> Aabb {
        let duration = end - self.since;
        let start = part.turning_bounds(self.frame, self.angular_velocity.length() * duration);
        start
            .swept(self.velocity * duration)
            .swept(self.acceleration * (0.5 * duration * duration))
    }
}
