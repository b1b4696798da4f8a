use super::*;
use crate::play::Dice;

/// A walled yard of rubble, half of it meshes.
fn yard(dice: &mut Dice) -> Rig {
    let mut rig = Rig::new();
    let heights = (0..13).map(|_| (0..13).map(|_| dice.between(-0.5, 0.3)).collect());
    rig.spawn(Collider::heightfield(
        heights.collect(),
        vec3(12.0, 1.0, 12.0),
    ));
    for inward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        rig.spawn((
            Collider::half_space(inward),
            Transform::from_translation(-5.0 * inward),
        ));
    }
    for index in 0..30 {
        let size = dice.vector(1.5).abs() + 0.1;
        let shape = match index % 4 {
            0 => Collider::cylinder(0.5 * size.x, size.y),
            1 => BOXES[0](size),
            _ => BOXES[1](size),
        };
        let place = Transform::from_translation(dice.vector(5.0).with_y(dice.between(-0.3, 1.5)));
        rig.spawn((shape, place.with_rotation(dice.rotation())));
    }
    rig
}

#[test]
fn running_and_jumping_through_rubble_it_never_enters_anything_or_outruns_its_input() {
    for seed in 0..6 {
        let mut dice = Dice(seed);
        let mut rig = yard(&mut dice);
        let person = rig.person(Vec3::Y * 4.0);
        let (mut distance, mut aloft) = (0.0, 0);
        for step in 0..600 {
            if step % 30 == 0 {
                rig.walk(person, dice.vector(6.0));
                rig.jump(person, dice.between(-6.0, 6.0).max(0.0));
            }
            let walk = rig.get::<CharacterInput>(person).walk.xz().length();
            let flight = rig.get::<CharacterState>(person).velocity.length();
            let jump = rig.get::<CharacterInput>(person).jump;
            rig.step(1);
            let (place, speed) = (rig.position(person), rig.velocity(person).xz().length());
            let case = format!("seed {seed}, step {step}, at {place}");
            assert!(rig.clearance(person) > 0.5 * SKIN, "{case}");
            assert!(
                speed < 1.5 * (walk + flight + jump) + SKIN / DT,
                "{speed} m/s, {case}"
            );
            aloft = if rig.ground(person).is_some() {
                0
            } else {
                aloft + 1
            };
            assert!(aloft < 240, "it hangs, {case}");
            distance += speed * DT;
        }
        assert!(distance > 10.0, "seed {seed} is stuck after {distance} m");
    }
}
