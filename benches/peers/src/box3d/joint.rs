//! Box3D's joints.

use bevy::math::Vec3;
use boxddd_sys::ffi::*;

use super::{Box3d, transform};
use crate::scene::{Body, Constraint, Joint};

impl Box3d {
    pub(super) fn create_joint(&mut self, joint: &Joint, bodies: &[Body]) {
        // Box3D slides along X, and turns and twists about Z.
        let slides = matches!(joint.constraint, Constraint::Prismatic { .. });
        let frames = joint.local_frames(bodies, if slides { Vec3::X } else { Vec3::Z });
        let connect = |base: &mut b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = joint.bodies.map(|index| self.bodies[index]);
            [base.localFrameA, base.localFrameB] = frames.map(transform);
            base.collideConnected = joint.collide;
            base.constraintHertz *= super::stiffening(self.substeps);
        };
        // SAFETY: each definition starts from its default and names two different live bodies of
        // this world.
        unsafe {
            match joint.constraint {
                Constraint::Distance { length } => {
                    let mut def = b3DefaultDistanceJointDef();
                    connect(&mut def.base);
                    def.length = length;
                    b3CreateDistanceJoint(self.world, &def);
                }
                Constraint::Spherical { swing, twist } => {
                    let mut def = b3DefaultSphericalJointDef();
                    connect(&mut def.base);
                    def.enableConeLimit = swing.is_some();
                    def.coneAngle = swing.unwrap_or_default();
                    def.enableTwistLimit = twist.is_some();
                    [def.lowerTwistAngle, def.upperTwistAngle] = twist.unwrap_or_default();
                    b3CreateSphericalJoint(self.world, &def);
                }
                Constraint::Revolute { limits } => {
                    let mut def = b3DefaultRevoluteJointDef();
                    connect(&mut def.base);
                    def.enableLimit = limits.is_some();
                    [def.lowerAngle, def.upperAngle] = limits.unwrap_or_default();
                    b3CreateRevoluteJoint(self.world, &def);
                }
                Constraint::Prismatic { limits } => {
                    let mut def = b3DefaultPrismaticJointDef();
                    connect(&mut def.base);
                    def.enableLimit = limits.is_some();
                    [def.lowerTranslation, def.upperTranslation] = limits.unwrap_or_default();
                    b3CreatePrismaticJoint(self.world, &def);
                }
                Constraint::Fixed => {
                    let mut def = b3DefaultWeldJointDef();
                    connect(&mut def.base);
                    b3CreateWeldJoint(self.world, &def);
                }
            }
        }
    }
}
