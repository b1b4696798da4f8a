//! `MoveAndSlide`, as a game's own controller uses it.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy_impetus::prelude::MoveAndSlideOutput;

use super::*;

/// Moves a cube of 1 m for a second.
fn slide(
    rig: &mut Rig,
    from: Vec3,
    velocity: Vec3,
    config: MoveAndSlideConfig,
) -> MoveAndSlideOutput {
    rig.step(1);
    let go = move |slider: MoveAndSlide| {
        let second = Duration::from_secs(1);
        slider.move_and_slide(
            &Collider::default(),
            from,
            Quat::IDENTITY,
            velocity,
            second,
            &config,
            ALL,
        )
    };
    rig.world_mut().run_system_once(go).unwrap()
}

#[test]
fn a_box_slides_over_a_mesh_and_along_a_wall() {
    let mut rig = Rig::new();
    let floor = rig.spawn(tiled(40));
    let wall = rig.slab(BOXES[1], Vec3::X * 3.0, Vec3::NEG_X);
    rig.spawn((Collider::default(), Sensor, at(1.0, 0.5, 1.0)));
    let end = slide(&mut rig, Vec3::Y, vec3(5.0, -2.0, 4.0), default());
    assert_near(end.position, vec3(2.49, 0.51, 4.0), MM);
    assert_near(end.projected_velocity, Vec3::Z * 4.0, 1e-3);
    assert!(
        [floor, wall]
            .iter()
            .all(|&it| end.hits.iter().any(|hit| hit.entity == it))
    );
}

#[test]
fn a_slope_deflects_what_flies_and_bears_or_stops_what_walks() {
    let walking = MoveAndSlideConfig::default().with_walking(Dir3::Y, 0.7);
    for (degrees, config, speed) in [
        (30.0, default(), 3.0),
        (30.0, walking, 4.0),
        (60.0, walking, 0.0),
    ] {
        let mut rig = Rig::new();
        rig.slab(BOXES[0], Vec3::X * 2.0, tilted(Vec3::Y, degrees));
        let end = slide(&mut rig, Vec3::Y * 0.5, Vec3::X * 4.0, config);
        assert_near(
            end.projected_velocity,
            speed * vec3(1.0, tan(degrees), 0.0),
            1e-3,
        );
    }
}

#[test]
fn it_leaves_an_overlap_and_ignores_bad_numbers() {
    let mut rig = Rig::new();
    rig.floor();
    assert_near(
        slide(&mut rig, Vec3::Y * 0.3, Vec3::ZERO, default()).position,
        Vec3::Y * 0.51,
        MM,
    );
    assert_eq!(
        slide(&mut rig, Vec3::Y, Vec3::NAN, default()).position,
        Vec3::Y
    );
}
