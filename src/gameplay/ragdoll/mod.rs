//! A jointed humanoid of any size.

mod anatomy;
mod skeleton;

use std::ops::Index;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::{Checked, Quantity};
use crate::{LinearVelocity, Mass, PhysicsError, RigidBody, clone_descendant_list};

pub use anatomy::RagdollPart;
pub use skeleton::Articulation;

pub const HEIGHT: Quantity = Quantity::new("the ragdoll's height", 0.05, 100.0);
pub const MASS: Quantity = Quantity::new("the ragdoll's mass", 1e-6, 1e9);

/// A humanoid of fourteen bodies, with a person's proportions and ranges of motion.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands) {
///     let guard = Ragdoll::new(1.8, 80.0).spawn(&mut commands, Transform::from_xyz(0.0, 2.0, 0.0));
///     commands.entity(guard[RagdollPart::Head]).insert(Restitution::new(0.3));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ragdoll {
    /// From the soles to the crown, in metres.
    pub height: f32,
    /// The total mass of all the parts, in kilograms.
    pub mass: f32,
    /// The initial velocity of every part, in world axes.
    pub linear_velocity: Vec3,
    /// Makes each part a child of the one that it hangs from, as bones are. Otherwise all are
    /// children of the root. The motion is the same.
    pub nested: bool,
}

impl Default for Ragdoll {
    fn default() -> Self {
        Self::new(1.75, 70.0)
    }
}

impl Ragdoll {
    /// A ragdoll at rest, whose parts are not nested.
    pub const fn new(height: f32, mass: f32) -> Self {
        Self {
            height,
            mass,
            linear_velocity: Vec3::ZERO,
            nested: false,
        }
    }

    /// Gives every part this initial velocity.
    pub const fn with_linear_velocity(mut self, velocity: Vec3) -> Self {
        self.linear_velocity = velocity;
        self
    }

    /// Nests the parts like bones.
    pub const fn nested(mut self) -> Self {
        self.nested = true;
        self
    }

    /// Spawns it under a new entity with the components of `root`, whose `Transform` places it: it
    /// stands on the origin and faces forward, along -Z.
    ///
    /// A height or mass that is out of range is reported as a [`PhysicsError`] on the root. The parts then get no
    /// bodies.
    pub fn spawn(&self, commands: &mut Commands, root: impl Bundle) -> SpawnedRagdoll {
        let root = commands.spawn(root).insert_if_new(Transform::IDENTITY).id();
        let spawned = SpawnedRagdoll {
            root,
            parts: RagdollPart::ALL
                .map(|part| commands.spawn((Name::new(part.name()), ChildOf(root))).id()),
            joints: std::array::from_fn(|_| commands.spawn(ChildOf(root)).id()),
        };
        commands.entity(root).insert(spawned);
        match self.check() {
            Ok(()) => self.embody(commands, &spawned),
            Err(problem) => {
                commands.queue(move |world: &mut World| PhysicsError::report(world, root, problem))
            }
        }
        spawned
    }

    fn check(&self) -> Checked<()> {
        HEIGHT.check(self.height).and(MASS.check(self.mass))?;
        Ok(())
    }

    fn embody(&self, commands: &mut Commands, spawned: &SpawnedRagdoll) {
        for bone in self.bones() {
            let mut part = commands.entity(spawned[bone.part]);
            let mut translation = bone.origin;
            if let Some(joint) = bone.joint.filter(|_| self.nested) {
                part.insert(ChildOf(spawned[joint.parent]));
                translation = joint.offset;
            }
            part.insert((
                RigidBody::Dynamic,
                bone.collider,
                Mass(bone.mass),
                LinearVelocity(self.linear_velocity),
                Transform::from_translation(translation),
            ));
            if let Some((joint, entity)) = bone.joint.zip(spawned.joint(bone.part)) {
                let bodies = [spawned[joint.parent], spawned[bone.part]];
                commands
                    .entity(entity)
                    .queue(move |mut entity: EntityWorldMut| joint.insert(&mut entity, bodies));
            }
        }
    }
}

/// The entities of a spawned [`Ragdoll`]. It is also inserted on their root.
///
/// Index it with a [`RagdollPart`] for that part's body.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
#[component(clone_behavior = Custom(clone_descendant_list::<Self>))]
pub struct SpawnedRagdoll {
    #[entities]
    pub(crate) root: Entity,
    #[entities]
    #[serde(with = "list")]
    pub(crate) parts: [Entity; RagdollPart::ALL.len()],
    #[entities]
    #[serde(with = "list")]
    pub(crate) joints: [Entity; RagdollPart::ALL.len() - 1],
}

impl SpawnedRagdoll {
    /// The ancestor of all the other entities. Despawn it to remove the ragdoll.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// Every part's body, parents first.
    pub fn parts(&self) -> impl Iterator<Item = (RagdollPart, Entity)> + use<> {
        RagdollPart::ALL.into_iter().zip(self.parts)
    }

    /// The joint by which a part hangs from its [parent](RagdollPart::parent).
    pub fn joint(&self, part: RagdollPart) -> Option<Entity> {
        Some(self.joints[(part as usize).checked_sub(1)?])
    }
}

impl Index<RagdollPart> for SpawnedRagdoll {
    type Output = Entity;

    fn index(&self, part: RagdollPart) -> &Entity {
        &self.parts[part as usize]
    }
}

/// Stores an array as a list, which is how Bevy's scene files hold these. Serde would make it a tuple.
mod list {

    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(entities: &[Entity], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(entities)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, const N: usize>(
        deserializer: D,
    ) -> Result<[Entity; N], D::Error> {
        let entities = Vec::deserialize(deserializer)?.try_into();
        entities.map_err(|_| D::Error::custom(format_args!("a ragdoll lists {N} entities here")))
    }
}
