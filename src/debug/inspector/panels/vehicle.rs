//! The selected vehicle's drivetrain, and what each of its wheels is doing.

use bevy::color::Mix;
use bevy::prelude::Entity;
use bevy_egui::egui::{Grid, ProgressBar, Ui};

use super::context::PanelData;
use super::style;
use crate::WheelState;
use crate::debug::draw::palette;
use crate::simulation::{BodyId, WheelConstraint};

/// A tyre that uses more of its friction than this is at its limit.
const AT_THE_LIMIT: f32 = 0.95;
const BAR_WIDTH: f32 = 44.0;

pub fn show(ui: &mut Ui, data: &PanelData, entity: Entity, id: BodyId) {
    let Some(state) = data
        .vehicles
        .get(entity)
        .ok()
        .filter(|it| !it.wheels.is_empty())
    else {
        return;
    };
    ui.separator();
    style::heading(ui, "Vehicle");
    let gear = match state.gear {
        ..0 => "reverse".into(),
        0 => "neutral".into(),
        gear => format!("gear {gear}"),
    };
    ui.label(format!(
        "{:.1} m/s, steering {:.1}°",
        state.speed,
        state.steer_angle.to_degrees()
    ));
    if state.rpm > 0.0 {
        ui.label(format!(
            "{:.0} rpm in {gear}, {}",
            state.rpm,
            style::prefixed(state.torque, "N m")
        ));
    }
    Grid::new("wheels").min_col_width(8.0).show(ui, |ui| {
        for title in ["", "Load", "Spring", "Grip", ""] {
            ui.weak(title);
        }
        ui.end_row();
        let solved = data.physics.shown().state.wheels_of(id);
        for (index, (wheel, solved)) in state.wheels.iter().zip(solved).enumerate() {
            ui.weak(index.to_string());
            row(ui, data, wheel, &solved.constraint);
            ui.end_row();
        }
    });
}

fn row(ui: &mut Ui, data: &PanelData, wheel: &WheelState, solved: &WheelConstraint) {
    let bar = |share: f32| {
        ProgressBar::new(share)
            .desired_width(BAR_WIDTH)
            .desired_height(8.0)
    };
    let suspension = solved.suspension;
    ui.label(style::prefixed(wheel.load, "N"));
    ui.add(bar(
        wheel.compression / suspension.travel.max(f32::MIN_POSITIVE)
    ))
    .on_hover_text(format!(
        "{} of {} travel, at {} and {}",
        style::millimetres(wheel.compression),
        style::millimetres(suspension.travel),
        style::prefixed(suspension.stiffness, "N/m"),
        style::prefixed(suspension.damping, "N s/m"),
    ));
    let color = palette::GRIPPING.mix(&palette::SKIDDING, wheel.skid * wheel.skid);
    ui.add(bar(wheel.skid).fill(style::color(color))).on_hover_text(format!(
        "It uses {:.0}% of its friction: {} along the tread and {} across. It slips at {:.2} m/s",
        100.0 * wheel.skid,
        style::prefixed(wheel.force.x, "N"),
        style::prefixed(wheel.force.y, "N"),
        wheel.slip.length(),
    ));
    let label = ui.label(doing(wheel, solved));
    if let Some(ground) = wheel.ground {
        let name = data.name_of_entity(ground.body);
        label.on_hover_text(format!("On {name}, with a friction of {}", ground.friction));
    }
}

fn doing(wheel: &WheelState, solved: &WheelConstraint) -> &'static str {
    if wheel.ground.is_none() {
        "in the air"
    } else if wheel.compression >= solved.suspension.travel {
        "bottomed"
    } else if wheel.skid < AT_THE_LIMIT {
        if wheel.spin == 0.0 { "holds" } else { "rolls" }
    } else if wheel.spin == 0.0 {
        "locked"
    } else if wheel.slip.y.abs() > wheel.slip.x.abs() {
        "slides"
    } else if wheel.slip.x * wheel.spin > 0.0 {
        "spins"
    } else {
        "brakes"
    }
}
