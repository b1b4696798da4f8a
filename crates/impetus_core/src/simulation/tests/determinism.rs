//! A step depends on the state and the commands, and on nothing else.

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::stress_scene::StressScene;
use super::*;

/// The hash after each step of a random stress scene.
fn hashes(
    seed: u64,
    count: usize,
    steps: usize,
    mut before_step: impl FnMut(usize, &mut Simulation),
) -> Vec<u64> {
    let side = (count as f32).sqrt() / 4.0;
    let mut scene = StressScene::new(seed, count, Vec3::new(side, 1.5, side));
    let hashes = (0..steps).map(|step| {
        scene.edit();
        before_step(step, &mut scene.rig.simulation);
        scene.rig.step();
        scene.rig.state().hash()
    });
    hashes.collect()
}

#[test]
fn threads_lanes_and_the_broad_phase_do_not_change_a_bit() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(7).build());
    // The larger has one island that threads share, and enough work to call out eight of them.
    for (seed, count, steps) in [(1, 60, 200), (2, 2000, 25)] {
        let run = |threads, simd, broad_phase| {
            hashes(seed, count, steps, |_, simulation| {
                simulation.execution = Execution {
                    broad_phase,
                    simd,
                    threads: Some(threads),
                }
            })
        };
        let expected = run(1, SimdMode::Baseline, BroadPhaseMethod::BruteForce);
        for (threads, simd) in [
            (1, SimdMode::Auto),
            (2, SimdMode::Auto),
            (8, SimdMode::Auto),
            (3, SimdMode::EightLanes),
            (8, SimdMode::Baseline),
        ] {
            assert!(
                run(threads, simd, BroadPhaseMethod::SweepAndPrune) == expected,
                "{threads} threads, {simd:?}"
            );
        }
    }
}

#[test]
fn a_copy_of_the_state_goes_on_as_the_original_does() {
    for seed in 0..4 {
        let restored = hashes(seed, 60, 200, |step, simulation| {
            if step % 3 == 0 {
                *simulation = Simulation {
                    state: simulation.state.clone(),
                    ..Simulation::default()
                };
            }
        });
        assert!(restored == hashes(seed, 60, 200, |_, _| ()));
    }
}

#[test]
fn a_body_does_not_feel_islands_that_it_never_meets() {
    let rests = [0, 30].map(|strangers| {
        let mut rig = Rig::new();
        rig.add(floor());
        let pile = shapes(0.4)
            .map(|shape| rig.add(shape.at(0.0, rig.bodies as f32, 0.0).turned(Vec3::ONE)));
        for i in 0..strangers {
            rig.add(
                shapes(0.4)[i % 6]
                    .clone()
                    .at(40.0, 1.0 + i as f32, 0.0)
                    .turned(Vec3::ONE)
                    .bouncy(0.5),
            );
        }
        rig.run(2.0);
        pile.map(|id| rig[id].frame)
    });
    assert_eq!(rests[0], rests[1]);
}

#[test]
fn threads_do_not_change_a_bit_where_the_colours_run_out() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(7).build());
    let hashes = [1, 3, 8].map(|threads| {
        let mut rig = Rig::new();
        rig.simulation.execution.threads = Some(threads);
        rig.add(floor());
        rig.add(block(30.0, 1.0, 30.0).at(0.0, 0.5, 0.0));
        for index in 0..70 * 70 {
            let (x, z) = ((index % 70) as f32, (index / 70) as f32);
            rig.add(ball(0.1).at(0.4 * x - 14.0, 1.1, 0.4 * z - 14.0));
        }
        (0..3).for_each(|_| rig.step());
        assert!(rig.simulation.counts().manifolds > 70 * 70);
        rig.state().hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}
