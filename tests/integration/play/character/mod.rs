//! The character controller, as a person of radius 0.3 and height 1.8.

mod air;
mod among_bodies;
mod at_random;
mod hooks;
mod impacts;
mod input;
mod overlaps;
mod own_controller;
mod planet;
mod platforms;
mod ships;
mod size;
mod slopes;
mod stairs;
mod touches;
mod walls;
mod weight;

use bevy::prelude::*;
use bevy_impetus::CharacterGround;
use bevy_impetus::prelude::*;

use super::{ALL, ask, box_mesh};
use crate::support::*;

const RADIUS: f32 = 0.3;
/// The gap that it keeps.
const SKIN: f32 = 0.01;
/// From its axis to a wall.
const REACH: f32 = RADIUS + SKIN;
/// From its centre to the floor.
const STANDING: f32 = 0.9 + SKIN;
const MM: f32 = 1e-3;

/// The ways in which a level's boxes are made.
const BOXES: [fn(Vec3) -> Collider; 2] = [|size| Cuboid::from_size(size).into(), box_mesh];

impl Rig {
    /// Spawns a character with its soles at a point, and lets it find its feet.
    fn person(&mut self, soles: Vec3) -> Entity {
        self.person_with(CharacterController::default(), soles)
    }

    fn person_with(&mut self, controller: CharacterController, soles: Vec3) -> Entity {
        let center = soles + Vec3::Y * (0.5 * controller.height + controller.radius / 30.0);
        let person = self.spawn((controller, Transform::from_translation(center)));
        self.step(2);
        person
    }

    fn block(&mut self, make: fn(Vec3) -> Collider, min: Vec3, max: Vec3) -> Entity {
        self.spawn((
            make(max - min),
            Transform::from_translation(min.midpoint(max)),
        ))
    }

    /// A slab whose upper face passes through a point.
    fn slab(&mut self, make: fn(Vec3) -> Collider, point: Vec3, normal: Vec3) -> Entity {
        let place = Transform::from_translation(point - 0.5 * normal);
        let rotation = Quat::from_rotation_arc(Vec3::Y, normal);
        self.spawn((make(vec3(40.0, 1.0, 40.0)), place.with_rotation(rotation)))
    }

    fn walk(&mut self, person: Entity, velocity: Vec3) {
        self.get_mut::<CharacterInput>(person).walk = velocity;
    }

    fn jump(&mut self, person: Entity, speed: f32) {
        self.get_mut::<CharacterInput>(person).jump = speed;
    }

    fn soles(&self, person: Entity) -> Vec3 {
        self.position(person) - Vec3::Y * STANDING
    }

    fn ground(&self, person: Entity) -> Option<CharacterGround> {
        self.get::<CharacterState>(person).ground
    }

    #[track_caller]
    fn step_grounded(&mut self, person: Entity, steps: usize) {
        for step in 0..steps {
            self.step(1);
            let soles = self.soles(person);
            assert!(
                self.ground(person).is_some(),
                "in the air at {soles}, step {step}"
            );
        }
    }

    #[track_caller]
    fn assert_still(&mut self, person: Entity) {
        let place = self.position(person);
        for _ in 0..60 {
            self.step(1);
            assert_near(self.position(person), place, 0.1 * MM);
        }
    }

    /// The gap to the nearest collider, up to a metre.
    fn clearance(&mut self, person: Entity) -> f32 {
        let (capsule, center) = (self.get::<Collider>(person).clone(), self.position(person));
        let others = ALL.clone().with_excluded_entities([person]);
        let near = ask(self, |space| {
            space.shape_contacts(&capsule, center, Quat::IDENTITY, 1.0, &others)
        });
        near.first().map_or(1.0, |contact| contact.distance)
    }
}

/// Turns a vector about Z, so that a floor comes to rise toward +X.
fn tilted(vector: Vec3, degrees: f32) -> Vec3 {
    Quat::from_rotation_z(degrees.to_radians()) * vector
}

fn tan(degrees: f32) -> f32 {
    libm::tanf(degrees.to_radians())
}

/// A level square of triangles about the origin, with cells of half a metre.
fn tiled(cells: usize) -> Collider {
    let size = 0.5 * cells as f32;
    Collider::heightfield(vec![vec![0.0; cells + 1]; cells + 1], vec3(size, 1.0, size))
}
