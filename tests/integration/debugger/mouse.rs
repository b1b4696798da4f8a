//! Picking, the handles, the spring and the keys.

use std::f32::consts::FRAC_PI_2;

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{ScalingMode, Viewport};
use bevy::input::ButtonState;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_impetus::debug::{InspectorTab, PhysicsInspector};
use bevy_impetus::prelude::*;

use super::{MainCamera, camera};
use crate::support::{Rig, assert_close, assert_near, at};

/// How far out the arrows and the rings can be grabbed.
const ARROW_PIXELS: f32 = 90.0;
const RING_PIXELS: f32 = 62.0;

fn rig() -> Rig {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.insert_resource(Gravity::ZERO);
    rig
}

/// A paused, selected cube at a point.
fn cube_to_handle(rig: &mut Rig, position: Vec3) -> Entity {
    let cube = rig.cube(position.x, position.y, position.z);
    rig.step(1);
    rig.control().pause();
    rig.select(cube);
    rig.step(1);
    cube
}

/// The length of so many pixels across the view at a point.
fn metres(rig: &mut Rig, pixels: f32, at: Vec3) -> f32 {
    pixels / rig.pixel(at).distance(rig.pixel(at + Vec3::X))
}

fn drag_between(rig: &mut Rig, from: Vec3, to: Vec3) {
    let (from, to) = (rig.pixel(from), rig.pixel(to));
    rig.drag(from, to);
}

#[test]
fn a_click_picks_the_nearest_collider_paused_or_not_and_the_sky_picks_nothing() {
    for is_paused in [false, true] {
        let mut rig = rig();
        let slab = rig.spawn((
            RigidBody::Static,
            Collider::cuboid(9.0, 2.0, 1.0),
            at(0.0, 0.5, -3.0),
        ));
        let ball = rig.spawn((
            RigidBody::Dynamic,
            children![(Collider::sphere(0.5), at(1.0, 0.5, 0.0))],
        ));
        rig.step(1);
        if is_paused {
            rig.control().pause();
        }
        let hash = rig.physics().hash();
        // The second is inside the ball's box, but not the ball.
        for (point, body) in [
            (vec3(1.0, 0.5, 0.0), Some(ball)),
            (vec3(1.45, 0.95, 0.0), Some(slab)),
            (vec3(3.0, 4.0, 0.0), None),
        ] {
            rig.click_on(point);
            assert_eq!(rig.selected(), body);
            rig.tap(KeyCode::Escape);
        }
        assert_eq!(rig.physics().hash(), hash);
    }
}

#[test]
fn a_click_goes_through_the_camera_whose_picture_it_is_in() {
    let mut rig = rig();
    let (near, far) = (rig.cube(0.0, 0.5, 0.0), rig.cube(100.0, 0.0, 0.0));
    let corner = Viewport {
        physical_size: uvec2(200, 100),
        ..default()
    };
    rig.spawn((camera(1, Some(corner), default()), at(100.0, 0.0, 5.0)));
    // It is on top, but sees nothing of the world.
    rig.spawn((
        camera(2, None, default()),
        at(0.0, 50.0, 0.0),
        RenderLayers::layer(1),
    ));
    // A first-person camera is inside its player.
    rig.cube(0.0, 3.0, 10.0);
    rig.step(1);
    rig.drag(vec2(100.0, 50.0), vec2(100.0, 50.0));
    assert_eq!(rig.selected(), Some(far));
    rig.click_on(vec3(0.0, 0.5, 0.0));
    assert_eq!(rig.selected(), Some(near));
}

#[test]
fn a_hidden_contact_point_cannot_be_picked_but_one_in_sight_can() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.floor();
    let cube = rig.cube(0.0, 0.5, 0.0);
    rig.step(5);
    for (corner, tab) in [
        (vec3(0.5, 0.0, -0.5), None),
        (vec3(0.5, 0.0, 0.5), Some(InspectorTab::Contacts)),
    ] {
        rig.click_on(corner);
        assert_eq!(rig.selected(), Some(cube));
        assert_eq!(rig.world().resource::<PhysicsInspector>().tab, tab);
        rig.tap(KeyCode::Escape);
    }
}

#[test]
fn each_arrow_moves_the_body_along_its_axis_by_as_much_as_the_pointer() {
    let flat = OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: 10.0,
        },
        ..OrthographicProjection::default_3d()
    };
    for projection in [Projection::default(), Projection::Orthographic(flat)] {
        for axis in Vec3::AXES {
            let (mut rig, start) = (rig(), vec3(1.0, -1.0, 0.0));
            let main = rig.the::<MainCamera>();
            let eye = at(0.0, 7.0, 8.0).looking_at(Vec3::ZERO, Vec3::Y);
            rig.insert(main, (camera(0, None, projection.clone()), eye));
            let cube = cube_to_handle(&mut rig, start);
            let grabbed = start + axis * metres(&mut rig, ARROW_PIXELS, start);
            drag_between(&mut rig, grabbed, grabbed + axis * 1.5);
            assert_near(rig.position(cube), start + axis * 1.5, 1e-3);
        }
    }
}

#[test]
fn a_ring_turns_the_body_about_its_axis_and_ctrl_snaps() {
    for (snaps, expected) in [(false, 1.5), (true, FRAC_PI_2)] {
        let (mut rig, center) = (rig(), vec3(0.0, 0.5, 0.0));
        let cube = cube_to_handle(&mut rig, center);
        let spoke = vec3(-1.0, 1.0, 0.0).normalize() * metres(&mut rig, RING_PIXELS, center);
        if snaps {
            rig.key(KeyCode::ControlLeft, ButtonState::Pressed);
        }
        drag_between(
            &mut rig,
            center + spoke,
            center + Quat::from_rotation_z(1.5) * spoke * 2.0,
        );
        assert_near(
            rig.rotation(cube).to_scaled_axis(),
            Vec3::Z * expected,
            1e-3,
        );
        assert_near(rig.position(cube), center, 1e-5);
    }
}

#[test]
fn a_ring_seen_edge_on_rolls_under_the_pointer() {
    let (mut rig, center) = (rig(), vec3(0.0, 3.0, 0.0));
    let cube = cube_to_handle(&mut rig, center);
    let from = rig.pixel(center) - Vec2::X * 50.0;
    rig.drag(from, from + Vec2::X * RING_PIXELS);
    assert_near(rig.rotation(cube).to_scaled_axis(), Vec3::Y, 0.02);
}

#[test]
fn a_parented_body_is_moved_in_the_world_and_stopped_whatever_its_kind() {
    for kind in [RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static] {
        let mut rig = rig();
        let parent = rig.spawn(
            at(1.0, 0.0, 0.0)
                .with_rotation(Quat::from_rotation_y(1.0))
                .with_scale(Vec3::splat(2.0)),
        );
        let moving = (LinearVelocity(Vec3::Z), AngularVelocity(Vec3::ONE));
        let body = rig.spawn((kind, Collider::sphere(0.2), ChildOf(parent), moving));
        rig.step(1);
        rig.control().pause();
        rig.select(body);
        let start = rig.position(body);
        let grabbed = start + Vec3::Y * metres(&mut rig, ARROW_PIXELS, start);
        drag_between(&mut rig, grabbed, grabbed + Vec3::Y);
        assert_near(
            rig.get::<GlobalTransform>(body).translation(),
            start + Vec3::Y,
            1e-3,
        );
        rig.control().resume();
        rig.step(5);
        assert_near(rig.position(body), start + Vec3::Y, 1e-3);
        assert!(kind == RigidBody::Static || rig.spin(body) == Vec3::ZERO);
    }
}

#[test]
fn moving_a_support_away_wakes_what_slept_on_it() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let pillar = rig.spawn((RigidBody::Static, Collider::cuboid(1.0, 1.0, 1.0)));
    let sleeper = rig.cube(0.0, 1.0, 0.0);
    rig.run_for(1.5);
    assert!(rig.is_asleep(sleeper));
    rig.control().pause();
    rig.select(pillar);
    let grabbed = Vec3::X * metres(&mut rig, ARROW_PIXELS, Vec3::ZERO);
    drag_between(&mut rig, grabbed, grabbed + Vec3::X * 3.0);
    assert!(!rig.is_asleep(sleeper));
}

#[test]
fn a_drag_in_a_past_frame_is_speculative() {
    let mut rig = rig();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(20);
    rig.control().scrub_to(10);
    rig.select(cube);
    let grabbed = Vec3::X * metres(&mut rig, ARROW_PIXELS, Vec3::ZERO);
    drag_between(&mut rig, grabbed, grabbed + Vec3::X);
    assert_close(rig.position(cube).x, 1.0, 1e-3);
    assert!(rig.world().resource::<PhysicsHistory>().is_speculative());
    rig.tap(KeyCode::KeyP);
    assert_eq!(rig.position(cube), Vec3::ZERO);
}

#[test]
fn the_spring_holds_the_grabbed_point_at_the_pointer_whatever_the_mass() {
    for mass in [0.001, 1.0, 10_000.0] {
        let mut rig = super::rig(PhysicsInspectorPlugin);
        rig.floor();
        let cube = rig.cube(0.0, 0.5, 0.0);
        rig.insert(cube, Mass(mass));
        rig.run_for(1.0);
        let (anchor, main) = (vec3(0.3, 0.3, 0.5), rig.the::<MainCamera>());
        let grabbed = rig.position(cube) + anchor;
        let target = grabbed + rig.get::<Transform>(main).rotation * vec3(2.0, 2.0, 0.0);
        let (from, to) = (rig.pixel(grabbed), rig.pixel(target));
        rig.hold(from, to);
        rig.run_for(4.0);
        assert_near(
            rig.position(cube) + rig.rotation(cube) * anchor,
            target,
            0.05,
        );
        rig.left_button(ButtonState::Released);
        rig.run_for(2.0);
        assert!(rig.position(cube).y < 0.9);
    }
}

#[test]
fn keys_pause_step_rewind_and_slow_down() {
    let mut rig = rig();
    rig.cube(0.0, 0.0, 0.0);
    rig.step(20);
    let taps = [
        (KeyCode::KeyP, 20),
        (KeyCode::KeyN, 21),
        (KeyCode::Comma, 20),
        (KeyCode::Comma, 19),
        (KeyCode::Period, 20),
        (KeyCode::KeyP, 22),
    ];
    for (key, step) in taps {
        rig.tap(key);
        assert_eq!(rig.physics().steps(), step, "after {key:?}");
    }
    for (key, speed) in [
        (KeyCode::Minus, 0.5),
        (KeyCode::Minus, 0.25),
        (KeyCode::Equal, 0.5),
    ] {
        rig.tap(key);
        assert_eq!(rig.control().speed(), speed);
    }
}

#[test]
fn a_closed_inspector_leaves_the_game_alone() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.floor();
    rig.cube(0.0, 0.5, 0.0);
    rig.tap(KeyCode::F1);
    rig.tap(KeyCode::KeyP);
    rig.click_on(vec3(0.0, 0.5, 0.0));
    assert!(!rig.control().is_paused() && rig.selected().is_none() && rig.lines().is_empty());
    rig.tap(KeyCode::F1);
    assert_eq!(rig.contact_points().len(), 4);
}

#[test]
fn a_mouse_that_the_game_has_captured_picks_nothing() {
    let mut rig = rig();
    let (cube, window) = (rig.cube(0.0, 0.5, 0.0), rig.the::<Window>());
    rig.step(1);
    for (grab_mode, picked) in [
        (CursorGrabMode::Locked, None),
        (CursorGrabMode::None, Some(cube)),
    ] {
        rig.get_mut::<CursorOptions>(window).grab_mode = grab_mode;
        rig.click_on(vec3(0.0, 0.5, 0.0));
        assert_eq!(rig.selected(), picked);
    }
}

#[test]
fn a_click_picks_a_mesh_by_its_triangles_and_a_half_space_by_its_plane() {
    let mut rig = rig();
    let corners = vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0];
    let sail = rig.spawn((
        RigidBody::Static,
        Collider::trimesh(corners, vec![[0, 1, 2]]),
    ));
    let ground = rig.spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
    rig.step(1);
    // The second is inside the mesh's box, but not its triangle.
    for (point, body) in [(vec3(1.0, 1.0, 0.0), sail), (vec3(3.5, 2.0, 0.0), ground)] {
        rig.click_on(point);
        assert_eq!(rig.selected(), Some(body));
        rig.tap(KeyCode::Escape);
    }
}

#[test]
fn a_sensor_gives_way_to_a_body_inside_it_but_not_to_the_floor() {
    let mut rig = rig();
    rig.floor();
    let zone = rig.spawn((RigidBody::Static, Collider::cuboid(8.0, 3.0, 3.0), Sensor));
    let cube = rig.cube(0.0, 0.6, 0.0);
    rig.step(1);
    for (x, body) in [(0.0, cube), (3.0, zone)] {
        rig.click_on(vec3(x, 0.6, 0.0));
        assert_eq!(rig.selected(), Some(body));
        rig.tap(KeyCode::Escape);
    }
}

#[test]
fn a_click_on_the_floor_deselects_and_a_second_one_selects_the_floor() {
    let mut rig = rig();
    let floor = rig.floor();
    cube_to_handle(&mut rig, vec3(0.0, 2.0, 0.0));
    for selected in [None, Some(floor)] {
        rig.click_on(vec3(4.0, 0.0, 0.0));
        assert_eq!(rig.selected(), selected);
    }
}
