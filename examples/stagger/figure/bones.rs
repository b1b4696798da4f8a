//! The figure's 70 bones, and its walk. It is 1.8 m tall, faces +Z, and holds its arms out in the bind pose.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_impetus::{Pose, Rot};

/// How long two steps take, in seconds.
pub const STRIDE_TIME: f32 = 1.1;

pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// Its two ends in the bind pose, in metres.
    pub ends: [Vec3; 2],
}

impl Bone {
    /// Its Y axis runs along it.
    pub fn bind_pose(&self) -> Pose {
        let [head, tip] = self.ends;
        Pose::new(head, Rot::from_arc(Vec3::Y, (tip - head).normalize()))
    }
}

pub fn skeleton() -> Vec<Bone> {
    let mut bones = Vec::<Bone>::new();
    let mut chain = |side: &str, parent: &str, names: &[&str], points: &[Vec3]| {
        let sign = if side == "Right" { -1.0 } else { 1.0 };
        let is_parent = |it: &Bone| it.name.strip_prefix(side).unwrap_or(&it.name) == parent;
        let mut parent = bones.iter().position(is_parent);
        for (name, ends) in names.iter().zip(points.array_windows()) {
            bones.push(Bone {
                name: format!("{side}{name}"),
                parent,
                ends: ends.map(|it| it * vec3(sign, 1.0, 1.0)),
            });
            parent = Some(bones.len() - 1);
        }
    };
    let spine = [
        "Hips", "Spine", "Spine1", "Spine2", "Neck", "Head", "HeadEnd",
    ];
    let heights = [0.97, 1.07, 1.19, 1.31, 1.5, 1.58, 1.8, 1.85];
    chain("", "", &spine, &heights.map(|y| Vec3::Y * y));
    chain(
        "",
        "Head",
        &["Jaw"],
        &[vec3(0.0, 1.62, 0.02), vec3(0.0, 1.59, 0.09)],
    );
    for side in ["Left", "Right"] {
        chain(
            side,
            "Head",
            &["Eye"],
            &[0.08, 0.1].map(|z| vec3(0.04, 1.7, z)),
        );
        let along_arm = |x| vec3(x, 1.45, 0.0);
        let arm = ["Shoulder", "Arm", "ForeArm", "Hand"];
        chain(
            side,
            "Spine2",
            &arm,
            &[0.05, 0.19, 0.47, 0.73, 0.82].map(along_arm),
        );
        chain(side, "Arm", &["ArmTwist"], &[0.33, 0.47].map(along_arm));
        for (finger, [base, tip]) in fingers() {
            let names = [1, 2, 3, 4].map(|joint| format!("{finger}{joint}"));
            let points = [0.0, 0.4, 0.7, 1.0, 1.2].map(|share| base + (tip - base) * share);
            chain(side, "Hand", &names.each_ref().map(String::as_str), &points);
        }
        let leg = [
            (0.93, 0.0),
            (0.51, 0.0),
            (0.09, 0.0),
            (0.03, 0.11),
            (0.03, 0.18),
            (0.03, 0.2),
        ];
        let names = ["UpLeg", "Leg", "Foot", "Toe", "ToeEnd"];
        chain(side, "Hips", &names, &leg.map(|(y, z)| vec3(0.095, y, z)));
    }
    bones
}

/// Those of the left hand, with their ends.
pub fn fingers() -> [(&'static str, [Vec3; 2]); 5] {
    let straight = |z, length: f32| [0.82, 0.82 + length].map(|x| vec3(x, 1.45, z));
    [
        ("Thumb", [vec3(0.76, 1.445, 0.035), vec3(0.81, 1.44, 0.085)]),
        ("Index", straight(0.033, 0.085)),
        ("Middle", straight(0.011, 0.095)),
        ("Ring", straight(-0.011, 0.085)),
        ("Little", straight(-0.033, 0.07)),
    ]
}

/// How a bone is turned at a share of the stride, about the axes of the bind pose. `None` if it is not animated.
pub fn walk(name: &str, share: f32) -> Option<Rot> {
    let (name, side) = match (name.strip_prefix("Left"), name.strip_prefix("Right")) {
        (_, Some(name)) => (name, -1.0),
        (left, None) => (left.unwrap_or(name), 1.0),
    };
    let wave = |lag: f32| side * libm::sinf(TAU * (share - lag));
    let about = |axis: Vec3, angle: f32| Rot::from_scaled_axis(axis * angle);
    let lift = 0.5 + 0.5 * wave(-0.3);
    let (hip, knee) = (-0.15 - 0.38 * wave(0.0), 0.08 + lift * lift * lift);
    Some(match name {
        "Hips" => about(Vec3::Y, -0.08 * wave(0.0)),
        "Spine1" => about(Vec3::Y, 0.16 * wave(0.0)) * about(Vec3::X, 0.05),
        "Head" => about(Vec3::Y, -0.08 * wave(0.0)),
        "Arm" => about(Vec3::X, 0.4 * wave(0.0)) * about(Vec3::Z, -1.38 * side),
        "ForeArm" => about(Vec3::Y, -side * (0.4 - 0.2 * wave(0.0))),
        "UpLeg" => about(Vec3::X, hip),
        "Leg" => about(Vec3::X, knee),
        "Foot" => about(Vec3::X, -0.6 * (hip + knee)),
        "Index1" | "Middle1" | "Ring1" | "Little1" => {
            about(Vec3::Z, -side * (0.5 + 0.2 * wave(0.0)))
        }
        _ => return None,
    })
}

/// The height of the lowest heel or toe at a share of the stride, if the hips stay where they are.
pub fn clearance(bones: &[Bone], share: f32) -> f32 {
    let (mut moves, mut lowest) = (Vec::<Pose>::new(), f32::MAX);
    for bone in bones {
        let (head, turn) = (bone.ends[0], walk(&bone.name, share).unwrap_or_default());
        let moved = bone.parent.map_or(Pose::IDENTITY, |it| moves[it])
            * Pose::new(head - turn * head, turn);
        if bone.name.ends_with("Foot") {
            let soles = [-0.07, 0.18].map(|z| (moved * vec3(head.x, 0.0, z)).y);
            lowest = soles.into_iter().fold(lowest, f32::min);
        }
        moves.push(moved);
    }
    lowest
}
