//! Merges pieces, always the two with the least
//!
//! ```text
//! cost = concavity(hull(a ∪ b))
//! ```
//!
//! while that is tolerated or there are too many (Wei, Liu, Ling and Su 2022). A pair's cost starts
//! as a cheap guess, and is measured more closely each time that it comes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::concavity::{Gauge, MEASURED_CORNERS, THOROUGH};
use super::plane::mean;
use super::polytope::Polytope;
use super::sampling::rank;

/// The corners and the samples of a rough measure.
const ROUGH_CORNERS: usize = 20;
const ROUGH_SAMPLES: usize = 24;

pub struct Piece {
    pub points: Vec<DVec3>,
    pub hull: Polytope,
    pub has_sheet: bool,
}

/// How a pair's cost was found. Of equal costs, the surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Thorough,
    Rough,
    Midpoint,
    Gap,
}

pub fn merge(gauge: &Gauge, pieces: Vec<Piece>, max_pieces: usize) -> Vec<Piece> {
    let mut merger = Merger {
        gauge,
        pieces: Vec::new(),
        count: 0,
        queue: BinaryHeap::new(),
    };
    pieces.into_iter().for_each(|piece| merger.add(piece));
    while let Some(Reverse((cost, measure, pair))) = merger.queue.pop() {
        if cost > rank(gauge.tolerance) && merger.count <= max_pieces {
            break;
        }
        let [Some(a), Some(b)] = pair.map(|index| merger.pieces[index].as_ref()) else {
            continue;
        };
        let is_spent = gauge.field.work.is_spent();
        if measure == Measure::Thorough {
            merger.join(pair);
        } else if is_spent {
            break;
        } else if let Some((closer, measure)) = measure_closer(gauge, a, b, measure) {
            merger
                .queue
                .push(Reverse((cost.max(rank(closer)), measure, pair)));
        }
    }
    while merger.count > max_pieces
        && let Some(pair) = merger.most_compact()
    {
        merger.join(pair);
    }
    merger.pieces.into_iter().flatten().collect()
}

/// `None` if the work ran out before it was done.
fn measure_closer(gauge: &Gauge, a: &Piece, b: &Piece, last: Measure) -> Option<(f64, Measure)> {
    let (a, b) = (&a.hull.corners[..], &b.hull.corners[..]);
    let concavity = |corners, samples| {
        let hull = gauge.hull(&[a, b].concat(), corners)?;
        Some(gauge.worst(&hull, samples).concavity)
    };
    let closer = match last {
        Measure::Gap => {
            let between = gauge.field.nearest(mean(a).midpoint(mean(b)), 0.0);
            (between.distance, Measure::Midpoint)
        }
        Measure::Midpoint => (concavity(ROUGH_CORNERS, ROUGH_SAMPLES)?, Measure::Rough),
        _ => (concavity(MEASURED_CORNERS, THOROUGH)?, Measure::Thorough),
    };
    (!gauge.field.work.is_spent()).then_some(closer)
}

struct Merger<'a> {
    gauge: &'a Gauge<'a>,
    /// A merged piece leaves its place empty.
    pieces: Vec<Option<Piece>>,
    count: usize,
    queue: BinaryHeap<Reverse<(u64, Measure, [usize; 2])>>,
}

impl Merger<'_> {
    fn hulls(&self) -> impl Iterator<Item = (usize, &Polytope)> {
        let numbered = self.pieces.iter().enumerate();
        numbered.filter_map(|(index, piece)| Some((index, &piece.as_ref()?.hull)))
    }

    fn add(&mut self, piece: Piece) {
        let (new, a) = (self.pieces.len(), piece.hull.bounds);
        let pairs = Vec::from_iter(self.hulls().map(|(old, Polytope { bounds: b, .. })| {
            let gap = (a.min - b.max).max(b.min - a.max).max_element();
            Reverse((rank(0.5 * f64::from(gap)), Measure::Gap, [old, new]))
        }));
        self.queue.extend(pairs);
        self.pieces.push(Some(piece));
        self.count += 1;
    }

    fn join(&mut self, pair: [usize; 2]) {
        let [Some(mut a), Some(b)] = pair.map(|index| self.pieces[index].take()) else {
            return;
        };
        let corners = [&a.hull.corners[..], &b.hull.corners].concat();
        a.hull = self
            .gauge
            .hull(&corners, MEASURED_CORNERS)
            .unwrap_or(a.hull);
        a.points.extend(b.points);
        a.has_sheet |= b.has_sheet;
        self.count -= 2;
        self.add(a);
    }

    /// The pair with the smallest box around it, for when no work is left to measure with.
    fn most_compact(&self) -> Option<[usize; 2]> {
        let pairs = self.hulls().flat_map(|(i, a)| {
            let earlier = self.hulls().take_while(move |&(j, _)| j < i);
            earlier.map(move |(j, b)| {
                let size = a.bounds.union(&b.bounds).size().length_squared();
                (rank(size.into()), [j, i])
            })
        });
        pairs.min().map(|(_, pair)| pair)
    }
}
