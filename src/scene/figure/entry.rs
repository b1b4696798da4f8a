//! Checks a skinned ragdoll's entry, first alone and then against its model.

use std::sync::Arc;

use bevy::prelude::*;

use crate::gameplay::skinned::{BLEND_TIME, BoneMotion, MASS, Posture, STRENGTH};
use crate::gltf_file::Model;
use crate::math::{DVec3, WorldPose};
use crate::scene::error::nearest;
use crate::scene::fault::{
    Checked, Fault, Key, direction, each, inside, not_negative, number, optional, positive, vector,
    within,
};
use crate::scene::format;
use crate::scene::shape::{Colliders, exact_pose};
use crate::scene::space::base_near;
use crate::scene::surface::mask;
use crate::validation::{ANGULAR_VELOCITY, FRICTION, LINEAR_VELOCITY};
use crate::{BoneLimits, BoneSettings, CollisionLayers, LayerMask, SkinnedRagdoll};

#[derive(Clone, Debug)]
pub struct Figure {
    pub name: Option<String>,
    pub file: String,
    pub animation: Option<String>,
    pub time: f32,
    pub pose: WorldPose,
    pub scale: Vec3,
    pub ragdoll: SkinnedRagdoll,
    /// The names of the entry's `bones`, in its order.
    bones: Vec<String>,
    /// In the scene's space.
    pub posture: Posture,
    /// `None` until its file has been read.
    pub model: Option<Arc<Model>>,
}

impl Figure {
    pub fn check(entry: &format::Figure) -> Checked<Self> {
        let place = exact_pose(entry.position, entry.rotation)?;
        let scale = entry.scale.unwrap_or(Vec3::ONE);
        for factor in scale.abs().to_array() {
            positive("scale", factor)?;
        }
        let bones = entry.bones.as_deref().unwrap_or_default();
        let posture = entry.posture.as_deref().unwrap_or_default();
        // A limp figure may lie far from where it stood.
        let base = base_near(
            posture
                .iter()
                .find_map(|it| it.position)
                .unwrap_or(place.position),
        );
        let mut ragdoll = settings(entry)?;
        each("bones", bones, |entry| {
            match ragdoll.bones.insert(entry.name.clone(), bone(entry)?) {
                Some(_) => Err(Fault::of(
                    "name",
                    format_args!("{:?} is given twice", entry.name),
                )),
                None => Ok(()),
            }
        })?;
        Ok(Self {
            name: entry.name.clone(),
            file: entry.file.clone(),
            animation: entry.animation.clone(),
            time: optional("time", entry.time, not_negative)?.unwrap_or(0.0),
            pose: place,
            scale,
            ragdoll,
            bones: bones.iter().map(|it| it.name.clone()).collect(),
            posture: Posture {
                base,
                bones: each("posture", posture, |it| motion(it, base))?,
                linear_velocity: linear_velocity(entry.linear_velocity)?,
            },
            model: None,
        })
    }

    /// Checks the names that it uses.
    pub fn check_against(&self, model: &Model) -> Checked<()> {
        if model.skins.is_empty() {
            return Err(Fault::of(
                "file",
                format_args!("{} has no skinned mesh", self.file),
            ));
        }
        if let Some(name) = &self.animation {
            let names = Vec::from_iter(model.clips.iter().map(|it| it.name.as_str()));
            self.find("animation", name, &names)
                .map_err(|it| it.within(Key::Field("animation")))?;
        }
        let joints = model.skins.iter().flat_map(|it| &it.joints);
        let nodes = joints.flat_map(|&it| model.tree.lineage(it));
        let nodes = std::collections::BTreeSet::from_iter(nodes).into_iter();
        let names = Vec::from_iter(nodes.filter_map(|it| model.tree.nodes[it].name.as_deref()));
        each("bones", &self.bones, |name| self.find("bone", name, &names))?;
        each("posture", &self.posture.bones, |it| {
            self.find("bone", &it.name, &names)
        })?;
        Ok(())
    }

    fn find(&self, what: &str, name: &str, names: &[&str]) -> Checked<()> {
        if names.contains(&name) {
            return Ok(());
        }
        let hint = match (nearest(name, names.iter().copied()), names.first()) {
            (Some(near), _) => format!("; did you mean {near:?}?"),
            (None, Some(first)) => format!("; its first is {first:?}"),
            (None, None) => String::new(),
        };
        let file = &self.file;
        Err(Fault::new(format_args!(
            "{file} has no {what} named {name:?}{hint}"
        )))
    }
}

fn settings(entry: &format::Figure) -> Checked<SkinnedRagdoll> {
    let usual = SkinnedRagdoll::default().posed_each_step();
    let or = |field, value: Option<f32>, quantity, usual| {
        number(quantity)(field, value.unwrap_or(usual))
    };
    let memberships = optional("layers", entry.layers.as_deref(), mask)?;
    let filters = optional("collides_with", entry.collides_with.as_deref(), mask)?;
    Ok(SkinnedRagdoll {
        mode: entry.mode.unwrap_or_default(),
        blend_time: or("blend_time", entry.blend_time, BLEND_TIME, usual.blend_time)?,
        strength: or("strength", entry.strength, STRENGTH, usual.strength)?,
        hold: or("hold", entry.hold, STRENGTH, usual.hold)?,
        friction: or("friction", entry.friction, FRICTION, usual.friction)?,
        mass: optional("mass", entry.mass, number(MASS))?,
        layers: CollisionLayers::new(
            memberships.unwrap_or(LayerMask::DEFAULT),
            filters.unwrap_or(LayerMask::ALL),
        ),
        ..usual
    })
}

fn bone(entry: &format::Bone) -> Checked<BoneSettings> {
    let shape = (entry.shape.as_ref()).map(|shape| Colliders::default().weighing(shape, None));
    let bone = BoneSettings {
        mode: entry.mode,
        strength: optional("strength", entry.strength, number(STRENGTH))?,
        mass: optional("mass", entry.mass, number(MASS))?,
        shape: shape.transpose()?,
        limits: inside("limits", entry.limits, limits)?,
        role: entry.role,
    };
    bone.check().map_err(Fault::new)?;
    Ok(bone)
}

fn limits(entry: format::BoneLimits) -> Checked<BoneLimits> {
    let angle = |field, degrees, least| within(field, degrees, least..=180.0).map(f32::to_radians);
    Ok(match entry {
        format::BoneLimits::Hinge { axis, min, max } => BoneLimits::Hinge {
            axis: direction("axis", axis)?,
            min: angle("min", min, -180.0)?,
            max: angle("max", max, min)?,
        },
        format::BoneLimits::Ball { swing, twist } => BoneLimits::Ball {
            swing: angle("swing", swing, 0.0)?,
            twist: angle("twist", twist, 0.0)?,
        },
    })
}

fn motion(entry: &format::BoneMotion, base: DVec3) -> Checked<BoneMotion> {
    let angular = entry.angular_velocity.unwrap_or_default();
    Ok(BoneMotion {
        name: entry.bone.clone(),
        pose: exact_pose(entry.position, entry.rotation)?.relative_to(base),
        velocities: [
            linear_velocity(entry.linear_velocity)?,
            vector(ANGULAR_VELOCITY)("angular_velocity", angular)?,
        ],
    })
}

fn linear_velocity(given: Option<Vec3>) -> Checked<Vec3> {
    vector(LINEAR_VELOCITY)("linear_velocity", given.unwrap_or_default())
}
