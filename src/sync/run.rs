//! Running one system from inside another.

use bevy::prelude::*;

/// Runs a system from within an exclusive one. That spares the scheduler's cost for each, and lets
/// those with nothing to do be skipped by a plain `if`.
pub fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + 'static) {
    if let Err(error) = world.run_system_cached(system) {
        log::error!("a physics system could not run: {error}");
    }
}
