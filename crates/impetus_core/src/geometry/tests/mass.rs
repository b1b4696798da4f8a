use glam::Quat;

use super::oracle::Plain;
use super::*;
use crate::geometry::{ColliderShape, MassProperties, Solid};
use crate::math::Mat3;

fn tensor(mass: MassProperties) -> Mat3 {
    let axes = mass.frame.rotation.to_mat3();
    axes * Mat3::from_diagonal(mass.inertia) * axes.transpose()
}

#[track_caller]
pub fn assert_same(actual: MassProperties, expected: MassProperties) {
    assert_near(actual.mass / expected.mass, 1.0, 1e-5);
    assert!(
        actual
            .frame
            .position
            .abs_diff_eq(expected.frame.position, 1e-5)
    );
    assert!(tensor(actual).abs_diff_eq(tensor(expected), 1e-5 * expected.inertia.max_element()));
}

#[test]
fn every_shape_weighs_what_its_grid_cells_add_up_to() {
    const CELLS: usize = 60;
    let mut random = Dice(17);
    for _ in 0..20 {
        let shape = random.shape(1.0);
        let (plain, bounds, mass) = (Plain::new(&shape), shape.aabb(Pose::IDENTITY), shape.mass());
        let cell = bounds.size() / CELLS as f32;
        let (mut count, mut moment, mut sum) = (0.0, Vec3::ZERO, Mat3::ZERO);
        for i in 0..CELLS.pow(3) {
            let index =
                Vec3::from([i % CELLS, i / CELLS % CELLS, i / CELLS / CELLS].map(|i| i as f32));
            let point = bounds.min + (index + 0.5 + random.vector(0.5)) * cell;
            if plain.level(point) < 0.0 {
                let r = point - mass.frame.position;
                (count, moment) = (count + 1.0, moment + r);
                sum += Mat3::IDENTITY * r.length_squared()
                    - Mat3::from_cols(r * r.x, r * r.y, r * r.z);
            }
        }
        assert_near(count * cell.element_product() / mass.mass, 1.0, 5e-3);
        assert!((moment / count).length() < 2e-3);
        assert!(tensor(mass).abs_diff_eq(
            sum * cell.element_product(),
            0.01 * mass.inertia.max_element()
        ));
    }
}

#[test]
fn the_hull_of_a_turned_box_weighs_as_the_box_does() {
    let mut random = Dice(18);
    for _ in 0..200 {
        let (half_size, pose) = (random.vector(1.0).abs() + 0.1, random.pose(2.0));
        let expected = Convex::Cuboid { half_size }.mass().placed(pose);
        assert_same(
            hull(&box_corners(half_size).map(|corner| pose * corner)).mass(),
            expected,
        );
    }
}

#[test]
fn two_halves_in_nested_compounds_weigh_as_the_whole() {
    let pose = Dice(19).pose(2.0);
    let half = |x| {
        (
            Vec3::X * x,
            Quat::IDENTITY,
            ColliderShape::Cuboid {
                size: Vec3::new(1.0, 3.0, 4.0),
            },
        )
    };
    let halves = ColliderShape::Compound {
        parts: vec![half(-0.5), half(0.5)],
    };
    let whole = MassProperties {
        mass: 24.0,
        frame: Pose::IDENTITY,
        inertia: Vec3::new(50.0, 40.0, 26.0),
    };
    assert_eq!(Solid::new(&halves).unwrap().mass.frame, Pose::IDENTITY);
    let nested = ColliderShape::Compound {
        parts: vec![(pose.position, pose.rotation.into(), halves)],
    };
    assert_same(
        Solid::new(&nested).unwrap().mass.scaled(3.0),
        whole.placed(pose).scaled(3.0),
    );
}

#[test]
fn bounds_and_balls_fit_every_shape() {
    let mut random = Dice(20);
    for _ in 0..500 {
        let (shape, pose, point) = (random.shape(1.0), random.pose(3.0), random.vector(1.0));
        let (plain, bounds) = (Plain::new(&shape), shape.aabb(pose));
        let height = |direction: Vec3| plain.height(direction.as_dvec3()) as f32;
        for (index, axis) in Vec3::AXES.into_iter().enumerate() {
            assert_near(
                bounds.max[index] - pose.position[index],
                height(pose.rotation.inverse() * axis),
                1e-5,
            );
            assert_near(
                pose.position[index] - bounds.min[index],
                height(pose.rotation.inverse() * -axis),
                1e-5,
            );
        }
        assert_near(
            plain.level(shape.inner_ball().0),
            -shape.inner_ball().1,
            1e-5,
        );
        let reaches = [(); 500]
            .map(|()| random.direction())
            .map(|way| height(way) - way.dot(point));
        let shortfall =
            shape.bounding_radius_about(point) - reaches.into_iter().fold(0.0, f32::max);
        assert!((-1e-5..0.1).contains(&shortfall));
    }
}
