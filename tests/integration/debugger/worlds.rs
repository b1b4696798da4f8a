//! The debugger far from the origin, and with several worlds.

use bevy::input::ButtonState;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_egui::egui::accesskit::Role;
use bevy_impetus::debug::DebugWorld;
use bevy_impetus::prelude::*;
use egui_kittest::kittest::Queryable;

use super::panels::{click, click_row, enter, open, shows};
use crate::support::{Rig, assert_near, at};

const FAR: DVec3 = DVec3::new(1e8 + 0.3, 1e6, -1e8);

impl Rig {
    fn move_origin(&mut self, to: DVec3) {
        self.world_mut().resource_mut::<PhysicsOrigin>().move_to(to);
        self.step(1);
    }

    fn offset_from_far(&self, body: Entity) -> Vec3 {
        (self.physics().exact_position(body).unwrap() - FAR).as_vec3()
    }

    fn shown_world(&self) -> WorldId {
        self.world().resource::<DebugWorld>().0
    }

    fn show_world(&mut self, id: impl Into<WorldId>) {
        self.insert_resource(DebugWorld(id.into()));
        self.step(2);
    }

    /// A world with a floor, and a cube on it. Returns the world and the cube.
    fn arena(&mut self, name: &'static str, place: Transform) -> [Entity; 2] {
        let world = self.spawn((SeparateWorld, Name::new(name), place));
        let (floor, cube) = (self.floor(), self.cube(0.0, 0.5, 0.0));
        self.entity(world).add_children(&[floor, cube]);
        [world, cube]
    }
}

/// A cube on a floor at [`FAR`], with the camera beside it.
fn far_scene() -> (Rig, Entity) {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let camera = rig.the::<super::MainCamera>();
    let eye = *rig.get::<Transform>(camera);
    rig.move_origin(FAR);
    rig.insert(camera, eye);
    rig.floor();
    let cube = rig.cube(0.0, 0.5, 0.0);
    rig.step(5);
    (rig, cube)
}

/// Checks that the contacts are drawn at the lower corners of the unit cube that stands on `place`.
#[track_caller]
fn assert_contacts_at(rig: &Rig, place: Transform) {
    let points = rig.contact_points();
    assert_eq!(points.len(), 4);
    for point in points {
        let local = place.compute_affine().inverse().transform_point3(point);
        assert_near(local.abs(), vec3(0.5, 0.0, 0.5), 2e-3);
    }
}

#[test]
fn far_contacts_are_drawn_and_picked_relative_to_the_origin() {
    let (mut rig, cube) = far_scene();
    assert_contacts_at(&rig, Transform::IDENTITY);
    rig.move_origin(FAR + DVec3::X * 70.0);
    assert_contacts_at(&rig, at(-70.0, 0.0, 0.0));
    rig.click_on(vec3(-70.0, 0.6, 0.5));
    assert_eq!(rig.selected(), Some(cube));
}

#[test]
fn a_drag_goes_on_while_the_origin_moves() {
    for is_by_handle in [true, false] {
        let (mut rig, cube) = far_scene();
        let grabbed = if is_by_handle {
            rig.control().pause();
            rig.select(cube);
            vec3(0.0, 0.5, 0.0)
        } else {
            rig.insert_resource(Gravity::ZERO);
            vec3(0.0, 0.5, 0.5)
        };
        rig.step(1);
        let (from, to) = (rig.pixel(grabbed), rig.pixel(grabbed + 2.0 * Vec3::X));
        rig.hold(from, to);
        rig.move_origin(FAR + DVec3::new(30.0, -20.0, 10.0));
        rig.step(240);
        let held = rig.offset_from_far(cube) + rig.rotation(cube) * (grabbed - 0.5 * Vec3::Y);
        assert_near(held, grabbed + 2.0 * Vec3::X, 0.01);
        rig.left_button(ButtonState::Released);
    }
}

#[test]
fn the_panels_show_the_origin_and_edit_the_exact_place() {
    let (mut rig, cube) = far_scene();
    rig.control().pause();
    rig.select(cube);
    let mut screen = open(rig);
    assert!(shows(
        &screen,
        "100000000.300, 1000000.000, -100000000.000 m"
    ));
    assert!(
        screen
            .query_by_role_and_label(Role::ComboBox, "World")
            .is_none()
    );
    let before = screen.state().physics().exact_position(cube).unwrap();
    enter(&mut screen, "Position", 0, "123456789.012");
    assert_eq!(
        screen.state().physics().exact_position(cube),
        Some(before.with_x(123456789.012))
    );
}

#[test]
fn only_the_chosen_world_is_drawn_and_picked_and_where_its_entity_is() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.floor();
    let own = rig.cube(0.0, 0.5, 0.0);
    let place = at(3.0, 1.0, 0.0)
        .with_rotation(Quat::from_rotation_z(0.3))
        .with_scale(Vec3::splat(0.5));
    let [arena, cube] = rig.arena("arena", place);
    rig.step(5);
    assert_contacts_at(&rig, Transform::IDENTITY);
    rig.click_on(vec3(0.0, 0.6, 0.5));
    assert_eq!(rig.selected(), Some(own));

    rig.show_world(arena);
    assert_eq!(rig.selected(), None);
    assert_contacts_at(&rig, place);
    rig.click_on(place * vec3(0.0, 0.6, 0.5));
    assert_eq!(rig.selected(), Some(cube));

    // The keys and the handle act on it alone.
    rig.tap(KeyCode::KeyP);
    assert!(rig.get::<PerWorld<PhysicsControl>>(arena).is_paused() && !rig.control().is_paused());
    let (from, to) = (
        rig.pixel(place * vec3(0.0, 0.5, 0.0)),
        rig.pixel(place * vec3(0.0, 0.5, 0.0) + Vec3::X),
    );
    rig.drag(from - 4.0, to - 4.0);
    assert_near(
        place * rig.position(cube),
        place * vec3(0.0, 0.5, 0.0) + Vec3::X,
        0.01,
    );
    assert_near(rig.position(own), 0.5 * Vec3::Y, 0.01);

    rig.entity(arena).despawn();
    rig.step(2);
    assert_eq!((rig.shown_world(), rig.selected()), (WorldId::Main, None));
    assert_contacts_at(&rig, Transform::IDENTITY);
}

#[test]
fn the_debugger_follows_the_selected_body_from_world_to_world() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let ([first, cube], [second, _]) = (rig.arena("one", default()), rig.arena("two", default()));
    rig.step(1);
    rig.select(cube);
    rig.step(1);
    assert_eq!(rig.shown_world(), first.into());
    rig.insert(cube, ChildOf(second));
    rig.step(2);
    assert_eq!(
        (rig.shown_world(), rig.selected()),
        (second.into(), Some(cube))
    );
}

#[test]
fn the_chooser_turns_the_panels_and_the_timeline_to_a_world() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let [arena, cube] = rig.arena("arena", default());
    rig.insert(cube, Name::new("insider"));
    rig.spawn((RigidBody::Static, Name::new("outsider")));
    let mut screen = open(rig);
    click(&mut screen, "Bodies");
    assert!(shows(&screen, "outsider") && !shows(&screen, "insider"));
    screen
        .get_by_role_and_label(Role::ComboBox, "World")
        .click();
    screen.run_steps(3);
    click_row(&mut screen, "arena");
    screen.run_steps(10);
    assert!(shows(&screen, "insider") && !shows(&screen, "outsider"));

    click(&mut screen, "⏴");
    let rig = screen.state();
    assert!(!rig.get::<PerWorld<PhysicsWorld>>(arena).is_live() && rig.physics().is_live());
    click(&mut screen, "History");
    click(&mut screen, "A NaN or an infinity");
    let world = screen.state().world();
    assert!(
        world.get::<PerWorld<AutoPause>>(arena).is_some()
            && !world.contains_resource::<AutoPause>()
    );
}
