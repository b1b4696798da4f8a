//! What wakes a body that sleeps in a fluid.

use super::*;
use crate::support::assert_close;

fn asleep() -> (Rig, Entity, Entity) {
    let mut rig = rig_at(30.0);
    let water = sea(&mut rig, Fluid::default());
    let raft = body(&mut rig, Collider::cuboid(4.0, 1.0, 4.0), 500.0, default());
    pass(&mut rig, 1.0);
    assert!(rig.is_asleep(raft));
    (rig, water, raft)
}

#[test]
fn a_sleeper_wakes_when_its_fluid_changes_moves_or_goes() {
    let changes: [fn(&mut EntityWorldMut); 8] = [
        |it| it.get_mut::<Fluid>().unwrap().density = 700.0,
        |it| it.get_mut::<Fluid>().unwrap().current = Vec3::X,
        |it| {
            it.get_mut::<Fluid>()
                .unwrap()
                .waves
                .push(Wave::new(0.3, 20.0, Vec3::X))
        },
        |it| it.get_mut::<Transform>().unwrap().translation.y -= 50.0,
        |it| _ = it.insert(Collider::cuboid(9.0, 401.0, 9.0)),
        |it| _ = it.insert(ColliderDisabled),
        |it| _ = it.remove::<Fluid>(),
        |it| {
            let entity = it.id();
            it.world_scope(|world| world.commands().entity(entity).despawn());
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let (mut rig, water, raft) = asleep();
        change(&mut rig.entity(water));
        rig.world_mut().flush();
        pass(&mut rig, 0.5);
        assert!(rig.position(raft).length() > 0.02, "change {index}");
        assert_eq!(rig.world().get::<Immersion>(raft).is_none(), index >= 6);
    }
}

#[test]
fn a_flood_wakes_what_it_reaches_and_a_distant_pond_wakes_nothing() {
    let (mut rig, _, raft) = asleep();
    rig.spawn((Collider::cuboid(9.0, 1.0, 9.0), at(20.0, 5.5, 0.0)));
    let cube = body(
        &mut rig,
        Collider::cuboid(1.0, 0.5, 1.0),
        500.0,
        at(20.0, 6.25, 0.0),
    );
    pass(&mut rig, 1.0);
    assert!(rig.is_asleep(cube));
    rig.spawn((
        Fluid::default(),
        Collider::cuboid(9.0, 2.0, 9.0),
        at(20.0, 7.0, 0.0),
    ));
    assert!(
        watch(&mut rig, 8.0, |rig| rig.is_asleep(raft))
            .iter()
            .all(|&it| it)
    );
    assert_close(rig.position(cube).y, 8.0, 0.01);
}

#[test]
fn a_pebble_that_wakes_a_raft_does_not_make_it_lurch() {
    let (mut rig, _, raft) = asleep();
    body(
        &mut rig,
        Collider::cuboid(0.1, 0.1, 0.1),
        2000.0,
        at(0.0, 0.7, 0.0),
    );
    let heights = watch(&mut rig, 2.0, |rig| rig.position(raft).y.abs());
    // It falls freely for one step.
    assert!(greatest(heights) < 0.008);
}
