//! The size, volume and centre of a cloud of points, from its extremes along 13 axes (a 26-DOP).

use bevy::prelude::*;

use crate::{Collider, MassPropertiesBundle};

/// The axes through a cube's faces, edges and corners.
fn axes() -> impl Iterator<Item = Vec3> {
    let corner = |code: i32| ivec3(code / 9, code / 3 % 3, code % 3) - 1;
    (0..13).map(move |code| corner(code).as_vec3().normalize())
}

#[derive(Clone, Default)]
pub struct Bulk {
    pub extremes: Vec<Vec3>,
    pub volume: f32,
    /// The volume times its centre.
    moment: Vec3,
}

impl Bulk {
    pub fn of(points: &[Vec3]) -> Self {
        let mut bulk = Self {
            extremes: extremes_of(points),
            ..default()
        };
        let hull = Collider::convex_hull(bulk.extremes.iter().copied());
        if hull.error().is_none() {
            let solid = MassPropertiesBundle::from_shape(&hull, 1.0);
            (bulk.volume, bulk.moment) = (solid.mass.0, solid.center_of_mass.0 * solid.mass.0);
        }
        bulk
    }

    pub fn add(&mut self, other: &Self) {
        self.extremes = extremes_of(&[&self.extremes[..], &other.extremes].concat());
        self.volume += other.volume;
        self.moment += other.moment;
    }

    pub fn diameter(&self) -> f32 {
        let pairs = self.extremes.as_chunks().0.iter();
        pairs.map(|[a, b]| a.distance(*b)).fold(0.0, f32::max)
    }

    pub fn center(&self) -> Option<Vec3> {
        let mean = self.extremes.iter().sum::<Vec3>() / self.extremes.len() as f32;
        [self.moment / self.volume, mean]
            .into_iter()
            .find(|it| it.is_finite())
    }
}

/// The first and the last point along each axis.
fn extremes_of(points: &[Vec3]) -> Vec<Vec3> {
    let farthest = |way: Vec3| (points.iter()).max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    let ways = axes().flat_map(|axis| [-axis, axis]);
    ways.filter_map(farthest).copied().collect()
}
