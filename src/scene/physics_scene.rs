//! A checked scene, and the ways to get one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use bevy::prelude::*;

use super::body::{Bodies, Body};
use super::error::{ReadSceneError, SceneError};
use super::fault::{Checked, each, vector, within};
use super::joint::Joint;
use super::locate::locate;
use super::rope::{self, SceneRope};
use super::{format, parse, ragdoll};
use crate::Integrator;
use crate::validation::GRAVITY;

/// The largest file that is read, in bytes. 100,000 bodies take about a twentieth of it.
pub(super) const MAX_FILE_SIZE: u64 = 256 << 20;

/// The bodies, joints and settings of a `.physics.ron` file, checked and ready to spawn.
///
/// Get one from the `AssetServer`, with [`read`](Self::read), or from text with `str::parse`.
#[derive(Asset, TypePath, Clone, Debug)]
#[type_path = "bevy_impetus::scene"]
pub struct PhysicsScene {
    pub(super) gravity: Vec3,
    pub(super) steps_per_second: f32,
    pub(super) sleeping: bool,
    pub(super) integrator: Integrator,
    pub(super) bodies: Vec<Body>,
    pub(super) joints: Vec<Joint>,
    pub(super) ropes: Vec<SceneRope>,
    #[cfg(feature = "gltf")]
    pub(super) figures: Vec<super::figure::Figure>,
}

impl PhysicsScene {
    /// Reads the file at any path, in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or at the first error in it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadSceneError> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
            .map_err(|error| ReadSceneError::Io(path.into(), error))?;
        let scene = Self::from_file_contents(path, &bytes)?;
        #[cfg(feature = "gltf")]
        let scene = scene.with_models_from_disk(path, &bytes)?;
        Ok(scene)
    }

    /// How many bodies it spawns, not counting those of ropes.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// How many joints it spawns, not counting those of ropes.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// How many skinned ragdolls it spawns. Their bodies and joints are not in the other counts.
    #[cfg(feature = "gltf")]
    pub fn skinned_ragdoll_count(&self) -> usize {
        self.figures.len()
    }

    /// How many segments each of its ropes starts with.
    pub fn rope_segments(&self) -> impl ExactSizeIterator<Item = usize> {
        self.ropes.iter().map(SceneRope::segment_count)
    }

    pub(super) fn from_file_contents(path: &Path, bytes: &[u8]) -> Result<Self, ReadSceneError> {
        if bytes.len() as u64 > MAX_FILE_SIZE {
            let cause = format!("a scene file may hold at most {} MiB", MAX_FILE_SIZE >> 20);
            return Err(ReadSceneError::Io(path.into(), io::Error::other(cause)));
        }
        let scene = parse::decode(bytes).and_then(|text| text.parse());
        Ok(scene.map_err(|error| error.in_file(path))?)
    }

    fn check(file: &format::Scene) -> Checked<Self> {
        let gravity = vector(GRAVITY)("gravity", file.gravity)?;
        let steps_per_second = within("steps_per_second", file.steps_per_second, 1.0..=10_000.0)?;
        let mut bodies = Bodies::default();
        each("bodies", &file.bodies, |body| bodies.add(body))?;
        let limbs = each("ragdolls", &file.ragdolls, |entry| {
            ragdoll::add(entry, &mut bodies)
        })?;
        let mut joints = each("joints", &file.joints, |joint| Joint::check(joint, &bodies))?;
        joints.extend(limbs.into_iter().flatten());
        let ropes = rope::check_all(&file.ropes, &bodies)?;
        #[cfg(not(feature = "gltf"))]
        each("skinned_ragdolls", &file.skinned_ragdolls, |_| {
            Checked::<()>::Err(super::fault::Fault::new(
                "a skinned ragdoll needs the `gltf` feature",
            ))
        })?;
        Ok(Self {
            #[cfg(feature = "gltf")]
            figures: each(
                "skinned_ragdolls",
                &file.skinned_ragdolls,
                super::figure::Figure::check,
            )?,
            gravity,
            steps_per_second,
            sleeping: file.sleeping,
            integrator: file.integrator,
            bodies: bodies.list,
            joints,
            ropes,
        })
    }
}

impl FromStr for PhysicsScene {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let text = &*parse::tidy(text);
        let checked = Self::check(&parse::parse(text)?);
        checked.map_err(|fault| SceneError::new(locate(text, &fault.keys), fault.cause))
    }
}
