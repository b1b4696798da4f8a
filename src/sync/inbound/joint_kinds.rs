//! Validates each kind of joint component, and turns it into the simulation's `JointKind`.

use std::f32::consts::PI;

use bevy::prelude::*;

use crate::components::*;
use crate::error::PhysicsProblem::{ConflictingFields, MissingFunction};
use crate::math::{DVec3, Pose, Rot, WorldPose};
use crate::simulation::{
    Compliance, ConstraintFn, GeneralJoint, JointAxis, JointKind, MotorDef, SpringDef, SpringRate,
};
use crate::validation::{
    self, COMPLIANCE, Checked, GEAR_RATIO, MAX_DISTANCE, MAX_FORCE, MAX_OFFSET, MAX_SPEED,
    PINION_RADIUS, PULLEY_RATIO, Quantity, SPRING_DAMPING, SPRING_STIFFNESS,
};

const ANCHOR: Quantity = Quantity::signed("a coordinate of the joint's anchor", MAX_DISTANCE);
const GLOBAL_ANCHOR: Quantity = Quantity::signed("a coordinate of the joint's anchor", MAX_OFFSET);
const SWING_LIMIT: Quantity = Quantity::new("the swing limit", 0.0, PI);
const CONE_FRICTION: Quantity = Quantity::new("the cone's friction", 0.0, 1e6);
const MOTOR_SPEED: Quantity = Quantity::new("the motor's greatest speed", 0.0, f32::INFINITY);
const MOTOR_VELOCITY: Quantity = Quantity::signed("the motor's velocity", MAX_SPEED);
const MOTOR_FORCE: Quantity = Quantity::new("the motor's force", 0.0, f32::INFINITY);
const SPRING_TARGET: Quantity = Quantity::signed("the spring's target", MAX_DISTANCE);
const SPRING_FREQUENCY: Quantity = Quantity::new("the spring's frequency", 1e-6, 1e6);
const DAMPING_RATIO: Quantity = Quantity::new("the spring's damping ratio", 0.0, 1e6);

pub trait Define: Joint {
    /// What turns each of its frames into the simulation's, and its validated kind.
    fn kind(&self) -> Checked<([Rot; 2], JointKind)>;

    /// Fills in anything that depends on the anchors' initial places in the world.
    fn start_at(&mut self, _anchors: [DVec3; 2]) {}

    /// Ties any points of the world that it keeps to the origin of this moment.
    fn pin(&mut self, _origin: DVec3) {}

    fn constraint(&self) -> Option<ConstraintFn> {
        None
    }

    /// Converts world-space anchors and bases to the local space of bodies at these poses. Returns the two frames.
    fn attach(&mut self, poses: [WorldPose; 2], origin: DVec3) -> Checked<[Pose; 2]> {
        let [first, second] = self.frames_mut();
        let frames = [
            first.attach(poses[0], origin)?,
            second.attach(poses[1], origin)?,
        ];
        self.start_at([0, 1].map(|side| poses[side] * frames[side].position));
        Ok(frames)
    }
}

impl JointFrame {
    fn attach(&mut self, body: WorldPose, origin: DVec3) -> Checked<Pose> {
        let position = match self.anchor {
            JointAnchor::Local(anchor) => ANCHOR.check_each(anchor)?,
            JointAnchor::FromGlobal(anchor) => {
                let point = origin + GLOBAL_ANCHOR.check_each(anchor)?.as_dvec3();
                ANCHOR.check_each(body.to_local_point(point))?
            }
        };
        self.anchor = JointAnchor::Local(position);
        let basis = match self.basis {
            JointBasis::Local(basis) => basis,
            JointBasis::FromGlobal(basis) => (body.rotation.inverse() * check_basis(basis)?).into(),
        };
        self.basis = JointBasis::Local(basis);
        Ok(Pose::new(position, check_basis(basis)?))
    }
}

fn check_basis(basis: Quat) -> Checked<Rot> {
    validation::rotation("the joint's basis", basis)
}

/// The simulation's frames have the joint's axis along X.
fn along(name: &'static str, axis: Vec3) -> Checked<Rot> {
    Ok(Rot::from_arc(Vec3::X, validation::axis(name, axis)?))
}

impl Define for DistanceJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        Ok((
            [Rot::IDENTITY; 2],
            JointKind::Distance(self.distance.check(0.0)?),
        ))
    }

    fn start_at(&mut self, [first, second]: [DVec3; 2]) {
        if self.distance == JointFreedom::FREE {
            let distance = first.distance(second) as f32;
            self.distance.limits = Some((distance, distance));
        }
    }
}

impl Define for RevoluteJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        Ok((
            [along("the hinge axis", self.hinge_axis)?; 2],
            JointKind::Revolute(self.angle.check(f32::NEG_INFINITY)?),
        ))
    }
}

impl Define for PrismaticJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        Ok((
            [along("the slider axis", self.slider_axis)?; 2],
            JointKind::Prismatic(self.travel.check(f32::NEG_INFINITY)?),
        ))
    }
}

impl Define for SphericalJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        let swing_limit = self
            .swing_limit
            .map(|angle| SWING_LIMIT.check(angle))
            .transpose()?;
        let [twist, swing_y, swing_z] =
            [self.twist, self.swing[0], self.swing[1]].map(|turn| turn.check(f32::NEG_INFINITY));
        let kind = JointKind::Spherical {
            swing_limit,
            cone_friction: CONE_FRICTION.check(self.cone_friction)?,
            turns: [twist?, swing_y?, swing_z?],
        };
        Ok(([along("the twist axis", self.twist_axis)?; 2], kind))
    }
}

impl Define for FixedJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        Ok((
            [Rot::IDENTITY; 2],
            JointKind::Fixed(self.spring.map(JointSpring::check).transpose()?),
        ))
    }
}

impl Define for SixAxisJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        let check = |axes: [JointFreedom; 3]| -> Checked<_> {
            let [x, y, z] = axes.map(|axis| axis.check(f32::NEG_INFINITY));
            Ok([x?, y?, z?])
        };
        let joint = GeneralJoint {
            linear: check(self.linear)?,
            angular: check(self.angular)?,
            swing_limit: self
                .swing_limit
                .map(|it| SWING_LIMIT.check(it))
                .transpose()?,
        };
        Ok(([joint.basis(); 2], JointKind::General(joint)))
    }
}

impl Define for GearJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        GEAR_RATIO.check(self.ratio.abs())?;
        let turns = [
            along("the first axle", self.axis1)?,
            along("the second axle", self.axis2)?,
        ];
        Ok((turns, JointKind::Gear { ratio: self.ratio }))
    }
}

impl Define for RackAndPinionJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        PINION_RADIUS.check(self.radius.abs())?;
        let turns = [
            along("the hinge axis", self.hinge_axis)?,
            along("the slider axis", self.slider_axis)?,
        ];
        Ok((
            turns,
            JointKind::RackAndPinion {
                radius: self.radius,
            },
        ))
    }
}

impl Define for PulleyJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        let base = self.base.unwrap_or_default();
        let place = |point: Vec3| {
            validation::exact_position("a coordinate of the pulley", base + point.as_dvec3())
        };
        let kind = JointKind::Pulley {
            pulleys: [place(self.pulley1)?, place(self.pulley2)?],
            ratio: PULLEY_RATIO.check(self.ratio)?,
            length: self.length.check(0.0)?,
        };
        Ok(([Rot::IDENTITY; 2], kind))
    }

    fn start_at(&mut self, [first, second]: [DVec3; 2]) {
        if self.length == JointFreedom::FREE {
            let [first, second] =
                [first, second].map(|it| (it - self.base.unwrap_or_default()).as_vec3());
            *self = self.with_length(self.length_between(first, second));
        }
    }

    fn pin(&mut self, origin: DVec3) {
        self.base.get_or_insert(origin);
    }
}

impl Define for CustomJoint {
    fn kind(&self) -> Checked<([Rot; 2], JointKind)> {
        if self.constraint.0.is_placeholder() {
            return Err(MissingFunction("CustomJoint"));
        }
        Ok(([Rot::IDENTITY; 2], JointKind::Custom))
    }

    fn constraint(&self) -> Option<ConstraintFn> {
        Some(self.constraint.0.clone())
    }
}

impl JointCompliance {
    pub(super) fn check(self) -> Checked<Compliance> {
        Ok(Compliance {
            point: COMPLIANCE.check(self.point)?,
            angle: COMPLIANCE.check(self.angle)?,
            limit: COMPLIANCE.check(self.limit)?,
            swing: COMPLIANCE.check(self.swing)?,
        })
    }
}

impl JointFreedom {
    /// `least` is the lowest value that the coordinate can have.
    fn check(self, least: f32) -> Checked<JointAxis> {
        let limits = self.limits.map(|(min, max)| {
            let min = Quantity::new("the joint's lower limit", least, MAX_DISTANCE)
                .check(min)?
                .max(-MAX_DISTANCE);
            let max = Quantity::new("the joint's upper limit", min, f32::INFINITY)
                .check(max)?
                .min(MAX_DISTANCE);
            Ok((min, max))
        });
        Ok(JointAxis {
            limits: limits.transpose()?,
            motor: self.motor.map(|it| it.check(least)).transpose()?,
            spring: self.spring.map(JointSpring::check).transpose()?,
        })
    }
}

impl JointMotor {
    fn check(self, least: f32) -> Checked<MotorDef> {
        let velocity = MOTOR_VELOCITY.check(self.target_velocity)?;
        let position = Quantity::new(
            "the motor's target position",
            least.max(-MAX_DISTANCE),
            MAX_DISTANCE,
        );
        let target = self
            .target_position
            .map(|it| position.check(it))
            .transpose()?;
        let velocity = match (target, self.max_speed) {
            (None, None) => velocity,
            (None, Some(_)) => {
                return Err(ConflictingFields(
                    "the motor has a `max_speed`, but no `target_position` to go to",
                ));
            }
            (Some(_), _) if velocity != 0.0 => {
                return Err(ConflictingFields(
                    "the motor has both a `target_position` and a `target_velocity`; \
                     use `max_speed` for its speed on the way",
                ));
            }
            (Some(_), speed) => MOTOR_SPEED
                .check(speed.unwrap_or(MAX_SPEED))?
                .min(MAX_SPEED),
        };
        Ok(MotorDef {
            velocity,
            target,
            max_force: MOTOR_FORCE.check(self.max_force)?.min(MAX_FORCE),
        })
    }
}

impl JointSpring {
    fn check(self) -> Checked<SpringDef> {
        let rate = match self.stiffness {
            Some(_) if self.frequency != 0.0 || self.damping_ratio != 0.0 => {
                return Err(ConflictingFields(
                    "the spring has a `stiffness`, so its `frequency` and `damping_ratio` must be zero",
                ));
            }
            Some(stiffness) => SpringRate::Stiffness {
                stiffness: SPRING_STIFFNESS.check(stiffness)?,
                damping: SPRING_DAMPING.check(self.damping)?,
            },
            None if self.damping != 0.0 => {
                return Err(ConflictingFields(
                    "the spring has a `damping` but no `stiffness`; a frequency takes a `damping_ratio`",
                ));
            }
            None => SpringRate::Frequency {
                frequency: SPRING_FREQUENCY.check(self.frequency)?,
                damping_ratio: DAMPING_RATIO.check(self.damping_ratio)?,
            },
        };
        Ok(SpringDef {
            target: SPRING_TARGET.check(self.target)?,
            rate,
        })
    }
}
