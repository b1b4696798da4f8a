//! What an engine printed, and whether it is a sound result.

use bevy::math::{Isometry3d, Quat, Vec3};
use serde::Deserialize;

use super::draft::Draft;
use crate::{
    Result,
    report::{BodyState, Summary},
};

#[derive(Clone, Copy)]
pub enum Check {
    /// No body has moved by half a metre.
    Stands,
    /// No body's centre is under this height.
    Above(f32),
    MeanHeight(f32, f32),
    /// How many bodies have changed their velocity.
    Deflected(usize, usize),
    JointsWithin(f32),
}

#[derive(Deserialize)]
struct Frame {
    bodies: Vec<BodyState>,
}

#[derive(Deserialize)]
struct LastLine {
    summary: Summary,
}

pub struct Outcome {
    frames: Vec<Frame>,
    pub summary: Summary,
}

impl Outcome {
    pub fn parse(output: &str) -> Result<Self> {
        let (frames, last) = output
            .trim_end()
            .rsplit_once('\n')
            .ok_or("no frame was printed")?;
        let frames = frames.lines().map(serde_json::from_str);
        Ok(Self {
            frames: frames.collect::<Result<_, _>>()?,
            summary: serde_json::from_str::<LastLine>(last)?.summary,
        })
    }

    pub fn passes(&self, check: Check, draft: &Draft) -> bool {
        let (first, last) = (&self.frames[0], &self.frames[self.frames.len() - 1]);
        let movers = || {
            draft
                .movers
                .iter()
                .map(|&body| (&first.bodies[body], &last.bodies[body]))
        };
        let heights = || movers().map(|(_, last)| last.position[1]);
        let differ = |a: [f32; 3], b: [f32; 3]| Vec3::from(a).distance(b.into());
        match check {
            Check::Stands => {
                movers().all(|(first, last)| differ(first.position, last.position) < 0.5)
            }
            Check::Above(floor) => heights().all(|height| height > floor),
            Check::MeanHeight(low, high) => {
                (low..high).contains(&(heights().sum::<f32>() / draft.movers.len() as f32))
            }
            Check::Deflected(fewest, most) => {
                let changed =
                    movers().filter(|(a, b)| differ(a.linear_velocity, b.linear_velocity) > 0.01);
                (fewest..most).contains(&changed.count())
            }
            Check::JointsWithin(limit) => self.gaps(last, draft).all(|gap| gap < limit),
        }
    }

    /// The most that any joint was open in any frame.
    pub fn widest_gap(&self, draft: &Draft) -> f32 {
        let gaps = self.frames.iter().flat_map(|frame| self.gaps(frame, draft));
        gaps.fold(0.0, f32::max)
    }

    fn gaps(&self, frame: &Frame, draft: &Draft) -> impl Iterator<Item = f32> {
        let pose =
            |body: &BodyState| Isometry3d::new(body.position, Quat::from_array(body.rotation));
        draft.anchors.iter().map(move |&(bodies, anchor)| {
            let [a, b] = bodies.map(|body| {
                pose(&frame.bodies[body]) * (pose(&self.frames[0].bodies[body]).inverse() * anchor)
            });
            a.distance(b)
        })
    }
}
