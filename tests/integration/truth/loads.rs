//! Towers, chains, beams, ragdolls and heaps.

use super::*;

/// The top of an untidy tower of cubes with these densities stays within `limit` for 20 s.
fn assert_stands(densities: &[f32], origin: Vec3, limit: f32) {
    wakeful_trial(|trial| {
        trial.fixed(
            Collider::cuboid(40.0, 1.0, 40.0),
            Transform::from_translation(origin - Vec3::Y * 0.5),
            (),
        );
        let levels = densities.iter().enumerate().map(|(level, &density)| {
            let place = origin + (scatter(level) * 0.04 - 0.02).with_y(level as f32 + 0.5);
            (
                trial.dynamic(
                    cube(),
                    Transform::from_translation(place),
                    ColliderDensity(density),
                ),
                place,
            )
        });
        let (top, place) = *Vec::from_iter(levels).last().unwrap();
        let pebble = trial.ball(0.1, place + Vec3::Y * 0.7, Vec3::ZERO);
        let early = trial.most(0.5, |rig| rig.position(top).distance(place));
        assert!(trial.position(pebble).y < place.y + 0.65);
        let late = trial.most(19.5, |rig| rig.position(top).distance(place));
        assert_close(early.max(late), 0.0, limit);
    });
}

#[test]
fn tower_of_10() {
    assert_stands(&[1.0; 10], Vec3::ZERO, 0.02);
}

#[test]
fn tower_of_30() {
    assert_stands(&[1.0; 30], Vec3::ZERO, 0.1);
}

#[test]
fn tower_10_km_out() {
    assert_stands(&[1.0; 10], vec3(1e4, 0.0, 1e4), 0.02);
}

#[test]
fn heavy_on_light_100() {
    assert_stands(&[1.0, 100.0], Vec3::ZERO, 0.02);
}

#[test]
fn heavy_on_light_1000() {
    assert_stands(&[1.0, 1000.0], Vec3::ZERO, 0.05);
}

/// Lets a chain go from the horizontal, checks its stretch in percent, and gives its end's heights.
fn swing(trial: &mut Trial, links: usize, end_density: f32, seconds: f32, limit: f32) -> Vec<f32> {
    let mut chain = vec![trial.fixed(Collider::sphere(0.05), default(), ())];
    for link in 1..=links {
        let density = ColliderDensity(if link == links { end_density } else { 1.0 });
        chain.push(trial.dynamic(
            Collider::sphere(0.1),
            at(0.25 * link as f32, 0.0, 0.0),
            density,
        ));
        trial.spawn(DistanceJoint::new(chain[link - 1], chain[link]));
    }
    let readings = trial.watch(seconds, |rig| {
        let gaps = chain
            .windows(2)
            .map(|link| rig.position(link[0]).distance(rig.position(link[1])));
        (gaps.sum::<f32>(), rig.position(chain[links]).y)
    });
    let (lengths, heights): (Vec<f32>, Vec<f32>) = readings.into_iter().unzip();
    let length = 0.25 * links as f32;
    assert_within_percent(lengths.into_iter().fold(0.0, f32::max), length, limit);
    assert!(heights.iter().any(|&y| y < -0.9 * length));
    heights
}

#[test]
fn chain_of_20() {
    wakeful_trial(|trial| _ = swing(trial, 20, 1.0, 10.0, 0.5));
}

#[test]
fn chain_of_100() {
    wakeful_trial(|trial| _ = swing(trial, 100, 1.0, 10.0, 0.5));
}

#[test]
fn wrecking_ball_1000() {
    wakeful_trial(|trial| {
        let heights = swing(trial, 30, 1000.0, 10.0, 1.0);
        assert!(heights[heights.len() * 2 / 5..].iter().any(|&y| y > -1.5));
    });
}

#[test]
fn wrecking_ball_hits_wall() {
    trial(|trial| {
        trial.fixed(Collider::cuboid(200.0, 1.0, 200.0), at(0.0, -8.7, 0.0), ());
        let bricks = Vec::from_iter((0..500).map(|brick| {
            let (row, column) = (brick / 50, brick % 50);
            let place = at(
                -1.0,
                0.25 * row as f32 - 8.075,
                0.25 * (2 * column + row % 2 - 50) as f32,
            );
            trial.dynamic(Collider::cuboid(0.25, 0.25, 0.5), place, ())
        }));
        swing(trial, 30, 1000.0, 3.0, 2.0);
        assert!(
            bricks
                .into_iter()
                .any(|brick| trial.position(brick).x < -2.0)
        );
    });
}

#[test]
fn welded_beam() {
    wakeful_trial(|trial| {
        let block = Collider::cuboid(0.5, 0.25, 0.25);
        let mut tip = trial.fixed(block.clone(), default(), ());
        for x in (1..=10).map(|index| 0.5 * index as f32) {
            let next = trial.dynamic(block.clone(), at(x, 0.0, 0.0), ());
            trial.spawn(FixedJoint::new(tip, next).with_anchor(Vec3::X * (x - 0.25)));
            tip = next;
        }
        trial.ball(0.05, vec3(1.0, 0.3, 0.0), Vec3::ZERO);
        assert_close(trial.most(5.0, |rig| rig.position(tip).y.abs()), 0.0, 0.05);
    });
}

fn throw_ragdoll(trial: &mut Trial) -> SpawnedRagdoll {
    trial.floor();
    let ragdoll = Ragdoll::default().spawn(&mut trial.world_mut().commands(), at(0.0, 4.0, 0.0));
    trial.world_mut().flush();
    trial.insert(
        ragdoll[RagdollPart::Chest],
        LinearVelocity(vec3(4.0, 0.0, 6.0)),
    );
    ragdoll
}

#[test]
fn ragdoll_holds() {
    trial(|trial| {
        let ragdoll = throw_ragdoll(trial);
        let gap = trial.most(5.0, |rig| {
            let joints = ragdoll.parts().filter_map(|(part, _)| ragdoll.joint(part));
            joints
                .map(|joint| rig.physics().joint(joint).unwrap().linear_error)
                .fold(0.0, f32::max)
        });
        assert_close(gap, 0.0, 0.02);
    });
}

#[test]
fn ragdoll_rests() {
    trial(|trial| {
        let ragdoll = throw_ragdoll(trial);
        trial.run(10.0);
        for (_, body) in ragdoll.parts() {
            assert!(trial.is_asleep(body) && (0.0..1.0).contains(&trial.position(body).y));
        }
    });
}

#[test]
fn spawned_inside_each_other() {
    trial(|trial| {
        trial.floor();
        let cubes = [(); 10].map(|()| trial.cube(0.0, 0.5, 0.0));
        let fastest = trial.most(5.0, |rig| {
            cubes
                .map(|cube| rig.velocity(cube).length())
                .into_iter()
                .fold(0.0, f32::max)
        });
        assert_close(fastest, 0.0, 8.0);
        let places = cubes.map(|cube| trial.position(cube));
        for (index, place) in places.iter().enumerate() {
            assert!(
                places[..index]
                    .iter()
                    .all(|other| other.distance(*place) > 0.9)
            );
        }
    });
}

#[test]
fn heap_rests() {
    trial(|trial| {
        trial.floor();
        for side in [-3.5, 3.5] {
            trial.fixed(Collider::cuboid(1.0, 30.0, 8.0), at(side, 15.0, 0.0), ());
            trial.fixed(Collider::cuboid(8.0, 30.0, 1.0), at(0.0, 15.0, side), ());
        }
        let shapes = [Collider::cuboid(0.7, 0.5, 0.6), diamond(0.5)];
        let heap = Vec::from_iter((0..120).map(|index| {
            let cell = vec3(
                (index % 4) as f32,
                (index / 16) as f32,
                (index / 4 % 4) as f32,
            );
            let place = Transform::from_translation(cell * 1.2 + vec3(-1.8, 1.0, -1.8));
            trial.dynamic(
                shapes[index % 2].clone(),
                place.with_rotation(askew(index)),
                (),
            )
        }));
        trial.run(15.0);
        for body in heap {
            assert!(trial.is_asleep(body) && (0.15..4.0).contains(&trial.position(body).y));
        }
    });
}
