//! Contact manifolds.

use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use crate::math::lanes::{Row, prefetch};
use crate::math::{Pose, Vec3};
use crate::simulation::Grip;

/// Where a pair touches. It is kept in the bodies' frames, so it stays true while they move as one.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Contact {
    /// The first body's frame in the second's when the points were found.
    pub found_at: Pose,
    /// How far the bodies may move from there before the points are found anew.
    pub reuse_within: f32,
    /// The first part's reach, which turns an angle into such a distance.
    pub bounding_radius: f32,
    /// From the first body to the second, in the frame of the second, whose part is the larger.
    pub normal: Vec3,
    pub grip: Grip,
    /// When in the step a sweep expects the parts to meet, if that is how they were found.
    pub time_of_impact: Option<f32>,
    pub points: [ContactPoint; 4],
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct ContactPoint {
    /// The point on each body, in that body's frame.
    pub anchors: [Vec3; 2],
    /// Added to the anchors' distance along the normal. Only a sweep's points need one.
    pub extra_gap: f32,
    pub feature: u32,
}

impl Contact {
    /// Asks for the memory of its normal, its grip and its first point.
    #[inline(always)]
    pub fn prefetch_head(&self) {
        let before_points = offset_of!(Self, points) - offset_of!(Self, normal);
        prefetch(&self.normal, before_points + size_of::<ContactPoint>());
    }
}

/// In the second body's frame.
pub fn middle_of(points: &[ContactPoint]) -> Vec3 {
    points.iter().map(|point| point.anchors[1]).sum::<Vec3>() / points.len() as f32
}

/// Hands the loads of old points on to those with these features. A point that is known again keeps its
/// own. New points share that of the points that are gone, so that none is dropped.
#[inline(always)]
pub fn carry_over(
    mut loads: [f32; 4],
    old: &[ContactPoint],
    features: impl Iterator<Item = u32>,
) -> [f32; 4] {
    let (mut carried, mut newcomers, mut all) = ([0.0; 4], 0_u8, 0_u8);
    for (i, feature) in features.enumerate() {
        match old.iter().position(|old| old.feature == feature) {
            Some(known) => carried[i] = std::mem::take(&mut loads[known]),
            None => newcomers |= 1 << i,
        }
        all |= 1 << i;
    }
    let heirs = if newcomers == 0 { all } else { newcomers };
    let share = loads.iter().sum::<f32>() / heirs.count_ones() as f32;
    std::array::from_fn(|i| carried[i] + if heirs >> i & 1 == 1 { share } else { 0.0 })
}

/// What a contact did to its second body in the last substep: the next step's first guess.
///
/// These are forces rather than impulses, so that they outlast a change of substep.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ContactForces(pub Row);

impl ContactForces {
    /// One for each point. The rest of the row is the friction force in world axes, and the twisting torque.
    #[inline]
    pub fn normal(&self) -> &[f32] {
        &self.0.0[..4]
    }

    #[inline]
    pub fn normal_mut(&mut self) -> &mut [f32] {
        &mut self.0.0[..4]
    }

    pub fn friction(&self) -> Vec3 {
        Vec3::from_slice(&self.0.0[4..])
    }

    pub fn twist(&self) -> f32 {
        self.0.0[7]
    }

    pub fn set_friction(&mut self, force: Vec3, twist: f32) {
        force.extend(twist).write_to_slice(&mut self.0.0[4..]);
    }

    pub fn bears_load(&self) -> bool {
        self.normal().iter().any(|&force| force > 0.0)
    }
}

/// What a contact did to its second body over the whole of the last step, laid out as [`ContactForces`].
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ContactImpulses(pub Row);

impl ContactImpulses {
    pub fn normal(&self) -> &[f32] {
        &self.0.0[..4]
    }
}
