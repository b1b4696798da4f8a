//! Integrators and force fields, as a game and a scene file choose them.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// How far a body falls in a second, if its velocity leads its path by this share of a substep.
fn fall(lead: f32) -> f32 {
    -0.5 * G * (1.0 + lead * DT / 4.0)
}

#[test]
fn a_body_takes_its_own_integrator_or_else_the_worlds() {
    let mut rig = Rig::new();
    rig.settings().integrator = Integrator::ExplicitEuler;
    let [plain, own, edited] = [0.0, 2.0, 4.0].map(|x| rig.cube(x, 0.0, 0.0));
    rig.insert(own, BodyIntegrator(Integrator::RungeKutta4));
    sync_physics(rig.world_mut());
    rig.control().edit(
        edited,
        BodyEdit::Integrator(Some(Integrator::SemiImplicitEuler)),
    );
    rig.run_for(1.0);
    for (body, lead) in [(plain, -1.0), (own, 0.0), (edited, 1.0)] {
        assert_close(rig.position(body).y, fall(lead), 1e-4);
    }
}

#[test]
fn a_scene_file_chooses_integrators() {
    let scene: PhysicsScene = "(integrator: ExplicitEuler, bodies: [
        (shape: Sphere(radius: 0.1)),
        (shape: Sphere(radius: 0.1), position: (1.0, 0.0, 0.0), integrator: VelocityVerlet),
    ])"
    .parse()
    .unwrap();
    let mut rig = Rig::new();
    let root = rig.spawn(());
    scene.apply_settings(rig.world_mut());
    let bodies = scene.spawn(rig.world_mut(), root).bodies;
    rig.run_for(1.0);
    assert_close(rig.position(bodies[0]).y, fall(-1.0), 1e-4);
    assert_close(rig.position(bodies[1]).y, fall(0.0), 1e-4);
}

#[test]
fn a_field_holds_a_moon_in_orbit_until_it_is_despawned() {
    let mut rig = Rig::weightless();
    rig.settings().integrator = Integrator::RungeKutta4;
    let speed = std::f32::consts::TAU;
    let moon = rig.ball(0.1, Vec3::X * 2.0, Vec3::Y * speed);
    let bystander = rig.cube(9.0, 0.0, 0.0);
    let planet = rig.spawn(ForceField::new(move |body| {
        let pull = 2.0 * speed * speed * body.mass / body.position.length_squared();
        body.position.normalize() * -pull * f32::from(body.entity == moon)
    }));
    rig.run_for(4.0);
    assert_near(rig.position(moon), Vec3::X * 2.0, 1e-3);
    assert_near(rig.position(bystander), Vec3::X * 9.0, 0.0);
    rig.entity(planet).despawn();
    rig.run_for(1.0);
    assert_near(rig.position(moon), vec3(2.0, speed, 0.0), 5e-3);
}
