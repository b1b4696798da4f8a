//! The choice of an integrator, for the world and for one body.

use bevy::prelude::ResMut;
use bevy_egui::egui::{ComboBox, Ui};

use crate::simulation::{BodyId, Simulation};
use crate::{BodyEdit, Integrator, PhysicsSettings};

const HINT: &str = "It moves bodies that are in flight or on springs";

pub fn of_world(ui: &mut Ui, settings: &mut ResMut<PhysicsSettings>) {
    let choices = Integrator::ALL.iter().copied().map(Some);
    if let Some(Some(chosen)) = choose(ui, Some(settings.integrator), choices) {
        settings.integrator = chosen;
    }
}

pub fn of_body(ui: &mut Ui, simulation: &Simulation, id: BodyId) -> Option<BodyEdit> {
    let body = simulation.state.body(id);
    body.is_dynamic().then_some(())?;
    let choices = [None]
        .into_iter()
        .chain(Integrator::ALL.iter().copied().map(Some));
    choose(ui, body.def.integrator, choices).map(BodyEdit::Integrator)
}

/// The new choice, if one was made. `None` among the choices stands for the world's.
fn choose(
    ui: &mut Ui,
    old: Option<Integrator>,
    choices: impl IntoIterator<Item = Option<Integrator>>,
) -> Option<Option<Integrator>> {
    let title = |choice: Option<Integrator>| choice.map_or("As the world", Integrator::title);
    let mut new = old;
    let menu = ComboBox::from_label("Integrator").selected_text(title(old));
    let shown = menu.show_ui(ui, |ui| {
        for choice in choices {
            ui.selectable_value(&mut new, choice, title(choice));
        }
    });
    shown.response.on_hover_text(HINT);
    (new != old).then_some(new)
}
