//! Checks decompositions against what is known of each model: its surface, its volume, and the
//! places that it leaves empty.

mod models;

use std::f32::consts::{PI, TAU};

use super::{DecompositionOptions, decompose};
use crate::common::Dice;
use crate::geometry::{ColliderShape, Hull, ShapeError, Solid};
use crate::math::{Aabb, Rot, Vec3};
use models::{Model, on_circle};

/// The default concavity.
const TOLERANCE: f32 = 0.004;

/// A decomposition, in the model's own frame.
struct Pieces {
    vertices: Vec<Vec<Vec3>>,
    /// Each piece's faces, as a normal and a point.
    faces: Vec<Vec<(Vec3, Vec3)>>,
    volume: f32,
}

impl Pieces {
    fn of(model: &Model) -> Self {
        Self::placed(model, Rot::IDENTITY, 1.0, Vec3::ZERO)
    }

    fn turned(model: &Model, dice: &mut Dice) -> Self {
        let rotation = Rot::from_scaled_axis(dice.vector(3.0));
        Self::placed(model, rotation, 1.0, Vec3::ZERO)
    }

    /// Decomposes the model in another place, and brings the pieces back.
    fn placed(model: &Model, rotation: Rot, scale: f32, shift: Vec3) -> Self {
        let moved = model.clone().moved(|it| rotation * it * scale + shift);
        let mut vertices = decompose(&moved.vertices, &moved.triangles, Default::default());
        for piece in vertices.as_mut().unwrap() {
            let points = piece.clone();
            Solid::new(&ColliderShape::ConvexHull { points }).unwrap();
            for point in piece {
                *point = rotation.inverse() * ((*point - shift) / scale);
            }
        }
        let vertices = vertices.unwrap();
        let hulls = Vec::from_iter(vertices.iter().map(|it| Hull::new(it).unwrap()));
        let faces = |hull: &Hull| hull.polygons().map(|(n, at)| (n, at[0])).collect();
        let pieces = Self {
            faces: hulls.iter().map(faces).collect(),
            volume: hulls.iter().map(|hull| hull.mass.mass).sum(),
            vertices,
        };
        pieces.assert_cover(model);
        pieces
    }

    /// Negative inside a piece. Outside, it is at most the distance.
    fn clearance(&self, point: Vec3) -> f32 {
        let outside = |(faces, vertices): (&Vec<(Vec3, Vec3)>, &Vec<Vec3>)| {
            let middle = vertices.iter().sum::<Vec3>() / vertices.len() as f32;
            let away = (point - middle).normalize_or(Vec3::X);
            let beyond = vertices.iter().map(|&at| away.dot(point - at));
            let heights = faces.iter().map(|&(normal, at)| normal.dot(point - at));
            heights.fold(beyond.fold(f32::MAX, f32::min), f32::max)
        };
        let pieces = self.faces.iter().zip(&self.vertices);
        pieces.map(outside).fold(f32::MAX, f32::min)
    }

    fn assert_cover(&self, model: &Model) {
        let size = Aabb::around(model.vertices.iter().copied()).size().length();
        let (mut dice, triangles) = (Dice(7), Vec::from_iter(model.corners()));
        for _ in 0..300 {
            let [a, b, c] = triangles[dice.below(triangles.len())];
            let point = a
                .lerp(b, dice.between(0.0, 1.0))
                .lerp(c, dice.between(0.0, 1.0));
            let gap = self.clearance(point);
            assert!(gap < TOLERANCE * size, "{point} is {gap} outside");
        }
    }

    /// A ball of this radius can move along the line.
    #[track_caller]
    fn assert_passes(&self, radius: f32, from: Vec3, to: Vec3) {
        for point in (0..=40).map(|step| from.lerp(to, step as f32 / 40.0)) {
            let room = self.clearance(point);
            assert!(room > radius, "there is {room} of room at {point}");
        }
    }

    #[track_caller]
    fn assert_volume(&self, expected: f32, fraction: f32) {
        let error = self.volume / expected - 1.0;
        assert!(error.abs() < fraction, "{} for {expected}", self.volume);
    }

    fn counts(&self) -> Vec<usize> {
        self.vertices.iter().map(Vec::len).collect()
    }
}

fn cube() -> Model {
    Model::cuboid(Vec3::ZERO, Vec3::ONE)
}

/// Models made of boxes, with how many, and their volumes.
fn furniture() -> [(Model, usize, f32); 3] {
    [
        (Model::ell(), 2, (0.3 * 1.5 + 0.7 * 0.2) * 0.4),
        (Model::channel(), 3, (1.0 - 0.6 * 0.8) * 0.5),
        (Model::table(), 5, 1.6 * 0.9 * 0.05 + 4.0 * 0.01 * 0.7),
    ]
}

#[test]
fn a_convex_mesh_is_one_piece() {
    let mut dice = Dice(1);
    assert_eq!(Pieces::turned(&cube(), &mut dice).counts(), [8]);
    let cone = Model::lathe(12, &[(0.0, 0.0), (1.0, 0.0), (0.0, 3.0)]);
    assert_eq!(Pieces::turned(&cone, &mut dice).counts(), [13]);
    let ball = Pieces::turned(&Model::globe(40, 1.0), &mut dice);
    assert_eq!(ball.vertices.len(), 1);
    ball.assert_volume(4.0 / 3.0 * PI, 0.04);
}

#[test]
fn boxes_come_out_exact_in_any_orientation_and_size() {
    let mut dice = Dice(2);
    for (model, boxes, volume) in furniture() {
        for scale in [0.001, 0.03, 1.0, 1.0, 7.0, 300.0] {
            let rotation = Rot::from_scaled_axis(dice.vector(3.0));
            let pieces = Pieces::placed(&model, rotation, scale, dice.vector(scale));
            assert_eq!(pieces.counts(), vec![8; boxes]);
            pieces.assert_volume(volume, 1e-3);
        }
    }
}

#[test]
fn a_mesh_far_from_its_origin_keeps_its_shape() {
    let mut dice = Dice(3);
    for (model, boxes, volume) in furniture() {
        for (scale, distance) in [(1.0, 1000.0), (0.002, 2.0)] {
            let rotation = Rot::from_scaled_axis(dice.vector(3.0));
            let pieces = Pieces::placed(&model, rotation, scale, Vec3::splat(distance));
            assert_eq!(pieces.vertices.len(), boxes);
            pieces.assert_volume(volume, 0.02);
        }
    }
}

#[test]
fn a_coarse_ring_is_its_segments() {
    let pieces = Pieces::turned(&Model::torus(0.5, 0.1, 16, 6), &mut Dice(4));
    assert_eq!(pieces.counts(), [12; 16]);
    // A hexagon's area, times the sides of the polygon that its middle goes around.
    let hexagon = 1.5 * 3f32.sqrt() * 0.01;
    pieces.assert_volume(hexagon * 0.5 * 16.0 * on_circle(TAU / 16.0).z, 1e-3);
}

#[test]
fn a_smooth_ring_keeps_its_inner_radius() {
    let mut dice = Dice(5);
    for (minor, around, across) in [(0.1, 32, 12), (0.03, 50, 6), (0.25, 40, 16)] {
        let pieces = Pieces::turned(&Model::torus(0.5, minor, around, across), &mut dice);
        let slack = 1.2 * TOLERANCE * 2.0 * (0.5 + minor);
        let sides = (0.5 - minor) * on_circle(PI / around as f32).x;
        for way in (0..100).map(|step| on_circle(TAU * step as f32 / 100.0)) {
            assert!(pieces.clearance((sides - slack) * way) > 0.0);
            assert!(pieces.clearance((0.5 - minor + slack) * way) < 1e-6);
        }
        pieces.assert_volume(TAU * 0.5 * PI * minor * minor, 0.2);
    }
}

#[test]
fn buckets_fit_over_a_post_and_pipes_pass_a_ball() {
    let mut dice = Dice(6);
    let sheet = Model::lathe(24, &[(0.0, 0.0), (0.5, 0.0), (0.5, 1.0)]);
    for bucket in [Model::bucket(24, 0.02), Model::bucket(50, 0.002), sheet] {
        let pieces = Pieces::turned(&bucket, &mut dice);
        pieces.assert_passes(0.46, 0.5 * Vec3::Y, 2.0 * Vec3::Y);
    }
    let sheet = Model::lathe(16, &[(0.1, 0.0), (0.1, 2.0)]);
    for pipe in [Model::pipe(16, 0.1, 0.12, 2.0), sheet] {
        Pieces::turned(&pipe, &mut dice).assert_passes(0.085, -Vec3::Y, 3.0 * Vec3::Y);
    }
}

#[test]
fn a_mug_takes_a_hook() {
    let upright = |it: Vec3| Vec3::new(it.x + 0.75, it.z + 0.5, it.y);
    let mug = Model::bucket(20, 0.05).with(Model::torus(0.25, 0.04, 12, 6).moved(upright));
    let (pieces, handle) = (Pieces::of(&mug), Vec3::new(0.75, 0.5, 0.0));
    pieces.assert_passes(0.1, handle - Vec3::Z, handle + Vec3::Z);
    pieces.assert_passes(0.4, 0.5 * Vec3::Y, 2.0 * Vec3::Y);
}

#[test]
fn a_flask_is_hollow_though_its_neck_is_finer_than_the_tolerance() {
    let outside = [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (0.001, 1.0)];
    let inside = [(0.001, 0.9), (0.4, 0.9), (0.4, 0.1), (0.0, 0.1)];
    let flask = Model::lathe(6, &[outside, inside].concat());
    assert!(Pieces::of(&flask).clearance(0.5 * Vec3::Y) > 0.3);
}

#[test]
fn a_small_hole_in_a_large_plate_is_still_a_hole() {
    let mut dice = Dice(7);
    for (thickness, hole) in [(0.005, 0.01), (0.2, 0.02), (0.01, 0.3)] {
        let pieces = Pieces::turned(&Model::plate(thickness, hole), &mut dice);
        let middle = Vec3::new(0.5 + 0.5 * hole, 0.0, 1.2 + 0.5 * hole);
        pieces.assert_passes(0.4 * hole, middle, middle.with_y(thickness));
        assert!(pieces.vertices.len() <= 6);
    }
    let sheet = Model::lathe(20, &[(0.01, 0.0), (1.0, 0.0)]);
    for washer in [Model::pipe(20, 0.01, 1.0, 0.01), sheet] {
        Pieces::turned(&washer, &mut dice).assert_passes(0.007, Vec3::ZERO, 0.01 * Vec3::Y);
    }
}

#[test]
fn a_flat_bottom_stays_flat() {
    // Its base is narrow, and it curves away from that so gently that the base adds little.
    let line = (0..=12).map(|row| on_circle(0.3 + (PI - 0.3) * row as f32 / 12.0));
    let line = line.map(|it| (it.z.max(0.0), on_circle(0.3).x - it.x));
    let ball = Model::lathe(40, &Vec::from_iter([(0.0, 0.0)].into_iter().chain(line)));
    for model in [ball, Model::bucket(30, 0.03), Model::table()] {
        let vertices = Pieces::of(&model).vertices.concat();
        assert!(vertices.iter().all(|it| it.y > -1e-6));
        let feet = Aabb::around(vertices.into_iter().filter(|it| it.y < 1e-6));
        assert!(feet.size().x > 0.4 && feet.size().z > 0.4);
    }
}

#[test]
fn sheets_get_a_small_thickness() {
    let mut dice = Dice(8);
    let quad = Model::grid(3, 2, |u, v| Vec3::new(4.0 * u, 0.0, 3.0 * v));
    let mut two_sided = quad.clone();
    let reversed = quad.triangles.iter().map(|&[a, b, c]| [a, c, b]);
    two_sided.triangles.extend(reversed);
    for model in [quad, two_sided] {
        let pieces = Pieces::turned(&model, &mut dice);
        assert_eq!(pieces.counts(), [8]);
        pieces.assert_volume(12.0 * 0.004 * 5.0, 0.01);
    }
    let mut lidless = cube();
    lidless.triangles.drain(..2);
    let pieces = Pieces::turned(&lidless, &mut dice);
    assert_eq!(pieces.counts(), [8; 5]);
    pieces.assert_passes(0.49, Vec3::ZERO, Vec3::Y);
}

#[test]
fn a_damaged_solid_stays_a_solid() {
    let damages: [fn(Model, &mut Dice) -> Model; 6] = [
        |mut inverted, _| {
            inverted.triangles.iter_mut().for_each(|it| it.swap(0, 1));
            inverted
        },
        |mut mixed, dice| {
            (mixed.triangles.iter_mut()).for_each(|it| it.swap(0, dice.below(2)));
            mixed
        },
        |mut holed, dice| {
            // Never both halves of a side, which would make it an open box.
            for _ in 0..3 {
                let half = dice.below(holed.triangles.len() / 2);
                holed.triangles[2 * half] = [0; 3];
            }
            holed
        },
        |doubled, _| doubled.clone().with(doubled),
        |cracked, dice| cracked.moved(|it| it + dice.vector(2e-5)),
        |slivered, _| {
            let [a, b, _] = slivered.corners().next().unwrap();
            slivered.with(Model::loose(vec![a, a.midpoint(b), b, a, a, b]))
        },
    ];
    let mut dice = Dice(9);
    let ring = Model::torus(0.5, 0.2, 12, 6);
    let ring_volume = 1.5 * 3f32.sqrt() * 0.04 * 0.5 * 12.0 * 0.5;
    let [ell, channel, _] = furniture();
    for (model, count, volume) in [ell, channel, (ring, 12, ring_volume)] {
        for (index, damage) in damages.iter().enumerate() {
            let pieces = Pieces::turned(&damage(model.clone(), &mut dice), &mut dice);
            // Damage may cost a piece. A hollow shell would take several times as many.
            assert!(pieces.vertices.len() <= count + 1, "damage {index}");
            pieces.assert_volume(volume, 0.02);
        }
    }
}

#[test]
fn faces_that_meet_at_t_junctions_make_a_solid() {
    let mut model = Model::channel();
    for _ in 0..20 {
        let [a, b, c] = model.corners().next().unwrap();
        let middle = a.lerp(b, 0.4);
        model.triangles.remove(0);
        model = model.with(Model::loose(vec![a, middle, c, middle, b, c]));
    }
    let pieces = Pieces::turned(&model, &mut Dice(10));
    assert_eq!(pieces.counts(), [8; 3]);
    pieces.assert_volume(0.26, 1e-3);
}

#[test]
fn shells_may_overlap_touch_or_hold_each_other() {
    let bar = |size| Model::cuboid(Vec3::ZERO, size);
    let cross = bar(Vec3::new(3.0, 0.5, 0.5)).with(bar(Vec3::new(0.4, 3.0, 0.4)));
    let mut dice = Dice(11);
    assert_eq!(Pieces::turned(&cross, &mut dice).counts(), [8, 8]);
    let nested = cube().with(bar(Vec3::splat(0.5)));
    assert_eq!(Pieces::turned(&nested, &mut dice).counts(), [8]);
    let stacked = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|at| Model::cuboid(at, Vec3::ONE));
    let pieces = Pieces::turned(&stacked.into_iter().reduce(Model::with).unwrap(), &mut dice);
    assert_eq!(pieces.counts(), [8, 8]);
    pieces.assert_volume(3.0, 1e-3);
}

#[test]
fn a_shell_that_crosses_itself_is_solid_where_it_does() {
    // Two strands pass a metre above and below this point, and both are thick enough to hold it.
    let (crossing, mut dice) = (2.0 * on_circle(PI / 3.0), Dice(12));
    let thick = Pieces::of(&Model::knot(1.4, 30, 8));
    assert!((0..100).all(|_| thick.clearance(crossing + dice.vector(0.15)) < 0.01));
}

#[test]
fn the_options_bound_the_pieces() {
    let count = |model: &Model, concavity, max_pieces| {
        let options = DecompositionOptions {
            concavity,
            max_pieces,
        };
        decompose(&model.vertices, &model.triangles, options).map(|pieces| pieces.len())
    };
    let ring = Model::torus(0.5, 0.1, 16, 6);
    assert_eq!(count(&ring, TOLERANCE, 1), Ok(1));
    assert_eq!(count(&ring, TOLERANCE, 5), Ok(5));
    assert_eq!(count(&ring, 1e-30, u32::MAX), Ok(16));
    assert_eq!(count(&ring, 0.5, 64), Ok(1));
    assert_eq!(count(&Model::soup(40, &mut Dice(13)), TOLERANCE, 6), Ok(6));
    for (concavity, max_pieces) in [(0.0, 1), (f32::NAN, 1), (0.1, 0)] {
        let result = count(&ring, concavity, max_pieces);
        assert!(matches!(result, Err(ShapeError::BadSize { .. })));
    }
}

#[test]
fn a_few_triangles_of_any_shape_and_place_give_valid_pieces() {
    let mut dice = Dice(14);
    let options = DecompositionOptions {
        max_pieces: 4,
        ..Default::default()
    };
    for _ in 0..60 {
        let squash = Vec3::from([(); 3].map(|()| [1.0, 1.0, 1e-3, 1e-6][dice.below(4)]));
        let size = squash * [0.002, 1.0, 500.0][dice.below(3)];
        let shift = dice.vector(1.0) * [0.0, 1.0, 1e3, 1e5][dice.below(4)];
        let rotation = Rot::from_scaled_axis(dice.vector(3.0));
        let soup = Model::soup(1 + dice.below(4), &mut dice);
        let soup = soup.moved(|it| rotation * (it * size) + shift);
        match decompose(&soup.vertices, &soup.triangles, options) {
            Ok(pieces) => {
                assert!((1..=4).contains(&pieces.len()));
                for points in pieces {
                    Solid::new(&ColliderShape::ConvexHull { points }).unwrap();
                }
            }
            // Rounding has left it no area.
            Err(error) => assert_eq!(error, ShapeError::EmptyMesh),
        }
    }
}

#[test]
fn bad_meshes_are_refused() {
    let error = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
        decompose(vertices, triangles, Default::default()).unwrap_err()
    };
    let line = [Vec3::ZERO, Vec3::X, 2.0 * Vec3::X];
    assert_eq!(error(&line, &[]), ShapeError::EmptyMesh);
    assert_eq!(error(&line, &[[0, 1, 2]]), ShapeError::EmptyMesh);
    assert_eq!(error(&line, &[[1, 1, 1]]), ShapeError::EmptyMesh);
    assert!(matches!(
        error(&line, &[[0, 1, 3]]),
        ShapeError::BadIndex { index: 3, .. }
    ));
    assert_eq!(
        error(&[Vec3::NAN], &[[0; 3]]),
        ShapeError::BadVertex { index: 0 }
    );
    let speck = cube().moved(|it| 1e-12 * it);
    assert_eq!(
        error(&speck.vertices, &speck.triangles),
        ShapeError::TooSmall
    );
}

#[test]
fn the_bits_are_the_same_on_every_platform() {
    let bowl = Model::globe(12, 0.5).with(Model::knot(0.4, 24, 4));
    let pieces = decompose(&bowl.vertices, &bowl.triangles, Default::default()).unwrap();
    let numbers = pieces.iter().flatten().flat_map(|point| point.to_array());
    let bytes = Vec::from_iter(numbers.flat_map(f32::to_le_bytes));
    // Any change to the method changes this. It is here to be compared between platforms.
    assert_eq!(crc32fast::hash(&bytes), 1_158_890_610);
}
