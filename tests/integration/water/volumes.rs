//! A fluid fills its collider and no more.

use std::f32::consts::PI;

use bevy_impetus::clipping::{ClipPlane, Clipped};

use super::*;
use crate::support::{assert_close, assert_near, box_mesh};

/// What a kinematic body at a place displaces among these fluids.
fn held(fluids: &[(f32, Collider, Vec3)], shape: Collider, place: Vec3) -> Immersion {
    probe(fluids, shape, place).0
}

/// The same, and the clips that it took.
fn probe(fluids: &[(f32, Collider, Vec3)], shape: Collider, place: Vec3) -> (Immersion, usize) {
    let mut rig = Rig::new();
    for (density, shape, place) in fluids.iter().cloned() {
        rig.spawn((
            Fluid::new(density),
            shape,
            Transform::from_translation(place),
        ));
    }
    let probe = rig.spawn((
        RigidBody::Kinematic,
        shape,
        Transform::from_translation(place),
    ));
    rig.step(2);
    (
        rig.world().get(probe).copied().unwrap_or_default(),
        work(&rig).clips,
    )
}

fn pool(density: f32, x: f32, y: f32) -> (f32, Collider, Vec3) {
    (
        density,
        Collider::cuboid(10.0, 4.0, 10.0),
        vec3(x, y - 2.0, 0.0),
    )
}

fn cube() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

#[test]
fn only_the_part_within_the_pool_counts() {
    let pool = [pool(WATER, 0.0, 0.0)];
    let over_the_edge = held(&pool, cube(), vec3(5.2, 0.0, 0.0));
    assert_close(over_the_edge.volume, 0.15, 1e-5);
    assert_near(
        over_the_edge.center_of_buoyancy,
        vec3(4.85, -0.25, 0.0),
        1e-5,
    );
    assert_close(held(&pool, cube(), Vec3::Y * -4.25).volume, 0.25, 1e-5);
    assert!(!held(&pool, cube(), Vec3::Y * -4.6).is_wet());
    let at_the_corner = held(&pool, Collider::sphere(1.0), vec3(5.0, 0.0, 5.0));
    assert_close(at_the_corner.fraction, 0.125, 1e-3);

    let barrel = [(WATER, Collider::cylinder(0.4, 2.0), Vec3::NEG_Y)];
    assert_close(held(&barrel, cube(), Vec3::ZERO).volume, PI * 0.08, 1e-4);
    let diamond = Collider::convex_hull(Vec3::AXES.into_iter().flat_map(|it| [it, -it]));
    let upper_half = held(
        &[(WATER, diamond, Vec3::ZERO)],
        Collider::cuboid(4.0, 2.0, 4.0),
        Vec3::Y,
    );
    assert_close(upper_half.volume, 2.0 / 3.0, 1e-5);
    let cells = [ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(0, 1, 0)];
    let steps = [(WATER, Collider::voxels(Vec3::ONE, &cells), Vec3::ZERO)];
    assert_close(held(&steps, cube(), vec3(1.0, 1.0, 0.5)).volume, 0.75, 1e-5);
}

#[test]
fn neighbouring_and_overlapping_fluids_count_once() {
    for x in [10.0, 9.7, 6.0, 0.0] {
        let pools = [pool(WATER, 0.0, 0.0), pool(WATER, x, 0.0)];
        let found = held(&pools, cube(), vec3(x.max(4.0) / 2.0, 0.0, 0.0));
        assert_close(found.volume, 0.5, 1e-5);
        assert_close(found.metacentric_height, 1.0 / 6.0 - 0.25, 1e-4);
    }
    // The denser one takes the place that they share, so oil lies on water.
    for pools in [
        [pool(800.0, 0.0, 0.25), pool(WATER, 0.0, 0.0)],
        [pool(WATER, 0.0, 0.0), pool(800.0, 0.0, 0.25)],
    ] {
        assert_close(held(&pools, cube(), Vec3::ZERO).displaced_mass, 700.0, 0.01);
    }
}

#[test]
fn overlapping_round_fluids_count_once_in_a_few_clips() {
    let all = || Collider::cuboid(12.0, 4.0, 4.0);
    // Two unit spheres that are one radius apart share 5π/12.
    for count in [2, 3] {
        let balls =
            Vec::from_iter((0..count).map(|x| (WATER, Collider::sphere(1.0), Vec3::X * x as f32)));
        let (found, clips) = probe(&balls, all(), Vec3::X);
        let union = PI * (count as f32 * 4.0 / 3.0 - (count - 1) as f32 * 5.0 / 12.0);
        assert_close(found.volume, union, 0.005 * union);
        assert!(clips < 1 << count, "{clips}");
    }
    // The waterplane of two round pools is counted once too. The probe's lies within their union.
    let pools = [-1.2, 1.2].map(|x| (WATER, Collider::cylinder(1.5, 2.0), vec3(x, -1.0, 0.0)));
    let (found, clips) = probe(&pools, cube(), Vec3::ZERO);
    assert_close(found.volume, 0.5, 1e-5);
    assert_close(found.metacentric_height, 1.0 / 6.0 - 0.25, 1e-4);
    assert_eq!(clips, 3);

    let heap = Vec::from_iter((0..12).map(|it| {
        (
            WATER,
            Collider::cylinder(1.0, 2.0),
            Vec3::X * 1e-4 * it as f32,
        )
    }));
    let (found, clips) = probe(&heap, all(), Vec3::ZERO);
    assert_close(found.volume, 2.0 * PI, 0.01);
    assert!(clips < 32, "{clips}");
}

/// The surface of a cut must not multiply with the planes that follow it.
#[test]
fn a_shape_that_many_planes_cut_has_few_patches() {
    let (ball, block) = (Collider::sphere(1.0), Collider::cuboid(4.0, 4.0, 4.0));
    let planes = Vec::from_iter(ball.convex_cells()[0].faces().map(|(normal, corners)| {
        let offset = normal.dot(corners[0]);
        ClipPlane { normal, offset }
    }));
    let mut clipped = Clipped::default();
    block.boundaries()[0].clip(default(), planes[0].normal, &planes, &mut clipped);
    assert_close(
        clipped.volume as f32,
        ball.convex_cells()[0].volume as f32,
        1e-5,
    );
    let patches = clipped.patches.len();
    assert!(patches < 100 * planes.len(), "{patches}");
}

#[test]
fn a_fluid_on_a_flat_shape_is_reported_but_a_shallow_one_is_not() {
    let corners = [
        vec3(-9.0, 0.0, -9.0),
        vec3(9.0, 1.0, -9.0),
        vec3(0.0, 0.0, 9.0),
    ];
    let shallow = vec3(9.0, 0.005, 9.0);
    for (shape, faults) in [
        (Collider::triangle(corners[0], corners[1], corners[2]), 1),
        (Collider::cuboid(shallow.x, shallow.y, shallow.z), 0),
        (box_mesh(shallow), 0),
    ] {
        let mut rig = Rig::new();
        let water = rig.spawn((Fluid::default(), shape));
        rig.step(3);
        let errors = rig.errors();
        assert_eq!(errors.len(), faults, "{errors:?}");
        assert!(
            errors
                .iter()
                .all(|it| it.entity == Some(water) && it.to_string().contains("volume"))
        );
    }
}

#[test]
fn a_fluid_stops_no_body_and_no_character_and_obeys_layers() {
    let mut rig = still_sea(60.0);
    rig.spawn((Collider::cuboid(20.0, 1.0, 20.0), at(0.0, -3.5, 0.0)));
    let ghost = body(&mut rig, cube(), 100.0, at(3.0, 1.0, 0.0));
    rig.insert(ghost, CollisionLayers::new(2, 2));
    let diver = rig.spawn((CharacterController::default(), at(0.0, 2.0, 0.0)));
    pass(&mut rig, 2.0);
    assert!(rig.position(ghost).y < -15.0);
    assert!(rig.position(diver).y < -2.0);
    assert_close(rig.get::<Immersion>(diver).fraction, 1.0, 1e-6);
}

#[test]
fn a_tank_that_moves_takes_what_floats_in_it_along() {
    let mut rig = rig_at(60.0);
    let tank = rig.spawn((RigidBody::Kinematic, Fluid::default(), at(0.0, -2.0, 0.0)));
    rig.spawn((Collider::cuboid(10.0, 4.0, 10.0), ChildOf(tank)));
    let floats = [250.0, 5.0].map(|it| {
        (
            body(
                &mut rig,
                Collider::cuboid(1.0, 0.4, 1.0),
                it,
                at(it / 100.0, 0.15, 0.0),
            ),
            it,
        )
    });
    pass(&mut rig, 8.0);
    assert!(rig.is_asleep(floats[0].0));
    rig.insert(tank, LinearVelocity(vec3(0.3, 0.5, 0.0)));
    pass(&mut rig, 8.0);
    for (float, density) in floats {
        assert_near(rig.velocity(float), vec3(0.3, 0.5, 0.0), 2e-3);
        let height = rig.position(float).y - rig.position(tank).y;
        assert_close(height, 2.2 - 0.4 * density / WATER, 1e-3);
    }
}

#[test]
fn a_bad_fluid_is_reported_once_and_does_nothing_until_it_is_mended() {
    let wavy = |amplitude, wavelength, direction| {
        Fluid::default().with_wave(Wave::new(amplitude, wavelength, direction))
    };
    let cases = [
        (Fluid::new(f32::NAN), "density"),
        (Fluid::new(-1.0), "density"),
        (Fluid::default().with_current(Vec3::INFINITY), "current"),
        (wavy(0.1, 0.0, Vec3::X), "wavelength"),
        (wavy(2.0, 5.0, Vec3::X), "amplitude"),
        (wavy(0.1, 5.0, Vec3::ZERO), "direction"),
    ];
    for (fluid, word) in cases {
        let mut rig = Rig::new();
        let water = sea(&mut rig, fluid);
        let cork = body(&mut rig, cube(), 200.0, default());
        pass(&mut rig, 0.5);
        let errors = rig.errors();
        assert!(
            errors.len() == 1 && errors[0].entity == Some(water),
            "{errors:?}"
        );
        assert!(errors[0].to_string().contains(word), "{errors:?}");
        assert!(rig.velocity(cork).y < -4.8 && ask(&mut rig, |it| it.at(Vec3::NEG_Y)).is_none());
        rig.insert(water, Fluid::default());
        pass(&mut rig, 0.5);
        assert!(rig.velocity(cork).y > 0.0);
    }
}
