//! What games build on the bodies.

mod ragdoll;
