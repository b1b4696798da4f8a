//! The rows that a contact or a joint gives an island.
//!
//! A joint that pulls is also a spring: if a body turns, the pull F at the arm r turns it back. That is its geometric
//! stiffness (Tournier and others 2015, "Stable constrained dynamics"), and on a taut rope it is far stiffer than the
//! water. So it gets soft rows, whose impulse is `-Δt² k` times their speed:
//!
//! ```text
//! k = F · r          for the tilt of an arm
//! k = |F| / L        for the swing of a line of length L
//! ```

use std::ops::Range;

use bevy::math::DVec3;

use super::spatial::Vector6;
use crate::{BodyState, LiveBodies, LiveConstraint, LiveRow, RigidBody, RowBounds};

pub struct Row {
    /// The place among the members of each body that yields, and its part of the Jacobian.
    pub sides: [Option<(usize, Vector6)>; 2],
    /// What those bodies must add to the speed of the others.
    pub target: f64,
    pub impulse: f64,
    pub is_joint: bool,
    pub can_buckle: bool,
    kind: Kind,
    /// The indices of its constraint's rigid rows.
    rigid: Range<usize>,
}

enum Kind {
    /// It pushes the second body along `direction`.
    Rigid { bounds: RowBounds, direction: DVec3 },
    /// `Δt² k` is the joint's impulse on the second body, times this.
    Spring { lever: DVec3 },
}

impl Row {
    /// `places` are those of the bodies that yield.
    pub fn add_all(
        rows: &mut Vec<Self>,
        constraint: &LiveConstraint,
        places: [Option<usize>; 2],
        bodies: LiveBodies,
    ) {
        let rigid = rows.len()..rows.len() + constraint.rows.len();
        let can_buckle = can_buckle(constraint, bodies);
        let row = |jacobians: [Vector6; 2], mut target: f64, impulse, kind| {
            let sides = [0, 1].map(|side| {
                let (body, jacobian) = (&constraint.bodies[side], jacobians[side]);
                if places[side].is_none() {
                    target -=
                        jacobian.dot(Vector6::new(body.linear_velocity, body.angular_velocity));
                }
                Some((places[side]?, jacobian)).filter(|_| jacobian != Vector6::default())
            });
            Self {
                sides,
                target,
                impulse,
                is_joint: constraint.is_joint,
                can_buckle,
                kind,
                rigid: rigid.clone(),
            }
        };
        rows.extend(constraint.rows.iter().map(|it| {
            let jacobians = [0, 1].map(|side| Vector6::new(it.linear[side], it.angular[side]));
            let (bounds, direction) = (it.bounds, jacobians[1].linear);
            let kind = Kind::Rigid { bounds, direction };
            row(jacobians, it.target.into(), f64::from(it.impulse), kind)
        }));
        let step = f64::from(constraint.bodies[0].time_step);
        rows.extend(springs(constraint).into_iter().map(|(jacobians, lever)| {
            let lever = lever * step;
            row(jacobians, 0.0, 0.0, Kind::Spring { lever })
        }));
    }

    /// The least and the greatest impulse.
    pub fn range(&self, rows: &[Self]) -> (f64, f64) {
        let Kind::Rigid { bounds, .. } = self.kind else {
            return (f64::NEG_INFINITY, f64::INFINITY);
        };
        match bounds {
            RowBounds::Between(min, max) => (min.into(), max.into()),
            RowBounds::Friction {
                normal,
                coefficient,
            } => {
                let most = f64::from(coefficient) * rows[self.rigid.start + normal].impulse;
                (-most, most)
            }
            RowBounds::Soft(_) => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// A spring's `Δt² k`, at its joint's present pull. A joint that pushes is no spring.
    pub fn stiffness(&self, rows: &[Self]) -> Option<f64> {
        let lever = match self.kind {
            Kind::Spring { lever } => lever,
            Kind::Rigid {
                bounds: RowBounds::Soft(stiffness),
                ..
            } => return Some(stiffness.into()),
            Kind::Rigid { .. } => return None,
        };
        let pulls = rows[self.rigid.clone()].iter().map(|row| match row.kind {
            Kind::Rigid { direction, .. } => direction.dot(lever) * row.impulse,
            Kind::Spring { .. } => 0.0,
        });
        Some(pulls.sum::<f64>().max(0.0))
    }
}

/// The Jacobian of each spring, and the vector whose product with the force on the second body is its stiffness.
fn springs(constraint: &LiveConstraint) -> Vec<([Vector6; 2], DVec3)> {
    let is_free = !constraint.rows.is_empty() && !is_weld(constraint);
    let Some(arms) = constraint.arms.filter(|_| is_free) else {
        return Vec::new();
    };
    let arms = arms.map(|it| it.as_dvec3());
    let across = |vector: DVec3| {
        let pair = vector.try_normalize().map(|it| it.any_orthonormal_pair());
        pair.into_iter().flat_map(<[DVec3; 2]>::from)
    };
    let mut springs = Vec::new();
    for (side, lever) in [(0, -arms[0]), (1, arms[1])] {
        springs.extend(across(lever).map(|axis| {
            let mut jacobians = [Vector6::default(); 2];
            jacobians[side].angular = axis;
            (jacobians, lever)
        }));
    }
    if constraint.rows.len() == 1 {
        let [a, b] = constraint.bodies.map(|it| it.exact_center_of_mass);
        let line = (b - a) + (arms[1] - arms[0]);
        springs.extend(across(line).map(|way| {
            let jacobians = [Vector6::at(arms[0], -way), Vector6::at(arms[1], way)];
            (jacobians, -line / line.length_squared())
        }));
    }
    springs
}

fn is_weld(constraint: &LiveConstraint) -> bool {
    let is_locked = |row: &&LiveRow| {
        matches!(
            row.bounds,
            RowBounds::Between(f32::NEG_INFINITY, f32::INFINITY)
        )
    };
    constraint.rows.iter().filter(is_locked).count() >= 6
}

/// A contact between two limbs is as a joint. A weld cannot buckle, and nor can a line to a fixed point.
fn can_buckle(constraint: &LiveConstraint, bodies: LiveBodies) -> bool {
    if !constraint.is_joint {
        let is_limb = |it: &BodyState| it.kind == RigidBody::Dynamic && bodies.has_joints(it);
        return constraint.bodies.iter().all(is_limb);
    }
    let is_tether = constraint.yields.contains(&false) && constraint.rows.len() == 1;
    !is_weld(constraint) && !is_tether
}
