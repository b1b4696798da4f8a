//! How fluids are drawn and explained.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::panels::{open, shows};
use crate::support::{Rig, assert_close, assert_near, at};

const SURFACE: Srgba = Srgba::rgb(0.3, 0.75, 0.95);
const BUOYANCY: Srgba = Srgba::rgb(0.0, 0.95, 0.95);

/// A pool whose surface is y = 0, and a slab that is half in it.
fn pool(rig: &mut Rig, density: f32) -> (Entity, Entity) {
    let shape = Collider::cuboid(8.0, 4.0, 6.0);
    let water = rig.spawn((Fluid::default(), shape, at(0.0, -2.0, 0.0)));
    let slab = (Collider::cuboid(2.0, 1.0, 2.0), ColliderDensity(density));
    (water, rig.spawn((RigidBody::Dynamic, slab)))
}

#[test]
fn the_surface_follows_the_waves_and_buoyancy_points_up_from_its_centre() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    let (water, _) = pool(&mut rig, 500.0);
    rig.step(2);
    assert_eq!((rig.ends(SURFACE), rig.ends(BUOYANCY)), (vec![], vec![]));

    rig.draw().fluids = true;
    rig.step(1);
    let reach =
        |rig: &Rig| (rig.ends(SURFACE).iter()).fold(Vec3::ZERO, |most, it| most.max(it.abs()));
    assert_near(reach(&rig), vec3(4.0, 0.0, 3.0), 1e-4);
    let arrow = rig.ends(BUOYANCY);
    assert_near(arrow[0], Vec3::Y * -0.25, 1e-4);
    assert_near((arrow[1] - arrow[0]).normalize(), Vec3::Y, 1e-4);

    rig.insert(
        water,
        Fluid::default().with_wave(Wave::new(0.2, 40.0, Vec3::X)),
    );
    rig.step(1);
    assert_close(reach(&rig).y, 0.2, 0.05);
}

#[test]
fn the_panel_says_why_a_body_floats_or_sinks() {
    for (density, verdict) in [
        (300.0, "balances with 30.0% under"),
        (2500.0, "2.50 times as dense"),
    ] {
        let mut rig = super::rig(PhysicsInspectorPlugin);
        let (_, slab) = pool(&mut rig, density);
        rig.step(2);
        rig.select(slab);
        assert!(shows(&open(rig), verdict));
    }
}
