//! The entities that a rope is made of.

use std::collections::VecDeque;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::clone_descendant_list;

/// Marks a rope's segments and its lead, which are drawn as one tube.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
pub struct RopePart;

#[derive(Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
pub struct Segment {
    #[entities]
    pub body: Entity,
    /// The joint at the end that is farther from the start. It is a child of the body.
    #[entities]
    pub joint: Option<Entity>,
}

/// The current state of a [`Rope`](crate::Rope). It is inserted on the rope's root.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
#[component(clone_behavior = Custom(clone_descendant_list::<Self>))]
pub struct SpawnedRope {
    /// The body at the start, and the anchor point on it.
    pub(crate) start: (Entity, Vec3),
    /// The joint from there to the first segment.
    pub(crate) lead: Entity,
    pub(crate) lead_length: f32,
    /// In order from the start. It is never empty.
    #[serde(deserialize_with = "at_least_one")]
    pub(crate) segments: VecDeque<Segment>,
    pub(crate) segment_length: f32,
    pub(crate) segment_mass: f32,
    pub(crate) radius: f32,
    /// The winch's speed in the last step. It is negative when winding in.
    pub(crate) winding_speed: f32,
    pub(crate) winch_is_faulty: bool,
}

fn at_least_one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<VecDeque<Segment>, D::Error> {
    let segments = Some(VecDeque::deserialize(deserializer)?).filter(|it| !it.is_empty());
    segments.ok_or_else(|| de::Error::custom("a rope has no segments"))
}

impl MapEntities for SpawnedRope {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.start.0.map_entities(mapper);
        self.lead.map_entities(mapper);
        self.segments.map_entities(mapper);
    }
}

impl SpawnedRope {
    /// The length that is currently wound out, in metres.
    pub fn length(&self) -> f32 {
        self.lead_length + self.segments.len() as f32 * self.segment_length
    }

    /// Half its thickness, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Its bodies, in order from the start. Each is a capsule whose Y axis points towards the end.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator {
        self.segments.iter().map(|segment| segment.body)
    }

    /// The [`DistanceJoint`](crate::DistanceJoint) that holds it at the start. Its force is the
    /// rope's tension there.
    pub fn start_joint(&self) -> Entity {
        self.lead
    }

    /// The vertices of its centre line, in order from the start. Each is a body and a point in that body's local
    /// space, in metres.
    pub fn points(&self) -> impl Iterator<Item = (Entity, Vec3)> {
        let first = (self.segments[0].body, -self.tip());
        let rest = self.segments().map(|body| (body, self.tip()));
        [self.start, first].into_iter().chain(rest)
    }

    pub(crate) fn lead_length(&self) -> f32 {
        self.lead_length
    }

    pub(crate) fn segment_length(&self) -> f32 {
        self.segment_length
    }

    /// A segment's farther end, in its own frame.
    pub(super) fn tip(&self) -> Vec3 {
        Vec3::Y * (0.5 * self.segment_length)
    }
}
