//! A body's pose and velocity after a step. History, predictions and recordings are lists of these.

use std::ops::Range;

use super::BodyId;
use crate::math::{DVec3, Rot, Vec3, WorldPose};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub id: BodyId,
    /// Of the origin.
    pub pose: WorldPose,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl Motion {
    /// The places of its fields among its [`numbers`](Self::numbers).
    pub const FIELDS: [(&str, Range<usize>); 4] = [
        ("position", 0..3),
        ("rotation", 3..7),
        ("linear velocity", 7..10),
        ("angular velocity", 10..13),
    ];

    /// Only the first three need their width.
    pub fn numbers(&self) -> [f64; 13] {
        let (position, rest) = (self.pose.position.to_array(), self.narrow_numbers());
        std::array::from_fn(|place| match place.checked_sub(3) {
            None => position[place],
            Some(place) => rest[place].into(),
        })
    }

    /// All but the position.
    fn narrow_numbers(&self) -> [f32; 10] {
        let Rot { xyz: r, w } = self.pose.rotation;
        let (v, s) = (self.linear_velocity, self.angular_velocity);
        [r.x, r.y, r.z, w, v.x, v.y, v.z, s.x, s.y, s.z]
    }

    fn of_numbers(id: BodyId, position: DVec3, rest: [f32; 10]) -> Self {
        let vector = |first: usize| Vec3::from_slice(&rest[first..]);
        let (xyz, w) = (vector(0), rest[3]);
        Self {
            id,
            pose: WorldPose::new(position, Rot { xyz, w }),
            linear_velocity: vector(4),
            angular_velocity: vector(7),
        }
    }

    /// Looks in a list that is in order of id.
    pub fn find(motions: &[Self], id: BodyId) -> Option<&Self> {
        let index = motions.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&motions[index])
    }
}

/// For `#[serde(with)]`: each motion as its id, three `f64` and ten `f32`, all little-endian.
pub mod packed {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use serde_bytes::ByteBuf;

    use super::{BodyId, Motion};

    const BYTES: usize = 4 + 3 * 8 + 10 * 4;

    pub fn serialize<S: Serializer>(motions: &[Motion], serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::with_capacity(BYTES * motions.len());
        for motion in motions {
            bytes.extend(motion.id.0.to_le_bytes());
            let position = motion.pose.position.to_array();
            bytes.extend(position.map(f64::to_le_bytes).as_flattened());
            bytes.extend(motion.narrow_numbers().map(f32::to_le_bytes).as_flattened());
        }
        serializer.serialize_bytes(&bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Motion>, D::Error> {
        let bytes = ByteBuf::deserialize(deserializer)?;
        let (motions, []) = bytes.as_chunks::<BYTES>() else {
            return Err(de::Error::custom("a body's motion is cut short"));
        };
        let motions = motions.iter().map(|bytes| {
            let (words, _) = bytes.as_chunks();
            let (wide, _) = bytes[4..].as_chunks();
            let position = std::array::from_fn(|axis| f64::from_le_bytes(wide[axis]));
            let rest = std::array::from_fn(|place| f32::from_le_bytes(words[7 + place]));
            Motion::of_numbers(BodyId(u32::from_le_bytes(words[0])), position.into(), rest)
        });
        Ok(motions.collect())
    }
}
