//! Scenes whose outcome a textbook gives.

mod impacts;
mod joints;
mod motion;
mod piles;

use self::{impacts::*, joints::*, motion::*, piles::*};
pub use self::{
    joints::{beam_of, chain_stretch},
    piles::tower_sway,
};
use super::case::{Case, cases};

pub const CASES: &[Case] = cases! {
    projectile 0.05 "m off the parabola after 2 s";
    bounce 2.0 "% off e^2 h";
    elastic_bounce 3.0 "% of height gained or lost in 20 s";
    slope_holds 1.0 "mm crept in 10 s";
    slope_slides 1.0 "% off g (sin - mu cos)";
    sphere_rolls 1.0 "% off 5/7 g sin";
    cylinder_rolls 1.0 "% off 2/3 g sin";
    slides_to_a_stop 1.0 "% off v^2 / (2 mu g)";
    pendulum 5.0 "% of energy gained or lost in 20 s";
    newtons_cradle 2.0 "% of the speed not handed to the last ball";
    tumbling_brick 1.0 "% of angular momentum or energy lost in 10 s";
    tower_of_10 2.0 "cm the top moved";
    tower_of_30 10.0 "cm the top moved";
    tower_10_km_out 2.0 "cm the top moved";
    heavy_on_light_100 2.0 "cm the top moved";
    heavy_on_light_1000 5.0 "cm the top moved";
    chain_of_20 0.5 "% stretch";
    chain_of_100 0.5 "% stretch";
    wrecking_ball_1000 1.0 "% stretch";
    wrecking_ball_hits_wall 2.0 "% stretch";
    welded_beam 5.0 "cm the tip sagged";
    ragdoll_holds 2.0 "cm the worst joint opened";
    ragdoll_rests 0.0 "parts still awake after 10 s";
    platform_carries 1.0 "% off the slip v^2 / (2 mu g)";
    rotator_hits 0.0 "of 12 balls missed by a blade at 60 rad/s";
    bullets_static_wall 0.0 "of 100 tunnelled";
    bullets_mesh_wall 0.0 "of 100 tunnelled";
    bullets_dynamic_wall 0.0 "of 100 tunnelled";
    bullets_head_on 1.0 "% off the exchanged speeds";
    ricochet 5.0 "cm off the exact path";
    near_miss 0.1 "% of velocity changed by a near miss";
    mesh_seams 0.05 "m/s of bump";
    tile_seams 0.05 "m/s of bump";
    spawned_inside_each_other 8.0 "m/s at the fastest";
    heap_rests 0.0 "of 120 awake or in the floor after 15 s";
};
