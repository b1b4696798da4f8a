//! Stores custom hooks, force fields and constraints, which are functions and so cannot be serialised.
//!
//! Only their presence is stored. Each is read back as a placeholder, which does nothing until the
//! game's function is bound in its place.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Constraint, ConstraintFn, ConstraintRows, Field, Hook, HookFn, JointDef};
use crate::math::{Vec3, WorldPose};

macro_rules! stored_as_a_mark {
    ($name:ident, $idle:expr) => {
        impl $name {
            pub fn placeholder() -> &'static Self {
                static UNBOUND: LazyLock<$name> = LazyLock::new(|| $name::new($idle));
                &UNBOUND
            }

            pub fn is_placeholder(&self) -> bool {
                Arc::ptr_eq(&self.0, &Self::placeholder().0)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bool(true)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                bool::deserialize(deserializer).map(|_| Self::placeholder().clone())
            }
        }
    };
}

stored_as_a_mark!(HookFn, |_| ());
stored_as_a_mark!(Field, |_| Vec3::ZERO);
stored_as_a_mark!(ConstraintFn, NoRows);

struct NoRows;

impl Constraint for NoRows {
    fn rows(&self, _: [WorldPose; 2], _: &mut ConstraintRows) {}
}

impl Hook {
    pub fn is_placeholder(&self) -> bool {
        matches!(self, Self::Custom(function) if function.is_placeholder())
    }
}

impl JointDef {
    /// Replaces a placeholder for its constraint.
    pub fn rebind(&mut self, constraint: &ConstraintFn) {
        if let Some(own) = self.constraint.as_mut().filter(|it| it.is_placeholder()) {
            own.clone_from(constraint);
        }
    }
}
