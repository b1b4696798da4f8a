//! Contact manifolds as they are kept between steps, and their forces for warm starting.

use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use crate::math::lanes::{Row, prefetch};
use crate::math::{Pose, Vec3};
use crate::simulation::MixedMaterial;

/// A pair's contact manifold. It is kept in the bodies' frames, so it stays valid while they move
/// together.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Contact {
    /// The first body's frame in the second's when the points were found.
    pub found_at: Pose,
    /// How far the bodies may move relative to each other before the points must be found anew.
    pub reuse_within: f32,
    /// The first part's bounding radius, which turns a relative rotation into such a distance.
    pub bounding_radius: f32,
    /// If the second part is [vast](super::closeup), the point of its body's frame that `found_at` and
    /// the second anchors are measured from.
    pub pivot: Option<Vec3>,
    /// From the first body to the second, in the frame of the second, whose part is the larger.
    pub normal: Vec3,
    pub mixed_material: MixedMaterial,
    /// For a speculative contact from CCD, when the parts are expected to meet, in seconds into the
    /// step.
    pub time_of_impact: Option<f32>,
    pub points: [ContactPoint; 4],
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct ContactPoint {
    /// The point on each body, in that body's frame.
    pub anchors: [Vec3; 2],
    /// Added to the anchors' separation along the normal. Only a speculative contact from CCD needs
    /// it.
    pub extra_gap: f32,
    /// The feature id, which names the edges or faces that made the point.
    pub feature: u32,
}

impl Contact {
    /// Prefetches its pivot, its normal, its material and its first point.
    #[inline(always)]
    pub fn prefetch_head(&self) {
        let before_points = offset_of!(Self, points) - offset_of!(Self, pivot);
        prefetch(&self.pivot, before_points + size_of::<ContactPoint>());
    }
}

/// The mean of the points, in the second body's frame.
pub fn middle_of(points: &[ContactPoint]) -> Vec3 {
    points.iter().map(|point| point.anchors[1]).sum::<Vec3>() / points.len() as f32
}

/// Warm starting: hands the old points' normal forces to the new points with these feature ids. A
/// point with a known id keeps its force. New points share the forces of those that are gone, so
/// the total is kept.
#[inline(always)]
pub fn match_warm_start(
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

/// What a contact did to its second body in the last substep, which warm-starts the next step.
///
/// These are forces rather than impulses, so that they stay right when the substep changes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ContactForces(pub Row);

impl ContactForces {
    /// The normal force at each point. The rest of the row is the friction force in world axes, and
    /// the twisting torque.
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
