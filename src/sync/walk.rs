//! The choice between walking Bevy's tables and looking entities up.

/// Whether to visit so many entities by walking the tables that hold them, among `all`.
pub fn is_walk_quicker(wanted: usize, all: usize) -> bool {
    3 * wanted >= 2 * all
}
