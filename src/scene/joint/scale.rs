//! Adjusts a file's joint for a scene that is spawned moved, scaled or mirrored.

use bevy::prelude::*;

use crate::components::*;
use crate::hierarchy::Placement;
use crate::math::{DVec3, Pose, Rot, WorldPose};
use crate::scene::space::Space;

/// Converts a local point on a body, which has this rotation in the file, to the matching point on the scaled body.
pub fn scaled_point(scale: Placement, body: Rot, point: Vec3) -> Vec3 {
    scale.rotation_to_world(body).inverse() * (scale.stretch * (body * point))
}

/// `bodies` are the poses in the file.
pub fn scale_joint(entity: &mut EntityWorldMut, scale: Placement, bodies: [WorldPose; 2]) {
    let bodies = bodies.map(|it| it.relative_to(bodies[0].position));
    macro_rules! scale {
        ($($field:ident: $Type:ident,)*) => {$(
            if let Some(mut joint) = entity.get_mut::<$Type>() {
                let [first, second] = joint.frames_mut();
                let frames = [fit_frame(first, scale, bodies[0]), fit_frame(second, scale, bodies[1])];
                joint.scale(scale, frames);
            }
        )*};
    }
    with_plain_joints!(scale! {});
}

/// Takes what a joint holds in the scene's space to the world, once it is scaled. `first` is where the file has its
/// first body.
pub fn place_joint(entity: &mut EntityWorldMut, space: &Space, first: DVec3) {
    if let Some(mut joint) = entity.get_mut::<PulleyJoint>() {
        let turn = space.rotation();
        (joint.pulley1, joint.pulley2) = (turn * joint.pulley1, turn * joint.pulley2);
        joint.base = Some(space.placement.point_to_world(first));
    }
}

/// What a kind of joint must scale besides its frames.
trait Scale {
    /// `frames` are their poses in the file, relative to the first body's position.
    fn scale(&mut self, scale: Placement, frames: [Pose; 2]);
}

impl Scale for DistanceJoint {
    fn scale(&mut self, scale: Placement, [start, end]: [Pose; 2]) {
        lengthen(
            &mut self.distance,
            stretch_along(scale, end.position - start.position),
        );
    }
}

impl Scale for PrismaticJoint {
    fn scale(&mut self, scale: Placement, [frame, _]: [Pose; 2]) {
        lengthen(
            &mut self.travel,
            fit_rail(&mut self.slider_axis, scale, frame),
        );
    }
}

impl Scale for RevoluteJoint {
    fn scale(&mut self, scale: Placement, _: [Pose; 2]) {
        self.hinge_axis *= axial_signs(scale);
    }
}

impl Scale for SphericalJoint {
    fn scale(&mut self, scale: Placement, _: [Pose; 2]) {
        self.twist_axis *= axial_signs(scale);
    }
}

impl Scale for FixedJoint {
    fn scale(&mut self, _: Placement, _: [Pose; 2]) {}
}

impl Scale for SixAxisJoint {
    fn scale(&mut self, scale: Placement, [frame, _]: [Pose; 2]) {
        for (index, axis) in Vec3::AXES.into_iter().enumerate() {
            lengthen(
                &mut self.linear[index],
                stretch_along(scale, frame.rotation * axis),
            );
            if scale.signs[index] < 0.0 {
                reverse(&mut self.linear[index]);
            }
            if axial_signs(scale)[index] < 0.0 {
                reverse(&mut self.angular[index]);
            }
        }
    }
}

impl Scale for GearJoint {
    fn scale(&mut self, scale: Placement, _: [Pose; 2]) {
        self.axis1 *= axial_signs(scale);
        self.axis2 *= axial_signs(scale);
    }
}

impl Scale for RackAndPinionJoint {
    fn scale(&mut self, scale: Placement, [_, rack]: [Pose; 2]) {
        self.hinge_axis *= axial_signs(scale);
        self.radius *= fit_rail(&mut self.slider_axis, scale, rack);
    }
}

impl Scale for PulleyJoint {
    fn scale(&mut self, scale: Placement, frames: [Pose; 2]) {
        let [first, second] = frames.map(|frame| frame.position);
        let old = self.length_between(first, second);
        self.pulley1 = scale.point_to_world(self.pulley1);
        self.pulley2 = scale.point_to_world(self.pulley2);
        let new = self.length_between(scale.point_to_world(first), scale.point_to_world(second));
        if old > 0.0 {
            lengthen(&mut self.length, new / old);
        }
    }
}

/// Scales a slider's axis, which is given in `frame`. Returns how much longer the rail becomes.
fn fit_rail(axis: &mut Vec3, scale: Placement, frame: Pose) -> f32 {
    let way = frame.rotation * *axis;
    *axis = scale.rotation_to_world(frame.rotation).inverse() * (scale.stretch * way);
    stretch_along(scale, way)
}

fn stretch_along(scale: Placement, way: Vec3) -> f32 {
    (scale.stretch * way.normalize_or(Vec3::X)).length()
}

/// A rotation axis is a pseudovector, so a mirror reverses it as well as reflecting it.
fn axial_signs(scale: Placement) -> Vec3 {
    scale.signs * scale.signs.element_product()
}

/// Scales a frame, and returns the pose that it had in the file.
fn fit_frame(frame: &mut JointFrame, scale: Placement, body: Pose) -> Pose {
    let (JointAnchor::Local(anchor), JointBasis::Local(basis)) = (frame.anchor, frame.basis) else {
        return body;
    };
    frame.anchor = JointAnchor::Local(scaled_point(scale, body.rotation, anchor));
    frame.basis = JointBasis::Local(scale.rotation_to_world(basis.into()).into());
    body * Pose::new(anchor, Rot::from(basis))
}

fn lengthen(freedom: &mut JointFreedom, factor: f32) {
    freedom.limits = freedom
        .limits
        .map(|(least, most)| (least * factor, most * factor));
    if let Some(motor) = &mut freedom.motor {
        motor.target_position = motor.target_position.map(|target| target * factor);
    }
    if let Some(spring) = &mut freedom.spring {
        spring.target *= factor;
    }
}

/// For a coordinate that a mirror has turned into its negative.
fn reverse(freedom: &mut JointFreedom) {
    lengthen(freedom, -1.0);
    freedom.limits = freedom.limits.map(|(most, least)| (least, most));
    if let Some(motor) = &mut freedom.motor {
        motor.target_velocity = -motor.target_velocity;
    }
}
