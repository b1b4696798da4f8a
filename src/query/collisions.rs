//! The last step's contacts, by entity.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::view::{Viewpoint, WorldView};
use crate::components::{Collider, RigidBody};
use crate::geometry::SubShape;
use crate::simulation::manifolds::{ManifoldKey, ManifoldView};
use crate::simulation::{BodyId, ColliderId, State, Touch};

/// A system parameter that reads the contacts of the last step, or of the step that history is showing. It includes
/// the contacts of sleeping bodies and the overlaps of sensors.
///
/// You can pass a collider, or a body to cover all its colliders. That entity comes first in each pair returned.
/// It may be in any world. [`iter`](Self::iter) lists the main world, unless a [`Viewpoint`] method chooses another.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # #[derive(Component)]
/// # struct Scales;
/// fn weigh(scales: Single<Entity, With<Scales>>, collisions: Collisions, time: Res<Time<Fixed>>) {
///     let pairs = collisions.collisions_with(*scales);
///     let impulse: f32 = pairs.map(|pair| pair.total_normal_impulse_magnitude()).sum();
///     println!("{} N", impulse / time.timestep().as_secs_f32());
/// }
/// # App::new().add_systems(Update, weigh);
/// ```
#[derive(SystemParam)]
pub struct Collisions<'w, 's> {
    view: WorldView<'w, 's>,
    /// The simulation only learns of a despawn at its next step, so this filters out despawned entities.
    colliders: Query<'w, 's, (), With<Collider>>,
    bodies: Query<'w, 's, (), With<RigidBody>>,
}

impl<'w, 's> Viewpoint<'w, 's> for Collisions<'w, 's> {
    fn view(&self) -> &WorldView<'w, 's> {
        &self.view
    }

    fn with_view(&self, view: WorldView<'w, 's>) -> Self {
        Self { view, ..*self }
    }
}

/// Two colliders that touch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPair {
    /// The first collider.
    pub collider1: Entity,
    /// The second collider.
    pub collider2: Entity,
    /// The [`RigidBody`] of the first collider, if it has one.
    pub body1: Option<Entity>,
    /// The rigid body of the second collider, if it has one.
    pub body2: Option<Entity>,
    /// One for each patch in which they touch, and for each impact. A sensor's overlap has none.
    pub manifolds: Vec<ContactManifold>,
}

/// A patch of contact with one normal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactManifold {
    /// The contact normal, from the first collider to the second, in world axes.
    pub normal: Vec3,
    /// The contact points. There are one to four.
    pub points: Vec<ContactPoint>,
    /// The magnitude of the friction impulse over the step, in newton seconds.
    pub friction_impulse: f32,
}

/// One point of a [`ContactManifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The position, relative to the world's origin or to the base that was chosen.
    pub point: Vec3,
    /// The overlap depth at the start of the step. It is negative if there is a gap.
    pub penetration: f32,
    /// In newton seconds, over the whole step.
    pub normal_impulse: f32,
    /// The triangle, cell, voxel or part of the first collider that it is on, and its material.
    pub sub_shape1: SubShape,
    /// The same for the second collider.
    pub sub_shape2: SubShape,
}

impl Collisions<'_, '_> {
    /// Every pair that touches.
    pub fn iter(&self) -> impl Iterator<Item = ContactPair> + use<> {
        self.pairs(self.view.physics().shown().manifolds(), None)
            .into_iter()
    }

    /// The pairs that an entity is in.
    pub fn collisions_with(&self, entity: Entity) -> impl Iterator<Item = ContactPair> + use<> {
        let own = self.in_world_of(entity);
        let physics = own.view.physics();
        let collider = physics.collider_id(entity);
        let owner = collider.map(|id| physics.registry.colliders[id].data.body);
        let pairs = physics
            .body_id(entity)
            .or(owner)
            .map(|body| own.pairs(physics.shown().manifolds_of(body), Some(body)));
        let pairs = pairs.into_iter().flatten();
        pairs.filter_map(move |pair| pair.seen_from(entity))
    }

    /// The colliders that touch an entity. A collider that touches several of a body's colliders is listed once for
    /// each.
    pub fn entities_colliding_with(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<> {
        self.collisions_with(entity).map(|pair| pair.collider2)
    }

    /// The contact between two entities, or the first if they touch with several colliders.
    pub fn get(&self, entity1: Entity, entity2: Entity) -> Option<ContactPair> {
        self.collisions_with(entity1)
            .find(|pair| pair.collider2 == entity2 || pair.body2 == Some(entity2))
    }

    /// Whether two entities touch.
    pub fn contains(&self, entity1: Entity, entity2: Entity) -> bool {
        self.get(entity1, entity2).is_some()
    }

    /// Groups manifolds by their colliders, and adds the sensors' overlaps: all, or one body's.
    fn pairs(
        &self,
        keys: impl Iterator<Item = ManifoldKey>,
        body: Option<BodyId>,
    ) -> Vec<ContactPair> {
        let (simulation, base) = (self.view.physics().shown(), self.base());
        let views = keys.filter_map(|key| simulation.manifold(key));
        let solid = views.filter(ManifoldView::is_touching).map(|view| {
            let [first, second] = view.colliders;
            let manifold = ContactManifold::of(&view, first > second, base);
            ([first.min(second), first.max(second)], Some(manifold))
        });
        let touches = simulation.state.touches().iter();
        let touches = touches.filter(|touch| body.is_none_or(|body| touch.bodies.contains(&body)));
        let listed = touches
            .filter(|touch| touch.is_sensor || touch.is_external)
            .map(|touch| {
                (
                    touch.colliders,
                    touch
                        .is_external
                        .then(|| ContactManifold::of_character(touch, &simulation.state, base)),
                )
            });
        let mut found = Vec::from_iter(solid.chain(listed));
        found.sort_by_key(|&(colliders, _)| colliders);
        let groups = found.chunk_by_mut(|a, b| a.0 == b.0);
        let pairs = groups.filter_map(|group| {
            let [first, second] = group[0].0.map(|id| self.name(id));
            let ((collider1, body1), (collider2, body2)) = (first?, second?);
            Some(ContactPair {
                collider1,
                collider2,
                body1,
                body2,
                manifolds: group.iter_mut().filter_map(|it| it.1.take()).collect(),
            })
        });
        pairs.collect()
    }

    /// The entities of a collider and its body. `None` if the collider was removed, or got its id after the step.
    fn name(&self, id: ColliderId) -> Option<(Entity, Option<Entity>)> {
        let physics = self.view.physics();
        let entity = physics.collider_entity(id)?;
        let record = &physics.registry.colliders[id];
        let was_stepped = record.since < physics.commands_stepped;
        let body = physics.registry.bodies[record.data.body].entity;
        (was_stepped && self.colliders.contains(entity))
            .then(|| (entity, self.bodies.contains(body).then_some(body)))
    }
}

impl ContactPair {
    /// Whether either collider is a sensor.
    pub fn is_sensor(&self) -> bool {
        self.manifolds.is_empty()
    }

    /// The vector sum of the normal impulses on the second collider, in newton seconds.
    pub fn total_normal_impulse(&self) -> Vec3 {
        let manifolds = self.manifolds.iter();
        manifolds
            .map(|it| it.normal * it.total_normal_impulse())
            .sum()
    }

    /// The sum of the magnitudes of the normal impulses, in newton seconds.
    pub fn total_normal_impulse_magnitude(&self) -> f32 {
        let manifolds = self.manifolds.iter();
        manifolds.map(ContactManifold::total_normal_impulse).sum()
    }

    /// Reorders the pair to put this collider or body first. `None` if it is not in the pair.
    fn seen_from(mut self, entity: Entity) -> Option<Self> {
        if self.collider2 == entity || self.body2 == Some(entity) {
            (self.collider1, self.collider2) = (self.collider2, self.collider1);
            (self.body1, self.body2) = (self.body2, self.body1);
            self.manifolds
                .iter_mut()
                .for_each(ContactManifold::swap_sides);
        }
        (self.collider1 == entity || self.body1 == Some(entity)).then_some(self)
    }
}

impl ContactManifold {
    /// The sum of its points' impulses, in newton seconds.
    pub fn total_normal_impulse(&self) -> f32 {
        self.points.iter().map(|point| point.normal_impulse).sum()
    }

    fn swap_sides(&mut self) {
        self.normal *= -1.0;
        for point in &mut self.points {
            std::mem::swap(&mut point.sub_shape1, &mut point.sub_shape2);
        }
    }

    fn of_character(touch: &Touch, state: &State, base: DVec3) -> Self {
        let [sub_shape1, sub_shape2] = touch
            .colliders
            .map(|id| state.sub_shape_near(id, touch.point));
        let point = ContactPoint {
            point: (touch.point - base).as_vec3(),
            penetration: 0.0,
            normal_impulse: touch.impulse,
            sub_shape1,
            sub_shape2,
        };
        Self {
            normal: touch.normal,
            points: vec![point],
            friction_impulse: 0.0,
        }
    }

    fn of(view: &ManifoldView, is_swapped: bool, base: DVec3) -> Self {
        let points = view.points.iter().map(|point| ContactPoint {
            point: (point.position - base).as_vec3(),
            penetration: point.depth,
            normal_impulse: point.impulse,
            sub_shape1: point.sub_shapes[usize::from(is_swapped)],
            sub_shape2: point.sub_shapes[usize::from(!is_swapped)],
        });
        Self {
            normal: if is_swapped {
                view.normal
            } else {
                -view.normal
            },
            points: points.collect(),
            friction_impulse: view.friction_impulses.0,
        }
    }
}
