//! The switches that say what is drawn.

use bevy::prelude::*;

use crate::PhysicsWorld;
use crate::debug::DebugSelection;
use crate::simulation::BodyId;

/// What [`PhysicsDebugPlugin`](crate::debug::PhysicsDebugPlugin) draws. By default that is contact
/// points and their normals, and the faces, joints and trail of the selected body.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::debug"]
#[non_exhaustive]
pub struct DebugDraw {
    /// Whether anything is drawn.
    pub enabled: bool,
    /// Every body's contacts. The selected body's are drawn regardless.
    pub all_contacts: bool,
    /// The points of the contacts that are drawn, as red cubes.
    pub points: bool,
    /// Their normals, as yellow arrows in the direction that the upper or smaller body is pushed.
    pub normals: bool,
    /// The faces and triangles that the selected body's contacts were clipped from, in blue.
    pub faces: bool,
    /// Those faces for every contact that is drawn.
    pub all_faces: bool,
    /// Shows the selected body and those that it touches as outlines, and hides their meshes.
    /// Scenery that is ten times its size stays solid.
    pub wireframe: bool,
    /// Every collider's outline, coloured by its body's kind.
    pub colliders: bool,
    /// The broad phase's padded boxes.
    pub bounds: bool,
    /// The axis that the broad phase sorts along, and each awake box's interval on it.
    pub sweep_axis: bool,
    /// Centres of mass, with the principal axes.
    pub centers_of_mass: bool,
    /// Linear and angular velocities, as arrows. Their lengths are 0.2 s of travel, and 0.1 m per rad/s.
    pub velocities: bool,
    /// Outlines the bodies that sleep.
    pub sleep: bool,
    /// Outlines the awake bodies, in a colour for each island.
    pub islands: bool,
    /// The path of each body that CCD swept in the last step, and its outline at the start of that path.
    pub sweeps: bool,
    /// Every joint, with its limits.
    pub joints: bool,
    /// Every joint, coloured by its load from blue to red. A breakable joint is a diamond, which is red at its
    /// breaking load. Other joints are discs, coloured by their force.
    #[reflect(default)]
    pub joint_loads: bool,
    /// The force that is drawn red, in newtons. A thousandth of it is blue. By default it is the power of ten above
    /// the greatest force of the last few seconds.
    #[reflect(default)]
    pub full_load: Option<f32>,
    /// The last cast of each [`RayCaster`](crate::RayCaster) and [`ShapeCaster`](crate::ShapeCaster), with an arrow
    /// along the normal of each hit.
    #[reflect(default)]
    pub casters: bool,
    /// Every vehicle's wheels, with each tyre's load, and its force inside its friction ellipse. The selected
    /// vehicle's are drawn regardless.
    #[reflect(default)]
    pub vehicles: bool,
    /// The surface of each [`Fluid`](crate::Fluid) with its flow, and the weight, buoyancy and drag of each body in one.
    /// The selected body's forces are drawn regardless.
    #[reflect(default)]
    pub fluids: bool,
    /// Every skinned ragdoll: its bodies, coloured by their mode, and the skeleton that its animation asks for. The
    /// selected body's ragdoll is drawn regardless.
    #[reflect(default)]
    pub ragdolls: bool,
    /// During speculative steps, the recorded poses and paths that they have diverged from.
    pub ghosts: bool,
    /// The selected body's path through the recorded steps.
    pub trail: bool,
    /// The most things of each kind to draw; 1,000 by default. Those nearest to the camera are chosen.
    pub limit: usize,
}

impl Default for DebugDraw {
    fn default() -> Self {
        Self {
            enabled: true,
            all_contacts: true,
            points: true,
            normals: true,
            faces: true,
            all_faces: false,
            wireframe: false,
            colliders: false,
            bounds: false,
            sweep_axis: false,
            centers_of_mass: false,
            velocities: false,
            sleep: false,
            islands: false,
            sweeps: false,
            joints: false,
            joint_loads: false,
            full_load: None,
            casters: false,
            vehicles: false,
            fluids: false,
            ragdolls: false,
            ghosts: true,
            trail: true,
            limit: 1000,
        }
    }
}

impl DebugDraw {
    /// The bodies that are shown as outlines alone, in order.
    pub(in crate::debug) fn wireframes(
        &self,
        selection: &DebugSelection,
        physics: &PhysicsWorld,
    ) -> Vec<BodyId> {
        if !(self.enabled && self.wireframe) {
            return Vec::new();
        }
        let mut bodies = selection.neighbourhood(physics);
        bodies.retain(|&id| !selection.is_scenery(id, physics));
        bodies
    }
}
