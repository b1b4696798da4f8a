//! Volumes of fluid, and the buoyancy and drag of the bodies in them.
//!
//! The bodies do not move the fluid. In reading order:
//!
//! - [`volume`] turns a [`Fluid`] and its collider into convex cells, and [`waves`] gives the motion of their surface.
//! - [`regions`] divides the fluid around a body into parts that do not overlap.
//! - [`forces`] clips the body to each part, and sums buoyancy and drag.
//! - [`implicit`] integrates those forces, which are very stiff on a light body. [`coupling`] does that for several
//!   bodies that touch or are jointed, whose [`rows`] are solved by [`relaxation`] and [`skyline`].
//! - [`step`] is the system, [`plan`] takes it through the bodies, and [`sleep`] decides which sleepers it wakes.

mod components;
mod coupling;
mod diagnostics;
mod floater;
mod forces;
mod immersion;
mod implicit;
mod plan;
mod regions;
mod relaxation;
mod rows;
mod sample;
mod skyline;
mod sleep;
mod spatial;
mod step;
mod volume;
mod waves;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use crate::{ControllerSystems, HistoryApp, SnapshotApp};

pub use components::{Fluid, FluidClock, Wave};
pub use diagnostics::FluidDiagnostics;
pub use immersion::Immersion;
pub use sample::{FluidSample, FluidSurface, Fluids};

pub struct WaterPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for WaterPlugin {
    fn build(&self, app: &mut App) {
        let is_needed = |any: Query<(), Or<(With<Fluid>, With<Immersion>)>>| !any.is_empty();
        let system = step::float_bodies
            .in_set(ControllerSystems::Fluids)
            .run_if(is_needed);
        app.init_resource::<FluidDiagnostics>()
            .add_to_history::<FluidClock>()
            .add_to_history::<Immersion>()
            .register_type::<Fluid>()
            .register_type::<FluidClock>()
            .register_type::<Immersion>()
            .add_to_snapshots::<Fluid>("impetus::Fluid")
            .add_to_snapshots::<FluidClock>("impetus::FluidClock")
            .add_to_snapshots::<Immersion>("impetus::Immersion")
            .add_systems(self.schedule, system);
    }
}
