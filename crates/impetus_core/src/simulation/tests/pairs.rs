//! The broad phase against a test of every two boxes.

use std::collections::BTreeSet;

use super::tumult::Tumult;
use super::*;

fn found_pairs(state: &State) -> BTreeSet<[PartId; 2]> {
    let ids = state
        .live_parts
        .iter()
        .flat_map(|part| state.pairs_of_part.of(part));
    ids.map(|id| state.pairs[id].parts)
        .map(|[a, b]| [a.min(b), a.max(b)])
        .collect()
}

fn overlapping_pairs(state: &State) -> BTreeSet<[PartId; 2]> {
    let parts: Vec<_> = state
        .live_parts
        .iter()
        .map(|id| (id, state.bounds[id].current))
        .collect();
    let pairs = parts
        .iter()
        .enumerate()
        .flat_map(|(i, a)| parts[i + 1..].iter().map(move |b| (a, b)));
    let overlapping = pairs.filter(|(a, b)| a.1.overlaps(&b.1) && state.can_pair(a.0, b.0));
    overlapping.map(|(a, b)| [a.0, b.0]).collect()
}

#[test]
fn both_methods_find_exactly_the_overlapping_bounds() {
    let rooms = [
        (30, [2.0, 1.0, 2.0], 200),
        (300, [40.0, 1.0, 1.0], 60),
        (300, [1.0, 25.0, 1.0], 30),
        (1500, [14.0, 6.0, 16.0], 20),
    ];
    for (seed, (count, room, steps)) in rooms.into_iter().enumerate() {
        let mut tumult = Tumult::new(seed as u64, count, room.into());
        for step in 0..steps {
            tumult.edit();
            let simulation = &mut tumult.rig.simulation;
            simulation.execution.broad_phase = match step % 11 {
                7 | 8 => BroadPhaseMethod::BruteForce,
                _ => BroadPhaseMethod::SweepAndPrune,
            };
            simulation.integrate();
            simulation.broad_phase();
            simulation.narrow_phase();
            assert_eq!(
                found_pairs(&simulation.state),
                overlapping_pairs(&simulation.state)
            );
            simulation.ccd();
            simulation.solve();
        }
        assert!(tumult.rig.simulation.counts().pairs > count / 4);
    }
}

#[test]
fn the_sweep_axis_follows_the_spread_of_the_bodies() {
    let mut rig = Rig::weightless();
    for i in 0..20 {
        rig.add(ball(0.1).at(0.0, 0.0, i as f32).moving(Vec3::Y * i as f32));
    }
    let axes = rig.watch(2.0, |rig| rig.simulation.scratch.broad_phase.sweep.axis);
    assert_eq!((axes[30], axes[119]), (2, 1));
}
