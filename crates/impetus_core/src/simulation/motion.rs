//! A body's pose and velocity after a step. History, predictions and recordings are lists of these.

use std::ops::Range;

use super::BodyId;
use crate::math::{Pose, Rot, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub id: BodyId,
    /// Of the origin.
    pub pose: Pose,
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

    pub fn numbers(&self) -> [f32; 13] {
        let (
            Pose {
                position: p,
                rotation: Rot { xyz: r, w },
            },
            v,
            s,
        ) = (self.pose, self.linear_velocity, self.angular_velocity);
        [
            p.x, p.y, p.z, r.x, r.y, r.z, w, v.x, v.y, v.z, s.x, s.y, s.z,
        ]
    }

    fn of_numbers(id: BodyId, numbers: [f32; 13]) -> Self {
        let vector = |first: usize| Vec3::from_slice(&numbers[first..]);
        let (xyz, w) = (vector(3), numbers[6]);
        Self {
            id,
            pose: Pose::new(vector(0), Rot { xyz, w }),
            linear_velocity: vector(7),
            angular_velocity: vector(10),
        }
    }

    /// Looks in a list that is in order of id.
    pub fn find(motions: &[Self], id: BodyId) -> Option<&Self> {
        let index = motions.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&motions[index])
    }
}

/// For `#[serde(with)]`: each motion as its id and its numbers, in little-endian words.
pub mod packed {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use serde_bytes::ByteBuf;

    use super::{BodyId, Motion};

    const BYTES: usize = 4 * 14;

    pub fn serialize<S: Serializer>(motions: &[Motion], serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::with_capacity(BYTES * motions.len());
        for motion in motions {
            bytes.extend(motion.id.0.to_le_bytes());
            bytes.extend(motion.numbers().map(f32::to_le_bytes).as_flattened());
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
            let numbers = std::array::from_fn(|place| f32::from_le_bytes(words[1 + place]));
            Motion::of_numbers(BodyId(u32::from_le_bytes(words[0])), numbers)
        });
        Ok(motions.collect())
    }
}
