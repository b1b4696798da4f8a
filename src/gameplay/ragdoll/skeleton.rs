//! Scales the anatomy to one ragdoll's bodies and joints.

use bevy::prelude::*;

use super::anatomy::{Flesh, Range};
use super::{Ragdoll, RagdollPart};
use crate::{Collider, Gravity, JointMotor, RevoluteJoint, Rot, SphericalJoint};

/// Without it, a limb that leans on its swing limit slides round the rim for a long time.
const CONE_FRICTION: f32 = 0.2;

/// A part of a standing ragdoll.
pub struct Bone {
    pub part: RagdollPart,
    /// Its position, measured from the point between the soles.
    pub origin: Vec3,
    pub collider: Collider,
    pub mass: f32,
    pub joint: Option<Articulation>,
}

/// How a part hangs from its parent.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    pub parent: RagdollPart,
    /// From the parent's origin to the part's.
    pub offset: Vec3,
    range: Range,
    mirror: Vec3,
    friction: f32,
}

impl Ragdoll {
    /// Parents first.
    pub(crate) fn bones(&self) -> impl Iterator<Item = Bone> {
        RagdollPart::ALL.into_iter().map(|part| self.bone(part))
    }

    fn bone(&self, part: RagdollPart) -> Bone {
        let (segment, mirror) = (part.segment(), part.mirror());
        let origin = |part: RagdollPart| part.segment().joint * part.mirror() * self.height;
        let local = |point: Vec3| (point - segment.joint) * mirror * self.height;
        let shapes = segment.flesh.iter().map(|flesh| match *flesh {
            Flesh::Capsule(from, to, radius) => {
                let (axis, length) = (local(to) - local(from)).normalize_and_length();
                (
                    local(from.midpoint(to)),
                    Rot::from_arc(Vec3::Y, axis).into(),
                    Collider::capsule(radius * self.height, length),
                )
            }
            Flesh::Block(centre, size) => (
                local(centre),
                Quat::IDENTITY,
                Cuboid::from_size(size * self.height).into(),
            ),
        });
        let weight = self.mass * Gravity::default().0.length();
        Bone {
            part,
            origin: origin(part),
            collider: Collider::compound(shapes),
            mass: segment.mass * self.mass,
            joint: part.parent().map(|parent| Articulation {
                parent,
                offset: origin(part) - origin(parent),
                range: segment.range,
                mirror,
                friction: segment.friction * weight * self.height,
            }),
        }
    }
}

impl Articulation {
    /// Puts the joint's component on an entity.
    pub fn insert(&self, entity: &mut EntityWorldMut, [parent, part]: [Entity; 2]) {
        match self.range {
            Range::Hinge(least, most) => entity.insert(
                RevoluteJoint::new(parent, part)
                    .with_local_anchor1(self.offset)
                    .with_hinge_axis(Vec3::X)
                    .with_angle_limits(least.to_radians(), most.to_radians())
                    .with_motor(JointMotor::new(0.0, self.friction)),
            ),
            Range::Socket { lean, swing, twist } => {
                // A rotation axis is a pseudovector, so a mirror reverses it as well as reflecting it.
                let lean = lean.map(f32::to_radians) * self.mirror * self.mirror.x;
                entity.insert(
                    SphericalJoint::new(parent, part)
                        .with_local_anchor1(self.offset)
                        .with_local_basis1(Rot::from_scaled_axis(lean).into())
                        .with_swing_limit(swing.to_radians())
                        .with_cone_friction(CONE_FRICTION)
                        .with_twist_limits(-twist.to_radians(), twist.to_radians())
                        .with_friction(self.friction),
                )
            }
        };
    }
}
