//! Scenes whose outcome physics dictates, at the default settings, at 60 and at 64 steps a second, near the origin and
//! far from it.

mod impacts;
mod loads;
mod motion;

use std::ops::{Deref, DerefMut};

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::{FAR, G, Rig, assert_close, assert_near, at};

struct Trial {
    rig: Rig,
    rate: f32,
}

/// Runs a scene at both rates, and far away.
fn trial(scene: impl Fn(&mut Trial)) {
    for (rate, place) in [(60.0, DVec3::ZERO), (64.0, DVec3::ZERO), (60.0, FAR)] {
        let mut rig = Rig::new();
        rig.set_origin(place);
        rig.insert_resource(Time::<Fixed>::from_hz(f64::from(rate)));
        scene(&mut Trial { rig, rate });
        println!("it holds at {rate} steps a second, at {place}");
    }
}

/// Sleep would hide a drift.
fn wakeful_trial(scene: impl Fn(&mut Trial)) {
    trial(|trial| {
        trial.settings().sleeping = false;
        scene(trial);
    });
}

fn weightless_trial(scene: impl Fn(&mut Trial)) {
    wakeful_trial(|trial| {
        trial.insert_resource(Gravity::ZERO);
        scene(trial);
    });
}

impl Trial {
    fn dynamic(&mut self, collider: Collider, place: Transform, more: impl Bundle) -> Entity {
        self.spawn((RigidBody::Dynamic, collider, place, more))
    }

    fn fixed(&mut self, collider: Collider, place: Transform, more: impl Bundle) -> Entity {
        self.spawn((RigidBody::Static, collider, place, more))
    }

    fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| ());
    }

    /// What `measure` gives after each step.
    fn watch<T>(&mut self, seconds: f32, measure: impl Fn(&Rig) -> T) -> Vec<T> {
        let steps = 0..(seconds * self.rate).round() as usize;
        let reading = |_| {
            self.rig.step(1);
            measure(&self.rig)
        };
        steps.map(reading).collect()
    }

    fn most(&mut self, seconds: f32, measure: impl Fn(&Rig) -> f32) -> f32 {
        let readings = self.watch(seconds, measure);
        assert!(readings.iter().all(|reading| reading.is_finite()));
        readings.into_iter().fold(f32::MIN, f32::max)
    }
}

impl Deref for Trial {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl DerefMut for Trial {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}

#[track_caller]
fn assert_within_percent(actual: f32, expected: f32, percent: f32) {
    assert_close(actual, expected, expected.abs() * percent / 100.0);
}

fn cube() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

fn diamond(radius: f32) -> Collider {
    Collider::convex_hull(
        Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis * radius, axis * -radius]),
    )
}

/// A level square of triangles.
fn grid(cells: usize, size: f32) -> Collider {
    Collider::heightfield(vec![vec![0.0; cells + 1]; cells + 1], vec3(size, 1.0, size))
}

/// The `index`th of some points that fill the unit cube evenly.
fn scatter(index: usize) -> Vec3 {
    (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * (index + 1) as f32).fract()
}

fn askew(index: usize) -> Quat {
    Quat::from_scaled_axis(scatter(index) * 6.0 - 3.0)
}
