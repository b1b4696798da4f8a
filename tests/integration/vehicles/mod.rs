//! Vehicles, against mechanics.

mod drivetrain;
mod faults;
mod grounds;
mod handling;
mod mishaps;
mod rewinding;
mod ships;
mod suspension;

use bevy::prelude::*;
use bevy_impetus::WheelState;
use bevy_impetus::prelude::*;

use crate::support::*;

const RATES: [f64; 3] = [30.0, 60.0, 240.0];
const MASS: f32 = 1300.0;
const WHEELBASE: f32 = 2.7;
const TRACK: f32 = 1.6;
const RADIUS: f32 = 0.33;
/// How far the default springs sag: 0.4 of a travel of 0.8 radii.
const SAG: f32 = 0.32 * RADIUS;
/// From the body's origin down to its wheels' centres.
const DROP: f32 = 0.4;
/// The height of the body's origin at rest.
const RIDE: f32 = DROP + RADIUS - SAG;

/// Front left, front right, rear left, rear right.
fn wheels() -> [Wheel; 4] {
    [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)].map(|(x, z)| {
        let wheel = Wheel::new(vec3(x * TRACK, -DROP, z * WHEELBASE), RADIUS).driven();
        if z < 0.0 { wheel.steering() } else { wheel }
    })
}

/// A car with nothing tuned, standing on y = 0.
fn car() -> impl Bundle {
    let low = CenterOfMass(Vec3::Y * -0.2);
    (
        Vehicle::new(wheels()),
        Collider::cuboid(1.8, 0.5, 4.2),
        Mass(MASS),
        low,
        at(0.0, RIDE, 0.0),
    )
}

/// A rig with one car.
#[derive(Deref, DerefMut)]
struct Track {
    #[deref]
    rig: Rig,
    car: Entity,
    rate: f32,
}

impl Track {
    fn bare(rate: f64) -> Self {
        let mut rig = Rig::new();
        rig.insert_resource(Time::<Fixed>::from_hz(rate));
        let car = rig.spawn(car());
        Self {
            rig,
            car,
            rate: rate as f32,
        }
    }

    /// On a plain without end.
    fn new(rate: f64, friction: f32) -> Self {
        let mut track = Self::bare(rate);
        track.spawn((
            RigidBody::Static,
            Collider::half_space(Vec3::Y),
            Friction::new(friction),
        ));
        track
    }

    fn with(mut self, bundle: impl Bundle) -> Self {
        self.rig.insert(self.car, bundle);
        self
    }

    fn at_speed(self, speed: f32) -> Self {
        self.with(LinearVelocity(Vec3::NEG_Z * speed))
    }

    fn tuned(mut self, tune: impl FnOnce(&mut Vehicle)) -> Self {
        tune(&mut self.rig.get_mut(self.car));
        self
    }

    fn input(&mut self) -> Mut<'_, VehicleInput> {
        self.rig.get_mut(self.car)
    }

    fn state(&self) -> &VehicleState {
        self.get(self.car)
    }

    fn wheel_states(&self) -> impl Iterator<Item = &WheelState> {
        self.state().wheels.iter()
    }

    fn place(&self) -> Vec3 {
        self.position(self.car)
    }

    fn speed(&self) -> f32 {
        self.velocity(self.car).length()
    }

    fn up(&self) -> Vec3 {
        self.rotation(self.car) * Vec3::Y
    }

    fn drive(&mut self, seconds: f32) {
        self.watch(seconds, |_| {});
    }

    fn watch(&mut self, seconds: f32, mut look: impl FnMut(&mut Self)) {
        for _ in 0..(seconds * self.rate).round() as usize {
            self.step(1);
            look(self);
        }
        assert_eq!(self.physics().validate(), Ok(()));
    }

    /// The mean acceleration over this time.
    fn acceleration(&mut self, seconds: f32) -> Vec3 {
        let before = self.velocity(self.car);
        self.drive(seconds);
        (self.velocity(self.car) - before) / seconds
    }

    /// Tilts gravity, so that the plain rises ahead, or to the left by `aside` radians.
    fn slope(&mut self, tangent: f32, aside: f32) {
        let downhill = Quat::from_rotation_y(aside) * Vec3::Z;
        self.insert_resource(Gravity((downhill * tangent - Vec3::Y).normalize() * G));
    }
}

#[track_caller]
fn assert_within(actual: f32, expected: f32, share: f32) {
    assert_close(actual, expected, share * expected.abs());
}
