//! The debugger in an app with a make-believe window and camera, and no renderer.

mod casters;
mod couplings;
mod drawing;
mod fluids;
mod loads;
mod mouse;
mod panels;
#[cfg(feature = "gltf")]
mod ragdolls;
mod vehicles;
mod worlds;

use bevy::camera::{RenderTargetInfo, Viewport};
use bevy::gizmos::{GizmoAsset, GizmoHandles};
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::MouseButtonInput;
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowEvent};
use bevy_impetus::debug::{DebugDraw, DebugSelection};
use bevy_impetus::prelude::*;

use crate::support::{Rig, at};

const WINDOW: Vec2 = vec2(1280.0, 720.0);
const RED: Srgba = Srgba::RED;
const BLUE: Srgba = Srgba::rgb(0.0, 0.3, 1.0);

/// The camera is 10 m along +Z and 3 m up, and looks at (0, 0.5, 0).
fn rig<M>(debugger: impl bevy::app::Plugins<M>) -> Rig {
    rig_with_assets(default(), debugger)
}

fn rig_with_assets<M>(assets: AssetPlugin, debugger: impl bevy::app::Plugins<M>) -> Rig {
    let gizmo_assets = |app: &mut App| _ = app.init_asset::<GizmoAsset>();
    let bevy = (assets, TransformPlugin, InputPlugin, gizmo_assets);
    let mut rig = Rig::with_plugins((bevy, PhysicsPlugins::default(), debugger));
    rig.spawn((Window::default(), PrimaryWindow));
    let eye = at(0.0, 3.0, 10.0).looking_at(0.5 * Vec3::Y, Vec3::Y);
    rig.spawn((camera(0, None, Projection::default()), eye, MainCamera));
    rig
}

#[derive(Component)]
struct MainCamera;

/// With the values that a renderer would work out.
fn camera(order: isize, viewport: Option<Viewport>, mut projection: Projection) -> impl Bundle {
    let size = viewport
        .as_ref()
        .map_or(WINDOW, |it| it.physical_size.as_vec2());
    projection.update(size.x, size.y);
    let mut camera = Camera {
        order,
        viewport,
        ..default()
    };
    camera.computed.clip_from_view = projection.get_clip_from_view();
    camera.computed.target_info = Some(RenderTargetInfo {
        physical_size: WINDOW.as_uvec2(),
        scale_factor: 1.0,
    });
    (Camera3d::default(), camera)
}

impl Rig {
    fn draw(&mut self) -> Mut<'_, DebugDraw> {
        self.world_mut().resource_mut()
    }

    fn select(&mut self, body: Entity) {
        self.world_mut().resource_mut::<DebugSelection>().body = Some(body);
    }

    fn selected(&self) -> Option<Entity> {
        self.world().resource::<DebugSelection>().body
    }

    fn the<C: Component>(&mut self) -> Entity {
        let world = self.world_mut();
        world
            .query_filtered::<Entity, With<C>>()
            .single(world)
            .unwrap()
    }

    /// All the lines of the last frame.
    fn lines(&self) -> Vec<([Vec3; 2], LinearRgba)> {
        let assets = self.world().resource::<Assets<GizmoAsset>>();
        let handles = self.world().resource::<GizmoHandles>().handles().values();
        let buffers = handles
            .flatten()
            .map(|handle| assets.get(handle).unwrap().buffer());
        let lines = buffers.flat_map(|buffer| {
            let ends = buffer.list_positions.as_chunks().0.iter().copied();
            ends.zip(buffer.list_colors.iter().copied().step_by(2))
        });
        lines.collect()
    }

    /// Both ends of each line of a colour.
    fn ends(&self, color: Srgba) -> Vec<Vec3> {
        let lines = self
            .lines()
            .into_iter()
            .filter(|line| line.1 == color.into());
        lines.flat_map(|line| line.0).collect()
    }

    /// The middles of the red cubes, which have twelve lines each.
    fn contact_points(&self) -> Vec<Vec3> {
        let corners = self.ends(RED);
        corners
            .chunks(24)
            .map(|cube| cube.iter().sum::<Vec3>() / 24.0)
            .collect()
    }

    fn pixel(&mut self, point: Vec3) -> Vec2 {
        let camera = self.the::<MainCamera>();
        self.get::<Camera>(camera)
            .world_to_viewport(self.get(camera), point)
            .unwrap()
    }

    fn move_to(&mut self, position: Vec2) {
        let window = self.the::<PrimaryWindow>();
        let moved = CursorMoved {
            window,
            position,
            delta: None,
        };
        self.world_mut()
            .write_message(WindowEvent::CursorMoved(moved));
    }

    fn left_button(&mut self, state: ButtonState) {
        let window = self.the::<PrimaryWindow>();
        let click = MouseButtonInput {
            button: MouseButton::Left,
            state,
            window,
        };
        self.world_mut().write_message(click);
        self.world_mut()
            .write_message(WindowEvent::MouseButtonInput(click));
    }

    /// Presses, moves and holds for a frame.
    fn hold(&mut self, from: Vec2, to: Vec2) {
        self.move_to(from);
        self.left_button(ButtonState::Pressed);
        self.update();
        self.move_to(to);
        self.update();
    }

    fn drag(&mut self, from: Vec2, to: Vec2) {
        self.hold(from, to);
        self.left_button(ButtonState::Released);
        self.update();
    }

    fn click_on(&mut self, point: Vec3) {
        let pixel = self.pixel(point);
        self.drag(pixel, pixel);
    }

    fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        let window = self.the::<PrimaryWindow>();
        let (logical_key, text, repeat) = (Key::Dead(None), None, false);
        self.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text,
            repeat,
            window,
        });
    }

    fn tap(&mut self, key: KeyCode) {
        self.key(key, ButtonState::Pressed);
        self.key(key, ButtonState::Released);
        self.update();
    }
}
