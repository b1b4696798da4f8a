//! Simple solids, as flat convex faces that run counter-clockwise seen from outside.

use std::f32::consts::TAU;

use bevy::prelude::*;

pub type Faces = Vec<Vec<Vec3>>;

pub fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Faces {
    let (min, max) = (min.into(), max.into());
    let ring = |y| {
        let corners = [
            (min.x, min.z),
            (min.x, max.z),
            (max.x, max.z),
            (max.x, min.z),
        ];
        corners.map(|(x, z)| vec3(x, y, z)).into()
    };
    loft(ring(min.y), ring(max.y))
}

/// Stands on the ground, and rises from one height at its south end to another at its north end.
pub fn wedge([west, east]: [f32; 2], [south, north]: [f32; 2], [low, high]: [f32; 2]) -> Faces {
    let mut faces = block([west, 0.0, north], [east, high, south]);
    for point in faces.iter_mut().flatten().filter(|point| point.z == south) {
        point.y = point.y.min(low);
    }
    faces
}

/// A regular prism or frustum about Y, turned by a share of one side. Its last face is its top.
pub fn drum(sides: u8, heights: [f32; 2], radii: [f32; 2], turn: f32) -> Faces {
    let ring = |end: usize| {
        let corner = |side| {
            let (sine, cosine) = libm::sincosf(TAU * (f32::from(side) + turn) / f32::from(sides));
            vec3(radii[end] * sine, heights[end], radii[end] * cosine)
        };
        (0..sides).map(corner).collect()
    };
    loft(ring(0), ring(1))
}

pub fn gem(radius: f32) -> Faces {
    let point = drum(6, [-1.2 * radius, 0.2 * radius], [0.0, radius], 0.0);
    let crown = drum(
        6,
        [0.2 * radius, 0.7 * radius],
        [radius, 0.55 * radius],
        0.0,
    );
    [point, crown].concat()
}

/// Joins two rings, which run counter-clockwise seen from above.
fn loft(mut bottom: Vec<Vec3>, top: Vec<Vec3>) -> Faces {
    let side = |this: usize| {
        let next = (this + 1) % top.len();
        vec![bottom[this], bottom[next], top[next], top[this]]
    };
    let mut faces: Faces = (0..top.len()).map(side).collect();
    bottom.reverse();
    faces.extend([bottom, top]);
    faces
}
