//! Per-world storage for the modules that are built on top of the world, such as the snapshot cache.

use std::any::{Any, TypeId};

use bevy::utils::TypeIdMap;

/// One value of each type.
#[derive(Default)]
pub struct Extensions(TypeIdMap<Box<dyn Any + Send + Sync>>);

impl Extensions {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    pub fn get_or_default<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let value = self
            .0
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Box::new(T::default()));
        value.downcast_mut().expect("it is kept under its own type")
    }

    pub fn remove<T: Any>(&mut self) {
        self.0.swap_remove(&TypeId::of::<T>());
    }
}
