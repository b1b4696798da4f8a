//! [`EditVoxels`], which changes the grid of an entity's collider.

use bevy::prelude::*;

use crate::components::Collider;
use crate::error::{PhysicsError, PhysicsProblem};
use crate::geometry::{ShapeError, Voxels};

/// Digs and fills the voxels of an entity's [`Collider`]. An edit costs by its own size, and wakes only what is near.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// # #[derive(Component)]
/// # struct Terrain;
/// fn blast(terrain: Single<Entity, With<Terrain>>, mut commands: Commands) {
///     commands.entity(*terrain).edit_voxels(|grid| grid.dig_sphere(Vec3::new(4.0, 0.0, 2.0), 1.5));
/// }
/// # App::new().add_systems(Update, blast);
/// ```
pub trait EditVoxels {
    /// Calls `edit` on the grid, and inserts the collider again if it changed. If the entity has no grid, or the edit
    /// makes it invalid, nothing changes and a [`PhysicsError`] is reported.
    fn edit_voxels(&mut self, edit: impl FnOnce(&mut Voxels) + Send + 'static) -> &mut Self;
}

impl EditVoxels for EntityWorldMut<'_> {
    fn edit_voxels(&mut self, edit: impl FnOnce(&mut Voxels) + Send + 'static) -> &mut Self {
        match edited(self.get(), edit) {
            Ok(new) if self.get() == Some(&new) => {}
            Ok(new) => _ = self.insert(new),
            Err(error) => {
                let (entity, problem) = (self.id(), PhysicsProblem::Shape(error));
                self.world_scope(|world| PhysicsError::report(world, entity, problem));
            }
        }
        self
    }
}

/// An entity that has been despawned by then is skipped.
impl EditVoxels for EntityCommands<'_> {
    fn edit_voxels(&mut self, edit: impl FnOnce(&mut Voxels) + Send + 'static) -> &mut Self {
        self.queue_silenced(|mut entity: EntityWorldMut| _ = entity.edit_voxels(edit))
    }
}

fn edited(old: Option<&Collider>, edit: impl FnOnce(&mut Voxels)) -> Result<Collider, ShapeError> {
    let grid = old.and_then(|old| old.shape().as_voxels());
    let mut grid = grid.ok_or(ShapeError::NotVoxels)?.clone();
    edit(&mut grid);
    let new = Collider::from(grid);
    new.error().cloned().map_or(Ok(new), Err)
}
