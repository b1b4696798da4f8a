//! The scenes on which the engines are timed.

use bevy::math::{Vec3, vec3};

use super::check::Check::{self, *};
use crate::draft::{
    Draft, capsule, cuboid, diamond, downs, ground, hills, hull, moving, ragdoll, sphere,
};

pub struct Case {
    pub name: &'static str,
    pub steps: u32,
    pub build: fn(&mut Draft),
    /// What must hold at the end for a time to count.
    pub checks: &'static [Check],
}

macro_rules! cases {
    ($($build:ident $steps:literal $checks:expr;)*) => {
        &[$(Case { name: stringify!($build), steps: $steps, build: $build, checks: &$checks }),*]
    };
}

/// The first ten, which also have a mean of their own.
pub const MAIN: &[Case] = cases! {
    pyramid 200 [Stands];
    many_pyramids 120 [Stands];
    dense_spheres 240 [Above(0.3), MeanHeight(4.2, 5.5)];
    dense_diamonds 240 [Above(0.1), MeanHeight(1.6, 2.5)];
    sparse 120 [Deflected(2400, 3200)];
    rotator 300 [Above(0.1), MeanHeight(1.0, 1.8)];
    ragdolls 240 [JointsWithin(0.05), Above(0.0), MeanHeight(0.15, 0.6)];
    net 120 [JointsWithin(0.25), Above(-30.0), MeanHeight(-20.0, -14.0)];
    terrain 240 [Above(-1.6), MeanHeight(0.0, 1.5)];
    open_world 300 [Above(0.3), MeanHeight(0.45, 0.6)];
};

pub const OTHERS: &[Case] = cases! {
    small_heap 300 [Above(0.4), MeanHeight(1.0, 3.1)];
    small_pile 300 [Above(0.1), MeanHeight(0.3, 2.0)];
    rubble 240 [Above(-0.2), MeanHeight(0.6, 1.2)];
    chains 240 [JointsWithin(0.1), MeanHeight(-6.0, 0.0)];
    sleeping_walls 300 [Above(0.1), MeanHeight(1.5, 2.6)];
};

/// Those that only Rapier is given.
pub const VEHICLES: &[Case] = cases! {
    cars 600 [Above(0.1), MeanHeight(0.5, 0.8), Deflected(100, 101)];
};

fn cube() -> String {
    cuboid(1.0, 1.0, 1.0)
}

fn bin(draft: &mut Draft, width: f32) {
    ground(draft, 200.0);
    for out in [-0.5, 0.5].map(|side| side * (width + 1.0)) {
        draft.fixed(&cuboid(1.0, 80.0, width + 2.0), vec3(out, 40.0, 0.0));
        draft.fixed(&cuboid(width + 2.0, 80.0, 1.0), vec3(0.0, 40.0, out));
    }
}

fn stack(draft: &mut Draft, base: u32, corner: Vec3) {
    for row in 0..base {
        for column in 0..base - row {
            let (row, column) = (row as f32, column as f32);
            draft.body(
                &cube(),
                corner + vec3(column + 0.5 * row, row + 0.5, 0.0),
                "",
            );
        }
    }
}

/// Layers of `side` by `side` bodies, each turned at random, of which the lowest is at `bottom`.
fn pour(
    draft: &mut Draft,
    shapes: &[String],
    [side, layers]: [usize; 2],
    spacing: f32,
    bottom: f32,
) {
    let middle = 0.5 * (side - 1) as f32;
    for (index, shape) in shapes.iter().cycle().take(side * side * layers).enumerate() {
        let cell = [index % side, index / side / side, index / side % side];
        let cell = Vec3::from(cell.map(|line| line as f32)) - vec3(middle, 0.0, middle);
        let place = cell * spacing + Vec3::Y * bottom + draft.dice.vector(vec3(0.04, 0.0, 0.04));
        let turn = draft.dice.turn();
        draft.body(shape, place, &turn);
    }
}

fn mixed_shapes() -> [String; 4] {
    [sphere(0.5), cube(), capsule(0.3, 0.8), diamond(0.5)]
}

/// One island of 1,830 cubes.
fn pyramid(draft: &mut Draft) {
    ground(draft, 200.0);
    stack(draft, 60, Vec3::X * -30.0);
}

/// 100 islands of 55 cubes.
fn many_pyramids(draft: &mut Draft) {
    ground(draft, 200.0);
    for index in 0..100 {
        stack(
            draft,
            10,
            vec3(
                (index % 10 * 12 - 60) as f32,
                0.0,
                (index / 10 * 4 - 20) as f32,
            ),
        );
    }
}

/// 6,000 spheres poured into a bin.
fn dense_spheres(draft: &mut Draft) {
    bin(draft, 24.0);
    pour(draft, &[sphere(0.5)], [20, 15], 1.1, 1.0);
}

/// 3,072 hulls poured into a bin.
fn dense_diamonds(draft: &mut Draft) {
    bin(draft, 19.0);
    pour(draft, &[diamond(0.5)], [16, 12], 1.1, 1.0);
}

/// 20,000 bodies adrift in a 200 m cube.
fn sparse(draft: &mut Draft) {
    draft.gravity = Some(Vec3::ZERO);
    for shape in [cube(), sphere(0.5)].iter().cycle().take(20_000) {
        let [place, velocity] = [100.0, 5.0].map(|limit| draft.dice.vector(Vec3::splat(limit)));
        draft.body(shape, place, &moving(velocity));
    }
}

/// 2,000 cubes stirred by a kinematic blade.
fn rotator(draft: &mut Draft) {
    bin(draft, 24.0);
    let turning = "kind: Kinematic, angular_velocity: (0.0, 0.8, 0.0)";
    draft.any_body(&cuboid(22.0, 3.0, 1.0), Vec3::Y * 1.55, turning);
    pour(draft, &[cuboid(0.6, 0.6, 0.6)], [20, 5], 1.1, 4.0);
}

/// 300 ragdolls of 11 bodies, falling on each other.
fn ragdolls(draft: &mut Draft) {
    ground(draft, 200.0);
    for index in 0..300 {
        let cell = Vec3::from([index % 10, index / 100, index / 10 % 10].map(|line| line as f32));
        let jitter = draft.dice.vector(vec3(0.2, 0.0, 0.2));
        ragdoll(
            draft,
            cell * vec3(1.2, 2.2, 1.2) + Vec3::Y * 1.2 + jitter,
            "",
        );
    }
}

/// 3,600 spheres and 7,021 ball joints, held along one edge.
fn net(draft: &mut Draft) {
    const SIDE: usize = 60;

    for knot in 0..SIDE * SIDE {
        let place = vec3((knot % SIDE) as f32, 0.0, (knot / SIDE) as f32);
        if knot < SIDE {
            draft.fixed(&sphere(0.3), place);
            continue;
        }
        draft.body(&sphere(0.3), place, "");
        draft.joint("Spherical", [knot - SIDE, knot], place - Vec3::Z * 0.5, "");
        if knot % SIDE > 0 {
            draft.joint("Spherical", [knot - 1, knot], place - Vec3::X * 0.5, "");
        }
    }
}

/// 2,700 mixed bodies rolling on a mesh.
fn terrain(draft: &mut Draft) {
    draft.reports_overlap = true;
    draft.fixed(&hills(), Vec3::ZERO);
    pour(draft, &mixed_shapes(), [30, 3], 2.0, 3.0);
}

/// 50,176 static props and 200 rolling balls.
fn open_world(draft: &mut Draft) {
    ground(draft, 1200.0);
    for index in 0..224 * 224 {
        let [x, z] = [index % 224, index / 224].map(|line| (line * 5 - 560) as f32);
        draft.fixed(&cube(), vec3(x, 0.5, z));
    }
    for _ in 0..200 {
        let [place, velocity] =
            [500.0, 8.0].map(|limit| draft.dice.vector(vec3(limit, 0.0, limit)));
        draft.body(&sphere(0.5), place + Vec3::Y * 2.0, &moving(velocity));
    }
}

/// 150 cubes, as in a small game.
fn small_heap(draft: &mut Draft) {
    bin(draft, 10.0);
    pour(draft, &[cube()], [5, 6], 1.8, 1.0);
}

/// 150 mixed bodies, of which the heaviest weigh six times the lightest.
fn small_pile(draft: &mut Draft) {
    draft.reports_overlap = true;
    bin(draft, 10.0);
    pour(draft, &mixed_shapes(), [5, 6], 1.8, 1.0);
}

/// 2,048 stones of 200 different hulls.
fn rubble(draft: &mut Draft) {
    bin(draft, 19.0);
    let mut stone = |corners: usize| {
        let size = Vec3::splat(0.4) + draft.dice.vector(Vec3::splat(0.12));
        hull((0..corners).map(|_| draft.dice.vector(Vec3::ONE).normalize() * size))
    };
    let stones: Vec<_> = (0..200).map(|index| stone(12 + index % 20)).collect();
    pour(draft, &stones, [16, 8], 1.1, 1.0);
}

/// 100 chains of 20 links, which swing down from level.
fn chains(draft: &mut Draft) {
    for chain in 0..100 {
        let at = |along: f32| vec3(0.4 * along, 0.0, chain as f32);
        let mut last = draft.fixed(&sphere(0.1), at(-0.5));
        for link in (0..20).map(|link| link as f32) {
            let next = draft.body(
                &capsule(0.05, 0.3),
                at(link + 0.5),
                "rotation: Degrees(0, 0, 90)",
            );
            draft.joint("Spherical", [last, next], at(link), "");
            last = next;
        }
    }
}

/// 40 walls of 200 bricks that sleep, until balls roll into four of them.
fn sleeping_walls(draft: &mut Draft) {
    draft.sleeping = true;
    ground(draft, 400.0);
    for wall in 0..40 {
        let corner = vec3((wall % 4 * 25 - 50) as f32, 0.0, (wall / 4 * 8) as f32);
        for brick in 0..200 {
            let (row, column) = ((brick / 20) as f32, (brick % 20) as f32);
            let place = vec3(column + row % 2.0 * 0.4, 0.5 * row + 0.25, 0.0);
            draft.body(&cuboid(1.0, 0.5, 0.5), corner + place, "");
        }
        if wall < 4 {
            let start = corner + vec3(10.0, 1.0, -15.0 - 5.0 * wall as f32);
            draft.body(&sphere(1.0), start, &moving(Vec3::Z * 14.0));
        }
    }
}

/// 100 cars that drive in circles over a mesh.
fn cars(draft: &mut Draft) {
    draft.fixed_with(&downs(), Vec3::ZERO, "friction: 1.0");
    let wheels = [(-0.8, -1.35), (0.8, -1.35), (-0.8, 1.35), (0.8, 1.35)].map(|(x, z)| {
        format!(
            "(position: ({x}, -0.4, {z}), radius: 0.33, stiffness: 40000, damping: 4000, travel: 0.3, \
             steers: {}, driven: true), ",
            z < 0.0
        )
    });
    let car = format!(
        "mass: 1300, {}, vehicle: (wheels: [{}], throttle: 0.04, steer_degrees: 15)",
        moving(Vec3::NEG_Z * 7.0),
        wheels.concat()
    );
    for index in 0..100 {
        let [x, z] = [index % 10, index / 10].map(|line| (line * 27 - 115) as f32);
        draft.body(&cuboid(1.8, 0.5, 4.2), vec3(x, 1.1, z), &car);
    }
}
