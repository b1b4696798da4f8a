//! Machines, and light things that bear heavy ones.

mod machines;
mod piles;
mod spans;

use bevy::math::vec3;

use self::{machines::*, piles::*, spans::*};
use super::{
    case::{Case, cases},
    trial::{Measured, Trial, expect},
};
use crate::{
    draft::{Draft, G, sphere},
    outcome::Outcome,
};

pub const CASES: &[Case] = cases! {
    long_loaded_chain 0.5 "% stretch";
    crane_hook 0.5 "% stretch";
    empty_bridge 1.0 "m/s at the fastest";
    load_on_a_bridge 0.5 "% stretch";
    crate_on_a_bridge 0.5 "% stretch";
    scissor_lift 1.0 "cm the deck sank";
    crank_and_piston 2.0 "mm off the slider's exact place";
    robot_arm 1.0 "cm the hand sank";
    long_welded_beam 5.0 "cm the tip sagged";
    gyroscope 2.0 "% off the precession m g r / (I w)";
    double_pendulum 3.0 "% of m g L gained or lost in 20 s";
    cart_at_speed 1.0 "% off the speed of rolling";
    ragdoll_heap 1.0 "cm the worst joint opened";
    tank_on_crates 2.0 "cm the load sank";
    tower_on_crates 10.0 "cm the top moved";
    stack_among_bystanders 2.0 "cm the top sank into the deck";
    rope_over_a_post 2.0 "% off the acceleration of Atwood's machine";
    linked_rings 5.0 "cm off where the last ring hangs";
};

/// Runs a scene that should hardly move, with a ball beside it to show that gravity acts.
fn run_still(trial: &Trial, draft: &mut Draft, seconds: u32, every: u32) -> Measured<Outcome> {
    let ball = draft.body(&sphere(0.1), vec3(-5.0, 0.0, 9.0), "");
    let run = trial.run(draft, seconds, every)?;
    let free_fall = 0.5 * G * (seconds * seconds) as f32;
    expect(
        run.last()[ball].position.y < -0.9 * free_fall,
        "gravity to act",
    )?;
    Ok(run)
}
