//! What the last step cost.

use std::time::Duration;

use bevy::prelude::*;

/// The time that each of the [`PhysicsSystems`](crate::PhysicsSystems) took in the last step, and counts of what was
/// simulated.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct PhysicsDiagnostics {
    /// The time spent syncing in the game's changes.
    pub prepare: Duration,
    /// The time spent applying forces and predicting motion.
    pub integrate: Duration,
    /// The time spent finding candidate pairs.
    pub broad_phase: Duration,
    /// The time spent finding contacts.
    pub narrow_phase: Duration,
    /// The time spent finding times of impact.
    pub ccd: Duration,
    /// The time spent on contacts, joints and impacts.
    pub solve: Duration,
    /// The time spent writing components and recording history.
    pub writeback: Duration,
    /// The part of the five stages from `integrate` to `solve` that ran on one thread. More threads cannot shorten it.
    pub serial: Duration,
    /// The number of bodies, static ones included.
    pub bodies: usize,
    /// The number of bodies that are awake.
    pub awake_bodies: usize,
    /// How many of those are at rest aboard something fast. They are only carried along, which costs little.
    pub coasting_bodies: usize,
    /// The number of pairs of shapes whose bounds overlap.
    pub pairs: usize,
    /// The number of pairs in contact.
    pub manifolds: usize,
    /// The number of joints that have both their bodies.
    pub joints: usize,
    /// The number of groups of bodies that touch or are joined.
    pub islands: usize,
    /// The number of impacts that sweeping found.
    pub impacts: usize,
    /// The number of contacts and joints that yield under their load, because holding it would take too many substeps.
    pub overloaded: usize,
}

impl PhysicsDiagnostics {
    /// Each stage's name and time, in the order in which they run.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        [
            ("prepare", self.prepare),
            ("integrate", self.integrate),
            ("broad_phase", self.broad_phase),
            ("narrow_phase", self.narrow_phase),
            ("ccd", self.ccd),
            ("solve", self.solve),
            ("writeback", self.writeback),
        ]
        .into_iter()
    }

    /// The time of all the stages together.
    pub fn total(&self) -> Duration {
        self.stages().map(|(_, time)| time).sum()
    }
}
