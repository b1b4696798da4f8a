//! Divides the fluid around one piece of a body into convex regions that do not overlap.
//!
//! Each cell loses what earlier cells hold. That difference is a union of convex parts, one for each plane of the
//! earlier cell, as in a binary space partition:
//!
//! ```text
//! A \ (p₁ ∩ p₂ ∩ …) = (A ∩ ¬p₁) ∪ (A ∩ p₁ ∩ ¬p₂) ∪ …
//! ```

use std::sync::LazyLock;

use bevy::math::{DAffine3, DVec3};

use super::volume::Volume;
use super::waves::{Flow, Footprint};
use crate::Collider;
use crate::clipping::{ClipPlane, Clipped};

/// A part that fills less than this share of the neighbourhood is rounding between two planes that coincide.
const SLIVER: f64 = 1e-7;

/// Positions are measured from the body's centre of mass.
#[derive(Clone)]
pub struct Region<'a> {
    pub volume: &'a Volume<'a>,
    /// The first is the surface.
    pub planes: Vec<ClipPlane>,
    pub flow: Flow,
    /// Where the flow was found.
    pub center: DVec3,
}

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
                let mut parts = vec![planes.clone()];
                for earlier in &taken {
                    let rest = |part| self.subtract(part, earlier, scratch);
                    parts = parts.into_iter().flat_map(rest).collect();
                }
                regions.extend(parts.into_iter().map(|planes| Region {
                    volume,
                    planes,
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
        mut part: Vec<ClipPlane>,
        other: &[ClipPlane],
        scratch: &mut Clipped,
    ) -> Vec<Vec<ClipPlane>> {
        if self.is_empty(&[&part, other].concat(), scratch) {
            return vec![part];
        }
        let mut parts = Vec::new();
        for &plane in other {
            let beyond = ClipPlane {
                normal: -plane.normal,
                offset: -plane.offset,
            };
            let outside = [&part[..], &[beyond]].concat();
            if !self.is_empty(&outside, scratch) {
                parts.push(outside);
                part.push(plane);
            }
        }
        parts
    }

    /// Whether the planes leave nothing of a cube around the neighbourhood.
    fn is_empty(&self, planes: &[ClipPlane], scratch: &mut Clipped) -> bool {
        static CUBE: LazyLock<Collider> = LazyLock::new(|| Collider::cuboid(2.0, 2.0, 2.0));
        let center = self.footprint.center - self.origin;
        let scaled = Vec::from_iter(planes.iter().map(|plane| ClipPlane {
            normal: plane.normal,
            offset: -plane.distance(center) / self.radius,
        }));
        let cube = &CUBE.boundaries()[0];
        cube.clip(DAffine3::IDENTITY, DVec3::Y, &scaled, scratch);
        scratch.volume < SLIVER * cube.volume
    }
}
