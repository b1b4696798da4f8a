use std::collections::BTreeSet;

use super::*;
use crate::geometry::shapes::ConvexShape;

/// Checks that the hull is closed, convex and holds every point. Gives its vertices and faces.
fn check(points: &[Vec3]) -> (usize, usize) {
    let hull = Hull::new(points).unwrap();
    let tolerance = 1e-4 * hull.extent() + 1e-6 * points[0].length();
    let key = |point: &Vec3| point.to_array().map(f32::to_bits);
    let (mut vertices, mut edges) = (BTreeSet::new(), BTreeSet::new());
    for (normal, corners) in hull.polygons() {
        assert!(corners.len() >= 3);
        assert_near(normal.length(), 1.0, 1e-5);
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            assert_near(normal.dot(*from - corners[0]), 0.0, tolerance);
            assert!(
                edges.insert((key(from), key(to))),
                "two faces run along an edge the same way"
            );
            vertices.insert(key(from));
        }
        let mut some_points = points.iter().step_by(points.len().div_ceil(2000));
        assert!(some_points.all(|point| normal.dot(*point - corners[0]) <= tolerance));
    }
    assert!(
        edges.iter().all(|&(from, to)| edges.contains(&(to, from))),
        "the surface is open"
    );
    assert_eq!(vertices.len() + hull.faces().len(), edges.len() / 2 + 2);
    assert!(hull.mass().mass > 0.0 && hull.inner_ball().1 > 0.0);
    let mut random = Dice(12);
    for direction in [(); 200].map(|()| random.direction()) {
        let highest = points
            .iter()
            .map(|point| point.dot(direction))
            .fold(f32::MIN, f32::max);
        assert_near(
            hull.vertex(hull.support_vertex(direction)).dot(direction),
            highest,
            tolerance,
        );
    }
    (vertices.len(), hull.faces().len())
}

#[test]
fn random_clouds_give_closed_convex_hulls() {
    let mut random = Dice(13);
    for case in 0..300 {
        let (pose, stretch) = (random.pose(3.0), random.vector(1.0).abs() + 0.01);
        let mut point = || match case % 4 {
            0 => random.vector(1.0),
            1 => random.direction(),
            2 => random.vector(3.4).round(),
            _ => random.vector(2.0).clamp(Vec3::NEG_ONE, Vec3::ONE) + random.vector(2e-5),
        };
        check(
            &(0..8 + case)
                .map(|_| pose * (point() * stretch))
                .collect::<Vec<_>>(),
        );
    }
}

#[test]
fn a_turned_lattice_gives_a_plain_box() {
    let mut random = Dice(14);
    for _ in 0..50 {
        let pose = random.pose(5.0);
        let lattice =
            (0..216).map(|i| pose * Vec3::new((i % 6) as f32, (i / 6 % 6) as f32, (i / 36) as f32));
        assert_eq!(check(&lattice.collect::<Vec<_>>()), (8, 6));
    }
}

#[test]
fn a_prism_has_one_face_for_each_cap_and_side() {
    for sides in [3, 8, 64, 300] {
        assert_eq!(
            check(&prism_corners(sides, 1.0, 0.5)),
            (2 * sides, sides + 2)
        );
    }
}

#[test]
fn a_wide_thin_sheet_keeps_its_two_sides() {
    assert_eq!(check(&box_corners(Vec3::new(200.0, 0.001, 200.0))), (8, 6));
}

#[test]
fn a_concave_axe_is_wrapped_whole_or_within_a_budget() {
    let mut random = Dice(15);
    let mut point = |index: usize| {
        let (along, across) = (random.between(0.0, 1.0), random.between(-1.0, 1.0));
        let handle = (on_circle(across * TAU) * 0.02).with_y(along);
        let blade = Vec3::new(
            0.3 * along,
            0.9 + across * (0.03 + 0.15 * along * along),
            0.02 * (1.0 - along),
        );
        [handle, blade, blade.with_z(-blade.z)][index % 3]
    };
    let points = Vec::from_iter((0..2000).map(&mut point));
    check(&points);
    let volume = |points: &[Vec3]| Hull::new(points).unwrap().mass().mass;
    for budget in 4..=255 {
        let kept = Hull::outermost(points.clone(), budget);
        assert!(check(&kept).0 <= budget);
        assert!(budget < 64 || volume(&kept) > 0.9 * volume(&points));
    }
}

#[test]
fn dense_curved_clouds_are_hulled() {
    let mut random = Dice(16);
    let (vertices, _) = check(&(0..10_000).map(|_| random.direction()).collect::<Vec<_>>());
    assert!(vertices > 9_000);
    check(&prism_corners(10_000, 1.0, 0.5));
}
