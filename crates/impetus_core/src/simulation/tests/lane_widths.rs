//! A wider batch gives each body, contact and joint other neighbours. None of them may notice.

use super::things::{add_floor, for_seeds, require};
use super::*;
use crate::common::Dice;

/// A thing that may have any of the properties for which a batch takes another path.
fn any_thing(dice: &mut Dice) -> Thing {
    let mut thing = match dice.below(8) {
        6 => block(0.45, 0.03, 0.05),
        7 => ball(0.2),
        index => shapes(0.2)[index].clone(),
    };
    match dice.below(14) {
        0 | 1 => thing = thing.bouncy(dice.between(0.1, 1.0)),
        2 => thing.def.locks.translation[0] = true,
        3 => thing.def.locks.rotation[dice.below(3)] = true,
        4 => thing.def.dominance = 1,
        5 => thing.def.max_speeds = [2.0, 3.0],
        6 => (thing.def.linear_damping, thing.def.angular_damping) = (1.0, 2.0),
        7 => thing.material.rolling_resistance = 0.1,
        8 => thing = thing.spinning(dice.vector(60.0)),
        _ => {}
    }
    thing
}

fn any_kind(dice: &mut Dice) -> JointKind {
    let free = JointAxis::default();
    match dice.below(8) {
        0 => JointKind::Revolute(free),
        1 => JointKind::Revolute(limited(-0.3, 0.5)),
        2 => JointKind::Prismatic(limited(-0.1, 0.1)),
        3 => JointKind::Fixed(None),
        4 => JointKind::Spherical {
            swing_limit: Some(0.6),
            cone_friction: 0.0,
            turns: [limited(-0.3, 0.3), free, free],
        },
        _ => ball_joint(),
    }
}

/// A pile and chains of all sorts.
fn medley(seed: u64) -> Rig {
    let (mut dice, mut rig) = (Dice(seed), Rig::new());
    add_floor(&mut rig, &mut dice, 60.0);
    for i in 0..48 {
        let cell = Vec3::new((i % 4) as f32, (2 + i / 16) as f32, (i / 4 % 4) as f32);
        let thing = any_thing(&mut dice).turned(dice.vector(3.0));
        rig.add(thing.placed(0.7 * cell));
    }
    for chain in 0..12 {
        let start = Vec3::new(5.0, [1.0, 6.0][chain % 2], chain as f32);
        let mut last = rig.add(ball(0.05).placed(start).fixed());
        for link in 1..2 + dice.below(4) {
            let place = start + Vec3::X * 0.7 * link as f32;
            let next = rig.add(any_thing(&mut dice).placed(place));
            let anchor = place - Vec3::X * 0.35;
            rig.join([last, next], anchor, Vec3::Z, any_kind(&mut dice));
            last = next;
        }
    }
    rig
}

#[test]
fn no_lane_feels_its_neighbours() {
    for_seeds(8, |seed| {
        let mut rigs = [SimdMode::Auto, SimdMode::Baseline].map(|simd| {
            let mut rig = medley(seed);
            rig.simulation.execution.simd = simd;
            rig
        });
        (0..90).try_for_each(|step| {
            rigs.iter_mut().for_each(Rig::step);
            require(rigs[0].state().hash() == rigs[1].state().hash(), || {
                format!("the widths differ at step {step}")
            })
        })
    });
}
