//! Where a leader posts jobs, and its helpers claim their blocks.
//!
//! A job may last only microseconds, and cache lines are slow to pass between cores. So in a job
//! that goes evenly, no line is written by two threads.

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

/// How a helper's errand stands.
const NO_ERRAND: u8 = 0;
const ASKED: u8 = 1;
const AWAY: u8 = 2;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// A cache line of its own, so that threads do not slow each other down.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Default)]
pub struct Board {
    notice: Padded<Notice>,
    desks: [Desk; MAX_THREADS],
    errand: AtomicPtr<()>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// Only the leader writes here. Blocks are numbered on from job to job, so nothing is ever reset.
#[derive(Default)]
struct Notice {
    status: AtomicU8,
    threads: AtomicUsize,
    job: AtomicPtr<()>,
    /// The numbers of the job's blocks.
    start: AtomicU64,
    end: AtomicU64,
}

#[derive(Default)]
struct Desk {
    /// Whether its helper is here or on its way.
    is_called: Padded<AtomicBool>,
    errand: Padded<AtomicU8>,
    /// No block of this thread's shares is left below this number.
    claimed: Padded<AtomicU64>,
    /// How many blocks this thread has done, of any share.
    finished: Padded<AtomicU64>,
}

/// A job as one thread read it from the notice. It may be over by now.
#[derive(Clone, Copy)]
struct Posting {
    start: u64,
    end: u64,
    threads: usize,
}

impl Posting {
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

impl Board {
    pub fn threads(&self) -> usize {
        self.notice.0.threads.load(Relaxed)
    }

    /// Makes a team of so many threads, the leader included.
    pub fn call(self: &Arc<Self>, threads: usize) {
        let notice = &self.notice.0;
        // The last job must not be read with another number of threads, which would cut other shares.
        notice.start.store(notice.end.load(Relaxed), Release);
        notice.threads.store(threads, Release);
        notice.status.store(WORKING, Release);
        for helper in 1..threads {
            if !self.desks[helper].is_called.0.swap(true, AcqRel) {
                let board = self.clone();
                let help = async move { board.help(helper) };
                ComputeTaskPool::get().spawn(help).detach();
            }
        }
    }

    pub fn rest(&self) {
        self.notice.0.status.store(RESTING, Release);
    }

    pub fn dismiss(&self) {
        self.notice.0.status.store(DISMISSED, Release);
    }

    /// Has `job` called once with each index under `count`, and returns when all are done.
    pub fn publish(&self, count: usize, job: Job) {
        let (notice, desks) = (&self.notice.0, &self.desks[..self.threads()]);
        let finished = || -> u64 { desks.iter().map(|it| it.finished.0.load(Acquire)).sum() };
        let (goal, start) = (finished() + count as u64, notice.end.load(Relaxed));
        notice.start.store(start, Release);
        let job = (&raw const job).cast_mut().cast();
        notice.job.store(job, Relaxed);
        notice.end.store(start + count as u64, Release);
        self.work(0, self.posting(), || finished() == goal);
        self.resume_panic();
    }

    /// Has each helper that comes before `lead` ends call `errand` with its own number, once.
    pub fn send_helpers(&self, errand: Job, lead: impl FnOnce()) {
        let states = self.desks[1..self.threads()].iter().map(|it| &it.errand.0);
        let errand = (&raw const errand).cast_mut().cast();
        self.errand.store(errand, Relaxed);
        states.clone().for_each(|state| state.store(ASKED, Release));
        self.catch_panic(lead);
        for state in states {
            _ = state.compare_exchange(ASKED, NO_ERRAND, Relaxed, Relaxed);
            wait_until(|| state.load(Acquire) == NO_ERRAND);
        }
        self.resume_panic();
    }

    fn run_errand(&self, thread: usize) {
        let state = &self.desks[thread].errand.0;
        if state
            .compare_exchange(ASKED, AWAY, Acquire, Relaxed)
            .is_ok()
        {
            // SAFETY: `send_helpers` keeps the errand alive and in place while a helper is away.
            let errand = unsafe { *self.errand.load(Relaxed).cast::<Job>() };
            self.catch_panic(|| errand(thread));
            state.store(NO_ERRAND, Release);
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

    /// If the leader writes meanwhile, the parts may be of two jobs; but then no block lies between.
    fn posting(&self) -> Posting {
        let notice = &self.notice.0;
        Posting {
            end: notice.end.load(Acquire),
            threads: notice.threads.load(Acquire),
            start: notice.start.load(Acquire),
        }
    }

    fn help(&self, thread: usize) {
        let (notice, mut idle_since) = (&self.notice.0, None);
        let mut may_leave = || match notice.status.load(Acquire) {
            WORKING => {
                idle_since = None;
                thread >= self.threads()
            }
            RESTING => idle_since.get_or_insert_with(Instant::now).elapsed() > LINGER,
            _ => true,
        };
        let is_asked = || self.desks[thread].errand.0.load(Relaxed) == ASKED;
        loop {
            if is_asked() {
                self.run_errand(thread);
            }
            let posting = self.posting();
            if may_leave() || thread >= posting.threads {
                break;
            }
            self.work(thread, posting, || {
                notice.end.load(Acquire) != posting.end || is_asked() || may_leave()
            });
        }
        self.desks[thread].is_called.0.store(false, Release);
    }

    /// Does this thread's share, and then what is left of the others', until the job `is_over`.
    fn work(&self, thread: usize, posting: Posting, is_over: impl FnMut() -> bool) {
        let owners = posting.owners();
        if thread < owners {
            for owner in (thread..owners).chain(0..thread) {
                self.finish_share(thread, owner, posting);
            }
        }
        wait_until(is_over);
    }

    fn finish_share(&self, thread: usize, owner: usize, posting: Posting) {
        let (share, claimed) = (posting.share(owner), &self.desks[owner].claimed.0);
        let next = |claimed: u64| Some(claimed.max(share.start)).filter(|&it| it < share.end);
        let mut finished = 0;
        while let Ok(old) = claimed.fetch_update(Relaxed, Relaxed, |it| Some(next(it)? + 1)) {
            let block = (old.max(share.start) - posting.start) as usize;
            // SAFETY: a job that is over has no block to claim. So this one is not, and `publish`
            // keeps it alive and in place until the block has been counted as finished.
            let job = unsafe { *self.notice.0.job.load(Relaxed).cast::<Job>() };
            self.catch_panic(|| job(block));
            finished += 1;
        }
        if finished > 0 {
            self.desks[thread].finished.0.fetch_add(finished, Release);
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
