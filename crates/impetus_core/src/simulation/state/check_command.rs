//! Checks a command that was read from bytes, and so cannot be trusted as others are.

use super::State;
use crate::math::Vec3;
use crate::simulation::checks::is_placed;
use crate::simulation::{BodyId, Command, Motion};

impl State {
    /// Says why a command cannot be applied, if it cannot. Ids are handed out lowest first, so a
    /// new one may lengthen an array by one at most.
    pub fn check_command(&self, command: &Command) -> Result<(), String> {
        let has = |id: BodyId| self.has_body(id);
        let fits = |id: u32, slots: usize| (id as usize) <= slots;
        let (colliders, joints) = (&self.colliders, &self.joints);
        let is_valid = match *command {
            Command::Configure(settings) => settings.is_valid(),
            Command::SetFields(_) => true,
            Command::AddBody(id, def, pose) => {
                fits(id.0, self.bodies.slots().len())
                    && !has(id)
                    && def.is_valid()
                    && is_placed(pose)
            }
            Command::EditBody(id, def) => has(id) && def.is_valid(),
            Command::RemoveBody(id) => {
                has(id) && !self.has_joints(id) && self.colliders_of_body.first(id).is_none()
            }
            Command::Teleport(id, pose) => has(id) && is_placed(pose),
            Command::SetLinearVelocity(id, velocity)
            | Command::SetAngularVelocity(id, velocity) => has(id) && velocity.is_finite(),
            Command::Push(id, push) => has(id) && push.is_valid(),
            Command::Wake(id) | Command::Sleep(id) | Command::Weigh(id) => has(id),
            Command::SetCollider(id, ref def) => {
                fits(id.0, colliders.slots().len()) && has(def.body) && def.is_valid()
            }
            Command::RemoveCollider(id) => colliders.get(id).is_some(),
            Command::SetJoint(id, ref def) => {
                fits(id.0, joints.slots().len())
                    && def.bodies.into_iter().all(has)
                    && def.is_valid()
            }
            Command::RemoveJoint(id) => joints.get(id).is_some(),
            Command::SetWheels(id, ref wheels) => self.are_wheels_valid(id, wheels),
            Command::Touch(it) => {
                it.colliders.iter().all(|&id| self.collider(id).is_some())
                    && it.point.is_finite()
                    && it.load.is_none_or(Vec3::is_finite)
            }
        };
        require!(is_valid, "{}", refusal(command));
        Ok(())
    }

    /// The same for a recorded motion.
    pub fn check_motion(&self, motion: &Motion) -> Result<(), String> {
        let (id, velocities) = (motion.id, [motion.linear_velocity, motion.angular_velocity]);
        require!(
            self.has_body(id)
                && is_placed(motion.pose)
                && velocities.iter().all(|it| it.is_finite()),
            "{id:?} is not there, or moves by a bad number"
        );
        Ok(())
    }

    /// Whether the same ids are in use in both, and are connected in the same way.
    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|state| {
            let colliders = state.colliders.filled().map(|(id, def)| (id, def.body));
            let joints = state.joints.filled().map(|(id, def)| (id, def.bodies));
            (
                Vec::from_iter(state.live_bodies.iter()),
                Vec::from_iter(colliders),
                Vec::from_iter(joints),
            )
        });
        own == others
    }
}

fn refusal(command: &Command) -> String {
    match command {
        // It is not printed whole, since its shape may have a million vertices.
        Command::SetCollider(id, _) => format!("{id:?} lacks its body, or has a bad number"),
        _ => format!("{command:?} names what is not there, or has a bad number"),
    }
}
