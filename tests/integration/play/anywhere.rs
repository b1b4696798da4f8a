//! A character, a car, a raft, a rope, a ragdoll and a caster: far away, under a moving origin, and in another world.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{FluidClock, SpawnedRope};

use super::{REMOTE, move_origin, physics_in};
use crate::support::*;

const MOON: Gravity = Gravity(vec3(0.0, -4.0, 0.0));

#[derive(Clone, Copy)]
struct Park {
    world: WorldId,
    root: Entity,
    walker: Entity,
    car: Entity,
    raft: Entity,
    load: Entity,
    head: Entity,
}

impl Park {
    fn new(rig: &mut Rig, world: WorldId, site: DVec3) -> Self {
        let root = rig.spawn(ExactPosition(site));
        world.entity().inspect(|&it| rig.insert(root, ChildOf(it)));
        let here = ChildOf(root);
        let block = |size: Vec3, place| {
            (
                Collider::cuboid(size.x, size.y, size.z),
                place,
                ChildOf(root),
            )
        };
        rig.spawn(block(vec3(80.0, 1.0, 80.0), at(0.0, -0.5, 0.0)));
        rig.spawn(block(vec3(4.0, 0.4, 4.0), at(3.5, 0.0, 0.0)));
        rig.spawn(block(vec3(1.0, 4.0, 4.0), at(5.0, 2.0, 0.0)));
        let eye = RayCaster::new(Vec3::ZERO, Dir3::X);
        let walker = rig.spawn((
            CharacterController::default(),
            CharacterInput::walking(Vec3::X * 3.0),
            eye,
            at(0.0, 1.0, 0.0),
            here.clone(),
        ));

        let wheel = |(x, z)| Wheel::new(vec3(x, -0.4, z), 0.33).driven();
        let wheels = [(-0.8, -1.3), (0.8, -1.3), (-0.8, 1.3), (0.8, 1.3)].map(wheel);
        let input = VehicleInput {
            throttle: 0.5,
            ..default()
        };
        let car = rig.spawn((
            Vehicle::new(wheels),
            input,
            Mass(1300.0),
            block(vec3(1.8, 0.5, 4.2), at(-10.0, 0.7, 10.0)),
        ));

        // Waves go by the exact place, so this phase puts a crest at the site.
        let pond = Fluid::default().with_wave(Wave {
            phase: (-site.z).rem_euclid(8.0) as f32 * std::f32::consts::FRAC_PI_4,
            ..Wave::new(0.1, 8.0, Vec3::Z)
        });
        rig.spawn((
            pond,
            FluidClock::starting_at(0.0),
            block(vec3(10.0, 3.0, 10.0), at(20.0, 1.5, 0.0)),
        ));
        let raft = rig.spawn((
            RigidBody::Dynamic,
            ColliderDensity(300.0),
            block(vec3(2.0, 0.4, 2.0), at(20.0, 3.2, 0.0)),
        ));

        let load = rig.spawn((
            RigidBody::Dynamic,
            Collider::sphere(0.2),
            Mass(20.0),
            at(1.0, 3.0, 20.0),
            here.clone(),
        ));
        let rope = Rope::new(
            vec3(0.0, 6.0, 20.0),
            RopeEnd::Body(load, Vec3::Y * 0.25),
            3.0,
        )
        .with_segments(8);
        let mut commands = rig.world_mut().commands();
        rope.spawn(&mut commands, (RopeWinch::new(4.5, 1.0), here.clone()));
        let head =
            Ragdoll::default().spawn(&mut commands, (at(0.0, 0.5, -20.0), here))[RagdollPart::Head];
        rig.world_mut().flush();
        Self {
            world,
            root,
            walker,
            car,
            raft,
            load,
            head,
        }
    }

    /// The character crouches and stands up on the way.
    fn crouch(&self, rig: &mut Rig, step: usize) {
        match step {
            20 => rig.insert(self.walker, CharacterController::new(0.3, 1.2)),
            70 => rig.insert(self.walker, CharacterController::default()),
            _ => {}
        }
    }

    fn step(&self, rig: &mut Rig, step: usize) -> u64 {
        self.crouch(rig, step);
        rig.step(1);
        physics_in(rig, self.world).hash()
    }

    fn run(&self, rig: &mut Rig, steps: std::ops::Range<usize>) -> Vec<u64> {
        steps.map(|it| self.step(rig, it)).collect()
    }

    /// Each point that is shown to the game.
    fn points(&self, rig: &Rig) -> [Vec3; 6] {
        let (walker, car) = (
            rig.get::<CharacterState>(self.walker),
            rig.get::<VehicleState>(self.car),
        );
        [
            walker.ground.unwrap().point,
            walker.hits().next().unwrap().point,
            car.wheels[0].ground.unwrap().point,
            rig.get::<Immersion>(self.raft).center_of_buoyancy,
            rig.get::<RayHits>(self.walker)[0].point,
            rig.get::<RayCaster>(self.walker).global_origin(),
        ]
    }
}

fn alone(site: DVec3, gravity: Gravity) -> (Rig, Park) {
    let mut rig = Rig::with_history();
    rig.insert_resource(gravity);
    let park = Park::new(&mut rig, WorldId::Main, site);
    (rig, park)
}

#[test]
fn far_away_they_do_what_they_do_at_the_origin() {
    let [(near, near_points), (far, far_points)] = [DVec3::ZERO, REMOTE].map(|site| {
        let (mut rig, park) = alone(site, default());
        park.run(&mut rig, 0..30);
        // Once a ragdoll has landed, any rounding grows.
        let head = rig.exact_position(park.head);
        park.run(&mut rig, 30..150);
        let [a, b, c, d] =
            [park.walker, park.car, park.raft, park.load].map(|it| rig.exact_position(it));
        assert_eq!(rig.errors(), []);
        move_origin(&mut rig, park.world, site);
        (
            [a, b, c, d, head].map(|it| (it - site).as_vec3()),
            park.points(&rig),
        )
    });
    assert_near(near[0], vec3(4.19, 1.11, 0.0), 2e-3);
    assert!(near[1].z < 5.0 && near[3].y < 1.5);
    for (far, near) in far
        .into_iter()
        .chain(far_points)
        .zip(near.into_iter().chain(near_points))
    {
        assert_near(far, near, 2e-3);
    }
}

#[test]
fn a_move_of_the_origin_changes_no_bit() {
    for site in [DVec3::ZERO, REMOTE] {
        let (mut rig, park) = alone(site, default());
        let expected = park.run(&mut rig, 0..150);
        let ((mut rig, park), mut dice) = (alone(site, default()), Dice(5));
        for (step, expected) in expected.into_iter().enumerate() {
            let reach = [1.0, 1e3, 1e9][step % 3];
            if step % 2 == 0 {
                let place = site + dice.vector(reach).as_dvec3();
                rig.world_mut()
                    .resource_mut::<PhysicsOrigin>()
                    .move_to(place);
            }
            assert_eq!(park.step(&mut rig, step), expected, "in step {step}");
        }
    }
}

#[test]
fn their_points_follow_the_origin_in_a_pause_and_in_the_past() {
    let (mut rig, park) = alone(REMOTE, default());
    move_origin(&mut rig, park.world, REMOTE);
    park.run(&mut rig, 0..120);
    let (past, step) = (park.points(&rig), rig.physics().steps());
    let expected = park.run(&mut rig, 120..150);
    let live = park.points(&rig);
    let assert_shifted = |rig: &Rig, points: [Vec3; 6], shift: Vec3| {
        for (now, before) in park.points(rig).into_iter().zip(points) {
            assert_near(now, before - shift, 1e-4);
        }
    };
    rig.control().pause();
    move_origin(&mut rig, park.world, REMOTE + dvec3(50.0, 20.0, 0.0));
    assert_shifted(&rig, live, vec3(50.0, 20.0, 0.0));
    rig.control().scrub_to(step);
    rig.step(1);
    assert_shifted(&rig, past, vec3(50.0, 20.0, 0.0));
    move_origin(&mut rig, park.world, REMOTE - DVec3::Z * 30.0);
    assert_shifted(&rig, past, Vec3::Z * -30.0);
    rig.control().scrub_to(step + 30);
    rig.step(1);
    assert_shifted(&rig, live, Vec3::Z * -30.0);
    assert_eq!(rig.physics().hash(), expected[29]);
}

#[test]
fn each_world_gives_the_bits_that_it_gives_alone() {
    let [earth, moon] = [Gravity::default(), MOON].map(|gravity| {
        let (mut rig, park) = alone(REMOTE, gravity);
        park.run(&mut rig, 0..120)
    });
    let (mut rig, main) = alone(REMOTE, default());
    let worlds =
        [MOON, default()].map(|it| rig.spawn((SeparateWorld, PerWorld(it), at(5.0, 0.0, 0.0))));
    let [first, second] = worlds.map(|it| Park::new(&mut rig, it.into(), REMOTE));
    let mut counts = [0; 3];
    for frame in 0..120 {
        let paused = [(30..50).contains(&frame), false, (10..40).contains(&frame)];
        for ((park, is_paused), count) in [main, first, second].iter().zip(paused).zip(counts) {
            let mut control = park
                .world
                .resource_mut::<PhysicsControl>(rig.world_mut())
                .unwrap();
            if is_paused {
                control.pause()
            } else {
                control.resume()
            }
            if !is_paused {
                park.crouch(&mut rig, count);
            }
        }
        rig.step(1);
        for (index, (park, hashes)) in [(main, &earth), (first, &moon), (second, &earth)]
            .iter()
            .enumerate()
        {
            counts[index] += usize::from(!paused[index]);
            let hash = physics_in(&rig, park.world).hash();
            assert_eq!(
                hash,
                hashes[counts[index] - 1],
                "world {index}, frame {frame}"
            );
        }
    }
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_further_world_is_rewound_and_restored_by_itself() {
    let mut rig = Rig::new();
    let world = rig.spawn((SeparateWorld, PerWorld(PhysicsHistory::default())));
    let [park, other] = [world.into(), WorldId::Main].map(|it| Park::new(&mut rig, it, REMOTE));
    park.run(&mut rig, 0..100);
    let snapshot = with_world(rig.world_mut(), world, PhysicsSnapshot::save)
        .unwrap()
        .unwrap();
    let speed = |rig: &Rig, park: Park| rig.get::<VehicleState>(park.car).speed;
    let before = speed(&rig, park);
    let expected = park.run(&mut rig, 100..130);

    rig.get_mut::<PerWorld<PhysicsControl>>(world)
        .scrub_to(snapshot.steps());
    rig.step(1);
    assert!(speed(&rig, park) == before && speed(&rig, other) > before);
    with_world(rig.world_mut(), world, |it| snapshot.restore(it))
        .unwrap()
        .unwrap();
    rig.get_mut::<PerWorld<PhysicsControl>>(world).resume();
    assert_eq!(park.run(&mut rig, 100..130), expected);
}

#[test]
fn they_carry_on_after_a_move_to_another_world() {
    let [stayed, moved] = [false, true].map(|moves| {
        let (mut rig, park) = alone(DVec3::ZERO, default());
        let world = rig.spawn(SeparateWorld);
        park.run(&mut rig, 0..40);
        if moves {
            rig.insert(park.root, ChildOf(world));
        }
        park.run(&mut rig, 40..150);
        assert_eq!(rig.errors(), []);
        assert_eq!(physics_in(&rig, world).has_body(park.load), moves);
        assert!(rig.get::<Immersion>(park.raft).is_wet());
        [park.walker, park.car, park.load].map(|it| rig.exact_position(it).as_vec3())
    });
    for (moved, stayed) in moved.into_iter().zip(stayed) {
        assert_near(moved, stayed, 0.1);
    }
}

#[test]
fn a_rope_goes_into_the_world_of_its_ends() {
    let mut rig = Rig::new();
    let world = rig.spawn(SeparateWorld);
    let [hook, load] =
        [(RigidBody::Static, 3.0), (RigidBody::Dynamic, 0.0)].map(|(kind, height)| {
            rig.spawn((
                kind,
                Collider::sphere(0.1),
                ExactPosition(REMOTE + DVec3::Y * height),
                ChildOf(world),
            ))
        });
    let rope = Rope::new(
        RopeEnd::Body(hook, Vec3::Y * -0.2),
        RopeEnd::Body(load, Vec3::Y * 0.2),
        2.6,
    );
    let rope = rope.spawn(&mut rig.world_mut().commands(), ());
    rig.world_mut().flush();
    rig.step(60);
    assert_eq!(rig.errors(), []);
    assert!(
        rig.get::<SpawnedRope>(rope)
            .segments()
            .all(|it| physics_in(&rig, world).has_body(it))
    );
    assert!(rig.exact_position(load).distance(REMOTE) < 5e-3);
}
