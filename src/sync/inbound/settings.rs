//! Syncs in the settings, gravity and the force fields.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::ForceField;
use crate::simulation::{Command, Execution, Settings};
use crate::validation;
use crate::world::{
    Clock, Gravity, PhysicsSettings, PhysicsWorld, Subject, SubstepCount, TimeToSleep, WorldFinder,
    WorldId,
};

#[derive(SystemParam)]
pub struct SettingsSync<'w> {
    settings: ResMut<'w, PhysicsSettings>,
    substep_count: ResMut<'w, SubstepCount>,
    time_to_sleep: Res<'w, TimeToSleep>,
    gravity: Res<'w, Gravity>,
    clock: Res<'w, Clock>,
    time: Res<'w, Time>,
    fixed_time: Res<'w, Time<Fixed>>,
}

impl SettingsSync<'_> {
    /// A faulty setting keeps its last good value.
    pub fn sync(&mut self, physics: &mut PhysicsWorld) {
        let substeps = self
            .substep_count
            .resolve(&self.settings, physics.synced_substeps);
        physics.synced_substeps = Some(substeps);
        self.substep_count.set_if_neq(SubstepCount(substeps));
        self.settings
            .reborrow()
            .map_unchanged(|it| &mut it.substeps)
            .set_if_neq(substeps);
        let PhysicsSettings {
            broad_phase,
            simd,
            threads,
            ..
        } = *self.settings;
        let old = *physics.live.state.settings();
        let time_step = validation::TIME_STEP
            .check(time_step(&self.clock, &self.time, &self.fixed_time).unwrap_or(old.time_step));
        let gravity = validation::GRAVITY.check_each(self.gravity.0);
        let substeps = validation::SUBSTEPS
            .check(substeps as f32)
            .map(|_| substeps);
        let threads = validation::THREADS
            .check(threads.unwrap_or(1) as f32)
            .map(|_| threads);

        let time_to_sleep = validation::TIME_TO_SLEEP.check(self.time_to_sleep.0);

        let faults = &mut physics.faults;
        let new = Settings {
            time_step: faults
                .record(None, Subject::Setting(0), time_step)
                .unwrap_or(old.time_step),
            gravity: faults
                .record(None, Subject::Setting(1), gravity)
                .unwrap_or(old.gravity),
            substeps: faults
                .record(None, Subject::Setting(2), substeps)
                .unwrap_or(old.substeps),
            time_to_sleep: faults
                .record(None, Subject::Setting(4), time_to_sleep)
                .unwrap_or(old.time_to_sleep),
            ..self.settings.for_simulation(old.time_step, old.gravity)
        };
        if new != old {
            physics.command(Command::Configure(new));
        }
        let execution = &mut physics.live.execution;
        let threads = physics
            .faults
            .record(None, Subject::Setting(3), threads)
            .unwrap_or(execution.threads);
        *execution = Execution {
            broad_phase,
            simd,
            threads,
        };
    }
}

fn time_step(clock: &Clock, time: &Time, fixed_time: &Time<Fixed>) -> Option<f32> {
    match clock {
        Clock::Fixed => Some(fixed_time.timestep().as_secs_f32()),
        Clock::Frame | Clock::Schedule => Some(time.delta_secs()).filter(|&delta| delta > 0.0),
    }
}

/// Whether a world's simulation already has all its settings. `None` if it lacks one.
pub fn are_settings_synced(id: WorldId, physics: &PhysicsWorld, world: &World) -> Option<bool> {
    let (settings, old) = (
        id.resource::<PhysicsSettings>(world)?,
        physics.live.state.settings(),
    );
    let time_step = time_step(
        world.get_resource()?,
        world.get_resource()?,
        world.get_resource()?,
    );
    let wanted = Settings {
        time_to_sleep: id.resource::<TimeToSleep>(world)?.0,
        ..settings.for_simulation(time_step?, id.resource::<Gravity>(world)?.0)
    };
    let Execution {
        broad_phase,
        simd,
        threads,
    } = physics.live.execution;
    Some(
        wanted == *old
            && (broad_phase, simd, threads)
                == (settings.broad_phase, settings.simd, settings.threads)
            && id.resource::<SubstepCount>(world)?.0 == settings.substeps
            && physics.synced_substeps == Some(settings.substeps)
            && !physics.faults.any_stands(),
    )
}

pub type Fields<'w, 's> = Query<'w, 's, (Entity, &'static ForceField)>;

/// Syncs the force fields, sorted, because their order decides the order in which their forces are summed.
pub fn sync_fields(fields: &Fields, worlds: &WorldFinder, physics: &mut PhysicsWorld) {
    let mut fields = Vec::from_iter(fields.iter().filter(|it| worlds.is_here(it.0)));
    fields.sort_unstable_by_key(|&(entity, _)| physics.registry.handles(entity).order());
    let fields = fields.into_iter().map(|(_, field)| &field.0);
    if !fields.clone().eq(physics.live.state.fields()) {
        physics.command(Command::SetFields(fields.cloned().collect()));
    }
}
