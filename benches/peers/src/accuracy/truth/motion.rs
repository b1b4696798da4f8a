//! Single bodies that fly, bounce, slide, roll and spin.

use bevy::math::{Vec3, Vec3Swizzles, ops, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
    outcome::State,
};

pub fn projectile(trial: &Trial) -> Measured {
    let (mut draft, velocity) = (Draft::may_sleep(), vec3(3.0, 10.0, 0.0));
    let ball = draft.body(&sphere(0.5), Vec3::ZERO, &moving(velocity));
    let exact = 2.0 * velocity - 2.0 * G * Vec3::Y;
    Ok(trial.run(&draft, 2, 1)?.last()[ball]
        .position
        .distance(exact))
}

const DROP: f32 = 5.0;

/// The height of each bounce of a dropped ball.
fn rebounds(trial: &Trial, restitution: f32, seconds: u32) -> Measured<Vec<f32>> {
    let (mut draft, springy) = (Draft::sleepless(), format!("restitution: {restitution}"));
    ground_with(&mut draft, 200.0, &springy);
    let ball = draft.body(&sphere(0.25), Vec3::Y * (DROP + 0.25), &springy);
    let heights = Vec::from_iter(trial.run(&draft, seconds, 1)?.heights(ball));
    let peaks = heights
        .array_windows()
        .filter(|[before, now, after]| before < now && now >= after);
    Ok(peaks.map(|[_, peak, _]| peak - 0.25).collect())
}

pub fn bounce(trial: &Trial) -> Measured {
    let heights = rebounds(trial, 0.8, 3)?;
    expect(!heights.is_empty(), "a bounce")?;
    Ok(percent_off(heights[0], 0.8 * 0.8 * DROP))
}

pub fn elastic_bounce(trial: &Trial) -> Measured {
    let heights = rebounds(trial, 1.0, 20)?;
    expect(heights.len() >= 9, "9 bounces")?;
    Ok(most(
        heights.iter().map(|&height| percent_off(height, DROP)),
    ))
}

/// Gravity is tilted in place of the ground, and not along an axis of the world.
struct Slope {
    degrees: f32,
    friction: f32,
}

impl Slope {
    const DOWNHILL: Vec3 = vec3(0.8, 0.0, 0.6);

    /// Gravity along the ground and into it.
    fn pull(&self) -> (f32, f32) {
        let (sine, cosine) = ops::sin_cos(self.degrees.to_radians());
        (G * sine, G * cosine)
    }

    /// How a body ends that starts at rest with its centre at `height`.
    fn release(
        &self,
        trial: &Trial,
        shape: &str,
        height: f32,
        more: &str,
        seconds: u32,
    ) -> Measured<State> {
        let (mut draft, (along, into)) = (Draft::sleepless(), self.pull());
        draft.gravity = Some(along * Self::DOWNHILL - into * Vec3::Y);
        let rough = format!("friction: {}", self.friction);
        ground_with(&mut draft, 200.0, &rough);
        let body = draft.body(shape, Vec3::Y * height, &format!("{rough}, {more}"));
        Ok(trial.run(&draft, seconds, 1)?.last()[body])
    }

    fn release_block(&self, trial: &Trial, seconds: u32) -> Measured<State> {
        self.release(trial, &cuboid(1.0, 0.5, 1.0), 0.25, "", seconds)
    }
}

/// A friction of 0.6 holds up to 31 degrees.
pub fn slope_holds(trial: &Trial) -> Measured {
    let [steep, gentle] = [33.0, 28.0].map(|degrees| Slope {
        degrees,
        friction: 0.6,
    });
    let slid = steep.release_block(trial, 2)?.position.xz().length();
    expect(slid > 0.5, "a slide just past the angle of friction")?;
    Ok(1e3 * gentle.release_block(trial, 10)?.position.xz().length())
}

pub fn slope_slides(trial: &Trial) -> Measured {
    let slope = Slope {
        degrees: 30.0,
        friction: 0.3,
    };
    let (along, into) = slope.pull();
    let acceleration = slope.release_block(trial, 3)?.speed() / 3.0;
    Ok(percent_off(acceleration, along - slope.friction * into))
}

/// `inertia` is over m r².
fn rolls(trial: &Trial, shape: &str, more: &str, inertia: f32) -> Measured {
    let slope = Slope {
        degrees: 20.0,
        friction: 0.8,
    };
    let acceleration = slope.release(trial, shape, 0.5, more, 3)?.speed() / 3.0;
    Ok(percent_off(acceleration, slope.pull().0 / (1.0 + inertia)))
}

pub fn sphere_rolls(trial: &Trial) -> Measured {
    rolls(trial, &sphere(0.5), "", 0.4)
}

pub fn cylinder_rolls(trial: &Trial) -> Measured {
    let heading = Slope::DOWNHILL.xz().to_angle().to_degrees();
    rolls(
        trial,
        &cylinder(0.5, 1.0),
        &turned(vec3(90.0, 0.0, heading)),
        0.5,
    )
}

/// How far a body slides at the default friction.
fn braking_distance(speed: f32) -> f32 {
    speed * speed / (2.0 * 0.5 * G)
}

pub fn slides_to_a_stop(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let (start, heading) = (Vec3::Y * 0.2, vec3(0.8, 0.0, 0.6));
    let block = draft.body(&cuboid(1.0, 0.4, 1.0), start, &moving(10.0 * heading));
    let (end, reach) = (
        trial.run(&draft, 3, 1)?.last()[block].position,
        braking_distance(10.0),
    );
    Ok(100.0 * end.distance(start + reach * heading) / reach)
}

pub fn platform_carries(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    let driven = "kind: Kinematic, linear_velocity: (4, 0, 0)";
    let deck = draft.any_body(&cuboid(8.0, 0.5, 8.0), Vec3::Y * -0.25, driven);
    let block = draft.body(&cuboid(1.0, 0.4, 1.0), Vec3::Y * 0.2, "");
    let run = trial.run(&draft, 5, 1)?;
    let slip = run.last()[deck].position.x - run.last()[block].position.x;
    Ok(percent_off(slip, braking_distance(4.0)))
}

/// Spun about its middle axis it flips over, and keeps its momentum and its energy.
pub fn tumbling_brick(trial: &Trial) -> Measured {
    let (mut draft, size) = (Draft::sleepless().weightless(), vec3(0.2, 1.0, 2.0));
    let brick = draft.body(
        &cuboid(size.x, size.y, size.z),
        Vec3::ZERO,
        &spinning(vec3(0.05, 8.0, 0.05)),
    );
    let run = trial.run(&draft, 10, 1)?;
    expect(
        run.track(brick)
            .any(|state| (state.rotation * Vec3::Y).y < -0.9),
        "a flip",
    )?;
    // Over m / 12, which cancels.
    let inertia = size.length_squared() - size * size;
    let [(momentum, energy), (momentum_left, energy_left)] =
        [run.first(), run.last()].map(|frame| {
            let State { rotation, spin, .. } = frame[brick];
            let momentum = rotation * (inertia * (rotation.inverse() * spin));
            (momentum, momentum.dot(spin))
        });
    let lost = 100.0 * momentum.distance(momentum_left) / momentum.length();
    Ok(most([lost, percent_off(energy_left, energy)]))
}

/// The worst change of velocity of bodies that cross a floor's seams without friction.
fn glide(trial: &Trial, mut draft: Draft) -> Measured {
    let (start, velocity) = (vec3(-13.0, 0.4, -7.3), vec3(8.0, 0.0, 1.0));
    let shapes = [
        cuboid(0.8, 0.8, 0.8),
        sphere(0.4),
        capsule(0.2, 0.4),
        cylinder(0.4, 0.8),
    ];
    let more = format!("friction: 0, {}", moving(velocity));
    for (lane, shape) in shapes.iter().enumerate() {
        draft.body(shape, start + Vec3::Z * 3.0 * lane as f32, &more);
    }
    let run = trial.run(&draft, 3, 1)?;
    Ok(most(draft.movers.iter().flat_map(|&body| {
        let mean_speed = (run.last()[body].position.x - start.x) / 3.0;
        // It may settle on the floor in its first steps.
        let bumps = run
            .track(body)
            .skip(5)
            .map(|state| state.velocity.distance(velocity));
        bumps.chain([(mean_speed - velocity.x).abs()])
    })))
}

pub fn mesh_seams(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    draft.fixed_with(&flat_mesh(30, 1.0), Vec3::ZERO, "friction: 0");
    glide(trial, draft)
}

pub fn tile_seams(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    for tile in 0..29 * 16 {
        let place = cell(tile, 16).zyx() - vec3(14.0, 0.5, 9.0);
        draft.fixed_with(&cuboid(1.0, 1.0, 1.0), place, "friction: 0");
    }
    glide(trial, draft)
}
