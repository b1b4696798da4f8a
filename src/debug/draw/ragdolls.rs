//! Skinned ragdolls: the bodies in the colours of their modes, against the skeleton that the animation asks for.

use bevy::prelude::*;

use super::palette;
use super::pen::Pen;
use super::subject::Subject;
use crate::{BoneMode, SkinnedPart, SpawnedSkinnedRagdoll};

const POWERED: Srgba = Srgba::rgb(0.3, 0.9, 0.1);
const LIMP: Srgba = Srgba::rgb(1.0, 0.55, 0.15);

/// During a blend it is between those of the two modes.
pub fn color_of(part: &SkinnedPart) -> Srgba {
    let following = match part.mode {
        BoneMode::Animated => palette::KINEMATIC,
        BoneMode::Powered | BoneMode::Limp => POWERED,
    };
    LIMP * (1.0 - part.weight) + following * part.weight
}

pub fn draw<'a>(
    subject: &Subject,
    ragdolls: impl Iterator<Item = &'a SpawnedSkinnedRagdoll>,
    pen: &mut Pen,
) {
    let is_selected = |it: (_, &SkinnedPart)| Some(it.1.body) == subject.selection.body;
    let shown = ragdolls.filter(|it| subject.settings.ragdolls || it.parts().any(is_selected));
    let parts = shown.flat_map(|ragdoll| ragdoll.parts().map(move |(_, part)| (ragdoll, part)));
    let parts = parts
        .filter_map(|(ragdoll, part)| Some((ragdoll, part, subject.physics.body_id(part.body)?)));
    for (ragdoll, part, id) in subject.nearest(parts, |it| (subject.center_of(it.2), 0.0)) {
        let body = subject.simulation.state.body(id);
        subject.outline_at(id, body.frame, color_of(part), pen);
        if part.weight == 0.0 {
            continue;
        }
        // Each bone runs from its joint through its middle, and to the joints of its children.
        let (joint, middle) = (
            part.target.position,
            (part.target * body.origin.inverse()).position,
        );
        let parent = part.parent.and_then(|it| ragdoll.parts().nth(it));
        pen.color(palette::ANIMATION).line(joint, middle);
        if let Some((_, parent)) = parent {
            pen.line(parent.target.position, joint);
        }
        pen.color(palette::LIMIT)
            .line(subject.center_of(id), middle);
    }
}
