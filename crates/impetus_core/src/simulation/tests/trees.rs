//! The quick path for trees, against the general one, and one lane against four.

use super::*;
use crate::common::Dice;

/// A random tree of links that do not collide with each other, whose first is at `place`. With the same `shape`
/// seed, trees differ only in their masses and their velocities. Returns its links.
fn add_tree(
    rig: &mut Rig,
    shape: u64,
    dice: &mut Dice,
    place: Vec3,
    is_general: bool,
) -> Vec<BodyId> {
    let (mut layout, mut links) = (Dice(shape), Vec::<BodyId>::new());
    let count = 3 + layout.below(8);
    for index in 0..count {
        let parent = (index > 0).then(|| links[layout.below(index)]);
        let from = parent.map_or(place, |it| rig.position(it));
        let to = from + (layout.vector(1.0) * Vec3::new(1.0, 0.3, 1.0)).normalize() * 0.4;
        let mut link = shapes(0.15)[layout.below(5)]
            .clone()
            .placed(to)
            .turned(layout.vector(3.0));
        (link.filter.memberships, link.filter.mask) = (2, 1);
        let link = link.weighing(libm::powf(10.0, dice.between(-1.0, 1.0)));
        let link = link
            .moving(dice.vector(1.0) - Vec3::Y * 3.0)
            .spinning(dice.vector(3.0));
        links.push(rig.add(if index == 0 && shape.is_multiple_of(3) {
            link.fixed()
        } else {
            link
        }));

        let motor = Some(MotorDef {
            velocity: layout.between(-1.0, 1.0),
            target: None,
            max_force: 0.5,
        });
        let (free, stops) = (JointAxis::default(), limited(-0.02, 0.03));
        let cone = |cone_friction| JointKind::Spherical {
            swing_limit: Some(0.03),
            cone_friction,
            turns: [stops, free, free],
        };
        let kinds = [
            cone(0.0),
            cone(0.3),
            JointKind::Revolute(stops),
            JointKind::Revolute(JointAxis { motor, ..stops }),
            JointKind::Fixed(None),
            ball_joint(),
        ];
        // It has the rows of a ball joint, but only the general path knows it.
        let general = JointKind::General(GeneralJoint {
            linear: [JointAxis::LOCKED; 3],
            angular: [free; 3],
            swing_limit: None,
        });
        let (kind, axis) = (
            kinds[layout.below(kinds.len())],
            layout.vector(1.0).normalize(),
        );
        let last = if is_general { general } else { ball_joint() };
        if let Some(parent) = parent {
            rig.join(
                [parent, links[index]],
                from.midpoint(to),
                axis,
                if index + 1 == count { last } else { kind },
            );
        }
    }
    links
}

/// A tree that is about to land on a floor.
fn landing(seed: u64, is_general: bool) -> (Rig, Vec<BodyId>) {
    let mut rig = Rig::new();
    let links = add_tree(&mut rig, seed, &mut Dice(seed), Vec3::ZERO, is_general);
    let bottom = |&id: &BodyId| rig.state().aabb_of(ColliderId(id.0)).unwrap().min.y as f32;
    let lowest = links.iter().map(bottom).fold(f32::MAX, f32::min);
    rig.add(floor().at(0.0, lowest - 0.505, 0.0));
    (rig, links)
}

#[test]
fn a_step_on_the_quick_path_gives_the_velocities_and_forces_of_the_general_one() {
    let (mut misses, mut steps, mut supported) = (0, 0, 0);
    for seed in 0..40 {
        let (mut quick, links) = landing(seed, false);
        let last = JointId(quick.joints - 1);
        let general_joint = landing(seed, true).0.state().joint(last).clone();
        for _ in 0..20 {
            // Both start each step from one state, since a ragdoll's fall is chaotic.
            let mut general = quick.copy();
            general.simulation.state.joints[last] = Some(general_joint.clone());
            let energy: f32 = links.iter().map(|&id| quick.kinetic_energy(id)).sum();
            quick.step();
            general.step();
            let load = |rig: &Rig, id| {
                rig.reading(JointId(id))
                    .force
                    .extend(rig.reading(JointId(id)).torque.length())
            };
            let most = (0..quick.joints)
                .map(|id| load(&general, id).length())
                .fold(0.0, f32::max);
            let forces_agree = (0..quick.joints)
                .all(|id| load(&quick, id).distance(load(&general, id)) <= 0.03 * most);
            for &id in &links {
                general.apply(Command::SetLinearVelocity(
                    id,
                    general[id].linear_velocity - quick[id].linear_velocity,
                ));
                general.apply(Command::SetAngularVelocity(
                    id,
                    general[id].angular_velocity - quick[id].angular_velocity,
                ));
            }
            // The difference is to be under a hundredth of the speeds.
            let error: f32 = links.iter().map(|&id| general.kinetic_energy(id)).sum();
            misses += usize::from(error > 1e-4 * energy || !forces_agree);
            supported += usize::from(quick.state().direct_pairs.len() > 0);
            steps += 1;
        }
    }
    assert!(
        supported > steps / 10,
        "{supported} of {steps} steps had contacts in the tree"
    );
    // An active set stops within a tolerance, so rounding may now and then decide whether a row switches.
    assert!(misses <= steps / 50, "{misses} of {steps} steps differ");
}

#[test]
fn a_tree_gets_the_same_bits_alone_and_beside_others_of_its_shape() {
    for seed in 0..12 {
        let run = |count: usize, simd| {
            let mut rig = Rig::new();
            rig.simulation.execution.simd = simd;
            rig.add(floor().at(0.0, -1.1, 0.0));
            let mut dice = Dice(seed);
            let trees = (0..count)
                .map(|it| add_tree(&mut rig, seed, &mut dice, Vec3::X * 12.0 * it as f32, false));
            let first = Vec::from_iter(trees).swap_remove(0);
            rig.run(1.0);
            Vec::from_iter(first.into_iter().map(|id| rig.state().motion(id)))
        };
        let alone = run(1, SimdMode::Auto);
        assert_eq!(run(3, SimdMode::Baseline), alone, "seed {seed}");
        assert_eq!(run(6, SimdMode::EightLanes), alone, "seed {seed}");
        assert_eq!(run(11, SimdMode::Auto), alone, "seed {seed}");
    }
}
