use serde::{Deserialize, Serialize};

use super::*;

#[derive(TypePath, Serialize, Deserialize, PartialEq)]
struct Team(u8);

/// A floor that lets its own team through, and whatever it lists.
fn gate(rig: &mut Rig) -> Entity {
    let hook = ContactHook::with_data(|contact, own, other| {
        contact.keep = own.get::<Team>() != other.get() && !own.lists_other();
    });
    let floor = rig.floor();
    rig.insert(floor, (hook, ContactData::new(Team(1)), PhysicsId(1)));
    floor
}

#[test]
fn a_change_on_either_side_reaches_sleeping_contacts_and_is_replayed() {
    let mut rig = Rig::with_history();
    let gate = gate(&mut rig);
    let cubes = [1, 2, 3, 4].map(|team| {
        let cube = rig.cube(2.0 * f32::from(team) - 5.0, 0.5, 0.0);
        rig.insert(cube, ContactData::new(Team(team)));
        cube
    });
    let have_fallen = |rig: &mut Rig| {
        rig.step(70);
        cubes.map(|it| rig.position(it).y < 0.0)
    };
    assert_eq!(have_fallen(&mut rig), [true, false, false, false]);
    assert!(rig.is_asleep(cubes[1]));
    rig.insert(cubes[1], ContactData::new(Team(1)));
    assert_eq!(have_fallen(&mut rig), [true, true, false, false]);
    let hash = rig.physics().hash();
    rig.insert(gate, ContactData::new(Team(1)).with_entities([cubes[3]]));
    assert_eq!(have_fallen(&mut rig), [true, true, false, true]);
    rig.control().scrub_to(140);
    rig.step(1);
    assert_eq!(rig.physics().hash(), hash);
}

#[test]
fn values_and_lists_survive_bytes_and_respawning() {
    let mut rig = Rig::new();
    let floor = gate(&mut rig);
    let [friend, guest, _] = [-2.0, 0.0, 2.0].map(|x| rig.cube(x, 1.0, 0.0));
    rig.insert(friend, ContactData::new(Team(1)));
    rig.insert(floor, ContactData::new(Team(1)).with_entities([guest]));
    rig.step(2);
    let mut copy = copy_of(&mut rig, |copy| {
        (0..9).for_each(|_| _ = copy.spawn(()));
        gate(copy);
    });
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    rig.entity(guest).despawn();
    let guest = snapshot.restore(rig.world_mut()).unwrap().entity(guest);
    assert!(rig.get::<ContactData>(floor).entities().eq([guest]));
    rig.step(60);
    copy.step(60);
    assert!(rig.position(guest).y < 0.0 && rig.position(friend).y < 0.0);
    assert_eq!(rig.physics().hash(), copy.physics().hash());
}

#[test]
fn a_value_that_cannot_be_stored_is_reported() {
    let mut rig = Rig::new();
    let function = ContactHook::new(|_| ());
    let entity = rig.spawn((Collider::sphere(1.0), ContactData::new(function)));
    rig.step(1);
    let error = &rig.errors()[0];
    assert!(
        error.entity == Some(entity) && matches!(error.problem, PhysicsProblem::UnstorableData(_))
    );
}
