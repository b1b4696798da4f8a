//! Writes the frame that is shown as a scene file.
//!
//! It is read from the simulation rather than from the components, so that hierarchy, scale and
//! inherited materials are already worked out, and a past frame can be saved like the newest.

mod bodies;
#[cfg(feature = "gltf")]
mod figures;
mod fluids;
mod joints;
mod left_out;
mod names;
mod ropes;
mod source;
mod text;
mod vehicles;

use std::io;
use std::path::Path;

use bevy::prelude::*;

use self::names::Names;
use self::ropes::Ropes;
use self::text::{Fields, lines, rounded};
use super::{PhysicsScene, SceneError, format};
use crate::files::write_atomically;
use crate::{PhysicsWorld, sync_physics};
use source::Source;

/// A world's bodies, joints and ropes as the text of a scene file.
///
/// ```no_run
/// # use bevy::prelude::*;
/// use bevy_impetus::scene::SavedScene;
///
/// fn save(world: &mut World) -> Result {
///     SavedScene::capture(world)?.write("assets/level.physics.ron")?;
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedScene {
    /// The file's text, which parses as a [`PhysicsScene`].
    pub text: String,
    /// The things in the world that a scene file cannot express, such as "2 force fields". A comment at the top of the
    /// text lists them too.
    pub left_out: Vec<String>,
}

/// Why a world cannot be saved as a scene.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveSceneError {
    /// The app lacks [`PhysicsPlugins`](crate::PhysicsPlugins).
    #[error("the world has no physics to save")]
    NoPhysics,
    /// A value or a count in the world exceeds what a scene file allows.
    #[error("a scene file cannot hold `{entry}`: {cause}")]
    BeyondLimits {
        /// The start of the body's or the joint's line.
        entry: String,
        /// The error that loading it would give.
        cause: String,
    },
}

impl SavedScene {
    /// Captures the frame that is shown, including the game's latest changes. Inside
    /// [`with_world`](crate::with_world) it captures that world, and otherwise the main one.
    ///
    /// # Errors
    ///
    /// Fails if the world has no physics, or if the text would not load again.
    pub fn capture(world: &mut World) -> Result<Self, SaveSceneError> {
        if !world.contains_resource::<PhysicsWorld>() {
            return Err(SaveSceneError::NoPhysics);
        }
        sync_physics(world);
        let (world, physics) = (&*world, world.resource::<PhysicsWorld>());
        let ropes = Ropes::of(world, physics);
        #[cfg(feature = "gltf")]
        let figures = figures::Figures::of(world, physics);
        let bodies = Vec::from_iter(
            physics
                .shown()
                .bodies()
                .filter(|id| !ropes.bodies.contains(id)),
        );
        #[cfg(feature = "gltf")]
        let bodies = figures.other_than_theirs(bodies);
        let source = Source {
            #[cfg(feature = "gltf")]
            figures,
            world,
            physics,
            names: Names::of(world, physics, &bodies),
            ropes,
            bodies,
        };
        let left_out = source.left_out();
        let mut text = format!("// Saved at step {}.\n", physics.steps());
        if !left_out.is_empty() {
            text += &format!("// Left out: {}.\n", left_out.join(", "));
        }
        text += &source.scene();
        match text.parse::<PhysicsScene>() {
            Ok(_) => Ok(Self { text, left_out }),
            Err(error) => Err(beyond_limits(&text, error)),
        }
    }

    /// Writes the text to `path`, replacing any existing file.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be written completely. Any existing file is then left as it was.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path.as_ref(), self.text.as_bytes())
    }
}

fn beyond_limits(text: &str, error: SceneError) -> SaveSceneError {
    let line = text.lines().nth(error.line - 1).unwrap_or_default();
    SaveSceneError::BeyondLimits {
        entry: line.trim().chars().take(80).collect(),
        cause: error.cause,
    }
}

impl Source<'_> {
    fn scene(&self) -> String {
        let (simulation, usual) = (self.physics.shown(), format::Scene::default());
        let settings = simulation.state.settings();
        let mut fields = Fields::default();
        fields.add("version", format::VERSION);
        fields.unless("gravity", settings.gravity, usual.gravity);
        fields.add("steps_per_second", rounded(settings.time_step.recip()));
        fields.unless("sleeping", settings.sleeping, usual.sleeping);
        fields.unless("integrator", settings.integrator, usual.integrator);
        let bodies = self.bodies.iter().map(|&id| self.body(id));
        fields.add("bodies", lines(bodies, 1));
        let lists = [
            #[cfg(feature = "gltf")]
            ("skinned_ragdolls", self.figures.entries()),
            ("joints", self.joints().collect()),
            ("ropes", self.ropes.spell(&self.names)),
        ];
        for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            fields.add(name, lines(list.into_iter(), 1));
        }
        fields.one_a_line()
    }
}
