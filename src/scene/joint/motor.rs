//! Checks a motor, which has either a speed or a target.

use crate::JointMotor;
use crate::scene::fault::{Checked, Fault, optional, signed, strength};
use crate::scene::format::{AngularMotor, LinearMotor};

/// A field's name, and its value if it is given.
type Field = (&'static str, Option<f32>);

pub fn linear(motor: LinearMotor) -> Checked<JointMotor> {
    let fields = [
        ("speed", motor.speed),
        ("target", motor.target),
        ("max_speed", motor.max_speed),
    ];
    check(fields, strength("max_force", motor.max_force)?, |metres| {
        metres
    })
}

pub fn angular(motor: AngularMotor) -> Checked<JointMotor> {
    let fields = [
        ("degrees_per_second", motor.degrees_per_second),
        ("target_degrees", motor.target_degrees),
        ("max_degrees_per_second", motor.max_degrees_per_second),
    ];
    check(
        fields,
        strength("max_torque", motor.max_torque)?,
        f32::to_radians,
    )
}

fn check(fields: [Field; 3], max_force: f32, convert: fn(f32) -> f32) -> Checked<JointMotor> {
    let [speed, target, max_speed] = fields.map(|(name, _)| name);
    match fields.map(|(_, value)| value) {
        [Some(_), Some(_), _] => Err(Fault::of(
            speed,
            format_args!(
                "give `{speed}` or `{target}`, not both; `{max_speed}` is the speed on the way to a target"
            ),
        )),
        [_, None, Some(_)] => Err(Fault::of(
            max_speed,
            format_args!("`{max_speed}` needs a `{target}` to go to; `{speed}` is a steady speed"),
        )),
        [velocity, None, None] => {
            let velocity = signed(speed, velocity.unwrap_or(0.0))?;
            Ok(JointMotor::new(convert(velocity), max_force))
        }
        [None, Some(position), most] => Ok(JointMotor {
            max_speed: optional(max_speed, most, strength)?.map(convert),
            ..JointMotor::to_position(convert(signed(target, position)?), max_force)
        }),
    }
}
