//! Everyday things, at their true sizes.

use bevy::math::{Vec3, ops, vec3};

use self::Form::*;
use crate::draft::{Dice, capsule, cuboid, cylinder, hull, sphere};

#[derive(Clone, Copy)]
enum Form {
    Block(Vec3),
    /// A radius and a height.
    Round(f32, f32),
    Marble,
    Arrow,
    /// A random hull, whose height is this share of its width.
    Stone(f32),
}

/// The first nine can be stacked.
const FORMS: [(&str, Form); 20] = [
    ("die", Block(Vec3::splat(0.016))),
    ("phone", Block(vec3(0.07, 0.008, 0.15))),
    ("book", Block(vec3(0.15, 0.03, 0.23))),
    ("brick", Block(vec3(0.1, 0.065, 0.215))),
    ("door", Block(vec3(0.9, 0.04, 2.0))),
    ("crate", Block(Vec3::splat(0.6))),
    ("coin", Round(0.012, 0.002)),
    ("chip", Round(0.02, 0.0033)),
    ("plate", Round(0.13, 0.01)),
    ("card", Block(vec3(0.063, 0.0003, 0.088))),
    ("pencil", Block(vec3(0.007, 0.007, 0.18))),
    ("sword", Block(vec3(0.05, 0.005, 1.0))),
    ("batten", Block(vec3(0.04, 0.02, 2.4))),
    ("can", Round(0.033, 0.12)),
    ("spear", Round(0.015, 2.0)),
    ("barrel", Round(0.3, 0.9)),
    ("marble", Marble),
    ("arrow", Arrow),
    ("shard", Stone(0.12)),
    ("rock", Stone(0.7)),
];

pub struct Thing {
    pub name: &'static str,
    pub shape: String,
    /// Of a box about it, centred on its origin.
    pub size: Vec3,
    /// The radius of a ball about it, centred on its origin.
    pub reach: f32,
    pub rolls: bool,
    /// What its origin may rise as it turns about its centre of mass, in metres.
    pub wobble: f32,
}

impl Thing {
    pub fn any(dice: &mut Dice) -> Self {
        Self::new(dice.pick(&FORMS), dice.between(0.8, 1.25), dice)
    }

    pub fn stackable(dice: &mut Dice) -> Self {
        Self::new(dice.pick(&FORMS[..9]), 1.0, dice)
    }

    fn new((name, form): (&'static str, Form), scale: f32, dice: &mut Dice) -> Self {
        let (shape, size, reach) = match form {
            Block(size) => {
                let size = size * scale;
                (cuboid(size.x, size.y, size.z), size, 0.5 * size.length())
            }
            Round(radius, height) => {
                let (radius, height) = (radius * scale, height * scale);
                let size = Vec3::splat(2.0 * radius).with_y(height);
                (
                    cylinder(radius, height),
                    size,
                    ops::hypot(radius, 0.5 * height),
                )
            }
            Marble => (
                sphere(0.008 * scale),
                Vec3::splat(0.016 * scale),
                0.008 * scale,
            ),
            Arrow => (
                capsule(0.004, 0.75 * scale),
                Vec3::Y * 0.75 * scale + 0.008,
                0.5,
            ),
            Stone(flatness) => {
                let half = 0.4 * vec3(1.0, flatness, 1.0);
                let corners = (0..6 + dice.below(14)).map(|_| dice.vector(half));
                (hull(corners), 2.0 * half, 0.7)
            }
        };
        Self {
            name,
            shape,
            size,
            reach,
            rolls: matches!(form, Round(..) | Marble | Arrow),
            wobble: if matches!(form, Stone(_)) { 0.6 } else { 0.0 },
        }
    }
}
