//! Lists what a world holds as text, so that two worlds can be compared value by value.
//!
//! Motion and the parts of ragdolls and ropes are left out: a release may compute those otherwise.

use std::collections::HashMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::PhysicsRecording;
use bevy_impetus::prelude::*;
use impetus_core::simulation::archive::{self, Kind, StoredState};
use impetus_core::simulation::{BodyDef, BodyId, Command, State};
use serde::Deserialize;

const LEFT_OUT: [&str; 16] = [
    "PhysicsDiagnostics",
    "Position",
    "PreciseTranslation",
    "Rotation",
    "LinearVelocity",
    "AngularVelocity",
    "CharacterState",
    "SpawnedScene",
    "SpawnedRagdoll",
    "SpawnedRope",
    "VehicleState",
    "Immersion",
    "FluidClock",
    "RayHits",
    "ShapeHits",
    // It prints its entities as bits.
    "ContactData",
];

fn is_generated(world: &World, entity: Entity) -> bool {
    let parent = |&it: &Entity| world.get::<ChildOf>(it).map(ChildOf::parent);
    let is_doll = |it| (world.get::<Name>(it)).is_some_and(|name| name.starts_with("doll"));
    let is_root =
        |it| world.get::<SpawnedRope>(it).is_some() || world.get::<SpawnedRagdoll>(it).is_some();
    is_doll(entity) || std::iter::successors(parent(&entity), parent).any(is_root)
}

fn label(world: &World, entity: Entity) -> String {
    match world.get::<Name>(entity) {
        _ if is_generated(world, entity) => "GENERATED".into(),
        Some(name) => name.to_string(),
        None => "unnamed".into(),
    }
}

fn without_generated(mut lines: Vec<String>) -> Vec<String> {
    lines.retain(|line| !line.contains("GENERATED"));
    lines.sort();
    lines
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ',', '(', ')', '[', ']', '{', '}'])
}

/// A line for each of this crate's components, with names in place of entities.
pub fn components(world: &mut World) -> Vec<String> {
    let mut all = world.query_filtered::<EntityRef, Allow<Disabled>>();
    let world = &*world;
    let labels = all.iter(world).map(|it| it.id());
    let labels: HashMap<_, _> = labels
        .map(|it| (it.to_string(), label(world, it)))
        .collect();
    let (registry, mut lines) = (world.resource::<AppTypeRegistry>().read(), Vec::new());
    for (kind, reflect) in registry.iter_with_data::<ReflectComponent>() {
        let path = kind.type_info().type_path_table();
        if path.crate_name() != Some("bevy_impetus") || LEFT_OUT.contains(&path.short_path()) {
            continue;
        }
        for entity in all.iter(world) {
            let Some(component) = reflect.reflect(entity) else {
                continue;
            };
            let parent = entity.get::<ChildOf>().map(ChildOf::parent);
            let is_disabled = entity.contains::<Disabled>();
            let line = format!("{} in {parent:?} {is_disabled} {component:?}", entity.id());
            let words = words(&line).map(|word| labels.get(word).map_or(word, String::as_str));
            lines.push(Vec::from_iter(words).join(" "));
        }
    }
    without_generated(lines)
}

/// The simulation's own state, which is what a restored world steps on from.
pub fn state(world: &mut World) -> State {
    #[derive(Deserialize)]
    struct Snapshot {
        state: StoredState,
    }
    let bytes = PhysicsSnapshot::save(world).unwrap().to_bytes().unwrap();
    let (shapes, Snapshot { state }) = archive::decode(Kind::Snapshot, &bytes).unwrap();
    state.into_state(&shapes).unwrap()
}

/// A line for the simulation's settings, and for each of its bodies, colliders and joints.
pub fn definitions(world: &mut World) -> Vec<String> {
    let state = state(world);
    let name = |id: BodyId| label(world, Entity::from_bits(state.body(id).def.tag));
    let bodies = state.body_ids().map(|id| {
        let body = state.body(id);
        let def = BodyDef { tag: 0, ..body.def };
        format!("{} body {def:?} {:?}", name(id), body.mass)
    });
    let colliders = state.collider_ids().map(|id| {
        let def = state.collider(id).unwrap();
        let (place, matter) = (
            (&def.solid.shape, def.pose),
            (def.density, def.material, def.skin),
        );
        let (body, filter, hook) = (name(def.body), def.filter, &def.hook);
        format!("{body} collider {place:?} {matter:?} {filter:?} {hook:?}")
    });
    let joints = state.joint_ids().map(|id| {
        let def = state.joint(id);
        // A quaternion and its negative are the same turn, and have the same matrix.
        let frames = (def.frames).map(|it| (it.position, Mat3::from_quat(it.rotation.into())));
        let rest = (def.collide, def.break_force, def.break_torque);
        let softness = (def.compliance, def.damping);
        let [a, b] = def.bodies.map(name);
        format!(
            "{a} joint {b} {:?} {frames:?} {rest:?} {softness:?}",
            def.kind
        )
    });
    let settings = format!("{:?} {} fields", state.settings(), state.fields().len());
    let lines = bodies.chain(colliders).chain(joints).chain([settings]);
    without_generated(lines.collect())
}

/// A recording's commands: those of each step, and then those after the last.
pub fn commands_of(recording: &PhysicsRecording) -> Vec<Vec<Command>> {
    #[derive(Deserialize)]
    struct Recording {
        replay_log: ReplayLog,
    }
    #[derive(Deserialize)]
    struct ReplayLog {
        steps: Vec<Step>,
        pending: Vec<Command<u32>>,
    }
    #[derive(Deserialize)]
    struct Step {
        commands: Vec<Command<u32>>,
    }
    let (shapes, Recording { replay_log }) =
        archive::decode(Kind::Recording, &recording.to_bytes()).unwrap();
    let steps = replay_log.steps.into_iter().map(|step| step.commands);
    let load = |command: &Command<u32>| shapes.load_command(command).unwrap();
    steps
        .chain([replay_log.pending])
        .map(|commands| commands.iter().map(load).collect())
        .collect()
}

/// Numbers may differ by the rounding of a few operations in `f32`.
#[track_caller]
pub fn assert_same(actual: &[String], expected: &[String]) {
    let agree = |(a, b): (&str, &str)| match (a.parse::<f32>(), b.parse::<f32>()) {
        (Ok(a), Ok(b)) => a == b || (a - b).abs() <= 1e-5 * b.abs().max(1.0),
        _ => a == b,
    };
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(
            words(actual).count() == words(expected).count()
                && words(actual).zip(words(expected)).all(agree),
            "found    {actual}\nexpected {expected}"
        );
    }
    assert_eq!(actual.len(), expected.len());
}
