//! Gives a unique name to each body that has a `Name` or a joint.

use std::collections::{HashMap, HashSet};

use bevy::prelude::*;

use crate::PhysicsWorld;
use crate::scene::body::MAX_NAME_LENGTH;
use crate::simulation::BodyId;

/// Leaves room for a space and a number.
const LONGEST_STEM: usize = MAX_NAME_LENGTH - 12;

pub struct Names(HashMap<BodyId, String>);

impl Names {
    pub fn of(world: &World, physics: &PhysicsWorld, bodies: &[BodyId]) -> Self {
        let simulation = physics.shown();
        let given = |id| Some(world.get::<Name>(physics.body_entity(id)?)?.as_str());
        let (mut names, mut taken, mut others) = (HashMap::new(), HashSet::new(), Vec::new());
        // Assign the existing names first, so that a generated name cannot take a unique one.
        for &id in bodies {
            match given(id) {
                Some(name) if name.len() <= MAX_NAME_LENGTH && taken.insert(name.to_owned()) => {
                    names.insert(id, name.to_owned());
                }
                Some(name) => others.push((id, &name[..name.floor_char_boundary(LONGEST_STEM)], 1)),
                None if simulation.state.has_joints(id) => others.push((id, "body", 0)),
                None => {}
            }
        }
        let mut last_numbers = HashMap::new();
        for (id, stem, namesakes) in others {
            let number = last_numbers.entry(stem).or_insert(namesakes);
            let name = loop {
                *number += 1;
                let name = format!("{stem} {number}");
                if taken.insert(name.clone()) {
                    break name;
                }
            };
            names.insert(id, name);
        }
        Self(names)
    }

    pub fn get(&self, id: BodyId) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }
}
