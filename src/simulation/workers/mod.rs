//! A team of threads from Bevy's compute pool that stays together for a whole step.
//!
//! The solver needs a hundred barriers a step, and a pool scope for each would cost more than the
//! work. So helpers spin on a board on which the caller publishes jobs. The caller works too, and
//! waits only for blocks to be finished: a helper that never arrives is not missed. Helpers borrow
//! nothing but the job that they have claimed, so they can stay on from one stage to the next.

#![allow(unsafe_code)]

mod blocks;

use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::tasks::ComputeTaskPool;

pub use self::blocks::{Blocks, Count, Shared, chunks, even_share, runs};
use super::BLOCK;
use super::storage::Outboxes;

const MAX_THREADS: usize = 32;
/// A helper waits this long for the next stage. Waking it again would take about as long.
const LINGER: Duration = Duration::from_micros(100);

/// What a board's helpers are to do: leave, look for jobs, or wait a little for the next stage.
const DISMISSED: u8 = 0;
const WORKING: u8 = 1;
const RESTING: u8 = 2;

thread_local! {
    /// The board of the teams that this thread leads, between stages.
    static BOARD: Cell<Option<Arc<Board>>> = const { Cell::new(None) };
}

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// The threads that the pool can give, the caller included, up to `limit`.
pub fn available_threads(limit: Option<usize>) -> usize {
    let pool = ComputeTaskPool::try_get().filter(|_| cfg!(not(target_family = "wasm")));
    let threads = 1 + pool.map_or(0, |pool| pool.thread_num());
    threads
        .min(limit.unwrap_or(usize::MAX))
        .clamp(1, MAX_THREADS)
}

/// Shares out jobs. It cannot be sent to the helpers, so no job can start another.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    board: Option<&'a Board>,
    not_send: PhantomData<*const ()>,
}

impl Team<'_> {
    pub const ALONE: Self = Self {
        board: None,
        not_send: PhantomData,
    };

    /// Gathers `threads` threads for as long as `lead` runs.
    pub fn gather(threads: usize, lead: impl FnOnce(Team)) {
        if threads <= 1 {
            return lead(Team::ALONE);
        }
        let shift = Shift(BOARD.take().unwrap_or_default());
        shift.begin(threads);
        lead(Team {
            board: Some(&shift.0),
            not_send: PhantomData,
        });
    }

    /// Gives the helpers back to the pool now: no stage follows.
    pub fn dismiss() {
        if let Some(board) = BOARD.take() {
            board.status.store(DISMISSED, Ordering::Release);
            BOARD.set(Some(board));
        }
    }

    pub fn size(self) -> usize {
        self.board.map_or(1, Board::threads)
    }

    /// How many slots of a table to take at a time. A lone thread takes all, since in a large level
    /// most blocks would hold nothing that is awake.
    pub fn stride(self) -> usize {
        if self.size() == 1 { 1 << 30 } else { BLOCK }
    }

    /// Calls `work` once on each block with its index, and returns when all are done.
    pub fn for_each<B: Blocks>(self, blocks: B, work: impl Fn(usize, B::Block) + Sync) {
        // SAFETY: both branches below give out each index under the count exactly once.
        let job = |index| work(index, unsafe { blocks.take(index) });
        match self.board {
            Some(board) if blocks.count() > 1 => board.publish(blocks.count(), &job),
            _ => (0..blocks.count()).for_each(job),
        }
    }

    /// The same, with an empty list for each block's results.
    pub fn collect<B: Blocks, T: Copy + Send>(
        self,
        outboxes: &mut Outboxes<T>,
        blocks: B,
        work: impl Fn(usize, B::Block, &mut Vec<T>) + Sync,
    ) {
        self.collect_with(outboxes, blocks, |index, block, results, ()| {
            work(index, block, results)
        });
    }

    /// The same, with the block's working memory too.
    pub fn collect_with<B: Blocks, T: Copy + Send, S: Default + Send>(
        self,
        outboxes: &mut Outboxes<T, S>,
        blocks: B,
        work: impl Fn(usize, B::Block, &mut Vec<T>, &mut S) + Sync,
    ) {
        let outboxes = chunks(outboxes.open(blocks.count()), 1);
        self.for_each((blocks, outboxes), |index, (block, outbox)| {
            let outbox = &mut outbox[0];
            outbox.items.clear();
            work(index, block, &mut outbox.items, &mut outbox.scratch);
        });
    }
}

/// A cache line of its own, so that threads do not slow each other down.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Default)]
struct Board {
    threads: AtomicUsize,
    job: AtomicPtr<()>,
    jobs_published: AtomicUsize,
    status: AtomicU8,
    /// For each helper, whether it is here or on its way.
    is_called: [AtomicBool; MAX_THREADS],
    /// Each thread's share of the blocks: the end in the high half, the next in the low. A thread
    /// that starts on the same share in every job finds its data in its own cache.
    shares: [Padded<AtomicU64>; MAX_THREADS],
    unfinished: Padded<AtomicUsize>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// A stage's use of a board. It ends when this is dropped, by a panic too.
struct Shift(Arc<Board>);

impl Shift {
    fn begin(&self, threads: usize) {
        self.0.threads.store(threads, Ordering::Relaxed);
        self.0.status.store(WORKING, Ordering::Release);
        for helper in 1..threads {
            if !self.0.is_called[helper].swap(true, Ordering::AcqRel) {
                let board = self.0.clone();
                ComputeTaskPool::get()
                    .spawn(async move { board.help(helper) })
                    .detach();
            }
        }
    }
}

impl Drop for Shift {
    fn drop(&mut self) {
        self.0.status.store(RESTING, Ordering::Release);
        BOARD.set(Some(self.0.clone()));
    }
}

impl Board {
    fn threads(&self) -> usize {
        self.threads.load(Ordering::Relaxed)
    }

    fn publish(&self, count: usize, job: Job) {
        self.job
            .store((&raw const job).cast_mut().cast(), Ordering::Relaxed);
        self.unfinished.0.store(count, Ordering::Relaxed);
        let threads = self.threads();
        for (thread, share) in self.shares[..threads].iter().enumerate() {
            let Range { start, end } = even_share(count, threads, thread);
            share
                .0
                .store((end as u64) << 32 | start as u64, Ordering::Release);
        }
        self.jobs_published.fetch_add(1, Ordering::Release);
        self.work(0);
        wait_until(|| self.unfinished.0.load(Ordering::Acquire) == 0);
        if let Some(panic) = self
            .panic
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
        {
            resume_unwind(panic);
        }
    }

    fn help(&self, thread: usize) {
        let mut idle_since = None;
        let mut may_leave = || match self.status.load(Ordering::Acquire) {
            WORKING => {
                idle_since = None;
                thread >= self.threads()
            }
            RESTING => idle_since.get_or_insert_with(Instant::now).elapsed() > LINGER,
            _ => true,
        };
        while !may_leave() {
            let seen = self.jobs_published.load(Ordering::Acquire);
            self.work(thread);
            wait_until(|| may_leave() || self.jobs_published.load(Ordering::Acquire) != seen);
        }
        self.is_called[thread].store(false, Ordering::Release);
    }

    /// Does this thread's share, then what is left of the others'.
    fn work(&self, thread: usize) {
        let mut finished = 0;
        for owner in (thread..self.threads()).chain(0..thread) {
            while let Some(block) = self.claim(owner) {
                // SAFETY: `publish` does not return, so its job stays alive and in place, until the
                // block just claimed has been counted as finished.
                let job = unsafe { *self.job.load(Ordering::Relaxed).cast::<Job>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(block))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                }
                finished += 1;
            }
        }
        if finished > 0 {
            self.unfinished.0.fetch_sub(finished, Ordering::Release);
        }
    }

    fn claim(&self, owner: usize) -> Option<usize> {
        let advance = |share: u64| ((share as u32) < (share >> 32) as u32).then_some(share + 1);
        let share =
            self.shares[owner]
                .0
                .fetch_update(Ordering::Acquire, Ordering::Relaxed, advance);
        share.ok().map(|share| share as u32 as usize)
    }
}

fn wait_until(mut done: impl FnMut() -> bool) {
    let mut spins = 0;
    while !done() {
        // The awaited thread may have no core until this one gives way.
        if spins < 256 {
            spins += 1;
            std::hint::spin_loop();
        } else {
            std::thread::yield_now();
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::tasks::TaskPoolBuilder;

    use super::*;

    fn threads() -> usize {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(7).build());
        available_threads(Some(4))
    }

    #[test]
    fn each_job_sees_every_block_of_the_last_one_done_once() {
        let mut counts = vec![0; 1001];
        Team::gather(threads(), |team| {
            for round in 0..200 {
                team.for_each(chunks(&mut counts, 1 + round % 50), |_, block| {
                    assert!(block.iter().all(|&count| count == round));
                    block.iter_mut().for_each(|count| *count += 1);
                });
            }
        });
        assert_eq!(counts, [200; 1001]);
    }

    #[test]
    fn a_panic_in_a_block_reaches_the_caller_and_releases_the_helpers() {
        let outcome = catch_unwind(|| {
            Team::gather(threads(), |team| {
                team.for_each(chunks(&mut [0; 64], 1), |index, _| assert_ne!(index, 40));
            });
        });
        assert!(outcome.is_err());
    }
}
