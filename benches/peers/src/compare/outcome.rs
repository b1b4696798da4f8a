//! What an engine printed, and whether it is a sound result.

use bevy::math::{Isometry3d, Quat, Vec3, Vec3A};
use serde::Deserialize;

use super::draft::{Draft, cuboid, sphere};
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

    /// How deep the balls of a metre lie in each other and in the cubes of a metre, at the end: the
    /// root of the mean square, over the pairs that overlap.
    pub fn overlap(&self, draft: &Draft) -> f32 {
        let last = &self.frames[self.frames.len() - 1].bodies;
        let with_shape = |shape: String| {
            let bodies = last
                .iter()
                .zip(&draft.shapes)
                .filter(|(_, own)| **own == shape);
            Vec::from_iter(bodies.map(|(body, _)| pose(body)))
        };
        let (balls, cubes) = (with_shape(sphere(0.5)), with_shape(cuboid(1.0, 1.0, 1.0)));
        let mut depths = Vec::new();
        for (index, ball) in balls.iter().map(|ball| ball.translation).enumerate() {
            depths.extend(
                balls[..index]
                    .iter()
                    .map(|other| 1.0 - ball.distance(other.translation)),
            );
            depths.extend(cubes.iter().map(|cube| {
                let beyond = cube.inverse_transform_point(ball).abs() - 0.5;
                0.5 - beyond.max(Vec3A::ZERO).length()
            }));
        }
        depths.retain(|&depth| depth > 0.0);
        (depths.iter().map(|depth| depth * depth).sum::<f32>() / depths.len().max(1) as f32).sqrt()
    }

    fn gaps(&self, frame: &Frame, draft: &Draft) -> impl Iterator<Item = f32> {
        draft.anchors.iter().map(move |&(bodies, anchor)| {
            let [a, b] = bodies.map(|body| {
                pose(&frame.bodies[body]) * (pose(&self.frames[0].bodies[body]).inverse() * anchor)
            });
            a.distance(b)
        })
    }
}

fn pose(body: &BodyState) -> Isometry3d {
    Isometry3d::new(body.position, Quat::from_array(body.rotation))
}
