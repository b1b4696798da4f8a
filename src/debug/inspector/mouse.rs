//! What the left button does in the scene: it picks, drags a handle, or pulls a body on a spring.

use bevy::prelude::*;

use super::InspectorTab;
use super::handles::{Grip, Handle, HandleGizmos, arm};
use super::picking::Picker;
use super::pointer::{Gesture, Pointer};
use super::state::PhysicsInspector;
use crate::debug::draw::outline::outline;
use crate::debug::draw::palette;
use crate::debug::draw::pen::Pen;
use crate::debug::lens::Lens;
use crate::debug::{DebugDraw, DebugSelection, PhysicsGizmos, PhysicsOverlayGizmos};
use crate::math::{DVec3, WorldPose};
use crate::simulation::{Body, BodyId};
use crate::{BodyEdit, PhysicsControl, PhysicsWorld};

/// A press that moves less is a click.
const DRAG_PIXELS: f32 = 3.0;

#[derive(Resource, Default)]
pub struct Mouse {
    press: Option<Press>,
    /// The body whose row in a panel is under the pointer.
    pub hovered_row: Option<BodyId>,
}

#[derive(Clone, Copy)]
struct Press {
    body: Entity,
    at: Vec2,
    /// Where the pointer is, once this has become a drag.
    dragged_to: Option<Vec2>,
    drag: Drag,
}

#[derive(Clone, Copy)]
pub enum Drag {
    Handle(Grip),
    Spring(Spring),
}

impl Mouse {
    /// The body that is being dragged, and how.
    pub fn held(&self) -> Option<(Entity, Drag)> {
        let press = self.press.filter(|press| press.dragged_to.is_some())?;
        Some((press.body, press.drag))
    }
}

pub fn follow_mouse(
    (pointer, keys): (Res<Pointer>, Option<Res<ButtonInput<KeyCode>>>),
    picker: Picker,
    (mut mouse, mut control): (ResMut<Mouse>, ResMut<PhysicsControl>),
    (mut inspector, mut selection): (ResMut<PhysicsInspector>, ResMut<DebugSelection>),
    draw: Res<DebugDraw>,
) {
    let snaps =
        keys.is_some_and(|keys| keys.any_pressed([KeyCode::ControlLeft, KeyCode::ControlRight]));
    mouse.press.take_if(|_| !inspector.open);
    for &gesture in &pointer.gestures {
        match (gesture, &mut mouse.press) {
            (Gesture::Press(at), _) if selection.is_choosing_other => {
                let hit = picker.lens_at(at).and_then(|lens| picker.body(lens, at));
                if let Some((id, _)) = hit {
                    selection.select(picker.physics.body_entity(id));
                }
            }
            (Gesture::Press(at), press) => {
                *press = picker.lens_at(at).and_then(|lens| {
                    grab_handle(&picker.physics, &selection, lens, at).or_else(|| {
                        let press = select(&picker, &mut selection, &draw, lens, at);
                        if selection.contact.is_some() {
                            inspector.tab = Some(InspectorTab::Contacts);
                        }
                        press
                    })
                });
            }
            (Gesture::Move(to), Some(press)) => {
                if press.dragged_to.is_some() || to.distance(press.at) > DRAG_PIXELS {
                    press.dragged_to = Some(to);
                }
            }
            (Gesture::Release, press) => {
                if let Some(mut press) = press.take() {
                    press.follow(&picker, snaps, &mut control);
                }
            }
            (Gesture::Move(_), None) => {}
        }
    }
    if let Some(press) = &mut mouse.press {
        press.follow(&picker, snaps, &mut control);
    }
}

fn grab_handle(
    physics: &PhysicsWorld,
    selection: &DebugSelection,
    lens: Lens,
    at: Vec2,
) -> Option<Press> {
    let start = physics
        .shown()
        .state
        .body(selection.body_id(physics)?)
        .pose();
    let grip = Grip {
        handle: Handle::at(lens, start.relative_to(physics.origin()).position, at)?,
        start,
        pressed_at: at,
    };
    Some(Press::new(selection.body?, at, Drag::Handle(grip)))
}

/// Selects the contact point at a pixel, or else selects and grabs the body there.
fn select(
    picker: &Picker,
    selection: &mut DebugSelection,
    draw: &DebugDraw,
    lens: Lens,
    at: Vec2,
) -> Option<Press> {
    let physics = &*picker.physics;
    selection.contact = picker.contact(lens, at, &draw.wireframes(selection, physics));
    if let Some(contact) = selection.contact {
        let is_its_body = |id| contact.manifold.bodies.contains(&id);
        if !selection.body_id(physics).is_some_and(is_its_body) {
            let manifold = physics.shown().manifold(contact.manifold)?;
            selection.body = manifold
                .bodies
                .iter()
                .find_map(|&id| physics.body_entity(id));
        }
        return None;
    }
    // A click on the floor beside the selected body deselects it. Only a second click selects the floor.
    let hit = picker.body(lens, at);
    let hit = hit.filter(|&(id, _)| !selection.is_scenery(id, physics));
    selection.select(hit.and_then(|(id, _)| physics.body_entity(id)));
    let (id, grabbed_at) = hit?;
    let spring = Spring {
        anchor: physics
            .shown()
            .state
            .body(id)
            .pose()
            .to_local_point(grabbed_at),
        grabbed_at,
        target: None,
    };
    Some(Press::new(selection.body?, at, Drag::Spring(spring)))
}

impl Press {
    fn new(body: Entity, at: Vec2, drag: Drag) -> Self {
        Self {
            body,
            at,
            dragged_to: None,
            drag,
        }
    }

    /// Brings the body, or the spring's end, to the pointer.
    fn follow(&mut self, picker: &Picker, snaps: bool, control: &mut PhysicsControl) -> Option<()> {
        let (lens, pixel) = (picker.lens_at(self.at)?, self.dragged_to?);
        let body = picker
            .physics
            .shown()
            .state
            .body(picker.physics.body_id(self.body)?);
        let origin = picker.physics.origin();
        match &mut self.drag {
            Drag::Handle(grip) => place(
                self.body,
                body,
                grip.pose(lens, origin, pixel, snaps)?,
                control,
            ),
            Drag::Spring(spring) => {
                let grabbed_at = (spring.grabbed_at - origin).as_vec3();
                let shift = arm(lens, pixel, grabbed_at, *lens.transform.forward())?;
                spring.target = (body.is_dynamic() && !control.is_paused())
                    .then_some(spring.grabbed_at + shift.as_dvec3());
            }
        }
        Some(())
    }
}

/// Teleports a body and stops it. Only what differs is edited, so a pointer at rest costs nothing.
fn place(entity: Entity, body: &Body, pose: WorldPose, control: &mut PhysicsControl) {
    /// The simulation stores the pose of the centre of mass, so the origin's pose comes back slightly rounded.
    const ROUNDING: f32 = 1e-6;
    let now = body.pose();
    let moves =
        now.to_local(pose).position.length() > ROUNDING * (1.0 + body.origin.position.length());
    let turns = (now.rotation.inverse() * pose.rotation).xyz.length() > ROUNDING;
    let edits = [
        (moves, BodyEdit::ExactPosition(pose.position)),
        (turns, BodyEdit::Rotation(pose.rotation.into())),
        (
            body.linear_velocity != Vec3::ZERO,
            BodyEdit::LinearVelocity(Vec3::ZERO),
        ),
        (
            body.angular_velocity != Vec3::ZERO,
            BodyEdit::AngularVelocity(Vec3::ZERO),
        ),
    ];
    for (_, edit) in edits.into_iter().filter(|(differs, _)| *differs) {
        control.edit(entity, edit);
    }
}

/// Draws the handles or the spring, and outlines the body that a click would pick.
pub fn draw(
    (pointer, mouse, selection): (Res<Pointer>, Res<Mouse>, Res<DebugSelection>),
    picker: Picker,
    settings: Res<DebugDraw>,
    mut thick: Gizmos<HandleGizmos>,
    (mut scene, mut overlay): (Gizmos<PhysicsGizmos>, Gizmos<PhysicsOverlayGizmos>),
) {
    let (physics, stage) = (&*picker.physics, picker.cameras.stage());
    let (origin, pen) = (physics.origin(), &mut Pen::new(&mut thick, stage));
    let hover = pointer
        .on_scene()
        .and_then(|pixel| Some((picker.lens_at(pixel)?, pixel)));
    let pressed = mouse.press.and_then(|press| picker.lens_at(press.at));
    let Some(lens) = pressed
        .or(hover.map(|(lens, _)| lens))
        .or(picker.cameras.main())
    else {
        return;
    };
    let (selected, mut lit) = (selection.body_id(physics), None);
    if let Some(pose) = selected.map(|id| physics.shown().state.body(id).pose().relative_to(origin))
    {
        match mouse.held().map(|(_, drag)| drag) {
            Some(Drag::Handle(grip)) => {
                Handle::draw_all(lens, pose.position, Some(grip.handle), true, pen);
                grip.draw_guide(lens, origin, pose, &mut Pen::new(&mut overlay, stage));
            }
            Some(Drag::Spring(Spring {
                anchor,
                target: Some(target),
                ..
            })) => {
                let target = (target - origin).as_vec3();
                pen.color(palette::HIGHLIGHT).line(pose * anchor, target);
                pen.cube(target, 6.0 * lens.metres_per_pixel(target));
            }
            _ if selection.is_choosing_other => {}
            _ => {
                lit = hover.and_then(|(_, pixel)| Handle::at(lens, pose.position, pixel));
                Handle::draw_all(lens, pose.position, lit, false, pen);
            }
        }
    }
    let hover = hover.filter(|_| lit.is_none() && mouse.press.is_none());
    let pointed_at = hover
        .and_then(|(lens, pixel)| picker.body(lens, pixel))
        .map(|(id, _)| id)
        // The pointer is nearly always over some scenery, whose outline would flicker as it passed.
        .filter(|&id| !physics.shown().state.body(id).is_static());
    let pens = [Pen::new(&mut scene, stage), Pen::new(&mut overlay, stage)];
    for (body, mut pen) in [pointed_at, mouse.hovered_row].into_iter().zip(pens) {
        if let Some(id) = body.filter(|&id| Some(id) != selected) {
            let (simulation, color) = (physics.shown(), palette::SELECTED.with_alpha(0.6));
            let parts = simulation.parts_of(id).take(settings.limit);
            let colored = parts.map(|id| (simulation.part(id), color.into()));
            outline(colored, origin, Some(lens), &mut pen);
        }
    }
}

impl DebugSelection {
    /// Selects a body. If it is a different one, the selected contacts are cleared. If a second body has been asked
    /// for, this sets `other` instead.
    pub(super) fn select(&mut self, body: Option<Entity>) {
        if self.is_choosing_other && body.is_some() {
            (self.other, self.is_choosing_other) = (body, false);
        } else if self.body != body {
            *self = Self { body, ..default() };
        }
    }
}

#[derive(Clone, Copy)]
pub struct Spring {
    /// The point that was grabbed, relative to the body's origin.
    pub anchor: Vec3,
    /// Where that was at the press. The pointer moves in the plane through it that faces the camera.
    pub grabbed_at: DVec3,
    /// `None` until the pointer has moved, so that a click disturbs nothing.
    pub target: Option<DVec3>,
}
