//! Why the selected body floats, sinks or capsizes.

use bevy::prelude::*;
use bevy_egui::egui::{Grid, Ui};

use super::context::PanelData;
use super::style;
use crate::Immersion;
use crate::simulation::{Body, BodyId};

/// Two masses that differ by less than this share are in balance.
const BALANCE: f32 = 0.02;

pub fn show(ui: &mut Ui, data: &PanelData, entity: Entity, id: BodyId) {
    let immersion = data.immersions.get(entity).ok();
    let Some(immersion) = immersion.filter(|it| it.is_wet() && it.is_current(&data.physics)) else {
        return;
    };
    let simulation = data.physics.shown();
    let body = simulation.state.body(id);
    let volume = immersion.volume / immersion.fraction;
    let densities = [
        body.mass / volume,
        immersion.displaced_mass / immersion.volume,
    ];
    let weight = (data.physics.gravity() * body.def.gravity_scale).length() * body.mass;
    let is_held = simulation.manifolds_of(id).next().is_some() || simulation.state.has_joints(id);

    ui.separator();
    let fluid = immersion.fluid.map(|it| data.name_of_entity(it));
    style::heading(ui, &format!("In {}", fluid.unwrap_or_default()));
    ui.label(verdict(body, immersion, densities, is_held));
    let rows = [
        ("Submerged", format!("{:.1}%", 100.0 * immersion.fraction)),
        ("Its density", style::amount(densities[0], "kg/m³")),
        ("The fluid's", style::amount(densities[1], "kg/m³")),
        ("Weight", style::prefixed(weight, "N")),
        (
            "Buoyancy",
            style::prefixed(immersion.buoyancy.length(), "N"),
        ),
        ("Drag", style::prefixed(immersion.drag.length(), "N")),
        ("Flow", style::amount(immersion.flow.length(), "m/s")),
        (
            "Metacentric height",
            format!("{:.3} m", immersion.metacentric_height),
        ),
    ];
    Grid::new("buoyancy").num_columns(2).show(ui, |ui| {
        for (title, value) in rows {
            ui.weak(title);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn verdict(body: &Body, immersion: &Immersion, [own, fluid]: [f32; 2], is_held: bool) -> String {
    let ratio = own / fluid;
    if !body.is_dynamic() {
        return "It is not dynamic, so the fluid does not move it.".into();
    } else if (ratio - 1.0).abs() < 0.1 * BALANCE {
        return "It hovers: it is as dense as the fluid.".into();
    } else if ratio > 1.0 {
        return format!("It sinks: it is {ratio:.2} times as dense as the fluid.");
    }
    let mut text = format!(
        "It floats: it is less dense than the fluid, and balances with {:.1}% under.",
        100.0 * ratio
    );
    let excess = immersion.displaced_mass - body.mass;
    let is_balanced = excess.abs() <= BALANCE * body.mass;
    if !is_balanced && is_held {
        let verb = if excess > 0.0 { "down" } else { "up" };
        let mass = style::amount(excess.abs(), "kg");
        text += &format!(" Contacts or joints hold it {verb} by the weight of {mass}.");
    } else if is_balanced && immersion.metacentric_height < -1e-3 * body.extent.bounding_radius {
        text += " It is top-heavy at this angle: its metacentre is below its centre of mass.";
    }
    text
}
