//! The figure's meshes, and the weights that tie them to its bones.

use bevy::prelude::*;
use bevy_impetus::Rot;

use super::bones::{Bone, fingers};
use super::glb::Paint;
use super::solids::{Faces, block, drum};

const SHIRT: Paint = Paint::matt("Shirt", 0xe8604c);
const SKIN: Paint = Paint::matt("Skin", 0xefc39c);
const TROUSERS: Paint = Paint::matt("Trousers", 0x34496e);
const SHOES: Paint = Paint::matt("Shoes", 0xf3ebdb);
const HAIR: Paint = Paint::matt("Hair", 0x4a3224);

/// How far from a joint the weights blend, in metres.
const BLEND: f32 = 0.04;

pub struct Piece {
    pub name: String,
    pub faces: Vec<(Paint, Faces)>,
    /// The bones that may move it.
    pub bones: Vec<usize>,
}

pub fn pieces(bones: &[Bone]) -> Vec<Piece> {
    let piece = |side: &str, name: &str, stems: &[&str], mut faces: Vec<(Paint, Faces)>| {
        for face in (faces.iter_mut().flat_map(|it| &mut it.1)).filter(|_| side == "Right") {
            face.reverse();
            face.iter_mut().for_each(|point| point.x = -point.x);
        }
        let is_meant = |&index: &usize| {
            let name = bones[index].name.strip_prefix(side);
            name.is_some_and(|it| stems.contains(&it.trim_end_matches(char::is_numeric)))
        };
        Piece {
            name: format!("{side}{name}"),
            bones: (0..bones.len()).filter(is_meant).collect(),
            faces,
        }
    };
    let upright = |depth, rings: &[_]| tube(Vec3::ZERO, Vec3::Y, depth, rings);
    let shirt = [
        (1.02, 0.155),
        (1.13, 0.14),
        (1.19, 0.145),
        (1.25, 0.155),
        (1.38, 0.18),
        (1.48, 0.17),
        (1.52, 0.07),
    ];
    let trunk = vec![
        (
            TROUSERS,
            upright(0.68, &[(0.86, 0.12), (0.93, 0.17), (1.02, 0.155)]),
        ),
        (SHIRT, upright(0.68, &shirt)),
        (
            SKIN,
            upright(1.0, &[(1.51, 0.05), (1.55, 0.048), (1.6, 0.05)]),
        ),
    ];
    let head = vec![
        (
            SKIN,
            upright(1.1, &[(1.57, 0.05), (1.62, 0.085), (1.73, 0.095)]),
        ),
        (
            HAIR,
            upright(1.1, &[(1.73, 0.1), (1.78, 0.08), (1.8, 0.04)]),
        ),
        (SKIN, block([-0.012, 1.65, 0.09], [0.012, 1.685, 0.12])),
    ];
    let eyes = [-0.05, 0.03].map(|x| (HAIR, block([x, 1.69, 0.08], [x + 0.02, 1.71, 0.102])));
    let mut pieces = vec![
        piece("", "Face", &["Head", "Jaw"], head),
        piece("", "Eyes", &["LeftEye", "RightEye"], eyes.into()),
        piece("", "Trunk", &["Hips", "Spine", "Neck"], trunk),
    ];
    for side in ["Left", "Right"] {
        let arm = |rings: &[_]| tube(Vec3::Y * 1.45, Vec3::X, 1.0, rings);
        let arm = vec![
            (
                SHIRT,
                arm(&[(0.13, 0.05), (0.19, 0.06), (0.25, 0.056), (0.36, 0.05)]),
            ),
            (
                SKIN,
                arm(&[
                    (0.36, 0.044),
                    (0.43, 0.04),
                    (0.47, 0.04),
                    (0.53, 0.042),
                    (0.69, 0.028),
                    (0.74, 0.026),
                ]),
            ),
        ];
        pieces.push(piece(
            side,
            "Sleeve",
            &["Shoulder", "Arm", "ArmTwist", "ForeArm", "Hand"],
            arm,
        ));
        let mut hand = vec![(SKIN, block([0.73, 1.434, -0.044], [0.825, 1.466, 0.044]))];
        hand.extend(fingers().map(|(_, [base, tip])| {
            let (way, length) = (tip - base).normalize_and_length();
            (
                SKIN,
                tube(
                    base,
                    way,
                    1.0,
                    &[0.0, 0.4, 0.7, 1.0].map(|it| (it * length, 0.01)),
                ),
            )
        }));
        let stems = ["Hand", "Thumb", "Index", "Middle", "Ring", "Little"];
        pieces.push(piece(side, "Palm", &stems, hand));
        let rings = [
            (0.08, 0.04),
            (0.14, 0.042),
            (0.38, 0.06),
            (0.47, 0.055),
            (0.51, 0.058),
            (0.56, 0.062),
            (0.8, 0.082),
            (0.95, 0.075),
        ];
        let leg = vec![(TROUSERS, tube(Vec3::X * 0.095, Vec3::Y, 1.0, &rings))];
        pieces.push(piece(side, "Trouser", &["UpLeg", "Leg", "Foot"], leg));
        let shoe = vec![
            (SHOES, block([0.05, 0.0, -0.07], [0.14, 0.085, 0.06])),
            (SHOES, block([0.05, 0.0, 0.06], [0.14, 0.05, 0.18])),
        ];
        pieces.push(piece(side, "Shoe", &["Foot", "Toe"], shoe));
    }
    pieces
}

/// Rings along an axis, each with its distance and radius. `depth` flattens them from front to back.
fn tube(origin: Vec3, axis: Vec3, depth: f32, rings: &[(f32, f32)]) -> Faces {
    let turn = Rot::from_arc(Vec3::Y, axis);
    let drums = rings
        .array_windows()
        .map(|[a, b]| drum(8, [a.0, b.0], [a.1, b.1], 0.5));
    let mut faces = Faces::from_iter(drums.flatten());
    for point in faces.iter_mut().flatten() {
        *point = origin + turn * (*point * vec3(1.0, 1.0, depth));
    }
    faces
}

impl Piece {
    /// The two bones that are nearest to a point, and the weight of the first.
    pub fn weights(&self, bones: &[Bone], point: Vec3) -> ([usize; 2], f32) {
        let square = |bone: usize| {
            let [head, tip] = bones[bone].ends;
            let share = (point - head).dot(tip - head) / head.distance_squared(tip);
            // Of two bones that run side by side, the later one wins.
            point.distance_squared(head + (tip - head) * share.clamp(0.0, 1.0)) - 1e-7 * bone as f32
        };
        let mut near = self.bones.clone();
        near.sort_by(|&a, &b| square(a).total_cmp(&square(b)));
        let past_joint = (square(near[1]) - square(near[0])).sqrt();
        (
            [near[0], near[1]],
            (0.5 + 0.5 * past_joint / BLEND).min(1.0),
        )
    }
}
