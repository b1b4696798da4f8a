//! Pendulums, chains, beams and a ragdoll.

use bevy::math::{Vec3, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
    outcome::{Frame, Outcome},
};

pub fn pendulum(trial: &Trial) -> Measured {
    const LENGTH: f32 = 2.0;
    /// From level it is 4 K(1/2) sqrt(L / g), where K is the complete elliptic integral.
    const PERIOD: f32 = 3.349;

    let (mut draft, start) = (Draft::sleepless(), Vec3::X * LENGTH);
    let pivot = draft.fixed(&sphere(0.05), Vec3::ZERO);
    let bob = draft.body(&sphere(0.1), start, "");
    draft.rod([pivot, bob], [Vec3::ZERO, start]);
    let run = trial.run(&draft, 20, 1)?;
    let fall =
        run.path(bob).take_while(|place| place.x >= 0.0).count() as f32 / trial.rate() as f32;
    expect((fall - PERIOD / 4.0).abs() < 0.03, "a period of 3.35 s")?;
    let late = run.track(bob).rev().take(4 * trial.rate() as usize);
    Ok(percent_off(
        most(late.map(|state| state.position.y)) + LENGTH,
        LENGTH,
    ))
}

struct Swing {
    run: Outcome,
    end: usize,
    /// The worst, in percent.
    stretch: f32,
}

/// Adds a chain and lets it go from level. Its last link weighs `load` times as much as another.
fn swing(
    trial: &Trial,
    draft: &mut Draft,
    links: usize,
    load: f32,
    seconds: u32,
) -> Measured<Swing> {
    let at = |link: usize| Vec3::X * 0.25 * link as f32;
    let pivot = draft.fixed(&sphere(0.05), at(0));
    for link in 1..=links {
        let density = if link == links { load } else { 1.0 };
        let body = draft.body(&sphere(0.1), at(link), &format!("density: {density}"));
        draft.rod([body - 1, body], [at(link - 1), at(link)]);
    }
    let (run, end, length) = (
        trial.run(draft, seconds, OFTEN)?,
        pivot + links,
        at(links).x,
    );
    expect(
        least(run.heights(end)) < -0.9 * length,
        "the chain to swing down",
    )?;
    let length_in = |frame: &Frame| {
        let pairs = frame.bodies[pivot..=end].array_windows();
        pairs.map(|[a, b]| a.position.distance(b.position)).sum()
    };
    let stretch = 100.0 * (most(run.frames.iter().map(length_in)) / length - 1.0);
    Ok(Swing { run, end, stretch })
}

pub fn chain_stretch(trial: &Trial, links: usize, load: f32, seconds: u32) -> Measured {
    Ok(swing(trial, &mut Draft::sleepless(), links, load, seconds)?.stretch)
}

pub fn chain_of_20(trial: &Trial) -> Measured {
    chain_stretch(trial, 20, 1.0, 10)
}

pub fn chain_of_100(trial: &Trial) -> Measured {
    chain_stretch(trial, 100, 1.0, 10)
}

pub fn wrecking_ball_1000(trial: &Trial) -> Measured {
    let Swing { run, end, stretch } = swing(trial, &mut Draft::sleepless(), 30, 1000.0, 10)?;
    let late = run.heights(end).skip((4 * trial.rate() / OFTEN) as usize);
    expect(
        most(late) > -1.5,
        "a swing to 80% of the first height after 4 s",
    )?;
    Ok(stretch)
}

/// The chain must stay stiff when it joins a large island.
pub fn wrecking_ball_hits_wall(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    draft.fixed(&cuboid(200.0, 1.0, 200.0), Vec3::Y * -8.7);
    for brick in 0..500 {
        let (row, column) = ((brick / 50) as f32, (brick % 50) as f32);
        let place = vec3(
            -1.0,
            0.25 * row - 8.075,
            0.5 * column + row % 2.0 * 0.25 - 12.5,
        );
        draft.body(&cuboid(0.25, 0.25, 0.5), place, "");
    }
    let bricks = draft.movers.clone();
    let Swing { run, stretch, .. } = swing(trial, &mut draft, 30, 1000.0, 3)?;
    expect(
        bricks
            .iter()
            .any(|&brick| run.last()[brick].position.x < -2.0),
        "bricks to fly",
    )?;
    Ok(stretch)
}

/// Adds a level beam of blocks that are welded to each other and to a wall, and gives its tip.
pub fn beam_of(draft: &mut Draft, blocks: u32) -> usize {
    let shape = cuboid(0.5, 0.25, 0.25);
    let wall = draft.fixed(&shape, Vec3::ZERO);
    (1..=blocks).fold(wall, |last, block| {
        let place = Vec3::X * 0.5 * block as f32;
        let next = draft.body(&shape, place, "");
        draft.joint("Fixed", [last, next], place - Vec3::X * 0.25, "");
        next
    })
}

pub fn welded_beam(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless();
    let tip = beam_of(&mut draft, 10);
    let pebble = draft.body(&sphere(0.05), vec3(1.0, 0.3, 0.0), "");
    let run = trial.run(&draft, 5, 1)?;
    let soon = &run.frames[trial.rate() as usize / 4];
    expect(
        soon[pebble].position.y < 0.2,
        "a pebble to land on the beam",
    )?;
    Ok(100.0 * most(run.heights(tip).map(f32::abs)))
}

fn throw_ragdoll(trial: &Trial) -> Measured<(Draft, Outcome)> {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    ragdoll(&mut draft, Vec3::Y * 4.0, &moving(vec3(4.0, 0.0, 6.0)));
    let run = trial.run(&draft, 10, 1)?;
    let is_low = |&part: &usize| (0.0..1.0).contains(&run.last()[part].position.y);
    expect(draft.movers.iter().all(is_low), "it to lie on the ground")?;
    Ok((draft, run))
}

pub fn ragdoll_holds(trial: &Trial) -> Measured {
    let (draft, run) = throw_ragdoll(trial)?;
    Ok(100.0 * run.widest_gap(&draft))
}

pub fn ragdoll_rests(trial: &Trial) -> Measured {
    let (draft, run) = throw_ragdoll(trial)?;
    Ok(count(&draft.movers, |part| !run.last()[part].sleeping))
}
