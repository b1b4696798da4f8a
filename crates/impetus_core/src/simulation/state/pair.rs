//! A pair of parts whose fat AABBs overlap, and what is cached about it from step to step.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Body, Part, ShapePair};
use crate::geometry::{ElementId, Roundness};
use crate::math::Vec3;
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, FIXED_CONTACT_CYCLES_PER_SUBSTEP, FLUSH_PER_MARGIN,
    HIGH_MASS_RATIO, MAX_DEPTH_PER_INNER_RADIUS, MAX_SAG, REUSE_PER_MARGIN,
    ROLLING_REUSE_PER_MARGIN,
};
use crate::simulation::{BodyId, BodyKind, PartId};

/// The colour of contacts that found no free one. They are solved one by one.
pub const OVERFLOW_COLOUR: u8 = 64;

/// Four kinds of shape for each of two sides.
pub const SHAPE_GROUPS: usize = 16;

pub fn shape_group_of(parts: [&Part; 2]) -> u8 {
    let [first, second] = parts.map(|part| match part.mesh {
        Some(_) => 3,
        None => part.shape.narrow_phase_group(),
    });
    4 * first + second
}

/// Two parts whose fat AABBs overlap, the smaller first.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pair {
    pub parts: [PartId; 2],
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// The most that each part's surface advances per radian of its body's rotation.
    pub rotation_radii: [f32; 2],
    /// A lower bound on the separation along `axis`; negative for a penetration. While the parts
    /// are apart their motion is subtracted from it, and they need no test until it is used up.
    pub separation: f32,
    /// The separating axis or contact normal, in world axes, from the first part to the second.
    pub axis: Vec3,
    /// The speculative distance: parts that are nearer than this get contact points.
    pub margin: f32,
    /// While it touches, a lower bound on how much farther its surfaces can move before its manifold is stale.
    pub reuse_left: f32,
    /// Whether neither part is round or has a skin, so that `rotation_radii` bound the motion of its contact points.
    pub is_faceted: bool,
    /// The strain of its soft contact per newton, divided by the square of the substep.
    pub compliance: f32,
    /// The lighter body's mass. It is zero unless both are dynamic.
    pub lighter_mass: f32,
    /// Whether both bodies are dynamic, and one is far heavier.
    pub has_high_mass_ratio: bool,
    /// Whether its bodies turn so far in this step that each substep must find its points anew.
    pub is_turning: bool,
    /// Whether its last test saw only a piece of a vast part, so that `separation` bounds nothing.
    pub is_trimmed: bool,
    /// How many points its manifold has. It is zero if the parts do not touch.
    pub point_count: u8,
    /// While it touches, a colour that no other contact of its dynamic bodies has.
    pub colour: Option<u8>,
    /// Whether a joint keeps the two from colliding.
    pub ignored: bool,
    /// Whether its contact was disabled as an internal edge. That holds until the manifold is
    /// stale.
    pub is_internal_edge: bool,
    /// Whether it belongs to a [merged manifold](crate::simulation::coplanar), so that the narrow
    /// phase skips it.
    pub is_merged: bool,
    /// A sensor's pair never has points. It only overlaps, or does not.
    pub is_sensor: bool,
    pub overlaps: bool,
    /// Whether the contact filter must see it in every step.
    pub is_hooked: bool,
    /// Whether the second part is a whole mesh, whose elements have pairs of their own.
    pub is_mesh: bool,
    /// The side, 0 or 1, that moves over the other, if the other may be one piece of a larger
    /// surface.
    pub side_over_surface: Option<u8>,
    /// Which element of the second part is meant, if that is a mesh.
    pub element: Option<ElementId>,
    /// Whether either shape is a box of voxels, some of whose faces may be buried in its grid.
    pub has_voxel_box: bool,
    /// Pairs of one group have the same kinds of shape, and are tested together.
    pub shape_group: u8,
}

impl Pair {
    /// Recomputes what depends on the bodies' masses. A soft contact is a spring of stiffness `m
    /// ω²`, where `m` is their reduced mass.
    pub(super) fn update_mass(&mut self, bodies @ [a, b]: [&Body; 2]) {
        let yields = |own: &Body, other: &Body| own.is_dynamic() && !own.dominates(other);
        let inverse_mass = |own: &Body, other| {
            if yields(own, other) {
                own.inverse_mass
            } else {
                0.0
            }
        };
        let both_move = yields(a, b) && yields(b, a);
        let phase = TAU
            * if both_move {
                CONTACT_CYCLES_PER_SUBSTEP
            } else {
                FIXED_CONTACT_CYCLES_PER_SUBSTEP
            };
        let sag = MAX_SAG * inner_radius(bodies);
        self.compliance = (inverse_mass(a, b) + inverse_mass(b, a)) / (phase * phase * sag);
        self.lighter_mass = if both_move { a.mass.min(b.mass) } else { 0.0 };
        self.has_high_mass_ratio =
            both_move && a.mass.max(b.mass) >= HIGH_MASS_RATIO * a.mass.min(b.mass);
    }

    /// Forces a new collision test. It is needed when some motion was not subtracted from the
    /// separation bound.
    pub fn invalidate_clearance(&mut self) {
        (self.separation, self.axis) = (self.separation.min(0.0), Vec3::ZERO);
        self.reuse_left = 0.0;
    }

    /// The part that moves over the other, if that may be one piece of a larger surface.
    #[inline]
    pub fn moving_part(&self) -> Option<PartId> {
        Some(self.parts[usize::from(self.side_over_surface?)])
    }

    /// Whether the second shape is a triangle of a mesh, and so has two sides.
    #[inline]
    pub fn is_on_triangle(&self) -> bool {
        self.element.is_some_and(ElementId::is_triangle)
    }

    /// Whether it is deeper than the pieces of a floor are flush.
    #[inline]
    pub fn has_sunk(&self) -> bool {
        self.separation < -FLUSH_PER_MARGIN * self.margin
    }

    /// Whether its contact may be on a buried face of voxels even while it bears a load. That is so
    /// if it has sunk, or is a sphere's, which is never merged and would roll off a seam as off a
    /// ridge.
    #[inline]
    pub fn is_always_checked_for_burial(&self) -> bool {
        self.has_voxel_box && (self.has_sunk() || self.has_sphere())
    }

    /// A sphere's group is zero. Its manifold is [never reused](reuse_per_margin).
    #[inline]
    pub fn has_sphere(&self) -> bool {
        (self.shape_group < 4) | self.shape_group.is_multiple_of(4)
    }

    /// Whether the penetration is a large share of this part's thickness.
    #[inline]
    pub fn is_deep(&self, part: &Part) -> bool {
        self.separation < -MAX_DEPTH_PER_INNER_RADIUS * part.extent.inner_radius
    }

    /// Whether a part sticks through a triangle. A sharp tip need not be deep for that.
    #[inline]
    pub fn has_pierced(&self, part: &Part) -> bool {
        self.is_on_triangle() && (self.has_sunk() || self.is_deep(part))
    }

    /// Whether it is a plain contact with a static or kinematic piece, and so may be merged with
    /// coplanar ones.
    #[inline]
    pub fn can_merge(&self) -> bool {
        self.side_over_surface.is_some()
            && self.kinds != [BodyKind::Dynamic; 2]
            && !(self.ignored | self.is_sensor | self.is_hooked | self.is_mesh)
    }

    #[inline]
    pub fn shape_pair(&self) -> ShapePair {
        ShapePair {
            parts: self.parts,
            element: self.element,
        }
    }
}

/// The inner radius of the thinner dynamic body.
#[inline]
pub fn inner_radius(bodies: [&Body; 2]) -> f32 {
    let dynamic = bodies.into_iter().filter(|body| body.is_dynamic());
    dynamic.fold(f32::MAX, |least, body| least.min(body.extent.inner_radius))
}

/// How deeply two parts may penetrate in a step without needing CCD.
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
        Roundness::Edges { .. } | Roundness::Axial { .. } => ROLLING_REUSE_PER_MARGIN,
        // A sphere's collision tests cost less than checking for staleness.
        Roundness::Spherical { .. } => 0.0,
    }
}
