//! Joints, moved from scene space into their bodies' own frames.

use std::collections::HashMap;

use bevy::math::{Isometry3d, Quat, Vec3};

use super::{Body, file, finite, not_negative, positive, require};
use crate::Result;

pub struct Joint {
    /// Two different indices into the scene's bodies.
    pub bodies: [usize; 2],
    pub constraint: Constraint,
    pub collide: bool,
    /// In scene space, like the axis.
    anchors: [Vec3; 2],
    axis: Vec3,
}

/// Angles are in radians, and limits are `[low, high]`.
#[derive(Clone, Copy)]
pub enum Constraint {
    Distance {
        length: f32,
    },
    Spherical {
        swing: Option<f32>,
        twist: Option<[f32; 2]>,
    },
    Revolute {
        limits: Option<[f32; 2]>,
    },
    Prismatic {
        limits: Option<[f32; 2]>,
    },
    Fixed,
}

impl Joint {
    /// The joint's frame in each body, with `engine_axis` along the joint's axis.
    ///
    /// The two are turned alike in the file's pose, which makes that pose the zero of every limit.
    pub fn local_frames(&self, bodies: &[Body], engine_axis: Vec3) -> [Isometry3d; 2] {
        let rotation = Quat::from_rotation_arc(engine_axis, self.axis);
        [0, 1].map(|side| {
            let frame = Isometry3d::new(self.anchors[side], rotation);
            bodies[self.bodies[side]].pose.inverse_mul(frame)
        })
    }

    fn new(joint: &file::Joint, indices: &HashMap<&str, usize>) -> Result<Self> {
        use file::Joint::*;
        let (Distance { a, b, collide, .. }
        | Spherical { a, b, collide, .. }
        | Revolute { a, b, collide, .. }
        | Prismatic { a, b, collide, .. }
        | Fixed { a, b, collide, .. }) = joint;
        require(a != b, "a body cannot be joined to itself")?;
        let find = |name: &str| {
            indices
                .get(name)
                .ok_or_else(|| format!("no body is called {name:?}"))
        };
        let (anchors, axis) = match *joint {
            Distance {
                anchor_a, anchor_b, ..
            } => ([anchor_a, anchor_b], None),
            Spherical { anchor, axis, .. } => ([anchor; 2], axis),
            Revolute { anchor, axis, .. } | Prismatic { anchor, axis, .. } => {
                ([anchor; 2], Some(axis))
            }
            Fixed { anchor, .. } => ([anchor; 2], None),
        };
        let axis = axis.map_or(Vec3::Y, Vec3::from).try_normalize();
        Ok(Self {
            bodies: [*find(a)?, *find(b)?],
            constraint: Constraint::new(joint)?,
            collide: *collide,
            anchors: [finite(anchors[0])?, finite(anchors[1])?],
            axis: axis.ok_or("the axis is zero or not finite")?,
        })
    }
}

impl Constraint {
    fn new(joint: &file::Joint) -> Result<Self> {
        let radians =
            |degrees: Option<[f32; 2]>| ordered(degrees.map(|both| both.map(f32::to_radians)));
        Ok(match *joint {
            file::Joint::Distance {
                anchor_a, anchor_b, ..
            } => {
                let length = Vec3::from(anchor_a).distance(anchor_b.into());
                Self::Distance {
                    length: positive(length, "the anchors' distance")?,
                }
            }
            file::Joint::Spherical {
                swing_degrees,
                twist_degrees,
                ..
            } => {
                let swing = swing_degrees.map(|swing| not_negative(swing, "swing_degrees"));
                Self::Spherical {
                    swing: swing.transpose()?.map(f32::to_radians),
                    twist: radians(twist_degrees)?,
                }
            }
            file::Joint::Revolute { limits_degrees, .. } => Self::Revolute {
                limits: radians(limits_degrees)?,
            },
            file::Joint::Prismatic { limits, .. } => Self::Prismatic {
                limits: ordered(limits)?,
            },
            file::Joint::Fixed { .. } => Self::Fixed,
        })
    }
}

fn ordered(limits: Option<[f32; 2]>) -> Result<Option<[f32; 2]>> {
    let sound = limits.is_none_or(|[low, high]| low <= high && (high - low).is_finite());
    require(sound, "limits must be finite, the lower one first")?;
    Ok(limits)
}

pub(super) fn resolve(joints: &[file::Joint], bodies: &[Body]) -> Result<Vec<Joint>> {
    let mut indices = HashMap::new();
    for (index, body) in bodies.iter().enumerate() {
        if let Some(name) = &body.name
            && indices.insert(name.as_str(), index).is_some()
        {
            return Err(format!("two bodies are called {name:?}").into());
        }
    }
    let resolved = joints.iter().enumerate().map(|(index, joint)| {
        Joint::new(joint, &indices).map_err(|error| format!("joints[{index}]: {error}").into())
    });
    resolved.collect()
}
