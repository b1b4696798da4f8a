//! A pool for the large buffers of snapshots, which are reused once a snapshot is dropped.
//!
//! Fresh pages from the system would cost more than the copy itself.

use std::mem::take;
use std::sync::{Arc, Mutex, Weak};

use super::moving_bodies::MovingBodies;
use crate::simulation::State;
use crate::world::PhysicsWorld;

/// A rollback drops a snapshot for each step that it goes back, and then saves as many.
const MOST_POOLED: usize = 16;

type Pool = Mutex<Vec<(State, MovingBodies)>>;

/// Each world has its own, which goes with it.
#[derive(Default)]
struct BufferPool(Arc<Pool>);

pub struct Buffers {
    pub state: State,
    pub motion: MovingBodies,
    home: Weak<Pool>,
}

impl Buffers {
    pub fn new(state: State, motion: MovingBodies) -> Self {
        let home = Weak::new();
        Self {
            state,
            motion,
            home,
        }
    }

    /// Takes buffers from the pool. They still hold their old contents.
    pub fn take(physics: &mut PhysicsWorld) -> Self {
        let pool = &physics.extensions.get_or_default::<BufferPool>().0;
        let pooled = pool.lock().ok().and_then(|mut pool| pool.pop());
        let (state, motion) = pooled.unwrap_or_default();
        let mut buffers = Self::new(state, motion);
        buffers.home = Arc::downgrade(pool);
        buffers
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        if let Some(pool) = self.home.upgrade()
            && let Ok(mut pool) = pool.lock()
            && pool.len() < MOST_POOLED
        {
            pool.push((take(&mut self.state), take(&mut self.motion)));
        }
    }
}
