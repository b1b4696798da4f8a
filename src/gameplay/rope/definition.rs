//! The description of a rope that a game gives, and its validation.

use bevy::prelude::*;

use crate::validation::{self, Checked, Quantity};
use crate::{Friction, PhysicsProblem};

pub const MAX_SEGMENTS: usize = 1000;

pub const LENGTH: Quantity = Quantity::new("the rope's length", 0.01, 1e4);
pub const MASS: Quantity = Quantity::new("the rope's mass", 1e-6, 1e9);
pub const SEGMENTS: Quantity =
    Quantity::new("the rope's number of segments", 2.0, MAX_SEGMENTS as f32);

/// The initial length of the lead, in segments. The lead is the massless link from the start to the first segment.
pub const FIRST_LEAD: f32 = 0.5;
/// A rope may be too short by this fraction, so a length computed from its ends is never rejected.
const ROUNDING: f32 = 1e-4;

/// What an end of a [`Rope`] is tied to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RopeEnd {
    /// A fixed point, in the space of the rope's root.
    Point(Vec3),
    /// A body, and a point in its local space. The rope collides with the body, so the point should not be inside it.
    Body(Entity, Vec3),
}

impl From<Vec3> for RopeEnd {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

/// A rope between two bodies or fixed points.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands) {
///     let load = commands.spawn((RigidBody::Dynamic, Collider::sphere(0.3), Mass(50.0))).id();
///     let rope = Rope::new(vec3(0.0, 4.3, 0.0), RopeEnd::Body(load, vec3(0.0, 0.3, 0.0)), 4.0)
///         .with_mass(2.0)
///         .with_segments(24)
///         .spawn(&mut commands, Name::new("hoist"));
///     commands.entity(rope).insert(RopeWinch::new(1.5, 0.5));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rope {
    /// The end at which a [`RopeWinch`](crate::RopeWinch) winds.
    pub start: RopeEnd,
    /// The other end.
    pub end: RopeEnd,
    /// The length, in metres. It must be at least the distance between the ends.
    pub length: f32,
    /// The mass of the whole rope, in kilograms. The default is 0.25 per metre.
    pub mass: f32,
    /// The number of segments, from 2 to 1000. The default is 20.
    pub segments: u32,
    /// In metres, and at most 0.4 of a segment's length. By default 2 cm, or a quarter of a
    /// segment's length if that is less.
    pub radius: Option<f32>,
    /// The friction of every segment.
    pub friction: Friction,
    /// The direction in which the slack initially hangs, in the space of the root. The default is along gravity.
    pub sag: Option<Vec3>,
    /// If true, the end is not tied, and `end` only gives its initial position.
    pub loose: bool,
}

impl Rope {
    /// A rope of this length, tied at both ends.
    pub fn new(start: impl Into<RopeEnd>, end: impl Into<RopeEnd>, length: f32) -> Self {
        Self {
            start: start.into(),
            end: end.into(),
            length,
            mass: 0.25 * length,
            segments: 20,
            radius: None,
            friction: default(),
            sag: None,
            loose: false,
        }
    }

    /// Gives the whole rope this mass.
    pub const fn with_mass(mut self, mass: f32) -> Self {
        self.mass = mass;
        self
    }

    /// Sets the number of segments. Each is one body.
    pub const fn with_segments(mut self, segments: u32) -> Self {
        self.segments = segments;
        self
    }

    /// Sets the radius, in metres.
    pub const fn with_radius(mut self, radius: f32) -> Self {
        self.radius = Some(radius);
        self
    }

    /// Sets the friction of every segment.
    pub const fn with_friction(mut self, friction: Friction) -> Self {
        self.friction = friction;
        self
    }

    /// Sets the initial direction of the slack: sideways to lie on a floor, or up to fall over a beam.
    pub const fn with_sag(mut self, direction: Vec3) -> Self {
        self.sag = Some(direction);
        self
    }

    /// Leaves the end untied.
    pub const fn loose(mut self) -> Self {
        self.loose = true;
        self
    }

    pub(super) fn check(&self) -> Checked<()> {
        LENGTH.check(self.length)?;
        MASS.check(self.mass)?;
        SEGMENTS.check(self.segments as f32)?;
        self.radius_range().check(self.radius())?;
        validation::FRICTION.check(self.friction.dynamic_coefficient)?;
        validation::STATIC_FRICTION.check(self.friction.static_coefficient)?;
        if let Some(sag) = self.sag {
            validation::axis("the direction of the rope's sag", sag)?;
        }
        Ok(())
    }

    pub(crate) fn check_reach(&self, gap: f32) -> Checked<()> {
        let length = self.length;
        let reaches = gap <= length * (1.0 + ROUNDING);
        let problem = PhysicsProblem::RopeTooShort { length, gap };
        reaches.then_some(()).ok_or(problem)
    }

    /// In a thicker rope, each segment would touch the one after its neighbour.
    pub(crate) fn radius_range(&self) -> Quantity {
        let segment = self.segment_length();
        let least = 1e-4_f32.min(0.25 * segment);
        Quantity::new("the rope's radius", least, 0.4 * segment)
    }

    pub(super) fn radius(&self) -> f32 {
        let usual = 0.02_f32.min(0.25 * self.segment_length());
        self.radius.unwrap_or(usual)
    }

    /// Adjusts the length, so the segments are as long as they would be if the lead had this length.
    pub(crate) fn after_lead(mut self, lead: f32) -> Self {
        let count = self.segments as f32;
        self.length = (self.length - lead) * ((count + FIRST_LEAD) / count);
        self
    }

    pub(crate) fn segment_length(&self) -> f32 {
        self.length / (self.segments as f32 + FIRST_LEAD)
    }
}
