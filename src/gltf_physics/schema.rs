//! The JSON of the two extensions. An unknown key is an error, so that nothing is dropped unseen.

use bevy::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub const BODIES: &str = "KHR_physics_rigid_bodies";
pub const SHAPES: &str = "KHR_implicit_shapes";

/// A value, or why there is none.
pub type Parsed<T> = Result<T, String>;

/// Reads an object of either extension. Other extensions that are nested in it are named in `notes`.
pub fn parse<T: DeserializeOwned>(value: &Value, notes: &mut Vec<String>) -> Parsed<T> {
    let mut value = value.clone();
    strip_common_keys(&mut value, notes);
    serde_json::from_value(value).map_err(|error| error.to_string())
}

/// Removes the keys that any glTF object may have. The JSON parser has bounded the depth.
fn strip_common_keys(value: &mut Value, notes: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| strip_common_keys(it, notes)),
        Value::Object(keys) => {
            if let Some(Value::Object(others)) = keys.remove("extensions") {
                let ignored =
                    |name| format!("the extension {name} is not supported, and is ignored");
                notes.extend(others.keys().map(ignored));
            }
            keys.retain(|key, value| key != "name" && key != "extras" && !value.is_null());
            keys.values_mut()
                .for_each(|it| strip_common_keys(it, notes));
        }
        _ => {}
    }
}

/// Declares objects whose keys are in camel case. A field that is no `Option` is required, unless it has a default.
macro_rules! objects {
    ($($(#[$attribute:meta])* $name:ident { $($(#[$field_attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize, Clone)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $(#[$attribute])*
        pub struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }
    )*};
}

objects! {
    /// Each part is read on its own, so that a bad one spoils no other.
    Node {
        motion: Option<Value>,
        collider: Option<Value>,
        trigger: Option<Value>,
        joint: Option<Value>,
    }
    Motion {
        #[serde(default)]
        is_kinematic: bool,
        mass: Option<f32>,
        center_of_mass: Option<Vec3>,
        inertia_diagonal: Option<Vec3>,
        inertia_orientation: Option<Quat>,
        #[serde(default)]
        linear_velocity: Vec3,
        #[serde(default)]
        angular_velocity: Vec3,
        gravity_factor: Option<f32>,
    }
    Collider {
        geometry: Geometry,
        physics_material: Option<usize>,
        collision_filter: Option<usize>,
    }
    Trigger {
        geometry: Option<Geometry>,
        nodes: Option<Vec<usize>>,
        collision_filter: Option<usize>,
    }
    /// The draft names a mesh by its `node`, and newer versions of the Blender exporter by `mesh`.
    #[derive(Copy, PartialEq, Eq, Hash)]
    Geometry {
        shape: Option<usize>,
        node: Option<usize>,
        mesh: Option<usize>,
        #[serde(default)]
        convex_hull: bool,
    }
    Material {
        static_friction: Option<f32>,
        dynamic_friction: Option<f32>,
        #[serde(default)]
        restitution: f32,
        friction_combine: Option<Combine>,
        restitution_combine: Option<Combine>,
    }
    Filter {
        collision_systems: Option<Vec<String>>,
        collide_with_systems: Option<Vec<String>>,
        not_collide_with_systems: Option<Vec<String>>,
    }
    Connection {
        connected_node: usize,
        joint: usize,
        #[serde(default)]
        enable_collision: bool,
    }
    Joint {
        #[serde(default)]
        limits: Vec<Limit>,
        #[serde(default)]
        drives: Vec<Drive>,
    }
    Limit {
        linear_axes: Option<Vec<usize>>,
        angular_axes: Option<Vec<usize>>,
        min: Option<f32>,
        max: Option<f32>,
        stiffness: Option<f32>,
        #[serde(default)]
        damping: f32,
    }
    #[derive(Copy)]
    Drive {
        r#type: Freedom,
        mode: Mode,
        axis: usize,
        max_force: Option<f32>,
        #[serde(default)]
        position_target: f32,
        #[serde(default)]
        velocity_target: f32,
        #[serde(default)]
        stiffness: f32,
        #[serde(default)]
        damping: f32,
    }
    Shape {
        r#type: String,
        plane: Option<Plane>,
        sphere: Option<Ball>,
        r#box: Option<Block>,
        cylinder: Option<Tapered>,
        capsule: Option<Tapered>,
    }
    #[derive(Default)]
    Plane {
        #[serde(default)]
        double_sided: bool,
        size_x: Option<f32>,
        size_z: Option<f32>,
    }
    Ball {
        radius: Option<f32>,
    }
    Block {
        size: Option<Vec3>,
    }
    #[derive(Default)]
    Tapered {
        height: Option<f32>,
        radius_bottom: Option<f32>,
        radius_top: Option<f32>,
    }
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub enum Combine {
    Average,
    Minimum,
    Maximum,
    Multiply,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum Freedom {
    Linear,
    Angular,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Force,
    Acceleration,
}
