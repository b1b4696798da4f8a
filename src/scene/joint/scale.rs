//! Fits a file's joint to a scene that is spawned at another size, or in a mirror.

use bevy::prelude::*;

use crate::hierarchy::Placement;
use crate::math::{Pose, Rot};
use crate::{
    DistanceJoint, FixedJoint, JointAnchor, JointBasis, JointFrame, JointFreedom, PrismaticJoint,
    RevoluteJoint, SphericalJoint,
};

/// A point of a body that has this pose in the file, as the scaled body has it.
pub fn scaled_point(scale: Placement, body: Pose, point: Vec3) -> Vec3 {
    scale
        .to_world(body)
        .to_local_point(scale.point_to_world(body * point))
}

/// `bodies` are the poses in the file.
pub fn scale_joint(entity: &mut EntityWorldMut, scale: Placement, bodies: [Pose; 2]) {
    let fit = |frames: [&mut JointFrame; 2]| {
        let [first, second] = frames;
        [
            fit_frame(first, scale, bodies[0]),
            fit_frame(second, scale, bodies[1]),
        ]
    };
    let stretch_along = |way: Vec3| (scale.stretch * way.normalize_or(Vec3::X)).length();
    // An axis of rotation is reversed by a mirror as well as reflected.
    let turning = scale.signs * scale.signs.element_product();
    if let Some(joint) = entity.get_mut::<DistanceJoint>().map(Mut::into_inner) {
        let [start, end] = fit([&mut joint.frame1, &mut joint.frame2]);
        lengthen(
            &mut joint.distance,
            stretch_along(end.position - start.position),
        );
    } else if let Some(joint) = entity.get_mut::<PrismaticJoint>().map(Mut::into_inner) {
        let [frame, _] = fit([&mut joint.frame1, &mut joint.frame2]);
        let way = frame.rotation * joint.slider_axis;
        lengthen(&mut joint.travel, stretch_along(way));
        joint.slider_axis =
            scale.rotation_to_world(frame.rotation).inverse() * (scale.stretch * way);
    } else if let Some(joint) = entity.get_mut::<RevoluteJoint>().map(Mut::into_inner) {
        fit([&mut joint.frame1, &mut joint.frame2]);
        joint.hinge_axis *= turning;
    } else if let Some(joint) = entity.get_mut::<SphericalJoint>().map(Mut::into_inner) {
        fit([&mut joint.frame1, &mut joint.frame2]);
        joint.twist_axis *= turning;
    } else if let Some(joint) = entity.get_mut::<FixedJoint>().map(Mut::into_inner) {
        fit([&mut joint.frame1, &mut joint.frame2]);
    }
}

/// Gives the frame's pose in the file.
fn fit_frame(frame: &mut JointFrame, scale: Placement, body: Pose) -> Pose {
    let (JointAnchor::Local(anchor), JointBasis::Local(basis)) = (frame.anchor, frame.basis) else {
        return body;
    };
    frame.anchor = JointAnchor::Local(scaled_point(scale, body, anchor));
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
