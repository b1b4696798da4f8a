//! Joints that break.

use bevy::prelude::*;

use crate::components::JointDisabled;
use crate::sync::inbound::set_joint;
use crate::world::{EventKey, PhysicsWorld, WorldId};

/// Sent when a joint's load exceeds its break force or torque. The joint now has [`JointDisabled`]. The event is sent
/// as a message, and to the observers of the joint's entity.
#[derive(Message, EntityEvent, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct JointBroken {
    /// The joint.
    pub entity: Entity,
    /// Its first body.
    pub body1: Entity,
    /// Its second body.
    pub body2: Entity,
    /// The force on the joint in its last step, in newtons.
    pub force: f32,
    /// The torque on the joint in its last step, in newton metres.
    pub torque: f32,
    /// The world in which it happened.
    #[reflect(default)]
    pub world: WorldId,
    /// The value of [`PhysicsWorld::steps`] after the step in which it happened.
    pub step: u64,
    /// Whether this event was already sent for this step, before physics was rewound and replayed it.
    pub is_replayed: bool,
}

/// Disables the joints that broke in the step just taken, and describes them.
pub fn retire_broken_joints(world: &mut World) -> Vec<JointBroken> {
    let mut events = Vec::new();
    let physics = world.resource::<PhysicsWorld>();
    let step = physics.live.steps;
    for broken in physics.live.broken_joints().to_vec() {
        let mut physics = world.resource_mut::<PhysicsWorld>();
        let is_replayed = physics
            .sent_events
            .is_replay(step, EventKey::Break(broken.id));
        let Some(record) = physics.registry.joints.get(broken.id) else {
            continue;
        };
        let (entity, bodies) = (record.entity, record.data.bodies);
        let [body1, body2] = bodies.map(|id| physics.registry.bodies[id].entity);
        set_joint(&mut physics, entity, None);
        events.push(JointBroken {
            entity,
            body1,
            body2,
            force: broken.force,
            torque: broken.torque,
            world: physics.id,
            step,
            is_replayed,
        });
    }
    for event in &events {
        if let Ok(mut joint) = world.get_entity_mut(event.entity) {
            joint.insert(JointDisabled);
        }
    }
    events
}
