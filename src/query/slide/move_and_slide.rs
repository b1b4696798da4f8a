//! [`MoveAndSlide`]: collide and slide in one call.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::config::MoveAndSlideConfig;
use super::mover::{Mover, Peers};
use super::planes::Plane;
use super::sliding::Slide;
use crate::components::Collider;
use crate::query::filter::SpatialQueryFilter;
use crate::query::hits::ShapeContact;
use crate::query::spatial_query::SpatialQuery;
use crate::query::view::{Viewpoint, WorldView};
use crate::validation::{self, MAX_SPEED};

/// A system parameter that moves a shape through the world and slides it along what it hits, for a
/// controller of your own. [`CharacterController`](crate::CharacterController) is built on it.
///
/// It only computes where the shape would end up. Nothing is moved or pushed. It moves in the world of the
/// configuration's collider, or else in that of its [`Viewpoint`].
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
    /// For a controller's other queries, such as finding the ground.
    pub spatial_query: SpatialQuery<'w, 's>,
}

impl<'w, 's> Viewpoint<'w, 's> for MoveAndSlide<'w, 's> {
    fn view(&self) -> &WorldView<'w, 's> {
        self.spatial_query.view()
    }

    fn with_view(&self, view: WorldView<'w, 's>) -> Self {
        let spatial_query = self.spatial_query.with_view(view);
        Self { spatial_query }
    }
}

/// The result of a [`MoveAndSlide`] move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveAndSlideOutput {
    /// The final position.
    pub position: Vec3,
    /// The velocity, with the components into the surfaces that were hit removed.
    pub projected_velocity: Vec3,
    /// What it ran into, and what it rested against at the start.
    pub hits: Vec<ShapeContact>,
}

impl<'w, 's> MoveAndSlide<'w, 's> {
    /// Moves a shape at a velocity for a time, without rotating it. A shape that starts inside a static or kinematic
    /// collider is moved out. Sensors are ignored. If an input is infinite or NaN, the shape stays where it is.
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
        let is_sound = validation::POSITION.check_each(position).is_ok()
            && velocity.length() <= MAX_SPEED
            && config.skin_width.is_finite();
        if !is_sound {
            return MoveAndSlideOutput {
                position,
                projected_velocity: Vec3::ZERO,
                hits: Vec::new(),
            };
        }
        let (peers, usual) = (Peers::default(), &self.spatial_query);
        let own = config.collider.map(|it| usual.in_world_of(it));
        let mut mover = Mover::new(
            own.as_ref().unwrap_or(usual),
            shape.clone(),
            position,
            rotation,
            config,
            filter.clone(),
            &peers,
        );
        mover.velocity = velocity;
        let Slide { shift, hits } = mover.slide(position, velocity * delta_time.as_secs_f32());
        let stops = Vec::from_iter(hits.iter().map(|hit| Plane {
            normal: hit.normal,
            min_motion: 0.0,
        }));
        MoveAndSlideOutput {
            position: position + shift,
            projected_velocity: mover.constrain(velocity, &stops),
            hits,
        }
    }
}
