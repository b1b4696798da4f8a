//! With ids, neither entities, tables nor the order of spawning count.

use bevy_impetus::PhysicsProblem;

use super::*;

#[derive(Component)]
struct Marker;

/// The numbers below `count`, shuffled unless the seed is zero.
fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let (mut numbers, mut dice) = (Vec::from_iter(0..count), Dice(seed));
    for index in (1..count).filter(|_| seed != 0) {
        numbers.swap(index, dice.below(index + 1));
    }
    numbers
}

/// A hundred cubes on a floor, spawned in an order that the seed decides.
fn pile(rig: &mut Rig, seed: u64) -> Vec<Entity> {
    let mut bodies = vec![Entity::PLACEHOLDER; 101];
    for index in shuffled(bodies.len(), seed) {
        let (x, y, z) = (
            (index % 4) as f32,
            (index / 16) as f32,
            (index / 4 % 4) as f32,
        );
        let body = match index {
            100 => rig.floor(),
            _ => rig.cube(1.1 * x + 0.3 * y, 0.6 + 1.2 * y, 1.1 * z - 0.2 * y),
        };
        rig.insert(body, (PhysicsId(index as u64), CollisionEventsEnabled));
        if seed != 0 && index % 3 == 0 {
            rig.insert(body, Marker);
        }
        bodies[index] = body;
    }
    bodies
}

fn cluttered() -> Rig {
    let mut rig = Rig::new();
    let clutter = Vec::from_iter((0..1000).map(|_| rig.spawn(Marker)));
    for index in shuffled(clutter.len(), 9) {
        rig.entity(clutter[index]).despawn();
    }
    rig
}

#[test]
fn a_pile_is_the_same_bits_whatever_else_the_world_has_held() {
    let (mut plain, mut other) = (Rig::new(), cluttered());
    plain.settings().threads = Some(1);
    pile(&mut plain, 0);
    pile(&mut other, 1);
    assert_same(&other.trace(1000), &plain.trace(1000));
}

#[test]
fn joints_fields_ropes_edits_and_despawns_go_by_id_too() {
    let run = |mut rig: Rig, seed: u64| {
        let bodies = pile(&mut rig, seed);
        for index in shuffled(30, seed) {
            rig.spawn(DistanceJoint::new(bodies[index], bodies[index + 17]));
        }
        for index in shuffled(4, seed) {
            let pull = Vec3::X * 0.37 + Vec3::Z * 0.11 * index as f32;
            let field = ForceField::new(move |body| pull * body.position.y);
            rig.spawn((PhysicsId(200 + index as u64), field));
        }
        for index in shuffled(3, seed) {
            let top = vec3(index as f32, 12.0, 1.0);
            let rope = Rope::new(top, top - Vec3::Y, 1.0).loose().with_segments(3);
            let root = (PhysicsId(300 + index as u64), RopeWinch::new(4.0, 3.0));
            rope.spawn(&mut rig.world_mut().commands(), root);
        }
        rig.world_mut().flush();
        let mut sights = rig.trace(40);
        for index in shuffled(40, seed) {
            match index % 4 {
                0 => rig.entity(bodies[index]).despawn(),
                1 => rig.insert(bodies[index], Collider::sphere(0.5)),
                2 => rig.get_mut::<Position>(bodies[index]).y += 9.0,
                _ => {
                    let body = (PhysicsId(400 + index as u64), RigidBody::Dynamic);
                    let lobe = |x| (Collider::sphere(0.3), at(x, 0.0, 0.0));
                    let place = at(2.0, 8.0 + index as f32 * 0.2, 2.0);
                    rig.spawn((body, place, children![lobe(-0.3), lobe(0.4)]));
                }
            }
        }
        sights.extend(rig.trace(120));
        assert_eq!(rig.errors(), []);
        sights
    };
    let expected = run(Rig::new(), 0);
    for seed in [1, 2] {
        assert_same(&run(cluttered(), seed), &expected);
    }
}

#[test]
fn an_id_that_two_entities_have_is_a_warning() {
    let mut rig = Rig::new();
    let [first, second] = [0.0, 5.0].map(|x| rig.cube(x, 0.0, 0.0));
    rig.insert(first, PhysicsId(3));
    rig.step(1);
    rig.insert(second, PhysicsId(3));
    rig.step(2);
    let errors = rig.errors();
    let errors = Vec::from_iter(errors.into_iter().map(|it| (it.entity, it.problem)));
    assert_eq!(
        errors,
        [(Some(second), PhysicsProblem::SharedId(PhysicsId(3)))]
    );
    assert!(errors[0].1.is_warning() && rig.physics().has_body(second));
}
