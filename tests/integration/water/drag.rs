//! Terminal speeds, and drag by a body's shape.

use super::*;
use crate::support::{G, assert_close, assert_near};

/// Newton's law of drag gives a flat face a coefficient of 1, and a sphere 1/2.
#[test]
fn things_sink_and_rise_at_their_terminal_speeds() {
    for hertz in RATES {
        let mut rig = still_sea(hertz);
        let cube = || Collider::cuboid(0.2, 0.2, 0.2);
        let halves =
            [-0.05, 0.05].map(|y| (Vec3::Y * y, Quat::IDENTITY, Collider::cuboid(0.2, 0.1, 0.2)));
        // With the volume, divided by the drag coefficient and the projected area.
        let cases = [
            (cube(), 3000.0, 0.2),
            (Collider::compound(halves), 3000.0, 0.2),
            (cube(), 1.0, 0.2),
            (Collider::sphere(0.1), 2500.0, 0.8 / 3.0),
            (Collider::sphere(0.1), 5.0, 0.8 / 3.0),
            (Collider::cuboid(1.0, 0.01, 1.0), 7800.0, 0.01),
        ];
        let mut x = 0.0;
        let bodies = cases.map(|(shape, density, length): (_, f32, f32)| {
            x += 5.0;
            let excess = density / WATER - 1.0;
            let speed = -excess.signum() * (2.0 * G * length * excess.abs()).sqrt();
            (body(&mut rig, shape, density, at(x, -50.0, 0.0)), speed)
        });
        pass(&mut rig, 3.0);
        for (body, speed) in bodies {
            assert_near(rig.velocity(body), Vec3::Y * speed, 0.02 * speed.abs());
        }
    }
}

#[test]
fn a_bead_sinks_through_honey_by_stokes_law() {
    let mut rig = rig_at(30.0);
    let honey = Fluid {
        viscosity: 10.0,
        ..Fluid::new(1400.0)
    };
    sea(&mut rig, honey);
    let bead = body(
        &mut rig,
        Collider::sphere(0.005),
        7800.0,
        at(0.0, -1.0, 0.0),
    );
    pass(&mut rig, 1.0);
    let speed = 2.0 / 9.0 * 6400.0 * G * 0.005 * 0.005 / 10.0;
    assert_close(-rig.velocity(bead).y, speed, 0.01 * speed);
}

#[test]
fn a_hull_slips_forward_and_resists_going_sideways() {
    let mut rig = still_sea(60.0);
    let plan = [
        vec2(0.0, -3.0),
        vec2(0.7, 0.0),
        vec2(0.0, 3.0),
        vec2(-0.7, 0.0),
    ];
    let points = (plan.iter()).flat_map(|it| [-0.25, 0.25].map(|y| vec3(it.x, y, it.y)));
    let hull = Collider::convex_hull(points);
    let runs = [Vec3::NEG_Z, Vec3::X].map(|way| {
        let start = way * 50.0 + Vec3::Y * 0.1;
        let boat = body(
            &mut rig,
            hull.clone(),
            300.0,
            Transform::from_translation(start),
        );
        rig.insert(boat, LinearVelocity(way * 3.0));
        (boat, start)
    });
    pass(&mut rig, 4.0);
    let [ahead, sideways] = runs.map(|(boat, start)| rig.position(boat).distance(start));
    assert!(ahead > 4.0 * sideways, "{ahead} m and {sideways} m");
}

#[test]
fn a_current_carries_what_floats_and_leaves_a_stone_asleep() {
    let (mut rig, current) = (rig_at(60.0), vec3(1.0, 0.0, -0.5));
    sea(&mut rig, Fluid::default().with_current(current));
    rig.spawn((Collider::cuboid(9.0, 1.0, 9.0), at(0.0, -5.5, 0.0)));
    let cube = || Collider::cuboid(1.0, 0.5, 1.0);
    let floats = [500.0, 1.0].map(|it| body(&mut rig, cube(), it, at(it / 50.0, 0.2, 0.0)));
    let stone = body(&mut rig, cube(), 2500.0, at(0.0, -4.7, 0.0));
    pass(&mut rig, 10.0);
    for float in floats {
        assert_near(rig.velocity(float), current, 0.01);
        assert_near(rig.get::<Immersion>(float).flow, current, 1e-5);
    }
    assert!(rig.is_asleep(stone));
}
