//! Running one system from inside another.

use bevy::prelude::*;

/// Runs a system from within an exclusive one. That avoids the scheduler's per-system cost, and lets a plain `if` skip
/// systems with nothing to do.
pub fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + 'static) {
    if let Err(error) = world.run_system_cached(system) {
        log::error!("a physics system could not run: {error}");
    }
}

/// The same, for a system that takes an input.
pub fn run_with<I: SystemInput + 'static, M>(
    world: &mut World,
    system: impl IntoSystem<I, (), M> + 'static,
    input: I::Inner<'_>,
) {
    if let Err(error) = world.run_system_cached_with(system, input) {
        log::error!("a physics system could not run: {error}");
    }
}
