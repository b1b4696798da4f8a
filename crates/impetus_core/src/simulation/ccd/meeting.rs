use super::flight::Flight;
use crate::geometry::{Manifold, PairCache, time_of_impact};
use crate::simulation::Settings;
use crate::simulation::narrow_phase::measure;
use crate::simulation::state::{Contact, Part, tolerated_depth};
use crate::simulation::tuning::SWEEP_TOLERANCE_PER_DEPTH;

/// Two parts in flight, at one moment.
pub struct Meeting<'a> {
    pub parts: [&'a Part; 2],
    pub flights: [Flight; 2],
    pub settings: &'a Settings,
}

impl<'a> Meeting<'a> {
    pub fn at(
        time: f32,
        parts: [&'a Part; 2],
        flights: [Flight; 2],
        settings: &'a Settings,
    ) -> Self {
        let origin = flights[0].frame.position;
        Self {
            parts,
            flights: flights.map(|flight| flight.from(time, origin)),
            settings,
        }
    }

    pub fn time(&self) -> f32 {
        self.flights[0].since
    }

    /// How deep the parts may sink into each other unnoticed.
    pub fn depth(&self) -> f32 {
        tolerated_depth(self.parts[0], self.parts[1])
    }

    /// The gap within which the parts count as touching. A sweep stops well inside it.
    pub fn touch(&self) -> f32 {
        3.0 * SWEEP_TOLERANCE_PER_DEPTH * self.depth()
    }

    /// When in the rest of the step the gap first comes down to `target`.
    pub fn when_gap_is(&self, target: f32) -> Option<f32> {
        let ([a, b], left) = (self.parts, self.settings.time_step - self.time());
        let (sweep_a, sweep_b) = (self.flights[0].sweep(a), self.flights[1].sweep(b));
        let tolerance = SWEEP_TOLERANCE_PER_DEPTH * self.depth();
        let wait = time_of_impact(
            &a.shape, &sweep_a, &b.shape, &sweep_b, left, target, tolerance,
        )?;
        Some(self.settings.time_step.min(self.time() + wait))
    }

    /// The points within `margin` now. Their anchors are in the bodies' frames.
    pub fn contact(&self, margin: f32) -> (Manifold, Contact) {
        let a_in_b = self.flights[1].frame.to_local(self.flights[0].frame);
        let manifold = measure(
            self.parts,
            a_in_b,
            margin.into(),
            self.settings,
            &mut PairCache::default(),
        );
        let mut contact = Contact::default();
        contact.record(self.parts, a_in_b, &manifold);
        (manifold, contact)
    }
}
