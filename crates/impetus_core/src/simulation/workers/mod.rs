//! Worker threads: a fork-join pool with spinning barriers, made of Bevy's compute threads.
//!
//! The solver needs a hundred barriers a step, and a task scope for each would cost more than the work. So
//! helper threads spin on a [job queue](job_queue), where the calling thread, the *leader*, publishes jobs. A
//! job is cut into [blocks]. The leader works too, and waits only for blocks to be finished, so a helper that
//! never arrives is not missed. Helpers borrow nothing but the job that they have claimed, so they can stay
//! from one stage to the next.

#![allow(unsafe_code)]

mod blocks;
mod job_queue;

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use bevy_platform::time::Instant;
use bevy_tasks::ComputeTaskPool;

pub use self::blocks::{Blocks, Count, Shared, chunks, even_share, runs};
use self::job_queue::JobQueue;
pub use self::job_queue::MAX_THREADS;
use super::storage::{BLOCK, Outboxes};

thread_local! {
    /// The queue of the workers that this thread leads, kept between stages.
    static QUEUE: Cell<Option<Arc<JobQueue>>> = const { Cell::new(None) };
    static SHARED_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long this thread has ever led jobs that helpers could join. The rest of its time was serial.
pub fn shared_time() -> Duration {
    SHARED_TIME.get()
}

fn count_as_shared(since: Instant) {
    SHARED_TIME.set(SHARED_TIME.get() + since.elapsed());
}

/// The threads that the pool can give, the caller included, up to `limit`.
pub fn available_threads(limit: Option<usize>) -> usize {
    let pool = ComputeTaskPool::try_get().filter(|_| cfg!(not(target_family = "wasm")));
    let threads = 1 + pool.map_or(0, |pool| pool.thread_num());
    threads
        .min(limit.unwrap_or(usize::MAX))
        .clamp(1, MAX_THREADS)
}

/// Calls `work` on each item, on so many threads.
pub fn share_out<T: Send>(threads: usize, items: &mut [T], work: impl Fn(&mut T) + Sync) {
    Workers::gather(threads.min(items.len()), |workers| {
        workers.for_each(chunks(items, 1), |_, item| work(&mut item[0]));
    });
}

/// Gives the helpers back to the pool now: no stage follows.
pub fn dismiss_workers() {
    if let Some(queue) = QUEUE.take() {
        queue.dismiss();
        QUEUE.set(Some(queue));
    }
}

/// Runs jobs in parallel. It is not `Send`, so no job or task can start another.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    queue: Option<&'a JobQueue>,
    not_send: PhantomData<*const ()>,
}

impl Workers<'_> {
    pub const ALONE: Self = Self {
        queue: None,
        not_send: PhantomData,
    };

    /// Gathers `threads` threads, the caller included, for as long as `lead` runs.
    pub fn gather(threads: usize, lead: impl FnOnce(Workers)) {
        if threads <= 1 {
            return lead(Workers::ALONE);
        }
        let lease = Lease(QUEUE.take().unwrap_or_default());
        lease.0.call(threads);
        lead(Workers {
            queue: Some(&lease.0),
            not_send: PhantomData,
        });
    }

    pub fn size(self) -> usize {
        self.queue.map_or(1, JobQueue::threads)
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
        match self.queue {
            Some(queue) if blocks.count() > 1 => {
                let start = Instant::now();
                queue.publish(blocks.count(), &job);
                count_as_shared(start);
            }
            _ => (0..blocks.count()).for_each(job),
        }
    }

    /// Makes something of each item. The threads that write the new memory also take its page faults.
    pub fn map<T: Sync, U: Send>(self, items: &[T], make: impl Fn(&T) -> U + Sync) -> Vec<U> {
        let mut made = Vec::with_capacity(items.len());
        let room = chunks(&mut made.spare_capacity_mut()[..items.len()], BLOCK);
        self.for_each((runs(items, BLOCK), room), |_, (items, room)| {
            for (item, place) in items.iter().zip(room) {
                place.write(make(item));
            }
        });
        // SAFETY: each of those places has been written.
        unsafe { made.set_len(items.len()) };
        made
    }

    /// Like [`Self::for_each`], with a list for each block's results. Reading the lists in order gives the
    /// same result on any number of threads.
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

    /// Runs `task` once on each helper that comes. The caller runs `lead`, and then `task` too. A helper joins
    /// the jobs of `lead` when its task is done. Each thread has one of `tools` to itself.
    pub fn alongside<T: Send>(
        self,
        tools: &mut [T],
        task: impl Fn(&mut T) + Sync,
        lead: impl FnOnce(&mut T),
    ) {
        let tools = chunks(&mut tools[..self.size()], 1);
        // SAFETY: there is a block for each thread, which takes it at most once.
        let tool = |thread| unsafe { &mut tools.take(thread)[0] };
        let Some(queue) = self.queue else {
            lead(tool(0));
            return task(tool(0));
        };
        let mut start = None;
        queue.send_helpers(&|thread| task(tool(thread)), || {
            lead(tool(0));
            start = Some(Instant::now());
            task(tool(0));
        });
        start.into_iter().for_each(count_as_shared);
    }
}

/// A stage's use of a queue. It ends when this is dropped, also by a panic.
struct Lease(Arc<JobQueue>);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.rest();
        QUEUE.set(Some(self.0.clone()));
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use bevy_tasks::TaskPoolBuilder;

    use super::*;

    fn threads() -> usize {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(7).build());
        available_threads(Some(4))
    }

    #[test]
    fn each_job_sees_every_block_of_the_last_one_done_once() {
        let mut counts = vec![0; 1001];
        Workers::gather(threads(), |workers| {
            for round in 0..200 {
                workers.for_each(chunks(&mut counts, 1 + round % 50), |_, block| {
                    assert!(block.iter().all(|&count| count == round));
                    block.iter_mut().for_each(|count| *count += 1);
                });
            }
        });
        assert_eq!(counts, [200; 1001]);
    }

    #[test]
    fn a_map_keeps_the_order_of_any_number_of_items() {
        for count in [0, 1, BLOCK, 5 * BLOCK + 3] {
            let items = Vec::from_iter(0..count);
            Workers::gather(threads(), |workers| {
                let names = workers.map(&items, usize::to_string);
                assert_eq!(names, Vec::from_iter(items.iter().map(usize::to_string)));
            });
        }
    }

    #[test]
    fn no_block_is_lost_or_repeated_when_workers_come_and_go() {
        let (most, mut counts) = (threads(), [0; 40]);
        let lengths = (0..3000).map(|round| 2 + round * 7 % 39);
        for (round, length) in lengths.clone().enumerate() {
            Workers::gather(2 + round % most, |workers| {
                workers.for_each(chunks(&mut counts[..length], 1), |_, count| count[0] += 1);
            });
        }
        let expected = |index| lengths.clone().filter(|&length| index < length).count();
        assert_eq!(counts, std::array::from_fn(expected));
    }

    #[test]
    fn tasks_and_the_leaders_jobs_are_all_done_when_it_returns() {
        let (mut counts, mut tallies) = ([0; 100], [0; 4]);
        for round in 1..=500 {
            let left = AtomicU32::new(20);
            let take = || left.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1));
            let drain = |tally: &mut u32| {
                while take().is_ok() {
                    std::thread::yield_now();
                    *tally += 1;
                }
            };
            Workers::gather(threads(), |workers| {
                workers.alongside(&mut tallies, drain, |_| {
                    workers.for_each(chunks(&mut counts, 1), |_, count| count[0] += 1);
                });
            });
            assert_eq!((counts, tallies.iter().sum()), ([round; 100], 20 * round));
        }
    }

    #[test]
    fn only_a_job_that_helpers_can_join_counts_as_shared_time() {
        const PAUSE: Duration = Duration::from_millis(2);
        let counted = |threads, blocks| {
            let before = shared_time();
            Workers::gather(threads, |workers| {
                workers.for_each(Count(blocks), |_, ()| std::thread::sleep(PAUSE));
            });
            shared_time() - before
        };
        assert_eq!([counted(1, 2), counted(threads(), 1)], [Duration::ZERO; 2]);
        assert!(counted(threads(), 2) >= PAUSE);
    }

    #[test]
    fn a_panic_in_a_block_reaches_the_caller_and_releases_the_helpers() {
        let outcome = catch_unwind(|| {
            Workers::gather(threads(), |workers| {
                workers.for_each(chunks(&mut [0; 64], 1), |index, _| assert_ne!(index, 40));
            });
        });
        assert!(outcome.is_err());
    }
}
