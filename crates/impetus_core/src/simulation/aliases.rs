//! A hook or a field may have captured a tag. When a restore gives that body another, the function goes
//! on being told the one that it knows.

use std::sync::Arc;

/// Pairs of a tag and what a function knows it as, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aliases(Arc<[(u64, u64)]>);

impl Aliases {
    #[inline]
    pub fn of(&self, tag: u64) -> u64 {
        let place = self.0.binary_search_by_key(&tag, |&(tag, _)| tag);
        place.map_or(tag, |place| self.0[place].1)
    }

    /// Follows a further renaming, and forgets the tags that are no longer in use.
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
