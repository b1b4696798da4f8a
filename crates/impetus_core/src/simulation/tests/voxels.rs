//! Grids of voxels collide as one solid, and an edit disturbs only what is near it.

use glam::{IVec3, ivec3};

use super::meshes::ground;
use super::*;
use crate::common::Dice;
use crate::geometry::Voxels;

pub fn grid(size: f32, boxes: &[[IVec3; 2]]) -> Thing {
    thing(ColliderShape::Voxels(Voxels::from_boxes(
        Vec3::splat(size),
        boxes.iter().copied(),
    )))
}

/// Static, 20 m square and a metre thick, with its top at zero.
pub fn terrain() -> Thing {
    grid(0.25, &[[ivec3(-40, -4, -40), ivec3(39, -1, 39)]]).fixed()
}

/// A metre wide and half as high, about its origin, so that it is cut into eight boxes.
fn brick() -> Thing {
    grid(0.125, &[[ivec3(-4, -2, -4), ivec3(3, 1, 3)]])
}

fn edit(rig: &mut Rig, id: BodyId, change: impl FnOnce(&mut Voxels)) {
    let mut def = rig.state().collider(ColliderId(id.0)).unwrap().clone();
    let mut grid = def.solid.shape.as_voxels().unwrap().clone();
    change(&mut grid);
    def.solid = Arc::new(Solid::new(&ColliderShape::Voxels(grid)).unwrap());
    rig.apply(Command::SetCollider(ColliderId(id.0), def));
    rig.apply(Command::Weigh(id));
}

#[test]
fn things_slide_and_roll_over_any_kind_of_grid_as_over_a_slab() {
    let mut faults = Vec::new();
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        for (speed, degrees) in [(1.0, 0.0), (8.0, 0.0), (8.0, 33.0), (30.0, 200.0)] {
            let velocity = heading(degrees) * speed;
            let rolling = ball(0.25).spinning(Vec3::Y.cross(velocity) / 0.25);
            let sliders = [
                rolling,
                block(0.8, 0.5, 0.8).rough(0.0),
                block(3.0, 0.5, 3.0).rough(0.0),
                brick().rough(0.0),
            ];
            for (index, slider) in sliders.into_iter().enumerate() {
                let (mut rig, mut deck) = (Rig::new(), terrain().rough(0.0).weighing(1e3));
                deck.def.kind = kind;
                rig.add(floor().at(0.0, -1.5, 0.0));
                rig.add(deck);
                rig.run(0.2);
                let id = rig.add(
                    slider
                        .placed((heading(degrees) * -5.0).with_y(0.25))
                        .moving(velocity),
                );
                let bump = rig.most((10.0 / speed).min(3.0), |rig| rig[id].linear_velocity.y);
                let lost = rig[id].linear_velocity.distance(velocity) / speed;
                if bump > 0.01 || lost > 0.005 {
                    faults.push((kind, speed, degrees, index, bump, lost));
                }
            }
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn a_grid_slides_over_a_post_without_catching_on_its_own_seams() {
    let mut rig = Rig::new();
    rig.add(block(0.3, 1.0, 0.3).at(0.0, -0.5, 0.0).fixed().rough(0.0));
    let mut plank = grid(0.1, &[[ivec3(-30, 0, -2), ivec3(29, 0, 1)]]).rough(0.0);
    plank.def.locks.rotation = [true; 3];
    let id = rig.add(plank.at(-2.5, 0.0, 0.0).moving(Vec3::X * 2.0));
    rig.run(2.5);
    assert_near(rig.position(id), Vec3::X * 2.5, 0.01);
}

#[test]
fn a_ball_bounces_straight_off_a_seam() {
    for offset in [0.0, 1e-4, 1e-3, 1e-2] {
        let mut rig = Rig::new();
        rig.add(terrain().bouncy(0.8));
        let id = rig.add(ball(0.1).at(2.0 + offset, 2.1, -offset).bouncy(0.8));
        rig.run(0.8);
        assert_close(
            rig.most(0.8, |rig| rig.position(id).y),
            0.1 + 2.0 * 0.64,
            0.03,
        );
        assert!(
            rig[id].linear_velocity.with_y(0.0).length() < 5e-3,
            "{offset}"
        );
    }
}

#[test]
fn a_dynamic_grid_keeps_its_shape_against_every_floor() {
    // A table, whose legs straddle a ridge.
    let table = grid(
        0.25,
        &[
            [ivec3(-4, 4, -2), ivec3(3, 4, 1)],
            [ivec3(-4, 0, -2), ivec3(-4, 3, 1)],
            [ivec3(3, 0, -2), ivec3(3, 3, 1)],
        ],
    );
    let ridged = grid(
        0.25,
        &[
            [ivec3(-40, -4, -40), ivec3(39, -1, 39)],
            [ivec3(-1, 0, -40), ivec3(0, 1, 39)],
        ],
    );
    let floors = [
        floor(),
        ground(40, 10.0, |x, _| if x.abs() < 0.3 { 0.5 } else { 0.0 }),
        thing(ColliderShape::HalfSpace {
            outward_normal: Vec3::Y,
        })
        .fixed(),
        ridged.clone().fixed(),
        ridged.kinematic(),
    ];
    for (index, under) in floors.into_iter().enumerate() {
        let mut rig = Rig::sleepy();
        rig.add(under);
        let id = rig.add(table.clone().at(0.0, 1.0, 0.0));
        let top = rig.add(brick().at(0.0, 3.0, 0.0));
        rig.run(3.0);
        assert_close(rig.position(id).y, 0.0, 2e-3);
        assert_close(rig.position(top).y, 1.5, 3e-3);
        assert!(rig.state().is_asleep(id), "{index}");
    }
}

#[test]
fn nothing_tunnels_through_one_layer_of_voxels() {
    let mut dice = Dice(7);
    for shape in shapes(0.1).into_iter().chain([brick()]) {
        for _ in 0..6 {
            let mut rig = Rig::weightless();
            rig.add(grid(0.05, &[[ivec3(-100, -1, -100), ivec3(99, -1, 99)]]).fixed());
            let shot = shape
                .clone()
                .placed(dice.vector(0.5).with_y(2.0))
                .turned(dice.vector(3.0));
            let id = rig.add(shot.moving(dice.vector(5.0).with_y(-200.0)));
            assert!(
                rig.most(0.05, |rig| -rig.frame(id).position.y) < 0.0,
                "{:?}",
                shape.shape
            );
        }
    }
}

#[test]
fn digging_wakes_only_what_is_near() {
    for deck in [terrain(), terrain().kinematic()] {
        let mut rig = Rig::sleepy();
        let deck = rig.add(deck);
        // The first two lie on the same chunk.
        let [above, beside, far] =
            [0.375, 1.5, -6.0].map(|x| rig.add(block(0.4, 0.4, 0.4).at(x, 0.2, 0.375)));
        rig.run(2.0);
        edit(&mut rig, deck, |grid| {
            grid.dig_box(ivec3(0, -2, 0), ivec3(2, -1, 2))
        });
        let asleep = rig.watch(0.3, |rig| {
            [above, beside, far].map(|id| rig.state().is_asleep(id))
        });
        assert!(
            asleep.iter().all(|&it| it == [false, true, true]),
            "{asleep:?}"
        );
        for id in [beside, far] {
            assert_eq!(rig.simulation.manifolds_of(id).count(), 1);
        }
        rig.apply(Command::Wake(beside));
        rig.run(2.0);
        assert_close(rig.position(above).y, -0.3, 2e-3);
        assert_near(rig.position(beside), Vec3::new(1.5, 0.2, 0.375), 2e-3);

        edit(&mut rig, deck, |grid| {
            grid.dig_box(IVec3::splat(-99), IVec3::splat(99))
        });
        rig.run(0.5);
        assert_close(rig[far].linear_velocity.y, -0.5 * G, 0.01);
    }
}

#[test]
fn a_dynamic_grid_weighs_what_is_left_and_keeps_its_contacts() {
    let mut rig = Rig::new();
    rig.add(floor());
    let id = rig.add(grid(0.5, &[[ivec3(0, 0, 0), ivec3(23, 1, 3)]]));
    rig.run(1.0);
    let touching = Vec::from_iter(rig.state().touching_pairs.iter());
    edit(&mut rig, id, |grid| {
        grid.dig_box(ivec3(16, 0, 0), ivec3(23, 1, 3))
    });
    assert_eq!(rig.state().touching_pairs.len(), touching.len() - 1);
    assert_close(rig[id].mass, 8.0 * 2.0, 1e-4);
    assert_near(rig.frame(id).position, Vec3::new(4.0, 0.5, 1.0), 2e-3);
    assert!(rig.most(1.0, |rig| rig[id].linear_velocity.length()) < 0.01);
}

#[test]
fn any_edits_keep_the_state_valid_and_replay_from_bytes() {
    for seed in 0..12 {
        let (mut dice, mut rig) = (Dice(seed), Rig::sleepy());
        let grids = [
            rig.add(grid(0.5, &[[ivec3(-9, -3, -9), ivec3(8, -1, 8)]]).fixed()),
            rig.add(brick().at(0.0, 2.0, 0.0)),
        ];
        for (index, mut shape) in shapes(0.3).into_iter().enumerate() {
            shape.filter.is_sensor = index == 0;
            rig.add(shape.placed(dice.vector(3.5).with_y(0.5)));
        }
        for _ in 0..25 {
            let which = dice.below(2);
            let (id, reach) = (grids[which], [5.0, 0.6][which]);
            let (center, radius) = (
                dice.vector(reach) * Vec3::new(1.0, 0.2, 1.0),
                dice.between(0.0, 0.5 * reach),
            );
            match dice.below(6) {
                0 => {
                    let kind =
                        [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][dice.below(3)];
                    rig.apply(Command::EditBody(
                        id,
                        BodyDef {
                            kind,
                            ..rig[id].def
                        },
                    ));
                }
                1 => edit(&mut rig, id, |grid| grid.fill_sphere(center, radius)),
                _ => edit(&mut rig, id, |grid| grid.dig_sphere(center, radius)),
            }
            rig.state().validate().unwrap();
            let mut shapes = archive::ShapeTable::default();
            let stored = archive::StoredState::of(rig.state(), &mut shapes);
            let bytes = archive::encode(archive::Kind::Snapshot, &shapes, &stored);
            let (shapes, stored) =
                archive::decode::<archive::StoredState>(archive::Kind::Snapshot, &bytes).unwrap();
            let mut twin = rig.copy();
            twin.simulation.state = stored.into_state(&shapes).unwrap();
            assert!(twin.state().is_exact());
            let seconds = [0.05, 0.8][dice.below(2)];
            rig.run(seconds);
            twin.run(seconds);
            assert_eq!(rig.state().hash(), twin.state().hash(), "{seed}");
        }
    }
}

#[test]
fn stored_edits_take_room_by_their_own_size() {
    let mut rig = Rig::new();
    let id = rig.add(terrain());
    let (mut shapes, mut defs, mut stored, mut sizes) =
        (archive::ShapeTable::default(), vec![], vec![], vec![]);
    for x in 0..20 {
        edit(&mut rig, id, |grid| grid.dig(ivec3(x, -1, 0)));
        defs.push(rig.state().collider(ColliderId(id.0)).unwrap().clone());
        stored.push(shapes.store_collider(&defs[x as usize]));
        sizes.push(archive::encode(archive::Kind::Recording, &shapes, &()).len());
    }
    assert!(sizes[19] - sizes[0] < 19 * 100, "{sizes:?}");
    let bytes = archive::encode(archive::Kind::Recording, &shapes, &());
    let (read, ()) = archive::decode(archive::Kind::Recording, &bytes).unwrap();
    for (def, stored) in defs.iter().zip(&stored) {
        assert!(
            read.load_collider(stored)
                .unwrap()
                .solid
                .is_like(&def.solid)
        );
    }
}

#[test]
fn a_heavy_ball_rolls_slowly_over_seams_without_a_dip() {
    let mut rig = Rig::new();
    rig.add(terrain());
    let velocity = heading(45.0) * 0.2;
    let rolling = ball(0.5)
        .spinning(Vec3::Y.cross(velocity) / 0.5)
        .weighing(500.0);
    let id = rig.add(rolling.at(-0.3, 0.5, -0.31).moving(velocity));
    rig.run(0.5);
    assert!(rig.most(4.0, |rig| rig[id].linear_velocity.y.abs()) < 0.01);
    assert_near(rig[id].linear_velocity, velocity, 1e-3);
}

#[test]
fn what_is_buried_comes_up_gently() {
    let (mut dice, mut faults) = (Dice(9), Vec::new());
    for (index, shape) in shapes(0.4)
        .into_iter()
        .chain([block(0.02, 1.0, 0.02), brick(), brick()])
        .enumerate()
    {
        for (depth, off_seam) in [(0.1, 0.0), (0.3, 0.1), (1.2, 0.0), (2.3, 0.1)] {
            let mut rig = Rig::new();
            // Last, a grid comes out of a plain slab.
            rig.add(match index {
                8 => block(20.0, 6.0, 20.0).at(0.0, -3.0, 0.0).fixed(),
                _ => grid(0.25, &[[ivec3(-40, -24, -40), ivec3(39, -1, 39)]]).fixed(),
            });
            let start = dice.vector(off_seam).with_y(-depth);
            let id = rig.add(
                shape
                    .clone()
                    .placed(start)
                    .turned(dice.vector(10.0 * off_seam)),
            );
            let fastest = rig.most(4.0, |rig| rig[id].linear_velocity.length());
            if fastest > 4.0 || rig.frame(id).position.y < 0.0 {
                faults.push((index, depth, fastest, rig.position(id)));
            }
        }
    }
    assert_eq!(faults, []);
}
