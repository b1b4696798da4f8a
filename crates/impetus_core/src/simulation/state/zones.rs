//! Zones: the frames of reference that the parts' fat AABBs are kept in.
//!
//! The searches compare boxes in `f32`, which is 64 m coarse at 10⁹ m. And at 2 km/s a crate's box
//! would be swept over 33 m, and overlap all its neighbours. So a crowd of parts that is far away,
//! or that has a high speed in common, gets a zone of its own. Within a zone, nothing is far or fast.
//!
//! [`zoning`](crate::simulation::broad_phase::zoning) founds the zones. Most worlds have only the
//! home zone, which is at rest at zero.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use super::Bounds;
use crate::math::{Aabb, DVec3, Vec3, WorldAabb};
use crate::simulation::PartId;
use crate::simulation::storage::IdSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ZoneId(pub u16);

impl ZoneId {
    pub const HOME: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Zone {
    /// Where it was founded.
    pub center: DVec3,
    /// How far it has moved since. A part's fat AABB is its place in the world, less this.
    pub drift: DVec3,
    /// Zero for a *still* zone, which never moves.
    pub velocity: Vec3,
    /// The part whose velocity a moving zone follows.
    pub pilot: Option<PartId>,
    pub is_vacant: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Zones {
    /// By id. The last is never vacant.
    pub list: Vec<Zone>,
    /// The parts that are too far or too fast for the zone that they are in.
    pub strays: IdSet<PartId>,
    /// The fewest strays that there have been since they were last searched for crowds.
    pub counted_strays: usize,
    /// The steps that strays have taken since then, summed over the strays.
    pub stray_steps: usize,
    /// Counts the steps, round and round.
    pub tick: u8,
}

impl Default for Zones {
    fn default() -> Self {
        Self {
            list: vec![Zone::HOME],
            strays: IdSet::default(),
            counted_strays: 0,
            stray_steps: 0,
            tick: 0,
        }
    }
}

impl Index<ZoneId> for Zones {
    type Output = Zone;

    #[inline]
    fn index(&self, id: ZoneId) -> &Zone {
        &self.list[id.index()]
    }
}

impl Zone {
    pub const HOME: Self = Self {
        center: DVec3::ZERO,
        drift: DVec3::ZERO,
        velocity: Vec3::ZERO,
        pilot: None,
        is_vacant: false,
    };

    /// Where its centre is now.
    #[inline]
    pub fn origin(&self) -> DVec3 {
        self.center + self.drift
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO
    }

    /// A box of the world, as the zone's parts keep theirs.
    #[inline]
    pub fn carry(&self, aabb: WorldAabb) -> WorldAabb {
        aabb.shifted(-self.drift)
    }

    /// One of its boxes as the searches hold it. Boxes that overlap still do.
    #[inline]
    pub fn round(&self, aabb: &WorldAabb) -> Aabb {
        aabb.relative_to(self.center)
    }

    /// All that a box of another zone covers of this one in a step.
    #[inline]
    pub fn swept_by(&self, aabb: &WorldAabb, other: &Self, time_step: f32) -> WorldAabb {
        if self.is_still() && other.is_still() {
            return *aabb;
        }
        let (offset, shift) = self.motion_of(other, time_step);
        let start = aabb.shifted(offset);
        let swept = start.union(&start.shifted(shift));
        let rounding = (offset.abs() + swept.min.abs().max(swept.max.abs())) * 4.0 * f64::EPSILON;
        WorldAabb {
            min: swept.min - rounding,
            max: swept.max + rounding,
        }
    }

    /// How far another zone's boxes are displaced against its own, and how much further in a step.
    #[inline]
    fn motion_of(&self, other: &Self, time_step: f32) -> (DVec3, DVec3) {
        let velocity = other.velocity.as_dvec3() - self.velocity.as_dvec3();
        (other.drift - self.drift, velocity * f64::from(time_step))
    }
}

impl Zones {
    /// Whether there are any but the home zone.
    #[inline]
    pub fn are_several(&self) -> bool {
        self.list.len() > 1
    }

    pub fn any_moves(&self) -> bool {
        self.list.iter().any(|zone| !zone.is_still())
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        let zones = self.list.iter().zip(0..).filter(|it| !it.0.is_vacant);
        zones.map(|(zone, index)| (ZoneId(index), zone))
    }

    /// Whether the two zones' boxes can be compared as they are.
    #[inline]
    pub fn move_together(&self, a: ZoneId, b: ZoneId) -> bool {
        a == b || self[a].is_still() && self[b].is_still()
    }

    /// Whether two parts' fat AABBs overlap at some moment of the step.
    #[inline]
    pub fn boxes_meet(&self, a: &Bounds, b: &Bounds, time_step: f32) -> bool {
        if self.move_together(a.zone, b.zone) {
            a.current.overlaps(&b.current)
        } else {
            self.boxes_cross(a, b, time_step)
        }
    }

    /// The slab test, in which either box may come first.
    fn boxes_cross(&self, a: &Bounds, b: &Bounds, time_step: f32) -> bool {
        let (offset, shift) = self[a.zone].motion_of(&self[b.zone], time_step);
        let low = (a.current.min - b.current.max) - offset;
        let high = (a.current.max - b.current.min) - offset;
        if low.cmple(DVec3::ZERO).all() && high.cmpge(DVec3::ZERO).all() {
            return true;
        }
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            if low[axis] > shift[axis].max(0.0) || high[axis] < shift[axis].min(0.0) {
                return false;
            }
            if shift[axis] != 0.0 {
                let (first, second) = (low[axis] / shift[axis], high[axis] / shift[axis]);
                (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
            }
        }
        enter <= leave
    }

    pub fn add(&mut self, zone: Zone) {
        match self.list.iter_mut().find(|it| it.is_vacant) {
            Some(vacant) => *vacant = zone,
            None => self.list.push(zone),
        }
    }

    /// It must have no parts.
    pub fn vacate(&mut self, id: ZoneId) {
        self.list[id.index()] = Zone {
            is_vacant: true,
            ..Zone::default()
        };
        while self.list.pop_if(|it| it.is_vacant).is_some() {}
    }

    /// After a step.
    pub fn advance(&mut self, time_step: f32) {
        self.tick = self.tick.wrapping_add(1);
        for zone in &mut self.list[1..] {
            zone.drift += zone.velocity.as_dvec3() * f64::from(time_step);
        }
    }

    pub(super) fn are_valid_for(&self, bounds: &[Bounds]) -> bool {
        let has_slot = |id: PartId| usize::from(id) < bounds.len();
        let is_in_use = |id: ZoneId| self.list.get(id.index()).is_some_and(|it| !it.is_vacant);
        let is_sound = |zone: &Zone| {
            zone.origin().is_finite()
                && zone.velocity.is_finite()
                && zone.pilot.is_none_or(has_slot)
                && (!zone.is_still() || zone.drift == DVec3::ZERO)
        };
        is_in_use(ZoneId::HOME)
            && self[ZoneId::HOME].is_still()
            && self.list.len() < usize::from(u16::MAX)
            && self.counted_strays.max(self.stray_steps) <= usize::MAX / 4
            && self.list.iter().all(is_sound)
            && bounds.iter().all(|it| is_in_use(it.zone))
    }
}
