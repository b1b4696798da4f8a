use bevy::prelude::*;
use bevy_impetus::prelude::*;

/// Hangs a closed door on an upright hinge at `hinge`, and returns the joint.
pub fn hang(commands: &mut Commands, wall: Entity, door: Entity, hinge: Vec3) -> Entity {
    let motor = JointMotor::to_position(0.0, 60.0).with_max_speed(1.5);
    let joint = RevoluteJoint::new(wall, door)
        .with_anchor(hinge)
        .with_basis(Quat::IDENTITY)
        .with_hinge_axis(Vec3::Y)
        .with_angle_limits(0.0, 1.6)
        .with_motor(motor);
    commands.spawn(joint).id()
}

pub fn set_open(joint: &mut RevoluteJoint, is_open: bool) {
    if let Some(motor) = &mut joint.angle.motor {
        motor.target_position = Some(if is_open { 1.5 } else { 0.0 });
    }
}
