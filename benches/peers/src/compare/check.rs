//! Whether what an engine printed is a sound result.

use bevy::math::Vec3A;

use crate::{
    draft::{Draft, cuboid, sphere},
    outcome::Outcome,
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

impl Check {
    pub fn passes(self, outcome: &Outcome, draft: &Draft) -> bool {
        let (first, last) = (outcome.first(), outcome.last());
        let movers = || draft.movers.iter().map(|&body| (first[body], last[body]));
        let heights = || movers().map(|(_, last)| last.position.y);
        match self {
            Self::Stands => {
                movers().all(|(first, last)| first.position.distance(last.position) < 0.5)
            }
            Self::Above(floor) => heights().all(|height| height > floor),
            Self::MeanHeight(low, high) => {
                (low..high).contains(&(heights().sum::<f32>() / draft.movers.len() as f32))
            }
            Self::Deflected(fewest, most) => {
                let changed = movers().filter(|(a, b)| a.velocity.distance(b.velocity) > 0.01);
                (fewest..most).contains(&changed.count())
            }
            Self::JointsWithin(limit) => outcome.gaps(last, draft).all(|gap| gap < limit),
        }
    }
}

/// How deep the balls of a metre lie in each other and in the cubes of a metre, at the end: the
/// root of the mean square, over the pairs that overlap.
pub fn overlap(outcome: &Outcome, draft: &Draft) -> f32 {
    let last = &outcome.last().bodies;
    let with_shape = |shape: String| {
        let bodies = last
            .iter()
            .zip(&draft.shapes)
            .filter(|(_, own)| **own == shape);
        Vec::from_iter(bodies.map(|(body, _)| body.pose()))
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
