//! Bodies that touch nothing.

use super::*;

#[test]
fn a_projectile_follows_its_parabola_to_first_order_in_the_substep() {
    for substeps in [1, 4, 16] {
        let mut rig = Rig::new().with(|settings| settings.substeps = substeps);
        let shot = rig.add(ball(0.5).moving(Vec3::new(3.0, 10.0, 0.0)));
        rig.run(2.0);
        let lead = G * STEP / substeps as f32;
        assert_near(
            rig.position(shot),
            Vec3::new(6.0, 20.0 - 2.0 * G - lead, 0.0),
            1e-3,
        );
    }
}

#[test]
fn damping_decays_velocities_exponentially() {
    let mut rig = Rig::weightless();
    let mut damped = cube().moving(Vec3::X).spinning(Vec3::Y);
    (damped.def.linear_damping, damped.def.angular_damping) = (0.5, 1.0);
    let body = rig.add(damped);
    rig.run(2.0);
    assert_close(rig[body].linear_velocity.x, libm::expf(-1.0), 1e-3);
    assert_close(rig[body].angular_velocity.y, libm::expf(-2.0), 1e-3);
}

#[test]
fn free_spin_keeps_its_momentum_at_any_speed_and_its_energy_up_to_a_blur() {
    const BLUR: f32 = 400.0;
    for speed in [1.0, 8.0, 60.0, 400.0, 5000.0] {
        for shape in shapes(0.5)
            .into_iter()
            .chain([block(0.2, 1.0, 2.0), block(0.02, 0.03, 3.0)])
        {
            let mut rig = Rig::weightless();
            let body = rig.add(shape.spinning(Vec3::new(0.36, 0.8, 0.48) * speed));
            let (momentum, energy) = (rig.angular_momentum(body), rig.kinetic_energy(body));
            let gained = rig.most(3.0, |rig| (rig.kinetic_energy(body) / energy - 1.0).abs());
            assert!(
                gained < 0.01 || speed > BLUR,
                "the energy changed by {gained} at {speed} rad/s"
            );
            assert_near(
                rig.angular_momentum(body),
                momentum,
                0.002 * momentum.length(),
            );
        }
    }
}

#[test]
fn a_brick_spun_about_its_middle_axis_flips_and_about_the_others_does_not() {
    for (axis, flips) in [(Vec3::X, false), (Vec3::Y, true), (Vec3::Z, false)] {
        let mut rig = Rig::weightless();
        let brick = rig.add(block(0.2, 1.0, 2.0).spinning(axis * 8.0 + 0.05));
        let turned = rig.most(5.0, |rig| -axis.dot(rig[brick].frame.rotation * axis));
        assert_eq!(turned > 0.9, flips);
    }
}

#[test]
fn a_tossed_disc_wobbles_at_its_momentum_over_its_inertia() {
    let mut rig = Rig::weightless();
    let disc = rig.add(
        thing(ColliderShape::Cylinder {
            radius: 0.5,
            height: 0.1,
        })
        .spinning(Vec3::new(3.0, 10.0, 0.0)),
    );
    let precession = rig.angular_momentum(disc) / rig[disc].inertia.x;
    rig.run(1.0);
    assert_near(
        rig[disc].frame.rotation * Vec3::Y,
        Rot::from_scaled_axis(precession) * Vec3::Y,
        1e-3,
    );
}

#[test]
fn a_body_whose_motion_overflows_is_stopped_and_leaves_the_others_alone() {
    let mut rig = Rig::new();
    rig.add(floor());
    let (bystander, runaway) = (
        rig.add(cube().at(0.0, 0.5, 0.0)),
        rig.add(cube().at(0.0, 5.0, 5.0).weighing(1e-20)),
    );
    rig.apply(Command::Push(
        runaway,
        Push {
            force: Vec3::splat(1e30),
            ..Push::default()
        },
    ));
    rig.step();
    assert_eq!(rig.simulation.diverged_bodies(), [runaway]);
    assert_eq!(rig.position(runaway), Vec3::new(0.0, 5.0, 5.0));
    rig.run(2.0);
    assert_near(rig.position(bystander), Vec3::new(0.0, 0.5, 0.0), 1e-3);
    assert_near(rig.position(runaway), Vec3::new(0.0, 0.5, 5.0), 1e-2);
}
