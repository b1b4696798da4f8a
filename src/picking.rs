//! A backend for Bevy's picking, which finds the colliders under each pointer.

use bevy::ecs::entity::EntityHashSet;
use bevy::math::Affine3A;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::prelude::*;

use crate::{LayerMask, RayHitData, SeparateWorld, SpatialQuery, SpatialQueryFilter, Viewpoint};

/// Makes colliders send Bevy's pointer events, such as `Pointer<Click>`. They need no mesh.
///
/// An event starts at the collider and bubbles up to its body. Bevy's `Pickable` works on a collider, or on a body for
/// the colliders that have none. Without Bevy's `PickingPlugin`, this plugin does nothing.
///
/// The colliders of a [`SeparateWorld`] are picked where that world is drawn, unless it is hidden.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// App::new()
///     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsPickingPlugin))
///     .add_observer(|click: On<Pointer<Click>>| println!("{} was clicked", click.entity))
///     .run();
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsPickingPlugin;

impl Plugin for PhysicsPickingPlugin {
    fn build(&self, app: &mut App) {
        let has_rays = |rays: Option<Res<RayMap>>| rays.is_some_and(|it| !it.map.is_empty());
        app.init_resource::<PhysicsPickingSettings>()
            .register_type::<PhysicsPickingSettings>()
            .register_type::<PhysicsPickable>()
            .register_type::<PhysicsPickingFilter>()
            .add_systems(
                PreUpdate,
                pick.run_if(has_rays).in_set(PickingSystems::Backend),
            );
    }
}

/// The settings of [`PhysicsPickingPlugin`].
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct PhysicsPickingSettings {
    /// Whether only cameras and colliders with [`PhysicsPickable`] take part. Off by default.
    pub require_markers: bool,
}

/// Lets a camera, a collider or all of a body's colliders take part in picking while
/// [`require_markers`](PhysicsPickingSettings::require_markers) is on.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct PhysicsPickable;

/// On a camera, says which colliders can be picked through it. Without this, all can, including sensors.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct PhysicsPickingFilter(#[entities] pub SpatialQueryFilter);

impl PhysicsPickingFilter {
    /// Picks only the members of these layers.
    pub fn from_mask(mask: impl Into<LayerMask>) -> Self {
        Self::default().with_mask(mask)
    }

    /// Picks all but these colliders and bodies.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::default().with_excluded_entities(entities)
    }

    /// Replaces the mask.
    pub fn with_mask(self, mask: impl Into<LayerMask>) -> Self {
        Self(self.0.with_mask(mask))
    }

    /// Replaces the excluded entities.
    pub fn with_excluded_entities(self, entities: impl IntoIterator<Item = Entity>) -> Self {
        Self(self.0.with_excluded_entities(entities))
    }
}

type DrawnWorlds<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        Option<&'static GlobalTransform>,
        Option<&'static InheritedVisibility>,
    ),
    With<SeparateWorld>,
>;

fn pick(
    (rays, settings): (Res<RayMap>, Res<PhysicsPickingSettings>),
    cameras: Query<(&Camera, Option<&PhysicsPickingFilter>)>,
    marked: Query<(), With<PhysicsPickable>>,
    pickables: Query<&Pickable>,
    (space, worlds): (SpatialQuery, DrawnWorlds),
    mut output: MessageWriter<PointerHits>,
) {
    let takes_part = |entity| !settings.require_markers || marked.contains(entity);
    let everything = PhysicsPickingFilter::default();
    for (id, ray) in rays.iter() {
        let camera = cameras.get(id.camera).ok();
        let Some((camera, filter)) = camera.filter(|it| it.0.is_active && takes_part(id.camera))
        else {
            continue;
        };
        let filter = &filter.unwrap_or(&everything).0;
        let mut hits = space.ray_hits(ray.origin, ray.direction, f32::MAX, u32::MAX, true, filter);
        for (world, place, _) in worlds.iter().filter(|it| it.2.is_none_or(|it| it.get())) {
            let place = place.map_or(Affine3A::IDENTITY, GlobalTransform::affine);
            hits.extend(hits_in(&space.in_world(world), place, *ray, filter));
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits.retain(|hit| takes_part(hit.entity) || takes_part(hit.body));

        let (mut picks, mut seen) = (Vec::new(), EntityHashSet::new());
        for hit in hits {
            let (target, pickable) = target_of(&hit, &pickables);
            if pickable != Pickable::IGNORE && seen.insert(target) {
                let data = HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal));
                picks.push((target, data));
            }
            if pickable.should_block_lower {
                break;
            }
        }
        if !picks.is_empty() {
            output.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}

/// The hits in a world that is drawn at `place`, as they are drawn.
fn hits_in(
    space: &SpatialQuery,
    place: Affine3A,
    ray: Ray3d,
    filter: &SpatialQueryFilter,
) -> Vec<RayHitData> {
    let inverse = place.inverse();
    let Ok((direction, scale)) = Dir3::new_and_length(inverse.transform_vector3(*ray.direction))
    else {
        return Vec::new();
    };
    let origin = inverse.transform_point3(ray.origin);
    let mut hits = space.ray_hits(origin, direction, f32::MAX, u32::MAX, true, filter);
    for hit in &mut hits {
        hit.distance /= scale;
        hit.point = place.transform_point3(hit.point);
        hit.normal = (inverse.matrix3.transpose() * hit.normal).normalize_or_zero();
    }
    hits
}

/// The entity to report for a hit. Bevy reads `Pickable` from that entity alone, so a body stands in for a collider
/// that takes an unusual one from it.
fn target_of(hit: &RayHitData, pickables: &Query<&Pickable>) -> (Entity, Pickable) {
    match [hit.entity, hit.body].map(|it| pickables.get(it).ok().copied()) {
        [None, Some(inherited)] if inherited != Pickable::default() => (hit.body, inherited),
        [own, _] => (hit.entity, own.unwrap_or_default()),
    }
}
