//! Writes the joints. Each is written with explicit local frames, since a joint is seldom at its zero pose.

use std::collections::HashSet;
use std::f32::consts::{PI, TAU};

use super::source::Source;
use super::text::{Fields, Ron, rounded};
use crate::SpawnedRope;
use crate::math::{Pose, Rot, Vec3, WorldPose};
use crate::scene::fault::LARGEST;
use crate::scene::joint::DEFAULT_DAMPING_RATIO;
use crate::simulation::{JointAxis, JointDef, JointId, JointKind, MotorDef, SpringDef, SpringRate};
use crate::validation::{MAX_FORCE, MAX_SPEED};

/// The field names for a joint's free axis, and the conversion to the file's unit.
struct Unit {
    limits: &'static str,
    speed: &'static str,
    max_speed: &'static str,
    strength: &'static str,
    target: &'static str,
    convert: fn(f32) -> f32,
}

const METRES: Unit = Unit {
    limits: "limits",
    speed: "speed",
    max_speed: "max_speed",
    strength: "max_force",
    target: "target",
    convert: |metres| metres,
};

const DEGREES: Unit = Unit {
    limits: "limits_degrees",
    speed: "degrees_per_second",
    max_speed: "max_degrees_per_second",
    strength: "max_torque",
    target: "target_degrees",
    convert: degrees,
};

impl Source<'_> {
    pub(super) fn joints(&self) -> impl Iterator<Item = Ron> {
        let (simulation, leads) = (self.physics.shown(), self.leads());
        let own = simulation
            .joints()
            .filter(|id| !self.ropes.joints.contains(id));
        #[cfg(feature = "gltf")]
        let own = own.filter(|&id| !self.figures.has_any(simulation.joint(id).bodies));
        own.filter_map(move |id| {
            let mut def = simulation.joint(id).clone();
            match &mut def.kind {
                // Without its winch, nothing would stop the motor.
                JointKind::Distance(lead) if leads.contains(&id) => lead.motor = None,
                JointKind::Revolute(hinge) => {
                    forget_turns(hinge, simulation.state.joint_reading(id).coordinate);
                }
                JointKind::General(joint) => {
                    let lead = joint.lead_axis();
                    forget_turns(
                        &mut joint.angular[lead],
                        simulation.state.joint_reading(id).coordinate,
                    );
                }
                JointKind::Distance(_)
                | JointKind::Spherical { .. }
                | JointKind::Prismatic(_)
                | JointKind::Fixed(_)
                | JointKind::Gear { .. }
                | JointKind::RackAndPinion { .. }
                | JointKind::Pulley { .. }
                | JointKind::Custom => {}
            }
            self.joint(&def)
        })
    }

    fn leads(&self) -> HashSet<JointId> {
        let Some(mut ropes) = self.world.try_query::<&SpawnedRope>() else {
            return HashSet::new();
        };
        let lead = |rope: &SpawnedRope| self.physics.joint_id(rope.start_joint());
        ropes.iter(self.world).filter_map(lead).collect()
    }

    /// `None` for a custom joint, whose function a file cannot hold.
    fn joint(&self, def: &JointDef) -> Option<Ron> {
        let state = &self.physics.shown().state;
        let world = [0, 1].map(|side| state.body(def.bodies[side]).pose() * def.frames[side]);
        let mut fields = Fields::default();
        fields
            .optional("a", self.names.get(def.bodies[0]))
            .optional("b", self.names.get(def.bodies[1]));
        let variant = match def.kind {
            JointKind::Distance(length) => {
                add_anchors(&mut fields, world);
                add_freedom(&mut fields, length, &METRES);
                "Distance"
            }
            JointKind::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                add_frames_and_axis(&mut fields, def.frames, Some(Vec3::Y));
                if let Some(limit) = swing_limit {
                    fields.add("swing_degrees", degrees(limit)).unless(
                        "cone_friction",
                        cone_friction,
                        0.0,
                    );
                }
                add_turns(&mut fields, turns);
                "Spherical"
            }
            JointKind::Revolute(angle) => {
                add_frames_and_axis(&mut fields, def.frames, None);
                add_freedom(&mut fields, angle, &DEGREES);
                "Revolute"
            }
            JointKind::Prismatic(travel) => {
                add_frames_and_axis(&mut fields, def.frames, None);
                add_freedom(&mut fields, travel, &METRES);
                "Prismatic"
            }
            JointKind::Fixed(spring) => {
                add_frames(&mut fields, def.frames);
                fields.optional("spring", spring.map(|it| plain_spring(it).end()));
                "Fixed"
            }
            JointKind::General(joint) => {
                let back = Pose::new(Vec3::ZERO, joint.basis().inverse());
                add_frames(&mut fields, def.frames.map(|frame| frame * back));
                add_axes(
                    &mut fields,
                    ["slide_x", "slide_y", "slide_z"],
                    joint.linear,
                    &METRES,
                );
                add_axes(
                    &mut fields,
                    ["turn_x", "turn_y", "turn_z"],
                    joint.angular,
                    &DEGREES,
                );
                fields.optional("swing_degrees", joint.swing_limit.map(degrees));
                "SixAxis"
            }
            JointKind::Gear { ratio } => {
                add_axles(&mut fields, world).add("ratio", ratio);
                "Gear"
            }
            JointKind::RackAndPinion { radius } => {
                add_axles(&mut fields, world).add("radius", radius);
                "RackAndPinion"
            }
            JointKind::Pulley {
                pulleys,
                ratio,
                length,
            } => {
                add_anchors(&mut fields, world)
                    .add("over_a", pulleys[0])
                    .add("over_b", pulleys[1])
                    .unless("ratio", ratio, 1.0);
                add_freedom(&mut fields, length, &METRES);
                "Pulley"
            }
            JointKind::Custom => return None,
        };
        let (mut compliance, mut damping) = (Fields::default(), Fields::default());
        compliance
            .unless("point", def.compliance.point, 0.0)
            .unless("angle", def.compliance.angle, 0.0)
            .unless("limit", def.compliance.limit, 0.0)
            .unless("swing", def.compliance.swing, 0.0);
        damping
            .unless("linear", def.damping[0], 0.0)
            .unless("angular", def.damping[1], 0.0);
        fields
            .unless("collide", def.collide, false)
            .optional("break_force", def.break_force)
            .optional("break_torque", def.break_torque)
            .optional("compliance", compliance.if_any())
            .optional("damping", damping.if_any());
        Some(fields.after(variant))
    }
}

fn add_anchors(fields: &mut Fields, frames: [WorldPose; 2]) -> &mut Fields {
    fields
        .add("anchor_a", frames[0].position)
        .add("anchor_b", frames[1].position)
}

fn add_axles(fields: &mut Fields, frames: [WorldPose; 2]) -> &mut Fields {
    add_anchors(fields, frames)
        .add("axis_a", frames[0].rotation * Vec3::X)
        .add("axis_b", frames[1].rotation * Vec3::X)
}

/// A locked axis is left out.
fn add_axes(fields: &mut Fields, names: [&str; 3], axes: [JointAxis; 3], unit: &Unit) {
    for (name, axis) in names.into_iter().zip(axes) {
        let mut own = Fields::default();
        add_freedom(&mut own, axis, unit);
        fields.optional(name, (axis != JointAxis::LOCKED).then(|| own.end()));
    }
}

fn degrees(radians: f32) -> f32 {
    rounded(radians.to_degrees())
}

/// Poses cannot record a hinge's full turns, so this subtracts them from its limits and targets too. Limits that span
/// less than a turn already imply the number of turns.
fn forget_turns(hinge: &mut JointAxis, angle: f32) {
    if hinge.limits.is_some_and(|(low, high)| high - low < TAU) {
        return;
    }
    let whole = TAU * (angle / TAU).round();
    hinge.limits = hinge.limits.map(|(low, high)| (low - whole, high - whole));
    if let Some(spring) = &mut hinge.spring {
        spring.target -= whole;
    }
    if let Some(motor) = &mut hinge.motor {
        motor.target = motor.target.map(|target| target - whole);
    }
}

/// The simulation's frames have the joint's axis along X. This rotates them back to how a game would give them.
fn add_frames_and_axis(fields: &mut Fields, frames: [Pose; 2], usual: Option<Vec3>) {
    let tidy = |part: f32| {
        let whole = part.round();
        if (part - whole).abs() < 3e-7 {
            whole
        } else {
            part
        }
    };
    let axis = (frames[0].rotation * Vec3::X).map(tidy);
    // An arc of nearly half a turn would not be reproduced exactly when the file is loaded.
    let axis = if axis.x < -0.9 { Vec3::X } else { axis };
    let back = Rot::from_arc(Vec3::X, axis.normalize()).inverse();
    let frames = frames.map(|frame| {
        let mut rotation = frame.rotation * back;
        rotation.xyz = rotation.xyz.map(tidy);
        Pose { rotation, ..frame }
    });
    add_frames(fields, frames);
    fields.optional("axis", (Some(axis) != usual).then_some(axis));
}

fn add_frames(fields: &mut Fields, frames: [Pose; 2]) {
    for (name, frame) in ["frame_a", "frame_b"].into_iter().zip(frames) {
        fields.add(name, Fields::default().pose(frame).end());
    }
}

/// Writes a ball joint's twist and swings, using the shorthand fields wherever they are enough.
fn add_turns(fields: &mut Fields, mut turns: [JointAxis; 3]) {
    let within_a_turn = |(low, high): &mut (f32, f32)| low.abs().max(high.abs()) <= PI;
    let twist = turns[0].limits.take_if(within_a_turn);
    fields.optional(
        "twist_degrees",
        twist.map(|(low, high)| [low, high].map(degrees)),
    );
    let [JointAxis { motor, spring, .. }, ..] = turns;
    let is_brake = |it: &MotorDef| it.velocity == 0.0 && it.target.is_none();
    let brake = motor.filter(|it| is_brake(it) && turns.iter().all(|it| it.motor == motor));
    let spring = spring.filter(|it| it.target == 0.0 && turns.iter().all(|it| it.spring == spring));
    fields
        .optional("friction_torque", brake.map(|it| strength(it.max_force)))
        .optional("spring", spring.map(|it| plain_spring(it).end()));
    for (name, mut turn) in ["twist", "swing_y", "swing_z"].into_iter().zip(turns) {
        turn.motor.take_if(|_| brake.is_some());
        turn.spring.take_if(|_| spring.is_some());
        let mut own = Fields::default();
        add_freedom(&mut own, turn, &DEGREES);
        fields.optional(name, own.if_any());
    }
}

fn add_freedom(fields: &mut Fields, freedom: JointAxis, unit: &Unit) {
    let limit = |value: f32| match (unit.convert)(value) {
        far if far.abs() > LARGEST => f32::INFINITY.copysign(far),
        near => near,
    };
    let motor = freedom.motor.map(|motor| {
        let (mut fields, speed) = (Fields::default(), (unit.convert)(motor.velocity));
        match motor.target {
            Some(target) => fields.add(unit.target, (unit.convert)(target)).optional(
                unit.max_speed,
                (motor.velocity.abs() < MAX_SPEED).then_some(speed.abs()),
            ),
            None => fields.unless(unit.speed, speed, 0.0),
        };
        fields.add(unit.strength, strength(motor.max_force)).end()
    });
    let spring = freedom.spring.map(|spring| {
        let target = (unit.convert)(spring.target);
        plain_spring(spring).add(unit.target, target).end()
    });
    fields
        .optional(
            unit.limits,
            freedom.limits.map(|(low, high)| [low, high].map(limit)),
        )
        .optional("motor", motor)
        .optional("spring", spring);
}

fn strength(most: f32) -> f32 {
    if most < MAX_FORCE {
        most
    } else {
        f32::INFINITY
    }
}

fn plain_spring(spring: SpringDef) -> Fields {
    let mut fields = Fields::default();
    match spring.rate {
        SpringRate::Frequency {
            frequency,
            damping_ratio,
        } => fields.add("frequency", frequency).unless(
            "damping_ratio",
            damping_ratio,
            DEFAULT_DAMPING_RATIO,
        ),
        SpringRate::Stiffness { stiffness, damping } => fields
            .add("stiffness", stiffness)
            .unless("damping", damping, 0.0),
    };
    fields
}
