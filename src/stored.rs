//! For `#[serde(with)]`: stores Bevy's own types, which have serde only with a feature of Bevy's.

use std::collections::BTreeSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A type that is stored in another form.
pub trait Stored: Sized {
    type Form: Serialize + DeserializeOwned;

    fn to_form(&self) -> Self::Form;

    /// `None` if the form stands for no value.
    fn from_form(form: Self::Form) -> Option<Self>;
}

pub fn serialize<T: Stored, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.to_form().serialize(serializer)
}

pub fn deserialize<'de, T: Stored, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::from_form(T::Form::deserialize(deserializer)?)
        .ok_or_else(|| D::Error::custom(format_args!("a bad {}", ShortName::of::<T>())))
}

impl Stored for Entity {
    type Form = u64;

    fn to_form(&self) -> u64 {
        self.to_bits()
    }

    fn from_form(bits: u64) -> Option<Self> {
        Self::try_from_bits(bits)
    }
}

impl Stored for ChildOf {
    type Form = u64;

    fn to_form(&self) -> u64 {
        self.parent().to_form()
    }

    fn from_form(bits: u64) -> Option<Self> {
        Entity::from_form(bits).map(Self)
    }
}

impl Stored for Transform {
    type Form = (Vec3, Quat, Vec3);

    fn to_form(&self) -> Self::Form {
        (self.translation, self.rotation, self.scale)
    }

    fn from_form((translation, rotation, scale): Self::Form) -> Option<Self> {
        Some(Self {
            translation,
            rotation,
            scale,
        })
    }
}

impl Stored for Name {
    type Form = String;

    fn to_form(&self) -> String {
        self.into()
    }

    fn from_form(name: String) -> Option<Self> {
        Some(name.into())
    }
}

impl Stored for Disabled {
    type Form = bool;

    fn to_form(&self) -> bool {
        true
    }

    fn from_form(_: bool) -> Option<Self> {
        Some(Self)
    }
}

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.as_ref().map(T::to_form)
    }

    fn from_form(form: Self::Form) -> Option<Self> {
        form.map_or(Some(None), |form| T::from_form(form).map(Some))
    }
}

impl<T: Stored> Stored for Box<T> {
    type Form = T::Form;

    fn to_form(&self) -> Self::Form {
        T::to_form(self)
    }

    fn from_form(form: Self::Form) -> Option<Self> {
        T::from_form(form).map(Box::new)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(T::to_form).collect()
    }

    fn from_form(form: Self::Form) -> Option<Self> {
        form.into_iter().map(T::from_form).collect()
    }
}

impl<T: Stored + Ord> Stored for BTreeSet<T> {
    type Form = Vec<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(T::to_form).collect()
    }

    fn from_form(form: Self::Form) -> Option<Self> {
        form.into_iter().map(T::from_form).collect()
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    type Form = Vec<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(T::to_form).collect()
    }

    fn from_form(form: Self::Form) -> Option<Self> {
        Vec::from_form(form)?.try_into().ok()
    }
}

/// An entity, and a value that belongs to it.
impl<T: Clone + Serialize + DeserializeOwned> Stored for (Entity, T) {
    type Form = (u64, T);

    fn to_form(&self) -> Self::Form {
        (self.0.to_form(), self.1.clone())
    }

    fn from_form((bits, value): Self::Form) -> Option<Self> {
        Some((Entity::from_form(bits)?, value))
    }
}
