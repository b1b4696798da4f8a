//! Converts commands and colliders between their live form and their stored one, in which a shape
//! is an index in a [`ShapeTable`].

use std::convert::Infallible;

use super::ShapeTable;
use crate::simulation::{ColliderDef, Command};

impl ShapeTable {
    pub fn store_collider(&mut self, def: &ColliderDef) -> ColliderDef<u32> {
        def.with_solid(self.index_for(def.tag, &def.solid))
    }

    pub fn load_collider(&self, def: &ColliderDef<u32>) -> Result<ColliderDef, String> {
        Ok(def.with_solid(self.get(def.solid)?))
    }

    pub fn store_command(&mut self, command: &Command) -> Command<u32> {
        let Ok(stored) = command.convert(|def| Ok::<_, Infallible>(self.store_collider(def)));
        stored
    }

    pub fn load_command(&self, command: &Command<u32>) -> Result<Command, String> {
        command.convert(|def| self.load_collider(def))
    }
}

impl<S> ColliderDef<S> {
    fn with_solid<T>(&self, solid: T) -> ColliderDef<T> {
        ColliderDef {
            body: self.body,
            pose: self.pose,
            solid,
            density: self.density,
            material: self.material,
            filter: self.filter,
            skin: self.skin,
            hook: self.hook.clone(),
            data: self.data.clone(),
            tag: self.tag,
        }
    }
}

impl<S> Command<S> {
    fn convert<T, E>(
        &self,
        convert: impl FnOnce(&ColliderDef<S>) -> Result<ColliderDef<T>, E>,
    ) -> Result<Command<T>, E> {
        Ok(match *self {
            Self::Configure(settings) => Command::Configure(settings),
            Self::SetFields(ref fields) => Command::SetFields(fields.clone()),
            Self::AddBody(id, def, pose) => Command::AddBody(id, def, pose),
            Self::EditBody(id, def) => Command::EditBody(id, def),
            Self::RemoveBody(id) => Command::RemoveBody(id),
            Self::Teleport(id, pose) => Command::Teleport(id, pose),
            Self::SetLinearVelocity(id, velocity) => Command::SetLinearVelocity(id, velocity),
            Self::SetAngularVelocity(id, velocity) => Command::SetAngularVelocity(id, velocity),
            Self::Push(id, push) => Command::Push(id, push),
            Self::Wake(id) => Command::Wake(id),
            Self::Sleep(id) => Command::Sleep(id),
            Self::SetCollider(id, ref def) => Command::SetCollider(id, convert(def)?),
            Self::RemoveCollider(id) => Command::RemoveCollider(id),
            Self::Weigh(id) => Command::Weigh(id),
            Self::SetJoint(id, ref def) => Command::SetJoint(id, def.clone()),
            Self::RemoveJoint(id) => Command::RemoveJoint(id),
            Self::Touch(contact) => Command::Touch(contact),
            Self::SetWheels(id, ref wheels) => Command::SetWheels(id, wheels.clone()),
        })
    }
}
