//! Binds the game's hooks, fields and constraints to a state that was stored or copied.

use super::State;
use crate::simulation::{Aliases, ColliderId, ConstraintFn, Field, Hook, JointId};

impl State {
    pub fn placeholder_hooks(&self) -> impl Iterator<Item = ColliderId> {
        let colliders = self.colliders.filled();
        colliders.filter_map(|(id, def)| def.hook.as_ref()?.is_placeholder().then_some(id))
    }

    /// Replaces a collider's hook. Unlike a command, it wakes nothing. A collider that has no hook
    /// gets none.
    pub fn rebind_hook(&mut self, id: ColliderId, hook: Hook) {
        if let Some(old) = self.colliders[id]
            .as_mut()
            .and_then(|def| def.hook.as_mut())
        {
            *old = hook;
        }
    }

    /// Unlike a command, it wakes nothing.
    pub fn rebind_fields(&mut self, fields: Vec<Field>) {
        self.fields = fields;
    }

    /// Gives a custom joint its function, if it has only a placeholder. It wakes nothing.
    pub fn rebind_constraint(&mut self, id: JointId, constraint: &ConstraintFn) {
        if self.has_joint(id)
            && let Some(def) = &mut self.joints[id]
        {
            def.rebind(constraint);
        }
    }

    /// The aliases of its custom hooks and its fields.
    pub fn aliases_mut(&mut self) -> impl Iterator<Item = &mut Aliases> {
        let colliders = self.colliders.slots_mut().iter_mut().flatten();
        let hooks = colliders.filter_map(|def| def.hook.as_mut().and_then(Hook::aliases_mut));
        hooks.chain(self.fields.iter_mut().map(|field| &mut field.1))
    }
}
