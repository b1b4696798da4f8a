//! Writes a ragdoll's bodies and joints before each step. It writes only what differs, so a limp figure can sleep.

use bevy::ecs::component::Mutable;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::base::put;
use super::blend::{Motion, Plan};
use super::muscles::{Load, SELF_SUPPORTING, limp_damping};
use super::playback::smooth;
use super::range::wrap;
use super::settings::{BoneMode, SkinnedRagdoll};
use super::skeleton::{Skeleton, placement_of, take_back};
use super::spawned::SpawnedSkinnedRagdoll;
use crate::gameplay::own_world::{gravity_of, physics_of};
use crate::validation::MAX_SPEED;
use crate::{
    AngularVelocity, BodyState, CoefficientCombine, Friction, JointAnchor, JointBasis,
    JointDamping, JointDisabled, JointFreedom, JointMotor, LinearVelocity, Pose, Rewind, RigidBody,
    Rotation, SixAxisJoint, SphericalJoint, WorldPose,
};

/// How far the limits stay clear of the animation, in radians, so that they do not fight the motors.
const SLACK: f32 = 0.1;
/// Without it, a limb that leans on its swing limit slides round the rim for a long time.
const CONE_FRICTION: f32 = 0.2;
/// A hit box that is within this share of the figure's size from its target has arrived.
const ARRIVED: f32 = 1e-5;
/// One that is farther than this from where it should have started jumps there.
const ASTRAY: f32 = 0.01;
/// From this speed to twice that, in metres per second, a figure comes to anticipate its body's motion.
const FAST: f32 = 15.0;

pub fn drive(
    world: &mut World,
    characters: &mut QueryState<(Entity, &SkinnedRagdoll, &SpawnedSkinnedRagdoll)>,
) {
    let step = world.resource::<Time>().delta_secs();
    let all = characters.iter(world);
    let all = all.filter_map(|(entity, settings, state)| {
        let physics = physics_of(world, state.root).filter(|it| it.is_stepping())?;
        world.get::<Children>(state.root)?;
        Some((entity, settings.clone(), state.clone(), physics.origin()))
    });
    let mut all = Vec::from_iter(all);
    // New joints get their ids in this order.
    all.sort_by_cached_key(|it| it.2.body(world, it.2.root).map(|it| it.index()));
    for (character, settings, mut state, origin) in all {
        let leap = state.read_inputs(world, character, &settings);
        state.step(world, &settings, leap, step);
        state.filter_contacts(world, character);
        state.follow_origin(origin);
        write(world, character, state);
    }
}

impl SpawnedSkinnedRagdoll {
    /// Takes the poses that are known for this very step. A bad one leaves the last good one in place. Returns how
    /// far the bodies are being teleported along with their base.
    fn read_inputs(
        &mut self,
        world: &mut World,
        character: Entity,
        settings: &SkinnedRagdoll,
    ) -> DVec3 {
        if settings.posed_each_step {
            take_back(world, character);
        }
        let moving = |it| {
            self.body(world, it)
                .filter(|it| !it.kind.is_static())
                .map(pose_to_follow)
        };
        let site = placement_of(world, character, moving).ok();
        let leap = self.keep_base_near(world, site.map(|it| it.position));
        let Some(place) = site.map(|it| it.relative_to(self.base)) else {
            return leap;
        };
        if place.pose != self.character.goal[0] {
            self.character.set(vec![place.pose]);
        }
        if let Some(skeleton) = world.get::<Skeleton>(character)
            && settings.posed_each_step
            && skeleton.bones.len() == self.layout.bones.len()
            && let Ok(pose) = skeleton.pose(world, place, &self.layout)
        {
            self.animation.set(pose);
        }
        leap
    }

    fn step(&mut self, world: &mut World, settings: &SkinnedRagdoll, leap: DVec3, step: f32) {
        let motion = |(body, target)| match self.body(world, body) {
            Some(body) => Motion {
                pose: body.exact_pose().relative_to(self.base - leap),
                gravity: body.gravity,
                is_asleep: body.is_asleep,
            },
            None => Motion {
                pose: target,
                gravity: gravity_of(world, self.root).unwrap_or_default(),
                is_asleep: false,
            },
        };
        let mut bodies = Vec::from_iter(self.parts.iter().map(|it| motion((it.body, it.goal))));
        let plan = self.plan(settings, &mut bodies, step);
        let velocities =
            Vec::from_iter(self.layout.parts.iter().enumerate().map(|(index, part)| {
                part.velocities(plan.from.world[index], plan.to.world[index], step)
            }));
        let loads = self.loads(&bodies, &velocities, step);
        self.find_overlaps(world, &bodies, &plan);
        self.hold_root(world, settings, (bodies[0].pose, &loads[0]), &plan, step);
        for index in 0..self.parts.len() {
            self.drive_body(world, settings, (index, bodies[index].pose), &plan, step);
            self.drive_joint(
                world,
                settings,
                (index, &loads[index]),
                (&bodies, &plan),
                step,
            );
            let part = &mut self.parts[index];
            (part.goal, part.velocities) = (plan.to.world[index], velocities[index]);
        }
    }

    fn drive_body(
        &self,
        world: &mut World,
        settings: &SkinnedRagdoll,
        (index, mut pose): (usize, Pose),
        plan: &Plan,
        step: f32,
    ) {
        let (part, size) = (&self.parts[index], self.layout.size);
        let is_held_up = match self.parts[0].mode {
            BoneMode::Powered => settings.hold >= SELF_SUPPORTING,
            mode => mode == BoneMode::Animated,
        };
        let (kind, friction) = match part.mode {
            BoneMode::Animated => (RigidBody::Kinematic, Friction::new(settings.friction)),
            BoneMode::Powered if is_held_up => {
                let none = Friction::new(0.0).with_combine_rule(CoefficientCombine::Multiply);
                (RigidBody::Dynamic, none)
            }
            _ => (RigidBody::Dynamic, Friction::new(settings.friction)),
        };
        insert(world, part.body, kind);
        insert(world, part.body, friction);

        let (from, to) = (plan.from.world[index], plan.to.world[index]);
        let rounding = 4.0 * f32::EPSILON * to.position.abs().max_element();
        let is_at = |pose: Pose, target, share| pose.is_near(target, size, share * size + rounding);
        let (mut jumps, mut velocities) = (plan.teleport.is_some(), None);
        if kind.is_kinematic() {
            if !is_at(pose, from, ASTRAY) {
                (pose, jumps) = (from, true);
            }
            let goal = if from == to && is_at(pose, to, ARRIVED) {
                pose
            } else {
                to
            };
            velocities = Some(self.layout.parts[index].velocities(pose, goal, step));
        } else if let Some(turn) = plan.teleport
            && let Some(body) = self.body(world, part.body)
        {
            velocities = Some([turn * body.linear_velocity, turn * body.angular_velocity]);
        }
        if jumps {
            put(world, part.body, self.base + pose.position.as_dvec3());
            write(world, part.body, Rotation(pose.rotation.into()));
        }
        if let Some([linear, angular]) = velocities {
            write(world, part.body, LinearVelocity(linear));
            write(world, part.body, AngularVelocity(angular));
        }
    }

    fn drive_joint(
        &mut self,
        world: &mut World,
        settings: &SkinnedRagdoll,
        (index, load): (usize, &Load),
        (bodies, plan): (&[Motion], &Plan),
        step: f32,
    ) {
        let (fitted, part) = (&self.layout.parts[index], &mut self.parts[index]);
        let Some(parent) = fitted.parent else {
            return;
        };
        let real = bodies[parent].pose.to_local(bodies[index].pose);
        let [now, from, to] = [real, plan.from.local[index], plan.to.local[index]]
            .map(|it| part.range.measure(fitted.joint_turn(it.rotation)));
        let mut wanted = fitted.range;
        if part.weight > 0.0 {
            wanted = wanted.including(from, SLACK).including(to, SLACK);
        }
        if plan.has_changed || part.mode == BoneMode::Animated {
            part.range = part.range.including(now, 0.0);
        }
        part.range = part.range.ratchet(wanted, now);
        if part.mode != BoneMode::Limp {
            part.anchor = plan.to.local[index]
                .position
                .lerp(part.anchor, smooth(part.blend_left));
        }

        let mut speeds = Vec3::ZERO;
        part.max_torque = 0.0;
        if part.power() > 0.0 {
            let strength = self.layout.inherited(index, settings, |it| it.strength);
            let strength = strength.unwrap_or(settings.strength);
            let [ahead, error] = [to - from, from - now].map(|it| it.with_x(wrap(it.x)));
            speeds = ahead / step + load.turning_speed(error, strength, step);
            part.max_torque = part.power() * load.max_torque(strength);
        }
        let (part, parent_mode) = (&self.parts[index], self.parts[parent].mode);
        let Some(mut joint) = world.get::<SphericalJoint>(part.joint).copied() else {
            return;
        };
        if [part.mode, parent_mode] == [BoneMode::Animated; 2] {
            // It joins two kinematic bodies, so it does nothing.
            return;
        }
        let range = part.range;
        let axis = |limits: Option<(f32, f32)>, speed: f32| {
            let mut axis = JointFreedom::FREE;
            axis.motor = (part.max_torque > 0.0).then(|| motor(speed, part.max_torque));
            axis.limits = limits;
            axis
        };
        let play = range.is_hinge.then_some((-range.swing, range.swing));
        let turns_freely = range.twist.1 - range.twist.0 >= std::f32::consts::TAU;
        joint.twist = axis((!turns_freely).then_some(range.twist), speeds.x);
        joint.swing = [axis(play, speeds.y), axis(play, speeds.z)];
        joint.swing_limit = (!range.is_hinge).then_some(range.swing);
        (joint.twist_axis, joint.cone_friction) = (Vec3::X, CONE_FRICTION);
        joint.frame1.anchor = JointAnchor::Local(part.anchor);
        joint.frame1.basis = JointBasis::Local(fitted.bases[0].into());
        joint.frame2.basis = JointBasis::Local(fitted.bases[1].into());
        write(world, part.joint, joint);
        let angular = (1.0 - part.weight) * limp_damping(self.layout.size);
        insert(
            world,
            part.joint,
            JointDamping {
                linear: 0.0,
                angular,
            },
        );
    }

    /// Both frames of the joint are put on the body afresh, with the world's axes. So its angles stay small.
    fn hold_root(
        &mut self,
        world: &mut World,
        settings: &SkinnedRagdoll,
        (pose, load): (Pose, &Load),
        plan: &Plan,
        step: f32,
    ) {
        let (part, hold) = (&mut self.parts[0], settings.hold);
        let share = part.power();
        part.max_torque = share * load.max_torque(hold);
        part.max_force = share * load.max_force(hold);
        if part.max_torque == 0.0 {
            return insert(world, part.joint, JointDisabled);
        }
        let (from, to) = (plan.from.world[0], plan.to.world[0]);
        let turn = |from: Pose, to: Pose| (to.rotation * from.rotation.inverse()).to_scaled_axis();
        let linear = (to.position - from.position) / step
            + Load::moving_speed(from.position - pose.position, hold, step);
        let angular = turn(from, to) / step + load.turning_speed(turn(pose, from), hold, step);
        let axes = |speeds: Vec3, most: Vec3| {
            [0, 1, 2].map(|it| JointFreedom::FREE.with_motor(motor(speeds[it], most[it])))
        };
        let joint = SixAxisJoint::new(self.root, part.body)
            .with_local_anchor1(pose.position)
            .with_local_basis2(pose.rotation.inverse().into())
            .with_linear(axes(linear, part.max_force))
            .with_angular(axes(angular, Vec3::splat(part.max_torque)));
        insert(world, part.joint, joint);
        if let Ok(mut entity) = world.get_entity_mut(part.joint) {
            entity.remove::<JointDisabled>();
        }
    }
}

/// A figure follows the pose that its character's body had before the step, since a guess at the next would overshoot
/// at each stop. But on a fast ship that would leave it metres behind, so there it follows the guess.
fn pose_to_follow(body: BodyState) -> WorldPose {
    let share = (body.linear_velocity.length() / FAST - 1.0).clamp(0.0, 1.0);
    (body.exact_pose()).shifted(body.linear_velocity * (share * body.time_step))
}

fn motor(speed: f32, most: f32) -> JointMotor {
    JointMotor::new(speed.clamp(-MAX_SPEED, MAX_SPEED), most)
}

fn write<C: Component<Mutability = Mutable> + PartialEq>(
    world: &mut World,
    entity: Entity,
    value: C,
) {
    if let Some(mut component) = world.get_mut::<C>(entity) {
        component.set_if_neq(value);
    }
}

fn insert<C: Component + PartialEq>(world: &mut World, entity: Entity, value: C) {
    if let Ok(mut entity) = world.get_entity_mut(entity)
        && entity.get::<C>() != Some(&value)
    {
        entity.insert(value);
    }
}
