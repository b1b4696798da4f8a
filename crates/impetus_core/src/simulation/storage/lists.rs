//! Doubly linked lists in flat arrays, such as the pairs of each part.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Id, Versioned};
use crate::math::lanes::prefetch;

/// For each owner, a list of items. Adding and removing take constant time.
///
/// An item can be in `SIDES` lists at once: a pair or a joint is listed by both of its ends.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Lists<Owner, Item, const SIDES: usize> {
    first: Versioned<Owner, Node>,
    links: Versioned<usize, Link>,
    #[serde(skip)]
    items: std::marker::PhantomData<Item>,
}

impl<Owner, Item, const SIDES: usize> Clone for Lists<Owner, Item, SIDES> {
    fn clone(&self) -> Self {
        Self {
            first: self.first.clone(),
            links: self.links.clone(),
            items: self.items,
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.first.clone_from(&other.first);
        self.links.clone_from(&other.links);
    }
}

/// An item's index times the number of sides, plus its side.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Node(u32);

impl Default for Node {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl Node {
    fn index(self) -> Option<usize> {
        (self != Self::default()).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Link {
    previous: Node,
    next: Node,
}

impl<Owner: Id, Item: Id, const SIDES: usize> Lists<Owner, Item, SIDES> {
    pub fn insert(&mut self, owners: [Owner; SIDES], item: Item) {
        for (side, owner) in owners.into_iter().enumerate() {
            let index = item.into() * SIDES + side;
            let node = Node(index as u32);
            let next = std::mem::replace(self.first.slot(owner), node);
            *self.links.slot(index) = Link {
                previous: Node::default(),
                next,
            };
            if let Some(next) = next.index() {
                self.links[next].previous = node;
            }
        }
    }

    /// The owners are those that the item was inserted with.
    pub fn remove(&mut self, owners: [Owner; SIDES], item: Item) {
        for (side, owner) in owners.into_iter().enumerate() {
            let Link { previous, next } = self.links[item.into() * SIDES + side];
            match previous.index() {
                Some(previous) => self.links[previous].next = next,
                None => self.first[owner] = next,
            }
            if let Some(next) = next.index() {
                self.links[next].previous = previous;
            }
        }
    }

    /// Newest first.
    #[inline]
    pub fn of(&self, owner: Owner) -> impl Iterator<Item = Item> + Clone {
        let first = self
            .first
            .slots()
            .get(owner.into())
            .and_then(|node| node.index());
        std::iter::successors(first, |&index| self.links[index].next.index())
            .map(|index| Item::from(index / SIDES))
    }

    /// Fills `lists` with the wanted items of up to `MOST` owners, one list for each.
    ///
    /// A list is scattered in memory, and each link must be loaded before the next is known.
    /// Stepping along all the lists in turn lets those cache misses overlap.
    #[inline]
    pub fn of_each<const MOST: usize>(
        &self,
        owners: &[Owner],
        lists: &mut Vec<Vec<Item>>,
        is_wanted: impl Fn(Item) -> bool,
    ) {
        lists.resize_with(MOST, Vec::new);
        lists.iter_mut().for_each(Vec::clear);
        let (mut cursors, mut count) = ([(0, Node::default()); MOST], 0);
        for (place, &owner) in owners.iter().enumerate() {
            let node = self
                .first
                .slots()
                .get(owner.into())
                .copied()
                .unwrap_or_default();
            cursors[count] = (place, node);
            count += usize::from(node.index().is_some());
        }
        while count > 0 {
            for index in 0..std::mem::take(&mut count) {
                let (place, Node(node)) = cursors[index];
                let next = self.links[node as usize].next;
                cursors[count] = (place, next);
                prefetch(self.links.slots().as_ptr().wrapping_add(next.0 as usize), 1);
                count += usize::from(next.index().is_some());
                // Neither could be predicted, so there is no branch.
                let (item, list) = (Item::from(node as usize / SIDES), &mut lists[place]);
                list.push(item);
                list.truncate(list.len() - usize::from(!is_wanted(item)));
            }
        }
    }

    pub fn first(&self, owner: Owner) -> Option<Item> {
        self.of(owner).next()
    }

    /// Whether the lists are well linked, and hold these items under these owners and nothing else.
    pub fn hold_exactly(&self, items: impl Iterator<Item = (Item, [Owner; SIDES])>) -> bool {
        let mut unmet = BTreeMap::<usize, usize>::new();
        for (item, owners) in items {
            unmet.extend((item.into() * SIDES..).zip(owners.map(Into::into)));
        }
        for (owner, &first) in self.first.slots().iter().enumerate() {
            let (mut previous, mut node) = (Node::default(), first);
            while let Some(index) = node.index() {
                let link = self
                    .links
                    .get(index)
                    .filter(|link| link.previous == previous);
                match link {
                    Some(link) if unmet.remove(&index) == Some(owner) => {
                        (previous, node) = (node, link.next)
                    }
                    _ => return false,
                }
            }
        }
        unmet.is_empty()
    }

    pub fn memory_bytes(&self) -> usize {
        self.first.memory_bytes() + self.links.memory_bytes()
    }
}
