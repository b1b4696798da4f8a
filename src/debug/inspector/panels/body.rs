//! The selected body's values, to read and to edit.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Layout, RichText, Ui};

use super::context::PanelData;
use super::fields::{exact_vector, vector};
use super::why_not::{self, Answer};
use super::{buoyancy, integrator, joints, matter, style};
use crate::debug::inspector::InspectorTab;
use crate::debug::inspector::keys::key_name;
use crate::simulation::{BodyId, BodyKind, Simulation};
use crate::{BodyEdit, RigidBody};

pub fn show(
    ui: &mut Ui,
    data: &mut PanelData,
    entity: Entity,
    answer: Option<&Answer>,
    height: f32,
) {
    header(ui, data, entity);
    let Some(id) = data.physics.body_id(entity) else {
        ui.weak(if data.physics.is_live() {
            "It is not simulated: it is despawned, disabled or faulty."
        } else {
            "It is not in this frame."
        });
        return why_not::show(ui, data, entity, answer);
    };
    // Each body has its own fields, so that a half-typed number is not applied to the next body.
    ui.push_id(entity, |ui| {
        style::scrolling(ui, height, |ui| {
            let simulation = data.physics.shown();
            let edits = [
                kind(ui, simulation, id),
                motion(ui, simulation, id),
                matter::show(ui, simulation, id),
                integrator::of_body(ui, simulation, id),
            ];
            for edit in edits.into_iter().flatten() {
                data.control.edit(entity, edit);
            }
            super::vehicle::show(ui, data, entity, id);
            buoyancy::show(ui, data, entity, id);
            contacts(ui, data, id);
            why_not::show(ui, data, entity, answer);
            #[cfg(feature = "gltf")]
            super::ragdoll::show(ui, data, entity);
            joints::show(ui, data, id);
        });
    });
}

fn header(ui: &mut Ui, data: &mut PanelData, entity: Entity) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let hint = format!("Deselect  [{}]", key_name(data.inspector.keys.deselect));
            if ui.small_button("×").on_hover_text(hint).clicked() {
                data.selection.select(None);
            }
            ui.weak(entity.to_string()).on_hover_text("Its entity");
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let name = RichText::new(data.name_of_entity(entity))
                    .strong()
                    .size(15.0);
                ui.add(egui::Label::new(name).truncate());
            });
        });
    });
    ui.separator();
}

fn kind(ui: &mut Ui, simulation: &Simulation, id: BodyId) -> Option<BodyEdit> {
    let kinds = [
        (BodyKind::Dynamic, RigidBody::Dynamic, "Dynamic"),
        (BodyKind::Kinematic, RigidBody::Kinematic, "Kinematic"),
        (BodyKind::Static, RigidBody::Static, "Static"),
    ];
    let (body, mut asleep, mut edit) = (
        simulation.state.body(id),
        simulation.state.is_asleep(id),
        None,
    );
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (kind, component, title) in kinds {
            if ui.selectable_label(body.def.kind == kind, title).clicked() && body.def.kind != kind
            {
                edit = Some(BodyEdit::Kind(component));
            }
        }
        ui.add_space(8.0);
        let switch = ui.add_enabled(
            !body.is_static(),
            egui::Checkbox::new(&mut asleep, "Asleep"),
        );
        if switch
            .on_hover_text("Its island wakes at once, or sleeps after the next step")
            .changed()
        {
            edit = Some(BodyEdit::Sleeping(asleep));
        }
    });
    edit
}

fn motion(ui: &mut Ui, simulation: &Simulation, id: BodyId) -> Option<BodyEdit> {
    let body = simulation.state.body(id);
    let pose = body.pose();
    let (yaw, pitch, roll) = Quat::from(pose.rotation).to_euler(EulerRot::YXZ);
    let degrees = vec3(pitch, yaw, roll).map(f32::to_degrees);
    let turned = |degrees: Vec3| {
        let Vec3 { x, y, z } = degrees.map(f32::to_radians);
        BodyEdit::Rotation(Quat::from_euler(EulerRot::YXZ, y, x, z))
    };
    let position = exact_vector(ui, "Position", "m, in the world", pose.position, 0.01)
        .map(BodyEdit::ExactPosition);
    let rotation = vector(
        ui,
        "Orientation",
        "degrees, about Y, then X, then Z",
        degrees,
        0.5,
    )
    .map(turned);
    let velocities = ui.add_enabled_ui(!body.is_static(), |ui| {
        let linear = vector(ui, "Linear velocity", "m/s", body.linear_velocity, 0.05);
        let angular = vector(ui, "Angular velocity", "rad/s", body.angular_velocity, 0.05);
        linear
            .map(BodyEdit::LinearVelocity)
            .or(angular.map(BodyEdit::AngularVelocity))
    });
    position.or(rotation).or(velocities.inner)
}

fn contacts(ui: &mut Ui, data: &mut PanelData, id: BodyId) {
    let count = data.physics.shown().manifolds_of(id).count();
    ui.separator();
    ui.horizontal(|ui| {
        let link = ui.button(style::counted(count, "manifold", "manifolds"));
        if link
            .on_hover_text("List them in the Contacts tab")
            .clicked()
        {
            data.inspector.tab = Some(InspectorTab::Contacts);
        }
        super::draw::wireframe_switch(ui, data);
    });
}
