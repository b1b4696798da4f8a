//! Pause, single steps and slow motion.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::anomaly::Anomaly;
use super::body_edit::BodyEdit;

/// Pauses, steps, slows and rewinds the simulation, while the rest of the game keeps running.
///
/// Requests are carried out in order, before the next fixed step or the next `Update`. None of them changes the time
/// step, so pausing or slowing a run leaves its results bit-identical. Anything that the game spawns or writes during
/// a pause is synced and kept.
#[derive(Resource, Debug)]
pub struct PhysicsControl {
    paused: bool,
    /// No virtual time passes in this frame.
    pub(crate) clock_is_paused: bool,
    speed: f32,
    /// The fraction of a step that has accumulated in slow motion.
    progress: f32,
    /// A single step has been asked for, and waits for physics' schedule to run.
    pub(crate) step_owed: bool,
    tick: Option<Tick>,
    pub(crate) requests: VecDeque<Request>,
    anomaly: Option<Anomaly>,
}

/// One run of the physics schedule. Whether it steps is decided up front, so a step is never left half done.
#[derive(Clone, Copy, Debug)]
struct Tick {
    steps: bool,
    /// Whether the tick spans the whole fixed schedule, rather than just the physics systems.
    is_wide: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Request {
    Step,
    Edit(Entity, BodyEdit),
    ScrubTo(u64),
    ShowLive,
    ContinueFromHere,
}

impl Default for PhysicsControl {
    fn default() -> Self {
        Self {
            paused: false,
            clock_is_paused: false,
            speed: 1.0,
            progress: 0.0,
            step_owed: false,
            tick: None,
            requests: default(),
            anomaly: None,
        }
    }
}

impl PhysicsControl {
    /// Stops stepping. A step that has begun is finished.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Resumes from the newest live state, and discards any speculative steps and edits.
    pub fn resume(&mut self) {
        self.unpause(Request::ShowLive);
    }

    /// Whether physics is paused, here or by `Time<Virtual>`.
    pub fn is_paused(&self) -> bool {
        self.paused || self.clock_is_paused
    }

    /// Pauses and takes one step. From the newest state, it is a live step, taken in the next run of the physics
    /// schedule. From a past state, it is a speculative step, and the game's systems take no part in it.
    pub fn step(&mut self) {
        self.paused = true;
        self.requests.push_back(Request::Step);
    }

    /// Sets slow motion: the fraction of runs of the physics schedule that take a step. 0.25 steps in every fourth
    /// run. The value is clamped to the range 0 to 1, and NaN is ignored.
    pub fn set_speed(&mut self, speed: f32) {
        if !speed.is_nan() {
            self.speed = speed.clamp(0.0, 1.0);
        }
        if self.speed == 1.0 {
            self.progress = 0.0;
        }
    }

    /// The speed of slow motion; 1 is full speed.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Edits a body in the state that is shown. In the newest state, this is the same as writing its components. In a
    /// past state the edit is speculative, whereas a write to the components counts as the game's change and goes to
    /// the live state.
    pub fn edit(&mut self, body: Entity, edit: BodyEdit) {
        self.requests.push_back(Request::Edit(body, edit));
    }

    /// Pauses and shows the recorded state after this many steps, or the nearest that
    /// [`PhysicsHistory`](crate::PhysicsHistory) holds. Speculative steps and edits are thrown away.
    pub fn scrub_to(&mut self, step: u64) {
        self.paused = true;
        self.requests.push_back(Request::ScrubTo(step));
    }

    /// Makes the state that is shown the live one and resumes, forgetting the steps after it.
    ///
    /// Entities are not rewound. Bodies spawned after that state continue from where they last were, and despawned
    /// bodies stay despawned. Shapes, masses and joints keep the values that the game last set.
    pub fn continue_from_here(&mut self) {
        self.unpause(Request::ContinueFromHere);
    }

    /// What made [`AutoPause`](crate::AutoPause) pause physics, until it is resumed.
    pub fn anomaly(&self) -> Option<Anomaly> {
        self.anomaly
    }

    fn unpause(&mut self, request: Request) {
        (self.paused, self.anomaly) = (false, None);
        self.requests.push_back(request);
    }

    pub(crate) fn pause_for(&mut self, anomaly: Anomaly) {
        (self.paused, self.anomaly) = (true, Some(anomaly));
    }

    /// Converts the fraction of a tick since the last tick into the fraction of a step since the last step.
    pub(crate) fn share_of_step(&self, share_of_tick: f32) -> f32 {
        (self.progress + self.speed * share_of_tick).min(1.0)
    }

    /// Whether a step is coming in which a kinematic body that is moved now can reach its target.
    pub(crate) fn time_passes(&self) -> bool {
        let goes_on = !self.paused && (self.tick.is_some() || !self.clock_is_paused);
        goes_on || self.tick.map_or(self.step_owed, |tick| tick.steps)
    }

    /// If only the virtual clock is paused, bodies stay where they were last drawn.
    pub(crate) fn shows_exact_poses(&self) -> bool {
        self.paused
    }

    /// Whether a single step is pending while the virtual clock is paused.
    pub(crate) fn lacks_time(&self) -> bool {
        self.step_owed && self.clock_is_paused
    }

    pub(crate) fn is_in_tick(&self) -> bool {
        self.tick.is_some()
    }

    /// Decides whether this run of the physics schedule takes a step.
    pub(crate) fn begin_tick(&mut self, time_passes: bool, is_wide: bool) {
        let steps = (time_passes || self.lacks_time()) && self.is_stepping();
        self.step_owed &= !steps;
        if !self.paused {
            self.progress = (self.progress + self.speed).fract();
        }
        self.tick = Some(Tick { steps, is_wide });
    }

    pub(crate) fn end_tick(&mut self, is_wide: bool) {
        self.tick.take_if(|tick| tick.is_wide == is_wide);
    }

    /// Whether this run of the physics schedule takes a step. Between runs, whether the next one will.
    pub fn is_stepping(&self) -> bool {
        let is_due = || self.step_owed || (!self.paused && self.progress + self.speed >= 1.0);
        self.tick.map_or_else(is_due, |tick| tick.steps)
    }
}

/// A run condition that makes a system in the physics schedule run once per live step of the main world. The
/// system stops in a pause, runs in single steps, and slows down in slow motion.
pub fn physics_is_stepping(control: Res<PhysicsControl>) -> bool {
    control.is_stepping()
}

/// A run condition that is true while physics is paused, for systems in any schedule.
pub fn physics_is_paused(control: Res<PhysicsControl>) -> bool {
    control.is_paused()
}
