//! The bound on how far turning takes a surface, against the shapes' own support planes.

use super::*;

/// How far a body's only part reaches along a direction, from the centre of mass.
fn extent_along(rig: &Rig, id: BodyId, frame: WorldPose, direction: Vec3) -> f32 {
    let state = rig.state();
    let part = &state.parts[state.parts_of_body.first(id).unwrap()];
    let pose = part.pose_in(frame);
    let own = part
        .shape
        .support_distance(pose.rotation.inverse() * direction);
    own + direction.dot(frame.offset_to(pose.position))
}

#[test]
fn no_surface_outruns_its_bodys_travel() {
    let spins = [
        Vec3::Y * 40.0,
        Vec3::new(0.5, 60.0, 0.0),
        Vec3::new(9.0, 20.0, -4.0),
        Vec3::X * 12.0,
        Vec3::X * 370.0,
    ];
    for (shape, spin) in shapes(0.5)
        .into_iter()
        .flat_map(|it| spins.map(|spin| (it.clone(), spin)))
    {
        let mut rig = Rig::weightless();
        let id = rig.add(shape.spinning(spin));
        for step in 0..40 {
            rig.step();
            let body = &rig[id];
            let direction = (heading(37.0 * step as f32) + Vec3::Y * (step % 3) as f32).normalize();
            let [before, after] =
                [body.previous, body.frame].map(|frame| extent_along(&rig, id, frame, direction));
            assert!(body.displacement.angle >= 0.99 * body.predicted.angle || spin.y != 0.0);
            let angle = body.displacement.angle.min(1.01 * body.predicted.angle);
            assert!(
                (after - before).abs() <= body.extent.rotation_radius * angle + 1e-5,
                "{spin}"
            );
        }
    }
}

#[test]
fn a_wheels_spin_counts_only_once_something_is_fixed_to_it() {
    let mut rig = Rig::weightless();
    let wheel = thing(ColliderShape::Cylinder {
        radius: 0.5,
        height: 0.2,
    });
    let id = rig.add(wheel.spinning(Vec3::Y * 30.0));
    rig.step();
    assert_close(rig[id].displacement.angle, 0.0, 1e-5);

    let Command::SetCollider(_, spoke) = block(2.0, 0.1, 0.1).collider(id) else {
        panic!("a collider is set by that command");
    };
    rig.apply(Command::SetCollider(ColliderId(1), spoke));
    rig.apply(Command::Weigh(id));
    rig.step();
    assert_close(
        rig[id].displacement.angle,
        30.0 * rig.state().settings.time_step,
        1e-3,
    );
}
