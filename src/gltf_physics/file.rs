//! Reads a glTF file's physics straight from the disk, with no asset server and no meshes to draw.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use bevy::prelude::*;

use super::convert::{Blueprint, Source};
use super::schema::{BODIES, Parsed};
use crate::PhysicsProblem;
use crate::gltf_file::{MAX_SIZE, Tree, open, read_file};
use crate::scene::{ReadSceneError, SpawnedScene};

/// The physics of a glTF file's default scene, for tools and servers that draw nothing. A game needs no such step: the
/// scenes that Bevy loads get their physics by themselves.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_impetus::{GltfPhysics, prelude::*};
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
/// let root = app.world_mut().spawn(Transform::IDENTITY).id();
/// let spawned = GltfPhysics::read("machine.glb")?.spawn(app.world_mut(), root);
/// println!("{} bodies", spawned.bodies.len());
/// # Ok::<(), bevy_impetus::scene::ReadSceneError>(())
/// ```
pub struct GltfPhysics {
    tree: Tree,
    roots: Vec<usize>,
    blueprint: Blueprint,
}

impl GltfPhysics {
    /// Reads a `.glb` or `.gltf` file, and builds its shapes.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read. If any of its physics is invalid or unsupported, the error is of the kind
    /// [`InvalidData`](ErrorKind::InvalidData), and has a line for each fault.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadSceneError> {
        let path = path.as_ref();
        let failure = |error| ReadSceneError::Io(path.into(), error);
        let invalid = |cause: &str| failure(io::Error::new(ErrorKind::InvalidData, cause));
        let mut budget = MAX_SIZE;
        let bytes = read_file(path, &mut budget).map_err(failure)?;
        let physics = Self::parse(path, &bytes, budget)
            .map_err(|cause| invalid(&cause.replace(char::is_control, "\u{fffd}")))?;

        let problems = physics.blueprint.problems.iter().map(|(_, it)| it);
        let errors = Vec::from_iter(
            problems
                .filter(|it| !it.is_warning())
                .map(ToString::to_string),
        );
        if errors.is_empty() {
            return Ok(physics);
        }
        // The error itself begins with the path.
        let (lines, prefix) = (errors.join("\n"), format!("{}: ", path.display()));
        Err(invalid(lines.strip_prefix(&prefix).unwrap_or(&lines)))
    }

    fn parse(path: &Path, bytes: &[u8], mut budget: u64) -> Parsed<Self> {
        let (document, buffers) = &open(path, bytes, &mut |path| read_file(path, &mut budget))?;
        let tree = Tree::new(document)?;
        let scene = document
            .default_scene()
            .or_else(|| document.scenes().next());
        let scene = scene.ok_or("it has no scene")?;

        let file = path.display().to_string();
        let mut blueprint = Blueprint::new(
            &file,
            Source {
                document,
                buffers,
                tree: &tree,
            },
            &scene,
        );
        if blueprint.nodes.is_empty() && blueprint.problems.is_empty() {
            let note =
                format!("{file}: it has no physics, since no node of its scene has {BODIES}");
            blueprint
                .problems
                .push((None, PhysicsProblem::GltfApproximated(note)));
        }
        Ok(Self {
            tree,
            roots: scene.nodes().map(|it| it.index()).collect(),
            blueprint,
        })
    }

    /// Spawns an entity for each node below `root`, with its name, its `Transform` and its physics. Warnings are sent
    /// as [`PhysicsError`](crate::PhysicsError)s. If `root` does not exist, nothing is spawned.
    pub fn spawn(&self, world: &mut World, root: Entity) -> SpawnedScene {
        if world.get_entity(root).is_err() {
            log::error!("cannot spawn a glTF scene under {root}, which does not exist");
            return default();
        }
        let mut entities = BTreeMap::new();
        for index in self.roots.iter().flat_map(|&it| self.tree.below(it)) {
            let node = &self.tree.nodes[index];
            let parent = node.parent.map_or(root, |parent| entities[&parent]);
            let mut entity = world.spawn((node.transform, ChildOf(parent)));
            if let Some(name) = &node.name {
                entity.insert(Name::new(name.clone()));
            }
            entities.insert(index, entity.id());
        }
        self.blueprint.insert(world, root, &entities)
    }
}
