use bevy::prelude::*;
use bevy_impetus::prelude::*;

const BRICK: Vec3 = vec3(0.5, 0.25, 0.25);

/// Builds on level ground at the origin, and returns the bricks.
pub fn build_wall(
    commands: &mut Commands,
    ground: Entity,
    columns: usize,
    rows: usize,
) -> Vec<Entity> {
    let mut bricks = Vec::new();
    for column in 0..columns {
        let mut below = ground;
        for row in 0..rows {
            let bed = BRICK * vec3(column as f32, row as f32, 0.0);
            let place = Transform::from_translation(bed + Vec3::Y * BRICK.y / 2.0);
            let brick = commands
                .spawn((
                    RigidBody::Dynamic,
                    Collider::from(Cuboid::from_size(BRICK)),
                    Mass(20.0),
                    place,
                ))
                .id();
            let mortar = FixedJoint::new(below, brick)
                .with_anchor(bed)
                .with_basis(Quat::IDENTITY);
            commands.spawn(mortar.with_break_force(8_000.0).with_break_torque(1_500.0));
            bricks.push(brick);
            below = brick;
        }
    }
    bricks
}
