//! How gears, racks, pulleys and custom joints are drawn and explained.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{Constraint, ConstraintRow, ConstraintRows, WorldPose};

use super::panels::{open, shows};
use crate::support::{Rig, assert_close, at};

const JOINT: Srgba = Srgba::rgb(0.0, 0.8, 0.75);
const LIMIT: Srgba = Srgba::rgb(0.95, 0.4, 0.1);
const PLACES: [Vec3; 2] = [vec3(-1.0, 1.0, 0.0), vec3(2.0, 1.0, 0.0)];
const PULLEYS: [Vec3; 2] = [vec3(-1.0, 4.0, 0.0), vec3(2.0, 3.0, 0.0)];

/// Two weightless balls with a joint between them. The first is selected.
fn joined<J: Bundle>(mut rig: Rig, joint: impl Fn(Entity, Entity) -> J) -> Rig {
    rig.insert_resource(Gravity::ZERO);
    let ball = |it: Vec3| {
        (
            RigidBody::Dynamic,
            Collider::sphere(0.2),
            at(it.x, it.y, it.z),
        )
    };
    let [first, second] = PLACES.map(|place| rig.spawn(ball(place)));
    rig.spawn(joint(first, second));
    rig.select(first);
    rig.step(2);
    rig
}

fn drawn<J: Bundle>(joint: impl Fn(Entity, Entity) -> J) -> Rig {
    joined(super::rig(PhysicsDebugPlugin), joint)
}

#[track_caller]
fn assert_panel_shows<J: Bundle>(joint: impl Fn(Entity, Entity) -> J, texts: &[&str]) {
    let mut rig = joined(super::rig(PhysicsInspectorPlugin), joint);
    rig.control().pause();
    let screen = open(rig);
    for text in texts {
        assert!(shows(&screen, text), "{text}");
    }
}

/// Whether lines end at the top and the bottom of this circle about Z, and at both its sides.
fn has_circle(rig: &Rig, center: Vec3, radius: f32) -> bool {
    let ends = rig.ends(JOINT);
    let is_drawn = |way: Vec3| (ends.iter()).any(|it| it.distance(center + way * radius) < 1e-3);
    [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y]
        .into_iter()
        .all(is_drawn)
}

#[test]
fn gears_are_drawn_as_the_two_wheels_that_would_mesh_at_their_ratio() {
    let gear = |first, second| GearJoint::new(first, second, -2.0);
    let rig = drawn(gear);
    // The rims meet, 3 m across, and the wheel that turns twice as fast is half as large.
    assert!(has_circle(&rig, PLACES[0], 2.0));
    assert!(has_circle(&rig, PLACES[1], 1.0));
    assert_panel_shows(gear, &["Gear joint to", "Ratio", "-2"]);
}

#[test]
fn a_pinion_is_drawn_at_its_radius() {
    let rack = |first, second| RackAndPinionJoint::new(first, second, -0.7);
    assert!(has_circle(&drawn(rack), PLACES[0], 0.7));
    assert_panel_shows(rack, &["Rack and pinion joint to", "-0.700 m"]);
}

#[test]
fn a_pulleys_cable_runs_over_both_points_and_its_panel_counts_each_strand() {
    let pulley =
        |first, second| PulleyJoint::new(first, second, PULLEYS[0], PULLEYS[1]).with_ratio(3.0);
    let lines = drawn(pulley).lines();
    for strand in [PLACES[0], PULLEYS[0], PULLEYS[1], PLACES[1]].windows(2) {
        let is_strand = |ends: [Vec3; 2]| (0..2).all(|at| ends[at].distance(strand[at]) < 1e-3);
        assert!(lines.iter().any(|line| is_strand(line.0)), "{strand:?}");
    }
    // One strand of 3 m, and three of 2 m.
    assert_panel_shows(pulley, &["Pulley joint to", "9.000 m"]);
}

/// Holds the second frame at this height.
struct Shelf(f32);

impl Constraint for Shelf {
    fn rows(&self, [_, second]: [WorldPose; 2], rows: &mut ConstraintRows) {
        let error = second.position.y as f32 - self.0;
        rows.add(ConstraintRow::linear(error, Vec3::Y));
    }
}

#[test]
fn a_custom_joint_has_an_arrow_along_each_row() {
    let shelf = |first, second| CustomJoint::new(first, second, Shelf(1.0));
    let ends = drawn(shelf).ends(LIMIT);
    let shaft = ends[1] - ends[0];
    assert_close(ends[0].distance(PLACES[1]), 0.0, 1e-4);
    assert_close(shaft.normalize().y, 1.0, 1e-4);
    assert_panel_shows(shelf, &["Custom joint to", "0.0000"]);
}
