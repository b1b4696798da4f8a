//! x

use super::friction::Friction;
use super::rolling::Rolling;
use crate::math::lanes::{Lanes, Wide, prefetch};
use crate::math::wide::{WideRot, WideVec3};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::solver::solver_bodies::{Attitude, Indices, InverseMass, Rows, Spatial};

#[derive(Clone, Default)]
#[repr(C)]
pub struct ContactBatch<L: Lanes> {
    pub(super) indices: [Indices; 2],
    /// The most that any lane has. A lane's missing points have no mass.
    pub(super) point_count: usize,
    /// Whether any lane's second body can move.
    pub(super) second_moves: bool,
    pub(super) bounces: bool,
    pub(super) rolls: bool,
    /// Whether any lane has a slender body, whose swing the contact follows.
    pub(super) swings: bool,
    pub(super) normal: WideVec3<L>,
    pub(super) tangents: [WideVec3<L>; 2],
    /// From each body's centre of mass to the manifold's centre.
    pub(super) arms: [WideVec3<L>; 2],
    pub(super) inverse_masses: [InverseMass<L>; 2],
    pub(super) softness: Softness<Wide<L>>,
    pub(super) friction: Friction<L>,
    /// Friction's impulse so far in the step.
    pub(super) total_friction: WideVec3<L>,
    pub(super) points: [Point<L>; 4],
    pub(super) restitution: Wide<L>,
    /// How fast each point was closing before the solver ran.
    pub(super) approach: [Wide<L>; 4],
    /// How fast gravity and forces draw the bodies together, if they bounce.
    pub(super) pull: Wide<L>,
    pub(super) least_bounce: Wide<L>,
    pub(super) rolling: Rolling<L>,
}

#[derive(Clone, Copy, Default)]
pub struct Point<L: Lanes> {
    /// Along the tangents, from the centre.
    pub(super) offset: [Wide<L>; 2],
    pub(super) distance: Wide<L>,
    /// The change of the normal velocities for a unit impulse here.
    pub(super) response: WideVec3<L>,
    pub(super) mass: Wide<L>,
    pub(super) first_gap: Wide<L>,
    pub(super) gap: Wide<L>,
    pub(super) impulse: Wide<L>,
    /// So far in the step.
    pub(super) total: Wide<L>,
}

impl<L: Lanes> ContactBatch<L> {
    /// Asks for as much of the next batch in the array as a contact with one point uses.
    #[inline(always)]
    pub fn prefetch_next(&self) {
        let next = std::ptr::from_ref(self).wrapping_add(1);
        prefetch(
            next,
            std::mem::offset_of!(Self, points) + size_of::<Point<L>>(),
        );
    }

    /// The sum of the points' impulses, and that of each times its distance from the centre.
    #[inline(always)]
    pub(super) fn load(&self) -> (Wide<L>, Wide<L>) {
        let (mut load, mut leverage) = (Wide::zero(), Wide::zero());
        for point in &self.points[..self.point_count] {
            load += point.impulse;
            leverage += point.impulse * point.distance;
        }
        (load, leverage)
    }

    pub fn bounces(&self) -> bool {
        self.bounces
    }

    /// With each spin swung back to where the body's long axis was when the step began.
    #[inline(always)]
    pub(super) fn velocities(&self, context: &Context) -> [Spatial<L>; 2] {
        let mut velocities = self.gather(&context.velocities);
        if self.swings {
            for (side, velocity) in velocities
                .iter_mut()
                .enumerate()
                .take(1 + usize::from(self.second_moves))
            {
                velocity.angular = self.swing(side, context).inverse().rotate(velocity.angular);
            }
        }
        velocities
    }

    #[inline(always)]
    fn swing(&self, side: usize, context: &Context) -> WideRot<L> {
        Attitude::gather(&context.swings, &self.indices[side]).rotation
    }

    #[inline(always)]
    fn scatter(&self, side: usize, mut velocity: Spatial<L>, context: &Context) {
        if self.swings {
            velocity.angular = self.swing(side, context).rotate(velocity.angular);
        }
        velocity.scatter(&context.velocities, &self.indices[side]);
    }

    #[inline(always)]
    pub(super) fn gather(&self, rows: &Rows) -> [Spatial<L>; 2] {
        let second = if self.second_moves {
            Spatial::gather(rows, &self.indices[1])
        } else {
            Spatial::default()
        };
        [Spatial::gather(rows, &self.indices[0]), second]
    }

    /// The second body's normal and slip against the first.
    #[inline(always)]
    pub(super) fn relative(&self, [a, b]: &[Spatial<L>; 2]) -> (WideVec3<L>, WideVec3<L>) {
        let (linear, angular) = (
            b.at(self.arms[1]) - a.at(self.arms[0]),
            b.angular - a.angular,
        );
        let (normal, [first, second]) = (self.normal, self.tangents);
        (
            WideVec3::new(linear.dot(normal), -angular.dot(second), angular.dot(first)),
            WideVec3::new(linear.dot(first), linear.dot(second), angular.dot(normal)),
        )
    }

    /// Gives the second body these impulses, and the first their opposite.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        [mut a, mut b]: [Spatial<L>; 2],
        normal_part: WideVec3<L>,
        grip: Option<WideVec3<L>>,
        context: &Context,
    ) {
        let (normal, [first, second]) = (self.normal, self.tangents);
        let (mut linear, mut angular) = (
            normal * normal_part.x,
            first * normal_part.z - second * normal_part.y,
        );
        if let Some(grip) = grip {
            linear += first * grip.x + second * grip.y;
            angular += normal * grip.z;
        }
        a.linear -= linear.scale(self.inverse_masses[0].linear);
        a.angular -= self.inverse_masses[0]
            .angular
            .mul(angular + self.arms[0].cross(linear));
        self.scatter(0, a, context);
        if self.second_moves {
            b.linear += linear.scale(self.inverse_masses[1].linear);
            b.angular += self.inverse_masses[1]
                .angular
                .mul(angular + self.arms[1].cross(linear));
            self.scatter(1, b, context);
        }
    }
}

impl<L: Lanes> Point<L> {
    /// The normal impulses that a unit impulse here amounts to.
    #[inline(always)]
    pub(super) fn lever(&self) -> WideVec3<L> {
        WideVec3::new(1.0.into(), self.offset[0], self.offset[1])
    }

    /// What a normal motion is at this point, along the normal.
    #[inline(always)]
    pub(super) fn part_of(&self, normal_part: WideVec3<L>) -> Wide<L> {
        normal_part.x + (normal_part.y * self.offset[0] + normal_part.z * self.offset[1])
    }
}
