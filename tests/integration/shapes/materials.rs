use super::*;

fn ice() -> SurfaceMaterial {
    SurfaceMaterial::default()
        .with_friction(0.0)
        .with_friction_combine(CoefficientCombine::Min)
}

/// A square of 20 m. Its first triangle has no area, and its last repeats another. The ice is where `x > z`.
fn rink() -> Collider {
    let corners = [
        (-1.0, -1.0),
        (-1.0, 1.0),
        (1.0, 1.0),
        (1.0, -1.0),
        (1.0, 1.0),
    ];
    let vertices = corners.map(|(x, z)| vec3(x, 0.0, z) * 10.0);
    Collider::trimesh(
        vertices.into(),
        vec![[0, 2, 4], [0, 1, 2], [0, 4, 3], [0, 1, 4]],
    )
    .with_materials([default(), ice()], [0, 0, 1, 1])
}

#[test]
fn every_query_names_the_games_own_triangle_and_part() {
    let mut rig = Rig::new();
    let inner = Collider::compound([(Vec3::ZERO, Quat::IDENTITY, rink())]);
    rig.spawn(Collider::compound([
        (Vec3::X * 50.0, Quat::IDENTITY, Collider::sphere(1.0)),
        (Vec3::ZERO, Quat::IDENTITY, inner),
    ]));
    let ball = Collider::sphere(0.5);
    for (x, triangle, material) in [(-5.0, 1, 0), (5.0, 2, 1)] {
        let (above, turn) = (vec3(x, 0.6, 0.0), Quat::IDENTITY);
        let found = ask(&mut rig, |space| {
            let cast = |from| {
                space
                    .cast_shape(&ball, from, turn, Dir3::NEG_Y, &default(), ALL)
                    .unwrap()
                    .sub_shape
            };
            [
                space
                    .cast_ray(above, Dir3::NEG_Y, 9.0, true, ALL)
                    .unwrap()
                    .sub_shape,
                cast(above),
                cast(above.with_y(0.4)),
                space.project_point(above, true, ALL).unwrap().sub_shape,
                space.shape_contacts(&ball, above, turn, 0.2, ALL)[0].sub_shape,
            ]
        });
        for it in found {
            assert_eq!(
                (it.part, it.triangle, it.material),
                (Some(1), Some(triangle), Some(material))
            );
        }
    }
    assert_eq!(
        from_above(&mut rig, 50.0, 0.0)
            .unwrap()
            .sub_shape
            .to_string(),
        "part 0"
    );
}

#[test]
fn a_crate_feels_ice_and_its_contacts_say_so() {
    for scale in [Vec3::ONE, vec3(2.0, -1.0, 2.0)] {
        let mut rig = Rig::new();
        let rink = rig.spawn((rink(), Friction::new(0.3), Transform::from_scale(scale)));
        let crates = [-5.0, 5.0].map(|x| rig.cube(x, 0.5, 0.0));
        for id in crates {
            rig.insert(id, LinearVelocity(Vec3::Z * 3.0));
        }
        rig.run_for(0.5);
        // Off the ice, the collider's own friction is averaged with the crate's.
        for (id, material, speed) in [(crates[0], 0, 3.0 - 0.5 * 0.4 * G), (crates[1], 1, 3.0)] {
            assert_close(rig.velocity(id).z, speed, 0.02);
            let points = [(id, rink), (rink, id)]
                .map(|(a, b)| rig.collisions(|it| it.get(a, b)).unwrap().manifolds[0].points[0]);
            assert_eq!(
                [points[0].sub_shape2.material, points[1].sub_shape1.material],
                [Some(material); 2]
            );
            assert_eq!(points[0].sub_shape1, SubShape::WHOLE);
        }
    }
}

#[test]
fn a_height_field_keeps_its_cells_and_holes_when_mirrored_or_sheared() {
    let field = Collider::heightfield(vec![vec![0.0; 4]; 3], vec3(2.0, 1.0, 3.0))
        .with_holes([uvec2(0, 2)])
        .with_materials([default(), ice()], [0, 0, 0, 0, 1, 0]);
    for (scale, turn) in [
        (Vec3::ONE, 0.0),
        (vec3(-2.0, 1.0, 1.0), 0.0),
        (vec3(2.0, 1.0, 1.0), 0.5),
    ] {
        let mut rig = Rig::new();
        let parent = rig.spawn((RigidBody::Static, Transform::from_scale(scale)));
        let rotation = Quat::from_rotation_y(turn);
        rig.spawn((
            field.clone(),
            Transform::from_rotation(rotation),
            ChildOf(parent),
        ));
        let mut over = |x: f32, z: f32| {
            let point = scale * (rotation * vec3(x, 0.0, z));
            from_above(&mut rig, point.x, point.z).map(|hit| hit.sub_shape)
        };
        assert_eq!(over(-0.5, 1.0), None);
        assert_eq!(over(-0.5, 0.1).unwrap().material, Some(0));
        let icy = over(0.5, 0.1).unwrap();
        assert_eq!(
            (icy.material, icy.cell),
            (Some(1), (turn == 0.0).then_some(uvec2(1, 1)))
        );
    }
}
