//! A snapshot between any two edits, good or bad.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::actions::{Action, ENTITIES, KINDS, VALUES, act};

/// Pausing, scrubbing and the frame rate, which a snapshot does not hold.
const CONTROLS: std::ops::RangeInclusive<u8> = 30..=36;

/// Each has an id, so that it is found again whatever became of it.
fn cast(rig: &mut Rig) -> [Entity; ENTITIES] {
    std::array::from_fn(|id| {
        holder(rig.world_mut(), id as u64).unwrap_or_else(|| rig.spawn(PhysicsId(id as u64)))
    })
}

fn play(rig: &mut Rig, actions: &[Action]) -> Vec<Sight> {
    rig.take_events();
    let actions = actions.iter().filter(|it| !CONTROLS.contains(&it.0));
    let play_one = |&action| {
        let entities = cast(rig);
        act(rig, &entities, action);
        rig.sight()
    };
    actions.map(play_one).collect()
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    prop::collection::vec((0..KINDS, 0..ENTITIES, 0..ENTITIES, 0..VALUES), 0..120)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), max_shrink_time: 20_000, failure_persistence: None, ..default() })]

    #[test]
    fn any_edits_go_on_as_they_did(before in actions(), detour in actions(), after in actions()) {
        let [mut plain, mut rig, mut joiner] = [(); 3].map(|()| Rig::new());
        for rig in [&mut plain, &mut rig] {
            rig.floor();
            play(rig, &before);
        }
        let expected = play(&mut plain, &after);
        let snapshot = rig.save();
        assert_same(&play(&mut rig, &after), &expected);
        play(&mut rig, &detour);
        rig.restore(&snapshot);
        assert_same(&play(&mut rig, &after), &expected);

        play(&mut joiner, &detour);
        joiner.restore(&through_bytes(&snapshot));
        assert_same(&play(&mut joiner, &after), &expected);
    }
}
