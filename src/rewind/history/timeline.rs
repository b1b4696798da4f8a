//! The recorded steps: occasional full copies of the state (keyframes), and the commands of every step.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::rewound_components::RewoundValues;
use crate::math::WorldPose;
use crate::simulation::{BodyId, Command, JointDef, Motion, Simulation, State};

/// A keyframe is taken once the bodies moved since the last one, summed over steps, exceed this multiple of the body
/// count. Copying then costs a small, fixed fraction of stepping, and so does scrubbing.
const WORK_PER_KEYFRAME: usize = 20;
/// Limits how many steps a scrub must replay when nearly everything is static or asleep.
const LONGEST_SEGMENT: usize = 240;

/// One step.
pub struct Frame {
    /// The commands applied before the step.
    pub commands: Vec<Command>,
    /// The total number of the game's commands applied by then.
    pub commands_had: u64,
    /// The final poses and velocities of the bodies that the step moved, sorted by id.
    pub motions: Vec<Motion>,
    /// It was recorded in another app, and replaying it here gives a different result.
    pub overrules: bool,
    pub components: RewoundValues,
}

impl Frame {
    /// Describes the step that `simulation` has just taken.
    pub fn new(commands: Vec<Command>, commands_had: u64, simulation: &Simulation) -> Self {
        Self {
            commands,
            commands_had,
            motions: simulation.motions(),
            overrules: false,
            components: Vec::new(),
        }
    }

    /// Forces a replay of this step to end with the recorded motion.
    pub fn overrule(&self, replay: &mut Simulation) {
        if self.overrules {
            replay.overrule(&self.motions);
        }
    }

    pub fn pose(&self, id: BodyId) -> Option<WorldPose> {
        Some(Motion::find(&self.motions, id)?.pose)
    }

    fn memory_bytes(&self) -> usize {
        let joints = self
            .commands
            .iter()
            .filter(|command| matches!(command, Command::SetJoint(..)));
        size_of::<Self>()
            + self.commands.capacity() * size_of::<Command>()
            + joints.count() * size_of::<JointDef>()
            + size_of_val(&*self.motions)
            + self
                .components
                .iter()
                .map(|it| size_of_val(it) + size_of_val(&*it.1))
                .sum::<usize>()
    }
}

/// A keyframe and the steps after it.
struct Segment {
    start: u64,
    keyframe: State,
    frames: Vec<Frame>,
    /// The number of bodies moved in all its frames.
    work: usize,
    memory_bytes: usize,
}

#[derive(Default)]
pub struct Timeline {
    segments: VecDeque<Segment>,
}

impl Timeline {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// The steps that can be replayed.
    pub fn steps(&self) -> Option<RangeInclusive<u64>> {
        let (first, last) = (self.segments.front()?, self.segments.back()?);
        Some(first.start + 1..=last.start + last.frames.len() as u64)
            .filter(|steps| !steps.is_empty())
    }

    pub fn memory_bytes(&self) -> usize {
        self.segments
            .iter()
            .map(|segment| segment.memory_bytes)
            .sum()
    }

    pub fn frame(&self, step: u64) -> Option<&Frame> {
        let segment = self.segment(step)?;
        segment.frames.get((step - segment.start - 1) as usize)
    }

    /// The last keyframe from before a step, and how many steps led to it.
    pub fn keyframe_before(&self, step: u64) -> Option<(u64, &State)> {
        self.segment(step)
            .map(|segment| (segment.start, &segment.keyframe))
    }

    /// The oldest keyframe, and all the steps after it.
    pub fn everything(&self) -> Option<(&State, impl Iterator<Item = &Frame>)> {
        let frames = self.segments.iter().flat_map(|segment| &segment.frames);
        Some((&self.segments.front()?.keyframe, frames))
    }

    fn segment(&self, step: u64) -> Option<&Segment> {
        self.segments.iter().rfind(|segment| segment.start < step)
    }

    pub fn push_keyframe(&mut self, start: u64, simulation: &Simulation) {
        let (mut keyframe, memory_bytes) = (State::default(), simulation.state.memory_bytes());
        keyframe.copy_from(&simulation.state, simulation.execution);
        self.segments.push_back(Segment {
            start,
            keyframe,
            frames: Vec::new(),
            work: 0,
            memory_bytes,
        });
    }

    /// With no keyframe before it, a frame is of no use and is dropped.
    pub fn push_frame(&mut self, frame: Frame) {
        if let Some(segment) = self.segments.back_mut() {
            segment.work += frame.motions.len();
            segment.memory_bytes += frame.memory_bytes();
            segment.frames.push(frame);
        }
    }

    pub fn wants_keyframe(&self, bodies: usize) -> bool {
        let is_full = |last: &Segment| {
            last.work > WORK_PER_KEYFRAME * bodies || last.frames.len() >= LONGEST_SEGMENT
        };
        self.segments.back().is_none_or(is_full)
    }

    /// Drops the segments that are only needed for steps before this one.
    pub fn forget_before(&mut self, step: u64) {
        while self.segments.get(1).is_some_and(|next| next.start < step) {
            self.segments.pop_front();
        }
    }

    /// Drops the oldest segments until the rest fit, and returns whether it dropped any.
    pub fn shrink_to(&mut self, memory_bytes: usize) -> bool {
        let before = self.segments.len();
        while self.memory_bytes() > memory_bytes {
            self.segments.pop_front();
        }
        self.segments.len() < before
    }

    /// Removes the frames after a step, and returns them in order.
    pub fn split_off_after(&mut self, step: u64) -> Vec<Frame> {
        let kept = self
            .segments
            .iter()
            .take_while(|segment| segment.start < step)
            .count();
        let later = self.segments.split_off(kept);
        let mut frames = Vec::new();
        if let Some(last) = self.segments.back_mut() {
            frames = last.frames.split_off((step - last.start) as usize);
            last.work -= frames
                .iter()
                .map(|frame| frame.motions.len())
                .sum::<usize>();
            last.memory_bytes -= frames.iter().map(Frame::memory_bytes).sum::<usize>();
        }
        frames.extend(later.into_iter().flat_map(|segment| segment.frames));
        frames
    }
}
