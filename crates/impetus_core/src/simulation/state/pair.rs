use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Body, Part, ShapePair};
use crate::geometry::Roundness;
use crate::math::Vec3;
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, FIXED_CONTACT_CYCLES_PER_SUBSTEP, HIGH_MASS_RATIO,
    MAX_DEPTH_PER_INNER_RADIUS, MAX_SAG, REUSE_PER_MARGIN, ROLLING_REUSE_PER_MARGIN,
};
use crate::simulation::{BodyId, BodyKind, PartId};

/// The colour of contacts that found none free. They are solved one by one.
pub const OVERFLOW_COLOUR: u8 = 64;

pub const SHAPE_GROUPS: usize = 16;

pub fn shape_group_of(parts: [&Part; 2]) -> u8 {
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
    pub rotation_radii: [f32; 2],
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
    pub is_merged: bool,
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
    pub shape_group: u8,
}

impl Pair {
    /// A soft contact is a spring of stiffness `m ω²`, where `m` is the two bodies' reduced mass.
    pub(super) fn update_mass(&mut self, bodies @ [a, b]: [&Body; 2]) {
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
    pub fn invalidate_clearance(&mut self) {
        (self.clearance, self.axis) = (self.clearance.min(0.0), Vec3::ZERO);
    }

    /// The part that moves over the other, if that may be one piece of a larger surface.
    #[inline]
    pub fn moving_part(&self) -> Option<PartId> {
        Some(self.parts[usize::from(self.mover?)])
    }

    /// Whether one of its parts is in the other by a fair share of its thickness.
    #[inline]
    pub fn is_deep(&self, part: &Part) -> bool {
        self.clearance < -MAX_DEPTH_PER_INNER_RADIUS * part.extent.inner_radius
    }

    /// Whether it is a plain contact with a piece that cannot yield.
    #[inline]
    pub fn can_merge(&self) -> bool {
        self.mover.is_some()
            && self.kinds != [BodyKind::Dynamic; 2]
            && !(self.ignored | self.is_sensor | self.is_hooked | self.is_mesh)
    }

    #[inline]
    pub fn couple(&self) -> ShapePair {
        ShapePair {
            parts: self.parts,
            triangle: self.triangle,
        }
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
pub fn allowed_penetration(a: &Part, b: &Part) -> f32 {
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
