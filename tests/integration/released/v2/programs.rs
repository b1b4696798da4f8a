//! The programs that wrote these samples in `tests/data/version-2`, when release 0.2.0 ran them.
//! The tests run them again to learn what the samples should hold, so their values never change.
//!
//! | Sample | Is |
//! | --- | --- |
//! | `workshop.snapshot` | `PhysicsSnapshot::save` after [`workshop`] |
//! | `loading.snapshot` | `PhysicsSnapshot::save` after [`loading`] |
//! | `puppet.snapshot` | `PhysicsSnapshot::save` after `puppet_in_motion` |
//! | `outing.impetus` | `PhysicsRecording::capture` after [`outing`] |
//! | `saved-workshop.physics.ron` | `SavedScene::capture` after [`scene`] |
//! | `saved-puppet.physics.ron` | `SavedScene::capture` after `puppet("puppet.physics.ron")` |
//!
//! In each snapshot and recording, the checksum of the sources was then set to zero. So no build uses their exact
//! copies of the state, as no later release will.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::prelude::*;
use bevy_impetus::{
    ColliderLoading, Constraint, ConstraintRow, ConstraintRows, FluidClock, NarrowPhaseMethod,
    WorldPose,
};
use serde::{Deserialize, Serialize};

use crate::released::named;
use crate::released::v1::programs::floater;
use crate::scene_format::load;
use crate::support::{Rig, at, box_mesh};

const SCENE: &str = include_str!("../../../data/version-2/workshop.physics.ron");

/// No coordinate of it fits an `f32`.
pub const ORIGIN: DVec3 = dvec3(20_000_000.125, 3_000_000.062_5, -10_000_000.25);
pub const MOON: DVec3 = dvec3(384_400_000.125, 0.25, -7.5);

/// A game's own data for contact hooks. It is stored under its type's path.
#[derive(TypePath, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "game"]
pub struct Team(pub u8);

/// Holds the second body 2 m above the first.
struct Hover;

impl Constraint for Hover {
    fn rows(&self, [pad, craft]: [WorldPose; 2], rows: &mut ConstraintRows) {
        let error = pad.offset_to(craft.position).y - 2.0;
        rows.add(ConstraintRow::linear(error, Vec3::Y));
    }
}

/// An app with the game's functions, which bytes cannot hold.
pub fn game() -> Rig {
    let mut rig = Rig::new();
    let gate = ContactHook::with_data(|contact, own, other| {
        contact.keep = !(own.lists_other() && other.get() == Some(&Team(2)));
    });
    rig.spawn((Name::new("gate"), PhysicsId(1), gate));
    let [pad, craft] =
        [("pad", 3), ("craft", 4)].map(|(name, id)| rig.spawn((Name::new(name), PhysicsId(id))));
    let hover = CustomJoint::new(pad, craft, Hover);
    rig.spawn((Name::new("hover"), PhysicsId(2), hover));
    rig
}

/// The fields that release 0.2 added to scene files.
pub fn scene() -> Rig {
    load(SCENE).0
}

/// A piece of scenery, which is in the same place wherever the origin is.
pub fn wall(rig: &mut Rig, x: f64) -> Entity {
    let place = ExactPosition(ORIGIN + dvec3(x, 0.0, -50.0));
    rig.spawn((RigidBody::Static, Collider::cuboid(1.0, 2.0, 3.0), place))
}

fn cart(rig: &mut Rig, name: &'static str, place: Transform) -> Entity {
    let wheels = [(-0.5, -0.8), (0.5, -0.8), (-0.5, 0.8), (0.5, 0.8)].map(|(x, z)| {
        let wheel = Wheel::new(vec3(x, -0.2, z), 0.3).driven();
        wheel.with_suspension(9000.0, 700.0, 0.2)
    });
    let body = (Collider::cuboid(1.0, 0.3, 2.0), Mass(200.0));
    rig.spawn((Name::new(name), Vehicle::new(wheels), body, place))
}

fn add_functions(rig: &mut Rig) {
    let [gate, pad, craft, hover] = ["gate", "pad", "craft", "hover"].map(|it| named(rig, it));
    let guest = floater(rig, "guest", at(100.0, 5.9, 0.0));
    rig.insert(guest, LinearVelocity(Vec3::NEG_Y));
    rig.insert(guest, ContactData::new(Team(2)));
    let list = ContactData::new(Team(1)).with_entities([guest]);
    let slab = Collider::cuboid(2.0, 0.2, 2.0);
    rig.insert(gate, (slab, list, at(100.0, 5.0, 0.0)));

    rig.insert(pad, (RigidBody::Static, at(105.0, 0.0, 0.0)));
    rig.insert(craft, (RigidBody::Dynamic, at(105.0, 2.0, 0.0)));
    rig.insert(hover, JointCollisionDisabled);
    rig.get_mut::<CustomJoint>(hover).break_force = Some(9e5);
}

/// Each points at a shape that has a kind of sub-shape.
fn add_casters(rig: &mut Rig) {
    let car = named(rig, "car");
    let filter = SpatialQueryFilter::from_excluded_entities([car])
        .with_mask(0b101)
        .without_sensors()
        .with_body_kind(RigidBody::Static);
    let ray = RayCaster::new(Vec3::Y, Dir3::NEG_Y)
        .with_max_distance(9.0)
        .with_max_hits(3)
        .with_solidness(false)
        .with_ignore_self(false)
        .with_query_filter(filter);
    rig.spawn((Name::new("sonar"), ray.clone(), at(-5.0, 2.0, 12.0)));
    rig.spawn((Name::new("gauge"), ray.clone(), at(30.5, 2.0, 0.5)));
    let mut idle = ray;
    idle.disable();
    rig.spawn((Name::new("idle"), idle));

    let (ball, turn) = (Collider::sphere(0.1), Quat::from_rotation_x(0.3));
    let drill = ShapeCaster::new(ball, Vec3::Y, turn, Dir3::NEG_Y)
        .with_max_distance(8.0)
        .with_max_hits(2)
        .with_target_distance(0.05)
        .with_compute_contact_on_penetration(false)
        .with_ignore_origin_penetration(true)
        .with_ignore_self(false);
    rig.spawn((Name::new("drill"), drill, at(40.75, 2.0, 1.5)));
}

/// A character on a fast deck, who walks into a post.
fn add_sailor(rig: &mut Rig) {
    let deck = (RigidBody::Kinematic, Collider::cuboid(6.0, 0.2, 6.0));
    let motion = (at(120.0, -0.1, 0.0), LinearVelocity(Vec3::Z * 10.0));
    let deck = rig.spawn((Name::new("deck"), deck, motion));
    let post = (Collider::cuboid(0.2, 3.0, 3.0), at(0.6, 1.6, 0.0));
    rig.spawn((Name::new("post"), post, ChildOf(deck)));
    let (body, walk) = (
        CharacterController::new(0.25, 1.5),
        CharacterInput::walking(Vec3::X * 2.0),
    );
    let place = at(120.0, 0.91, 0.0).with_scale(Vec3::splat(1.2));
    let sailor = rig.spawn((Name::new("sailor"), body, walk, Mass(60.0), place));
    rig.insert(sailor, CollisionEventsEnabled);
}

/// Leaves a force that lasts for a quarter of the next step, by means of a frame that has no step.
fn push_for_a_short_frame(rig: &mut Rig, body: Entity) {
    rig.push(body, |it| it.apply_force(Vec3::X * 320.0));
    rig.render_at(160.0);
    rig.update();
    rig.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let mut clock = rig.world_mut().resource_mut::<Time<Fixed>>();
    let overstep = clock.overstep();
    clock.discard_overstep(overstep);
}

/// The components, shapes and joints that release 0.2 added, far from zero, after 10 steps, with every new kind of
/// change waiting for the next.
pub fn workshop() -> Rig {
    let mut rig = game();
    rig.set_origin(ORIGIN);
    let (root, scene) = (rig.spawn(Name::new("workshop")), SCENE.parse());
    let scene: PhysicsScene = scene.unwrap();
    scene.apply_settings(rig.world_mut());
    scene.spawn(rig.world_mut(), root);
    rig.insert_resource(SubstepCount(5))
        .insert_resource(TimeToSleep(0.8));
    let pond = named(&mut rig, "pond");
    rig.insert(pond, FluidClock::starting_at(100.0));
    add_functions(&mut rig);
    add_casters(&mut rig);
    add_sailor(&mut rig);

    let lander = floater(&mut rig, "lander", default());
    rig.insert(lander, (ExactPosition(MOON), LinearVelocity(Vec3::X * 0.5)));
    let tub = floater(&mut rig, "tub", at(130.0, 5.0, 0.0));
    rig.insert(tub, box_mesh(vec3(1.0, 2.0, 3.0)));
    let [_, ruin] = [0.0, 10.0].map(|x| wall(&mut rig, x));
    let [bat, ghost] = [("bat", 135.0), ("ghost", 140.0)].map(|(name, x)| {
        let body = (RigidBody::Kinematic, Collider::sphere(0.2));
        rig.spawn((Name::new(name), body, at(x, 5.0, 0.0)))
    });
    rig.insert(bat, NoAutoTeleport);
    let [blown, boosted, nudged, thrown] = [
        ("blown", 145.0),
        ("boosted", 150.0),
        ("nudged", 155.0),
        ("thrown", 160.0),
    ]
    .map(|(name, x)| floater(&mut rig, name, at(x, 5.0, 0.0)));
    let jumper = cart(&mut rig, "jumper", at(170.0, 50.0, 0.0));
    rig.get_mut::<VehicleInput>(jumper).throttle = 1.0;
    let parked = cart(&mut rig, "parked", at(180.0, 0.45, 0.0));
    let bay = (Collider::cuboid(4.0, 1.0, 4.0), at(180.0, -0.5, 0.0));
    rig.spawn((Name::new("bay"), bay));

    rig.step(9);
    rig.get_mut::<VehicleInput>(jumper).throttle = 0.0;
    rig.insert(parked, Sleeping);
    rig.entity(ruin).despawn();
    for body in [bat, ghost] {
        rig.get_mut::<Transform>(body).translation.z = 2.0;
    }
    rig.step(1);

    push_for_a_short_frame(&mut rig, blown);
    rig.push(boosted, |it| {
        it.apply_linear_acceleration(Vec3::X * 4.0);
        it.apply_local_linear_acceleration(Vec3::Y * 8.0);
        it.apply_linear_acceleration_at_point(Vec3::Z * 12.0, vec3(150.5, 5.0, 0.0));
        it.apply_angular_acceleration(Vec3::X * 2.0);
        it.apply_local_angular_acceleration(Vec3::Z * 6.0);
        it.apply_local_torque(Vec3::Z * 0.1);
    });
    rig.push(nudged, |it| it.non_waking().apply_force(Vec3::Y * 16.0));
    rig.push(thrown, |it| {
        *it.linear_velocity_mut() = Vec3::Z * 3.0;
        *it.angular_velocity_mut() = Vec3::Y * 2.0;
    });
    rig
}

/// A ball waits for a level that is loading.
pub fn loading() -> Rig {
    let mut rig = Rig::new();
    rig.spawn((Name::new("level"), ColliderLoading));
    let ball = rig.ball(0.5, Vec3::Y * 5.0, Vec3::ZERO);
    rig.insert(ball, Name::new("ball"));
    rig.step(2);
    rig
}

/// The commands, fields and settings that release 0.2 added, far from zero, over steps 2 to 5.
pub fn outing() -> Rig {
    let mut rig = Rig::new();
    rig.set_origin(ORIGIN);
    rig.floor();
    let puck = floater(&mut rig, "puck", at(0.0, 5.0, 0.0));
    rig.insert(puck, LinearVelocity(Vec3::X * 0.06));
    let grid = Voxels::from_boxes(Vec3::splat(0.5), [[IVec3::ZERO, ivec3(19, 1, 1)]]);
    let mine = rig.spawn((Name::new("mine"), Collider::from(grid), at(20.0, 5.0, 0.0)));
    cart(&mut rig, "cart", at(-10.0, 0.45, 0.0));
    let block = rig.cube(-20.0, 0.5, 0.0);
    rig.insert(block, (Name::new("block"), Mass(500.0)));
    let porter = (CharacterController::new(0.25, 1.5), Mass(60.0));
    rig.spawn((Name::new("porter"), porter, at(-20.0, 1.76, 0.0)));
    rig.step(1);
    rig.insert_resource(PhysicsHistory::default());

    rig.entity(mine).edit_voxels(|it| it.dig(ivec3(1, 1, 1)));
    rig.step(1);
    rig.entity(mine).edit_voxels(|it| {
        it.dig(ivec3(2, 1, 1));
        it.fill_box(ivec3(0, 2, 0), ivec3(2, 2, 0));
    });
    rig.step(1);
    rig.push(puck, |it| {
        it.non_waking().apply_linear_impulse(Vec3::Z * 12.0)
    });
    rig.step(1);
    rig.insert_resource(Time::<Fixed>::from_hz(32.0))
        .insert_resource(Gravity(Vec3::NEG_Y * 7.0))
        .insert_resource(TimeToSleep(1.5));
    let mut settings = rig.settings();
    (settings.substeps, settings.integrator) = (3, Integrator::VelocityVerlet);
    (settings.warm_starting, settings.ccd, settings.sleeping) = (false, false, false);
    settings.narrow_phase = NarrowPhaseMethod::GjkEpa;
    rig.step(1);
    rig
}

/// The skinned ragdoll of a scene file.
#[cfg(feature = "gltf")]
pub fn puppet(file: &str) -> Rig {
    let mut rig = Rig::new();
    let root = rig.spawn(Name::new("stage"));
    let scene = PhysicsScene::read(format!("tests/data/version-2/{file}")).unwrap();
    scene.spawn(rig.world_mut(), root);
    sync_physics(rig.world_mut());
    rig
}

/// After 6 steps, halfway through which its head began to go limp.
#[cfg(feature = "gltf")]
pub fn puppet_in_motion() -> Rig {
    let mut rig = puppet("puppet.physics.ron");
    rig.step(3);
    let puppet = named(&mut rig, "puppet");
    rig.get_mut::<SkinnedRagdoll>(puppet).bone("Head").mode = Some(BoneMode::Limp);
    rig.step(3);
    rig
}
