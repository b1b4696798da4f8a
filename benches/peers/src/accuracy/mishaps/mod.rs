//! Ordinary scenes that are easy to get wrong: thin, small, fast or far things, and joints at their limits.

mod jointed;
mod loose;

use self::{jointed::*, loose::*};
use super::case::{Case, cases};

pub const CASES: &[Case] = cases! {
    ragdoll_lands_on_its_feet 1.0 "cm above where its pelvis began";
    dropped_stick 1.0 "cm above where it began";
    thrown_rods 0.0 "of 160 faster than their energy allows";
    hinged_rods 10.0 "m/s at the fastest";
    slack_rope_starts_in_the_floor 30.0 "m/s at the fastest";
    cord_falls_on_the_floor 30.0 "m/s at the fastest";
    thin_things_land_200_m_out 0.0 "of 120 not at rest after 4 s";
    coins_and_cards_on_a_mesh 0.0 "of 200 under the floor";
    motor_against_its_limit 1.0 "degrees past the limit";
    slider_against_its_limit 1.0 "cm past the limit";
    stack_of_chips 1.0 "mm the worst one moved";
    shard_comes_to_rest 2.0 "mm in the floor";
    awake_stack_stays_put 2.0 "mm crept in a minute";
    wheel_on_a_flat_mesh 1.0 "cm it hopped or veered";
    spinning_drum 0.0 "of 9 outside a closed drum";
    cart_lands_dead 5.0 "cm it bounced";
    stack_lands_dead 5.0 "cm the top one bounced";
    gears 5.0 "% off the motor's speed";
    hanging_net 2.0 "cm the worst joint opened";
    slow_billiards 2.0 "% of the speed not handed on";
    pendulum_freezes 1.0 "cm from plumb, asleep";
};
