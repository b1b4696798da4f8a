//! The submerged volume of each shape, against points that are sampled with the shapes' equations.

use bevy::math::DVec3;
use bevy_impetus::ColliderShape;

use super::*;
use crate::support::{Dice, assert_close, assert_near, box_mesh, box_triangles};

type Inside = Box<dyn Fn(Vec3) -> bool>;

fn shapes() -> Vec<(Collider, Inside)> {
    let in_box = |point: Vec3, half: Vec3| point.abs().cmple(half).all();
    let from_cylinder = |it: Vec3, radius: f32, half: f32| {
        (vec2(it.xz().length() - radius, it.y.abs() - half).max(Vec2::ZERO)).length()
    };
    let cells = [
        ivec3(0, 0, 0),
        ivec3(-1, 0, 0),
        ivec3(-1, -1, 0),
        ivec3(1, 1, -2),
    ];
    let voxels = Collider::voxels(vec3(0.5, 0.4, 0.3), &cells);
    let in_voxels = move |it: Vec3| cells.contains(&(it / vec3(0.5, 0.4, 0.3)).floor().as_ivec3());
    let ColliderShape::Voxels(grid) = voxels.shape() else {
        unreachable!()
    };
    let (vertices, triangles) = grid.to_trimesh();
    let (corners, faces) = box_triangles(vec3(1.0, 1.6, 0.6));
    let inside_out = faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let diamond = Vec3::AXES.into_iter().flat_map(|it| [it, -it]);
    let parts = [
        (Vec3::X * 0.5, roll(90.0), Collider::cuboid(1.0, 0.4, 0.6)),
        (Vec3::X * -0.5, Quat::IDENTITY, Collider::sphere(0.4)),
    ];
    let mut scaled = Collider::cuboid(1.0, 1.0, 1.0);
    scaled.set_scale(vec3(0.5, 1.5, 1.0), 0);
    let shape = |collider, inside: Inside| (collider, inside);
    vec![
        shape(Collider::sphere(0.9), Box::new(|it| it.length() < 0.9)),
        shape(
            scaled,
            Box::new(move |it| in_box(it, vec3(0.25, 0.75, 0.5))),
        ),
        shape(
            Collider::capsule(0.5, 0.8),
            Box::new(move |it| from_cylinder(it, 0.0, 0.4) < 0.5),
        ),
        shape(
            Collider::capsule(0.9, 0.0),
            Box::new(|it| it.length() < 0.9),
        ),
        shape(
            Collider::cylinder(0.7, 1.5),
            Box::new(move |it| from_cylinder(it, 0.7, 0.75) == 0.0),
        ),
        shape(
            Collider::cone(0.9, 1.8),
            Box::new(|it| it.y > -0.9 && it.xz().length() < 0.5 * (0.9 - it.y)),
        ),
        shape(
            Collider::round_cuboid(0.2, 0.8, 0.5, 0.5),
            Box::new(|it| ((it.abs() - vec3(0.1, 0.4, 0.25)).max(Vec3::ZERO)).length() < 0.5),
        ),
        shape(
            Collider::round_cylinder(0.5, 0.6, 0.4),
            Box::new(move |it| from_cylinder(it, 0.5, 0.3) < 0.4),
        ),
        shape(
            Collider::convex_hull(diamond),
            Box::new(|it| it.abs().element_sum() < 1.0),
        ),
        shape(
            Collider::compound(parts),
            Box::new(move |it| {
                in_box(it - Vec3::X * 0.5, vec3(0.2, 0.5, 0.3)) || it.distance(Vec3::X * -0.5) < 0.4
            }),
        ),
        shape(voxels, Box::new(in_voxels)),
        shape(Collider::trimesh(vertices, triangles), Box::new(in_voxels)),
        shape(
            Collider::trimesh(corners, inside_out),
            Box::new(move |it| in_box(it, vec3(0.5, 0.8, 0.3))),
        ),
    ]
}

/// Evenly spread points from -1 to 1, by an additive recurrence on the root of x⁴ = x + 1.
fn points(count: usize) -> impl Iterator<Item = Vec3> {
    const ROOT: f64 = 1.220_744_084_605_759_5;
    let stride = DVec3::new(ROOT, ROOT * ROOT, ROOT * ROOT * ROOT).recip();
    (0..count).map(move |index| ((stride * index as f64).fract() * 2.0 - 1.0).as_vec3())
}

#[test]
fn every_shape_displaces_what_point_sampling_finds() {
    const COUNT: usize = 1_000_000;
    let (mut dice, all) = (Dice(18), Vec::from_iter(points(COUNT)));
    for (index, (collider, is_inside)) in shapes().into_iter().enumerate() {
        let bounds = collider.aabb(Vec3::ZERO, Quat::IDENTITY);
        let reach = 0.505 * (bounds.max - bounds.min);
        let middle = bounds.min.midpoint(bounds.max);
        let inside = Vec::from_iter(
            all.iter()
                .map(|it| middle + it * reach)
                .filter(|&it| is_inside(it)),
        );
        let mut worst = [0.0_f32; 2];
        for _ in 0..6 {
            let (turn, place) = (dice.rotation(), dice.vector(5.0));
            let (up, level) = (dice.rotation() * Dir3::Y, dice.between(-0.6, 0.6));
            let local_up = turn.inverse() * *up;
            let wet = inside.iter().filter(|it| it.dot(local_up) < level);
            let (count, sum) = wet.fold((0, DVec3::ZERO), |(n, sum), it| {
                (n + 1, sum + it.as_dvec3())
            });
            let cell = 8.0 * reach.element_product() / COUNT as f32;
            let found = collider.submerged(place, turn, place + up * level, up);
            let (volume, arm) = found.map_or(default(), |it| (it.volume, it.centroid - place));
            let moment = turn * sum.as_vec3() * cell;
            worst[0] = worst[0].max((volume - count as f32 * cell).abs() / collider.volume());
            worst[1] = worst[1].max((arm * volume).distance(moment) / collider.volume());
        }
        assert!(greatest(worst) < 1e-3, "shape {index} is off by {worst:?}");
    }
}

#[test]
fn the_two_sides_of_a_plane_add_up_to_the_volume_of_the_mass() {
    let (corners, triangles) = box_triangles(Vec3::ONE);
    let thin = [
        Collider::trimesh(corners, triangles[2..].to_vec()),
        Collider::triangle(Vec3::X, Vec3::Y, -Vec3::ONE),
        Collider::segment(-Vec3::X, Vec3::ONE),
        Collider::heightfield(vec![vec![0.0, 0.3], vec![-0.2, 0.1]], Vec3::ONE),
        box_mesh(Vec3::ONE),
    ];
    let (mut rig, mut dice) = (Rig::weightless(), Dice(3));
    for collider in shapes().into_iter().map(|it| it.0).chain(thin) {
        let weighed = body(&mut rig, collider.clone(), 1.0, default());
        rig.step(1);
        let (mass, turn) = (rig.get::<ComputedMass>(weighed).value(), dice.rotation());
        let under = |up| collider.submerged(Vec3::ZERO, turn, Vec3::Y * 0.1, up);
        let sides = [Dir3::Y, Dir3::NEG_Y].map(under).into_iter().flatten();
        let (volume, moment) = sides.fold((0.0, Vec3::ZERO), |(volume, moment), it| {
            (volume + it.volume, moment + it.centroid * it.volume)
        });
        assert_close(collider.volume(), mass, 1e-5 * mass);
        assert_close(volume, mass, 1e-5 * mass);
        let center = turn * **rig.get::<ComputedCenterOfMass>(weighed);
        assert_near(moment / volume, center, 1e-4);
        rig.entity(weighed).despawn();
    }
    assert_eq!(Collider::half_space(Vec3::Y).volume(), 0.0);
    let ball = Collider::sphere(1.0);
    assert_eq!(
        ball.submerged(Vec3::NAN, Quat::IDENTITY, Vec3::ZERO, Dir3::Y),
        None
    );
    assert_eq!(
        ball.submerged(Vec3::Y, Quat::IDENTITY, Vec3::ZERO, Dir3::Y),
        None
    );
}

#[test]
fn a_round_shape_displaces_the_same_however_it_spins() {
    for collider in [Collider::cylinder(0.5, 2.0), Collider::capsule(0.5, 2.0)] {
        let under = |spin| {
            let turn = roll(70.0) * Quat::from_rotation_y(spin);
            (collider.submerged(Vec3::ZERO, turn, Vec3::Y * -0.3, Dir3::Y)).unwrap()
        };
        for spin in [0.03, 0.1, 2.0] {
            assert_close(under(spin).volume, under(0.0).volume, 1e-6);
            assert_near(under(spin).centroid, under(0.0).centroid, 1e-6);
        }
    }
}
