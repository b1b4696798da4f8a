//! Hulls come to rest on what they touch, however their faces lie.

use super::meshes::ground;
use super::*;
use crate::common::Dice;

const SHARD: [[f32; 3]; 8] = [
    [0.16, 0.06, -0.08],
    [-0.24, 0.05, -0.38],
    [-0.04, -0.01, 0.06],
    [0.28, 0.0, 0.43],
    [0.5, -0.03, 0.45],
    [0.1, 0.03, -0.27],
    [0.46, 0.05, -0.32],
    [0.3, -0.02, 0.28],
];

fn hull(points: &[Vec3]) -> Thing {
    thing(ColliderShape::ConvexHull {
        points: points.to_vec(),
    })
}

/// A flat shard, a rock, a pebble of many small faces, or a scanned brick whose sides are nearly flat.
fn cloud(dice: &mut Dice, kind: usize) -> Vec<Vec3> {
    let count = [6 + dice.below(14), 6 + dice.below(14), 300, 200][kind];
    let points = (0..count).map(|_| {
        let point = dice.vector(0.4);
        match kind {
            0 => point * Vec3::new(1.0, 0.12, 1.0),
            1 => point,
            2 => point.normalize() * Vec3::new(0.4, 0.15, 0.25),
            _ => (point * 2.0).clamp(Vec3::splat(-0.3), Vec3::splat(0.3)) + dice.vector(1e-3),
        }
    });
    points.collect()
}

/// Their tops are at zero.
fn floors(size: f32) -> [Thing; 4] {
    let (corners, _) = crate::common::box_triangles(Vec3::new(20.0, 1.0, 20.0) * size);
    [
        floor(),
        ground(2, 20.0 * size, |_, _| 0.0),
        ground(100, 20.0 * size, |_, _| 0.0),
        hull(&corners).at(0.0, -0.5 * size, 0.0).fixed(),
    ]
}

/// The height of the lowest point once it sleeps.
fn settle(rig: &mut Rig, id: BodyId, points: &[Vec3]) -> Option<f32> {
    (0..15).find(|_| {
        rig.run(1.0);
        rig.state().is_asleep(id)
    })?;
    let heights = points.iter().map(|&point| (rig.pose(id) * point).y);
    heights.reduce(f32::min)
}

#[test]
fn a_shard_whose_faces_are_nearly_level_lies_still_on_the_floor() {
    let points = SHARD.map(Vec3::from);
    for (floor, rate) in floors(1.0).into_iter().zip([60.0, 64.0, 60.0, 64.0]) {
        let mut rig = Rig::sleepy().with(|settings| settings.time_step = 1.0 / rate);
        rig.add(floor);
        let id = rig.add(hull(&points).at(0.0, 0.2, 0.0));
        assert_close(settle(&mut rig, id, &points).unwrap(), 0.0, 3e-4);
    }
}

#[test]
fn any_hull_comes_to_rest_with_its_lowest_vertex_on_the_floor() {
    let mut faults = Vec::new();
    for seed in 0..48 {
        let (mut dice, case) = (Dice(seed), seed as usize);
        let size = [1.0, 0.2, 3.0][case % 3];
        let points = Vec::from_iter(cloud(&mut dice, case % 4).iter().map(|&at| at * size));
        let mut rig = Rig::sleepy();
        rig.add(floors(size)[case / 4 % 4].clone());
        let dropped = hull(&points).at(0.0, dice.between(0.7, 1.5) * size, 0.0);
        let id = rig.add(dropped.turned(dice.vector(3.0)));
        let height = settle(&mut rig, id, &points);
        if !height.is_some_and(|height| height.abs() < 5e-4) {
            faults.push((seed, height));
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn a_small_hull_of_many_faces_stops_rocking() {
    let mut faults = Vec::new();
    for seed in 0..24 {
        let (mut dice, mut rig) = (Dice(seed), Rig::sleepy());
        // A round belly with a spout and a handle, as a teapot of 10 cm has.
        let belly = (0..600).map(|_| dice.vector(1.0).normalize() * Vec3::new(0.03, 0.022, 0.03));
        let ends = [Vec3::new(0.053, 0.014, 0.0), Vec3::new(-0.047, 0.008, 0.0)];
        let points = Vec::from_iter(belly.chain(ends));
        rig.add(floors(1.0)[seed as usize % 2].clone());
        let id = rig.add(hull(&points).at(0.0, 0.15, 0.0).turned(dice.vector(3.0)));
        let height = settle(&mut rig, id, &points);
        if !height.is_some_and(|height| height.abs() < 2e-4) {
            faults.push((seed, height));
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn a_hull_comes_to_rest_on_the_nearly_level_faces_of_another() {
    let mut faults = Vec::new();
    for seed in 0..48 {
        let (mut dice, mut rig) = (Dice(seed), Rig::sleepy());
        let dome = (0..400).map(|_| dice.vector(1.0).normalize() * Vec3::new(4.0, 0.1, 4.0));
        rig.add(hull(&Vec::from_iter(dome)).fixed());
        // A pebble may roll on and on down the dome.
        let points = cloud(&mut dice, [0, 1, 3][seed as usize % 3]);
        let id = rig.add(hull(&points).at(0.0, 0.8, 0.0).turned(dice.vector(3.0)));
        let gap = settle(&mut rig, id, &points)
            .and_then(|_| rig.simulation.gap_between([0, 1].map(ColliderId)));
        if !gap.is_some_and(|gap| gap.abs() < 5e-4) {
            faults.push((seed, gap));
        }
    }
    assert_eq!(faults, []);
}
