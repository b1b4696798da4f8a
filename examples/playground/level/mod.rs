//! Makes `assets/playground.glb`. The game finds what moves by the names of the nodes.

pub mod glb;
pub mod solids;

use bevy::prelude::*;
use glb::{Model, Paint};
use solids::{Faces, block, drum, gem, wedge};

const LAWN: [Paint; 2] = [Paint::matt("Lawn", 0x7fb65c), Paint::matt("Mown", 0x74ab54)];
const STONE: Paint = Paint::matt("Stone", 0xd9c9a8);
const PAVING: [Paint; 2] = [
    Paint::matt("Paving", 0xeee4cc),
    Paint::matt("Slabs", 0xe2d4b6),
];
const BRICK: Paint = Paint::matt("Brick", 0xc9775a);
const ROCK: Paint = Paint::matt("Rock", 0x8d8a86);
const PLANKS: Paint = Paint::matt("Planks", 0xd49a52);
const TIMBER: Paint = Paint::matt("Timber", 0x8a5a33);
const LEAVES: Paint = Paint::matt("Leaves", 0x3f8a55);
const TEAL: Paint = Paint::matt("Teal", 0x2f9ea8);
const CREAM: Paint = Paint::matt("Cream", 0xf6f1e4);
const GOLD: Paint = Paint::matt("Gold", 0xffc233).glowing();

/// The height of both terraces and the turntable between them.
const TERRACE: f32 = 2.0;
const TOWER: f32 = 6.0;

/// The bytes of the file.
pub fn generate() -> Vec<u8> {
    let mut model = Model::default();
    garden(&mut model);
    terraces(&mut model);
    machines(&mut model);
    toys(&mut model);
    crates(&mut model);
    gems(&mut model);
    trees(&mut model);
    model.into_glb()
}

fn garden(model: &mut Model) {
    let [light, dark] = chequer(vec3(-14.0, 0.0, -14.0), 14, 14);
    let cliff = drum(4, [-9.0, -0.01], [8.0, 19.8], 0.5);
    model.place(
        "Garden",
        Vec3::ZERO,
        &[(LAWN[0], light), (LAWN[1], dark), (ROCK, cliff)],
    );
    // The south side is open, so that there is somewhere to fall.
    let walls = [
        block([-14.0, 0.0, -14.0], [14.0, 0.7, -13.5]),
        block([-14.0, 0.0, -13.5], [-13.5, 0.7, 14.0]),
        block([13.5, 0.0, -13.5], [14.0, 0.7, 14.0]),
    ];
    model.place("Walls", Vec3::ZERO, &[(STONE, walls.concat())]);
}

fn terraces(model: &mut Model) {
    platform(model, "West terrace", vec3(-11.6, TERRACE, -12.0), 4, 4);
    platform(model, "East terrace", vec3(3.6, TERRACE, -12.0), 4, 4);
    platform(model, "Tower", vec3(8.0, TOWER, -12.4), 2, 2);
    platform(model, "Plinth", vec3(-9.0, 1.8, 5.0), 1, 1);

    let stair = |step: u8| {
        let (top, front) = (0.2 * f32::from(step + 1), -0.5 - 0.35 * f32::from(step));
        (
            PAVING[usize::from(step % 2)],
            block([-9.0, 0.0, front - 0.35], [-6.0, top, front]),
        )
    };
    model.place(
        "Stairs",
        Vec3::ZERO,
        &(0..10).map(stair).collect::<Vec<_>>(),
    );
    let banisters = [-9.4, -6.0].map(|x| wedge([x, x + 0.4], [-0.3, -4.0], [0.4, TERRACE + 0.4]));
    model.place("Banisters", Vec3::ZERO, &[(STONE, banisters.concat())]);
    model.place(
        "Ramp",
        Vec3::ZERO,
        &[(PAVING[0], wedge([6.0, 9.0], [2.0, -4.0], [0.0, TERRACE]))],
    );
    model.place(
        "Steep ramp",
        Vec3::ZERO,
        &[(ROCK, wedge([9.6, 11.6], [-2.8, -4.0], [0.0, TERRACE]))],
    );
}

/// Brick walls under a paved top, whose corner is at `corner`.
fn platform(model: &mut Model, name: &str, corner: Vec3, columns: u8, rows: u8) {
    let far = corner + 2.0 * vec3(columns.into(), 0.0, rows.into());
    let (inner, rim) = (vec3(0.1, 0.0, 0.1), corner.y - 0.25);
    let walls = block((corner + inner).with_y(0.0), (far - inner).with_y(rim));
    let mut coping = block(corner.with_y(rim), far);
    coping.retain(|face| face.iter().any(|point| point.y < corner.y));
    let [light, dark] = chequer(corner, columns, rows);
    let parts = [
        (BRICK, walls),
        (STONE, coping),
        (PAVING[0], light),
        (PAVING[1], dark),
    ];
    model.place(name, Vec3::ZERO, &parts);
}

/// Level squares of 2 m, sorted into two colours.
fn chequer(corner: Vec3, columns: u8, rows: u8) -> [Faces; 2] {
    let mut colours = [Faces::new(), Faces::new()];
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let point =
            |[x, z]: [u8; 2]| corner + 2.0 * vec3((column + x).into(), 0.0, (row + z).into());
        let square = [[0, 0], [0, 1], [1, 1], [1, 0]].map(point);
        colours[usize::from((column + row) % 2)].push(square.into());
    }
    colours
}

fn machines(model: &mut Model) {
    let mut disc = drum(24, [-0.3, 0.0], [3.5, 3.5], 0.0);
    let top = disc.pop().unwrap_or_default();
    let sector = |index: usize| {
        let face = vec![Vec3::ZERO, top[index], top[(index + 1) % top.len()]];
        ([TEAL, CREAM][index / 3 % 2], vec![face])
    };
    let parts: Vec<_> = (0..top.len()).map(sector).chain([(TEAL, disc)]).collect();
    model.place("Turntable", vec3(0.0, TERRACE, -8.0), &parts);
    let column = drum(12, [0.0, TERRACE - 0.3], [1.1, 0.6], 0.0);
    model.place("Column", vec3(0.0, 0.0, -8.0), &[(STONE, column)]);

    // A piston leaves no pit to be crushed in.
    let deck = block([-1.2, -0.2, -1.2], [1.2, 0.0, 1.2]);
    let piston = block([-1.1, TERRACE - TOWER - 0.2, -1.1], [1.1, -0.2, 1.1]);
    model.place(
        "Lift",
        vec3(6.75, TERRACE + 0.05, -10.4),
        &[(TEAL, deck), (CREAM, piston)],
    );
}

/// A tunnel to crouch through, a seesaw, a conveyor, and a bumper at the end of that.
fn toys(model: &mut Model) {
    let walls = [-1.2, 0.9].map(|z| block([-1.5, 0.0, z], [1.5, 1.25, z + 0.3]));
    let roof = block([-1.6, 1.25, -1.3], [1.6, 1.45, 1.3]);
    model.place(
        "Tunnel",
        vec3(-4.5, 0.0, 10.5),
        &[(BRICK, walls.concat()), (STONE, roof)],
    );

    model.place(
        "Fulcrum",
        vec3(5.0, 0.0, 9.2),
        &[(STONE, block([-0.12, 0.0, -0.6], [0.12, 0.4, 0.6]))],
    );
    model.place(
        "Seesaw",
        vec3(5.0, 0.55, 9.2),
        &[(PLANKS, block([-2.5, -0.05, -0.7], [2.5, 0.05, 0.7]))],
    );

    let slat = |index: u8| {
        let x = 0.5 * f32::from(index) - 3.0;
        (
            [TEAL, CREAM][usize::from(index % 2)],
            block([x, 0.0, -0.7], [x + 0.5, 0.12, 0.7]),
        )
    };
    model.place(
        "Conveyor",
        vec3(5.0, 0.0, 11.5),
        &Vec::from_iter((0..12).map(slat)),
    );
    model.place(
        "Bumper",
        vec3(8.7, 0.0, 11.5),
        &[(GOLD, drum(12, [0.0, 1.4], [0.6, 0.6], 0.0))],
    );
}

fn crates(model: &mut Model) {
    const HALF: f32 = 0.45;
    let batten = |axis: usize, corner: u8| {
        let signs = vec3(
            0.0,
            f32::from(corner & 1) - 0.5,
            f32::from(corner >> 1) - 0.5,
        ) * 2.0;
        let turned = |it: Vec3| [it, it.zxy(), it.yzx()][axis];
        let length = if axis == 0 { HALF } else { HALF - 0.12 };
        let (middle, half) = (
            turned(signs * (HALF - 0.06)),
            turned(vec3(length, 0.06, 0.06)),
        );
        block(middle - half, middle + half)
    };
    let frame = (0..3).flat_map(|axis| (0..4).flat_map(move |corner| batten(axis, corner)));
    let boards = block([0.03 - HALF; 3], [HALF - 0.03; 3]);
    let mesh = model.mesh("Box", &[(TIMBER, frame.collect()), (PLANKS, boards)]);
    let pile = [
        (-1.0, 0),
        (0.0, 0),
        (1.0, 0),
        (-0.5, 1),
        (0.5, 1),
        (0.0, 2u8),
    ];
    let pile = pile.map(|(x, row)| vec3(4.0 + x, HALF + 2.0 * HALF * f32::from(row), 4.0));
    for (index, place) in [vec3(-4.0, HALF, 6.0)].into_iter().chain(pile).enumerate() {
        model.node(&format!("Crate {index}"), place, mesh);
    }
}

fn gems(model: &mut Model) {
    let mesh = model.mesh("Jewel", &[(GOLD, gem(0.3))]);
    let floors = [
        vec3(-3.0, 0.0, 2.0),
        vec3(-7.5, TERRACE, -8.0),
        vec3(0.0, TERRACE, -8.0),
        vec3(10.0, TOWER, -10.4),
        vec3(7.5, 1.0, -1.0),
        // Too high to jump to without a crate.
        vec3(-8.0, 2.3, 6.0),
    ];
    for (index, floor) in floors.into_iter().enumerate() {
        model.node(&format!("Gem {index}"), floor + Vec3::Y, mesh);
    }
}

fn trees(model: &mut Model) {
    let trunk = model.mesh("Trunk", &[(TIMBER, drum(7, [0.0, 2.4], [0.25, 0.18], 0.0))]);
    let tiers = [(2.1, 1.5), (3.1, 1.15), (4.0, 0.8)];
    let tiers = tiers.map(|(base, radius)| drum(7, [base, base + 1.6], [radius, 0.02], base));
    let crown = model.mesh("Crown", &[(LEAVES, tiers.concat())]);
    let spots = [
        (-12.0, 0.5),
        (-11.5, 10.5),
        (11.5, 9.5),
        (12.0, 2.5),
        (-1.8, -12.6),
        (1.9, -12.7),
    ];
    let spots = spots.map(|(x, z)| vec3(x, 0.0, z)).into_iter();
    for (index, spot) in spots.chain([vec3(-10.2, TERRACE, -10.6)]).enumerate() {
        model.node(&format!("Tree {index}"), spot, trunk);
        model.node(&format!("Foliage {index}"), spot, crown);
    }
}
