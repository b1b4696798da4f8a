//! Why a body needs a second look once the solver has moved it.

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// It went far from the path that was predicted and swept for it.
    Strayed,
    /// It is thin and touches something, so it was not swept, and it went far for its thickness.
    Tipped,
    /// Its motion is not finite, and it was stopped where it had been.
    Diverged,
}
