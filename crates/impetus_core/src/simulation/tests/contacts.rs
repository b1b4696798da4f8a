//! Resting, sliding and rolling.

use super::*;

/// Tilts gravity instead of the floor, so that downhill is along `heading(37.0)`.
fn slope(degrees: f32, friction: f32) -> (Rig, f32, f32) {
    let (sine, cosine) = libm::sincosf(degrees.to_radians());
    let mut rig = Rig::new()
        .with(|settings| settings.gravity = (heading(37.0) * sine - Vec3::Y * cosine) * G);
    rig.add(floor().rough(friction));
    (rig, sine, cosine)
}

#[test]
fn a_box_holds_under_the_angle_of_friction_and_slides_above_it() {
    let (mut rig, ..) = slope(28.0, 0.6);
    let held = rig.add(block(1.0, 0.5, 1.0).at(0.0, 0.25, 0.0).rough(0.6));
    rig.run(10.0);
    assert_near(rig.position(held), Vec3::Y * 0.25, 1e-3);

    let (mut rig, sine, cosine) = slope(33.0, 0.6);
    let slid = rig.add(block(1.0, 0.5, 1.0).at(0.0, 0.25, 0.0).rough(0.6));
    rig.run(3.0);
    assert_near(
        rig[slid].linear_velocity,
        heading(37.0) * 3.0 * G * (sine - 0.6 * cosine),
        0.01,
    );
}

#[test]
fn round_bodies_roll_downhill_as_their_inertia_says() {
    let across = heading(37.0) * std::f32::consts::FRAC_PI_2;
    let wheel = thing(ColliderShape::Cylinder {
        radius: 0.5,
        height: 1.0,
    })
    .turned(across);
    for (body, share) in [(ball(0.5), 5.0 / 7.0), (wheel, 2.0 / 3.0)] {
        for degrees in [0.5, 20.0] {
            let (mut rig, sine, _) = slope(degrees, 0.8);
            let body = rig.add(body.clone().at(0.0, 0.5, 0.0).rough(0.8));
            rig.run(3.0);
            assert_close(
                rig[body].linear_velocity.length() / (3.0 * G * sine * share),
                1.0,
                0.01,
            );
            assert_close(rig.position(body).y, 0.5, 1e-3);
        }
    }
}

#[test]
fn a_slide_stops_after_the_same_distance_on_every_heading() {
    for shape in [block(1.0, 0.2, 1.0), block(3.0, 0.2, 0.6)] {
        for degrees in [0.0, 10.0, 30.0, 45.0] {
            let mut rig = Rig::new();
            rig.add(floor());
            let slider = rig.add(
                shape
                    .clone()
                    .at(0.0, 0.1, 0.0)
                    .moving(heading(degrees) * 5.0),
            );
            rig.run(1.5);
            assert_near(
                rig.position(slider),
                heading(degrees) * 25.0 / G + Vec3::Y * 0.1,
                0.02,
            );
        }
    }
}

#[test]
fn a_column_stands_and_the_floor_bears_its_weight() {
    let mut rig = Rig::new();
    let ground = rig.add(floor());
    let cubes: Vec<_> = (0..10)
        .map(|level| rig.add(cube().at(0.0, level as f32 + 0.5, 0.0)))
        .collect();
    rig.run(20.0);
    assert_near(rig.position(cubes[9]), Vec3::Y * 9.5, 0.01);
    let state = rig.state();
    let load: f32 = state
        .pairs_of_body(ground)
        .flat_map(|pair| state.contact_forces[pair].normal())
        .sum();
    assert_close(load, 10.0 * G, 0.1 * G);
}

#[test]
fn a_pyramid_stands() {
    let mut rig = Rig::new();
    rig.add(floor());
    let places = (0..20).flat_map(|row| {
        (row..20).map(move |i| Vec3::new(i as f32 - row as f32 / 2.0, row as f32 + 0.5, 0.0))
    });
    let cubes: Vec<_> = places
        .map(|place| (rig.add(cube().placed(place)), place))
        .collect();
    rig.run(5.0);
    cubes
        .into_iter()
        .for_each(|(id, place)| assert_near(rig.position(id), place, 0.02));
}

#[test]
fn overlapping_bodies_part_gently_about_their_centre_of_mass() {
    let mut rig = Rig::weightless();
    let [left, right] = [-0.1, 0.1].map(|x| rig.add(ball(0.5).at(x, 0.0, 0.0)));
    let gaps = rig.watch(1.0, |rig| rig.position(right).x - rig.position(left).x);
    assert!(
        gaps.windows(2)
            .all(|pair| pair[1] - pair[0] <= 3.001 * STEP)
    );
    assert_close(gaps[59], 1.0, 0.005);
    assert_near(rig.position(left) + rig.position(right), Vec3::ZERO, 1e-5);
    assert_near(rig[right].linear_velocity, Vec3::ZERO, 0.01);
}

#[test]
fn a_tumble_is_the_same_at_any_mass() {
    // Powers of two round alike. Between other masses, the tumble magnifies rounding to millimetres.
    let rests = [-20, -3, 0, 10, 30].map(|power| {
        let mass = libm::ldexpf(1.0, power);
        let mut rig = Rig::new();
        rig.add(floor());
        let dropped = rig.add(
            cube()
                .at(0.0, 2.5, 0.0)
                .turned(Vec3::new(0.3, 0.2, 0.4))
                .weighing(mass),
        );
        rig.run(3.0);
        rig.position(dropped)
    });
    rests
        .into_iter()
        .for_each(|rest| assert_near(rest, rests[2].with_y(0.5), 1e-3));
}

#[test]
fn a_turntable_carries_its_rider_round() {
    let mut rig = Rig::sleepy();
    let table = rig.add(
        block(8.0, 1.0, 8.0)
            .at(0.0, -0.5, 0.0)
            .kinematic()
            .spinning(Vec3::Y * 0.5),
    );
    let rider = rig.add(
        cube()
            .at(2.0, 0.5, 0.0)
            .moving(Vec3::NEG_Z)
            .spinning(Vec3::Y * 0.5),
    );
    rig.run(10.0);
    assert_near(
        rig.pose(table).to_local_point(rig.position(rider)),
        Vec3::new(2.0, 1.0, 0.0),
        0.01,
    );
}

#[test]
fn a_tray_bears_more_bodies_than_there_are_colours() {
    let mut rig = Rig::new();
    rig.add(floor());
    rig.add(block(12.0, 0.5, 12.0).at(0.0, 0.25, 0.0));
    let places = (0..100).map(|i| Vec3::new((i % 10) as f32 - 4.5, 0.75, (i / 10) as f32 - 4.5));
    let load: Vec<_> = places
        .map(|place| (rig.add(block(0.5, 0.5, 0.5).placed(place)), place))
        .collect();
    rig.run(2.0);
    load.into_iter()
        .for_each(|(id, place)| assert_near(rig.position(id), place, 0.002));
}

#[test]
fn every_shape_comes_to_rest_by_either_narrow_phase() {
    use crate::geometry::NarrowPhaseMethod::{Fastest, GjkEpa};
    for (shape, height) in shapes(0.5).into_iter().zip([0.5, 0.25, 0.5, 0.35]) {
        for method in [Fastest, GjkEpa] {
            let mut rig = Rig::sleepy().with(|settings| settings.narrow_phase = method);
            rig.add(floor());
            let body = rig.add(shape.clone().at(0.0, 2.0, 0.0));
            rig.run(2.0);
            assert!(rig.state().is_asleep(body));
            assert_near(rig.position(body), Vec3::Y * height, 0.002);
        }
    }
}
