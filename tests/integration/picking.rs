//! Bevy's picking, from a make-believe pointer and camera to an observer.

use bevy::camera::{NormalizedRenderTarget, RenderTargetInfo};
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};
use bevy::picking::{InteractionPlugin, PickingPlugin, PickingSettings};
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowRef};
use bevy_impetus::prelude::*;

use crate::support::{Rig, assert_near, at};

const SIZE: UVec2 = UVec2::splat(600);
const SEE_THROUGH: Pickable = Pickable {
    should_block_lower: false,
    is_hoverable: true,
};
const SHIELD: Pickable = Pickable {
    should_block_lower: true,
    is_hoverable: false,
};

/// The entities whose observers were reached, with the hit.
#[derive(Resource, Default)]
struct Clicks(Vec<(Entity, Pointer<Click>)>);

#[derive(Deref, DerefMut)]
struct Desk {
    #[deref]
    rig: Rig,
    screen: NormalizedRenderTarget,
}

impl Desk {
    fn new() -> Self {
        let picking = (PickingPlugin, InteractionPlugin, PhysicsPickingPlugin);
        let mut rig = Rig::with_plugins((PhysicsPlugins::default(), picking));
        rig.init_resource::<Clicks>()
            .insert_resource(PickingSettings {
                is_window_picking_enabled: false,
                ..default()
            });
        rig.spawn(PointerId::Mouse);
        let window = rig.spawn((Window::default(), PrimaryWindow));
        let window = WindowRef::Primary.normalize(Some(window)).unwrap();
        let screen = NormalizedRenderTarget::Window(window);
        Self { rig, screen }
    }

    /// It is 10 m along +Z, and looks along -Z.
    fn camera(&mut self, x: f32, order: isize) -> Entity {
        let mut camera = Camera { order, ..default() };
        camera.computed.clip_from_view = Projection::default().get_clip_from_view();
        camera.computed.target_info = Some(RenderTargetInfo {
            physical_size: SIZE,
            scale_factor: 1.0,
        });
        self.spawn((camera, GlobalTransform::from_xyz(x, 0.0, 10.0)))
    }

    fn observed(&mut self, bundle: impl Bundle) -> Entity {
        let note = |click: On<Pointer<Click>>, mut clicks: ResMut<Clicks>| {
            clicks.0.push((click.entity, click.event().clone()));
        };
        self.world_mut().spawn(bundle).observe(note).id()
    }

    fn ball(&mut self, x: f32, z: f32) -> Entity {
        self.observed((Collider::sphere(0.5), at(x, 0.0, z)))
    }

    /// Clicks the middle of the window, and returns the entities that heard of it, sorted.
    fn click(&mut self) -> Vec<Entity> {
        self.insert_resource(Clicks::default());
        self.step(1);
        let location = Location {
            target: self.screen.clone(),
            position: 0.5 * SIZE.as_vec2(),
        };
        for action in [
            PointerAction::Move { delta: Vec2::ONE },
            PointerAction::Press(PointerButton::Primary),
            PointerAction::Release(PointerButton::Primary),
        ] {
            let input = PointerInput::new(PointerId::Mouse, location.clone(), action);
            self.world_mut().write_message(input);
            self.step(1);
        }
        sorted(self.world().resource::<Clicks>().0.iter().map(|it| it.0))
    }
}

fn sorted(entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    let mut entities = Vec::from_iter(entities);
    entities.sort();
    entities
}

#[test]
fn a_click_reaches_the_observer_of_the_nearest_collider_and_then_its_body() {
    let mut desk = Desk::new();
    let camera = desk.camera(0.0, 0);
    desk.ball(0.0, -3.0);
    desk.ball(2.0, 5.0);
    let body = desk.observed(RigidBody::Static);
    let part = desk.ball(0.0, 1.0);
    desk.insert(part, ChildOf(body));
    assert_eq!(desk.click(), sorted([part, body]));

    let (first, click) = &desk.world().resource::<Clicks>().0[0];
    assert_eq!((*first, click.hit.camera), (part, camera));
    assert_near(click.hit.position.unwrap(), Vec3::Z * 1.5, 1e-4);
    assert_near(click.hit.normal.unwrap(), Vec3::Z, 1e-4);
}

#[test]
fn pickable_works_on_a_collider_and_on_its_body() {
    let mut desk = Desk::new();
    desk.camera(0.0, 0);
    let [front, back, _] = [2.0, 0.0, -2.0].map(|z| desk.ball(0.0, z));
    let body = desk.observed(RigidBody::Static);
    desk.insert(front, ChildOf(body));
    for (holder, heard) in [(front, vec![front, body, back]), (body, vec![body, back])] {
        desk.insert(holder, Pickable::IGNORE);
        assert_eq!(desk.click(), [back]);
        desk.insert(holder, SHIELD);
        assert_eq!(desk.click(), []);
        desk.insert(holder, SEE_THROUGH);
        assert_eq!(desk.click(), sorted(heard));
        desk.entity(holder).remove::<Pickable>();
    }
}

#[test]
fn the_active_camera_with_the_highest_order_wins() {
    let mut desk = Desk::new();
    let [_, top] = [(0.0, 0), (20.0, 1)].map(|(x, order)| desk.camera(x, order));
    let (near, far) = (desk.ball(0.0, 8.0), desk.ball(20.0, -50.0));
    assert_eq!(desk.click(), [far]);
    desk.get_mut::<Camera>(top).order = -1;
    assert_eq!(desk.click(), [near]);
    desk.entity(near).despawn();
    desk.get_mut::<Camera>(top).is_active = false;
    assert_eq!(desk.click(), []);
}

#[test]
fn markers_and_a_cameras_filter_narrow_what_is_picked() {
    let mut desk = Desk::new();
    let camera = desk.camera(0.0, 0);
    let [front, middle, back] = [2.0, 0.0, -2.0].map(|z| desk.ball(0.0, z));
    desk.insert(back, CollisionLayers::new(0b10, LayerMask::ALL));
    desk.insert(camera, PhysicsPickingFilter::from_mask(0b10));
    assert_eq!(desk.click(), [back]);
    let filter = PhysicsPickingFilter::from_excluded_entities([front]);
    desk.insert(camera, filter);
    assert_eq!(desk.click(), [middle]);

    desk.insert_resource(PhysicsPickingSettings {
        require_markers: true,
    });
    desk.insert(back, PhysicsPickable);
    assert_eq!(desk.click(), []);
    desk.insert(camera, PhysicsPickable);
    assert_eq!(desk.click(), [back]);
}

#[test]
fn a_further_world_is_picked_where_it_is_drawn_unless_it_is_hidden() {
    let mut desk = Desk::new();
    desk.camera(0.0, 0);
    let back = desk.ball(0.0, -3.0);
    let place = at(4.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let world = desk.spawn((
        SeparateWorld,
        place,
        GlobalTransform::from(place),
        InheritedVisibility::VISIBLE,
    ));
    let front = desk.ball(-2.0, 0.0);
    desk.insert(front, ChildOf(world));
    assert_eq!(desk.click(), [front]);
    let hit = &desk.world().resource::<Clicks>().0[0].1.hit;
    assert_near(hit.position.unwrap(), Vec3::Z, 1e-4);
    desk.insert(world, InheritedVisibility::HIDDEN);
    assert_eq!(desk.click(), [back]);
}
