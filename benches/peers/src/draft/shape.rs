//! Shapes, as a scene file spells them.

use std::f32::consts::{FRAC_PI_4, TAU};

use bevy::math::{Vec2, Vec3, ops, vec3};

use super::{list, triple};

pub fn sphere(radius: f32) -> String {
    format!("Sphere(radius: {radius:?})")
}

pub fn cuboid(x: f32, y: f32, z: f32) -> String {
    format!("Cuboid(size: {})", triple(vec3(x, y, z)))
}

pub fn capsule(radius: f32, length: f32) -> String {
    format!("Capsule(radius: {radius:?}, length: {length:?})")
}

pub fn cylinder(radius: f32, height: f32) -> String {
    format!("Cylinder(radius: {radius:?}, height: {height:?})")
}

/// Each part is a shape, its place and any further fields.
pub fn compound(parts: impl Iterator<Item = (String, Vec3, String)>) -> String {
    let parts = parts.map(|(shape, place, more)| {
        format!("(shape: {shape}, position: {}, {more}), ", triple(place))
    });
    format!("Compound(parts: [{}])", String::from_iter(parts))
}

pub fn hull(points: impl Iterator<Item = Vec3>) -> String {
    format!("ConvexHull(points: [{}])", list(points))
}

/// A cut gem of 17 vertices.
pub fn diamond(radius: f32) -> String {
    let ring = |radius: f32, height: f32| {
        let angles = (0..8).map(|corner| corner as f32 * FRAC_PI_4);
        angles.map(move |angle| vec3(radius * ops::cos(angle), height, radius * ops::sin(angle)))
    };
    let corners = ring(1.0, 0.1).chain(ring(0.6, 0.5)).chain([Vec3::NEG_Y]);
    hull(corners.map(|corner| corner * radius))
}

/// Rolling hills of 80,000 triangles, 150 m across.
pub fn hills() -> String {
    terrain(200, 0.75, |x, z| {
        1.5 * ops::sin(x / 4.0) * ops::cos(z / 5.0)
    })
}

/// Gentle hills of 80,000 triangles, 300 m across.
pub fn downs() -> String {
    terrain(200, 1.5, |x, z| 0.4 * ops::sin(x / 4.0) * ops::cos(z / 5.0))
}

/// A level square of `cells` by `cells`, each `pitch` wide.
pub fn flat_mesh(cells: u32, pitch: f32) -> String {
    terrain(cells, pitch, |_, _| 0.0)
}

fn terrain(cells: u32, pitch: f32, height: fn(f32, f32) -> f32) -> String {
    let lines = cells + 1;
    let vertices = (0..lines * lines).map(|index| {
        let [x, z] =
            [index / lines, index % lines].map(|line| (line as f32 - 0.5 * cells as f32) * pitch);
        vec3(x, height(x, z), z)
    });
    let triangles = (0..cells * cells).flat_map(|cell| {
        let near = cell + cell / cells;
        let (beside, far, across) = (near + 1, near + lines, near + lines + 1);
        [[near, beside, far], [beside, across, far]]
    });
    mesh(vertices, triangles)
}

/// A ring about Z, as a mesh.
pub fn torus(radius: f32, tube_radius: f32) -> String {
    const AROUND: u32 = 16;
    const ACROSS: u32 = 6;

    let corners = || (0..AROUND * ACROSS).map(|index| (index / ACROSS, index % ACROSS));
    let vertices = corners().map(|(around, across)| {
        let tube = Vec2::from_angle(TAU * across as f32 / ACROSS as f32) * tube_radius;
        (Vec2::from_angle(TAU * around as f32 / AROUND as f32) * (radius + tube.x)).extend(tube.y)
    });
    let triangles = corners().flat_map(|(around, across)| {
        let at = |on: u32, over: u32| (around + on) % AROUND * ACROSS + (across + over) % ACROSS;
        [
            [at(0, 0), at(1, 0), at(1, 1)],
            [at(0, 0), at(1, 1), at(0, 1)],
        ]
    });
    mesh(vertices, triangles)
}

fn mesh(vertices: impl Iterator<Item = Vec3>, triangles: impl Iterator<Item = [u32; 3]>) -> String {
    let triangles = String::from_iter(triangles.map(|[a, b, c]| format!("({a}, {b}, {c}), ")));
    format!(
        "TriangleMesh(vertices: [{}], triangles: [{triangles}])",
        list(vertices)
    )
}
