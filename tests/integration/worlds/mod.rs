//! Several physics worlds in one app.

mod alone;
mod control;
mod moving;
mod rewinding;
mod surprises;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{Rig, at};

impl Rig {
    /// A separate world with a floor whose top is at y = 0.
    fn add_world(&mut self) -> Entity {
        let floor = (Collider::cuboid(200.0, 1.0, 200.0), at(0.0, -0.5, 0.0));
        self.spawn((SeparateWorld, children![floor]))
    }

    fn cube_in(&mut self, world: Entity, x: f32, y: f32, z: f32) -> Entity {
        let cube = self.cube(x, y, z);
        self.insert(cube, ChildOf(world));
        cube
    }

    fn own<T: Resource<Mutability = Mutable>>(&mut self, id: impl Into<WorldId>) -> Mut<'_, T> {
        id.into().resource_mut(self.world_mut()).unwrap()
    }

    fn hash_of(&mut self, id: impl Into<WorldId>) -> u64 {
        let physics = self.own::<PhysicsWorld>(id);
        physics.validate().unwrap();
        physics.hash()
    }

    fn bodies_in(&mut self, id: impl Into<WorldId>) -> usize {
        self.own::<PhysicsDiagnostics>(id).bodies
    }
}
