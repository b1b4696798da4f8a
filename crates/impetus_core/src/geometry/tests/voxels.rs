//! A grid against a plain set of its cells, each taken as a box of its own.

use std::collections::BTreeSet;

use glam::{IVec3, Quat};

use super::mass::assert_same;
use super::*;
use crate::geometry::{Cast, ColliderShape, Obstacle, Overlap, Piece, ShapeError, Solid, Voxels};
use crate::math::{Aabb, Mat3};

const SIZE: Vec3 = Vec3::new(0.5, 0.25, 0.4);
/// The cells reach this far from zero, so they span several chunks.
const REACH: i32 = 10;

fn block(a: IVec3, b: IVec3) -> impl Iterator<Item = IVec3> {
    let (min, max) = (a.min(b), a.max(b));
    (min.x..=max.x).flat_map(move |x| {
        (min.y..=max.y).flat_map(move |y| (min.z..=max.z).map(move |z| IVec3::new(x, y, z)))
    })
}

/// A grid after random edits, and the cells that those should have left.
fn edited(random: &mut Dice) -> (Voxels, BTreeSet<[i32; 3]>) {
    let (mut grid, mut cells) = (Voxels::new(SIZE), BTreeSet::new());
    for edit in 0..8 {
        let [a, b] = [(); 2].map(|()| random.vector(REACH as f32).as_ivec3());
        let (center, radius) = (random.vector(1.0), random.between(0.0, 1.2));
        let all = block(IVec3::splat(-REACH), IVec3::splat(REACH));
        let ball = all.filter(|cell| ((cell.as_vec3() + 0.5) * SIZE).distance(center) <= radius);
        match edit % 4 {
            0 => (
                grid.fill_box(a, b),
                cells.extend(block(a, b).map(<[i32; 3]>::from)),
            ),
            1 => (
                grid.dig_box(a, b),
                block(a, b).for_each(|it| _ = cells.remove(&it.to_array())),
            ),
            2 => (
                grid.fill_sphere(center, radius),
                cells.extend(ball.map(<[i32; 3]>::from)),
            ),
            _ => (
                grid.dig_sphere(center, radius),
                ball.for_each(|it| _ = cells.remove(&it.to_array())),
            ),
        };
    }
    (grid, cells)
}

fn piece_of(shape: &ColliderShape) -> Piece {
    Solid::new(shape).unwrap().parts.remove(0)
}

fn mirrored(grid: &Voxels, signs: Vec3) -> ColliderShape {
    ColliderShape::Voxels(grid.clone()).mapped(Mat3::from_diagonal(signs))
}

fn signs(case: usize) -> Vec3 {
    [
        Vec3::ONE,
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(1.0, -1.0, -1.0),
    ][case % 3]
}

#[test]
fn edits_leave_the_right_cells_and_mass_in_any_order() {
    let mut random = Dice(61);
    for case in 0..30 {
        let (grid, cells) = edited(&mut random);
        assert_eq!(
            BTreeSet::from_iter(grid.cells().map(<[i32; 3]>::from)),
            cells
        );
        assert_eq!(
            (grid.len(), grid.cells().count()),
            (cells.len(), cells.len())
        );
        assert_eq!(
            grid,
            Voxels::from_cells(SIZE, cells.iter().rev().map(|&it| it.into()))
        );
        let cube = ColliderShape::Cuboid { size: SIZE };
        let part = |cell| {
            (
                grid.center_of(cell) * signs(case),
                Quat::IDENTITY,
                cube.clone(),
            )
        };
        let parts = grid.cells().map(part).collect();
        let [actual, expected] = [
            mirrored(&grid, signs(case)),
            ColliderShape::Compound { parts },
        ]
        .map(|shape| Solid::new(&shape).unwrap().mass);
        assert_same(actual, expected);
        let surface = piece_of(&mirrored(&grid, signs(case)))
            .mesh
            .unwrap()
            .triangles();
        let volume = surface
            .iter()
            .map(|[a, b, c]| f64::from(a.dot(b.cross(*c))))
            .sum::<f64>()
            / 6.0;
        assert_near(volume as f32 / expected.mass, 1.0, 1e-4);
    }
}

#[test]
fn rays_and_points_meet_only_the_outer_surface() {
    let mut random = Dice(62);
    for case in 0..12 {
        let (grid, cells) = edited(&mut random);
        let piece = piece_of(&mirrored(&grid, signs(case)));
        let obstacle = Obstacle::new(&piece.shape, piece.mesh.as_deref());
        let is_filled = |point: Vec3| {
            cells.contains(&(point * signs(case) / SIZE).floor().as_ivec3().to_array())
        };
        for _ in 0..100 {
            let (origin, direction) = (random.vector(3.0), random.direction());
            let (local, is_inside) = (origin - piece.pose.position, is_filled(origin));
            let hit = obstacle.cast_ray(local, direction, 20.0, false);
            let clear = hit.map_or(20.0, |hit| hit.distance);
            assert!((0..200).all(|step| is_filled(
                origin + direction * (clear * step as f32 / 200.0)
            ) == is_inside));
            if let Some(hit) = hit {
                let point = origin + direction * hit.distance;
                let sides = [1e-5, -1e-5].map(|it| is_filled(point + hit.normal * it));
                assert_eq!(sides, [is_inside, !is_inside]);
            }
            let solid = obstacle.cast_ray(local, direction, 20.0, true);
            assert_eq!(solid.is_some_and(|hit| hit.distance == 0.0), is_inside);

            let others = block(IVec3::splat(-REACH - 1), IVec3::splat(REACH + 1))
                .filter(|cell| cells.contains(&cell.to_array()) != is_inside);
            let distance = |cell| {
                Aabb::from_center(grid.center_of(cell) * signs(case), 0.5 * SIZE)
                    .distance_squared(origin)
            };
            let least = others.map(distance).fold(f32::MAX, f32::min).sqrt();
            let nearest = obstacle.nearest_to(local, f32::MAX).unwrap();
            assert_near(
                nearest.separation,
                if is_inside { -least } else { least },
                1e-5,
            );
            assert_near(nearest.on_a.distance(local), least, 1e-5);
        }
    }
}

#[test]
fn casts_at_a_block_of_voxels_answer_as_at_one_box() {
    let mut random = Dice(63);
    let grid = Voxels::from_boxes(SIZE, [[IVec3::splat(-REACH), IVec3::splat(REACH - 1)]]);
    let (piece, half_size) = (piece_of(&ColliderShape::Voxels(grid)), SIZE * REACH as f32);
    let cuboid = Convex::Cuboid { half_size };
    let obstacles = [
        Obstacle::new(&piece.shape, piece.mesh.as_deref()),
        Obstacle::Convex(&cuboid),
    ];
    for case in 0..1500 {
        // Most aim right at a seam.
        let target = (random.vector(1.4).round() * 8.0 * SIZE).with_y(half_size.y);
        let target = target + random.vector(0.3).with_y(0.0) * [0.0, 0.0, 1.0][case % 3];
        let direction = [Vec3::NEG_Y, (Vec3::NEG_Y + random.vector(0.5)).normalize()][case % 2];
        let start = Pose::new(target - direction * 4.0, random.awkward_rotation());
        let [ray, expected] =
            obstacles.map(|it| it.cast_ray(start.position, direction, 9.0, true).unwrap());
        assert_near(ray.distance, expected.distance, 1e-5);
        assert_eq!(ray.normal, expected.normal);

        let shape = random.shape(0.4);
        let cast = Cast {
            shape: &shape,
            start,
            direction,
            clearance: 0.0,
            may_leave: false,
        };
        let [hit, expected] = obstacles.map(|it| it.cast_shape(&cast, &[], 9.0).unwrap());
        assert_near(hit.distance, expected.distance, 1e-4);
        assert!(
            hit.nearest.normal.distance(expected.nearest.normal) < 0.02,
            "{case}: {hit:?} {shape:?}"
        );

        let sunk = Pose::new(
            start.position + direction * (hit.distance + 0.02),
            start.rotation,
        );
        let [found, expected] = obstacles.map(|it| {
            Overlap {
                shape: &shape,
                clearance: 0.0,
                parts: &[(it, sunk)],
            }
            .penetrations()
        });
        assert_eq!(found.len(), 1, "{case}: {found:?}");
        assert_near(found[0].separation, expected[0].separation, 1e-3);
    }
}

#[test]
fn an_edit_changes_only_the_boxes_of_its_chunk() {
    let mut grid = Voxels::from_boxes(Vec3::ONE, [[IVec3::ZERO, IVec3::new(255, 15, 255)]]);
    let before = piece_of(&ColliderShape::Voxels(grid.clone()));
    grid.dig(IVec3::new(100, 15, 100));
    let after = piece_of(&ColliderShape::Voxels(grid));
    let changes = after
        .voxels()
        .unwrap()
        .changes_since(before.voxels().unwrap())
        .unwrap();
    let dug = Vec3::new(100.5, 15.5, 100.5) - after.pose.position;
    assert_eq!(changes.places, [Aabb::from_center(dug, Vec3::splat(0.5))]);
    assert!(changes.added.len() <= 6);
}

#[test]
fn bad_grids_are_refused_and_an_empty_one_is_not() {
    let error = |grid| Solid::new(&ColliderShape::Voxels(grid)).err();
    assert_eq!(error(Voxels::new(SIZE)), None);
    for size in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(
            error(Voxels::from_cells(SIZE.with_y(size), [IVec3::ZERO])),
            Some(ShapeError::BadSize { .. })
        ));
    }
    for far in [IVec3::MAX, IVec3::MIN, IVec3::X * 100_001] {
        assert_eq!(
            error(Voxels::from_cells(SIZE, [far])),
            Some(ShapeError::VoxelTooFar)
        );
    }
    assert_eq!(
        error(Voxels::from_cells(
            SIZE,
            [IVec3::splat(-100_000), IVec3::splat(100_000)]
        )),
        None
    );
    let huge = [IVec3::ZERO, IVec3::splat(90_000)];
    assert_eq!(
        error(Voxels::from_boxes(SIZE, [huge])),
        Some(ShapeError::TooManyVoxels)
    );
    assert_eq!(
        error(Voxels::from_points(SIZE, &[Vec3::ZERO, Vec3::NAN])),
        Some(ShapeError::BadVoxelPoint { index: 1 })
    );
    let mut grid = Voxels::from_cells(SIZE, [IVec3::ONE]);
    grid.dig_sphere(Vec3::ZERO, 1e30);
    grid.dig_box(IVec3::MIN, IVec3::MAX);
    assert!(grid.is_empty() && !grid.contains(IVec3::MAX));
}
