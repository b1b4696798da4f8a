//! The job queue, with work stealing: the leader publishes one job at a time, and all threads claim its blocks.
//!
//! Each thread starts on a share of its own, and then takes what is left of the others'. A job may last only
//! microseconds, and passing a cache line between cores is slow. So in a job that goes evenly, no line is
//! written by two threads.

#![allow(unsafe_code)]

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_platform::time::Instant;
use bevy_tasks::ComputeTaskPool;

use super::even_share;

pub const MAX_THREADS: usize = 32;
/// A helper waits this long for the next stage. Waking it again would take about as long.
const LINGER: Duration = Duration::from_micros(100);

/// What the helpers are to do: leave, look for jobs, or wait a little for the next stage.
const DISMISSED: u8 = 0;
const WORKING: u8 = 1;
const RESTING: u8 = 2;

/// The state of a helper's task.
const NO_TASK: u8 = 0;
const REQUESTED: u8 = 1;
const RUNNING: u8 = 2;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// A cache line of its own, so that threads do not slow each other down.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Default)]
pub struct JobQueue {
    current: Padded<CurrentJob>,
    slots: [WorkerSlot; MAX_THREADS],
    task: AtomicPtr<()>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// The current job. Only the leader writes here. Blocks are numbered on from job to job, so nothing is ever
/// reset.
#[derive(Default)]
struct CurrentJob {
    status: AtomicU8,
    threads: AtomicUsize,
    job: AtomicPtr<()>,
    /// The numbers of the job's blocks.
    start: AtomicU64,
    end: AtomicU64,
}

/// What belongs to one thread.
#[derive(Default)]
struct WorkerSlot {
    /// Whether its helper is here or on its way.
    is_called: Padded<AtomicBool>,
    task: Padded<AtomicU8>,
    /// No block of this thread's shares is left below this number.
    claimed: Padded<AtomicU64>,
    /// How many blocks this thread has done, of any share.
    finished: Padded<AtomicU64>,
}

/// A job as one thread read it. It may be over by now.
#[derive(Clone, Copy)]
struct JobView {
    start: u64,
    end: u64,
    threads: usize,
}

impl JobView {
    /// How many threads have a share.
    fn owners(self) -> usize {
        self.threads.min(self.count())
    }

    fn count(self) -> usize {
        self.end.saturating_sub(self.start) as usize
    }

    /// A thread that starts on the same share in every job finds its data in its own cache.
    fn share(self, owner: usize) -> Range<u64> {
        let share = even_share(self.count(), self.owners(), owner);
        self.start + share.start as u64..self.start + share.end as u64
    }
}

impl JobQueue {
    pub fn threads(&self) -> usize {
        self.current.0.threads.load(Relaxed)
    }

    /// Calls helpers, so that there are `threads` threads with the leader.
    pub fn call(self: &Arc<Self>, threads: usize) {
        let current = &self.current.0;
        // The last job must not be read with another number of threads, which would cut other shares.
        current.start.store(current.end.load(Relaxed), Release);
        current.threads.store(threads, Release);
        current.status.store(WORKING, Release);
        for helper in 1..threads {
            if !self.slots[helper].is_called.0.swap(true, AcqRel) {
                let queue = self.clone();
                let help = async move { queue.help(helper) };
                ComputeTaskPool::get().spawn(help).detach();
            }
        }
    }

    pub fn rest(&self) {
        self.current.0.status.store(RESTING, Release);
    }

    pub fn dismiss(&self) {
        self.current.0.status.store(DISMISSED, Release);
    }

    /// Has `job` called once with each index under `count`, and returns when all are done.
    pub fn publish(&self, count: usize, job: Job) {
        let (current, slots) = (&self.current.0, &self.slots[..self.threads()]);
        let finished = || -> u64 { slots.iter().map(|it| it.finished.0.load(Acquire)).sum() };
        let (goal, start) = (finished() + count as u64, current.end.load(Relaxed));
        current.start.store(start, Release);
        let job = (&raw const job).cast_mut().cast();
        current.job.store(job, Relaxed);
        current.end.store(start + count as u64, Release);
        self.work(0, self.view(), || finished() == goal);
        self.resume_panic();
    }

    /// Has each helper that comes before `lead` ends call `task` once, with its own number.
    pub fn send_helpers(&self, task: Job, lead: impl FnOnce()) {
        let states = self.slots[1..self.threads()].iter().map(|it| &it.task.0);
        let task = (&raw const task).cast_mut().cast();
        self.task.store(task, Relaxed);
        states
            .clone()
            .for_each(|state| state.store(REQUESTED, Release));
        self.catch_panic(lead);
        for state in states {
            _ = state.compare_exchange(REQUESTED, NO_TASK, Relaxed, Relaxed);
            wait_until(|| state.load(Acquire) == NO_TASK);
        }
        self.resume_panic();
    }

    fn run_task(&self, thread: usize) {
        let state = &self.slots[thread].task.0;
        if state
            .compare_exchange(REQUESTED, RUNNING, Acquire, Relaxed)
            .is_ok()
        {
            // SAFETY: `send_helpers` keeps the task alive and in place while a helper is away.
            let task = unsafe { *self.task.load(Relaxed).cast::<Job>() };
            self.catch_panic(|| task(thread));
            state.store(NO_TASK, Release);
        }
    }

    /// The leader must not unwind while a helper still works on what it has lent.
    fn catch_panic(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            *self.panic() = Some(panic);
        }
    }

    fn resume_panic(&self) {
        let panic = self.panic().take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    fn panic(&self) -> MutexGuard<'_, Option<Box<dyn Any + Send>>> {
        self.panic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the current job. If the leader writes meanwhile, the fields may be of two jobs, but then the
    /// range of blocks is empty.
    fn view(&self) -> JobView {
        let current = &self.current.0;
        JobView {
            end: current.end.load(Acquire),
            threads: current.threads.load(Acquire),
            start: current.start.load(Acquire),
        }
    }

    fn help(&self, thread: usize) {
        let (current, mut idle_since) = (&self.current.0, None);
        let mut may_leave = || match current.status.load(Acquire) {
            WORKING => {
                idle_since = None;
                thread >= self.threads()
            }
            RESTING => idle_since.get_or_insert_with(Instant::now).elapsed() > LINGER,
            _ => true,
        };
        let has_task = || self.slots[thread].task.0.load(Relaxed) == REQUESTED;
        loop {
            if has_task() {
                self.run_task(thread);
            }
            let view = self.view();
            if may_leave() || thread >= view.threads {
                break;
            }
            self.work(thread, view, || {
                current.end.load(Acquire) != view.end || has_task() || may_leave()
            });
        }
        self.slots[thread].is_called.0.store(false, Release);
    }

    /// Does this thread's share, and then what is left of the others', until the job `is_over`.
    fn work(&self, thread: usize, view: JobView, is_over: impl FnMut() -> bool) {
        let owners = view.owners();
        if thread < owners {
            for owner in (thread..owners).chain(0..thread) {
                self.finish_share(thread, owner, view);
            }
        }
        wait_until(is_over);
    }

    fn finish_share(&self, thread: usize, owner: usize, view: JobView) {
        let (share, claimed) = (view.share(owner), &self.slots[owner].claimed.0);
        let next = |claimed: u64| Some(claimed.max(share.start)).filter(|&it| it < share.end);
        let mut finished = 0;
        while let Ok(old) = claimed.fetch_update(Relaxed, Relaxed, |it| Some(next(it)? + 1)) {
            let block = (old.max(share.start) - view.start) as usize;
            // SAFETY: a job that is over has no block to claim. So this one is not, and `publish`
            // keeps it alive and in place until the block has been counted as finished.
            let job = unsafe { *self.current.0.job.load(Relaxed).cast::<Job>() };
            self.catch_panic(|| job(block));
            finished += 1;
        }
        if finished > 0 {
            self.slots[thread].finished.0.fetch_add(finished, Release);
        }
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
