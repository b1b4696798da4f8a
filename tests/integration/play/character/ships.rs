//! On a ship that cruises, a character does what it does on one that lies still.

use super::*;

const CRUISES: [Vec3; 4] = [
    vec3(2000.0, 0.0, 0.0),
    vec3(0.0, 2000.0, 0.0),
    vec3(-1100.0, -1300.0, 1050.0),
    vec3(0.0, 0.0, 40.0),
];
const KINDS: [RigidBody; 2] = [RigidBody::Kinematic, RigidBody::Dynamic];

#[derive(Deref, DerefMut)]
struct Voyage {
    #[deref]
    rig: Rig,
    ship: Entity,
    sailor: Entity,
    velocity: Vec3,
    rate: f32,
}

impl Voyage {
    /// The deck is at y = 0. Four stairs of 0.2 m begin at x = 3, and there are walls at x = 8 and x = -8.
    fn new(kind: RigidBody, velocity: Vec3, rate: f32) -> Self {
        let mut rig = Rig::new();
        rig.insert_resource(Time::<Fixed>::from_hz(rate.into()));
        let ship = rig.spawn((
            kind,
            Mass(1e9),
            GravityScale(0.0),
            LinearVelocity(velocity),
            Transform::IDENTITY,
        ));
        let stairs = (0..4).map(|it| it as f32).map(|it| {
            (
                vec3(3.0 + 0.4 * it, 0.0, -9.0),
                vec3(8.0, 0.2 + 0.2 * it, 9.0),
            )
        });
        let walls = [8.0, -9.0].map(|x| (vec3(x, 0.0, -9.0), vec3(x + 1.0, 6.0, 9.0)));
        for (min, max) in stairs
            .chain(walls)
            .chain([(vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 60.0))])
        {
            let block = rig.block(BOXES[0], min, max);
            rig.insert(block, ChildOf(ship));
        }
        let sailor = rig.spawn((CharacterController::default(), at(0.0, STANDING + 0.2, 0.0)));
        Self {
            rig,
            ship,
            sailor,
            velocity,
            rate,
        }
    }

    fn aboard(&self, body: Entity) -> Vec3 {
        (self.exact_position(body) - self.exact_position(self.ship)).as_vec3()
    }

    /// Returns the sailor's soles after each step.
    fn go(&mut self, walk: Vec3, jump: f32, seconds: f32) -> Vec<Vec3> {
        self.rig.walk(self.sailor, walk);
        self.rig.jump(self.sailor, jump);
        let steps = (0..(seconds * self.rate) as usize).map(|_| {
            self.step(1);
            self.aboard(self.sailor) - Vec3::Y * STANDING
        });
        steps.collect()
    }

    fn cargo(&mut self, place: Transform) -> Entity {
        let velocity = LinearVelocity(self.velocity);
        self.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(1.0, 1.0, 1.0),
            Mass(20.0),
            place,
            velocity,
        ))
    }
}

#[test]
fn it_stands_walks_jumps_climbs_and_meets_walls_as_at_rest() {
    let tour = |kind, velocity, rate| {
        let mut voyage = Voyage::new(kind, velocity, rate);
        let legs = [
            (0.0, 0.0, 1.0),
            (0.0, 5.0, 1.5),
            (3.0, 0.0, 3.0),
            (3.0, 6.0, 1.5),
            (-6.0, 4.0, 3.0),
            (-6.0, 7.0, 2.0),
        ];
        let path = legs.map(|(speed, jump, seconds)| voyage.go(Vec3::X * speed, jump, seconds));
        assert_eq!(voyage.errors(), []);
        assert!(voyage.ground(voyage.sailor).is_some());
        path
    };
    let voyages = [
        (RigidBody::Dynamic, 30.0, &CRUISES[1..3]),
        (RigidBody::Kinematic, 60.0, &CRUISES[2..]),
    ];
    for (kind, rate, cruises) in voyages {
        let still = tour(kind, Vec3::ZERO, rate);
        let ends = still.each_ref().map(|it| it[it.len() - 1]);
        assert_near(ends[2], vec3(8.0 - REACH, 0.8, 0.0), 2.0 * MM);
        assert_near(ends[5], vec3(REACH - 8.0, 0.0, 0.0), 2.0 * MM);
        for &velocity in cruises {
            let path = tour(kind, velocity, rate).concat();
            let errors = path.iter().zip(still.concat()).map(|(a, b)| a.distance(b));
            let worst = errors.fold(0.0, f32::max);
            assert!(
                worst < 0.02,
                "{worst} m off on a {kind:?} ship at {velocity}, {rate} Hz"
            );
        }
    }
}

#[test]
fn standing_still_it_has_the_very_velocity_of_the_ship() {
    for velocity in CRUISES {
        let mut voyage = Voyage::new(RigidBody::Kinematic, velocity, 60.0);
        let path = voyage.go(Vec3::ZERO, 0.0, 2.0);
        assert_eq!(voyage.velocity(voyage.sailor), velocity);
        assert_near(path[119], path[60], 0.01 * MM);
        let ground = voyage.ground(voyage.sailor).unwrap();
        assert_near(
            (ground.exact_point - voyage.exact_position(voyage.ship)).as_vec3(),
            Vec3::ZERO,
            MM,
        );
    }
}

#[test]
fn it_pushes_a_crate_and_stands_on_another() {
    let errand = |kind, velocity| {
        let mut voyage = Voyage::new(kind, velocity, 60.0);
        let [pushed, perch] = [2.0, -2.0].map(|z| voyage.cargo(at(0.0, 0.5, z)));
        voyage.go(Vec3::ZERO, 0.0, 0.5);
        voyage.go(Vec3::Z * 1.5, 0.0, 2.0);
        voyage.go(Vec3::Z * -2.0, 0.0, 1.5);
        voyage.go(Vec3::Z * -2.0, 6.0, 1.0);
        voyage.go(Vec3::ZERO, 0.0, 1.0);
        assert_eq!(voyage.ground(voyage.sailor).map(|it| it.body), Some(perch));
        [pushed, perch, voyage.sailor].map(|it| voyage.aboard(it))
    };
    for (kind, velocity) in KINDS.into_iter().zip([CRUISES[0], CRUISES[2]]) {
        let still = errand(kind, Vec3::ZERO);
        assert!(still[0].z > 3.5);
        for (place, expected) in errand(kind, velocity).into_iter().zip(still) {
            assert_near(place, expected, 0.02);
        }
    }
}

#[test]
fn two_sailors_block_each_other() {
    for velocity in CRUISES {
        let mut voyage = Voyage::new(RigidBody::Kinematic, velocity, 60.0);
        let mate = voyage.spawn((CharacterController::default(), at(0.0, STANDING, 2.0)));
        let path = voyage.go(Vec3::Z * 2.0, 0.0, 2.0);
        assert_near(path[119], Vec3::Z * (2.0 - RADIUS - REACH), 2.0 * MM);
        assert_near(voyage.aboard(mate), vec3(0.0, STANDING, 2.0), 2.0 * MM);
    }
}

#[test]
fn a_low_bridge_sweeps_it_off_the_deck() {
    for kind in [RigidBody::Static, RigidBody::Kinematic] {
        let mut voyage = Voyage::new(RigidBody::Kinematic, Vec3::Z * 2000.0, 60.0);
        voyage.spawn((kind, Collider::cuboid(2.0, 1.0, 0.2), at(0.0, 1.3, 2010.0)));
        voyage.go(Vec3::ZERO, 0.0, 1.05);
        assert_close(
            voyage.exact_position(voyage.sailor).z as f32,
            2009.9 - REACH,
            0.01,
        );
    }
}

#[test]
fn it_starts_with_the_velocity_that_it_is_given() {
    let mut voyage = Voyage::new(RigidBody::Dynamic, CRUISES[2], 60.0);
    voyage.rig.insert(
        voyage.sailor,
        (at(0.0, 5.0, 0.0), LinearVelocity(CRUISES[2])),
    );
    assert_near(voyage.go(Vec3::ZERO, 0.0, 2.0)[119], Vec3::ZERO, 2.0 * MM);
}

#[test]
fn a_snapshot_in_mid_jump_goes_on_alike_in_a_fresh_app() {
    let mut voyage = Voyage::new(RigidBody::Dynamic, CRUISES[2], 60.0);
    voyage.go(Vec3::ZERO, 0.0, 0.5);
    voyage.go(Vec3::X * 4.0, 6.0, 0.3);
    let bytes = PhysicsSnapshot::save(voyage.world_mut())
        .unwrap()
        .to_bytes()
        .unwrap();
    let mut fresh = Rig::new();
    PhysicsSnapshot::from_bytes(&bytes)
        .unwrap()
        .restore(fresh.world_mut())
        .unwrap();
    voyage.step(120);
    fresh.step(120);
    assert_eq!(fresh.physics().hash(), voyage.physics().hash());
}

#[test]
fn it_keeps_its_feet_on_a_rocket_that_falls_sideways() {
    let mut voyage = Voyage::new(RigidBody::Dynamic, Vec3::X * 2000.0, 60.0);
    voyage.go(Vec3::ZERO, 0.0, 0.5);
    voyage.insert_resource(Gravity::ZERO);
    voyage.spawn(ForceField::new(|it| Vec3::Z * G * it.mass));
    voyage
        .rig
        .insert(voyage.ship, ConstantForce::new(0.0, 5e9 * G, 0.0));
    voyage.go(Vec3::ZERO, 0.0, 0.1);
    voyage.rig.step_grounded(voyage.sailor, 60);
    assert_near(voyage.aboard(voyage.sailor), Vec3::Y * STANDING, 0.01);
}

/// By Newton's second law, for the ship and the sailor together.
#[test]
fn under_thrust_it_loads_the_deck_with_all_its_mass() {
    const SHIP: f32 = 1000.0;
    const SAILOR: f32 = 80.0;
    for velocity in [Vec3::ZERO].into_iter().chain(CRUISES) {
        let mut voyage = Voyage::new(RigidBody::Dynamic, velocity, 60.0);
        let (ship, sailor) = (voyage.ship, voyage.sailor);
        voyage.rig.insert(sailor, Mass(SAILOR));
        voyage.go(Vec3::ZERO, 0.0, 0.5);
        let thrust = ConstantForce::new(0.0, 4.0 * G * (SHIP + SAILOR) + G * SAILOR, 0.0);
        (voyage.rig).insert(ship, (Mass(SHIP), thrust, LockedAxes::ROTATION_LOCKED));
        voyage.go(Vec3::ZERO, 0.0, 0.5);
        let before = voyage.velocity(ship).y;
        voyage.go(Vec3::ZERO, 0.0, 1.0);
        let share = (voyage.velocity(ship).y - before) / (4.0 * G);
        // Without the sailor's inertia it would be 1.08.
        assert!((share - 1.0).abs() < 0.004, "{share} at {velocity}");
    }
}
