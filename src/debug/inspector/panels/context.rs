//! All that the panels show and change.

use bevy::ecs::system::SystemParam;
use bevy::prelude::{Resource, *};
use bevy::render::renderer::RenderAdapterInfo;
use bevy_egui::egui;

use crate::debug::draw::loads::LoadScale;
use crate::debug::inspector::monitor::Monitor;
use crate::debug::inspector::mouse::Mouse;
use crate::debug::inspector::state::PhysicsInspector;
use crate::debug::{DebugDraw, DebugSelection, DebugWorld};
use crate::geometry::Convex;
use crate::scene::{PhysicsSceneRoot, ReadSceneError};
use crate::simulation::BodyId;
use crate::{AutoPause, PhysicsControl, PhysicsHistory, PhysicsWorld, PhysicsWorlds};

/// All that the panels show and change.
#[derive(SystemParam)]
pub struct PanelData<'w, 's> {
    pub physics: Res<'w, PhysicsWorld>,
    pub worlds: PhysicsWorlds<'w, 's>,
    pub shown_world: ResMut<'w, DebugWorld>,
    pub control: ResMut<'w, PhysicsControl>,
    pub settings: ResMut<'w, crate::PhysicsSettings>,
    pub history: Option<ResMut<'w, PhysicsHistory>>,
    pub auto_pause: Option<Res<'w, AutoPause>>,
    pub saved: Option<Res<'w, Saved>>,
    pub inspector: ResMut<'w, PhysicsInspector>,
    pub selection: ResMut<'w, DebugSelection>,
    pub draw: ResMut<'w, DebugDraw>,
    pub load_scale: Res<'w, LoadScale>,
    pub mouse: ResMut<'w, Mouse>,
    pub monitor: Res<'w, Monitor>,
    pub adapter: Option<Res<'w, RenderAdapterInfo>>,
    pub names: Query<'w, 's, &'static Name>,
    pub vehicles: Query<'w, 's, &'static crate::VehicleState>,
    pub immersions: Query<'w, 's, &'static crate::Immersion>,
    #[cfg(feature = "gltf")]
    pub ragdolls: Query<'w, 's, &'static crate::SpawnedSkinnedRagdoll>,
    pub scene_files: SceneFiles<'w, 's>,
    pub commands: Commands<'w, 's>,
}

impl PanelData<'_, '_> {
    /// A body's `Name`, or else its shape and its entity.
    pub fn name_of(&self, id: BodyId) -> String {
        match self.physics.body_entity(id) {
            Some(entity) => match self.names.get(entity) {
                Ok(name) => name.to_string(),
                Err(_) => format!("{} {entity}", self.shape_of(id)),
            },
            None => format!("{} (despawned since)", self.shape_of(id)),
        }
    }

    pub fn name_of_entity(&self, entity: Entity) -> String {
        match (self.physics.body_id(entity), self.names.get(entity)) {
            (Some(id), _) => self.name_of(id),
            (None, Ok(name)) => name.to_string(),
            (None, Err(_)) => format!("entity {entity}"),
        }
    }

    pub fn shape_of(&self, id: BodyId) -> &'static str {
        let simulation = self.physics.shown();
        let mut parts = simulation.parts_of(id).map(|part| simulation.part(part));
        let Some(part) = parts.next() else {
            return "body";
        };
        match part.shape {
            _ if part.is_voxels => "voxels",
            _ if parts.next().is_some() => "compound",
            _ if part.mesh.is_some() => "mesh",
            Convex::Sphere { .. } => "sphere",
            Convex::Cuboid { .. } => "cuboid",
            Convex::Capsule { .. } => "capsule",
            Convex::Cylinder { .. } => "cylinder",
            Convex::Cone { .. } => "cone",
            Convex::RoundCuboid { .. } => "rounded cuboid",
            Convex::RoundCylinder { .. } => "rounded cylinder",
            Convex::Hull(_) => "hull",
            Convex::Triangle(_) => "triangle",
            Convex::HalfSpace => "half-space",
        }
    }

    /// Makes a widget stand for a body: pointing at it outlines the body, and a click selects it.
    pub fn link_to_body(&mut self, widget: &egui::Response, id: BodyId) {
        if widget.hovered() {
            self.mouse.hovered_row = Some(id);
        }
        if let Some(entity) = self.physics.body_entity(id).filter(|_| widget.clicked()) {
            self.selection.select(Some(entity));
        }
    }
}

/// The file that was last saved, or why it could not be.
#[derive(Resource)]
pub struct Saved(pub String);

/// Where to save, and the result of the last attempt.
#[derive(Resource)]
pub struct Saving {
    pub path: String,
    pub outcome: Option<Result<String, String>>,
}

impl Default for Saving {
    fn default() -> Self {
        Self {
            path: "saved.physics.ron".into(),
            outcome: None,
        }
    }
}

/// The error in a scene file that was rejected before it reached the asset server, as the viewer does.
#[derive(Resource)]
#[cfg_attr(
    not(feature = "viewer"),
    allow(dead_code, reason = "only the viewer makes one")
)]
pub struct RefusedScene(pub ReadSceneError);

#[derive(SystemParam)]
pub struct SceneFiles<'w, 's> {
    pub saving: ResMut<'w, Saving>,
    pub refused: Option<Res<'w, RefusedScene>>,
    pub server: Option<Res<'w, AssetServer>>,
    pub roots: Query<'w, 's, &'static PhysicsSceneRoot>,
}
