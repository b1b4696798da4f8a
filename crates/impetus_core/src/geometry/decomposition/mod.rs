//! Approximate convex decomposition.
