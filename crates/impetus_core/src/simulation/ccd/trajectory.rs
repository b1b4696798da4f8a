//! A body's path through a step, as the sweeps see it.
//!
//! The centre of mass follows a parabola. A slender body does not rotate about a fixed axis: it
//! twists about its length, while that precesses about its angular momentum. This is the free
//! motion of a symmetric top (Landau and Lifshitz, "Mechanics", §33).
//!
//! ```text
//! x(t) = x(0) + v t + a t² / 2
//! R(t) = exp(precession · t) R(0) exp(twist · t)
//! ```

use crate::geometry::Sweep;
use crate::math::{DVec3, FinePose, Pose, Rot, Vec3, WorldAabb, WorldPose};
use crate::simulation::Settings;
use crate::simulation::state::{Body, Displacement, Part, Zone};
use crate::simulation::tuning::SLENDER_INERTIA_RATIO;

/// A body's path from some moment of the step to its end.
#[derive(Clone, Copy, Default)]
pub struct Trajectory {
    /// When it begins, in seconds into the step. The other fields hold at that time.
    pub since: f32,
    pub frame: WorldPose,
    /// That of `frame`, if the body [turns finely](Body::turns_finely).
    residue: Option<Vec3>,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    /// In world axes. For a body that is not slender, its whole angular velocity.
    precession: Vec3,
    /// In the body's axes.
    twist: Vec3,
}

impl Trajectory {
    pub fn at_rest(since: f32, frame: WorldPose) -> Self {
        Self {
            since,
            frame,
            ..Self::default()
        }
    }

    /// The path that starts the step at `frame`, and ends it after `displacement`.
    pub fn over_step(
        body: &Body,
        frame: FinePose,
        displacement: &Displacement,
        acceleration: Vec3,
        settings: &Settings,
    ) -> Self {
        let step = settings.time_step;
        let trajectory = Self {
            velocity: displacement.shift / step - acceleration * (0.5 * step),
            acceleration,
            residue: body.turns_finely().then_some(frame.residue),
            ..Self::at_rest(0.0, frame.pose)
        };
        trajectory.spinning(body, displacement.turn / step)
    }

    /// The same path, with this angular velocity now.
    pub fn spinning(self, body: &Body, angular_velocity: Vec3) -> Self {
        let (inertia, mut twist) = (body.inertia, Vec3::ZERO);
        let (axis, along) = (inertia.min_position(), inertia.min_element());
        let across = 0.5 * (inertia.element_sum() - along);
        if across > SLENDER_INERTIA_RATIO * along && body.is_dynamic() && !body.locks().any() {
            let own = self.frame.rotation.inverse() * angular_velocity;
            twist[axis] = own[axis] * (1.0 - along / across);
        }
        Self {
            precession: angular_velocity - self.frame.rotation * twist,
            twist,
            ..self
        }
    }

    pub fn angular_velocity(&self) -> Vec3 {
        self.precession + self.frame.rotation * self.twist
    }

    /// An upper bound on its angular speed.
    pub fn turn_rate(&self) -> f32 {
        self.precession.length() + self.twist_rate()
    }

    pub fn twist_rate(&self) -> f32 {
        self.twist.abs().max_element()
    }

    /// What an angular velocity in the body's axes becomes after so many seconds of free motion.
    pub fn spin_after(&self, body: &Body, spin: Vec3, seconds: f32) -> Vec3 {
        if self.twist == Vec3::ZERO {
            return spin;
        }
        let later = Rot::from_scaled_axis(self.twist * -seconds) * spin;
        // The two large moments of inertia may differ a little, so rescale to keep the energy.
        let [before, after] = [spin, later].map(|spin| spin.dot(body.inertia * spin));
        later * (before / after.max(f32::MIN_POSITIVE)).sqrt()
    }

    /// The rest of the path from `time` on.
    pub fn advanced_to(&self, time: f32) -> Self {
        let elapsed = time - self.since;
        let shift = (self.velocity + self.acceleration * (0.5 * elapsed)) * elapsed;
        let (mut rotation, mut residue) = (self.frame.rotation, self.residue);
        if residue.is_some() {
            let turned = self
                .fine_frame()
                .turned(self.precession.as_dvec3() * f64::from(elapsed));
            (rotation, residue) = (turned.pose.rotation, Some(turned.residue));
        } else if self.precession != Vec3::ZERO || self.twist != Vec3::ZERO {
            rotation = Rot::from_scaled_axis(self.precession * elapsed) * rotation;
            if self.twist != Vec3::ZERO {
                rotation = rotation * Rot::from_scaled_axis(self.twist * elapsed);
            }
            rotation = rotation.normalize();
        }
        Self {
            since: time,
            frame: WorldPose::at(self.frame.position, Pose::new(shift, rotation)),
            residue,
            velocity: self.velocity + self.acceleration * elapsed,
            ..*self
        }
    }

    pub fn fine_frame(&self) -> FinePose {
        FinePose {
            pose: self.frame,
            residue: self.residue.unwrap_or_default(),
        }
    }

    /// The path of a frame that is fixed to the body. Its circle is taken as a parabola.
    pub fn moved_to(&self, frame: WorldPose) -> Self {
        let (spin, arm) = (
            self.angular_velocity(),
            self.frame.offset_to(frame.position),
        );
        Self {
            frame,
            residue: None,
            velocity: self.velocity + spin.cross(arm),
            acceleration: self.acceleration + spin.cross(spin.cross(arm)),
            ..*self
        }
    }

    /// The velocity of the body's point that is at `point` now.
    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.velocity + self.angular_velocity().cross(self.frame.offset_to(point))
    }

    /// The next `duration` seconds as a sweep, with the angular velocity of their midpoint. The
    /// body must twist little in that time. The sweep is relative to `base`.
    pub fn sweep(&self, part: &Part, duration: f32, base: DVec3) -> Sweep {
        let angular_velocity = if self.twist == Vec3::ZERO {
            self.precession
        } else {
            self.advanced_to(self.since + 0.5 * duration)
                .angular_velocity()
        };
        Sweep {
            start: self.frame.relative_to(base),
            local: part.local,
            velocity: self.velocity,
            acceleration: self.acceleration,
            angular_velocity,
        }
    }

    /// An upper bound on how far a part will reach along a unit axis after so many seconds, from where its
    /// body's centre is now. The rotation's share of it is convex in time.
    pub fn reach_after(&self, part: &Part, axis: Vec3, seconds: f32) -> f32 {
        let shift = (self.velocity + self.acceleration * (0.5 * seconds)) * seconds;
        let turned = axis + axis.cross(self.angular_velocity() * seconds);
        let (direction, length) = (self.frame.rotation.inverse() * turned).normalize_and_length();
        let support = part.local.position.dot(direction)
            + (part.shape).support_distance(part.local.rotation.inverse() * direction);
        let angle = self.turn_rate() * seconds;
        let curve = 0.5 * angle * angle * part.extent.rotation_radius;
        axis.dot(shift) + support * length + curve + part.skin
    }

    /// The swept AABB of a part, until `end`, as a box of its zone.
    pub fn bounds(&self, part: &Part, zone: &Zone, end: f32) -> WorldAabb {
        let duration = end - self.since;
        let start = part.turning_bounds(self.frame.rotation, self.turn_rate() * duration);
        let swept = start
            .swept((self.velocity - zone.velocity) * duration)
            .swept(self.acceleration * (0.5 * duration * duration));
        let drift = zone.drift + zone.velocity.as_dvec3() * f64::from(self.since);
        WorldAabb::at(self.frame.position - drift, swept)
    }
}
