//! Loads that soft constraints alone would not hold.

use super::*;
use crate::simulation::tuning::MAX_PUSH_OUT_SPEED;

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
    assert_close(sag(Rig::new(), 1.0, &[1.0, 100.0]), 0.0, 0.002);
    assert_close(sag(Rig::new(), 1.0, &[1.0, 100_000.0]), 0.0, 0.002);
}

#[test]
fn a_tower_sags_more_without_warm_starting() {
    let cold = Rig::new().with(|settings| settings.warm_starting = false);
    assert!(sag(cold, 1.0, &[1.0; 10]) > 2.0 * sag(Rig::new(), 1.0, &[1.0; 10]));
}

#[test]
fn a_swinging_chain_keeps_its_length() {
    for (links, end_mass) in [(20, 1.0), (60, 1.0), (200, 100.0), (20, 100_000.0)] {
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
        assert_close(length / (0.25 * links as f32), 1.0, 0.001);
    }
}

#[test]
fn a_welded_beam_hardly_sags_whichever_way_it_points() {
    for (count, size, degrees) in [(10, 0.5, 0.0), (6, 0.2, 130.0), (40, 1.0, 250.0)] {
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
        assert_close(rig.most(2.0, |rig| rig.position(tip).y.abs()), 0.0, 0.005);
    }
}

#[test]
fn a_loaded_chain_stays_stiff_in_a_large_heap() {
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
    for (length, _) in readings {
        assert_close(length, 4.0, 0.01);
    }
}

#[test]
fn only_the_tall_stack_takes_more_substeps() {
    let mut rig = Rig::new();
    rig.add(floor());
    let [low, tall] = [(0.0, 2), (5.0, 30)].map(|(x, count)| {
        let cubes = (0..count).map(|level| rig.add(cube().at(x, 0.5 + level as f32, 0.0)));
        cubes.last().unwrap()
    });
    rig.run(1.0);
    let islands = &rig.simulation.scratch.islands;
    assert_eq!(islands.of(low).doublings, 0);
    assert!(islands.of(tall).doublings > 0);
    assert_eq!(rig.simulation.counts().overloaded, 0);
}

/// A raft with so many unrelated boxes on it. Its top is at one.
fn raft(bystanders: usize) -> Rig {
    let mut rig = Rig::new();
    rig.add(floor());
    rig.add(block(80.0, 1.0, 80.0).at(0.0, 0.5, 0.0).weighing(50_000.0));
    for i in 0..bystanders {
        rig.add(block(0.5, 0.5, 0.5).at(3.0 + (i % 36) as f32, 1.25, (i / 36) as f32 - 18.0));
    }
    rig
}

#[test]
fn bystanders_make_no_difference_to_a_stack() {
    for masses in [&[1.0, 1000.0][..], &[1.0; 24]] {
        let [alone, crowded] = [0, 1100].map(|bystanders| {
            let mut rig = raft(bystanders);
            let cubes = (0..).zip(masses).map(|(level, &mass)| {
                rig.add(cube().at(0.0, 1.5 + level as f32, 0.0).weighing(mass))
            });
            let top = cubes.last().unwrap();
            rig.run(2.0);
            rig.position(top)
        });
        assert_near(
            alone,
            Vec3::Y * (0.5 + masses.len() as f32),
            0.002 * masses.len() as f32,
        );
        assert_near(crowded, alone, 0.001 * masses.len() as f32);
    }
}

#[test]
fn a_deep_pile_that_sags_is_counted_as_overloaded() {
    let mut rig = Rig::new();
    rig.add(floor());
    for row in 0..60 {
        for i in 0..60 - row {
            rig.add(block(0.2, 0.2, 0.2).at(
                0.2 * (i as f32 + 0.5 * row as f32),
                0.1 + 0.2 * row as f32,
                0.0,
            ));
        }
    }
    rig.run(0.5);
    assert!(rig.simulation.counts().overloaded > 100);
}

#[test]
fn a_stack_and_a_cart_land_dead() {
    for speed in [3.0, 8.0, 25.0] {
        let mut rig = Rig::new();
        rig.add(floor());
        let falling = |thing: Thing| thing.moving(Vec3::Y * -speed);
        let crates = (0..5).map(|level| {
            rig.add(falling(block(0.5, 0.5, 0.5).at(
                9.0,
                1.0 + 0.5 * level as f32,
                0.0,
            )))
        });
        let top = crates.last().unwrap();
        let chassis = rig.add(falling(
            block(4.0, 0.4, 1.5).at(0.0, 1.7, 0.0).weighing(1200.0),
        ));
        for (x, z) in [(-1.4, -0.9), (-1.4, 0.9), (1.4, -0.9), (1.4, 0.9)] {
            let wheel = thing(ColliderShape::Cylinder {
                radius: 0.33,
                height: 0.2,
            })
            .turned(Vec3::X * std::f32::consts::FRAC_PI_2);
            let wheel = rig.add(falling(wheel.at(x, 1.33, z).weighing(20.0)));
            rig.join(
                [chassis, wheel],
                rig.position(wheel),
                Vec3::Z,
                JointKind::Revolute(JointAxis::default()),
            );
        }
        let rising = rig.most(1.5, |rig| {
            rig[top]
                .linear_velocity
                .y
                .max(rig[chassis].linear_velocity.y)
        });
        assert!(rising < 0.3, "{rising} m/s after {speed}");
        assert_close(rig.position(top).y, 2.25, 0.01);
        assert_close(rig.position(chassis).y, 0.7, 0.01);
    }
}

#[test]
fn a_net_too_dense_to_factorise_holds_and_gains_no_energy() {
    const SIDE: u32 = 20;
    for load in [0.02, 5.0, 2000.0] {
        let mut rig = Rig::new();
        for index in 0..SIDE * SIDE {
            let (column, row) = (index % SIDE, index / SIDE);
            let mut bead = ball(0.03).at(0.1 * column as f32, 0.0, 0.1 * row as f32);
            bead.filter.mask = 0;
            let bead = bead.weighing(if index == SIDE * SIDE - SIDE / 2 {
                load
            } else {
                0.02
            });
            let id = rig.add(if row == 0 && column % (SIDE - 1) == 0 {
                bead.fixed()
            } else {
                bead
            });
            for earlier in [
                (column > 0).then(|| index - 1),
                (row > 0).then(|| index - SIDE),
            ]
            .into_iter()
            .flatten()
            {
                let anchor = rig.position(id).midpoint(rig.position(BodyId(earlier)));
                rig.join([BodyId(earlier), id], anchor, Vec3::X, ball_joint());
            }
        }
        let readings = rig.watch(1.0, |rig| {
            let beads = rig.simulation.bodies().filter(|&id| rig[id].is_dynamic());
            let energy: f32 = beads
                .map(|id| rig.kinetic_energy(id) + rig[id].mass * G * rig.position(id).y)
                .sum();
            let gaps = rig
                .simulation
                .joints()
                .map(|id| rig.reading(id).linear_error);
            (
                energy,
                gaps.fold(0.0, f32::max),
                rig.simulation.counts().overloaded,
            )
        });
        for (energy, gap, overloaded) in readings {
            // Taking more substeps stiffens joints that are already stretched.
            assert!(
                energy < 0.03 * G * (8.0 + load),
                "{energy} J with {load} kg"
            );
            assert!(gap < 0.02 || overloaded > 0, "open by {gap} with {load} kg");
        }
    }
}

/// The pinched cubes take many substeps, until a plank joins them to a raft that cannot afford those.
#[test]
fn cubes_that_a_piston_pinches_are_not_flung_when_a_crowd_joins_their_island() {
    for (size, speed, skew, side) in [
        (1.0, 0.33, 0.08, 30),
        (0.3, 0.15, 0.01, 16),
        (2.0, 0.9, 0.0, 24),
    ] {
        let mut rig = Rig::new();
        let cube = |x: f32, z: f32| block(size, size, size).placed(Vec3::new(x, 0.5, z) * size);
        rig.add(floor());
        rig.add(cube(-1.0, 0.0).fixed());
        let piston = cube(2.05, 0.0).turned(Vec3::Y * skew).kinematic();
        rig.add(piston.moving(Vec3::NEG_X * speed));
        let pinched = [0.0, 1.0].map(|x| rig.add(cube(x, 0.0)));
        for index in 0..side * side {
            rig.add(cube((index % side) as f32, 1.5 + (index / side) as f32));
        }
        rig.run(0.2 * size / speed);
        let plank = block(0.8 * size, 0.2 * size, 2.0 * size);
        rig.add(plank.placed(Vec3::new(0.0, 1.1, 0.75) * size));
        let fastest = rig.most(0.15, |rig| {
            let [a, b] = pinched.map(|id| rig[id].linear_velocity.length());
            a.max(b)
        });
        assert!(
            fastest < speed + MAX_PUSH_OUT_SPEED,
            "{fastest} m/s with cubes of {size} m"
        );
    }
}

/// Soft contacts would let it buckle, and stiffening them late would make it hop.
#[test]
fn a_tower_of_up_to_sixty_stands_still() {
    for (size, count) in [(1.0, 42), (1.0, 60), (0.2, 38), (0.5, 50), (2.0, 36)] {
        let moved = sag(Rig::new(), size, &vec![1.0; count]) / size;
        assert!(
            moved < 0.05,
            "{count} cubes of {size} m moved by {moved} of one"
        );
    }
}

/// Each push-out would add its speed to those below it. A body that falls just behind another overlaps it too, once
/// that one has landed.
#[test]
fn a_column_that_overlaps_or_has_gaps_settles_and_throws_nothing() {
    for (size, count, gap, drop) in [
        (1.0, 12, -0.1, 0.0),
        (2.0, 25, -0.02, 0.0),
        (0.3, 18, -0.15, 0.0),
        (1.0, 24, 0.03, 0.0),
        (1.0, 16, 0.04, 1.5),
        (0.25, 9, 0.1, 2.0),
    ] {
        let mut rig = Rig::new();
        rig.add(floor());
        let levels = (0..count).map(|level| {
            let height = 0.5 + level as f32 * (1.0 + gap);
            let place = (heading(level as f32 * 140.0) * 0.01 + Vec3::Y * height) * size;
            rig.add(block(size, size, size).placed(place + Vec3::Y * drop))
        });
        let top = levels.last().unwrap();
        let (rest, mut lowest) = ((count as f32 - 0.5) * size, f32::MAX);
        let hop = rig
            .watch(5.0, |rig| rig.position(top).y)
            .into_iter()
            .map(|height| {
                lowest = lowest.min(height);
                height - lowest.max(rest)
            });
        let hop = hop.fold(0.0, f32::max);
        assert!(
            hop < 0.01 + 0.02 * drop,
            "{count} cubes of {size} m, {gap} apart, hop by {hop} m"
        );
        assert_close(rig.position(top).y / size, count as f32 - 0.5, 0.05);
    }
}

#[test]
fn a_row_that_overlaps_on_a_floor_parts_and_slides_no_farther() {
    for (size, count, overlap) in [(1.0, 12, 0.3), (0.4, 24, 0.1), (3.0, 8, 0.15)] {
        let mut rig = Rig::new();
        rig.add(floor());
        let cubes = (0..count).map(|index| {
            let along = (index as f32 - 0.5 * count as f32) * (1.0 - overlap);
            rig.add(block(size, size, size).placed(Vec3::new(along, 0.5, 0.0) * size))
        });
        let row: Vec<_> = cubes.collect();
        rig.run(5.0);
        for pair in row.windows(2) {
            let distance = rig.position(pair[1]).x - rig.position(pair[0]).x;
            assert_close(distance / size, 1.0, 0.1);
        }
    }
}
