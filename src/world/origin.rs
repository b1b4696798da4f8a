//! The floating origin: the exact place that `f32` positions are relative to.

use bevy::math::DVec3;
use bevy::prelude::*;

use super::world_id::WorldId;

/// The place in the world that [`Position`](crate::Position), `Transform` and every other `Vec3` point are relative
/// to. Keep it near the camera, and what is drawn there is precise to a tenth of a millimetre.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # #[derive(Component)]
/// # struct Player;
/// fn keep_origin_near(player: Single<Entity, With<Player>>, mut origin: ResMut<PhysicsOrigin>) {
///     origin.follow(*player);
/// }
/// # App::new().add_systems(PostStartup, keep_origin_near);
/// ```
///
/// A move shifts the `Transform` of every entity that has no parent, unless it has [`IgnoresOrigin`]. It changes
/// nothing in the simulation. It is made by the next step or [`sync_physics`](crate::sync_physics) at the latest, and
/// [`OriginMoved`] is sent then.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct PhysicsOrigin {
    /// How far a followed entity may get from the origin before that moves, in metres. The default is 512.
    pub follow_distance: f32,
    pub(crate) position: DVec3,
    pub(crate) requested: Option<DVec3>,
    followed: Option<Entity>,
}

impl Default for PhysicsOrigin {
    fn default() -> Self {
        Self {
            follow_distance: 512.0,
            position: DVec3::ZERO,
            requested: None,
            followed: None,
        }
    }
}

impl PhysicsOrigin {
    /// Where it is now, before any move that has only been asked for.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// Asks for a move to an exact place, and stops following.
    pub fn move_to(&mut self, position: DVec3) {
        (self.requested, self.followed) = (Some(position), None);
    }

    /// Keeps it near an entity of the same world, or stops that if given `None`.
    pub fn follow(&mut self, entity: impl Into<Option<Entity>>) {
        self.followed = entity.into();
    }

    /// The entity that it follows.
    pub fn followed(&self) -> Option<Entity> {
        self.followed
    }

    pub(crate) fn may_move(&self) -> bool {
        self.requested.is_some() || self.followed.is_some()
    }

    /// The exact place of a point that is relative to the origin.
    pub fn to_exact(&self, point: Vec3) -> DVec3 {
        self.position + point.as_dvec3()
    }

    /// An exact place, relative to the origin.
    pub fn to_relative(&self, exact: DVec3) -> Vec3 {
        (exact - self.position).as_vec3()
    }
}

/// Sent as a message, and to observers, when a world's [`PhysicsOrigin`] has moved. Subtract `shift` from any point
/// that your game keeps outside a `Transform`.
#[derive(Message, Event, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct OriginMoved {
    /// The world whose origin it is.
    pub world: WorldId,
    /// The new origin less the old one.
    pub shift: DVec3,
}

/// Keeps a move of the [`PhysicsOrigin`] from shifting this entity, such as a sky or a 2D camera. It has no
/// effect on an entity with a parent, or with physics on or below it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct IgnoresOrigin;
