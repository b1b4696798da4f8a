//! The last cast of each ray caster and shape caster, and its hits.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::palette;
use super::pen::Pen;
use super::subject::Subject;
use crate::WorldFinder;
use crate::casters::{Caster, RayCaster, RayHits, ShapeCaster, ShapeHits};
use crate::math::{Pose, Rot};

/// How much of an endless cast is drawn, in metres: as far as Bevy's default camera sees.
const LONGEST_PATH: f32 = 1000.0;
const NORMAL_PIXELS: f32 = 40.0;

#[derive(SystemParam)]
pub struct Casters<'w, 's> {
    rays: Query<'w, 's, (Entity, &'static RayCaster, &'static RayHits)>,
    shapes: Query<'w, 's, (Entity, &'static ShapeCaster, &'static ShapeHits)>,
    worlds: WorldFinder<'w, 's>,
}

pub fn draw(subject: &Subject, casters: &Casters, pen: &mut Pen) {
    for (caster, hits) in nearest(subject, &casters.worlds, casters.rays.iter()) {
        path(caster, hits.iter().map(|hit| hit.distance), pen);
        for hit in hits {
            normal(subject, hit.point, hit.normal, pen);
        }
    }
    for (caster, hits) in nearest(subject, &casters.worlds, casters.shapes.iter()) {
        path(caster, hits.iter().map(|hit| hit.distance), pen);
        outline(subject, caster, 0.0, pen);
        for hit in hits {
            outline(subject, caster, hit.distance, pen.color(palette::CAST_HIT));
            normal(subject, hit.point1, hit.normal1, pen);
        }
    }
}

/// Leaves out the casters that do not cast, and those of other worlds.
fn nearest<'a, C: Caster>(
    subject: &Subject,
    worlds: &WorldFinder,
    casters: impl Iterator<Item = (Entity, &'a C, &'a C::Hits)>,
) -> Vec<(&'a C, &'a C::Hits)> {
    let active = casters
        .filter(|&(entity, ..)| worlds.is_here(entity))
        .map(|(_, caster, hits)| (caster, hits))
        .filter(|(caster, _)| caster.settings().enabled && caster.aim_from(Rot::IDENTITY).is_ok());
    subject.nearest(active, |(caster, _)| (caster.aim().origin, 0.0))
}

/// The line ends at the last hit if the caster may have no more.
fn path(caster: &impl Caster, distances: impl Iterator<Item = f32>, pen: &mut Pen) {
    let (settings, aim) = (caster.settings(), caster.aim());
    let (count, farthest) = distances.fold((0, 0.0), |(count, most), it| (count + 1, it.max(most)));
    let length = if count < settings.max_hits {
        settings.max_distance.min(LONGEST_PATH).max(farthest)
    } else {
        farthest
    };
    pen.color(palette::CAST)
        .line(aim.origin, aim.origin + aim.direction * length);
}

fn normal(subject: &Subject, point: Vec3, normal: Vec3, pen: &mut Pen) {
    pen.color(palette::CAST_HIT)
        .arrow(point, normal * subject.pixels(NORMAL_PIXELS, point));
}

/// The shape at a distance along its path. A mesh is drawn as the box around it.
fn outline(subject: &Subject, caster: &ShapeCaster, distance: f32, pen: &mut Pen) {
    let aim = caster.aim();
    let pose = Pose::new(aim.origin + aim.direction * distance, aim.rotation.into());
    let pieces = caster.shape.solid().into_iter().flat_map(|it| &it.parts);
    for piece in pieces.take(subject.settings.limit) {
        pen.shape(&piece.shape, pose * piece.pose);
    }
}
