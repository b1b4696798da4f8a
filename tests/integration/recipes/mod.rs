//! Runs the manual's recipes. Each file beside this one is a code block of that page.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

mod carrying;
mod damage;
mod digging;
mod door;
mod explosion;
mod footsteps;
mod wall;

#[test]
fn the_page_shows_the_code_that_is_tested() {
    let page = include_str!("../../../docs/recipes.md");
    let blocks = page
        .split("```rust")
        .skip(1)
        .map(|it| it.split("```").next().unwrap().trim());
    let files = [
        include_str!("explosion.rs"),
        include_str!("carrying.rs"),
        include_str!("damage.rs"),
        include_str!("door.rs"),
        include_str!("footsteps.rs"),
        include_str!("wall.rs"),
        include_str!("digging.rs"),
    ];
    assert_eq!(Vec::from_iter(blocks), files.map(str::trim));
}

fn command<T>(rig: &mut Rig, give: impl FnOnce(&mut Commands) -> T) -> T {
    let result = give(&mut rig.world_mut().commands());
    rig.world_mut().flush();
    result
}

#[test]
fn an_explosion_pushes_what_is_near_and_in_sight() {
    let mut rig = Rig::weightless();
    rig.add_observer(explosion::explode);
    let (near, far, hidden) = (
        rig.cube(1.5, 0.0, 0.0),
        rig.cube(0.0, 9.0, 0.0),
        rig.cube(-3.0, 0.0, 0.0),
    );
    rig.spawn((
        RigidBody::Static,
        Collider::cuboid(0.1, 3.0, 3.0),
        at(-1.0, 0.0, 0.0),
    ));
    rig.step(1);
    rig.world_mut().trigger(explosion::Explosion {
        center: Vec3::ZERO,
        radius: 4.0,
        impulse: 8.0,
    });
    rig.step(1);
    assert_near(rig.velocity(near), Vec3::X * 6.0, 1e-3);
    assert_eq!([far, hidden].map(|it| rig.velocity(it)), [Vec3::ZERO; 2]);
}

#[test]
fn a_hand_lifts_what_is_light_enough_and_throws_it() {
    for (mass, height) in [(10.0, 2.0), (100.0, 0.5)] {
        let mut rig = Rig::new();
        rig.floor();
        let (hand, thing) = (
            rig.spawn((RigidBody::Kinematic, at(0.0, 2.0, 0.0))),
            rig.cube(0.0, 0.5, 0.0),
        );
        rig.insert(thing, Mass(mass));
        let grip = command(&mut rig, |commands| {
            carrying::pick_up(commands, hand, thing)
        });
        rig.run_for(2.0);
        assert_near(rig.position(thing), Vec3::Y * height, 0.01);
        command(&mut rig, |commands| {
            carrying::throw(commands, grip, thing, vec3(8.0, 4.0, 0.0))
        });
        rig.run_for(0.5);
        assert_close(rig.position(thing).x, 4.0, 0.01);
    }
}

#[test]
fn a_long_fall_hurts_and_a_short_one_does_not() {
    for height in [1.0, 5.0_f32] {
        let mut rig = Rig::new();
        rig.add_observer(damage::take_damage);
        rig.floor();
        let cube = rig.cube(0.0, 0.5 + height, 0.0);
        rig.insert(cube, (Mass(70.0), damage::Health(100.0)));
        rig.run_for(2.0);
        let harm = 10.0 * ((2.0 * G * height).sqrt() - 5.0).max(0.0);
        assert_close(rig.get::<damage::Health>(cube).0, 100.0 - harm, 3.0);
    }
}

#[test]
fn a_door_opens_and_closes() {
    let mut rig = Rig::new();
    let wall = rig.spawn(RigidBody::Static);
    let leaf = rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 2.0, 0.05),
        Mass(25.0),
        at(3.5, 0.0, 0.0),
    ));
    let joint = command(&mut rig, |commands| {
        door::hang(commands, wall, leaf, Vec3::X * 3.0)
    });
    for (is_open, angle) in [(true, 1.5), (false, 0.0)] {
        door::set_open(&mut rig.get_mut::<RevoluteJoint>(joint), is_open);
        rig.run_for(3.0);
        assert_close(rig.physics().joint(joint).unwrap().coordinate, angle, 0.01);
    }
}

#[test]
fn a_footstep_sounds_like_the_cell_under_it() {
    let mut rig = Rig::weightless();
    let field = Collider::heightfield(vec![vec![0.0; 2]; 3], vec3(8.0, 1.0, 8.0));
    let sounds = footsteps::FootstepSounds(vec!["grass", "gravel"]);
    rig.spawn((
        field.with_materials([SurfaceMaterial::default(); 2], [0, 1]),
        sounds,
    ));
    let walker = rig.cube(2.0, 0.5, 0.0);
    rig.step(1);
    let listen = move |space: SpatialQuery, grounds: Query<&footsteps::FootstepSounds>| {
        [-2.0, 2.0, 9.0].map(|x| footsteps::footstep(walker, vec3(x, 0.1, 0.0), &space, &grounds))
    };
    assert_eq!(
        rig.world_mut().run_system_once(listen).unwrap(),
        [Some("grass"), Some("gravel"), None]
    );
}

#[test]
fn a_wall_stands_a_football_and_breaks_under_a_cannon_ball() {
    for (mass, breaks) in [(0.4, false), (60.0, true)] {
        let mut rig = Rig::new();
        let ground = rig.floor();
        let bricks = command(&mut rig, |commands| {
            wall::build_wall(commands, ground, 3, 5)
        });
        rig.run_for(1.0);
        assert!(rig.is_asleep(bricks[0]));
        let ball = rig.ball(0.1, vec3(0.5, 0.9, 1.0), Vec3::NEG_Z * 20.0);
        rig.insert(ball, Mass(mass));
        rig.run_for(1.0);
        let moved = bricks
            .iter()
            .any(|&brick| rig.position(brick).z.abs() > 0.01);
        assert_eq!((moved, rig.diagnostics().joints < 15), (breaks, breaks));
    }
}

#[test]
fn a_ball_falls_into_the_hole_that_is_dug_under_it() {
    let mut rig = Rig::new();
    let mut ground = Voxels::new(Vec3::splat(0.25));
    ground.fill_box(IVec3::new(-12, -12, -12), IVec3::new(11, -1, 11));
    rig.spawn((
        RigidBody::Static,
        Collider::from(ground),
        GlobalTransform::from_xyz(10.0, 0.0, 0.0),
        at(10.0, 0.0, 0.0),
    ));
    let ball = rig.ball(0.1, vec3(10.0, 0.1, 0.0), Vec3::ZERO);
    rig.run_for(1.0);
    let swing = |space: SpatialQuery, places: Query<&GlobalTransform>, mut commands: Commands| {
        let ray = Ray3d::new(vec3(10.2, 1.0, 0.0), Dir3::NEG_Y);
        digging::dig(ray, 1.0, &space, &places, &mut commands);
    };
    rig.world_mut().run_system_once(swing).unwrap();
    rig.run_for(1.0);
    assert_close(rig.position(ball).y, -0.9, 0.13);
}
