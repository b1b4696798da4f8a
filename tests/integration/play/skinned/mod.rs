//! Ragdolls that are fitted to a skinned glTF, loaded and animated by Bevy.

mod anywhere;
mod errors;
#[path = "../../../../examples/stagger/figure/mod.rs"]
mod figure;
mod files;
mod fitting;
mod modes;
mod moving;
mod rewinding;

use std::time::Duration;

use bevy::animation::AnimationPlugin;
use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;
use bevy_impetus::SkinnedPart;
use bevy_impetus::prelude::*;

use crate::support::*;

use BoneMode::{Animated, Limp, Powered};

/// An app with one character, whose model has loaded.
#[derive(Deref, DerefMut)]
struct Stage {
    #[deref]
    rig: Rig,
    character: Entity,
}

fn rig() -> Rig {
    let assets = AssetPlugin {
        watch_for_changes_override: Some(false),
        ..default()
    };
    let loaders = (
        assets,
        MeshPlugin,
        WorldSerializationPlugin,
        GltfPlugin::default(),
    );
    Rig::with_plugins((
        loaders,
        TransformPlugin,
        AnimationPlugin,
        PhysicsPlugins::default(),
    ))
}

/// Updates until other threads have done something. The bound only keeps a failure from hanging.
fn wait(rig: &mut Rig, mut is_done: impl FnMut(&mut Rig) -> bool) {
    rig.control().pause();
    for _ in 0..5000 {
        rig.update();
        if is_done(rig) {
            return rig.control().resume();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened");
}

impl Stage {
    /// The figure stands in its bind pose, and has no ragdoll yet.
    fn bare(place: Transform) -> Self {
        let mut rig = rig();
        let assets = rig.world().resource::<AssetServer>().clone();
        let file = assets.load::<Gltf>("figure.glb");
        // To ask for the scene by its path would load the file twice, and the second load may spawn the bones anew.
        wait(&mut rig, |_| assets.is_loaded_with_dependencies(&file));
        let files = rig.world().resource::<Assets<Gltf>>();
        let model = WorldAssetRoot(files.get(&file).unwrap().scenes[0].clone());
        let character = rig.spawn((Name::new("guard"), model, place, Keep(file)));
        wait(&mut rig, |rig| rig.entity(character).contains::<Children>());
        Self { rig, character }
    }

    fn standing(ragdoll: SkinnedRagdoll, place: Transform) -> Self {
        let mut stage = Self::bare(place);
        stage.add(ragdoll);
        stage.step(30);
        stage
    }

    /// It walks on the spot, on a floor.
    fn walking(ragdoll: SkinnedRagdoll) -> Self {
        let mut stage = Self::bare(Transform::IDENTITY);
        stage.floor();
        stage.walk();
        stage.add(ragdoll);
        stage.step(40);
        stage
    }

    fn add(&mut self, bundle: impl Bundle) {
        self.rig.insert(self.character, bundle);
    }

    fn walk(&mut self) {
        let clip = self.world().load_asset("figure.glb#Animation0");
        let (graph, walk) = AnimationGraph::from_clip(clip);
        let graph = self
            .world_mut()
            .resource_mut::<Assets<AnimationGraph>>()
            .add(graph);
        let armature = self.bone("Armature");
        self.insert(armature, AnimationGraphHandle(graph));
        self.player().play(walk).repeat();
    }

    fn player(&mut self) -> Mut<'_, AnimationPlayer> {
        let armature = self.bone("Armature");
        self.get_mut(armature)
    }

    fn ragdoll(&mut self) -> Mut<'_, SkinnedRagdoll> {
        self.rig.get_mut(self.character)
    }

    fn place(&mut self) -> Mut<'_, Transform> {
        self.rig.get_mut(self.character)
    }

    fn spawned(&self) -> &SpawnedSkinnedRagdoll {
        self.get(self.character)
    }

    fn part(&self, bone: &str) -> SkinnedPart {
        self.spawned().part(bone).unwrap().clone()
    }

    fn parts(&self) -> Vec<(String, SkinnedPart)> {
        Vec::from_iter(
            self.spawned()
                .parts()
                .map(|(name, part)| (name.into(), part.clone())),
        )
    }

    fn bone(&self, name: &str) -> Entity {
        let mut names = self.world().try_query::<(Entity, &Name)>().unwrap();
        names
            .iter(self.world())
            .find(|it| it.1.as_str() == name)
            .unwrap()
            .0
    }

    /// Where a bone is drawn.
    fn shown(&self, bone: &str) -> Vec3 {
        self.get::<GlobalTransform>(self.bone(bone)).translation()
    }

    fn mass(&self) -> f32 {
        let masses = self
            .spawned()
            .parts()
            .map(|it| self.get::<Mass>(it.1.body).0);
        masses.sum()
    }

    /// The farthest that any body is from its target, in metres.
    fn error(&self) -> f32 {
        let parts = self.spawned().parts();
        let errors = parts.map(|(_, it)| self.position(it.body).distance(it.target.position));
        errors.fold(0.0, f32::max)
    }

    fn worst_error(&mut self, steps: usize) -> f32 {
        let errors = (0..steps).map(|_| {
            self.step(1);
            self.error()
        });
        errors.fold(0.0, f32::max)
    }

    /// The farthest that the head, a hand or a foot is drawn from where it was a frame earlier.
    fn longest_move(&mut self, frames: usize) -> f32 {
        let ends = ["Head", "LeftHand", "RightIndex3", "LeftFoot", "RightToe"];
        let moves = (0..frames).flat_map(|_| {
            let before = ends.map(|it| self.shown(it));
            self.step(1);
            Vec::from_iter(
                ends.iter()
                    .zip(before)
                    .map(|(it, old)| self.shown(it).distance(old)),
            )
        });
        moves.fold(0.0, f32::max)
    }
}

#[derive(Component)]
struct Keep(#[expect(dead_code, reason = "it keeps the animation loaded")] Handle<Gltf>);

#[track_caller]
fn assert_below(actual: f32, bound: f32) {
    assert!(actual < bound, "{actual} is not below {bound}");
}

#[test]
fn the_figure_in_the_assets_is_the_one_that_the_code_makes() {
    assert!(figure::generate() == std::fs::read("assets/figure.glb").unwrap());
}
