//! Rays, casts, overlaps and nearest points against all the parts.
