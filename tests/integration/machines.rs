//! Each machine of the `machines` example does its job.

#[path = "../../examples/machines/operator.rs"]
mod operator;

use std::collections::HashMap;
use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

struct Yard {
    rig: Rig,
    bodies: HashMap<String, Entity>,
    joints: Vec<Entity>,
}

impl Yard {
    /// The whole scene. The joints that are watched are those of the machines that have these bodies.
    fn new(parts: &[&str]) -> Self {
        let scene = PhysicsScene::read(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/assets/machines.physics.ron"
        ))
        .unwrap();
        let mut rig = Rig::with_plugins((PhysicsPlugins::default(), operator::plugin));
        crate::energy::watch(&mut rig);
        let root = rig.spawn(Transform::IDENTITY);
        let spawned = scene.spawn(rig.world_mut(), root);
        sync_physics(rig.world_mut());
        let named = |&body: &Entity| (rig.get::<Name>(body).to_string(), body);
        let bodies: HashMap<_, _> = spawned.bodies.iter().map(named).collect();
        let joints = Vec::from_iter(
            parts
                .iter()
                .flat_map(|&part| joints_around(&rig, &spawned.joints, bodies[part])),
        );
        Self {
            rig,
            bodies,
            joints,
        }
    }

    /// Takes a step, in which no joint may break or part by 2 mm, and no energy may come from nowhere.
    fn step(&mut self) {
        self.rig.step(1);
        let step = self.rig.physics().steps();
        assert_eq!(self.rig.control().anomaly(), None, "in step {step}");
        assert_eq!(self.rig.errors(), []);
        for (index, &joint) in self.joints.iter().enumerate() {
            let error = self.rig.physics().joint(joint).map(|it| it.linear_error);
            assert!(
                error.is_some_and(|it| it < 0.002),
                "joint {index} in step {step}: {error:?}"
            );
        }
    }

    #[track_caller]
    fn run_until(&mut self, seconds: f32, mut is_done: impl FnMut(&Self) -> bool) {
        for _ in 0..(seconds / DT) as usize {
            self.step();
            if is_done(self) {
                return;
            }
        }
        panic!("it did not happen in {seconds} s");
    }

    fn place(&self, name: &str) -> Vec3 {
        self.rig.position(self.bodies[name])
    }
}

/// The joints that can be reached from a body, by way of joints.
fn joints_around(rig: &Rig, joints: &[Entity], body: Entity) -> Vec<Entity> {
    let ends = |joint: Entity| {
        let joint = rig.world().entity(joint);
        let hinge = joint.get::<RevoluteJoint>().map(|it| [it.body1, it.body2]);
        let slider = joint.get::<PrismaticJoint>().map(|it| [it.body1, it.body2]);
        let cable = joint.get::<DistanceJoint>().map(|it| [it.body1, it.body2]);
        let weld = joint.get::<FixedJoint>().map(|it| [it.body1, it.body2]);
        hinge.or(slider).or(cable).or(weld).unwrap()
    };
    let (mut bodies, mut found) = (vec![body], Vec::new());
    while let Some(body) = bodies.pop() {
        for &joint in joints {
            if ends(joint).contains(&body) && !found.contains(&joint) {
                found.push(joint);
                bodies.extend(ends(joint));
            }
        }
    }
    found
}

#[test]
fn the_cart_takes_its_cargo_over_the_bridge_and_back() {
    let mut yard = Yard::new(&["cart", "plank 1"]);
    let (start, middle) = (yard.place("cart"), yard.place("plank 10").y);
    let mut lowest = middle;
    for bank in [1.0, -1.0] {
        // 16 m at 2 m/s, and the time to turn.
        yard.run_until(10.0, |yard| {
            lowest = lowest.min(yard.place("plank 10").y);
            yard.place("cart").x * bank > 8.0
        });
        assert_near(yard.place("cart"), start.with_x(8.0 * bank), 0.2);
        assert_near(
            yard.place("cargo") - yard.place("cart"),
            vec3(-0.5, 0.475, 0.0),
            0.15,
        );
    }
    // The load pulls the arc towards a V of the same length, which is 2 / √3 times as deep.
    let sag = 3.4 - middle;
    assert!(
        lowest < middle - 0.03 && lowest > 3.4 - 1.16 * sag,
        "from {middle} to {lowest}"
    );
}

#[test]
fn the_crane_lifts_five_tonnes_and_sets_them_down_elsewhere() {
    let mut yard = Yard::new(&["hook"]);
    let start = yard.place("container");
    let is_cable = |&&it: &&Entity| {
        yard.rig
            .world()
            .get::<DistanceJoint>(it)
            .is_some_and(|it| it.distance.motor.is_some())
    };
    let cable = *yard.joints.iter().find(is_cable).unwrap();
    yard.run_until(4.0, |yard| yard.place("container").y > start.y + 2.0);
    let pull = yard.rig.physics().joint(cable).unwrap().force;
    // The weight of the load and the hook, and the load's damping at 0.6 m/s.
    let expected = 5040.0 * G + 5000.0 * 0.4 * 0.6;
    assert_near(pull, Vec3::Y * expected, 0.01 * expected);

    yard.run_until(15.0, |yard| yard.place("container").y < start.y + 0.02);
    let tower = yard.place("tower");
    let slewed = tower + Quat::from_rotation_y(-1.0) * (start - tower);
    assert_near(yard.place("container"), slewed, 0.3);
}

#[test]
fn the_lift_raises_its_crates_on_a_level_deck_and_lowers_them() {
    let mut yard = Yard::new(&["deck"]);
    let (deck, load) = (yard.place("deck"), yard.place("crate 2"));
    // The ram closes a triangle with the base and half of an arm, whose angle the law of cosines gives.
    let (base, half_arm) = (vec2(2.0, -0.15), 1.2);
    let first_angle = 15_f32.to_radians();
    let ram = base.distance(half_arm * Vec2::from_angle(first_angle)) + 0.6;
    let cosine = (base.length_squared() + half_arm * half_arm - ram * ram)
        / (2.0 * base.length() * half_arm);
    let angle = libm::acosf(cosine) + base.to_angle();
    let rise = 3.0 * 2.0 * half_arm * (libm::sinf(angle) - libm::sinf(first_angle));

    let mut highest = deck.y;
    yard.run_until(16.0, |yard| {
        let now = yard.place("deck");
        highest = highest.max(now.y);
        assert_near(now.with_y(deck.y), deck, 0.005);
        assert_near(
            yard.rig.rotation(yard.bodies["deck"]) * Vec3::Y,
            Vec3::Y,
            0.002,
        );
        // At the top the deck reverses at 0.33 m/s, and the crates fly on for (2 v)² / 2 g = 2.2 cm.
        assert_near(yard.place("crate 2") - now, load - deck, 0.025);
        highest > deck.y + 1.0 && now.y < deck.y + 0.05
    });
    // It turns back 5 mm short of the ram's target, which is 2.5 cm at the deck.
    assert_close(highest - deck.y, rise, 0.025);
}

#[test]
fn the_engine_keeps_its_speed_and_each_piston_its_stroke() {
    let mut yard = Yard::new(&["crank"]);
    let (crank, centre) = (yard.bodies["crank"], yard.place("engine block"));
    (0..30).for_each(|_| yard.step());
    for _ in 0..120 {
        yard.step();
        assert_near(yard.rig.spin(crank), Vec3::Z * TAU, 0.01 * TAU);
        let pin = yard.rig.rotation(crank) * Vec3::Y * 0.3;
        for index in 0..5 {
            let bore = Quat::from_rotation_z(TAU * index as f32 / 5.0) * Vec3::Y;
            let reach = pin.dot(bore) + (1.0 - pin.cross(bore).length_squared()).sqrt();
            assert_near(
                yard.place(&format!("piston {}", index + 1)),
                centre + bore * reach,
                0.002,
            );
        }
    }
}
