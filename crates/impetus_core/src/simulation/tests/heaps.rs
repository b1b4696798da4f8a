//! Bodies that are put down in one place.

use super::*;
use crate::common::Dice;
use crate::simulation::narrow_phase::gap_between;

fn add_heap(rig: &mut Rig, count: usize, things: &[Thing], spread: f32) {
    let mut dice = Dice(count as u64);
    for thing in things.iter().cycle().take(count) {
        let place = thing.pose.position + dice.vector(spread);
        let turn = dice.vector(if spread > 0.0 { 2.0 } else { 0.0 });
        rig.add(thing.clone().placed(place).turned(turn));
    }
}

/// Of any two parts whose bounds overlap.
fn deepest_overlap(state: &State) -> f32 {
    let parts: Vec<_> = state.awake_parts.iter().collect();
    let pairs = (parts.iter()).flat_map(|&a| parts.iter().map(move |&b| [a, b]));
    let near = pairs.filter(|&[a, b]| {
        state.parts[a].body < state.parts[b].body
            && state.bounds[a].current.overlaps(&state.bounds[b].current)
    });
    near.fold(0.0, |most, ids| most.max(-gap_between(state, ids)))
}

#[test]
fn a_heap_of_any_shape_keeps_few_pairs_parts_and_is_reported_once() {
    const COUNT: usize = 300;
    let all = shapes(0.5).map(|thing| thing.at(0.0, 1.0, 0.0));
    let kinds = all.chunks(1).chain([&all[..]]);
    for (case, things) in kinds.enumerate() {
        for (spread, has_floor) in [(0.0, case % 2 == 0), (0.05, case % 2 == 1)] {
            let mut rig = if has_floor {
                Rig::new()
            } else {
                Rig::weightless()
            };
            add_heap(&mut rig, COUNT, things, spread);
            if has_floor {
                rig.add(floor());
            }
            let steps = rig.watch(6.0, |rig| {
                (rig.simulation.new_heap(), rig.simulation.counts().pairs)
            });
            let heaps: Vec<_> = steps.iter().filter_map(|step| step.0).collect();
            let (body, count) = (BodyId(0), COUNT);
            assert_eq!(heaps, [Heap { body, count }], "{case} {spread}");
            let pairs = steps.iter().map(|step| step.1).max().unwrap();
            assert!(
                pairs < 20 * rig.state().part_count(),
                "{case} {spread}: {pairs}"
            );
            assert_eq!(rig.state().heaped_bodies.len(), 0, "{case} {spread}");
            let depth = deepest_overlap(rig.state());
            // On a floor, compounds collide before they have all parted, and a few interlock.
            let may_interlock = has_floor && rig.state().part_count() > COUNT + 1;
            assert!(depth < 0.02 || may_interlock, "{case} {spread}: {depth}");
            let heights = (0..COUNT as u32).map(|id| rig.position(BodyId(id)).y);
            assert!(!has_floor || heights.fold(1.0, f32::min) > 0.0);
        }
    }
}

#[test]
fn a_heap_on_a_floor_leaves_no_clump_behind() {
    let [_, brick, .., compound] = shapes(0.5).map(|thing| thing.at(0.0, 1.0, 0.0));
    // Each count is also another seed.
    let bricks = [40, 301, 309, 1000].map(|count| (count, &brick));
    for (count, thing) in bricks
        .into_iter()
        .chain([(301, &compound), (302, &compound)])
    {
        let mut rig = Rig::new();
        add_heap(&mut rig, count, std::slice::from_ref(thing), 0.05);
        rig.add(floor());
        rig.run(4.0);
        assert_eq!(rig.state().heaped_bodies.len(), 0, "{count}");
        let depth = deepest_overlap(rig.state());
        assert!(depth < 0.02, "{count}: {depth}");
        let heights = (0..count as u32).map(|id| rig.position(BodyId(id)).y);
        assert!(heights.fold(1.0, f32::min) > 0.0, "{count}");
    }
}

/// Friction takes more speed in one step than such small bodies need to part.
#[test]
fn a_heap_of_tiny_cubes_parts_on_a_floor() {
    for (size, count) in [(0.003, 40), (0.01, 20), (0.02, 200)] {
        let mut rig = Rig::new();
        let cube = block(size, size, size).at(0.0, 0.5 * size, 0.0);
        add_heap(&mut rig, count, &[cube], 0.0);
        rig.add(floor());
        rig.run(4.0);
        assert_eq!(rig.state().heaped_bodies.len(), 0, "{size}");
        let places: Vec<_> = (0..count as u32)
            .map(|id| rig.position(BodyId(id)))
            .collect();
        for (index, place) in places.iter().enumerate() {
            let nearest = places[..index].iter().map(|it| it.distance(*place));
            let nearest = nearest.fold(f32::MAX, f32::min);
            assert!(
                nearest > 0.95 * size,
                "cubes of {size} m are {nearest} m apart"
            );
        }
    }
}

#[test]
fn a_heap_between_walls_is_released() {
    let mut rig = Rig::new();
    add_heap(
        &mut rig,
        300,
        &[block(0.7, 0.5, 0.6).at(0.0, 1.0, 0.0)],
        0.05,
    );
    rig.add(floor());
    for side in [-4.5, 4.5] {
        rig.add(block(1.0, 20.0, 10.0).at(side, 0.0, 0.0).fixed());
        rig.add(block(10.0, 20.0, 1.0).at(0.0, 0.0, side).fixed());
    }
    rig.run(2.0);
    assert_eq!(rig.state().heaped_bodies.len(), 0);
}

#[test]
fn a_heap_that_grows_by_a_few_bodies_a_step_keeps_few_pairs() {
    let mut rig = Rig::weightless();
    for _ in 0..150 {
        add_heap(&mut rig, 8, &[ball(0.5)], 0.0);
        rig.run(STEP);
        let counts = rig.simulation.counts();
        assert!(counts.pairs < 20 * counts.bodies, "{counts:?}");
    }
}

#[test]
fn a_heap_in_flight_keeps_its_mean_velocity() {
    let mut rig = Rig::weightless();
    add_heap(&mut rig, 200, &[ball(0.5).moving(Vec3::X * 30.0)], 0.0);
    rig.run(3.0);
    let velocities = (0..200).map(|id| rig[BodyId(id)].linear_velocity);
    assert_near(velocities.sum::<Vec3>() / 200.0, Vec3::X * 30.0, 0.3);
}

#[test]
fn a_heap_stays_in_the_tray_that_it_is_put_in() {
    let mut rig = Rig::new();
    rig.add(floor());
    // It has no rim, so it must be wider than the heap scatters.
    let tray = rig.add(block(30.0, 0.2, 30.0).at(0.0, 0.1, 0.0));
    add_heap(
        &mut rig,
        100,
        &[block(0.1, 0.1, 0.1).at(0.0, 0.21, 0.0)],
        0.0,
    );
    rig.run(4.0);
    assert_near(rig.position(tray), Vec3::Y * 0.1, 0.01);
    assert!((2..102).all(|id| rig.position(BodyId(id)).y > 0.24));
}

#[test]
fn a_heap_gives_the_same_bits_on_any_threads_by_either_method_and_from_any_snapshot() {
    let mut rig = Rig::sleepy();
    rig.add(floor());
    add_heap(
        &mut rig,
        1100,
        &shapes(0.2).map(|it| it.at(0.0, 0.3, 0.0))[..3],
        0.01,
    );
    let mut other = rig.copy();
    other.simulation.execution.threads = Some(4);
    for step in 0..150 {
        if step % 7 == 3 {
            other.simulation.go_back_to(rig.state());
        }
        other.simulation.execution.broad_phase = match step % 20 {
            10 => BroadPhaseMethod::BruteForce,
            _ => BroadPhaseMethod::SweepAndPrune,
        };
        rig.step();
        other.step();
        assert_eq!(rig.state().hash(), other.state().hash(), "step {step}");
    }
    assert!(rig.state().heaped_bodies.len() < 1100);
    rig.state().validate().unwrap();
}

#[test]
fn what_is_only_dense_or_does_not_collide_is_no_heap() {
    let grid = |thing: Thing, counts: [u32; 3], pitch: Vec3| {
        let [x, y, z] = counts;
        let cell = move |i: u32| Vec3::new((i % x) as f32, (i / x % y) as f32, (i / x / y) as f32);
        Vec::from_iter((0..x * y * z).map(|i| thing.clone().placed(cell(i) * pitch)))
    };
    let mut ghost = ball(0.5);
    (ghost.filter.memberships, ghost.filter.mask) = (2, 1);
    let card = block(0.06, 0.0003, 0.09).turned(Vec3::Z * 0.7);
    let scenes = [
        grid(cube(), [6; 3], Vec3::splat(0.95)),
        grid(ball(0.5), [6; 3], Vec3::splat(0.8)),
        grid(card, [1, 52, 1], Vec3::splat(0.0004)),
        grid(
            block(0.01, 2.0, 0.01).turned(Vec3::ONE),
            [8, 1, 8],
            Vec3::splat(0.04),
        ),
        grid(ghost, [100, 1, 1], Vec3::ZERO),
    ];
    for (case, things) in scenes.into_iter().enumerate() {
        let mut rig = Rig::weightless();
        things.into_iter().for_each(|thing| _ = rig.add(thing));
        let heaps = rig.watch(0.1, |rig| rig.simulation.new_heap());
        assert_eq!(heaps, [None; 6], "{case}");
    }
}

#[test]
fn with_no_gravity_nothing_stays_wedged_in_a_compound() {
    let things = shapes(0.5);
    for count in 290..305 {
        let mut rig = Rig::weightless();
        add_heap(&mut rig, count, &things, 0.05);
        rig.watch(6.0, |_| ());
        assert_eq!(rig.state().heaped_bodies.len(), 0, "{count}");
        let depth = deepest_overlap(rig.state());
        assert!(depth < 0.02, "{count}: {depth}");
    }
}

#[test]
fn interlocked_bodies_on_a_rail_do_not_drive_each_other_ever_faster() {
    const COUNT: u32 = 30;
    let [.., mut compound] = shapes(1.0);
    compound.def.locks.translation = [false, true, true];
    let mut rig = Rig::weightless();
    add_heap(&mut rig, COUNT as usize, &[compound], 0.0);
    let fastest = rig.watch(6.0, |rig| {
        let speeds = (0..COUNT).map(|id| rig.state().bodies[BodyId(id)].linear_velocity.length());
        speeds.fold(0.0, f32::max)
    });
    // A heap swells to ∛n radii in two seconds, and the sidestep adds half a radius a second.
    let radius = rig.state().bodies[BodyId(0)].extent.bounding_radius;
    let most = radius * (0.5 * libm::cbrtf(COUNT as f32) + 0.5);
    assert!(fastest.iter().all(|&it| it <= most), "{fastest:?}");
}
