//! Loads that the settings' substeps alone would not hold.

use super::*;

/// How far the top of an untidy tower moves.
fn sag(mut rig: Rig, size: f32, masses: &[f32]) -> f32 {
    rig.add(floor());
    let levels = masses.iter().enumerate().map(|(level, &mass)| {
        let place = (heading(level as f32 * 140.0) * 0.02 + Vec3::Y * (level as f32 + 0.5)) * size;
        (
            rig.add(block(size, size, size).placed(place).weighing(mass)),
            place,
        )
    });
    let (top, place) = levels.last().unwrap();
    rig.most(8.0, |rig| rig.position(top).distance(place))
}

#[test]
fn a_tower_of_thirty_stands_at_any_size() {
    for size in [0.2, 1.0, 5.0] {
        assert_close(sag(Rig::new(), size, &[1.0; 30]) / size, 0.0, 0.1);
    }
}

#[test]
fn a_light_box_bears_a_heavy_one() {
    assert_close(sag(Rig::new(), 1.0, &[1.0, 100.0]), 0.0, 0.02);
    assert_close(sag(Rig::new(), 1.0, &[1.0, 1000.0]), 0.0, 0.05);
}

#[test]
fn a_tower_sags_more_without_warm_starting() {
    let cold = Rig::new().with(|settings| settings.warm_starting = false);
    assert!(sag(cold, 1.0, &[1.0; 10]) > 2.0 * sag(Rig::new(), 1.0, &[1.0; 10]));
}

#[test]
fn a_swinging_chain_keeps_its_length() {
    for (links, end_mass) in [(20, 1.0), (60, 1.0), (20, 100.0)] {
        let mut rig = Rig::new();
        let mut chain = vec![rig.add(ball(0.05).fixed())];
        for i in 1..=links {
            chain.push(
                rig.add(
                    ball(0.1)
                        .placed(heading(25.0) * 0.25 * i as f32)
                        .weighing(if i == links { end_mass } else { 1.0 }),
                ),
            );
            rig.rod([chain[i - 1], chain[i]]);
        }
        let length = rig.most(4.0, |rig| {
            chain
                .windows(2)
                .map(|link| rig.position(link[0]).distance(rig.position(link[1])))
                .sum()
        });
        assert_close(length / (0.25 * links as f32), 1.0, 0.005);
    }
}

#[test]
fn only_the_loaded_island_takes_more_substeps() {
    let mut rig = Rig::new();
    rig.add(floor());
    let [easy, hard] = [(0.0, 1.0), (5.0, 200.0)].map(|(x, load)| {
        rig.add(cube().at(x, 0.5, 0.0));
        rig.add(cube().at(x, 1.5, 0.0).weighing(load))
    });
    rig.run(1.0);
    let islands = &rig.simulation.scratch.islands;
    assert_eq!(islands.list[islands.index_of(easy)].doublings, 0);
    assert!(islands.list[islands.index_of(hard)].doublings > 1);
}
