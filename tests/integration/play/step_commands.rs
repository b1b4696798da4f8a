//! `StepCommands` and `LiveBodies`, as a game's own controller uses them.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{BodyState, StepCommands};

use crate::support::{Rig, assert_near, at};

fn ball(rig: &mut Rig, kind: RigidBody) -> Entity {
    let ball = rig.spawn((kind, Collider::sphere(0.5), Mass(2.0), at(0.0, 0.0, 0.0)));
    rig.step(1);
    ball
}

fn state(rig: &Rig, body: Entity) -> BodyState {
    rig.physics().live_bodies().get(body).unwrap()
}

/// Takes one step in which a controller gives the body this impulse.
fn kick(rig: &mut Rig, mut body: BodyState, impulse: Vec3) {
    let kick = move |mut step: StepCommands| _ = step.apply_impulse(&mut body, impulse, Vec3::ZERO);
    let kick = kick
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::Integrate);
    rig.add_systems(FixedUpdate, kick.run_if(run_once));
    rig.step(1);
}

#[test]
fn an_impulse_acts_in_the_step_that_is_under_way() {
    let mut rig = Rig::weightless();
    let ball = ball(&mut rig, RigidBody::Dynamic);
    let body = state(&rig, ball);
    kick(&mut rig, body, Vec3::X * 6.0);
    assert_near(rig.velocity(ball), Vec3::X * 3.0, 1e-5);
    assert!(rig.position(ball).x > 0.0);
}

#[test]
fn a_bad_number_or_the_wrong_kind_of_body_is_ignored() {
    for (kind, impulse) in [
        (RigidBody::Dynamic, Vec3::NAN),
        (RigidBody::Dynamic, Vec3::X * 1e30),
        (RigidBody::Static, Vec3::X),
    ] {
        let mut rig = Rig::weightless();
        let ball = ball(&mut rig, kind);
        let body = state(&rig, ball);
        kick(&mut rig, body, impulse);
        assert_eq!(state(&rig, ball).linear_velocity, Vec3::ZERO);
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_command_between_steps_is_ignored() {
    let mut rig = Rig::weightless();
    let ball = ball(&mut rig, RigidBody::Dynamic);
    let mut body = state(&rig, ball);
    let kick = move |mut step: StepCommands| _ = step.apply_impulse(&mut body, Vec3::X, Vec3::ZERO);
    rig.world_mut().run_system_once(kick).unwrap();
    rig.step(1);
    assert_eq!(rig.velocity(ball), Vec3::ZERO);
}

#[test]
fn the_state_of_a_despawned_body_does_not_stand_for_the_next_in_its_place() {
    let mut rig = Rig::weightless();
    let old = ball(&mut rig, RigidBody::Dynamic);
    let stale = state(&rig, old);
    rig.entity(old).despawn();
    rig.step(1);
    let new = ball(&mut rig, RigidBody::Dynamic);
    assert_eq!(state(&rig, new).index(), stale.index());
    kick(&mut rig, stale, Vec3::X);
    assert_eq!(rig.velocity(new), Vec3::ZERO);
}

#[test]
fn the_last_move_counts_and_one_out_of_range_is_refused() {
    let mut rig = Rig::weightless();
    let ball = ball(&mut rig, RigidBody::Kinematic);
    let body = state(&rig, ball);
    let steer = move |mut step: StepCommands| {
        let mut go = |shift| step.move_kinematic(&body, Vec3::ZERO, shift, Vec3::ZERO);
        let outcomes = [Vec3::X, Vec3::ZERO, Vec3::X * 1e30].map(|shift| go(shift).is_ok());
        assert_eq!(outcomes, [true, true, false]);
    };
    let steer = steer
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::Integrate);
    rig.add_systems(FixedUpdate, steer.run_if(run_once));
    rig.step(1);
    assert_eq!(rig.position(ball), Vec3::ZERO);
}
