//! Beads slide down a spiral wire, which is a constraint of the game's own.
//!
//! Drag a bead with the left button, and orbit with the right one.

use std::f32::consts::TAU;

use bevy::color::palettes::css::GOLD;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{ViewerPlugin, render_plugin};
use bevy_impetus::{Constraint, ConstraintRow, ConstraintRows, WorldPose};

const WIRE: Spiral = Spiral {
    radius: 1.5,
    pitch: 1.2,
    height: 5.0,
};

/// Keeps the second frame on a spiral that winds up from the first.
#[derive(Clone, Copy)]
struct Spiral {
    radius: f32,
    /// The rise of one turn.
    pitch: f32,
    height: f32,
}

impl Spiral {
    fn point_at(&self, height: f32) -> Vec3 {
        let (sine, cosine) = ops::sin_cos(TAU * height / self.pitch);
        vec3(self.radius * cosine, height, self.radius * sine)
    }
}

impl Constraint for Spiral {
    fn rows(&self, [foot, bead]: [WorldPose; 2], rows: &mut ConstraintRows) {
        let place = foot.offset_to(bead.position);
        let outwards = place.with_y(0.0).normalize_or(Vec3::X);
        let distance = place.dot(outwards);
        // Each row is an error, and the direction in which moving the bead makes it grow.
        rows.add(ConstraintRow::linear(distance - self.radius, outwards));

        let turns = ops::atan2(place.z, place.x) / TAU;
        let above = place.y - self.pitch * turns;
        let above_nearest = above - self.pitch * (above / self.pitch).round();
        let slope = outwards.cross(Vec3::Y) * self.pitch / (TAU * distance);
        rows.add(ConstraintRow::linear(above_nearest, Vec3::Y - slope));

        rows.add(ConstraintRow::linear(place.y, Vec3::Y).with_limits(0.5, self.height));
    }
}

fn main() -> Result<AppExit> {
    Ok(App::new()
        .add_plugins(DefaultPlugins.set(render_plugin()?))
        .add_plugins((PhysicsPlugins::default(), ViewerPlugin))
        .add_systems(Startup, thread_beads)
        .add_systems(Update, draw_wire)
        .run())
}

fn thread_beads(mut commands: Commands) {
    let foot = commands
        .spawn((RigidBody::Static, Collider::cylinder(2.5, 0.1)))
        .id();
    for index in 0..6 {
        let place = Transform::from_translation(WIRE.point_at(WIRE.height - 0.5 * index as f32));
        let bead = (
            RigidBody::Dynamic,
            Collider::sphere(0.2),
            Restitution::new(0.6),
            place,
        );
        let bead = commands.spawn(bead).id();
        commands.spawn(CustomJoint::new(foot, bead, WIRE));
    }
}

fn draw_wire(mut gizmos: Gizmos) {
    let heights = (0..=400).map(|index| WIRE.height * index as f32 / 400.0);
    gizmos.linestrip(heights.map(|height| WIRE.point_at(height)), GOLD);
}
