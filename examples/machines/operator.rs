//! Keeps the machines at work, by giving their motors new targets.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

/// The cart turns back when it is this far from the bridge's middle, in metres.
const TURNING_POINT: f32 = 8.0;
/// It aims for the road's middle, this far ahead.
const ROAD_Z: f32 = -6.0;
const LOOK_AHEAD: f32 = 3.0;
/// In rad/s, and the share of it that one side gains for each metre off the middle.
const WHEEL_SPEED: f32 = 4.45;
const STEERING: f32 = 0.5;
/// How near to its target a servo has arrived, in metres or radians.
const ARRIVED: f32 = 0.005;

/// The lengths of the crane's cable, in metres.
const RAISED: f32 = 2.0;
const LOWERED: f32 = 4.8;

/// Each machine's moves, in turn: the body that a servo moves, and the servo's target.
const ROUTINES: [&[(&str, f32)]; 2] = [
    &[
        ("hook", RAISED),
        ("jib", -1.0),
        ("hook", LOWERED),
        ("hook", RAISED),
        ("jib", 0.0),
        ("hook", LOWERED),
    ],
    &[("ram rod", 0.6), ("ram rod", 0.0)],
];

/// The move that each routine is at. It is on the scene's root.
#[derive(Component, Default)]
struct Progress([usize; ROUTINES.len()]);

pub fn plugin(app: &mut App) {
    let systems = (start_routines, follow_routines, drive_cart).chain();
    app.add_systems(
        FixedUpdate,
        systems
            .run_if(physics_is_stepping)
            .before(PhysicsSystems::Prepare),
    );
}

fn start_routines(mut commands: Commands, scenes: Query<Entity, Changed<SpawnedScene>>) {
    for scene in &scenes {
        commands.entity(scene).insert(Progress::default());
    }
}

fn follow_routines(
    mut progress: Single<&mut Progress>,
    mut joints: Query<(
        Entity,
        AnyOf<(&mut DistanceJoint, &mut RevoluteJoint, &mut PrismaticJoint)>,
    )>,
    names: Query<&Name>,
    physics: Res<PhysicsWorld>,
) {
    let moves = ROUTINES.iter().zip(&mut progress.0);
    for (routine, index) in moves {
        let (name, target) = routine[*index];
        for (entity, (cable, hinge, slider)) in &mut joints {
            let (body, mut motor) = match (cable, hinge, slider) {
                (Some(it), ..) => (it.body2, it.map_unchanged(|it| &mut it.distance.motor)),
                (_, Some(it), _) => (it.body2, it.map_unchanged(|it| &mut it.angle.motor)),
                (.., Some(it)) => (it.body2, it.map_unchanged(|it| &mut it.travel.motor)),
                _ => continue,
            };
            let is_named = names.get(body).is_ok_and(|it| it.as_str() == name);
            let Some(mut servo) = motor.filter(|it| is_named && it.target_position.is_some())
            else {
                continue;
            };
            servo.target_position = Some(target);
            motor.set_if_neq(Some(servo));
            if physics
                .joint(entity)
                .is_some_and(|it| (it.coordinate - target).abs() < ARRIVED)
            {
                *index = (*index + 1) % routine.len();
            }
        }
    }
}

/// It has no steering, so like a tank it turns by driving one side faster.
fn drive_cart(mut hinges: Query<&mut RevoluteJoint>, bodies: Query<(&Name, &Position, &Rotation)>) {
    let Some((_, place, rotation)) = bodies.iter().find(|(name, ..)| name.as_str() == "cart")
    else {
        return;
    };
    for mut hinge in &mut hinges {
        if let Ok((name, wheel, _)) = bodies.get(hinge.body2)
            && name.ends_with("wheel")
            && let Some(motor) = &mut hinge.angle.motor
        {
            // A wheel that turns the positive way about Z rolls towards -X.
            let is_past_the_end = place.x.abs() > TURNING_POINT;
            let way = -if is_past_the_end {
                place.x
            } else {
                motor.target_velocity
            }
            .signum();
            let ahead = place.0 + rotation.0 * Vec3::X * way * LOOK_AHEAD;
            let steering = (STEERING * (ahead.z - ROAD_Z)).clamp(-0.3, 0.3);
            motor.target_velocity =
                -way * WHEEL_SPEED * (1.0 + steering * (wheel.z - place.z).signum());
        }
    }
}
