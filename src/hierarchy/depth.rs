//! The bound on every walk up the hierarchy.

/// The most ancestors that physics follows. Bevy allows a cycle of parents, so a chain as long as this is taken to be one.
pub const MAX_HIERARCHY_DEPTH: usize = 1 << 14;
