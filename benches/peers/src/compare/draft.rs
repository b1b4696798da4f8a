//! Writes a scene file.

use std::{
    f32::consts::{FRAC_PI_4, TAU},
    fmt::Write,
};

use bevy::math::{Vec3, ops, vec3};

/// A scene's text, and what the checks need to know of it.
#[derive(Default)]
pub struct Draft {
    pub weightless: bool,
    pub sleeping: bool,
    /// The bodies that are dynamic, by their place in the file.
    pub movers: Vec<usize>,
    /// Each joint's bodies and anchor.
    pub anchors: Vec<([usize; 2], Vec3)>,
    /// Whether to report how deep the unit balls and unit cubes lie in each other.
    pub reports_overlap: bool,
    pub shapes: Vec<String>,
    bodies: Vec<String>,
    joints: Vec<String>,
    seed: u64,
}

impl Draft {
    pub fn text(&self) -> String {
        let gravity = if self.weightless { 0.0 } else { -9.81 };
        format!(
            "(version: 1, steps_per_second: 60, gravity: (0, {gravity}, 0), sleeping: {},\n\
             bodies: [\n{}], joints: [\n{}])\n",
            self.sleeping,
            self.bodies.concat(),
            self.joints.concat(),
        )
    }

    /// A dynamic body. `more` is any further fields.
    pub fn body(&mut self, shape: &str, place: Vec3, more: &str) -> usize {
        self.movers.push(self.bodies.len());
        self.any_body(shape, place, more)
    }

    pub fn fixed(&mut self, shape: &str, place: Vec3) -> usize {
        self.any_body(shape, place, "kind: Static")
    }

    pub fn any_body(&mut self, shape: &str, place: Vec3, more: &str) -> usize {
        let (index, place) = (self.bodies.len(), triple(place));
        let text = format!("(name: \"{index}\", shape: {shape}, position: {place}, {more}),\n");
        self.bodies.push(text);
        self.shapes.push(shape.into());
        index
    }

    pub fn joint(&mut self, kind: &str, [a, b]: [usize; 2], anchor: Vec3, more: &str) {
        self.anchors.push(([a, b], anchor));
        let anchor = triple(anchor);
        let text = format!("{kind}(a: \"{a}\", b: \"{b}\", anchor: {anchor}, {more}),\n");
        self.joints.push(text);
    }

    /// Evenly from `-limit` to `limit`, and the same in every run.
    pub fn random(&mut self, limit: f32) -> f32 {
        self.seed =
            (self.seed.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(0x9e37_79b9_7f4a_7c15);
        limit * ((self.seed >> 40) as f32 / (1 << 23) as f32 - 1.0)
    }

    pub fn random_vector(&mut self, limits: Vec3) -> Vec3 {
        Vec3::from(limits.to_array().map(|limit| self.random(limit)))
    }
}

pub fn triple(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x:?}, {y:?}, {z:?})")
}

pub fn moving(velocity: Vec3) -> String {
    format!("linear_velocity: {}", triple(velocity))
}

pub fn sphere(radius: f32) -> String {
    format!("Sphere(radius: {radius:?})")
}

pub fn cuboid(x: f32, y: f32, z: f32) -> String {
    format!("Cuboid(size: {})", triple(vec3(x, y, z)))
}

pub fn capsule(radius: f32, length: f32) -> String {
    format!("Capsule(radius: {radius:?}, length: {length:?})")
}

pub fn hull(points: impl Iterator<Item = Vec3>) -> String {
    format!("ConvexHull(points: [{}])", list(points))
}

/// A cut gem of 17 vertices, a metre across.
pub fn diamond() -> String {
    let ring = |radius: f32, height: f32| {
        let angles = (0..).map(|corner| corner as f32 * FRAC_PI_4);
        let angles = angles.take_while(|&angle| angle < TAU - 0.1);
        angles.map(move |angle| vec3(radius * ops::cos(angle), height, radius * ops::sin(angle)))
    };
    hull(
        ring(0.5, 0.05)
            .chain(ring(0.3, 0.25))
            .chain([Vec3::NEG_Y * 0.5]),
    )
}

/// Rolling hills of 80,000 triangles, 150 m across.
pub fn hills() -> String {
    const CELLS: u32 = 200;

    let vertices = (0..(CELLS + 1).pow(2)).map(|index| {
        let [x, z] =
            [index / (CELLS + 1), index % (CELLS + 1)].map(|line| line as f32 * 0.75 - 75.0);
        vec3(x, 1.5 * ops::sin(x / 4.0) * ops::cos(z / 5.0), z)
    });
    let mut triangles = String::new();
    for cell in 0..CELLS * CELLS {
        let near = cell + cell / CELLS;
        let (beside, far, across) = (near + 1, near + CELLS + 1, near + CELLS + 2);
        _ = write!(
            triangles,
            "({near}, {beside}, {far}), ({beside}, {across}, {far}), "
        );
    }
    format!(
        "TriangleMesh(vertices: [{}], triangles: [{triangles}])",
        list(vertices)
    )
}

fn list(points: impl Iterator<Item = Vec3>) -> String {
    points.map(triple).collect::<Vec<_>>().join(", ")
}
