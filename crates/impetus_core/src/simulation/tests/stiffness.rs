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
fn a_welded_beam_hardly_sags_whichever_way_it_points() {
    for (count, size, degrees) in [(10, 0.5, 0.0), (6, 0.2, 130.0), (8, 1.0, 250.0)] {
        let mut rig = Rig::new();
        let (way, turn) = (heading(degrees) * size, Vec3::Y * -degrees.to_radians());
        let piece = |i: usize| {
            block(size, size / 2.0, size / 2.0)
                .placed(way * i as f32)
                .turned(turn)
        };
        let mut tip = rig.add(piece(0).fixed());
        for i in 1..=count {
            let next = rig.add(piece(i));
            rig.join(
                [tip, next],
                way * (i as f32 - 0.5),
                way / size,
                JointKind::Fixed(None),
            );
            tip = next;
        }
        assert_close(rig.most(2.0, |rig| rig.position(tip).y.abs()), 0.0, 0.05);
    }
}

#[test]
fn a_loaded_chain_stays_stiff_in_a_heap_that_takes_no_more_substeps() {
    let mut rig = Rig::new();
    rig.add(floor());
    // Bricks that overlap like a wall's, laid flat so that they are one island.
    for i in 0..1200 {
        let (layer, x, z) = ((i / 600) as f32, (i % 20) as f32, (i / 20 % 30) as f32);
        rig.add(block(0.4, 0.2, 0.4).at(
            0.41 * x + 0.2 * layer - 4.0,
            0.1 + 0.2 * layer,
            0.41 * z + 0.2 * layer - 6.0,
        ));
    }
    let mut chain = vec![rig.add(ball(0.05).at(0.0, 4.45, 0.0).fixed())];
    for i in 1..=16 {
        let link = ball(0.1).at(0.25 * i as f32, 4.45, 0.0);
        chain.push(rig.add(link.weighing(if i == 16 { 4.0 } else { 0.004 })));
        rig.rod([chain[i - 1], chain[i]]);
    }
    let readings = rig.watch(1.4, |rig| {
        let islands = &rig.simulation.scratch.islands;
        let links = chain
            .windows(2)
            .map(|link| rig.position(link[0]).distance(rig.position(link[1])));
        (
            links.sum::<f32>(),
            islands.list[islands.index_of(chain[16])],
        )
    });
    assert!(readings.iter().any(|(_, island)| island.size > 1200));
    for (length, island) in readings {
        assert_close(length, 4.0, 0.04);
        assert!(island.size < 1200 || island.doublings == 0);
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
