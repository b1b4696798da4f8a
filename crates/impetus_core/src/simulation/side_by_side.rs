//! Takes several simulations through a stage at once.
//!
//! A whole simulation is the best job that a thread can have, since it needs no barriers. So each small one gets one
//! thread, the largest first. One that would keep the other threads waiting is shared by all of them instead.

use std::cmp::Reverse;

use super::workers::share_out;
use super::{Execution, Simulation};

/// Calls `work` on each item, on up to `threads` threads. No result depends on which thread that is. The threads wait for
/// the next stage.
pub fn side_by_side<T: Send>(
    items: &mut [&mut T],
    threads: Option<usize>,
    simulation: fn(&mut T) -> &mut Simulation,
    work: impl Fn(&mut T) + Sync,
) {
    if let [only] = items {
        return work(only);
    }
    let mut sized = Vec::from_iter(items.iter_mut().map(|it| {
        let state = &simulation(it).state;
        (state.awake_parts.len() + state.awake_pairs.len(), &mut **it)
    }));
    sized.sort_unstable_by_key(|&(size, _)| Reverse(size));
    let execution = Execution {
        threads,
        ..Execution::default()
    };
    let (mut shared, mut left) = (0, sized.iter().map(|it| it.0).sum());
    for (size, item) in &mut sized {
        if *size * execution.threads_for(left) <= left && *size < left {
            break;
        }
        work(item);
        (shared, left) = (shared + 1, left - *size);
    }
    let rest = &mut sized[shared..];
    let alone = |item: &mut T| {
        let own = simulation(item).execution.threads.replace(1);
        work(item);
        simulation(item).execution.threads = own;
    };
    share_out(execution.threads_for(left), rest, |it| alone(it.1));
}
