use std::f32::consts::TAU;
use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use super::{Body, Couple, Part};
use crate::geometry::Roundness;
use crate::math::lanes::{Row, prefetch};
use crate::math::{Pose, Vec3};
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, FIXED_CONTACT_CYCLES_PER_SUBSTEP, HIGH_MASS_RATIO,
    MAX_DEPTH_PER_INNER_RADIUS, MAX_SAG, REUSE_PER_MARGIN, ROLLING_REUSE_PER_MARGIN,
};
use crate::simulation::{BodyId, BodyKind, Grip, PartId};

/// The colour of contacts that found none free. They are solved one by one.
pub const OVERFLOW_COLOUR: u8 = 64;

pub const FAMILIES: usize = 16;

pub fn family_of(parts: [&Part; 2]) -> u8 {
    let [first, second] = parts.map(|part| match part.mesh {
        Some(_) => 3,
        None => part.shape.narrow_phase_group(),
    });
    4 * first + second
}

/// Two parts whose bounds overlap, the smaller first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pair {
    pub parts: [PartId; 2],
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// Each part's advance per radian.
    pub swings: [f32; 2],
    /// The parts are at least this far apart. Their travel wears it down, and until then they need no test.
    pub clearance: f32,
    /// Along this world direction, from the first to the second. Travel across it wears nothing down.
    pub axis: Vec3,
    pub margin: f32,
    /// How far a newton presses its soft contact in, over the sag that is tolerated and the substep's square.
    pub compliance: f32,
    /// Zero unless both bodies are dynamic.
    pub lighter_mass: f32,
    /// Whether both bodies are dynamic, and one is far heavier.
    pub has_high_mass_ratio: bool,
    /// Whether its bodies turn so far in this step that each substep must find its points anew.
    pub is_turning: bool,
    /// Its contact's points; none if the parts do not touch.
    pub point_count: u8,
    /// While it touches, a colour that no other contact of its dynamic bodies has.
    pub colour: Option<u8>,
    /// Whether a joint keeps the two from colliding.
    pub ignored: bool,
    /// Whether its points were found to be a seam's. That holds until its contact is stale.
    pub is_internal_edge: bool,
    /// Whether its piece is of a [floor](crate::simulation::floors), and so none of the narrow phase's business.
    pub is_of_floor: bool,
    /// A sensor's pair never has points. It only overlaps, or does not.
    pub is_sensor: bool,
    pub overlaps: bool,
    pub is_hooked: bool,
    /// Whether the second part is a whole mesh, whose triangles have pairs of their own.
    pub is_mesh: bool,
    /// Which side moves over the other, if that may be one piece of a larger surface.
    pub mover: Option<u8>,
    pub triangle: Option<u32>,
    /// Pairs of one family have shapes of the same kinds.
    pub family: u8,
}

impl Pair {
    /// A soft contact is a spring of stiffness `m ω²`, where `m` is the two bodies' reduced mass.
    pub(super) fn weigh(&mut self, bodies @ [a, b]: [&Body; 2]) {
        let both_move = a.is_dynamic() && b.is_dynamic();
        let phase = TAU
            * if both_move {
                CONTACT_CYCLES_PER_SUBSTEP
            } else {
                FIXED_CONTACT_CYCLES_PER_SUBSTEP
            };
        let sag = MAX_SAG * inner_radius(bodies);
        self.compliance = (a.inverse_mass + b.inverse_mass) / (phase * phase * sag);
        self.lighter_mass = if both_move { a.mass.min(b.mass) } else { 0.0 };
        self.has_high_mass_ratio =
            both_move && a.mass.max(b.mass) >= HIGH_MASS_RATIO * a.mass.min(b.mass);
    }

    /// For when some of its travel has gone uncounted.
    pub fn doubt_clearance(&mut self) {
        (self.clearance, self.axis) = (self.clearance.min(0.0), Vec3::ZERO);
    }

    /// The part that moves over the other, if that may be one piece of a larger surface.
    #[inline]
    pub fn moving_part(&self) -> Option<PartId> {
        Some(self.parts[usize::from(self.mover?)])
    }

    /// Whether one of its parts is in the other by a fair share of its thickness.
    #[inline]
    pub fn is_sunk(&self, part: &Part) -> bool {
        self.clearance < -MAX_DEPTH_PER_INNER_RADIUS * part.extent.inner_radius
    }

    /// Whether it is a plain contact with a piece that cannot yield.
    #[inline]
    pub fn can_be_of_floor(&self) -> bool {
        self.mover.is_some()
            && self.kinds != [BodyKind::Dynamic; 2]
            && !(self.ignored | self.is_sensor | self.is_hooked | self.is_mesh)
    }

    #[inline]
    pub fn couple(&self) -> Couple {
        Couple {
            parts: self.parts,
            triangle: self.triangle,
        }
    }
}

/// Where a pair touches. It is kept in the bodies' frames, so it stays true while they move as one.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Contact {
    /// The first body's frame in the second's when the points were found.
    pub found_at: Pose,
    /// How far the bodies may move from there before the points are found anew.
    pub reuse_within: f32,
    /// The first part's reach, which turns an angle into such a distance.
    pub reach: f32,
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

/// Of the thinner dynamic body.
#[inline]
pub fn inner_radius(bodies: [&Body; 2]) -> f32 {
    let dynamic = bodies.into_iter().filter(|body| body.is_dynamic());
    dynamic.fold(f32::MAX, |least, body| least.min(body.extent.inner_radius))
}

/// How deep two parts may sink into each other in a step without being swept.
#[inline]
pub fn tolerated_depth(a: &Part, b: &Part) -> f32 {
    let thinner = a.extent.inner_radius.min(b.extent.inner_radius);
    a.margin()
        .min(b.margin())
        .min(MAX_DEPTH_PER_INNER_RADIUS * thinner)
}

/// The share of its margin that a pair with this part may move before its manifold is stale.
#[inline]
pub fn reuse_per_margin(part: &Part) -> f32 {
    match part.shape.roundness() {
        Roundness::Faceted => REUSE_PER_MARGIN,
        Roundness::Axial { .. } => ROLLING_REUSE_PER_MARGIN,
        // Its closed forms cost less than asking.
        Roundness::Spherical { .. } => 0.0,
    }
}
