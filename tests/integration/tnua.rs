//! The character of `bevy-tnua`, on this crate's backend.

use bevy::ecs::system::SystemState;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_tnua::builtins::{TnuaBuiltinJumpConfig, TnuaBuiltinWalkConfig};
use bevy_tnua::prelude::*;
use bevy_tnua::radar_lens::{TnuaBlipSpatialRelation, TnuaRadarLens};
use bevy_tnua::spatial_ext::TnuaSpatialExt;
use bevy_tnua::{
    TnuaGhostOverwrites, TnuaGhostPlatform, TnuaGhostSensor, TnuaGravity, TnuaNotPlatform,
    TnuaObstacleRadar, TnuaRigidBodyTracker, TnuaSensorsEntities, TnuaToggle,
};

use crate::support::{DT, G, Rig, assert_close, assert_near, at};

const FLOAT: f32 = 1.5;
const SPEED: f32 = 4.0;
const JUMP: f32 = 3.0;

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
enum Moves {
    Jump(TnuaBuiltinJump),
}

#[derive(Resource, Default)]
struct Pad {
    walk: Vec3,
    face: Option<Dir3>,
    jump: bool,
    drop: bool,
}

fn steer(
    pad: Res<Pad>,
    character: Single<(
        &mut TnuaController<Moves>,
        &mut TnuaGhostOverwrites<Moves>,
        &TnuaSensorsEntities<Moves>,
    )>,
    ghost_sensors: Query<&TnuaGhostSensor>,
) {
    let (mut controller, mut overwrites, sensors) = character.into_inner();
    controller.initiate_action_feeding();
    controller.basis = TnuaBuiltinWalk {
        desired_motion: pad.walk,
        desired_forward: pad.face,
    };
    if pad.jump {
        controller.action(Moves::Jump(default()));
    }
    let ghosts = sensors.ground.and_then(|it| ghost_sensors.get(it).ok());
    let underfoot = ghosts.and_then(|it| it.iter().find(|ghost| ghost.proximity > 1.0));
    overwrites.ground.set(underfoot.filter(|_| !pad.drop));
}

/// A capsule 2 m tall, whose centre starts at this point.
fn character_at(position: Vec3) -> (Rig, Entity) {
    let controls = |app: &mut App| {
        app.init_resource::<Pad>()
            .add_systems(FixedUpdate, steer.in_set(TnuaUserControlsSystems));
    };
    let mut rig = Rig::with_plugins((
        AssetPlugin::default(),
        PhysicsPlugins::default(),
        TnuaControllerPlugin::<Moves>::new(FixedUpdate),
        TnuaImpetusPlugin::default(),
        controls,
    ));
    let config = rig.world_mut().add_asset(MovesConfig {
        basis: TnuaBuiltinWalkConfig {
            float_height: FLOAT,
            speed: SPEED,
            ..default()
        },
        // With extra gravity, Tnua's own steps between speeds would blur the height.
        jump: TnuaBuiltinJumpConfig {
            height: JUMP,
            takeoff_extra_gravity: 0.0,
            peak_prevention_extra_gravity: 0.0,
            upslope_extra_gravity: 0.0,
            ..default()
        },
    });
    let character = rig.spawn((
        (RigidBody::Dynamic, Collider::capsule(0.5, 1.0), Mass(70.0)),
        Transform::from_translation(position),
        TnuaController::<Moves>::default(),
        TnuaConfig::<Moves>(config),
        TnuaGhostOverwrites::<Moves>::default(),
    ));
    (rig, character)
}

fn standing() -> (Rig, Entity) {
    let (mut rig, character) = character_at(Vec3::Y * 2.0);
    rig.floor();
    rig.run_for(2.0);
    (rig, character)
}

fn pad(rig: &mut Rig) -> Mut<'_, Pad> {
    rig.world_mut().resource_mut()
}

/// It is 20 m square, and its top is at this height.
fn slab(rig: &mut Rig, top: f32, bundle: impl Bundle) -> Entity {
    let shape = Collider::cuboid(20.0, 0.2, 20.0);
    rig.spawn((shape, at(0.0, top - 0.1, 0.0), bundle))
}

#[track_caller]
fn assert_settles_at(rig: &mut Rig, character: Entity, height: f32) {
    rig.run_for(3.0);
    assert_close(rig.position(character).y, height, 0.005);
    assert_close(rig.velocity(character).y, 0.0, 0.005);
}

#[test]
fn it_floats_at_its_height_whatever_its_mass_and_gravity_scale() {
    let (mut rig, character) = standing();
    for (mass, scale) in [(70.0, 1.0), (0.01, 3.0), (5000.0, 0.2)] {
        rig.insert(character, (Mass(mass), GravityScale(scale)));
        assert_settles_at(&mut rig, character, FLOAT);
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn it_walks_at_the_asked_speed_turns_and_stops() {
    let (mut rig, character) = standing();
    let way = vec3(0.6, 0.0, 0.8);
    pad(&mut rig).walk = way;
    pad(&mut rig).face = Dir3::new(way).ok();
    rig.run_for(1.0);
    let start = rig.position(character);
    rig.run_for(2.0);
    assert_near(rig.position(character) - start, way * SPEED * 2.0, 0.01);
    assert_near(rig.rotation(character) * Vec3::NEG_Z, way, 0.01);
    pad(&mut rig).walk = Vec3::ZERO;
    rig.run_for(0.5);
    assert_near(rig.velocity(character), Vec3::ZERO, 1e-3);
}

#[test]
fn it_jumps_to_the_asked_height_and_a_pause_changes_nothing() {
    let heights = [0, 40].map(|paused_frames| {
        let (mut rig, character) = standing();
        pad(&mut rig).jump = true;
        rig.step(10);
        rig.control().pause();
        rig.step(paused_frames);
        rig.control().resume();
        let heights = [(); 80].map(|()| {
            rig.step(1);
            rig.position(character).y
        });
        assert_settles_at(&mut rig, character, FLOAT);
        heights
    });
    assert_eq!(heights[0], heights[1]);
    let apex = heights[0].into_iter().fold(0.0, f32::max);
    assert_close(apex, FLOAT + JUMP, 0.02 * JUMP);
}

#[test]
fn it_rides_kinematic_and_dynamic_ground() {
    let velocity = vec3(2.0, 0.5, -1.0);
    for (kind, by_transform) in [
        (RigidBody::Kinematic, false),
        (RigidBody::Kinematic, true),
        (RigidBody::Dynamic, false),
    ] {
        let (mut rig, character) = character_at(Vec3::Y * FLOAT);
        let platform = rig.spawn((kind, GravityScale(0.0)));
        slab(&mut rig, 0.0, ChildOf(platform));
        if !by_transform {
            rig.insert(platform, LinearVelocity(velocity));
        }
        let [before, after] = [(); 2].map(|()| {
            for _ in 0..120 {
                if by_transform {
                    rig.get_mut::<Transform>(platform).translation += velocity * DT;
                }
                rig.step(1);
            }
            rig.position(character) - rig.position(platform)
        });
        assert_near(rig.position(platform), velocity * 4.0, 0.05);
        assert_near(after, before, 0.005);
        assert_close(after.y, FLOAT, 0.005);
    }
}

#[test]
fn it_keeps_its_place_on_a_turntable_and_is_carried_by_a_belt() {
    let (mut rig, character) = character_at(vec3(3.0, FLOAT, 0.0));
    let turning = (RigidBody::Kinematic, AngularVelocity(Vec3::Y));
    let table = slab(&mut rig, 0.0, turning);
    let [before, after] = [1.0, 6.0].map(|seconds| {
        rig.run_for(seconds);
        rig.rotation(table).inverse() * rig.position(character)
    });
    assert_near(after, before, 0.01);

    rig.entity(table).despawn();
    slab(&mut rig, 0.0, ContactHook::conveyor(Vec3::NEG_X));
    rig.run_for(1.0);
    assert_near(rig.velocity(character), Vec3::NEG_X, 0.005);
}

#[test]
fn it_jumps_up_through_a_ghost_platform_stands_on_it_and_drops_back() {
    let (mut rig, character) = standing();
    slab(&mut rig, 2.8, (TnuaGhostPlatform, CollisionLayers::NONE));
    pad(&mut rig).jump = true;
    assert_settles_at(&mut rig, character, 2.8 + FLOAT);
    pad(&mut rig).drop = true;
    assert_settles_at(&mut rig, character, FLOAT);
}

#[test]
fn it_stands_on_a_one_way_platform_only_if_its_jump_clears_it() {
    // At the top of its jump, its collider spans the heights from 3.5 to 5.5.
    for (top, ground) in [(2.8, 2.8), (4.1, 0.0)] {
        let (mut rig, character) = standing();
        slab(&mut rig, top, ContactHook::one_way(Dir3::Y));
        pad(&mut rig).jump = true;
        assert_settles_at(&mut rig, character, ground + FLOAT);
    }
}

#[test]
fn its_sensor_passes_over_what_is_not_ground() {
    let (mut rig, character) = standing();
    rig.spawn((
        Collider::sphere(0.1),
        at(0.0, -1.0, 0.0),
        ChildOf(character),
    ));
    slab(&mut rig, 0.3, Sensor);
    slab(&mut rig, 0.3, CollisionLayers::new(0b10, 0b10));
    let body = rig.spawn((RigidBody::Static, TnuaNotPlatform));
    slab(&mut rig, 0.3, ChildOf(body));
    assert_settles_at(&mut rig, character, FLOAT);
    rig.entity(body).remove::<TnuaNotPlatform>();
    assert_settles_at(&mut rig, character, 0.3 + FLOAT);
}

#[test]
fn it_floats_with_its_collider_on_a_child_or_with_none() {
    let (mut rig, character) = standing();
    rig.entity(character).remove::<Collider>();
    slab(&mut rig, 0.4, Sensor);
    assert_settles_at(&mut rig, character, FLOAT);
    let layers = CollisionLayers::new(0b10, 0b10);
    rig.spawn((Collider::capsule(0.5, 1.0), layers, ChildOf(character)));
    slab(&mut rig, 0.2, layers);
    assert_settles_at(&mut rig, character, 0.2 + FLOAT);
}

#[test]
fn a_sensor_shape_holds_it_on_a_ledge_that_a_ray_misses() {
    let (mut rig, character) = character_at(vec3(10.3, 2.0, 0.0));
    slab(&mut rig, 0.0, ());
    let disc = Collider::cylinder(0.45, 0.2);
    rig.insert(character, TnuaImpetusSensorShape(disc));
    assert_settles_at(&mut rig, character, FLOAT + 0.1);

    let sensors = rig.get::<TnuaSensorsEntities<Moves>>(character);
    let (sensor, thicker) = (sensors.ground.unwrap(), Collider::cylinder(0.45, 0.6));
    rig.insert(sensor, TnuaImpetusSensorShape(thicker));
    assert_settles_at(&mut rig, character, FLOAT + 0.3);

    for entity in [sensor, character] {
        rig.entity(entity).remove::<TnuaImpetusSensorShape>();
    }
    rig.run_for(0.1);
    assert!(rig.velocity(character).y < -0.09 * G);
}

#[test]
fn a_toggle_stops_the_motor_and_then_the_senses() {
    for (toggle, tracked) in [(TnuaToggle::SenseOnly, 1.0), (TnuaToggle::Disabled, FLOAT)] {
        let (mut rig, character) = standing();
        rig.insert(character, (toggle, LockedAxes::ROTATION_LOCKED));
        assert_settles_at(&mut rig, character, 1.0);
        let tracker = rig.get::<TnuaRigidBodyTracker>(character);
        assert_close(tracker.translation.y, tracked, 0.005);
        rig.insert(character, TnuaToggle::Enabled);
        assert_settles_at(&mut rig, character, FLOAT);
    }
}

#[test]
fn its_own_gravity_stands_it_on_a_wall_until_that_is_removed() {
    let (mut rig, character) = character_at(Vec3::ZERO);
    rig.spawn((Collider::cuboid(1.0, 99.0, 99.0), at(5.5, 0.0, 0.0)));
    rig.insert(character, TnuaGravity(Vec3::X * 5.0));
    rig.run_for(4.0);
    assert_near(rig.position(character), Vec3::X * (5.0 - FLOAT), 0.01);
    assert_near(rig.rotation(character) * Vec3::Y, Vec3::NEG_X, 0.01);

    rig.entity(character).remove::<TnuaGravity>();
    rig.insert(character, TnuaToggle::Disabled);
    rig.run_for(1.0);
    assert_near(rig.velocity(character), Vec3::NEG_Y * G, 0.01);
}

#[test]
fn its_radar_finds_what_is_near_and_the_lens_examines_it() {
    let (mut rig, character) = standing();
    let pillar = |x| (Collider::cuboid(1.0, 9.0, 1.0), at(x, 0.0, 0.0));
    let [wall, far] = [2.0, 4.0].map(|x| rig.spawn(pillar(x)));
    let zone = rig.spawn((pillar(-1.5), Sensor));
    rig.spawn((Collider::sphere(0.2), ChildOf(character)));
    rig.insert(character, TnuaObstacleRadar::new(2.0, 2.0));
    rig.step(3);

    let mut state = SystemState::<TnuaSpatialExtImpetus>::new(rig.world_mut());
    let ext = state.get(rig.world()).unwrap();
    let lens = TnuaRadarLens::new(rig.get(character), &ext);
    assert_eq!(lens.iter_blips().count(), 2);
    let blip = |entity| lens.iter_blips().find(|it| it.entity() == entity).unwrap();
    assert!(blip(wall).is_interactable() && !blip(zone).is_interactable());
    let closest = blip(wall).closest_point().outside().unwrap();
    assert_near(closest, vec3(1.5, FLOAT, 0.0), 0.005);
    assert_near(blip(wall).normal_from_closest_point(), Vec3::NEG_X, 1e-4);
    let relation = blip(wall).spatial_relation(0.5);
    assert!(matches!(relation, TnuaBlipSpatialRelation::Aeside(_)));
    assert_eq!(
        rig.get::<TnuaObstacleRadar>(character).up_direction(),
        Dir3::Y
    );

    let inside = ext.project_point(vec3(4.3, 1.0, 0.0), false, &far).inside();
    assert_near(inside.unwrap(), vec3(4.5, 1.0, 0.0), 1e-4);
    let (time, _) = ext.cast_ray(Vec3::Y, Vec3::X * 2.0, 2.0, &far).unwrap();
    assert_close(time, 1.75, 1e-5);
}

#[test]
fn bad_values_are_reported_once_and_it_recovers() {
    let spoilers: [fn(&mut EntityWorldMut); 3] = [
        |it| _ = it.insert(TnuaImpetusSensorShape(Collider::sphere(f32::NAN))),
        |it| _ = it.insert(TnuaObstacleRadar::new(-1.0, 1.0)),
        |it| _ = it.insert(TnuaGravity(Vec3::NAN)),
    ];
    for spoil in spoilers {
        let (mut rig, character) = standing();
        spoil(&mut rig.entity(character));
        rig.step(10);
        let blamed = Vec::from_iter(rig.errors().into_iter().map(|error| error.entity));
        assert_eq!(blamed, [Some(character)]);
        rig.entity(character)
            .remove::<(TnuaImpetusSensorShape, TnuaGravity)>();
        assert_settles_at(&mut rig, character, FLOAT);
    }
}

/// The path of a running jump, measured from the site. `disturb` is called before each step, and says if that counts.
fn running_jump(
    site: DVec3,
    is_separate: bool,
    mut disturb: impl FnMut(&mut World, WorldId, usize) -> bool,
) -> Vec<DVec3> {
    let (mut rig, character) = character_at(Vec3::ZERO);
    let floor = rig.floor();
    let world = is_separate.then(|| rig.spawn(SeparateWorld));
    for (entity, height) in [(character, 1.5), (floor, -0.5)] {
        rig.insert(entity, ExactPosition(site + DVec3::Y * height));
        world.inspect(|&it| rig.insert(entity, ChildOf(it)));
    }
    let (id, mut path) = (world.map_or(WorldId::Main, WorldId::from), Vec::new());
    for frame in 0.. {
        *rig.world_mut().resource_mut() = Pad {
            walk: Vec3::X,
            jump: path.len() > 60,
            ..default()
        };
        let counts = disturb(rig.world_mut(), id, frame);
        rig.step(1);
        path.extend(counts.then(|| rig.get::<ExactPosition>(character).0 - site));
        if path.len() == 120 {
            break;
        }
    }
    path
}

#[test]
fn it_runs_and_jumps_alike_far_away_under_a_moving_origin_and_in_a_world_that_pauses() {
    let far = DVec3::new(1e9, -3e8, 7e8);
    let [near, expected] = [DVec3::ZERO, far].map(|site| running_jump(site, false, |_, _, _| true));
    assert!(near.iter().any(|it| it.y > 4.0));
    assert!(
        near.iter()
            .zip(&expected)
            .all(|(a, b)| a.distance(*b) < 1e-3)
    );
    let disturbed = running_jump(far, true, |world, id, frame| {
        let place = far + DVec3::splat(100.0 * frame as f64);
        id.resource_mut::<PhysicsOrigin>(world)
            .unwrap()
            .move_to(place);
        let (mut control, steps) = (
            id.resource_mut::<PhysicsControl>(world).unwrap(),
            !(64..100).contains(&frame),
        );
        if steps {
            control.resume()
        } else {
            control.pause()
        }
        steps
    });
    assert_eq!(disturbed, expected);
}
