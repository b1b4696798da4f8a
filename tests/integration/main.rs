//! Tests of the crate as a game uses it. They need no display or GPU.

mod support;
