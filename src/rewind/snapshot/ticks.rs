//! Change ticks that do not wrap. Bevy's do after 2³², which a busy game gets to within hours.

use bevy::ecs::change_detection::{CheckChangeTicks, MAX_CHANGE_AGE, Tick};
use bevy::prelude::*;

/// A change tick that does not wrap.
#[derive(Clone, Copy, Default)]
pub struct LongTick(u64);

/// The moment of Bevy's last check of its ticks, which comes several times before they wrap.
#[derive(Resource, Default)]
pub struct LastCheck(LongTick);

pub fn follow_ticks(check: On<CheckChangeTicks>, mut last: ResMut<LastCheck>) {
    last.0 = last.0.then(check.present_tick());
}

impl LongTick {
    pub fn now(world: &World) -> Self {
        world
            .resource::<LastCheck>()
            .0
            .then(world.read_change_tick())
    }

    /// The first moment from this one on that has this tick.
    fn then(self, tick: Tick) -> Self {
        Self(self.0 + u64::from(tick.get().wrapping_sub(self.0 as u32)))
    }

    /// Whether this moment is before `tick`, which must be no later than `now`. Bevy clamps the oldest ticks, so those
    /// count as older than any moment.
    pub fn is_before(self, tick: Tick, now: Self) -> bool {
        let age = (now.0 as u32).wrapping_sub(tick.get());
        age < MAX_CHANGE_AGE && u64::from(age) < now.0 - self.0
    }

    /// Whether change detection may have lost track of what has happened since.
    pub fn is_long_before(self, now: Self) -> bool {
        now.0 - self.0 > u64::from(MAX_CHANGE_AGE / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_spawned_after_a_save_is_newer_however_often_the_ticks_have_wrapped() {
        for quarters in 1..20 {
            let (saved, mut now) = (LongTick(1000), LongTick(1000));
            for _ in 0..quarters {
                now = now.then(Tick::new((now.0 as u32).wrapping_add(1 << 30)));
            }
            let ago = |age: u32| Tick::new((now.0 as u32).wrapping_sub(age));
            assert!(saved.is_before(ago(5), now) && saved.is_before(ago(1 << 29), now));
            assert!(!saved.is_before(ago(MAX_CHANGE_AGE), now));
            assert!(!LongTick(now.0 - 4).is_before(ago(5), now));
            assert_eq!(saved.is_long_before(now), quarters > 1);
        }
    }
}
