//! Formats values as a person would: whole numbers without decimals, defaults left out, and one entry per line.

use bevy::prelude::*;

use crate::Integrator;
use crate::math::{DVec3, Pose, Rot, Vec3, WorldPose};
use crate::scene::BodyColor;
use crate::simulation::{BodyKind, CombineRule};

const INDENT: &str = "    ";
/// A point with no coordinate beyond this is written with few digits, in metres.
const NEAR: f64 = 1000.0;

/// Text that is written as it is.
pub struct Ron(pub String);

pub trait Spell {
    fn spell(&self) -> String;
}

/// The fields of a struct.
#[derive(Default)]
pub struct Fields(Vec<String>);

impl Fields {
    pub fn add(&mut self, name: &str, value: impl Spell) -> &mut Self {
        self.0.push(format!("{name}: {}", value.spell()));
        self
    }

    pub fn optional(&mut self, name: &str, value: Option<impl Spell>) -> &mut Self {
        if let Some(value) = value {
            self.add(name, value);
        }
        self
    }

    pub fn unless<T: Spell + PartialEq>(&mut self, name: &str, value: T, usual: T) -> &mut Self {
        self.optional(name, (value != usual).then_some(value))
    }

    pub fn pose(&mut self, pose: Pose) -> &mut Self {
        self.unless("position", pose.position, Vec3::ZERO)
            .rotation(pose.rotation)
    }

    pub fn exact_pose(&mut self, pose: WorldPose) -> &mut Self {
        self.unless("position", pose.position, DVec3::ZERO)
            .rotation(pose.rotation)
    }

    fn rotation(&mut self, rotation: Rot) -> &mut Self {
        self.optional("rotation", (rotation.xyz != Vec3::ZERO).then_some(rotation))
    }

    /// `None` if there are none.
    pub fn if_any(&self) -> Option<Ron> {
        (!self.0.is_empty()).then(|| self.end())
    }

    pub fn end(&self) -> Ron {
        self.after("")
    }

    pub fn after(&self, variant: &str) -> Ron {
        Ron(format!("{variant}({})", self.0.join(", ")))
    }

    pub fn one_a_line(&self) -> String {
        format!("(\n{INDENT}{},\n)\n", self.0.join(&format!(",\n{INDENT}")))
    }
}

/// A list with one item per line, for a field that is indented by `depth` levels.
pub fn lines(items: impl Iterator<Item = Ron>, depth: usize) -> Ron {
    let indent = INDENT.repeat(depth);
    let items: String = items
        .map(|Ron(item)| format!("{indent}{INDENT}{item},\n"))
        .collect();
    Ron(format!("[\n{items}{indent}]"))
}

/// Removes the rounding error that a unit conversion has left on a number with few digits.
pub fn rounded(value: f32) -> f32 {
    let short = (value * 100.0).round() / 100.0;
    let is_same = (short - value).abs() <= 2.0 * f32::EPSILON * value.abs();
    if is_same { short } else { value }
}

impl Spell for Ron {
    fn spell(&self) -> String {
        self.0.clone()
    }
}

impl Spell for f32 {
    /// Uses the fewest digits that parse back to the same number.
    fn spell(&self) -> String {
        // Adding zero turns -0.0 into 0.0.
        without_point(self + 0.0)
    }
}

fn without_point(number: impl std::fmt::Debug) -> String {
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

impl Spell for &str {
    fn spell(&self) -> String {
        ron::to_string(self).expect("any text can be written")
    }
}

impl Spell for Vec3 {
    fn spell(&self) -> String {
        self.to_array().spell()
    }
}

impl Spell for f64 {
    fn spell(&self) -> String {
        without_point(self + 0.0)
    }
}

impl Spell for DVec3 {
    /// A far point has all its digits. A near one is right to a micrometre, so that an everyday file stays readable.
    fn spell(&self) -> String {
        if self.abs().max_element() >= NEAR {
            return self.to_array().spell();
        }
        let short = |exact: f64| {
            let single = exact as f32;
            // A number that a game wrote as an `f32` keeps the digits that it was written with.
            Ron(match exact.abs() < 8.0 || f64::from(single) == exact {
                true => single.spell(),
                false => ((exact * 1e6).round() / 1e6).spell(),
            })
        };
        self.to_array().map(short).spell()
    }
}

impl Spell for Rot {
    /// In degrees, if it is a whole number of them about one axis.
    fn spell(&self) -> String {
        let Self { xyz, w } = *self;
        let half_turn = libm::atan2f(xyz.element_sum() * w.signum(), w.abs());
        let degrees = (2.0 * half_turn).to_degrees();
        let is_about = Vec3::from(xyz.to_array().map(|part| f32::from(part != 0.0)));
        if is_about.element_sum() == 1.0 && (degrees - degrees.round()).abs() < 2e-5 {
            format!("Degrees{}", (is_about * degrees.round()).spell())
        } else {
            format!("Quat{}", [xyz.x, xyz.y, xyz.z, w].spell())
        }
    }
}

/// A tuple.
impl<T: Spell, const N: usize> Spell for [T; N] {
    fn spell(&self) -> String {
        format!("({})", self.each_ref().map(T::spell).join(", "))
    }
}

impl<T: Spell> Spell for Vec<T> {
    fn spell(&self) -> String {
        let items: Vec<_> = self.iter().map(T::spell).collect();
        format!("[{}]", items.join(", "))
    }
}

impl<T: Spell> Spell for &T {
    fn spell(&self) -> String {
        (**self).spell()
    }
}

macro_rules! spelt_as_in_rust {
    ($($type:ty),*) => {$(
        impl Spell for $type {
            fn spell(&self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}

spelt_as_in_rust!(bool, u32, BodyKind, CombineRule, Integrator);

pub fn color(BodyColor([red, green, blue]): &BodyColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
