//! Clones of entities, instances of saved Bevy worlds, and joints in hierarchies.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::reflect::ReflectComponent;
use bevy::prelude::*;
use bevy::reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy_impetus::PhysicsProblem;
use bevy_impetus::prelude::*;
use serde::de::DeserializeSeed;

use crate::support::*;

pub fn clone_tree(rig: &mut Rig, root: Entity) -> Entity {
    rig.entity(root)
        .clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true))
}

fn is_below(rig: &Rig, entity: Entity, root: Entity) -> bool {
    let parent = |&it: &Entity| rig.world().get(it).map(ChildOf::parent);
    std::iter::successors(Some(entity), parent).any(|it| it == root)
}

#[test]
fn a_clone_of_a_sleeping_body_falls() {
    let mut rig = Rig::new();
    rig.floor();
    let cube = rig.cube(0.0, 0.5, 0.0);
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube));
    let clone = rig.entity(cube).clone_and_spawn();
    rig.insert(clone, at(3.0, 2.0, 0.0));
    rig.run_for(2.0);
    assert_near(rig.position(clone), vec3(3.0, 0.5, 0.0), 0.005);
}

#[test]
fn a_clone_of_a_ragdoll_lists_its_own_parts_and_moves_as_the_original() {
    for ragdoll in [Ragdoll::default(), Ragdoll::default().nested()] {
        let mut rig = Rig::weightless();
        let original = ragdoll
            .with_linear_velocity(Vec3::X)
            .spawn(&mut rig.world_mut().commands(), ());
        rig.step(2);
        let root = clone_tree(&mut rig, original.root());
        rig.insert(root, at(0.0, 0.0, 5.0));
        rig.step(30);
        let clone = *rig.get::<SpawnedRagdoll>(root);
        assert_eq!(clone.root(), root);
        for (part, entity) in clone.parts() {
            assert!(is_below(&rig, entity, root));
            assert_near(
                rig.position(entity) - rig.position(original[part]),
                Vec3::Z * 5.0,
                0.001,
            );
        }
        let bare = rig.entity(root).clone_and_spawn();
        assert!(!rig.entity(bare).contains::<SpawnedRagdoll>());
    }
}

#[test]
fn winding_a_clone_of_a_rope_leaves_the_original_alone() {
    let mut rig = Rig::new();
    let rope = Rope::new(Vec3::ZERO, Vec3::NEG_Y * 3.0, 3.0)
        .with_segments(8)
        .loose();
    let original = rope.spawn(&mut rig.world_mut().commands(), ());
    rig.step(2);
    let clone = clone_tree(&mut rig, original);
    rig.insert(clone, (at(5.0, 0.0, 0.0), RopeWinch::new(1.0, 2.0)));
    rig.run_for(3.0);
    for (root, length) in [(original, 3.0), (clone, 1.0)] {
        let rope = rig.get::<SpawnedRope>(root);
        assert_close(rope.length(), length, 1e-3);
        assert!(rope.segments().all(|it| is_below(&rig, it, root)));
    }
}

/// Copies what is reflected of an entity through text, as Bevy's saved worlds do.
fn copy_through_text(from: &Rig, entity: Entity, to: &mut Rig) -> Entity {
    let types = from.world().resource::<AppTypeRegistry>().read();
    let (copy, source) = (to.spawn(()), from.world().entity(entity));
    for reflect in types.iter().filter_map(|it| it.data::<ReflectComponent>()) {
        if let Some(component) = reflect.reflect(source) {
            let text = ron::to_string(&ReflectSerializer::new(
                component.as_partial_reflect(),
                &types,
            ))
            .unwrap();
            let value = ReflectDeserializer::new(&types)
                .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
                .unwrap();
            let map = &mut EntityHashMap::<Entity>::new();
            reflect.apply_or_insert_mapped(
                &mut to.entity(copy),
                &*value,
                &types,
                map,
                bevy::ecs::relationship::RelationshipHookMode::Run,
            );
        }
    }
    copy
}

fn reflecting() -> Rig {
    let mut rig = Rig::new();
    rig.register_type::<Transform>();
    rig
}

#[test]
fn an_instance_of_a_saved_world_goes_where_its_new_parent_is_and_keeps_its_hooks() {
    let mut editor = reflecting();
    let belt = editor.floor();
    editor.insert(belt, ContactHook::conveyor(Vec3::X));
    let ledge = editor.spawn((
        Collider::default(),
        ContactHook::one_way(Dir3::Y),
        at(0.0, 5.0, 2.0),
    ));
    let cube = editor.cube(1.0, 0.5, 0.0);
    editor.step(30);

    let mut game = reflecting();
    let parent = game.spawn(at(0.0, 10.0, 50.0));
    let saved = [belt, ledge, cube];
    let copies = saved.map(|it| copy_through_text(&editor, it, &mut game));
    for copy in copies {
        game.insert(copy, ChildOf(parent));
    }
    game.step(30);
    editor.step(30);
    for (saved, copy) in saved.into_iter().zip(copies) {
        assert_near(
            game.position(copy),
            editor.position(saved) + vec3(0.0, 10.0, 50.0),
            0.005,
        );
        assert_eq!(
            game.world().get::<ContactHook>(copy),
            editor.world().get(saved)
        );
    }
    let refusal = ron::to_string(&ContactHook::new(|_| ())).unwrap_err();
    assert!(refusal.to_string().contains("function"));
}

#[test]
fn a_joint_that_names_a_child_collider_holds_its_body_there() {
    let mut rig = Rig::new();
    let hook = rig.spawn(RigidBody::Static);
    let body = rig.spawn((
        RigidBody::Dynamic,
        Collider::default(),
        LinearDamping(2.0),
        at(-2.0, 0.0, 0.0),
    ));
    let place =
        at(2.0, -0.3, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let handle = rig.spawn((place, ChildOf(body)));
    let joint = rig.spawn(SphericalJoint::new(hook, handle).with_local_anchor2(Vec3::X * 0.3));
    rig.insert(handle, Collider::sphere(0.01));
    rig.run_for(10.0);
    assert_near(rig.position(body), Vec3::NEG_Y * 2.0, 0.01);

    rig.spawn(FixedJoint::new(body, handle));
    rig.step(1);
    assert_eq!(rig.errors()[0].problem, PhysicsProblem::JoinedToItself);
    rig.entity(handle).despawn();
    rig.step(1);
    assert!(rig.physics().joint(joint).is_none());
}

#[test]
fn a_scaled_or_mirrored_scene_plays_out_as_a_model_of_the_first() {
    let text = r#"(
        bodies: [
            (name: "post", kind: Static, position: (0, 2, 0), colliders: []),
            (name: "arm", shape: Cuboid(size: (1, 0.1, 0.1)), position: (1, 2, 0.5), rotation: Degrees(0, 30, 10)),
            (name: "bob", shape: Sphere(radius: 0.1), position: (1.5, 1, 0.5)),
            (name: "bolt", shape: Sphere(radius: 0.1), position: (-1, 2, 0)),
            (name: "lamp", shape: Sphere(radius: 0.1), position: (-3, 1, 0), mass: 5),
        ],
        joints: [
            Revolute(a: "post", b: "arm", anchor: (0.4, 2, 0.5), axis: (0.2, 0, 1), limits_degrees: (-20, 60)),
            Distance(a: "arm", b: "bob", anchor_a: (1.5, 2, 0.5), anchor_b: (1.5, 1.1, 0.5), limits: (0, 1)),
            Prismatic(a: "post", b: "bolt", anchor: (-1, 2, 0), axis: (1, -1, 0), limits: (0, 0.5)),
        ],
        ropes: [(anchor_a: (-3, 3, 0), b: "lamp", anchor_b: (-3, 1.1, 0), segments: 6, mass: 1)],
    )"#;
    let play = |scale: Vec3| {
        let mut rig = Rig::new();
        rig.insert_resource(Gravity(Vec3::NEG_Y * G * scale.y));
        let root = rig.spawn(Transform::from_scale(scale));
        let spawned = text
            .parse::<PhysicsScene>()
            .unwrap()
            .spawn(rig.world_mut(), root);
        rig.step(30);
        assert_eq!(rig.errors(), []);
        Vec::from_iter(
            spawned
                .bodies
                .iter()
                .map(|&body| rig.position(body) / scale),
        )
    };
    let first = play(Vec3::ONE);
    for scale in [Vec3::splat(3.0), Vec3::splat(0.5), vec3(-2.0, 2.0, 2.0)] {
        for (place, &expected) in play(scale).into_iter().zip(&first) {
            assert_near(place, expected, 0.01);
        }
    }
}

#[test]
fn a_rewound_rope_gets_back_the_segments_that_it_had() {
    for length in [1.0, 5.0] {
        let mut rig = Rig::with_history();
        let load = rig.ball(0.2, Vec3::NEG_Y * 3.2, Vec3::X * 0.5);
        rig.insert(load, Mass(5.0));
        let rope = Rope::new(Vec3::ZERO, RopeEnd::Body(load, Vec3::Y * 0.2), 3.0).with_segments(8);
        let root = rope.spawn(&mut rig.world_mut().commands(), RopeWinch::new(length, 1.5));
        rig.step(20);
        let measure = |rig: &Rig| rig.get::<SpawnedRope>(root).length();
        let (step, then) = (rig.physics().steps(), measure(&rig));
        rig.step(70);
        let (end, place, count) = (measure(&rig), rig.position(load), rig.diagnostics().bodies);

        rig.control().scrub_to(step);
        rig.step(1);
        assert_close(measure(&rig), then, 1e-5);
        rig.control().continue_from_here();
        rig.step(70);
        assert_close(measure(&rig), end, 1e-4);
        assert_near(rig.position(load), place, 0.01);
        assert_eq!((rig.diagnostics().bodies, rig.errors()), (count, vec![]));
    }
}
