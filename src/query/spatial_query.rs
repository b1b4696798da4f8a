//! [`SpatialQuery`], and the code shared by all its queries.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::filter::SpatialQueryFilter;
use super::live_bodies::LiveBodies;
use super::view::{Viewpoint, WorldView};
use crate::components::Collider;
use crate::geometry::SubShape;
use crate::math::is_in_world;
use crate::simulation::query::{Hit, Owner, Probe};
use crate::world::PhysicsWorld;

/// A system parameter that casts rays and shapes, and finds overlaps and nearest points.
///
/// It sees the colliders as the last step left them, or as they are shown during a pause. To make it see a change
/// immediately, run [`sync_physics`](crate::sync_physics) first. A query with an infinite or NaN input, a negative
/// distance or an invalid shape finds nothing. Only a maximum distance may be infinite.
///
/// It asks the main world, with points relative to its origin. Its [`Viewpoint`] methods choose another world or place.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # #[derive(Component)]
/// # struct Gun;
/// fn shoot(gun: Single<(Entity, &Transform), With<Gun>>, space: SpatialQuery, mut bodies: Query<Forces>) {
///     let (gun, aim) = *gun;
///     let filter = SpatialQueryFilter::from_excluded_entities([gun]).without_sensors();
///     if let Some(hit) = space.cast_ray(aim.translation, aim.forward(), 100.0, true, &filter)
///         && let Ok(mut body) = bodies.get_mut(hit.body)
///     {
///         body.apply_linear_impulse_at_point(aim.forward() * 5.0, hit.point);
///     }
/// }
/// # App::new().add_systems(Update, shoot);
/// ```
#[derive(SystemParam, Clone)]
pub struct SpatialQuery<'w, 's> {
    view: WorldView<'w, 's>,
    /// The simulation only learns of a despawn at its next step, so this filters out despawned entities.
    pub(super) present: Query<'w, 's, (), With<Collider>>,
}

impl<'w, 's> Viewpoint<'w, 's> for SpatialQuery<'w, 's> {
    fn view(&self) -> &WorldView<'w, 's> {
        &self.view
    }

    fn with_view(&self, view: WorldView<'w, 's>) -> Self {
        Self { view, ..*self }
    }
}

/// A hit, with the entities of its collider and body.
#[derive(Clone, Copy)]
pub struct Found {
    pub(super) entity: Entity,
    pub(super) body: Entity,
    pub(super) sub_shape: SubShape,
    pub(super) hit: Hit,
}

impl SpatialQuery<'_, '_> {
    /// The live bodies, for a controller that runs within a step.
    pub fn bodies(&self) -> LiveBodies<'_> {
        self.view.bodies()
    }

    /// Calls `work` on each item, on the threads that physics uses. It is for many items that each make a few queries.
    /// Unlike Bevy's parallel iterators, it also works on the calling thread, and so gains from a pool of one.
    pub fn par_for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        self.physics().live.for_each(items, work);
    }

    pub(crate) fn physics(&self) -> &PhysicsWorld {
        self.view.physics()
    }

    /// A filter that accepts what an entity's collider would collide with. A joint that holds nothing keeps
    /// its other body out too.
    pub(crate) fn obstacles_of(&self, entity: Entity) -> SpatialQueryFilter {
        let registry = &self.physics().registry;
        let collider = registry.handles(entity).collider;
        let own = collider.map_or_else(default, |id| registry.colliders[id].data.filter);
        let live = &self.physics().live;
        let joints = registry
            .body(entity)
            .into_iter()
            .flat_map(|id| live.joints_of(id));
        let joints = joints
            .map(|id| live.joint(id))
            .filter(|it| it.only_filters() && !it.collide);
        let ignored = joints
            .flat_map(|it| it.bodies)
            .map(|id| registry.bodies[id].entity);
        SpatialQueryFilter::from_excluded_entities(ignored.chain([entity])).colliding_with(own)
    }

    /// The probe is measured from the point `at`. That keeps it precise, however far the point is from the base.
    pub(super) fn first(
        &self,
        (at, probe): (Vec3, &impl Probe),
        max_distance: f32,
        filter: &SpatialQueryFilter,
        predicate: &dyn Fn(Entity) -> bool,
    ) -> Option<Found> {
        let accepts = |owner| self.apply_filter(owner, filter).is_some_and(predicate);
        let (simulation, start) = (self.physics().shown(), self.check_start(at, max_distance)?);
        self.name(
            at,
            simulation.first_hit(start, probe, max_distance, accepts)?,
        )
    }

    /// All hits, nearest first. A collider is listed once for each of its parts that is hit.
    pub(super) fn all(
        &self,
        (at, probe): (Vec3, &impl Probe),
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<Found> {
        let accepts = |owner| self.apply_filter(owner, filter).is_some();
        let simulation = self.physics().shown();
        let hits = (self.check_start(at, max_distance))
            .map(|start| simulation.all_hits(start, probe, max_distance, accepts));
        let hits = hits.into_iter().flatten();
        hits.filter_map(|hit| self.name(at, hit)).collect()
    }

    /// The exact place of a point, if a query can go this far from it.
    fn check_start(&self, at: Vec3, max_distance: f32) -> Option<DVec3> {
        let start = self.base() + at.as_dvec3();
        (is_in_world(start) && max_distance >= 0.0).then_some(start)
    }

    /// The collider's entity, if the filter lets it through.
    pub(super) fn apply_filter(&self, owner: Owner, filter: &SpatialQueryFilter) -> Option<Entity> {
        if !filter.allows_kind(owner) {
            return None;
        }
        let (entity, body) = self.entities(owner)?;
        (filter.allows_entities(entity, body) && self.present.contains(entity)).then_some(entity)
    }

    #[inline]
    fn name(&self, at: Vec3, (owner, mut hit): (Owner, Hit)) -> Option<Found> {
        hit.point += at;
        let (entity, body) = self.entities(owner)?;
        let sub_shape = self
            .physics()
            .shown()
            .state
            .sub_shape(owner.collider, owner.spot);
        Some(Found {
            entity,
            body,
            sub_shape,
            hit,
        })
    }

    /// `None` for a collider in a past state that has since been removed.
    #[inline]
    pub(super) fn entities(&self, owner: Owner) -> Option<(Entity, Entity)> {
        let record = self.physics().registry.colliders.get(owner.collider);
        let collider = record.filter(|record| self.physics().shows(record))?;
        Some((collider.entity, self.physics().body_entity(owner.body)?))
    }
}

/// Each collider's nearest hit, nearest first.
pub fn one_for_each_collider(mut hits: Vec<Found>) -> impl Iterator<Item = Found> {
    hits.sort_by(|a, b| a.hit.order(&b.hit));
    let mut seen = bevy::ecs::entity::EntityHashSet::new();
    hits.into_iter()
        .filter(move |found| seen.insert(found.entity))
}
