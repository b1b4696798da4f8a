//! Contacts, by projected Gauss-Seidel with soft constraints (Catto 2005, "Iterative Dynamics with Temporal
//! Coherence"; Catto 2011, "Soft Constraints"). A batch has a manifold in each SIMD lane.
//!
//! For one point with normal `n`, and arms `r₁` and `r₂` from the centres of mass:
//!
//! ```text
//! normal velocity   J v = n · (v₂ + ω₂ × r₂ - v₁ - ω₁ × r₁)
//! effective mass    m = 1 / (J M⁻¹ Jᵀ)
//! new impulse       λ' = max(0, λ - m (mass_scale · J v + bias_rate · gap) - impulse_scale · λ)
//!   if gap > 0      λ' = max(0, λ - m (J v + gap / h))
//! ```
//!
//! The bias is capped, so that an overlap is pushed out at no more than `MAX_PUSH_OUT_SPEED`. Many in series are
//! pushed out more slowly: see [`overlap`].
//!
//! The textbook solver applies each point's impulse to both bodies. This one gets the same result with less
//! work. A manifold's points lie in one plane, so six numbers at its centre describe the relative velocity:
//!
//! ```text
//! normal part     (along n,   tilt about -t₂,   tilt about t₁)
//! friction part   (along t₁,  along t₂,         twist about n)
//! ```
//!
//! A *tilt* is the relative angular velocity about a tangent, and `t₁ × t₂ = n`.
//! A point at offset `(x, y)` along the tangents `t₁` and `t₂` has `J v = (1, x, y) · normal part`. The points
//! and the friction are solved on these six numbers alone, and the bodies then get one summed impulse.
//!
//! A step calls [`prepare`], then [`solve`] and [`points`] in every substep, then [`restitution`] and [`store`].

mod batch;
mod friction;
mod inputs;
mod overlap;
mod points;
mod prepare;
mod restitution;
mod rolling;
mod solve;
mod store;
mod turning;

pub use self::batch::ContactBatch;
pub use self::inputs::prefetch_contacts;
pub use self::turning::TurningBatch;
