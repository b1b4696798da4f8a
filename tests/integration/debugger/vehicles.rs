//! How wheels are drawn.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{assert_close, at};

const WHEEL: Srgba = Srgba::rgb(0.85, 0.85, 0.95);
const LOAD: Srgba = Srgba::rgb(1.0, 0.9, 0.0);

/// A cart on four wheels of 0.5 m, at rest on y = 0.
pub fn cart() -> impl Bundle {
    let wheels = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    let wheels = wheels.map(|(x, z)| Wheel::new(vec3(x, -0.5, z), 0.5).driven());
    (
        Vehicle::new(wheels),
        Collider::cuboid(2.0, 0.2, 2.0),
        Mass(100.0),
        at(0.0, 0.84, 0.0),
    )
}

#[test]
fn the_selected_vehicles_tyres_stand_on_the_ground_with_an_arrow_for_each_load() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    rig.floor();
    let cart = rig.spawn(cart());
    rig.step(10);
    assert_eq!(rig.ends(WHEEL), []);

    rig.select(cart);
    rig.step(1);
    let heights = |ends: Vec<Vec3>| {
        let fold = |pick: fn(f32, f32) -> f32| ends.iter().map(|it| it.y).reduce(pick).unwrap();
        (fold(f32::min), fold(f32::max))
    };
    // An even share of the weight is 1.5 radii long.
    for ((low, high), top) in [
        (heights(rig.ends(WHEEL)), 1.0),
        (heights(rig.ends(LOAD)), 0.75),
    ] {
        assert_close(low, 0.0, 0.005);
        assert_close(high, top, 0.005);
    }
}
