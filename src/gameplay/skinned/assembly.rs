//! Spawns a ragdoll's bodies and joints, replaces them when its settings change, and clears them away.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceSpawner};

use super::display::Shown;
use super::fit::fit;
use super::layout::{Layout, check_names};
use super::playback::Track;
use super::settings::{BoneMode, SkinnedRagdoll};
use super::skeleton::{Site, Skeleton, placement_of, take_back, tree_of};
use super::skin;
use super::spawned::{RagdollBone, RagdollOf, SkinnedPart, SpawnedSkinnedRagdoll};
use crate::gameplay::own_world::physics_of;
use crate::validation::Checked;
use crate::{
    AngularVelocity, Collider, GlobalPose, JointDisabled, LinearVelocity, Mass, PhysicsError,
    PhysicsId, PhysicsProblem, Pose, PreciseTranslation, RigidBody, SixAxisJoint, SphericalJoint,
    WorldId, WorldPose,
};

/// How long a new ragdoll stays animated, in seconds. It takes a few frames to learn the animation's velocity.
const WARM_UP: f32 = 0.1;
/// A change of the model's scale by this share fits the ragdoll again.
const RESCALED: f32 = 0.01;
/// It first waits for the scale to have been still for this many seconds, since a scale may be animated.
const SCALE_SETTLES: f32 = 0.1;

/// A pose and velocities for a ragdoll to start with, in the world.
#[derive(Clone, Debug, Default)]
pub struct Posture {
    /// The exact place that the poses are relative to.
    pub base: DVec3,
    /// A part that is not listed is posed on its parent as the animation has it.
    pub bones: Vec<BoneMotion>,
    /// That of the first part, if it is not listed.
    pub linear_velocity: Vec3,
}

#[derive(Clone, Debug)]
pub struct BoneMotion {
    pub name: String,
    pub pose: Pose,
    /// Linear and angular.
    pub velocities: [Vec3; 2],
}

/// Marks a character whose problem has been reported.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct Refused;

/// The settings and the scale with which fitting failed, and why. Trying in every step would be slow.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Unfit(SkinnedRagdoll, Mat3, PhysicsProblem);

/// Removes what is left of ragdolls whose component or character is gone.
pub fn clear_away(
    world: &mut World,
    former: &mut QueryState<
        Entity,
        (
            Or<(With<Skeleton>, With<SpawnedSkinnedRagdoll>, With<Refused>)>,
            Without<SkinnedRagdoll>,
        ),
    >,
    roots: &mut QueryState<(Entity, &RagdollOf)>,
) {
    for character in Vec::from_iter(former.iter(world)) {
        take_back(world, character);
        (world.entity_mut(character))
            .remove::<(Skeleton, SpawnedSkinnedRagdoll, Shown, Refused, Unfit)>();
    }
    let is_orphan = |&(root, &RagdollOf(character)): &(Entity, &RagdollOf)| {
        let spawned = world.get::<SpawnedSkinnedRagdoll>(character);
        spawned.is_none_or(|it| it.root != root) || world.get::<Disabled>(character).is_some()
    };
    for root in Vec::from_iter(roots.iter(world).filter(is_orphan).map(|it| it.0)) {
        world.despawn(root);
    }
}

pub fn assemble_all(
    world: &mut World,
    characters: &mut QueryState<(Entity, Option<&PhysicsId>, NameOrEntity), With<SkinnedRagdoll>>,
) {
    // New bodies get their ids in this order, so it must not depend on the order of Bevy's tables.
    let is_stepping = |it| physics_of(world, it).is_some_and(|it| it.is_stepping());
    let keyed =
        characters
            .iter(world)
            .filter(|it| is_stepping(it.0))
            .map(|(character, id, name)| {
                let position = GlobalPose::of(world, character).exact.position;
                let place = position.to_array().map(f64::to_bits);
                ((id.map(|it| it.0), place, name.name), character)
            });
    let mut keyed = Vec::from_iter(keyed);
    keyed.sort_by_key(|it| it.0);
    for character in Vec::from_iter(keyed.into_iter().map(|it| it.1)) {
        assemble(world, character, None);
    }
}

/// Gives a character the bodies that its settings ask for, unless it has them. A problem is reported once.
pub fn assemble(world: &mut World, character: Entity, posture: Option<&Posture>) {
    let outcome = update(world, character, posture);
    let Ok(mut entity) = world.get_entity_mut(character) else {
        return;
    };
    match (outcome, entity.contains::<Refused>()) {
        (Ok(()), true) => _ = entity.remove::<(Refused, Unfit)>(),
        (Err(problem), false) => {
            let old = entity.insert(Refused).take::<SpawnedSkinnedRagdoll>();
            _ = old.map(|it| world.try_despawn(it.root));
            PhysicsError::report(world, character, problem);
        }
        _ => {}
    }
}

fn update(world: &mut World, character: Entity, posture: Option<&Posture>) -> Checked<()> {
    let had_bones = world.get::<Skeleton>(character).is_some();
    bind(world, character);
    if had_bones && world.get::<Skeleton>(character).is_none() && !is_loading(world, character) {
        let old = (world.get_entity_mut(character).ok())
            .and_then(|mut it| it.take::<SpawnedSkinnedRagdoll>());
        _ = old.map(|it| world.try_despawn(it.root));
    }
    let Some(settings) = world.get::<SkinnedRagdoll>(character) else {
        return Ok(());
    };
    settings.check()?;
    let old = world.get::<SpawnedSkinnedRagdoll>(character);
    let old = old.filter(|it| world.get::<RagdollOf>(it.root).is_some());
    let Some(skeleton) = world.get::<Skeleton>(character) else {
        // One that was restored into an app without its model goes on from its saved pose.
        let can_wait = old.is_some() || is_loading(world, character);
        let problem = || PhysicsProblem::Ragdoll("it has no skinned mesh at or below it".into());
        return can_wait.then_some(()).ok_or_else(problem);
    };
    check_names(&skeleton.bones, settings)?;
    skeleton.locals(world)?;
    let stretch = skeleton.stretch(world)?;
    let is_alike = |other: &SkinnedRagdoll, other_stretch: Mat3| {
        let tolerance = RESCALED * stretch.x_axis.length();
        settings.fits_like(other) && stretch.abs_diff_eq(other_stretch, tolerance)
    };
    let is_home = |it: &&SpawnedSkinnedRagdoll| is_in_same_world(world, [it.root, character]);
    if old
        .filter(is_home)
        .is_some_and(|SpawnedSkinnedRagdoll { layout, .. }| {
            layout.bones == skeleton.bones && is_alike(&layout.settings, layout.stretch)
        })
    {
        return Ok(());
    }
    if let Some(Unfit(_, _, problem)) = world
        .get(character)
        .filter(|it: &&Unfit| is_alike(&it.0, it.1))
    {
        return Err(problem.clone());
    }
    let is_only_rescaled = old.filter(is_home).is_some_and(|it| {
        it.layout.bones == skeleton.bones && settings.fits_like(&it.layout.settings)
    });
    let (old, settings) = (old.cloned(), settings.clone());
    if is_only_rescaled && !has_scale_settled(world, character, stretch) {
        return Ok(());
    }
    let fitted = refit(world, character, &settings, old, posture);
    if let Err(problem @ PhysicsProblem::Ragdoll(_)) = &fitted {
        let unfit = Unfit(settings, stretch, problem.clone());
        world.entity_mut(character).insert(unfit);
    }
    fitted
}

fn is_in_same_world(world: &World, [a, b]: [Entity; 2]) -> bool {
    WorldId::of(world, a) == WorldId::of(world, b)
}

fn has_scale_settled(world: &mut World, character: Entity, stretch: Mat3) -> bool {
    let time_step = physics_of(world, character).map_or(0.0, |it| it.time_step());
    let Some(mut spawned) = world.get_mut::<SpawnedSkinnedRagdoll>(character) else {
        return true;
    };
    let (seen, time) = spawned.new_scale;
    let is_still = stretch.abs_diff_eq(seen, 0.1 * RESCALED * stretch.x_axis.length());
    spawned.new_scale = if is_still {
        (seen, time + time_step)
    } else {
        (stretch, 0.0)
    };
    spawned.new_scale.1 >= SCALE_SETTLES
}

/// Finds the character's bones, unless they are known.
fn bind(world: &mut World, character: Entity) {
    if (world.get::<Skeleton>(character)).is_some_and(|it| it.is_present(world)) {
        return;
    }
    take_back(world, character);
    // Of several models, the hair may load before the body.
    let found = Skeleton::find(world, character).filter(|_| !is_loading(world, character));
    if let Ok(mut entity) = world.get_entity_mut(character) {
        entity.remove::<(Skeleton, Shown, Unfit)>();
        found.map(|skeleton| entity.insert(skeleton));
    }
}

fn is_loading(world: &World, character: Entity) -> bool {
    let spawner = world.get_resource::<WorldInstanceSpawner>();
    tree_of(world, character).into_iter().any(|entity| {
        let instance = world.get::<WorldInstance>(entity).zip(spawner);
        let has_failed = |root: &WorldAssetRoot| {
            (world.get_resource::<AssetServer>())
                .is_some_and(|it| it.load_state(&root.0).is_failed())
        };
        world
            .get::<WorldAssetRoot>(entity)
            .is_some_and(|it| !has_failed(it))
            && instance.is_none_or(|(instance, spawner)| !spawner.instance_is_ready(**instance))
    })
}

fn refit(
    world: &mut World,
    character: Entity,
    settings: &SkinnedRagdoll,
    old: Option<SpawnedSkinnedRagdoll>,
    posture: Option<&Posture>,
) -> Checked<()> {
    take_back(world, character);
    let Some((skeleton, skins)) = (world.get::<Skeleton>(character))
        .and_then(|it| Some((it, skin::read(world, &it.meshes)?)))
    else {
        return Ok(());
    };
    let site = placement_of(world, character, |_| None)?;
    let place = site.axes;
    let (layout, shapes) = fit(world, skeleton, place, &skins?, settings)?;
    let locals = skeleton.pose(world, place, &layout)?;
    let kept = old.as_ref().map(|old| {
        let mut posture = posture_of(world, old, &layout);
        // In another world it keeps its pose relative to the character.
        if !is_in_same_world(world, [old.root, character]) {
            posture.base = site.position - old.character.played[0].position.as_dvec3();
        }
        posture
    });
    _ = old.map(|it| world.try_despawn(it.root));
    let posture = posture.or(kept.as_ref());
    let spawned = spawn(world, character, (layout, shapes), (site, locals), posture);
    if let Ok(mut entity) = world.get_entity_mut(character) {
        entity.insert(spawned);
    }
    Ok(())
}

/// The old bodies' motion, for a new layout that may be of another size.
fn posture_of(world: &World, old: &SpawnedSkinnedRagdoll, layout: &Layout) -> Posture {
    let [new_scale, old_scale] = [layout, &old.layout].map(|it| it.stretch.x_axis.length());
    let center = old
        .body(world, old.parts[0].body)
        .map(|it| it.pose.position);
    let motion = |(name, part): (&str, &SkinnedPart)| {
        let (body, center) = (old.body(world, part.body)?, center?);
        let position = center + (body.pose.position - center) * (new_scale / old_scale);
        Some(BoneMotion {
            name: name.into(),
            pose: Pose::new(position, body.pose.rotation),
            velocities: [body.linear_velocity, body.angular_velocity],
        })
    };
    Posture {
        base: old.base,
        bones: old.parts().filter_map(motion).collect(),
        ..default()
    }
}

/// The bodies and joints get the rest of their settings when they are first driven, before their first step.
fn spawn(
    world: &mut World,
    character: Entity,
    (layout, shapes): (Layout, Vec<Collider>),
    (site, locals): (Site, Vec<Pose>),
    posture: Option<&Posture>,
) -> SpawnedSkinnedRagdoll {
    let owner = world
        .get::<Name>(character)
        .map_or("ragdoll", Name::as_str)
        .to_owned();
    let name = Name::new(format!("{owner} bodies"));
    let (base, home) = (site.position.round(), WorldId::of(world, character));
    let origin = physics_of(world, character).map_or(DVec3::ZERO, |it| it.origin());
    let shown = Transform::from_translation((base - origin).as_vec3());
    let mut root = world.spawn((
        RagdollOf(character),
        name,
        RigidBody::Static,
        shown,
        PreciseTranslation(base),
    ));
    home.entity().map(|it| root.insert(ChildOf(it)));
    let (root, place) = (root.id(), site.relative_to(base).pose);
    let given_pose =
        |pose| WorldPose::at(posture.map_or(base, |it| it.base), pose).relative_to(base);

    let start = posture.map_or(Vec3::ZERO, |it| it.linear_velocity);
    let mut parts = Vec::<SkinnedPart>::new();
    for ((part, shape), &local) in layout.parts.iter().zip(shapes).zip(&locals) {
        let name = layout.bones[part.bone].name.clone();
        let parent = part.parent.map(|it| &parts[it]);
        let outer = parent.map_or((place, [start, Vec3::ZERO]), |it| (it.goal, it.velocities));
        // Names need not be unique, and bones that share one are listed in order.
        let namesakes =
            (layout.parts[..parts.len()].iter()).filter(|it| layout.bones[it.bone].name == name);
        let given = posture.and_then(|it| {
            it.bones
                .iter()
                .filter(|it| it.name == name)
                .nth(namesakes.count())
        });
        let (pose, velocities) = given.map_or((outer.0 * local, outer.1), |it| {
            (given_pose(it.pose), it.velocities)
        });
        let body = world.spawn((
            Name::new(format!("{owner} {name}")),
            RagdollBone { character, name },
            (
                RigidBody::Kinematic,
                shape,
                Mass(part.mass),
                layout.settings.layers,
            ),
            Transform::from_translation(pose.position).with_rotation(pose.rotation.into()),
            (
                LinearVelocity(velocities[0]),
                AngularVelocity(velocities[1]),
            ),
            ChildOf(root),
        ));
        let (body, local) = (body.id(), outer.0.to_local(pose));
        let mut joint = world.spawn(ChildOf(root));
        match parent {
            Some(parent) => joint.insert(SphericalJoint::new(parent.body, body)),
            None => joint.insert((SixAxisJoint::new(root, body), JointDisabled)),
        };
        let angles = part.range.measure(part.joint_turn(local.rotation));
        parts.push(SkinnedPart {
            body,
            joint: joint.id(),
            parent: part.parent,
            mode: BoneMode::Animated,
            weight: 1.0,
            target: WorldPose::at(base, pose).relative_to(origin),
            goal: pose,
            max_torque: 0.0,
            max_force: Vec3::ZERO,
            velocities,
            offset: Pose::IDENTITY,
            blend_left: 0.0,
            anchor: local.position,
            range: part.range.including(angles, 0.0),
        });
    }
    SpawnedSkinnedRagdoll {
        layout: Arc::new(layout),
        root,
        parts,
        base,
        character: Track::new(vec![place]),
        animation: Track::new(locals),
        frame_pace: default(),
        step_pace: default(),
        fastest_turn: 0.0,
        warm_up: if posture.is_some() { 0.0 } else { WARM_UP },
        is_new: true,
        new_scale: (Mat3::ZERO, 0.0),
        overlapping: Vec::new(),
    }
}
