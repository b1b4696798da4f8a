//! The recorded run: the selected body's trail, and what really happened beside speculative steps.

use bevy::prelude::Entity;

use super::palette;
use super::pen::Pen;
use super::subject::Subject;
use crate::PhysicsHistory;
use crate::math::{Pose, WorldPose};

/// Paths are limited, because each has one line per step of history.
const MOST_PATHS: usize = 32;
/// No ghost is drawn for a body that has strayed by less than this fraction of its bounding radius. It would only blur
/// the body.
const LEAST_DEPARTURE: f32 = 0.05;

pub fn draw(subject: &Subject, history: &PhysicsHistory, pen: &mut Pen) {
    if subject.settings.ghosts && history.is_speculative() {
        ghosts(subject, history, pen.color(palette::GHOST));
    } else if let Some(body) = subject.selection.body.filter(|_| subject.settings.trail) {
        path(subject, history, body, pen.color(palette::TRAIL));
    }
}

fn path(subject: &Subject, history: &PhysicsHistory, body: Entity, pen: &mut Pen) {
    let poses = history.recorded_path(subject.physics, body).into_iter();
    pen.path(poses.map(|(_, pose)| pose.translation.into()));
}

fn ghosts(subject: &Subject, history: &PhysicsHistory, pen: &mut Pen) {
    let physics = subject.physics;
    let Some(steps) = history.steps() else {
        return;
    };
    let step = physics.steps().min(*steps.end());
    let others = subject.nearest_bodies(subject.movable_bodies()).into_iter();
    let others = others.filter(|&id| Some(id) != subject.selected);
    let mut paths = 0;
    for id in subject.selected.into_iter().chain(others) {
        let Some((entity, recorded)) = physics
            .body_entity(id)
            .and_then(|entity| Some((entity, history.recorded_pose(physics, entity, step)?)))
        else {
            continue;
        };
        let body = subject.simulation.state.body(id);
        let recorded = Pose::new(recorded.translation.into(), recorded.rotation.into());
        let ghost = WorldPose::at(subject.origin, recorded) * body.origin.inverse();
        let Pose { position, rotation } = body.frame.to_local(ghost);
        let departure =
            position.length() / body.extent.bounding_radius + 2.0 * rotation.xyz.length();
        if departure > LEAST_DEPARTURE {
            subject.outline_at(id, ghost, palette::GHOST, pen);
        }
        if (departure > LEAST_DEPARTURE || Some(id) == subject.selected) && paths < MOST_PATHS {
            path(subject, history, entity, pen);
            paths += 1;
        }
    }
}
