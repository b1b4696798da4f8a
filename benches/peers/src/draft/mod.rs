//! Writes a scene file.

mod dice;
mod props;
mod shape;

use bevy::math::Vec3;

pub use self::{dice::Dice, props::*, shape::*};

/// In m/s².
pub const G: f32 = 9.81;

/// A scene's text, and what the checks need to know of it.
#[derive(Default)]
pub struct Draft {
    /// `None` is Earth's.
    pub gravity: Option<Vec3>,
    pub sleeping: bool,
    /// The bodies that are dynamic, by their place in the file.
    pub movers: Vec<usize>,
    /// The bodies and the anchor of each joint but the rods.
    pub anchors: Vec<([usize; 2], Vec3)>,
    /// Whether to report how deep the unit balls and unit cubes lie in each other.
    pub reports_overlap: bool,
    pub shapes: Vec<String>,
    pub dice: Dice,
    /// The fields of the library's own ragdoll, whose parts follow the other bodies.
    pub ragdoll: Option<String>,
    /// The fields of a rope.
    pub rope: Option<String>,
    bodies: Vec<String>,
    joints: Vec<String>,
}

impl Draft {
    pub fn sleepless() -> Self {
        Self::default()
    }

    pub fn may_sleep() -> Self {
        Self {
            sleeping: true,
            ..Self::default()
        }
    }

    pub fn weightless(self) -> Self {
        Self {
            gravity: Some(Vec3::ZERO),
            ..self
        }
    }

    pub fn text(&self, steps_per_second: u32) -> String {
        let entry = |list: &str, fields: &Option<String>| {
            fields
                .as_ref()
                .map_or(String::new(), |fields| format!(",\n{list}: [({fields})]"))
        };
        format!(
            "(version: 1, steps_per_second: {steps_per_second}, gravity: {}, sleeping: {},\n\
             bodies: [\n{}], joints: [\n{}]{}{})\n",
            triple(self.gravity.unwrap_or(Vec3::new(0.0, -G, 0.0))),
            self.sleeping,
            self.bodies.concat(),
            self.joints.concat(),
            entry("ragdolls", &self.ragdoll),
            entry("ropes", &self.rope),
        )
    }

    /// A dynamic body. `more` is any further fields.
    pub fn body(&mut self, shape: &str, place: Vec3, more: &str) -> usize {
        self.movers.push(self.bodies.len());
        self.any_body(shape, place, more)
    }

    pub fn fixed(&mut self, shape: &str, place: Vec3) -> usize {
        self.fixed_with(shape, place, "")
    }

    pub fn fixed_with(&mut self, shape: &str, place: Vec3, more: &str) -> usize {
        self.any_body(shape, place, &format!("kind: Static, {more}"))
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

    /// A revolute joint about Z.
    pub fn hinge(&mut self, bodies: [usize; 2], anchor: Vec3, more: &str) {
        self.joint(
            "Revolute",
            bodies,
            anchor,
            &format!("axis: (0, 0, 1), {more}"),
        );
    }

    /// A joint that keeps two anchors at their distance.
    pub fn rod(&mut self, [a, b]: [usize; 2], anchors: [Vec3; 2]) {
        let [from, to] = anchors.map(triple);
        let text = format!("Distance(a: \"{a}\", b: \"{b}\", anchor_a: {from}, anchor_b: {to}),\n");
        self.joints.push(text);
    }
}

pub fn triple(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x:?}, {y:?}, {z:?})")
}

pub fn list(points: impl Iterator<Item = Vec3>) -> String {
    points.map(triple).collect::<Vec<_>>().join(", ")
}

pub fn moving(velocity: Vec3) -> String {
    format!("linear_velocity: {}", triple(velocity))
}

pub fn spinning(spin: Vec3) -> String {
    format!("angular_velocity: {}", triple(spin))
}

pub fn turned(degrees: Vec3) -> String {
    format!("rotation: Degrees{}", triple(degrees))
}
