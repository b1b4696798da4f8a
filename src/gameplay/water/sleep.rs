//! Which bodies a fluid wakes, and which it keeps awake.
//!
//! A change is found by comparing fingerprints that are part of the saved state. Bevy's change detection would see a
//! restored snapshot as a change, and wake bodies that slept on in the first run.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::floater::Floater;
use super::implicit::Forecast;
use super::volume::Volume;
use crate::clipping::ClipPlane;
use crate::{BodyState, LiveBodies, RigidBody};

/// Waves that move the water less than this many metres let a body sleep.
const STILL_ORBIT: f64 = 1e-4;
/// A floating body may sleep once the forces on it cancel to within this share of its weight.
const IMBALANCE: f64 = 1e-3;
/// A shallower draught counts as this, in metres, since contacts tremble by more than a share of it.
const LEAST_DRAUGHT: f64 = 0.01;

/// Every volume, with its fingerprint.
pub struct Waters<'a> {
    pub volumes: Vec<Volume<'a>>,
    fingerprints: Vec<u64>,
    /// What [`Self::is_held`] has found, by body index, so that an island is searched once.
    held: RefCell<BTreeMap<usize, bool>>,
}

impl<'a> Waters<'a> {
    pub fn new(mut volumes: Vec<Volume<'a>>) -> Self {
        Volume::sort(&mut volumes);
        Self {
            fingerprints: volumes.iter().map(Volume::fingerprint).collect(),
            volumes,
            held: default(),
        }
    }

    /// The sum of the fingerprints of some volumes.
    pub fn fingerprint(&self, counts: impl Fn(&Volume) -> bool) -> u64 {
        let all = self.volumes.iter().zip(&self.fingerprints);
        all.filter(|it| counts(it.0))
            .fold(0, |sum, it| sum.wrapping_add(*it.1))
    }

    /// The fingerprint of all that is near a body.
    pub fn surroundings(&self, body: &BodyState) -> u64 {
        self.fingerprint(|volume| volume.surrounds(body))
    }

    /// Whether a body that is wet must not sleep.
    pub fn stir(&self, body: &BodyState, bodies: LiveBodies) -> bool {
        let is_held = || self.is_held(body, bodies);
        (self.volumes.iter()).any(|it| it.surrounds(body) && it.stirs(body, is_held))
    }

    /// Whether contacts and joints lead from a body to one that is not dynamic.
    fn is_held(&self, body: &BodyState, bodies: LiveBodies) -> bool {
        let mut known = self.held.borrow_mut();
        let (mut pending, mut found) = (vec![*body], BTreeSet::from([body.index()]));
        let is_held = loop {
            let Some(next) = pending.pop() else {
                break false;
            };
            if next.kind != RigidBody::Dynamic {
                break true;
            } else if let Some(&is_held) = known.get(&next.index()) {
                break is_held;
            }
            let neighbours = bodies.neighbours_of(&next).into_iter();
            pending.extend(neighbours.filter(|it| found.insert(it.index())));
        };
        known.extend(found.into_iter().map(|index| (index, is_held)));
        is_held
    }
}

impl Volume<'_> {
    fn surrounds(&self, body: &BodyState) -> bool {
        self.collider.body != body.entity
            && self.is_near(body.exact_center_of_mass, body.bounding_radius)
    }

    /// A steady current lets a body sleep that something holds in place.
    fn stirs(&self, body: &BodyState, is_held: impl Fn() -> bool) -> bool {
        let height = self.surface.distance(body.exact_center_of_mass);
        let depth = (-height - f64::from(body.bounding_radius) - self.crest).max(0.0);
        let orbits = self.trains.iter();
        orbits
            .map(|it| it.amplitude * libm::exp(-it.number * depth))
            .any(|orbit| orbit > STILL_ORBIT)
            || self.collider.linear_velocity != Vec3::ZERO
            || self.collider.angular_velocity != Vec3::ZERO
            || (self.fluid.current != Vec3::ZERO && !is_held())
    }
}

impl Forecast<'_> {
    /// Whether a floating body is still off its draught. At the end of a slow swing it would pass for being at rest.
    pub fn is_unbalanced(&self, bodies: LiveBodies) -> bool {
        let (body, Some(load)) = (&self.body, &self.load) else {
            return false;
        };
        let (area, mass) = (load.waterplane.weight, f64::from(body.mass));
        let gravity = f64::from(body.gravity.length());
        if area <= 0.0 || gravity == 0.0 {
            false
        } else if bodies.is_constrained(body) {
            // The load on it is not known, so its speed tells: a swing of some share of the draught d reaches that
            // share of √(g d). What is aground is left to the usual test.
            let speed = f64::from(body.linear_velocity.dot(body.gravity).abs()) / gravity;
            let tolerance = IMBALANCE * (gravity * (load.mass / area).max(LEAST_DRAUGHT)).sqrt();
            load.mass > 0.9 * mass && speed > tolerance
        } else {
            // The position cannot be finer than its rounding.
            let place = body.exact_center_of_mass.abs();
            let rounding = 2.0 * f64::EPSILON * place.dot(body.gravity.abs().as_dvec3());
            self.acceleration() > IMBALANCE * gravity + rounding * area / mass
        }
    }
}

impl Floater<'_> {
    /// Whether it must stay awake, because the fluid moves around it or the next crest may reach it.
    pub fn is_stirred(&self, waters: &Waters, bodies: LiveBodies) -> bool {
        let origin = self.body.exact_center_of_mass;
        self.pieces.iter().any(|piece| {
            piece.regions.iter().any(|region| {
                let (volume, surface) = (region.volume, region.volume.surface);
                let reach = piece.boundary.reach(&piece.pose, surface.normal);
                let is_beside = |side: &ClipPlane| {
                    side.distance(piece.center()) > piece.boundary.reach(&piece.pose, side.normal)
                };
                surface.distance(origin + piece.center()) - reach < volume.crest
                    && !region.planes[1..].iter().any(is_beside)
                    && volume.stirs(&self.body, || waters.is_held(&self.body, bodies))
            })
        })
    }
}
