//! Once its buffers have grown, a step that changes nothing but poses asks for no memory.

use super::meshes::ground;
use super::*;
use crate::simulation::tuning::GROUP_SIZE;

#[test]
fn a_steady_step_allocates_nothing() {
    let mut rig = Rig::new();
    // Only this thread's allocations are counted.
    rig.simulation.execution.threads = Some(1);
    rig.add(floor());
    for index in 0..300 {
        let mut crate_ = cube().at(
            (index / 3 % 10) as f32 * 1.5,
            (index % 3) as f32 + 0.5,
            (index / 30) as f32 * 1.5,
        );
        crate_.filter.reports = true;
        rig.add(crate_);
    }
    rig.add(ground(16, 16.0, |_, _| 0.0).at(-20.0, 1.0, 0.0));
    for (lane, thing) in shapes(0.5).into_iter().enumerate() {
        rig.add(thing.at(-20.0, 1.6, 2.0 * lane as f32 - 5.0));
    }
    rig.add(
        block(3.0, 0.2, 3.0)
            .at(0.0, 1.0, -20.0)
            .kinematic()
            .spinning(Vec3::Y),
    );
    rig.add(cube().at(0.6, 1.6, -20.0));
    let mut last = rig.add(ball(0.1).at(0.0, 9.0, -10.0).fixed());
    for link in 1..6 {
        let place = Vec3::new(0.0, 9.0 - link as f32, -10.0);
        let next = rig.add(ball(0.2).placed(place).moving(Vec3::X * 0.1 * link as f32));
        rig.join([last, next], place + Vec3::Y * 0.5, Vec3::Z, ball_joint());
        last = next;
    }
    rig.run(10.0);

    let allocations = allocation_counter::measure(|| (0..120).for_each(|_| rig.step()));
    assert_eq!(allocations.count_total, 0);
    assert!(rig.state().touches().len() >= 300);
}

/// The solver's groups are sorted by size in every step. Their buffers must not go round with them.
#[test]
fn a_large_island_among_small_ones_keeps_one_set_of_buffers() {
    let mut rig = Rig::weightless();
    rig.simulation.execution.threads = Some(1);
    for index in 0..4 * GROUP_SIZE {
        let (x, z) = ((index % 50) as f32, (index / 50) as f32);
        rig.add(ball(0.5).at(3.0 * x, -10.0, 3.0 * z));
    }
    for index in 0..2 * GROUP_SIZE {
        rig.add(cube().at((index % 30) as f32, 0.0, (index / 30) as f32));
    }
    (0..3).for_each(|_| rig.step());

    let allocations = allocation_counter::measure(|| (0..10).for_each(|_| rig.step()));
    assert_eq!(allocations.bytes_total, 0);
    assert!(rig.state().touching_pairs.len() >= 2 * GROUP_SIZE);
}
