//! The broad phase against a test of every two boxes.

use std::collections::BTreeSet;

use super::stress_scene::StressScene;
use super::*;

pub fn found_pairs(state: &State) -> BTreeSet<[PartId; 2]> {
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

/// Whether one goes many times its size in this step, and the two are out of reach all along their ways.
fn cannot_meet(state: &State, ids: [PartId; 2]) -> bool {
    let [a, b] = ids.map(|id| &state.bodies[state.parts[id].body]);
    let [own, others] = ids.map(|id| state.parts[id].extent.bounding_radius);
    let place =
        |body: &Body, share: f32| body.frame.position.as_vec3() + body.predicted.shift * share;
    let mut shares = (0..=1000).map(|i| i as f32 / 1000.0);
    (a.predicted.shift.length() > 4.0 * own || b.predicted.shift.length() > 4.0 * others)
        && shares.all(|share| place(a, share).distance(place(b, share)) > own + others)
}

#[test]
fn both_methods_find_the_overlapping_bounds_of_all_that_can_meet() {
    let rooms = [
        (30, [2.0, 1.0, 2.0], 200),
        (300, [40.0, 1.0, 1.0], 60),
        (300, [1.0, 25.0, 1.0], 30),
        (1500, [14.0, 6.0, 16.0], 20),
    ];
    for (seed, (count, room, steps)) in rooms.into_iter().enumerate() {
        let mut scene = StressScene::new(seed as u64, count, room.into());
        for step in 0..steps {
            scene.edit();
            let simulation = &mut scene.rig.simulation;
            simulation.execution.broad_phase = match step % 11 {
                7 | 8 => BroadPhaseMethod::BruteForce,
                _ => BroadPhaseMethod::SweepAndPrune,
            };
            simulation.integrate();
            simulation.broad_phase();
            simulation.narrow_phase();
            let state = &simulation.state;
            let (found, overlapping) = (found_pairs(state), overlapping_pairs(state));
            assert!(found.is_subset(&overlapping));
            for &ids in overlapping.difference(&found) {
                assert!(cannot_meet(state, ids), "{ids:?} in step {step}");
            }
            simulation.ccd();
            simulation.solve();
        }
        assert!(scene.rig.simulation.counts().pairs > count / 4);
    }
}

#[test]
fn the_sweep_axis_follows_the_spread_of_the_bodies() {
    let mut rig = Rig::weightless();
    for i in 0..20 {
        rig.add(ball(0.1).at(0.0, 0.0, i as f32).moving(Vec3::Y * i as f32));
    }
    let axes = rig.watch(2.0, |rig| rig.simulation.scratch.broad_phase.sweep_axis());
    assert_eq!((axes[30], axes[119]), (2, 1));
}

/// So many balls of 2 cm fly at 200 m/s along X, and as many along Z, each through the others' paths.
fn crossfire(count: usize, lag: f32) -> (Rig, Vec<BodyId>) {
    let (mut rig, mut bullets) = (Rig::weightless(), Vec::new());
    for lane in (0..count).map(|i| i as f32 * 0.1) {
        let bullet = ball(0.01).bouncy(1.0).rough(0.0);
        let along = bullet.clone().at(lane - 10.0, 0.0, lane);
        bullets.push(rig.add(along.moving(Vec3::X * 200.0)));
        rig.add(
            bullet
                .at(lane, 0.0, lane - 10.0 - lag)
                .moving(Vec3::Z * 200.0),
        );
    }
    (rig, bullets)
}

#[test]
fn bullets_whose_paths_cross_at_different_times_are_not_paired() {
    // Each would meet another only if the lag were a multiple of 20 cm.
    let (mut rig, bullets) = crossfire(30, 0.1);
    let pairs = rig.most(0.1, |rig| rig.simulation.counts().pairs as f32);
    assert_eq!(pairs, 0.0);
    for id in bullets {
        assert_eq!(rig[id].linear_velocity, Vec3::X * 200.0);
    }
}

#[test]
fn bullets_that_cross_at_one_time_collide() {
    let (mut rig, bullets) = crossfire(30, 0.0);
    rig.run(0.1);
    // Equal elastic balls that meet at right angles exchange their velocities.
    for id in bullets {
        assert_near(rig[id].linear_velocity, Vec3::Z * 200.0, 1.0);
    }
}
