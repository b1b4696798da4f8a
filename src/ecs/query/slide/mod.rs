//! Collide and slide: moving a shape as far as it can go, along whatever it meets.

mod mover;
mod planes;
mod sliding;

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
pub use mover::{Mover, PLUMB, Peer, Peers};
pub use planes::{Plane, nearest};
pub use sliding::Slide;

use super::api::*;
use crate::ecs::Collider;
use crate::ecs::gate::{self, FASTEST};

/// A system parameter that moves a shape through the world and slides it along what it hits, for a
/// controller of your own. [`CharacterController`](crate::CharacterController) is built on it.
///
/// It only works out the way. Nothing is moved or pushed.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// #[derive(Component)]
/// struct Drone { velocity: Vec3 }
///
/// fn fly(mut drones: Query<(Entity, &mut Drone, &Collider, &mut Transform)>, slider: MoveAndSlide, time: Res<Time>) {
///     for (entity, mut drone, shape, mut place) in &mut drones {
///         let config = MoveAndSlideConfig::default().with_collider(entity);
///         let (from, turn) = (place.translation, place.rotation);
///         let end = slider.move_and_slide(shape, from, turn, drone.velocity, time.delta(), &config, &default());
///         (place.translation, drone.velocity) = (end.position, end.projected_velocity);
///     }
/// }
/// # App::new().add_systems(FixedUpdate, fly.before(PhysicsSystems::Prepare));
/// ```
#[derive(SystemParam)]
pub struct MoveAndSlide<'w, 's> {
    /// For the other questions of a controller, such as where the ground is.
    pub spatial_query: SpatialQuery<'w, 's>,
}

/// How [`MoveAndSlide`] moves a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveAndSlideConfig {
    /// The gap that it keeps from everything, in metres; 1 cm by default. It lets the shape pass over seams.
    pub skin_width: f32,
    /// Which way is up, and the steepest slope that it walks up, in radians. It keeps its level speed
    /// on gentler ones, and steeper ones stop it as walls do. By default it treats all surfaces alike.
    pub walking: Option<(Dir3, f32)>,
    /// The entity whose collider is being moved. That is passed over, its layers count, and contact
    /// hooks are called.
    pub collider: Option<Entity>,
}

impl Default for MoveAndSlideConfig {
    fn default() -> Self {
        Self {
            skin_width: 0.01,
            walking: None,
            collider: None,
        }
    }
}

impl MoveAndSlideConfig {
    /// Replaces [`skin_width`](Self::skin_width).
    pub const fn with_skin_width(mut self, width: f32) -> Self {
        self.skin_width = width;
        self
    }

    /// Sets [`walking`](Self::walking).
    pub const fn with_walking(mut self, up: Dir3, max_slope: f32) -> Self {
        self.walking = Some((up, max_slope));
        self
    }

    /// Sets [`collider`](Self::collider).
    pub const fn with_collider(mut self, entity: Entity) -> Self {
        self.collider = Some(entity);
        self
    }
}

/// Where [`MoveAndSlide`] has brought a shape.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveAndSlideOutput {
    /// Where it ends.
    pub position: Vec3,
    /// Its velocity without what led into the surfaces that it hit.
    pub projected_velocity: Vec3,
    /// What it ran into, and what it rested against at the start.
    pub hits: Vec<ShapeContact>,
}

impl<'w, 's> MoveAndSlide<'w, 's> {
    /// Moves a shape at a velocity for a time, without turning it. A shape that starts sunk in
    /// something that is not dynamic is moved out. Sensors are passed over. With a number that is not
    /// finite, it stays where it is.
    #[expect(clippy::too_many_arguments, reason = "users know this signature")]
    pub fn move_and_slide(
        &self,
        shape: &Collider,
        position: Vec3,
        rotation: Quat,
        velocity: Vec3,
        delta_time: Duration,
        config: &MoveAndSlideConfig,
        filter: &SpatialQueryFilter,
    ) -> MoveAndSlideOutput {
        let is_sound = gate::POSITION.check_each(position).is_ok()
            && velocity.length() <= FASTEST
            && config.skin_width.is_finite();
        if !is_sound {
            return MoveAndSlideOutput {
                position,
                projected_velocity: Vec3::ZERO,
                hits: Vec::new(),
            };
        }
        let peers = Peers::default();
        let mut mover = self.mover(
            shape.clone(),
            position,
            rotation,
            config,
            filter.clone(),
            &peers,
        );
        mover.velocity = velocity;
        let Slide { shift, met } = mover.slide(position, velocity * delta_time.as_secs_f32());
        let stops = Vec::from_iter(met.iter().map(|hit| Plane {
            normal: hit.normal,
            least: 0.0,
        }));
        MoveAndSlideOutput {
            position: position + shift,
            projected_velocity: mover.aim(velocity, &stops),
            hits: met,
        }
    }
}
