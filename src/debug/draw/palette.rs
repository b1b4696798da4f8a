//! The colours of the lines. Pure red, yellow and blue are kept for contacts.

use bevy::prelude::Srgba;

pub const POINT: Srgba = Srgba::rgb(1.0, 0.0, 0.0);
pub const POINT_FILL: Srgba = Srgba::rgb(0.8, 0.0, 0.0);
pub const NORMAL: Srgba = Srgba::rgb(1.0, 0.9, 0.0);
pub const FACE: Srgba = Srgba::rgb(0.0, 0.3, 1.0);
pub const FACE_FILL: Srgba = Srgba::new(0.1, 0.4, 1.0, 0.6);
pub const HIGHLIGHT: Srgba = Srgba::rgb(1.0, 0.0, 0.9);
pub const SELECTED: Srgba = Srgba::rgb(1.0, 0.5, 0.0);
/// A middle grey shows against both a light scene and a dark one.
pub const WIREFRAME: Srgba = Srgba::rgb(0.4, 0.42, 0.46);
pub const DYNAMIC: Srgba = Srgba::rgb(0.0, 0.75, 0.3);
pub const KINEMATIC: Srgba = Srgba::rgb(0.0, 0.7, 0.85);
pub const STATIC: Srgba = Srgba::rgb(0.45, 0.45, 0.45);
pub const SENSOR: Srgba = Srgba::rgb(0.95, 0.45, 0.75);
pub const ASLEEP: Srgba = Srgba::rgb(0.35, 0.25, 0.65);
pub const BOUNDS: Srgba = Srgba::rgb(0.65, 0.5, 0.3);
pub const SWEEP_AXIS: Srgba = Srgba::rgb(0.0, 0.6, 0.55);
pub const LINEAR_VELOCITY: Srgba = Srgba::rgb(0.1, 0.85, 0.1);
pub const ANGULAR_VELOCITY: Srgba = Srgba::rgb(0.75, 0.3, 1.0);
pub const SWEEP: Srgba = Srgba::rgb(1.0, 0.3, 0.55);
pub const JOINT: Srgba = Srgba::rgb(0.0, 0.8, 0.75);
pub const LIMIT: Srgba = Srgba::rgb(0.95, 0.4, 0.1);
pub const CAST: Srgba = Srgba::rgb(0.55, 0.8, 1.0);
pub const CAST_HIT: Srgba = Srgba::rgb(1.0, 0.65, 0.5);
pub const WHEEL: Srgba = Srgba::rgb(0.85, 0.85, 0.95);
pub const GRIPPING: Srgba = Srgba::rgb(0.1, 0.85, 0.1);
pub const SKIDDING: Srgba = Srgba::rgb(1.0, 0.15, 0.1);
pub const FLUID: Srgba = Srgba::rgb(0.3, 0.75, 0.95);
pub const BUOYANCY: Srgba = Srgba::rgb(0.0, 0.95, 0.95);
pub const WEIGHT: Srgba = Srgba::rgb(0.6, 0.3, 0.1);
pub const DRAG: Srgba = Srgba::rgb(0.9, 0.2, 0.6);
#[cfg(any(feature = "gltf", feature = "inspector"))]
pub const ANIMATION: Srgba = Srgba::rgb(1.0, 1.0, 1.0);
pub const GHOST: Srgba = Srgba::rgb(0.6, 0.35, 0.95);
pub const TRAIL: Srgba = Srgba::rgb(0.85, 0.45, 0.1);
pub const AXES: [Srgba; 3] = [
    Srgba::rgb(0.95, 0.25, 0.3),
    Srgba::rgb(0.35, 0.75, 0.1),
    Srgba::rgb(0.2, 0.55, 1.0),
];
/// From no load to the full one.
pub const LOADS: [Srgba; 5] = [
    Srgba::rgb(0.15, 0.3, 0.95),
    Srgba::rgb(0.0, 0.75, 0.9),
    Srgba::rgb(0.2, 0.8, 0.2),
    Srgba::rgb(1.0, 0.8, 0.1),
    Srgba::rgb(0.95, 0.1, 0.1),
];
