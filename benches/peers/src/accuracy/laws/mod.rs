//! Random everyday scenes, held to laws that are true of any scene. A seed is a scene, so there is no list to tune to.

mod families;
mod things;

use bevy::math::{Vec3, vec3};

use self::families::*;
use super::{
    measure::{OFTEN, most},
    trial::{Measured, Trial, expect},
};
use crate::{
    draft::{Dice, Draft, G, cuboid, flat_mesh},
    outcome::{Frame, Outcome, State},
};

pub struct Family {
    pub name: &'static str,
    pub about: &'static str,
    /// Adds to a draft that has a floor, whose middle is given, and checks the run.
    play: fn(&Trial, &mut Dice, Draft, Vec3) -> Measured<()>,
}

macro_rules! families {
    ($($play:ident $about:literal;)*) => {
        &[$(Family { name: stringify!($play), about: $about, play: $play }),*]
    };
}

pub const FAMILIES: &[Family] = families! {
    drops "eight things, from a card to a barrel, are dropped or thrown";
    stacks "3 to 20 equal things lie on each other";
    linkages "2 to 9 jointed rods of 0.1 to 100 kg swing or fall";
    ragdolls "the library's ragdoll falls";
    ropes "a slack rope falls";
};

const FLOOR_WIDTH: f32 = 240.0;

impl Family {
    /// The floor is a slab or a mesh whose top is at a height of 0, up to 2 km out along X and Z.
    pub fn check(&self, trial: &Trial, seed: u32) -> Measured<()> {
        let salt: u64 = self.name.bytes().map(u64::from).sum();
        let (mut draft, mut dice) = (Draft::may_sleep(), Dice::new(salt << 32 | u64::from(seed)));
        let heading = vec3(dice.pick(&[-1.0, 1.0]), 0.0, dice.within(1.0));
        let middle = heading * dice.pick(&[0.0, 0.0, 60.0, 300.0, 2000.0]);
        if dice.flip() {
            draft.fixed(
                &cuboid(FLOOR_WIDTH, 1.0, FLOOR_WIDTH),
                middle - Vec3::Y * 0.5,
            );
        } else {
            let cells = dice.pick(&[1, 12, 60]);
            draft.fixed(&flat_mesh(cells, FLOOR_WIDTH / cells as f32), middle);
        }
        (self.play)(trial, &mut dice, draft, middle)
    }
}

/// In J/kg. Nothing spins at first, so leaving spin out can only excuse an engine.
fn energy(state: &State) -> f32 {
    G * state.position.y + 0.5 * state.velocity.length_squared()
}

/// Whether bodies with these masses gain at most a tenth of their energy, and `slack` joules.
fn gains_nothing(run: &Outcome, masses: &[(usize, f32)], slack: f32) -> bool {
    let total = |frame: &Frame| {
        masses
            .iter()
            .map(|&(body, mass)| mass * energy(&frame[body]))
            .sum::<f32>()
    };
    most(run.frames.iter().map(total)) <= 1.1 * total(run.first()) + slack
}

/// A body ends above the floor, and does not hang in one place while its velocity grows.
fn expect_sound_end(trial: &Trial, run: &Outcome, body: usize, name: &str) -> Measured<()> {
    let (before, end) = (run.frames[run.frames.len() - 2][body], run.last()[body]);
    expect(
        end.position.y > -0.15,
        &format!("no {name} under the floor"),
    )?;
    let true_speed = before.position.distance(end.position) * trial.rate() as f32 / OFTEN as f32;
    let moves = true_speed > 0.05 * (before.speed().min(end.speed()) - 2.0);
    expect(moves, &format!("each {name} to move as its velocity says"))
}
