//! The `orbit` example, from orbit to the end of its pilot's walk.

#[path = "../../examples/orbit/mission/mod.rs"]
mod mission;

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use self::mission::{Cargo, Craft, Pilot, Planet, Start, height_of, up_at};
use crate::support::*;

fn all<C: Component>(rig: &mut Rig) -> Vec<Entity> {
    let world = rig.world_mut();
    world
        .query_filtered::<Entity, With<C>>()
        .iter(world)
        .collect()
}

fn place(rig: &Rig, body: Entity) -> DVec3 {
    rig.get::<ExactPosition>(body).0
}

#[test]
fn the_craft_lands_from_orbit_with_its_cargo_and_the_pilot_walks_out() {
    lands_and_walks(Start::Orbit);
}

#[test]
fn it_does_so_from_a_low_hover_too() {
    lands_and_walks(Start::Approach);
}

fn lands_and_walks(start: Start) {
    let choose = move |app: &mut App| _ = app.insert_resource(start);
    let mut rig = Rig::with_plugins((PhysicsPlugins::default(), mission::plugin, choose));
    let (craft, pilot) = (all::<Craft>(&mut rig)[0], all::<Pilot>(&mut rig)[0]);
    rig.world_mut()
        .resource_mut::<PhysicsOrigin>()
        .follow(pilot);
    let riders = [all::<Cargo>(&mut rig), vec![pilot]].concat();
    let aboard = |rig: &Rig, body| {
        rig.rotation(craft).inverse() * (place(rig, body) - place(rig, craft)).as_vec3()
    };
    rig.step(1);
    let seats = Vec::from_iter(riders.iter().map(|&it| aboard(&rig, it)));

    while height_of(place(&rig, craft)) > 1.05 {
        rig.step(1);
        assert!(rig.physics().steps() < 400 * 60, "it is still in flight");
        for (&rider, &seat) in riders.iter().zip(&seats) {
            let slip = aboard(&rig, rider).distance(seat);
            assert!(
                slip < if rider == pilot { 1.0 } else { 0.1 },
                "{rider} is {slip} m from its place in step {}",
                rig.physics().steps()
            );
        }
    }
    assert!(
        rig.velocity(craft).length() < 1.0,
        "{}",
        rig.velocity(craft)
    );
    rig.run_for(15.0);

    let (deck, walker) = (place(&rig, craft), place(&rig, pilot));
    assert!(
        up_at(deck).abs().min_element() > 0.3,
        "it is near a pole of the axes"
    );
    assert_close(height_of(deck) as f32, 1.0, 0.005);
    assert_near(rig.rotation(craft) * Vec3::Y, up_at(deck), 1e-3);
    assert!(rig.velocity(craft).length() < 1e-3);
    assert_close(walker.distance(deck) as f32, 12.0, 0.1);
    assert_close(height_of(walker) as f32, 0.9, 0.02);
    let ground = rig.get::<CharacterState>(pilot).ground.unwrap();
    assert_eq!(ground.body, all::<Planet>(&mut rig)[0]);
    assert!(
        rig.position(pilot).length() < 2000.0,
        "the origin is left behind"
    );
    assert_eq!(rig.errors(), []);
}
