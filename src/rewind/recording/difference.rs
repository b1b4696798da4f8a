//! Finds where two recordings diverge.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use super::physics_recording::PhysicsRecording;
use crate::rewind::history::LoggedStep;
use crate::simulation::{BodyId, Motion, State};

/// A body that a step did not move has no recorded motion, so its pose is computed. A difference up to this counts as
/// rounding.
const ROUNDING: f64 = 1e-5;

/// The first difference between two recordings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordingDifference {
    /// The step after which they differ.
    pub step: u64,
    /// The body's name in quotes, or its `PhysicsId`, or its number in the order of spawning.
    pub body: String,
    /// "existence", "position", "rotation", "linear velocity", "angular velocity" or "activity".
    pub field: &'static str,
    /// That field in each recording.
    pub values: [String; 2],
}

impl fmt::Display for RecordingDifference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            step,
            body,
            field,
            values: [first, second],
        } = self;
        write!(
            formatter,
            "step {step}, body {body}, {field}: {first} against {second}"
        )
    }
}

impl PhysicsRecording {
    /// The steps that both recordings contain.
    pub fn steps_in_common(&self, other: &Self) -> Option<RangeInclusive<u64>> {
        let (own, other) = (self.steps()?, other.steps()?);
        Some(*own.start().max(other.start())..=*own.end().min(other.end()))
            .filter(|it| !it.is_empty())
    }

    /// Compares the recorded motion bit for bit, over the steps that both recordings contain. It simulates nothing.
    pub fn first_difference(&self, other: &Self) -> Option<RecordingDifference> {
        let mut readers = [self, other].map(Reader::new);
        self.steps_in_common(other)?.find_map(|step| {
            readers.iter_mut().for_each(|reader| reader.go_to(step));
            let ids = BTreeSet::from_iter(readers.iter().flat_map(|it| it.state.body_ids()));
            ids.into_iter().find_map(|id| {
                let (field, values) = compare(readers.each_ref().map(|it| it.sample(id)))?;
                let label = readers.iter().find_map(|reader| reader.label(id));
                Some(RecordingDifference {
                    step,
                    body: label.unwrap_or_else(|| format!("number {}", id.0)),
                    field,
                    values,
                })
            })
        })
    }
}

/// Walks through a recording by applying its commands and its recorded motion.
struct Reader<'a> {
    content: &'a PhysicsRecording,
    state: State,
    step: u64,
    ahead: std::slice::Iter<'a, LoggedStep>,
    /// The bodies that the last step moved.
    moved: &'a [Motion],
}

#[derive(Clone, Copy)]
struct Sample {
    motion: Motion,
    was_moved: bool,
}

impl<'a> Reader<'a> {
    fn new(content: &'a PhysicsRecording) -> Self {
        Self {
            content,
            state: content.replay_log.start.clone(),
            step: content.end.steps() - content.replay_log.steps.len() as u64,
            ahead: content.replay_log.steps.iter(),
            moved: &[],
        }
    }

    fn go_to(&mut self, step: u64) {
        for logged in self.ahead.by_ref().take((step - self.step) as usize) {
            logged.commands.iter().for_each(|it| self.state.apply(it));
            logged
                .motions
                .iter()
                .for_each(|it| self.state.set_motion(it));
            self.moved = &logged.motions;
        }
        self.step = step;
    }

    fn sample(&self, id: BodyId) -> Option<Sample> {
        let recorded = Motion::find(self.moved, id).copied();
        self.state.has_body(id).then(|| Sample {
            motion: recorded.unwrap_or_else(|| self.state.motion(id)),
            was_moved: recorded.is_some(),
        })
    }

    fn label(&self, id: BodyId) -> Option<String> {
        let tag = self
            .state
            .has_body(id)
            .then(|| self.state.body(id).def.tag)?;
        self.content.labels.get(&tag).cloned()
    }
}

fn compare(samples: [Option<Sample>; 2]) -> Option<(&'static str, [String; 2])> {
    let say = |is: bool, yes: &str, no: &str| String::from(if is { yes } else { no });
    let [Some(a), Some(b)] = samples else {
        return Some((
            "existence",
            samples.map(|it| say(it.is_some(), "present", "absent")),
        ));
    };
    if a.was_moved != b.was_moved {
        return Some((
            "activity",
            [a, b].map(|it| say(it.was_moved, "awake", "asleep or static")),
        ));
    }
    let agree = |(x, y): (&f64, &f64)| match a.was_moved {
        true => x.to_bits() == y.to_bits(),
        false => (x - y).abs() <= ROUNDING,
    };
    let numbers = [a, b].map(|it| it.motion.numbers());
    Motion::FIELDS.into_iter().find_map(|(field, places)| {
        let [a, b] = numbers.each_ref().map(|all| &all[places.clone()]);
        (!a.iter().zip(b).all(agree)).then(|| (field, [a, b].map(describe)))
    })
}

/// Gives each number the digits of its own type.
fn describe(numbers: &[f64]) -> String {
    let rounded = Vec::from_iter(numbers.iter().map(|&it| it as f32));
    if rounded
        .iter()
        .map(|&it| f64::from(it))
        .eq(numbers.iter().copied())
    {
        format!("{rounded:?}")
    } else {
        format!("{numbers:?}")
    }
}
