//! Things of any size and thinness are dropped, thrown and stacked on floors of every kind.
//!
//! `IMPETUS_SEEDS=100` tries a hundred times the seeds.

use super::laws::log_between;
use super::meshes::ground;
use super::*;
use crate::common::Dice;

/// Nothing is thinner than a sheet of card.
const THINNEST: f32 = 3e-4;

pub fn for_seeds(count: u64, trial: impl Fn(u64) -> Result<(), String>) {
    let factor = std::env::var("IMPETUS_SEEDS").map_or(1, |it| it.parse().unwrap());
    let faults =
        (0..count * factor).filter_map(|seed| Some(format!("{seed}: {}", trial(seed).err()?)));
    let faults = Vec::from_iter(faults);
    assert!(
        faults.is_empty(),
        "{} seeds break a law\n{}",
        faults.len(),
        faults.join("\n")
    );
}

pub fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// A level floor with its top at zero, `width` across. Gives its name.
pub fn add_floor(rig: &mut Rig, dice: &mut Dice, width: f32) -> String {
    let cells = [1, 5, 16][dice.below(3)];
    let cell = width / cells as f32;
    let along = |i: usize| i as f32 * cell - 0.5 * width;
    let (name, pieces) = match dice.below(5) {
        4 => {
            let (size, far) = (cell / 4.0, 2 * cells as i32);
            let slab = [
                glam::IVec3::new(-far, -2, -far),
                glam::IVec3::new(far - 1, -1, far - 1),
            ];
            ("voxels", vec![super::voxels::grid(size, &[slab])])
        }
        0 => (
            "slab",
            vec![block(width, 0.1 * width, width).at(0.0, -0.05 * width, 0.0)],
        ),
        1 => {
            let tile = |i| Vec3::new(along(i / cells), -0.6 * cell, along(i % cells)) + 0.5 * cell;
            let tiles = (0..cells * cells).map(|i| block(cell, 0.2 * cell, cell).placed(tile(i)));
            ("tiles", tiles.collect())
        }
        2 => ("height field", vec![ground(cells, width, |_, _| 0.0)]),
        _ => {
            // A fan, whose triangles are long and thin.
            let count = 8 * cells as u32;
            let rim = (0..count).map(|i| heading(360.0 * i as f32 / count as f32) * width);
            let fan = ColliderShape::TriangleMesh {
                vertices: rim.chain([Vec3::ZERO]).collect(),
                triangles: (0..count).map(|i| [count, (i + 1) % count, i]).collect(),
            };
            ("fan", vec![thing(fan)])
        }
    };
    for piece in pieces {
        rig.add(piece.fixed());
    }
    format!("{name} of {cells}")
}

/// Its longest side is from 2 mm to 50 m, and each other up to 300 times shorter.
fn any_sides(dice: &mut Dice) -> Vec3 {
    let length = log_between(dice, 0.002, 50.0);
    let mut shorter = || (length / log_between(dice, 1.0, 300.0)).max(THINNEST);
    Vec3::new(length, shorter(), shorter())
}

/// With whether it can roll.
fn any_thing(dice: &mut Dice, sides: Vec3) -> (Thing, bool) {
    let cylinder = |radius, height| thing(ColliderShape::Cylinder { radius, height });
    let cone = |radius, height| thing(ColliderShape::Cone { radius, height });
    let border_radius = 0.25 * sides.min_element();
    let size = sides - 2.0 * border_radius;
    match dice.below(10) {
        0 | 1 => (block(sides.x, sides.y, sides.z), false),
        6 => (cone(0.5 * sides.x, sides.y), true),
        7 => (cone(0.5 * sides.y, sides.x), true),
        8 => (
            thing(ColliderShape::RoundCuboid {
                size,
                border_radius,
            }),
            false,
        ),
        9 => {
            let (radius, height) = (0.5 * size.x, size.y);
            (
                thing(ColliderShape::RoundCylinder {
                    radius,
                    height,
                    border_radius,
                }),
                true,
            )
        }
        2 => (cylinder(0.5 * sides.x, sides.y), true),
        3 => (cylinder(0.5 * sides.y, sides.x), true),
        4 => {
            let (radius, length) = (0.5 * sides.y, sides.x - 0.9 * sides.y);
            (thing(ColliderShape::Capsule { radius, length }), true)
        }
        _ => {
            // The ends of its axes keep it from being flat.
            let mut points =
                Vec::from_iter(Vec3::AXES.into_iter().flat_map(|it| [it * 0.4, it * -0.4]));
            points.extend((0..2 + dice.below(12)).map(|_| dice.vector(0.5)));
            let points = points.into_iter().map(|point| point * sides).collect();
            (thing(ColliderShape::ConvexHull { points }), false)
        }
    }
}

pub fn rig_for(seed: u64) -> Rig {
    Rig::sleepy().with(|settings| settings.time_step = [STEP, 1.0 / 64.0][seed as usize % 2])
}

/// The height of a body's lowest point.
fn lowest(rig: &Rig, id: BodyId) -> f32 {
    let state = rig.state();
    let part = &state.parts[state.parts_of_body.first(id).unwrap()];
    let pose = part.pose_in(rig.frame(id));
    pose.position.y
        - part
            .shape
            .support_distance(pose.rotation.inverse() * Vec3::NEG_Y)
}

#[test]
fn what_is_dropped_or_thrown_lands_and_rests() {
    for_seeds(100, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        let sides = any_sides(&mut dice);
        let (length, thickness) = (sides.x, sides.min_element());
        // However small a thing is, it may fall from a table.
        let scale = length.max([0.0, 0.5][dice.below(2)]);
        let width = 24.0 * scale;
        let floor = add_floor(&mut rig, &mut dice, width);
        let (shape, rolls) = any_thing(&mut dice, sides);
        let name = format!("{:.12} {sides} on {floor}", format!("{:?}", shape.shape));
        let start = dice
            .vector(scale)
            .with_y(length + dice.between(0.0, 2.0) * scale);
        let speed = (G * scale).sqrt() * [0.0, 0.5, 2.0][dice.below(3)];
        let thrown = shape.placed(start).turned(dice.vector(3.0)).weighing(1.0);
        let id = rig.add(
            thrown
                .moving(dice.vector(speed))
                .spinning(dice.vector(speed / scale)),
        );

        let energy = |rig: &Rig| rig.kinetic_energy(id) + G * rig.frame(id).position.y;
        let (first, step) = (energy(&rig), rig.state().settings.time_step);
        let mut lags = 0;
        for count in 0..((6.0 + 12.0 * scale.sqrt()) / step) as usize {
            let (from, speed) = (rig.frame(id).position, rig[id].linear_velocity.length());
            rig.step();
            let (to, when) = (rig.frame(id).position, || format!("{name}, step {count}"));
            if to.with_y(0.0).abs().max_element() > 0.5 * width - length {
                return Ok(());
            }
            require(to.y > 0.0, || {
                format!("{}: it is through the floor", when())
            })?;
            // A velocity lags its place by half a substep.
            let most = 1.03 * first + G * step * speed.max(G * step);
            require(energy(&rig) < most, || {
                format!("{}: it gained energy", when())
            })?;
            let way = speed.min(rig[id].linear_velocity.length()) * step;
            let lags_now = from.distance(to) < 0.25 * way - G * step * step;
            lags = if lags_now { lags + 1 } else { 0 };
            require(lags < 4, || {
                format!("{}: it does not move as its velocity says", when())
            })?;
            if rig.state().is_asleep(id) {
                let height = lowest(&rig, id);
                return require(height.abs() < 0.1 * thickness + 1e-4, || {
                    format!("{}: it rests {height} m above the floor", when())
                });
            }
        }
        require(rolls, || format!("{name}: it does not come to rest"))
    });
}

#[test]
fn what_is_stacked_stands() {
    for_seeds(30, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        let width = log_between(&mut dice, 0.002, 50.0);
        let height = (width / log_between(&mut dice, 1.0, 300.0)).max(THINNEST);
        let floor = add_floor(&mut rig, &mut dice, 6.0 * width);
        let (border_radius, core) = (0.2 * height, 0.6 * height);
        let shape = match dice.below(4) {
            0 => block(width, height, width * dice.between(1.0, 2.0)),
            2 => thing(ColliderShape::RoundCuboid {
                size: Vec3::new(width, core, width),
                border_radius,
            }),
            3 => thing(ColliderShape::RoundCylinder {
                radius: 0.5 * width,
                height: core,
                border_radius,
            }),
            _ => thing(ColliderShape::Cylinder {
                radius: 0.5 * width,
                height,
            }),
        };
        let count = (3 + dice.below(14)).min((5.0 * width / height) as usize);
        let name = format!("{count} of {:?} on {floor}", shape.shape);
        let stack = Vec::from_iter((0..count).map(|level| {
            let place = dice
                .vector(0.02 * width)
                .with_y(1.01 * height * (level as f32 + 0.5));
            (rig.add(shape.clone().placed(place).weighing(1.0)), place)
        }));
        rig.run(3.0 + 2.0 * width.sqrt());
        for (level, (id, place)) in stack.into_iter().enumerate() {
            let (now, right) = (rig.position(id), height * (level as f32 + 0.5));
            let slid = (now - place).with_y(0.0).length() / width;
            require(slid < 0.05, || {
                format!("{name}: {level} slid by {slid} widths")
            })?;
            require((now.y - right).abs() < 0.02 * (right + height), || {
                format!("{name}: {level} is at {} of its height", now.y / right)
            })?;
            require(rig.state().is_asleep(id), || {
                format!("{name}: it does not come to rest")
            })?;
        }
        Ok(())
    });
}

#[test]
fn what_a_piston_crushes_stays_above_the_floor() {
    for_seeds(40, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        let sides = any_sides(&mut dice);
        let length = sides.x;
        let floor = add_floor(&mut rig, &mut dice, 400.0 * length);
        let (shape, _) = any_thing(&mut dice, sides);
        let name = format!("{:.12} {sides} on {floor}", format!("{:?}", shape.shape));
        let id = rig.add(
            shape
                .placed(dice.vector(length).with_y(length))
                .turned(dice.vector(3.0)),
        );
        rig.run(1.0 + 2.0 * length.sqrt());
        let seconds = log_between(&mut dice, 0.02, 2.0);
        let piston = block(4.0 * length, length, 4.0 * length).kinematic();
        let piston = piston.placed(rig.position(id).with_y(2.0 * length));
        rig.add(piston.moving(Vec3::NEG_Y * 4.0 * length / seconds));
        let depth = rig.most(seconds + 0.2, |rig| {
            let place = rig.frame(id).position;
            if place.abs().max_element() < 190.0 * length {
                -place.y
            } else {
                f32::MIN
            }
        });
        require(depth < 0.0, || {
            format!("{name}: {depth} m under, in {seconds} s")
        })
    });
}

#[test]
fn a_stack_that_is_kept_awake_does_not_creep() {
    for (count, side) in [(4, 0.5), (3, 0.3), (5, 0.6), (8, 1.0), (4, 0.05)] {
        let mut rig = Rig::new();
        rig.add(floor());
        let cubes = (0..count)
            .map(|i| rig.add(block(side, side, side).at(0.0, side * (i as f32 + 0.5), 0.0)));
        let top = cubes.last().unwrap();
        rig.run(3.0);
        let start = rig.position(top);
        rig.run(10.0);
        assert_near(rig.position(top), start, 2e-4 * side);
    }
}

#[test]
fn what_piles_up_on_a_rising_lift_stays_on_it() {
    for_seeds(10, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        let speed = log_between(&mut dice, 0.3, 6.0);
        let lift = rig.add(
            ground(1, 100.0, |_, _| 0.0)
                .kinematic()
                .moving(Vec3::Y * speed),
        );
        let things = Vec::from_iter((0..8).map(|level| {
            let sides = Vec3::new(0.09, 0.06, log_between(&mut dice, THINNEST, 0.05));
            let place = dice.vector(0.01) + Vec3::Y * (0.2 + 0.11 * level as f32);
            let (shape, _) = any_thing(&mut dice, sides);
            rig.add(shape.placed(place).turned(dice.vector(3.0)))
        }));
        rig.run(1.5);
        let is_below = |&&id: &&BodyId| rig.frame(id).position.y < rig.position(lift).y;
        let lost = things.iter().filter(is_below).count();
        require(lost == 0, || format!("{lost} fell through at {speed} m/s"))
    });
}

#[test]
fn a_crate_on_a_card_sleeps() {
    for seed in 0..2 {
        let mut rig = rig_for(seed);
        rig.add(floor());
        rig.add(
            block(0.063, THINNEST, 0.088)
                .at(0.0, 0.5 * THINNEST, 0.0)
                .weighing(0.0017),
        );
        let load = block(0.4, 0.4, 0.4).at(0.0, 1.2, 0.0).weighing(20.0);
        let load = rig.add(load.turned(Vec3::new(0.05, 0.0, 0.035)));
        rig.run(10.0);
        assert!(rig.state().is_asleep(load));
    }
}

/// A triangle can lie over such a tip and hold it down, while the next one lies under it.
#[test]
fn a_tip_that_has_pierced_a_floor_comes_back_out() {
    for_seeds(60, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        let height = log_between(&mut dice, 1.0, 20.0);
        let radius = height * dice.between(0.1, 0.2);
        let floor = add_floor(&mut rig, &mut dice, 24.0 * height);
        let base = (0..5).map(|corner| heading(72.0 * corner as f32) * radius);
        let points = (base.chain([Vec3::Y * height])).map(|it| it - Vec3::Y * 0.5 * height);
        let shape = match dice.below(2) {
            0 => ColliderShape::Cone { radius, height },
            _ => ColliderShape::ConvexHull {
                points: points.collect(),
            },
        };
        let name = format!("{:.12} of {height} m on {floor}", format!("{shape:?}"));
        // It lies nearly on its side, with its tip lowest.
        let dip = radius / height + dice.between(0.02, 0.06);
        let across = heading(dice.between(0.0, 360.0));
        let depth = radius * dice.between(0.05, 0.2);
        let place = dice
            .vector(height)
            .with_y(0.5 * height * libm::sinf(dip) - depth);
        let turn = across * (std::f32::consts::FRAC_PI_2 + dip);
        let id = rig.add(thing(shape).placed(place).turned(turn));
        rig.run(3.0);
        let sunk = -lowest(&rig, id);
        require(sunk < 0.05 * depth + 1e-3, || {
            format!("{name}: {sunk} m of {depth} are left")
        })
    });
}

/// Its foot is under the upper floor, but it has not pierced that.
#[test]
fn a_ladder_through_a_hatch_is_not_pulled_up() {
    for_seeds(20, |seed| {
        let (mut dice, mut rig) = (Dice(seed), rig_for(seed));
        rig.add(floor());
        let (thickness, slope) = (dice.between(0.02, 0.1), dice.between(0.4, 0.5));
        // The upper floor is a sheet at a height of 1 m. Its gap just lets the ladder through.
        let rim = 1.5 - 1.1 * thickness / libm::sinf(slope);
        let corners = [-9.0, rim, 1.5, 9.0].map(|x| [-9.0, 9.0].map(|z| Vec3::new(x, 1.0, z)));
        let sheet = ColliderShape::TriangleMesh {
            vertices: corners.concat(),
            triangles: vec![[0, 1, 2], [1, 3, 2], [4, 5, 6], [5, 7, 6]],
        };
        rig.add(thing(sheet).fixed());
        // It lies on the rim at x = 1.5, and a little way in it.
        let sunk = dice.between(0.1, 0.4) * thickness;
        let along = Vec3::new(libm::cosf(slope), libm::sinf(slope), 0.0);
        let above = Vec3::Z.cross(along) * (0.5 * thickness - sunk);
        let place = Vec3::new(1.5, 1.0, 0.0) + above + along * (2.5 - 1.0 / libm::sinf(slope));
        let ladder = block(5.0, thickness, 0.5).placed(place);
        let id = rig.add(ladder.turned(Vec3::Z * slope));
        let highest = rig.most(0.2, |rig| lowest(rig, id));
        require(highest < 0.2, || format!("its foot rose to {highest} m"))
    });
}
