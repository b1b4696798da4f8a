use bevy::prelude::*;
use bevy_impetus::prelude::*;

/// Returns the grip, which `throw` needs.
pub fn pick_up(commands: &mut Commands, hand: Entity, thing: Entity) -> Entity {
    let pull = |most| {
        JointFreedom::FREE.with_motor(JointMotor::to_position(0.0, most).with_max_speed(10.0))
    };
    let grip = SixAxisJoint::new(hand, thing)
        .with_basis(Quat::IDENTITY)
        .with_linear([pull(400.0); 3])
        .with_angular([pull(40.0); 3]);
    commands.spawn(grip).id()
}

pub fn throw(commands: &mut Commands, grip: Entity, thing: Entity, velocity: Vec3) {
    commands.entity(grip).despawn();
    commands.entity(thing).insert(LinearVelocity(velocity));
}
