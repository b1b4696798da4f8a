//! Choosing which world a query asks, and where its points are measured from.

use std::sync::LazyLock;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::FilteredAccessSet;
use bevy::ecs::system::{ReadOnlySystemParam, SystemMeta, SystemParam, SystemParamValidationError};
use bevy::ecs::world::unsafe_world_cell::UnsafeWorldCell;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::live_bodies::LiveBodies;
use crate::world::{PhysicsWorld, PhysicsWorlds, WorldId};

/// Lets a query ask another world, or measure from another place. Each method returns a changed copy of the query.
///
/// By default a query asks the main world, and its points are relative to that world's origin.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # #[derive(Component)]
/// # struct Lander;
/// fn altitude(lander: Single<Entity, With<Lander>>, space: SpatialQuery) {
///     let others = SpatialQueryFilter::from_excluded_entities([*lander]);
///     let near = space.around_body(*lander);
///     if let Some(ground) = near.cast_ray(Vec3::ZERO, Dir3::NEG_Y, 1e4, true, &others) {
///         println!("{} m above {}", ground.distance, near.base() + ground.point.as_dvec3());
///     }
/// }
/// # App::new().add_systems(Update, altitude);
/// ```
pub trait Viewpoint<'w, 's>: Sized {
    /// The world and the place that it has now.
    fn view(&self) -> &WorldView<'w, 's>;

    /// The same query with another view.
    fn with_view(&self, view: WorldView<'w, 's>) -> Self;

    /// The exact place that its points are relative to.
    fn base(&self) -> DVec3 {
        let view = self.view();
        view.choice.base.unwrap_or_else(|| view.physics().origin())
    }

    /// Asks this world. Points are relative to its origin, unless a base is chosen. A world that does not exist is
    /// empty.
    #[must_use]
    fn in_world(&self, world: impl Into<WorldId>) -> Self {
        let mut view = self.view().clone();
        view.choice.world = Some(world.into());
        self.with_view(view)
    }

    /// Asks the world that an entity is in.
    #[must_use]
    fn in_world_of(&self, entity: Entity) -> Self {
        self.in_world(self.view().worlds.id_of(entity))
    }

    /// Makes all points, in and out, relative to this exact place. They are precise near it, wherever the origin is.
    #[must_use]
    fn around(&self, base: DVec3) -> Self {
        let mut view = self.view().clone();
        view.choice.base = Some(base);
        self.with_view(view)
    }

    /// Asks a body's world, with points relative to the body's position, in world axes. It finds nothing if the entity
    /// is not simulated as a body.
    #[must_use]
    fn around_body(&self, body: Entity) -> Self {
        let mut view = self.view().in_world_of(body);
        match view.physics().exact_position(body) {
            Some(place) => view.choice.base = Some(place),
            None => view.choice.world = Some(Entity::PLACEHOLDER.into()),
        }
        self.with_view(view)
    }

    /// Makes the velocities of [`BodyState`](crate::BodyState)s, and those given to a [`Mover`](crate::slide::Mover),
    /// relative to this one. A controller on a fast ship can then work as it does at rest.
    #[must_use]
    fn moving_at(&self, velocity: Vec3) -> Self {
        let mut view = self.view().clone();
        view.choice.velocity = velocity;
        self.with_view(view)
    }
}

/// A system parameter that reads one physics world from one [`Viewpoint`]. The other queries are built on it.
#[derive(SystemParam, Clone)]
pub struct WorldView<'w, 's> {
    worlds: PhysicsWorlds<'w, 's>,
    choice: Choice,
}

impl WorldView<'_, '_> {
    /// The world that it reads.
    #[inline]
    pub fn physics(&self) -> &PhysicsWorld {
        let id = self.choice.world.unwrap_or_else(|| self.worlds.current());
        self.worlds.get(id).unwrap_or_else(|| empty_world())
    }

    /// Its live bodies, as seen from here.
    pub fn bodies(&self) -> LiveBodies<'_> {
        let bodies = self.physics().live_bodies();
        (bodies.around(self.base())).moving_at(self.choice.velocity)
    }

    /// The velocity that others are relative to.
    pub fn frame_velocity(&self) -> Vec3 {
        self.choice.velocity
    }
}

impl<'w, 's> Viewpoint<'w, 's> for WorldView<'w, 's> {
    fn view(&self) -> &Self {
        self
    }

    fn with_view(&self, view: Self) -> Self {
        view
    }
}

/// Stands in for a world that does not exist.
pub fn empty_world() -> &'static PhysicsWorld {
    static EMPTY: LazyLock<PhysicsWorld> = LazyLock::new(default);
    &EMPTY
}

/// What has been chosen so far. A system is given the default.
#[derive(Clone, Copy, Default)]
struct Choice {
    world: Option<WorldId>,
    base: Option<DVec3>,
    velocity: Vec3,
}

#[expect(unsafe_code, reason = "Bevy has no parameter that is a plain value")]
// SAFETY: It does not access the world.
unsafe impl SystemParam for Choice {
    type State = ();
    type Item<'w, 's> = Self;

    fn init_state(_: &mut World) {}

    fn init_access((): &(), _: &mut SystemMeta, _: &mut FilteredAccessSet, _: &mut World) {}

    unsafe fn get_param(
        (): &mut (),
        _: &SystemMeta,
        _: UnsafeWorldCell,
        _: Tick,
    ) -> Result<Self, SystemParamValidationError> {
        Ok(default())
    }
}

#[expect(unsafe_code, reason = "as above")]
// SAFETY: It does not access the world.
unsafe impl ReadOnlySystemParam for Choice {}
