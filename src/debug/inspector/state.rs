//! Whether the inspector is open, on which tab, and with which keys.

use bevy::prelude::*;

/// The state of the inspector. Insert your own to start it closed, on a tab or with other keys.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct PhysicsInspector {
    /// While it is closed it draws nothing, and leaves the mouse and all keys but one to the game.
    pub open: bool,
    /// The tab that is open, if any.
    pub tab: Option<InspectorTab>,
    /// Its key bindings.
    pub keys: InspectorKeys,
    /// The viewer's controls, each with its effect, for the help tab to list.
    pub(crate) viewer_controls: Vec<(&'static str, &'static str)>,
}

impl Default for PhysicsInspector {
    fn default() -> Self {
        Self {
            open: true,
            tab: None,
            keys: default(),
            viewer_controls: default(),
        }
    }
}

/// A page of the inspector's main panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InspectorTab {
    /// The searchable list of bodies.
    Bodies,
    /// The tree of pairs, manifolds and points.
    Contacts,
    /// The switches of [`DebugDraw`](crate::debug::DebugDraw).
    Draw,
    /// The graphs of frame rate, CPU load and each stage's time.
    Performance,
    /// The length of history, and when to pause by itself.
    History,
    /// What the mouse and keys do.
    Help,
    /// The graph of the world's energy.
    Energy,
}

/// The inspector's keys. The defaults avoid the keys that games use for movement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InspectorKeys {
    /// Opens and closes the inspector; F1.
    pub toggle: KeyCode,
    /// Pauses and resumes; P.
    pub pause: KeyCode,
    /// Simulates one step; N.
    pub step: KeyCode,
    /// Shows the recorded frame before; comma.
    pub previous_frame: KeyCode,
    /// Shows the recorded frame after; full stop.
    pub next_frame: KeyCode,
    /// Slows physics down; minus.
    pub slower: KeyCode,
    /// Speeds it up again; equals.
    pub faster: KeyCode,
    /// Switches wireframe mode; X.
    pub wireframe: KeyCode,
    /// Shows or hides the contacts of the bodies that are not selected; C.
    pub contacts: KeyCode,
    /// Clears the selection; Escape.
    pub deselect: KeyCode,
}

impl Default for InspectorKeys {
    fn default() -> Self {
        Self {
            toggle: KeyCode::F1,
            pause: KeyCode::KeyP,
            step: KeyCode::KeyN,
            previous_frame: KeyCode::Comma,
            next_frame: KeyCode::Period,
            slower: KeyCode::Minus,
            faster: KeyCode::Equal,
            wireframe: KeyCode::KeyX,
            contacts: KeyCode::KeyC,
            deselect: KeyCode::Escape,
        }
    }
}
