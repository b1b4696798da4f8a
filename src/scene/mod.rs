//! Scenes written by hand, in `.physics.ron` files.
//!
//! A game that has an `AssetPlugin` spawns one with a [`PhysicsSceneRoot`]:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_impetus::prelude::*;
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(PhysicsSceneRoot(assets.load("sandbox.physics.ron")));
//! }
//! ```
//!
//! Tools and tests need no assets:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_impetus::prelude::*;
//! let scene: PhysicsScene = r#"(bodies: [(name: "ball", shape: Sphere(radius: 0.5))])"#.parse()?;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, PhysicsPlugins::default()));
//! let root = app.world_mut().spawn(Transform::from_xyz(0.0, 10.0, 0.0)).id();
//! let spawned = scene.spawn(app.world_mut(), root);
//! assert_eq!(app.world().get::<Name>(spawned.bodies[0]).unwrap().as_str(), "ball");
//! # Ok::<(), bevy_impetus::scene::SceneError>(())
//! ```
//!
//! [`SavedScene`] writes one. The format is described in `docs/scene-format.md`.

mod asset;
mod body;
mod collider;
mod error;
mod fault;
#[cfg(feature = "gltf")]
mod figure;
mod fluid;
mod format;
mod insert;
mod joint;
mod locate;
mod parse;
mod physics_scene;
mod properties;
mod ragdoll;
mod rope;
mod save;
mod shape;
mod shuttle;
mod space;
mod spawn;
mod surface;
mod vehicle;

pub use asset::{PhysicsSceneRoot, UseSceneSettings};
pub use body::BodyColor;
pub use error::{ReadSceneError, SceneError};
pub use physics_scene::PhysicsScene;
pub use save::{SaveSceneError, SavedScene};
pub use spawn::SpawnedScene;

pub(crate) use asset::SceneAssetPlugin;
#[cfg(feature = "viewer")]
pub(crate) use figure::FigureModel;
#[cfg(feature = "gltf")]
pub(crate) use figure::FigurePlugin;
pub(crate) use shuttle::{Shuttle, drive_shuttles};
