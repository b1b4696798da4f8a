//! Drops a ball on a floor and prints its height, with no Bevy app.
//!
//! Run it with `cargo run -p impetus_core --example falling_ball`.

use std::sync::Arc;

use impetus_core::geometry::{ColliderShape, ShapeError, Solid};
use impetus_core::math::{DVec3, Rot, Vec3, WorldPose};
use impetus_core::simulation::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Command, Simulation,
};

fn main() -> Result<(), ShapeError> {
    // The caller chooses the ids, counting from zero.
    let (floor, ball) = (BodyId(0), BodyId(1));
    let slab = ColliderShape::Cuboid {
        size: Vec3::new(10.0, 1.0, 10.0),
    };
    let sphere = ColliderShape::Sphere { radius: 0.5 };

    let mut simulation = Simulation::default();
    for (id, kind, shape, height) in [
        (floor, BodyKind::Static, slab, -0.5),
        (ball, BodyKind::Dynamic, sphere, 3.0),
    ] {
        let body = BodyDef {
            kind,
            ..BodyDef::default()
        };
        let pose = WorldPose::new(DVec3::Y * height, Rot::IDENTITY);
        let collider = ColliderDef::new(id, Arc::new(Solid::new(&shape)?));
        simulation.apply(&Command::AddBody(id, body, pose));
        simulation.apply(&Command::SetCollider(ColliderId(id.0), collider));
        // Computes the body's mass from its colliders.
        simulation.apply(&Command::Weigh(id));
    }

    // A step is 1/64 s by default.
    for step in 1..=64 {
        simulation.step();
        let height = simulation.state.body(ball).pose().position.y;
        println!("step {step:2}: {height:.3} m");
    }
    Ok(())
}
