//! Two parts on their trajectories: their contact at one moment, and their next time of impact.

use super::trajectory::Trajectory;
use crate::geometry::{Manifold, PairCache, VAST, time_of_impact};
use crate::math::Vec3;
use crate::simulation::Settings;
use crate::simulation::narrow_phase::collide_parts;
use crate::simulation::state::{Closeup, Contact, Part, allowed_penetration};
use crate::simulation::tuning::{MAX_SWEPT_PIECES, SWEEP_TOLERANCE_PER_DEPTH, SWEPT_TWIST};

/// Two moving parts at one moment of the step.
pub struct MovingPair<'a> {
    pub parts: [&'a Part; 2],
    pub trajectories: [Trajectory; 2],
    pub settings: &'a Settings,
    /// The error that rounding may have left in the positions, in metres.
    pub rounding: f32,
}

impl<'a> MovingPair<'a> {
    /// The two parts at `time` seconds into the step.
    pub fn at(
        time: f32,
        parts: [&'a Part; 2],
        trajectories: [Trajectory; 2],
        settings: &'a Settings,
    ) -> Self {
        let [own, other] = trajectories.map(|trajectory| trajectory.frame);
        let between = own.offset_to(other.position).abs().max_element();
        // A closeup brings the second frame near.
        let between = if parts[1].is_vast() {
            between.min(0.5 * VAST)
        } else {
            between
        };
        let place = own.position.abs().max_element();
        let [first, second] = trajectories.map(|it| it.velocity.abs().max_element());
        let travel = first.max(second) * settings.time_step;
        Self {
            parts,
            rounding: f32::EPSILON * (between + travel) + (f64::EPSILON * place) as f32,
            trajectories: trajectories.map(|it| {
                if it.since == time {
                    it
                } else {
                    it.advanced_to(time)
                }
            }),
            settings,
        }
    }

    /// Seconds into the step.
    pub fn time(&self) -> f32 {
        self.trajectories[0].since
    }

    /// How deeply the parts may penetrate before that counts as an impact.
    pub fn allowed_penetration(&self) -> f32 {
        allowed_penetration(self.parts[0], self.parts[1]).max(4.0 * self.tolerance())
    }

    /// A sweep stops within this distance of its target. With less than the rounding error, it
    /// would make no progress.
    fn tolerance(&self) -> f32 {
        let wanted = SWEEP_TOLERANCE_PER_DEPTH * allowed_penetration(self.parts[0], self.parts[1]);
        wanted.max(self.rounding)
    }

    /// The gap within which the parts count as touching. A sweep stops well inside it.
    pub fn touch_distance(&self) -> f32 {
        3.0 * self.tolerance()
    }

    /// How far the two centres approach along `normal` in the rest of the step.
    pub fn closing_ahead(&self, normal: Vec3) -> f32 {
        let ([a, b], left) = (self.trajectories, self.settings.time_step - self.time());
        let pull = (a.acceleration - b.acceleration) * (0.5 * left);
        normal.dot(a.velocity - b.velocity_at(a.frame.position) + pull) * left
    }

    /// When in the rest of the step the parts first touch, given that they are `gap` apart along an axis now.
    pub fn time_of_touch(&self, axis: Vec3, gap: f32) -> Option<f32> {
        (!self.stays_apart_along(axis, gap)).then(|| self.time_at_separation(0.0))?
    }

    /// Whether that axis is sure to keep them apart, which saves a sweep. The bound on their approach is convex in
    /// time, so it is enough that they are apart at both ends of the step.
    fn stays_apart_along(&self, axis: Vec3, gap: f32) -> bool {
        let ([a, b], left) = (&self.trajectories, self.settings.time_step - self.time());
        // Parts that are drawn apart are nearest before the end.
        let sag = axis.dot(b.acceleration - a.acceleration).max(0.0) * (0.125 * left * left);
        let least = self.touch_distance() + sag;
        if gap <= least || self.parts.iter().any(|it| it.is_vast()) {
            return false;
        }
        let reaches =
            a.reach_after(self.parts[0], axis, left) + b.reach_after(self.parts[1], -axis, left);
        axis.dot(a.frame.offset_to(b.frame.position)) - reaches > least
    }

    /// The time in the rest of the step at which the separation first falls to `target`, by
    /// conservative advancement.
    pub fn time_at_separation(&self, target: f32) -> Option<f32> {
        if self.parts[1].is_vast() {
            self.sweep_closeups(target)
        } else {
            self.sweep(target)
        }
    }

    /// How the first part sees a vast second one now, if it may reach `travel` beyond its shape.
    pub fn closeup(&self, travel: f32) -> Option<Closeup> {
        let [a, b] = &self.trajectories;
        Closeup::of(self.parts, a.frame, || b.fine_frame(), || travel)
    }

    /// A hit on a tangent plane is early, so the sweep goes on from there with a new plane.
    #[inline(never)]
    fn sweep_closeups(&self, target: f32) -> Option<f32> {
        /// At a grazing hit, each halves the remaining distance.
        const MAX_PLANES: usize = 24;

        let mut rest = Self { ..*self };
        for _ in 0..MAX_PLANES {
            let ([a, b], left) = (rest.trajectories, self.settings.time_step - rest.time());
            let speed = a.velocity.distance(b.velocity_at(a.frame.position))
                + a.acceleration.distance(b.acceleration) * left
                + a.turn_rate() * self.parts[0].extent.rotation_radius;
            let Some(closeup) = rest.closeup(speed * left + target.abs()) else {
                return rest.sweep(target);
            };
            let near = MovingPair {
                parts: [self.parts[0], &closeup.part],
                trajectories: [a, b.moved_to(closeup.frame)],
                ..rest
            };
            let time = near.sweep(target)?;
            if closeup.fit.holds_at(speed * (time - rest.time())) {
                return Some(time);
            }
            rest.trajectories = self.trajectories.map(|it| it.advanced_to(time));
        }
        Some(rest.time())
    }

    /// Conservative advancement assumes a constant angular velocity, so a slender body that twists is
    /// swept in several pieces.
    fn sweep(&self, target: f32) -> Option<f32> {
        let ([a, b], end) = (self.parts, self.settings.time_step);
        let left = end - self.time();
        let twist = self.trajectories[0]
            .twist_rate()
            .max(self.trajectories[1].twist_rate())
            * left;
        let pieces = ((twist / SWEPT_TWIST) as u32).min(MAX_SWEPT_PIECES - 1) + 1;
        let duration = left / pieces as f32;
        (0..pieces).find_map(|piece| {
            let start = self.time() + piece as f32 * duration;
            let trajectories = self.trajectories.map(|it| {
                if piece == 0 {
                    it
                } else {
                    it.advanced_to(start)
                }
            });
            let base = trajectories[0].frame.position;
            let (sweep_a, sweep_b) = (
                trajectories[0].sweep(a, duration, base),
                trajectories[1].sweep(b, duration, base),
            );
            let wait = time_of_impact(
                &a.shape,
                &sweep_a,
                &b.shape,
                &sweep_b,
                duration,
                target + (a.skin + b.skin),
                self.tolerance(),
            )?;
            Some(end.min(start + wait))
        })
    }

    /// The contact points within `margin` at this moment. Their anchors are in the bodies' frames.
    pub fn contact(&self, margin: f32) -> (Manifold, Contact) {
        let closeup = self.closeup(margin);
        let (second, frame) = Closeup::or(&closeup, self.parts[1], self.trajectories[1].frame);
        let (parts, a_in_b) = (
            [self.parts[0], second],
            frame.to_local(self.trajectories[0].frame),
        );
        let manifold = collide_parts(
            parts,
            a_in_b,
            margin.into(),
            self.settings,
            &mut PairCache::default(),
        );
        let mut contact = Contact::default();
        contact.record(parts, a_in_b, &manifold);
        contact.pivot = Closeup::pivot_of(&closeup);
        (manifold, contact)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Dice;
    use crate::geometry::Convex;
    use crate::math::{Pose, Rot, WorldPose};
    use crate::simulation::state::Body;

    /// A box, a capsule or a cylinder, off its body's centre. Half of the bodies are slender, and so twist.
    fn flying(random: &mut Dice, place: Vec3) -> (Part, Trajectory) {
        let [x, y, z] = [(); 3].map(|()| random.between(0.02, 0.6));
        let shape = match random.below(3) {
            0 => Convex::Cuboid {
                half_size: Vec3::new(x, y, z),
            },
            1 => Convex::Capsule {
                radius: x,
                half_length: y,
            },
            _ => Convex::Cylinder {
                radius: x,
                half_height: y,
            },
        };
        let mut part = Part {
            shape,
            skin: 0.02 * random.below(2) as f32,
            ..Part::default()
        };
        part.place(Pose::new(
            random.vector(0.2),
            Rot::from_scaled_axis(random.vector(3.0)),
        ));
        let mut body = Body::default();
        body.inertia = Vec3::new(1.0, [1.0, 0.01][random.below(2)], 1.0);
        let frame = WorldPose::new(place.into(), Rot::from_scaled_axis(random.vector(3.0)));
        let mut trajectory = Trajectory::at_rest(0.0, frame).spinning(&body, random.vector(30.0));
        (trajectory.velocity, trajectory.acceleration) =
            (random.vector(15.0), random.vector(900.0));
        (part, trajectory)
    }

    #[test]
    fn parts_that_are_said_to_stay_apart_do_so_at_every_moment() {
        let (mut random, settings, mut cleared) = (Dice(5), Settings::default(), 0);
        for case in 0..3000 {
            let place = random.vector(0.9);
            let [(a, first), (b, second)] = [Vec3::ZERO, place].map(|it| flying(&mut random, it));
            let at = |share: f32| {
                MovingPair::at(
                    share * settings.time_step,
                    [&a, &b],
                    [first, second],
                    &settings,
                )
            };
            let (manifold, _) = at(0.0).contact(2.0);
            let axis = a.rotation_in(first.frame.rotation) * manifold.normal;
            if at(0.0).stays_apart_along(axis, manifold.separation) {
                cleared += 1;
                for moment in 1..=16 {
                    assert!(
                        at(moment as f32 / 16.0).contact(2.0).0.separation > 0.0,
                        "{case}"
                    );
                }
            }
        }
        assert!(cleared > 500, "{cleared}");
    }
}
