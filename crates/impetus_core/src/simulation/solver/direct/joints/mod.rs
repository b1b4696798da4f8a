//! The rows of a six-axis joint: one for each lock, spring, motor and limit.
//!
//! ```text
//! lock     J v = 0
//! limit    J v ≥ -gap / h           λ ≥ 0
//! motor    J v = speed              |λ| ≤ h max_force
//! yielding λ = -h (C + h J v) / compliance
//! spring   λ = -h k (C + θ h J v) - h c J v
//! ```
//!
//! `k` is the stiffness and `c` the damping. `θ` is 0 for explicit Euler and 1 for implicit.
//!
//! This file lists a joint's rows. [`write_rows`] fills them in for each substep, and [`results`] reads them back.

mod loops;
mod results;
mod tension;
mod write_rows;

use std::ops::Range;

use super::play::Play;
use super::rows::Ends;
use crate::math::Vec3;
use crate::simulation::six_axis::{COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::joint_geometry::NO_LIMIT;
use crate::simulation::state::SpringMasses;
use crate::simulation::tuning::JOINT_SLOP;
use crate::simulation::{JointDef, JointForces, JointId, MotorDef, SpringDef};

/// What one row does to its coordinate.
#[derive(Clone, Copy)]
pub enum Role {
    Lock(Play),
    Spring(SpringDef),
    Motor(MotorDef),
    /// The coordinate stays on the side of `bound` to which `sign` points. A sign of zero holds it at
    /// `bound`.
    Limit {
        bound: f32,
        sign: f32,
    },
    /// Friction along the cone's rim. Its row comes right after the cone's limit, which bounds it.
    RimFriction(f32),
    /// The geometric stiffness across a distance joint, `|F| / length`, as a mass that resists sideways
    /// motion.
    TransverseMass,
}

/// One row of a joint, as it lasts from substep to substep.
#[derive(Clone, Copy)]
pub struct JointRow {
    pub coordinate: usize,
    pub role: Role,
    /// In the last substep.
    impulse: f32,
    /// Of a limit.
    compliance: f32,
}

#[derive(Clone, Default)]
pub struct DirectJoint {
    pub id: JointId,
    pub ends: Ends,
    /// Its range of the assembly's joint rows, which is also its range of the system's rows.
    pub joint_rows: Range<usize>,
    /// Its lane, counted through all batches of [`JointLanes`].
    pub place: usize,
    /// Its index among its batch's coupled joints, if it is one.
    pub coupled: Option<usize>,
    /// If its articulation has a loop: the bounding radius of its larger dynamic body.
    pub play_radius: Option<f32>,
    /// The anchor's distance from each principal axis of each body.
    levers: [Vec3; 2],
    /// The mass that must move too when either body rotates about the anchor. It counts as inertia against
    /// tension. Zero where that is not certain.
    held_mass: f32,
    /// The mass of the lighter dynamic body, and the bounding radius of the smaller.
    mass: f32,
    bounding_radius: f32,
    /// A smaller position error is not corrected.
    slop: f32,
    /// A distance joint's transverse mass in the last solve, and what its tension now calls for.
    added_mass: f32,
    wanted_mass: f32,
    /// The linear and angular impulse on the second body so far in the step.
    total: [Vec3; 2],
    pub spring_masses: Option<SpringMasses>,
}

impl DirectJoint {
    /// Appends the joint's rows to `joint_rows`, warm-started from `forces`.
    pub fn new(
        (id, joint, axes): (JointId, &JointDef, &SixAxis),
        forces: &JointForces,
        has_play: bool,
        joint_rows: &mut Vec<JointRow>,
        context: &Context,
    ) -> Self {
        let (first, warm_start_scale) = (joint_rows.len(), context.warm_start_scale());
        for coordinate in 0..COORDINATES {
            let guess = forces.warm_start[coordinate] * warm_start_scale;
            let mut add = |role, impulse| {
                joint_rows.push(JointRow {
                    coordinate,
                    role,
                    impulse,
                    compliance: axes.compliances.get(coordinate).copied().unwrap_or(0.0),
                })
            };
            if axes.is_locked(coordinate) {
                let Vec3 { y, z, .. } = forces.warm_start[coordinate];
                let play = has_play.then_some(Play { offset: y, rate: z });
                add(Role::Lock(play.unwrap_or_default()), guess.x);
            } else if axes.is_radial && (SLIDE + 1..TWIST).contains(&coordinate) {
                add(Role::TransverseMass, 0.0);
            } else if coordinate == RIM && axes.acts_on(RIM) {
                add(Role::RimFriction(axes.cone_friction), guess.y);
            } else if axes.acts_on(coordinate) {
                let axis = &axes.axes[coordinate];
                axis.spring
                    .inspect(|&spring| add(Role::Spring(spring), guess.x));
                axis.motor
                    .inspect(|&motor| add(Role::Motor(motor), guess.y));
                let (lower, upper) = axis.limits.unwrap_or((-NO_LIMIT, NO_LIMIT));
                for (bound, sign) in [(lower, 1.0), (upper, -1.0)] {
                    if lower == upper {
                        add(Role::Limit { bound, sign: 0.0 }, guess.z);
                        break;
                    } else if bound.abs() < NO_LIMIT {
                        add(Role::Limit { bound, sign }, (guess.z * sign).max(0.0));
                    }
                }
            }
        }
        let mut direct = Self {
            id,
            joint_rows: first..joint_rows.len(),
            mass: f32::MAX,
            bounding_radius: f32::MAX,
            added_mass: forces.added_mass,
            ..Self::default()
        };
        for (side, body) in joint
            .bodies
            .map(|id| &context.state.bodies[id])
            .into_iter()
            .enumerate()
        {
            let anchor = body.origin * joint.frames[side].position;
            let Vec3 { x, y, z } = anchor * anchor;
            direct.levers[side] = Vec3::new((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt());
            if body.is_dynamic() {
                direct.mass = direct.mass.min(body.mass);
                if has_play {
                    let radius = direct.play_radius.get_or_insert(0.0);
                    *radius = radius.max(body.extent.bounding_radius);
                }
                direct.bounding_radius = direct.bounding_radius.min(body.extent.bounding_radius);
            }
        }
        direct.slop = JOINT_SLOP * direct.bounding_radius;
        let [a, b] = joint.bodies.map(|id| context.state.bodies[id].inverse_mass);
        if axes.locked[SLIDE] && (axes.locked[TWIST] || a.min(b) == 0.0) {
            direct.held_mass = (a + b).recip();
        }
        direct
    }
}

impl JointRow {
    pub fn impulse(&self) -> f32 {
        self.impulse
    }

    /// Whether it needs its coordinate's effective mass: springs and position motors do.
    pub fn needs_mass(&self) -> bool {
        matches!(
            self.role,
            Role::Spring(_)
                | Role::Motor(MotorDef {
                    target: Some(_),
                    ..
                })
        )
    }

    /// Whether it leaves its coordinate no freedom.
    pub fn is_rigid(&self) -> bool {
        matches!(self.role, Role::Lock(_) | Role::Limit { sign: 0.0, .. })
    }
}
