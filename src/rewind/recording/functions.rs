//! Rebinds a replay log to the entities, hooks and fields of the world that restored its final state.

use bevy::prelude::*;

use crate::rewind::history::ReplayLog;
use crate::rewind::snapshot::Restored;
use crate::simulation::{ColliderDef, ColliderId, Command, Field, Hook, State};

/// A file cannot store functions, so each hook, field and constraint is assumed to be the one that its owner has in `end`.
pub fn adopt(replay_log: &mut ReplayLog, restored: &Restored, end: &State) {
    let retag = |tag| {
        let entity = Entity::try_from_bits(tag).map(|saved| restored.entity(saved));
        entity.unwrap_or(Entity::PLACEHOLDER).to_bits()
    };
    let start = &mut replay_log.start;
    start.retag(retag);
    for id in Vec::from_iter(start.placeholder_hooks()) {
        if let Some(hook) = start.collider(id).and_then(|def| hook_for(id, def, end)) {
            start.rebind_hook(id, hook);
        }
    }
    start.rebind_fields(fields_for(start.fields(), end));
    for id in end.joint_ids() {
        if let Some(constraint) = &end.joint(id).constraint {
            start.rebind_constraint(id, constraint);
        }
    }
    for command in replay_log.commands_mut() {
        match command {
            Command::AddBody(_, def, _) | Command::EditBody(_, def) => def.tag = retag(def.tag),
            Command::SetCollider(id, def) => {
                def.tag = retag(def.tag);
                def.data.retag(retag);
                def.hook = hook_for(*id, def, end).or(def.hook.take());
            }
            Command::SetFields(fields) => *fields = fields_for(fields, end),
            Command::SetJoint(id, def) if end.has_joint(*id) => {
                if let Some(constraint) = &end.joint(*id).constraint {
                    def.rebind(constraint);
                }
            }
            _ => {}
        }
    }
}

fn hook_for(id: ColliderId, def: &ColliderDef, end: &State) -> Option<Hook> {
    def.hook.as_ref().filter(|hook| hook.is_placeholder())?;
    end.collider(id)
        .filter(|it| it.tag == def.tag)?
        .hook
        .clone()
}

fn fields_for(fields: &[Field], end: &State) -> Vec<Field> {
    let fit = fields.len() == end.fields().len() && fields.iter().all(Field::is_placeholder);
    if fit { end.fields() } else { fields }.to_vec()
}
