//! Fixes a joint's frames to its bodies.

use crate::math::{DVec3, WorldPose};
use crate::scene::fault::{Checked, Fault, exact_point, inside, optional};
use crate::scene::format;
use crate::scene::shape::pose;
use crate::{JointAnchor, JointBasis, JointFrame};

pub fn frames(joint: &format::Joint, [a, b]: [WorldPose; 2]) -> Checked<[JointFrame; 2]> {
    use format::Joint::*;
    let (anchor, frame_a, frame_b) = match *joint {
        Distance {
            anchor_a, anchor_b, ..
        } => {
            return Ok([
                frame(a, exact_point("anchor_a", anchor_a)?),
                frame(b, exact_point("anchor_b", anchor_b)?),
            ]);
        }
        Gear {
            anchor_a, anchor_b, ..
        }
        | RackAndPinion {
            anchor_a, anchor_b, ..
        }
        | Pulley {
            anchor_a, anchor_b, ..
        } => {
            return Ok([
                frame(
                    a,
                    optional("anchor_a", anchor_a, exact_point)?.unwrap_or(a.position),
                ),
                frame(
                    b,
                    optional("anchor_b", anchor_b, exact_point)?.unwrap_or(b.position),
                ),
            ]);
        }
        Spherical {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Revolute {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Prismatic {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | SixAxis {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Fixed {
            anchor,
            frame_a,
            frame_b,
            ..
        } => (anchor, frame_a, frame_b),
    };
    let anchor = optional("anchor", anchor, exact_point)?;
    match (
        anchor,
        inside("frame_a", frame_a, own_frame)?,
        inside("frame_b", frame_b, own_frame)?,
    ) {
        (Some(anchor), None, None) => Ok([frame(a, anchor), frame(b, anchor)]),
        (Some(_), ..) => Err(Fault::of(
            "anchor",
            "give `anchor` or the two frames, not both",
        )),
        (None, Some(a), Some(b)) => Ok([a, b]),
        (None, None, None) => Err(Fault::missing("anchor")),
        (None, None, _) => Err(Fault::missing("frame_a")),
        (None, _, None) => Err(Fault::missing("frame_b")),
    }
}

fn own_frame(given: format::Frame) -> Checked<JointFrame> {
    let pose = pose(given.position, given.rotation)?;
    Ok(JointFrame {
        anchor: JointAnchor::Local(pose.position),
        basis: JointBasis::Local(pose.rotation.into()),
    })
}

fn frame(body: WorldPose, anchor: DVec3) -> JointFrame {
    JointFrame {
        anchor: JointAnchor::Local(body.to_local_point(anchor)),
        basis: JointBasis::Local(body.rotation.inverse().into()),
    }
}
