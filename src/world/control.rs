//! Pause, single steps and slow motion.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::anomaly::Anomaly;
use super::body_edit::BodyEdit;

/// Pauses, steps, slows and rewinds the simulation, while the rest of the game goes on.
///
/// Requests are carried out in order, before the next fixed step or the next `Update`. None of them
/// changes the length of a step, so a run that is paused or slowed gives the same bits as one that
/// is not. What the game spawns or writes in a pause is synced in and kept.
#[derive(Resource, Debug)]
pub struct PhysicsControl {
    paused: bool,
    /// No virtual time passes in this frame.
    pub(crate) clock_is_paused: bool,
    speed: f32,
    /// The part of a step that slow motion has earned.
    progress: f32,
    /// A single step has been asked for, and waits for physics' schedule to run.
    pub(crate) step_owed: bool,
    tick: Option<Tick>,
    pub(crate) requests: VecDeque<Request>,
    anomaly: Option<Anomaly>,
}

/// One run of physics' schedule. Whether it steps is settled first, so a step is never half done.
#[derive(Clone, Copy, Debug)]
struct Tick {
    steps: bool,
    /// It was begun around the whole fixed schedule, and not just around physics.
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

    /// Goes on from the newest live state, and throws any speculative steps and edits away.
    pub fn resume(&mut self) {
        self.unpause(Request::ShowLive);
    }

    /// Whether physics is paused, here or by `Time<Virtual>`.
    pub fn is_paused(&self) -> bool {
        self.paused || self.clock_is_paused
    }

    /// Pauses and takes one step. From the newest state that is a live step, in the next run of
    /// physics' schedule; from a past one it is speculative, and the game's systems take no part.
    pub fn step(&mut self) {
        self.paused = true;
        self.requests.push_back(Request::Step);
    }

    /// Takes steps in only this part of the runs of physics' schedule: 0.25 is every fourth.
    /// It is clamped to the range from 0 to 1, and a NaN is ignored.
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

    /// Edits a body in the state that is shown. In the newest state that is the same as writing its
    /// components. In a past one the edit is speculative, whereas a write to the components is
    /// taken for the game's own, and goes to the live state.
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
    /// Entities are not rewound. Bodies spawned since go on from where they were last, those
    /// despawned stay gone, and shapes, masses and joints are as the game last set them.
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

    /// The share of a step that has passed since the last, given that of a tick since the last tick.
    pub(crate) fn share_of_step(&self, share_of_tick: f32) -> f32 {
        (self.progress + self.speed * share_of_tick).min(1.0)
    }

    /// Whether a kinematic body that is moved now has a step coming in which to get there.
    pub(crate) fn time_passes(&self) -> bool {
        let goes_on = !self.paused && (self.tick.is_some() || !self.clock_is_paused);
        goes_on || self.tick.map_or(self.step_owed, |tick| tick.steps)
    }

    /// Under a paused clock alone, bodies stay where they were last drawn.
    pub(crate) fn shows_exact_poses(&self) -> bool {
        self.paused
    }

    /// Whether a single step waits for time that the clock will not give.
    pub(crate) fn lacks_time(&self) -> bool {
        self.step_owed && self.clock_is_paused
    }

    pub(crate) fn is_in_tick(&self) -> bool {
        self.tick.is_some()
    }

    /// Settles whether this run of physics' schedule steps.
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

    /// Whether this run of physics' schedule takes a step, or outside one whether the next will.
    pub(crate) fn is_stepping(&self) -> bool {
        let is_due = || self.step_owed || (!self.paused && self.progress + self.speed >= 1.0);
        self.tick.map_or_else(is_due, |tick| tick.steps)
    }
}

/// A run condition for systems in physics' schedule, so that they run once for each live step:
/// they rest in a pause, take part in single steps, and slow down with slow motion.
pub fn physics_is_stepping(control: Res<PhysicsControl>) -> bool {
    control.is_stepping()
}

/// A run condition that holds while physics is paused, for systems in any schedule.
pub fn physics_is_paused(control: Res<PhysicsControl>) -> bool {
    control.is_paused()
}
