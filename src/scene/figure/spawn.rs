//! Spawns a scene's skinned ragdolls, and plays their animations.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::entry::Figure;
use super::load::read_models;
use crate::gameplay::skinned::{Skin, Skins, assemble, take_back};
use crate::gltf_file::{MAX_SIZE, Model, read_file};
use crate::scene::insert::insert_some;
use crate::scene::space::Space;
use crate::scene::{PhysicsScene, SpawnedScene};
use crate::{
    HistoryApp, PhysicsError, PhysicsProblem, PhysicsWorld, PrepareSystems, Rewind, SnapshotApp,
    SpawnedSkinnedRagdoll, WorldId, any_world_is_stepping,
};

/// Marks a character that a scene file spawned.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
pub struct SceneFigure {
    pub file: String,
    pub animation: Option<String>,
    /// How far the animation has played, in seconds.
    pub time: f32,
}

impl Rewind for SceneFigure {}

/// Its model, and the entity of each node.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct FigureModel(pub Arc<Model>, pub BTreeMap<usize, Entity>);

pub struct FigurePlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for FigurePlugin {
    fn build(&self, app: &mut App) {
        let play = play
            .in_set(PrepareSystems::Animate)
            .run_if(any_with_component::<FigureModel>)
            .run_if(any_world_is_stepping);
        app.add_to_history::<SceneFigure>();
        app.add_to_snapshots::<SceneFigure>("impetus::SceneFigure")
            .add_systems(self.schedule, play);
    }
}

impl PhysicsScene {
    /// Replaces the root's figures, and adds their bodies to the list.
    pub(in crate::scene) fn spawn_figures(
        &self,
        world: &mut World,
        space: &Space,
        mut spawned: SpawnedScene,
    ) -> SpawnedScene {
        let root = space.root;
        let children = world.get::<Children>(root).into_iter().flatten().copied();
        for old in Vec::from_iter(children.filter(|&it| world.get::<SceneFigure>(it).is_some())) {
            let bodies = world.get(old).map(SpawnedSkinnedRagdoll::root);
            for entity in bodies.into_iter().chain([old]) {
                _ = world.try_despawn(entity);
            }
        }
        // A scene that was parsed from text has no folder of its own.
        let (mut figures, mut budget) = (self.figures.clone(), MAX_SIZE);
        if let Err(fault) = read_models(&mut figures, Path::new(""), &mut |it| {
            read_file(it, &mut budget)
        }) {
            PhysicsError::report(world, root, PhysicsProblem::Ragdoll(fault.cause));
        }
        for figure in figures {
            let ragdoll = figure.spawn(world, space).and_then(|it| world.get(it));
            let parts = ragdoll.into_iter().flat_map(SpawnedSkinnedRagdoll::parts);
            spawned.bodies.extend(parts.map(|(_, part)| part.body));
        }
        spawned
    }
}

impl Figure {
    fn spawn(mut self, world: &mut World, space: &Space) -> Option<Entity> {
        let model = self.model?;
        let figure = SceneFigure {
            file: self.file,
            animation: self.animation,
            time: self.time,
        };
        let character = spawn_node(world, space.child(self.pose, self.scale), self.name);
        let mut entities = BTreeMap::new();
        for &index in &model.nodes {
            let node = &model.tree.nodes[index];
            let parent = node.parent.map_or(character, |it| entities[&it]);
            entities.insert(
                index,
                spawn_node(world, (node.transform, ChildOf(parent)), node.name.clone()),
            );
        }
        let skins = model.skins.iter().filter_map(|skin| {
            let joints = skin.joints.iter().map(|it| entities.get(it).copied());
            Some(Skin {
                joints: joints.collect::<Option<_>>()?,
                inverse_binds: skin.inverse_binds.clone(),
                mesh: skin.mesh.clone(),
            })
        });
        let skins = Skins(skins.collect());
        let parts = (self.ragdoll, figure, skins, FigureModel(model, entities));
        world.get_entity_mut(character).ok()?.insert(parts);
        animate(world, character, 0.0);

        let (turn, posture) = (space.rotation(), &mut self.posture);
        posture.base = space.placement.point_to_world(posture.base);
        posture.linear_velocity = turn * posture.linear_velocity;
        for bone in &mut posture.bones {
            bone.pose = space.placement.axes.to_world(bone.pose);
            bone.velocities = bone.velocities.map(|it| turn * it);
        }
        assemble(world, character, Some(posture));
        Some(character)
    }
}

fn spawn_node(world: &mut World, place: impl Bundle, name: Option<String>) -> Entity {
    let mut entity = world.spawn(place);
    insert_some(&mut entity, name.map(Name::new));
    #[cfg(feature = "inspector")]
    entity.insert(Visibility::default());
    entity.id()
}

fn play(world: &mut World, figures: &mut QueryState<Entity, With<FigureModel>>) {
    let step = world.resource::<Time>().delta_secs();
    for character in Vec::from_iter(figures.iter(world)) {
        let physics = WorldId::of(world, character).resource(world);
        if physics.is_some_and(PhysicsWorld::is_stepping) {
            animate(world, character, step);
        }
    }
}

/// Plays so many more seconds of a figure's animation, in a loop.
fn animate(world: &mut World, character: Entity, seconds: f32) -> Option<()> {
    take_back(world, character);
    let FigureModel(model, entities) = world.get::<FigureModel>(character)?.clone();
    let mut figure = world.get_mut::<SceneFigure>(character)?;
    let clip = (model.clips.iter()).find(|it| Some(&it.name) == figure.animation.as_ref())?;
    figure.time = (figure.time + seconds) % clip.duration.max(f32::MIN_POSITIVE);
    clip.sample(figure.time, |node, pose| {
        if let Some(mut transform) = entities.get(&node).and_then(|&it| world.get_mut(it)) {
            pose(&mut transform);
        }
    });
    Some(())
}
