//! The data of a batch of contacts, and the change between the bodies' velocities and the manifold's.

use std::mem::offset_of;

use super::friction::Friction;
use super::rolling::Rolling;
use crate::math::lanes::{Lanes, Wide, prefetch, prefetch_ahead};
use crate::math::wide::{WideRot, WideTensor, WideVec3};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::solver::solver_bodies::{
    BodyTable, Indices, InverseMass, MassFrame, Spatial,
};

/// One manifold in each lane. The fields are in the order of use, so that a one-point contact touches
/// little memory.
#[derive(Clone, Default)]
#[repr(C)]
pub struct ContactBatch<L: Lanes> {
    pub(super) indices: [Indices; 2],
    /// The most points that any lane has. A lane's missing points have zero mass.
    pub(super) point_count: usize,
    /// Whether any lane's second body can move. If none can, half of the work is skipped.
    pub(super) second_moves: bool,
    /// Whether any lane has restitution.
    pub(super) has_restitution: bool,
    /// Whether any lane has rolling resistance.
    pub(super) has_rolling: bool,
    /// Whether any lane has a slender body. See [`integrate`](crate::simulation::solver::integrate).
    pub(super) has_swing: bool,
    pub(super) normal: WideVec3<L>,
    pub(super) tangents: [WideVec3<L>; 2],
    /// From each body's centre of mass to the manifold's centre.
    pub(super) arms: [WideVec3<L>; 2],
    pub(super) inverse_masses: [InverseMass<L>; 2],
    pub(super) softness: Softness<Wide<L>>,
    pub(super) friction: Friction<L>,
    /// The sum of the friction impulses of the substeps so far.
    pub(super) total_friction: WideVec3<L>,
    pub(super) points: [Point<L>; 4],
    /// The change of one point's speed for a unit impulse at another, by [`coupling_index`].
    pub(super) couplings: [Wide<L>; 6],
    /// For restitution and rolling: the change of the normal part for each unit of its impulse.
    pub(super) normal_response: WideTensor<L>,
    pub(super) restitution: Wide<L>,
    /// For restitution: how fast each point was closing before the solver ran.
    pub(super) approach_speed: [Wide<L>; 4],
    /// For restitution: the acceleration with which gravity and forces draw the bodies together.
    pub(super) closing_acceleration: Wide<L>,
    /// A point that approaches slower than this does not bounce.
    pub(super) restitution_threshold: Wide<L>,
    pub(super) rolling: Rolling<L>,
}

#[derive(Clone, Copy, Default)]
pub struct Point<L: Lanes> {
    /// From the manifold's centre, along the two tangents.
    pub(super) offset: [Wide<L>; 2],
    /// The length of `offset`, which is the lever of twist friction.
    pub(super) distance: Wide<L>,
    /// The change of speed at the centre for a unit impulse at this point.
    pub(super) response: Wide<L>,
    /// The effective mass.
    pub(super) mass: Wide<L>,
    /// The separation when the step began, and now. Negative means penetration.
    pub(super) initial_gap: Wide<L>,
    pub(super) gap: Wide<L>,
    /// The accumulated impulse `λ` of this substep.
    pub(super) impulse: Wide<L>,
    /// The sum of the impulses of the substeps so far.
    pub(super) total: Wide<L>,
}

/// Numbers the six pairs of two different points.
#[inline(always)]
pub const fn coupling_index(a: usize, b: usize) -> usize {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    high * (high - 1) / 2 + low
}

impl<L: Lanes> ContactBatch<L> {
    /// Prefetches as much of the next batch in the array as a one-point contact uses.
    #[inline(always)]
    pub fn prefetch_next(&self) {
        prefetch_ahead(self, 1, offset_of!(Self, points) + size_of::<Point<L>>());
    }

    /// Prefetches the next batch's bodies and Jacobians.
    #[inline(always)]
    pub(super) fn prefetch_next_head(&self) {
        prefetch_ahead(self, 1, offset_of!(Self, inverse_masses));
    }

    /// Few batches fit in the first-level cache, so each stage of a solve asks for what the next will read.
    #[inline(always)]
    pub(super) fn prefetch_points(&self) {
        for point in &self.points[..self.point_count] {
            prefetch(point, offset_of!(Point<L>, total));
        }
        if self.point_count > 1 {
            prefetch(&self.couplings, size_of_val(&self.couplings));
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_masses(&self) {
        prefetch(&self.inverse_masses, size_of_val(&self.inverse_masses));
    }

    /// The total normal impulse, which bounds sliding friction. Then the sum of each point's impulse times
    /// its distance from the centre, which bounds twist friction.
    #[inline(always)]
    pub(super) fn load(&self) -> (Wide<L>, Wide<L>) {
        let (mut load, mut leverage) = (Wide::zero(), Wide::zero());
        for point in &self.points[..self.point_count] {
            load += point.impulse;
            leverage += point.impulse * point.distance;
        }
        (load, leverage)
    }

    pub fn has_restitution(&self) -> bool {
        self.has_restitution
    }

    /// Both bodies' velocities. A slender body's swing is undone, so that its spin fits the inertia tensor
    /// of the step's start.
    #[inline(always)]
    pub(super) fn velocities(&self, context: &Context) -> [Spatial<L>; 2] {
        let mut velocities = self.gather(&context.velocities);
        if self.has_swing {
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
        MassFrame::gather(&context.swings, &self.indices[side]).rotation
    }

    #[inline(always)]
    fn scatter(&self, side: usize, mut velocity: Spatial<L>, context: &Context) {
        if self.has_swing {
            velocity.angular = self.swing(side, context).rotate(velocity.angular);
        }
        velocity.scatter(&context.velocities, &self.indices[side]);
    }

    #[inline(always)]
    pub(super) fn gather(&self, rows: &BodyTable) -> [Spatial<L>; 2] {
        let second = if self.second_moves {
            Spatial::gather(rows, &self.indices[1])
        } else {
            Spatial::default()
        };
        [Spatial::gather(rows, &self.indices[0]), second]
    }

    /// `J v`: the normal part and the friction part of the second body's motion relative to the first.
    #[inline(always)]
    pub(super) fn relative(&self, [a, b]: &[Spatial<L>; 2]) -> (WideVec3<L>, WideVec3<L>) {
        let (linear, angular) = (
            b.at(self.arms[1]) - a.at(self.arms[0]),
            b.angular - a.angular,
        );
        let (normal, [t1, t2]) = (self.normal, self.tangents);
        (
            WideVec3::new(linear.dot(normal), -angular.dot(t2), angular.dot(t1)),
            WideVec3::new(linear.dot(t1), linear.dot(t2), angular.dot(normal)),
        )
    }

    /// `v += M⁻¹ Jᵀ λ`. The second body gets the impulse, and the first its opposite.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        &[mut a, mut b]: &[Spatial<L>; 2],
        normal_part: WideVec3<L>,
        friction_part: Option<WideVec3<L>>,
        context: &Context,
    ) {
        let (normal, [t1, t2]) = (self.normal, self.tangents);
        let (mut linear, mut angular) = (
            normal * normal_part.x,
            t1 * normal_part.z - t2 * normal_part.y,
        );
        if let Some(friction_part) = friction_part {
            linear += t1 * friction_part.x + t2 * friction_part.y;
            angular += normal * friction_part.z;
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
    /// The normal part of an impulse at this point: that impulse times the Jacobian `(1, x, y)`.
    #[inline(always)]
    pub(super) fn impulse_at_center(&self, impulse: Wide<L>) -> WideVec3<L> {
        WideVec3::new(impulse, self.offset[0] * impulse, self.offset[1] * impulse)
    }

    /// The point's own speed or shift along the normal.
    #[inline(always)]
    pub(super) fn project(&self, normal_part: WideVec3<L>) -> Wide<L> {
        normal_part.x + (normal_part.y * self.offset[0] + normal_part.z * self.offset[1])
    }
}
