//! A camera that orbits, pans and zooms. It leaves the left button alone, for picking.

use std::f32::consts::FRAC_PI_2;

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_egui::input::EguiWantsInput;

use crate::debug::PhysicsInspector;
use crate::{OriginMoved, PhysicsOrigin, WorldId};

const RADIANS_PER_PIXEL: f32 = 0.005;
/// How much the logarithm of the distance changes with a notch of the wheel.
const ZOOM_PER_LINE: f32 = 0.12;
/// Short of straight up or down, where a drag would flip the view.
const MAX_PITCH: f32 = FRAC_PI_2 - 0.01;
const MIN_DISTANCE: f32 = 0.05;
const MAX_DISTANCE: f32 = 1e8;
/// The fraction of the window's width or height that framed points fill.
const FILL: f32 = 0.9;

/// The position of the viewer's camera, whose `Transform` follows it. It frames the first bodies that appear, unless
/// the app has already moved it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[require(Camera3d)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus::viewer"]
#[non_exhaustive]
pub struct OrbitCamera {
    /// The point that the camera looks at and turns about. It is relative to the origin, and shifts with it.
    pub focus: Vec3,
    /// The distance from the focus, in metres.
    pub distance: f32,
    /// The turn about Y from the +Z axis, in radians.
    pub yaw: f32,
    /// The angle above the horizon, in radians.
    pub pitch: f32,
    /// The rotation of the horizon that `yaw` and `pitch` are measured from, for a scene in which Y is not up.
    #[reflect(default)]
    pub horizon: Quat,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            focus: Vec3::ZERO,
            distance: 15.0,
            yaw: 0.35,
            pitch: 0.38,
            horizon: Quat::IDENTITY,
        }
    }
}

impl OrbitCamera {
    fn rotation(&self) -> Quat {
        self.horizon * Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }

    fn transform(&self) -> Transform {
        let rotation = self.rotation();
        Transform::from_translation(self.focus + rotation * Vec3::Z * self.distance)
            .with_rotation(rotation)
    }

    /// Moves, without turning, to the nearest place from which all the points are in view.
    pub(super) fn frame(&mut self, points: &[Vec3], lens: &PerspectiveProjection) {
        if points.is_empty() {
            return;
        }
        let to_view = self.rotation().inverse();
        let slope = Vec2::new(lens.aspect_ratio, 1.0) * half_height(lens) * FILL;
        // Slide the four sides of the view inwards until each touches a point.
        let (mut low, mut high, mut depth) = (Vec2::INFINITY, Vec2::NEG_INFINITY, 0.0);
        for point in points.iter().map(|point| to_view * *point) {
            low = low.min(point.xy() - slope * point.z);
            high = high.max(point.xy() + slope * point.z);
            depth += point.z / points.len() as f32;
        }
        let eye_depth = ((high - low) / (2.0 * slope)).max_element();
        self.focus = self.rotation() * low.midpoint(high).extend(depth);
        self.distance = (eye_depth - depth).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    /// Focuses on a sphere, from the distance at which it fills the view's height.
    pub(super) fn close_in(&mut self, center: Vec3, radius: f32, lens: &PerspectiveProjection) {
        self.focus = center;
        self.distance = (radius / half_height(lens)).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    fn orbit(&mut self, pixels: Vec2) {
        self.yaw -= pixels.x * RADIANS_PER_PIXEL;
        self.pitch = (self.pitch + pixels.y * RADIANS_PER_PIXEL).clamp(-MAX_PITCH, MAX_PITCH);
    }

    /// Pans so that points at the focus's distance stay under the pointer.
    fn pan(&mut self, window_heights: Vec2, lens: &PerspectiveProjection) {
        let metres = window_heights * 2.0 * half_height(lens) * self.distance;
        self.focus += self.rotation() * Vec3::new(-metres.x, metres.y, 0.0);
    }

    fn zoom(&mut self, lines: f32) {
        let distance = self.distance * ops::exp(-lines * ZOOM_PER_LINE);
        self.distance = distance.clamp(MIN_DISTANCE, MAX_DISTANCE);
    }
}

/// Half the view's height, one metre from the eye.
fn half_height(lens: &PerspectiveProjection) -> f32 {
    ops::tan(0.5 * lens.fov)
}

pub(super) fn list_controls(mut inspector: If<ResMut<PhysicsInspector>>) {
    let controls = [
        ("Right drag", "Orbit"),
        ("Middle drag", "Pan, or Shift and right drag"),
        ("Wheel", "Zoom"),
        ("F", "Go up to the selected body"),
        ("Home", "See the whole scene"),
    ];
    inspector.viewer_controls.splice(..0, controls);
}

/// A drag that began on the scene continues over a panel. One that began on a panel is ignored.
#[derive(Default)]
pub(super) struct Drag {
    on_scene: bool,
    last_pointer: Option<Vec2>,
}

pub(super) fn steer(
    camera: Single<(&mut OrbitCamera, &Projection)>,
    window: Single<&Window, With<PrimaryWindow>>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    scroll: Res<AccumulatedMouseScroll>,
    egui: Option<Res<EguiWantsInput>>,
    mut drag: Local<Drag>,
) {
    let (mut camera, Projection::Perspective(lens)) = camera.into_inner() else {
        return;
    };
    let pointer_is_free = !egui.is_some_and(|egui| egui.wants_any_pointer_input());
    if pointer_is_free && scroll.delta.y != 0.0 {
        camera.zoom(match scroll.unit {
            MouseScrollUnit::Line => scroll.delta.y,
            MouseScrollUnit::Pixel => {
                scroll.delta.y / MouseScrollUnit::SCROLL_UNIT_CONVERSION_FACTOR
            }
        });
    }

    // Use the cursor's movement, since raw mouse motion is wrong on tablets and remote desktops.
    let pointer = window.cursor_position();
    let travel = pointer
        .zip(drag.last_pointer)
        .map_or(Vec2::ZERO, |(now, last)| now - last);
    drag.last_pointer = pointer;
    if buttons.any_just_pressed([MouseButton::Right, MouseButton::Middle]) {
        drag.on_scene = pointer_is_free;
    } else if drag.on_scene && travel != Vec2::ZERO {
        let right = buttons.pressed(MouseButton::Right);
        let shift = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
        if buttons.pressed(MouseButton::Middle) || (right && shift) {
            camera.pan(travel / window.height(), lens);
        } else if right {
            camera.orbit(travel);
        }
    }
}

pub(super) fn place(mut cameras: Query<(&OrbitCamera, &mut Transform), Changed<OrbitCamera>>) {
    for (camera, mut transform) in &mut cameras {
        *transform = camera.transform();
    }
}

pub(super) fn follow_with_origin(
    camera: Single<Entity, With<OrbitCamera>>,
    mut origin: ResMut<PhysicsOrigin>,
) {
    origin.follow(*camera);
}

pub(super) fn shift_focus(
    moved: On<OriginMoved>,
    mut cameras: Query<&mut OrbitCamera, Without<ChildOf>>,
) {
    if moved.world != WorldId::Main {
        return;
    }
    // One that has not been placed yet is still waiting to frame the first bodies.
    for mut camera in cameras
        .iter_mut()
        .filter(|it| **it != OrbitCamera::default())
    {
        camera.focus = (camera.focus.as_dvec3() - moved.shift).as_vec3();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a point is in the window, whose edges are at -1 and 1.
    fn project(camera: &OrbitCamera, lens: &PerspectiveProjection, point: Vec3) -> Vec2 {
        let clip = Mat4::perspective_rh(lens.fov, lens.aspect_ratio, 0.1, 1000.0);
        (clip * camera.transform().to_matrix().inverse())
            .project_point3(point)
            .xy()
    }

    #[test]
    fn framed_points_are_all_in_view_and_fill_it() {
        let lens = PerspectiveProjection {
            aspect_ratio: 16.0 / 9.0,
            ..default()
        };
        let points = [
            vec3(90.0, 0.0, 3.0),
            vec3(110.0, 4.0, -6.0),
            vec3(100.0, 9.0, 0.0),
        ];
        let mut camera = OrbitCamera::default();
        camera.frame(&points, &lens);
        let reach = points.map(|point| project(&camera, &lens, point).abs().max_element());
        assert!(
            (reach.into_iter().fold(0.0, f32::max) - FILL).abs() < 1e-3,
            "{reach:?}"
        );
    }

    #[test]
    fn panning_keeps_the_focus_under_the_pointer() {
        let (lens, mut camera) = (PerspectiveProjection::default(), OrbitCamera::default());
        camera.pan(vec2(0.25, 0.1), &lens);
        assert!(project(&camera, &lens, Vec3::ZERO).abs_diff_eq(vec2(0.5, -0.2), 1e-4));
    }
}
