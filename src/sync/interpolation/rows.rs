//! Visits bodies' `Transform`s on several threads, each with the slot that keeps its exact value.

use bevy::prelude::*;

use crate::components::{LastSynced, Movable};
use crate::simulation::{Execution, share_out};
use crate::sync::columns::{Column, ROWS_PER_RUN, Run};
use crate::world::ExactTransform;

pub type Bodies<'w, 's, F = With<Movable>> =
    Query<'w, 's, (Entity, &'static mut Transform, &'static mut LastSynced), F>;
pub type Row<'a> = (Entity, Mut<'a, Transform>, Mut<'a, LastSynced>);

/// What some visits came to.
#[derive(Default)]
pub struct Tally {
    /// How many `Transform`s were written.
    pub written: usize,
    /// Those that the game had written too. Our change tick now hides that from change detection.
    pub moved: Vec<Entity>,
}

struct Job<'a> {
    entities: &'a [Entity],
    columns: (Run<'a, Transform>, Run<'a, LastSynced>),
    slots: &'a mut [ExactTransform],
    tally: Tally,
}

/// Hands the slots to the rows in order, a run at a time. It skips a run if `is_next` refuses its first entity
/// for the next slot. `None` if the tables cannot be read as slices.
#[inline(always)]
pub fn walk(
    bodies: &mut Bodies,
    (mut slots, execution): (&mut [ExactTransform], Execution),
    is_next: impl Fn(&ExactTransform, Entity) -> bool,
    visit: impl Fn(&mut ExactTransform, Row, &mut Tally) + Sync,
) -> Option<Tally> {
    let tables = bodies.contiguous_iter_mut().ok()?;
    let mut tables =
        Vec::from_iter(tables.map(|it| (it.0, Column::from(it.1), Column::from(it.2))));
    let (threads, mut jobs) = (execution.threads_for(slots.len() / 4), Vec::new());
    for (entities, transforms, last_synced) in &mut tables {
        let runs = transforms.runs().zip(last_synced.runs());
        for (entities, columns) in entities.chunks(ROWS_PER_RUN).zip(runs) {
            if slots.first().is_some_and(|it| is_next(it, entities[0])) {
                let count = entities.len().min(slots.len());
                let own;
                (own, slots) = slots.split_at_mut(count);
                jobs.push(Job {
                    entities,
                    columns,
                    slots: own,
                    tally: default(),
                });
            }
        }
    }
    share_out(threads, &mut jobs, |job| {
        let (transforms, last_synced) = &mut job.columns;
        let mut tally = Tally::default();
        for (row, (slot, &entity)) in job.slots.iter_mut().zip(job.entities).enumerate() {
            visit(
                slot,
                (entity, transforms.row(row), last_synced.row(row)),
                &mut tally,
            );
        }
        job.tally = tally;
    });
    Some(Tally {
        written: jobs.iter().map(|job| job.tally.written).sum(),
        moved: jobs.into_iter().flat_map(|job| job.tally.moved).collect(),
    })
}

/// Writes each coordinate, and the rotation, unless the game has written it.
#[inline(always)]
pub fn show(
    (entity, mut transform, mut last_synced): Row,
    translation: Vec3,
    rotation: Quat,
    tally: &mut Tally,
) {
    let (transform, last_synced) = (&mut *transform, &mut *last_synced);
    let is_ours = transform.translation.cmpeq(last_synced.local_translation);
    transform.translation = Vec3::select(is_ours, translation, transform.translation);
    last_synced.local_translation = translation;
    let turn_is_ours = transform.rotation == last_synced.local_rotation;
    if turn_is_ours {
        transform.rotation = rotation;
    }
    last_synced.local_rotation = rotation;
    tally.written += 1;
    if !(is_ours.all() && turn_is_ours && transform.scale == last_synced.local_scale) {
        tally.moved.push(entity);
    }
}
