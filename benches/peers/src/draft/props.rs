//! Things that several scenes use.

use bevy::math::{Vec3, vec3};

use super::{Draft, capsule, cuboid, cylinder, sphere};

/// A square slab whose top is at a height of 0.
pub fn ground(draft: &mut Draft, size: f32) {
    ground_with(draft, size, "");
}

pub fn ground_with(draft: &mut Draft, size: f32, more: &str) {
    draft.fixed_with(&cuboid(size, 1.0, size), Vec3::NEG_Y * 0.5, more);
}

/// Eleven bodies, upright. `chest` is any further fields of the chest.
pub fn ragdoll(draft: &mut Draft, hips: Vec3, chest: &str) {
    let at = |x: f32, y: f32| hips + vec3(x, y, 0.0);
    let cone =
        |swing: u32| format!("axis: (0, 1, 0), swing_degrees: {swing}, twist_degrees: (-25, 25)");
    let pelvis = draft.body(&capsule(0.13, 0.05), hips, "");
    let chest = draft.body(&capsule(0.14, 0.18), at(0.0, 0.38), chest);
    let head = draft.body(&sphere(0.11), at(0.0, 0.74), "");
    draft.joint("Spherical", [pelvis, chest], at(0.0, 0.15), &cone(25));
    draft.joint("Spherical", [chest, head], at(0.0, 0.62), &cone(35));
    let limbs = [
        (chest, 0.24, 0.55, 0.05, "(-130, 0)"),
        (pelvis, 0.1, -0.15, 0.07, "(0, 130)"),
    ];
    for side in [-1.0, 1.0] {
        for (parent, out, top, radius, bend) in limbs {
            let down = |drop: f32| at(side * out, top - drop);
            let [upper, lower] =
                [0.19, 0.57].map(|drop| draft.body(&capsule(radius, 0.24), down(drop), ""));
            draft.joint("Spherical", [parent, upper], down(0.0), &cone(70));
            let hinge = format!("axis: (1, 0, 0), limits_degrees: {bend}");
            draft.joint("Revolute", [upper, lower], down(0.38), &hinge);
        }
    }
}

pub const WHEEL_RADIUS: f32 = 0.33;

/// Hinges four wheels to a chassis that faces along X, with their rims `lift` above a height of 0.
pub fn wheels(draft: &mut Draft, chassis: usize, lift: f32, more: &str) {
    let more = format!("rotation: Degrees(90, 0, 0), {more}");
    for (x, z) in [(-1.4, -0.9), (-1.4, 0.9), (1.4, -0.9), (1.4, 0.9)] {
        let hub = vec3(x, WHEEL_RADIUS + lift, z);
        let wheel = draft.body(&cylinder(WHEEL_RADIUS, 0.2), hub, &more);
        draft.hinge([chassis, wheel], hub, "");
    }
}
