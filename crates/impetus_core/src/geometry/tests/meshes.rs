use super::*;
use crate::geometry::{Cast, ColliderShape, Obstacle, Piece, ShapeError, Solid};

fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Solid, ShapeError> {
    Solid::new(&ColliderShape::TriangleMesh {
        vertices: vertices.into(),
        triangles: triangles.into(),
    })
}

/// Its cells are a metre square, and its heights are within `roughness` of zero.
fn terrain(random: &mut Dice, cells: usize, roughness: f32) -> Piece {
    let mut row = |_| Vec::from_iter((0..=cells).map(|_| random.between(-roughness, roughness)));
    let field = ColliderShape::HeightField {
        heights: (0..=cells).map(&mut row).collect(),
        scale: Vec3::new(cells as f32, 1.0, cells as f32),
    };
    Solid::new(&field).unwrap().parts.remove(0)
}

#[test]
fn the_tree_gives_the_answer_of_the_best_triangle() {
    let mut random = Dice(51);
    let mesh = terrain(&mut random, 12, 1.0).mesh.unwrap();
    let (whole, mut hits) = (Obstacle::Mesh(&mesh), 0);
    let triangles = Vec::from_iter(mesh.triangles().into_iter().map(Convex::Triangle));
    for case in 0..200 {
        let (shape, start) = (random.shape(0.7), random.pose(5.0));
        let direction = if case % 4 == 0 {
            -Vec3::AXES[case % 3]
        } else {
            random.direction()
        };
        let cast = Cast {
            shape: &shape,
            start,
            direction,
            clearance: 0.02,
            may_leave: false,
        };
        let questions: [&dyn Fn(Obstacle) -> Option<f32>; 3] = [
            &|it| Some(it.cast_ray(start.position, direction, 9.0, true)?.distance),
            &|it| Some(it.cast_shape(&cast, &[], 9.0)?.distance),
            &|it| Some(it.nearest_to(start.position, 3.0)?.separation),
        ];
        for question in questions {
            let answers = triangles.iter().map(Obstacle::Convex).filter_map(question);
            let (found, best) = (question(whole), answers.min_by(f32::total_cmp));
            assert_near(found.unwrap_or(-1.0), best.unwrap_or(-1.0), 1e-5);
            hits += usize::from(found.is_some());
        }
        let count = |obstacle: Obstacle| {
            let mut count = 0;
            obstacle.each_near(&shape, start, 0.3, |_| count += 1);
            count
        };
        assert_eq!(
            count(whole),
            triangles
                .iter()
                .map(Obstacle::Convex)
                .map(count)
                .sum::<u32>()
        );
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn no_ray_slips_through_an_edge_or_a_corner() {
    let mut random = Dice(52);
    let mesh = terrain(&mut random, 16, 0.1).mesh.unwrap();
    let is_inner = |corners: &[Vec3; 3]| corners.iter().all(|at| at.abs().max_element() < 7.5);
    for [a, b, _] in mesh.triangles().into_iter().filter(is_inner) {
        for target in [a, a.midpoint(b), a.lerp(b, random.between(0.0, 1.0))] {
            for direction in [Vec3::NEG_Y, (random.vector(0.5) - Vec3::Y).normalize()] {
                let hit = Obstacle::Mesh(&mesh).cast_ray(
                    target - direction * 30.0,
                    direction,
                    99.0,
                    true,
                );
                assert_near(hit.unwrap().distance, 30.0, 1e-4);
            }
        }
    }
}

#[test]
fn faulty_meshes_say_what_is_wrong() {
    let error = |vertices: &[Vec3], triangles: &[[u32; 3]]| mesh(vertices, triangles).err();
    assert_eq!(error(&[], &[]), Some(ShapeError::EmptyMesh));
    assert_eq!(error(&Vec3::AXES, &[]), Some(ShapeError::EmptyMesh));
    assert_eq!(
        error(&Vec3::AXES, &[[0, 1, 1]]),
        Some(ShapeError::EmptyMesh)
    );
    assert_eq!(
        error(&[Vec3::ZERO; 3], &[[0, 1, 2]]),
        Some(ShapeError::EmptyMesh)
    );
    assert_eq!(
        error(&[Vec3::X, Vec3::ZERO, Vec3::NEG_X], &[[0, 1, 2]]),
        Some(ShapeError::EmptyMesh)
    );
    let bad_index = ShapeError::BadIndex {
        triangle: 1,
        index: 9,
        count: 3,
    };
    assert_eq!(error(&Vec3::AXES, &[[0, 1, 2], [0, 9, 2]]), Some(bad_index));
    assert_eq!(
        error(&[Vec3::X, Vec3::NAN, Vec3::Z], &[[0, 1, 2]]),
        Some(ShapeError::BadVertex { index: 1 })
    );
    assert_eq!(
        error(&Vec3::AXES.map(|at| at * 1e30), &[[0, 1, 2]]),
        Some(ShapeError::TooLarge)
    );
    assert!(error(&Vec3::AXES.map(|at| at * 1e-23), &[[0, 1, 2]]).is_some());

    let field = |heights: &[&[f32]], scale| {
        let heights = heights.iter().map(|row| row.to_vec()).collect();
        Solid::new(&ColliderShape::HeightField { heights, scale }).err()
    };
    assert_eq!(field(&[], Vec3::ONE), Some(ShapeError::BadGrid));
    assert_eq!(
        field(&[&[0.0; 2], &[0.0; 3]], Vec3::ONE),
        Some(ShapeError::BadGrid)
    );
    assert_eq!(
        field(&[&[0.0; 2], &[f32::NAN, 0.0]], Vec3::ONE),
        Some(ShapeError::BadHeight { row: 1, column: 0 })
    );
    assert_eq!(
        field(&[&[0.0; 2], &[0.0; 2]], Vec3::Y),
        Some(ShapeError::BadGridScale { scale: Vec3::Y })
    );
}

#[test]
fn triangles_with_no_area_and_repeats_are_dropped_and_the_rest_collide() {
    let good = terrain(&mut Dice(53), 10, 0.0).mesh.unwrap().triangles();
    let mut triangles =
        Vec::from_iter((0..200).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)));
    triangles.extend([[0, 0, 7], [2, 1, 0]]);
    triangles.swap(100, 200);
    let mesh = mesh(good.as_flattened(), &triangles)
        .unwrap()
        .parts
        .remove(0)
        .mesh
        .unwrap();
    assert_eq!(mesh.triangles().len(), 200);
    for [a, b, c] in good {
        let hit =
            Obstacle::Mesh(&mesh).cast_ray((a + b + c) / 3.0 + Vec3::Y, Vec3::NEG_Y, 2.0, true);
        assert_eq!(hit.unwrap().distance, 1.0);
    }
}

#[test]
fn a_closed_mesh_weighs_what_it_encloses_and_an_open_one_as_a_sheet() {
    let corners = [Vec3::ZERO, Vec3::X * 3.0, Vec3::Y * 4.0, Vec3::Z * 5.0];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    for faces in [faces, faces.map(|[a, b, c]| [a, c, b])] {
        let mass = mesh(&corners, &faces).unwrap().mass;
        assert_near(mass.mass, 3.0 * 4.0 * 5.0 / 6.0, 1e-4);
        assert_near(
            mass.frame.position.distance(Vec3::new(0.75, 1.0, 1.25)),
            0.0,
            1e-5,
        );
    }
    assert_near(
        mesh(&corners, &faces[..1]).unwrap().mass.mass,
        6.0 * 0.01,
        1e-6,
    );
}
