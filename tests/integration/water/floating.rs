//! Draught, bobbing and stability, against hydrostatics.

use std::f32::consts::{PI, TAU};

use super::*;
use crate::support::{G, assert_close, assert_near, box_mesh};

#[test]
fn bodies_come_to_sleep_at_archimedes_draught() {
    for hertz in RATES {
        let mut rig = still_sea(hertz);
        let tilted = |x| at(x, 1.0, 0.0).with_rotation(roll(20.0));
        let size = vec3(2.0, 0.6, 1.5);
        let slab = Collider::cuboid(size.x, size.y, size.z);
        // A cap of height r / 2 is 5/32 of a sphere. A segment of that height is 0.1955 of a disc.
        let segment = 1.0 / 3.0 - 3.0_f32.sqrt() / (4.0 * PI);
        let log = at(20.0, 1.0, 0.0).with_rotation(roll(80.0));
        let cases = [
            (slab.clone(), 0.3, tilted(0.0), 0.3 - 0.3 * 0.6),
            (box_mesh(size), 0.8, tilted(5.0), 0.3 - 0.8 * 0.6),
            (slab, 0.001, tilted(10.0), 0.3 - 0.001 * 0.6),
            (Collider::sphere(0.5), 5.0 / 32.0, tilted(15.0), 0.25),
            (Collider::cylinder(0.3, 3.0), segment, log, 0.15),
        ];
        let bodies = cases.map(|(shape, ratio, place, height)| {
            (body(&mut rig, shape, ratio * WATER, place), ratio, height)
        });
        let falls_asleep = (0..20).any(|_| {
            pass(&mut rig, 1.0);
            bodies.iter().all(|it| rig.is_asleep(it.0))
        });
        assert!(falls_asleep);
        for (body, ratio, height) in bodies {
            assert_close(rig.position(body).y, height, 5e-4);
            assert_close(rig.get::<Immersion>(body).fraction, ratio, 2e-3 * ratio);
        }
    }
}

#[test]
fn the_period_of_bobbing_is_that_of_a_spring_and_no_energy_is_gained() {
    for hertz in RATES {
        let mut rig = rig_at(hertz);
        sea(&mut rig, undamped());
        let draughts = [0.05, 0.3, 0.8];
        let boxes = draughts.map(|draught| {
            let place = at(30.0 * draught, 0.5 - 0.8 * draught, 0.0);
            body(
                &mut rig,
                Collider::cuboid(4.0, 1.0, 4.0),
                WATER * draught,
                place,
            )
        });
        let track = watch(&mut rig, 5.0, |rig| boxes.map(|it| rig.position(it).y));
        for (index, draught) in draughts.into_iter().enumerate() {
            let heights = Vec::from_iter(track.iter().map(|it| it[index] - (0.5 - draught)));
            let pairs = heights.windows(2).enumerate();
            let rising = pairs.filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
            let times = Vec::from_iter(rising.map(|(i, it)| i as f32 + it[0] / (it[0] - it[1])));
            let period = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32 / hertz;
            let expected = TAU * (draught / G).sqrt();
            let last = greatest(heights[heights.len() / 2..].iter().copied()) / (0.2 * draught);
            // The integrator is of second order in the phase of one step.
            let phase = TAU / (expected * hertz);
            assert_close(period, expected, (1e-3 + 0.1 * phase * phase) * expected);
            // With four substeps, its amplitude decays at the rate ω² Δt / 16.
            let least = libm::expf(-5.0 * G / draught / (16.0 * hertz));
            assert!(least < last && last <= 1.0, "{last}");
        }
    }
}

/// A box of beam B, height H and relative density s floats upright if `B² / H² > 6 s (1 - s)`.
#[test]
fn a_box_stays_upright_only_beyond_the_metacentric_limit() {
    for hertz in RATES {
        let mut rig = still_sea(hertz);
        let cases = [(0.5, 1.04), (0.5, 0.96), (0.25, 1.04), (0.25, 0.96)];
        let mut x = 0.0;
        let boxes = cases.map(|(ratio, share): (f32, f32)| {
            let beam = share * (6.0 * ratio * (1.0 - ratio)).sqrt();
            x += 5.0;
            let place = at(x, 0.5 - ratio, 0.0).with_rotation(roll(2.0));
            let body = body(
                &mut rig,
                Collider::cuboid(beam, 1.0, 4.0),
                WATER * ratio,
                place,
            );
            (body, beam, ratio)
        });
        pass(&mut rig, 20.0);
        for (body, beam, ratio) in boxes {
            let radius = beam * beam / (12.0 * ratio);
            let height = radius - 0.5 * (1.0 - ratio);
            if height > 0.0 {
                assert!(heel(&rig, body) < 0.2, "{}", heel(&rig, body));
                assert_close(rig.get::<Immersion>(body).metacentric_height, height, 1e-3);
            } else {
                // The angle of loll of a wall-sided hull.
                let loll = libm::atanf((-2.0 * height / radius).sqrt()).to_degrees();
                assert_close(heel(&rig, body), loll, 1.0);
            }
        }
    }
}

#[test]
fn ballast_rights_a_boat_and_a_high_load_capsizes_it() {
    for hertz in RATES {
        let mut rig = still_sea(hertz);
        let [ballasted, top_heavy] = [(-0.4, 150.0), (1.2, 3.0)].map(|(height, degrees)| {
            let place = at(10.0 * height, 0.2, 0.0).with_rotation(roll(degrees));
            let boat = body(&mut rig, Collider::cuboid(1.2, 1.0, 4.0), 400.0, place);
            rig.insert(boat, CenterOfMass(Vec3::Y * height));
            boat
        });
        pass(&mut rig, 15.0);
        assert_close(heel(&rig, ballasted), 0.0, 1.0);
        assert_close(heel(&rig, top_heavy), 180.0, 1.0);
    }
}

#[test]
fn any_scale_floats_alike_under_any_gravity() {
    for (size, place) in [(0.004, 0.0), (1.0, 3000.0), (300.0, 0.0)] {
        let (mut rig, turn) = (rig_at(30.0), Quat::from_scaled_axis(vec3(1.0, 2.0, -0.7)));
        let (up, origin) = (turn * Vec3::Y, Vec3::X * place);
        rig.insert_resource(Gravity(up * -20.0));
        let surface = Transform::from_translation(origin);
        rig.spawn((Fluid::new(800.0), Collider::half_space(up), surface));
        let start = (surface.with_rotation(turn * roll(15.0))).with_scale(Vec3::splat(size));
        let raft = body(&mut rig, Collider::cuboid(1.0, 0.25, 1.0), 200.0, start);
        pass(&mut rig, 5.0 + 4.0 * size.sqrt());
        assert_close((rig.position(raft) - origin).dot(up) / size, 0.0625, 2e-3);
        assert_near(rig.rotation(raft) * Vec3::Y, up, 5e-3);
    }
}

#[test]
fn a_hollow_boat_floods_unless_a_collider_stands_for_its_air() {
    let mut rig = rig_at(60.0);
    let water = sea(&mut rig, Fluid::default());
    rig.insert(water, CollisionLayers::new(0b11, LayerMask::ALL));
    let [open, sealed] = [0.0, 9.0].map(|x| {
        let boat = rig.spawn((RigidBody::Dynamic, ColliderDensity(2000.0), at(x, 0.0, 0.0)));
        rig.spawn((
            Collider::cuboid(2.2, 0.05, 4.0),
            at(0.0, -0.025, 0.0),
            ChildOf(boat),
        ));
        for side in [-1.05, 1.05] {
            rig.spawn((
                Collider::cuboid(0.1, 1.0, 4.0),
                at(side, 0.5, 0.0),
                ChildOf(boat),
            ));
        }
        boat
    });
    let air = (ColliderDensity(1e-3), CollisionLayers::new(0b10, 0b10));
    rig.spawn((
        Collider::cuboid(2.0, 1.0, 4.0),
        air,
        at(0.0, 0.5, 0.0),
        ChildOf(sealed),
    ));
    pass(&mut rig, 12.0);
    assert!(rig.position(open).y < -10.0);
    assert_close(
        rig.position(sealed).y,
        0.05 - 2.0 * (0.44 + 0.8) / 8.8,
        1e-3,
    );
}
