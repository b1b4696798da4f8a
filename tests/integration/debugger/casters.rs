//! How casters are drawn.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{assert_close, assert_near, at};

const CAST: Srgba = Srgba::rgb(0.55, 0.8, 1.0);
const HIT: Srgba = Srgba::rgb(1.0, 0.65, 0.5);

#[test]
fn a_ray_ends_at_its_last_hit_or_its_reach_and_a_shape_is_outlined_where_it_stops() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    rig.floor();
    let ray = RayCaster::new(Vec3::ZERO, Dir3::NEG_Y).with_max_distance(5.0);
    let eye = rig.spawn((ray, at(1.0, 2.0, 0.0)));
    rig.step(2);
    assert_eq!(rig.ends(CAST), []);

    rig.draw().casters = true;
    rig.step(1);
    assert_eq!(rig.ends(CAST), [vec3(1.0, 2.0, 0.0), vec3(1.0, -3.0, 0.0)]);
    let arrow = rig.ends(HIT);
    assert_near(arrow[0], Vec3::X, 1e-5);
    assert_near((arrow[1] - arrow[0]).normalize(), Vec3::Y, 1e-5);
    rig.get_mut::<RayCaster>(eye).max_hits = 1;
    rig.step(1);
    assert_near(rig.ends(CAST)[1], Vec3::X, 1e-5);

    rig.get_mut::<RayCaster>(eye).disable();
    let cube = ShapeCaster::new(Cuboid::default(), Vec3::ZERO, Quat::IDENTITY, Dir3::NEG_Y);
    rig.insert(eye, cube);
    rig.step(1);
    assert_eq!(rig.ends(CAST).len(), 2 + 24);
    for corner in &rig.ends(HIT)[..24] {
        assert_close((corner.y - 0.5).abs(), 0.5, 1e-3);
    }
}
