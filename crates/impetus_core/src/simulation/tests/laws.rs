//! What holds in every scene, tried on seeded random ones.

use super::*;
use crate::common::Dice;

pub fn log_between(dice: &mut Dice, low: f32, high: f32) -> f32 {
    low * libm::powf(high / low, dice.between(0.0, 1.0))
}

fn direction(dice: &mut Dice) -> Vec3 {
    dice.vector(1.0).normalize()
}

/// Rods of any thickness and mass, joined end to end by joints of every kind, with some loops.
struct Linkage {
    rig: Rig,
    rods: Vec<BodyId>,
    /// With their stiffness and target.
    springs: Vec<(JointId, f32, f32)>,
}

impl Linkage {
    fn new(mut rig: Rig, dice: &mut Dice, is_hung: bool, mass_scale: f32) -> Self {
        let start = Vec3::Y * dice.between(1.5, 3.0);
        let post = ball(0.02).placed(start).weighing(mass_scale);
        let post = rig.add(loner(if is_hung { post.fixed() } else { post }));
        let (mut ends, mut springs) = (vec![(post, start)], Vec::new());
        for _ in 0..3 + dice.below(7) {
            let (parent, anchor) = ends[ends.len().saturating_sub(1 + dice.below(2))];
            let (length, thickness) = (dice.between(0.3, 1.0), log_between(dice, 0.005, 0.1));
            let (degrees, mass) = (dice.between(-50.0, 50.0), log_between(dice, 0.01, 1000.0));
            let along = heading(degrees);
            let rod = block(length, thickness, thickness).placed(anchor + along * (0.5 * length));
            let rod = rig.add(loner(
                rod.turned(Vec3::Y * -degrees.to_radians())
                    .weighing(mass * mass_scale),
            ));
            let stiffness = log_between(dice, 1.0, 300.0) * mass * mass_scale;
            let (kind, is_sprung) = any_joint(dice, stiffness);
            let axis = if matches!(kind, JointKind::Spherical { .. }) {
                along
            } else {
                direction(dice)
            };
            let joint = rig.join([parent, rod], anchor, axis, kind);
            springs.extend(is_sprung.then_some((joint, stiffness, 0.0)));
            ends.push((rod, anchor + along * length));
        }
        for _ in 0..dice.below(3) {
            let [a, b] = [(); 2].map(|()| ends[dice.below(ends.len())].0);
            if a != b {
                rig.rod([a, b]);
            }
        }
        let rods = ends
            .iter()
            .map(|&(id, _)| id)
            .filter(|&id| rig[id].is_dynamic())
            .collect();
        Self { rig, rods, springs }
    }

    fn mass(&self) -> f32 {
        self.rods.iter().map(|&id| self.rig[id].mass).sum()
    }

    fn energy(&self) -> f32 {
        let (rig, gravity) = (&self.rig, self.rig.state().settings.gravity);
        let of_bodies = self
            .rods
            .iter()
            .map(|&id| rig.kinetic_energy(id) - rig[id].mass * gravity.dot(rig.frame(id).position));
        let of_springs = self.springs.iter().map(|&(id, stiffness, target)| {
            let stretch = rig.reading(id).coordinate - target;
            0.5 * stiffness * stretch * stretch
        });
        of_bodies.chain(of_springs).sum()
    }

    fn widest_gap(&self) -> f32 {
        let joints = self.rig.simulation.joints();
        joints
            .map(|id| self.rig.reading(id).linear_error)
            .fold(0.0, f32::max)
    }
}

/// It meets the floor, and no other rod.
fn loner(mut thing: Thing) -> Thing {
    (thing.filter.memberships, thing.filter.mask) = (2, 1);
    thing
}

/// None of them does work: the motors are brakes.
fn any_joint(dice: &mut Dice, stiffness: f32) -> (JointKind, bool) {
    let limits = limited(-dice.between(0.0, 0.4), dice.between(0.0, 0.4));
    let spring = Some(SpringDef {
        target: 0.0,
        rate: SpringRate::Stiffness {
            stiffness,
            damping: 0.0,
        },
    });
    let motor = Some(MotorDef {
        velocity: 0.0,
        target: None,
        max_force: 0.01 * stiffness,
    });
    let cone = |limit, cone_friction| JointKind::Spherical {
        swing_limit: Some(limit),
        cone_friction,
        turns: Default::default(),
    };
    match dice.below(10) {
        0 => (ball_joint(), false),
        1 => (cone(dice.between(0.2, 1.4), 0.0), false),
        2 => (cone(dice.between(0.2, 1.4), 0.3), false),
        3 => (JointKind::Fixed(None), false),
        4 => (JointKind::Revolute(JointAxis::default()), false),
        5 => (JointKind::Revolute(limits), false),
        6 => (JointKind::Revolute(JointAxis { motor, ..limits }), false),
        7 => (
            JointKind::Revolute(JointAxis {
                spring,
                ..JointAxis::default()
            }),
            true,
        ),
        8 => (JointKind::Prismatic(limits), false),
        _ => (JointKind::Prismatic(JointAxis { spring, ..limits }), true),
    }
}

fn at_either_rate(seed: u64, rig: Rig) -> Rig {
    rig.with(|settings| settings.time_step = [STEP, 1.0 / 64.0][seed as usize % 2])
}

#[test]
fn a_linkage_gains_no_energy_and_its_joints_hold() {
    for seed in 0..120 {
        let mut rig = at_either_rate(seed, Rig::new());
        rig.add(floor());
        let mut linkage = Linkage::new(rig, &mut Dice(seed), seed % 3 > 0, 1.0);
        // A centimetre of height covers the half substep by which velocities lag.
        let most = linkage.energy() + 0.02 * G * linkage.mass();
        for step in 0..180 {
            linkage.rig.step();
            let (energy, gap) = (linkage.energy(), linkage.widest_gap());
            assert!(
                energy <= most,
                "seed {seed}, step {step}: {energy} J of {most}"
            );
            assert!(gap < 0.01, "seed {seed}, step {step}: open by {gap}");
        }
        for &id in &linkage.rods {
            assert!(
                linkage.rig.position(id).y > -0.03 || id == BodyId(1),
                "seed {seed}: {id:?} is in the floor"
            );
        }
    }
}

/// Two light rods stand at their cones' limits between a heavy one and a rough floor, and friction jams them.
#[test]
fn a_limb_that_jams_on_the_floor_gains_no_energy() {
    for seed in 0..400 {
        let (mut dice, mut rig) = (Dice(seed), at_either_rate(seed, Rig::new()));
        let friction = dice.between(0.5, 1.2);
        rig.add(floor().rough(friction));
        let mut anchor = Vec3::Y * dice.between(1.6, 2.2);
        let (mut parent, mut rods) = (rig.add(loner(ball(0.01).placed(anchor).fixed())), vec![]);
        let heavy = dice.between(20.0, 100.0);
        for (mass, thickness) in [(1.0, 0.05), (heavy, 0.04), (0.5, 0.03), (0.1, 0.005)] {
            let (length, degrees) = (dice.between(0.4, 1.0), dice.between(-30.0, 30.0));
            let along = heading(degrees);
            let rod = block(length, thickness, thickness)
                .placed(anchor + along * (0.5 * length))
                .turned(Vec3::Y * -degrees.to_radians());
            let rod = rig.add(loner(rod.weighing(mass).rough(friction)));
            let kind = JointKind::Spherical {
                swing_limit: (mass < 1.0).then(|| dice.between(0.17, 0.6)),
                cone_friction: 0.0,
                turns: Default::default(),
            };
            rig.join([parent, rod], anchor, along, kind);
            rods.push(rod);
            (parent, anchor) = (rod, anchor + along * length);
        }
        let springs = Vec::new();
        let mut limb = Linkage { rig, rods, springs };
        // A jam can still add the energy of a few centimetres of height.
        let most = limb.energy() + 0.05 * G * limb.mass();
        for step in 0..90 {
            limb.rig.step();
            let energy = limb.energy();
            assert!(
                energy <= most,
                "seed {seed}, step {step}: {energy} J of {most}"
            );
        }
    }
}

#[test]
fn a_linkage_in_free_flight_keeps_its_momentum() {
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let mut linkage = Linkage::new(
            at_either_rate(seed, Rig::weightless()),
            &mut dice,
            false,
            1.0,
        );
        for &id in &linkage.rods {
            linkage
                .rig
                .apply(Command::SetLinearVelocity(id, dice.vector(1.0)));
        }
        let mean_velocity = |it: &Linkage| {
            it.rods
                .iter()
                .map(|&id| it.rig[id].linear_velocity * it.rig[id].mass)
                .sum::<Vec3>()
                / it.mass()
        };
        let (velocity, energy) = (mean_velocity(&linkage), linkage.energy());
        linkage.rig.run(2.0);
        assert_near(mean_velocity(&linkage), velocity, 1e-4);
        assert!(linkage.energy() <= 1.01 * energy, "seed {seed}");
    }
}

#[test]
fn a_heavier_linkage_swings_alike() {
    for seed in 0..20 {
        let [light, heavy] = [1.0, 1024.0].map(|scale| {
            let mut linkage = Linkage::new(Rig::new(), &mut Dice(seed), true, scale);
            linkage.rig.run(0.5);
            linkage.rig.position(*linkage.rods.last().unwrap())
        });
        assert_near(heavy, light, 1e-3);
    }
}

#[test]
fn a_linkage_that_is_torn_apart_flings_nothing() {
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let mut linkage = Linkage::new(Rig::weightless(), &mut dice, true, 1.0);
        if !linkage.springs.is_empty() {
            continue;
        }
        let torn = Pose::new(dice.vector(5.0), Rot::from_scaled_axis(dice.vector(3.0)));
        linkage
            .rig
            .teleport(linkage.rods[dice.below(linkage.rods.len())], torn);
        linkage.rig.run(2.0);
        assert!(
            linkage.energy() < 1e-3 * linkage.mass(),
            "seed {seed}: {} J",
            linkage.energy()
        );
    }
}

#[test]
fn a_slender_thing_that_is_thrown_gains_no_energy() {
    for seed in 0..150 {
        let (mut dice, mut rig) = (Dice(seed), at_either_rate(seed, Rig::new()));
        rig.add(floor());
        let (length, radius) = (
            log_between(&mut dice, 0.15, 2.5),
            log_between(&mut dice, 0.003, 0.03),
        );
        let shape = match seed % 3 {
            0 => block(2.0 * radius, length, dice.between(2.0, 8.0) * radius),
            1 => thing(ColliderShape::Capsule { radius, length }),
            _ => thing(ColliderShape::Cylinder {
                radius,
                height: length,
            }),
        };
        let thrown = shape
            .at(0.0, 2.0, 0.0)
            .turned(dice.vector(3.0))
            .weighing(1.0);
        let id = rig.add(thrown.moving(dice.vector(6.0)).spinning(dice.vector(3.0)));
        let energy = |rig: &Rig| rig.kinetic_energy(id) + G * rig.position(id).y;
        let first = energy(&rig);
        let most = rig.most(2.5, energy);
        assert!(most < 1.02 * first, "seed {seed}: {most} J of {first}");
    }
}
