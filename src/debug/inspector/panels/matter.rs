//! The selected body's material and mass, and its other non-default settings.

use std::ops::RangeInclusive;

use bevy_egui::egui::Ui;

use super::fields::number;
use super::style;
use crate::BodyEdit;
use crate::simulation::{BodyDef, BodyId, CombineRule, Filter, Material, Simulation};

/// Its title, value, range and edit.
type Field = (&'static str, f32, RangeInclusive<f32>, fn(f32) -> BodyEdit);

/// For a body with several colliders, it shows the first one's material, and edits them all.
pub fn show(ui: &mut Ui, simulation: &Simulation, id: BodyId) -> Option<BodyEdit> {
    let body = simulation.state.body(id);
    let first = simulation.parts_of(id).next().map(|it| simulation.part(it));
    let mass: Field = ("Mass, kg", body.mass, 1e-6..=1e12, BodyEdit::Mass);
    let surface = first.iter().flat_map(|part| surface(part.material));
    let fields: Vec<_> = surface.chain((!body.is_static()).then_some(mass)).collect();
    let mut edit = None;
    ui.separator();
    for row in fields.chunks(3) {
        ui.columns(row.len().max(2), |columns| {
            for (ui, (title, value, range, to_edit)) in columns.iter_mut().zip(row) {
                let label = ui.label(*title);
                let (edited, field) = number(ui, *value, |field| {
                    field.speed(0.01 * value.max(1.0)).range(range.clone())
                });
                field.labelled_by(label.id);
                edit = edit.or(edited.map(to_edit));
            }
        });
    }
    for note in notes(simulation, id) {
        ui.colored_label(style::WARNING, note);
    }
    edit
}

fn surface(material: Material) -> [Field; 4] {
    use BodyEdit::{Friction, Restitution, RollingResistance, StaticFriction};
    let (at_rest, rolling) = (material.static_friction, material.rolling_resistance);
    [
        ("Friction", material.friction, 0.0..=100.0, Friction),
        ("Static friction", at_rest, 0.0..=100.0, StaticFriction),
        ("Restitution", material.restitution, 0.0..=1.0, Restitution),
        (
            "Rolling resistance",
            rolling,
            0.0..=100.0,
            RollingResistance,
        ),
    ]
}

/// Lists the settings that differ from their defaults, since any of them may explain surprising behaviour.
fn notes(simulation: &Simulation, id: BodyId) -> Vec<String> {
    // The panel has fields for the kind, the mass and the integrator.
    let BodyDef {
        locks,
        gravity_scale,
        center_of_mass,
        inertia,
        max_speeds,
        dominance,
        sleep_threshold,
        is_disabled,
        kind: _,
        mass: _,
        integrator: _,
        linear_damping: _,
        angular_damping: _,
        can_sleep: _,
        tag: _,
    } = simulation.state.body(id).def;
    let mut notes = Vec::new();
    for (motion, locks) in [
        ("move along", locks.translation),
        ("turn about", locks.rotation),
    ] {
        let axes = ["X", "Y", "Z"].into_iter().zip(locks);
        let axes = Vec::from_iter(axes.filter_map(|(name, is_locked)| is_locked.then_some(name)));
        notes.extend((!axes.is_empty()).then(|| format!("Cannot {motion} {}", axes.join(", "))));
    }
    if gravity_scale != 1.0 {
        notes.push(format!("Gravity scale {gravity_scale}"));
    }
    notes.extend(is_disabled.then(|| "Disabled".into()));
    notes.extend(center_of_mass.map(|center| format!("Centre of mass set to {center}")));
    notes.extend(inertia.map(|(moments, _)| format!("Inertia set to {moments} kg m²")));
    for (speed, unit) in max_speeds.into_iter().zip(["m/s", "rad/s"]) {
        notes.extend(speed.is_finite().then(|| format!("At most {speed} {unit}")));
    }
    notes.extend((dominance != 0).then(|| format!("Dominance {dominance}")));
    notes.extend(
        sleep_threshold.map(|[speed, spin]| format!("Rests under {speed} m/s and {spin} rad/s")),
    );
    let parts = || simulation.parts_of(id).map(|part| simulation.part(part));
    if parts().any(|part| part.filter.is_sensor) {
        let is_all = parts().all(|part| part.filter.is_sensor);
        notes.push(
            if is_all {
                "A sensor"
            } else {
                "Partly a sensor"
            }
            .into(),
        );
    }
    let defs = || simulation.colliders_of(id);
    let (pieces, skin) = (
        simulation.pieces_of(id).count(),
        defs().fold(0.0, |most, def| def.skin.max(most)),
    );
    notes.extend((pieces > 0).then(|| format!("Meets other meshes as {pieces} convex pieces")));
    notes.extend((skin > 0.0).then(|| format!("Collision margin {skin} m")));
    notes.extend(
        defs()
            .any(|def| def.filter.is_disabled)
            .then(|| "Has a disabled collider".into()),
    );
    notes.extend(
        defs()
            .any(|def| !def.data.is_empty())
            .then(|| "Has contact data".into()),
    );
    if parts().any(|part| part.mesh.is_some_and(|mesh| mesh.has_materials())) {
        notes.push("Its triangles have materials of their own".into());
    }
    let Some(first) = parts().next() else {
        return notes;
    };
    let layers = |filter: Filter| (filter.memberships, filter.mask);
    if layers(first.filter) != layers(Filter::default()) {
        let (memberships, mask) = layers(first.filter);
        notes.push(format!("In layers {memberships:#x}, meets {mask:#x}"));
    }
    for (title, rule) in [
        ("Friction", first.material.friction_rule),
        ("Restitution", first.material.restitution_rule),
    ] {
        notes.extend(
            (rule != CombineRule::Average).then(|| format!("{title} combines by {rule:?}")),
        );
    }
    notes
}
