//! The ground, and what stands on it. The road runs along -Z, over the jump and then the bridge.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::scene::BodyColor;

const SIZE: f32 = 240.0;
const CELLS: u16 = 96;
pub const WATER_LEVEL: f32 = -1.6;
pub const LAKE: Vec3 = vec3(34.0, WATER_LEVEL, -30.0);
/// The bridge crosses an arm of the lake.
const SPAN: f32 = 16.0;
const PLANKS: u16 = 26;

const GRASS: BodyColor = BodyColor([0x7f, 0xa6, 0x5a]);
const ORANGE: BodyColor = BodyColor([0xf2, 0x8c, 0x28]);
const STONE: BodyColor = BodyColor([0xb9, 0xb2, 0xa4]);
const WOOD: [BodyColor; 2] = [BodyColor([0xc0, 0x8a, 0x50]), BodyColor([0xcf, 0x9a, 0x5f])];
const DRY: Friction = Friction::new(1.0);

pub fn spawn(mut commands: Commands) {
    let line = |index: u16| SIZE * (f32::from(index) / f32::from(CELLS) - 0.5);
    let heights =
        (0..=CELLS).map(|x| Vec::from_iter((0..=CELLS).map(|z| height(line(x), line(z)))));
    let terrain = Collider::heightfield(heights.collect(), vec3(SIZE, 1.0, SIZE));
    commands.spawn((Name::new("ground"), RigidBody::Static, terrain, DRY, GRASS));

    let water = Fluid::default().with_wave(Wave::new(0.08, 7.0, vec3(1.0, 0.0, 0.4)));
    let place = Transform::from_translation(LAKE - vec3(10.0, 3.0, 0.0));
    commands.spawn((
        Name::new("lake"),
        water,
        Collider::cuboid(100.0, 6.0, 64.0),
        place,
    ));

    let slope = Transform::from_xyz(0.0, 0.25, 20.0).with_rotation(Quat::from_rotation_x(0.2));
    commands.spawn((
        Name::new("jump"),
        RigidBody::Static,
        Collider::cuboid(5.0, 0.6, 7.0),
        slope,
        DRY,
        STONE,
    ));
    bridge(&mut commands);
    for (x, index) in (0..20_u8).flat_map(|it| [(-5.0, it), (5.0, it)]) {
        let place = Transform::from_xyz(x, 0.35, 64.0 - 4.0 * f32::from(index));
        commands.spawn((
            RigidBody::Dynamic,
            Collider::cone(0.25, 0.7),
            Mass(3.0),
            place,
            ORANGE,
        ));
    }
    for (row, column) in
        (0..4_u8).flat_map(|row| (row..4).map(move |it| (f32::from(row), f32::from(it))))
    {
        let place = Transform::from_xyz(0.85 * (column - 0.5 * row - 1.5), 0.4 + 0.8 * row, -65.0);
        commands.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.8, 0.8, 0.8),
            Mass(15.0),
            place,
            WOOD[1],
        ));
    }
}

/// Hills rise beside the road and at the edges, and the lake and its arm are dug out of them.
fn height(x: f32, z: f32) -> f32 {
    let beyond = |distance: f32, from: f32, to: f32| {
        SmoothStepCurve.sample_clamped((distance - from) / (to - from))
    };
    let hills = 2.0 * (1.0 + ops::sin(x / 9.0) * ops::cos(z / 11.0)) * beyond(x.abs(), 7.0, 25.0);
    let rim = 12.0 * beyond(x.abs().max(z.abs()), 95.0, 120.0);
    let lake = beyond(vec2(x, z).distance(LAKE.xz()), 16.0, 28.0);
    let arm = beyond(
        (vec2(x - x.clamp(-14.0, LAKE.x), z - LAKE.z)).length(),
        3.0,
        9.0,
    );
    (-4.5_f32).lerp(hills + rim, lake.min(arm))
}

/// Planks on hinges, which are 0.3% longer than the span, between two abutments.
fn bridge(commands: &mut Commands) {
    let [near, far] = [1.0, -1.0].map(|side| {
        let place = Transform::from_xyz(0.0, -1.49, LAKE.z + side * (0.5 * SPAN + 2.0));
        commands
            .spawn((
                RigidBody::Static,
                Collider::cuboid(6.0, 3.0, 4.0),
                place,
                DRY,
                STONE,
            ))
            .id()
    });
    let pitch = SPAN / f32::from(PLANKS);
    let (mut last, mut end) = (near, vec3(0.0, 1.45, -2.0));
    for index in 0..=PLANKS {
        let half = Vec3::Z * 0.5015 * pitch;
        let (next, start) = if index == PLANKS {
            (far, vec3(0.0, 1.45, 2.0))
        } else {
            let place = Transform::from_xyz(
                0.0,
                -0.04,
                LAKE.z + 0.5 * SPAN - pitch * (f32::from(index) + 0.5),
            );
            let plank = (
                RigidBody::Dynamic,
                Collider::cuboid(4.5, 0.1, pitch - 0.05),
                Mass(40.0),
                DRY,
            );
            (
                commands
                    .spawn((plank, place, WOOD[usize::from(index % 2)]))
                    .id(),
                half,
            )
        };
        let hinge = RevoluteJoint::new(last, next).with_hinge_axis(Vec3::X);
        commands.spawn(hinge.with_local_anchor1(end).with_local_anchor2(start));
        (last, end) = (next, -half);
    }
}
