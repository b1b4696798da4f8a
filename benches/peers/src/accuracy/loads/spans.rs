//! Chains, beams, bridges and ropes.

use std::f32::consts::PI;

use bevy::math::{Vec2, Vec3, ops, vec3};

use super::run_still;
use crate::{
    accuracy::{
        measure::*,
        trial::*,
        truth::{beam_of, chain_stretch},
    },
    draft::*,
};

pub fn long_loaded_chain(trial: &Trial) -> Measured {
    chain_stretch(trial, 200, 1000.0, 6)
}

/// As ten tonnes on links of 100 g.
pub fn crane_hook(trial: &Trial) -> Measured {
    chain_stretch(trial, 20, 1e5, 6)
}

pub fn long_welded_beam(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless();
    let tip = beam_of(&mut draft, 40);
    let run = run_still(trial, &mut draft, 5, OFTEN)?;
    Ok(100.0 * most(run.heights(tip).map(f32::abs)))
}

const PLANK_PITCH: f32 = 0.5;

/// Hinged planks of 5 kg hang between two banks, in an arc whose lowest point is the origin.
fn bridge(planks: usize, width: f32) -> Draft {
    /// In radians, at each bank.
    const SLOPE: f32 = 0.35;

    let bend = 2.0 * SLOPE / planks as f32;
    let radius = 0.5 * PLANK_PITCH / ops::sin(0.5 * bend);
    let knot = |index: usize| {
        let angle = bend * index as f32 - SLOPE;
        radius * vec3(ops::sin(angle), 1.0 - ops::cos(angle), 0.0)
    };
    let mut draft = Draft::sleepless();
    let banks = draft.fixed(&sphere(0.01), knot(0).with_z(5.0));
    for index in 0..planks {
        let tilt = (bend * (index as f32 + 0.5) - SLOPE).to_degrees();
        let more = format!("mass: 5, {}", turned(Vec3::Z * tilt));
        let plank = draft.body(
            &cuboid(0.48, 0.08, width),
            knot(index).midpoint(knot(index + 1)),
            &more,
        );
        draft.hinge([plank - 1, plank], knot(index), "");
    }
    draft.hinge([banks + planks, banks], knot(planks), "");
    draft
}

/// It starts within centimetres of its shape at rest, so it can hardly move.
pub fn empty_bridge(trial: &Trial) -> Measured {
    let mut draft = bridge(30, 1.5);
    let planks = draft.movers.clone();
    Ok(top_speed(&run_still(trial, &mut draft, 10, 5)?, &planks))
}

fn bridge_stretch(trial: &Trial, mass: f32) -> Measured {
    const PLANKS: usize = 60;

    let mut draft = bridge(PLANKS, 3.0);
    let load = draft.body(
        &cuboid(2.0, 1.0, 2.0),
        Vec3::Y * 0.6,
        &format!("mass: {mass}"),
    );
    let run = trial.run(&draft, 6, 3)?;
    expect(most(run.heights(load)) < 0.9, "the load to gain no energy")?;
    let lowest = least(run.heights(load));
    expect(
        (-1.0..0.5).contains(&lowest),
        "the bridge to give a little and bear it",
    )?;
    let stretches = run.frames.iter().map(|frame| run.gaps(frame, &draft).sum());
    Ok(100.0 * most(stretches) / (PLANK_PITCH * PLANKS as f32))
}

pub fn load_on_a_bridge(trial: &Trial) -> Measured {
    bridge_stretch(trial, 2000.0)
}

pub fn crate_on_a_bridge(trial: &Trial) -> Measured {
    bridge_stretch(trial, 50.0)
}

/// A rope lies over a post without friction, with a weight on each end.
pub fn rope_over_a_post(trial: &Trial) -> Measured {
    const RADIUS: f32 = 0.5;
    const SEGMENT: f32 = PI * RADIUS / 12.0;

    let (light, heavy, rope) = (8.0, 12.0, 0.1);
    // Twelve segments lie on the post, and 24 hang on each side.
    let knot = |index: i32| {
        let on_post = index.clamp(0, 12);
        let hanging = SEGMENT * (index - on_post).abs() as f32;
        let around = RADIUS * Vec2::from_angle(PI * on_post as f32 / 12.0);
        vec3(-around.x, around.y - hanging, 0.0)
    };
    let (start, end) = (knot(-24), knot(36));
    let mut draft = Draft::sleepless();
    let post = "rotation: Degrees(90, 0, 0), friction: 0";
    draft.fixed_with(&cylinder(RADIUS - 0.025, 2.0), Vec3::ZERO, post);
    let [a, b] = [(start, light), (end, heavy)].map(|(knot, mass)| {
        draft.body(&sphere(0.1), knot - Vec3::Y * 0.1, &format!("mass: {mass}"))
    });
    draft.rope = Some(format!(
        "a: \"{a}\", b: \"{b}\", anchor_a: {}, anchor_b: {}, mass: {rope}, friction: 0, \
         radius: 0.02, posture: (lead: {SEGMENT}, points: [{}])",
        triple(start),
        triple(end),
        list((-23..=36).map(knot)),
    ));
    let run = trial.run(&draft, 1, trial.rate())?;
    let exact = G * (heavy - light) / (heavy + light + rope);
    let acceleration =
        |body: usize| 2.0 * (run.last()[body].position.y - run.first()[body].position.y);
    Ok(most([
        percent_off(acceleration(a), exact),
        percent_off(acceleration(b), -exact),
    ]))
}

/// Moving triangle meshes keep their holes.
pub fn linked_rings(trial: &Trial) -> Measured {
    let (radius, tube_radius) = (0.5, 0.1);
    let (mut draft, ring) = (Draft::may_sleep(), torus(radius, tube_radius));
    draft.fixed(&ring, Vec3::ZERO);
    let [.., last] = [1.0, 2.0, 3.0, 4.0]
        .map(|link| draft.body(&ring, Vec3::Y * -0.6 * link, &turned(Vec3::Y * 90.0 * link)));
    let height = trial.run(&draft, 10, trial.rate())?.last()[last].position.y;
    Ok(100.0 * (height + 4.0 * 2.0 * (radius - tube_radius)).abs())
}
