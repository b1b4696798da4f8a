//! Divides the fluid around one piece of a body into convex regions, so that each place counts once.
//!
//! Each cell loses what earlier cells hold. That difference is a union of convex parts, one for each plane of the
//! earlier cell, as in a binary space partition:
//!
//! ```text
//! A \ (p₁ ∩ p₂ ∩ …) = (A ∩ ¬p₁) ∪ (A ∩ p₁ ∩ ¬p₂) ∪ …
//! ```
//!
//! A round cell has hundreds of planes. So what it shares with A becomes one more region, which counts negatively:
//!
//! ```text
//! A \ B = A - (A ∩ B)
//! ```

use std::sync::LazyLock;

use bevy::math::{DAffine3, DVec3};

use super::volume::Volume;
use super::waves::{Flow, Footprint};
use crate::Collider;
use crate::clipping::{ClipPlane, Clipped};

/// A part that fills less than this share of the neighbourhood is rounding between two planes that coincide.
const SLIVER: f64 = 1e-7;
/// Two surfaces are one if they are within this share of the neighbourhood's radius.
const LEVEL: f64 = 1e-5;
/// A cell with more planes than this in the neighbourhood counts as round.
const FEW_PLANES: usize = 8;
/// Each round cell can double the parts of those after it. A cell that would have more negative ones is left out, since
/// five others then overlap it there.
const MAX_NEGATIVE_PARTS: usize = 8;
/// The most planes that are used to show that a part is empty.
const MAX_CUTS: usize = 24;

/// Positions are measured from the body's centre of mass.
#[derive(Clone)]
pub struct Region<'a> {
    pub volume: &'a Volume<'a>,
    /// The first is the surface.
    pub planes: Vec<ClipPlane>,
    /// 1, or -1 if it takes back some of another region.
    pub sign: f64,
    pub flow: Flow,
    /// Where the flow was found.
    pub center: DVec3,
}

/// The planes and the sign of a region.
type Part = (Vec<ClipPlane>, f64);

/// A sphere that holds the piece wherever the step may take it.
pub struct Neighbourhood {
    pub footprint: Footprint,
    pub radius: f64,
    /// The body's centre of mass, in world space.
    pub origin: DVec3,
}

impl Neighbourhood {
    /// The regions as they will be in `lead` seconds.
    pub fn regions<'a>(
        &self,
        volumes: impl Iterator<Item = &'a Volume<'a>>,
        lead: f64,
        scratch: &mut Clipped,
    ) -> Vec<Region<'a>> {
        let (mut regions, mut taken) = (Vec::new(), Vec::<Vec<ClipPlane>>::new());
        let (place, center) = (self.footprint.center, self.footprint.center - self.origin);
        for volume in volumes {
            let (mut flow, reach) = (None, self.radius + volume.crest);
            let is_near = |planes: &[ClipPlane]| planes.iter().all(|it| it.distance(place) < reach);
            // A fluid that moves will have carried its planes along.
            let carried = volume.collider.linear_velocity.as_dvec3() * lead;
            for cell in volume.cells.iter().filter(|cell| is_near(&cell.planes)) {
                let flow = *flow.get_or_insert_with(|| volume.flow(&self.footprint, lead));
                let planes = cell.planes_under(&flow, place - carried, self.origin - carried);
                let mut planes = Vec::from_iter(planes);
                planes.swap(0, cell.top);
                let sides = planes.split_off(1).into_iter();
                planes.extend(sides.filter(|it| it.distance(center) > -self.radius));
                let parts = taken
                    .iter()
                    .try_fold(vec![(planes.clone(), 1.0)], |parts, earlier| {
                        let rest = |part| self.subtract(part, earlier, scratch);
                        let parts = Vec::from_iter(parts.into_iter().flat_map(rest));
                        let negative = parts.iter().filter(|it| it.1 < 0.0).count();
                        (negative <= MAX_NEGATIVE_PARTS).then_some(parts)
                    });
                let Some(parts) = parts else { continue };
                regions.extend(parts.into_iter().map(|(planes, sign)| Region {
                    volume,
                    planes,
                    sign,
                    flow,
                    center,
                }));
                taken.push(planes);
            }
        }
        regions
    }

    fn subtract(
        &self,
        (mut part, sign): Part,
        other: &[ClipPlane],
        scratch: &mut Clipped,
    ) -> Vec<Part> {
        if self.is_empty(&[&part, other].concat(), scratch) {
            return vec![(part, sign)];
        } else if other.len() > FEW_PLANES {
            // A second cut along the surface would take the place of the waterplane.
            let is_surface = |it: &ClipPlane| {
                it.normal.distance(part[0].normal) < LEVEL
                    && (it.offset - part[0].offset).abs() < LEVEL * self.radius
            };
            let shared = part.iter().chain(other.iter().filter(|it| !is_surface(it)));
            let shared = Vec::from_iter(shared.copied());
            return vec![(part, sign), (shared, -sign)];
        }
        let mut parts = Vec::new();
        for &plane in other {
            let beyond = ClipPlane {
                normal: -plane.normal,
                offset: -plane.offset,
            };
            let outside = [&part[..], &[beyond]].concat();
            if !self.is_empty(&outside, scratch) {
                parts.push((outside, sign));
                part.push(plane);
            }
        }
        parts
    }

    /// Whether the planes leave nothing of a cube around the neighbourhood. Of many planes, only those are used that
    /// cut off the centroid of what is left (Levin 1965, the method of centres of gravity).
    fn is_empty(&self, planes: &[ClipPlane], scratch: &mut Clipped) -> bool {
        static CUBE: LazyLock<Collider> = LazyLock::new(|| Collider::cuboid(2.0, 2.0, 2.0));
        let center = self.footprint.center - self.origin;
        let scaled = Vec::from_iter(planes.iter().map(|plane| ClipPlane {
            normal: plane.normal,
            offset: -plane.distance(center) / self.radius,
        }));
        let cube = &CUBE.boundaries()[0];
        let mut cuts = match scaled.len() <= MAX_CUTS {
            true => scaled.clone(),
            false => Vec::new(),
        };
        while cuts.len() <= MAX_CUTS {
            cube.clip(DAffine3::IDENTITY, DVec3::Y, &cuts, scratch);
            if scratch.volume < SLIVER * cube.volume {
                return true;
            }
            let centroid = scratch.moment / scratch.volume;
            let distances = scaled.iter().map(|it| (it.distance(centroid), *it));
            match distances.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((distance, plane)) if distance > 0.0 => cuts.push(plane),
                _ => break,
            }
        }
        false
    }
}
