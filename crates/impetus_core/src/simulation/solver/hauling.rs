//! Lets light links hold a heavy load rigidly.
//!
//! Solved one by one, a joint can only brake the links beside it, so to the load a chain is a spring
//! with next to no damping. What is missing is one impulse through all the links at once, and the
//! joints' present impulses have its shape: they cancel on each link, and add up on the load. Rigid
//! joints do no work, so the island gets as much more of those impulses as makes that true. This
//! keeps momentum, and takes energy only from motion that the joints forbid.

use super::Context;
use super::joints::JointBundle;
use crate::math::lanes::{LANES, Lanes, Wide, in_lanes};

/// Takes all of one island's joints, once they have been relaxed.
pub fn haul<L: Lanes>(joints: &mut [JointBundle<L>], context: &Context) {
    in_lanes!(L, haul_in_lanes(joints, context));
}

#[inline(always)]
fn haul_in_lanes<L: Lanes>(joints: &mut [JointBundle<L>], context: &Context) {
    // The work is linear in the impulses, so one trial tells how many are needed.
    let before = work(joints, context);
    for bundle in &*joints {
        bundle.repeat_hold(1.0, context);
    }
    let growth = work(joints, context) - before;
    let times = -before / growth;
    let is_sound = growth > 0.0 && times.is_finite();
    // A rope cannot push, so no more is taken back than was given.
    let times = if is_sound { times.max(-1.0) } else { 0.0 };
    for bundle in joints {
        bundle.repeat_hold(times - 1.0, context);
        bundle.count_haul(times);
    }
}

#[inline(always)]
fn work<L: Lanes>(joints: &[JointBundle<L>], context: &Context) -> f32 {
    let mut sums = Wide::<L>::zero();
    for bundle in joints {
        sums += bundle.work_of_hold(context);
    }
    (0..LANES).map(|lane| sums.lane(lane)).sum()
}
