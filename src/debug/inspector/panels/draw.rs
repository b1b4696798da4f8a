//! The switches for what is drawn, which double as the colour legend.

use bevy::color::Srgba;
use bevy_egui::egui::{DragValue, Ui};

use super::context::PanelData;
use super::style;
use crate::debug::draw::palette;
use crate::debug::inspector::keys::key_name;

pub fn show(ui: &mut Ui, data: &mut PanelData) {
    let draw = &mut *data.draw;
    style::heading(ui, "Contacts");
    switches(
        ui,
        [
            (
                &mut draw.points,
                "Points",
                palette::POINT,
                "Click one to find it in the Contacts tab",
            ),
            (
                &mut draw.normals,
                "Normals",
                palette::NORMAL,
                "The way the upper or smaller body is pushed",
            ),
            (
                &mut draw.faces,
                "Selected body's faces",
                palette::FACE,
                "Those that the narrow phase used",
            ),
            (
                &mut draw.all_faces,
                "All faces",
                palette::FACE,
                "Those of every contact that is drawn",
            ),
        ],
    );
    ui.columns_const(|[left, right]| {
        let switch = left.checkbox(&mut data.draw.all_contacts, "Of every body");
        let key = key_name(data.inspector.keys.contacts);
        switch.on_hover_text(format!(
            "Otherwise only the selected body's are drawn  [{key}]"
        ));
        wireframe_switch(right, data);
    });

    let draw = &mut *data.draw;
    style::heading(ui, "Bodies");
    switches(
        ui,
        [
            (
                &mut draw.colliders,
                "Colliders",
                palette::DYNAMIC,
                "Green is dynamic, cyan kinematic, grey static, pink a sensor",
            ),
            (
                &mut draw.centers_of_mass,
                "Centres of mass",
                palette::AXES[0],
                "With the principal axes",
            ),
            (
                &mut draw.velocities,
                "Velocities",
                palette::LINEAR_VELOCITY,
                "Green: 0.2 s of travel. Violet: the spin's axis",
            ),
            (
                &mut draw.sleep,
                "Sleep",
                palette::ASLEEP,
                "Outlines the bodies that sleep",
            ),
            (
                &mut draw.islands,
                "Islands",
                palette::KINEMATIC,
                "A colour for each group of awake bodies that is solved together",
            ),
            (
                &mut draw.joints,
                "Joints",
                palette::JOINT,
                "With their limits in orange",
            ),
            (
                &mut draw.joint_loads,
                "Joint loads",
                palette::LOADS[3],
                "Colours each joint by its force, or by how near it is to breaking",
            ),
            (
                &mut draw.vehicles,
                "Wheels",
                palette::WHEEL,
                "Each tyre's load, and its force inside its friction ellipse, which is red at the limit",
            ),
            (
                &mut draw.casters,
                "Casters",
                palette::CAST,
                "The path of each ray caster and shape caster, and its hits",
            ),
            (
                &mut draw.fluids,
                "Fluids",
                palette::FLUID,
                "Surfaces and their flow. Cyan is buoyancy, brown weight, and pink drag",
            ),
            (
                &mut draw.ragdolls,
                "Skinned ragdolls",
                palette::ANIMATION,
                "White is the animation. Cyan bodies are animated, green powered and orange limp",
            ),
        ],
    );
    style::heading(ui, "The step");
    switches(
        ui,
        [
            (
                &mut draw.bounds,
                "Bounds",
                palette::BOUNDS,
                "The broad phase's padded boxes",
            ),
            (
                &mut draw.sweep_axis,
                "Sweep axis",
                palette::SWEEP_AXIS,
                "What the broad phase sorts along, and each box's stretch of it",
            ),
            (
                &mut draw.sweeps,
                "CCD sweeps",
                palette::SWEEP,
                "Where each swept body began the step, and its path",
            ),
            (
                &mut draw.ghosts,
                "Ghosts",
                palette::GHOST,
                "The recorded run, beside speculative steps",
            ),
            (
                &mut draw.trail,
                "Trail",
                palette::TRAIL,
                "The selected body's path through the recorded steps",
            ),
        ],
    );
    ui.separator();
    ui.horizontal(|ui| {
        ui.label("Draw the nearest");
        ui.add(
            DragValue::new(&mut draw.limit)
                .speed(20)
                .range(1..=1_000_000),
        );
        ui.label("of each kind");
    });
}

fn switches<const N: usize>(ui: &mut Ui, switches: [(&mut bool, &str, Srgba, &str); N]) {
    ui.columns(2, |columns| {
        for (index, (value, title, color, hint)) in switches.into_iter().enumerate() {
            columns[index % 2].horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.checkbox(value, title).on_hover_text(hint);
                style::swatch(ui, style::color(color));
            });
        }
    });
}

pub fn wireframe_switch(ui: &mut Ui, data: &mut PanelData) {
    let key = key_name(data.inspector.keys.wireframe);
    let hint = format!("See through the selected body and those that it touches  [{key}]");
    ui.checkbox(&mut data.draw.wireframe, "Wireframe")
        .on_hover_text(hint);
}
