//! Proximity sensors: the first solid thing along a ray or a shape's path, and the ghost platforms before it.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::data_for_backends::{
    TnuaGhostPlatform, TnuaGhostSensor, TnuaNotPlatform, TnuaProximitySensor,
    TnuaProximitySensorOutput, TnuaSensorOf,
};

use super::spatial_ext::TnuaSpatialExtImpetus;
use super::tracker::Characters;
use crate::slide::{Mover, Peers};
use crate::validation::{self, Checked, Quantity};
use crate::{
    BodyState, Collider, ContactHook, MoveAndSlideConfig, PhysicsProblem, ProblemReporter,
    RigidBody, Rot, ShapeCastConfig, ShapeContact, SpatialQuery, SpatialQueryFilter, Viewpoint,
};

const RANGE: Quantity = Quantity::new("the range of Tnua's sensor", 0.0, f32::INFINITY);

/// Makes a character's proximity sensors cast this shape instead of a ray, so that it can stand on a ledge. Make it a
/// little narrower than the character, or it will find walls. On a sensor's own entity, it overrides the character's.
///
/// The shape is not scaled. It turns with the character about the direction of the cast, but does not tilt.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct TnuaImpetusSensorShape(pub Collider);

pub fn sense(
    mut sensors: Query<(
        Entity,
        &TnuaSensorOf,
        &mut TnuaProximitySensor,
        Option<&mut TnuaGhostSensor>,
    )>,
    characters: Characters,
    scene: Surroundings,
    mut problems: ProblemReporter,
    // What each sensor stopped at. Tnua clears a sensor's output whenever it aims it anew.
    mut found: Local<EntityHashMap<Entity>>,
) {
    let found_before = std::mem::take(&mut *found);
    for (entity, &TnuaSensorOf(owner), mut sensor, ghost_sensor) in &mut sensors {
        let Some(body) = characters.sensing(owner) else {
            problems.skip(owner);
            found.extend(found_before.get(&entity).map(|&it| (entity, it)));
            continue;
        };
        let character = Character {
            space: scene
                .queries
                .space
                .in_world(body.world)
                .around(body.exact_position),
            body: body.around(body.exact_position),
            colliders: scene.queries.colliders_of(owner),
            last_found: found_before.get(&entity).copied(),
        };
        let shape = scene.shapes.get(entity).or(scene.shapes.get(owner)).ok();
        let hits = scene.cast(&character, &sensor, shape.map(|it| &it.0));
        let (mut ghosts, mut solid) = (Vec::new(), None);
        for hit in problems.check(owner, hits).unwrap_or_default() {
            let entities = [hit.entity, hit.body];
            if entities.iter().any(|&it| scene.ignored.contains(it)) {
                continue;
            }
            if entities.iter().any(|&it| scene.ghosts.contains(it)) {
                ghosts.push(character.output(&hit, Vec3::ZERO));
            } else if let Some(belt) = scene.surface_velocity(&character, hit) {
                solid = Some(character.output(&hit, belt));
                found.insert(entity, hit.entity);
                break;
            }
        }
        sensor.output = solid;
        if let Some(mut ghost_sensor) = ghost_sensor {
            ghost_sensor.0 = ghosts;
        }
    }
}

/// The owner of one sensor. Points are relative to its position.
struct Character<'a> {
    space: SpatialQuery<'a, 'a>,
    body: BodyState,
    colliders: Vec<(Entity, &'a Collider)>,
    /// The collider that the sensor stopped at in the last step.
    last_found: Option<Entity>,
}

#[derive(SystemParam)]
pub struct Surroundings<'w, 's> {
    queries: TnuaSpatialExtImpetus<'w, 's>,
    shapes: Query<'w, 's, &'static TnuaImpetusSensorShape>,
    transforms: Query<'w, 's, &'static Transform>,
    ghosts: Query<'w, 's, (), With<TnuaGhostPlatform>>,
    ignored: Query<'w, 's, (), With<TnuaNotPlatform>>,
    hooked: Query<'w, 's, (), With<ContactHook>>,
}

impl Surroundings<'_, '_> {
    /// Every other body's collider within the sensor's range, nearest first.
    fn cast(
        &self,
        character: &Character,
        sensor: &TnuaProximitySensor,
        shape: Option<&Collider>,
    ) -> Checked<Vec<ShapeContact>> {
        let (space, BodyState { entity, pose, .. }) = (&character.space, character.body);
        let scale = self.transforms.get(entity).map_or(Vec3::ONE, |it| it.scale);
        let total = space.bodies().scaled_collider(entity, scale);
        let origin = pose * (sensor.cast_origin * total.map_or(scale, |it| it.1));
        validation::POSITION.check_each(origin)?;
        let (along, range) = (sensor.cast_direction, RANGE.check(sensor.cast_range)?);
        let mut others = SpatialQueryFilter::from_excluded_entities([entity]);
        // A `Sensor` may be a ghost platform. But without a collider to test it against, it would pass for ground.
        others.sensors = !character.colliders.is_empty();
        let Some(shape) = shape else {
            let hits = space.ray_hits(origin, along, range, u32::MAX, true, &others);
            let contacts = hits
                .iter()
                .map(|it| ShapeContact::new(it.entity, it.body, it.distance, it.point, it.normal));
            return Ok(contacts.collect());
        };
        if let Some(error) = shape.error() {
            return Err(PhysicsProblem::Shape(error.clone()));
        }
        let own = validation::rotation("the sensor's rotation", sensor.cast_shape_rotation)?;
        let turn = (twist(pose.rotation, along) * own).into();
        let config = ShapeCastConfig::from_max_distance(range).ignoring_origin_penetration();
        let hits = space.shape_hits(shape, origin, turn, along, u32::MAX, &config, &others);
        let contacts = hits
            .iter()
            .map(|it| ShapeContact::new(it.entity, it.body, it.distance, it.point1, it.normal1));
        Ok(contacts.collect())
    }

    /// How fast the surface runs over its body, as a conveyor belt does. `None` if the character would pass through it.
    fn surface_velocity(&self, character: &Character, mut hit: ShapeContact) -> Option<Vec3> {
        let (space, body, own) = (&character.space, &character.body, &character.colliders);
        if own.is_empty() {
            return Some(Vec3::ZERO);
        }
        let &(collider, shape) = own.iter().find(|it| space.can_collide(it.0, hit.entity))?;
        let involved = [collider, body.entity, hit.entity, hit.body];
        if !involved.iter().any(|&it| self.hooked.contains(it)) {
            return Some(Vec3::ZERO);
        }
        // A hook asks how far the character's surface is from the point, not how far the cast went.
        let nearest =
            space.project_point_predicate(hit.point, false, &default(), &|it| it == collider);
        hit.distance = nearest.map_or(0.0, |it| {
            it.point.distance(hit.point) * if it.is_inside { -1.0 } else { 1.0 }
        });
        let config = MoveAndSlideConfig::default().with_collider(collider);
        let (position, turn) = (body.pose.position, body.pose.rotation.into());
        let (shape, peers) = (shape.clone(), Peers::default());
        let mut mover = Mover::new(space, shape, position, turn, &config, default(), &peers);
        mover.velocity = body.linear_velocity;
        mover.touched.extend(character.last_found);
        let surface = mover.surface_at(position, &hit)?;
        Some(surface.surface_velocity.reject_from_normalized(hit.normal))
    }
}

impl Character<'_> {
    fn output(&self, hit: &ShapeContact, surface_velocity: Vec3) -> TnuaProximitySensorOutput {
        let body = self.space.bodies().get(hit.body);
        let moving = body.filter(|it| it.kind != RigidBody::Static);
        // Along the chord of the point's arc, since the tangent would carry a rider outward.
        let carried = moving.map_or(Vec3::ZERO, |it| it.mean_velocity_at(hit.point));
        TnuaProximitySensorOutput {
            entity: hit.entity,
            proximity: hit.distance,
            normal: Dir3::new(hit.normal).unwrap_or(Dir3::Y),
            entity_linvel: carried + surface_velocity,
            entity_angvel: moving.map_or(Vec3::ZERO, |it| it.angular_velocity),
        }
    }
}

/// The part of a rotation that is about an axis, by swing-twist decomposition.
fn twist(rotation: Rot, axis: Dir3) -> Rot {
    let xyz = rotation.xyz.project_onto_normalized(*axis);
    let twist = Rot { xyz, ..rotation };
    twist.try_normalize().unwrap_or(Rot::IDENTITY)
}
