//! Bodies with joints, and ropes.

use std::f32::consts::TAU;

use bevy::math::{Quat, Vec3, Vec3Swizzles, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
};

/// The library's own ragdoll. Nothing pushes it, so it cannot rise.
pub fn ragdoll_lands_on_its_feet(trial: &Trial) -> Measured {
    let rises = [0.1, 0.2, 0.25, 0.5, 2.0].into_iter().map(|drop| {
        let mut draft = Draft::may_sleep();
        ground(&mut draft, 200.0);
        draft.ragdoll = Some(format!("position: (0, {drop}, 0)"));
        let run = trial.run(&draft, 3, OFTEN)?;
        // The pelvis is its first part.
        let pelvis = draft.shapes.len();
        Ok(most(run.heights(pelvis)) - run.first()[pelvis].position.y)
    });
    Ok(100.0 * most(rises.collect::<Measured<Vec<_>>>()?))
}

/// Three rods of 1 kg and 1 m fall from level, on hinges that are not parallel. Their 44 J allow 9.4 m/s.
pub fn hinged_rods(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    draft.fixed_with(&sphere(0.001), Vec3::ZERO, "collides_with: []");
    for (x, axis) in [(0.0, Vec3::Z), (1.0, vec3(0.0, 0.6, 0.8)), (2.0, Vec3::Z)] {
        let rod = draft.body(&cuboid(1.0, 0.005, 0.005), Vec3::X * (x + 0.5), "mass: 1");
        draft.joint(
            "Revolute",
            [rod - 1, rod],
            Vec3::X * x,
            &format!("axis: {}", triple(axis)),
        );
    }
    Ok(top_speed(&trial.run(&draft, 10, OFTEN)?, &draft.movers))
}

/// A rope of 10 m hangs from a point 2 m above the ground.
fn fastest_segment(trial: &Trial, more: &str, seconds: u32) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    draft.rope = Some(format!("anchor_a: (0, 2, 0), length: 10, {more}"));
    let run = trial.run(&draft, seconds, OFTEN)?;
    let segments = run.frames.iter().flat_map(|frame| frame.segments());
    Ok(most(segments.map(|segment| segment.speed())))
}

pub fn slack_rope_starts_in_the_floor(trial: &Trial) -> Measured {
    fastest_segment(trial, "anchor_b: (6, 2, 3), loose: true", 2)
}

/// Its slack lies sideways, so that it starts clear of the ground.
pub fn cord_falls_on_the_floor(trial: &Trial) -> Measured {
    fastest_segment(
        trial,
        "anchor_b: (6, 3, 3), radius: 0.005, sag: (-0.3, 0, 0.6)",
        3,
    )
}

/// A door of 100 g, joined to a post at the origin.
fn door(place: Vec3, joint: &str, more: &str) -> (Draft, usize) {
    let mut draft = Draft::may_sleep();
    let post = draft.fixed(&sphere(0.01), Vec3::ZERO);
    let door = draft.body(&cuboid(1.0, 2.0, 0.05), place, "");
    draft.joint(joint, [post, door], Vec3::ZERO, more);
    (draft, door)
}

pub fn motor_against_its_limit(trial: &Trial) -> Measured {
    let hinge = "axis: (0, 1, 0), limits_degrees: (0, 90), motor: (degrees_per_second: 90, max_torque: 1e4)";
    let (draft, door) = door(Vec3::X * 0.5, "Revolute", hinge);
    let run = trial.run(&draft, 10, OFTEN)?;
    let opened = swept(
        run.track(door).map(|state| state.rotation * Vec3::X),
        Vec3::Y,
    );
    Ok((opened.to_degrees() - 90.0).abs())
}

pub fn slider_against_its_limit(trial: &Trial) -> Measured {
    let rail = "axis: (1, 0, 0), limits: (0, 1), motor: (speed: 1, max_force: 1e6)";
    let (draft, door) = door(Vec3::ZERO, "Prismatic", rail);
    Ok(100.0 * (trial.run(&draft, 10, trial.rate())?.last()[door].position.x - 1.0).abs())
}

/// It falls 3 m on four hinged wheels, without restitution.
pub fn cart_lands_dead(trial: &Trial) -> Measured {
    const DROP: f32 = 3.0;
    const RIDE_HEIGHT: f32 = 0.7;

    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let chassis = draft.body(
        &cuboid(4.0, 0.4, 1.5),
        Vec3::Y * (RIDE_HEIGHT + DROP),
        "mass: 1200",
    );
    wheels(&mut draft, chassis, DROP, "mass: 20");
    let falling = ((2.0 * DROP / G).sqrt() * trial.rate() as f32 / OFTEN as f32).ceil();
    let run = trial.run(&draft, 3, OFTEN)?;
    Ok(100.0 * (most(run.heights(chassis).skip(falling as usize)) - RIDE_HEIGHT))
}

/// A spur gear about Z.
fn gear(teeth: u32) -> String {
    /// The pitch diameter for each tooth, in metres. The other sizes are multiples of it.
    const MODULE: f32 = 0.05;

    let radius = 0.5 * teeth as f32;
    let profile = [(-1.4, 0.85), (0.0, 0.68), (0.9, 0.3)].into_iter();
    let tooth = hull(profile.flat_map(|(out, half_width)| {
        let corners = [(-1.0, -2.0), (-1.0, 2.0), (1.0, -2.0), (1.0, 2.0)];
        corners.map(|(side, z)| MODULE * vec3(radius + out, side * half_width, z))
    }));
    let hub = (
        cylinder(MODULE * (radius - 1.3), MODULE * 4.0),
        Vec3::ZERO,
        turned(Vec3::X * 90.0),
    );
    let turns = (0..teeth).map(|index| turned(Vec3::Z * 360.0 * index as f32 / teeth as f32));
    compound(
        [hub]
            .into_iter()
            .chain(turns.map(|turn| (tooth.clone(), Vec3::ZERO, turn))),
    )
}

/// Twelve teeth at five turns a second drive twenty-four.
pub fn gears(trial: &Trial) -> Measured {
    let (mut draft, material) = (Draft::may_sleep(), "density: 2000, friction: 0.1");
    let frame = draft.fixed(&sphere(0.01), Vec3::Z * 5.0);
    let small = draft.body(&gear(12), Vec3::ZERO, material);
    let large = draft.body(
        &gear(24),
        Vec3::X * 0.9,
        &format!("{material}, rotation: Degrees(0, 0, 7.5)"),
    );
    draft.hinge(
        [frame, small],
        Vec3::ZERO,
        "motor: (degrees_per_second: 1800, max_torque: 2e4)",
    );
    draft.hinge([frame, large], Vec3::X * 0.9, "");
    let run = trial.run(&draft, 3, OFTEN)?;
    // It has about two seconds to come up to speed.
    let spin = mean(run.track(large).skip(60).map(|state| state.spin.z));
    Ok(percent_off(-2.0 * spin, 5.0 * TAU))
}

/// Beads of 20 g, 10 cm apart, hang by two corners and carry nothing.
pub fn hanging_net(trial: &Trial) -> Measured {
    const SIDE: usize = 25;

    let (mut draft, at) = (Draft::may_sleep(), |bead| 0.1 * cell(bead, SIDE).zyx());
    for bead in 0..SIDE * SIDE {
        if bead == 0 || bead == SIDE - 1 {
            draft.fixed(&sphere(0.03), at(bead));
        } else {
            draft.body(&sphere(0.03), at(bead), "mass: 0.02");
        }
        let neighbours = [(bead + SIDE, bead / SIDE), (bead + 1, bead % SIDE)];
        for (next, _) in neighbours.into_iter().filter(|&(_, line)| line + 1 < SIDE) {
            draft.joint("Spherical", [bead, next], at(bead).midpoint(at(next)), "");
        }
    }
    Ok(100.0 * trial.run(&draft, 2, trial.rate() / 4)?.widest_gap(&draft))
}

/// A pendulum of 10 m swings by a degree. It is slow at the end of each swing, but not at rest.
pub fn pendulum_freezes(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    let pivot = draft.fixed(&sphere(0.01), Vec3::ZERO);
    let start = Quat::from_rotation_z(1_f32.to_radians()) * Vec3::NEG_Y * 10.0;
    let bob = draft.body(&sphere(0.5), start, "");
    draft.joint("Spherical", [pivot, bob], Vec3::ZERO, "");
    let end = trial.run(&draft, 10, trial.rate())?.last()[bob];
    Ok(if end.sleeping {
        100.0 * end.position.x.abs()
    } else {
        0.0
    })
}
