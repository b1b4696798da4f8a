//! Keeps tags stable for a game's hooks and fields.
//!
//! Such a function may have captured a body's tag. If restoring a snapshot gives the body a new
//! tag, the function is still told the old one.

use std::sync::Arc;

/// Pairs of a current tag and the tag that a function knows it by, sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aliases(Arc<[(u64, u64)]>);

impl Aliases {
    /// The tag that the function knows for this one.
    #[inline]
    pub fn of(&self, tag: u64) -> u64 {
        let place = self.0.binary_search_by_key(&tag, |&(tag, _)| tag);
        place.map_or(tag, |place| self.0[place].1)
    }

    /// Applies a further renaming, and forgets the tags that are no longer in use.
    pub fn follow(&mut self, renaming: &Self, is_in_use: impl Fn(u64) -> bool) {
        if self.0.is_empty() {
            return self.clone_from(renaming);
        }
        let renamed = renaming.0.iter().map(|&(new, old)| (new, self.of(old)));
        let others = self.0.iter().copied();
        let others = others.filter(|&(tag, _)| is_in_use(tag) && renaming.of(tag) == tag);
        *self = renamed.chain(others).collect();
    }
}

impl FromIterator<(u64, u64)> for Aliases {
    fn from_iter<I: IntoIterator<Item = (u64, u64)>>(pairs: I) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        Self(pairs.into())
    }
}
