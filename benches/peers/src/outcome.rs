//! What an engine printed.

use std::ops::Index;

use bevy::math::{Isometry3d, Quat, Vec3};
use serde::Deserialize;

use crate::{
    Result,
    draft::Draft,
    report::{BodyState, Summary},
};

#[derive(Clone, Copy, Deserialize)]
#[serde(from = "BodyState")]
pub struct State {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub sleeping: bool,
}

impl From<BodyState> for State {
    fn from(body: BodyState) -> Self {
        Self {
            position: body.position.into(),
            rotation: Quat::from_array(body.rotation),
            velocity: body.linear_velocity.into(),
            spin: body.angular_velocity.into(),
            sleeping: body.sleeping,
        }
    }
}

impl State {
    pub fn pose(&self) -> Isometry3d {
        Isometry3d::new(self.position, self.rotation)
    }

    pub fn speed(&self) -> f32 {
        self.velocity.length()
    }
}

#[derive(Deserialize)]
pub struct Frame {
    pub bodies: Vec<State>,
    #[serde(default)]
    ropes: Vec<Rope>,
}

#[derive(Deserialize)]
struct Rope {
    segments: Vec<State>,
}

impl Frame {
    /// Those of the scene's rope.
    pub fn segments(&self) -> &[State] {
        self.ropes.first().map_or(&[], |rope| &rope.segments)
    }
}

impl Index<usize> for Frame {
    type Output = State;

    fn index(&self, body: usize) -> &State {
        &self.bodies[body]
    }
}

#[derive(Deserialize)]
struct LastLine {
    summary: Summary,
}

pub struct Outcome {
    /// At least one.
    pub frames: Vec<Frame>,
    pub summary: Summary,
}

impl Outcome {
    pub fn parse(output: &str) -> Result<Self> {
        let (frames, last) = output
            .trim_end()
            .rsplit_once('\n')
            .ok_or("no frame was printed")?;
        // JSON has no NaN or infinity, so they are printed as `null`.
        if frames.contains("[null") || frames.contains(",null") {
            return Err("a number is not finite".into());
        }
        let frames = frames.split('\n').map(serde_json::from_str);
        Ok(Self {
            frames: frames.collect::<Result<_, _>>()?,
            summary: serde_json::from_str::<LastLine>(last)?.summary,
        })
    }

    pub fn first(&self) -> &Frame {
        &self.frames[0]
    }

    pub fn last(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    /// A body's state in each frame.
    pub fn track(&self, body: usize) -> impl DoubleEndedIterator<Item = State> {
        self.frames.iter().map(move |frame| frame[body])
    }

    pub fn path(&self, body: usize) -> impl Iterator<Item = Vec3> {
        self.track(body).map(|state| state.position)
    }

    pub fn heights(&self, body: usize) -> impl Iterator<Item = f32> {
        self.path(body).map(|place| place.y)
    }

    /// The most that any joint was open in any frame.
    pub fn widest_gap(&self, draft: &Draft) -> f32 {
        let gaps = self.frames.iter().flat_map(|frame| self.gaps(frame, draft));
        gaps.fold(0.0, f32::max)
    }

    pub fn gaps(&self, frame: &Frame, draft: &Draft) -> impl Iterator<Item = f32> {
        draft.anchors.iter().map(move |&(bodies, anchor)| {
            let [a, b] = bodies.map(|body| {
                frame[body].pose() * self.first()[body].pose().inverse_transform_point(anchor)
            });
            a.distance(b)
        })
    }
}
