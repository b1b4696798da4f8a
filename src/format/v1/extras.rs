//! The components that were added to snapshots by name. Each is in a container of its own.

use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::basics::Entity;
use super::components::Marker;
use super::simulation::Shape;
use crate::format::upgrade::Upgrade;
use crate::gameplay::rope;
use crate::rewind::{Extra, Extras};
use crate::simulation::archive::{self, Kind};
use crate::{DecodeError, scene};

structs! {
    CharacterController => crate::CharacterController {
        radius: f32,
        height: f32,
        max_slope: f32,
        step_height: f32,
        snap_distance: f32,
        push_force: f32,
    }
    CharacterInput => crate::CharacterInput { walk: Vec3, jump: f32 }
    CharacterState => crate::CharacterState {
        ground: Option<CharacterGround>,
        velocity: Vec3,
        pushed: Option<Entity>,
        unyielding: Option<Entity>,
        has_bad_orders: bool,
    } ..(Default::default())
    SpawnedRagdoll => crate::SpawnedRagdoll { root: Entity, parts: [Entity; 14], joints: [Entity; 13] }
    SpawnedRope => crate::SpawnedRope {
        start: (Entity, Vec3),
        lead: Entity,
        lead_length: f32,
        segments: Vec<Segment>,
        segment_length: f32,
        segment_mass: f32,
        radius: f32,
        winding_speed: f32,
        winch_is_faulty: bool,
    }
    Segment => rope::Segment { body: Entity, joint: Option<Entity> }
    RopeWinch => crate::RopeWinch { length: f32, speed: f32 }
    SpawnedScene => scene::SpawnedScene { bodies: Vec<Entity>, joints: Vec<Entity>, ropes: Vec<Entity> }
    Shuttle => scene::Shuttle { offset: Vec3, period: f32, first_step: u64, head_start: f32 }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CharacterGround {
    entity: Entity,
    body: Entity,
    point: Vec3,
    normal: Vec3,
}

impl Upgrade<crate::CharacterGround> for CharacterGround {
    fn upgrade(self) -> crate::CharacterGround {
        crate::CharacterGround {
            entity: self.entity.upgrade(),
            body: self.body.upgrade(),
            point: self.point,
            exact_point: self.point.upgrade(),
            normal: self.normal,
        }
    }
}

newtypes! {
    [u8; 3] => scene::BodyColor;
}

pub fn read_extras(stored: Vec<(String, ByteBuf)>) -> Result<Extras, DecodeError> {
    let read = |(name, bytes): (String, ByteBuf)| {
        let extra = read_extra(&name, bytes)
            .map_err(|why| DecodeError::Invalid(format!("its \"{name}\" cannot be read: {why}")))?;
        Ok((name.into(), extra))
    };
    let extras: Result<_, _> = stored.into_iter().map(read).collect();
    extras.map(Extras)
}

fn read_extra(name: &str, bytes: ByteBuf) -> Result<Extra, DecodeError> {
    macro_rules! ours {
        ($stored:ty => $today:ty) => {
            Arc::new(read::<$stored, $today>(&bytes)?)
        };
    }
    Ok(Extra::Typed(match name {
        "impetus::NoTransformEasing" => ours!(Marker => crate::NoTransformEasing),
        "impetus::CharacterController" => ours!(CharacterController => crate::CharacterController),
        "impetus::CharacterInput" => ours!(CharacterInput => crate::CharacterInput),
        "impetus::CharacterState" => ours!(CharacterState => crate::CharacterState),
        "impetus::SpawnedRagdoll" => ours!(SpawnedRagdoll => crate::SpawnedRagdoll),
        "impetus::RopePart" => ours!(Marker => rope::RopePart),
        "impetus::RopeWinch" => ours!(RopeWinch => crate::RopeWinch),
        "impetus::SpawnedRope" => {
            let rope = read::<SpawnedRope, crate::SpawnedRope>(&bytes)?;
            if rope.segments.is_empty() {
                return Err(DecodeError::Invalid("a rope has no segments".into()));
            }
            Arc::new(rope)
        }
        "impetus::SpawnedScene" => ours!(SpawnedScene => scene::SpawnedScene),
        "impetus::Shuttle" => ours!(Shuttle => scene::Shuttle),
        "impetus::BodyColor" => ours!([u8; 3] => scene::BodyColor),
        // A game's own, which only the app that restores it can read.
        _ => return Ok(Extra::Encoded(bytes)),
    }))
}

fn read<Stored, Today>(bytes: &[u8]) -> Result<Today, DecodeError>
where
    Stored: DeserializeOwned + Upgrade<Today>,
{
    let container = archive::open(Kind::Snapshot, bytes)?;
    container
        .read::<Shape, Stored>()
        .map(|(_, stored)| stored.upgrade())
}
