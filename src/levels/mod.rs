//! Colliders from Bevy's meshes, and from whole scenes of them.

mod constructor;
mod cooking;
mod delivery;
mod hierarchy;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use crate::PrepareSystems;
use cooking::ColliderCooker;

pub use constructor::{ColliderConstructor, ColliderConstructorReady};
pub use hierarchy::{ColliderConstructorHierarchy, ColliderConstructorHierarchyReady};

pub struct LevelPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        // Bevy spawns a scene by reflection, and panics at a type that is not registered.
        app.world()
            .resource::<AppTypeRegistry>()
            .write()
            .register_derived_types();
        let systems = (
            hierarchy::apply_rules,
            constructor::notice_changes,
            cooking::cook,
            delivery::deliver,
        );
        // By then the frame's scenes are spawned, and the renderer has not yet taken its new meshes.
        app.add_observer(constructor::load_again)
            .add_observer(hierarchy::load_again)
            .register_type::<ColliderConstructor>()
            .register_type::<ColliderConstructorHierarchy>()
            .init_resource::<ColliderCooker>()
            .add_systems(Last, systems.chain().run_if(is_in_use));
        // A body that was spawned earlier in the frame must be held before it takes a step.
        let hold =
            hierarchy::apply_rules.run_if(any_with_component::<ColliderConstructorHierarchy>);
        app.add_systems(self.schedule, hold.in_set(PrepareSystems::Shape));
    }
}

fn is_in_use(
    meshes: Option<Res<Assets<Mesh>>>,
    cooker: Res<ColliderCooker>,
    users: Query<
        (),
        Or<(
            With<ColliderConstructor>,
            With<ColliderConstructorHierarchy>,
        )>,
    >,
) -> bool {
    meshes.is_some() && !(users.is_empty() && cooker.is_empty())
}
