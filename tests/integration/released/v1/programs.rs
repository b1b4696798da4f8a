//! The programs that wrote these samples: in `tests/data/version-1` when release 0.1.0 ran them, and in
//! `tests/data/version-2` when release 0.2.0 did.
//! The tests run them again to learn what the samples should hold, so their values never change.
//!
//! | Sample | Is |
//! | --- | --- |
//! | `showroom.snapshot` | `PhysicsSnapshot::save` after [`showroom`] |
//! | `commands.impetus` | `PhysicsRecording::capture` after [`commands`] |
//! | `anomaly.impetus` | what `AutoRecord` wrote during [`anomaly`] |
//! | `saved.physics.ron` | `SavedScene::capture` after [`scenes`] |

use std::path::Path;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{AutoRecord, ColliderLoading, NarrowPhaseMethod};
use serde::{Deserialize, Serialize};

use crate::released::named;
use crate::support::{Rig, at};

const SCENES: [&str; 2] = [
    include_str!("../../../data/version-1.physics.ron"),
    include_str!("../../../data/version-1/rest.physics.ron"),
];

/// A game's own component, which holds some of ours in their serde form.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    joint: SphericalJoint,
    collider: Collider,
    surface: (Friction, Restitution, CollisionLayers),
    character: CharacterController,
}

pub fn blueprint() -> Blueprint {
    Blueprint {
        joint: SphericalJoint::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER)
            .with_swing_limit(0.5)
            .with_twist_motor(JointMotor::new(1.0, 2.0))
            .with_spring(JointSpring::new(3.0, 0.4)),
        collider: Collider::capsule(0.1, 0.2),
        surface: default(),
        character: default(),
    }
}

/// An app with what bytes cannot hold: the game's component type and its functions.
pub fn game() -> Rig {
    let mut rig = Rig::new();
    rig.add_to_snapshots::<Blueprint>("Blueprint");
    let trapdoor = ContactHook::new(|contact| contact.keep = false);
    rig.spawn((Name::new("trapdoor"), PhysicsId(1), trapdoor));
    let wind = ForceField::new(|it| Vec3::Z * f32::from(it.position.y > 90.0));
    rig.spawn((Name::new("wind"), PhysicsId(2), wind));
    rig
}

fn spawn_scenes(rig: &mut Rig) {
    for (text, name) in SCENES.into_iter().zip(["scene", "rest"]) {
        let root = rig.spawn(Name::new(name));
        let scene: PhysicsScene = text.parse().unwrap();
        scene.spawn(rig.world_mut(), root);
    }
}

/// Every field of a scene file.
pub fn scenes() -> Rig {
    let mut rig = Rig::new();
    let scene: PhysicsScene = SCENES[0].parse().unwrap();
    scene.apply_settings(rig.world_mut());
    spawn_scenes(&mut rig);
    sync_physics(rig.world_mut());
    rig
}

/// A weightless ball of 2 kg.
pub fn floater(rig: &mut Rig, name: &'static str, place: Transform) -> Entity {
    let matter = (Collider::sphere(0.5), Mass(2.0), GravityScale(0.0));
    rig.spawn((Name::new(name), RigidBody::Dynamic, matter, place))
}

/// Every component, shape and joint, after 12 steps, with every kind of change waiting for the next.
pub fn showroom() -> Rig {
    let mut rig = game();
    rig.insert_resource(Time::<Fixed>::from_hz(50.0))
        .insert_resource(Gravity(Vec3::NEG_Y * 9.0));
    rig.settings().substeps = 6;
    rig.settings().narrow_phase = NarrowPhaseMethod::GjkEpa;
    spawn_scenes(&mut rig);

    let slab = Collider::cuboid(2.0, 0.2, 2.0);
    let trapdoor = named(&mut rig, "trapdoor");
    rig.insert(trapdoor, (slab.clone(), at(30.0, 5.0, 0.0)));
    let diver = floater(&mut rig, "diver", at(30.0, 5.9, 0.0));
    rig.insert(diver, LinearVelocity(Vec3::NEG_Y));
    let kite = floater(&mut rig, "kite", at(30.0, 100.0, 0.0));
    rig.insert(kite, BodyIntegrator(Integrator::VelocityVerlet));

    let one_way = ContactHook::one_way(Dir3::Y);
    let shelf = (slab.clone(), one_way, at(35.0, 4.9, 0.0));
    rig.spawn((Name::new("shelf"), shelf));
    let crates = [("lower", 5.5), ("upper", 6.5)].map(|(name, y)| {
        let cube = rig.cube(35.0, y, 0.0);
        rig.insert(cube, (Name::new(name), CollisionEventsEnabled));
        cube
    });
    let leaving = floater(&mut rig, "leaving", at(40.0, 0.4999, 0.0));
    let slowly = LinearVelocity(Vec3::Y * 0.005);
    rig.insert(leaving, (slowly, CollisionEventsEnabled));

    let axle = rig.spawn((Name::new("axle"), RigidBody::Static, at(45.0, 5.0, 0.0)));
    let wheel = floater(&mut rig, "wheel", at(45.0, 5.0, 0.0));
    rig.insert(wheel, AngularVelocity(Vec3::Z * 30.0));
    rig.spawn((Name::new("bearing"), RevoluteJoint::new(axle, wheel)));
    let spare = FixedJoint::new(axle, wheel)
        .with_anchor(vec3(45.0, 5.0, 1.0))
        .with_basis(Quat::from_rotation_x(0.5));
    rig.spawn((Name::new("spare"), spare, JointDisabled));

    let turned = at(50.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(0.3));
    let mirror = rig.spawn((Name::new("mirror"), turned.with_scale(vec3(-2.0, 1.0, 1.0))));
    let image = floater(&mut rig, "image", at(1.0, 0.0, 0.0));
    let drift = LinearVelocity(vec3(0.0, 1.0, 2.0));
    rig.insert(image, (ChildOf(mirror), NoTransformEasing, drift));
    let ferry = (RigidBody::Kinematic, slab.clone(), at(60.0, 5.0, 0.0));
    let ferry = rig.spawn((Name::new("ferry"), ferry));
    let rider = floater(&mut rig, "rider", at(0.0, 3.0, 0.0));
    rig.insert(rider, (ChildOf(ferry), blueprint()));

    let hero = CharacterController::new(0.25, 1.5)
        .with_max_slope(0.7)
        .with_step_height(0.2)
        .with_snap_distance(0.1)
        .with_push_force(300.0);
    let walk = CharacterInput::walking(Vec3::X);
    rig.spawn((Name::new("hero"), hero, walk, at(65.0, 0.76, 0.0)));
    let dummy = (Name::new("dummy"), at(65.0, 9.0, 9.0));
    Ragdoll::new(1.5, 40.0).spawn(&mut rig.world_mut().commands(), dummy);
    rig.spawn((Name::new("hidden"), slab.clone(), Disabled));
    rig.spawn((Name::new("refused"), Collider::sphere(-1.0)));
    let waiting = floater(&mut rig, "waiting", at(70.0, 5.0, 0.0));
    rig.spawn((Name::new("loading"), ColliderLoading, ChildOf(waiting)));
    let [pushed, steered, moved, doomed] = [
        ("pushed", 75.0),
        ("steered", 80.0),
        ("moved", 85.0),
        ("doomed", 90.0),
    ]
    .map(|(name, x)| floater(&mut rig, name, at(x, 5.0, 0.0)));

    rig.step(11);
    rig.insert(crates[0], Sleeping);
    rig.step(1);
    let goal = at(60.1, 5.0, 0.0).with_rotation(Quat::from_rotation_y(0.1));
    rig.insert(ferry, goal);
    sync_physics(rig.world_mut());

    rig.push(pushed, |it| {
        it.apply_force(Vec3::X * 10.0);
        it.apply_local_force(Vec3::Y * 20.0);
        it.apply_torque(Vec3::Z * 3.0);
        it.apply_linear_impulse_at_point(Vec3::Z, vec3(75.5, 5.0, 0.0));
        it.apply_local_angular_impulse(Vec3::X * 0.4);
    });
    rig.get_mut::<LinearVelocity>(steered).0 = Vec3::Y * 4.0;
    rig.get_mut::<Position>(moved).0.z = 7.0;
    rig.insert(moved, Teleport);
    rig.entity(doomed).despawn();
    floater(&mut rig, "newcomer", at(95.0, 5.0, 0.0));
    rig.errors();
    rig
}

/// Every command and every setting, over steps 2 to 7, with one more command after the last.
pub fn commands() -> Rig {
    let mut rig = game();
    let puck = floater(&mut rig, "puck", at(0.0, 5.0, 0.0));
    rig.step(1);
    rig.insert_resource(PhysicsHistory::default());

    let guest = floater(&mut rig, "guest", at(0.0, 5.0, 10.0));
    let tether = DistanceJoint::new(puck, guest)
        .with_limits(1.0, 50.0)
        .with_motor(JointMotor::new(0.5, 0.0));
    let tether = rig.spawn(tether);
    rig.step(1);
    rig.entity(tether).despawn();
    rig.entity(guest).despawn();
    rig.insert(puck, (Mass(4.0), Sleeping));
    rig.step(1);
    rig.entity(puck).remove::<Sleeping>();
    rig.step(1);
    let place = at(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(0.5));
    rig.insert(puck, (place, LinearVelocity(Vec3::X * 6.0)));
    rig.insert(puck, AngularVelocity(Vec3::Y * 3.0));
    rig.step(1);
    rig.push(puck, |it| it.apply_linear_impulse(Vec3::Z * 12.0));
    rig.step(1);
    rig.spawn(ForceField::new(|_| Vec3::ZERO));
    rig.insert_resource(Gravity(Vec3::NEG_Z));
    let mut settings = rig.settings();
    (settings.substeps, settings.integrator) = (2, Integrator::RungeKutta4);
    (settings.warm_starting, settings.ccd, settings.sleeping) = (false, false, false);
    rig.step(1);
    rig.insert(puck, LinearVelocity(Vec3::NEG_X));
    sync_physics(rig.world_mut());
    rig
}

/// A ball gains 100 m/s in the second step.
pub fn anomaly(folder: &Path) {
    let mut rig = Rig::with_history();
    rig.insert_resource(AutoRecord::new(folder));
    let ball = floater(&mut rig, "rocket", default());
    rig.step(1);
    rig.push(ball, |it| it.apply_force(Vec3::X * 12_000.0));
    rig.step(2);
}
