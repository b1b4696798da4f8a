//! The meshes that the tests decompose.

use std::collections::BTreeSet;
use std::f32::consts::{PI, TAU};

use glam::IVec3;

use crate::common::{Dice, box_triangles};
use crate::math::Vec3;

#[derive(Clone, Default)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn on_circle(angle: f32) -> Vec3 {
    Vec3::new(libm::cosf(angle), 0.0, libm::sinf(angle))
}

impl Model {
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let place = |it: &[u32; 3]| it.map(|index| self.vertices[index as usize]);
        self.triangles.iter().map(place)
    }

    pub fn moved(mut self, motion: impl FnMut(Vec3) -> Vec3) -> Self {
        self.vertices = self.vertices.into_iter().map(motion).collect();
        self
    }

    pub fn with(mut self, other: Self) -> Self {
        let first = self.vertices.len() as u32;
        let renumber = |it: &[u32; 3]| it.map(|index| index + first);
        self.triangles.extend(other.triangles.iter().map(renumber));
        self.vertices.extend(other.vertices);
        self
    }

    /// No two triangles share a vertex.
    pub fn loose(vertices: Vec<Vec3>) -> Self {
        let triangles = (0..vertices.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
        Self {
            triangles: triangles.collect(),
            vertices,
        }
    }

    fn quads(quads: impl IntoIterator<Item = [Vec3; 4]>) -> Self {
        let halves = |[a, b, c, d]: [Vec3; 4]| [a, b, c, a, c, d];
        Self::loose(quads.into_iter().flat_map(halves).collect())
    }

    /// A surface over the unit square.
    pub fn grid(columns: u32, rows: u32, at: impl Fn(f32, f32) -> Vec3) -> Self {
        let cells = (0..columns).flat_map(|i| (0..rows).map(move |j| (i, j)));
        let at = |(i, j): (u32, u32)| at(i as f32 / columns as f32, j as f32 / rows as f32);
        Self::quads(cells.map(|(i, j)| [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)].map(at)))
    }

    pub fn cuboid(center: Vec3, size: Vec3) -> Self {
        let (vertices, triangles) = box_triangles(size);
        let at_origin = Self {
            vertices,
            triangles,
        };
        at_origin.moved(|it| it + center)
    }

    /// Turns a line of radii and heights about Y.
    pub fn lathe(sides: u32, line: &[(f32, f32)]) -> Self {
        let rows = line.len() - 1;
        Self::grid(sides, rows as u32, |u, v| {
            let (radius, height) = line[(v * rows as f32).round() as usize];
            (radius * on_circle(TAU * u.fract())).with_y(height)
        })
    }

    pub fn torus(major: f32, minor: f32, around: u32, across: u32) -> Self {
        Self::grid(around, across, |u, v| {
            let tube = minor * on_circle(TAU * v.fract());
            ((major + tube.x) * on_circle(TAU * u.fract())).with_y(tube.z)
        })
    }

    /// A unit sphere from its bottom up, to a fraction of the way to its top.
    pub fn globe(sides: u32, fraction: f32) -> Self {
        let rows = sides / 2;
        let angle = |row| on_circle(PI * fraction * row as f32 / rows as f32);
        let line = (0..=rows).map(angle).map(|it| (it.z.max(0.0), -it.x));
        Self::lathe(sides, &Vec::from_iter(line))
    }

    /// A bucket of unit height, with an outer radius of a half.
    pub fn bucket(sides: u32, wall: f32) -> Self {
        let inner = 0.5 - wall;
        let outside = [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0)];
        let inside = [(inner, 1.0), (inner, wall), (0.0, wall)];
        Self::lathe(sides, &[outside, inside].concat())
    }

    pub fn pipe(sides: u32, inner: f32, outer: f32, length: f32) -> Self {
        let line = [(inner, 0.0), (outer, 0.0), (outer, length), (inner, length)];
        Self::lathe(sides, &[&line[..], &line[..1]].concat())
    }

    /// One shell around some cells of a grid, whose lines along X, Y and Z are given.
    pub fn cells(lines: [&[f32]; 3], is_filled: impl Fn([i32; 3]) -> bool) -> Self {
        let [x, y, z] = lines.map(|it| 0..it.len() as i32 - 1);
        let columns = x.flat_map(|x| y.clone().map(move |y| (x, y)));
        let all = columns.flat_map(|(x, y)| z.clone().map(move |z| [x, y, z]));
        let filled = BTreeSet::from_iter(all.filter(|&cell| is_filled(cell)));
        let place = |at: IVec3| Vec3::from([0, 1, 2].map(|axis| lines[axis][at[axis] as usize]));
        let mut quads = Vec::new();
        for cell in filled.iter().map(|&cell| IVec3::from(cell)) {
            for axis in 0..3 {
                let [w, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                for (step, base, u, v) in [(w, cell + w, u, v), (-w, cell, v, u)] {
                    if !filled.contains(&(cell + step).to_array()) {
                        quads.push([base, base + u, base + u + v, base + v].map(place));
                    }
                }
            }
        }
        Self::quads(quads)
    }

    pub fn ell() -> Self {
        let lines: [&[f32]; 3] = [&[0.0, 0.3, 1.0], &[0.0, 0.2, 1.5], &[0.0, 0.4]];
        Self::cells(lines, |[x, y, _]| x == 0 || y == 0)
    }

    pub fn channel() -> Self {
        let lines: [&[f32]; 3] = [&[0.0, 0.2, 0.8, 1.0], &[0.0, 0.2, 1.0], &[0.0, 0.5]];
        Self::cells(lines, |[x, y, _]| x != 1 || y == 0)
    }

    pub fn table() -> Self {
        let (x, z) = ([0.0, 0.1, 1.5, 1.6], [0.0, 0.1, 0.8, 0.9]);
        let is_filled = |[x, y, z]: [i32; 3]| y == 1 || x != 1 && z != 1;
        Self::cells([&x, &[0.0, 0.7, 0.75], &z], is_filled)
    }

    /// Two metres square, with a square hole whose corner is at (0.5, 1.2) in X and Z.
    pub fn plate(thickness: f32, hole: f32) -> Self {
        let (x, z) = ([0.0, 0.5, 0.5 + hole, 2.0], [0.0, 1.2, 1.2 + hole, 2.0]);
        Self::cells([&x, &[0.0, thickness], &z], |[x, _, z]| x != 1 || z != 1)
    }

    /// A tube along a trefoil. If it is thick, it crosses itself.
    pub fn knot(radius: f32, along: u32, across: u32) -> Self {
        let path = |t: f32| {
            let wave = on_circle(3.0 * t);
            ((2.0 + wave.x) * on_circle(2.0 * t)).with_y(wave.z)
        };
        Self::grid(along, across, |u, v| {
            let (t, tube) = (TAU * u.fract(), radius * on_circle(TAU * v.fract()));
            let tangent = (path(t + 0.01) - path(t - 0.01)).normalize();
            let side = tangent.cross(Vec3::Y).normalize();
            path(t) + tube.x * side + tube.z * tangent.cross(side)
        })
    }

    pub fn soup(count: usize, dice: &mut Dice) -> Self {
        Self::loose((0..3 * count).map(|_| dice.vector(1.0)).collect())
    }
}
