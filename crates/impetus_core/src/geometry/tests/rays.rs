use super::oracle::Plain;
use super::*;
use crate::geometry::query::cast_ray;

#[test]
fn rays_stop_where_marching_first_enters_the_shape() {
    let (mut random, mut hits) = (Dice(22), 0);
    for case in 0..3000 {
        let shape = random.shape(1.0);
        let (plain, through) = (Plain::new(&shape), random.vector(0.7));
        let direction = if case % 4 == 0 {
            Vec3::AXES[case % 3]
        } else {
            random.direction()
        };
        let origin = through - direction * random.between(-0.5, 3.0);
        let hit = cast_ray(&shape, origin, direction, 2.5);
        let clear = hit.map_or(2.5, |hit| hit.distance);
        let level_at = |distance: f32| plain.level(origin + direction * distance);
        if clear == 0.0 {
            assert!(level_at(0.0) <= 1e-5);
            continue;
        }
        assert!((0..=200).all(|step| level_at(clear * step as f32 / 200.0) > -1e-5));
        if let Some(hit) = hit {
            // A surface's normal is a direction along which the shape reaches no farther.
            let height = (origin + direction * hit.distance).dot(hit.normal);
            assert_near(level_at(hit.distance), 0.0, 1e-5);
            assert_near(hit.normal.length(), 1.0, 1e-5);
            assert_near(plain.height(hit.normal.as_dvec3()) as f32, height, 1e-5);
            hits += 1;
        }
    }
    assert!(hits > 800);
}

#[test]
fn a_distant_ray_tells_a_hit_from_a_miss_by_a_tenth_of_a_millimetre() {
    let pea = Convex::Sphere { radius: 0.005 };
    let hit = cast_ray(&pea, Vec3::new(-1e4, 0.003, 0.0), Vec3::X, f32::INFINITY).unwrap();
    assert!(hit.normal.abs_diff_eq(Vec3::new(-0.8, 0.6, 0.0), 1e-5));
    assert!(cast_ray(&pea, Vec3::new(-1e4, 0.0049, 0.0), Vec3::X, f32::INFINITY).is_some());
    assert!(cast_ray(&pea, Vec3::new(-1e4, 0.0051, 0.0), Vec3::X, f32::INFINITY).is_none());
}
