//! Crowds that are far away or fast: their pairs, their cost, and their bits.

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::pairs::found_pairs;
use super::stored::{read, stored};
use super::*;
use crate::common::Dice;
use crate::simulation::query::Ray;

const SITES: [DVec3; 4] = [
    DVec3::ZERO,
    DVec3::new(1e9, -3e8, 7e8),
    DVec3::new(1e9, -3e8, 8e8),
    DVec3::new(-4096.0 * 1e5 - 4096.0, 4096.0, 0.0),
];

/// Each of three convoys passes through the others, and through a crowd at rest. They are edited at random.
struct Traffic {
    rig: Rig,
    dice: Dice,
}

impl Traffic {
    const VELOCITIES: [Vec3; 4] = [
        Vec3::ZERO,
        Vec3::new(60.0, 0.0, 0.0),
        Vec3::new(0.0, 20.0, -35.0),
        Vec3::new(-2000.0, 100.0, 300.0),
    ];

    fn new(seed: u64, count: usize) -> Self {
        let rig = Rig::sleepy().with(|it| (it.gravity, it.time_to_sleep) = (Vec3::ZERO, 0.1));
        let (dice, site) = (Dice(seed), SITES[seed as usize % 4]);
        let mut traffic = Self { rig, dice };
        let reach = 1.3 * libm::cbrtf(count as f32);
        for velocity in Self::VELOCITIES.into_iter().cycle().take(4 * count) {
            let place = traffic.dice.vector(reach) - 0.6 * velocity;
            let thing = traffic.any_thing(velocity).placed(place);
            traffic.rig.add_near(site, thing);
        }
        let planet = ball(6e6).at(0.0, -6e6 - 40.0, 0.0).fixed();
        traffic.rig.add_near(site, planet);
        traffic
    }

    fn any_thing(&mut self, velocity: Vec3) -> Thing {
        let thing = shapes(self.dice.between(0.2, 0.6))[self.dice.below(6)].clone();
        match self.dice.below(10) {
            0 if velocity == Vec3::ZERO => thing.fixed(),
            1 => thing.kinematic().moving(velocity),
            2 => thing.moving(velocity + self.dice.vector(20.0)),
            _ => thing.moving(velocity),
        }
    }

    fn edit(&mut self) {
        let [id, other] =
            [(); 2].map(|()| BodyId(self.dice.below(self.rig.bodies as usize - 1) as u32));
        let velocity = Self::VELOCITIES[self.dice.below(4)];
        let new = self.any_thing(velocity);
        let commands = match self.dice.below(7) {
            0 => vec![Command::Teleport(
                id,
                self.rig[other].pose().shifted(Vec3::X),
            )],
            1 => vec![Command::Teleport(
                id,
                WorldPose::at(SITES[self.dice.below(4)], new.pose),
            )],
            2 => vec![Command::EditBody(id, new.def)],
            3 => vec![new.collider(id), Command::Weigh(id)],
            4 => vec![Command::Sleep(id)],
            _ => vec![Command::SetLinearVelocity(id, velocity)],
        };
        commands.into_iter().for_each(|it| self.rig.apply(it));
    }
}

#[test]
fn no_method_threads_or_snapshot_changes_a_pair_or_a_bit() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(7).build());
    for (seed, count) in [(0, 30), (1, 30), (2, 12), (3, 40), (5, 250)] {
        let [mut plain, mut brute, mut restored] = [(); 3].map(|()| Traffic::new(seed, count));
        brute.rig.simulation.execution = Execution {
            broad_phase: BroadPhaseMethod::BruteForce,
            simd: SimdMode::Baseline,
            threads: Some(1),
        };
        let (mut most_zones, mut most_coasting) = (0, 0);
        for step in 0..if count < 100 { 120 } else { 45 } {
            if step % 7 == 0 {
                let state = read(&stored(restored.rig.state())).unwrap();
                restored.rig.simulation.go_back_to(&state);
            }
            let [a, b, c] = [&mut plain, &mut brute, &mut restored].map(|traffic| {
                traffic.edit();
                traffic.rig.step();
                (found_pairs(traffic.rig.state()), traffic.rig.state().hash())
            });
            assert!(a == b && a == c, "seed {seed}, step {step}");
            let state = plain.rig.state();
            state.validate().unwrap();
            most_zones = most_zones.max(state.zones.iter().count());
            most_coasting = most_coasting.max(state.coasting_bodies.len());
        }
        assert!(
            most_zones >= 4 && most_coasting > count,
            "{most_zones} {most_coasting}"
        );
    }
}

#[test]
fn all_that_would_meet_in_a_step_is_paired() {
    for seed in 0..4 {
        let mut traffic = Traffic::new(seed, 25);
        let mut meetings = 0;
        for _ in 0..60 {
            traffic.edit();
            let simulation = &mut traffic.rig.simulation;
            simulation.integrate();
            simulation.broad_phase();
            simulation.narrow_phase();
            let (state, found) = (&simulation.state, found_pairs(&simulation.state));
            let parts = || {
                state
                    .live_parts
                    .iter()
                    .filter(|&id| state.parts[id].centered)
            };
            for (a, b) in parts().flat_map(|a| parts().map(move |b| (a, b))) {
                let [first, second] = [a, b].map(|id| &state.bodies[state.parts[id].body]);
                let offset = first.frame.offset_to(second.frame.position);
                let shift = second.predicted.shift - first.predicted.shift;
                let share = (-offset.dot(shift) / shift.length_squared().max(1e-9)).clamp(0.0, 1.0);
                let radii = [a, b].map(|id| state.parts[id].extent.inner_radius.min(1.0));
                if a < b
                    && (offset + shift * share).length() < 0.9 * (radii[0] + radii[1])
                    && state.can_pair(a, b)
                {
                    assert!(found.contains(&[a, b]), "{a:?} {b:?}");
                    meetings += 1;
                }
            }
            simulation.ccd();
            simulation.solve();
        }
        assert!(meetings > 5, "{meetings}");
    }
}

/// A layer of 20 by 20 balls on a floor at each site, beside a planet.
fn clusters(sites: &[DVec3]) -> Rig {
    let mut rig = Rig::new();
    rig.add_near(sites[0], ball(6e6).at(0.0, -6e6 - 30.0, 0.0).fixed());
    for &site in sites {
        rig.add_near(site, floor());
        for i in 0..400 {
            let [x, z] = [i / 20, i % 20].map(|it| it as f32 - 10.0);
            rig.add_near(site, ball(0.3).at(x, 0.3, z));
        }
    }
    rig.run(0.1);
    rig
}

/// How many parts a probe is offered.
fn offered(rig: &Rig, base: DVec3, probe: &impl query::Probe, max_distance: f32) -> usize {
    let count = std::cell::Cell::new(0);
    rig.simulation.all_hits(base, probe, max_distance, |_| {
        count.set(count.get() + 1);
        true
    });
    count.get()
}

#[test]
fn far_clusters_are_searched_as_finely_as_a_near_one() {
    let rig = clusters(&SITES);
    let state = rig.state();
    assert_eq!(state.zones.iter().count(), 4);
    assert_eq!(rig.simulation.counts().pairs, 4 * 400);
    for id in state.awake_parts.iter() {
        let bounds = &state.bounds[id];
        let rounded = state.zones[bounds.zone].round(&bounds.current);
        assert_near(rounded.size(), bounds.current.size(), 1e-4);
    }
    let ray = Ray {
        origin: Vec3::new(3.0, 5.0, -2.0),
        direction: Vec3::NEG_Y,
        solid: true,
    };
    for site in SITES {
        assert_eq!(offered(&rig, site, &ray, 6.0), 2);
        let (_, hit) = (rig.simulation.first_hit(site, &ray, f32::MAX, |_| true)).unwrap();
        assert_close(hit.distance, 4.4, 1e-3);
    }
}

#[test]
fn queries_follow_a_zone_that_moves() {
    use super::voyage::*;
    for course in COURSES {
        let mut voyage = Voyage::aboard(Rig::sleepy(), Ship::Slab, course);
        let top = voyage.add_stacks(8, 2)[1];
        for _ in 0..10 {
            voyage.run(0.1);
            let ray = Ray {
                origin: voyage.position(top) + Vec3::Y,
                direction: Vec3::NEG_Y,
                solid: true,
            };
            assert_eq!(offered(&voyage.rig, voyage.site(), &ray, 9.0), 3);
            let found = (voyage.rig.simulation).first_hit(voyage.site(), &ray, 9.0, |_| true);
            assert_close(found.unwrap().1.distance, 0.75, 1e-4);
        }
    }
}

#[test]
fn scattered_bullets_get_no_zones() {
    let (mut rig, mut dice) = (Rig::new(), Dice(3));
    for _ in 0..2000 {
        let velocity = dice.vector(1.0).normalize() * 200.0;
        rig.add(ball(0.01).placed(dice.vector(20.0)).moving(velocity));
    }
    rig.run(1.0);
    assert!(!rig.state().zones.are_several());
}

#[test]
fn a_lone_ships_bullets_share_its_zone() {
    use super::voyage::*;
    let mut voyage = Voyage::aboard(Rig::new(), Ship::Slab, COURSES[0]);
    let mut dice = Dice(3);
    for _ in 0..200 {
        let bullet = ball(0.01).placed(dice.vector(20.0).with_y(9.0));
        voyage.add(bullet.moving(dice.vector(1.0).with_y(1.0).normalize() * 200.0));
    }
    voyage.run(1.5);
    let state = voyage.rig.state();
    assert_eq!(state.zones.iter().count(), 2);
    for id in state.awake_parts.iter().skip(1) {
        assert!(state.bounds[id].current.size().length() < 4.0);
    }
}
