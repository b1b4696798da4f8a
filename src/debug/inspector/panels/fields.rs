//! Fields for numbers that the simulation may be changing.

use bevy::math::{DVec3, Vec3};
use bevy_egui::egui::emath::Numeric;
use bevy_egui::egui::{DragValue, Event, Key, Response, Stroke, Ui};

use super::style;

/// Beyond this, three numbers with their decimals do not fit side by side.
const LONGEST_IN_A_ROW: f64 = 1e6;

/// Three fields under a title. Returns the new value when one is edited.
pub fn vector(ui: &mut Ui, title: &str, unit: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    let edited = exact_vector(ui, title, unit, value.as_dvec3(), speed);
    edited.map(|it| it.as_vec3()).filter(|it| it.is_finite())
}

/// The same in full precision.
pub fn exact_vector(
    ui: &mut Ui,
    title: &str,
    unit: &str,
    mut value: DVec3,
    speed: f32,
) -> Option<DVec3> {
    let label = ui.horizontal(|ui| (ui.label(title), ui.weak(unit)).0).inner;
    let count = if value.abs().max_element() < LONGEST_IN_A_ROW {
        3
    } else {
        1
    };
    let mut is_edited = false;
    ui.columns(count, |columns| {
        for axis in 0..3 {
            let ui = &mut columns[axis % count];
            let (edited, field) = number(ui, value[axis], |field| {
                field
                    .speed(speed)
                    .custom_formatter(|value, _| style::three_decimals(value))
            });
            let rect = field.labelled_by(label.id).rect;
            ui.painter().vline(
                rect.left() + 1.0,
                rect.y_range().shrink(2.0),
                Stroke::new(2.0, style::axis_color(axis)),
            );
            is_edited |= edited.is_some();
            value[axis] = edited.unwrap_or(value[axis]);
        }
    });
    is_edited.then_some(value)
}

/// The state of a field that has keyboard focus.
#[derive(Clone, Copy)]
struct Typing {
    /// The value is frozen, since egui drops the typed text whenever the value changes.
    value: f64,
    has_begun: bool,
}

/// A field whose typed text counts only once it is complete, and only if it is finite.
pub fn number<T: Numeric>(
    ui: &mut Ui,
    live: T,
    set_up: impl FnOnce(DragValue) -> DragValue,
) -> (Option<T>, Response) {
    let id = ui.next_auto_id();
    let typing = ui.data(|data| data.get_temp::<Typing>(id));
    let had_focus = ui.memory(|memory| memory.has_focus(id));
    let has_begun = typing.is_some_and(|it| it.has_begun)
        || (had_focus && ui.input(|input| input.events.iter().any(changes_text)));
    let mut value = typing.map_or(live, |it| T::from_f64(it.value));
    let mut field = DragValue::new(&mut value)
        .update_while_editing(false)
        .clamp_existing_to_range(false);
    if !has_begun {
        // Otherwise, clicking a field and leaving it would write back the rounded number that it showed.
        field = field.custom_parser(|_| None);
    }
    let response = ui.add(set_up(field));
    ui.data_mut(|data| {
        if had_focus {
            data.insert_temp(
                id,
                Typing {
                    value: value.to_f64(),
                    has_begun,
                },
            );
        } else {
            data.remove::<Typing>(id);
        }
    });
    let edited = (response.changed() && value.to_f64().is_finite()).then_some(value);
    (edited, response)
}

fn changes_text(event: &Event) -> bool {
    match event {
        Event::Text(_) | Event::Paste(_) | Event::Cut => true,
        Event::Key { key, .. } => matches!(key, Key::Backspace | Key::Delete),
        _ => false,
    }
}
