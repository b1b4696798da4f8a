//! Towers and heaps.

use bevy::math::{Vec3, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
};

/// Adds a slightly untidy tower of metre cubes, and gives the centimetres that its top ever moves.
pub fn tower_sway(
    trial: &Trial,
    mut draft: Draft,
    foot: Vec3,
    masses: &[f32],
    seconds: u32,
) -> Measured {
    let (mut dice, mut top, mut place) = (Dice::new(1), 0, foot);
    for (level, mass) in masses.iter().enumerate() {
        place = foot + Vec3::Y * (level as f32 + 0.5) + dice.vector(vec3(0.02, 0.0, 0.02));
        top = draft.body(&cuboid(1.0, 1.0, 1.0), place, &format!("mass: {mass}"));
    }
    let pebble = draft.body(&sphere(0.1), place + Vec3::Y * 0.7, "");
    let run = trial.run(&draft, seconds, 10)?;
    expect(
        run.frames[3][pebble].position.y < place.y + 0.65,
        "a pebble to land on top",
    )?;
    Ok(100.0 * stray(&run, top, place))
}

fn tower(trial: &Trial, foot: Vec3, masses: &[f32]) -> Measured {
    let mut draft = Draft::sleepless();
    draft.fixed(&cuboid(40.0, 1.0, 40.0), foot - Vec3::Y * 0.5);
    tower_sway(trial, draft, foot, masses, 20)
}

pub fn tower_of_10(trial: &Trial) -> Measured {
    tower(trial, Vec3::ZERO, &[1.0; 10])
}

pub fn tower_of_30(trial: &Trial) -> Measured {
    tower(trial, Vec3::ZERO, &[1.0; 30])
}

pub fn tower_10_km_out(trial: &Trial) -> Measured {
    tower(trial, vec3(1e4, 0.0, 1e4), &[1.0; 10])
}

pub fn heavy_on_light_100(trial: &Trial) -> Measured {
    tower(trial, Vec3::ZERO, &[1.0, 100.0])
}

pub fn heavy_on_light_1000(trial: &Trial) -> Measured {
    tower(trial, Vec3::ZERO, &[1.0, 1000.0])
}

pub fn spawned_inside_each_other(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let cubes = [(); 10].map(|()| draft.body(&cuboid(1.0, 1.0, 1.0), Vec3::Y * 0.5, ""));
    let run = trial.run(&draft, 5, 1)?;
    let ends = cubes.map(|cube| run.last()[cube].position);
    let is_clear = |index: usize| {
        ends[..index]
            .iter()
            .all(|other| other.distance(ends[index]) > 0.9)
    };
    expect((0..ends.len()).all(is_clear), "them to part")?;
    Ok(top_speed(&run, &cubes))
}

pub fn heap_rests(trial: &Trial) -> Measured {
    let (mut draft, mut dice) = (Draft::may_sleep(), Dice::new(3));
    ground(&mut draft, 200.0);
    for out in [-3.5, 3.5] {
        draft.fixed(&cuboid(1.0, 30.0, 8.0), vec3(out, 15.0, 0.0));
        draft.fixed(&cuboid(8.0, 30.0, 1.0), vec3(0.0, 15.0, out));
    }
    let shapes = [cuboid(0.7, 0.5, 0.6), diamond(0.5)];
    for index in 0..120 {
        let place = 1.2 * cell(index % 16, 4).with_y((index / 16) as f32) + vec3(-1.8, 1.0, -1.8);
        draft.body(&shapes[index % 2], place, &dice.turn());
    }
    let run = trial.run(&draft, 15, 15 * trial.rate())?;
    let end = run.last();
    let height = mean(draft.movers.iter().map(|&body| end[body].position.y));
    expect((0.5..2.0).contains(&height), "a mean height of 0.5 to 2 m")?;
    Ok(count(&draft.movers, |body| {
        !end[body].sleeping || end[body].position.y < 0.15
    }))
}
