//! Keeps the machines at work, by giving their motors new targets.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

/// The cart turns back when it is this far from the bridge's middle, in metres.
const TURNING_POINT: f32 = 8.0;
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
    let systems = (start_routines, follow_routines, turn_cart_back).chain();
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

fn turn_cart_back(mut hinges: Query<&mut RevoluteJoint>, bodies: Query<(&Name, &Position)>) {
    let cart = bodies.iter().find(|(name, _)| name.as_str() == "cart");
    let Some((_, place)) = cart.filter(|(_, place)| place.x.abs() > TURNING_POINT) else {
        return;
    };
    for mut hinge in &mut hinges {
        if bodies
            .get(hinge.body2)
            .is_ok_and(|(name, _)| name.ends_with("wheel"))
            && let Some(motor) = &mut hinge.angle.motor
        {
            // A wheel that turns the positive way about Z rolls towards -X.
            motor.target_velocity = motor.target_velocity.copysign(place.x);
        }
    }
}
