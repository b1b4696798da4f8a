//! The families of random scenes.

use bevy::math::{Quat, Vec3, Vec3Swizzles, vec3};

use super::{FLOOR_WIDTH, energy, expect_sound_end, gains_nothing, things::Thing};
use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
    outcome::Frame,
};

/// Each thing is far from the others.
pub fn drops(trial: &Trial, dice: &mut Dice, mut draft: Draft, middle: Vec3) -> Measured<()> {
    let things = Vec::from_iter((0..8).map(|lane| {
        let (thing, speed) = (Thing::any(dice), dice.pick(&[0.0, 0.0, 3.0, 10.0]));
        let place = vec3(
            -60.0,
            thing.reach + dice.between(0.05, 2.0),
            25.0 * lane as f32 - 87.0,
        );
        let velocity = moving(speed * vec3(1.0, dice.between(-1.0, 0.0), 0.0));
        let more = format!("density: 800, {velocity}, {}", dice.turn());
        (draft.body(&thing.shape, middle + place, &more), thing)
    }));
    let run = trial.run(&draft, 10, OFTEN)?;
    for (
        body,
        Thing {
            name,
            rolls,
            wobble,
            ..
        },
    ) in things
    {
        expect(
            gains_nothing(&run, &[(body, 1.0)], G * wobble),
            &format!("no {name} to gain energy"),
        )?;
        let end = run.last()[body];
        // It may have rolled off the edge.
        if (end.position - middle).xz().abs().max_element() < 0.5 * FLOOR_WIDTH - 5.0 {
            expect_sound_end(trial, &run, body, name)?;
            expect(
                rolls || end.sleeping,
                &format!("each {name} to come to rest"),
            )?;
        }
    }
    Ok(())
}

/// A stack is at most six times as high as it is wide.
pub fn stacks(trial: &Trial, dice: &mut Dice, mut draft: Draft, middle: Vec3) -> Measured<()> {
    let Thing {
        name, shape, size, ..
    } = Thing::stackable(dice);
    let levels = (3 + dice.below(18)).min((6.0 * (size.x / size.y)) as usize);
    for level in 0..levels {
        let untidy = size.x * dice.vector(vec3(0.02, 0.0, 0.02));
        let place = middle + untidy.with_y(1.01 * size.y * (level as f32 + 0.5));
        draft.body(&shape, place, "density: 800");
    }
    let run = trial.run(&draft, 5, 5 * trial.rate())?;
    let (start, end, pile) = (run.first(), run.last(), &draft.movers);
    let sag = percent_off(
        end[pile[levels - 1]].position.y,
        size.y * (levels as f32 - 0.5),
    );
    expect(sag < 2.0, &format!("the {name} stack to keep its height"))?;
    // 0.3 mm is the rounding of a position 2 km out.
    let stays = |&body: &usize| {
        (end[body].position - start[body].position).xz().length() < 0.05 * size.x + 3e-4
    };
    expect(
        pile.iter().all(stays),
        &format!("the {name} stack to stand"),
    )?;
    expect(
        pile.iter().all(|&body| end[body].sleeping),
        &format!("the {name} stack to come to rest"),
    )
}

/// The rods are joined end to end in a tree, and collide only with the floor.
pub fn linkages(trial: &Trial, dice: &mut Dice, mut draft: Draft, middle: Vec3) -> Measured<()> {
    let (start, mut masses) = (middle + Vec3::Y * dice.between(2.0, 4.0), Vec::new());
    let root = if dice.flip() {
        draft.fixed_with(&sphere(0.01), start, "collides_with: []")
    } else {
        let root = draft.body(&sphere(0.01), start, "collides_with: [], mass: 1");
        masses.push((root, 1.0));
        root
    };
    let mut tips = vec![(root, start)];
    for _ in 0..2 + dice.below(8) {
        let (parent, anchor) = dice.pick(&tips[tips.len().saturating_sub(2)..]);
        let (length, thickness) = (dice.between(0.3, 1.0), dice.magnitude(0.005, 0.1));
        let (heading, mass) = (dice.within(50.0), dice.magnitude(0.1, 100.0));
        let along = Quat::from_rotation_y(heading.to_radians()) * Vec3::X;
        let more = format!(
            "{}, mass: {mass}, layers: [1], collides_with: [0]",
            turned(Vec3::Y * heading)
        );
        let rod = draft.body(
            &cuboid(length, thickness, thickness),
            anchor + 0.5 * length * along,
            &more,
        );
        let (kind, more) = any_joint(dice, along);
        draft.joint(kind, [parent, rod], anchor, &more);
        masses.push((rod, mass));
        tips.push((rod, anchor + length * along));
    }
    let run = trial.run(&draft, 5, OFTEN)?;
    expect(
        gains_nothing(&run, &masses, 0.0),
        "the rods to gain no energy",
    )?;
    for &(rod, _) in &tips[1..] {
        expect_sound_end(trial, &run, rod, "rod")?;
    }
    expect(
        run.widest_gap(&draft) < 0.01,
        "the joints to hold within a centimetre",
    )
}

/// A kind of joint and its fields, for a rod that points `along`.
fn any_joint(dice: &mut Dice, along: Vec3) -> (&'static str, String) {
    let (along, axis) = (triple(along), triple(dice.direction()));
    let (swing, low, high) = (
        dice.between(10.0, 80.0),
        dice.between(-90.0, 0.0),
        dice.between(0.0, 90.0),
    );
    match dice.below(5) {
        0 => ("Fixed", String::new()),
        1 => ("Spherical", String::new()),
        2 => (
            "Spherical",
            format!("axis: {along}, swing_degrees: {swing}"),
        ),
        3 => ("Revolute", format!("axis: {axis}")),
        _ => (
            "Revolute",
            format!("axis: {axis}, limits_degrees: ({low}, {high})"),
        ),
    }
}

/// It lands on its feet as often as not.
pub fn ragdolls(trial: &Trial, dice: &mut Dice, mut draft: Draft, middle: Vec3) -> Measured<()> {
    let (turn, clearance) = if dice.flip() {
        (turned(dice.vector(vec3(4.0, 180.0, 0.0))), 0.0)
    } else {
        (dice.turn(), 1.9)
    };
    let place = middle + Vec3::Y * (clearance + dice.between(0.05, 2.0));
    draft.ragdoll = Some(format!("position: {}, {turn}", triple(place)));
    let run = trial.run(&draft, 5, OFTEN)?;
    let mut parts = draft.shapes.len()..run.first().bodies.len();
    let height = |frame: &Frame| mean(parts.clone().map(|part| frame[part].position.y));
    let rise = most(run.frames.iter().map(height)) - height(run.first());
    expect(rise < 0.15, "the ragdoll to gain no energy")?;
    parts.try_for_each(|part| expect_sound_end(trial, &run, part, "part"))
}

/// Its tip may crack like a whip, but the whole starts under 3 m and can gain nothing.
pub fn ropes(trial: &Trial, dice: &mut Dice, mut draft: Draft, middle: Vec3) -> Measured<()> {
    let span = dice.between(2.0, 8.0);
    draft.rope = Some(format!(
        "anchor_a: {}, anchor_b: {}, length: {}, radius: {}, loose: {}, sag: (-1, 0, {span})",
        triple(middle + Vec3::Y * dice.between(0.5, 3.0)),
        triple(middle + vec3(span, 2.0, 1.0)),
        (span + 1.0) * dice.between(1.05, 1.6),
        dice.magnitude(0.004, 0.03),
        dice.flip(),
    ));
    let run = trial.run(&draft, 4, OFTEN)?;
    let energies = run
        .frames
        .iter()
        .map(|frame| mean(frame.segments().iter().map(energy)));
    expect(most(energies) < G * 3.5, "the rope to gain no energy")?;
    let lowest = least(
        run.last()
            .segments()
            .iter()
            .map(|segment| segment.position.y),
    );
    expect(lowest > -0.05, "no segment under the floor")
}
