//! One character and its view of the world, for one step.

use std::ops::Deref;

use bevy::math::DVec3;
use bevy::prelude::*;

use super::{CharacterController, CharacterGround, CharacterState};
use crate::slide::{Mover, Peers};
use crate::{
    BodyState, Collider, MoveAndSlideConfig, RigidBody, ShapeContact, SpatialQuery, Viewpoint,
};

/// The character's skin width, as a fraction of its radius: 1 cm for a person.
const SKIN_PER_RADIUS: f32 = 1.0 / 30.0;

/// A character at its size in the world. All points are relative to the exact place where it starts the step, so
/// neither the distance nor the origin can change a result.
#[derive(Clone)]
pub struct CharacterBody<'w, 's> {
    pub space: SpatialQuery<'w, 's>,
    pub entity: Entity,
    pub controller: CharacterController,
    pub shape: Collider,
    pub body_state: BodyState,
}

impl<'w, 's> CharacterBody<'w, 's> {
    /// `None` unless it is simulated as a kinematic body with a collider, in the query's world.
    pub fn of(
        space: &SpatialQuery<'w, 's>,
        entity: Entity,
        wanted: &CharacterController,
        state: &CharacterState,
        scale: Vec3,
    ) -> Option<Self> {
        wanted.check().ok()?;
        let physics = space.bodies();
        let body_state = physics
            .get(entity)
            .filter(|it| it.kind == RigidBody::Kinematic)?;
        let (shape, scale) = physics.scaled_collider(entity, scale)?;
        let (radius, height) = state.size.unwrap_or(wanted.size());
        let controller = CharacterController {
            radius: radius * scale.x.max(scale.z),
            height: height * scale.y,
            step_height: wanted.step_height * scale.y,
            snap_distance: wanted.snap_distance * scale.y,
            ..*wanted
        };
        let base = body_state.exact_target_position;
        Some(Self {
            space: space.around(base),
            entity,
            controller,
            shape,
            body_state: body_state.around(base),
        })
    }

    /// Makes all velocities relative to this one.
    pub fn set_frame(&mut self, velocity: Vec3) {
        self.space = self.space.moving_at(velocity);
        self.body_state = self.body_state.moving_at(velocity);
    }

    pub fn skin(&self) -> f32 {
        self.controller.radius * SKIN_PER_RADIUS
    }
}

pub struct CharacterContext<'a, 'w, 's> {
    pub mover: Mover<'a, 'w, 's>,
    pub controller: &'a CharacterController,
    pub body_state: &'a BodyState,
    pub mass: f32,
    /// The body that it stood on in the last step.
    pub stood_on: Option<Entity>,
}

impl<'a, 'w, 's> Deref for CharacterContext<'a, 'w, 's> {
    type Target = Mover<'a, 'w, 's>;

    fn deref(&self) -> &Self::Target {
        &self.mover
    }
}

impl<'a, 'w, 's> CharacterContext<'a, 'w, 's> {
    pub fn new(character: &'a CharacterBody<'w, 's>, peers: &'a Peers) -> Self {
        let CharacterBody {
            entity,
            ref controller,
            ref body_state,
            ..
        } = *character;
        let (position, rotation) = (body_state.target_position, body_state.pose.rotation);
        let up = Dir3::new_unchecked(rotation * Vec3::Y);
        let config = MoveAndSlideConfig::default()
            .with_skin_width(character.skin())
            .with_walking(up, controller.max_slope)
            .with_collider(entity);
        let mover = Mover::new(
            &character.space,
            character.shape.clone(),
            position,
            rotation.into(),
            &config,
            default(),
            peers,
        );
        Self {
            mover,
            controller,
            body_state,
            mass: body_state.mass,
            stood_on: None,
        }
    }

    /// Gives the mover what contact hooks need: the character's starting velocity, and what it touched in the last
    /// step.
    pub fn recall(&mut self, state: &CharacterState, walk: Vec3) {
        let carried = state
            .ground
            .map_or(Vec3::ZERO, |it| self.velocity_of(it.body, it.point));
        // Include this step's gravity, so that it lands on a one-way platform at the top of a jump.
        let fall = self.body_state.gravity * self.body_state.time_step;
        self.mover.velocity = walk + state.velocity + carried + fall;
        self.stood_on = state.ground.map(|it| it.body);
        let hits = state.hits().map(|hit| hit.entity);
        self.mover.touched = hits.chain(state.ground.map(|it| it.entity)).collect();
    }

    pub fn velocity_of(&self, body: Entity, point: Vec3) -> Vec3 {
        self.shift_of(body, point) / self.body_state.time_step
    }

    /// The ground's friction, and its surface velocity if it is a conveyor belt.
    pub fn grip_of(&self, position: Vec3, ground: CharacterGround) -> (f32, Vec3) {
        let grip = self
            .surface_at(position, &self.contact_with(ground))
            .unwrap_or_default();
        (
            grip.friction,
            grip.surface_velocity.reject_from_normalized(ground.normal),
        )
    }

    pub fn contact_with(&self, ground: CharacterGround) -> ShapeContact {
        ShapeContact::new(
            ground.entity,
            ground.body,
            self.skin,
            ground.point,
            ground.normal,
        )
    }

    pub fn ground_of(&self, touch: &ShapeContact, point: Vec3, normal: Vec3) -> CharacterGround {
        CharacterGround {
            entity: touch.entity,
            body: touch.body,
            point,
            exact_point: self.exact(point),
            normal,
        }
    }

    /// Where a point will be when the step ends, if it only moves with the character's frame.
    pub fn exact(&self, point: Vec3) -> DVec3 {
        self.body_state.base() + self.frame_shift().as_dvec3() + point.as_dvec3()
    }

    /// The most that walkable ground can rise over a horizontal distance.
    pub fn rise_over(&self, distance: f32) -> f32 {
        distance * libm::tanf(self.controller.max_slope)
    }

    /// The point of a level floor on which a capsule at `position` would stand.
    pub fn soles(&self, position: Vec3) -> Vec3 {
        position - self.up * (0.5 * self.controller.height + self.skin)
    }
}
