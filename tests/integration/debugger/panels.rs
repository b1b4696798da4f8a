//! The panels, worked through their accessibility tree.

use bevy::input::ButtonState;
use bevy::prelude::*;
use bevy_egui::egui::accesskit::Role;
use bevy_egui::{EguiContext, EguiFullOutput, EguiPrimaryContextPass, PrimaryEguiContext, egui};
use bevy_impetus::debug::DebugDraw;
use bevy_impetus::prelude::*;
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::WINDOW;
use crate::scene_assets::asset_plugin;
use crate::support::{DT, G, Rig, assert_close, assert_near, at};

type Screen = Harness<'static, Rig>;

/// A floor with a crate on it, after 20 steps.
fn scene() -> (Rig, Entity) {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.insert(floor, Name::new("floor"));
    rig.insert(cube, Name::new("crate"));
    rig.step(20);
    (rig, cube)
}

fn paused_on_the_crate() -> (Screen, Entity) {
    let (mut rig, cube) = scene();
    rig.control().pause();
    rig.select(cube);
    (open(rig), cube)
}

/// Each frame of the harness is one of the app, whose primary context is the harness's.
pub(super) fn open(mut rig: Rig) -> Screen {
    let holder = rig.spawn(PrimaryEguiContext);
    let frame = move |ui: &mut egui::Ui, rig: &mut Rig| {
        *rig.get_mut::<EguiContext>(holder).get_mut() = ui.ctx().clone();
        rig.update();
        rig.world_mut().run_schedule(EguiPrimaryContextPass);
    };
    let mut screen = Harness::builder()
        .with_size(WINDOW.to_array())
        .with_step_dt(DT)
        .build_ui_state(frame, rig);
    screen.run_steps(3);
    screen
}

#[track_caller]
pub(super) fn click(screen: &mut Screen, label: &str) {
    screen.get_by_label(label).click();
    screen.run_steps(4);
}

#[track_caller]
pub(super) fn click_row(screen: &mut Screen, part: &str) {
    screen.get_by_label_contains(part).click();
    screen.run_steps(4);
}

/// Types into the nth field under a label.
#[track_caller]
pub(super) fn enter(screen: &mut Screen, label: &str, nth: usize, text: &str) {
    screen
        .get_all_by_role_and_label(Role::SpinButton, label)
        .nth(nth)
        .unwrap()
        .focus();
    screen.run_steps(2);
    screen.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
    screen.event(egui::Event::Text(text.into()));
    screen.key_press(egui::Key::Enter);
    screen.run_steps(4);
}

pub fn shows(screen: &Screen, part: &str) -> bool {
    screen.query_all_by_label_contains(part).next().is_some()
}

/// Clicks at a share of the timeline's length.
fn scrub(screen: &mut Screen, share: f32) {
    let place = screen
        .get_by_label("Timeline")
        .rect()
        .lerp_inside([share, 0.5]);
    screen.hover_at(place);
    screen.drag_at(place);
    screen.drop_at(place);
    screen.run_steps(4);
}

#[test]
fn a_vehicles_panel_says_what_each_wheel_is_doing() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.floor();
    let cart = rig.spawn((super::vehicles::cart(), LinearVelocity(Vec3::NEG_Z * 9.0)));
    rig.get_mut::<VehicleInput>(cart).handbrake = 1.0;
    rig.step(30);
    rig.control().pause();
    rig.select(cart);
    assert_eq!(open(rig).query_all_by_label("locked").count(), 4);
}

#[test]
fn the_buttons_pause_step_and_resume() {
    let mut screen = open(scene().0);
    click(&mut screen, "Pause");
    let paused_at = screen.state().physics().steps();
    assert!(shows(&screen, "Paused"));
    for (button, steps_on) in [("Step", 1), ("⏴", 0), ("⏵", 1)] {
        click(&mut screen, button);
        assert_eq!(screen.state().physics().steps(), paused_at + steps_on);
    }
    click(&mut screen, "Resume");
    assert!(screen.state().physics().steps() > paused_at + 1);
}

#[test]
fn the_menu_slows_physics_down() {
    let mut screen = open(scene().0);
    screen.get_by_value("1×").click();
    screen.run_steps(4);
    click(&mut screen, "0.25×");
    let before = screen.state().physics().steps();
    screen.run_steps(20);
    assert_eq!(screen.state().physics().steps(), before + 5);
}

/// Opens the menu that shows one choice, and takes another.
#[track_caller]
fn choose(screen: &mut Screen, shown: &str, wanted: &str) {
    screen.get_by_value(shown).scroll_to_me();
    screen.run_steps(30);
    screen.get_by_value(shown).click();
    screen.run_steps(4);
    click(screen, wanted);
}

#[test]
fn the_menus_choose_the_integrator_of_the_world_and_of_a_body() {
    let (mut screen, cube) = paused_on_the_crate();
    let chosen = |screen: &Screen| {
        let world = screen.state().world();
        let own = world.get::<BodyIntegrator>(cube).map(|it| it.0);
        (world.resource::<PhysicsSettings>().integrator, own)
    };
    click(&mut screen, "Performance");
    choose(&mut screen, "Semi-implicit Euler", "Velocity Verlet");
    assert_eq!(chosen(&screen), (Integrator::VelocityVerlet, None));
    choose(&mut screen, "As the world", "Runge-Kutta 4");
    assert_eq!(
        chosen(&screen),
        (Integrator::VelocityVerlet, Some(Integrator::RungeKutta4))
    );
    choose(&mut screen, "Runge-Kutta 4", "As the world");
    assert_eq!(chosen(&screen), (Integrator::VelocityVerlet, None));
}

#[test]
fn the_fields_edit_the_body() {
    let (mut screen, cube) = paused_on_the_crate();
    for (label, nth, text) in [
        ("Position", 1, "4"),
        ("Orientation", 1, "90"),
        ("Linear velocity", 0, "2"),
        ("Angular velocity", 2, "-3"),
        ("Mass, kg", 0, "7"),
        ("Friction", 0, "0.9"),
        ("Static friction", 0, "1.2"),
        ("Rolling resistance", 0, "0.05"),
        ("Restitution", 0, "0.25"),
        ("Position", 0, "NaN"),
        ("Position", 2, "inf"),
    ] {
        enter(&mut screen, label, nth, text);
    }
    let rig = screen.state_mut();
    assert_near(rig.position(cube), Vec3::Y * 4.0, 1e-3);
    assert_near(rig.rotation(cube) * Vec3::Z, Vec3::X, 1e-3);
    assert_eq!((rig.velocity(cube).x, rig.spin(cube).z), (2.0, -3.0));
    assert_eq!(rig.get::<Mass>(cube).0, 7.0);
    assert_eq!(rig.get::<Friction>(cube).dynamic_coefficient, 0.9);
    assert_eq!(rig.get::<Friction>(cube).static_coefficient, 1.2);
    assert_eq!(rig.get::<RollingResistance>(cube).0, 0.05);
    assert_eq!(rig.get::<Restitution>(cube).coefficient, 0.25);
    assert!(rig.errors().is_empty());

    click(&mut screen, "Asleep");
    click(&mut screen, "Step");
    assert!(screen.state().is_asleep(cube));
    click(&mut screen, "Static");
    assert_eq!(*screen.state().get::<RigidBody>(cube), RigidBody::Static);
}

#[test]
fn looking_at_everything_changes_nothing() {
    let [(mut watched, cube), (mut alone, _)] = [scene(), scene()];
    for rig in [&mut watched, &mut alone] {
        rig.insert(
            cube,
            (
                AngularVelocity(vec3(3.0, 9.0, 1.0)),
                LinearVelocity(Vec3::Y * 5.0),
                Restitution::new(1.5),
            ),
        );
    }
    watched.select(cube);
    let mut screen = open(watched);
    for tab in ["Bodies", "Contacts", "Draw", "Performance", "History", "?"] {
        click(&mut screen, tab);
    }
    // A field that is clicked and left gives back the rounded number that it showed.
    screen
        .get_all_by_role_and_label(Role::SpinButton, "Position")
        .next()
        .unwrap()
        .click();
    screen.run_steps(4);
    screen.key_press(egui::Key::Enter);
    screen.run_steps(4);
    alone.step((screen.state().physics().steps() - alone.physics().steps()) as usize);
    assert_eq!(screen.state().physics().hash(), alone.physics().hash());
}

#[test]
fn a_joint_shows_its_force_and_leads_to_its_other_body() {
    let (mut rig, _) = scene();
    let hook = rig.spawn((Name::new("hook"), RigidBody::Static, at(5.0, 5.0, 0.0)));
    let weight = rig.cube(5.0, 3.0, 0.0);
    rig.spawn(DistanceJoint::new(hook, weight));
    rig.select(weight);
    rig.step(25);
    let mut screen = open(rig);
    assert!(shows(&screen, "Distance joint") && shows(&screen, &format!("{G} N")));
    click(&mut screen, "hook");
    assert_eq!(screen.state().selected(), Some(hook));
}

#[test]
fn a_list_of_twenty_thousand_lays_out_a_screenful_and_can_be_searched() {
    let (mut rig, _) = scene();
    let posts = (0..20_000).map(|index| (Name::new(format!("Post {index}")), RigidBody::Static));
    let posts: Vec<_> = rig.world_mut().spawn_batch(posts).collect();
    let mut screen = open(rig);
    click(&mut screen, "Bodies");
    assert!(shows(&screen, "20,002 of 20,002 bodies"));
    assert!((10..40).contains(&screen.get_all_by_label_contains("Post").count()));

    screen.get_by_role(Role::TextInput).focus();
    screen.run_steps(1);
    screen
        .get_by_role(Role::TextInput)
        .type_text("static post 12345");
    screen.run_steps(3);
    assert!(shows(&screen, "1 of 20,002 bodies"));
    click_row(&mut screen, "Post 12345");
    assert_eq!(screen.state().selected(), Some(posts[12_345]));
}

#[test]
fn the_tree_gives_the_weight_as_an_impulse_and_isolates_a_manifold() {
    let (mut rig, _) = scene();
    rig.cube(3.0, 0.5, 0.0);
    rig.step(9);
    rig.control().pause();
    let mut screen = open(rig);
    click(&mut screen, "Contacts");
    let pair = screen
        .get_by_label_contains("floor and crate")
        .accesskit_node()
        .label()
        .unwrap();
    let impulse = pair.split(' ').rev().nth(1).unwrap().parse().unwrap();
    assert_close(impulse, G * DT, 0.002);

    click_row(&mut screen, "floor and crate");
    assert_eq!(screen.get_all_by_label_contains("Point ").count(), 4);
    click_row(&mut screen, "Manifold");
    assert_eq!(screen.state().contact_points().len(), 8);
    click(&mut screen, "Isolate");
    assert_eq!(screen.state().contact_points().len(), 4);
    click(&mut screen, "Draw all");
    assert_eq!(screen.state().contact_points().len(), 8);
}

#[test]
fn a_point_picked_in_the_scene_is_found_in_the_tree_and_the_other_way_round() {
    let (mut rig, corner) = (scene().0, vec3(0.5, 0.0, 0.5));
    rig.control().pause();
    rig.click_on(corner);
    let mut screen = open(rig);
    let is_chosen =
        |node: &egui_kittest::Node| node.accesskit_node().toggled() == Some(true.into());
    let chosen = screen
        .get_all_by_label_contains("Point ")
        .find(is_chosen)
        .unwrap();
    let chosen = chosen.accesskit_node().label().unwrap();
    assert!(shows(&screen, "vertex") && shows(&screen, "face"));

    let highlighted = |screen: &Screen| {
        let ends = screen.state().ends(Srgba::rgb(1.0, 0.0, 0.9));
        ends[..24].iter().sum::<Vec3>() / 24.0
    };
    screen
        .get_all_by_label_contains("Point ")
        .find(|node| !is_chosen(node))
        .unwrap()
        .click();
    screen.state_mut().move_to(Vec2::ZERO);
    screen.run_steps(4);
    assert!(highlighted(&screen).distance(corner) > 0.9);
    click(&mut screen, &chosen);
    assert_near(highlighted(&screen), corner, 0.005);
}

#[test]
fn the_tree_gives_an_overlaps_depth_and_a_bullets_time_of_impact() {
    let (mut rig, _) = scene();
    let bullet = (
        Name::new("bullet"),
        LinearVelocity(Vec3::NEG_Y * 200.0),
        at(5.0, 1.1, 0.0),
    );
    rig.spawn((RigidBody::Dynamic, Collider::sphere(0.1), bullet));
    rig.spawn((
        Name::new("sunk"),
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        at(9.0, 0.45, 0.0),
    ));
    rig.control().step();
    let mut screen = open(rig);
    click(&mut screen, "Contacts");
    click_row(&mut screen, "floor and sunk");
    click_row(&mut screen, "floor and bullet");
    assert!(shows(&screen, "Point 1 50.00 mm") && shows(&screen, "Impact CCD at 5.00 ms"));
}

#[test]
fn scrubbing_shows_the_past_in_every_panel_and_steps_from_there_say_that_they_are_speculative() {
    let (mut rig, cube) = scene();
    rig.step(40);
    rig.cube(3.0, 0.5, 0.0);
    rig.step(41);
    rig.control().pause();
    rig.select(cube);
    let live = rig.physics().hash();
    let mut screen = open(rig);
    click(&mut screen, "Bodies");
    assert!(shows(&screen, "3 of 3 bodies"));

    scrub(&mut screen, 0.5);
    assert_eq!(screen.state().physics().steps(), 51);
    assert!(
        shows(&screen, "50 back")
            && shows(&screen, "2 of 2 bodies")
            && !shows(&screen, "no collision messages")
    );
    click(&mut screen, "Performance");
    assert!(shows(&screen, "Manifolds") && screen.query_all_by_value("3").next().is_none());
    click(&mut screen, "Step");
    assert!(shows(&screen, "no collision messages"));
    scrub(&mut screen, 1.0);
    assert_eq!(screen.state().physics().hash(), live);

    scrub(&mut screen, 0.5);
    enter(&mut screen, "Position", 0, "-6");
    click(&mut screen, "Continue from here");
    let rig = screen.state();
    assert!(rig.physics().is_live() && rig.physics().steps() < 70);
    assert_close(rig.position(cube).x, -6.0, 1e-3);
}

#[test]
fn a_click_on_the_timeline_scrubs_even_if_it_lasts_less_than_a_frame() {
    let (mut rig, _) = scene();
    rig.step(81);
    rig.control().pause();
    let mut screen = open(rig);
    let pos = screen.get_by_label("Timeline").rect().center();
    screen.hover_at(pos);
    screen.run_steps(1);
    let click = [true, false].map(|pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: default(),
    });
    screen.input_mut().events.extend(click);
    screen.run_steps(3);
    assert_eq!(screen.state().physics().steps(), 51);
}

#[test]
fn a_pause_that_was_asked_for_names_its_cause() {
    let mut screen = open(scene().0);
    click(&mut screen, "History");
    click(&mut screen, "Deep penetration");
    let intruder = (
        Name::new("intruder"),
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        at(4.0, 0.1, 0.0),
    );
    let intruder = screen.state_mut().spawn(intruder);
    screen.run_steps(4);
    assert!(shows(&screen, "intruder is 0.400 m deep in floor"));
    click(&mut screen, "Select it");
    assert_eq!(screen.state().selected(), Some(intruder));
}

#[test]
fn a_budget_that_shortens_history_is_announced() {
    let (mut rig, _) = scene();
    rig.world_mut()
        .resource_mut::<PhysicsHistory>()
        .memory_budget = 100;
    assert!(shows(
        &open(rig),
        "The memory budget holds only 0 of 120 steps"
    ));
}

#[test]
fn each_switch_of_the_draw_tab_sets_its_own_field() {
    let mut screen = open(scene().0);
    click(&mut screen, "Draw");
    let switches: [(_, fn(&mut DebugDraw) -> &mut bool); 9] = [
        ("Colliders", |draw| &mut draw.colliders),
        ("Bounds", |draw| &mut draw.bounds),
        ("Sweep axis", |draw| &mut draw.sweep_axis),
        ("Centres of mass", |draw| &mut draw.centers_of_mass),
        ("Velocities", |draw| &mut draw.velocities),
        ("Sleep", |draw| &mut draw.sleep),
        ("Islands", |draw| &mut draw.islands),
        ("CCD sweeps", |draw| &mut draw.sweeps),
        ("Joints", |draw| &mut draw.joints),
    ];
    let mut expected = DebugDraw::default();
    for (label, field) in switches {
        click(&mut screen, label);
        *field(&mut expected) = true;
        assert_eq!(*screen.state_mut().draw(), expected);
    }
}

#[test]
fn a_click_on_a_panel_reaches_neither_the_scene_nor_the_game() {
    let (mut screen, cube) = paused_on_the_crate();
    let (output, panel) = (
        screen.output().clone(),
        screen.get_by_label("Asleep").rect().center(),
    );
    let rig = screen.state_mut();
    let holder = rig.the::<PrimaryEguiContext>();
    rig.insert(holder, EguiFullOutput(Some(output)));
    rig.update();
    let sky = vec2(640.0, 20.0);
    for (pixel, gets_through) in [(vec2(panel.x, panel.y), false), (sky, true)] {
        rig.move_to(pixel);
        rig.left_button(ButtonState::Pressed);
        rig.left_button(ButtonState::Released);
        rig.move_to(sky);
        rig.update();
        assert_eq!(rig.selected(), Some(cube).filter(|_| !gets_through));
        assert_eq!(
            rig.world()
                .resource::<ButtonInput<MouseButton>>()
                .just_pressed(MouseButton::Left),
            gets_through
        );
    }
}

#[test]
fn what_is_typed_into_a_panel_does_not_reach_the_game() {
    let mut screen = open(scene().0);
    click(&mut screen, "Bodies");
    let reaches_game = |screen: &mut Screen, key| {
        screen.state_mut().key(key, ButtonState::Pressed);
        screen.run_steps(1);
        screen
            .state()
            .world()
            .resource::<ButtonInput<KeyCode>>()
            .pressed(key)
    };
    assert!(reaches_game(&mut screen, KeyCode::KeyW));
    screen.get_by_role(Role::TextInput).focus();
    screen.run_steps(2);
    assert!(!reaches_game(&mut screen, KeyCode::KeyA));
}

#[test]
fn a_number_can_be_typed_while_the_body_moves() {
    let (mut rig, cube) = scene();
    rig.insert(cube, LinearVelocity(vec3(1.0, 9.0, 0.0)));
    rig.select(cube);
    let mut screen = open(rig);
    enter(&mut screen, "Position", 0, "-40");
    assert_close(screen.state().position(cube).x, -40.0, 0.1);
}

#[test]
fn a_second_body_is_picked_to_learn_why_it_is_not_hit() {
    let (mut rig, cube) = scene();
    let (far, gate) = (rig.cube(3.0, 0.5, 0.0), Collider::cuboid(1.0, 1.0, 1.0));
    rig.insert(far, Name::new("far"));
    rig.spawn((
        Name::new("gate"),
        RigidBody::Static,
        gate,
        Sensor,
        at(-3.0, 0.5, 0.0),
    ));
    rig.select(cube);
    let mut screen = open(rig);
    for (x, z, answer) in [
        (3.0, 0.0, "Not colliding with far: they are 2.00 m apart."),
        (-3.0, 0.0, "Not colliding with gate: gate is a sensor."),
        (0.0, 3.0, "It does touch floor."),
    ] {
        click(&mut screen, "Why no collision with…");
        screen.state_mut().click_on(vec3(x, 0.5, z));
        screen.run_steps(2);
        assert!(shows(&screen, answer), "{answer}");
        assert_eq!(screen.state().selected(), Some(cube));
    }
}

#[test]
fn what_sets_a_body_apart_is_pointed_out() {
    let (mut screen, cube) = paused_on_the_crate();
    let notes = [
        "Cannot turn about X, Y, Z",
        "A sensor",
        "In layers 0x2, meets 0x5",
    ];
    assert!(!notes.iter().any(|note| shows(&screen, note)));
    let unusual = (
        LockedAxes::ROTATION_LOCKED,
        Sensor,
        CollisionLayers::from_bits(2, 5),
    );
    screen.state_mut().insert(cube, unusual);
    screen.run_steps(3);
    assert!(notes.iter().all(|note| shows(&screen, note)));
}

#[test]
fn the_frame_is_saved_as_a_scene_and_a_failure_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let (mut screen, _) = paused_on_the_crate();
    click(&mut screen, "History");
    for (file, outcome) in [("no folder/a.ron", "Not saved"), ("a.ron", "Saved as")] {
        screen
            .get_by_role_and_label(Role::TextInput, "File")
            .focus();
        screen.run_steps(2);
        screen.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
        let path = folder.path().join(file).display().to_string();
        screen.event(egui::Event::Text(path));
        screen.run_steps(2);
        click(&mut screen, "Save scene");
        assert!(shows(&screen, outcome));
    }
    let saved = PhysicsScene::read(folder.path().join("a.ron")).unwrap();
    assert_eq!(saved.body_count(), 2);
    assert!(shows(&screen, "Replace scene"));
}

#[test]
fn a_scene_that_does_not_load_is_shown_with_its_place_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("misspelt.physics.ron"),
        "(gravty: (0, 0, 0))",
    )
    .unwrap();
    let mut rig = super::rig_with_assets(asset_plugin(&folder), PhysicsInspectorPlugin);
    let server = rig.world().resource::<AssetServer>().clone();
    let scene = server.load::<PhysicsScene>("misspelt.physics.ron");
    rig.spawn(PhysicsSceneRoot(scene.clone()));
    let mut screen = open(rig);
    let start = std::time::Instant::now();
    while !server.load_state(&scene).is_failed() {
        assert!(start.elapsed().as_secs() < 120, "the asset never came");
        screen.run_steps(1);
    }
    screen.run_steps(2);
    assert!(shows(
        &screen,
        "misspelt.physics.ron:1:2: unknown field `gravty`; did you mean `gravity`?"
    ));
}

#[test]
fn a_joints_panel_gives_its_motor_spring_and_cone() {
    let (mut rig, cube) = scene();
    let post = rig.spawn((RigidBody::Static, at(0.0, 0.5, 0.0)));
    let servo = JointMotor::to_position(1.5, 250.0).with_max_speed(0.25);
    let spring = JointSpring::from_stiffness(20_000.0, 3_000.0);
    rig.spawn(
        PrismaticJoint::new(post, cube)
            .with_motor(servo)
            .with_spring(spring),
    );
    rig.spawn(
        SphericalJoint::new(post, cube)
            .with_swing_limit(1.0)
            .with_cone_friction(0.2),
    );
    rig.control().pause();
    rig.select(cube);
    let screen = open(rig);
    for text in [
        "1.500 m",
        "250 N",
        "0.250 m/s",
        "20000 N/m",
        "3000 N·s/m",
        "57.3°",
        "friction 0.2",
    ] {
        assert!(shows(&screen, text), "{text}");
    }
}

#[test]
fn the_legend_of_loads_fits_the_greatest_force() {
    let (mut rig, _) = scene();
    let (hook, weight) = (
        rig.spawn((RigidBody::Static, at(3.0, 5.0, 0.0))),
        rig.cube(3.0, 3.0, 0.0),
    );
    rig.insert(weight, Mass(500.0));
    let rod = rig.spawn(DistanceJoint::new(hook, weight));
    rig.step(30);
    let mut screen = open(rig);
    assert!(!shows(&screen, "Joint force"));
    click(&mut screen, "Draw");
    click(&mut screen, "Joint loads");
    for text in ["greatest 4.9", "10 N", "100 N", "1 kN", "10 kN"] {
        assert!(shows(&screen, text), "{text}");
    }
    assert!(!shows(&screen, "breaking load"));
    screen.state_mut().get_mut::<DistanceJoint>(rod).break_force = Some(1e4);
    screen.run_steps(4);
    assert!(shows(&screen, "breaking load"));
}

#[test]
fn the_energy_tab_follows_the_frame_that_is_shown() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let cube = rig.cube(0.0, 100.0, 0.0);
    rig.insert(cube, Mass(100.0));
    rig.run_for(1.0);
    rig.control().pause();
    let mut screen = open(rig);
    click(&mut screen, "Energy");
    // ½ m (g t)², after a second and after half of it.
    assert!(shows(&screen, "4.81 kJ"));
    screen.state_mut().control().scrub_to(30);
    screen.run_steps(4);
    assert!(shows(&screen, "1.20 kJ"));
}

#[test]
fn the_energy_tab_pauses_on_a_jump_and_names_the_body() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    rig.insert_resource(Gravity::ZERO);
    let cube = crate::energy::on_a_spring(&mut rig, JointSpring::new(10.0, 0.0), 0.0);
    rig.insert(cube, Name::new("bob"));
    rig.control().pause();
    let mut screen = open(rig);
    click(&mut screen, "Energy");
    click(&mut screen, "An energy jump");
    screen.state_mut().settings().integrator = Integrator::ExplicitEuler;
    click(&mut screen, "Resume");
    screen.run_steps(40);
    assert!(shows(&screen, "Paused by itself: bob gained") && shows(&screen, "J from nowhere"));
    click(&mut screen, "Select it");
    assert_eq!(screen.state().selected(), Some(cube));
}
