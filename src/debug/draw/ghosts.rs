//! What really happened, beside speculative steps.

use super::pen::Pen;
use super::{Subject, palette};
use crate::PhysicsHistory;
use crate::math::Pose;

/// A path is as many lines as the history has steps.
const MOST_PATHS: usize = 32;
/// A body that has strayed by less than this share of its reach would only be smudged by its ghost.
const LEAST_DEPARTURE: f32 = 0.05;

pub fn draw(subject: &Subject, history: &PhysicsHistory, pen: &mut Pen) {
    let physics = subject.physics;
    let Some(steps) = history.steps() else {
        return;
    };
    let step = physics.steps().min(*steps.end());
    let others = subject.nearest_bodies(subject.movable_bodies()).into_iter();
    let others = others.filter(|&id| Some(id) != subject.selected);
    let mut paths = 0;
    pen.color(palette::GHOST);
    for id in subject.selected.into_iter().chain(others) {
        let Some((entity, recorded)) = physics
            .body_entity(id)
            .and_then(|entity| Some((entity, history.recorded_pose(physics, entity, step)?)))
        else {
            continue;
        };
        let body = subject.simulation.state.body(id);
        let recorded = Pose::new(recorded.translation.into(), recorded.rotation.into());
        let ghost = recorded * body.origin.inverse();
        let Pose { position, rotation } = body.frame.to_local(ghost);
        let departure = position.length() / body.extent.reach + 2.0 * rotation.xyz.length();
        if departure > LEAST_DEPARTURE {
            subject.outline_at(id, ghost, pen);
        }
        if (departure > LEAST_DEPARTURE || Some(id) == subject.selected) && paths < MOST_PATHS {
            let path = history.recorded_path(physics, entity).into_iter();
            pen.path(path.map(|(_, pose)| pose.translation.into()));
            paths += 1;
        }
    }
}
