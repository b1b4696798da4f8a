//! Writes each skinned ragdoll as one entry, with the posture of its bodies.

use std::collections::HashSet;

use bevy::prelude::*;

use super::bodies::{layers, shape};
use super::text::{Fields, Ron, lines};
use crate::gameplay::skinned::placement_of;
use crate::scene::figure::SceneFigure;
use crate::simulation::{BodyId, Simulation};
use crate::{
    BoneLimits, BoneSettings, PhysicsWorld, SkinnedPart, SkinnedRagdoll, SpawnedSkinnedRagdoll,
    WorldPose,
};

#[derive(Default)]
pub struct Figures {
    entries: Vec<String>,
    /// The bodies that the entries replace, and those of the figures that cannot be written.
    bodies: HashSet<BodyId>,
    /// The joints that hold their roots, which are disabled unless those are powered.
    pub holds: HashSet<Entity>,
    /// How many figures come from no file.
    pub unsaved: usize,
    /// How many joints tie a figure to something else.
    pub ties: usize,
}

impl Figures {
    pub fn of(world: &World, physics: &PhysicsWorld) -> Self {
        let mut figures = Self::default();
        let query = world.try_query::<(Entity, &SkinnedRagdoll, &SpawnedSkinnedRagdoll)>();
        let mut all = query.map_or_else(Vec::new, |mut it| it.iter(world).collect());
        all.retain(|it| physics.has_body(it.2.root()));
        all.sort_by_key(|it| physics.body_id(it.2.root()));
        for (character, settings, spawned) in all {
            let bodies = spawned.parts().map(|it| it.1.body).chain([spawned.root()]);
            let bodies = HashSet::<BodyId>::from_iter(bodies.filter_map(|it| physics.body_id(it)));
            figures.ties += ties(physics.shown(), &bodies);
            figures.bodies.extend(bodies);
            figures.holds.insert(spawned.root_part().joint);
            let Some(mut fields) = model(world, character) else {
                figures.unsaved += 1;
                continue;
            };
            add_settings(&mut fields, settings);
            let posture = spawned.parts().filter_map(|it| motion(physics, it));
            figures
                .entries
                .push(fields.add("posture", lines(posture, 2)).end().0);
        }
        figures
    }

    pub fn entries(&self) -> Vec<Ron> {
        self.entries.iter().cloned().map(Ron).collect()
    }

    pub fn other_than_theirs(&self, mut bodies: Vec<BodyId>) -> Vec<BodyId> {
        bodies.retain(|it| !self.bodies.contains(it));
        bodies
    }

    pub fn has_any(&self, bodies: [BodyId; 2]) -> bool {
        bodies.iter().any(|it| self.bodies.contains(it))
    }
}

fn ties(simulation: &Simulation, own: &HashSet<BodyId>) -> usize {
    let joints = own.iter().flat_map(|&it| simulation.joints_of(it));
    let holding = joints
        .map(|it| simulation.joint(it))
        .filter(|it| !it.only_filters());
    (holding.filter(|it| it.bodies.iter().any(|it| !own.contains(it)))).count()
}

/// The fields that name and place the model. That of a game's character is on it, or on one of its children.
fn model(world: &World, character: Entity) -> Option<Fields> {
    let mut fields = Fields::default();
    fields.optional("name", world.get(character).map(Name::as_str));
    let holder = if let Some(figure) = world.get::<SceneFigure>(character) {
        fields
            .add("file", figure.file.as_str())
            .optional("animation", figure.animation.as_deref())
            .unless("time", figure.time, 0.0);
        character
    } else {
        let children = world.get::<Children>(character).into_iter().flatten();
        let mut holders = [character].into_iter().chain(children.copied());
        let (holder, path) =
            holders.find_map(|it| Some((it, world.get::<WorldAssetRoot>(it)?.0.path()?)))?;
        fields.add("file", path.path().to_str()?);
        holder
    };
    let place = placement_of(world, holder, |_| None).ok()?;
    let scale = Vec3::AXES.map(|axis| (place.axes.stretch * axis).length());
    fields
        .exact_pose(WorldPose::new(place.position, place.axes.pose.rotation))
        .unless("scale", Vec3::from(scale) * place.axes.signs, Vec3::ONE);
    Some(fields)
}

fn add_settings(fields: &mut Fields, own: &SkinnedRagdoll) {
    let usual = SkinnedRagdoll::default();
    let bones = own.bones.iter().map(|(name, it)| bone(name, it));
    let [memberships, filters] = [
        [own, &usual].map(|it| layers(it.layers.memberships.0)),
        [own, &usual].map(|it| layers(it.layers.filters.0)),
    ];
    fields
        .add("mode", word(own.mode))
        .unless("blend_time", own.blend_time, usual.blend_time)
        .unless("strength", own.strength, usual.strength)
        .unless("hold", own.hold, usual.hold)
        .optional("mass", own.mass)
        .unless("friction", own.friction, usual.friction)
        .unless("layers", &memberships[0], &memberships[1])
        .unless("collides_with", &filters[0], &filters[1])
        .optional("bones", (!own.bones.is_empty()).then(|| lines(bones, 2)));
}

fn bone(name: &str, bone: &BoneSettings) -> Ron {
    let degrees = |angle: f32| angle.to_degrees().clamp(-180.0, 180.0);
    let limits = bone.limits.map(|limits| match limits {
        BoneLimits::Hinge { axis, min, max } => Fields::default()
            .add("axis", axis)
            .add("min", degrees(min))
            .add("max", degrees(max))
            .after("Hinge"),
        BoneLimits::Ball { swing, twist } => Fields::default()
            .add("swing", degrees(swing))
            .add("twist", degrees(twist))
            .after("Ball"),
    });
    Fields::default()
        .add("name", name)
        .optional("mode", bone.mode.map(word))
        .optional("strength", bone.strength)
        .optional("mass", bone.mass)
        .optional("shape", bone.shape.as_ref().map(|it| shape(it.shape())))
        .optional("limits", limits)
        .optional("role", bone.role.map(word))
        .end()
}

fn motion(physics: &PhysicsWorld, (name, part): (&str, &SkinnedPart)) -> Option<Ron> {
    let body = physics.shown().state.body(physics.body_id(part.body)?);
    let mut fields = Fields::default();
    fields
        .add("bone", name)
        .exact_pose(body.pose())
        .unless("linear_velocity", body.linear_velocity, Vec3::ZERO)
        .unless("angular_velocity", body.angular_velocity, Vec3::ZERO);
    Some(fields.end())
}

fn word(variant: impl std::fmt::Debug) -> Ron {
    Ron(format!("{variant:?}"))
}
