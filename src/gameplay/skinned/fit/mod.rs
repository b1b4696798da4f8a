//! Fits bodies and joints to a skin.
//!
//! [`flesh`] puts the skin in its bind pose, [`segments`] chooses the bones that get bodies, and [`anatomy`] gives them
//! limits. Each body's shape is the convex hull of the skin that its bones move.

mod anatomy;
mod bulk;
mod flesh;
mod segments;

use bevy::prelude::*;

use super::layout::{Layout, Part};
use super::settings::{BoneRole, BoneSettings, SkinnedRagdoll};
use super::skeleton::Skeleton;
use super::skin::Skin;
use crate::validation::Checked;
use crate::{Collider, MassPropertiesBundle, PhysicsProblem, Placement};
use anatomy::{Anatomy, Link};
use bulk::Bulk;
use flesh::Flesh;

/// That of water, in kg/m³.
const DENSITY: f32 = 1000.0;
const HULL_VERTICES: usize = 48;
/// The least half thickness of a part, as a share of the figure's size. A cape or a fin has none.
const LEAST_RADIUS: f32 = 0.006;

/// Returns the layout, and each part's shape.
pub fn fit(
    world: &World,
    skeleton: &Skeleton,
    character: Placement,
    skins: &[Skin],
    settings: &SkinnedRagdoll,
) -> Checked<(Layout, Vec<Collider>)> {
    let (bones, unset) = (&skeleton.bones, BoneSettings::default());
    let settings_of = |bone: usize| settings.bones.get(&bones[bone].name).unwrap_or(&unset);
    let mut roles = Vec::<Option<BoneRole>>::new();
    for (index, bone) in bones.iter().enumerate() {
        let inherited = bone.parent.and_then(|it| roles[it]);
        let inherited = inherited.filter(|&it| it == BoneRole::LeftOut);
        roles.push(inherited.or(settings_of(index).role()));
    }
    let stretch = skeleton.stretch(world)?;
    let flesh = Flesh::new(skeleton, character, skeleton.locals(world)?, skins);
    let segments = segments::choose(bones, &roles, &flesh)
        .ok_or_else(|| PhysicsProblem::Ragdoll("none of its bones carries any skin".into()))?;

    let (mut shapes, mut solids, mut links) = (Vec::new(), Vec::new(), Vec::new());
    let clouds = flesh.share_out(&segments.owners, segments.parts.len());
    for (&(bone, parent), cloud) in segments.parts.iter().zip(clouds) {
        let pose = flesh.bones[bone];
        let points = cloud.into_iter().map(|it| pose.to_local_point(it));
        let given = settings_of(bone).shape.clone();
        let shape = given.unwrap_or_else(|| hull(points.collect(), segments.size));
        if let Some(error) = shape.error() {
            let name = &bones[bone].name;
            return Err(PhysicsProblem::Ragdoll(format!("bone {name:?}: {error}")));
        }
        let solid = MassPropertiesBundle::from_shape(&shape, DENSITY);
        links.push(Link {
            parent,
            pose,
            center: pose * solid.center_of_mass.0,
            volume: solid.mass.0 / DENSITY,
        });
        shapes.push(shape);
        solids.push(solid);
    }
    let given = Vec::from_iter(segments.parts.iter().map(|it| settings_of(it.0).mass));
    let masses = share_mass(settings.mass, &given, &solids)?;
    let anatomy = Anatomy::new(&links);
    let part = |(index, &(bone, parent)): (usize, &(usize, Option<usize>))| {
        let (solid, limits) = (&solids[index], settings_of(bone).limits);
        let joint = anatomy.articulation(index, limits);
        let rotations = [parent.unwrap_or(index), index].map(|it| links[it].pose.rotation);
        let mut part = Part {
            bone,
            parent,
            mass: masses[index],
            center_of_mass: solid.center_of_mass.0,
            inertia: solid.angular_inertia.tensor() * (masses[index] / solid.mass.0),
            bases: joint.bases(rotations),
            range: joint.range,
        };
        if limits.is_none() && !part.range.is_hinge {
            let bound = part.joint_turn(rotations[0].inverse() * rotations[1]);
            part.range = part.range.including(part.range.measure(bound), 0.1);
        }
        part
    };
    let layout = Layout {
        bones: bones.clone(),
        parts: segments.parts.iter().enumerate().map(part).collect(),
        owners: segments.owners,
        size: segments.size,
        settings: settings.clone(),
        stretch,
    };
    Ok((layout, shapes))
}

fn hull(mut points: Vec<Vec3>, size: f32) -> Collider {
    let center = Bulk::of(&points).center().unwrap_or_default();
    let core = Vec3::AXES.map(|axis| axis * (LEAST_RADIUS * size));
    points.extend(core.into_iter().flat_map(|it| [center + it, center - it]));
    Collider::simplified_convex_hull(points, HULL_VERTICES)
}

/// The parts that are given no mass share what is left of the total, by volume.
fn share_mass(
    total: Option<f32>,
    given: &[Option<f32>],
    solids: &[MassPropertiesBundle],
) -> Checked<Vec<f32>> {
    let (taken, parts) = (
        given.iter().flatten().sum::<f32>(),
        given.iter().zip(solids),
    );
    let rest = parts.clone().filter(|it| it.0.is_none());
    let rest = rest.map(|it| it.1.mass.0).sum::<f32>();
    if let Some(total) = total.filter(|&total| rest > 0.0 && total <= taken) {
        return Err(PhysicsProblem::Ragdoll(format!(
            "its bones are given {taken} kg, which leaves none of its {total} kg for the others"
        )));
    }
    let factor = total.map_or(1.0, |total| (total - taken) / rest);
    Ok(Vec::from_iter(parts.map(|(given, solid)| {
        given.unwrap_or(solid.mass.0 * factor)
    })))
}
