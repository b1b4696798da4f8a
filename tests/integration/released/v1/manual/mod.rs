//! The Rust in the manual and the reference of release 0.1, word for word, so it is never changed.
//! Each example is the body of a function, as in a doctest. Those that assert something also run.

#![allow(unused, clippy::all, reason = "they are only examples")]

#[rustfmt::skip]
mod chapters;
#[rustfmt::skip]
mod reference;
