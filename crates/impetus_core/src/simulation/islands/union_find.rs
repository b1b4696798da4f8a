//! Union-find, in which many threads may unite sets at once.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::simulation::BodyId;
use crate::simulation::storage::Table;

/// Each body's parent: a body of its set with a lower id, or itself if it is the root. The parents
/// depend on the threads' timing, but the roots do not, and the sets are numbered by those.
#[derive(Default)]
pub struct UnionFind(Table<BodyId, AtomicU32>);

impl UnionFind {
    /// Makes each body a set of its own.
    pub fn make_sets(&mut self, bodies: &[BodyId]) {
        for &id in bodies {
            *self.0.slot(id).get_mut() = id.0;
        }
    }

    /// Rem's algorithm, which shortens both paths as it climbs them. If another thread changes a
    /// parent first, that step is retried (Patwary, Refsnes and Manne, 2012).
    #[inline]
    pub fn unite(&self, bodies: [BodyId; 2]) {
        let [mut a, mut b] = bodies;
        loop {
            let (mut high, mut low) = (self.0[a].load(Relaxed), self.0[b].load(Relaxed));
            if high == low {
                return;
            }
            if high < low {
                (a, b, high, low) = (b, a, low, high);
            }
            if self.0[a]
                .compare_exchange(high, low, Relaxed, Relaxed)
                .is_ok()
            {
                a = BodyId(high);
            }
        }
    }

    /// After all unions: replaces each body's parent with the number of its set, and returns how
    /// many sets there are. `bodies` is sorted.
    pub fn number(&mut self, bodies: &[BodyId]) -> usize {
        let mut count = 0;
        for &id in bodies {
            let lower = BodyId(*self.0[id].get_mut());
            let number = if lower == id {
                count += 1;
                count - 1
            } else {
                *self.0[lower].get_mut()
            };
            *self.0[id].get_mut() = number;
        }
        count as usize
    }

    #[inline]
    pub fn number_of(&self, id: BodyId) -> usize {
        self.0[id].load(Relaxed) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_race_to_unite_find_the_classes_of_residues() {
        const COUNT: u32 = 20_011;
        const CLASSES: u32 = 7;
        let bodies = Vec::from_iter((0..COUNT).map(BodyId));
        let mut sets = UnionFind::default();
        sets.make_sets(&bodies);
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let sets = &sets;
                // The count is prime, so this visits each link of each class's chain once, in no order.
                let lows = (thread..COUNT).step_by(4).map(|index| index * 7919 % COUNT);
                scope.spawn(move || {
                    for low in lows.filter(|low| low + CLASSES < COUNT) {
                        sets.unite([low, low + CLASSES].map(BodyId));
                    }
                });
            }
        });
        assert_eq!(sets.number(&bodies), CLASSES as usize);
        assert!(
            bodies
                .iter()
                .all(|&id| sets.number_of(id) as u32 == id.0 % CLASSES)
        );
    }
}
