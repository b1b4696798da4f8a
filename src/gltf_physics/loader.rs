//! Converts a file's physics while Bevy's loader reads it, and inserts it when an instance has spawned.
//!
//! The components cannot be in the asset itself. Velocities and joints depend on where each instance is.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::asset::LoadContext;
use bevy::ecs::entity::MapEntities;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::gltf::GltfLoaderSettings;
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::mesh::MeshVertexAttribute;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use gltf::Document;

use super::convert::{Blueprint, Source};
use super::document::has_physics;
use super::spawn::DrawnByGltf;
use super::waiting;
use crate::gltf_file::Tree;
use crate::gltf_file::validate;
use crate::{PhysicsSystems, PrepareSystems};

pub struct GltfPhysicsPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for GltfPhysicsPlugin {
    fn build(&self, app: &mut App) {
        // Bevy's own plugin keeps this resource, so the two may be added in either order.
        let handlers = app
            .world_mut()
            .get_resource_or_init::<GltfExtensionHandlers>();
        bevy::tasks::block_on(handlers.0.write()).push(Box::new(Handler::default()));

        let systems = (
            // A scene that is written to the world directly triggers no event.
            insert_physics.run_if(any_with_component::<Uninserted>),
            waiting::release.run_if(waiting::any_held),
        );
        app.register_type::<Uninserted>()
            .register_type::<DrawnByGltf>()
            .add_observer(waiting::hold)
            .add_observer(|_: On<WorldInstanceReady>, mut commands: Commands| {
                commands.run_system_cached(insert_physics);
            })
            .add_systems(
                self.schedule,
                systems
                    .chain()
                    .in_set(PhysicsSystems::Prepare)
                    .before(PrepareSystems::Decide),
            );
    }
}

/// Carries a scene's physics from the asset to an instance, on the scene's top entity.
#[derive(Component, Reflect, Clone)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone)]
#[type_path = "bevy_impetus"]
struct Uninserted {
    blueprint: Arc<Blueprint>,
    entities: BTreeMap<usize, Entity>,
}

impl MapEntities for Uninserted {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for entity in self.entities.values_mut() {
            *entity = mapper.get_mapped(*entity);
        }
    }
}

fn insert_physics(
    scenes: Query<Entity, (With<Uninserted>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for root in &scenes {
        commands.queue(move |world: &mut World| {
            let entity = world.get_entity_mut(root).ok();
            if let Some(scene) = entity.and_then(|mut it| it.take::<Uninserted>()) {
                scene.blueprint.insert(world, root, &scene.entities);
            }
        });
    }
}

/// Bevy clones this for each file.
#[derive(Clone, Default)]
struct Handler {
    file: String,
    /// A file with physics that is still to be converted.
    document: Option<Document>,
    /// One for each scene.
    blueprints: Vec<Arc<Blueprint>>,
    /// The nodes of the scene that is being loaded.
    entities: BTreeMap<usize, Entity>,
}

impl Handler {
    fn convert(&mut self, buffers: &[Vec<u8>]) {
        let Some(document) = self.document.take() else {
            return;
        };
        let scenes = document.scenes().len();
        // The game may have turned Bevy's validation off.
        let blueprints = validate(document.into_json()).and_then(|document| {
            let (document, tree) = (&document, &Tree::new(&document)?);
            let source = Source {
                document,
                buffers,
                tree,
            };
            let convert = |scene| Arc::new(Blueprint::new(&self.file, source, &scene));
            Ok(document.scenes().map(convert).collect())
        });
        self.blueprints = blueprints.unwrap_or_else(|cause| {
            let refused = Arc::new(Blueprint::refused(&self.file, &cause));
            vec![refused; scenes]
        });
    }
}

impl GltfExtensionHandler for Handler {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    fn on_root(&mut self, context: &mut LoadContext, file: &gltf::Gltf, _: &GltfLoaderSettings) {
        self.file = context.path().to_string();
        self.document = has_physics(file).then(|| file.document.clone());
    }

    /// No other hook is given the buffers.
    async fn on_gltf_primitive(
        &mut self,
        _: &mut LoadContext<'_>,
        _: &gltf::Gltf,
        _: &gltf::Mesh<'_>,
        _: &gltf::Primitive<'_>,
        buffers: &[Vec<u8>],
        _: &HashMap<Box<str>, MeshVertexAttribute>,
        _: bool,
        _: bool,
        _: &mut Option<Mesh>,
    ) {
        self.convert(buffers);
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        self.entities.insert(node.index(), entity.id());
    }

    fn on_scene_completed(
        &mut self,
        _: &mut LoadContext,
        scene: &gltf::Scene,
        root: Entity,
        world: &mut World,
    ) {
        // A file with no meshes has not been converted yet.
        self.convert(&[]);
        let entities = std::mem::take(&mut self.entities);
        if let Some(blueprint) = self.blueprints.get(scene.index()).cloned() {
            world.entity_mut(root).insert(Uninserted {
                blueprint,
                entities,
            });
        }
    }
}
