//! A version number for a state's shapes, by which a copy can skip those that it has already.

use std::sync::atomic::{AtomicU64, Ordering};

/// Each new one differs from all others. No result depends on its value.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(u64);

impl Default for Stamp {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
