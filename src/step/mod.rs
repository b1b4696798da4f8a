//! The plugin, and the systems that drive a step.

mod plugin;
mod reflection;
mod reports;
mod requests;
mod stages;

pub use plugin::SimulationPlugin;
