//! Reads a glTF file's physics straight from the disk, with no asset server and no meshes to draw.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use bevy::prelude::*;
use gltf::buffer;

use super::convert::{Blueprint, Source};
use super::document::validate;
use super::schema::{BODIES, Parsed};
use super::tree::Tree;
use crate::PhysicsProblem;
use crate::scene::{ReadSceneError, SpawnedScene};

/// The most bytes to read for a file and its buffers together.
const MAX_SIZE: u64 = 1 << 30;
/// The size of a `.glb` file's header, which ends with the length of the file.
const GLB_HEADER: usize = 12;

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
        // The `gltf` crate subtracts the header from the length unchecked.
        let length = bytes.get(GLB_HEADER - 4..).and_then(<[u8]>::first_chunk);
        if bytes.starts_with(b"glTF")
            && length.is_none_or(|&it| (u32::from_le_bytes(it) as usize) < GLB_HEADER)
        {
            return Err("its header is damaged".into());
        }
        let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(bytes)
            .map_err(|error| format!("it is not a whole glTF file: {error}"))?;
        let document = &validate(document.into_json())?;
        let buffers = document.buffers().map(|buffer| {
            let bytes = match buffer.source() {
                buffer::Source::Bin => blob.take().ok_or("the file has no binary chunk".into()),
                buffer::Source::Uri(uri) => read_uri(uri, path, &mut budget),
            };
            let whole = bytes.and_then(|bytes| match (bytes.len(), buffer.length()) {
                (found, expected) if found < expected => {
                    Err(format!("it has {found} of its {expected} bytes"))
                }
                _ => Ok(bytes),
            });
            whole.map_err(|cause| format!("buffer {}: {cause}", buffer.index()))
        });
        let buffers = &buffers.collect::<Parsed<Vec<_>>>()?;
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

/// A buffer is either in its URI, or in a file whose path is relative to the glTF file's.
fn read_uri(uri: &str, file: &Path, budget: &mut u64) -> Parsed<Vec<u8>> {
    let uri = percent_encoding::percent_decode_str(uri).decode_utf8();
    let uri = uri.map_err(|error| error.to_string())?;
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) = data
            .split_once(";base64,")
            .ok_or("its data is not in base64")?;
        return BASE64_STANDARD
            .decode(text)
            .map_err(|error| error.to_string());
    }
    if uri.contains(':') || Path::new(&*uri).has_root() {
        return Err(format!("{uri} is not a relative path"));
    }
    let path = file.parent().unwrap_or(file).join(&*uri);
    read_file(&path, budget).map_err(|error| format!("{}: {error}", path.display()))
}

fn read_file(path: &Path, budget: &mut u64) -> io::Result<Vec<u8>> {
    // Opening a pipe could block for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let rest = budget.checked_sub(metadata.len());
    *budget =
        rest.ok_or_else(|| io::Error::other("a file and its buffers may have at most 1 GiB"))?;
    let mut bytes = Vec::new();
    File::open(path)?
        .take(metadata.len())
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
