//! Ropes, against what physics says of them.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::scene_errors::assert_refused;
use crate::support::*;

const HOOK: Vec3 = vec3(1.0, 20.0, -2.0);
const LOAD_RADIUS: f32 = 0.2;

fn spawn(rig: &mut Rig, rope: Rope) -> Entity {
    let root = rope.spawn(&mut rig.world_mut().commands(), Name::new("line"));
    rig.world_mut().flush();
    root
}

fn sleepless() -> Rig {
    let mut rig = Rig::new();
    rig.settings().sleeping = false;
    rig
}

fn heading(angle: f32) -> Vec3 {
    Quat::from_rotation_y(angle) * Vec3::X
}

/// A ball that a rope which arrives along `direction` holds at `knot`.
fn load(rig: &mut Rig, mass: f32, knot: Vec3, direction: Vec3) -> (Entity, RopeEnd) {
    let ball = rig.ball(LOAD_RADIUS, knot + direction * LOAD_RADIUS, Vec3::ZERO);
    rig.insert(ball, Mass(mass));
    (ball, RopeEnd::Body(ball, -direction * LOAD_RADIUS))
}

/// A taut rope from the hook, and its load.
fn hoist(rig: &mut Rig, reach: Vec3, mass: f32, segments: u32, carried: f32) -> [Entity; 2] {
    let (ball, end) = load(rig, carried, HOOK + reach, reach.normalize());
    let rope = Rope::new(HOOK, end, reach.length());
    [
        spawn(rig, rope.with_mass(mass).with_segments(segments)),
        ball,
    ]
}

fn points(rig: &Rig, rope: Entity) -> Vec<Vec3> {
    let points = rig.get::<SpawnedRope>(rope).points();
    let place = |(body, point)| rig.drawn(body).transform_point(point);
    points.map(place).collect()
}

fn length(rig: &Rig, rope: Entity) -> f32 {
    rig.get::<SpawnedRope>(rope).length()
}

/// How much longer than it should be its centre line is, as a share.
fn stretch(rig: &Rig, rope: Entity) -> f32 {
    let points = points(rig, rope);
    let along: f32 = points.windows(2).map(|it| it[0].distance(it[1])).sum();
    along / length(rig, rope) - 1.0
}

fn segments(rig: &Rig, rope: Entity) -> Vec<Entity> {
    rig.get::<SpawnedRope>(rope).segments().collect()
}

fn mass(rig: &Rig, rope: Entity) -> f32 {
    let mass = |body| rig.get::<ComputedMass>(body).value();
    segments(rig, rope).into_iter().map(mass).sum()
}

/// The mean force on the rope at its start, over the next second.
fn pull(rig: &mut Rig, rope: Entity) -> Vec3 {
    let joint = rig.get::<SpawnedRope>(rope).start_joint();
    let force = |_| {
        rig.step(1);
        rig.physics().joint(joint).unwrap().force
    };
    (0..60).map(force).sum::<Vec3>() / 60.0
}

/// The curve `a cosh((x - x0) / a)` of this length from the origin to `span`, as a function of the
/// distance along it, and `a`.
fn catenary(span: Vec2, length: f32) -> (impl Fn(f32) -> Vec2, f32) {
    let ratio = (length * length - span.y * span.y).sqrt() / span.x;
    let half = (0..200).fold(10.0_f32, |half, _| (ratio * half).asinh());
    let a = 0.5 * span.x / half;
    let first = (span.y / length).atanh() - half;
    let at = move |along: f32| {
        let here = (first.sinh() + along / a).asinh();
        a * vec2(here - first, here.cosh() - first.cosh())
    };
    (at, a)
}

#[test]
fn hung_between_two_points_it_lies_on_the_catenary() {
    for (span, length, weight, count, angle) in [
        (vec2(4.0, 0.0), 5.0, 1.0, 20, 0.0),
        (vec2(0.8, 0.2), 1.2, 0.05, 16, 2.0),
        (vec2(20.0, -6.0), 24.0, 60.0, 60, 4.0),
        (vec2(3.0, 1.0), 8.0, 3.0, 40, 1.0),
        (vec2(10.0, 0.0), 10.5, 2.0, 30, 5.5),
    ] {
        let mut rig = sleepless();
        let place = |at: Vec2| HOOK + heading(angle) * at.x + Vec3::Y * at.y;
        let rope = Rope::new(HOOK, place(span), length).with_mass(weight);
        // It starts out to the side, so that the simulation has to find the curve.
        let aside = heading(angle + 0.5 * PI) - Vec3::Y;
        let rope = spawn(&mut rig, rope.with_segments(count).with_sag(aside));
        for body in segments(&rig, rope) {
            rig.insert(body, LinearDamping(3.0));
        }
        rig.run_for(6.0);
        let pull = pull(&mut rig, rope).with_y(0.0).length();

        let (curve, a) = catenary(span, length);
        let curve: Vec<_> = (0..=4000)
            .map(|i| curve(length * i as f32 / 4000.0))
            .collect();
        let sags = curve.iter().map(|at| at.x * span.y / span.x - at.y);
        let sag = sags.fold(0.0, f32::max);
        let off = |point: Vec3| {
            let distances = curve.iter().map(|&at| place(at).distance(point));
            distances.fold(f32::MAX, f32::min)
        };
        let worst = points(&rig, rope).into_iter().map(off).fold(0.0, f32::max);
        let level = a * G * weight / length;
        assert!(worst < 0.01 * sag, "{worst} m off a sag of {sag} m");
        assert_close(pull, level, 0.03 * level);
        assert_close(mass(&rig, rope), weight, 1e-4 * weight);
    }
}

#[test]
fn it_starts_at_rest_in_its_hanging_shape() {
    let mut rig = Rig::new();
    let rope = spawn(&mut rig, Rope::new(HOOK, HOOK + vec3(2.0, 1.0, 3.0), 6.0));
    let first = points(&rig, rope);
    rig.run_for(2.0);
    for (now, then) in points(&rig, rope).into_iter().zip(first) {
        assert_near(now, then, 0.02);
    }
    assert!(rig.is_asleep(segments(&rig, rope)[0]));
}

#[test]
fn any_slack_is_laid_out_whole_and_without_overlap() {
    let gaps = [0.0, 0.01, 0.3, 1.5, 2.99, 3.0];
    let directions = [
        Vec3::X,
        Vec3::Y,
        Vec3::NEG_Y,
        vec3(0.02, -1.0, 0.03),
        Vec3::ONE,
    ];
    for count in [2, 5, 40] {
        for (gap, direction) in gaps
            .into_iter()
            .flat_map(|it| directions.map(|to| (it, to)))
        {
            let mut rig = Rig::weightless();
            let end = HOOK + direction.normalize() * gap;
            let rope = spawn(&mut rig, Rope::new(HOOK, end, 3.0).with_segments(count));
            let first = points(&rig, rope);
            assert_near(*first.last().unwrap(), end, 1e-3);
            assert_close(stretch(&rig, rope), 0.0, 1e-4);
            // An overlap or an open joint would set it moving.
            rig.step(5);
            for (now, then) in points(&rig, rope).into_iter().zip(first) {
                assert!(now.distance(then) < 1e-3, "{count}, {gap}, {direction}");
            }
            assert_eq!(rig.errors(), []);
        }
    }
}

#[test]
fn it_swings_a_thousand_times_a_segments_mass_without_stretching() {
    for (length, weight, count, angle) in [
        (5.0, 2.0, 20, 0.0),
        (1.5, 0.1, 10, 2.0),
        (12.0, 30.0, 40, 4.0),
        (6.0, 1.0, 60, 5.0),
    ] {
        let mut rig = Rig::new();
        let carried = 1000.0 * weight / count as f32;
        let [rope, ball] = hoist(&mut rig, heading(angle) * length, weight, count, carried);
        let arm = length + LOAD_RADIUS;
        // Half the period of a pendulum that is let go level.
        let half_period = 1.1803 * PI * (arm / G).sqrt();
        let (mut worst, mut highest) = (0.0_f32, (f32::MIN, 0.0));
        for step in 1..(1.3 * half_period / DT) as usize {
            rig.step(1);
            worst = worst.max(stretch(&rig, rope));
            let from_hook = rig.position(ball) - HOOK;
            if from_hook.dot(heading(angle)) < 0.0 && from_hook.y > highest.0 {
                highest = (from_hook.y, step as f32 * DT);
            }
        }
        assert!(worst <= 0.01, "{length} m stretched by {worst}");
        assert_close(highest.0, 0.0, 0.05 * arm);
        assert_close(highest.1, half_period, 0.03 * half_period);
    }
}

#[test]
fn unloaded_it_swings_on() {
    for count in [2, 6, 20] {
        let mut rig = Rig::new();
        let rope = Rope::new(HOOK, HOOK + vec3(0.2, -1.0, 0.0).normalize() * 3.0, 3.0);
        let rope = spawn(&mut rig, rope.with_segments(count).loose());
        let centre = |rig: &Rig| {
            let places = segments(rig, rope).into_iter().map(|it| rig.position(it));
            places.sum::<Vec3>() / count as f32 - HOOK
        };
        rig.step(1);
        let first = centre(&rig).x;
        rig.run_for(2.0);
        let swing = (0..120).map(|_| {
            rig.step(1);
            centre(&rig).x
        });
        assert_close(swing.fold(0.0, f32::max) / first, 1.0, 0.12);
    }
}

#[test]
fn a_tow_takes_up_without_rebound_and_keeps_its_momentum() {
    let mut rig = Rig::weightless();
    let (light, start) = load(&mut rig, 10.0, Vec3::ZERO, -heading(1.0));
    let (heavy, end) = load(&mut rig, 30.0, heading(1.0) * 4.0, heading(1.0));
    let rope = spawn(&mut rig, Rope::new(start, end, 4.0).with_mass(0.2));
    rig.insert(heavy, LinearVelocity(heading(1.0)));
    rig.run_for(0.5);
    let in_rope: Vec3 = segments(&rig, rope)
        .iter()
        .map(|&it| rig.velocity(it))
        .sum();
    let momentum = rig.velocity(light) * 10.0 + rig.velocity(heavy) * 30.0 + in_rope * 0.01;
    assert_near(momentum, heading(1.0) * 30.0, 0.01);
    // On a spring they would part at the speed at which they met.
    assert_near(rig.velocity(light), rig.velocity(heavy), 0.05);
}

#[test]
fn its_tension_is_the_weight_below() {
    for (length, weight, count, carried) in [(3.0, 1.0, 20, 50.0), (8.0, 40.0, 12, 5.0)] {
        let mut rig = sleepless();
        let [rope, _] = hoist(&mut rig, Vec3::NEG_Y * length, weight, count, carried);
        rig.run_for(2.0);
        let expected = G * (weight + carried);
        assert_near(pull(&mut rig, rope), Vec3::Y * expected, 0.01 * expected);
    }
}

#[test]
fn a_load_falls_freely_until_the_slack_is_gone() {
    for (from, direction, length, weight) in [
        (vec3(1.0, -1.0, 0.0), Vec3::X, 4.0, 1.0),
        (vec3(0.3, -1.0, 0.4), Vec3::NEG_Y, 4.0, 1.0),
        (vec3(-2.0, -3.0, 1.0), Vec3::NEG_Y, 9.0, 5.0),
    ] {
        let mut rig = Rig::new();
        let (ball, end) = load(&mut rig, 50.0 * weight, HOOK + from, direction);
        let rope = spawn(&mut rig, Rope::new(HOOK, end, length).with_mass(weight));
        let top = HOOK.y + from.y + direction.y * LOAD_RADIUS;
        rig.run_for(0.5);
        assert_close(top - rig.position(ball).y, 0.5 * G * 0.25, 0.03);
        let mut farthest = 0.0_f32;
        for _ in 0..90 {
            rig.step(1);
            farthest = farthest.max(points(&rig, rope).last().unwrap().distance(HOOK));
        }
        assert_close(farthest, length, 0.01 * length);
    }
}

#[test]
fn a_loose_rope_falls_and_lies_on_the_floor() {
    let mut rig = Rig::new();
    rig.floor();
    let rope = Rope::new(vec3(0.0, 1.0, 0.0), vec3(3.0, 1.0, 2.0), 4.0).loose();
    let rope = spawn(&mut rig, rope.with_radius(0.03));
    rig.run_for(6.0);
    let points = points(&rig, rope);
    assert!(points.iter().all(|point| point.y > 0.028), "{points:?}");
    let lying = points.iter().filter(|point| point.y < 0.1).count();
    assert!(lying >= 13, "{points:?}");
}

/// Hangs two loads over a level post, and gives how far the heavier sinks in its second half second.
fn sinking_over_a_post(angle: f32, friction: f32, [light, heavy]: [f32; 2]) -> f32 {
    let mut rig = sleepless();
    let (across, grip) = (heading(angle), Friction::new(friction));
    let lying = Quat::from_rotation_arc(Vec3::Y, across.cross(Vec3::Y));
    let place = Transform::from_translation(HOOK).with_rotation(lying);
    rig.spawn((RigidBody::Static, Collider::cylinder(0.4, 3.0), grip, place));
    let [(a, start), (b, end)] = [-across, across]
        .map(|side| load(&mut rig, light, HOOK + side * 2.2 + Vec3::Y * 0.42, side));
    let rope = Rope::new(start, end, 4.4).with_mass(0.5).with_segments(36);
    spawn(&mut rig, rope.with_friction(grip));
    // Equal loads are lowered gently until they hang straight down.
    for body in [a, b] {
        rig.insert(body, (LinearDamping(4.0), AngularDamping(4.0)));
    }
    rig.run_for(4.0);
    rig.insert(a, LinearDamping(0.0));
    rig.insert(b, (Mass(heavy), LinearDamping(0.0)));
    rig.run_for(0.5);
    let top = rig.position(b).y;
    rig.run_for(0.5);
    top - rig.position(b).y
}

#[test]
fn over_a_post_it_holds_or_slips_as_the_capstan_equation_says() {
    // Half a turn with a friction of 0.5 holds 4.8 times the pull on the other side.
    assert_close(sinking_over_a_post(0.0, 0.5, [5.0, 15.0]), 0.0, 0.03);
    assert!(sinking_over_a_post(2.2, 0.5, [5.0, 40.0]) > 0.3);
}

/// How far a load sinks over a post without friction, as a share of how far it would in Atwood's machine.
fn share_of_atwoods_fall() -> f32 {
    let acceleration = G * (7.0 - 5.0) / (7.0 + 5.0 + 0.5);
    sinking_over_a_post(1.0, 0.0, [5.0, 7.0]) / (0.5 * acceleration * (1.0 - 0.25))
}

#[test]
fn over_a_smooth_post_it_is_atwoods_machine() {
    assert_close(share_of_atwoods_fall(), 1.0, 0.02);
}

#[test]
fn a_tethered_ball_winds_it_round_a_post() {
    let mut rig = Rig::weightless();
    let post = (RigidBody::Static, Collider::cylinder(0.25, 4.0));
    rig.spawn((post, at(0.0, 0.0, 0.0)));
    let (radius, speed, seconds) = (0.27, 6.0, 4.0);
    let (from, direction) = (Vec3::NEG_Z * radius, vec3(1.0, 0.05, 0.0).normalize());
    let (ball, end) = load(&mut rig, 2.0, from + direction * 4.0, direction);
    let arm = 4.0 + LOAD_RADIUS;
    let spin = AngularVelocity(Vec3::NEG_Y * speed / arm);
    rig.insert(ball, (LinearVelocity(Vec3::Z * speed), spin));
    let rope = Rope::new(from, end, 4.0).with_segments(36).with_mass(0.1);
    let rope = spawn(&mut rig, rope);
    let mut worst = 0.0_f32;
    for _ in 0..(seconds / DT) as usize {
        rig.step(1);
        let points = points(&rig, rope);
        assert!(points.iter().all(|point| point.xz().length() > 0.26));
        worst = worst.max(stretch(&rig, rope));
    }
    // The ball keeps its speed along the involute of the post.
    let free = (arm * arm - 2.0 * radius * speed * seconds).sqrt();
    let expected = (arm - free) / radius + ops::atan((free - LOAD_RADIUS) / radius);
    let points = points(&rig, rope);
    let turns = points.windows(2).map(|it| it[0].xz().angle_to(it[1].xz()));
    let wound: f32 = turns.sum();
    assert!(wound > TAU && worst < 0.01, "{wound}, {worst}");
    assert_close(wound, expected, 0.05 * expected);
}

#[test]
fn a_winch_moves_its_load_steadily_and_keeps_the_mass_per_metre() {
    for (long, count, carried, speed) in [
        (4.0, 20, 50.0, 0.5),
        (10.0, 30, 5.0, 2.0),
        (2.0, 16, 20.0, 0.3),
    ] {
        let mut rig = Rig::new();
        let [rope, ball] = hoist(&mut rig, Vec3::NEG_Y * long, 1.0, count, carried);
        rig.run_for(1.0);
        for goal in [0.5 * long, 1.25 * long] {
            let travel = goal - length(&rig, rope);
            rig.insert(rope, RopeWinch::new(goal, speed));
            rig.run_for(0.6);
            let (mut uneven, mut worst) = (0.0_f32, 0.0_f32);
            for _ in 0..((travel.abs() / speed - 0.7) / DT) as usize {
                rig.step(1);
                uneven = uneven.max((rig.velocity(ball).y + speed.copysign(travel)).abs());
                worst = worst.max(stretch(&rig, rope));
            }
            assert!(uneven < 0.15 * speed && worst < 0.01, "{uneven}, {worst}");
            rig.run_for(2.0);
            assert_close(length(&rig, rope), goal, 1e-4);
            assert_close(
                HOOK.y - rig.position(ball).y - LOAD_RADIUS,
                goal,
                0.01 * goal,
            );
            assert_close(mass(&rig, rope), goal / long, 1.0 / count as f32);
        }
        assert_eq!(rig.errors(), []);
        rig.physics().validate().unwrap();
    }
}

#[test]
fn a_winch_stops_at_the_last_segment_and_new_ones_take_after_it() {
    let mut rig = Rig::new();
    let [rope, ball] = hoist(&mut rig, Vec3::NEG_Y * 2.1, 1.0, 10, 2.0);
    rig.insert(rope, RopeWinch::new(0.0, 1.0));
    rig.run_for(3.0);
    assert_close(length(&rig, rope), 0.25, 1e-4);
    let [last] = segments(&rig, rope)[..] else {
        panic!("more than one segment is out");
    };
    rig.insert(last, Friction::new(0.9));
    rig.insert(rope, RopeWinch::new(f32::INFINITY, 1.0));
    rig.run_for(1.0);
    rig.entity(rope).remove::<RopeWinch>();
    rig.run_for(2.0);
    assert_close(
        rig.position(ball).distance(HOOK),
        length(&rig, rope) + LOAD_RADIUS,
        0.02,
    );
    assert_close(length(&rig, rope), 0.25 + 0.75, 0.02);
    for body in segments(&rig, rope) {
        assert_eq!(*rig.get::<Friction>(body), Friction::new(0.9));
    }
}

#[test]
fn a_winch_stalls_rather_than_tear_a_rope_that_is_held() {
    let mut rig = Rig::new();
    let rope = spawn(&mut rig, Rope::new(HOOK, HOOK + Vec3::X * 4.0, 5.0));
    rig.insert(rope, RopeWinch::new(1.0, 1.0));
    rig.run_for(4.0);
    assert_close(length(&rig, rope), 4.0, 0.08);
    for point in points(&rig, rope) {
        assert_near(point.with_x(HOOK.x), HOOK, 0.05);
    }
}

#[test]
fn a_winch_draws_two_free_bodies_to_their_centre_of_mass() {
    let mut rig = Rig::weightless();
    let (light, start) = load(&mut rig, 10.0, Vec3::ZERO, Vec3::NEG_X);
    let (heavy, end) = load(&mut rig, 30.0, Vec3::X * 4.0, Vec3::X);
    let rope = spawn(&mut rig, Rope::new(start, end, 4.0).with_mass(0.2));
    rig.insert(rope, RopeWinch::new(1.0, 1.0));
    rig.run_for(2.0);
    let moved = [
        rig.position(light).x + LOAD_RADIUS,
        4.0 + LOAD_RADIUS - rig.position(heavy).x,
    ];
    // It has wound for two seconds, less half of the time that it took to reach its speed.
    assert_close(moved[0], 0.75 * 1.75, 0.1);
    assert_close(moved[1], moved[0] / 3.0, 0.02);
}

#[test]
fn a_winch_rests_in_a_pause() {
    let hashes = [0, 30].map(|paused| {
        let mut rig = Rig::new();
        let [rope, _] = hoist(&mut rig, vec3(1.0, -3.0, 0.5), 1.0, 15, 5.0);
        rig.insert(rope, RopeWinch::new(1.0, 1.0));
        rig.step(40);
        let before = length(&rig, rope);
        rig.control().pause();
        rig.step(paused);
        assert_eq!(length(&rig, rope), before);
        rig.control().resume();
        rig.step(30);
        assert_close(length(&rig, rope), before - 0.5, 1e-4);
        rig.physics().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn its_parts_and_ends_may_be_despawned_while_it_winds() {
    let mut rig = Rig::new();
    let [rope, ball] = hoist(&mut rig, Vec3::NEG_Y * 3.0, 1.0, 10, 5.0);
    rig.insert(rope, RopeWinch::new(0.0, 2.0));
    let cut = segments(&rig, rope)[8];
    for entity in [ball, cut, rope] {
        rig.step(10);
        rig.entity(entity).despawn();
        rig.step(20);
        rig.physics().validate().unwrap();
    }
    assert_eq!((rig.diagnostics().bodies, rig.diagnostics().joints), (0, 0));
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_bad_rope_is_reported_and_left_out() {
    let mut rig = Rig::new();
    let (good, plain) = (Rope::new(Vec3::ZERO, Vec3::X * 2.0, 3.0), rig.spawn(()));
    let to = |end: RopeEnd, length| Rope::new(Vec3::ZERO, end, length);
    for (rope, cause) in [
        (
            to(good.end, 1.5),
            "is 1.5 m long, but its ends are 2 m apart",
        ),
        (to(good.end, f32::NAN), "the rope's length is NaN"),
        (to(Vec3::NAN.into(), 3.0), "position is NaN"),
        (to(RopeEnd::Body(plain, Vec3::ZERO), 3.0), "not a body"),
        (good.with_mass(0.0), "the rope's mass is 0.0"),
        (good.with_segments(0), "number of segments"),
        (good.with_segments(u32::MAX), "number of segments"),
        (good.with_radius(0.1), "the rope's radius is 0.1"),
        (good.with_friction(Friction::new(-1.0)), "friction is -1.0"),
        (good.with_sag(Vec3::ZERO), "sag is zero"),
    ] {
        let root = spawn(&mut rig, rope);
        rig.step(2);
        let errors = rig.errors();
        assert_eq!(errors.len(), 1, "{cause}");
        let text = errors[0].to_string();
        assert!(
            text.starts_with("\"line\"") && text.contains(cause),
            "{text}"
        );
        assert!(!rig.entity(root).contains::<SpawnedRope>());
        assert_eq!(rig.diagnostics().bodies, 0);
    }
}

#[test]
fn a_bad_winch_is_reported_once_and_stands_until_it_is_corrected() {
    let mut rig = Rig::new();
    let [rope, _] = hoist(&mut rig, Vec3::NEG_Y * 3.0, 1.0, 10, 5.0);
    for (bad, goal) in [((f32::NAN, 1.0), 2.9), ((1.0, -1.0), 2.8)] {
        rig.insert(rope, RopeWinch::new(bad.0, bad.1));
        rig.step(10);
        assert_eq!(rig.errors().len(), 1);
        assert_close(length(&rig, rope), goal + 0.1, 1e-5);
        rig.insert(rope, RopeWinch::new(goal, 1.0));
        rig.step(40);
        assert_close(length(&rig, rope), goal, 1e-5);
    }
}

#[test]
fn a_scene_places_its_ropes_and_replaces_them() {
    let scene: PhysicsScene = r#"(
        bodies: [(name: "load", shape: Sphere(radius: 0.2), position: (0, 0.8, 0), rotation: Degrees(0, 0, 70), mass: 9)],
        ropes: [
            (name: "hoist", anchor_a: (0, 4, 0), b: "load", anchor_b: (0, 1, 0), mass: 2, segments: 12, winch: (length: 2, speed: 1)),
            (anchor_a: (2, 4, 0), anchor_b: (4, 4, 0), length: 3, radius: 0.01),
        ],
    )"#
    .parse()
    .unwrap();
    let mut rig = Rig::new();
    let place = Transform::from_translation(HOOK).with_rotation(Quat::from_rotation_y(1.0));
    let root = rig.spawn(place);
    scene.spawn(rig.world_mut(), root);
    let spawned = scene.spawn(rig.world_mut(), root);
    rig.step(1);
    // A load, three fixed points, and the segments.
    assert_eq!(rig.diagnostics().bodies, 1 + 3 + 12 + 20);
    assert_eq!(rig.get::<Name>(spawned.ropes[0]).as_str(), "hoist");
    assert_close(mass(&rig, spawned.ropes[0]), 2.0, 1e-4);
    rig.run_for(3.0);
    assert_near(rig.position(spawned.bodies[0]), HOOK + Vec3::Y * 1.8, 0.02);
    let end = *points(&rig, spawned.ropes[1]).last().unwrap();
    assert_near(end, place * vec3(4.0, 4.0, 0.0), 0.005);
    assert_eq!(rig.errors(), []);
}

#[test]
fn a_bad_rope_in_a_scene_is_refused_at_its_line() {
    for (fields, cause) in [
        ("length: ^1", "its ends are 2 m apart"),
        ("mass: ^-1", "the rope's mass"),
        ("segments: ^1", "number of segments"),
        ("radius: ^0.5", "the rope's radius"),
        ("friction: ^-1", "the friction"),
        ("sag: ^(0, 0, 0)", "direction"),
        ("b: ^\"hok\"", "did you mean \"hook\"?"),
        ("b: \"hook\", loose: ^true", "not both"),
        ("winch: (length: 1, speed: ^-1)", "the winch's speed"),
        ("^lenght: 3", "did you mean `length`?"),
    ] {
        let bodies = r#"bodies: [(name: "hook", shape: Sphere(radius: 1))]"#;
        let rope = format!("(anchor_a: (0, 0, 0), anchor_b: (2, 0, 0),\n{fields})");
        assert_refused(&format!("(\n{bodies},\nropes: [\n{rope}])"), cause);
    }
}
