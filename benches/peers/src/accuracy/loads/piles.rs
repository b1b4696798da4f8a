//! Loads in large islands of contacts.

use bevy::math::{Vec3, vec3};

use crate::{
    accuracy::{measure::*, trial::*, truth::tower_sway},
    draft::*,
};

pub fn ragdoll_heap(trial: &Trial) -> Measured {
    let (mut draft, mut dice) = (Draft::sleepless(), Dice::new(4));
    ground(&mut draft, 200.0);
    for index in 0..120 {
        let hips = (0.9 * cell(index % 16, 4)).with_y(1.2 + 2.0 * (index / 16) as f32);
        ragdoll(&mut draft, hips + dice.vector(vec3(0.1, 0.0, 0.1)), "");
    }
    let run = trial.run(&draft, 4, 4)?;
    let is_low = |&part: &usize| (0.0..4.0).contains(&run.last()[part].position.y);
    expect(draft.movers.iter().all(is_low), "a heap on the ground")?;
    Ok(100.0 * run.widest_gap(&draft))
}

fn light_crate(draft: &mut Draft, place: Vec3) {
    draft.body(&cuboid(0.5, 0.5, 0.5), place, "mass: 1");
}

const PALLET_TOP: f32 = 2.5;

/// Five layers of crates, each across the seams of the last.
fn pallet() -> Draft {
    let mut draft = Draft::sleepless();
    ground(&mut draft, 200.0);
    for (layer, side) in [12, 11, 12, 11, 12].into_iter().enumerate() {
        for index in 0..side * side {
            let place = 0.51 * (cell(index, side) - 0.5 * (side - 1) as f32);
            light_crate(&mut draft, place.with_y(0.25 + 0.5 * layer as f32));
        }
    }
    draft
}

pub fn tank_on_crates(trial: &Trial) -> Measured {
    let (mut draft, at_rest) = (pallet(), PALLET_TOP + 0.5);
    let tank = draft.body(
        &cuboid(2.0, 1.0, 2.0),
        Vec3::Y * (at_rest + 0.02),
        "mass: 5000",
    );
    let run = trial.run(&draft, 4, trial.rate() / 4)?;
    expect(
        run.last()[tank].position.y < at_rest + 0.01,
        "it to come down",
    )?;
    Ok(100.0 * (at_rest - least(run.heights(tank))))
}

/// A tower that stands alone also stands as part of a large island.
pub fn tower_on_crates(trial: &Trial) -> Measured {
    tower_sway(trial, pallet(), Vec3::Y * PALLET_TOP, &[8.0; 30], 10)
}

/// What else lies on a deck makes no difference to a heavy cube on a light one.
pub fn stack_among_bystanders(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless();
    ground(&mut draft, 200.0);
    let deck = draft.body(&cuboid(80.0, 1.0, 80.0), Vec3::Y * 0.5, "mass: 50000");
    for index in 0..1100 {
        light_crate(&mut draft, cell(index, 36) + vec3(3.0, 1.25, -18.0));
    }
    draft.body(&cuboid(1.0, 1.0, 1.0), Vec3::Y * 1.5, "mass: 1");
    let top = draft.body(&cuboid(1.0, 1.0, 1.0), Vec3::Y * 2.52, "mass: 1000");
    let run = trial.run(&draft, 4, trial.rate() / 4)?;
    expect(run.last()[top].position.y < 2.51, "it to come down")?;
    let clearances = run
        .heights(top)
        .zip(run.heights(deck))
        .map(|(top, deck)| top - deck);
    Ok(100.0 * (2.0 - least(clearances)))
}
