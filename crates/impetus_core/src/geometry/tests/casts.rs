use super::distance::nearest;
use super::*;
use crate::geometry::{Cast, Obstacle};

#[test]
fn a_cast_stops_at_the_first_touch_and_misses_none() {
    let (mut random, mut hits) = (Dice(41), 0);
    for case in 0..3000 {
        let size = [1e-2, 1.0, 100.0][case % 3];
        let obstacle = match case % 7 {
            0 | 1 => random.triangle(2.0 * size),
            2 => Convex::HalfSpace,
            _ => random.shape(size),
        };
        let start = Pose::new(random.direction() * 4.0 * size, random.awkward_rotation());
        let cast = Cast {
            shape: &random.shape(size),
            start,
            direction: (random.vector(1.5 * size) - start.position).normalize(),
            clearance: [0.0, 0.05 * size][case % 2],
            may_leave: false,
        };
        let hit = Obstacle::Convex(&obstacle).cast_shape(&cast, &[], 8.0 * size);
        let room_at = |distance: f32| {
            let pose = Pose::new(start.position + cast.direction * distance, start.rotation);
            nearest(&obstacle, cast.shape, pose).separation - cast.clearance
        };
        let (clear, tolerance) = (hit.map_or(8.0 * size, |hit| hit.distance), 2e-5 * size);
        if clear == 0.0 {
            assert!(room_at(0.0) <= tolerance);
            continue;
        }
        assert!(
            (0..=40).all(|step| room_at(clear * step as f32 / 40.0) >= -tolerance),
            "case {case}"
        );
        if let Some(hit) = hit {
            assert_near(room_at(hit.distance), 0.0, tolerance);
            assert!(hit.nearest.normal.dot(cast.direction) < 0.0);
            hits += 1;
        }
    }
    assert!(hits > 1200, "{hits}");
}
