//! The large part of a snapshot, whose memory is used again once the snapshot is dropped.
//!
//! Fresh pages from the system would cost more than the copy itself.

use std::mem::take;
use std::sync::{Arc, Mutex, Weak};

use bevy::prelude::*;

use super::moving_bodies::MovingBodies;
use crate::simulation::State;

/// A rollback drops a snapshot for each step that it goes back, and then saves as many.
const MOST_SPARES: usize = 16;

type Shelf = Mutex<Vec<(State, MovingBodies)>>;

#[derive(Resource, Default)]
pub struct Spares(Arc<Shelf>);

pub struct Bulk {
    pub state: State,
    pub motion: MovingBodies,
    home: Weak<Shelf>,
}

impl Bulk {
    pub fn new(state: State, motion: MovingBodies) -> Self {
        let home = Weak::new();
        Self {
            state,
            motion,
            home,
        }
    }

    /// It holds whatever it held before.
    pub fn take(world: &World) -> Self {
        let shelf = &world.resource::<Spares>().0;
        let spare = shelf.lock().ok().and_then(|mut shelf| shelf.pop());
        let (state, motion) = spare.unwrap_or_default();
        let mut bulk = Self::new(state, motion);
        bulk.home = Arc::downgrade(shelf);
        bulk
    }
}

impl Drop for Bulk {
    fn drop(&mut self) {
        if let Some(shelf) = self.home.upgrade()
            && let Ok(mut shelf) = shelf.lock()
            && shelf.len() < MOST_SPARES
        {
            shelf.push((take(&mut self.state), take(&mut self.motion)));
        }
    }
}
