//! What wakes a sleeping body, and what must not.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

struct Tower {
    rig: Rig,
    root: Entity,
    pillar: Entity,
    lower: Entity,
    upper: Entity,
}

/// Two cubes asleep on a static pillar 2 m high.
fn tower() -> Tower {
    let mut rig = Rig::new();
    let root = rig.spawn(Transform::IDENTITY);
    let pillar = rig.spawn((
        RigidBody::Static,
        Collider::cuboid(2.0, 2.0, 2.0),
        at(0.0, 1.0, 0.0),
        ChildOf(root),
    ));
    let (lower, upper) = (rig.cube(0.0, 2.5, 0.0), rig.cube(0.0, 3.5, 0.0));
    rig.run_for(2.0);
    assert!(rig.is_asleep(lower) && rig.is_asleep(upper));
    Tower {
        rig,
        root,
        pillar,
        lower,
        upper,
    }
}

#[test]
fn sleepers_fall_when_their_support_goes() {
    let removals: [fn(&mut Tower); 10] = [
        |it| it.rig.insert(it.pillar, CollisionLayers::NONE),
        |it| it.rig.insert(it.pillar, Sensor),
        |it| {
            it.rig
                .insert(it.pillar, ContactHook::new(|it| it.keep = false))
        },
        |it| it.rig.entity(it.pillar).despawn(),
        |it| it.rig.entity(it.root).despawn(),
        |it| it.rig.insert(it.pillar, Disabled),
        |it| it.rig.insert(it.pillar, Collider::sphere(0.01)),
        |it| _ = it.rig.entity(it.pillar).remove::<Collider>(),
        |it| it.rig.get_mut::<Transform>(it.pillar).translation.x = 10.0,
        |it| it.rig.get_mut::<Transform>(it.root).translation.x = 10.0,
    ];
    for (index, remove) in removals.into_iter().enumerate() {
        let mut tower = tower();
        remove(&mut tower);
        tower.rig.step(1);
        assert!(!tower.rig.is_asleep(tower.upper), "removal {index}");
        tower.rig.step(17);
        assert_close(tower.rig.velocity(tower.upper).y, -G * 0.3, 0.1);
    }
}

#[test]
fn a_new_surface_on_one_tile_of_a_level_wakes_only_what_lies_on_it() {
    let mut rig = Rig::new();
    let level = rig.spawn(RigidBody::Static);
    let [(tile, near), (_, far)] = [0.0, 5.0].map(|x| {
        let tile = rig.spawn((Collider::default(), at(x, -0.5, 0.0), ChildOf(level)));
        (tile, rig.cube(x, 0.5, 0.0))
    });
    rig.run_for(2.0);
    assert!(rig.is_asleep(near) && rig.is_asleep(far));
    rig.insert(tile, Friction::new(0.0));
    rig.step(1);
    assert!(!rig.is_asleep(near) && rig.is_asleep(far));
}

#[test]
fn an_edit_to_one_sleeper_wakes_its_island() {
    let edits: [fn(&mut Rig, Entity); 13] = [
        |rig, body| rig.insert(body, GravityScale(2.0)),
        |rig, body| rig.insert(body, LockedAxes::ROTATION_LOCKED),
        |rig, body| rig.get_mut::<LinearVelocity>(body).x = 0.5,
        |rig, body| rig.get_mut::<AngularVelocity>(body).y = 0.5,
        |rig, body| rig.get_mut::<Transform>(body).translation.x += 0.1,
        |rig, body| rig.push(body, |body| body.apply_force(Vec3::X)),
        |rig, body| rig.insert(body, ConstantForce(Vec3::X)),
        |rig, body| rig.insert(body, Mass(2.0)),
        |rig, body| rig.insert(body, Friction::new(0.1)),
        |rig, body| rig.insert(body, SleepingDisabled),
        |rig, body| _ = rig.entity(body).remove::<Sleeping>(),
        |rig, _| rig.world_mut().resource_mut::<Gravity>().y = -5.0,
        |rig, _| rig.settings().sleeping = false,
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let Tower {
            mut rig,
            lower,
            upper,
            ..
        } = tower();
        edit(&mut rig, upper);
        rig.step(1);
        assert!(
            !rig.is_asleep(lower) && !rig.is_asleep(upper),
            "edit {index}"
        );
    }
}

#[test]
fn writes_that_change_nothing_wake_nothing() {
    let Tower {
        mut rig,
        root,
        pillar,
        lower,
        upper,
    } = tower();
    let hash = rig.physics().hash();
    for entity in [root, pillar, lower] {
        rig.get_mut::<Transform>(entity).set_changed();
    }
    rig.get_mut::<Position>(upper).set_changed();
    rig.get_mut::<LinearVelocity>(upper).0 = Vec3::ZERO;
    rig.push(upper, |body| body.apply_force(Vec3::ZERO));
    let collider = rig.get::<Collider>(upper).clone();
    rig.insert(
        upper,
        (
            RigidBody::Dynamic,
            collider,
            Friction::default(),
            GravityScale(1.0),
        ),
    );
    rig.world_mut().resource_mut::<Gravity>().set_changed();
    rig.step(1);
    assert!(rig.is_asleep(upper));
    assert_eq!(rig.physics().hash(), hash);
}

#[test]
fn the_components_of_resting_bodies_are_left_alone() {
    let Tower { mut rig, .. } = tower();
    let changed = |bodies: Query<
        (),
        Or<(
            Changed<Transform>,
            Changed<Position>,
            Changed<LinearVelocity>,
        )>,
    >| { bodies.iter().count() };
    let changed = rig.world_mut().register_system(changed);
    assert_eq!(rig.world_mut().run_system(changed).unwrap(), 4);
    rig.step(10);
    assert_eq!(rig.world_mut().run_system(changed).unwrap(), 0);
}

#[test]
fn inserting_sleeping_stops_a_body_in_mid_air() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 10.0, 0.0);
    rig.insert(cube, Sleeping);
    rig.run_for(1.0);
    assert!(rig.is_asleep(cube));
    assert_close(rig.position(cube).y, 10.0, G * DT * DT);
}

#[test]
fn a_body_with_sleeping_disabled_sleeps_once_that_is_removed() {
    let mut rig = Rig::weightless();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, SleepingDisabled);
    rig.run_for(2.0);
    assert!(!rig.is_asleep(cube));
    rig.entity(cube).remove::<SleepingDisabled>();
    rig.run_for(1.0);
    assert!(rig.is_asleep(cube));
}

#[test]
fn a_cube_asleep_in_mid_air_falls_when_gravity_comes() {
    let mut rig = Rig::weightless();
    let cube = rig.cube(0.0, 10.0, 0.0);
    rig.run_for(1.0);
    assert!(rig.is_asleep(cube));
    rig.insert_resource(Gravity::default());
    rig.run_for(1.0);
    assert_close(rig.velocity(cube).y, -G, 1e-3);
    assert_close(10.0 - rig.position(cube).y, 4.95, 0.05);
}
