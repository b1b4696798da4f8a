//! Copies of a state, which skip what stood still.

use super::stored::stored;
use super::stress_scene::StressScene;
use super::*;
use crate::common::Dice;

/// Beside what is edited at random are several chunks of static bodies, and of crates that fall asleep.
fn level(seed: u64) -> StressScene {
    let mut scene = StressScene::new(seed, 20, Vec3::new(1.0, 0.7, 1.0));
    scene.rig.apply(Command::Configure(Settings {
        sleeping: true,
        time_to_sleep: 0.1,
        ..scene.rig.state().settings
    }));
    let place = |index: usize| {
        Vec3::new(
            10.0 + 2.0 * (index % 12) as f32,
            0.0,
            2.0 * (index / 12) as f32,
        )
    };
    for index in 0..140 {
        scene.rig.add(cube().placed(place(index)).fixed());
    }
    for index in 0..140 {
        scene.rig.add(cube().placed(place(index) + Vec3::Y));
    }
    scene
}

#[test]
fn a_copy_into_any_older_state_is_whole_and_goes_on_as_a_fresh_one_does() {
    for seed in 0..2 {
        let (mut scene, mut dice) = (level(seed), Dice(seed));
        let mut copies: [State; 3] = Default::default();
        let mut replay = Simulation::default();
        for round in 0..60 {
            scene.edit();
            scene.rig.step();
            let copy = &mut copies[dice.below(3)];
            copy.copy_from(scene.rig.state(), Execution::default());
            assert!(
                stored(copy) == stored(scene.rig.state()),
                "seed {seed}, round {round}"
            );

            let old = &copies[dice.below(3)];
            let mut fresh = Simulation {
                state: old.clone(),
                ..Simulation::default()
            };
            replay.go_back_to(old);
            let down = query::Ray {
                origin: Vec3::Y * 3.0,
                direction: Vec3::NEG_Y,
                solid: true,
            };
            for _ in 0..20 {
                let base = dice.vector(1.0).as_dvec3();
                let [a, b] = [&replay, &fresh].map(|it| {
                    it.first_hit(base, &down, 9.0, |_| true)
                        .map(|it| (it.0.collider, it.1.distance))
                });
                assert_eq!(a, b, "seed {seed}, round {round}");
            }
            for _ in 0..dice.below(3) {
                replay.step();
                fresh.step();
            }
            assert!(
                stored(&replay.state) == stored(&fresh.state),
                "seed {seed}, round {round}"
            );
        }
    }
}
