//! The bound on every walk up the hierarchy.

/// The maximum number of ancestors that physics follows. Bevy allows a cycle of parents, so a chain this long is
/// assumed to be one.
pub const MAX_HIERARCHY_DEPTH: usize = 1 << 14;
